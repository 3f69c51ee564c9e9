//! The ways to turn a stochastic network into a prediction.

use core::fmt;

/// How a stochastic network answers. Every prediction names one, so noise is never off by accident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Predictor {
    /// Draws fresh weights for every prediction.
    Gibbs,
    /// The class that most Gibbs predictions name; the first of them on a tie.
    Vote {
        /// The number of predictions that vote.
        draws: u32,
    },
    /// Averages class probabilities, or regression outputs, over draws: Monte Carlo dropout.
    Average {
        /// The number of draws.
        draws: u32,
    },
    /// Sets every weight to its mean. It uses no noise.
    MeanWeights,
    /// Another tool's model, of which an [assessed](crate::ModelView::is_assessed) model has only
    /// the outputs.
    Assessed,
}

impl Predictor {
    /// The predictor's name, as the command and its JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gibbs => "gibbs",
            Self::Vote { .. } => "vote",
            Self::Average { .. } => "average",
            Self::MeanWeights => "mean-weights",
            Self::Assessed => "assessed",
        }
    }

    /// What a network without noise runs in its place, so that all predictors agree to the last bit.
    /// One that is no predictor for so many classes stays as it is, to be refused.
    pub(crate) fn without_noise(self, classes: usize) -> Self {
        let lacks_classes = classes == 0 && matches!(self, Self::Vote { .. });
        if lacks_classes || self.draws() == 0 { self } else { Self::MeanWeights }
    }

    /// The passes through the network that one prediction takes.
    pub fn draws(self) -> u32 {
        match self {
            Self::Vote { draws } | Self::Average { draws } => draws,
            Self::Gibbs | Self::MeanWeights | Self::Assessed => 1,
        }
    }
}

impl fmt::Display for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gibbs => f.write_str("the Gibbs predictor (fresh weights for every prediction)"),
            Self::Vote { draws } => write!(f, "the vote of {draws} fresh draws of the weights"),
            Self::Average { draws } => {
                write!(f, "the average of {draws} fresh draws of the weights")
            }
            Self::MeanWeights => f.write_str("the network of mean weights"),
            Self::Assessed => f.write_str("the assessed model"),
        }
    }
}

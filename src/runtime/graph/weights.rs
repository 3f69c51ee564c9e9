//! The families of distributions that a layer's weights can come from.

/// How a layer's weights vary around their learnt values.
///
/// Gaussian and Laplace weights have a finite KL divergence from their prior, so they can have a
/// PAC-Bayes certificate. The dropout family can have a hold-out certificate, and its biases are
/// not random. A `drop_rate` is the probability of **dropping**, in `[0, 1)`; Gal and Ghahramani's
/// `p` is `1 − drop_rate`. What is kept is not rescaled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Weights {
    /// Independent normal weights and biases.
    Gaussian,
    /// Independent Laplace weights and biases.
    Laplace,
    /// Each input of the layer is set to zero with this probability.
    Dropout {
        /// The probability of dropping an input.
        drop_rate: f32,
    },
    /// Each weight is set to zero with this probability.
    DropConnect {
        /// The probability of dropping a weight.
        drop_rate: f32,
    },
    /// Each input is multiplied by a draw from `N(1, drop_rate / (1 − drop_rate))`.
    GaussianNoise {
        /// The rate of the dropout that has the same relative variance; ½ gives `N(1, 1)`.
        drop_rate: f32,
    },
    /// No noise: an ordinary layer. Under PAC-Bayes a hidden layer may be fixed: it learns with the
    /// prior and then stays as it is, so it adds nothing to the KL divergence.
    Fixed,
}

impl Weights {
    /// The family's name, as the command spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Laplace => "laplace",
            Self::Dropout { .. } => "dropout",
            Self::DropConnect { .. } => "dropconnect",
            Self::GaussianNoise { .. } => "gaussian-noise",
            Self::Fixed => "fixed",
        }
    }

    /// The drop rate, in the families that have one.
    pub fn drop_rate(self) -> Option<f32> {
        match self {
            Self::Dropout { drop_rate }
            | Self::DropConnect { drop_rate }
            | Self::GaussianNoise { drop_rate } => Some(drop_rate),
            Self::Gaussian | Self::Laplace | Self::Fixed => None,
        }
    }

    /// Whether each weight is `mean + spread · noise`, and so has a density.
    pub(crate) fn has_spread(self) -> bool {
        matches!(self, Self::Gaussian | Self::Laplace)
    }

    /// The family, among a network's layers, that leaves it without a finite KL divergence. Hidden
    /// layers may be fixed, but a network with no noise in its last layer has nothing to move.
    pub(crate) fn without_divergence(layers: impl Iterator<Item = Self>) -> Option<Self> {
        let mut last = None;
        let mut noisy = layers.inspect(|&own| last = Some(own)).filter(|&own| own != Self::Fixed);
        noisy.find(|own| !own.has_spread()).or(last.filter(|own| !own.has_spread()))
    }

    /// A weight's expectation as a multiple of its learnt value.
    pub(crate) fn mean_factor(self) -> f32 {
        match self {
            Self::Dropout { drop_rate } | Self::DropConnect { drop_rate } => 1.0 - drop_rate,
            _ => 1.0,
        }
    }

    /// The expected square of a weight's noise factor, where it has one.
    pub(crate) fn second_moment(self) -> f32 {
        match self {
            Self::GaussianNoise { drop_rate } => 1.0 / (1.0 - drop_rate),
            _ => self.mean_factor(),
        }
    }

    /// The family's code in a model file, and its drop rate's bits.
    pub(crate) fn to_words(self) -> [u32; 2] {
        let code = match self {
            Self::Gaussian => 0,
            Self::Laplace => 1,
            Self::Dropout { .. } => 2,
            Self::DropConnect { .. } => 3,
            Self::GaussianNoise { .. } => 4,
            Self::Fixed => 5,
        };
        [code, self.drop_rate().map_or(0, f32::to_bits)]
    }

    pub(crate) fn from_words([code, rate]: [u32; 2]) -> Option<Self> {
        let drop_rate = f32::from_bits(rate);
        Some(match code {
            0 => Self::Gaussian,
            1 => Self::Laplace,
            2 => Self::Dropout { drop_rate },
            3 => Self::DropConnect { drop_rate },
            4 => Self::GaussianNoise { drop_rate },
            5 => Self::Fixed,
            _ => return None,
        })
    }

    pub(crate) fn is_valid(self) -> bool {
        self.drop_rate().is_none_or(|rate| (0.0..1.0).contains(&rate))
    }
}

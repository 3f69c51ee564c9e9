//! A model's answer for one row.

/// A class or a number, with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prediction<'a> {
    /// From a classifier.
    Class(ClassPrediction<'a>),
    /// From a regression model.
    Value(ValuePrediction),
}

impl<'a> Prediction<'a> {
    /// The answer, if it is a classifier's.
    pub fn class(self) -> Option<ClassPrediction<'a>> {
        match self {
            Self::Class(prediction) => Some(prediction),
            Self::Value(_) => None,
        }
    }

    /// The answer, if it is a regression model's.
    pub fn value(self) -> Option<ValuePrediction> {
        match self {
            Self::Class(_) => None,
            Self::Value(prediction) => Some(prediction),
        }
    }
}

/// A classifier's answer. The certificate is about the class alone: the rest are estimates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClassPrediction<'a> {
    /// The class, counted from 0.
    pub index: usize,
    /// Its label in the training data.
    pub label: &'a str,
    /// Each class's probability, averaged over the draws. For a model trained on its error, not
    /// on a likelihood, it approximates how often the last layer's noise would choose the class;
    /// with mean weights there is no such noise, and it only ranks the classes.
    pub probabilities: &'a [f32],
    /// The entropy of those probabilities, in nats.
    pub entropy: f32,
    /// The part of the entropy that comes from disagreement between draws. With one draw it is 0.
    pub mutual_information: f32,
}

/// A regression model's answer, in the target's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValuePrediction {
    /// The mean of the outputs over the draws.
    pub mean: f64,
    /// `√(1/τ + the variance of the outputs)`.
    pub deviation: f64,
    /// The ends of the certified interval, if the certificate is for the predictor that was used.
    pub interval: Option<[f64; 2]>,
    /// The log density of the true target under the mixture of the draws, if it was given.
    pub log_likelihood: Option<f64>,
}

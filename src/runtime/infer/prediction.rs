//! A model's answer for one row.

use crate::runtime::certificate::{DecisionRule, RuleKind};
use crate::runtime::format::ModelView;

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
    /// The class, counted from 0. A model that may abstain names one even then, so ask it for its
    /// [`answer`](Self::answer).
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
    /// What the model's [`DecisionRule`] compares with its threshold, if it has one.
    pub score: Option<f64>,
    /// Each class's score, if the model gives sets.
    pub(crate) class_scores: &'a [f32],
    pub(crate) rule: Option<DecisionRule<'a>>,
}

impl<'a> ClassPrediction<'a> {
    /// The class, unless the model abstains.
    pub fn answer(&self) -> Option<usize> {
        match (self.rule, self.score) {
            (Some(rule), Some(score)) if rule.kind() == RuleKind::Abstention => {
                (score >= rule.threshold_for(0)).then_some(self.index)
            }
            _ => Some(self.index),
        }
    }

    /// The classes of the row's set, if the model gives sets. A set may be empty.
    pub fn set(&self) -> Option<impl Iterator<Item = usize> + use<'a>> {
        let rule = self.rule.filter(|rule| rule.kind() == RuleKind::Sets)?;
        let member = move |(class, &score): (usize, &f32)| {
            (f64::from(score) >= rule.threshold_for(class)).then_some(class)
        };
        Some(self.class_scores.iter().enumerate().filter_map(member))
    }

    /// The answer that the model's rule, if it has one, makes of the `likeliest` class.
    ///
    /// `score_of` gives the `class_scores`, in full where they have more digits than an `f32`.
    pub(super) fn decide(
        model: &ModelView<'a>,
        likeliest: usize,
        [probabilities, class_scores]: [&'a [f32]; 2],
        [entropy, mutual_information]: [f32; 2],
        score_of: &dyn Fn(usize) -> f64,
    ) -> Self {
        let (mut index, mut score, mut kept) = (likeliest, None, &[][..]);
        match model.rule.map(|rule| (rule, rule.kind(), rule.positive())) {
            Some((rule, _, Some(positive))) => {
                let own = *score.insert(score_of(positive));
                index = if own >= rule.threshold_for(0) { positive } else { positive ^ 1 };
            }
            Some((_, RuleKind::Abstention, _)) => score = Some(score_of(likeliest)),
            Some(_) => kept = class_scores,
            None => {}
        }
        let (label, rule) = (model.label(index).unwrap_or_default(), model.rule);
        Self {
            index,
            label,
            probabilities,
            entropy,
            mutual_information,
            score,
            class_scores: kept,
            rule,
        }
    }
}

/// A regression model's answer, in the target's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValuePrediction {
    /// The mean of the outputs over the draws, within any range that the model has for the target.
    pub mean: f64,
    /// `√(1/τ + the variance of the outputs)`.
    pub deviation: f64,
    /// The ends of the certified interval, if the certificate is for the predictor that was used.
    pub interval: Option<[f64; 2]>,
    /// The log density of the true target under the mixture of the draws, if it was given.
    pub log_likelihood: Option<f64>,
}

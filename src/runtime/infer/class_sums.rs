//! A classifier's answer for one row, from running sums over its draws.

use super::pass::Head;
use super::prediction::ClassPrediction;
use crate::base::slices::{pieces, take};
use crate::math::kernel::math;
use crate::math::simd::{Scalar, Simd};
use crate::runtime::certificate::Predictor;
use crate::runtime::format::{ModelView, OutputMeaning};

/// The logistic function of `1.702 z` is within 0.01 of `Φ(z)`.
pub(crate) const PROBIT_AS_LOGIT: f32 = 1.702;

/// One row of the last layer.
#[derive(Clone, Copy)]
pub(super) struct Outputs<'a> {
    pub head: Head<'a>,
    pub lane: usize,
    pub rows: usize,
}

impl<'a> Outputs<'a> {
    fn of(self, values: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        pieces(values, self.rows).filter_map(move |line| line.get(self.lane).copied())
    }

    /// A number for each class. A single output stands against 0.
    fn by_class(self, values: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        (values.len() == self.rows).then_some(0.0).into_iter().chain(self.of(values))
    }

    /// The deviation of the difference between two classes' outputs, on average.
    fn margin_deviation(self) -> f32 {
        let add = |(sum, count), deviation| (sum + deviation * deviation, count + 1.0);
        let (sum, count) = self.of(self.head.deviation).fold((0.0, 0.0), add);
        let noisy_sides = if self.head.mean.len() == self.rows { 1.0 } else { 2.0 };
        if sum == 0.0 { 0.0 } else { Scalar.sqrt(noisy_sides * sum / count) }
    }
}

pub(super) struct ClassSums<'a> {
    probabilities: &'a mut [f32],
    votes: &'a mut [f32],
    /// Room for one draw's probabilities, and in the end for the scores.
    current: &'a mut [f32],
    entropy: &'a mut [f32],
}

impl<'a> ClassSums<'a> {
    pub(super) fn len(model: &ModelView) -> usize {
        3 * model.classes() + 1
    }

    pub(super) fn new(model: &ModelView, mut sums: &'a mut [f32]) -> Self {
        let [probabilities, votes, current] = [(); 3].map(|()| take(&mut sums, model.classes()));
        Self { probabilities, votes, current, entropy: take(&mut sums, 1) }
    }

    pub(super) fn add(self, model: &ModelView, outputs: Outputs) {
        let head = outputs.head;
        if let Some(votes) = self.votes.get_mut(first_largest(outputs.by_class(head.sampled))) {
            // The product is NaN if an output has overflowed, and otherwise 0.
            *votes += 1.0 + outputs.of(head.sampled).map(|output| output * 0.0).sum::<f32>();
        }
        let deviation = outputs.margin_deviation();
        let (logits, scale) = if model.likelihood == OutputMeaning::Margin && deviation > 0.0 {
            (head.mean, PROBIT_AS_LOGIT / deviation)
        } else {
            (head.sampled, 1.0)
        };
        let top = outputs.by_class(logits).fold(f32::MIN, |top, logit| Scalar.max(top, logit));
        for (weight, logit) in self.current.iter_mut().zip(outputs.by_class(logits)) {
            *weight = math::exp(Scalar, (logit - top) * scale);
        }
        let total: f32 = self.current.iter().sum();
        for (probability, sum) in self.current.iter_mut().zip(self.probabilities) {
            *probability /= total;
            *sum += *probability;
        }
        self.entropy.iter_mut().for_each(|sum| *sum += entropy(self.current));
        if model.is_integer() {
            leads(outputs, self.current);
        }
    }

    pub(super) fn answer(self, model: &ModelView<'a>, predictor: Predictor) -> ClassPrediction<'a> {
        let draws = predictor.draws() as f32;
        self.probabilities.iter_mut().for_each(|sum| *sum /= draws);
        let averages = matches!(predictor, Predictor::Average { .. }) && !model.is_integer();
        let scores = if averages { &*self.probabilities } else { &*self.votes };
        let index = first_largest(scores.iter().copied());
        let within_draws = self.entropy.iter().sum::<f32>() / draws;
        let total = if draws == 1.0 { within_draws } else { entropy(self.probabilities) };
        if model.rule.is_some() && !model.is_integer() {
            log_odds(self.probabilities, self.current);
        }
        let scores = &*self.current;
        ClassPrediction::decide(
            model,
            index,
            [self.probabilities, scores],
            [total, Scalar.max(0.0, total - within_draws)],
            &|class| scores.get(class).copied().unwrap_or(0.0).into(),
        )
    }
}

/// Writes each class's `ln(p/(1 − p))`, which ends near ±87.
fn log_odds(probabilities: &[f32], scores: &mut [f32]) {
    // Only for the likeliest class would subtracting from the total lose the small rest.
    let (top, all) =
        (first_largest(probabilities.iter().copied()), probabilities.iter().enumerate());
    let others: f32 = all.clone().filter(|&(class, _)| class != top).map(|(_, p)| p).sum();
    let total = others + probabilities.get(top).unwrap_or(&0.0);
    let ln = |p: f32| math::ln(Scalar, Scalar.max(p, f32::MIN_POSITIVE));
    for ((class, &p), score) in all.zip(scores) {
        *score = ln(p) - ln(if class == top { others } else { total - p });
    }
}

/// Writes an integer model's scores: how far each logit lies above the largest other. Unlike
/// log-odds they are exact, so a device decides alike without floating point.
fn leads(outputs: Outputs, scores: &mut [f32]) {
    let logits = || outputs.by_class(outputs.head.sampled);
    let (first, second) = logits().fold((f32::MIN, f32::MIN), |(first, second), logit| {
        (Scalar.max(first, logit), Scalar.max(second, Scalar.min(first, logit)))
    });
    for (score, logit) in scores.iter_mut().zip(logits()) {
        *score = logit - if logit < first { first } else { second };
    }
}

/// Ties go to the first class, so that a single output of 0 is negative.
fn first_largest(scores: impl Iterator<Item = f32>) -> usize {
    let larger = |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    scores.enumerate().fold((0, f32::NEG_INFINITY), larger).0
}

// A device keeps one copy.
#[cfg_attr(not(feature = "alloc"), inline(never))]
pub(super) fn entropy(probabilities: &[f32]) -> f32 {
    let likely = probabilities.iter().filter(|&&p| p >= f32::MIN_POSITIVE);
    likely.fold(0.0, |sum, &p| sum - p * math::ln(Scalar, p))
}

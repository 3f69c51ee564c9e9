//! Turns a predictor's draws into its answer.

use super::Lanes;
use super::pass::{Head, Pass};
use super::prediction::{ClassPrediction, Prediction, ValuePrediction};
use super::slices::{pieces_mut, take};
use crate::certificate::Predictor;
use crate::error::InputError;
use crate::format::{Likelihood, ModelView};
use crate::kernel::math;
use crate::noise::Noise;
use crate::simd::{Scalar, Simd};

/// The logistic function of `1.702 z` is within 0.01 of `Φ(z)`.
const PROBIT_AS_LOGIT: f32 = 1.702;
const HALF_LN_TWO_PI: f32 = 0.918_938_5;

/// A pass, and the running sums of each of its rows.
pub(crate) struct Tally<'a> {
    pub pass: Pass<'a>,
    sums: &'a mut [f32],
}

impl<'a> Tally<'a> {
    fn sums_per_row(model: &ModelView) -> usize {
        (3 * model.classes() + 1).max(ValueSums::LEN)
    }

    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Pass::scratch_len(model, lanes).saturating_add(Self::sums_per_row(model) * lanes.rows())
    }

    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, mut scratch: &'a mut [f32]) -> Self {
        let pass = Pass::new(model, lanes, &mut scratch);
        Self { pass, sums: take(&mut scratch, Self::sums_per_row(model) * lanes.rows()) }
    }

    /// Runs the predictor on the `loaded` rows. `targets` are for regression's log-likelihood.
    pub(crate) fn run(
        &mut self,
        loaded: usize,
        predictor: Predictor,
        targets: &[Option<f64>],
        noise: &mut Noise,
    ) -> Result<(), InputError> {
        let (model, rows) = (self.pass.model, self.pass.lanes.rows());
        let votes = matches!(predictor, Predictor::Vote { .. });
        if predictor.draws() == 0 || (votes && model.classes() == 0) {
            return Err(InputError::Predictor);
        }
        self.pass.start(loaded);
        self.sums.fill(0.0);
        for draw in 0..predictor.draws() {
            let head = self.pass.run(noise, predictor != Predictor::MeanWeights, true);
            let sums = pieces_mut(self.sums, Self::sums_per_row(model)).take(loaded);
            for (lane, sums) in sums.enumerate() {
                let outputs = Outputs { head, lane, rows };
                if model.classes() > 0 {
                    ClassSums::new(model, sums).add(model.likelihood, outputs);
                } else if let Some(sums) = sums.first_chunk_mut() {
                    let target = targets.get(lane).copied().flatten().map(|target| {
                        ((target - model.outcome.shift()) / model.outcome.scale()) as f32
                    });
                    let output = outputs.of(head.sampled).next().unwrap_or(f32::NAN);
                    ValueSums(sums).add(model, output, target, draw == 0);
                }
            }
        }
        Ok(())
    }

    /// The answer for the row at `lane`. Ask once for each row of a [`run`](Self::run).
    #[cfg(feature = "alloc")]
    pub(crate) fn answer<'s>(
        &'s mut self,
        lane: usize,
        predictor: Predictor,
    ) -> Result<Prediction<'s>, InputError> {
        let model = self.pass.model;
        answer(model, pieces_mut(self.sums, Self::sums_per_row(model)).nth(lane), predictor)
    }

    /// Gives up the scratch, so that the first row's answer can outlive the pass.
    pub(super) fn into_sums(self) -> &'a mut [f32] {
        self.sums
    }
}

pub(super) fn answer<'a>(
    model: &ModelView<'a>,
    sums: Option<&'a mut [f32]>,
    predictor: Predictor,
) -> Result<Prediction<'a>, InputError> {
    let sums = sums.filter(|sums| sums.iter().all(|sum| sum.is_finite()));
    let sums = sums.ok_or(InputError::Overflow)?;
    if model.classes() > 0 {
        return Ok(Prediction::Class(ClassSums::new(model, sums).answer(model, predictor)));
    }
    let sums = sums.first_chunk_mut().ok_or(InputError::Overflow)?;
    Ok(Prediction::Value(ValueSums(sums).answer(model, predictor)))
}

/// One row of the last layer.
#[derive(Clone, Copy)]
struct Outputs<'a> {
    head: Head<'a>,
    lane: usize,
    rows: usize,
}

impl<'a> Outputs<'a> {
    fn of(self, values: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        super::slices::pieces(values, self.rows)
            .filter_map(move |line| line.get(self.lane).copied())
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

struct ClassSums<'a> {
    probabilities: &'a mut [f32],
    votes: &'a mut [f32],
    /// Room for one draw's probabilities.
    current: &'a mut [f32],
    entropy: &'a mut [f32],
}

impl<'a> ClassSums<'a> {
    fn new(model: &ModelView, mut sums: &'a mut [f32]) -> Self {
        let [probabilities, votes, current] = [(); 3].map(|()| take(&mut sums, model.classes()));
        Self { probabilities, votes, current, entropy: take(&mut sums, 1) }
    }

    fn add(self, likelihood: Likelihood, outputs: Outputs) {
        let head = outputs.head;
        if let Some(votes) = self.votes.get_mut(first_largest(outputs.by_class(head.sampled))) {
            // The product is NaN if an output has overflowed, and otherwise 0.
            *votes += 1.0 + outputs.of(head.sampled).map(|output| output * 0.0).sum::<f32>();
        }
        let deviation = outputs.margin_deviation();
        let (logits, scale) = if likelihood == Likelihood::Margin && deviation > 0.0 {
            (head.mean, PROBIT_AS_LOGIT / deviation)
        } else {
            (head.sampled, 1.0)
        };
        let top = outputs.by_class(logits).fold(f32::MIN, |top, logit| Scalar.max(top, logit));
        for (weight, logit) in self.current.iter_mut().zip(outputs.by_class(logits)) {
            *weight = exp((logit - top) * scale);
        }
        let total: f32 = self.current.iter().sum();
        for (probability, sum) in self.current.iter_mut().zip(self.probabilities) {
            *probability /= total;
            *sum += *probability;
        }
        self.entropy.iter_mut().for_each(|sum| *sum += entropy(self.current));
    }

    fn answer(self, model: &ModelView<'a>, predictor: Predictor) -> ClassPrediction<'a> {
        let draws = predictor.draws() as f32;
        self.probabilities.iter_mut().for_each(|sum| *sum /= draws);
        let averages = matches!(predictor, Predictor::Average { .. });
        let scores = if averages { &*self.probabilities } else { &*self.votes };
        let index = first_largest(scores.iter().copied());
        let total = entropy(self.probabilities);
        let within_draws = self.entropy.iter().sum::<f32>() / draws;
        ClassPrediction {
            index,
            label: model.label(index).unwrap_or_default(),
            probabilities: self.probabilities,
            entropy: total,
            mutual_information: Scalar.max(0.0, total - within_draws),
        }
    }
}

// A device keeps one copy of each.
#[cfg_attr(not(feature = "alloc"), inline(never))]
fn exp(x: f32) -> f32 {
    math::exp(Scalar, x)
}

#[cfg_attr(not(feature = "alloc"), inline(never))]
fn ln(x: f32) -> f32 {
    math::ln(Scalar, x)
}

/// Ties go to the first class, so that a single output of 0 is negative.
fn first_largest(scores: impl Iterator<Item = f32>) -> usize {
    let larger = |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    scores.enumerate().fold((0, f32::NEG_INFINITY), larger).0
}

fn entropy(probabilities: &[f32]) -> f32 {
    let likely = probabilities.iter().filter(|&&p| p >= f32::MIN_POSITIVE);
    likely.fold(0.0, |sum, &p| sum - p * ln(p))
}

/// The first output; the sum and the sum of squares of the differences from it; and the largest
/// log density, with the sum of the densities as multiples of that one.
struct ValueSums<'a>(&'a mut [f32; ValueSums::LEN]);

impl ValueSums<'_> {
    const LEN: usize = 5;

    fn add(self, model: &ModelView, output: f32, target: Option<f32>, is_first: bool) {
        let [first, sum, squares, top, densities] = self.0;
        if is_first {
            *first = output;
        }
        *sum += output - *first;
        *squares += (output - *first) * (output - *first);
        if let Some(target) = target {
            let residual = (target - output) / model.noise_deviation;
            let log_density = Scalar.max(f32::MIN, -0.5 * residual * residual);
            if is_first || log_density > *top {
                let rescaled = if is_first { 0.0 } else { exp(*top - log_density) };
                (*top, *densities) = (log_density, *densities * rescaled + 1.0);
            } else {
                *densities += exp(log_density - *top);
            }
        }
    }

    fn answer(self, model: &ModelView, predictor: Predictor) -> ValuePrediction {
        let [first, sum, squares, top, densities] = *self.0;
        let (draws, noise) = (predictor.draws() as f32, model.noise_deviation);
        let (shift, scale) = (model.outcome.shift(), model.outcome.scale());
        let variance = Scalar.max(0.0, squares / draws - (sum / draws) * (sum / draws));
        let mean = shift + scale * f64::from(first + sum / draws);
        let deviation = scale * f64::from(Scalar.sqrt(noise * noise + variance));
        let certificate = model.certificate().filter(|claim| claim.predictor == predictor);
        let reach = certificate.map(|certificate| certificate.half_width * deviation);
        ValuePrediction {
            mean,
            deviation,
            interval: reach.map(|reach| [mean - reach, mean + reach]),
            // Only a whole data set comes with targets.
            log_likelihood: (cfg!(feature = "alloc") && densities > 0.0).then(|| {
                f64::from(
                    top + ln(densities / draws) - HALF_LN_TWO_PI - ln(noise) - ln(scale as f32),
                )
            }),
        }
    }
}

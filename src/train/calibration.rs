//! What a network's outputs on rows that it did not learn from tell of it.

use crate::math::kernel::math;
use crate::math::real;
use crate::math::simd::Scalar;
use alloc::vec;

/// The range of the factor that calibrates logits.
const FACTORS: [f64; 2] = [1.0 / 64.0, 64.0];

/// A network's last sums on validation rows, beside the truth.
#[derive(Clone, Copy)]
pub(super) struct Validated<'a> {
    /// `[row][output]`. A single logit stands against 0.
    pub sums: &'a [f32],
    /// Each row's class, or its standardised number.
    pub targets: &'a [f32],
    pub weights: &'a [f32],
    /// 0 for regression.
    pub classes: usize,
}

/// How well outputs do once they are multiplied by the `factor` that calibrates them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub factor: f32,
    /// Minus the mean log-likelihood, up to a constant.
    pub log_loss: f64,
    /// The Brier score, or the mean squared error.
    pub squared_error: f64,
}

impl Validated<'_> {
    /// The rows that count, with a logit for each class.
    fn rows(&self) -> impl Iterator<Item = (impl Iterator<Item = f32> + Clone, f32, f64)> {
        let outputs = (self.sums.len() / self.targets.len().max(1)).max(1);
        let against = (self.classes > outputs).then_some(0.0);
        let truths = self.targets.iter().zip(self.weights);
        let rows = self.sums.chunks_exact(outputs).zip(truths).filter(|(_, truth)| *truth.1 > 0.0);
        rows.map(move |(sums, (&target, &weight))| {
            (against.into_iter().chain(sums.iter().copied()), target, weight.into())
        })
    }

    fn total_weight(&self) -> f64 {
        self.weights.iter().map(|&weight| f64::from(weight)).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// Logits get the factor of greatest likelihood, by Newton's method from `guess`. Numbers get 1.
    pub(super) fn fit(&self, guess: f32) -> Fit {
        if self.classes == 0 {
            let squares = self.rows().map(|(mut sums, target, weight)| {
                let residual = f64::from(sums.next().unwrap_or(0.0) - target);
                weight * residual * residual
            });
            let squared_error = (squares.sum::<f64>() / self.total_weight()).max(1e-12);
            return Fit { factor: 1.0, log_loss: 0.5 * real::ln(squared_error), squared_error };
        }
        let (mut fit, mut next) = self.at(guess);
        for _ in 0..12 {
            if (next / fit.factor - 1.0).abs() < 0.02 {
                break;
            }
            (fit, next) = self.at(next);
        }
        fit
    }

    /// The losses at one factor, and a better factor.
    fn at(&self, factor: f32) -> (Fit, f32) {
        // As in Platt scaling, one imagined row of doubt keeps a faultless record from certainty.
        let doubt = 1.0 / (self.targets.len() + 2) as f32;
        let mut totals = [0.0; 4];
        for (logits, class, weight) in self.rows() {
            let top = logits.clone().fold(f32::MIN, f32::max);
            let [mut mass, mut first, mut second, mut squares, mut aim, mut own] = [0.0; 6];
            for (index, logit) in logits.map(|logit| logit - top).enumerate() {
                let odds = math::exp(Scalar, factor * logit);
                (mass, squares) = (mass + odds, squares + odds * odds);
                (first, second) = (first + odds * logit, second + odds * logit * logit);
                aim += doubt / self.classes as f32 * logit;
                if index == class as usize {
                    (aim, own) = (aim + (1.0 - doubt) * logit, odds);
                }
            }
            let mean = first / mass;
            let terms = [
                math::ln(Scalar, mass) - factor * aim,
                1.0 - 2.0 * own / mass + squares / (mass * mass),
                mean - aim,
                second / mass - mean * mean,
            ];
            totals.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * f64::from(term));
        }
        let [log_loss, squared_error, slope, curvature] =
            totals.map(|total| total / self.total_weight());
        let now = f64::from(factor);
        let next = (now - slope / curvature.max(1e-12)).clamp(now / 2.0, now * 2.0);
        let next = if next.is_nan() { now } else { next.clamp(FACTORS[0], FACTORS[1]) };
        (Fit { factor, log_loss, squared_error }, next as f32)
    }

    /// The error to expect on new rows, in the worst class if `per_class`. Half an imagined mistake
    /// keeps it from 0 and 1.
    pub(super) fn expected_error(&self, per_class: bool) -> f64 {
        let mut tallies = vec![[0.0; 3]; if per_class { self.classes } else { 1 }];
        for (logits, class, weight) in self.rows() {
            let larger = |best: (usize, f32), next: (usize, f32)| match next.1 > best.1 {
                true => next,
                false => best,
            };
            let answer = logits.enumerate().fold((0, f32::NEG_INFINITY), larger).0;
            let [wrong, all, rows] = &mut tallies[if per_class { class as usize } else { 0 }];
            *wrong += weight * f64::from(answer != class as usize);
            (*all, *rows) = (*all + weight, *rows + 1.0);
        }
        let error = |&[wrong, all, rows]: &[f64; 3]| {
            (wrong / all.max(f64::MIN_POSITIVE) * rows + 0.5) / (rows + 1.0)
        };
        tallies.iter().map(error).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    /// Rows with these sums, whose classes occur so many times each.
    fn fit(cases: &[(&[f32], &[usize])], classes: usize) -> (Fit, [f64; 2]) {
        let (mut sums, mut targets) = (Vec::new(), Vec::new());
        for (own, counts) in cases {
            for (class, &count) in counts.iter().enumerate() {
                (0..count).for_each(|_| sums.extend(*own));
                targets.extend(core::iter::repeat_n(class as f32, count));
            }
        }
        let weights = &vec![1.0; targets.len()];
        let validated = Validated { sums: &sums, targets: &targets, weights, classes };
        (validated.fit(1.0), [false, true].map(|own| validated.expected_error(own)))
    }

    #[test]
    fn the_factor_gives_the_observed_odds() {
        let (two, errors) = fit(&[(&[10.0], &[1000, 9000]), (&[-10.0], &[900, 100])], 2);
        assert!((two.factor * 10.0 / 9_f32.ln() - 1.0).abs() < 0.03, "{two:?}");
        assert!((two.squared_error - 0.18).abs() < 1e-3, "{two:?}");
        assert_eq!(errors, [1100.5 / 11_001.0, 1000.5 / 1901.0]);

        let (three, _) = fit(&[(&[0.1, 0.0, 0.0], &[8000, 1000, 1000])], 3);
        assert!((three.factor * 0.1 / 8_f32.ln() - 1.0).abs() < 0.03, "{three:?}");
    }

    #[test]
    fn a_faultless_record_gives_no_certainty() {
        let (fit, errors) = fit(&[(&[1.0], &[0, 49]), (&[-1.0], &[49, 0])], 2);
        assert!((fit.factor / 199_f32.ln() - 1.0).abs() < 0.03, "{fit:?}");
        assert_eq!(errors[0], 0.5 / 99.0);
    }
}

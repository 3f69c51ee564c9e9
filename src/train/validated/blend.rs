//! How much each candidate counts.

use super::folds::Folds;
use super::trial::TrialResult;
use crate::math::real;
use alloc::vec;
use alloc::vec::Vec;

/// The blends that are tried have shares in so many equal steps.
const STEPS: usize = 4;
/// A candidate with a smaller share is not worth its weights.
const LEAST_SHARE: f32 = 0.1;
/// The power of a blend's likelihood. The rows have already chosen each candidate's stopping step.
const TEMPERING: f64 = 0.5;

/// Each candidate's share, and the validation outputs that those give. Unless it `is_blended`, the
/// best candidate has it all.
pub(super) fn choose(
    results: &[TrialResult],
    folds: &Folds,
    is_blended: bool,
) -> (Vec<f32>, Vec<f32>) {
    let blends = blends(results.len(), if is_blended { STEPS } else { 1 });
    let loss = |shares: &Vec<f32>| folds.validated(&mixed(results, shares)).fit(1.0).log_loss;
    let losses: Vec<_> = blends.iter().map(loss).collect();
    let best = (0..blends.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0);
    let mut shares = blends[best].clone();
    if is_blended {
        // Few rows cannot tell good blends apart, so each counts by its likelihood.
        let rows = folds.validated(&[]).targets.len() as f64 * TEMPERING;
        shares.fill(0.0);
        for (blend, loss) in blends.iter().zip(&losses) {
            let likelihood = real::exp(rows * (losses[best] - loss)) as f32;
            shares.iter_mut().zip(blend).for_each(|(sum, share)| *sum += likelihood * share);
        }
        let least = LEAST_SHARE * shares.iter().sum::<f32>();
        shares.iter_mut().filter(|share| **share < least).for_each(|share| *share = 0.0);
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
    }
    let sums = mixed(results, &shares);
    (shares, sums)
}

/// Every way to divide so many steps among the candidates.
fn blends(candidates: usize, steps: usize) -> Vec<Vec<f32>> {
    let digits = |code: usize| {
        (0..candidates as u32).map(move |place| code / (steps + 1).pow(place) % (steps + 1))
    };
    let codes = (0..(steps + 1).pow(candidates as u32))
        .filter(|&code| digits(code).sum::<usize>() == steps);
    codes.map(|code| digits(code).map(|digit| digit as f32 / steps as f32).collect()).collect()
}

/// The weighted sum of the candidates' calibrated outputs.
fn mixed(results: &[TrialResult], shares: &[f32]) -> Vec<f32> {
    let mut sums = vec![0.0; results[0].sums.len()];
    for (result, share) in results.iter().zip(shares) {
        let weight = share * result.fit.factor;
        sums.iter_mut().zip(&result.sums).for_each(|(sum, own)| *sum += weight * own);
    }
    sums
}

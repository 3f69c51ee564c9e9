//! An upper limit on a mean that gains from a small variance.

use super::check::{self, BoundError};
use super::rounding::{above, below};
use super::search::furthest;
use crate::math::real::{ln, sqrt};

/// No bet stakes more than this share of the wealth.
const MOST_STAKED: f64 = 0.95;

/// An upper limit, which fails with probability at most `delta`, on the expectation that
/// independent `terms` in [0, 1] share. Their order must not depend on their values.
///
/// A gambler bets on each term in turn that it lies below `u`, and so ends with the wealth
/// `∏ (1 + λᵢ·(u − xᵢ))`. The stake is `λᵢ = min(√(2·ln(1/δ)/(m·vᵢ)), 0.95/(1 − u))`, with `vᵢ` the
/// variance of the earlier terms. The limit is the least `u` at which the wealth ever reaches
/// `1/δ`, rounded up (Waudby-Smith and Ramdas 2024). For terms that vary much less than a coin it
/// is far below [`mean_upper`](super::mean_upper), and for terms of 0 or 1 a little above.
///
/// ```
/// use certinet::bound::{betting_upper, mean_upper};
///
/// let errors_of_groups = [0.05, 0.15, 0.1, 0.1].repeat(25);
/// assert!(betting_upper(&errors_of_groups, 0.05)? < 0.14);
/// assert!(mean_upper(0.1, 100, 0.05)? > 0.18);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn betting_upper(terms: &[f64], delta: f64) -> Result<f64, BoundError> {
    check::rows(terms.len() as u64)?;
    check::delta(delta)?;
    terms.iter().try_for_each(|&term| check::probability(term, "a term"))?;
    Ok(furthest(1.0, 0.0, |mean| is_refuted(terms, mean, delta)))
}

/// Whether betting that the terms lie below `mean` certainly multiplies the wealth by `1/delta`.
/// Every factor grows with `mean`, so all larger means are then refuted too.
fn is_refuted(terms: &[f64], mean: f64, delta: f64) -> bool {
    let (budget, goal) = (-2.0 * ln(delta) / terms.len() as f64, above(1.0 / delta));
    // The estimates start from one imagined toss of a coin.
    let (mut count, mut sum, mut squares, mut wealth) = (1.0, 0.5, 0.25, 1.0);
    terms.iter().any(|&term| {
        let stake = sqrt(budget * count / squares).min(MOST_STAKED / (1.0 - mean));
        // A factor is at least 0.05, so the 5u of its product with the stake become at most 100u.
        wealth *= below(1.0 + stake * (mean - term));
        (count, sum) = (count + 1.0, sum + term);
        squares += (term - sum / count) * (term - sum / count);
        wealth >= goal
    })
}

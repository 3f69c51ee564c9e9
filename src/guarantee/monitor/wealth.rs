//! A test of "the expected loss is at most B" that may be looked at after every row.
//!
//! A gambler with a wealth of 1 bets that each loss exceeds B. While the claim holds no bet gains on
//! average, so the wealth reaches 1/α with a chance of at most α, ever (Ville's inequality).

use crate::math::real::ln;
use core::f64::consts::LN_2;

/// Each stake is the best one if the odds of a loss are so many times those that B allows.
const ODDS_RATIOS: [f64; 8] = [1.125, 1.25, 1.5, 2.0, 3.0, 5.0, 9.0, 17.0];

#[derive(Clone, Debug)]
pub(super) struct Wealth {
    bound: f64,
    /// What rides on each stake.
    in_play: [f64; ODDS_RATIOS.len()],
    /// What has not been bet yet. A long spell of good rows loses all the rest, so without this a
    /// model that fails late would go unnoticed.
    reserve: f64,
    bets: f64,
}

impl Wealth {
    pub(super) fn new(bound: f64) -> Self {
        Self { bound, in_play: [0.0; _], reserve: 1.0, bets: 0.0 }
    }

    /// Settles the bets on the next `loss`, which lies in [0, 1], and returns the wealth.
    pub(super) fn bet(&mut self, loss: f64) -> f64 {
        self.bets += 1.0;
        let reserve = 0.5 * LN_2 / ln(self.bets + 1.0);
        let fresh =
            (core::mem::replace(&mut self.reserve, reserve) - reserve) / ODDS_RATIOS.len() as f64;
        for (amount, ratio) in self.in_play.iter_mut().zip(ODDS_RATIOS) {
            let stake = (ratio - 1.0) / (1.0 + (ratio - 1.0) * self.bound);
            *amount = (*amount + fresh) * (1.0 + stake * (loss - self.bound));
        }
        self.reserve + self.in_play.iter().sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::Wealth;

    /// The mean wealth over every sequence of so many more losses, each 1 with the chance `rate`.
    fn expected(wealth: &Wealth, rate: f64, more: u32) -> f64 {
        let after = |loss: f64| {
            let mut next = wealth.clone();
            let now = next.bet(loss);
            if more == 1 { now } else { expected(&next, rate, more - 1) }
        };
        rate * after(1.0) + (1.0 - rate) * after(0.0)
    }

    #[test]
    fn the_game_is_fair_at_the_bound_and_only_above_it_gains() {
        for bound in [0.01, 0.3, 0.9] {
            let mean = |rate| expected(&Wealth::new(bound), rate, 12);
            assert!((mean(bound) - 1.0).abs() < 1e-12, "{bound}");
            assert!(mean(0.9 * bound) < 1.0 && mean(1.1 * bound) > 1.0, "{bound}");
        }
    }
}

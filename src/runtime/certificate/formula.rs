//! From a certificate's inputs to its bound. Certification and verification both come here.

use super::{Certificate, Inequality, Method, Predictor};
use crate::math::bound::{self, BoundError, add_up, after_roundings, divide_down, subtract_down};
use crate::math::real;

/// What a bound is made of. The parts add up to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The error measured on the bound's rows.
    pub empirical_error: f64,
    /// The price of measuring it by Monte Carlo, in `f32`.
    pub monte_carlo: f64,
    /// The price of having only so many rows and, for PAC-Bayes, of moving from the prior.
    pub complexity: f64,
    /// The price of certifying a vote by way of the Gibbs predictor.
    pub vote: f64,
}

fn vote_bound(gibbs_bound: f64) -> f64 {
    (2.0 * gibbs_bound).min(1.0)
}

impl Certificate {
    /// The bound that the certificate implies for `predictor`, if it implies one.
    ///
    /// A bound on the Gibbs predictor covers a vote of any size at twice its value, by Markov's
    /// inequality: a vote is wrong only if at least half of its draws are. A network without noise
    /// has one bound for all.
    pub fn bound_for(&self, predictor: Predictor) -> Option<f64> {
        let gibbs_bound = match self.predictor {
            _ if !self.claim.is_plain_error() => None,
            Predictor::Gibbs => Some(self.bound),
            // A vote's bound that was capped at 1 cannot be halved to give the Gibbs bound.
            _ => (self.is_doubled() && self.bound < 1.0).then_some(self.bound / 2.0),
        };
        match predictor {
            _ if predictor == self.predictor => Some(self.bound),
            Predictor::Assessed => None,
            Predictor::Vote { .. } if self.claim.shape().is_about_numbers => None,
            _ if self.is_noise_free => Some(self.bound),
            Predictor::Gibbs => gibbs_bound,
            Predictor::Vote { .. } => gibbs_bound.map(vote_bound),
            Predictor::Average { .. } | Predictor::MeanWeights => None,
        }
    }

    /// Where the bound comes from.
    pub fn breakdown(&self) -> Breakdown {
        // A vote's bound may be capped at 1, so halving it would not do.
        let before_vote = self.is_doubled().then(|| self.measured_predictor_bound().ok()).flatten();
        let before_vote = before_vote.unwrap_or(self.bound).min(self.bound);
        Breakdown {
            empirical_error: self.empirical_error,
            monte_carlo: self.empirical_error_upper - self.empirical_error,
            complexity: before_vote - self.empirical_error_upper,
            vote: self.bound - before_vote,
        }
    }

    /// Whether the claim is about a vote, and what was measured is the Gibbs predictor.
    fn is_doubled(&self) -> bool {
        self.method == Method::PacBayes && self.predictor != Predictor::Gibbs
    }

    /// What this certificate gets of a probability of failure.
    pub(crate) fn share_of(&self, delta: f64) -> f64 {
        let delta = if self.share == 1.0 { delta } else { (delta * self.share).next_down() };
        divide_down(delta, f64::from(self.tries) * f64::from(self.classes))
    }

    /// The share of δ that the inequality gets, once the Monte Carlo step has had its own.
    pub(crate) fn inequality_delta(&self) -> f64 {
        self.share_of(subtract_down(self.delta, self.monte_carlo_delta))
    }

    /// The largest bound that meets the requirement, or 0 without one. For a coverage or a
    /// precision it is 1 − level, rounded down, and a short decimal if it can be: 0.05 for 0.95.
    pub(crate) fn allowed_rate(&self) -> f64 {
        if self.required().is_none() || !self.claim.definition().wording.states_rest {
            return self.level;
        }
        let rest = subtract_down(1.0, self.level);
        rest.min(real::round(rest * 1e14) / 1e14)
    }

    /// The bound that `empirical_error_upper` gives for the predictor that was measured.
    fn measured_predictor_bound(&self) -> Result<f64, BoundError> {
        let Self { empirical_error_upper: error, kl, rows, lambda, alpha, .. } = *self;
        let delta = self.inequality_delta();
        if rows == 0 {
            return Ok(1.0);
        }
        let limit = match self.inequality {
            Inequality::Maurer => bound::maurer(error, kl, rows, delta)?,
            Inequality::Catoni => bound::catoni(error, kl, rows, delta, lambda, alpha)?,
            Inequality::CatoniFixed => bound::catoni_fixed(error, kl, rows, delta, lambda)?,
            Inequality::Chernoff => {
                // Each group's error is a quotient, and so is the mean of those.
                let mean = after_roundings(error, rows.saturating_add(1));
                // A companion's limit holds at every cut-off, but only for whole numbers of losses.
                let whole = real::ceil(mean * rows as f64) / rows as f64;
                let mean = if self.is_companion { after_roundings(whole, 2) } else { mean };
                bound::mean_upper(mean.min(1.0), rows, delta)?
            }
            // It takes each group's error, so it was computed where those were at hand.
            Inequality::Betting => self.bound,
            Inequality::Binomial => {
                bound::binomial_upper(real::round(error * rows as f64) as u64, rows, delta)?
            }
        };
        Ok(match self.method {
            // The rows chose the cut-off, so all that they prove is the level that it was chosen for.
            Method::Holdout => limit.max(self.allowed_rate()),
            // The slack again: the theorem is about exact draws, and those that ship are not.
            Method::PacBayes => add_up(limit, self.slack).min(1.0),
        })
    }
}

#[cfg(feature = "alloc")]
impl Certificate {
    /// An upper limit on the exact error on the bound's rows.
    fn compute_error_upper(&self) -> Result<f64, BoundError> {
        if self.method == Method::Holdout {
            return Ok(self.empirical_error);
        } else if self.rows == 0 {
            return Ok(1.0);
        }
        let terms = self.rows.saturating_mul(self.draws.into());
        let delta = self.share_of(self.monte_carlo_delta);
        Ok(add_up(bound::mean_upper(self.empirical_error, terms, delta)?, self.slack).min(1.0))
    }

    pub(crate) fn meets_requirement(&self) -> bool {
        self.bound <= self.allowed_rate()
    }

    /// The bound that follows from `empirical_error_upper`.
    pub(crate) fn compute_bound(&self) -> Result<f64, BoundError> {
        let bound = self.measured_predictor_bound()?;
        Ok(if self.is_doubled() { vote_bound(bound) } else { bound })
    }

    /// Fills in what follows from the inputs. Catoni's bound holds for every λ at once, so the best
    /// one is free. A fixed one takes nothing from the rows but their number.
    pub(crate) fn concluded(mut self) -> Result<Self, BoundError> {
        self.empirical_error_upper = self.compute_error_upper()?;
        if self.inequality == Inequality::Catoni && self.rows > 0 {
            let (error, delta) = (self.empirical_error_upper, self.inequality_delta());
            self.alpha = bound::CATONI_ALPHA;
            self.lambda = bound::catoni_lambda(error, self.kl, self.rows, delta, self.alpha)?;
        } else if self.inequality == Inequality::CatoniFixed && self.rows > 0 {
            let delta = self.inequality_delta();
            self.lambda = bound::catoni_fixed_lambda(self.expected_error, self.rows, delta)?;
        }
        self.bound = self.compute_bound()?;
        Ok(self)
    }
}

//! Every objective is `mean loss + KL/λ`. This is how each sets λ.

use super::Objective;
use super::descent::LossAndKl;
use super::objective::Anchor;
use super::schedule::Schedule;
use crate::math::bound;
use crate::math::real;
use crate::runtime::certificate::Inequality;

/// The learning rate of `ln λ`. The paper's 1e-4 on λ itself would leave it where it is.
const LOG_LAMBDA_RATE: f64 = 0.05;
/// The running error forgets in about so many steps.
const MEMORY: f64 = 100.0;

/// The bound that a stage estimates: on so many units, with this δ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub units: u64,
    pub delta: f64,
    pub inequality: Inequality,
    /// The error that fixed Catoni's λ, if one did.
    pub expected_error: Option<f64>,
}

impl Goal {
    fn fixed_lambda(&self) -> Option<f64> {
        bound::catoni_fixed_lambda(self.expected_error?, self.units, self.delta).ok()
    }

    /// The bound at an estimate of the error, with no Monte Carlo step. It is no certificate.
    pub(super) fn estimate(&self, error: f64, kl: f64) -> Option<f64> {
        let (error, kl, Self { units, delta, .. }) = (error.clamp(0.0, 1.0), kl.max(0.0), *self);
        let estimate = match self.inequality {
            Inequality::Catoni => {
                bound::catoni_lambda(error, kl, units, delta, bound::CATONI_ALPHA).and_then(
                    |lambda| bound::catoni(error, kl, units, delta, lambda, bound::CATONI_ALPHA),
                )
            }
            Inequality::CatoniFixed => {
                bound::catoni_fixed(error, kl, units, delta, self.fixed_lambda()?)
            }
            _ => bound::maurer(error, kl, units, delta),
        };
        estimate.ok()
    }
}

/// Keeps λ up to date.
pub(super) struct Tradeoff {
    objective: Objective,
    goal: Goal,
    pub lambda: f64,
    running_error: f64,
    steps: f64,
}

impl Tradeoff {
    pub(super) fn new(schedule: &Schedule, goal: Goal) -> Self {
        let lambda = match schedule.anchor {
            // The cost has the factor τ, so the decay gets it too. Adam ignores a common factor.
            Anchor::WeightDecay(decay) => {
                let precision = schedule.precision().map_or(1.0, f64::from);
                (1.0 / (f64::from(decay) * precision)).min(f32::MAX.into())
            }
            _ => schedule.lambda.unwrap_or(goal.units as f64 / schedule.kl_discount),
        };
        Self { objective: schedule.objective, goal, lambda, running_error: 0.0, steps: 0.0 }
    }

    pub(super) fn observe(&mut self, terms: &LossAndKl) {
        self.steps = (self.steps + 1.0).min(MEMORY);
        self.running_error += (terms.loss - self.running_error) / self.steps;
        let (error, kl) = (self.running_error.clamp(0.0, 1.0), terms.kl.max(0.0));
        let Goal { units, delta, .. } = self.goal;
        let lambda = match self.objective {
            Objective::FixLambda | Objective::Elbo | Objective::L2 => return,
            Objective::Kl => match self.goal.fixed_lambda() {
                Some(lambda) => Ok(lambda),
                None => bound::maurer_lambda(error, kl, units, delta),
            },
            Objective::OptimLambda => {
                // Catoni's formula has a false minimum near λ = 1, far from any useful value.
                let range = [units as f64 / 64.0 + 2.0, units as f64 * 64.0];
                bound::catoni_log_lambda_slope(
                    error,
                    kl,
                    units,
                    delta,
                    self.lambda,
                    bound::CATONI_ALPHA,
                )
                .map(|slope| {
                    (self.lambda * real::exp(-LOG_LAMBDA_RATE * slope)).clamp(range[0], range[1])
                })
            }
        };
        self.lambda = lambda.unwrap_or(self.lambda);
    }
}

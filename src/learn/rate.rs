//! Schedules of the learning rate.

use crate::math::real;
use core::f64::consts::{LN_2, PI};

/// How the learning rate changes over a run.
///
/// ```
/// use certinet::learn::{Cosine, RateSchedule};
///
/// /// Rises from 0 over 100 steps, under any other schedule.
/// struct WarmUp<S>(S);
///
/// impl<S: RateSchedule> RateSchedule for WarmUp<S> {
///     fn factor(&self, step: u64) -> f32 {
///         self.0.factor(step) * (step as f32 / 100.0).min(1.0)
///     }
/// }
///
/// assert_eq!(WarmUp(Cosine::new(100)).factor(50), 0.25);
/// ```
pub trait RateSchedule {
    /// What the first learning rate is multiplied by, once `step` steps are done.
    fn factor(&self, step: u64) -> f32;

    /// Hears the score of an evaluation, where lower is better. By default it is ignored.
    fn observe(&mut self, _score: f64) {}
}

/// A learning rate that never changes.
///
/// ```
/// use certinet::learn::{Constant, RateSchedule};
///
/// assert_eq!(Constant.factor(1000), 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Constant;

impl RateSchedule for Constant {
    fn factor(&self, _step: u64) -> f32 {
        1.0
    }
}

/// Half a cosine, (1 + cos(π·step/steps))/2, and then 0 (Loshchilov and Hutter, 2017).
///
/// ```
/// use certinet::learn::{Cosine, RateSchedule};
///
/// assert_eq!([0, 50, 100, 150].map(|step| Cosine::new(100).factor(step)), [1.0, 0.5, 0.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cosine {
    steps: u64,
}

impl Cosine {
    /// For a run of so many steps.
    pub fn new(steps: u64) -> Self {
        Self { steps }
    }
}

impl RateSchedule for Cosine {
    fn factor(&self, step: u64) -> f32 {
        if step >= self.steps {
            return 0.0;
        }
        (0.5 + 0.5 * real::cos(PI * step as f64 / self.steps as f64)) as f32
    }
}

/// Halves the rate whenever a score is no better than either of the two before it, as in section 6
/// of Biggs and Guedj (2021).
///
/// ```
/// use certinet::learn::{Halving, RateSchedule};
///
/// let mut schedule = Halving::new();
/// [0.3, 0.2, 0.25, 0.26].into_iter().for_each(|score| schedule.observe(score));
/// assert_eq!(schedule.factor(0), 0.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Halving {
    previous: [Option<f64>; 2],
    halvings: u32,
}

impl Halving {
    /// A schedule that has heard no score.
    pub fn new() -> Self {
        Self::default()
    }
}

impl RateSchedule for Halving {
    fn factor(&self, _step: u64) -> f32 {
        real::exp(-LN_2 * f64::from(self.halvings)) as f32
    }

    fn observe(&mut self, score: f64) {
        if self.previous.iter().all(|previous| previous.is_some_and(|previous| score >= previous)) {
            self.halvings += 1;
        }
        self.previous = [self.previous[1], Some(score)];
    }
}

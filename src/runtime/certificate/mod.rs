//! The claim about a model's error, as plain data.

mod claim;
mod formula;
#[cfg(feature = "alloc")]
mod json;
mod list;
mod predictor;
mod record;
mod rule;
mod sentence;
#[cfg(feature = "alloc")]
mod shares;
#[cfg(all(test, feature = "alloc"))]
mod tests;

pub use claim::Claim;
#[cfg(feature = "alloc")]
pub(crate) use claim::{Calibration, Case};
pub use formula::Breakdown;
#[cfg(feature = "alloc")]
pub(crate) use json::{JsonText, Names};
pub(crate) use list::check_list;
#[cfg(feature = "alloc")]
pub(crate) use list::headline;
pub use predictor::Predictor;
pub use rule::{DecisionRule, RuleKind};
pub use sentence::PercentUp;

use crate::base::named::named;

named! {
    /// Where a certificate's evidence comes from.
    pub enum Method {
        /// The error on rows that the posterior trained on, and its distance from the prior.
        PacBayes = (0, "pac-bayes"),
        /// The error on rows that nothing was fitted or chosen on.
        Holdout = (1, "holdout"),
    }
}

named! {
    /// The theorem that turns the evidence into a bound.
    pub enum Inequality {
        /// Maurer's PAC-Bayes-kl inequality: [`bound::maurer`](crate::math::bound::maurer).
        Maurer = (0, "maurer"),
        /// Catoni's PAC-Bayes inequality: [`bound::catoni`](crate::math::bound::catoni).
        Catoni = (1, "catoni"),
        /// The exact binomial limit, for held-out rows.
        Binomial = (2, "binomial"),
        /// The Chernoff limit, for held-out groups.
        Chernoff = (3, "chernoff"),
        /// The betting limit, for held-out groups: [`bound::betting_upper`](crate::math::bound::betting_upper).
        Betting = (4, "betting"),
        /// Catoni's PAC-Bayes inequality at one λ, which the prior's rows chose:
        /// [`bound::catoni_fixed`](crate::math::bound::catoni_fixed).
        CatoniFixed = (5, "catoni-fixed"),
    }
}

/// "With probability at least 1 − δ, this predictor is wrong on at most this share of new rows
/// from the same distribution."
///
/// That is the usual [`Claim`]. A certificate holds every input of its own formula, but for the
/// groups' errors that a betting limit takes, and displays as one plain sentence. Errors are
/// fractions. One that was read from a file is only claimed until the model is verified.
///
/// ```
/// use certinet::{Predictor, Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let certificate = Trainer::new().draws(100).train(&data)?.certificate;
///
/// assert!(certificate.empirical_error() < certificate.bound());
/// assert_eq!(certificate.bound_for(Predictor::Gibbs), Some(certificate.bound()));
/// assert_eq!(certificate.bound_for(Predictor::MeanWeights), None);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Certificate {
    pub(crate) claim: Claim,
    pub(crate) method: Method,
    pub(crate) inequality: Inequality,
    pub(crate) predictor: Predictor,
    pub(crate) grouped: bool,
    pub(crate) from_new_rows: bool,
    pub(crate) class: u32,
    /// How many classes share δ: 1 unless each has a claim of its own.
    pub(crate) classes: u32,
    pub(crate) tries: u32,
    pub(crate) draws: u32,
    pub(crate) rows: u64,
    pub(crate) delta: f64,
    pub(crate) monte_carlo_delta: f64,
    pub(crate) slack: f64,
    pub(crate) kl: f64,
    pub(crate) lambda: f64,
    pub(crate) alpha: f64,
    /// What was required, as it was typed, or 0.
    pub(crate) level: f64,
    pub(crate) half_width: f64,
    pub(crate) empirical_error: f64,
    pub(crate) empirical_error_upper: f64,
    pub(crate) bound: f64,
    pub(crate) is_companion: bool,
    pub(crate) trained_elsewhere: bool,
    pub(crate) subgroup: u32,
    /// How many subgroups have a claim of their own, or 0.
    pub(crate) subgroups: u32,
    /// The part of δ that is then divided among the tries and the classes.
    pub(crate) share: f64,
    pub(crate) set_size: f64,
    pub(crate) is_noise_free: bool,
    /// The error that fixed the λ of [`Inequality::CatoniFixed`], or 0.
    pub(crate) expected_error: f64,
}

impl Certificate {
    /// What is bounded.
    pub fn claim(&self) -> Claim {
        self.claim
    }

    /// The certified upper limit on the chance that the [`Claim`] is about. For a requirement it
    /// is the most that was allowed: 0.05 for a precision or a coverage of 0.95.
    pub fn bound(&self) -> f64 {
        self.bound
    }

    /// The chance that the claim is false, in total over every step and try, and over all the
    /// model's certificates.
    pub fn delta(&self) -> f64 {
        self.delta
    }

    /// Where the evidence comes from.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The theorem used.
    pub fn inequality(&self) -> Inequality {
        self.inequality
    }

    /// The predictor that [`bound`](Self::bound) is about.
    pub fn predictor(&self) -> Predictor {
        self.predictor
    }

    /// Whether the network has no noise, so that all predictors are the same and all are covered.
    pub fn is_noise_free(&self) -> bool {
        self.is_noise_free
    }

    /// The number of independent rows that the bound counts, or of groups if it is grouped.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Whether the claim is about the mean error within a new group of rows.
    pub fn is_grouped(&self) -> bool {
        self.grouped
    }

    /// Whether the rows were supplied after training, so that the claim holds for one attempt.
    pub fn is_from_new_rows(&self) -> bool {
        self.from_new_rows
    }

    /// Whether another tool trained the model, so that nothing can check that it never saw the rows.
    pub fn is_trained_elsewhere(&self) -> bool {
        self.trained_elsewhere
    }

    /// The class, if each has a certificate.
    pub fn class(&self) -> Option<usize> {
        self.claim.shape().is_per_class.then_some(self.class as usize)
    }

    /// The position among the model's [subgroups](crate::ModelView::subgroups), if each has a
    /// certificate.
    pub fn subgroup(&self) -> Option<usize> {
        (self.subgroups > 0).then_some(self.subgroup as usize)
    }

    /// The level that was required, as it was given: 0.02 for `max_miss`, 0.95 for `coverage`.
    pub fn required(&self) -> Option<f64> {
        // Comparing bits spares a device the `f64` routines.
        (self.level.to_bits() != 0).then_some(self.level)
    }

    /// Whether it bounds what meeting a requirement costs, such as the false alarms of `max_miss`.
    pub fn is_companion(&self) -> bool {
        self.is_companion
    }

    /// The mean number of labels in a set, on the bound's rows. It is measured, not guaranteed.
    pub fn set_size(&self) -> Option<f64> {
        (self.claim.shape().rule == Some(RuleKind::Sets)).then_some(self.set_size)
    }

    /// The draws per row with which the error was measured.
    pub fn draws(&self) -> u32 {
        self.draws
    }

    /// The number of runs that δ pays for.
    pub fn tries(&self) -> u32 {
        self.tries
    }

    /// The error measured on the bound's rows. For PAC-Bayes it is that of the Gibbs predictor.
    pub fn empirical_error(&self) -> f64 {
        self.empirical_error
    }

    /// That error after paying for Monte Carlo noise and rounding.
    pub fn empirical_error_upper(&self) -> f64 {
        self.empirical_error_upper
    }

    /// The divergence of the posterior from the prior in nats, for PAC-Bayes.
    pub fn kl(&self) -> Option<f64> {
        (self.method == Method::PacBayes).then_some(self.kl)
    }

    /// The share of new targets that the intervals, or the sets, are certified to cover.
    pub fn coverage(&self) -> Option<f64> {
        (self.claim.definition().setting == "coverage").then_some(self.level)
    }

    /// How many certificates the claim has: one for each class in each subgroup.
    #[cfg(feature = "alloc")]
    pub(crate) fn scopes(&self) -> usize {
        (self.classes as usize).saturating_mul(self.subgroups.max(1) as usize)
    }

    /// This one's position among them.
    pub(crate) fn scope(&self) -> usize {
        (self.subgroup as usize)
            .saturating_mul(self.classes as usize)
            .saturating_add(self.class as usize)
    }

    pub(crate) fn units_name(&self) -> &'static str {
        if self.grouped { "groups" } else { "rows" }
    }
}

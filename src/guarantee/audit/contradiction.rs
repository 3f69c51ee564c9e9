//! Whether labelled rows contradict a certificate.

use crate::base::error::{Result, bail};
use crate::base::warning::{Warning, warning};
use crate::data::Dataset;
use crate::data::predict::Predictions;
use crate::guarantee::certify::Observed;
use crate::math::bound;
use crate::runtime::certificate::{Certificate, PercentUp, Predictor};
use alloc::format;
use alloc::string::String;
use core::fmt;

/// Rows on which a model errs so much more than its certificate allows that chance is no excuse.
///
/// ```
/// use certinet::{BatchEngine, Trainer, audit::Contradiction, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let trained = Trainer::new().draws(20).train(&Dataset::classification(&rows, 2, &labels)?)?;
///
/// let changed = Dataset::classification(&rows, 2, &vec![true; 1000])?;
/// let predictor = trained.certificate.predictor();
/// let predictions = BatchEngine::new(&trained.model, 7).predict(&changed, predictor)?;
/// assert!(Contradiction::find(&predictions, predictor, &changed)?.is_some());
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contradiction {
    /// The certificate that is contradicted. Of several, it is the one that is missed by most.
    pub certificate: Certificate,
    /// Its bound for the predictor.
    pub bound: f64,
    /// What these rows gave in the bound's place.
    pub empirical_error: f64,
    /// A lower confidence limit on that, which lies above the bound.
    pub lower_limit: f64,
    /// How many rows, or groups, the claim is about.
    pub rows: u64,
    source: String,
    finding: String,
}

impl Contradiction {
    /// The chance of finding a contradiction if the certificate is true of the rows' distribution.
    pub const FALSE_ALARM: f64 = 1e-3;

    /// Tests the `predictions` that `predictor` made for `data`, by the exact binomial test, or for
    /// groups by Chernoff's. A claim about groups is not tested on rows without any.
    pub fn find(
        predictions: &Predictions,
        predictor: Predictor,
        data: &Dataset,
    ) -> Result<Option<Self>> {
        let model = predictions.model;
        let data = &*data.aligned(&model.layout())?;
        if data.len() != predictions.len() {
            bail!(Data, "there are {} predictions for {} rows", predictions.len(), data.len());
        }
        let level = Self::FALSE_ALARM / model.certificates().count().max(1) as f64;
        let mut worst: Option<Self> = None;
        for (certificate, mean) in Observed::measure(predictions, data)? {
            let is_tested = data.has_groups() || !certificate.is_grouped();
            let figures = certificate.bound_for(predictor).zip(mean.value()).filter(|_| is_tested);
            let Some((bound, measured)) = figures else { continue };
            let (units, measured) = (mean.units, measured.min(1.0));
            let lower_limit = match data.has_groups() {
                true => bound::mean_lower(measured, units, level)?,
                false => bound::binomial_lower(mean.total as u64, units, level)?,
            };
            if lower_limit - bound > worst.as_ref().map_or(0.0, |it| it.lower_limit - it.bound) {
                let finding = format!(
                    "contradict the certificate: {1:.2} % {0} in {units} {2}{3}, which chance cannot \
                     reconcile with the bound of {4}. Do not rely on the bound for such rows: they \
                     differ from those that it was proved on, or those were not independent",
                    certificate.claim().loss_name(),
                    100.0 * measured,
                    if data.has_groups() { "groups" } else { "rows" },
                    model.scope_of(&certificate).map(|it| format!(" of {it}")).unwrap_or_default(),
                    PercentUp(bound),
                );
                let source = data.source().into();
                worst = Some(Self {
                    certificate,
                    bound,
                    empirical_error: measured,
                    lower_limit,
                    rows: units,
                    source,
                    finding,
                });
            }
        }
        Ok(worst)
    }

    /// The same as a warning.
    pub fn warning(&self) -> Warning {
        warning!(ContradictedBound, "{self}")
    }

    /// The warning as a model stores it, without the file's name.
    #[cfg(feature = "present")]
    pub(crate) fn stored_warning(&self) -> Warning {
        warning!(ContradictedBound, "the test rows {}", self.finding)
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rows of {} {}", self.source, self.finding)
    }
}

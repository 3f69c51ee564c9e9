//! What a run returns.

use super::plan::Plan;
use super::setup::Setup;
use crate::base::error::{Result, bail};
use crate::base::warning::{Warning, sentences, warning};
use crate::data::{InputRanges, checks};
use crate::guarantee::certify::{
    Certified, Provenance, SubgroupList, few_groups, no_better_than_guessing,
    no_better_than_the_mean,
};
use crate::runtime::certificate::Certificate;
use crate::runtime::model::Model;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// A certified model, with what its trainer should know about the run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, whose file holds the certificate.
    pub model: Model,
    /// Its certificate. With one for each class, it is that with the largest bound.
    pub certificate: Certificate,
    /// The error on the bound's rows of each class; `None` for a class that has none there.
    pub class_errors: Vec<Option<f64>>,
    /// The recipe's choices and the caller's, in words.
    pub summary: String,
    /// What may make the certificate misleading or useless, and what to change.
    pub typed_warnings: Vec<Warning>,
    /// The sentences of those warnings.
    pub warnings: Vec<String>,
    /// Whether the caller stopped the run before its end.
    pub was_stopped: bool,
}

impl Trained {
    pub(super) fn new(
        Certified { model, class_errors }: Certified,
        setup: &Setup,
        plan: &Plan,
        was_stopped: bool,
    ) -> Result<Self> {
        let Some(certificate) = model.certificate() else {
            bail!(Model, "the model has no certificate")
        };
        let (data, outcome) = (setup.split.dataset(), &setup.outcome()?);
        let mut warnings = setup.warnings.clone();
        warnings.extend(checks::missed_classes(data, outcome));
        warnings
            .extend(checks::rare_class(data, outcome).filter(|_| plan.terms.hides_rare_classes()));
        warnings.extend(no_better_than_guessing(&model.view(), data, plan.prior.is_some()));
        warnings.extend(no_better_than_the_mean(&model, &setup.split.bound())?);
        warnings.extend(SubgroupList::of(&model.view()).unlisted(data));
        warnings.extend(few_groups(&model.view(), data));
        let layers = model.view().node_count();
        warnings.extend(
            plan.schedules()
                .find_map(|stage| stage.scheme.caveat(layers))
                .map(|caveat| warning!(EstimatorMismatch, "{caveat}")),
        );
        let model = Provenance::amend(&model, |it| it.screening.keep_warnings(&warnings, data))?;
        let model = InputRanges::store(&model, data)?;
        let summary = setup.outline.summary(plan, &model.view());
        Ok(Self {
            model,
            certificate,
            class_errors,
            summary,
            warnings: sentences(&warnings),
            typed_warnings: warnings,
            was_stopped,
        })
    }

    /// Records that `user`, such as a scaler or a search over settings, saw the same rows. That
    /// voids the certificate, so the model warns of it until it is certified on new rows.
    #[doc(hidden)]
    pub fn declare_reuse(mut self, user: &str) -> Result<Self> {
        let warning = warning!(
            ReusedRows,
            "{user} has learnt from these rows too, so a certificate from them is void; certify \
             the model on fresh rows"
        );
        self.model = Provenance::with_warning(&self.model, warning.clone())?;
        self.warnings.insert(0, warning.to_string());
        self.typed_warnings.insert(0, warning);
        Ok(self)
    }
}

//! What a run returns.

use super::plan::Plan;
use super::setup::Setup;
use crate::base::error::{Result, bail};
use crate::base::message::{Setting, message};
use crate::base::warning::{Warning, sentences, warning};
use crate::data::{Dataset, InputRanges, checks};
use crate::guarantee::certify::{Certified, Provenance, SubgroupList, few_groups};
use crate::runtime::certificate::{Certificate, Claim, Method, PercentUp};
use crate::runtime::model::Model;
use alloc::string::String;
use alloc::vec;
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
        warnings.extend(no_better_than_guessing(&model, &certificate, data, plan.prior.is_some()));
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
}

fn no_better_than_guessing(
    model: &Model,
    certificate: &Certificate,
    data: &Dataset,
    has_learnt_prior: bool,
) -> Option<Warning> {
    if !certificate.claim.is_plain_error() {
        return None;
    }
    let outcome = model.view().outcome;
    let mut counts = vec![0; outcome.classes()];
    (0..data.len())
        .filter_map(|row| outcome.class_of(data.target(row)))
        .for_each(|class| counts[class] += 1);
    let commonest = f64::from(*counts.iter().max()?) / data.len() as f64;
    let (guess, error) = match certificate.claim {
        Claim::ClassError => ("guessing a class at random", 1.0 - 1.0 / counts.len() as f64),
        _ => ("always guessing the commonest class", 1.0 - commonest),
    };
    let parts = certificate.breakdown();
    let (prior_fraction, method) = (Setting("prior_fraction"), Setting("method"));
    let advice = if parts.empirical_error >= 0.9 * error {
        message!(
            "The model has learnt little: check the target and the columns, or train for longer"
        )
    } else if certificate.method == Method::Holdout {
        message!("Too few rows are held out: supply more, or lower {prior_fraction}")
    } else if has_learnt_prior {
        message!("Most of it is the price of having few rows: supply more, or try {method} holdout")
    } else {
        message!(
            "Most of it is complexity: learn the prior with {prior_fraction} 0.5, or try {method} holdout"
        )
    };
    (certificate.bound >= error).then(|| {
        let (bound, error) = (PercentUp(certificate.bound), 100.0 * error);
        warning!(
            NoBetterThanGuessing,
            "the bound of {bound} is no better than {guess}, which is wrong {error:.2} % of the \
             time. {advice}. Another run on these rows is a second attempt: to keep the best \
             of several, divide {} by their number, or certify on new rows",
            Setting("delta")
        )
    })
}

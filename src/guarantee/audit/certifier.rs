//! A hold-out certificate for a finished model, from rows that it never saw.

use super::overlap;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, sentences, warning};
use crate::data::{Copies, Dataset, InputRanges, checks, listed, texts};
use crate::guarantee::certify::{
    Certified, Provenance, Requirement, RequirementSettings, SubgroupList, Terms,
    certify_on_new_rows, few_groups, no_better_than_guessing, requirement_setters,
};
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::{Certificate, Inequality, Method, Predictor};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

/// Replaces a model's certificate with a hold-out certificate from new rows. What is not set is as
/// in the old certificate.
///
/// The result holds for one attempt: whoever tries several models, predictors or seeds on the same
/// rows, and keeps the best, must divide δ by their number.
///
/// ```
/// use certinet::{Predictor, Trainer, audit::Certifier, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let old = Dataset::classification(&rows[..1000], 2, &labels[..500])?;
/// let new = Dataset::classification(&rows[1000..], 2, &labels[500..])?;
/// let model = Trainer::new().epochs(5).draws(20).train(&old)?.model;
///
/// let certifier = Certifier::new().predictor(Predictor::MeanWeights);
/// assert_eq!(certifier.certify(&model, &new)?.certificate.rows(), 500);
/// assert!(certifier.certify(&model, &old).is_err());
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Certifier {
    seed: u64,
    compute: Compute,
    delta: Option<f64>,
    predictor: Option<Predictor>,
    per_class: Option<bool>,
    requirement: RequirementSettings,
    positive: Option<Vec<String>>,
    copies: Copies,
}

/// A model with a certificate from new rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recertified {
    /// The model, with the same weights and the new certificate alone.
    pub model: Model,
    /// That certificate. With one for each class, it is that with the largest bound.
    pub certificate: Certificate,
    /// The error on the new rows of each class; `None` for a class that has none there.
    pub class_errors: Vec<Option<f64>>,
    /// What may make the certificate misleading.
    pub typed_warnings: Vec<Warning>,
    /// The sentences of those warnings.
    pub warnings: Vec<String>,
}

/// What derives this noise from the seed. It exceeds every try's number, so training drew other noise.
const NOISE_LABEL: u64 = 1 << 32;

impl Certifier {
    /// The old certificate's terms, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed of the predictions' noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), ..self }
    }

    /// The chance that the certificate is false.
    pub fn delta(self, delta: f64) -> Self {
        Self { delta: Some(delta), ..self }
    }

    /// The predictor to certify. Any will do.
    pub fn predictor(self, predictor: Predictor) -> Self {
        Self { predictor: Some(predictor), ..self }
    }

    /// Whether to certify each class's error.
    pub fn per_class(self, per_class: bool) -> Self {
        Self { per_class: Some(per_class), ..self }
    }

    requirement_setters!();

    /// The label that a threshold flags, unless the model already knows it.
    pub fn positive(self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        Self { positive: Some(texts(labels)), ..self }
    }

    /// What to do about rows that repeat more often than chance explains. The default is to refuse.
    pub fn copies(self, copies: Copies) -> Self {
        Self { copies, ..self }
    }

    pub(super) fn requiring(self, requirement: RequirementSettings) -> Self {
        Self { requirement, ..self }
    }

    /// A reader for new rows with the columns, the target, the groups and the subgroups of
    /// those that the model was last certified on.
    #[cfg(feature = "io")]
    pub fn reader(model: &Model) -> Result<crate::data::io::Reader> {
        let view = model.view();
        let mut hints = Provenance::of(&view)?.certified_rows().hints.clone().for_other_files();
        hints.subgroups = view.subgroup_column().filter(|name| !name.is_empty()).map(String::from);
        Ok(crate::data::io::Reader::hinted(hints).for_model(&view))
    }

    /// Refuses `data` if it repeats the training rows more than chance explains, even if they were
    /// rounded or reordered since.
    pub fn certify(&self, model: &Model, data: &Dataset) -> Result<Recertified> {
        let view = model.view();
        let (provenance, terms) = (Provenance::of(&view)?, self.terms(&view)?);
        let data = &*data.relabelled(&view.layout())?;
        let mut warnings = checks::test_targets(data, &view.outcome)?;
        checks::targets_within(data, view.outcome.range())?;
        // Different rows may well have the same outputs, so those tell nothing of copies.
        let mut screening = match view.is_assessed() {
            true => checks::Screening::default(),
            false => self.copies.screen(data, &view.preprocess, &view.outcome)?,
        };
        let data = &*screening.apply(data)?;
        warnings.append(&mut screening.warnings);
        overlap::check_groups(&provenance, data)?;
        if let Err(cause) = overlap::check(&view, &provenance, data) {
            bail!(Data, "{cause}");
        }
        warnings.extend(InputRanges::check(&view, data));
        warnings.extend(checks::certified_rows(data, &view));
        warnings
            .extend(checks::rare_class(data, &view.outcome).filter(|_| terms.hides_rare_classes()));
        let earlier = provenance.measurement.as_ref().and_then(|old| old.new_rows.as_ref());
        if earlier.is_some_and(|rows| rows.fingerprint == data.fingerprint()) {
            warnings.push(warning!(
                SecondAttempt,
                "{}: the model was already certified on these rows, so this is a second attempt; \
                 to choose between attempts, divide {delta} by their number",
                data.source(),
                delta = Setting("delta")
            ));
        }
        let seed = Seed::from(self.seed).derive(NOISE_LABEL);
        let Certified { model, class_errors, .. } =
            certify_on_new_rows(model, data, &terms, seed, &self.compute)?;
        warnings.extend(SubgroupList::of(&model.view()).unlisted(data));
        warnings.extend(few_groups(&model.view(), data));
        warnings.extend(no_better_than_guessing(&model.view(), data, false));
        screening.keep_warnings(&warnings, data);
        let model = Provenance::amend(&model, |record| record.new_rows_screening = screening)?;
        let Some(certificate) = model.view().certificate() else {
            bail!(Model, "the model has no certificate")
        };
        Ok(Recertified {
            model,
            certificate,
            class_errors,
            warnings: sentences(&warnings),
            typed_warnings: warnings,
        })
    }

    fn terms(&self, model: &ModelView) -> Result<Terms> {
        let old = model.certificate();
        let inherited = old.as_ref().and_then(Requirement::of);
        // The old certificate's classes are kept apart only if the new claim can do that.
        let keeps_classes =
            old.is_some_and(|old| old.class().is_some()) && self.requirement.admits_classes();
        let per_class = self.per_class.unwrap_or(keeps_classes);
        let requirement = self.requirement.resolve(inherited, model.classes() == 0, per_class)?;
        let usual = match old.map_or(Predictor::Gibbs, |old| old.predictor) {
            old if inherited.is_some() => old,
            old => Requirement::predictor(requirement, old),
        };
        if model.is_assessed() && self.predictor.is_some_and(|own| own != Predictor::Assessed) {
            bail!(
                Settings,
                "an assessed model has no network, so it takes no {}",
                Setting("predictor")
            );
        }
        let positive = self.positive_class(model)?;
        if let Some(requirement) = requirement {
            requirement.check_classes(model.classes())?;
            requirement.check_positive(positive.is_some())?;
        }
        let terms = Terms {
            method: Method::Holdout,
            inequality: Inequality::Binomial,
            expected_error: None,
            predictor: if model.is_assessed() {
                Predictor::Assessed
            } else {
                self.predictor.unwrap_or(usual)
            },
            delta: self.delta.or(old.map(|old| old.delta)).unwrap_or(0.05),
            tries: 1,
            draws: None,
            per_class,
            requirement,
            positive: positive.unwrap_or(1),
        };
        if terms.predictor == Predictor::Assessed && !model.is_assessed() {
            bail!(
                Settings,
                "the model has a network, so its {} is not assessed",
                Setting("predictor")
            );
        }
        terms.check().map(|()| terms)
    }

    /// The class that the settings, the old threshold or the model's labels call positive.
    fn positive_class(&self, model: &ModelView) -> Result<Option<usize>> {
        let Some(labels) = &self.positive else {
            let flagged = model.rule.and_then(|rule| rule.positive());
            return Ok(flagged.or(model.outcome.positive().map(|_| 1)));
        };
        class_of_positive(model, labels).map(Some)
    }
}

/// The class that these labels name. A model's classes cannot be regrouped.
pub(crate) fn class_of_positive(model: &ModelView, labels: &[String]) -> Result<usize> {
    let own = model.outcome.stored_labels();
    let conventions = model.layout().conventions;
    let class_of = |text: &String| model.outcome.class_of(conventions.label(text));
    let classes: Vec<_> = labels.iter().map(class_of).collect();
    match (&classes[..], model.outcome.positive().is_some()) {
        (&[Some(class)], false) => Ok(class),
        (all, true) if all.len() == own.len() && all.iter().all(|&class| class == Some(1)) => Ok(1),
        (_, true) => bail!(
            Settings,
            "the model was trained with {} {}, and no other can be set now",
            Setting("positive"),
            listed(own)
        ),
        (_, false) if own.is_empty() => bail!(
            Settings,
            "{} is for classes, and the model predicts a number",
            Setting("positive")
        ),
        (_, false) => bail!(
            Settings,
            "{} must be one of the model's labels: {}",
            Setting("positive"),
            listed(own)
        ),
    }
}

//! A model's bytes, and what they say.

use crate::errors::{ModelError, Result, guarded};
use crate::words::{Described, described};
use certinet::present::Description;
use certinet::{Certificate, Model, Reading, RuleKind};
use pyo3::prelude::*;
use std::sync::Arc;

/// An immutable model, which jobs on other threads share.
#[pyclass(frozen, name = "Model", module = "certinet._native")]
pub struct NativeModel {
    pub model: Arc<Model>,
    /// Whether it is a network for a table, and reads no column as anything but a number.
    pub takes_only_numbers: bool,
    #[pyo3(get)]
    may_abstain: bool,
}

impl From<Model> for NativeModel {
    fn from(model: Model) -> Self {
        let view = model.view();
        let is_plain = |reading: Reading| reading == Reading::Number || reading.is_skipped();
        let takes_only_numbers = !view.is_assessed()
            && view.columns().next().is_some()
            && view.columns().all(|it| is_plain(it.reading()));
        let may_abstain = view.decision_rule().is_some_and(|it| it.kind() == RuleKind::Abstention);
        Self { model: model.into(), takes_only_numbers, may_abstain }
    }
}

/// The fields of Python's `Certificate`.
#[derive(IntoPyObject)]
struct CertificateFields {
    sentence: String,
    claim: &'static str,
    loss: &'static str,
    scope: Option<String>,
    bound: f64,
    delta: f64,
    required: Option<f64>,
    coverage: Option<f64>,
    threshold: Option<f64>,
    method: &'static str,
    inequality: &'static str,
    predictor: &'static str,
    rows: u64,
    grouped: bool,
    empirical_error: f64,
    kl: Option<f64>,
    from_new_rows: bool,
    is_companion: bool,
}

#[pymethods]
impl NativeModel {
    #[new]
    fn new(bytes: &[u8]) -> Result<Self> {
        guarded(|| {
            let refusal = |error: certinet::ModelError| ModelError::new_err(error.to_string());
            Ok(Model::from_bytes(bytes).map_err(refusal)?.into())
        })
    }

    fn __getnewargs__(&self) -> (&[u8],) {
        (self.model.as_bytes(),)
    }

    fn as_bytes(&self) -> &[u8] {
        self.model.as_bytes()
    }

    #[getter]
    fn is_classifier(&self) -> bool {
        self.model.view().classes() > 0
    }

    #[getter]
    fn is_assessed(&self) -> bool {
        self.model.view().is_assessed()
    }

    fn inspect(&self) -> Result<Described> {
        guarded(|| Ok(described(&Description::of_model(&self.model)?)))
    }

    /// The contents of a C header of that name, or else of a model file for a device.
    fn export(&self, header: Option<&str>) -> Result<(Vec<u8>, Described)> {
        guarded(|| {
            if let Some(name) = header {
                let header = self.model.export_c(name)?;
                let description = Description::of_c_header(&self.model, &header)?;
                return Ok((header.as_str().into(), described(&description)));
            }
            let export = self.model.export();
            Ok((export.as_bytes().into(), described(&Description::of_export(&export)?)))
        })
    }

    /// The one that `inspect` leads with comes first, and then all of them in their order.
    fn certificates(&self) -> Vec<CertificateFields> {
        let view = self.model.view();
        let fields = |it: Certificate| CertificateFields {
            sentence: it.to_string(),
            claim: it.claim().name(),
            loss: it.claim().loss_name(),
            scope: view.scope_of(&it),
            bound: it.bound(),
            delta: it.delta(),
            required: it.required(),
            coverage: it.coverage(),
            threshold: view.decision_rule().map(|rule| rule.threshold_for(it.class().unwrap_or(0))),
            method: it.method().name(),
            inequality: it.inequality().name(),
            predictor: it.predictor().name(),
            rows: it.rows(),
            grouped: it.is_grouped(),
            empirical_error: it.empirical_error(),
            kl: it.kl(),
            from_new_rows: it.is_from_new_rows(),
            is_companion: it.is_companion(),
        };
        view.certificate().into_iter().chain(view.certificates()).map(fields).collect()
    }

    fn classes_of(&self, labels: Vec<String>) -> Vec<Option<usize>> {
        self.model.view().classes_of(&labels)
    }

    #[getter]
    fn annotation(&self) -> Option<&str> {
        self.model.annotation()
    }

    fn with_annotation(&self, text: &str) -> Result<Self> {
        guarded(|| Ok(self.model.with_annotation(text)?.into()))
    }
}

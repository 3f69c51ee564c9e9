//! The report as a whole.

use super::html::{self, Html, element, text};
use super::{claim, rows, training};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::data::Dataset;
use crate::data::predict::BatchEngine;
use crate::guarantee::audit::Inspection;
use crate::guarantee::audit::diagnosis::Diagnosis;
use crate::math::compute::Compute;
use crate::present::{Description, Page, Style, certificate, model, score};
use crate::runtime::certificate::Predictor;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde_json::json;

/// One self-contained HTML page on a model and its certificate. It loads nothing and runs nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report<'a> {
    model: &'a Model,
    name: String,
    inspection: Inspection,
    measured: Option<(String, Diagnosis)>,
}

impl<'a> Report<'a> {
    /// The report on a model, which the page calls `name`.
    pub fn new(model: &'a Model, name: &str) -> Result<Self> {
        Ok(Self { model, name: name.into(), inspection: Inspection::of(model)?, measured: None })
    }

    /// Adds how the certified predictor does on labelled rows, which the page calls `name`.
    pub fn measure(self, data: &Dataset, name: &str, seed: u64, compute: &Compute) -> Result<Self> {
        let predictor = self.model.certificate().map_or(Predictor::Gibbs, |it| it.predictor());
        let predictions =
            BatchEngine::new(self.model, seed).compute(compute).predict(data, predictor)?;
        Ok(Self { measured: Some((name.into(), Diagnosis::of(&predictions, data)?)), ..self })
    }

    fn warnings(&self) -> Vec<Warning> {
        let mut warnings = model::warnings(&self.model.view(), &self.inspection);
        warnings.extend(self.measured.iter().flat_map(|(_, it)| it.score.typed_warnings.clone()));
        warnings
    }

    /// The page.
    pub fn to_html(&self, style: Style) -> Result<String> {
        let view = self.model.view();
        let warning = |warning: &Warning| {
            element(
                "p class=warning",
                text(format!("Warning: {}.", style.words(warning.message()))),
            )
        };
        let mut body: Html = self.warnings().iter().map(warning).collect();
        body += claim::sections(&view, &self.inspection);
        body += match &self.measured {
            Some((name, diagnosis)) => rows::measured(&view, diagnosis, name)?,
            None => rows::absent(),
        };
        body += training::sections(&view, &self.inspection)?;
        Ok(html::document(&self.name, body))
    }
}

impl Description {
    /// A report's certificate, score and warnings. The text is empty, as the page says it all.
    pub fn of_report(report: &Report) -> Self {
        let view = report.model.view();
        let mut object = json!({ "certificate": certificate::to_json(&view) });
        score::add_test_json(&mut object, &view, report.measured.as_ref().map(|(_, it)| &it.score));
        Self::new(Page::new(), object).file_member("report").warn(&report.warnings())
    }
}

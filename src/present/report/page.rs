//! The report as a whole.

use super::html::{self, Html, Standing, element, paragraph, section, text};
use super::measure::Measurements;
use super::{assumptions, breakdown, claim, json, measured, record, training};
use crate::base::error::Result;
use crate::base::warning::{Warning, WarningKind};
use crate::data::Dataset;
use crate::guarantee::audit::{Contradiction, Inspection};
use crate::math::compute::Compute;
use crate::present::{Description, Page, Style, certificate, model, score};
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde_json::json;

/// One HTML page on a model and its certificate, for a reviewer to read and sign. It loads nothing
/// and runs nothing.
///
/// ```
/// use certinet::present::{Report, Style};
/// use certinet::{Compute, Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..800).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let old = Dataset::classification(&rows[..600], 2, &labels[..300])?;
/// let new = Dataset::classification(&rows[600..], 2, &labels[300..])?;
/// let model = Trainer::new().draws(20).train(&old)?.model;
///
/// let report = Report::new(&model, "pumps")?.measure(&new, "March", 7, &Compute::default())?;
/// assert!(report.to_html(Style::new())?.contains("Sensitivity"));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Report<'a> {
    model: &'a Model,
    name: String,
    inspection: Inspection,
    measured: Option<Measurements>,
}

impl<'a> Report<'a> {
    /// The report on a model, whose file the page calls `name`.
    pub fn new(model: &'a Model, name: &str) -> Result<Self> {
        Ok(Self { model, name: name.into(), inspection: Inspection::of(model)?, measured: None })
    }

    /// A reader for rows with the model's columns. It takes the model's groups and subgroups from a
    /// file that has them.
    #[cfg(feature = "io")]
    pub fn reader(&self) -> crate::data::io::Reader {
        crate::guarantee::audit::Monitor::reader(self.model)
    }

    /// Adds how the certified predictor does on labelled rows, which the page calls `name`. If they
    /// have [subgroups](Dataset::with_subgroups), each is measured too.
    pub fn measure(self, data: &Dataset, name: &str, seed: u64, compute: &Compute) -> Result<Self> {
        let measured = Measurements::of(self.model, data, name, seed, compute)?;
        Ok(Self { measured: Some(measured), ..self })
    }

    fn warnings(&self) -> Vec<Warning> {
        let contradiction = self.measured.as_ref().and_then(|it| it.contradiction.as_ref());
        let mut warnings: Vec<_> = contradiction.map(Contradiction::warning).into_iter().collect();
        warnings.extend(model::warnings(&self.model.view(), &self.inspection));
        warnings.extend(self.measured.iter().flat_map(|it| it.warnings.clone()));
        warnings
    }

    /// The page.
    pub fn to_html(&self, style: Style) -> Result<String> {
        let (view, inspection) = (&self.model.view(), &self.inspection);
        let words = |warning: &Warning| format!("Warning: {}.", style.words(warning.message()));
        // Nobody should read the claim without knowing that it is in doubt.
        let (alarms, warnings): (Vec<_>, Vec<_>) = self.warnings().into_iter().partition(|it| {
            matches!(it.kind(), WarningKind::ContradictedBound | WarningKind::InconsistentModel)
        });
        let alarm = |warning| element("p class=alarm", text(words(warning)));
        let list = match (&warnings[..], alarms.is_empty()) {
            ([], true) => paragraph("None was recorded with the model or raised for this page."),
            ([], false) => paragraph("There is none but what stands at the top of the page."),
            _ => warnings.iter().map(|it| element("p class=warning", text(words(it)))).collect(),
        };

        let mut body: Html = alarms.iter().map(alarm).collect();
        body += claim::guarantee(view, inspection);
        body += section(Standing::Plain, "Warnings", list);
        body += assumptions::assumptions(view);
        body += match &self.measured {
            Some(found) => measured::sections(view, inspection, found)?,
            None => measured::absent(),
        };
        body += breakdown::breakdown(view);
        body += training::sections(view, inspection)?;
        body += record::sign_off(self.model, &self.name, self.measured.as_ref())?;
        Ok(html::document(&self.name, body))
    }
}

impl Description {
    /// A report's certificate, measurements and warnings. The text is empty, as the page says it all.
    pub fn of_report(report: &Report) -> Self {
        let (view, found) = (report.model.view(), report.measured.as_ref());
        let mut object = json!({
            "certificate": certificate::to_json(&view),
            "sha256": record::digest(report.model),
            "measured": found.map(|found| json::measurements(&view, found)),
        });
        score::add_test_json(&mut object, &view, found.map(|it| &it.diagnosis.score));
        Self::new(Page::new(), object).file_member("report").warn(&report.warnings())
    }
}

//! `certinet report`

mod chart;
mod claim;
mod course;
mod html;
mod rows;

use crate::failure::{Failure, Result};
use crate::flags::{Running, Targets};
use crate::output::{Output, Page};
use crate::{describe, destination, inspect};
use certinet::audit::Inspection;
use certinet::data::io::Reader;
use certinet::internals::{Diagnosis, write_atomically};
use certinet::{BatchEngine, Model, Predictor};
use clap::Args;
use html::{Html, element, text};
use serde_json::json;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  certinet report model.safetensors -o report.html
  certinet report model.safetensors test.csv -o report.html";

/// Write one self-contained HTML page on a model and its certificate
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Report {
    /// The model file
    model: PathBuf,
    /// Rows with their targets, best ones that the model never saw, to chart its mistakes on
    data: Option<PathBuf>,
    /// Where to save the page
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    running: Running,
}

impl Report {
    pub fn run(self, output: &mut Output) -> Result {
        let mut inputs = vec![self.model.clone()];
        inputs.extend(self.data.iter().flat_map(|data| self.targets.files(data)));
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;

        let model = Model::load(&self.model)?;
        let (view, inspection) = (model.view(), Inspection::of(&model)?);
        let diagnosis = self.data.as_ref().map(|data| self.diagnose(&model, data)).transpose()?;
        output.warn_in_words(inspect::contradictions(&view, &inspection));
        output.warn(diagnosis.iter().flat_map(|diagnosis| diagnosis.score.typed_warnings.clone()));

        let warning =
            |warning: &String| element("p class=warning", text(format!("Warning: {warning}.")));
        let mut body: Html = output.warnings().iter().map(warning).collect();
        body += claim::sections(&view, &inspection);
        body += match self.data.as_ref().zip(diagnosis.as_ref()) {
            Some((data, diagnosis)) => rows::measured(&view, diagnosis, &name(data))?,
            None => rows::absent(),
        };
        body += course::sections(&view, &inspection)?;
        let saved = self.output.display().to_string();
        write_atomically(&self.output, html::document(&name(&self.model), body).as_bytes())
            .map_err(|error| Failure::input(format!("cannot write {saved}: {error}")))?;

        let mut page = Page::default();
        page.heading(&format!("Saved {saved}"));
        let mut object =
            json!({ "report": saved, "certificate": describe::certificate_json(&view) });
        describe::add_test_json(&mut object, &view, diagnosis.as_ref().map(|all| &all.score));
        output.finish(&page, object)
    }

    fn diagnose(&self, model: &Model, path: &Path) -> Result<Diagnosis> {
        let view = model.view();
        let compute = self.running.compute()?;
        let reader = Reader::new().aligned_to(&view.layout()).compute(&compute);
        let data = self.targets.read_new(reader, path)?;
        let predictor = view.certificate().map_or(Predictor::Gibbs, |claim| claim.predictor());
        let mut engine = BatchEngine::new(model, self.running.seed).compute(&compute);
        Ok(Diagnosis::of(&engine.predict(&data, predictor)?, &data)?)
    }
}

/// The page is passed around, so it names no folder.
fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

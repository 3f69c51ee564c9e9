//! `certinet report`

use crate::Model;
use crate::command::failure::Result;
use crate::command::flags::{Running, TargetFlags};
use crate::command::output::{Output, style};
use crate::command::prelude::*;
use crate::command::{destination, save};
use crate::data::io::Reader;
use crate::present::{Description, Report};
use clap::Args;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  certinet report model.safetensors -o report.html
  certinet report model.safetensors test.csv -o report.html";

/// Write one self-contained HTML page on a model and its certificate
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct WriteReport {
    /// The model file
    model: PathBuf,
    /// Rows with their targets, best ones that the model never saw, to chart its mistakes on
    data: Option<PathBuf>,
    /// Where to save the page
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    running: Running,
}

impl WriteReport {
    pub fn run(self, output: &mut Output) -> Result {
        let mut inputs = vec![self.model.clone()];
        inputs.extend(self.data.iter().flat_map(|data| self.targets.files(data)));
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;

        let model = Model::load(&self.model)?;
        let mut report = Report::new(&model, &name(&self.model))?;
        if let Some(path) = &self.data {
            let compute = self.running.compute()?;
            let reader = Reader::new().aligned_to(&model.view().layout()).compute(&compute);
            let data = self.targets.read_new(reader, path)?;
            report = report.measure(&data, &name(path), self.running.seed, &compute)?;
        }
        let page = report.to_html(style())?;
        save::file(&self.output, page.as_bytes(), Description::of_report(&report), output)
    }
}

/// The page is passed around, so it names no folder.
fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

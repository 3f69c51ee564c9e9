//! `certinet report`

use crate::Model;
use crate::base::warning::warning;
use crate::command::failure::{Failure, Result};
use crate::command::flags::{RunningOnRows, TargetFlags, With};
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
  certinet report model.safetensors test.csv -o report.html
  certinet report model.safetensors test.csv --subgroups site -o report.html";

/// Write an HTML page for a reviewer to read and sign
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct WriteReport {
    /// The model file
    model: PathBuf,
    /// Rows to chart its mistakes on, best ones that it never saw
    data: Option<PathBuf>,
    /// Where to save the page
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Measure each value of this column too
    ///
    /// By default the model's, if DATA has it.
    #[arg(long, value_name = "COLUMN", requires = "data")]
    subgroups: Option<String>,
    /// The column that says which rows belong together [default: the model's, if DATA has it]
    #[arg(long, value_name = "COLUMN", requires = "data", hide_short_help = true)]
    group: Option<String>,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    running: RunningOnRows,
}

impl WriteReport {
    pub fn run(self, output: &mut Output) -> Result {
        let mut inputs = vec![self.model.clone()];
        inputs.extend(self.data.iter().flat_map(|data| self.targets.files(data)));
        destination::check(&self.output, &inputs)?;

        let model = Model::load(&self.model)?;
        let mut report = Report::new(&model, &name(&self.model))?;
        if let Some(path) = &self.data {
            let compute = self.running.compute()?;
            let reader = report
                .reader()
                .compute(&compute)
                .with(self.group.as_ref(), Reader::group)
                .with(self.subgroups.as_ref(), Reader::subgroups);
            let data = self.targets.read_new(reader, path)?;
            for (column, is_found) in
                [(&self.group, data.has_groups()), (&self.subgroups, data.subgroup(0).is_some())]
            {
                if let Some(column) = column.as_ref().filter(|_| !is_found) {
                    let cause = format!("{} has no column {column:?}", path.display());
                    return Err(Failure::input(cause));
                }
            }
            report =
                report.measure(&data, &name(path), self.running.seed(&model, &data)?, &compute)?;
        }
        if destination::has_ending(&self.output, &["pdf", "docx"]) {
            output.warn([warning!(
                AmbiguousFile,
                "the report is HTML: print it to PDF from a browser"
            )]);
        }
        let page = report.to_html(style())?;
        save::file(&self.output, page.as_bytes(), Description::of_report(&report), output)
    }
}

/// The page is passed around, so it names no folder.
fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

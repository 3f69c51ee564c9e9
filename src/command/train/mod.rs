//! `certinet train`

mod settings;
mod windows;

use crate::command::failure::Result;
use crate::command::flags::{Labelled, Running, With};
use crate::command::output::Output;
use crate::command::{destination, progress, save};
use crate::data::Dataset;
use crate::data::io::Reader;
use crate::present::{Description, TrainingRun};
use crate::{Compute, Model, Trainer};
use clap::Args;
use settings::Settings;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  certinet train data.csv --target outcome -o model.safetensors
  certinet train houses.csv --target price --regress --test later.csv -o model.safetensors
  certinet train mnist/ --positive 5,6,7,8,9 --recipe paper -o model.safetensors

A certificate holds if the settings were chosen without looking at results on these rows.
Ctrl-C stops training, then certifies and saves what there is. --help lists every flag.";

/// Train a network, certify it, and save both in one file
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Train {
    /// A table (CSV, Excel, Parquet, JSON), an array or a folder of images
    ///
    /// Also ARFF, LIBSVM, NPY, NPZ and IDX, or `-` for standard input.
    data: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    labelled: Labelled,
    /// Adapt this model, trained or imported, to the rows
    #[arg(long, value_name = "MODEL")]
    #[arg(hide_short_help = true)]
    prior: Option<PathBuf>,
    #[command(flatten)]
    windows: windows::WindowFlags,
    /// Rows to measure the finished model on
    ///
    /// By default a folder's t10k pair.
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// A file with one target for each row of --test
    #[arg(long, value_name = "FILE", requires = "test", hide_short_help = true)]
    test_labels: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    running: Running,
}

impl Train {
    pub fn run(self, output: &mut Output) -> Result {
        let compute = self.running.compute()?;
        let trainer = self.settings.trainer()?.seed(self.running.seed).compute(&compute);
        let mut inputs = self.labelled.reader().files(&self.data);
        inputs.extend(self.test.iter().flat_map(|test| self.test_reader().files(test)));
        inputs.extend(self.prior.clone());
        destination::check(&self.output, &inputs)?;

        let start = Instant::now();
        let prior = self.prior.as_ref().map(Model::load).transpose()?;
        let trainer = trainer.with(prior.as_ref(), Trainer::prior);
        let layout = prior.map(|prior| prior.view().layout());
        let reader = self.reader().with(layout.as_ref(), Reader::aligned_to);
        let data = self.settings.requirement.reader(reader).compute(&compute).read(&self.data)?;
        let test = self.read_test(&data, &compute)?;
        if let Some(test) = &test {
            output.warn(trainer.test_set_warnings(&data, test)?);
        }
        let load = start.elapsed().as_secs_f64();

        let (trained, seconds) = progress::train(&trainer, &data)?;
        let run = TrainingRun::new(&trained)
            .data(&data, &self.labelled.ignore)
            .seconds(seconds.train, seconds.certify);
        let run = test.iter().try_fold(run, |run, test| run.test(test, &compute));
        match run.and_then(|run| Ok((run.model()?, Description::of_run(&run)?))) {
            Ok((model, it)) => {
                save::model(&self.output, &model, Ok(it.seconds("load", load)), output)
            }
            Err(error) => save::model(&self.output, &trained.model, Err(error), output),
        }
    }

    fn reader(&self) -> Reader {
        let listed = self.settings.classes.iter().chain(&self.settings.positive);
        self.windows.apply(self.labelled.reader()).classes(listed.flatten())
    }

    fn test_reader(&self) -> Reader {
        let reader = self.labelled.dialect.for_other_files(Reader::new());
        let reader = reader.with(self.test_labels.as_ref(), Reader::labels);
        // A claim about groups or subgroups is tested only on rows that have them.
        let reader = reader.with(self.labelled.group.as_ref(), Reader::group);
        self.settings.requirement.reader(reader).optional_groups()
    }

    fn read_test(&self, data: &Dataset, compute: &Compute) -> Result<Option<Dataset>> {
        let Some(path) = &self.test else {
            return Ok(self.reader().compute(compute).read_test(&self.data)?);
        };
        let reader = self.test_reader().aligned_to(data.layout()).compute(compute);
        Ok(Some(reader.read_test(path)?.map_or_else(|| reader.read(path), Ok)?))
    }
}

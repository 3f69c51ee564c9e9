//! `certinet train`

mod settings;

use crate::failure::{Failure, Result};
use crate::flags::{DEFAULT_SEED, Labelled, Running, With};
use crate::output::{Output, Page};
use crate::progress::{self, Seconds};
use crate::{describe, destination};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{BatchEngine, Compute, Score, Trained};
use clap::Args;
use serde_json::{Value, json};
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
    /// A CSV, NPY, NPZ or IDX file, a folder of MNIST-style files, or `-` for standard input
    data: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    labelled: Labelled,
    /// Rows to measure the finished model on [default: a folder's t10k pair]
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
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;

        let start = Instant::now();
        let data = self.labelled.reader().compute(&compute).read(&self.data)?;
        let test = self.read_test(&data, &compute)?;
        if let Some(test) = &test {
            output.warn(trainer.test_set_warnings(&data, test)?);
        }
        let load = start.elapsed().as_secs_f64();

        let (trained, seconds) = progress::train(&trainer, &data)?;
        trained.model.save(&self.output)?;
        let saved = self.output.display();
        let run = Run::new(trained, seconds, test.as_ref(), &compute, output)
            .map_err(|error| Failure::input(format!("{error} (the model is saved in {saved})")))?;

        let mut page = Page::default();
        self.describe_data(&mut page, &data, &run);
        run.describe(&mut page);
        if let (Some(test), Some(score)) = (&test, &run.score) {
            describe::score(page.heading(&format!("Test set of {} rows", test.len())), score);
        }
        page.heading(&format!("Saved {saved}"));
        let mut object = run.to_json(load, self.running.seed, &compute);
        object["model"] = saved.to_string().into();
        output.finish(&page, object)
    }

    fn test_reader(&self) -> Reader {
        self.labelled.dialect.reader().with(self.test_labels.as_ref(), Reader::labels)
    }

    fn read_test(&self, data: &Dataset, compute: &Compute) -> Result<Option<Dataset>> {
        let Some(path) = &self.test else {
            return Ok(self.labelled.reader().compute(compute).read_test(&self.data)?);
        };
        let reader = self.test_reader().aligned_to(data.layout()).compute(compute);
        Ok(Some(reader.read_test(path)?.map_or_else(|| reader.read(path), Ok)?))
    }

    fn describe_data(&self, page: &mut Page, data: &Dataset, run: &Run) {
        let model = run.trained.model.view();
        let rows = match data.image_shape() {
            Some([height, width, channels]) => format!("images of {height}×{width}×{channels}"),
            None => "rows".into(),
        };
        let groups = data.has_groups().then(|| format!(" in {} groups", data.units()));
        let Labelled { target, labels, .. } = &self.labelled;
        let name = match (data.layout().target_name(), target) {
            (Some(name), _) => format!(" \"{name}\""),
            _ if labels.is_some() || data.image_shape().is_some() => String::new(),
            (None, Some(column)) => format!(" ({column})"),
            (None, None) => " (the last column)".into(),
        };
        let target = match model.classes() {
            0 => "is a number".into(),
            classes => format!("has {classes} classes"),
        };
        page.heading(&format!(
            "Data: {} {rows}{}; the target{name} {target}",
            data.len(),
            groups.unwrap_or_default(),
        ));
        describe::columns(page, &model);
        if !self.labelled.ignore.is_empty() {
            page.line(&format!("left out: {}", self.labelled.ignore.join(", ")));
        }
        if let Some(labels) = &self.settings.positive {
            page.line(&format!("class 1 is {}; class 0 is the rest", labels.join(", ")));
        }
    }
}

/// A finished run, with its score on the test set.
pub struct Run {
    pub trained: Trained,
    pub score: Option<Score>,
    seconds: Seconds,
}

impl Run {
    /// Scores the certified predictor with the noise that `certinet predict` uses by default.
    pub fn new(
        trained: Trained,
        seconds: Seconds,
        test: Option<&Dataset>,
        compute: &Compute,
        output: &mut Output,
    ) -> std::result::Result<Self, certinet::Error> {
        output.warn(trained.typed_warnings.iter().cloned());
        let predictor = trained.certificate.predictor();
        let mut engine = BatchEngine::new(&trained.model, DEFAULT_SEED).compute(compute);
        let score = test.map(|test| engine.predict(test, predictor)?.score(test)).transpose()?;
        output.warn(score.iter().flat_map(|score| score.typed_warnings.clone()));
        Ok(Self { trained, score, seconds })
    }

    pub fn describe(&self, page: &mut Page) {
        let Self { trained, score, seconds } = self;
        let model = trained.model.view();
        page.heading(&format!(
            "Trained in {:.1} s, certified in {:.1} s",
            seconds.train, seconds.certify
        ));
        for choice in trained.summary.split("; ") {
            page.paragraph(choice);
        }
        if trained.was_stopped {
            page.line(&format!("stopped early, after {} epochs in all", model.epochs().len()));
        }
        describe::certificate(page, &model);
        let mut sets = vec![("certified rows", trained.class_errors.clone())];
        let classes = score.iter().flat_map(|score| &score.classification);
        sets.extend(classes.map(|classes| ("test rows", describe::class_errors(classes))));
        describe::errors_by_class(page, &model, &sets);
    }

    pub fn to_json(&self, load_seconds: f64, seed: u64, compute: &Compute) -> Value {
        let Self { trained, score, seconds } = self;
        let model = trained.model.view();
        let mut object = json!({ "certificate": describe::certificate_json(&model) });
        describe::add_test_json(&mut object, &model, score.as_ref());
        object["epochs"] = model.epochs().len().into();
        object["seconds"] =
            json!({ "load": load_seconds, "train": seconds.train, "certify": seconds.certify });
        object["breakdown"] = describe::breakdown_json(&trained.certificate);
        object["class_errors"] = describe::errors_by_class_json(&model, &trained.class_errors);
        object["summary"] = trained.summary.as_str().into();
        object["columns"] = describe::columns_json(&model);
        object["stopped"] = trained.was_stopped.into();
        object["seed"] = seed.into();
        object["instruction_set"] = compute.instruction_set().name().into();
        object
    }
}

//! Describes a run of training, or of certifying on new rows.

use super::{Description, Page, certificate, columns, score};
use crate::base::error::Result;
use crate::base::warning::{Warning, WarningKind};
use crate::data::predict::{BatchEngine, Score};
use crate::data::{Dataset, checks};
use crate::guarantee::audit::{Contradiction, Inspection, Recertified};
use crate::guarantee::certify::Provenance;
use crate::math::compute::Compute;
use crate::runtime::model::Model;
use crate::train::Trained;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use serde_json::{Value, json};

/// A finished run of training, with what its [`Trained`] does not record.
#[derive(Clone, Debug)]
#[must_use]
pub struct TrainingRun<'a> {
    trained: &'a Trained,
    data: Option<&'a Dataset>,
    ignored: &'a [String],
    test: Option<TestResult>,
    seconds: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
struct TestResult {
    rows: usize,
    score: Score,
    contradiction: Option<Contradiction>,
    input_warnings: Vec<Warning>,
}

impl<'a> TrainingRun<'a> {
    /// The run that gave `trained`.
    pub fn new(trained: &'a Trained) -> Self {
        Self { trained, data: None, ignored: &[], test: None, seconds: None }
    }

    /// The rows that it trained on, and the columns that were left out of them.
    pub fn data(self, data: &'a Dataset, ignored: &'a [String]) -> Self {
        Self { data: Some(data), ignored, ..self }
    }

    /// Scores the certified predictor on a test set, as a [`BatchEngine`] with its
    /// [default seed](BatchEngine::default_seed) predicts it, and tests the certificate there.
    pub fn test(self, test: &Dataset, compute: &Compute) -> Result<Self> {
        let (model, predictor) = (&self.trained.model, self.trained.certificate.predictor());
        let seed = BatchEngine::default_seed(model, test)?;
        let mut engine = BatchEngine::new(model, seed).compute(compute);
        let predictions = engine.predict(test, predictor)?;
        // A few unknown categories are to be expected of any test set.
        let mut input_warnings = engine.typed_warnings();
        input_warnings.retain(|warning| warning.kind() == WarningKind::FarInputs);
        let test = TestResult {
            rows: test.len(),
            score: predictions.score(test)?,
            contradiction: Contradiction::find(&predictions, predictor, test)?,
            input_warnings,
        };
        Ok(Self { test: Some(test), ..self })
    }

    /// The model to save. If the test rows contradict its certificate, it stores that warning too.
    pub fn model(&self) -> Result<Cow<'a, Model>> {
        let Some(warning) = self.contradiction().map(Contradiction::stored_warning) else {
            return Ok(Cow::Borrowed(&self.trained.model));
        };
        Provenance::with_warning(&self.trained.model, warning).map(Cow::Owned)
    }

    /// How long training and certifying took.
    pub fn seconds(self, train: f64, certify: f64) -> Self {
        Self { seconds: Some([train, certify]), ..self }
    }

    fn score(&self) -> Option<&Score> {
        self.test.as_ref().map(|test| &test.score)
    }

    fn contradiction(&self) -> Option<&Contradiction> {
        self.test.as_ref()?.contradiction.as_ref()
    }

    fn describe_data(&self, page: &mut Page, data: &Dataset, inspection: &Inspection) {
        let model = self.trained.model.view();
        let rows = match data.image_shape() {
            Some([window, ..]) if model.window().is_some() => {
                format!("windows of {window} samples")
            }
            Some([height, width, channels]) => format!("images of {height}×{width}×{channels}"),
            None => "rows".into(),
        };
        let groups = data.has_groups().then(|| format!(" in {} groups", data.units()));
        let table = model.preprocess.table().filter(|it| it.target_position < it.file_columns);
        let name = match (data.layout().target_name(), table) {
            (Some(name), _) => format!(" \"{name}\""),
            (None, Some(table)) if table.target_position + 1 < table.file_columns => {
                format!(" (column {})", table.target_position + 1)
            }
            (None, Some(_)) => " (the last column)".into(),
            (None, None) => String::new(),
        };
        let target = match model.classes() {
            0 => "is a number".into(),
            classes => format!("has {classes} classes"),
        };
        let (count, groups) = (data.len(), groups.unwrap_or_default());
        page.heading(format!("Data: {count} {rows}{groups}; the target{name} {target}"));
        columns::describe(page, &model);
        let channels = Vec::from_iter(model.preprocess.signal().iter().flat_map(|it| it.names()));
        if !channels.is_empty() {
            page.paragraph(format!("channels: {}", channels.join(", ")));
        }
        if !self.ignored.is_empty() {
            page.line(format!("left out: {}", self.ignored.join(", ")));
        }
        if let Some(labels) = &inspection.positive {
            let rest = checks::negative_labels(data, &model.outcome);
            page.line(format!("class 1 is {}; class 0 is the rest: {rest}", labels.join(", ")));
        }
    }

    fn describe_result(&self, page: &mut Page) {
        let (trained, model) = (self.trained, self.trained.model.view());
        page.heading(self.seconds.map_or("Trained and certified".into(), |[train, certify]| {
            format!("Trained in {train:.1} s, certified in {certify:.1} s")
        }));
        for choice in trained.summary.split("; ") {
            page.paragraph(choice);
        }
        if trained.was_stopped {
            page.line(format!("stopped early, after {} epochs in all", model.epochs().len()));
        }
        certificate::describe(page, &model);
        let mut sets = vec![("certified rows", trained.class_errors.clone())];
        let classes = self.score().and_then(|score| score.classification.as_ref());
        sets.extend(classes.map(|classes| ("test rows", score::class_errors(classes))));
        score::errors_by_class(page, &model, &sets);
    }

    fn to_json(&self, inspection: &Inspection) -> Value {
        let (trained, model) = (self.trained, self.trained.model.view());
        let mut object = json!({ "certificate": certificate::to_json(&model) });
        score::add_test_json(&mut object, &model, self.score());
        object["epochs"] = model.epochs().len().into();
        object["seconds"] = self
            .seconds
            .map(|[train, certify]| json!({ "train": train, "certify": certify }))
            .into();
        object["breakdown"] = certificate::breakdown_json(&trained.certificate);
        object["class_errors"] = score::errors_by_class_json(&model, &trained.class_errors);
        object["summary"] = trained.summary.as_str().into();
        object["columns"] = columns::to_json(&model);
        object["stopped"] = trained.was_stopped.into();
        let training = inspection.training.as_ref();
        object["seed"] = training.map(|training| training.seed).into();
        object["instruction_set"] = training.map(|it| it.instruction_set.name()).into();
        object
    }
}

impl Description {
    /// A run's data, choices, certificate and score.
    pub fn of_run(run: &TrainingRun) -> Result<Self> {
        let (mut page, inspection) = (Page::new(), Inspection::of(&run.trained.model)?);
        if let Some(contradiction) = run.contradiction() {
            page.heading("The test rows contradict the certificate").paragraph(contradiction);
        }
        if let Some(data) = run.data {
            run.describe_data(&mut page, data, &inspection);
        }
        run.describe_result(&mut page);
        if let Some(TestResult { rows, score, .. }) = &run.test {
            score::describe(page.heading(format!("Test set of {rows} rows")), score);
        }
        Ok(Self::new(page, run.to_json(&inspection))
            .warn(&run.contradiction().map(Contradiction::warning))
            .warn(&run.trained.typed_warnings)
            .warn(run.test.iter().flat_map(|test| &test.input_warnings))
            .warn(run.score().iter().flat_map(|score| &score.typed_warnings)))
    }

    /// A certificate from new rows, whose noise had this seed.
    pub fn of_recertified(certified: &Recertified, seed: u64) -> Self {
        let (mut page, model) = (Page::new(), certified.model.view());
        certificate::describe(&mut page, &model);
        score::errors_by_class(&mut page, &model, &[("new rows", certified.class_errors.clone())]);
        let object = json!({
            "certificate": certificate::to_json(&model),
            "breakdown": certificate::breakdown_json(&certified.certificate),
            "class_errors": score::errors_by_class_json(&model, &certified.class_errors),
            "seed": seed,
        });
        Self::new(page, object).warn(&certified.typed_warnings)
    }
}

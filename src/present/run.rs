//! Describes a run of training, or of certifying on new rows.

use super::{Description, Page, certificate, columns, score};
use crate::base::error::Result;
use crate::data::Dataset;
use crate::data::predict::{BatchEngine, Score};
use crate::guarantee::audit::{Inspection, Recertified};
use crate::math::compute::Compute;
use crate::train::Trained;
use alloc::string::String;
use alloc::{format, vec};
use serde_json::{Value, json};

/// A finished run of training, with what its [`Trained`] does not record.
#[derive(Clone, Debug)]
#[must_use]
pub struct TrainingRun<'a> {
    trained: &'a Trained,
    data: Option<&'a Dataset>,
    ignored: &'a [String],
    test: Option<(usize, Score)>,
    seconds: Option<[f64; 2]>,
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

    /// Scores the certified predictor on a test set, as a [`BatchEngine`] with seed 0 predicts it.
    pub fn test(self, test: &Dataset, compute: &Compute) -> Result<Self> {
        let mut engine = BatchEngine::new(&self.trained.model, 0).compute(compute);
        let score = engine.predict(test, self.trained.certificate.predictor())?.score(test)?;
        Ok(Self { test: Some((test.len(), score)), ..self })
    }

    /// How long training and certifying took.
    pub fn seconds(self, train: f64, certify: f64) -> Self {
        Self { seconds: Some([train, certify]), ..self }
    }

    fn score(&self) -> Option<&Score> {
        self.test.as_ref().map(|(_, score)| score)
    }

    fn describe_data(&self, page: &mut Page, data: &Dataset, inspection: &Inspection) {
        let model = self.trained.model.view();
        let rows = match data.image_shape() {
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
        if !self.ignored.is_empty() {
            page.line(format!("left out: {}", self.ignored.join(", ")));
        }
        if let Some(labels) = &inspection.positive {
            page.line(format!("class 1 is {}; class 0 is the rest", labels.join(", ")));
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
        if let Some(data) = run.data {
            run.describe_data(&mut page, data, &inspection);
        }
        run.describe_result(&mut page);
        if let Some((rows, score)) = &run.test {
            score::describe(page.heading(format!("Test set of {rows} rows")), score);
        }
        Ok(Self::new(page, run.to_json(&inspection))
            .warn(&run.trained.typed_warnings)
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

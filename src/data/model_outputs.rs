//! A table of another model's outputs: which columns they are, and what they mean.

use super::cell::label;
use super::encoding::listed_labels;
use super::layout::Header;
use super::profile::is_whole;
use super::profile::{Tally, tally_as};
use super::values::Cells;
use super::{Dataset, EncodingOptions, Layout, checks, limits, listed, quoted};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::runtime::assessed::Assessed;
use crate::runtime::preprocess::key::{Key, Matching};
use crate::runtime::preprocess::ramps::Ramps;
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::table::Table;
use crate::runtime::preprocess::vocabulary::Vocabulary;
use crate::runtime::preprocess::{Column, Outcome, Reading};
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

/// Pairs of labels whose second is positive to everyone.
const USUAL_LABELS: [[&str; 2]; 4] = [["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"]];

/// What the user says of the table. The names are those of the settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutputSettings {
    pub score: Option<Vec<String>>,
    pub prediction: Option<String>,
    pub deviation: Option<String>,
    pub threshold: Option<f64>,
    pub positive: Option<Vec<String>>,
    pub classes: Option<Vec<String>>,
    pub regress: Option<bool>,
}

/// The outputs alone, and the parts of a model that reads them.
pub(crate) struct ModelOutputs<'d> {
    pub data: Cow<'d, Dataset>,
    pub meaning: Assessed,
    pub preprocess: Vec<u8>,
    pub outcome: Vec<u8>,
    /// The first row whose single score lies outside [0, 1].
    pub improbable_row: Option<usize>,
}

impl<'d> ModelOutputs<'d> {
    pub(crate) fn new(data: &'d Dataset, settings: &OutputSettings) -> Result<Self> {
        let regress = settings.regress.unwrap_or(data.is_regression);
        settings.check(regress)?;
        let named =
            settings.score.iter().flatten().chain(&settings.prediction).chain(&settings.deviation);
        let data = data.only_columns(&named.collect::<Vec<_>>())?;
        let data = if regress { Dataset::without_codes(data) } else { data };
        let is_score = !regress && settings.prediction.is_none();
        let is_single = is_score && data.inputs() == 1;
        if regress && data.inputs() > 2 {
            bail!(Settings, "name the column of predicted numbers with {}", Setting("prediction"));
        } else if settings.threshold.is_some_and(|own| !is_single || !(own as f32).is_finite()) {
            bail!(
                Settings,
                "{} is a finite number, for one column of scores",
                Setting("threshold")
            );
        } else if settings.classes.is_some() && (is_single || !is_score) {
            bail!(
                Settings,
                "{} names the label of each of several {} columns",
                Setting("classes"),
                Setting("score")
            );
        }
        let is_improbable =
            |&row: &usize| data.field(row, 0).number().is_some_and(|p| !(0.0..=1.0).contains(&p));
        let improbable_row = (0..data.len()).take_while(|_| is_single).find(is_improbable);
        let meaning = match (regress, is_score, is_single) {
            (true, ..) => Assessed::Value,
            (_, false, _) => Assessed::Label,
            (.., false) => Assessed::Probabilities,
            _ => Assessed::Score {
                positive: 1,
                threshold: settings.threshold.unwrap_or(if improbable_row.is_none() {
                    0.5
                } else {
                    0.0
                }),
                is_probability: improbable_row.is_none(),
            },
        };
        let positive = settings.positive.clone().filter(|_| meaning != Assessed::Probabilities);
        let labels = match (meaning, &positive) {
            (Assessed::Value, _) => Vec::new(),
            (_, Some(labels)) => {
                listed_labels(labels, Setting("positive"), 1, &data.layout.conventions)?
            }
            (Assessed::Probabilities, _) => labels_of_columns(&data, settings)?,
            (Assessed::Label, _) => labels_in_use(&data),
            _ => usual_labels(&data)?,
        };
        let has_fractions = |row| data.field(row, 0).number().is_some_and(|it| !is_whole(it));
        let is_whole_target = |row| data.target(row).number().is_none_or(is_whole);
        if meaning == Assessed::Label
            && (0..data.len()).all(is_whole_target)
            && let Some(row) = (0..data.len()).find(|&row| has_fractions(row))
        {
            bail!(
                Data,
                "{}: the prediction is a fraction, and no label; give scores as {}, or for numbers set {}",
                data.place(row),
                Setting("score"),
                Setting("regress")
            );
        }
        let (name, is_binary) = (&data.layout.target.name, positive.is_some());
        if meaning != Assessed::Probabilities {
            checks::training_targets(
                &data,
                &EncodingOptions { regress, positive, ..Default::default() },
            )?;
        }
        if labels.len() > limits::CLASSES {
            bail!(
                Data,
                "{}: the predictions have more than {} labels; for numbers, use {}",
                data.source(),
                limits::CLASSES,
                Setting("regress")
            );
        }
        let outcome = match regress {
            true => Outcome::write_quantity(name, 0.0, 1.0, Outcome::ANY_NUMBER),
            false => {
                Outcome::write_labels(name, &labels, is_binary, data.layout.conventions.matching)
            }
        };
        let preprocess =
            write_columns(&data.layout, (meaning == Assessed::Label).then_some(&labels));
        Ok(Self { data, meaning, preprocess, outcome, improbable_row })
    }
}

impl OutputSettings {
    fn check(&self, regress: bool) -> Result<()> {
        let (score, prediction) = (Setting("score"), Setting("prediction"));
        if self.score.is_some() && self.prediction.is_some() {
            bail!(Settings, "the outputs are in {score} or in {prediction}, not in both");
        } else if regress && (self.score.is_some() || self.positive.is_some()) {
            bail!(
                Settings,
                "regression takes a {prediction}, and no {score} or {}",
                Setting("positive")
            );
        } else if self.deviation.is_some() && (!regress || self.prediction.is_none()) {
            bail!(
                Settings,
                "{} goes with {prediction} and {}",
                Setting("deviation"),
                Setting("regress")
            );
        }
        Ok(())
    }
}

/// The table that names the columns. Nothing is computed from it, so numbers keep their scale.
fn write_columns(layout: &Layout, labels: Option<&Vec<(String, Key)>>) -> Vec<u8> {
    let mut writer = Table::write(layout.inputs, layout.file_columns, layout.target.position);
    for source in (0..layout.inputs).map(|input| layout.source(input)) {
        let reading = if labels.is_some() { Reading::Category } else { Reading::Number };
        Column::write(&mut writer, &source.name, source.position, reading, false);
        match labels {
            Some(labels) => Vocabulary::write(&mut writer, labels, layout.conventions.matching),
            None => {
                Ramps::write(Standardiser { centre: 0.0, factor: 1.0 }.write(&mut writer), &[], 0)
            }
        }
    }
    [layout.conventions.preamble(), writer.finish()].concat()
}

fn targets(data: &Dataset) -> Vec<Tally<'_>> {
    tally_as((0..data.len()).map(|row| (row, data.target(row))), data.layout.conventions.matching)
}

/// The labels among the targets and the predictions.
fn labels_in_use(data: &Dataset) -> Vec<(String, Key)> {
    let both = (0..data.len()).flat_map(|row| [(row, data.target(row)), (row, data.field(row, 0))]);
    let matching = data.layout.conventions.matching;
    tally_as(both, matching).iter().map(|tally| tally.entry(matching)).collect()
}

fn usual_labels(data: &Dataset) -> Result<Vec<(String, Key)>> {
    let found: Vec<_> = targets(data).iter().map(|tally| tally.entry(Matching::Folded)).collect();
    let is_found =
        |pair: &[&str; 2]| found.iter().map(|own| own.1).eq(pair.map(|text| Key::of(label(text))));
    let matching = data.layout.conventions.matching;
    if found.len() > 1 && !USUAL_LABELS.iter().any(is_found) {
        bail!(
            Settings,
            "name the label that a high score stands for with {}; there are {}",
            Setting("positive"),
            listed(found.iter().map(|own| &own.0))
        );
    }
    Ok(targets(data).iter().map(|tally| tally.entry(matching)).collect())
}

fn labels_of_columns(data: &Dataset, settings: &OutputSettings) -> Result<Vec<(String, Key)>> {
    let conventions = &data.layout.conventions;
    let (classes, columns) = (Setting("classes"), data.inputs());
    if settings.positive.is_some() && columns > 2 {
        bail!(
            Settings,
            "with {}, give {} the one column of its scores",
            Setting("positive"),
            Setting("score")
        );
    } else if let Some(labels) = &settings.classes {
        if labels.len() != columns {
            bail!(Settings, "{classes} lists {} labels for {columns} columns", labels.len());
        }
        return listed_labels(labels, classes, 2, conventions);
    }
    let (names, targets): (Vec<&str>, _) = (data.layout.names().collect(), targets(data));
    let first = names.first().copied().unwrap_or_default();
    // No prefix, and then each that all names share, from the longest.
    let prefixes = first.char_indices().rev().map(|(end, _)| &first[..end]);
    let stripped = |prefix| {
        names
            .iter()
            .map(|name| Some(name.strip_prefix(prefix)?.into()))
            .collect::<Option<Vec<String>>>()
    };
    let readings = [""].into_iter().chain(prefixes).filter_map(stripped);
    let matches = |labels: &Vec<(String, Key)>| {
        labels
            .iter()
            .filter(|own| {
                targets.iter().any(|target| target.entry(conventions.matching).1 == own.1)
            })
            .count()
    };
    let best = readings
        .filter_map(|labels| listed_labels(&labels, classes, 2, conventions).ok())
        .min_by_key(|labels| columns - matches(labels));
    match best.filter(|labels| matches(labels) >= targets.len().min(2)) {
        Some(labels) => Ok(labels),
        None => bail!(
            Settings,
            "the columns' names do not tell their classes; list them in order with {classes}. The \
             targets are {}",
            listed(targets.iter().map(Tally::name))
        ),
    }
}

impl Dataset {
    /// These rows with the named columns alone, or with all if none is named.
    fn only_columns(&self, names: &[&String]) -> Result<Cow<'_, Self>> {
        let header = Header::named(self.layout.names().map(String::from));
        let find = |name: &&String| {
            let is_at = |&input: &usize| name.parse() == Ok(self.layout.source(input).position + 1);
            match header.position(name)?.or((0..self.inputs()).find(is_at)) {
                Some(input) => Ok(input),
                None if self.layout.target_name() == Some(name) => bail!(
                    Settings,
                    "{} is read as the target; name the column of true values with {}",
                    quoted(name),
                    Setting("target")
                ),
                None if header.is_named() => header.find(name),
                None => bail!(
                    Data,
                    "there are no names, and {} is not the position of an output",
                    quoted(name)
                ),
            }
        };
        let inputs = names
            .iter()
            .map(find)
            .collect::<Result<Vec<_>>>()
            .map_err(|error| error.at(self.source()))?;
        if let Some(at) = (0..inputs.len()).find(|&at| inputs[..at].contains(&inputs[at])) {
            bail!(Settings, "column {} is given twice", quoted(names[at]));
        } else if self.image_shape().is_some() {
            bail!(Data, "{} holds images, not a table of a model's outputs", self.source());
        } else if inputs.is_empty() || inputs.iter().copied().eq(0..self.inputs()) {
            return Ok(Cow::Borrowed(self));
        }
        let (mut values, mut cells) = (Cells::default(), Vec::new());
        for row in 0..self.len() {
            cells.clear();
            cells.extend(inputs.iter().map(|input| self.values.get(row * self.inputs() + input)));
            values.extend(&cells)?;
        }
        let sources = inputs.iter().map(|&input| self.layout.source(input).into_owned()).collect();
        let mut layout = Layout { inputs: inputs.len(), sources, ..self.layout.clone() };
        let kind = |(at, input)| Some((at, self.layout.conventions.kinds.get(input)?.clone()));
        layout.conventions.kinds = inputs.iter().enumerate().filter_map(kind).collect();
        Ok(Cow::Owned(Self { layout, values, ..self.clone() }))
    }
}

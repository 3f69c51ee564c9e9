//! Fits preprocessing and the list of classes.
//!
//! A certificate rests on this file reading no row but the prior's, and [`PriorRows`] offers no
//! other. Nor does it tell how a table is stored, or where in it a row stands: in a sorted file
//! that depends on the other rows.

use super::cell::spelling;
use super::conventions::{ColumnKind, Conventions};
use super::dates::{self, Dates};
use super::profile::{self, Tally, is_whole, names_an_id, tally_as};
use super::{Layout, PriorRows, limits, quoted};
use crate::base::bytes::ByteWriter;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::math::real::sqrt;
use crate::runtime::format::{Contents, ModelView};
use crate::runtime::preprocess::image::Image;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::ramps::Ramps;
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::table::Table;
use crate::runtime::preprocess::vocabulary::Vocabulary;
use crate::runtime::preprocess::{Column, Features, Field, Outcome, Preprocess, Reading};
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

/// What the user and the recipe ask of the preprocessing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct EncodingOptions {
    /// Tables ignore this.
    pub(crate) features: Features,
    /// The most ramps that a column of numbers gets beside its standardised value.
    pub(crate) ramps: u8,
    pub(crate) regress: bool,
    /// The least and the most that a target can be.
    pub(crate) range: Option<[f64; 2]>,
    /// The labels that form class 1 of a binary task.
    pub(crate) positive: Option<Vec<String>>,
    /// All the labels, in the order of the outputs.
    pub(crate) classes: Option<Vec<String>>,
}

impl EncodingOptions {
    /// Whether anything must be fitted. This depends on no row's contents.
    pub(crate) fn needs_rows(&self, has_byte_images: bool) -> bool {
        let fits_classes = !self.regress && self.positive.is_none() && self.classes.is_none();
        fits_classes || self.regress || !has_byte_images
    }
}

/// Fitted preprocessing in its stored form.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Encoding {
    /// For [`Preprocess::parse`].
    pub(crate) preprocess: Vec<u8>,
    /// For [`Outcome::parse`].
    pub(crate) outcome: Vec<u8>,
    pub(crate) options: EncodingOptions,
    pub(crate) split_fingerprint: u64,
}

impl Encoding {
    /// That of an existing model. It reads none of the rows.
    pub(crate) fn inherited(model: &ModelView, rows: &PriorRows<'_>) -> Self {
        let Contents { preprocess, outcome, .. } = model.contents();
        Self {
            preprocess: preprocess.into(),
            outcome: outcome.into(),
            options: EncodingOptions { regress: model.classes() == 0, ..Default::default() },
            split_fingerprint: rows.split_fingerprint(),
        }
    }

    pub(crate) fn fit(rows: &PriorRows<'_>, options: &EncodingOptions) -> Result<Self> {
        if rows.len() == 0 && options.needs_rows(rows.selection().has_byte_images()) {
            bail!(Data, "no rows are set aside to fit the scales and the list of classes on");
        }
        let outcome = fit_outcome(rows, options)?;
        let preprocess = match rows.selection().layout().image {
            Some(size) if matches!(options.features, Features::Spectral | Features::Waveform) => {
                super::signal_scales::fit(rows, size, options.features)?
            }
            Some(size) => Image::write(size, divisor(rows), options.features),
            None => fit_table(rows, options.ramps)?,
        };
        let preprocess = [rows.selection().layout().conventions.preamble(), preprocess].concat();
        if Preprocess::parse(&preprocess).is_err() {
            bail!(Data, "the rows give more than {} features, the limit", limits::FEATURES);
        }
        let (options, split_fingerprint) = (options.clone(), rows.split_fingerprint());
        Ok(Self { preprocess, outcome, options, split_fingerprint })
    }
}

/// 255 for bytes. Other images are divided by the largest magnitude, if that exceeds 1.
fn divisor(rows: &PriorRows<'_>) -> f32 {
    if rows.selection().has_byte_images() {
        return 255.0;
    }
    let values = rows.selection().fields().filter_map(Field::number);
    values.fold(1.0, |most, x| x.abs().max(most)) as f32
}

fn fit_outcome(rows: &PriorRows<'_>, options: &EncodingOptions) -> Result<Vec<u8>> {
    let layout = rows.selection().layout();
    let (name, conventions) = (&layout.target.name, &layout.conventions);
    let matching = conventions.matching;
    if options.regress {
        if options.positive.is_some() || options.classes.is_some() {
            bail!(
                Settings,
                "{regress} predicts a number, so it takes no {positive} or {classes}",
                regress = Setting("regress"),
                positive = Setting("positive"),
                classes = Setting("classes")
            );
        }
        let values: Vec<f64> = rows.selection().targets().filter_map(Field::number).collect();
        let (mean, spread) = moments(values.iter().copied());
        if !mean.is_finite() || !spread.is_finite() {
            bail!(Data, "the targets must be numbers of a size that can be squared");
        }
        let varies = spread.is_normal() && values.iter().any(|&value| value != values[0]);
        let range = options.range.unwrap_or(Outcome::ANY_NUMBER);
        return Ok(Outcome::write_quantity(name, mean, if varies { spread } else { 1.0 }, range));
    }
    if let Some(labels) = &options.positive {
        return Ok(Outcome::write_labels(
            name,
            &listed_labels(labels, Setting("positive"), 1, conventions)?,
            true,
            matching,
        ));
    }
    if let Some(labels) = &options.classes {
        return Ok(Outcome::write_labels(
            name,
            &listed_labels(labels, Setting("classes"), 2, conventions)?,
            false,
            matching,
        ));
    }
    let labels: Vec<_> = tally_as(rows.selection().targets().enumerate(), matching)
        .iter()
        .map(|tally| tally.entry(matching))
        .collect();
    match labels.len() {
        2..=limits::CLASSES => Ok(Outcome::write_labels(name, &labels, false, matching)),
        0 | 1 => bail!(
            Data,
            "the {} rows set aside for the prior hold one class only; list all with {classes}",
            rows.len(),
            classes = Setting("classes")
        ),
        count => bail!(Data, "there are {count} classes; the limit is {}", limits::CLASSES),
    }
}

/// Checks the labels that `setting` lists.
pub(super) fn listed_labels(
    labels: &[String],
    setting: Setting,
    least: usize,
    conventions: &Conventions,
) -> Result<Vec<(String, Key)>> {
    if !(least..=limits::CLASSES).contains(&labels.len()) {
        bail!(
            Settings,
            "{setting} takes {least} to {} labels, not {}",
            limits::CLASSES,
            labels.len()
        );
    }
    let mut seen = BTreeSet::new();
    let entry = |text: &String| {
        let key = Key::matching(conventions.label(text), conventions.matching);
        if Key::of_text(text).is_missing_label() && !conventions.lists_label(text) {
            bail!(Settings, "{setting} lists {}, which marks a missing value", quoted(text));
        }
        if !seen.insert(key) {
            bail!(Settings, "{setting} lists {} twice", quoted(text));
        }
        Ok((spelling(Field::Text(text.trim())), key))
    };
    labels.iter().map(entry).collect()
}

fn fit_table(rows: &PriorRows<'_>, ramps: u8) -> Result<Vec<u8>> {
    let layout = rows.selection().layout();
    let mut writer = Table::write(layout.inputs, layout.file_columns, layout.target.position);
    let mut any_used = false;
    for input in 0..layout.inputs {
        let source = layout.source(input);
        let mut fields: Vec<_> = rows.selection().column(input).collect();
        layout.conventions.blank_marks(input, &mut fields);
        let mut rule = ByteWriter::default();
        let reading = fit_column(layout, input, &fields, ramps, &mut rule)?;
        let has_missing = fields.contains(&Field::Missing);
        let marks_missing = has_missing && !reading.is_skipped();
        Column::write(&mut writer, &source.name, source.position, reading, marks_missing);
        writer.raw(&rule.finish());
        any_used |= !reading.is_skipped();
    }
    if !any_used {
        bail!(
            Data,
            "there is nothing to learn from: in the {} rows set aside for the prior, every column \
             is constant or an ID; keep one with {column} NAME=number",
            rows.len(),
            column = Setting("column")
        );
    }
    Ok(writer.finish())
}

/// Chooses how to read a column, and writes what that reading needs to `rule`.
fn fit_column(
    layout: &Layout,
    input: usize,
    fields: &[Field<'_>],
    ramps: u8,
    rule: &mut ByteWriter,
) -> Result<Reading> {
    let conventions = &layout.conventions;
    let (kind, matching) = (conventions.kinds.get(&input), conventions.matching);
    let key = |&field: &Field<'_>| Key::matching(field, matching);
    if fields.iter().all(|field| Some(key(field)) == fields.first().map(key)) {
        return Ok(Reading::Constant);
    }
    let has_text = fields.iter().any(|field| matches!(field, Field::Text(_)));
    if !has_text && kind.is_none_or(|kind| *kind == ColumnKind::Number) {
        let values = sorted(fields.iter().copied().filter_map(Field::number));
        if kind.is_none() && numbers_are_ids(layout, input, &values) {
            return Ok(Reading::Identifier);
        }
        let scale = robust_scale(&values);
        let scores: Vec<f32> = values.iter().map(|&value| scale.apply(value)).collect();
        Ramps::write(scale.write(rule), &scores, ramps.into());
        return Ok(Reading::Number);
    }
    let tallies = tally_as(fields.iter().copied().enumerate(), matching);
    let (name, column) = (|| layout.describe(input), Setting("column"));
    match (dates::recognise(&tallies, conventions, input), kind) {
        (Dates::Spelt(reading, format), _) => {
            let mut values = Vec::with_capacity(fields.len());
            for tally in &tallies {
                let Some(moment) = format.parse(&tally.name()) else {
                    bail!(
                        Data,
                        "{}: {} does not have the declared format",
                        name(),
                        quoted(&tally.name())
                    );
                };
                let value =
                    if reading == Reading::Time { moment.second.into() } else { moment.days() };
                values.extend(core::iter::repeat_n(value, tally.count));
            }
            format.write(robust_scale(&sorted(values.into_iter())).write(rule));
            Ok(reading)
        }
        (Dates::Ambiguous, None) => Ok(Reading::AmbiguousDate),
        (_, None | Some(ColumnKind::Category)) => {
            Ok(fit_categories(&tallies, kind.is_some(), conventions, rule))
        }
        (_, Some(ColumnKind::Number)) => {
            bail!(Data, "{} is declared to hold numbers, but has text", name())
        }
        (_, Some(ColumnKind::Date(_))) => bail!(
            Data,
            "the format of the dates in {} is unknown or ambiguous; state it, as in {column} \
             NAME=date:%d/%m/%y",
            name()
        ),
    }
}

/// Keeps the commonest values that occur twice or more. The rest train the weights of "unknown".
fn fit_categories(
    tallies: &[Tally<'_>],
    is_declared: bool,
    conventions: &Conventions,
    rule: &mut ByteWriter,
) -> Reading {
    let matching = conventions.matching;
    let mut kept: Vec<usize> = (0..tallies.len()).filter(|&at| tallies[at].count > 1).collect();
    kept.sort_by_key(|&at| core::cmp::Reverse(tallies[at].count));
    kept.truncate(limits::CATEGORIES);
    kept.sort_unstable();
    let covered = profile::rows(kept.iter().map(|&at| &tallies[at]));
    if covered * 5 < profile::rows(tallies) && tallies.len() > 2 && !is_declared {
        return Reading::Identifier;
    }
    let entries: Vec<_> = kept.iter().map(|&at| tallies[at].entry(matching)).collect();
    // A category such as 0.1 is another number when an array or a device gives it as an `f32`.
    let as_f32 = |(name, key): &(String, Key)| {
        let number = name.parse().ok().filter(|&it| Key::of_number(it) == *key && !is_whole(it))?;
        (!conventions.is_format_1).then(|| Key::of_number((number as f32).into()))
    };
    Vocabulary::write_with(rule, &entries, matching, as_f32);
    Reading::Category
}

/// Whole numbers that never repeat, and are named as IDs or lie so densely that measurements would
/// have repeated ten times. IDs count in ones, so other steps are those of a swept setting.
fn numbers_are_ids(layout: &Layout, input: usize, sorted: &[f64]) -> bool {
    let distinct = sorted.windows(2).all(|pair| pair[0] < pair[1]);
    if sorted.len() < 4 || !distinct || !sorted.iter().all(|&value| is_whole(value)) {
        return false;
    }
    let (count, range) = (sorted.len() as f64, sorted[sorted.len() - 1] - sorted[0]);
    let counts_in_ones =
        layout.conventions.is_format_1 || sorted.windows(2).any(|pair| pair[1] - pair[0] == 1.0);
    names_an_id(&layout.source(input).name) || count * count >= 20.0 * range && counts_in_ones
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The mean and deviation once the outer 1 % on each side is drawn in, so that a few wild values
/// cannot squeeze all others together. If that leaves a constant, nothing is drawn in.
fn robust_scale(sorted: &[f64]) -> Standardiser {
    let last = sorted.len() - 1;
    let cut = if sorted.len() < 10 { 0 } else { sorted.len().div_ceil(100) };
    let cut = if sorted[cut] < sorted[last - cut] { cut } else { 0 };
    let (low, high) = (sorted[cut], sorted[last - cut]);
    // Working in units of the range keeps squares from overflowing.
    let unit = high / 2.0 - low / 2.0;
    let (mean, spread) =
        moments(sorted.iter().map(|x| (x.clamp(low, high) / 2.0 - low / 2.0) / unit));
    let scale =
        Standardiser { centre: low + mean * unit + mean * unit, factor: 0.5 / spread / unit };
    if scale.factor.is_normal() { scale } else { Standardiser { centre: low, factor: 1.0 } }
}

/// The mean and the standard deviation.
fn moments(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, sqrt(values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count))
}

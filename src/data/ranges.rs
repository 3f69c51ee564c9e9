//! Where a model's inputs lay in training, and whether those of other rows lie far from there.
//!
//! The ranges only ever lead to a warning, so they may come from all the training rows.

use super::Dataset;
use super::survey::{quantile, spaced};
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::{ModelError, Result};
use crate::base::warning::{Warning, warning};
use crate::math::{bound, real};
use crate::runtime::format::{ModelView, tag};
use crate::runtime::model::Model;
use crate::runtime::preprocess::{Field, Preprocess, Reading, Row};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

const SURVEYED_ROWS: usize = 2048;
const MOST_WARNINGS: usize = 8;
/// The chance of a warning about rows that are like the training rows.
const FALSE_WARNING: f64 = 1e-3;
/// A kind of value must be commoner than in training by this share of the rows.
const EXCESS: f64 = 0.25;
/// A number is tiny below the typical size divided by this.
const TINY: f64 = 8.0;
/// A number is remote if it lies so many times the whole training range outside the usual one.
const REMOTE: f64 = 10.0;

/// The usual numbers of a column, or an image's largest magnitudes, without the zeros.
#[derive(Clone, Copy, Debug, Default)]
struct UsualRange {
    low: f64,
    high: f64,
    /// The median magnitude.
    size: f64,
    /// The width of all the numbers, with the rare ones.
    extent: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct ValueCounts {
    rows: u64,
    missing: u64,
    zero: u64,
    /// The other numbers, and those among them that are out of place.
    numbers: u64,
    outside: u64,
    tiny: u64,
    remote: u64,
}

#[derive(Clone, Debug)]
struct WatchedInput {
    range: UsualRange,
    training: ValueCounts,
    now: ValueCounts,
    /// The data's name and the column's.
    place: String,
}

/// Compares a stream of rows with the ranges that a model stores. An export stores none.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputRanges(Vec<Option<WatchedInput>>);

impl InputRanges {
    /// The model with the ranges of its training rows.
    pub(crate) fn store(model: &Model, data: &Dataset) -> Result<Model> {
        let view = model.view();
        let (ranges, mut contents) = (Self::record(data, &view.preprocess), view.contents());
        contents.sections.insert(tag::RANGES, &ranges);
        Model::from_contents(&contents)
    }

    fn record(data: &Dataset, preprocess: &Preprocess) -> Vec<u8> {
        let mut writer = ByteWriter::default();
        let readings: Vec<_> = match preprocess.image() {
            Some(_) => Vec::from([Reading::Number]),
            None => preprocess.columns().map(|column| column.reading()).collect(),
        };
        for (input, reading) in readings.into_iter().enumerate() {
            writer.optional((!reading.is_skipped()).then_some(()), |writer, ()| {
                let fields = spaced(data.len(), SURVEYED_ROWS)
                    .map(|row| value(data, preprocess, row, input));
                let fields: Vec<_> = fields.collect();
                let range = match reading {
                    Reading::Category => UsualRange::default(),
                    _ => UsualRange::of(&fields, preprocess.image().is_some()),
                };
                let mut counts = ValueCounts::default();
                fields.into_iter().for_each(|field| counts.add(field, &range));
                let ValueCounts { rows, missing, zero, numbers, outside, tiny, .. } = counts;
                writer.f64(range.low).f64(range.high).f64(range.size).f64(range.extent);
                let counts = [rows, missing, zero, numbers, outside, tiny];
                counts.into_iter().fold(writer, |writer, count| writer.count(count as usize))
            });
        }
        writer.finish()
    }

    /// Ranges that cannot be read are no reason not to predict.
    pub(crate) fn of(model: &ModelView) -> Self {
        let reader = &mut ByteReader::new(model.section(tag::RANGES).unwrap_or_default());
        let inputs = if model.preprocess.image().is_some() { 1 } else { model.inputs() };
        let all = (0..inputs).map(|_| reader.optional(WatchedInput::read));
        Self(all.collect::<Result<_, _>>().unwrap_or_default())
    }

    /// `data` has the model's columns.
    pub(crate) fn count(&mut self, model: &ModelView, data: &Dataset) {
        for (at, input) in self.0.iter_mut().enumerate() {
            let Some(input) = input else { continue };
            for row in spaced(data.len(), SURVEYED_ROWS) {
                input.now.add(value(data, &model.preprocess, row, at), &input.range);
            }
            if input.place.is_empty() {
                input.place = match model.preprocess.image() {
                    Some(_) => format!("{}: an image's largest value", data.source()),
                    None => format!("{}: {}", data.source(), data.layout.describe(at)),
                };
            }
        }
    }

    /// The warnings about one data set, which has the model's columns.
    pub(crate) fn check(model: &ModelView, data: &Dataset) -> Vec<Warning> {
        let mut ranges = Self::of(model);
        ranges.count(model, data);
        ranges.warnings()
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let level = FALSE_WARNING / (8 * self.0.len().max(1)) as f64;
        let mut all = self.0.iter().flatten().filter_map(|input| input.warning(level));
        let mut shown: Vec<_> = all.by_ref().take(MOST_WARNINGS).collect();
        let more = all.count();
        shown.extend(
            (more > 0)
                .then(|| warning!(FarInputs, "other columns unlike those of training: {more}")),
        );
        shown
    }
}

fn value<'d>(data: &'d Dataset, preprocess: &Preprocess, row: usize, input: usize) -> Field<'d> {
    if preprocess.image().is_none() {
        return data.field(row, input);
    }
    Field::Number(match data.row(row, &mut Vec::new()) {
        Row::Bytes(pixels) => pixels.iter().copied().max().unwrap_or(0).into(),
        row => {
            let pixels = (0..row.len()).filter_map(|at| row.field(at).number());
            pixels.fold(0.0, |most, pixel| pixel.abs().max(most))
        }
    })
}

impl UsualRange {
    fn of(fields: &[Field<'_>], is_image: bool) -> Self {
        let numbers = fields.iter().filter_map(|field| field.number()).filter(|&x| x != 0.0);
        let mut numbers: Vec<_> = numbers.collect();
        if numbers.is_empty() {
            return Self::default();
        }
        numbers.sort_unstable_by(f64::total_cmp);
        let [least, low, high, most] = [0.0, 0.01, 0.99, 1.0].map(|at| quantile(&numbers, at));
        numbers.sort_unstable_by(|a, b| a.abs().total_cmp(&b.abs()));
        let size = quantile(&numbers, 0.5).abs();
        // A flag, or the brightest pixel, may have one value alone.
        let extent = if most > least && !is_image { most - least } else { most.abs() };
        let (low, high) = match is_image {
            true => (low / 2.0, high * 2.0),
            false => (low - (high - low) / 10.0, high + (high - low) / 10.0),
        };
        // Three digits serve, and keep single rows' values out of the model.
        let [size, extent] = [size, extent].map(|x| format!("{x:.2e}").parse().unwrap_or(x));
        let unit: f64 = format!("{:.0e}", (high - low) / 100.0).parse().unwrap_or(0.0);
        let above = |x: f64| if unit.is_normal() { real::ceil(x / unit) * unit } else { x };
        Self { low: -above(-low), high: above(high), size, extent }
    }
}

impl ValueCounts {
    fn add(&mut self, field: Field<'_>, range: &UsualRange) {
        self.rows += 1;
        match field {
            Field::Missing => self.missing += 1,
            Field::Number(0.0) => self.zero += 1,
            Field::Number(number) if range.size > 0.0 => {
                let distance = (range.low - number).max(number - range.high);
                self.numbers += 1;
                self.outside += u64::from(distance > 1e-6 * range.size.min(range.extent));
                self.tiny += u64::from(number.abs() < range.size / TINY);
                self.remote += u64::from(distance > REMOTE * range.extent);
            }
            _ => {}
        }
    }
}

impl WatchedInput {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let mut number = || reader.f64();
        let range =
            UsualRange { low: number()?, high: number()?, size: number()?, extent: number()? };
        let mut count = || reader.u32().map(u64::from);
        let training = ValueCounts {
            rows: count()?,
            missing: count()?,
            zero: count()?,
            numbers: count()?,
            outside: count()?,
            tiny: count()?,
            remote: 0,
        };
        Ok(Self { range, training, now: ValueCounts::default(), place: String::new() })
    }

    fn warning(&self, level: f64) -> Option<Warning> {
        let Self { range, training: then, now, place } = self;
        // The share now, if exact limits put it well above the share in training.
        let risen = |count: fn(&ValueCounts) -> [u64; 2]| {
            let ([old, of_old], [new, of_new]) = (count(then), count(now));
            let least = bound::binomial_lower(new, of_new, level).ok()?;
            let has_risen = least > bound::binomial_upper(old, of_old, level).ok()? + EXCESS;
            has_risen.then(|| format!("{:.0} %", 100.0 * new as f64 / of_new as f64))
        };
        // Even one row can show this.
        let is_remote = 2 * now.remote > now.rows && then.numbers >= 100;
        let remote = || {
            is_remote.then(|| format!("{:.0} %", 100.0 * now.remote as f64 / now.numbers as f64))
        };
        let [low, high, size] = [range.low, range.high, range.size].map(shown);
        let finding = if let Some(share) = risen(|it| [it.missing, it.rows]) {
            format!("is missing in {share} of the rows, far more than in training")
        } else if let Some(share) = risen(|it| [it.outside, it.numbers]).or_else(remote) {
            format!(
                "lies outside {low} to {high}, its usual range in training, in {share} of the rows; \
                 check its unit or scale"
            )
        } else if let Some(share) = risen(|it| [it.tiny, it.numbers]) {
            format!(
                "is far below {size}, its typical size in training, in {share} of the rows; check \
                 its unit or scale"
            )
        } else {
            let share = risen(|it| [it.zero, it.rows]).filter(|_| now.zero == now.rows)?;
            format!("is 0 in {share} of the rows, far more than in training")
        };
        Some(warning!(FarInputs, "{place} {finding}"))
    }
}

/// Without the digits that arithmetic leaves behind.
fn shown(number: f64) -> String {
    format!("{:?}", format!("{number:.9e}").parse().unwrap_or(number) + 0.0)
        .trim_end_matches(".0")
        .into()
}

//! Collects the rows of a table in any format, so that equal values give equal cells.

use super::number::{Marks, Parsed, ambiguous};
use super::plan::ColumnPlan;
use super::source::Source;
use crate::base::error::{Error, Result};
use crate::data::cell::{Cell, Interner, append, group_key, label, spelling};
use crate::data::origin::Origin;
use crate::data::subgroups::Subgroups;
use crate::data::values::Cells;
use crate::data::{ColumnKind, Dataset};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::{Key, Matching};
use std::borrow::Cow;
use std::string::ToString;
use std::vec::Vec;

/// A value as its file has it. Text may still turn out to be a number.
#[derive(Clone, Debug)]
pub(super) enum RawValue<'a> {
    Missing,
    Number(f64),
    Text(Cow<'a, str>),
}

impl<'a> RawValue<'a> {
    /// One that `f64` could round comes as text, so that long codes stay distinct.
    pub(super) fn integer(number: i128) -> Self {
        match i64::try_from(number) {
            Ok(short) if short.unsigned_abs() < 10_u64.pow(15) => Self::Number(short as f64),
            _ => Self::Text(number.to_string().into()),
        }
    }

    /// As NumPy and pandas write it in text.
    pub(super) fn boolean(is_true: bool) -> Self {
        Self::Text(if is_true { "True" } else { "False" }.into())
    }

    pub(super) fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Number(number) if !number.is_nan() => spelling(Field::Number(number)).into(),
            Self::Missing | Self::Number(_) => "".into(),
            Self::Text(text) => text,
        }
    }
}

impl ColumnPlan {
    /// The cell of an input that has no declared kind.
    #[inline(always)]
    pub(super) fn feature(&self, value: RawValue<'_>, texts: &mut Interner) -> Result<Cell> {
        Ok(match value {
            RawValue::Missing => Cell::MISSING,
            RawValue::Number(number) => Cell::number(number),
            RawValue::Text(text) => match number(&text, self.marks)? {
                Some(number) => Cell::number(number),
                None if self.layout.conventions.matching == Matching::Exact => texts.exact(&text),
                None => texts.feature(Field::Text(&text)),
            },
        })
    }

    fn declared_feature(
        &self,
        input: usize,
        value: RawValue<'_>,
        texts: &mut Interner,
    ) -> Result<Cell> {
        let conventions = &self.layout.conventions;
        match (conventions.kinds.get(&input), value) {
            (Some(ColumnKind::Date(_)), value) => {
                Ok(texts.feature(Field::Text(&value.into_text())))
            }
            (_, RawValue::Text(text)) if conventions.is_code(&text) => Ok(texts.exact(&text)),
            (_, value) => self.feature(value, texts),
        }
    }

    fn target_cell(&self, value: RawValue<'_>, texts: &mut Interner) -> Result<Cell> {
        let RawValue::Text(text) = value else { return self.feature(value, texts) };
        let number = number(&text, self.marks)?.or_else(|| label(&text).number());
        Ok(texts.spelt_target(&text, number, &self.layout.conventions))
    }

    /// Adds a cell's place to what is wrong with it.
    #[cold]
    pub(super) fn locate(&self, error: Error, number: u64, column: usize) -> Error {
        let Origin { file, in_lines, .. } = &self.origin;
        let (file, unit) =
            (file.as_deref().unwrap_or_default(), if *in_lines { "line" } else { "row" });
        error.at(format_args!("{file}, {unit} {number}, {}", self.header.source(column).describe()))
    }

    /// Up to `count` rows, of which `push_next` adds one at a time until it says false.
    pub(super) fn collect(
        &self,
        count: usize,
        source: &Source,
        mut push_next: impl FnMut(&mut Collector<'_>) -> Result<bool>,
    ) -> Result<Dataset> {
        let mut rows = Collector::new(self);
        while rows.len() < count && push_next(&mut rows)? {
            source.afford(rows.bytes())?;
        }
        rows.finish()
    }
}

/// The number that a text spells, if any.
#[inline(always)]
pub(super) fn number(text: &str, marks: Option<Marks>) -> Result<Option<f64>> {
    match marks.map(|marks| marks.parse(text)) {
        None => Ok(label(text).number()),
        Some(Parsed::Number(number)) => Ok(Some(number)),
        Some(Parsed::Text) => Ok(None),
        Some(Parsed::Ambiguous) => Err(ambiguous(text)),
    }
}

/// The rows read so far.
pub(super) struct Collector<'p> {
    plan: &'p ColumnPlan,
    /// Each row's number in its file.
    numbers: Vec<u64>,
    values: Cells,
    targets: Vec<Cell>,
    groups: Vec<Key>,
    subgroups: Subgroups,
    pub(super) texts: Interner,
    row: Vec<Cell>,
}

impl<'p> Collector<'p> {
    pub(super) fn new(plan: &'p ColumnPlan) -> Self {
        let (numbers, values, targets, groups, subgroups, texts, row) = Default::default();
        Self { plan, numbers, values, targets, groups, subgroups, texts, row }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Roughly the memory in use.
    pub(super) fn bytes(&self) -> usize {
        self.bytes_with(&Cells::default())
    }

    fn bytes_with(&self, later: &Cells) -> usize {
        let words = self.numbers.len() + self.targets.len() + self.groups.len();
        self.values.bytes_with(later) + 8 * words + self.texts.bytes()
    }

    /// Adds a row, given each column's `value`. `quick` may give an input's cell with less work.
    pub(super) fn push<'v>(
        &mut self,
        number: u64,
        quick: impl Fn(usize) -> Option<Cell>,
        value: impl Fn(usize) -> RawValue<'v>,
    ) -> Result<()> {
        let Self { plan, texts, row, .. } = self;
        row.resize(plan.inputs.len(), Cell::MISSING);
        for (cell, input) in row.iter_mut().zip(&plan.inputs) {
            if let Some(column) = *input {
                *cell = match quick(column) {
                    Some(cell) => cell,
                    None => slow_feature(plan, number, column, &value, texts)?,
                };
            }
        }
        for &(input, column) in &plan.declared {
            let cell = plan.declared_feature(input, value(column), texts);
            row[input] = cell.map_err(|error| plan.locate(error, number, column))?;
        }
        self.push_roles(number, value)?;
        for &input in &self.plan.layout.conventions.singles {
            let cell = self.row.get_mut(input).or(self.targets.last_mut());
            if let Some(cell) = cell.filter(|cell| (cell.value() as f32).is_finite()) {
                *cell = Cell::number((cell.value() as f32).into());
            }
        }
        self.values.extend(&self.row)
    }

    /// Adds rows with these `numbers`, given by the `cells` that each column has ready, if any, and
    /// by the `value` in a row and a column.
    #[cfg(feature = "parquet")]
    pub(super) fn push_columns<'v>(
        &mut self,
        numbers: std::ops::Range<u64>,
        cells: &[&[Cell]],
        value: impl Fn(usize, usize) -> RawValue<'v>,
    ) -> Result<()> {
        /// So many rows are laid out at a time, while they are in the first-level cache.
        const BAND: usize = 16;
        let (plan, count) = (self.plan, (numbers.end - numbers.start) as usize);
        let ready = |input: &Option<usize>| Some(cells[(*input)?]).filter(|own| own.len() == count);
        let inputs: Option<Vec<_>> = plan.inputs.iter().map(ready).collect();
        let Some(inputs) = inputs.filter(|_| plan.layout.conventions.singles.is_empty()) else {
            return numbers.enumerate().try_for_each(|(row, number)| {
                self.push(number, |at| cells[at].get(row).copied(), |at| value(row, at))
            });
        };
        for (row, number) in numbers.enumerate() {
            self.push_roles(number, |column| value(row, column))?;
        }
        for top in (0..count).step_by(BAND) {
            self.row.resize(BAND.min(count - top) * inputs.len(), Cell::MISSING);
            for (input, cells) in inputs.iter().enumerate() {
                let rows = self.row.chunks_exact_mut(inputs.len());
                rows.zip(&cells[top..]).for_each(|(row, &cell)| row[input] = cell);
            }
            self.values.extend(&self.row)?;
        }
        Ok(())
    }

    /// Adds all of a row but its inputs.
    #[inline(always)]
    fn push_roles<'v>(&mut self, number: u64, value: impl Fn(usize) -> RawValue<'v>) -> Result<()> {
        let plan = self.plan;
        if let Some(column) = plan.target {
            let cell = plan.target_cell(value(column), &mut self.texts);
            let cell = cell.map_err(|error| plan.locate(error, number, column))?;
            append(&mut self.targets, [cell].into_iter())?;
        }
        if let Some(column) = plan.group {
            append(&mut self.groups, [group_key(&value(column).into_text())].into_iter())?;
        }
        if let Some(column) = plan.subgroups {
            self.subgroups.push(&value(column).into_text());
        }
        append(&mut self.numbers, [number].into_iter())
    }

    /// Moves the rows of `later` to the end. That gives what pushing them here would have.
    pub(super) fn append(&mut self, later: &mut Self, source: &Source) -> Result<()> {
        let cells = later.values.cells_mut().iter_mut().chain(&mut later.targets);
        self.texts.absorb(&mut later.texts, cells);
        source.afford(self.bytes_with(&later.values))?;
        append(&mut self.numbers, later.numbers.drain(..))?;
        append(&mut self.targets, later.targets.drain(..))?;
        append(&mut self.groups, later.groups.drain(..))?;
        let subgroups = std::mem::take(&mut later.subgroups);
        (0..subgroups.of_row.len()).for_each(|row| self.subgroups.push(subgroups.name(row)));
        self.values.append(&mut later.values)
    }

    pub(super) fn finish(self) -> Result<Dataset> {
        let plan = self.plan;
        // Only a header may declare images to be bytes.
        let values =
            if plan.layout.image.is_some() { self.values.to_numbers()? } else { self.values };
        let origin = Origin { numbers: self.numbers, ..plan.origin.clone() };
        let mut dataset =
            Dataset { origin, ..Dataset::new(plan.layout.clone(), values)? }.with_texts(self.texts);
        let mut targets = self.targets;
        dataset.blank_declared(&mut targets)?;
        // No text is read as an infinite number, and the search for one takes time.
        if !dataset.origin.in_lines || dataset.image_shape().is_some() {
            dataset = dataset.finite()?;
        }
        if plan.target.is_some() {
            dataset = dataset.with_targets(targets)?;
        }
        if plan.subgroups.is_some() {
            dataset = dataset.with_named_subgroups(self.subgroups)?;
        }
        if plan.group.is_some() { dataset.with_group_keys(self.groups) } else { Ok(dataset) }
    }
}

/// Kept apart, so that the loop over quick cells has the registers to itself.
#[inline(never)]
fn slow_feature<'v>(
    plan: &ColumnPlan,
    number: u64,
    column: usize,
    value: &impl Fn(usize) -> RawValue<'v>,
    texts: &mut Interner,
) -> Result<Cell> {
    plan.feature(value(column), texts).map_err(|error| plan.locate(error, number, column))
}

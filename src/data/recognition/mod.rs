//! What a model keeps of its training rows to recognise them among others.
//!
//! It keeps short digests of their inputs, sorted, and so no value, target or position.

mod chance;
mod format_1;
mod grid;
mod shared;
mod sketch;

pub(crate) use shared::SharedRows;

use super::fingerprint::mix;
use super::survey::{spaced, used_columns};
use super::{Dataset, Identity};
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::{ModelError, Result, bail};
use crate::base::message::Setting;
use crate::math::real::ln;
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::Range;
use format_1::RowSample;
use grid::CellGrid;
use shared::FALSE_RECOGNITION;
use sketch::Sketch;

const MOST_GROUP_NAMES: usize = 1 << 15;

/// A model's record of the rows that it was trained on, with one part for each data set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SeenRows(Vec<SeenSet>);

#[derive(Clone, Debug, PartialEq)]
enum SeenSet {
    Sampled(RowSample),
    Sketched(RowSketches),
}

impl SeenRows {
    pub(crate) fn of(data: &Dataset, preprocess: &Preprocess, outcome: &Outcome) -> Self {
        Self(Vec::from([SeenSet::Sketched(RowSketches::of(data, preprocess, outcome))]))
    }

    /// What `data` shares with the set that it has most in common with. It has the model's columns.
    pub(crate) fn shared_with(&self, data: &Dataset, model: &ModelView) -> SharedRows {
        let each = self.0.iter().map(|set| match set {
            SeenSet::Sampled(sample) => sample.shared_with(data, &model.preprocess),
            SeenSet::Sketched(sketches) => sketches.shared_with(data, &model.outcome),
        });
        let gravity = |it: &SharedRows| {
            (it.has_same_rows, it.is_beyond_chance, it.known_group.is_some(), it.rows.len())
        };
        each.max_by_key(gravity).unwrap_or_default()
    }

    /// How many data sets it records.
    pub(crate) fn sets(&self) -> usize {
        self.0.len()
    }

    /// The record of the first so many alone.
    pub(crate) fn first(&self, sets: usize) -> Self {
        Self(self.0.iter().take(sets).cloned().collect())
    }

    /// `data` without each recorded set that stands in it whole and in one run, as in a log that has
    /// grown.
    ///
    /// Only a whole set has a digest long enough to prove which rows are its own. If they are
    /// scattered, they may have been picked by their values, and the rest be no fair sample.
    pub(crate) fn leave_out<'d>(&self, data: &'d Dataset) -> Result<Cow<'d, Dataset>> {
        let mut rest = Cow::Borrowed(data);
        for set in &self.0 {
            let SeenSet::Sketched(sketches) = set else { continue };
            // With nothing else in it, the data stays as it is, to be refused.
            let Some(own) = sketches.find_run(&rest).filter(|own| own.len() < rest.len()) else {
                continue;
            };
            let others = Vec::from_iter((0..own.start).chain(own.end..rest.len()));
            let seen = BTreeSet::from_iter(own.filter_map(|row| rest.group(row)));
            let has_seen_group =
                |row: &&usize| rest.group(**row).is_some_and(|it| seen.contains(&it));
            if let Some(&row) = others.iter().find(has_seen_group) {
                bail!(
                    Data,
                    "{}: the {} was trained on other rows of this group; leave such groups out",
                    rest.place(row),
                    Setting("prior")
                );
            }
            rest = Cow::Owned(rest.select(&others)?);
        }
        Ok(rest)
    }

    pub(crate) fn read_format_1(
        reader: &mut ByteReader,
        data: &Identity,
    ) -> Result<Self, ModelError> {
        let rows_per_unit = data.rows as f64 / data.units.max(1) as f64;
        Ok(Self(Vec::from([SeenSet::Sampled(RowSample::read(reader, rows_per_unit)?)])))
    }

    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let sets = (0..reader.count()?).map(|_| match reader.optional(ByteReader::f64)? {
            Some(rows_per_unit) => RowSample::read(reader, rows_per_unit).map(SeenSet::Sampled),
            None => RowSketches::read(reader).map(SeenSet::Sketched),
        });
        sets.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn write(&self, writer: &mut ByteWriter) {
        writer.count(self.0.len());
        for set in &self.0 {
            match set {
                SeenSet::Sampled(sample) => sample.write(writer.flag(true)),
                SeenSet::Sketched(sketches) => sketches.write(writer.flag(false)),
            }
        }
    }
}

/// The record of a model that has learnt from the rows of several, under the same columns.
impl FromIterator<Self> for SeenRows {
    fn from_iter<T: IntoIterator<Item = Self>>(records: T) -> Self {
        Self(records.into_iter().flat_map(|record| record.0).collect())
    }
}

#[derive(Clone, Debug, PartialEq)]
struct RowSketches {
    /// Of the exact values, and then, if rounding could change those, of coarse ones.
    sketches: Vec<Sketch>,
    rows: usize,
    /// Two digests of all rows: one that ignores their order, and one that does not.
    sum: u64,
    sequence: u64,
    group_names: BTreeSet<u64>,
}

impl RowSketches {
    fn of(data: &Dataset, preprocess: &Preprocess, outcome: &Outcome) -> Self {
        let grids = CellGrid::fit(data, &used_columns(data, preprocess), preprocess);
        let cells: Vec<_> = grids.iter().map(|grid| grid.cells(data)).collect();
        let whole = with_targets(data, &cells[0]);
        let sketch = |(grid, cells): (CellGrid, &Vec<u64>)| Sketch::new(grid, cells, data, outcome);
        let names = &data.origin.group_names;
        Self {
            sketches: grids.into_iter().zip(&cells).map(sketch).collect(),
            rows: data.len(),
            sum: sum(&whole),
            sequence: whole.iter().fold(0, append),
            group_names: spaced(names.len(), MOST_GROUP_NAMES).map(|at| name(names[at])).collect(),
        }
    }

    fn shared_with(&self, data: &Dataset, outcome: &Outcome) -> SharedRows {
        let is_known =
            |group: u32| self.group_names.contains(&name(data.origin.group_names[group as usize]));
        let known_group = (0..data.len()).find(|&row| data.group(row).is_some_and(is_known));
        let cells: Vec<_> = self.sketches.iter().map(|sketch| sketch.grid.cells(data)).collect();
        let whole = with_targets(data, &cells[0]);
        let has_same_rows = sum(&whole) == self.sum;
        if let Some(run) = self.find_sequence(&whole) {
            let rows = run.collect();
            let is_beyond_chance = true;
            return SharedRows {
                rows,
                expected: 0.0,
                is_beyond_chance,
                has_same_rows,
                known_group,
            };
        }
        let level = ln(FALSE_RECOGNITION / self.sketches.len() as f64);
        let all = self.sketches.iter().zip(&cells);
        let mut all: Vec<_> = all.map(|(one, cells)| one.compare(cells, data, outcome)).collect();
        let strongest = (0..all.len())
            .filter(|&at| all[at].log_chance <= level)
            .min_by(|&a, &b| all[a].log_chance.total_cmp(&all[b].log_chance));
        let sketch::Matches { rows, expected, .. } = all.swap_remove(strongest.unwrap_or(0));
        let is_beyond_chance = strongest.is_some();
        SharedRows { rows, expected, is_beyond_chance, has_same_rows, known_group }
    }

    fn find_run(&self, data: &Dataset) -> Option<Range<usize>> {
        self.find_sequence(&with_targets(data, &self.sketches[0].grid.cells(data)))
    }

    /// Where all the training rows stand in their own order, as in a log that has grown. This
    /// also works in a table so coarse that every row has many twins. It is Rabin and Karp's search.
    fn find_sequence(&self, rows: &[u64]) -> Option<Range<usize>> {
        let mut window = rows.get(..self.rows)?.iter().fold(0, append);
        let oldest = BASE.wrapping_pow(self.rows as u32);
        let first = (0..=rows.len() - self.rows).find(|&first| {
            let is_found = window == self.sequence;
            if let Some(next) = rows.get(first + self.rows) {
                window = append(window, next).wrapping_sub(rows[first].wrapping_mul(oldest));
            }
            is_found
        })?;
        Some(first..first + self.rows)
    }

    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let mut sketches = Vec::from([Sketch::read(reader)?]);
        sketches.extend(reader.optional(Sketch::read)?);
        Ok(Self {
            sketches,
            rows: reader.count()?,
            sum: reader.u64()?,
            sequence: reader.u64()?,
            group_names: (0..reader.count()?).map(|_| reader.u64()).collect::<Result<_, _>>()?,
        })
    }

    fn write(&self, writer: &mut ByteWriter) {
        self.sketches[0].write(writer);
        writer.optional(self.sketches.get(1), |writer, sketch| sketch.write(writer));
        writer.count(self.rows).u64(self.sum).u64(self.sequence).count(self.group_names.len());
        self.group_names.iter().fold(writer, |writer, &name| writer.u64(name));
    }
}

const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

fn append(sequence: u64, row: &u64) -> u64 {
    sequence.wrapping_mul(BASE).wrapping_add(*row)
}

fn sum(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |sum, &row| sum.wrapping_add(row))
}

fn with_targets(data: &Dataset, cells: &[u64]) -> Vec<u64> {
    let join = |(row, &cell): (usize, &u64)| mix(mix(cell) ^ grid::exact(data.target(row)));
    cells.iter().enumerate().map(join).collect()
}

/// Some bits are dropped, because `mix` can be undone.
fn name(key: Key) -> u64 {
    mix(key.0) >> 12
}

//! The cells of one grid that the training rows lie in, and whether other rows lie in them too often.
//!
//! If other rows are new, each row of a cell is as likely to be a training row as any other. So
//! chance sets how many cells have rows of both kinds, given how many rows each cell has. That
//! holds however coarse the table is, and whether rows are equal or only their digests are.

use super::chance::log_tail;
use super::grid::CellGrid;
use crate::base::bytes::{ByteReader, ByteWriter, well_formed};
use crate::base::error::ModelError;
use crate::data::Dataset;
use crate::data::survey::{RowDigest, multiplicities};
use crate::math::real::{exp, ln};
use crate::runtime::preprocess::Outcome;
use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::LN_2;

/// Beyond so many rows, only the cells with the lowest digests are kept.
const MOST_ROWS: usize = 1 << 17;
/// A cell with more rows than this has both kinds anyway.
const FULLEST_CELL: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sketch {
    pub grid: CellGrid,
    /// The length of a digest. Where few rows are possible, it is so short that many share each.
    bits: u8,
    /// Cells with a higher digest are left out.
    highest: u32,
    /// One for each row, sorted.
    digests: Vec<u32>,
    /// For each class, its rows, and the cells with two rows of which it has the first.
    classes: Vec<[usize; 2]>,
    rows_per_unit: f64,
}

pub(super) struct Matches {
    pub rows: Vec<usize>,
    pub expected: f64,
    /// The log of an upper limit on the chance that new rows match so often.
    pub log_chance: f64,
}

type Entry = RowDigest<u32>;

impl Sketch {
    pub(super) fn new(grid: CellGrid, cells: &[u64], data: &Dataset, outcome: &Outcome) -> Self {
        let least = data.len().max(1).ilog2() + 5;
        let bits = ((grid.entropy - 4.0) as u32).max(least).min(32) as u8;
        let mut entries = entries(cells, data, bits, u32::MAX);
        let highest = entries.get(MOST_ROWS).map_or(u32::MAX, |it| it.digest.saturating_sub(1));
        entries.retain(|entry| entry.digest <= highest);
        let mut digests: Vec<_> = entries.iter().map(|entry| entry.digest).collect();
        digests.truncate(MOST_ROWS);
        let classes = class_counts(&entries, data, outcome);
        let rows_per_unit = data.len() as f64 / data.units() as f64;
        Self { grid, bits, highest, digests, classes, rows_per_unit }
    }

    fn matching_rows(&self, cells: &[u64]) -> Vec<usize> {
        (0..cells.len()).filter(|&row| self.count(shorten(cells[row], self.bits)) > 0).collect()
    }

    pub(super) fn compare(&self, cells: &[u64], data: &Dataset, outcome: &Outcome) -> Matches {
        let rows = self.matching_rows(cells);
        let entries = entries(cells, data, self.bits, self.highest);
        let (old, new) = (self.digests.len() as f64, entries.len() as f64);
        let repeated: usize = multiplicities(&self.digests).filter(|&count| count > 1).sum();
        let expected = new * repeated as f64 / old.max(1.0);
        if rows.is_empty() {
            return Matches { rows, expected, log_chance: 0.0 };
        }
        let mut log_chances = self.by_class(&entries, data, outcome);
        let share_of_classes = ln(log_chances.len() as f64);
        log_chances.iter_mut().for_each(|chance| *chance += share_of_classes);
        log_chances.push(self.overall(&entries));
        let repeats = repeated > 0 || entries.windows(2).any(|two| two[0].digest == two[1].digest);
        if !repeats {
            log_chances.push(log_tail(rows.len() as f64, &[(old * new, self.chance_of_a_pair())]));
        }
        // Where rows do repeat by chance, a whole group may do so at once.
        let clump = self.rows_per_unit.max(data.len() as f64 / data.units() as f64);
        let least = log_chances.into_iter().fold(0.0, f64::min) / if repeats { clump } else { 1.0 };
        // The three tests share the chance of a false alarm.
        Matches { rows, expected, log_chance: least + ln(3.0) }
    }

    fn count(&self, digest: u32) -> usize {
        let below = self.digests.partition_point(|&other| other < digest);
        self.digests[below..].partition_point(|&other| other == digest)
    }

    fn overall(&self, entries: &[Entry]) -> f64 {
        let (mut cells_by_size, mut mixed) = (vec![0.0; FULLEST_CELL + 1], 0.0);
        let mut add = |size: usize, cells: f64| {
            cells_by_size.get_mut(size).map(|count| *count += cells).is_some()
        };
        multiplicities(&self.digests).for_each(|size| _ = add(size, 1.0));
        for cell in entries.chunk_by(|a, b| a.digest == b.digest) {
            let old = self.count(cell[0].digest);
            add(old, -1.0);
            mixed += f64::from(add(old + cell.len(), 1.0) && old > 0);
        }
        let share = self.digests.len() as f64 / (self.digests.len() + entries.len()) as f64;
        let all_of = |share: f64, size: usize| exp(size as f64 * ln(share));
        let trials = (2..=FULLEST_CELL).filter(|&size| cells_by_size[size] > 0.0).map(|size| {
            (cells_by_size[size], 1.0 - all_of(share, size) - all_of(1.0 - share, size))
        });
        log_tail(mixed, &trials.collect::<Vec<_>>())
    }

    /// Among the cells with two rows, so that others' chance repeats cannot hide a small class's.
    fn by_class(&self, entries: &[Entry], data: &Dataset, outcome: &Outcome) -> Vec<f64> {
        let mut mixed = vec![0.0; outcome.classes()];
        for cell in entries.chunk_by(|a, b| a.digest == b.digest) {
            if cell.len() == 1 && self.count(cell[0].digest) == 1 {
                class(cell[0], data, outcome).into_iter().for_each(|class| mixed[class] += 1.0);
            }
        }
        let (old, new) = (self.digests.len() as f64, entries.len() as f64);
        let counts = self.classes.iter().zip(class_counts(entries, data, outcome));
        let test = |((before, now), mixed): ((&[usize; 2], [usize; 2]), f64)| {
            let [[old_rows, old_pairs], [new_rows, new_pairs]] =
                [*before, now].map(|counts| counts.map(|count| count as f64));
            // A half, unless the class is commoner now and meets the other classes' rows more.
            let across = 2.0 * old * new_rows;
            let chance = (across / (across + old * old_rows + new * new_rows)).max(0.5);
            log_tail(mixed, &[(mixed + old_pairs + new_pairs, chance)])
        };
        counts.zip(mixed).map(test).collect()
    }

    /// For rows of which no two on either side are equal. Half the entropy is left for dependence
    /// between the columns.
    fn chance_of_a_pair(&self) -> f64 {
        let possible = exp(f64::from(self.bits) * LN_2);
        let kept = possible.min(f64::from(self.highest) + 1.0);
        (1.0 / kept + exp(-self.grid.entropy / 2.0 * LN_2) * possible / kept).min(1.0)
    }

    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let sketch = Self {
            grid: CellGrid::read(reader)?,
            bits: reader.u8()?,
            highest: reader.u32()?,
            digests: (0..reader.count()?).map(|_| reader.u32()).collect::<Result<_, _>>()?,
            classes: (0..reader.count()?)
                .map(|_| Ok([reader.count()?, reader.count()?]))
                .collect::<Result<_, ModelError>>()?,
            rows_per_unit: reader.f64()?,
        };
        well_formed((1..=32).contains(&sketch.bits) && sketch.digests.is_sorted()).map(|()| sketch)
    }

    pub(super) fn write<'w>(&self, writer: &'w mut ByteWriter) -> &'w mut ByteWriter {
        self.grid.write(writer).u8(self.bits).u32(self.highest).count(self.digests.len());
        self.digests.iter().for_each(|&digest| _ = writer.u32(digest));
        writer.count(self.classes.len());
        self.classes.as_flattened().iter().for_each(|&count| _ = writer.count(count));
        writer.f64(self.rows_per_unit)
    }
}

fn shorten(cell: u64, bits: u8) -> u32 {
    (cell >> (64 - bits)) as u32
}

/// The rows by their digests. A group's equal rows are not independent, so they count once.
fn entries(cells: &[u64], data: &Dataset, bits: u8, highest: u32) -> Vec<Entry> {
    let mut all = RowDigest::sorted(data, cells.iter().map(|&cell| shorten(cell, bits)));
    all.retain(|entry| entry.digest <= highest);
    all.dedup_by_key(|entry| (entry.digest, entry.unit));
    all
}

fn class(entry: Entry, data: &Dataset, outcome: &Outcome) -> Option<usize> {
    outcome.class_of(data.target(entry.row as usize)).filter(|&class| class < outcome.classes())
}

fn class_counts(entries: &[Entry], data: &Dataset, outcome: &Outcome) -> Vec<[usize; 2]> {
    let mut counts = vec![[0; 2]; outcome.classes()];
    for cell in entries.chunk_by(|a, b| a.digest == b.digest) {
        for (at, &entry) in cell.iter().enumerate() {
            if let Some(class) = class(entry, data, outcome) {
                counts[class][0] += 1;
                counts[class][1] += usize::from(at == 0 && cell.len() == 2);
            }
        }
    }
    counts
}

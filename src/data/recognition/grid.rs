//! Grids that put each row in a cell. Rounding a row seldom moves it out of a coarse cell.

use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::ModelError;
use crate::data::Dataset;
use crate::data::fingerprint::mix;
use crate::data::profile::is_whole;
use crate::data::survey::{multiplicities, quantile, spaced};
use crate::math::real::{ceil, ln};
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Field, Preprocess, Reading};
use alloc::vec::Vec;
use core::f64::consts::LN_2;

/// So many rows and columns are looked at to choose a grid.
const SURVEYED_ROWS: usize = 1024;
const SURVEYED_COLUMNS: usize = 1024;
const MOST_EXACT_COLUMNS: usize = 128;
/// Each further column is another chance for rounding to cross a cell's edge.
const MOST_COARSE_COLUMNS: usize = 32;
/// A coarse grid halves its columns' spreads about so often in all, and each 2 to 8 times.
const HALVINGS: usize = 48;
/// Keeps round numbers off the cells' edges.
const OFFSET: f64 = 0.381_966;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct CellGrid {
    axes: Vec<GridAxis>,
    /// Minus log₂ of the chance that two rows share a cell, were the columns independent.
    pub entropy: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct GridAxis {
    column: usize,
    /// The width of a cell, or 0 for exact values.
    step: f64,
}

impl CellGrid {
    /// An exact grid, and a coarse one if saving the rows again could change their values.
    pub(super) fn fit(data: &Dataset, columns: &[usize], preprocess: &Preprocess) -> Vec<Self> {
        let columns: Vec<_> =
            spaced(columns.len(), SURVEYED_COLUMNS).map(|at| columns[at]).collect();
        let axes = columns.iter().map(|&column| GridAxis { column, step: 0.0 });
        let mut grids = Vec::from([Self::most_telling(data, axes, MOST_EXACT_COLUMNS)]);

        // A spreadsheet respells dates, so the coarse grid does without them.
        let is_date: Vec<_> =
            preprocess.columns().map(|it| it.reading() == Reading::Date).collect();
        let others = columns.iter().copied().filter(|&at| is_date.get(at) != Some(&true));
        let others: Vec<_> = others.collect();
        let may_be_rounded = |&column: &usize| {
            surveyed(data, column).filter_map(Field::number).any(|x| !is_whole(x) || x.abs() > 1e4)
        };
        if !others.is_empty() && (others.len() < columns.len() || others.iter().any(may_be_rounded))
        {
            let halvings = HALVINGS.div_ceil(others.len()).clamp(2, 8);
            let axis = |&column| GridAxis {
                column,
                step: spread(data, column) / f64::from(1 << halvings),
            };
            grids.push(Self::most_telling(data, others.iter().map(axis), MOST_COARSE_COLUMNS));
        }
        grids
    }

    fn most_telling(data: &Dataset, axes: impl Iterator<Item = GridAxis>, most: usize) -> Self {
        let mut ranked: Vec<_> = axes.map(|axis| (axis.entropy(data), axis)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(most);
        ranked.sort_by_key(|(_, axis)| axis.column);
        let entropy = ranked.iter().map(|(entropy, _)| entropy).sum();
        Self { axes: ranked.into_iter().map(|(_, axis)| axis).collect(), entropy }
    }

    /// A digest of each row's cell.
    pub(super) fn cells(&self, data: &Dataset) -> Vec<u64> {
        let cell = |row| {
            let add =
                |digest, axis: &GridAxis| mix(digest ^ axis.place(data.field(row, axis.column)));
            self.axes.iter().filter(|axis| axis.column < data.inputs()).fold(1, add)
        };
        (0..data.len()).map(cell).collect()
    }

    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let axes = (0..reader.count()?)
            .map(|_| Ok(GridAxis { column: reader.count()?, step: reader.f64()? }));
        Ok(Self { axes: axes.collect::<Result<_, ModelError>>()?, entropy: reader.f64()? })
    }

    pub(super) fn write<'w>(&self, writer: &'w mut ByteWriter) -> &'w mut ByteWriter {
        let axis =
            |writer: &'w mut ByteWriter, axis: &GridAxis| writer.count(axis.column).f64(axis.step);
        self.axes.iter().fold(writer.count(self.axes.len()), axis).f64(self.entropy)
    }
}

impl GridAxis {
    fn place(self, field: Field<'_>) -> u64 {
        match field {
            Field::Number(x) if self.step > 0.0 => Key::of_number(ceil(x / self.step + OFFSET)).0,
            _ => exact(field),
        }
    }

    fn entropy(self, data: &Dataset) -> f64 {
        let mut places: Vec<_> = surveyed(data, self.column).map(|it| self.place(it)).collect();
        places.sort_unstable();
        let pairs = |rows: usize| rows * rows.saturating_sub(1) / 2;
        let equal: usize = multiplicities(&places).map(pairs).sum();
        ln((pairs(places.len()) + 1) as f64 / (equal + 1) as f64) / LN_2
    }
}

/// A value's key, which neither 15 digits nor single precision changes.
pub(super) fn exact(field: Field<'_>) -> u64 {
    field.number().map_or_else(|| Key::of(field), |x| Key::of_number(f64::from(x as f32))).0
}

fn surveyed(data: &Dataset, column: usize) -> impl Iterator<Item = Field<'_>> {
    spaced(data.len(), SURVEYED_ROWS).map(move |row| data.field(row, column))
}

/// The width of most of a column's distinct numbers, rounded down to a power of two, or else 0.
fn spread(data: &Dataset, column: usize) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    let mut numbers: Vec<_> = surveyed(data, column).filter_map(Field::number).collect();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    if numbers.is_empty() {
        return 0.0;
    }
    let width = quantile(&numbers, 0.9) - quantile(&numbers, 0.1);
    if width.is_normal() { f64::from_bits(width.to_bits() & EXPONENT) } else { 0.0 }
}

//! A table's cells in the narrowest type that holds them.

use super::cell::{Cell, append};
use crate::base::error::Result;
use crate::runtime::preprocess::{Field, Row};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Cells, row after row, in the narrowest type that holds them all exactly.
#[derive(Clone, Debug)]
pub(super) enum Cells {
    Bytes(Vec<u8>),
    Numbers(Vec<f32>),
    Mixed(Vec<Cell>),
}

impl Default for Cells {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Bytes(values) => values.len(),
            Self::Numbers(values) => values.len(),
            Self::Mixed(values) => values.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Cell {
        match self {
            Self::Bytes(values) => Cell::number(values[index].into()),
            Self::Numbers(values) => Cell::number(values[index].into()),
            Self::Mixed(values) => values[index],
        }
    }

    pub(super) fn row<'a: 'b, 'b>(
        &'a self,
        range: core::ops::Range<usize>,
        texts: &'a [Box<str>],
        buffer: &'b mut Vec<Field<'a>>,
    ) -> Row<'b> {
        match self {
            Self::Bytes(values) => Row::Bytes(&values[range]),
            Self::Numbers(values) => Row::Numbers(&values[range]),
            Self::Mixed(values) => {
                buffer.clear();
                buffer.extend(values[range].iter().map(|cell| cell.field(texts)));
                Row::Fields(buffer)
            }
        }
    }

    /// Appends cells, first widening the type if they need it.
    pub(super) fn extend(&mut self, cells: &[Cell]) -> Result<()> {
        // Unlike `all`, this has no early exit, so it is vectorised.
        let all = |fits: fn(Cell) -> bool| cells.iter().fold(true, |all, &cell| all & fits(cell));
        match self {
            Self::Bytes(values) if all(Cell::is_byte) => {
                append(values, cells.iter().map(|cell| cell.byte()))
            }
            Self::Numbers(values) if all(Cell::is_single) => {
                append(values, cells.iter().map(|cell| cell.value() as f32))
            }
            Self::Mixed(values) => append(values, cells.iter().copied()),
            _ => self.widen().and_then(|()| self.extend(cells)),
        }
    }

    /// Makes the chosen cells missing.
    #[cfg(feature = "io")]
    pub(super) fn blank(&mut self, is_chosen: impl Fn(Cell) -> bool) -> Result<()> {
        let is_number_chosen = |number: f64| is_chosen(Cell::number(number));
        match self {
            Self::Bytes(values) if values.iter().any(|&byte| is_number_chosen(byte.into())) => {
                return self.widen().and_then(|()| self.blank(is_chosen));
            }
            Self::Bytes(_) => {}
            Self::Numbers(values) => {
                let chosen = values.iter_mut().filter(|value| is_number_chosen((**value).into()));
                chosen.for_each(|value| *value = f32::NAN);
            }
            Self::Mixed(cells) => {
                cells
                    .iter_mut()
                    .filter(|cell| is_chosen(**cell))
                    .for_each(|cell| *cell = Cell::MISSING);
            }
        }
        Ok(())
    }

    /// The cells that may be text.
    #[cfg(feature = "io")]
    pub(super) fn cells_mut(&mut self) -> &mut [Cell] {
        if let Self::Mixed(cells) = self { cells } else { &mut [] }
    }

    /// Moves the cells of `later` to the end.
    #[cfg(feature = "io")]
    pub(super) fn append(&mut self, later: &mut Self) -> Result<()> {
        match (&mut *self, &mut *later) {
            (Self::Bytes(values), Self::Bytes(more)) => append(values, more.drain(..)),
            (Self::Numbers(values), Self::Numbers(more)) => append(values, more.drain(..)),
            (Self::Mixed(values), Self::Mixed(more)) => append(values, more.drain(..)),
            _ => {
                if self.cell_size() < later.cell_size() { self.widen() } else { later.widen() }?;
                self.append(later)
            }
        }
    }

    /// The memory that these cells and `later` take together.
    #[cfg(feature = "io")]
    pub(super) fn bytes_with(&self, later: &Self) -> usize {
        (self.len() + later.len()).saturating_mul(self.cell_size().max(later.cell_size()))
    }

    #[cfg(feature = "io")]
    fn cell_size(&self) -> usize {
        match self {
            Self::Bytes(_) => size_of::<u8>(),
            Self::Numbers(_) => size_of::<f32>(),
            Self::Mixed(_) => size_of::<Cell>(),
        }
    }

    /// Changes to the next wider type.
    fn widen(&mut self) -> Result<()> {
        if let Self::Bytes(_) = self {
            *self = self.to_numbers()?;
        } else {
            let mut cells = Vec::new();
            append(&mut cells, (0..self.len()).map(|index| self.get(index)))?;
            *self = Self::Mixed(cells);
        }
        Ok(())
    }

    /// Rounds to `f32`; text becomes NaN.
    pub(super) fn to_numbers(&self) -> Result<Self> {
        let mut numbers = Vec::new();
        append(&mut numbers, (0..self.len()).map(|index| self.get(index).value() as f32))?;
        Ok(Self::Numbers(numbers))
    }

    pub(super) fn select(&self, rows: &[usize], width: usize) -> Self {
        fn gather<T: Copy>(values: &[T], rows: &[usize], width: usize) -> Vec<T> {
            let mut chosen = Vec::with_capacity(rows.len() * width);
            rows.iter().for_each(|row| chosen.extend_from_slice(&values[row * width..][..width]));
            chosen
        }
        match self {
            Self::Bytes(values) => Self::Bytes(gather(values, rows, width)),
            Self::Numbers(values) => Self::Numbers(gather(values, rows, width)),
            Self::Mixed(values) => Self::Mixed(gather(values, rows, width)),
        }
    }
}

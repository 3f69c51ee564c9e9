//! Turns a raw row into a network's input, as a model's stored bytes prescribe.
//!
//! Nothing here allocates or panics. Only correctly rounded IEEE operations are used,
//! in a fixed order, so every host computes the same bits. A device may round a table's numbers
//! differently in the last places; see `paired`. What only a host needs is in `host`.

#![cfg_attr(
    not(feature = "alloc"),
    allow(dead_code, reason = "a device checks some fields, and no more")
)]

pub(crate) mod column;
pub(crate) mod date;
mod dct;
mod gradients;
#[cfg(feature = "alloc")]
mod host;
pub(crate) mod image;
pub(crate) mod key;
mod outcome;
mod paired;
mod pattern;
mod pixels;
pub(crate) mod preamble;
pub(crate) mod ramps;
mod routines;
mod row;
pub(crate) mod signal;
pub(crate) mod sizes;
pub(crate) mod standardiser;
pub(crate) mod table;
#[cfg(all(test, feature = "alloc"))]
mod tests;
pub(crate) mod vocabulary;

pub use column::{Column, Reading};
pub use image::Features;
pub(crate) use outcome::Outcome;
pub(crate) use routines::InputRoutines;
pub use row::{Field, Row};
pub(crate) use sizes::volume;

use crate::base::bytes::ByteReader;
use crate::base::error::{InputError, ModelError};
use image::Image;
use preamble::Preamble;
use table::Table;

/// A checked view of stored preprocessing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preprocess<'a> {
    pub(crate) preamble: Preamble<'a>,
    pub(crate) kind: InputKind<'a>,
    inputs: usize,
    shape: [usize; 3],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum InputKind<'a> {
    Image(Image<'a>),
    Table(Table<'a>),
}

impl<'a> Preprocess<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, ModelError> {
        Self::parse_with(bytes, &InputRoutines::ALL)
    }

    pub(crate) fn parse_with(
        bytes: &'a [u8],
        routines: &InputRoutines,
    ) -> Result<Self, ModelError> {
        let mut reader = ByteReader::new(bytes);
        let (preamble, tag) = match reader.u8()? {
            Preamble::TAG => (Preamble::read(&mut reader)?, reader.u8()?),
            tag => (Preamble::default(), tag),
        };
        let (kind, inputs, shape) = match tag {
            Image::TAG => {
                let image = Image::read(&mut reader, routines.read_signal)?;
                (InputKind::Image(image), volume(image.size)?, image.output_shape())
            }
            Table::TAG => {
                let (table, width) = Table::read(&mut reader, preamble)?;
                (InputKind::Table(table), table.count, [1, 1, width])
            }
            _ => return Err(ModelError::Unsupported),
        };
        reader.finish()?;
        volume(shape)?;
        Ok(Self { preamble, kind, inputs, shape })
    }

    /// How many values a row has.
    pub(crate) fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many features come out.
    pub(crate) fn width(&self) -> usize {
        self.shape.iter().product()
    }

    /// Height, width and channels of the features, the channel varying fastest.
    pub(crate) fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// How many `f32` values of scratch [`apply`](Self::apply) needs.
    pub(crate) fn scratch_len(&self) -> usize {
        match self.kind {
            InputKind::Image(image) => image.scratch_len(),
            InputKind::Table(_) => 0,
        }
    }

    /// Height, width and channels of the input, and its features, if it is an image.
    pub(crate) fn image(&self) -> Option<([usize; 3], Features)> {
        match self.kind {
            InputKind::Image(image) => Some((image.size, image.features())),
            InputKind::Table(_) => None,
        }
    }

    pub(crate) fn signal(&self) -> Option<signal::SignalInput<'a>> {
        match self.kind {
            InputKind::Image(Image { transform: image::Transform::Signal(signal), .. }) => {
                Some(signal)
            }
            _ => None,
        }
    }

    pub(crate) fn table(&self) -> Option<Table<'a>> {
        match self.kind {
            InputKind::Table(table) => Some(table),
            InputKind::Image(_) => None,
        }
    }

    /// What pixels are divided by, if they are the features.
    #[cfg(feature = "alloc")]
    pub(crate) fn raw_divisor(&self) -> Option<f32> {
        let InputKind::Image(image) = self.kind else { return None };
        (image.features() == Features::Raw).then_some(image.divisor)
    }

    /// A table's columns in input order. Images have none.
    pub(crate) fn columns(&self) -> impl Iterator<Item = Column<'a>> + use<'a> {
        self.table().into_iter().flat_map(Table::columns)
    }

    /// Fills the first [`width`](Self::width) values of `out` with finite features.
    pub(crate) fn apply(
        &self,
        row: Row<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        self.apply_with(&InputRoutines::ALL, row, out, scratch)
    }

    pub(crate) fn apply_with(
        &self,
        routines: &InputRoutines,
        row: Row<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        if row.len() != self.inputs {
            return Err(InputError::Length { expected: self.inputs, found: row.len() });
        }
        let needed = self.width();
        let out = out.get_mut(..needed).ok_or(InputError::Scratch { needed })?;
        let needed = self.scratch_len();
        let scratch = scratch.get_mut(..needed).ok_or(InputError::Scratch { needed })?;
        let applied = match &self.kind {
            InputKind::Image(Image { transform: image::Transform::Signal(signal), .. }) => {
                Some((signal.apply)(signal, row, out, scratch))
            }
            InputKind::Image(image) => routines.image.map(|apply| apply(image, row, out, scratch)),
            InputKind::Table(table) => {
                routines.table.map(|apply| apply(table, row, out, routines.dates))
            }
        };
        // Only a model that lists its capabilities wrongly opens without its routine.
        applied.unwrap_or(Err(InputError::Predictor))
    }
}

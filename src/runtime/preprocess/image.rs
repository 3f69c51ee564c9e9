//! Images: a fixed divisor, then fixed features.

use super::dct::Dct;
use super::gradients::Gradients;
use super::pixels::Pixels;
use super::row::{Row, all_finite};
use super::sizes::volume;
use super::standardiser::Standardiser;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::named::named;

named! {
    /// What a network sees of an image. Features are fixed, not learnt, so they cost no complexity.
    #[derive(Default)]
    pub enum Features {
        /// The pixels.
        #[default]
        Raw = (0, "raw"),
        /// The lowest frequencies of each channel's discrete cosine transform.
        Dct = (1, "dct"),
        /// The strength of edges in eight directions, pooled over a coarse grid.
        Gradients = (2, "gradients"),
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Image<'a> {
    /// Height, width and channels.
    pub(crate) size: [usize; 3],
    pub(crate) divisor: f32,
    pub(crate) transform: Transform<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Transform<'a> {
    Raw,
    Dct(Dct<'a>),
    Gradients(Gradients),
}

impl<'a> Image<'a> {
    pub(super) const TAG: u8 = 0;

    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let size = [reader.count()?, reader.count()?, reader.count()?];
        volume(size)?;
        let divisor = reader.f32()?;
        well_formed(divisor.is_finite() && divisor >= 1.0)?;
        let transform = match reader.choice()? {
            Features::Raw => Transform::Raw,
            Features::Dct => Transform::Dct(Dct::read(reader, size)?),
            Features::Gradients => Transform::Gradients(Gradients::read(reader, size)?),
        };
        Ok(Self { size, divisor, transform })
    }

    /// What a channel's values are brought to before any features are taken.
    pub(crate) fn scale(&self, _channel: usize) -> Standardiser {
        Standardiser { centre: 0.0, factor: 1.0 / f64::from(self.divisor) }
    }

    pub(super) fn features(&self) -> Features {
        match self.transform {
            Transform::Raw => Features::Raw,
            Transform::Dct(_) => Features::Dct,
            Transform::Gradients(_) => Features::Gradients,
        }
    }

    pub(super) fn output_shape(&self) -> [usize; 3] {
        match self.transform {
            Transform::Raw => self.size,
            Transform::Dct(dct) => dct.output_shape(self.size),
            Transform::Gradients(gradients) => gradients.output_shape(self.size),
        }
    }

    pub(super) fn scratch_len(&self) -> usize {
        match self.transform {
            Transform::Raw => 0,
            Transform::Dct(dct) => dct.scratch_len(self.size),
            Transform::Gradients(gradients) => gradients.scratch_len(self.size),
        }
    }

    pub(super) fn apply(
        &self,
        row: Row<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let needed = self.scratch_len();
        let scratch = scratch.get_mut(..needed).ok_or(InputError::Scratch { needed })?;
        let pixels = Pixels { row, size: self.size, divisor: self.divisor };
        match self.transform {
            Transform::Raw => return row.load(0, 1, self.divisor, out),
            Transform::Dct(dct) => dct.apply(&pixels, out, scratch)?,
            Transform::Gradients(gradients) => gradients.apply(&pixels, out, scratch)?,
        }
        if all_finite(out) { Ok(()) } else { Err(InputError::Overflow) }
    }
}

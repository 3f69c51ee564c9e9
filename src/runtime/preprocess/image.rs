//! Images, and windows of signals: a fixed divisor, then fixed features.
//!
//! A window is an image with a line for each sample and a pixel for each channel.

use super::dct::Dct;
use super::gradients::Gradients;
use super::pixels::Pixels;
use super::row::{Row, all_finite};
use super::signal::{SignalInput, SignalReader};
use super::sizes::volume;
use super::standardiser::Standardiser;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::named::named;

named! {
    /// What a network sees of an image or a signal. Features are fixed, not learnt, so they cost no complexity.
    #[derive(Default)]
    pub enum Features {
        /// The pixels.
        #[default]
        Raw = (0, "raw"),
        /// The lowest frequencies of each channel's discrete cosine transform.
        Dct = (1, "dct"),
        /// The strength of edges in eight directions, pooled over a coarse grid.
        Gradients = (2, "gradients"),
        /// For windows of samples: whichever of the next two does better on the prior's rows.
        Signal = (3, "signal"),
        /// Each channel's statistics and bands of its spectrum, and the channels' correlations.
        Spectral = (4, "spectral"),
        /// The standardised samples, for convolutions along time.
        Waveform = (5, "waveform"),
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
    Signal(SignalInput<'a>),
}

impl<'a> Image<'a> {
    pub(super) const TAG: u8 = 0;

    pub(super) fn read(
        reader: &mut ByteReader<'a>,
        read_signal: Option<SignalReader>,
    ) -> Result<Self, ModelError> {
        let size = [reader.count()?, reader.count()?, reader.count()?];
        volume(size)?;
        let divisor = reader.f32()?;
        well_formed(divisor.is_finite() && divisor >= 1.0)?;
        let transform = match reader.choice()? {
            Features::Raw => Transform::Raw,
            Features::Dct => Transform::Dct(Dct::read(reader, size)?),
            Features::Gradients => Transform::Gradients(Gradients::read(reader, size)?),
            Features::Signal => return Err(ModelError::Malformed),
            own @ (Features::Spectral | Features::Waveform) => {
                let read = read_signal.ok_or(ModelError::MissingCapability)?;
                Transform::Signal(read(reader, size, own == Features::Spectral)?)
            }
        };
        Ok(Self { size, divisor, transform })
    }

    /// What a channel's values are brought to before any features are taken.
    pub(crate) fn scale(&self, channel: usize) -> Standardiser {
        if let Transform::Signal(signal) = self.transform {
            let [centre, factor] = signal.scales.at(channel).map(f64::from);
            return Standardiser { centre, factor };
        }
        Standardiser { centre: 0.0, factor: 1.0 / f64::from(self.divisor) }
    }

    pub(crate) fn features(&self) -> Features {
        match self.transform {
            Transform::Raw => Features::Raw,
            Transform::Dct(_) => Features::Dct,
            Transform::Gradients(_) => Features::Gradients,
            Transform::Signal(SignalInput { spectrum: Some(_), .. }) => Features::Spectral,
            Transform::Signal(_) => Features::Waveform,
        }
    }

    pub(super) fn output_shape(&self) -> [usize; 3] {
        match self.transform {
            Transform::Raw => self.size,
            Transform::Dct(dct) => dct.output_shape(self.size),
            Transform::Gradients(gradients) => gradients.output_shape(self.size),
            Transform::Signal(signal) => signal.output_shape,
        }
    }

    pub(super) fn scratch_len(&self) -> usize {
        match self.transform {
            Transform::Raw => 0,
            Transform::Dct(dct) => dct.scratch_len(self.size),
            Transform::Gradients(gradients) => gradients.scratch_len(self.size),
            Transform::Signal(signal) => signal.scratch_len(),
        }
    }

    pub(super) fn apply(
        &self,
        row: Row<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let pixels = Pixels { row, size: self.size, divisor: self.divisor };
        match self.transform {
            Transform::Raw => return row.load(0, 1, self.divisor, out),
            Transform::Signal(signal) => return (signal.apply)(&signal, row, out, scratch),
            Transform::Dct(dct) => dct.apply(&pixels, out, scratch)?,
            Transform::Gradients(gradients) => gradients.apply(&pixels, out, scratch)?,
        }
        if all_finite(out) { Ok(()) } else { Err(InputError::Overflow) }
    }
}

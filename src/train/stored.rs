//! The bytes of each type that a training setting can have. They are frozen once released.

use super::objective::{Anchor, Annealing, Objective};
use crate::base::bytes::{ByteReader, ByteWriter, well_formed};
use crate::base::error::ModelError;
use crate::learn::StandardLoss;
use crate::learn::augmentation::Augmentation;
use crate::learn::tape::{GradientRule, Scheme};

pub(super) trait Stored: Copy {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError>;
    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter;
}

/// `type: how to read it, |value, writer| how to write it;`
macro_rules! stored {
    ($($type:ty: $read:expr, |$value:ident, $writer:ident| $write:expr;)*) => {$(
        impl Stored for $type {
            fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
                $read(reader)
            }

            fn write(self, $writer: &mut ByteWriter) -> &mut ByteWriter {
                let $value = self;
                $write
            }
        }
    )*};
}

stored! {
    bool: ByteReader::flag, |value, writer| writer.flag(value);
    f32: ByteReader::f32, |value, writer| writer.f32(value);
    usize: read_size, |value, writer| writer.u64(value as u64);
    f64: ByteReader::f64, |value, writer| writer.f64(value);
    Objective: ByteReader::choice, |value, writer| writer.u8(value as u8);
    Annealing: ByteReader::choice, |value, writer| writer.u8(value as u8);
}

fn read_size(reader: &mut ByteReader) -> Result<usize, ModelError> {
    Ok(usize::try_from(reader.u64()?).unwrap_or(usize::MAX))
}

impl<T: Stored> Stored for Option<T> {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        reader.optional(T::read)
    }

    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        writer.optional(self, |writer, value| value.write(writer))
    }
}

impl Stored for StandardLoss {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(match reader.u8()? {
            0 => Self::ZeroOne,
            1 => Self::Linear,
            2 => Self::CrossEntropy,
            3 => Self::Squared { precision: reader.f32()? },
            _ => return Err(ModelError::Malformed),
        })
    }

    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        match self {
            Self::ZeroOne => writer.u8(0),
            Self::Linear => writer.u8(1),
            Self::CrossEntropy => writer.u8(2),
            Self::Squared { precision } => writer.u8(3).f32(precision),
        }
    }
}

impl Stored for Scheme {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            aggregates: reader.flag()?,
            sampling: reader.choice()?,
            rule: match reader.u8()? {
                0 => GradientRule::Pathwise,
                1 => GradientRule::WeightScores,
                2 => GradientRule::SignScores { baseline: reader.flag()?, summed: reader.flag()? },
                3 => GradientRule::Exact,
                4 => GradientRule::Tree { is_exact: reader.flag()? },
                _ => return Err(ModelError::Malformed),
            },
        })
    }

    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        writer.flag(self.aggregates).u8(self.sampling as u8);
        match self.rule {
            GradientRule::Pathwise => writer.u8(0),
            GradientRule::WeightScores => writer.u8(1),
            GradientRule::SignScores { baseline, summed } => {
                writer.u8(2).flag(baseline).flag(summed)
            }
            GradientRule::Exact => writer.u8(3),
            GradientRule::Tree { is_exact } => writer.u8(4).flag(is_exact),
        }
    }
}

impl Stored for Augmentation {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let [shift, rotation, zoom] = [reader.f32()?, reader.f32()?, reader.f32()?];
        well_formed((0.0..=1e6).contains(&shift) && rotation.abs() <= 4.0 && zoom.abs() < 1.0)?;
        Ok(Self { shift, rotation, zoom, mirrors: reader.flag()? })
    }

    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        writer.f32(self.shift).f32(self.rotation).f32(self.zoom).flag(self.mirrors)
    }
}

impl Stored for Anchor {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(match reader.u8()? {
            0 => Self::Start,
            1 => Self::LengthScale(reader.f32()?),
            2 => Self::WeightDecay(reader.f32()?),
            _ => return Err(ModelError::Malformed),
        })
    }

    fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        match self {
            Self::Start => writer.u8(0),
            Self::LengthScale(scale) => writer.u8(1).f32(scale),
            Self::WeightDecay(decay) => writer.u8(2).f32(decay),
        }
    }
}

//! What the columns of an assessed model mean. They are the outputs of another tool's model.

use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Assessed {
    /// One column, which is larger for one of two classes.
    Score {
        positive: usize,
        /// Where the other model's answer changes, unless a decision rule says otherwise.
        threshold: f64,
        is_probability: bool,
    },
    /// A probability for each class.
    Probabilities,
    /// The predicted label.
    Label,
    /// The predicted number, and perhaps its deviation.
    Value,
}

impl Assessed {
    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(match reader.u8()? {
            0 => {
                let (positive, threshold) = (reader.count()?, reader.f64()?);
                well_formed(positive < 2 && threshold.is_finite())?;
                Self::Score { positive, threshold, is_probability: reader.flag()? }
            }
            1 => Self::Probabilities,
            2 => Self::Label,
            3 => Self::Value,
            _ => return Err(ModelError::Unsupported),
        })
    }

    pub(crate) fn fits(self, columns: usize, classes: usize) -> bool {
        match self {
            Self::Score { .. } => columns == 1 && classes == 2,
            Self::Probabilities => columns == classes && classes > 1,
            Self::Label => columns == 1 && classes > 1,
            Self::Value => matches!(columns, 1 | 2) && classes == 0,
        }
    }
}

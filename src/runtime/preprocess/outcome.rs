//! What a model predicts, in the user's own terms.

use super::key::Matching;
use super::vocabulary::Vocabulary;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

pub(super) const CLASSES: u8 = 0;
pub(super) const POSITIVE: u8 = 1;
pub(super) const QUANTITY: u8 = 2;
/// Added to the tag if letter case tells labels apart.
pub(super) const EXACT: u8 = 0x80;

/// A checked view of the stored target: its name, and its labels or its scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome<'a> {
    pub(super) name: &'a str,
    pub(super) kind: Task<'a>,
    pub(super) matching: Matching,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task<'a> {
    Classes(Vocabulary<'a>),
    /// These labels are class 1, and all others class 0.
    Positive(Vocabulary<'a>),
    Quantity {
        shift: f64,
        scale: f64,
        range: [f64; 2],
    },
}

impl<'a> Outcome<'a> {
    /// The [`range`](Self::range) of a target for which the user gave none.
    pub(crate) const ANY_NUMBER: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let mut reader = ByteReader::new(bytes);
        let name = reader.text()?;
        let tag = reader.u8()?;
        let matching = Matching::exact_if(tag & EXACT != 0);
        let kind = match tag & !EXACT {
            tag @ (CLASSES | POSITIVE) => {
                let labels = Vocabulary::read(&mut reader)?;
                labels.check()?;
                well_formed(labels.len() > usize::from(tag == CLASSES))?;
                if tag == CLASSES { Task::Classes(labels) } else { Task::Positive(labels) }
            }
            QUANTITY => {
                let (shift, scale) = (reader.f64()?, reader.f64()?);
                well_formed(shift.is_finite() && scale.is_finite() && scale > 0.0)?;
                let range = match reader.rest() {
                    [] => Self::ANY_NUMBER,
                    _ => [reader.f64()?, reader.f64()?],
                };
                well_formed(range[0] < range[1])?;
                Task::Quantity { shift, scale, range }
            }
            _ => return Err(ModelError::Unsupported),
        };
        reader.finish()?;
        Ok(Self { name, kind, matching })
    }

    /// The number of classes; 0 for regression.
    pub(crate) fn classes(&self) -> usize {
        match self.kind {
            Task::Classes(labels) => labels.len(),
            Task::Positive(_) => 2,
            Task::Quantity { .. } => 0,
        }
    }

    pub(crate) fn label(&self, class: usize) -> Option<&'a str> {
        match self.kind {
            Task::Classes(labels) => labels.name(class),
            Task::Positive(_) => ["0", "1"].get(class).copied(),
            Task::Quantity { .. } => None,
        }
    }

    /// In regression, the target is `shift + scale * output`.
    pub(crate) fn shift(&self) -> f64 {
        if let Task::Quantity { shift, .. } = self.kind { shift } else { 0.0 }
    }

    /// See [`shift`](Self::shift).
    pub(crate) fn scale(&self) -> f64 {
        if let Task::Quantity { scale, .. } = self.kind { scale } else { 1.0 }
    }

    /// The least and the most that a target can be.
    pub(crate) fn range(&self) -> [f64; 2] {
        if let Task::Quantity { range, .. } = self.kind { range } else { Self::ANY_NUMBER }
    }

    /// The nearest number in the [`range`](Self::range).
    pub(crate) fn confine(&self, number: f64) -> f64 {
        match self.range() {
            [least, _] if number < least => least,
            [_, most] if number > most => most,
            _ => number,
        }
    }
}

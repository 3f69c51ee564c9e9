//! What a model predicts, in the user's own terms.

#[cfg(feature = "alloc")]
use super::Field;
#[cfg(feature = "alloc")]
use super::key::Key;
use super::vocabulary::Vocabulary;
#[cfg(feature = "alloc")]
use crate::base::bytes::Writer;
use crate::base::bytes::{Reader, well_formed};
use crate::base::error::ModelError;
#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};

const CLASSES: u8 = 0;
const POSITIVE: u8 = 1;
const QUANTITY: u8 = 2;

/// A checked view of the stored target: its name, and its labels or its scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome<'a> {
    #[cfg_attr(
        not(feature = "alloc"),
        allow(dead_code, reason = "a device checks it, and no more")
    )]
    name: &'a str,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Classes(Vocabulary<'a>),
    /// These labels are class 1, and all others class 0.
    #[cfg_attr(
        not(feature = "alloc"),
        allow(dead_code, reason = "a device checks it, and no more")
    )]
    Positive(Vocabulary<'a>),
    Quantity {
        shift: f64,
        scale: f64,
    },
}

impl<'a> Outcome<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let mut reader = Reader::new(bytes);
        let name = reader.text()?;
        let kind = match reader.u8()? {
            tag @ (CLASSES | POSITIVE) => {
                let labels = Vocabulary::read(&mut reader)?;
                labels.check()?;
                well_formed(labels.len() > usize::from(tag == CLASSES))?;
                if tag == CLASSES { Kind::Classes(labels) } else { Kind::Positive(labels) }
            }
            QUANTITY => {
                let (shift, scale) = (reader.f64()?, reader.f64()?);
                well_formed(shift.is_finite() && scale.is_finite() && scale > 0.0)?;
                Kind::Quantity { shift, scale }
            }
            _ => return Err(ModelError::Malformed),
        };
        reader.finish()?;
        Ok(Self { name, kind })
    }

    /// The target column's name; empty if it had none.
    #[cfg(feature = "alloc")]
    pub(crate) fn name(&self) -> &'a str {
        self.name
    }

    /// The number of classes; 0 for regression.
    pub(crate) fn classes(&self) -> usize {
        match self.kind {
            Kind::Classes(labels) => labels.len(),
            Kind::Positive(_) => 2,
            Kind::Quantity { .. } => 0,
        }
    }

    pub(crate) fn label(&self, class: usize) -> Option<&'a str> {
        match self.kind {
            Kind::Classes(labels) => labels.name(class),
            Kind::Positive(_) => ["0", "1"].get(class).copied(),
            Kind::Quantity { .. } => None,
        }
    }

    /// The labels that make up class 1, if the task was made binary by listing them.
    #[cfg(feature = "alloc")]
    pub(crate) fn positive(&self) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        match self.kind {
            Kind::Positive(labels) => Some(labels.names()),
            Kind::Classes(_) | Kind::Quantity { .. } => None,
        }
    }

    /// The class of a target; `None` if it is missing or the model has no such class.
    #[cfg(feature = "alloc")]
    pub(crate) fn class_of(&self, target: Field<'_>) -> Option<usize> {
        let key = Key::of(target);
        match self.kind {
            Kind::Classes(labels) => labels.find(key),
            Kind::Positive(_) if key.is_missing_label() => None,
            Kind::Positive(labels) => Some(labels.find(key).is_some().into()),
            Kind::Quantity { .. } => None,
        }
    }

    /// In regression, the target is `shift + scale * output`.
    pub(crate) fn shift(&self) -> f64 {
        if let Kind::Quantity { shift, .. } = self.kind { shift } else { 0.0 }
    }

    /// See [`shift`](Self::shift).
    pub(crate) fn scale(&self) -> f64 {
        if let Kind::Quantity { scale, .. } = self.kind { scale } else { 1.0 }
    }
}

#[cfg(feature = "alloc")]
impl Outcome<'_> {
    pub(crate) fn write_classes(name: &str, labels: &[(String, Key)]) -> Vec<u8> {
        Self::write_labels(name, CLASSES, labels)
    }

    pub(crate) fn write_positive(name: &str, labels: &[(String, Key)]) -> Vec<u8> {
        Self::write_labels(name, POSITIVE, labels)
    }

    pub(crate) fn write_quantity(name: &str, shift: f64, scale: f64) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.text(name).u8(QUANTITY).f64(shift).f64(scale);
        writer.finish()
    }

    fn write_labels(name: &str, tag: u8, labels: &[(String, Key)]) -> Vec<u8> {
        let mut writer = Writer::default();
        Vocabulary::write(writer.text(name).u8(tag), labels);
        writer.finish()
    }
}

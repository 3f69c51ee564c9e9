//! Reading a node's record.

use crate::base::bytes::ByteReader;
use crate::base::error::ModelError;
use crate::runtime::graph::ops::Attributes;
use crate::runtime::graph::{Op, Shape, Value};

/// The result, two operands, the activation and the operation's code come before its attributes.
pub(super) const ATTRIBUTES_OFFSET: usize = (4 * 4 + 2) + 2 * 4 + 1 + 1;

/// Whether `op` is all that its record says, so that no later release's attribute goes unheeded.
pub(super) fn is_understood(record: &[u8], op: &Op) -> bool {
    let (stored, own) = (record.get(ATTRIBUTES_OFFSET..).unwrap_or_default(), op.encode());
    let (words, rest) = stored.as_chunks();
    let agrees =
        |(at, &word)| u32::from_le_bytes(word) == own.0.get(at).map_or(0, |own: &u32| *own);
    rest.is_empty() && words.iter().enumerate().all(agrees)
}

/// The result comes first, so that a later node reads its operands without decoding them whole.
pub(super) fn read_value(id: usize, record: &mut ByteReader) -> Result<Value, ModelError> {
    let shape = Shape::from([record.count()?, record.count()?, record.count()?]);
    Ok(Value {
        id,
        shape,
        offset: record.count()?,
        drawn: record.flag()?,
        is_learnt: record.flag()?,
    })
}

/// Reads the end of a record. A code that this release lacks is a later release's.
pub(super) fn read_op(record: &mut ByteReader) -> Result<Op, ModelError> {
    let kind = record.choice().map_err(|_| ModelError::Unsupported)?;
    let mut attributes = Attributes::default();
    attributes.0.iter_mut().for_each(|word| *word = record.u32().unwrap_or(0));
    Op::decode(kind, &attributes).ok_or(ModelError::Unsupported)
}

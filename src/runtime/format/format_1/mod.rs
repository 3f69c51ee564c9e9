//! Format 1, which is frozen: its sections have a fixed order, and its windows are square.
//!
//! Such a file is read in place. It is written only to export it, or to take its digests.

#[cfg(feature = "alloc")]
pub(super) mod write;

use super::parts::{Parts, Records};
use crate::base::bytes::{ByteReader, Sections};
use crate::base::error::ModelError;
use crate::runtime::graph::ops::{
    Activate, Add, Concatenate, Convolution, Dense, MaxPool, MeanPool, Multiply,
};
use crate::runtime::graph::{Axis, Op, Shape, Value, Weights, Window};

const LIKELIHOOD_LEN: usize = 5;
const NODE_LEN: usize = 45;
const CERTIFICATE_LEN: usize = 122;

/// The parts of a plan, and the history of training.
pub(super) fn read_parts(mut plan: ByteReader<'_>) -> Result<(Parts<'_>, &[u8]), ModelError> {
    let history;
    let parts = Parts {
        preprocess: plan.section()?,
        outcome: plan.section()?,
        likelihood: plan.raw(LIKELIHOOD_LEN)?,
        nodes: Records::new(NODE_LEN, plan.section()?)?,
        posterior: plan.section()?,
        prior: plan.section()?,
        certificates: plan.section()?,
        certificate_len: Some(CERTIFICATE_LEN),
        provenance: plan.section()?,
        sections: Sections::default(),
        tensors: {
            history = plan.section()?;
            plan.section().map(|_| plan.rest())?
        },
    };
    Ok((parts, history))
}

/// Format 1 marks every value after a layer as random, even if the layer is fixed.
pub(super) fn read_value(id: usize, record: &mut ByteReader) -> Result<Value, ModelError> {
    let shape = Shape::from([record.count()?, record.count()?, record.count()?]);
    let (offset, drawn) = (record.count()?, record.flag()?);
    Ok(Value { id, shape, offset, drawn, is_learnt: drawn })
}

/// Reads the end of the record of a node whose result has so many channels.
pub(super) fn read_op(record: &mut ByteReader, units: usize) -> Result<Op, ModelError> {
    let (kind, variety, biased, rate) = (record.u8()?, record.u8()?, record.flag()?, record.u32()?);
    let (size, stride, padding) = (record.count()?, record.count()?, record.count()?);
    let window = Window::square(Axis { size, stride, padding: [padding; 2] });
    Ok(match (kind, variety) {
        (0, family) => {
            let weights =
                Weights::from_words([family.into(), rate]).ok_or(ModelError::Malformed)?;
            let filters = Dense { units, weights, biased };
            if size == 0 { filters.into() } else { Convolution { filters, window }.into() }
        }
        (1, 0) => MaxPool(window).into(),
        (1, 1) => MeanPool(window).into(),
        (2, _) => Activate.into(),
        (3, _) => Add.into(),
        (4, _) => Multiply.into(),
        (5, _) => Concatenate.into(),
        _ => return Err(ModelError::Malformed),
    })
}

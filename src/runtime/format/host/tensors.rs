//! Laying out the tensors that follow the plan.

use crate::base::bytes::ByteWriter;
use crate::runtime::format::table::RECORD_LEN;
use crate::runtime::graph::{Node, Parameters, Values};
use alloc::vec::Vec;

pub(super) struct Tensors {
    /// The tables of the posterior and the prior.
    pub tables: [Vec<u8>; 2],
    /// Tensors of bytes come last, so that every float is aligned.
    pub data: Vec<u8>,
}

impl Tensors {
    pub(super) fn of(distributions: [&[Parameters]; 2], nodes: &[Node]) -> Self {
        let all = distributions.into_iter().flatten().flat_map(Parameters::tensors);
        let floats = all.map(|values| if let Values::Int8(..) = values { 1 } else { values.len() });
        let bytes_start = size_of::<f32>() * floats.sum::<usize>();
        let (mut floats, mut bytes) = (Vec::<u8>::new(), Vec::<u8>::new());
        let tables = distributions.map(|layers| {
            let mut table = ByteWriter::default();
            for (node, layer) in nodes.iter().zip(layers) {
                if node.parameters().is_none() {
                    table.raw(&[0; RECORD_LEN]);
                    continue;
                }
                for values in layer.tensors() {
                    if let Values::Int8(levels, step) = values {
                        table.flag(true).f32(step).count(bytes_start + bytes.len());
                        bytes.extend(levels);
                        // This copy of the step is for readers of the header.
                        floats.extend(step.to_le_bytes());
                    } else {
                        table.flag(false).f32(1.0).count(floats.len());
                        floats.extend(values.iter().flat_map(f32::to_le_bytes));
                    }
                    table.count(values.len());
                }
            }
            table.finish()
        });
        floats.append(&mut bytes);
        Self { tables, data: floats }
    }
}

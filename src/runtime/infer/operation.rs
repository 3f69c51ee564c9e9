//! Finding a node's operands among the values of a pass.

use super::Lanes;
use crate::base::slices::{part, take};
use crate::runtime::graph::ops::Call;
use crate::runtime::graph::{Node, Parameters, Value};

/// A node's operands and the place of its result, among all the values of a pass.
pub(crate) struct Operands<'a> {
    pub input: &'a [f32],
    pub other: &'a [f32],
    pub output: &'a mut [f32],
}

impl<'a> Operands<'a> {
    pub(crate) fn new(lanes: Lanes, node: &Node, mut values: &'a mut [f32]) -> Self {
        let rows = lanes.rows();
        let earlier = &*take(&mut values, node.output.offset * rows);
        let operand = |value: Value| part(earlier, value.offset * rows, value.len() * rows);
        let output = take(&mut values, node.output.len() * rows);
        Self { input: operand(node.input), other: operand(node.other), output }
    }
}

/// What any operation but a layer is given.
pub(crate) fn call<'a>(
    lanes: Lanes,
    node: &Node,
    [input, other]: [&'a [f32]; 2],
    parameters: &'a Parameters<'a>,
) -> Call<'a> {
    let (input_shape, patches) = (node.input.shape, node.patches());
    Call { isa: lanes.isa, rows: lanes.rows(), input, other, input_shape, patches, parameters }
}

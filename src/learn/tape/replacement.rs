//! A caller's operation in the place of a built-in one.
//!
//! The tape keeps values `[feature][row]`, and the operation takes one row at a time.

use crate::learn::differentiable::Differentiable;
use crate::math::kernel::BLOCK;
use crate::runtime::graph::Node;
use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

pub(super) struct CustomOperation {
    operation: Box<dyn Differentiable>,
    /// One row of each.
    input: Vec<f32>,
    output: Vec<f32>,
    input_gradient: Vec<f32>,
    output_gradient: Vec<f32>,
}

impl CustomOperation {
    /// Whether the node has one operand and no weights, as a [`Differentiable`] has.
    pub(super) fn suits(node: &Node) -> bool {
        node.parameters().is_none() && node.op.operands() == 1
    }

    pub(super) fn new(operation: Box<dyn Differentiable>, node: &Node) -> Self {
        let (inputs, outputs) = (node.input.len(), node.output.len());
        let [input, output, input_gradient, output_gradient] =
            [inputs, outputs, inputs, outputs].map(|len| vec![0.0; len]);
        Self { operation, input, output, input_gradient, output_gradient }
    }

    /// The lanes past `rows` hold no row, so the operation does not see them.
    pub(super) fn forward(&mut self, rows: usize, input: &[f32], output: &mut [f32]) {
        output.fill(0.0);
        for row in 0..rows {
            read(input, row, &mut self.input);
            self.operation.forward(&self.input, &mut self.output);
            add(&self.output, row, output);
        }
    }

    /// Adds to `input_gradient`.
    pub(super) fn backward(
        &mut self,
        rows: usize,
        [input, output, output_gradient]: [&[f32]; 3],
        input_gradient: &mut [f32],
    ) {
        for row in 0..rows {
            read(input, row, &mut self.input);
            read(output, row, &mut self.output);
            read(output_gradient, row, &mut self.output_gradient);
            self.input_gradient.fill(0.0);
            self.operation.backward(
                &self.input,
                &self.output,
                &self.output_gradient,
                &mut self.input_gradient,
            );
            add(&self.input_gradient, row, input_gradient);
        }
    }
}

fn read(block: &[f32], row: usize, values: &mut [f32]) {
    values.iter_mut().zip(block.chunks_exact(BLOCK)).for_each(|(value, line)| *value = line[row]);
}

fn add(values: &[f32], row: usize, block: &mut [f32]) {
    block.chunks_exact_mut(BLOCK).zip(values).for_each(|(line, value)| line[row] += value);
}

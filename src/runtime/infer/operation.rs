//! The operations without weights, and their derivatives.

use super::Lanes;
use crate::base::slices::{copy, part, pieces, pieces_mut, take};
use crate::math::kernel::elementwise;
use crate::math::simd::Simd;
use crate::runtime::graph::{Node, Op, Pooling, Value};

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

/// Runs any node but a linear one, up to its activation.
#[inline(never)]
pub(crate) fn forward(lanes: Lanes, node: &Node, operands: Operands) {
    let Operands { input, other, mut output } = operands;
    let isa = lanes.isa;
    match node.op {
        Op::Linear(_) => {}
        Op::Activate => copy(input, output),
        Op::Add => elementwise!(isa, |s| (a = input, b = other) -> (_ = output) [a + b]),
        Op::Multiply => elementwise!(isa, |s| (a = input, b = other) -> (_ = output) [a * b]),
        Op::Concatenate => {
            copy(input, take(&mut output, input.len()));
            copy(other, output);
        }
        Op::Pool(pooling, window) => {
            let pixel_len = node.input.shape.channels * lanes.rows();
            let share = 1.0 / (window.size * window.size) as f32;
            for (position, pooled) in pieces_mut(output, pixel_len).enumerate() {
                pooled.fill(if pooling == Pooling::Max { f32::MIN } else { 0.0 });
                for run in node.patches().runs(position) {
                    let line = part(input, run.in_input * lanes.rows(), run.len * lanes.rows());
                    for pixel in pieces(line, pixel_len) {
                        match pooling {
                            // The product keeps a NaN, which `max` alone would drop.
                            Pooling::Max => elementwise!(isa, |s| (a = pixel) -> (top = pooled) [
                                s.mul_add(a, s.splat(0.0), s.max(a, top))
                            ]),
                            Pooling::Mean => elementwise!(isa, |s| (a = pixel) -> (sum = pooled) [
                                s.mul_add(a, s.splat(share), sum)
                            ]),
                        }
                    }
                }
            }
        }
    }
}

/// Adds the gradient at one operand of such a node: the second if `is_other`. `values` are those
/// of the forward pass, and `gradient` is that at the node's result, before its activation.
#[cfg(feature = "alloc")]
pub(crate) fn backward(
    lanes: Lanes,
    node: &Node,
    values: &Operands,
    gradient: &mut [f32],
    is_other: bool,
    into: &mut [f32],
) {
    let isa = lanes.isa;
    let add = |gradient: &[f32], share: f32, into: &mut [f32]| {
        elementwise!(isa, |s| (d = gradient) -> (sum = into) [s.mul_add(d, s.splat(share), sum)]);
    };
    match node.op {
        Op::Linear(_) => {}
        Op::Activate | Op::Add => add(gradient, 1.0, into),
        Op::Multiply => {
            let factor = if is_other { values.input } else { values.other };
            elementwise!(isa, |s| (d = gradient, a = factor) -> (sum = into) [s.mul_add(d, a, sum)]);
        }
        Op::Concatenate => {
            add(
                part(gradient, if is_other { values.input.len() } else { 0 }, into.len()),
                1.0,
                into,
            );
        }
        Op::Pool(pooling, window) => {
            let pixel_len = node.input.shape.channels * lanes.rows();
            let share = 1.0 / (window.size * window.size) as f32;
            let results = pieces(values.output, pixel_len).zip(pieces_mut(gradient, pixel_len));
            for (position, (pooled, gradient)) in results.enumerate() {
                for run in node.patches().runs(position) {
                    let line = run.in_input * lanes.rows()..(run.in_input + run.len) * lanes.rows();
                    let pixels = pieces(&values.input[line.clone()], pixel_len);
                    for (pixel, into) in pixels.zip(pieces_mut(&mut into[line], pixel_len)) {
                        match pooling {
                            Pooling::Mean => add(gradient, share, into),
                            // The first of the largest takes the gradient, and leaves none for a tie.
                            Pooling::Max => elementwise!(isa, |s| (a = pixel, top = pooled)
                                -> (sum = into, left = gradient) {
                                let taken = s.select(s.lt(a, top), s.splat(0.0), left);
                                [sum + taken, left - taken]
                            }),
                        }
                    }
                }
            }
        }
    }
}

//! `W·a + b` on every patch, with one `W` for all rows.

pub(crate) use super::matrix::{Affine, WeightCache};
use super::{Lanes, platform};
use crate::base::slices::{copy, part, part_mut, pieces_mut, take};
use crate::runtime::graph::{Node, Patches};

impl Affine<'_> {
    pub(crate) fn scratch_len(lanes: Lanes, node: &Node) -> usize {
        let (patches, rows) = (node.patches(), lanes.rows());
        let gathered = if patches.is_whole_input() { 0 } else { rows * patches.len() };
        gathered + platform::product_scratch_len(lanes, node)
    }

    pub(crate) fn apply(
        &self,
        lanes: Lanes,
        node: &Node,
        input: &[f32],
        output: &mut [f32],
        mut scratch: &mut [f32],
    ) {
        let patches = node.patches();
        if patches.is_whole_input() {
            return platform::multiply(self, lanes, input, output, scratch);
        } else if platform::try_convolve(self, lanes, &patches, input, output) {
            return;
        }
        let patch = take(&mut scratch, patches.len() * lanes.rows());
        let outputs = pieces_mut(output, node.output.shape.channels * lanes.rows());
        for (position, output) in outputs.enumerate() {
            gather(lanes.rows(), &patches, position, input, patch);
            platform::multiply(self, lanes, patch, output, scratch);
        }
    }
}

/// Copies the patch at `position` out of the input.
pub(crate) fn gather(
    rows: usize,
    patches: &Patches,
    position: usize,
    input: &[f32],
    patch: &mut [f32],
) {
    // A device saves the code that would ask.
    if !cfg!(feature = "alloc") || patches.is_padded(position) {
        patch.fill(0.0);
    }
    for run in patches.runs(position) {
        let len = run.len * rows;
        copy(part(input, run.in_input * rows, len), part_mut(patch, run.in_patch * rows, len));
    }
}

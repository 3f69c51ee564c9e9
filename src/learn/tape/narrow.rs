//! A layer's products with its weights, in 16-bit integers.

use crate::base::slices::take;
use crate::math::kernel::narrow::{self, MOST_TERMS, Narrow};
use crate::math::kernel::tuning::{FEWEST_NARROW, SPARSE_AGAINST_NARROW};
use crate::math::kernel::{BLOCK, Line};
use crate::math::simd::Isa;
use crate::runtime::graph::Values;
use crate::runtime::infer::layer::LayerPass;
use crate::runtime::infer::{by_input, convolve};

/// A layer's means, rounded once a step.
#[derive(Clone, Copy)]
pub(super) struct NarrowWeights<'a> {
    step: f32,
    /// The longest sum that they enter.
    terms: usize,
    /// Neighbouring inputs paired, for the forward pass.
    across: &'a [f32],
    /// Neighbouring units paired, for the gradient at the input. Empty if nothing needs that.
    pub down: &'a [f32],
}

/// Whether a layer's products are large enough, and all with its means.
pub(super) fn is_large(layer: &LayerPass) -> bool {
    layer.uses_means() && layer.linear.units.min(layer.node.patches().len()) >= FEWEST_NARROW
}

fn terms(layer: &LayerPass) -> usize {
    layer.linear.units.max(layer.node.patches().len()).next_multiple_of(2)
}

/// The lengths of the stored step and of the two paired matrices.
fn lengths(layer: &LayerPass) -> [usize; 3] {
    let (units, fan_in) = (layer.linear.units, layer.node.patches().len());
    let down = if layer.node.input.is_learnt { units.div_ceil(2) * fan_in } else { 0 };
    [1, units * fan_in.div_ceil(2), down]
}

/// The room that [`write`] fills: none if the layer is better off with floats.
pub(super) fn len(layer: &LayerPass) -> usize {
    let pays = is_large(layer) && terms(layer) <= MOST_TERMS && narrow::is_fast(layer.lanes.isa);
    if pays { lengths(layer).iter().sum() } else { 0 }
}

pub(super) fn scratch_len(layer: &LayerPass) -> usize {
    layer.node.input.len().max(layer.linear.units).div_ceil(2) * BLOCK
}

pub(super) fn write(layer: &LayerPass, weights: &[f32], mut room: &mut [f32]) {
    let (isa, fan_in) = (layer.lanes.isa, layer.node.patches().len());
    let [step, across, down] = lengths(layer).map(|len| take(&mut room, len));
    step[0] = narrow::step(narrow::peak(isa, weights), terms(layer));
    narrow::pair_across(isa, weights, fan_in, step[0], across);
    narrow::pair_down(isa, weights, fan_in, step[0], down);
}

/// Whether skipping the input's zeros is faster still.
pub(super) fn is_sparse(layer: &LayerPass, input: &[f32]) -> bool {
    layer.goes_by_input()
        && by_input::share_not_zero(layer.lanes.isa, input) < SPARSE_AGAINST_NARROW
}

impl<'a> NarrowWeights<'a> {
    /// What [`write`] left in `room`, unless that is empty.
    pub(super) fn read(layer: &LayerPass, room: &'a [f32]) -> Option<Self> {
        let (&step, matrices) = room.split_first()?;
        let (across, down) = matrices.split_at(lengths(layer)[1]);
        Some(Self { step, terms: terms(layer), across, down })
    }

    /// Each row's step for a block that these weights multiply, and that of the products.
    pub(super) fn steps(&self, isa: Isa, block: &[f32]) -> [Line; 2] {
        let mut steps = narrow::peaks(isa, block);
        narrow::to_steps(&mut steps, self.terms);
        [steps, steps.map(|step| step * self.step)]
    }

    /// As [`LayerPass::apply_means`].
    pub(super) fn apply(
        &self,
        layer: &LayerPass,
        input: &[f32],
        out: &mut [f32],
        scratch: &mut [f32],
    ) {
        let (isa, patches) = (layer.lanes.isa, layer.node.patches());
        // A pair must not reach from one pixel into the next.
        let has_pairs =
            patches.is_whole_input() || layer.node.input.shape.channels.is_multiple_of(2);
        let biases = match layer.parameters.bias.mean {
            Values::Native(biases) if has_pairs && !is_sparse(layer, input) => biases,
            _ => return layer.apply_means(input, out, scratch),
        };
        let [input_steps, steps] = &self.steps(isa, input);
        narrow::pair_features(isa, input, input_steps, scratch);
        convolve(isa, (Narrow { steps }, 2), &patches, (self.across, biases), scratch, out);
    }
}

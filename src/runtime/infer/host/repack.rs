//! Which layers go [by input](super::by_input), and laying their weights out for it.

use super::by_input::stride;
use super::platform::PANEL_ROWS;
use crate::math::kernel::{BLOCK, is_wide, transpose};
use crate::runtime::graph::Values;
use crate::runtime::infer::layer::{Draw, LayerPass};

/// With fewer inputs, transposing the outputs costs more than skipping can save.
const FEWEST_INPUTS: usize = 32;

impl LayerPass<'_> {
    /// Whether all rows of a block multiply by the means of its weights, and by nothing drawn.
    pub(crate) fn uses_means(&self) -> bool {
        match self.draw {
            Draw::Outputs | Draw::Inputs => true,
            Draw::Weights => false,
            Draw::None => !self.linear.weights.has_spread(),
        }
    }

    /// Whether it is such a layer, dense and large enough.
    pub(crate) fn goes_by_input(&self) -> bool {
        let patches = self.node.patches();
        let is_large = is_wide(self.lanes.isa, self.linear.units) && patches.len() >= FEWEST_INPUTS;
        self.uses_means() && patches.is_whole_input() && is_large && self.lanes.rows() == BLOCK
    }

    /// The room for its weights by input: none unless it [goes by input](Self::goes_by_input).
    pub(crate) fn by_input_len(&self) -> usize {
        let line = stride(self.lanes.isa, self.linear.units);
        let len = if self.goes_by_input() { self.node.patches().len() * line } else { 0 };
        len.next_multiple_of(BLOCK)
    }

    /// Fills that room, and returns it as the layer's cache takes it.
    pub(crate) fn write_by_input<'w>(
        &self,
        weights: &'w mut [f32],
        scratch: &mut [f32],
    ) -> Option<&'w [f32]> {
        if weights.is_empty() {
            return None;
        }
        let (isa, units, fan_in) = (self.lanes.isa, self.linear.units, self.node.patches().len());
        let mut write = |first: usize, rows: &[f32]| {
            let shape = [rows.len() / fan_in, fan_in];
            transpose(isa, shape, rows, fan_in, &mut weights[first..], stride(isa, units));
        };
        match self.parameters.weight.mean {
            Values::Native(rows) => write(0, rows),
            stored => {
                for first in (0..units).step_by(PANEL_ROWS) {
                    let panel = &mut scratch[..PANEL_ROWS.min(units - first) * fan_in];
                    stored.decode(first * fan_in, panel);
                    write(first, panel);
                }
            }
        }
        Some(weights)
    }
}

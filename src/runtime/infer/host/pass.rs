//! A pass with a heap: for a block, it decodes the graph and repacks the weights once.

use crate::base::slices::take;
use crate::math::noise::NoiseStream;
use crate::runtime::format::ModelView;
use crate::runtime::infer::Lanes;
use crate::runtime::infer::pass::{Head, Lengths, LoadedNode, Pass};

impl<'a> Pass<'a> {
    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Lengths::of(model, lanes).total().saturating_add(by_input_len(model, lanes))
    }

    /// Takes [`scratch_len`](Self::scratch_len) values off `room`.
    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, room: &mut &'a mut [f32]) -> Self {
        let mut by_input = take(room, by_input_len(model, lanes));
        let mut pass = Self::within(model, lanes, Lengths::of(model, lanes), room);
        let repack = |mut node: LoadedNode<'a>| {
            node.cache.by_input = node.layer(lanes, true).and_then(|layer| {
                layer.write_by_input(take(&mut by_input, layer.by_input_len()), pass.scratch)
            });
            node
        };
        pass.nodes = LoadedNode::all(model).map(repack).collect();
        pass
    }

    /// One pass with fresh noise. Certification aggregates the last layer, and need not sample it.
    pub(crate) fn draw(&mut self, noise: &mut NoiseStream, sample_head: bool) -> Head<'_> {
        self.run(noise, true, sample_head)
    }

    /// Every value of the last pass, from the features on.
    pub(crate) fn values(&self) -> &[f32] {
        self.values
    }
}

fn by_input_len(model: &ModelView, lanes: Lanes) -> usize {
    LoadedNode::all(model).filter_map(|node| Some(node.layer(lanes, true)?.by_input_len())).sum()
}

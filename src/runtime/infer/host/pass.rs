//! A pass with a heap: for a block, it decodes the graph and repacks the weights once.

use crate::base::error::InputError;
use crate::base::slices::take;
use crate::math::noise::NoiseStream;
use crate::math::simd::Isa;
use crate::runtime::format::ModelView;
use crate::runtime::infer::Lanes;
use crate::runtime::infer::pass::{Head, Lengths, LoadedNode, Pass};
use crate::runtime::preprocess::Row;
use alloc::vec;
use alloc::vec::Vec;

impl<'a> Pass<'a> {
    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Lengths::of(model, lanes).total().saturating_add(by_input_len(model, lanes))
    }

    /// Takes [`scratch_len`](Self::scratch_len) values off `room`.
    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, room: &mut &'a mut [f32]) -> Self {
        let mut by_input = take(room, by_input_len(model, lanes));
        let mut pass = Self::within(model, lanes, Lengths::of(model, lanes), room);
        if model.is_integer() {
            return pass;
        }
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
        self.run(Some(noise), sample_head)
    }

    /// Every value of the last pass, from the features on.
    pub(crate) fn values(&self) -> &[f32] {
        self.values
    }
}

impl ModelView<'_> {
    /// Every value of the network of mean weights, from the features to the last layer's outputs
    /// before their activation. An integer model gives those outputs alone.
    ///
    /// It uses no SIMD, so every machine gives the same bits.
    pub(crate) fn mean_values(&self, row: Row) -> Result<Vec<f32>, InputError> {
        let lanes = Lanes::one(Isa::scalar());
        let mut scratch = vec![0.0; Pass::scratch_len(self, lanes)];
        let mut pass = Pass::new(self, lanes, &mut &mut scratch[..]);
        pass.load(0, row)?;
        pass.run(None, true);
        Ok(pass.values.into())
    }
}

fn by_input_len(model: &ModelView, lanes: Lanes) -> usize {
    LoadedNode::all(model).filter_map(|node| Some(node.layer(lanes, true)?.by_input_len())).sum()
}

//! The tape of one thread: buffers for a block of rows, which are laid out once.

use super::chain::Chain;
use super::laplace::LaplaceHead;
use super::loss::Cost;
use super::plan::{PlannedNode, Route, Scheme};
use super::replacement::CustomOperation;
use super::stem::{Stem, StemTraining};
use super::variables::Variables;
use super::{layer, narrow, shared_weights, weight_gradient};
use crate::learn::differentiable::Differentiable;
use crate::math::kernel::{BLOCK, Line, gather_block};
use crate::math::noise::NoiseStream;
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use crate::runtime::graph::{Activation, Node, Value, Weights};
use crate::runtime::infer::Lanes;
use crate::runtime::infer::affine::WeightCache;
use crate::runtime::infer::layer::{Draw, LayerPass};
use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// Estimates a loss, and its gradient, on one block of rows after another.
pub(crate) struct BlockTape {
    pub(super) isa: Isa,
    pub(super) scheme: Scheme,
    /// Whether it computes in mixed precision.
    pub(super) is_mixed: bool,
    pub(super) steps: Vec<PlannedNode>,
    /// What runs in the place of the first steps, if they are convolutions.
    pub(super) stem: Option<Stem>,
    pub(super) draws: usize,
    pub(super) cost: Cost,
    /// For each node, the caller's operation that runs in its place.
    pub(super) replacements: Vec<Option<CustomOperation>>,
    /// For the rules that go layer by layer, and not draw by draw.
    pub(super) chain: Option<Chain>,
    /// For an aggregated last layer with Laplace weights.
    pub(super) laplace: Option<LaplaceHead>,
    /// What each row's cost counts for in the gradient.
    pub(super) row_weights: Line,
    pub(super) current: DrawRecord,
    /// Every draw of the block, if a baseline needs all the costs before any gradient.
    pub(super) history: Vec<DrawRecord>,
    /// The gradient at each of the draw's values, laid out as they are.
    pub(super) gradients: Buffer,
    /// For layers whose sums are drawn, the gradients at those sums' means and deviations.
    pub(super) sums: Buffer,
    /// Transposed weights, `[input][unit]`, of the layers whose product skips inputs that are zero.
    /// [`prepare`](Self::prepare) writes them.
    pub(super) by_input: Buffer,
    /// The same for weights that are rounded to integers.
    pub(super) narrow: Buffer,
    pub(super) scratch: Buffer,
    /// For [`StandardLoss::Linear`], the mean of the activated outputs, `[output][row]`.
    pub mean_outputs: Buffer,
}

/// All that one draw's forward pass keeps for its backward pass.
#[derive(Clone)]
pub(super) struct DrawRecord {
    pub(super) values: Buffer,
    pub(super) kept: Buffer,
    /// For each node that draws weights for each row, a copy of the noise from before it drew.
    /// The backward pass draws the same weights from it, since they are too many to keep.
    pub(super) replays: Vec<Option<NoiseStream>>,
    pub(super) cost: Line,
}

impl DrawRecord {
    /// Copies what differs between draws and is read in the backward pass.
    pub(super) fn copy_draw(&mut self, from: &Self, steps: &[PlannedNode]) {
        let drawn = steps[0].node.output.offset * BLOCK..;
        self.values[drawn.clone()].copy_from_slice(&from.values[drawn]);
        for PlannedNode { recalled, .. } in steps {
            self.kept[recalled.clone()].copy_from_slice(&from.kept[recalled.clone()]);
        }
        self.replays.clone_from(&from.replays);
        self.cost = from.cost;
    }
}

impl PlannedNode {
    pub(super) fn layer<'a>(&'a self, isa: Isa, variables: &'a Variables) -> Option<LayerPass<'a>> {
        let draw = match self.route {
            Route::Row(draw) => draw,
            Route::Batch(_) => Draw::None,
        };
        let (lanes, node, linear) = (Lanes::block(isa), &self.node, self.node.linear()?);
        let index = node.output.id - 1;
        Some(LayerPass {
            lanes,
            node,
            linear,
            draw,
            is_taped: true,
            parameters: variables.parameters(index),
            cache: WeightCache { variance: variables.weight_variances(index), by_input: None },
        })
    }

    /// The same with the transposed copy of its weights, which the forward pass reads.
    pub(super) fn prepared_layer<'a>(
        &'a self,
        isa: Isa,
        variables: &'a Variables,
        by_input: &'a [f32],
    ) -> Option<LayerPass<'a>> {
        let mut layer = self.layer(isa, variables)?;
        let own = Some(&by_input[self.by_input.clone()]);
        layer.cache.by_input = own.filter(|own| !own.is_empty());
        Some(layer)
    }
}

impl BlockTape {
    /// `nodes` end in a dense layer, and `scheme` has passed its checks on them.
    pub(crate) fn new(
        isa: Isa,
        nodes: &[Node],
        variables: &Variables,
        scheme: Scheme,
        cost: Cost,
        draws: usize,
    ) -> Self {
        let scheme = scheme.simplified(nodes);
        let mut steps = scheme.steps(nodes);
        let (mut kept, mut sums, mut by_input) = (0..0, 0..0, 0..0);
        let mut scratch = 0;
        for step in &mut steps {
            let Some(layer) = step.layer(isa, variables) else { continue };
            let (kept_len, scratch_len) = match step.route {
                Route::Row(_) => {
                    (layer.kept_len(), layer.scratch_len().max(layer::scratch_len(&layer)))
                }
                Route::Batch(_) => {
                    (shared_weights::kept_len(&layer), shared_weights::scratch_len(&layer))
                }
            };
            kept = kept.end..kept.end + kept_len.next_multiple_of(BLOCK);
            sums = sums.end..sums.end + sums_len(&layer);
            by_input = by_input.end..by_input.end + layer.by_input_len();
            scratch = scratch.max(scratch_len);
            if weight_gradient::is_transposed(&layer) {
                scratch = scratch.max(layer.parameters.weight.mean.len());
            }
            let recalled = recalled(&layer, kept_len);
            step.recalled = kept.start + recalled.start..kept.start + recalled.end;
            step.kept = kept.start..kept.start + kept_len;
            (step.sums, step.by_input) = (sums.clone(), by_input.clone());
        }
        let head = nodes[nodes.len() - 1];
        let replayed = steps.iter().rposition(|step| step.route == Route::Row(Draw::Weights));
        let current = DrawRecord {
            values: Buffer::zeros(head.output.end() * BLOCK),
            kept: Buffer::zeros(kept.end),
            replays: vec![None; replayed.map_or(0, |last| last + 1)],
            cost: [0.0; BLOCK],
        };
        let has_baseline = scheme.has_baseline() && draws > 1;
        let chain = Chain::new(scheme.rule, nodes, draws);
        let is_laplace = head.family() == Some(Weights::Laplace);
        let mut tape = Self {
            isa,
            scheme,
            is_mixed: false,
            steps,
            stem: None,
            draws: if chain.is_some() { 1 } else { draws },
            chain,
            laplace: (scheme.aggregates && is_laplace)
                .then(|| LaplaceHead::new(&variables.places[nodes.len() - 1], head.output.len())),
            cost,
            replacements: nodes.iter().map(|_| None).collect(),
            row_weights: [0.0; BLOCK],
            history: vec![current.clone(); if has_baseline { draws } else { 0 }],
            gradients: current.values.clone(),
            current,
            sums: Buffer::zeros(sums.end),
            by_input: Buffer::zeros(by_input.end),
            narrow: Buffer::default(),
            scratch: Buffer::zeros(scratch),
            mean_outputs: Buffer::zeros(head.output.len() * BLOCK),
        };
        tape.prepare(variables);
        tape
    }

    /// The same in mixed precision. [`prepare`](Self::prepare) must follow.
    pub(super) fn in_mixed_precision(mut self, variables: &Variables) -> Self {
        let (mut room, mut scratch) = (0..0, self.scratch.len());
        for step in &mut self.steps {
            let Some(layer) = step.layer(self.isa, variables) else { continue };
            scratch = scratch.max(narrow::scratch_len(&layer));
            room = room.end..room.end + narrow::len(&layer);
            step.narrow = room.clone();
        }
        let (narrow, scratch) = (Buffer::zeros(room.end), Buffer::zeros(scratch));
        Self { is_mixed: true, narrow, scratch, ..self }
    }

    /// The same with a [`Stem`], if the network has one in which nothing is replaced.
    /// [`prepare`](Self::prepare) must follow.
    pub(crate) fn with_stem(self, nodes: &[Node], training: StemTraining) -> Self {
        let is_plain = |stem: &Stem| self.replacements[..stem.len()].iter().all(Option::is_none);
        let stem = Stem::new(self.isa, (nodes, self.scheme), training, self.is_mixed);
        Self { stem: stem.filter(is_plain), ..self }
    }

    /// How many steps the stem stands for.
    pub(super) fn stem_len(&self) -> usize {
        self.stem.as_ref().map_or(0, Stem::len)
    }

    /// Runs `operation` in the place of node `index`, which [suits](CustomOperation::suits) that.
    pub(super) fn replace(&mut self, index: usize, operation: Box<dyn Differentiable>) {
        self.replacements[index] = Some(CustomOperation::new(operation, &self.steps[index].node));
    }

    /// Must follow every change to the variables.
    pub(crate) fn prepare(&mut self, variables: &Variables) {
        self.stem.iter_mut().for_each(|stem| stem.prepare(variables));
        for (step, place) in self.steps.iter().zip(&variables.places).skip(self.stem_len()) {
            let Some(layer) = step.layer(self.isa, variables) else { continue };
            layer.write_by_input(&mut self.by_input[step.by_input.clone()], &mut self.scratch);
            if !step.narrow.is_empty() {
                let weights = &variables.values[place.weights.clone()];
                narrow::write(&layer, weights, &mut self.narrow[step.narrow.clone()]);
            }
        }
    }

    /// Takes up to a block of rows: the features, targets and weight in the gradient of each.
    pub(crate) fn load<'r>(&mut self, rows: impl Iterator<Item = (&'r [f32], &'r [f32], f32)>) {
        let mut features = [&[][..]; BLOCK];
        self.row_weights = [0.0; BLOCK];
        for (lane, (row, targets, weight)) in rows.take(BLOCK).enumerate() {
            features[lane] = row;
            self.cost.set_targets(lane, targets);
            self.cost.rows = lane + 1;
            self.row_weights[lane] = weight / self.draws as f32;
        }
        if let Some(stem) = &mut self.stem {
            return stem.load(features.into_iter().take(self.cost.rows));
        }
        let width = self.steps[0].node.output.offset;
        gather_block(self.isa, &features, &mut self.current.values[..width * BLOCK]);
    }
}

/// Room for the gradient at a local layer's deviations and, summed over draws, at its means.
fn sums_len(layer: &LayerPass) -> usize {
    match (layer.draw, layer.node.input.is_learnt) {
        (Draw::Outputs, true) => layer.deviation_len(),
        (Draw::Outputs, false) => layer.deviation_len() + layer.node.output.len() * BLOCK,
        _ => 0,
    }
}

/// Which of a layer's kept values differ between draws, and are read in the backward pass. A first
/// layer's moments do not differ, and nothing reads the noise of signs.
fn recalled(layer: &LayerPass, kept_len: usize) -> Range<usize> {
    if layer.draw != Draw::Outputs {
        return 0..kept_len;
    }
    let noise = kept_len - layer.node.output.len() * BLOCK;
    let start = if layer.node.input.is_learnt { 0 } else { noise };
    start..if layer.node.activation == Activation::Sign { noise } else { kept_len }
}

pub(super) fn span(value: Value) -> Range<usize> {
    value.offset * BLOCK..value.end() * BLOCK
}

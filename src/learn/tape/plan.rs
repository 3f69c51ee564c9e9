//! How each node of a graph is run and differentiated, decided once.

mod suitability;

use crate::base::error::{Result, bail};
use crate::base::named::named;
use crate::runtime::graph::{Activation, Node, Weights};
use crate::runtime::infer::layer::Draw;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

named! {
    /// How training draws Gaussian and Laplace weights.
    ///
    /// All give unbiased estimates. Certification and prediction always give each row its own draw.
    pub enum Sampling {
        /// Local reparameterisation: draws the pre-activations of dense Gaussian layers, and the
        /// weights of others, for each row.
        Local = (0, "local"),
        /// Draws every weight for each row.
        Direct = (1, "direct"),
        /// Draws every weight once for the whole batch.
        Shared = (2, "shared"),
        /// Draws once for the batch, and flips signs for each row (Wen et al., 2018).
        Flipout = (3, "flipout"),
        /// Draws every weight once for each block of 32 rows. It is the fastest for convolutions.
        Block = (4, "block"),
    }
}

/// Where a gradient comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GradientRule {
    /// The chain rule, with the noise held still.
    Pathwise,
    /// The cost times the score of every drawn weight.
    WeightScores,
    /// The cost times the score of each sign unit given its input; the chain rule elsewhere.
    SignScores {
        /// Subtracts the mean cost of the other draws.
        baseline: bool,
        /// Sums over both values of each unit in the last hidden layer.
        summed: bool,
    },
    /// The sum over every pattern of a chain of sign layers.
    Exact,
    /// The same for PBGNet's tree, in which a layer's units are independent.
    Tree {
        /// If false, each layer's patterns are drawn.
        is_exact: bool,
    },
}

/// What sets one estimator apart from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scheme {
    /// Whether the last layer's weights are integrated out.
    pub aggregates: bool,
    pub rule: GradientRule,
    pub sampling: Sampling,
}

/// How a linear node gets its noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// As in prediction.
    Row(Draw),
    /// From one draw of the weights for the batch, or for the block.
    Batch(Sampling),
}

/// A node, with all that is decided about it before any row is seen.
#[derive(Clone, Debug)]
pub(super) struct PlannedNode {
    pub node: Node,
    pub route: Route,
    /// Whether the chain rule leads on from the node's input, and its other operand, to a weight.
    pub feeds: [bool; 2],
    /// Whether the node alone writes the gradient at its input, which then needs no clearing.
    pub overwrites: bool,
    /// Whether the gradient at the node's result is summed into, and so must be cleared.
    pub is_cleared: bool,
    /// Where its values lie among those that the tape keeps for a draw, a block and a step.
    pub kept: Range<usize>,
    pub sums: Range<usize>,
    pub by_input: Range<usize>,
    pub narrow: Range<usize>,
    /// The part of `kept` that a baseline stores for each draw.
    pub recalled: Range<usize>,
}

/// Two neighbouring layers of this width have a million pairs of patterns.
pub(crate) const MAX_EXACT_WIDTH: usize = 10;

impl Scheme {
    /// With one hidden layer the tree is the ordinary network, for which drawing needs no score.
    pub(super) fn simplified(self, nodes: &[Node]) -> Self {
        let is_plain = self.rule == GradientRule::Tree { is_exact: false } && nodes.len() <= 2;
        let summed = GradientRule::SignScores { baseline: false, summed: true };
        Self { rule: if is_plain { summed } else { self.rule }, ..self }
    }

    /// How many independent copies of node `index` the estimated network has: 1, unless it is a tree.
    pub(crate) fn copies(&self, nodes: &[Node], index: usize) -> f32 {
        let above = nodes.get(index + 1..nodes.len() - 1).unwrap_or_default();
        match self.rule {
            GradientRule::Tree { .. } => {
                above.iter().map(|node| node.output.len() as f32).product()
            }
            _ => 1.0,
        }
    }

    /// What the caller should know if training's network is not the one that is saved.
    pub(crate) fn caveat(&self, layers: usize) -> Option<&'static str> {
        (matches!(self.rule, GradientRule::Tree { .. }) && layers > 2).then_some(
            "the model and its certificate are those of the ordinary network with the tree's weights, \
             which is the tree only with one hidden layer; conditional-sign trains that network itself",
        )
    }

    pub(super) fn has_baseline(&self) -> bool {
        matches!(self.rule, GradientRule::SignScores { baseline: true, .. })
    }

    fn route(&self, node: &Node, is_head: bool) -> Route {
        let Some(linear) = node.linear() else { return Route::Row(Draw::None) };
        match self.sampling {
            _ if is_head && self.aggregates && linear.weights == Weights::Laplace => {
                Route::Row(Draw::None)
            }
            _ if !linear.weights.has_spread() || (is_head && self.aggregates) => {
                Route::Row(Draw::exact(linear))
            }
            Sampling::Local => Route::Row(Draw::exact(linear)),
            Sampling::Direct => Route::Row(Draw::Weights),
            Sampling::Shared | Sampling::Flipout | Sampling::Block => Route::Batch(self.sampling),
        }
    }

    pub(super) fn steps(&self, nodes: &[Node]) -> Vec<PlannedNode> {
        let mut readers = vec![0; nodes.len() + 1];
        let mut leads_to_weights = vec![false; nodes.len() + 1];
        let mut steps: Vec<PlannedNode> = Vec::new();
        for node in nodes {
            let feeds = [node.input, node.other].map(|operand| leads_to_weights[operand.id]);
            let leads = node.parameters().is_some() || feeds.contains(&true);
            let is_cleared = leads
                && node.activation != Activation::Sign
                && self.rule != GradientRule::WeightScores;
            leads_to_weights[node.output.id] = is_cleared;
            readers[node.input.id] += 1;
            readers[node.other.id] += usize::from(node.other.id != node.input.id);
            let route = self.route(node, node.output.id == nodes.len());
            let (kept, sums, by_input, narrow, recalled) = Default::default();
            steps.push(PlannedNode {
                node: *node,
                route,
                feeds,
                overwrites: false,
                is_cleared,
                kept,
                sums,
                by_input,
                narrow,
                recalled,
            });
        }
        for index in 0..steps.len() {
            let PlannedNode { node, route, feeds, .. } = steps[index];
            let writes_once =
                node.is_dense() && matches!(route, Route::Row(Draw::Outputs | Draw::None));
            if feeds[0] && writes_once && readers[node.input.id] == 1 {
                steps[index].overwrites = true;
                steps[node.input.id - 1].is_cleared = false;
            }
        }
        steps
    }

    /// Whether the gradient multiplies a cost by a score, and so is right only on average.
    pub(super) fn multiplies_scores(&self) -> bool {
        !matches!(
            self.rule,
            GradientRule::Pathwise | GradientRule::Exact | GradientRule::Tree { is_exact: true }
        )
    }

    /// The same scheme with the caller's way of drawing weights, if there is one.
    pub(crate) fn sampled(self, sampling: Option<Sampling>) -> Result<Self> {
        let sampling = sampling.unwrap_or(self.sampling);
        if self.rule != GradientRule::Pathwise && sampling != self.sampling {
            bail!(Settings, "{sampling} sampling is for an estimator whose gradient is pathwise");
        }
        Ok(Self { sampling, ..self })
    }
}

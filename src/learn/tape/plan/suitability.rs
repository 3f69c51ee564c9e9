//! Which networks and losses an estimator suits.
//!
//! A refusal advises only estimators that were tried in its place and passed, so following it
//! never leads to another refusal.

use super::{GradientRule, MAX_EXACT_WIDTH, Route, Sampling, Scheme};
use crate::base::error::{Result, bail};
use crate::learn::tape::loss::{AnyLoss, StandardLoss};
use crate::runtime::graph::{Activation, Node, Weights};
use crate::runtime::infer::layer::Draw;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Beyond this, sums over the draws would lose their accuracy in `f32`.
const MAX_DRAWS: usize = 1 << 20;
/// A baseline, or a tree, keeps every draw of a block in memory.
const MAX_KEPT_DRAWS: usize = 1 << 12;

impl Scheme {
    /// The estimators worth advising, in their usual forms. Any network that has one has one of these.
    pub(crate) const GENERAL: [(&str, Self); 4] = {
        const fn scheme(aggregates: bool, rule: GradientRule, sampling: Sampling) -> Scheme {
            Scheme { aggregates, rule, sampling }
        }
        let sign_scores = GradientRule::SignScores { baseline: true, summed: true };
        [
            ("monte-carlo", scheme(false, GradientRule::Pathwise, Sampling::Local)),
            ("partial-aggregate", scheme(true, GradientRule::Pathwise, Sampling::Local)),
            ("conditional-sign", scheme(true, sign_scores, Sampling::Local)),
            ("reinforce", scheme(false, GradientRule::WeightScores, Sampling::Direct)),
        ]
    };

    /// Fails unless the scheme can estimate the loss's value with so many draws.
    pub(crate) fn check_value(&self, nodes: &[Node], loss: &AnyLoss, draws: usize) -> Result<()> {
        let keeps_draws =
            self.has_baseline() || self.rule == GradientRule::Tree { is_exact: false };
        let most = if keeps_draws { MAX_KEPT_DRAWS } else { MAX_DRAWS };
        if !(1..=most).contains(&draws) {
            bail!(Settings, "the number of samples must be from 1 to {most}, not {draws}");
        }
        refuse(self.value_fault(nodes, loss), nodes, loss)
    }

    /// Fails unless the scheme gives an unbiased gradient of the loss.
    pub(crate) fn check_gradient(&self, nodes: &[Node], loss: &AnyLoss) -> Result<()> {
        refuse(self.gradient_fault(nodes, loss), nodes, loss)
    }

    /// Fails if the rule is for sign units, and the network's hidden layers have none.
    pub(crate) fn check_has_signs(&self, nodes: &[Node], loss: &AnyLoss) -> Result<()> {
        refuse(self.sign_fault(nodes), nodes, loss)
    }

    /// Why the scheme cannot train this network on this loss, if it cannot.
    pub(crate) fn fault(&self, nodes: &[Node], loss: &AnyLoss) -> Option<String> {
        self.value_fault(nodes, loss)
            .or_else(|| self.gradient_fault(nodes, loss))
            .or_else(|| self.sign_fault(nodes))
    }

    fn value_fault(&self, nodes: &[Node], loss: &AnyLoss) -> Option<String> {
        self.chain_fault(nodes).or_else(|| self.aggregate_fault(nodes.last()?, loss))
    }

    fn aggregate_fault(&self, head: &Node, loss: &AnyLoss) -> Option<String> {
        let (weights, output) = (head.family().unwrap_or(Weights::Fixed), head.activation);
        let is_standard = loss.standard.is_some();
        if !self.aggregates {
            None
        } else if !loss.has_aggregate() {
            let name = if is_standard { "a likelihood" } else { "this loss" };
            Some(format!("{name} has no aggregate"))
        } else if !weights.has_spread() {
            Some(format!("{} weights have no aggregate", weights.name()))
        } else {
            (is_standard && matches!(output, Activation::Sigmoid | Activation::Tanh))
                .then(|| format!("a {output} output has no aggregate, unlike a probit"))
        }
    }

    /// A rule that goes layer by layer needs a chain of sign layers.
    fn chain_fault(&self, nodes: &[Node]) -> Option<String> {
        let (name, most) = match self.rule {
            GradientRule::Exact => ("exact", MAX_EXACT_WIDTH),
            GradientRule::Tree { is_exact: true } => ("exact tree", MAX_EXACT_WIDTH),
            GradientRule::Tree { is_exact: false } => ("tree", usize::MAX),
            _ => return None,
        };
        nodes.iter().find_map(|node| {
            let (width, is_hidden) = (node.output.len(), node.output.id < nodes.len());
            if self.route(node, !is_hidden) != Route::Row(Draw::Outputs)
                || (is_hidden && node.activation != Activation::Sign)
            {
                let need = "dense Gaussian layers with sign activations";
                return Some(format!("the {name} estimator needs {need}"));
            }
            (is_hidden && width > most).then(|| {
                format!(
                    "the {name} estimator sums over 2^width patterns, so a hidden layer may have \
                     at most {most} units, not {width}"
                )
            })
        })
    }

    pub(crate) fn sign_fault(&self, nodes: &[Node]) -> Option<String> {
        let (_, hidden) = nodes.split_last()?;
        let has_layers = hidden.iter().any(|node| node.parameters().is_some());
        let has_signs = hidden.iter().any(|node| node.activation == Activation::Sign);
        (matches!(self.rule, GradientRule::SignScores { .. }) && has_layers && !has_signs)
            .then(|| "conditional-sign is for sign activations, and no hidden layer has one".into())
    }

    fn gradient_fault(&self, nodes: &[Node], loss: &AnyLoss) -> Option<String> {
        let (head, hidden) = nodes.split_last()?;
        let mut signs = hidden.iter().filter(|node| node.activation == Activation::Sign);
        let is_step = matches!(loss.standard, Some(StandardLoss::ZeroOne | StandardLoss::Linear))
            && head.activation == Activation::Sign;
        let is_local = |node: &Node| self.route(node, false) == Route::Row(Draw::Outputs);
        let have_densities = nodes.iter().filter_map(Node::family).all(Weights::has_spread);
        let fault = match self.rule {
            GradientRule::Pathwise if signs.next().is_some() => {
                "sign activations have no pathwise gradient"
            }
            GradientRule::Pathwise if is_step && !self.aggregates => {
                "a sampled sign or argmax output has no pathwise gradient"
            }
            GradientRule::SignScores { .. } if !signs.all(is_local) => {
                "conditional-sign needs its sign layers dense, Gaussian and sampled locally"
            }
            GradientRule::WeightScores if !have_densities => {
                "reinforce needs Gaussian or Laplace weights, which have a density"
            }
            _ => return None,
        };
        Some(fault.into())
    }
}

fn refuse(fault: Option<String>, nodes: &[Node], loss: &AnyLoss) -> Result<()> {
    let Some(fault) = fault else { return Ok(()) };
    let suitable = Scheme::GENERAL.iter().filter(|(_, other)| other.fault(nodes, loss).is_none());
    let names: Vec<_> = suitable.map(|&(name, _)| name).collect();
    if names.is_empty() {
        bail!(Settings, "{fault}; no estimator has a gradient for this network and loss");
    }
    bail!(Settings, "{fault}; use the {} estimator", names.join(" or "))
}

//! From a draft to the network that is stored: folding operations into their neighbours.

use super::draft::{Draft, DraftNode, INPUT, refusal};
use crate::base::error::{Result, bail};
use crate::runtime::graph::ops::OperandError;
use crate::runtime::graph::{Activation, MAX_WEIGHTS, Node, Op, Value};
use crate::runtime::preprocess::standardiser::Standardiser;
use alloc::vec;
use alloc::vec::Vec;

/// A finished network.
pub(super) struct Fused {
    pub nodes: Vec<Node>,
    /// Each node's weights and biases.
    pub tensors: Vec<[Vec<f32>; 2]>,
}

impl Draft {
    /// How many of the nodes that `last` needs read each node.
    fn readers(&self, last: usize) -> Vec<usize> {
        let mut readers = vec![0; self.nodes.len()];
        readers[last] = 1;
        for (at, DraftNode { op, operands, .. }) in self.nodes.iter().enumerate().skip(1).rev() {
            if readers[at] > 0 {
                operands[..op.operands()].iter().for_each(|&operand| readers[operand] += 1);
            }
        }
        readers
    }

    /// Takes out the scaling that all of a table's columns pass through first, if there is one.
    pub(super) fn take_column_scales(&mut self, last: usize) -> Vec<Standardiser> {
        let readers = self.readers(last);
        let scales = |node: &DraftNode| -> Vec<Standardiser> {
            let pairs = node.weights.iter().zip(&node.biases);
            pairs
                .map(|(&factor, &shift)| Standardiser { centre: -shift / factor, factor })
                .collect()
        };
        let is_scaler = |node: &DraftNode| {
            let is_usable =
                |scale: &Standardiser| scale.centre.is_finite() && scale.factor.is_normal();
            matches!(node.op, Op::Rescale(_))
                && node.operands[0] == INPUT
                && scales(node).iter().all(is_usable)
        };
        let mut needed = (INPUT + 1..last).filter(|&at| readers[at] > 0);
        let first = needed.next().filter(|&at| readers[INPUT] == 1 && is_scaler(&self.nodes[at]));
        let Some(scaler) = first else {
            return vec![Standardiser { centre: 0.0, factor: 1.0 }; self.nodes[INPUT].shape.len()];
        };
        let operands = self.nodes.iter_mut().flat_map(|node| &mut node.operands);
        operands.filter(|operand| **operand == scaler).for_each(|operand| *operand = INPUT);
        scales(&self.nodes[scaler])
    }

    /// The network that ends in the dense layer `last`.
    pub(super) fn finish(self, last: usize) -> Result<Fused> {
        let readers = self.readers(last);
        let mut kept: Vec<DraftNode> = Vec::new();
        let mut new_numbers = vec![INPUT; readers.len()];
        for (at, mut node) in self.nodes.into_iter().enumerate() {
            if readers[at] == 0 {
                continue;
            }
            let is_only_reader = readers[node.operands[0]] == 1;
            node.operands = node.operands.map(|operand| new_numbers[operand]);
            let operand = node.operands[0];
            if operand != INPUT && is_only_reader && kept[operand].absorbs(&node, at == last) {
                new_numbers[at] = operand;
            } else {
                new_numbers[at] = kept.len();
                kept.push(node);
            }
        }
        Fused::of(&kept)
    }
}

impl DraftNode {
    /// Takes on the work of `next`, its only reader, if it can.
    fn absorbs(&mut self, next: &Self, is_last: bool) -> bool {
        let fan_in = self.weights.len() / self.shape.channels;
        match (next.op, self.op) {
            _ if self.activation != Activation::Identity => return false,
            (Op::Activate(_), _) => {}
            (Op::Rescale(_), Op::Dense(_) | Op::Convolution(_) | Op::Rescale(_)) => {
                let units = self.weights.chunks_mut(fan_in).zip(&mut self.biases);
                for ((weights, bias), (factor, shift)) in
                    units.zip(next.weights.iter().zip(&next.biases))
                {
                    weights.iter_mut().for_each(|weight| *weight *= factor);
                    *bias = *bias * factor + shift;
                }
            }
            // The last layer only picks its outputs out of the network's own.
            (Op::Dense(_), Op::Dense(_)) if is_last && next.biases.len() <= self.biases.len() => {
                let mut weights = vec![0.0; next.biases.len() * fan_in];
                let mut biases = next.biases.clone();
                for (at, &share) in next.weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
                    let (unit, own) = (at / self.biases.len(), at % self.biases.len());
                    let sums = weights[unit * fan_in..][..fan_in].iter_mut();
                    sums.zip(&self.weights[own * fan_in..]).for_each(|(sum, w)| *sum += share * w);
                    biases[unit] += share * self.biases[own];
                }
                (self.op, self.shape, self.weights, self.biases) =
                    (next.op, next.shape, weights, biases);
            }
            _ => return false,
        }
        self.activation = next.activation;
        true
    }
}

impl Fused {
    fn of(drafts: &[DraftNode]) -> Result<Self> {
        if drafts.iter().map(|draft| draft.weights.len()).sum::<usize>() > MAX_WEIGHTS {
            return Err(refusal(OperandError::TooLarge));
        }
        let mut values = vec![Value::input(drafts[INPUT].shape)];
        let (mut nodes, mut tensors) = (Vec::new(), Vec::new());
        for DraftNode { op, activation, operands, weights, biases, .. } in &drafts[INPUT + 1..] {
            let (operands, previous) = (operands.map(|at| values[at]), values[values.len() - 1]);
            let node = Node::new(*op, *activation, operands, previous).map_err(refusal)?;
            // A rescaling stores how far its factors are from 1.
            let origin = if matches!(op, Op::Rescale(_)) { 1.0 } else { 0.0 };
            let rounded: [Vec<f32>; 2] = [(weights, origin), (biases, 0.0)]
                .map(|(exact, origin)| exact.iter().map(|x| (x - origin) as f32).collect());
            if !rounded.iter().flatten().all(|weight| weight.is_finite()) {
                bail!(Model, "a weight of the network is infinite, or not a number");
            }
            values.push(node.output);
            nodes.push(node);
            tensors.push(rounded);
        }
        Ok(Self { nodes, tensors })
    }
}

//! A network in certinet's own operations, while it is being built from terms.

use super::limits::{self, Budget};
use super::tensor::{OnnxTensor, Term};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::runtime::graph::ops::{Concatenate, Dense, OperandError, Rearrange, Rescale};
use crate::runtime::graph::{Activation, MAX_NODES, MAX_VALUES, MAX_WEIGHTS, Op, Shape, Weights};
use alloc::collections::btree_map::{BTreeMap, Entry};
use alloc::vec::Vec;
use alloc::{format, vec};

/// The node that stands for the preprocessed row. Its operation is never run.
pub(super) const INPUT: usize = 0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct DraftNode {
    pub op: Op,
    pub activation: Activation,
    pub operands: [usize; 2],
    pub shape: Shape,
    /// A layer's `[unit][input]`, or a [`Rescale`]'s factors.
    pub weights: Vec<f64>,
    pub biases: Vec<f64>,
}

impl DraftNode {
    /// An operation on one operand, with no weights and no activation.
    pub(super) fn new(op: impl Into<Op>, operand: usize) -> Self {
        let (weights, biases, shape) = Default::default();
        let (activation, operands) = (Activation::Identity, [operand; 2]);
        Self { op: op.into(), activation, operands, shape, weights, biases }
    }
}

pub(super) struct Draft {
    pub nodes: Vec<DraftNode>,
    pub budget: Budget,
    is_table: bool,
}

impl Draft {
    pub(super) fn new(shape: Shape, is_table: bool) -> Self {
        let input = DraftNode { shape, ..DraftNode::new(Rescale, INPUT) };
        Self { nodes: vec![input], budget: Budget::new(), is_table }
    }

    /// Adds a node, unless a recent one is the same, and returns its number.
    pub(super) fn push(&mut self, mut node: DraftNode) -> Result<usize> {
        /// Far enough back for a value that an activation or a residual block uses twice.
        const RECENT: usize = 32;
        let [input, other] = node.operands.map(|operand| self.nodes[operand].shape);
        node.shape = node.op.shape(input, other).map_err(refusal)?;
        let recent = self.nodes.len().saturating_sub(RECENT).max(INPUT + 1)..self.nodes.len();
        if let Some(same) = recent.into_iter().find(|&at| self.nodes[at] == node) {
            return Ok(same);
        }
        if node.shape.saturating_len() > MAX_VALUES || self.nodes.len() > limits::ENTRIES {
            return Err(refusal(OperandError::TooLarge));
        }
        self.budget.spend(&[node.shape.len()])?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    /// A node's result, channel varying fastest.
    pub(super) fn terms_of(&self, node: usize) -> Vec<Term> {
        (0..self.nodes[node].shape.len()).map(|index| Term::of(node, index)).collect()
    }

    /// A node whose result is `terms`, as an image of `shape`.
    pub(super) fn compute(&mut self, terms: &[Term], shape: Shape) -> Result<usize> {
        let node = self.arrange(terms, shape)?;
        if terms.iter().all(|term| *term == term.bare()) {
            Ok(node)
        } else if is_scaled_by_channel(terms, shape.channels) {
            self.rescale(node, &terms[..shape.channels])
        } else {
            // In a vector, every element is a channel.
            let flat = self.arrange(&self.terms_of(node), Shape::flat(terms.len()))?;
            let rescaled = self.rescale(flat, terms)?;
            self.arrange(&self.terms_of(rescaled), shape)
        }
    }

    /// The same, but for the terms' factors and shifts.
    pub(super) fn arrange(&mut self, terms: &[Term], shape: Shape) -> Result<usize> {
        let (source, terms) = self.join_sources(terms)?;
        let index = |at: usize| terms.get(at).map_or(0, |term| term.index as usize);
        let stride = |size, step| if size > 1 { index(step).saturating_sub(index(0)) } else { 0 };
        let Shape { height, width, channels } = shape;
        let strides =
            [stride(height, width * channels), stride(width, channels), stride(channels, 1)];
        let rearrange = Rearrange { shape, start: index(0), strides };
        if terms.iter().any(Term::is_constant) {
            bail!(Model, "padding is supported only as zeros just before a convolution or a pool");
        } else if !rearrange.places().eq((0..terms.len()).map(index)) {
            bail!(Model, "its input is joined or reordered in a way that only a dense layer takes");
        }
        match shape == self.nodes[source].shape && rearrange.places().eq(0..terms.len()) {
            true => Ok(source),
            false => self.push(DraftNode::new(rearrange, source)),
        }
    }

    fn rescale(&mut self, node: usize, channels: &[Term]) -> Result<usize> {
        let (weights, biases) = channels.iter().map(Term::scaling).unzip();
        self.push(DraftNode { weights, biases, ..DraftNode::new(Rescale, node) })
    }

    /// The same terms as elements of one node, which concatenates theirs if they have several.
    fn join_sources(&mut self, terms: &[Term]) -> Result<(usize, Vec<Term>)> {
        let (mut joined, mut offsets) = (None::<usize>, BTreeMap::new());
        let mut terms = terms.to_vec();
        for term in terms.iter_mut().filter(|term| !term.is_constant()) {
            let source = term.node as usize;
            if let Entry::Vacant(offset) = offsets.entry(source) {
                offset.insert(joined.map_or(0, |so_far| self.nodes[so_far].shape.len()));
                let join = |so_far| DraftNode {
                    operands: [so_far, source],
                    ..DraftNode::new(Concatenate, so_far)
                };
                joined = Some(joined.map_or(Ok(source), |so_far| self.push(join(so_far)))?);
            }
            term.index += offsets[&source] as u32;
        }
        let Some(joined) = joined else { bail!(Model, "nothing of the row reaches it") };
        terms.iter_mut().filter(|term| !term.is_constant()).for_each(|t| t.node = joined as u32);
        Ok((joined, terms))
    }

    /// The dense layer `Σ weight(unit, k)·terms[k] + biases[unit]`.
    pub(super) fn dense(
        &mut self,
        terms: &[Term],
        weight: impl Fn(usize, usize) -> f64,
        mut biases: Vec<f64>,
    ) -> Result<usize> {
        let (mut source, mut terms) = self.join_sources(terms)?;
        if source == INPUT && self.is_table {
            source = self.scale_columns(&mut terms)?;
        }
        let (units, fan_in) = (biases.len(), self.nodes[source].shape.len());
        self.budget.spend(&[units, terms.len()])?;
        let mut weights = vec![0.0; self.budget.spend(&[units, fan_in])?];
        for (unit, (weights, bias)) in weights.chunks_mut(fan_in).zip(&mut biases).enumerate() {
            for (k, term) in terms.iter().enumerate() {
                weights[term.index as usize] += weight(unit, k) * term.factor;
                *bias += weight(unit, k) * term.shift;
            }
        }
        self.push(DraftNode { weights, biases, ..DraftNode::new(fixed_layer(units)?, source) })
    }

    /// Moves the scaling of a table's columns from `terms` to a node of its own, from where it can
    /// become preprocessing. Inside weights of `f32`, a centre such as a timestamp's would cancel.
    fn scale_columns(&mut self, terms: &mut [Term]) -> Result<usize> {
        let mut columns = self.terms_of(INPUT);
        let varying = || terms.iter().filter(|term| !term.is_constant());
        varying().for_each(|&term| columns[term.index as usize] = term);
        if varying().any(|&term| columns[term.index as usize] != term) {
            return Ok(INPUT);
        }
        terms.iter_mut().filter(|term| !term.is_constant()).for_each(|term| *term = term.bare());
        self.compute(&columns, self.nodes[INPUT].shape)
    }

    /// An operation on each element of one tensor, or of two of one shape.
    pub(super) fn elementwise(
        &mut self,
        op: impl Into<Op>,
        activation: Activation,
        operands: &[&OnnxTensor],
    ) -> Result<OnnxTensor> {
        let dims = &operands[0].dims;
        let operands = operands.iter().map(|tensor| tensor.terms()).collect::<Result<Vec<_>>>()?;
        // Working in an operand's own order spares copying it.
        let (shape, order) = match operands.iter().find_map(|terms| self.stored_order(terms)) {
            Some(found) => found,
            None => (image_of(dims), (0..operands[0].len()).collect()),
        };
        let mut nodes = Vec::new();
        for terms in operands {
            nodes
                .push(self.compute(&order.iter().map(|&at| terms[at]).collect::<Vec<_>>(), shape)?);
        }
        let operands = [nodes[0], nodes[nodes.len() - 1]];
        let node = self.push(DraftNode { activation, operands, ..DraftNode::new(op, INPUT) })?;
        let mut terms = self.terms_of(node);
        order.iter().enumerate().for_each(|(index, &at)| terms[at] = Term::of(node, index));
        Ok(OnnxTensor::of_terms(&**dims, terms))
    }

    /// If `terms` are one node's elements, each once: its shape, and which term each element is.
    fn stored_order(&self, terms: &[Term]) -> Option<(Shape, Vec<usize>)> {
        let node = terms.first()?.node;
        let shape = self.nodes.get(node as usize)?.shape;
        if shape.len() != terms.len() || terms.iter().any(|term| term.node != node) {
            return None;
        }
        let mut order = vec![None; terms.len()];
        terms.iter().enumerate().for_each(|(at, term)| order[term.index as usize] = Some(at));
        Some((shape, order.into_iter().collect::<Option<_>>()?))
    }
}

pub(super) fn fixed_layer(units: usize) -> Result<Dense> {
    if units == 0 {
        return Err(refusal(OperandError::Empty));
    }
    Ok(Dense { units, weights: Weights::Fixed, biased: true })
}

/// Whether every pixel has the first pixel's factors and shifts.
pub(super) fn is_scaled_by_channel(terms: &[Term], channels: usize) -> bool {
    terms.iter().zip(&terms[channels..]).all(|(term, next)| term.scaling() == next.scaling())
}

/// A tensor's last two axes that are longer than 1 as width and channels, and the rest as height.
fn image_of(dims: &[usize]) -> Shape {
    let mut long = dims.iter().copied().rev().filter(|&dim| dim > 1);
    let (channels, width) = (long.next().unwrap_or(1), long.next().unwrap_or(1));
    Shape { height: long.product(), width, channels }
}

pub(super) fn refusal(misfit: OperandError) -> Error {
    let cause = match misfit {
        OperandError::TooLarge => format!(
            "the network is too large: the limits are {MAX_WEIGHTS} weights, {MAX_NODES} \
             operations and {MAX_VALUES} values for a row"
        ),
        OperandError::Window => {
            "a window must fit its input, be wider than its padding, and span at most 1024".into()
        }
        _ => "its shapes are empty or do not fit, or an attribute is not finite".into(),
    };
    Error::new(ErrorKind::Model, cause)
}

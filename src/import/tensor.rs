//! An ONNX tensor for a batch of one row: constants, or what each element is in terms of the row.

use super::limits::Budget;
use crate::base::error::{Result, bail};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

/// One element: `factor · x + shift`, where `x` is an element of a draft node's result.
///
/// Reshaping, transposing and scaling only rewrite terms, so they cost nothing when the model runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub node: u32,
    pub index: u32,
    pub factor: f64,
    pub shift: f64,
}

impl Term {
    const NO_NODE: u32 = u32::MAX;

    pub(super) fn of(node: usize, index: usize) -> Self {
        Self { node: node as u32, index: index as u32, factor: 1.0, shift: 0.0 }
    }

    pub(super) fn constant(shift: f64) -> Self {
        Self { node: Self::NO_NODE, index: 0, factor: 0.0, shift }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.node == Self::NO_NODE
    }

    pub(super) fn scaling(&self) -> (f64, f64) {
        (self.factor, self.shift)
    }

    /// `factor · self + shift`
    pub(super) fn scaled(self, factor: f64, shift: f64) -> Self {
        Self { factor: self.factor * factor, shift: self.shift * factor + shift, ..self }
    }

    /// The same element without its factor and shift.
    pub(super) fn bare(self) -> Self {
        Self { factor: 1.0, shift: 0.0, ..self }
    }
}

/// A tensor's elements, the last axis varying fastest.
#[derive(Clone, Debug)]
pub(super) enum Elements {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    Terms(Vec<Term>),
}

impl Elements {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.len(),
            Self::Terms(terms) => terms.len(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct OnnxTensor {
    pub dims: Vec<usize>,
    pub elements: Elements,
    pub is_integer: bool,
}

impl OnnxTensor {
    pub(super) fn of_terms(dims: impl Into<Vec<usize>>, terms: Vec<Term>) -> Self {
        Self { dims: dims.into(), elements: Elements::Terms(terms), is_integer: false }
    }

    pub(super) fn list(numbers: Vec<f64>, is_integer: bool) -> Self {
        Self { dims: vec![numbers.len()], elements: Elements::Numbers(numbers), is_integer }
    }

    pub(super) fn len(&self) -> usize {
        self.elements.len()
    }

    pub(super) fn is_constant(&self) -> bool {
        !matches!(self.elements, Elements::Terms(_))
    }

    pub(super) fn numbers(&self) -> Result<&[f64]> {
        match &self.elements {
            Elements::Numbers(numbers) => Ok(numbers),
            _ => bail!(Model, "its weights and settings must be constant numbers"),
        }
    }

    /// The elements of a tensor of floats that depends on the row.
    pub(super) fn terms(&self) -> Result<&[Term]> {
        match &self.elements {
            Elements::Terms(terms) if !self.is_integer && !terms.is_empty() => Ok(terms),
            _ => bail!(Model, "it is supported only on floats that depend on the network's input"),
        }
    }

    /// Every element as a term, whether or not it depends on the row.
    pub(super) fn to_terms(&self) -> Result<Vec<Term>> {
        match &self.elements {
            Elements::Terms(terms) => Ok(terms.clone()),
            _ => Ok(self.numbers()?.iter().copied().map(Term::constant).collect()),
        }
    }

    /// `factor · self + shift`
    pub(super) fn scaled(&self, factor: f64, shift: f64) -> Result<Self> {
        let terms = self.terms()?.iter().map(|term| term.scaled(factor, shift));
        Ok(Self::of_terms(&*self.dims, terms.collect()))
    }

    /// An axis that may count from the end, among `rank`.
    pub(super) fn axis(axis: i64, rank: usize) -> Result<usize> {
        match usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }) {
            Ok(axis) if axis < rank => Ok(axis),
            _ => bail!(Model, "{axis} is out of range for a size of {rank}"),
        }
    }

    /// How far apart neighbours are along each axis.
    pub(super) fn strides(&self) -> Vec<isize> {
        let stride = |axis| self.dims[axis + 1..].iter().product::<usize>() as isize;
        (0..self.dims.len()).map(stride).collect()
    }

    /// The elements at `places`, as a tensor of `dims`.
    pub(super) fn select(
        &self,
        dims: Vec<usize>,
        places: impl Iterator<Item = usize>,
        budget: &mut Budget,
    ) -> Result<Self> {
        budget.spend(&dims)?;
        let elements = match &self.elements {
            Elements::Numbers(all) => Elements::Numbers(places.map(|at| all[at]).collect()),
            Elements::Terms(all) => Elements::Terms(places.map(|at| all[at]).collect()),
            Elements::Texts(_) => bail!(Model, "text is supported only as the names of classes"),
        };
        Ok(Self { dims, elements, is_integer: self.is_integer })
    }

    /// The tensor whose element `i, j, …` is this one's at `start + i·strides[0] + j·strides[1] …`.
    pub(super) fn strided(
        &self,
        dims: &[usize],
        (start, strides): (isize, &[isize]),
        budget: &mut Budget,
    ) -> Result<Self> {
        let place = |mut rest: usize| {
            let steps = dims.iter().zip(strides).rev().map(|(&dim, &stride)| {
                let along = rest % dim;
                rest /= dim;
                along as isize * stride
            });
            (start + steps.sum::<isize>()) as usize
        };
        self.select(dims.into(), (0..super::limits::element_count(dims)?).map(place), budget)
    }

    pub(super) fn transposed(&self, order: &[usize], budget: &mut Budget) -> Result<Self> {
        let rank = self.dims.len();
        if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
            bail!(Model, "{order:?} is no order of {rank} axes");
        }
        let own = self.strides();
        let (dims, strides): (Vec<_>, Vec<_>) =
            order.iter().map(|&axis| (self.dims[axis], own[axis])).unzip();
        self.strided(&dims, (0, &strides), budget)
    }

    /// Repeats the tensor to fill `dims`, by NumPy's rule.
    pub(super) fn broadcast(&self, dims: &[usize], budget: &mut Budget) -> Result<Self> {
        if common_dims(&self.dims, dims)? != dims {
            bail!(Model, "the shape {:?} does not broadcast to {dims:?}", self.dims);
        }
        let mut strides = vec![0; dims.len() - self.dims.len()];
        let own = self.dims.iter().zip(self.strides());
        strides.extend(own.map(|(&dim, stride)| if dim == 1 { 0 } else { stride }));
        self.strided(dims, (0, &strides), budget)
    }
}

/// The shape that two shapes broadcast to.
pub(super) fn common_dims(left: &[usize], right: &[usize]) -> Result<Vec<usize>> {
    let from_end = |dims: &[usize], back| dims.iter().rev().nth(back).copied().unwrap_or(1);
    let common = |back| match (from_end(left, back), from_end(right, back)) {
        (1, dim) | (dim, 1) => Ok(dim),
        (one, other) if one == other => Ok(one),
        _ => bail!(Model, "the shapes {left:?} and {right:?} do not broadcast"),
    };
    (0..left.len().max(right.len())).rev().map(common).collect()
}

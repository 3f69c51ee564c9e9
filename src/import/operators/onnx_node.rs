//! A node of the file, as its operator's translation sees it.

use crate::base::error::{Result, bail};
use crate::import::draft::Draft;
use crate::import::logits::Logits;
use crate::import::proto::AttributeProto;
use crate::import::storage::Storage;
use crate::import::tensor::{OnnxTensor, Term};
use alloc::vec::Vec;

/// What a name in the graph stands for.
#[derive(Clone, Debug)]
pub(in crate::import) enum Item {
    Tensor(OnnxTensor),
    Logits(Logits),
    /// Whether each of these terms is above the limit.
    Above(Vec<Term>, f64),
}

impl From<OnnxTensor> for Item {
    fn from(tensor: OnnxTensor) -> Self {
        Self::Tensor(tensor)
    }
}

pub(in crate::import) struct OnnxNode<'a> {
    /// `None` where an optional input is left out.
    pub operands: Vec<Option<&'a Item>>,
    pub attributes: Vec<AttributeProto>,
    pub opset: i64,
    /// The number of rows that the graph is fixed to, or else 1.
    pub batch: usize,
    pub draft: &'a mut Draft,
    pub storage: &'a mut Storage,
}

impl<'a> OnnxNode<'a> {
    pub(super) fn item(&self, position: usize) -> Result<&'a Item> {
        match self.operands.get(position) {
            Some(Some(item)) => Ok(item),
            _ => bail!(Model, "it lacks input {}", position + 1),
        }
    }

    pub(super) fn tensor(&self, position: usize) -> Result<&'a OnnxTensor> {
        match self.item(position)? {
            Item::Tensor(tensor) => Ok(tensor),
            Item::Logits(_) => bail!(Model, "a softmax or a choice of class must end the network"),
            Item::Above(..) => bail!(Model, "a comparison is supported only as part of a softplus"),
        }
    }

    pub(super) fn optional(&self, position: usize) -> Result<Option<&'a OnnxTensor>> {
        self.item(position).ok().map(|_| self.tensor(position)).transpose()
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&AttributeProto> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(super) fn int(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, |attribute| attribute.i)
    }

    pub(super) fn float(&self, name: &str, default: f32) -> f64 {
        self.attribute(name).map_or(default, |attribute| attribute.f).into()
    }

    pub(super) fn text(&self, name: &str, default: &'static str) -> &str {
        self.attribute(name).map_or(default, |attribute| &attribute.s)
    }

    pub(super) fn floats(&self, name: &str) -> Vec<f64> {
        self.attribute(name).iter().flat_map(|own| &own.floats).map(|&x| x.into()).collect()
    }

    /// Whole numbers that early operator sets keep in an attribute, and later ones in an input.
    pub(super) fn ints(&self, name: &str, position: usize) -> Result<Option<Vec<i64>>> {
        Ok(match self.optional(position)? {
            Some(tensor) => Some(tensor.numbers()?.iter().map(|&x| x as i64).collect()),
            None => self.attribute(name).map(|attribute| attribute.ints.clone()),
        })
    }

    /// The same for one number.
    pub(super) fn number(&self, name: &str, position: usize, default: f32) -> Result<f64> {
        match self.optional(position)?.map(OnnxTensor::numbers).transpose()? {
            Some(&[number]) => Ok(number),
            Some(_) => bail!(Model, "its {name} must be one number"),
            None => Ok(self.float(name, default)),
        }
    }

    /// Distinct axes among `rank`, from the attribute or the input `axes`.
    pub(super) fn axes(&self, position: usize, rank: usize) -> Result<Option<Vec<usize>>> {
        let Some(given) = self.ints("axes", position)? else { return Ok(None) };
        let mut axes = Vec::new();
        for axis in given {
            let axis = OnnxTensor::axis(axis, rank)?;
            if axes.contains(&axis) {
                bail!(Model, "it names axis {axis} twice");
            }
            axes.push(axis);
        }
        Ok(Some(axes))
    }
}

//! Opening a model without copying it.

use super::{Distribution, Likelihood, MAGIC, Parameters, VERSION, checksum, node};
use crate::base::bytes::{Reader, well_formed};
use crate::base::error::ModelError;
use crate::runtime::certificate::{self, Certificate, Claim};
use crate::runtime::graph::{Activation, MAX_VALUES, Node, Shape, Value};
use crate::runtime::preprocess::{Column, Outcome, Preprocess};

type NodeRecord = [u8; node::RECORD_LEN];
type LayerRecord = [u8; Parameters::RECORD_LEN];

/// A model in borrowed bytes, such as a device's flash. It needs no heap and no alignment.
///
/// An [`Engine`](crate::Engine) predicts with it.
///
/// ```
/// use certinet::{ModelError, ModelView};
///
/// # let flash = include_bytes!("../../../tests/released/format-1/int8.export.safetensors");
/// let model = ModelView::new(flash)?;
/// let names: Vec<&str> = model.columns().map(|column| column.name()).collect();
/// assert_eq!(names, ["id", "checked", "kind", "load", "heat", "volts"]);
/// assert_eq!((model.classes(), model.label(0)), (3, Some("fault")));
///
/// let cut = &flash[..flash.len() - 1];
/// assert_eq!(ModelView::new(cut).unwrap_err(), ModelError::Truncated);
/// # Ok::<(), ModelError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ModelView<'a> {
    pub(super) bytes: &'a [u8],
    pub(crate) preprocess: Preprocess<'a>,
    #[cfg(feature = "alloc")]
    pub(super) preprocess_bytes: &'a [u8],
    pub(crate) outcome: Outcome<'a>,
    #[cfg(feature = "alloc")]
    pub(super) outcome_bytes: &'a [u8],
    pub(crate) likelihood: Likelihood,
    /// The deviation of a Gaussian likelihood, in the network's own units.
    pub(crate) noise_deviation: f32,
    nodes: &'a [NodeRecord],
    /// One record per node, empty for a node without weights.
    posterior: &'a [LayerRecord],
    /// The same for the prior, or no records at all.
    prior: &'a [LayerRecord],
    certificates: &'a [[u8; certificate::RECORD_LEN]],
    /// What verification needs to know of the data and the split. An export has none.
    pub(crate) provenance: &'a [u8],
    /// The settings and course of training. An export has none.
    #[cfg_attr(
        not(feature = "alloc"),
        allow(dead_code, reason = "a device checks it, and no more")
    )]
    pub(crate) history: &'a [u8],
    tensors: &'a [u8],
}

impl<'a> ModelView<'a> {
    /// Checks the whole of a model file: its checksum, its graph and every weight.
    #[inline(never)]
    pub fn new(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let plan_start = plan_start(bytes)?;
        let mut plan = Reader::new(bytes.get(plan_start..).unwrap_or_default());
        let cut = |_| ModelError::Truncated;
        if plan.raw(MAGIC.len()).map_err(cut)? != MAGIC {
            return Err(ModelError::NotAModel);
        }
        let version = plan.u32().map_err(cut)?;
        if version != VERSION {
            return Err(ModelError::UnknownVersion(version));
        } else if plan.u64().map_err(cut)? > bytes.len() as u64 {
            return Err(ModelError::Truncated);
        } else if Some(plan.u64().map_err(cut)?) != checksum(bytes, plan_start) {
            return Err(ModelError::Checksum);
        }
        // From here on there is one error, and saying so spares a device the code that carries it.
        let view = Self::reopen(bytes).ok();
        view.filter(|view| view.check_graph().is_ok() && view.check_outputs().is_ok())
            .ok_or(ModelError::Malformed)
    }

    /// Opens bytes that [`new`](Self::new) has accepted, without reading the weights again.
    #[inline(always)]
    pub(crate) fn reopen(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let mut plan = Reader::new(bytes);
        plan.raw(plan_start(bytes)?)?;
        plan.raw(super::CHECKSUM_OFFSET + 8)?;
        let (preprocess_bytes, outcome_bytes) = (plan.section()?, plan.section()?);
        Ok(Self {
            bytes,
            preprocess: Preprocess::parse(preprocess_bytes)?,
            #[cfg(feature = "alloc")]
            preprocess_bytes,
            outcome: Outcome::parse(outcome_bytes)?,
            #[cfg(feature = "alloc")]
            outcome_bytes,
            likelihood: plan.choice()?,
            noise_deviation: plan.f32()?,
            nodes: records(&mut plan)?,
            posterior: records(&mut plan)?,
            prior: records(&mut plan)?,
            certificates: records(&mut plan)?,
            provenance: plan.section()?,
            history: plan.section()?,
            // The last section pads the plan so that the tensors are aligned.
            tensors: plan.section().map(|_| plan.rest())?,
        })
    }

    /// The whole file.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Whether this is an export, which has all that prediction needs but cannot be verified.
    pub fn is_export(&self) -> bool {
        self.provenance.is_empty()
    }

    /// The number of values in a row.
    pub fn inputs(&self) -> usize {
        self.preprocess.inputs()
    }

    /// How each column of a table is read, in input order. Images have none.
    pub fn columns(&self) -> impl Iterator<Item = Column<'a>> + use<'a> {
        self.preprocess.columns()
    }

    /// The height, width and channels of a row, if it is an image.
    pub fn image_shape(&self) -> Option<[usize; 3]> {
        self.preprocess.image().map(|(shape, _)| shape)
    }

    /// The number of classes, which is 0 for regression.
    pub fn classes(&self) -> usize {
        self.outcome.classes()
    }

    /// A class's label in the training data. Unless training was given their order, classes are
    /// sorted: numbers first, and then text.
    pub fn label(&self, class: usize) -> Option<&'a str> {
        self.outcome.label(class)
    }

    /// The model's certificate. With one for each class, it is that with the largest bound.
    pub fn certificate(&self) -> Option<Certificate> {
        let weakest = self.certificates.iter().max_by_key(|record| certificate::bound_bits(record));
        Certificate::read(weakest?).ok()
    }

    /// The model's one certificate, or one for each class. All hold at once.
    pub fn certificates(&self) -> impl Iterator<Item = Certificate> + use<'a> {
        self.certificates.iter().filter_map(|record| Certificate::read(record).ok())
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&self, index: usize) -> Option<Node> {
        let record = self.nodes.get(index)?;
        node::read(index + 1, record, |id| self.value(id)).ok()
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.node_count()).filter_map(|index| self.node(index))
    }

    pub(crate) fn posterior(&self, index: usize) -> Option<Parameters<'a>> {
        Parameters::read(self.posterior.get(index)?, self.tensors).ok()
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn prior(&self, index: usize) -> Option<Parameters<'a>> {
        Parameters::read(self.prior.get(index)?, self.tensors).ok()
    }

    fn value(&self, id: usize) -> Result<Value, ModelError> {
        let Some(index) = id.checked_sub(1) else {
            return Ok(Value::input(Shape::from(self.preprocess.shape())));
        };
        let record = self.nodes.get(index).ok_or(ModelError::Malformed)?;
        node::read_value(id, &mut Reader::new(record))
    }

    /// Builds each node again from its operands, so that a pass can trust every stored size.
    #[inline(always)]
    fn check_graph(&self) -> Result<(), ModelError> {
        let count = self.nodes.len();
        let mut previous = self.value(0)?;
        well_formed(previous.len() <= MAX_VALUES && self.posterior.len() == count)?;
        well_formed(self.prior.is_empty() || self.prior.len() == count)?;
        for index in 0..count {
            let node = self.node(index).ok_or(ModelError::Malformed)?;
            well_formed(node.input.id <= index && node.other.id <= index)?;
            well_formed(node.activation != Activation::Probit || index + 1 == count)?;
            let rebuilt = Node::new(node.op, node.activation, [node.input, node.other], previous);
            well_formed(rebuilt.is_ok_and(|rebuilt| rebuilt.output == node.output))?;
            let (sizes, has_spread) = node.linear().map_or(([0, 0], false), |linear| {
                let biases = if linear.biased { linear.units } else { 0 };
                ([linear.units * node.patches().len(), biases], linear.weights.has_spread())
            });
            for table in [self.posterior, self.prior] {
                if let Some(record) = table.get(index) {
                    Parameters::read(record, self.tensors)?.check(sizes, has_spread)?;
                }
            }
            previous = node.output;
        }
        Ok(())
    }

    /// The last layer, the likelihood and the certificates must all suit the outcome.
    #[inline(always)]
    fn check_outputs(&self) -> Result<(), ModelError> {
        let classes = self.classes();
        let last = self.node(self.nodes.len().wrapping_sub(1)).ok_or(ModelError::Malformed)?;
        well_formed(last.is_dense() && last.output.len() == Self::outputs_for(classes))?;
        well_formed(classes != 1 && (classes == 0) == (self.likelihood == Likelihood::Gaussian))?;
        well_formed(Distribution::SPREADS.contains(&self.noise_deviation))?;
        for (position, record) in self.certificates.iter().enumerate() {
            let certificate = Certificate::read(record)?;
            let claims = if certificate.claim == Claim::ClassError { classes } else { 1 };
            well_formed(
                (certificate.claim == Claim::Coverage) == (classes == 0)
                    && certificate.class as usize == position
                    && certificate.classes as usize == claims
                    && self.certificates.len() == claims,
            )?;
        }
        Ok(())
    }

    /// Regression and two classes take one output, and more classes one each.
    pub(crate) fn outputs_for(classes: usize) -> usize {
        if classes > 2 { classes } else { 1 }
    }
}

impl core::fmt::Debug for ModelView<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ModelView")
            .field("inputs", &self.inputs())
            .field("classes", &self.classes())
            .field("certificate", &self.certificate())
            .finish_non_exhaustive()
    }
}

/// Skips the safetensors header.
fn plan_start(bytes: &[u8]) -> Result<usize, ModelError> {
    /// The safetensors format allows no longer header.
    const MAX_HEADER_LEN: u64 = 100_000_000;
    let mut reader = Reader::new(bytes);
    let header_len = reader.u64().map_err(|_| ModelError::NotAModel)?;
    if header_len > MAX_HEADER_LEN || reader.u8() != Ok(b'{') {
        return Err(ModelError::NotAModel);
    }
    Ok(header_len as usize + 8)
}

fn records<'a, const LEN: usize>(plan: &mut Reader<'a>) -> Result<&'a [[u8; LEN]], ModelError> {
    let (records, rest) = plan.section()?.as_chunks();
    well_formed(rest.is_empty()).map(|()| records)
}

//! Opening a model without copying it.

use super::capabilities::Capabilities;
use super::envelope::Envelope;
use super::parts::{OutputMeaning, Parts};
use super::{format_1, node, table, tag};
use crate::base::bytes::ByteReader;
use crate::base::error::ModelError;
use crate::runtime::assessed::Assessed;
use crate::runtime::certificate::{Certificate, DecisionRule};
use crate::runtime::graph::{Node, Parameters, Shape, Value};
use crate::runtime::integer::IntegerNetwork;
use crate::runtime::preprocess::{Column, Outcome, Preprocess};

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
    bytes: &'a [u8],
    version: u32,
    pub(super) parts: Parts<'a>,
    pub(crate) preprocess: Preprocess<'a>,
    pub(crate) outcome: Outcome<'a>,
    pub(crate) likelihood: OutputMeaning,
    /// The deviation of a Gaussian likelihood, in the network's own units.
    pub(crate) noise_deviation: f32,
    pub(crate) rule: Option<DecisionRule<'a>>,
    /// What the columns mean, if they are another model's outputs. There are then no nodes.
    pub(crate) assessed: Option<Assessed>,
    pub(crate) integer: Option<IntegerNetwork<'a>>,
    pub(crate) capabilities: &'a Capabilities,
}

impl<'a> ModelView<'a> {
    /// Opens bytes that [`new`](Self::new) has accepted, without reading the weights again.
    #[inline(always)]
    pub(crate) fn reopen(
        bytes: &'a [u8],
        capabilities: &'a Capabilities,
    ) -> Result<Self, ModelError> {
        let Envelope { version, rest, .. } = Envelope::open(bytes)?;
        let parts = if version == 1 { format_1::read_parts(rest)?.0 } else { Parts::read(rest)? };
        capabilities.cover(parts.sections.get(tag::CAPABILITIES))?;
        let mut likelihood = ByteReader::new(parts.likelihood);
        Ok(Self {
            bytes,
            version,
            parts,
            preprocess: Preprocess::parse_with(parts.preprocess, &capabilities.inputs)?,
            outcome: Outcome::parse(parts.outcome)?,
            likelihood: likelihood.choice()?,
            noise_deviation: likelihood.f32()?,
            rule: parts.sections.optional(tag::DECISION_RULE, DecisionRule::read)?,
            assessed: parts.sections.optional(tag::ASSESSED, |reader| {
                capabilities.read_assessed.ok_or(ModelError::MissingCapability)?(reader)
            })?,
            integer: parts.sections.optional(tag::INTEGER, |reader| {
                capabilities.read_integers.ok_or(ModelError::MissingCapability)?(reader)
            })?,
            capabilities,
        })
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u32 {
        self.version
    }

    /// The whole file.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Whether this is an export, which has all that prediction needs but cannot be verified.
    pub fn is_export(&self) -> bool {
        self.parts.provenance.is_empty()
    }

    /// The number of values in a row.
    pub fn inputs(&self) -> usize {
        self.preprocess.inputs()
    }

    /// How each column of a table is read, in input order. Images have none.
    pub fn columns(&self) -> impl Iterator<Item = Column<'a>> + use<'a> {
        self.preprocess.columns()
    }

    /// The number of samples in a row, if it is a window of a signal.
    pub fn window(&self) -> Option<usize> {
        self.preprocess.signal().map(|signal| signal.window)
    }

    /// Whether its windows are cut from a table of samples, and do not come as an array.
    #[cfg(feature = "alloc")]
    pub(crate) fn cuts_windows(&self) -> bool {
        self.preprocess.signal().is_some_and(|signal| signal.names().next().is_some())
    }

    /// The number of samples from the start of one such window to that of the next.
    pub fn hop(&self) -> Option<usize> {
        self.preprocess.signal().map(|signal| signal.hop)
    }

    /// Whether a prediction draws anything.
    pub(crate) fn has_noise(&self) -> bool {
        !self.is_integer() && self.layers().any(|(node, _)| node.output.drawn)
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

    /// The model's certificate. With one for each class or subgroup, it is that with the largest
    /// bound.
    pub fn certificate(&self) -> Option<Certificate> {
        // Keeping the record in place of the certificate spares a device copies of it. A bound is
        // not negative, so its bits are in the order of its values.
        let mut weakest = (0, &[][..]);
        for record in self.parts.certificate_records().flatten() {
            if let Ok(one) = &Certificate::read(record)
                && !one.is_companion
                && one.bound.to_bits() >= weakest.0
            {
                weakest = (one.bound.to_bits(), record);
            }
        }
        Certificate::read(weakest.1).ok()
    }

    /// The bound on what meeting a requirement costs, such as the false alarms of `max_miss`.
    pub fn companion(&self) -> Option<Certificate> {
        self.certificates().find(Certificate::is_companion)
    }

    /// The threshold or the cut-offs with which the model meets a requirement.
    pub fn decision_rule(&self) -> Option<DecisionRule<'a>> {
        self.rule
    }

    /// Whether the model has no network: its columns are the outputs of another tool's model.
    pub fn is_assessed(&self) -> bool {
        self.assessed.is_some()
    }

    /// The column whose values have certificates of their own. It need not be an input.
    pub fn subgroup_column(&self) -> Option<&'a str> {
        ByteReader::new(self.parts.sections.get(tag::SUBGROUPS)?).text().ok()
    }

    /// Those values.
    pub fn subgroups(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut list = ByteReader::new(self.parts.sections.get(tag::SUBGROUPS).unwrap_or_default());
        let count = list.text().and_then(|_| list.count()).unwrap_or(0);
        (0..count).map_while(move |_| list.text().ok())
    }

    /// All the model's certificates: one, or one for each class and subgroup, and then any
    /// companion. All hold at once.
    pub fn certificates(&self) -> impl Iterator<Item = Certificate> + use<'a> {
        self.parts.certificate_records().filter_map(|record| Certificate::read(record.ok()?).ok())
    }

    /// Whether the model runs on integers alone, and so gives the same bits on every machine.
    pub fn is_integer(&self) -> bool {
        self.integer.is_some()
    }

    /// Each node with its weights.
    pub(crate) fn layers(&self) -> impl Iterator<Item = (Node, Parameters<'a>)> {
        (0..self.node_count()).filter_map(|index| Some((self.node(index)?, self.posterior(index)?)))
    }

    pub(crate) fn node_count(&self) -> usize {
        self.parts.nodes.count
    }

    pub(crate) fn node(&self, index: usize) -> Option<Node> {
        self.read_node(index).ok()
    }

    pub(crate) fn posterior(&self, index: usize) -> Option<Parameters<'a>> {
        table::read(self.parts.posterior, index, self.parts.tensors)
    }

    pub(crate) fn prior(&self, index: usize) -> Option<Parameters<'a>> {
        table::read(self.parts.prior, index, self.parts.tensors)
    }

    pub(super) fn read_node(&self, index: usize) -> Result<Node, ModelError> {
        let (output, record) = &mut self.result_of(index)?;
        let (input, other) = (self.value(record.count()?)?, self.value(record.count()?)?);
        let activation = record.choice().map_err(|_| ModelError::Unsupported)?;
        let op = match self.version {
            1 => format_1::read_op(record, output.shape.channels)?,
            _ => node::read_op(record)?,
        };
        Ok(Node { op, activation, input, other, output: *output })
    }

    pub(super) fn value(&self, id: usize) -> Result<Value, ModelError> {
        match id.checked_sub(1) {
            Some(index) => Ok(self.result_of(index)?.0),
            None => Ok(Value::input(Shape::from(self.preprocess.shape()))),
        }
    }

    /// A node's result, and the rest of its record.
    fn result_of(&self, index: usize) -> Result<(Value, ByteReader<'a>), ModelError> {
        let mut record = ByteReader::new(self.parts.nodes.get(index).ok_or(ModelError::Malformed)?);
        let read = if self.version == 1 { format_1::read_value } else { node::read_value };
        Ok((read(index + 1, &mut record)?, record))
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

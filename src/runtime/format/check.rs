//! The checks of a whole file, after which a pass can trust every stored size.

use super::envelope::Envelope;
use super::parts::OutputMeaning;
use super::{Capabilities, ModelView, node, table};
use crate::base::bytes::well_formed;
use crate::base::error::ModelError;
use crate::runtime::certificate::{Certificate, check_list};
use crate::runtime::graph::{Activation, Distribution, MAX_VALUES, Node, Parameters, Value};

impl<'a> ModelView<'a> {
    /// Checks the whole of a model file: its checksum, its graph and every weight.
    ///
    /// With the feature `alloc` it has [all](Capabilities::ALL) capabilities, and without it the
    /// [usual](Capabilities::USUAL) ones.
    pub fn new(bytes: &'a [u8]) -> Result<Self, ModelError> {
        const OWN: Capabilities =
            if cfg!(feature = "alloc") { Capabilities::ALL } else { Capabilities::USUAL };
        Self::with_capabilities(bytes, &OWN)
    }

    /// The same, with just these capabilities. A model that needs another is refused.
    #[inline(never)]
    pub fn with_capabilities(
        bytes: &'a [u8],
        capabilities: &'a Capabilities,
    ) -> Result<Self, ModelError> {
        Envelope::open(bytes)?.check(bytes)?;
        let view = Self::reopen(bytes, capabilities)?;
        view.check_graph()?;
        match view.assessed {
            Some(assessed) => {
                well_formed(view.node_count() == 0 && assessed.fits(view.inputs(), view.classes()))?
            }
            None => view.check_outputs()?,
        }
        if let Some(integer) = view.integer {
            // Nothing is drawn, so there is no posterior for a PAC-Bayes bound to be about.
            well_formed(
                view.classes() > 0 && view.assessed.is_none() && view.parts.prior.is_empty(),
            )?;
            (integer.routines.check)(&integer, &view.preprocess, &mut view.layers())?;
        }
        view.check_certificates()?;
        Ok(view)
    }

    /// Builds each node again from its operands.
    fn check_graph(&self) -> Result<(), ModelError> {
        let (count, mut previous) = (self.node_count(), self.value(0)?);
        let table_len = count.saturating_mul(table::RECORD_LEN);
        well_formed(previous.len() <= MAX_VALUES && self.parts.posterior.len() == table_len)?;
        well_formed(self.parts.prior.is_empty() || self.parts.prior.len() == table_len)?;
        for index in 0..count {
            let node = self.read_node(index)?;
            let record = self.parts.nodes.get(index).unwrap_or_default();
            // A device goes by the model's capabilities, which takes less code.
            if cfg!(feature = "alloc")
                && self.format_version() > 1
                && !node::is_understood(record, &node.op)
            {
                return Err(ModelError::Unsupported);
            }
            well_formed(node.input.id <= index && node.other.id <= index)?;
            well_formed(node.activation != Activation::Probit || index + 1 == count)?;
            let rebuilt = Node::new(node.op, node.activation, [node.input, node.other], previous);
            let rebuilt = rebuilt.map_err(|_| ModelError::Malformed)?.output;
            // A value that is called random without need is only computed too often.
            well_formed(
                node.output == Value { drawn: rebuilt.drawn || node.output.drawn, ..rebuilt },
            )?;
            check_parameters(&node, self.posterior(index))?;
            if !self.parts.prior.is_empty() {
                check_parameters(&node, self.prior(index))?;
            }
            previous = node.output;
        }
        Ok(())
    }

    /// The last layer and the likelihood must suit the outcome.
    fn check_outputs(&self) -> Result<(), ModelError> {
        let (classes, last) = (self.classes(), self.read_node(self.node_count().wrapping_sub(1))?);
        well_formed(last.is_dense() && last.output.len() == Self::outputs_for(classes))?;
        well_formed(
            classes != 1 && (classes == 0) == (self.likelihood == OutputMeaning::Gaussian),
        )?;
        well_formed(Distribution::SPREADS.contains(&self.noise_deviation))
    }

    fn check_certificates(&self) -> Result<(), ModelError> {
        let certificates =
            self.parts.certificate_records().map(|record| Certificate::read(record?));
        let scopes = [self.classes(), self.subgroups().count()];
        check_list(certificates, scopes, self.rule, self.is_assessed())
    }
}

/// Fails unless the tensors have the node's sizes, and usable values.
fn check_parameters(node: &Node, stored: Option<Parameters>) -> Result<(), ModelError> {
    let Parameters { weight, bias } = stored.ok_or(ModelError::Malformed)?;
    let (weights, biases, has_spread) = node
        .parameters()
        .map_or((0, 0, false), |own| (own.weights(), own.biases(), own.family.has_spread()));
    // A pass takes weights that share a spread to mean that the biases do too.
    well_formed(weight.spread.len() == weights || bias.spread.len() <= 1)?;
    [(weight, weights), (bias, biases)].iter().try_for_each(
        |(Distribution { mean, spread }, len)| {
            let spreads = if has_spread && *len > 0 { [1, *len] } else { [0, 0] };
            well_formed(
                mean.len() == *len
                    && spreads.contains(&spread.len())
                    && mean.iter().all(f32::is_finite)
                    && spread.iter().all(|spread| Distribution::SPREADS.contains(&spread)),
            )
        },
    )
}

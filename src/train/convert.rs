//! Between a [`Model`], which is a file's bytes, and a [`Network`], which can be trained.

use super::record;
use crate::base::error::{Error, Result, bail};
use crate::guarantee::certify::Provenance;
use crate::learn::net::Network;
use crate::runtime::format::{Contents, ModelView, tag};
use crate::runtime::graph::{Activation, Distribution, Parameters, Shape};
use crate::runtime::model::Model;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::vec::Vec;

/// A copy of the weights that the model predicts with, as floats even if it stores bytes. It takes
/// rows as the model's preprocessing leaves them.
impl TryFrom<&Model> for Network {
    type Error = Error;

    fn try_from(model: &Model) -> Result<Self> {
        let view = model.view();
        stored_network(&view, &view.contents().posterior)
    }
}

/// The network of the model's nodes with these `layers`, which are its posterior or its prior.
pub(super) fn stored_network(model: &ModelView, layers: &[Parameters]) -> Result<Network> {
    if layers.is_empty() {
        bail!(Model, "the model holds no network");
    }
    let mut network = Network::from_layers(model.nodes().collect(), layers);
    // The record has each layer's learning rate. An export has no record.
    let inits = Provenance::of(model).map(|provenance| provenance.inits).unwrap_or_default();
    if inits.len() == network.inits.len() {
        network.inits = inits;
    }
    Ok(network)
}

impl Model {
    /// This model's preprocessing and labels around another network, without a certificate.
    ///
    /// A [`Certifier`](crate::audit::Certifier) gives it one from new rows. It can refuse the rows
    /// that this model was trained on, but knows nothing of others that `network` has seen.
    ///
    /// ```
    /// use certinet::{Network, Trainer, data::Dataset};
    ///
    /// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    /// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    /// let data = Dataset::classification(&rows, 2, &labels)?;
    /// let model = Trainer::new().epochs(5).draws(20).train(&data)?.model;
    ///
    /// let mut network = Network::try_from(&model)?;
    /// network.means_mut().iter_mut().filter(|mean| mean.abs() < 0.01).for_each(|mean| *mean = 0.0);
    /// let pruned = model.with_network(&network)?;
    /// assert_eq!(Network::try_from(&pruned)?.means(), network.means());
    /// assert_eq!(pruned.certificate(), None);
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn with_network(&self, network: &Network) -> Result<Self> {
        let view = self.view();
        check_fit(network, &view.preprocess, &view.outcome)?;
        let mut provenance = Vec::new();
        if !view.is_export() {
            let (inits, training) = (network.inits.clone(), Some(record::by_caller()));
            let old = Provenance::of(&view)?;
            provenance =
                Provenance { inits, training, is_quantized: false, measurement: None, ..old }
                    .to_bytes();
        }
        let mut contents = view.contents();
        // Every other section, such as a threshold, belongs to the old weights.
        contents.sections.retain(|&tag, _| tag == tag::RANGES);
        Self::from_contents(&Contents {
            nodes: network.nodes.clone(),
            posterior: network.layers(),
            prior: Vec::new(),
            certificates: Vec::new(),
            provenance: &provenance,
            history: &[],
            ..contents
        })
    }
}

/// Fails unless a model file can hold `network` between this preprocessing and this outcome.
pub(super) fn check_fit(
    network: &Network,
    preprocess: &Preprocess,
    outcome: &Outcome,
) -> Result<()> {
    let (shape, classes) = (Shape::from(preprocess.shape()), outcome.classes());
    // A dense layer takes its input as one list, whatever its shape.
    let mut readers = network.nodes.iter().filter(|node| !node.is_dense());
    let misreads = readers
        .any(|node| [node.input, node.other].iter().any(|it| it.id == 0 && it.shape != shape));
    let (inputs, outputs) = (network.nodes[0].input.shape, ModelView::outputs_for(classes));
    let output = network.nodes[network.nodes.len() - 1].activation;
    let (suits, needed) = match classes {
        0 => (output == Activation::Identity, "identity"),
        2 => (
            !matches!(output, Activation::Identity | Activation::Relu),
            "sign, tanh, sigmoid or probit",
        ),
        _ => (output == Activation::Sign, "sign"),
    };
    if misreads || inputs.len() != shape.len() {
        bail!(Settings, "the network takes {inputs} features, and the preprocessing gives {shape}");
    } else if network.outputs() != outputs {
        bail!(
            Settings,
            "the network has {} outputs, and the target needs {outputs}",
            network.outputs()
        );
    } else if !suits {
        bail!(Settings, "the last layer's activation is {output}, and the target needs {needed}");
    }
    network.check_finite()?;
    let range = Distribution::SPREADS;
    match network.spreads().iter().position(|spread| !range.contains(spread)) {
        Some(index) => {
            bail!(Numeric, "spread {index} is {}, outside {range:?}", network.spreads()[index])
        }
        None => Ok(()),
    }
}

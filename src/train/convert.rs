//! Between a [`Model`], which is a file's bytes, and a [`Network`], which can be trained.

use super::record;
use crate::base::error::{Error, Result, bail};
use crate::data::declared;
use crate::guarantee::certify::{Adaptation, Provenance};
use crate::learn::net::Network;
use crate::runtime::format::{Contents, ModelView, OutputMeaning, tag};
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
        let learnt_from = Provenance::of(&view).ok().map(|record| record.data.fingerprint);
        Ok(Self { learnt_from, ..stored_network(&view, &view.contents().posterior)? })
    }
}

/// A model without preprocessing or a certificate, which a [`Certifier`](crate::audit::Certifier)
/// can give it. Its rows are the network's features.
///
/// One identity output predicts a number. Any other network predicts the classes 0, 1, 2 and so on.
/// The model has no record of the rows that the network has seen, and its certificates say so.
///
/// ```
/// use certinet::{Body, Layer, Model, Network, audit::Certifier, data::Dataset};
///
/// let mut network = Network::new(&Body::new(), 2, Layer::dense(1).without_bias(), 0)?;
/// network.set_means(&[100.0, -100.0])?;
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let classes: Vec<u8> = rows.chunks(2).map(|row| u8::from(row[0] > row[1])).collect();
/// let data = Dataset::classification(&rows, 2, &classes)?;
/// let certified = Certifier::new().certify(&Model::try_from(&network)?, &data)?;
/// assert!(certified.certificate.bound() < 0.05);
/// # Ok::<(), certinet::Error>(())
/// ```
impl TryFrom<&Network> for Model {
    type Error = Error;

    fn try_from(network: &Network) -> Result<Self> {
        let Shape { height, width, channels } = network.nodes[0].input.shape;
        let no_rows = declared::no_rows()?;
        // Raw pixels that are divided by 1 are the features as they stand.
        let preprocess = &declared::image([height, width, channels], 1.0);
        let (outputs, output) =
            (network.outputs(), network.nodes[network.nodes.len() - 1].activation);
        let (outcome, likelihood) = if outputs == 1 && output == Activation::Identity {
            (Outcome::write_quantity("", 0.0, 1.0, Outcome::ANY_NUMBER), OutputMeaning::Gaussian)
        } else {
            (declared::classes("", outputs.max(2), None)?, OutputMeaning::Margin)
        };
        check_fit(network, &Preprocess::parse(preprocess)?, &Outcome::parse(&outcome)?)?;
        Self::from_contents(&Contents {
            preprocess,
            outcome: &outcome,
            likelihood,
            noise_deviation: 1.0,
            nodes: network.nodes.clone(),
            posterior: network.layers(),
            prior: Vec::new(),
            certificates: Vec::new(),
            provenance: &Provenance::without_training(&no_rows).to_bytes(),
            history: &[],
            sections: Default::default(),
        })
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
            // Its certificates must say that it may have seen rows of which there is no record.
            let adaptation =
                Some(Adaptation { is_trained_elsewhere: true, ..Adaptation::of(&view)? });
            let (is_quantized, measurement) = (false, None);
            provenance =
                Provenance { inits, training, adaptation, is_quantized, measurement, ..old }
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
    } else if classes == 2 && network.outputs() == 2 {
        bail!(
            Settings,
            "the network has 2 outputs, and two classes take one: the second less the first"
        );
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

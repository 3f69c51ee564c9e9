//! What a model file holds.

use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::guarantee::certify::{Provenance, kl_of_node};
use crate::math::simd::InstructionSet;
use crate::runtime::format::ModelView;
pub use crate::runtime::graph::ops::Operation;
use crate::runtime::graph::{Activation, Node, Weights};
use crate::runtime::infer::Engine;
use crate::runtime::model::Model;
use crate::runtime::preprocess::Features;
use alloc::string::String;
use alloc::vec::Vec;

/// A model's layers, sizes and origin. Its certificate, labels and columns are on its
/// [`view`](Model::view).
///
/// ```
/// use certinet::{Body, Trainer, audit::Inspection, data::Dataset};
///
/// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let model = Trainer::new().body(Body::dense(&[3])).epochs(5).draws(20).train(&data)?.model;
///
/// let inspection = Inspection::of(&model)?;
/// assert_eq!(inspection.parameters(), 3 * (2 + 1) + (3 + 1));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The network's operations, in order.
    pub layers: Vec<LayerSummary>,
    /// How many numbers preprocessing gives the network.
    pub features: usize,
    /// Which they are, if the rows are images.
    pub image_features: Option<Features>,
    /// The labels that form class 1, if the task was made binary by listing them.
    pub positive: Option<Vec<String>>,
    /// The multiplications that one row and draw takes.
    pub multiplications: usize,
    /// The size of the file.
    pub file_bytes: usize,
    /// The memory that an [`Engine`] needs beside the file.
    pub scratch_bytes: usize,
    /// Whether the header, which other programs read, agrees with what certinet reads.
    pub header_agrees: bool,
    /// What the file claims about its training. An export has none, nor has a model that another
    /// tool trained.
    pub training: Option<Training>,
    /// What whoever trained or certified it was told. An export has none.
    pub warnings: Vec<Warning>,
}

/// One operation of a network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerSummary {
    /// What it does.
    pub operation: Operation,
    /// The longer side of a convolution's filters or of a pool's tiles, in pixels.
    pub window: Option<usize>,
    /// Their height and width.
    pub window_shape: Option<[usize; 2]>,
    /// The height, width and channels of its result.
    pub shape: [usize; 3],
    /// What is applied to that result.
    pub activation: Activation,
    /// How its weights vary, if it has any.
    pub weights: Option<Weights>,
    /// The number of its weights and biases.
    pub parameters: usize,
    /// Their divergence from the prior in nats, recomputed, if the file has a prior. It includes the
    /// price of choosing the prior's deviations, if they were chosen.
    pub kl: Option<f64>,
}

/// Where a model says that it came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The seed of the split, the first weights and the noise.
    pub seed: u64,
    /// What it was trained with.
    pub instruction_set: InstructionSet,
    /// The number of rows in the training data.
    pub rows: u64,
    /// The number of groups, if the rows came in groups.
    pub groups: Option<u64>,
    /// The column that gave them.
    pub group_column: Option<String>,
    /// The training data's [fingerprint](crate::data::Dataset::fingerprint).
    pub fingerprint: u64,
    /// How many rows, or groups, the split gave the prior and the preprocessing.
    pub prior_units: u64,
    /// Whether the prior's weights were trained on those.
    pub prior_is_learnt: bool,
}

impl Inspection {
    /// Reads a model. Nothing but the sizes and the divergence is recomputed.
    pub fn of(model: &Model) -> Result<Self> {
        let view = model.view();
        let provenance = (!view.is_export()).then(|| Provenance::of(&view)).transpose()?;
        let layer = |(index, node)| {
            let price = provenance.as_ref().map_or(0.0, |own| own.price_of_prior([node]));
            let summary = LayerSummary::of(&view, (index, node));
            LayerSummary { kl: summary.kl.map(|kl| kl + price), ..summary }
        };
        Ok(Self {
            layers: view.nodes().enumerate().map(layer).collect(),
            features: view.preprocess.width(),
            image_features: view.preprocess.image().map(|(_, features)| features),
            positive: view.outcome.positive().map(|labels| labels.map(String::from).collect()),
            multiplications: view.multiplications(),
            file_bytes: model.as_bytes().len(),
            scratch_bytes: size_of::<f32>() * Engine::scratch_len(&view),
            header_agrees: view.header_agrees(),
            warnings: provenance.iter().flat_map(Provenance::warnings).collect(),
            training: provenance.filter(|own| own.data.rows > 0).map(Training::of),
        })
    }

    /// The number of weights and biases.
    pub fn parameters(&self) -> usize {
        self.layers.iter().map(|layer| layer.parameters).sum()
    }

    /// The recomputed divergence from the prior in nats, if the file has a prior.
    pub fn kl(&self) -> Option<f64> {
        self.layers.iter().filter_map(|layer| layer.kl).reduce(|total, kl| total + kl)
    }
}

impl LayerSummary {
    fn of(model: &ModelView, (index, node): (usize, Node)) -> Self {
        let (shape, stored) = (node.output.shape, model.posterior(index).unwrap_or_default());
        let window_shape = node.op.window().map(|window| [window.height.size, window.width.size]);
        Self {
            operation: node.op.kind(),
            window: window_shape.map(|[height, width]| height.max(width)),
            window_shape,
            shape: [shape.height, shape.width, shape.channels],
            activation: node.activation,
            weights: node.family(),
            parameters: stored.weight.mean.len() + stored.bias.mean.len(),
            kl: node.family().and_then(|_| kl_of_node(model, index).ok()),
        }
    }
}

impl Training {
    fn of(provenance: Provenance) -> Self {
        let Provenance { seed, instructions, data, prior_units, training, .. } = provenance;
        Self {
            seed,
            instruction_set: instructions,
            rows: data.rows,
            groups: data.is_grouped.then_some(data.units),
            group_column: data.hints.group,
            fingerprint: data.fingerprint,
            prior_units,
            prior_is_learnt: training.is_some(),
        }
    }
}

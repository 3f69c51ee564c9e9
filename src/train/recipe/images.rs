//! The automatic recipe's convolutional networks, which go by the sizes of the data alone.

use super::situation::{Defaults, Situation};
use crate::data::Dataset;
use crate::learn::augmentation::Augmentation;
use crate::learn::net::{Body, Layer, LayerDefaults, Scale};
use crate::learn::tape::{Sampling, Scheme};
use crate::math::real;
use crate::runtime::graph::{Activation, Node, Pooling, Shape};
use crate::train::schedule::Schedule;
use crate::train::{Annealing, Objective, Trainer};

/// Smaller images have too few pixels to pool.
pub(super) const SMALLEST_SIDE: usize = 12;
/// Pooling goes on until the shorter side is no longer than this.
const LAST_SIDE: usize = 8;
/// The first layer's filters, where `max_weights` allows, with a learnt prior and without. The other
/// layers are multiples of it.
const FILTERS: usize = 8;
const FILTERS_WITHOUT_DATA: usize = 12;

/// Whether the rows are images that the recipe may choose convolutions for.
pub(super) fn suit(data: &Dataset, trainer: &Trainer) -> bool {
    data.image_shape().is_some_and(|[height, width, _]| height.min(width) >= SMALLEST_SIDE)
        && trainer.body.is_none()
        && trainer.activation.is_none_or(|own| own == Activation::Relu)
}

/// The widest network for a learnt prior that has at most `max_weights`, or else the smallest.
pub(super) fn body(shape: Shape, outputs: usize, max_weights: Option<usize>) -> Body {
    let sizes = [(FILTERS, false)].into_iter().chain((1..=FILTERS).rev().map(|own| (own, true)));
    let bodies = sizes.map(|(filters, is_lean)| layers(shape, outputs, filters, is_lean));
    first_within(bodies, (shape, outputs), max_weights)
}

/// Most weights are in the dense layer, so a lean network has one more convolution in its place.
fn layers(shape: Shape, outputs: usize, filters: usize, is_lean: bool) -> Body {
    let (mut body, stride) = (Body::new(), first_stride(shape));
    body.layer(
        Body::INPUT,
        Layer::convolution(filters, 3.max(stride + 1)).padding(1).stride(stride),
    );
    let mut side = shape.height.min(shape.width) / stride;
    let last_side = if is_lean { LAST_SIDE / 2 } else { LAST_SIDE };
    for multiple in [2, 6].into_iter().chain(core::iter::repeat(8)) {
        let sums = body.layer(body.output(), Layer::convolution(filters * multiple, 3).padding(1));
        body.pool(sums, Pooling::Max, 2);
        side /= 2;
        if side <= last_side {
            break;
        }
    }
    if !is_lean {
        body.layer(body.output(), Layer::dense((2 * outputs).clamp(12 * filters, 256)));
    }
    body
}

/// Large images are thinned at once, so that the work on one grows slowly with its size.
fn first_stride(shape: Shape) -> usize {
    (shape.height.min(shape.width) / 48 + 1).min(4)
}

fn first_within(
    bodies: impl Iterator<Item = Body>,
    (shape, outputs): (Shape, usize),
    max_weights: Option<usize>,
) -> Body {
    let mut last = Body::new();
    for body in bodies {
        let resolved = body.resolve(shape, Layer::dense(outputs), &LayerDefaults::PAPER);
        let weights = resolved.map_or(usize::MAX, |(nodes, _)| {
            nodes.iter().filter_map(Node::parameters).map(|own| own.weights() + own.biases()).sum()
        });
        last = body;
        if max_weights.is_none_or(|most| weights <= most) {
            break;
        }
    }
    last
}

/// The training of a learnt prior. Its augmentation is the most that trials may choose.
pub(super) fn schedule(shape: Shape, rows: usize) -> Schedule {
    let shift = shape.height.min(shape.width) as f32 / 14.0;
    Schedule {
        objective: Objective::Elbo,
        samples: 1,
        // Few rows bear more passes, and still take less time.
        epochs: ((2100.0 / real::sqrt(rows.max(1) as f64)) as usize).clamp(10, 40),
        batch: if rows < 10_000 { 64 } else { 128 },
        rate: 0.008,
        annealing: Annealing::OneCycle,
        smoothing: 0.1,
        decay: 0.1,
        normalises: true,
        stem_drop_rate: 0.08,
        augmentation: Augmentation { shift, rotation: 0.2, zoom: 0.1, mirrors: true },
        plain_epochs: 1,
        ..Schedule::PAPER
    }
}

/// A prior without data pays for every weight, so its network is small, and chooses its deviations.
pub(super) fn without_data(
    defaults: Defaults,
    (shape, outputs): (Shape, usize),
    situation: &Situation,
    trainer: &Trainer,
) -> Defaults {
    let layers = |filters: usize| {
        let (mut body, stride) = (Body::new(), first_stride(shape));
        let first = Layer::convolution(filters, 5).stride(stride);
        let sums = body.layer(Body::INPUT, first);
        body.pool(sums, Pooling::Max, 2);
        let mut side = ((shape.height.min(shape.width) - 5) / stride).div_ceil(2);
        while side > 5 {
            let size = if side < 10 { 3 } else { 5 };
            let sums = body.layer(body.output(), Layer::convolution(2 * filters, size));
            body.pool(sums, Pooling::Max, 2);
            side = (side - size).div_ceil(2);
        }
        body
    };
    let rows = situation.bound_rows.max(1);
    let posterior = Schedule {
        epochs: ((2900.0 / real::sqrt(rows as f64)) as usize).clamp(12, 60),
        batch: (rows / 16).clamp(32, 256),
        rate: 0.25,
        spread_rate: 0.15,
        likelihood_epochs: 1,
        // Rounding puts the prior on a grid of its own, before the posterior starts.
        chooses_deviations: trainer.quantize.is_none(),
        scheme: Scheme { sampling: Sampling::Block, ..defaults.posterior.scheme },
        ..defaults.posterior
    };
    Defaults {
        body: first_within(
            (1..=FILTERS_WITHOUT_DATA).rev().map(layers),
            (shape, outputs),
            trainer.max_weights,
        ),
        style: LayerDefaults { scale: Scale::ByFanIn, ..defaults.style },
        posterior,
        ..defaults
    }
}

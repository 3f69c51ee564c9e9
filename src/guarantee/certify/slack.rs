//! What a certificate pays for running in `f32` with a sampler whose tails are cut.

use crate::math::noise::{LAPLACE_MISSING_MASS, NORMAL_MISSING_MASS};
use crate::runtime::format::ModelView;
use crate::runtime::graph::{Node, Weights};
use crate::runtime::infer::layer::Draw;

/// How far rounding may move the error. It is measured for each model, not proved.
pub(super) const ROUNDING: f64 = 1e-5;

/// The chance that an exact pass would draw from a tail that ours lacks, plus [`ROUNDING`].
pub(super) fn of(model: &ModelView) -> f64 {
    let missing_mass = |node: Node| {
        let is_laplace = node.family() == Some(Weights::Laplace);
        draws(&node) as f64 * if is_laplace { LAPLACE_MISSING_MASS } else { NORMAL_MISSING_MASS }
    };
    ROUNDING + model.nodes().map(missing_mass).sum::<f64>()
}

pub(super) fn draws_weights(node: &Node) -> bool {
    node.linear().is_some_and(|linear| Draw::exact(linear) == Draw::Weights)
}

/// How many random numbers a node takes in one pass over one row.
pub(super) fn draws(node: &Node) -> usize {
    match node.parameters().filter(|own| own.family != Weights::Fixed) {
        Some(own) if draws_weights(node) => own.weights() + own.units,
        Some(own) => own.units,
        None => 0,
    }
}

//! What a certificate pays for running in `f32` with a sampler whose tails are cut.

use super::reference::{self, Reference};
use super::{gibbs, units};
use crate::data::BoundRows;
use crate::error::{Result, bail};
use crate::format::ModelView;
use crate::graph::{Node, Weights};
use crate::infer::layer::Draw;
use crate::infer::{Lanes, Pass};
use crate::kernel::BLOCK;
use crate::noise::{LAPLACE_MISSING_MASS, NORMAL_MISSING_MASS, Noise, Purpose, Seed};
use crate::predict::load;
use crate::simd::Isa;
use crate::tensor::Buffer;
use alloc::vec::Vec;

/// How far rounding may move the error. It is measured for each model, not proved.
const ROUNDING: f64 = 1e-5;

/// The chance that an exact pass would draw from a tail that ours lacks, plus [`ROUNDING`].
pub(super) fn of(model: &ModelView) -> f64 {
    let missing_mass = |node: Node| {
        let is_laplace = node.linear().is_some_and(|linear| linear.weights == Weights::Laplace);
        draws(&node) as f64 * if is_laplace { LAPLACE_MISSING_MASS } else { NORMAL_MISSING_MASS }
    };
    ROUNDING + model.nodes().map(missing_mass).sum::<f64>()
}

pub(super) fn draws_weights(node: &Node) -> bool {
    node.linear().is_some_and(|linear| Draw::exact(linear) == Draw::Weights)
}

/// How many random numbers a node takes in one pass over one row.
pub(super) fn draws(node: &Node) -> usize {
    match node.linear() {
        Some(linear) if draws_weights(node) => linear.units * (node.patches().len() + 1),
        Some(linear) => linear.units,
        None => 0,
    }
}

/// Runs some of the rows in `f32` and in `f64` with the same noise, both as certification runs them
/// and as prediction does, and fails if their errors differ by more than [`ROUNDING`] on average.
pub(super) fn check_rounding(
    model: &ModelView,
    rows: &BoundRows,
    seed: Seed,
    isa: Isa,
) -> Result<()> {
    let classes = units::classes(model, rows);
    for (lanes, most) in [(Lanes::block(isa), 8 * BLOCK), (Lanes::one(isa), 2 * BLOCK)] {
        // The rows are in shuffled order, so the first are a sample.
        let sample = &rows.indices()[..most.min(rows.len())];
        let mut scratch = Buffer::zeros(Pass::scratch_len(model, lanes));
        let mut pass = Pass::new(model, lanes, &mut &mut scratch[..]);
        let mut total = 0.0;
        for (step, (block, classes)) in
            sample.chunks(lanes.rows()).zip(classes.chunks(lanes.rows())).enumerate()
        {
            load(&mut pass, rows.dataset(), block)?;
            pass.start(block.len());
            let noise = Noise::new(isa, seed, Purpose::Slack, step as u64, 0);
            total += difference(&mut pass, &classes[..block.len()], noise);
        }
        let mean = total / sample.len().max(1) as f64;
        if mean.is_nan() || mean > ROUNDING {
            bail!(
                Numeric,
                "rounding in f32 moves this model's error by {mean:.1e}, more than the {ROUNDING:.0e} that \
                 a certificate allows for; centre and scale the inputs, or use the holdout method"
            );
        }
    }
    Ok(())
}

/// The sum over the loaded rows of the distance between the two errors.
fn difference(pass: &mut Pass, classes: &[Option<usize>], mut noise: Noise) -> f64 {
    let (model, lanes, replay) = (pass.model, pass.lanes, noise.clone());
    let head = pass.draw(&mut noise, false);
    let (mean, deviation) = (head.mean.to_vec(), head.deviation.to_vec());
    let mut normals = [0.0; BLOCK];
    // A drawn last layer gives an error of 0 or 1, which says nothing of rounding. It is smoothed.
    let errors = if lanes.rows() == BLOCK && !deviation.is_empty() {
        let errors;
        (errors, normals) =
            gibbs::one_draw(lanes.isa, head, &gibbs::class_line(classes), &mut noise);
        Some(errors)
    } else {
        noise.normal(&mut normals);
        None
    };
    let exact = Reference::run(model, lanes.rows(), pass.values(), replay);
    let of_row = |(lane, class): (usize, &Option<usize>)| {
        let (class, normal) = (class.unwrap_or(0), f64::from(normals[lane]));
        let own = |values: &[f32]| {
            values
                .iter()
                .skip(lane)
                .step_by(lanes.rows())
                .map(|&x| f64::from(x))
                .collect::<Vec<_>>()
        };
        let (exact_mean, exact_deviation) = exact.head(lane);
        let rounded = errors.map(|errors| f64::from(errors[lane])).unwrap_or_else(|| {
            let deviation =
                if deviation.is_empty() { exact_deviation.clone() } else { own(&deviation) };
            reference::error(&own(&mean), &deviation, class, normal)
        });
        (rounded - reference::error(&exact_mean, &exact_deviation, class, normal)).abs()
    };
    classes.iter().enumerate().map(of_row).sum()
}

//! The check that a model's `f32` pass stays within the slack that is allowed for rounding.

use super::reference::{self, Reference};
use super::slack::ROUNDING;
use super::{gibbs, units};
use crate::base::error::{Result, bail};
use crate::data::BoundRows;
use crate::data::predict::load;
use crate::math::kernel::BLOCK;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use crate::runtime::format::ModelView;
use crate::runtime::infer::{Lanes, Pass};
use alloc::vec::Vec;

/// How many rows run as in certification, and how many as on a device.
const SAMPLED_ROWS: [usize; 2] = [256, 64];

/// Runs some of the rows in `f32` and in `f64` with the same noise, both as certification runs them
/// and as prediction does, and fails if their errors differ by more than [`ROUNDING`] on average.
pub(super) fn check(model: &ModelView, rows: &BoundRows, seed: Seed, isa: Isa) -> Result<()> {
    let classes = units::classes(model, &rows.first(rows.units().min(SAMPLED_ROWS[0])));
    for (lanes, most) in [Lanes::block(isa), Lanes::one(isa)].into_iter().zip(SAMPLED_ROWS) {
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
            let noise = NoiseStream::new(isa, seed, Purpose::Slack, step as u64, 0);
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
fn difference(pass: &mut Pass, classes: &[Option<usize>], mut noise: NoiseStream) -> f64 {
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

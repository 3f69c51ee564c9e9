//! An unbiased estimate of the Gibbs predictor's error on each row.

use super::units;
use crate::base::error::{InputError, Result};
use crate::data::predict::{load, shares};
use crate::data::{BoundRows, Dataset};
use crate::learn::tape::loss::{HeadSums, expected_error};
use crate::math::compute::Compute;
use crate::math::kernel::{BLOCK, Line};
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Weights;
use crate::runtime::infer::{Head, Lanes, Pass};
use alloc::vec::Vec;

/// Each row's mean over `draws` terms. Every term lies in `[0, 1]` and has noise of its own, so
/// there are `rows × draws` independent ones.
pub(super) fn errors(
    model: &ModelView,
    rows: &BoundRows,
    draws: u32,
    (seed, purpose): (Seed, Purpose),
    compute: &Compute,
) -> Result<Vec<f64>> {
    let (isa, classes) = (compute.isa, units::classes(model, rows));
    let seed = rows.noise_seed(seed);
    let work = model.multiplications().saturating_mul(rows.len()).saturating_mul(draws as usize);
    let errors = compute.map(shares(compute, rows.indices(), work), |&mut (start, share)| {
        let mut scratch = Buffer::zeros(Pass::scratch_len(model, Lanes::block(isa)));
        let mut pass = Pass::new(model, Lanes::block(isa), &mut &mut scratch[..]);
        let mut blocks = (start..).step_by(BLOCK).zip(share.chunks(BLOCK));
        blocks.try_fold(Vec::new(), |mut errors, (first, block)| {
            let mut noise = NoiseStream::new(isa, seed, purpose, 0, first as u64);
            let classes = &classes[first..first + block.len()];
            errors.extend(
                &block_errors(&mut pass, rows.dataset(), block, classes, draws, &mut noise)?
                    [..block.len()],
            );
            Ok(errors)
        })
    });
    Ok(errors.collect::<Result<Vec<Vec<f64>>>>()?.concat())
}

fn block_errors(
    pass: &mut Pass,
    data: &Dataset,
    rows: &[u32],
    classes: &[Option<usize>],
    draws: u32,
    noise: &mut NoiseStream,
) -> Result<[f64; BLOCK]> {
    load(pass, data, rows)?;
    pass.start(rows.len());
    let (isa, class_line, mut totals) = (pass.lanes.isa, class_line(classes), [0.0; BLOCK]);
    let mut add = |head: Head, times: u32, noise: &mut NoiseStream| {
        let (errors, _) = one_draw(isa, head, &class_line, noise);
        let terms = errors.map(|error| f64::from(error) * f64::from(times));
        totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
    };
    if has_one_set_of_sums(pass.model) {
        let head = pass.draw(noise, false);
        // A single output's term takes no noise either, so all its terms are the same.
        match head.mean.len() > BLOCK {
            true => (0..draws).for_each(|_| add(head, 1, noise)),
            false => add(head, draws, noise),
        }
    } else {
        for _ in 0..draws {
            add(pass.draw(noise, false), 1, noise);
        }
    }
    for ((total, class), &row) in totals.iter_mut().zip(classes).zip(rows) {
        if !total.is_finite() {
            return Err(data.explain(row as usize, InputError::Overflow));
        }
        // The model can never name a class that it lacks.
        *total = if class.is_some() { *total / f64::from(draws) } else { 1.0 };
    }
    Ok(totals)
}

/// Whether every draw gives the last layer the same means and deviations.
fn has_one_set_of_sums(model: &ModelView) -> bool {
    let last = model.nodes().last();
    last.is_some_and(|node| node.family() == Some(Weights::Gaussian) && !node.input.drawn)
}

pub(super) fn class_line(classes: &[Option<usize>]) -> Line {
    core::array::from_fn(|lane| classes.get(lane).copied().flatten().unwrap_or(0) as f32)
}

/// One term for each row, NaN if the network overflowed, and the normals that it took.
pub(super) fn one_draw(
    isa: Isa,
    head: Head,
    classes: &Line,
    noise: &mut NoiseStream,
) -> (Line, Line) {
    let mut normals = [0.0; BLOCK];
    if head.mean.len() > BLOCK {
        noise.normal(&mut normals);
    }
    let outputs = HeadSums { mean: head.mean, deviation: head.deviation };
    let mut errors = expected_error(isa, outputs, classes, &normals, None);
    for line in head.mean.as_chunks::<BLOCK>().0.iter().chain(head.deviation.as_chunks().0) {
        errors.iter_mut().zip(line).for_each(|(error, value)| *error += value * 0.0);
    }
    (errors, normals)
}

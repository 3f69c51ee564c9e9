//! Which networks are tried, by the sizes of the data alone.

use super::validation::Validation;
use crate::base::error::Result;
use crate::learn::net::{Body, Layer, LayerDefaults, Network};
use crate::math::noise::Seed;
use crate::math::real;
use crate::runtime::graph::{Node, Weights};
use crate::runtime::preprocess::Preprocess;
use crate::train::retyping::retyped;
use crate::train::schedule::Schedule;
use crate::train::{Annealing, Objective};
use alloc::vec;
use alloc::vec::Vec;

/// Unless the caller sets a limit, a blend has at most about so many weights.
const MOST_WEIGHTS: usize = 600_000;
/// A blend of narrower networks is no better than one wider network.
const NARROWEST_BLENDED: usize = 48;
const WIDEST: usize = 128;
/// Numbers get fewer ramps if they would otherwise have more features than this in all.
const MOST_RAMPS: usize = 400;
const ROWS_PER_RAMP: usize = 60;

/// A network to try, and how to regularise it.
pub(super) struct Candidate {
    /// Its layers, all fixed.
    pub shape: Network,
    /// The first scale of each input. Without any, the first layer learns as the others do.
    pub scales: Vec<f32>,
    /// The weight decay, as a multiple of the learning rate.
    pub decay: f32,
}

pub(super) struct Lineup {
    pub candidates: Vec<Candidate>,
    pub folds: usize,
    /// Whether the result is a blend of the folds' networks, and not one network.
    pub is_blended: bool,
}

/// The ramps of each number: more with more rows, and fewer where they would be too many in all.
pub(in crate::train) fn ramps(rows: usize, columns: usize, max_weights: Option<usize>) -> u8 {
    let room = max_weights.map_or(usize::MAX, |most| most / 48).min(MOST_RAMPS);
    let affordable = (room / columns.max(1)).saturating_sub(1);
    match (rows / ROWS_PER_RAMP).clamp(4, 16).min(affordable) {
        0..3 => 0,
        ramps => ramps as u8,
    }
}

/// More rows get larger batches and more steps.
pub(in crate::train) fn schedule(rows: usize) -> Schedule {
    let rows = rows.max(1);
    let batch = (rows / 16).next_multiple_of(32).clamp(32, 128);
    let steps = ((20.0 * real::sqrt(rows as f64)) as usize).max(10 * rows / batch);
    Schedule {
        objective: Objective::Elbo,
        samples: 1,
        batch,
        epochs: steps.div_ceil(rows.div_ceil(batch)),
        rate: 0.08,
        annealing: Annealing::Cosine,
        smoothing: 0.02,
        ..Schedule::PAPER
    }
}

/// The weights and biases of dense layers of these widths, between so many inputs and outputs.
pub(in crate::train) fn dense_weights([inputs, outputs]: [usize; 2], widths: &[usize]) -> usize {
    let sizes = || [inputs].into_iter().chain(widths.iter().copied()).chain([outputs]);
    sizes().zip(sizes().skip(1)).map(|(from, to)| (from + 1) * to).sum()
}

pub(super) fn lineup(
    validation: Validation,
    given: &Network,
    preprocess: &Preprocess,
    rows: usize,
) -> Result<Lineup> {
    let (inputs, outputs) = (given.inputs(), given.outputs());
    let head = given.nodes[given.nodes.len() - 1].activation;
    let candidate = |shape: Network, ramp_weight: f32| {
        let reads_input = |node: &&Node| node.input.id.min(node.other.id) == 0;
        let is_scaled =
            shape.nodes[0].is_dense() && shape.nodes.iter().filter(reads_input).count() == 1;
        let scales = if is_scaled { scales(preprocess, ramp_weight) } else { Vec::new() };
        let decay = if shape.nodes.len() == 1 { 0.1 } else { 0.012 };
        Candidate { shape, scales, decay }
    };
    let few_folds = (4000 / rows.max(1)).clamp(1, 5);
    let Some(activation) = validation.free_layers else {
        let nodes = retyped(given, |_| Weights::Fixed, head)?;
        let shape = Network::from_layers(nodes, &given.layers());
        return Ok(Lineup {
            candidates: vec![candidate(shape, 1.0)],
            folds: few_folds,
            is_blended: false,
        });
    };
    let style = &LayerDefaults { weights: Weights::Fixed, activation, ..LayerDefaults::PAPER };
    let dense = |widths: &[usize], ramp_weight| -> Result<Candidate> {
        let (input, last) = (given.nodes[0].input.shape, Layer::dense(outputs).activation(head));
        Ok(candidate(
            Network::styled(&Body::dense(widths), input, last, style, Seed::from(0))?,
            ramp_weight,
        ))
    };
    let weights = |widths: &[usize]| dense_weights([inputs, outputs], widths);
    let most = validation.max_weights.unwrap_or(MOST_WEIGHTS);
    let has_ramps = scales(preprocess, 0.0).contains(&0.0);
    let networks = 5 * (1 + usize::from(has_ramps));
    let beside = weights(&[]) + (outputs + 1) * outputs;
    let fits_blend = |&width: &usize| networks * weights(&[width; 2]) + beside <= most;
    let mut candidates = vec![dense(&[], 1.0)?];
    if let Some(width) = (NARROWEST_BLENDED..=WIDEST).rev().step_by(16).find(fits_blend) {
        candidates.push(dense(&[width; 2], 1.0)?);
        if has_ramps {
            candidates.push(dense(&[width; 2], 0.0)?);
        }
        return Ok(Lineup { candidates, folds: 5, is_blended: true });
    }
    for depth in [1, 2] {
        let width = (2..=WIDEST).rev().find(|&width| weights(&[width; 2][..depth]) <= most);
        candidates.extend(width.map(|width| dense(&[width; 2][..depth], 1.0)).transpose()?);
    }
    Ok(Lineup { candidates, folds: few_folds, is_blended: false })
}

/// 1 for each feature of a table, but that a number's ramps together have this weight.
fn scales(preprocess: &Preprocess, ramp_weight: f32) -> Vec<f32> {
    let runs = preprocess.columns().flat_map(|column| column.runs());
    let scale = |(len, before, _): (usize, f32, f32)| {
        let of_ramp = 2.0 * ramp_weight / real::sqrt(len as f64) as f32;
        core::iter::repeat_n(if before == 0.0 { 1.0 } else { of_ramp }, len)
    };
    runs.flat_map(scale).collect()
}

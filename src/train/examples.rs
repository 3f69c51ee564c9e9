//! Rows as the network takes them, preprocessed once for all epochs.

use crate::base::error::Result;
use crate::data::{Encoding, Selection};
use crate::math::compute::Compute;
use crate::math::kernel::BLOCK;
use crate::runtime::preprocess::{Field, Outcome, Preprocess};
use alloc::vec;
use alloc::vec::Vec;

/// About what preprocessing costs a feature, in multiplications.
const FEATURE_COST: usize = 100;

pub(super) struct Examples {
    width: usize,
    features: Vec<f32>,
    /// A class, or a number in the network's own units.
    targets: Vec<f32>,
    /// What each row counts for, with a mean of 1. A row of a class that the model lacks has 0.
    weights: Vec<f32>,
    /// How many independent units a bound on these rows would count.
    pub units: u64,
}

impl Examples {
    /// Every group counts alike, as it does in the bound, and so does every class if `per_class`.
    pub(super) fn new(
        rows: Selection,
        encoding: &Encoding,
        per_class: bool,
        compute: &Compute,
    ) -> Result<Self> {
        let (preprocess, outcome) =
            (Preprocess::parse(&encoding.preprocess)?, Outcome::parse(&encoding.outcome)?);
        let target = |target: Field| match (outcome.classes(), target) {
            (0, target) => {
                target.number().map(|number| ((number - outcome.shift()) / outcome.scale()) as f32)
            }
            (_, label) => outcome.class_of(label).map(|class| class as f32),
        };
        let targets: Vec<_> = rows.targets().map(target).collect();
        let strata = if per_class { outcome.classes() } else { 1 };
        let stratum =
            |target: &Option<f32>| target.map(|class| if per_class { class as usize } else { 0 });
        let (weights, units) =
            balance(rows, &targets.iter().map(stratum).collect::<Vec<_>>(), strata);
        Ok(Self {
            width: preprocess.width(),
            features: features(rows, &preprocess, compute)?,
            targets: targets.into_iter().map(Option::unwrap_or_default).collect(),
            weights,
            units,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.targets.len()
    }

    /// A row's features, target and weight.
    pub(super) fn get(&self, row: u32) -> (&[f32], &[f32], f32) {
        let row = row as usize;
        (
            &self.features[row * self.width..][..self.width],
            &self.targets[row..=row],
            self.weights[row],
        )
    }
}

fn features(rows: Selection, preprocess: &Preprocess, compute: &Compute) -> Result<Vec<f32>> {
    let width = preprocess.width();
    let mut features = vec![0.0; rows.len() * width];
    let workers =
        compute.workers_for(rows.len() / BLOCK, features.len().saturating_mul(FEATURE_COST));
    let share = rows.len().div_ceil(workers).max(1);
    let mut shares: Vec<_> = (0..rows.len())
        .step_by(share)
        .map(|first| rows.slice(first..rows.len().min(first + share)))
        .zip(features.chunks_mut(share * width))
        .map(|share| (share, Ok(())))
        .collect();
    compute.each(&mut shares, |_, ((rows, features), result)| {
        *result = rows.preprocess(preprocess, features);
    });
    shares.into_iter().try_for_each(|(_, result)| result)?;
    Ok(features)
}

/// Weights under which every stratum counts alike, and within it every unit; and the harmonic mean
/// of the strata's numbers of units.
fn balance(rows: Selection, stratum_of: &[Option<usize>], strata: usize) -> (Vec<f32>, u64) {
    let (mut shares, mut units, mut within) =
        (Vec::with_capacity(rows.len()), vec![0.0; strata], vec![0.0; strata]);
    for span in rows.unit_spans() {
        let unit = &stratum_of[span];
        unit.iter().flatten().for_each(|&stratum| within[stratum] += 1.0);
        shares.extend(
            unit.iter().map(|stratum| stratum.map_or(0.0, |stratum| 1.0 / within[stratum])),
        );
        for &stratum in unit.iter().flatten() {
            units[stratum] += f64::from(core::mem::take(&mut within[stratum]) > 0.0);
        }
    }
    let present = || units.iter().filter(|&&units| units > 0.0);
    let (count, inverses) =
        (present().count() as f64, present().map(|units| 1.0 / units).sum::<f64>());
    let weight = |(share, stratum): (f64, &Option<usize>)| {
        stratum.map_or(0.0, |stratum| (share / units[stratum] / count * rows.len() as f64) as f32)
    };
    (
        shares.into_iter().zip(stratum_of).map(weight).collect(),
        ((count / inverses + 0.5) as u64).max(1),
    )
}

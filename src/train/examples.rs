//! Rows as the network takes them, preprocessed once for all epochs.

use crate::base::error::Result;
use crate::data::{Encoding, Selection};
use crate::learn::Examples;
use crate::learn::examples::feature_rows::{self, FeatureRows, FeatureRun, PackedRun};
use crate::math::compute::Compute;
use crate::math::kernel::BLOCK;
use crate::runtime::preprocess::{Field, Outcome, Preprocess};
use alloc::vec;
use alloc::vec::Vec;

/// About what preprocessing costs a feature, in multiplications.
const FEATURE_COST: usize = 100;

/// Up to this size, features are kept spread out, which is the quickest to read.
const DENSE_BYTES: usize = 32 << 20;

impl Examples {
    /// Each row's target is its class, or a number in the network's own units.
    ///
    /// Every group counts alike, as it does in the bound, and so does every class if `per_class`. A
    /// row of a class that the model lacks counts for nothing.
    pub(super) fn preprocessed(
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
        let features = features(rows, &preprocess, DENSE_BYTES, compute)?;
        let targets = targets.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Self::from_parts(features, targets, weights, units))
    }
}

/// Packs the features if they would take over `dense_bytes`, and packing at least halves that.
fn features(
    rows: Selection,
    preprocess: &Preprocess,
    dense_bytes: usize,
    compute: &Compute,
) -> Result<FeatureRows> {
    let width = preprocess.width();
    let is_large = (width * size_of::<f32>()).saturating_mul(rows.len()) > dense_bytes;
    if let Some(divisor) = preprocess.raw_divisor().filter(|_| is_large && rows.has_byte_images()) {
        let pixels = Vec::from_iter((0..rows.len()).filter_map(|row| rows.bytes(row))).concat();
        return Ok(FeatureRows::Bytes { width, pixels, divisor });
    }
    let runs = preprocess.columns().flat_map(|column| column.runs());
    let runs: Vec<_> = runs.map(|(len, before, after)| FeatureRun { len, before, after }).collect();
    let (dense, packed) = (width * size_of::<f32>(), runs.len() * size_of::<PackedRun>());
    if runs.is_empty() || !is_large || dense < 2 * packed {
        let write = |rows: Selection, features: &mut [f32]| rows.preprocess(preprocess, features);
        return Ok(FeatureRows::Dense { width, features: in_shares(rows, width, compute, write)? });
    }
    let places = in_shares(rows, runs.len(), compute, |rows, places| {
        let write = |row, out: &mut [f32]| rows.slice(row..row + 1).preprocess(preprocess, out);
        feature_rows::pack(&runs, places, write)
    })?;
    Ok(FeatureRows::Packed { width, runs, places })
}

/// `width` values for each row, which the threads `write` a share of each.
fn in_shares<T: Clone + Default + Send>(
    rows: Selection,
    width: usize,
    compute: &Compute,
    write: impl Fn(Selection, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let mut values = vec![T::default(); rows.len() * width];
    let workers =
        compute.workers_for(rows.len() / BLOCK, values.len().saturating_mul(FEATURE_COST));
    let share = rows.len().div_ceil(workers).max(1);
    let shares = (0..rows.len())
        .step_by(share)
        .map(|first| rows.slice(first..rows.len().min(first + share)))
        .zip(values.chunks_mut(share * width));
    compute.map(shares, |(rows, values)| write(*rows, values)).collect::<Result<()>>()?;
    Ok(values)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Dataset, EncodingOptions, Split};
    use alloc::format;

    #[test]
    fn packed_rows_give_the_very_same_features() {
        let words: Vec<_> = (0..40).map(|word| format!("w{word}")).collect();
        let row = |row: usize| {
            let or_missing = |field, every| if row % every == 3 { Field::Missing } else { field };
            [
                or_missing(Field::Text(&words[row * row % 37]), 11),
                or_missing(Field::Number((row * 7 % 101) as f64 / 3.0), 13),
                Field::Text(["2024-01-31", "2023-05-02 10:00"][row % 2]),
                Field::Number(1.0),
                Field::Number((row % 2) as f64),
            ]
        };
        let fields: Vec<_> = (0..300).flat_map(row).collect();
        let data = Dataset::table(&["word", "x", "date", "one", "y"], &fields, Some("y")).unwrap();
        let split = Split::new(&data, 0, 100);
        let options = EncodingOptions { ramps: 16, ..EncodingOptions::default() };
        let encoding = Encoding::fit(&split.prior(), &options).unwrap();
        let preprocess = Preprocess::parse(&encoding.preprocess).unwrap();

        let all: Vec<u32> = (0..300).rev().collect();
        let stored = |limit| {
            features(Selection::new(&data, &all), &preprocess, limit, &Compute::default()).unwrap()
        };
        let (dense, packed) = (stored(usize::MAX), stored(0));
        assert!(matches!(dense, FeatureRows::Dense { .. }));
        assert!(matches!(packed, FeatureRows::Packed { .. }));
        let rows = Vec::from_iter((0..300).rev());
        assert!(dense.get(&rows, &mut Vec::new()).eq(packed.get(&rows, &mut Vec::new())));
    }

    #[test]
    fn pixels_that_are_kept_as_bytes_give_the_very_same_features() {
        let pixels = Vec::from_iter((0..40 * 35).map(|at| (at * 37) as u8));
        let data = Dataset::images(&pixels, [5, 7, 1], &[0, 1].repeat(20)).unwrap();
        let encoding =
            Encoding::fit(&Split::new(&data, 0, 20).prior(), &Default::default()).unwrap();
        let preprocess = Preprocess::parse(&encoding.preprocess).unwrap();
        let all: Vec<u32> = (0..40).rev().collect();
        let [dense, bytes] = [usize::MAX, 0].map(|limit| {
            features(Selection::new(&data, &all), &preprocess, limit, &Compute::default()).unwrap()
        });
        assert!(matches!((&dense, &bytes), (FeatureRows::Dense { .. }, FeatureRows::Bytes { .. })));
        let rows = [3, 39, 0, 3];
        assert!(dense.get(&rows, &mut Vec::new()).eq(bytes.get(&rows, &mut Vec::new())));
    }
}

//! What a model of format 1 keeps of its training rows: exact digests of up to 1,024.

use super::shared::{FALSE_RECOGNITION, SharedRows};
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::ModelError;
use crate::data::Dataset;
use crate::math::bound;
use crate::runtime::preprocess::Preprocess;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// The digests leave out the columns that the model skips.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RowSample {
    digests: BTreeSet<u64>,
    /// How many rows were not sampled.
    others: u32,
    /// How many of those equal a sampled row all the same: the rate of chance repeats.
    repeats: u32,
    /// The sum of all rows' digests, which does not depend on their order.
    total: u64,
    group_names: BTreeSet<u64>,
    rows_per_unit: f64,
}

impl RowSample {
    pub(super) fn shared_with(&self, data: &Dataset, preprocess: &Preprocess) -> SharedRows {
        let all = data.fingerprints_as_read_by(preprocess);
        let is_known =
            |group: u32| self.group_names.contains(&data.origin.group_names[group as usize].0);
        let rows: Vec<_> = (0..all.len()).filter(|&row| self.digests.contains(&all[row])).collect();
        let (expected, is_beyond_chance) = self.test(data, rows.len());
        SharedRows {
            rows,
            expected,
            is_beyond_chance,
            has_same_rows: all.iter().fold(0_u64, |sum, &row| sum.wrapping_add(row)) == self.total,
            known_group: (0..data.len()).find(|&row| data.group(row).is_some_and(is_known)),
        }
    }

    /// How many `hits` chance explains, and whether these are more. New rows are as likely to
    /// equal a sampled row as the other training rows were, so they hold no more than their share.
    fn test(&self, data: &Dataset, hits: usize) -> (f64, bool) {
        let (rows, hits) = (data.len() as f64, hits as f64);
        let (others, repeats) = (f64::from(self.others), f64::from(self.repeats));
        // Where rows do repeat by chance, a whole group may do so at once.
        let clump = self.rows_per_unit.max(rows / data.units() as f64);
        let terms = (((hits + repeats) / if repeats > 0.0 { clump } else { 1.0 }) as u64).max(1);
        let least_share = bound::mean_lower(hits / (hits + repeats), terms, FALSE_RECOGNITION);
        let is_chance = hits == 0.0 || least_share.is_ok_and(|it| it <= rows / (rows + others));
        (rows * repeats / others.max(1.0), !is_chance)
    }

    pub(super) fn read(reader: &mut ByteReader, rows_per_unit: f64) -> Result<Self, ModelError> {
        let mut set = || (0..reader.count()?).map(|_| reader.u64()).collect::<Result<_, _>>();
        Ok(Self {
            digests: set()?,
            group_names: set()?,
            others: reader.u32()?,
            repeats: reader.u32()?,
            total: reader.u64()?,
            rows_per_unit,
        })
    }

    /// For such a model that is certified again, and so written in the current format.
    pub(super) fn write(&self, writer: &mut ByteWriter) {
        writer.f64(self.rows_per_unit);
        for set in [&self.digests, &self.group_names] {
            set.iter().fold(writer.count(set.len()), |writer, &digest| writer.u64(digest));
        }
        writer.u32(self.others).u32(self.repeats).u64(self.total);
    }
}

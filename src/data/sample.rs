//! What a model keeps of a data set to notice its rows among others.

use super::Dataset;
use crate::base::bytes::{Reader, Writer};
use crate::base::error::ModelError;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::preprocess::Preprocess;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// The most digests of rows, and of groups' names, that a model keeps.
const MOST_SAMPLED: usize = 1024;

/// Digests of some of a data set's rows. They leave out the columns that the model skips, so that
/// a row is still known under a new ID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RowSample {
    digests: BTreeSet<u64>,
    /// How many rows were not sampled.
    pub others: u64,
    /// How many of those equal a sampled row all the same: the rate of chance repeats.
    pub repeats: u64,
    /// The sum of all rows' digests, which does not depend on their order.
    total: u64,
    group_names: BTreeSet<u64>,
}

/// What another data set shares with a [`RowSample`].
pub(crate) struct Shared {
    /// The positions of the rows that equal a sampled one.
    pub rows: Vec<usize>,
    pub has_same_rows: bool,
    /// The first row of a group whose name the sample has.
    pub known_group: Option<usize>,
}

impl RowSample {
    pub(crate) fn of(data: &Dataset, preprocess: &Preprocess, seed: u64) -> Self {
        let all = data.fingerprints_as_read_by(preprocess);
        let mut order: Vec<u32> = (0..all.len() as u32).collect();
        NoiseStream::new(Isa::scalar(), Seed::from(seed), Purpose::Sample, 0, 0)
            .shuffle(&mut order);
        let (sampled, others) = order.split_at(MOST_SAMPLED.min(all.len() / 2));
        let digests: BTreeSet<u64> = sampled.iter().map(|&row| all[row as usize]).collect();
        let repeats = others.iter().filter(|&&row| digests.contains(&all[row as usize])).count();
        let names = data.origin.group_names.iter().step_by(data.units().div_ceil(MOST_SAMPLED));
        Self {
            digests,
            others: others.len() as u64,
            repeats: repeats as u64,
            total: total(&all),
            group_names: names.map(|name| name.0).collect(),
        }
    }

    pub(crate) fn shared_with(&self, data: &Dataset, preprocess: &Preprocess) -> Shared {
        let all = data.fingerprints_as_read_by(preprocess);
        let is_known =
            |group: u32| self.group_names.contains(&data.origin.group_names[group as usize].0);
        Shared {
            rows: (0..all.len()).filter(|&row| self.digests.contains(&all[row])).collect(),
            has_same_rows: total(&all) == self.total,
            known_group: (0..data.len()).find(|&row| data.group(row).is_some_and(is_known)),
        }
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, ModelError> {
        let mut set = || (0..reader.count()?).map(|_| reader.u64()).collect::<Result<_, _>>();
        Ok(Self {
            digests: set()?,
            group_names: set()?,
            others: reader.u32()?.into(),
            repeats: reader.u32()?.into(),
            total: reader.u64()?,
        })
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        for set in [&self.digests, &self.group_names] {
            set.iter().fold(writer.count(set.len()), |writer, &digest| writer.u64(digest));
        }
        writer.count(self.others as usize).count(self.repeats as usize).u64(self.total);
    }
}

fn total(digests: &[u64]) -> u64 {
    digests.iter().fold(0, |sum, &digest| sum.wrapping_add(digest))
}

//! The split of a data set into the prior's rows and the bound's.

use super::fingerprint::digest;
use super::{Dataset, Selection};
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use alloc::borrow::Cow;
use alloc::vec;
use alloc::vec::Vec;

/// A seeded, uniform shuffle of units, cut in two. A unit is a row, or a whole group.
///
/// A certificate's chance of failure includes the shuffle's, so files of one length must not all
/// get the same one. Its seed is therefore hashed with the rows' fingerprint, and it reads nothing
/// else of them. How a seed gives it is part of the file format.
#[derive(Clone, Debug)]
pub(crate) struct Split<'d> {
    dataset: Cow<'d, Dataset>,
    indices: Vec<u32>,
    /// Where each unit starts in `indices`, and where the last one ends.
    starts: Vec<u32>,
    prior_units: usize,
    data_fingerprint: u64,
    fingerprint: u64,
    with_fingerprint: fn(Seed, u64) -> Seed,
}

impl<'d> Split<'d> {
    /// Gives the prior `prior_units` units, or all if there are fewer.
    pub(crate) fn new(dataset: &'d Dataset, seed: u64, prior_units: usize) -> Self {
        Self::of(Cow::Borrowed(dataset), seed, prior_units)
    }

    /// The same, for rows that it may own.
    pub(crate) fn of(dataset: Cow<'d, Dataset>, seed: u64, prior_units: usize) -> Self {
        Self::shuffled(dataset, seed, prior_units, Seed::derive)
    }

    /// The split of format 1, whose shuffle depends on the seed and the number of units alone.
    pub(crate) fn by_seed_alone(dataset: &'d Dataset, seed: u64, prior_units: usize) -> Self {
        Self::shuffled(Cow::Borrowed(dataset), seed, prior_units, |seed, _| seed)
    }

    fn shuffled(
        dataset: Cow<'d, Dataset>,
        seed: u64,
        prior_units: usize,
        with_fingerprint: fn(Seed, u64) -> Seed,
    ) -> Self {
        let (units, data_fingerprint) = (dataset.units(), dataset.fingerprint());
        let own_seed = with_fingerprint(Seed::from(seed), data_fingerprint);
        let mut order: Vec<u32> = (0..units as u32).collect();
        NoiseStream::new(Isa::scalar(), own_seed, Purpose::Split, 0, 0).shuffle(&mut order);

        // A counting sort of the rows by their unit's place in that order.
        let unit_of = |row: usize| dataset.group(row).map_or(row, |group| group as usize);
        let mut cursors = vec![0; units];
        (0..dataset.len()).for_each(|row| cursors[unit_of(row)] += 1);
        let (mut starts, mut end) = (vec![0], 0);
        for unit in order {
            end += core::mem::replace(&mut cursors[unit as usize], end);
            starts.push(end);
        }
        let mut indices = vec![0; dataset.len()];
        for row in 0..dataset.len() {
            let cursor = &mut cursors[unit_of(row)];
            indices[*cursor as usize] = row as u32;
            *cursor += 1;
        }

        let prior_units = prior_units.min(units);
        let fingerprint = digest([data_fingerprint, seed, prior_units as u64]);
        Self {
            dataset,
            indices,
            starts,
            prior_units,
            data_fingerprint,
            fingerprint,
            with_fingerprint,
        }
    }

    /// Gives every row to the bound.
    pub(crate) fn whole(dataset: &'d Dataset) -> Self {
        Self::new(dataset, 0, 0)
    }

    pub(crate) fn data_fingerprint(&self) -> u64 {
        self.data_fingerprint
    }

    pub(crate) fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// A digest of the data, the seed and the prior's size.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub(crate) fn prior(&self) -> PriorRows<'_> {
        PriorRows { split: self, starts: &self.starts[..=self.prior_units] }
    }

    pub(crate) fn bound(&self) -> BoundRows<'_> {
        BoundRows { split: self, starts: &self.starts[self.prior_units..] }
    }
}

macro_rules! side_of_split {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name<'s> {
            split: &'s Split<'s>,
            starts: &'s [u32],
        }

        impl<'s> $name<'s> {
            /// The rows in shuffled order, those of a group next to each other.
            pub(crate) fn selection(&self) -> Selection<'s> {
                Selection::new(&self.split.dataset, self.positions())
            }

            fn positions(&self) -> &'s [u32] {
                &self.split.indices[self.starts[0] as usize..self.starts[self.units()] as usize]
            }

            pub(crate) fn units(&self) -> usize {
                self.starts.len() - 1
            }

            pub(crate) fn len(&self) -> usize {
                self.positions().len()
            }

            pub(crate) fn split_fingerprint(&self) -> u64 {
                self.split.fingerprint
            }
        }
    };
}

side_of_split! {
    /// The only rows that the prior and the preprocessing may be fitted on. Nothing leads from
    /// them to the data set, and so to the bound's rows.
    PriorRows
}

side_of_split! {
    /// The rows that a certificate counts.
    BoundRows
}

impl<'s> BoundRows<'s> {
    pub(crate) fn dataset(&self) -> &'s Dataset {
        &self.split.dataset
    }

    /// The seed of noise that is drawn on these rows. Like the shuffle, that noise is part of a
    /// certificate's chance of failure, so it must differ from file to file.
    pub(crate) fn noise_seed(&self, seed: Seed) -> Seed {
        (self.split.with_fingerprint)(seed, self.split.data_fingerprint)
    }

    /// Where the rows of the [selection](Self::selection) stand in the data set.
    pub(crate) fn indices(&self) -> &'s [u32] {
        self.positions()
    }

    /// The prior's rows with the first so many of these units added, and the rest of these.
    pub(crate) fn set_aside(&self, units: usize) -> (PriorRows<'s>, Self) {
        let starts = &self.split.starts[..=self.split.prior_units + units];
        (PriorRows { split: self.split, starts }, Self { starts: &self.starts[units..], ..*self })
    }

    /// The first so many units, which are a uniform sample.
    pub(crate) fn first(&self, units: usize) -> Self {
        Self { starts: &self.starts[..=units], ..*self }
    }
}

impl<'s> PriorRows<'s> {
    #[cfg(test)]
    pub(crate) fn indices(&self) -> &'s [u32] {
        self.positions()
    }

    /// The rest, and the last `share` of the units, rounded to the nearest whole one.
    pub(crate) fn split_off(&self, share: f64) -> (Self, Self) {
        let cut = self.units().saturating_sub((self.units() as f64 * share + 0.5) as usize);
        (
            Self { starts: &self.starts[..=cut], ..*self },
            Self { starts: &self.starts[cut..], ..*self },
        )
    }
}

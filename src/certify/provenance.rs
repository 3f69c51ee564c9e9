//! Where a model came from: what certification and verification need beside its weights.

use crate::bytes::{Reader, Writer};
use crate::error::{ModelError, Result};
use crate::net::Init;
use crate::noise::Seed;
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provenance {
    /// The user's seed, which gives the split.
    pub seed: u64,
    /// Which of the tries this model is, from 0.
    pub attempt: u32,
    pub data_rows: u64,
    pub data_fingerprint: u64,
    /// How many rows, or groups, the split gave the prior.
    pub prior_units: u64,
    /// The split that the preprocessing and the prior were fitted under.
    pub split_fingerprint: u64,
    /// If false, the prior is just what `inits` and the seed give.
    pub prior_is_learnt: bool,
    /// One for each node.
    pub inits: Vec<Init>,
}

impl Provenance {
    /// The seed of one try's weights and noise. It is frozen with the file format.
    pub(crate) fn seed_of_attempt(seed: u64, attempt: u32) -> Seed {
        Seed::from(seed).derive(attempt.into())
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        let mut reader = Reader::new(bytes);
        let provenance = Self {
            seed: reader.u64()?,
            attempt: reader.u32()?,
            data_rows: reader.u64()?,
            data_fingerprint: reader.u64()?,
            prior_units: reader.u64()?,
            split_fingerprint: reader.u64()?,
            prior_is_learnt: reader.flag()?,
            inits: (0..reader.count()?)
                .map(|_| Init::read(&mut reader))
                .collect::<Result<_, _>>()?,
        };
        reader.finish().map(|()| provenance)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.u64(self.seed).u32(self.attempt).u64(self.data_rows).u64(self.data_fingerprint);
        writer.u64(self.prior_units).u64(self.split_fingerprint).flag(self.prior_is_learnt);
        writer.count(self.inits.len());
        self.inits.iter().for_each(|init| init.write(&mut writer));
        writer.finish()
    }
}

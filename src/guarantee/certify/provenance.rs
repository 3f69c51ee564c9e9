//! Where a model came from: what certification and verification need beside its weights.

use crate::base::bytes::{Crc64, Reader, Writer};
use crate::base::error::{ModelError, Result, bail};
use crate::data::{EncodingOptions, Identity, RowSample};
use crate::learn::net::Init;
use crate::math::noise::Seed;
use crate::math::simd::InstructionSet;
use crate::runtime::format::{Contents, ModelView};
use alloc::string::String;
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provenance {
    /// The version of certinet that trained the model. Another may round or draw differently.
    pub release: String,
    /// The user's seed, which gives the split.
    pub seed: u64,
    /// Which of the tries this model is, from 0.
    pub attempt: u32,
    /// What trained the model. Rounding differs between instruction sets.
    pub instructions: InstructionSet,
    pub data: Identity,
    pub sample: RowSample,
    /// How many rows, or groups, the split gave the prior.
    pub prior_units: u64,
    /// The split that the preprocessing and the prior were fitted under.
    pub split_fingerprint: u64,
    pub encoding: EncodingOptions,
    /// One for each node.
    pub inits: Vec<Init>,
    /// How the prior was trained, as `train` writes it. Without this the prior is just what
    /// `inits` and the seed give.
    pub training: Option<Vec<u8>>,
    /// Whether the prior was then put on a grid, by [`Grid::impose`](crate::learn::net::Grid::impose).
    pub is_quantized: bool,
    /// `None` until the model is certified.
    pub measurement: Option<Measurement>,
}

/// What the model's certificate was measured on, and with which noise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measurement {
    pub release: String,
    pub seed: Seed,
    pub instructions: InstructionSet,
    /// Rows that were supplied after training. Without them, it is the bound's side of the split.
    pub new_rows: Option<Identity>,
    pub digests: Digests,
}

/// Digests of the weights. They tell which part of a file was edited, but stop no forger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digests {
    /// Of all that decides a prediction.
    pub predictor: u64,
    /// The same, with the prior in the place of the posterior.
    pub prior: u64,
}

impl Provenance {
    pub(crate) const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");

    /// The seed of one try's weights and noise. It is frozen with the file format.
    pub(crate) fn seed_of_attempt(seed: u64, attempt: u32) -> Seed {
        Seed::from(seed).derive(attempt.into())
    }

    pub(crate) fn of(model: &ModelView) -> Result<Self> {
        if model.is_export() {
            bail!(
                Model,
                "this is an export, which lacks the prior and the record of its training; use the \
                 full model file that it was exported from"
            );
        }
        Ok(Self::read(model.provenance)?)
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(bytes);
        let provenance = Self {
            release: reader.text()?.into(),
            seed: reader.u64()?,
            attempt: reader.u32()?,
            instructions: read_instructions(reader)?,
            data: Identity::read(reader)?,
            sample: RowSample::read(reader)?,
            prior_units: reader.u64()?,
            split_fingerprint: reader.u64()?,
            encoding: read_encoding(reader)?,
            inits: (0..reader.count()?).map(|_| Init::read(reader)).collect::<Result<_, _>>()?,
            training: reader.optional(|reader| Ok(reader.section()?.to_vec()))?,
            is_quantized: reader.flag()?,
            measurement: reader.optional(Measurement::read)?,
        };
        reader.finish().map(|()| provenance)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.text(&self.release).u64(self.seed).u32(self.attempt).text(self.instructions.name());
        self.data.write(&mut writer);
        self.sample.write(&mut writer);
        writer.u64(self.prior_units).u64(self.split_fingerprint);
        write_encoding(&self.encoding, &mut writer);
        writer.count(self.inits.len());
        self.inits.iter().for_each(|init| init.write(&mut writer));
        writer.optional(self.training.as_deref(), Writer::section).flag(self.is_quantized);
        writer.optional(self.measurement.as_ref(), |writer, measurement| measurement.write(writer));
        writer.finish()
    }
}

impl Measurement {
    fn read(reader: &mut Reader) -> Result<Self, ModelError> {
        let release = reader.text()?.into();
        let seed = <[u8; 32]>::try_from(reader.raw(32)?).map_err(|_| ModelError::Malformed)?;
        Ok(Self {
            release,
            seed: seed.into(),
            instructions: read_instructions(reader)?,
            new_rows: reader.optional(Identity::read)?,
            digests: Digests { predictor: reader.u64()?, prior: reader.u64()? },
        })
    }

    fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.text(&self.release).raw(&self.seed.to_bytes()).text(self.instructions.name());
        writer.flag(self.new_rows.is_some());
        self.new_rows.iter().for_each(|rows| rows.write(writer));
        writer.u64(self.digests.predictor).u64(self.digests.prior)
    }
}

impl Digests {
    pub(crate) fn of(model: &ModelView) -> Self {
        let Contents { posterior, prior, .. } = model.contents();
        let [predictor, prior] = [posterior, prior].map(|posterior| {
            let (prior, certificates) = Default::default();
            let whole = model.contents();
            let bare =
                Contents { posterior, prior, certificates, provenance: &[], history: &[], ..whole };
            Crc64::new().update(&bare.to_bytes()).finish()
        });
        Self { predictor, prior }
    }
}

fn read_instructions(reader: &mut Reader) -> Result<InstructionSet, ModelError> {
    reader.text()?.parse().map_err(|_| ModelError::Malformed)
}

fn read_encoding(reader: &mut Reader) -> Result<EncodingOptions, ModelError> {
    let labels = |reader: &mut Reader| {
        (0..reader.count()?).map(|_| reader.text().map(String::from)).collect::<Result<_, _>>()
    };
    Ok(EncodingOptions {
        features: reader.choice()?,
        ramps: reader.u8()?,
        regress: reader.flag()?,
        positive: reader.optional(labels)?,
        classes: reader.optional(labels)?,
    })
}

fn write_encoding(options: &EncodingOptions, writer: &mut Writer) {
    let EncodingOptions { features, ramps, regress, positive, classes } = options;
    writer.u8(*features as u8).u8(*ramps).flag(*regress);
    for labels in [positive, classes] {
        writer.optional(labels.as_ref(), |writer, labels| {
            labels.iter().fold(writer.count(labels.len()), |writer, label| writer.text(label))
        });
    }
}

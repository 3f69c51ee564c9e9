//! The provenance, and its sections in the current format.

use super::adaptation::Adaptation;
use crate::base::bytes::{ByteReader, ByteWriter, SectionWriter, Sections, Tag};
use crate::base::error::ModelError;
use crate::data::checks::Screening;
use crate::data::{Dataset, EncodingOptions, Identity, SeenRows};
use crate::learn::net::Init;
use crate::learn::net::prior_grid::PriorFactors;
use crate::math::noise::Seed;
use crate::math::simd::InstructionSet;
use crate::runtime::format::{ModelView, VERSION};
use crate::runtime::graph::Node;
use alloc::string::String;
use alloc::vec::Vec;

// A new field goes at the end of its section, or into a section of its own. It must be a required
// one if verifying without it would go wrong.
const RUN: Tag = Tag::required(0);
const DATA: Tag = Tag::required(1);
const SEEN: Tag = Tag::required(2);
const SPLIT: Tag = Tag::required(3);
const ENCODING: Tag = Tag::required(4);
const INITS: Tag = Tag::required(5);
const TRAINING: Tag = Tag::required(6);
const GRID: Tag = Tag::required(7);
const MEASUREMENT: Tag = Tag::required(8);
const SCREENING: Tag = Tag::required(9);
const NEW_ROWS_SCREENING: Tag = Tag::required(10);
const ADAPTATION: Tag = Tag::required(11);
const RANGE: Tag = Tag::required(12);
const PRIOR_FACTORS: Tag = Tag::required(13);
const KNOWN: &[Tag] = &[
    RUN,
    DATA,
    SEEN,
    SPLIT,
    ENCODING,
    INITS,
    TRAINING,
    GRID,
    MEASUREMENT,
    SCREENING,
    NEW_ROWS_SCREENING,
    ADAPTATION,
    RANGE,
    PRIOR_FACTORS,
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provenance {
    /// The format version that the model was trained under, whose rules gave its split, its
    /// preprocessing and its record of training. Certifying it again does not change this.
    pub format: u32,
    /// The version of certinet that trained the model. Another may round or draw differently.
    pub release: String,
    /// The user's seed, which gives the split.
    pub seed: u64,
    /// Which of the tries this model is, from 0.
    pub attempt: u32,
    /// What trained the model. Rounding differs between instruction sets.
    pub instructions: InstructionSet,
    pub data: Identity,
    pub seen: SeenRows,
    /// That of the training data, and that of the new rows if the certificate is from any.
    pub screening: Screening,
    pub new_rows_screening: Screening,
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
    /// What the posterior chose to multiply the deviations of a prior without data by, at a price.
    pub prior_factors: Option<PriorFactors>,
    /// The existing model that gave the preprocessing and the first weights, if one did.
    pub adaptation: Option<Adaptation>,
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

    /// That of a model which another tool trained. `no_rows` is an empty data set that was read as
    /// the model's rows are to be.
    pub(crate) fn without_training(no_rows: &Dataset) -> Self {
        Self {
            format: VERSION,
            release: Self::THIS_RELEASE.into(),
            seed: 0,
            attempt: 0,
            instructions: InstructionSet::Scalar,
            data: Identity::of(no_rows),
            seen: SeenRows::default(),
            screening: Screening::default(),
            new_rows_screening: Screening::default(),
            prior_units: 0,
            split_fingerprint: 0,
            encoding: EncodingOptions::default(),
            inits: Vec::new(),
            training: None,
            is_quantized: false,
            prior_factors: None,
            adaptation: None,
            measurement: None,
        }
    }

    /// The rows that the certificate is from.
    pub(crate) fn certified_rows(&self) -> &Identity {
        self.measurement.as_ref().and_then(|own| own.new_rows.as_ref()).unwrap_or(&self.data)
    }

    /// Whether the model learnt from rows of which there is no record.
    pub(crate) fn is_trained_elsewhere(&self) -> bool {
        self.data.rows == 0 || self.adaptation.is_some_and(|base| base.is_trained_elsewhere)
    }

    /// The nats that the choice of a prior's deviations adds to the divergence of these `nodes`.
    pub(crate) fn price_of_prior(&self, nodes: impl IntoIterator<Item = Node>) -> f64 {
        self.prior_factors.as_ref().map_or(0.0, |_| PriorFactors::price(nodes.into_iter()))
    }

    /// The seed of one try's weights and noise. It is frozen with the file format.
    pub(crate) fn seed_of_attempt(seed: u64, attempt: u32) -> Seed {
        Seed::from(seed).derive(attempt.into())
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        let sections = Sections::new(bytes, KNOWN)?;
        let run = &mut sections.read(RUN, |reader| Ok(*reader))?;
        let split = &mut sections.read(SPLIT, |reader| Ok(*reader))?;
        let format = run.u32()?;
        if format > VERSION {
            return Err(ModelError::Unsupported);
        }
        Ok(Self {
            format,
            release: run.text()?.into(),
            seed: run.u64()?,
            attempt: run.u32()?,
            instructions: read_instructions(run)?,
            data: sections.read(DATA, Identity::read)?,
            seen: sections.read(SEEN, SeenRows::read)?,
            screening: sections.read(SCREENING, Screening::read)?,
            new_rows_screening: sections.read(NEW_ROWS_SCREENING, Screening::read)?,
            prior_units: split.u64()?,
            split_fingerprint: split.u64()?,
            encoding: EncodingOptions {
                range: sections.optional(RANGE, |reader| Ok([reader.f64()?, reader.f64()?]))?,
                ..sections.read(ENCODING, read_encoding)?
            },
            inits: sections.read(INITS, read_inits)?,
            training: sections.get(TRAINING).map(Vec::from),
            is_quantized: sections.get(GRID).is_some(),
            prior_factors: sections.get(PRIOR_FACTORS).map(|own| PriorFactors(own.into())),
            adaptation: sections.optional(ADAPTATION, Adaptation::read)?,
            measurement: sections.optional(MEASUREMENT, Measurement::read)?,
        })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut sections = SectionWriter::default();
        let run = sections.start(RUN).u32(self.format).text(&self.release);
        run.u64(self.seed).u32(self.attempt).text(self.instructions.name());
        self.data.write(sections.start(DATA));
        self.seen.write(sections.start(SEEN));
        self.screening.write(sections.start(SCREENING));
        self.new_rows_screening.write(sections.start(NEW_ROWS_SCREENING));
        sections.start(SPLIT).u64(self.prior_units).u64(self.split_fingerprint);
        write_encoding(&self.encoding, sections.start(ENCODING));
        if let Some([least, most]) = self.encoding.range {
            sections.start(RANGE).f64(least).f64(most);
        }
        let inits = sections.start(INITS).count(self.inits.len());
        self.inits.iter().for_each(|init| init.write(inits));
        if let Some(training) = &self.training {
            sections.start(TRAINING).raw(training);
        }
        if self.is_quantized {
            sections.start(GRID);
        }
        if let Some(PriorFactors(numbers)) = &self.prior_factors {
            sections.start(PRIOR_FACTORS).raw(numbers);
        }
        if let Some(adaptation) = self.adaptation {
            adaptation.write(sections.start(ADAPTATION));
        }
        if let Some(measurement) = &self.measurement {
            measurement.write(sections.start(MEASUREMENT));
        }
        sections.finish()
    }
}

impl Measurement {
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            release: reader.text()?.into(),
            seed: read_seed(reader)?,
            instructions: read_instructions(reader)?,
            digests: Digests { predictor: reader.u64()?, prior: reader.u64()? },
            new_rows: reader
                .optional(|reader| Identity::read(&mut ByteReader::new(reader.section()?)))?,
        })
    }

    fn write(&self, writer: &mut ByteWriter) {
        writer.text(&self.release).raw(&self.seed.to_bytes()).text(self.instructions.name());
        writer.u64(self.digests.predictor).u64(self.digests.prior);
        writer.optional(self.new_rows.as_ref(), |writer, rows| {
            let mut identity = ByteWriter::default();
            rows.write(&mut identity);
            writer.section(&identity.finish())
        });
    }
}

impl Digests {
    pub(crate) fn of(model: &ModelView) -> Self {
        let [predictor, prior] = model.digests();
        Self { predictor, prior }
    }
}

pub(super) fn read_seed(reader: &mut ByteReader) -> Result<Seed, ModelError> {
    <[u8; 32]>::try_from(reader.raw(32)?).map(Seed::from).map_err(|_| ModelError::Malformed)
}

pub(super) fn read_inits(reader: &mut ByteReader) -> Result<Vec<Init>, ModelError> {
    (0..reader.count()?).map(|_| Init::read(reader)).collect()
}

pub(super) fn read_instructions(reader: &mut ByteReader) -> Result<InstructionSet, ModelError> {
    reader.text()?.parse().map_err(|_| ModelError::Unsupported)
}

pub(super) fn read_encoding(reader: &mut ByteReader) -> Result<EncodingOptions, ModelError> {
    Ok(EncodingOptions {
        features: reader.choice()?,
        ramps: reader.u8()?,
        regress: reader.flag()?,
        range: None,
        positive: reader.optional(ByteReader::texts)?,
        classes: reader.optional(ByteReader::texts)?,
    })
}

fn write_encoding(options: &EncodingOptions, writer: &mut ByteWriter) {
    let EncodingOptions { features, ramps, regress, range: _, positive, classes } = options;
    writer.u8(*features as u8).u8(*ramps).flag(*regress);
    for labels in [positive, classes] {
        writer.optional(labels.as_deref(), ByteWriter::texts);
    }
}

//! The provenance of format 1, which is frozen: its fields follow each other without tags.

use super::record::{read_encoding, read_inits, read_instructions, read_seed};
use super::{Digests, Measurement, Provenance};
use crate::base::bytes::ByteReader;
use crate::base::error::ModelError;
use crate::data::{Identity, SeenRows};

pub(super) fn read(bytes: &[u8]) -> Result<Provenance, ModelError> {
    let reader = &mut ByteReader::new(bytes);
    let (release, seed, attempt) = (reader.text()?.into(), reader.u64()?, reader.u32()?);
    let (instructions, data) = (read_instructions(reader)?, Identity::read_format_1(reader)?);
    let provenance = Provenance {
        format: 1,
        release,
        seed,
        attempt,
        instructions,
        seen: SeenRows::read_format_1(reader, &data)?,
        data,
        screening: Default::default(),
        new_rows_screening: Default::default(),
        prior_units: reader.u64()?,
        split_fingerprint: reader.u64()?,
        encoding: read_encoding(reader)?,
        inits: read_inits(reader)?,
        training: reader.optional(|reader| Ok(reader.section()?.to_vec()))?,
        is_quantized: reader.flag()?,
        prior_factors: None,
        adaptation: None,
        measurement: reader.optional(read_measurement)?,
    };
    reader.finish().map(|()| provenance)
}

fn read_measurement(reader: &mut ByteReader) -> Result<Measurement, ModelError> {
    Ok(Measurement {
        release: reader.text()?.into(),
        seed: read_seed(reader)?,
        instructions: read_instructions(reader)?,
        new_rows: reader.optional(Identity::read_format_1)?,
        digests: Digests { predictor: reader.u64()?, prior: reader.u64()? },
    })
}

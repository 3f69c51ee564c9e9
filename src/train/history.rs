//! The training history, as the model file keeps it.

use super::Epoch;
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::ModelError;
use crate::runtime::format::ModelView;
use alloc::vec::Vec;

pub(super) fn to_bytes(epochs: &[Epoch]) -> Vec<u8> {
    let mut writer = ByteWriter::default();
    writer.count(epochs.len());
    for epoch in epochs {
        writer.u8(epoch.stage as u8).f32(epoch.loss).f32(epoch.kl).f32(epoch.lambda);
        writer.flag(epoch.bound.is_some()).f32(epoch.bound.unwrap_or(0.0));
    }
    writer.finish()
}

fn read(reader: &mut ByteReader) -> Result<Epoch, ModelError> {
    Ok(Epoch {
        stage: reader.choice()?,
        loss: reader.f32()?,
        kl: reader.f32()?,
        lambda: reader.f32()?,
        bound: reader.flag()?.then_some(reader.f32()?),
    })
}

impl ModelView<'_> {
    /// The epochs that trained the model. An export has none.
    pub fn epochs(&self) -> Vec<Epoch> {
        let mut reader = ByteReader::new(self.history());
        (0..reader.count().unwrap_or(0)).map_while(|_| read(&mut reader).ok()).collect()
    }
}

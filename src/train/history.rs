//! The course of training, as the model file keeps it.

use super::Stage;
use crate::bytes::{Reader, Writer};
use crate::error::ModelError;
use crate::format::ModelView;
use alloc::vec::Vec;

/// What training measured over one epoch. These are estimates: none is a certificate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Whether the prior or the posterior was being trained.
    pub stage: Stage,
    /// The mean cost of the epoch's batches: the error, or for the ELBO the negative log-likelihood.
    pub loss: f32,
    /// The divergence from the stage's own prior at the end.
    pub kl: f32,
    /// The weight of the loss against the divergence at the end.
    pub lambda: f32,
    /// The bound at that loss and divergence, while a posterior trains on its error.
    pub bound: Option<f32>,
}

pub(super) fn to_bytes(epochs: &[Epoch]) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.count(epochs.len());
    for epoch in epochs {
        writer.u8(epoch.stage as u8).f32(epoch.loss).f32(epoch.kl).f32(epoch.lambda);
        writer.flag(epoch.bound.is_some()).f32(epoch.bound.unwrap_or(0.0));
    }
    writer.finish()
}

fn read(reader: &mut Reader) -> Result<Epoch, ModelError> {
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
        let mut reader = Reader::new(self.history);
        (0..reader.count().unwrap_or(0)).map_while(|_| read(&mut reader).ok()).collect()
    }
}

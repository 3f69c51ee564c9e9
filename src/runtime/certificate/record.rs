//! A certificate's record in the model file.

use super::{Certificate, Inequality, Method, Predictor};
#[cfg(feature = "alloc")]
use crate::base::bytes::ByteWriter;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// The fields of a record that come before its figures.
const HEAD_LEN: usize = 3 + 5 + 2 + 4 * 4 + 8;

impl Predictor {
    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        match (reader.u8()?, reader.u32()?) {
            (0, 1) => Ok(Self::Gibbs),
            (1, draws @ 1..) => Ok(Self::Vote { draws }),
            (2, draws @ 1..) => Ok(Self::Average { draws }),
            (3, 1) => Ok(Self::MeanWeights),
            (4, 1) => Ok(Self::Assessed),
            _ => Err(ModelError::Malformed),
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn write(self, writer: &mut ByteWriter) {
        let code = match self {
            Self::Gibbs => 0,
            Self::Vote { .. } => 1,
            Self::Average { .. } => 2,
            Self::MeanWeights => 3,
            Self::Assessed => 4,
        };
        writer.u8(code).u32(self.draws());
    }
}

impl Certificate {
    pub(crate) fn read(record: &[u8]) -> Result<Self, ModelError> {
        // One loop over the eleven figures takes a device less code than a check of each.
        let (head, rest) = record.split_at_checked(HEAD_LEN).ok_or(ModelError::Malformed)?;
        let (mut figures, tail) = ([0.0; 11], &mut ByteReader::new(rest));
        for figure in &mut figures {
            *figure = amount(tail)?;
        }
        let [delta, monte_carlo_delta, slack, kl, lambda, alpha, level, half_width, ..] = figures;
        let [.., empirical_error, empirical_error_upper, bound] = figures;
        let reader = &mut ByteReader::new(head);
        let mut certificate = Self {
            claim: reader.choice().map_err(|_| ModelError::Unsupported)?,
            method: reader.choice()?,
            inequality: reader.choice().map_err(|_| ModelError::Unsupported)?,
            predictor: Predictor::read(reader)?,
            grouped: reader.flag()?,
            from_new_rows: reader.flag()?,
            class: reader.u32()?,
            classes: reader.u32()?,
            tries: reader.u32()?,
            draws: reader.u32()?,
            rows: reader.u64()?,
            delta,
            monte_carlo_delta,
            slack,
            kl,
            lambda,
            alpha,
            level,
            half_width,
            empirical_error,
            empirical_error_upper,
            bound,
            is_companion: false,
            trained_elsewhere: false,
            subgroup: 0,
            subgroups: 0,
            share: 1.0,
            set_size: 0.0,
            is_noise_free: false,
            expected_error: 0.0,
        };
        // A record of format 1 ends here. Fields that a later release appends are left unread.
        let reader = tail;
        if !reader.rest().is_empty() {
            (certificate.is_companion, certificate.trained_elsewhere) =
                (reader.flag()?, reader.flag()?);
            (certificate.subgroup, certificate.subgroups) = (reader.u32()?, reader.u32()?);
            (certificate.share, certificate.set_size) = (amount(reader)?, amount(reader)?);
            (certificate.is_noise_free, certificate.expected_error) =
                (reader.flag()?, amount(reader)?);
        }
        well_formed(certificate.is_coherent())?;
        Ok(certificate)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn write(&self, writer: &mut ByteWriter) {
        writer.u8(self.claim as u8).u8(self.method as u8).u8(self.inequality as u8);
        self.predictor.write(writer);
        writer.flag(self.grouped).flag(self.from_new_rows);
        writer.u32(self.class).u32(self.classes).u32(self.tries).u32(self.draws).u64(self.rows);
        writer.f64(self.delta).f64(self.monte_carlo_delta).f64(self.slack);
        writer.f64(self.kl).f64(self.lambda).f64(self.alpha);
        writer.f64(self.level).f64(self.half_width);
        writer.f64(self.empirical_error).f64(self.empirical_error_upper).f64(self.bound);
        writer
            .flag(self.is_companion)
            .flag(self.trained_elsewhere)
            .u32(self.subgroup)
            .u32(self.subgroups);
        writer.f64(self.share).f64(self.set_size).flag(self.is_noise_free).f64(self.expected_error);
    }

    /// Whether the inequality is one that the method, the predictor and the claim admit.
    fn is_coherent(&self) -> bool {
        let admitted = match (self.method, self.inequality) {
            (
                Method::PacBayes,
                Inequality::Maurer | Inequality::Catoni | Inequality::CatoniFixed,
            ) => {
                matches!(self.predictor, Predictor::Gibbs | Predictor::Vote { .. })
                    && self.claim.is_plain_error()
                    && !self.is_noise_free
            }
            (Method::Holdout, Inequality::Binomial) => !self.grouped,
            (Method::Holdout, Inequality::Chernoff) => self.grouped,
            (Method::Holdout, Inequality::Betting) => self.grouped && self.claim.is_plain_error(),
            _ => false,
        };
        let is_required = !self.claim.is_plain_error() && !self.is_companion;
        admitted
            && is_required == self.required().is_some()
            && self.share.to_bits() <= 1_f64.to_bits()
            && self.class < self.classes
            && self.tries > 0
            && self.draws > 0
    }
}

/// A finite number that is not negative. Comparing bits spares a device the `f64` routines.
fn amount(reader: &mut ByteReader) -> Result<f64, ModelError> {
    let bits = reader.u64()?;
    well_formed(bits < f64::INFINITY.to_bits())?;
    Ok(f64::from_bits(bits))
}

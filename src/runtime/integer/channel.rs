//! From a number to a 16-bit reading, and from a reading to its features.

use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;
use crate::base::named::named;

/// The reading that stands for no value.
pub(super) const MISSING: i16 = i16::MIN;
/// A feature of 1.
pub(super) const ONE: i32 = 1 << 11;

named! {
    /// What a reading is.
    pub(crate) enum ChannelKind {
        /// Nothing that the model reads.
        Skipped = (0, "skipped"),
        /// A quantity.
        Number = (1, "number"),
        /// A position in a list of categories.
        Category = (2, "category"),
    }
}

/// How a column is read, or one channel of an image or a signal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Channel<'a> {
    pub kind: ChannelKind,
    pub marks_missing: bool,
    /// A number's reading is `(number − offset) · gain`, rounded.
    pub offset: f32,
    pub gain: f32,
    /// Its z-score is `(clamp(reading − centre, ±reach) · factor + addend) >> shift`.
    pub centre: i32,
    pub reach: i32,
    pub factor: i32,
    pub addend: i32,
    pub shift: u8,
    pub categories: usize,
    /// Where the ramps of a z-score start and end.
    pub knots: &'a [[u8; 2]],
}

impl<'a> Channel<'a> {
    #[inline(never)]
    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (kind, marks_missing, shift) = (reader.choice()?, reader.flag()?, reader.u8()?);
        let words = reader.raw(7 * 4)?.as_chunks().0.first_chunk().ok_or(ModelError::Malformed)?;
        let [offset, gain, centre, reach, factor, addend, categories] =
            words.map(i32::from_le_bytes);
        let [offset, gain] = [offset, gain].map(|bits| f32::from_bits(bits as u32));
        let (categories, knots) = (categories as u16 as usize, reader.section()?.as_chunks().0);
        Ok(Self {
            kind,
            marks_missing,
            offset,
            gain,
            centre,
            reach,
            factor,
            addend,
            shift,
            categories,
            knots,
        })
    }

    /// Fails unless the z-score of every reading can be computed in 32 bits.
    pub(super) fn check(&self) -> Result<(), ModelError> {
        let largest =
            i64::from(self.reach) * i64::from(self.factor).abs() + i64::from(self.addend).abs();
        well_formed(
            self.offset.is_finite()
                && (2.0 * self.gain).is_normal()
                && self.centre.unsigned_abs() <= 1 << 15
                && self.reach >= 0
                && self.shift < 31
                && largest < i32::MAX.into(),
        )
    }

    /// The number of features.
    pub(crate) fn width(&self) -> usize {
        usize::from(self.marks_missing)
            + match self.kind {
                ChannelKind::Skipped => 0,
                ChannelKind::Number => self.knots.len().max(1),
                ChannelKind::Category => self.categories + 1,
            }
    }

    /// Halves round away from 0. No product is followed by a sum, so no compiler can fuse the two.
    pub(crate) fn reading_of(&self, number: f32) -> i16 {
        let halves = (((number - self.offset) * (2.0 * self.gain)) as i32).clamp(-65_534, 65_534);
        ((halves + halves.signum()) / 2) as i16
    }

    /// The z-score up to ±4. Beyond, each doubling adds 2, up to ±16.
    fn score(&self, reading: i16) -> i32 {
        let difference =
            i32::from(reading).wrapping_sub(self.centre).min(self.reach).max(-self.reach);
        let score =
            difference.wrapping_mul(self.factor).wrapping_add(self.addend) >> (self.shift % 32);
        let (mut size, mut base) = (score.wrapping_abs(), 2 * ONE);
        if size <= 4 * ONE {
            return score;
        }
        while size >= 8 * ONE {
            (size, base) = (size / 2, base + 2 * ONE);
        }
        (base + size / 2).min(i16::MAX.into()) * score.signum()
    }

    /// Fills `out` with the features.
    pub(super) fn apply(&self, reading: i16, out: &mut [i16]) {
        let is_missing = reading == MISSING;
        let score = if is_missing { 0 } else { self.score(reading) };
        let knot =
            |at: usize| self.knots.get(at).map_or(0, |&knot| i32::from(i16::from_le_bytes(knot)));
        let (category, mark) = (
            usize::from(reading as u16).min(self.categories),
            out.len() - usize::from(self.marks_missing && !out.is_empty()),
        );
        for (at, out) in out.iter_mut().enumerate() {
            let feature = match self.kind {
                _ if at == mark => ONE * i32::from(is_missing),
                ChannelKind::Category => {
                    ONE * i32::from(at == category && !(is_missing && self.marks_missing))
                }
                _ if at == 0 => score,
                _ => ramp(score, knot(at - 1), knot(at)),
            };
            *out = feature as i16;
        }
    }
}

/// Rises from −½ to ½.
fn ramp(score: i32, low: i32, high: i32) -> i32 {
    match (score <= low, score >= high) {
        (true, _) => -ONE / 2,
        (_, true) => ONE / 2,
        _ => {
            (((score - low) * ONE) as u32).checked_div((high - low) as u32).unwrap_or(0) as i32
                - ONE / 2
        }
    }
}

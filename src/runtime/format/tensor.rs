//! A layer's tensors, wherever they are stored.

use crate::base::bytes::{Reader, well_formed};
use crate::base::error::ModelError;

/// The numbers of a tensor, in memory or in a file of any alignment.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Values<'a> {
    /// For the product of a block. A device reads all floats as bytes, and so needs less code.
    #[cfg(feature = "alloc")]
    Native(&'a [f32]),
    LittleEndian(&'a [[u8; 4]]),
    /// Signed bytes, each to be multiplied by the scale.
    Int8(&'a [u8], f32),
}

impl Default for Values<'_> {
    fn default() -> Self {
        Self::LittleEndian(&[])
    }
}

impl<'a> Values<'a> {
    /// A reference to a tensor: type, scale, offset from the end of the plan, and length.
    pub(super) const RECORD_LEN: usize = 1 + 4 + 4 + 4;

    pub(super) fn read(reader: &mut Reader, tensors: &'a [u8]) -> Result<Self, ModelError> {
        let (is_int8, scale, offset, len) =
            (reader.flag()?, reader.f32()?, reader.count()?, reader.count()?);
        let bytes = tensors.get(offset..).ok_or(ModelError::Malformed)?;
        let values = if is_int8 {
            bytes.get(..len).map(|bytes| Self::Int8(bytes, scale))
        } else {
            bytes.as_chunks().0.get(..len).map(Self::floats)
        };
        values.ok_or(ModelError::Malformed)
    }

    fn floats(words: &'a [[u8; 4]]) -> Self {
        #[cfg(feature = "alloc")]
        if let Some(floats) = crate::math::simd::as_floats(words) {
            return Self::Native(floats);
        }
        Self::LittleEndian(words)
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            #[cfg(feature = "alloc")]
            Self::Native(values) => values.len(),
            Self::LittleEndian(words) => words.len(),
            Self::Int8(bytes, _) => bytes.len(),
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`. One value stands for all, and none for zeros.
    #[cfg_attr(feature = "alloc", inline)]
    #[cfg_attr(not(feature = "alloc"), inline(never))]
    pub(crate) fn at(&self, index: usize) -> f32 {
        let index = if self.len() == 1 { 0 } else { index };
        let value = match self {
            #[cfg(feature = "alloc")]
            Self::Native(values) => values.get(index).copied(),
            Self::LittleEndian(words) => words.get(index).map(|&word| f32::from_le_bytes(word)),
            Self::Int8(bytes, scale) => bytes.get(index).map(|&byte| f32::from(byte as i8) * scale),
        };
        value.unwrap_or(0.0)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = f32> + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// Writes the values from `start` on into `out`, with the conventions of [`at`](Self::at).
    #[cfg_attr(feature = "alloc", inline(always))]
    #[cfg_attr(not(feature = "alloc"), inline(never))]
    pub(crate) fn decode(&self, start: usize, out: &mut [f32]) {
        #[inline(always)]
        fn convert<T: Copy>(from: &[T], start: usize, out: &mut [f32], value: impl Fn(T) -> f32) {
            for (out, &stored) in out.iter_mut().zip(from.get(start..).unwrap_or_default()) {
                *out = value(stored);
            }
        }
        match *self {
            _ if self.len() <= 1 => out.fill(self.at(0)),
            #[cfg(feature = "alloc")]
            Self::Native(values) => convert(values, start, out, |value| value),
            Self::LittleEndian(words) => convert(words, start, out, f32::from_le_bytes),
            Self::Int8(bytes, scale) => convert(bytes, start, out, |b| f32::from(b as i8) * scale),
        }
    }
}

/// Independent weights, each `mean + spread · noise`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Distribution<'a> {
    pub mean: Values<'a>,
    /// A normal's deviation or a Laplace's scale: one for each weight, or one for all. It is
    /// empty in the families that have none.
    pub spread: Values<'a>,
}

impl Distribution<'_> {
    /// Spreads whose squares neither vanish nor overflow in `f32`.
    pub(crate) const SPREADS: core::ops::RangeInclusive<f32> = 1e-15..=1e15;

    fn check(&self, len: usize, has_spread: bool) -> Result<(), ModelError> {
        let spreads = if has_spread && len > 0 { [1, len] } else { [0, 0] };
        well_formed(
            self.mean.len() == len
                && spreads.contains(&self.spread.len())
                && self.mean.iter().all(f32::is_finite)
                && self.spread.iter().all(|spread| Self::SPREADS.contains(&spread)),
        )
    }
}

/// The distribution of one layer's weights, `[units, fan-in]`, and biases.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parameters<'a> {
    pub weight: Distribution<'a>,
    /// Empty in a layer without biases.
    pub bias: Distribution<'a>,
    /// The squares of the weights' spreads, where someone has them at hand.
    #[cfg(feature = "alloc")]
    pub weight_variance: Option<&'a [f32]>,
    /// Likewise the transpose of the weights' means, with padded rows.
    #[cfg(feature = "alloc")]
    pub weight_by_input: Option<&'a [f32]>,
}

impl<'a> Parameters<'a> {
    pub(super) const RECORD_LEN: usize = 4 * Values::RECORD_LEN;

    pub(super) fn read(record: &[u8], tensors: &'a [u8]) -> Result<Self, ModelError> {
        let mut reader = Reader::new(record);
        let mut distribution = || {
            let mean = Values::read(&mut reader, tensors)?;
            Ok(Distribution { mean, spread: Values::read(&mut reader, tensors)? })
        };
        Ok(Self {
            weight: distribution()?,
            bias: distribution()?,
            #[cfg(feature = "alloc")]
            weight_variance: None,
            #[cfg(feature = "alloc")]
            weight_by_input: None,
        })
    }

    /// The squares of the weights' spreads, if they need not be computed.
    pub(crate) fn known_variance(&self) -> Option<Values<'a>> {
        #[cfg(feature = "alloc")]
        return self.weight_variance.map(Values::Native);
        #[cfg(not(feature = "alloc"))]
        None
    }

    /// Fails unless the tensors have these sizes and usable values.
    pub(super) fn check(
        &self,
        [weights, biases]: [usize; 2],
        has_spread: bool,
    ) -> Result<(), ModelError> {
        // A pass takes weights that share a spread to mean that the biases do too.
        well_formed(self.weight.spread.len() == weights || self.bias.spread.len() <= 1)?;
        self.weight.check(weights, has_spread)?;
        self.bias.check(biases, has_spread)
    }
}

//! A layer's tensors, wherever they are stored.

/// The numbers of a tensor, in memory or in a file of any alignment.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Values<'a> {
    /// Aligned floats, which a product can read in place.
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
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Native(values) => values.len(),
            Self::LittleEndian(words) => words.len(),
            Self::Int8(bytes, _) => bytes.len(),
        }
    }

    /// The value at `index`. One value stands for all, and none for zeros.
    #[cfg_attr(feature = "alloc", inline)]
    #[cfg_attr(not(feature = "alloc"), inline(never))]
    pub(crate) fn at(&self, index: usize) -> f32 {
        let index = if self.len() == 1 { 0 } else { index };
        let value = match self {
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
}

/// The distribution of one layer's weights, `[units, fan-in]`, and biases.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parameters<'a> {
    pub weight: Distribution<'a>,
    /// Empty in a layer without biases.
    pub bias: Distribution<'a>,
}

impl<'a> Parameters<'a> {
    /// In the order of the model file.
    pub(crate) fn tensors(&self) -> [Values<'a>; 4] {
        [self.weight.mean, self.weight.spread, self.bias.mean, self.bias.spread]
    }
}

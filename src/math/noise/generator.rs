//! The noise as callers see it.

use super::seed::{Purpose, Seed};
use super::stream::NoiseStream;
use crate::math::kernels::Kernels;
use crate::math::simd::Isa;
use core::convert::Infallible;
use core::fmt;
use rand_core::{SeedableRng, TryRng, utils};

/// Random draws from ChaCha8 (Bernstein, 2008), made a vector at a time.
///
/// A seed has a stream at every address `(step, block)`, and all are independent. Work that takes
/// its noise from its own address, and not from a generator that threads share, gives the same
/// bytes on any number of threads. The same calls give the same draws on every instruction set, up
/// to rounding.
///
/// It implements [`rand_core::Rng`], so the `rand` crate's distributions can draw from it. To go the
/// other way, give `&mut` a `rand` generator as the seed.
///
/// ```
/// use certinet::math::Generator;
/// use rand_core::Rng;
///
/// let draw = |block| {
///     let mut normals = [0.0; 100];
///     Generator::at(7, 0, block).normal(&mut normals);
///     normals
/// };
/// let elsewhere = std::thread::spawn(move || draw(1)).join().unwrap();
/// assert!(elsewhere == draw(1) && elsewhere != draw(2));
///
/// let mut generator = Generator::new(7);
/// assert_ne!(generator.next_u64(), generator.next_u64());
/// ```
#[derive(Clone)]
pub struct Generator(NoiseStream);

impl Generator {
    /// The seed's stream at the address `(0, 0)`.
    pub fn new(seed: impl Into<Seed>) -> Self {
        Self::at(seed, 0, 0)
    }

    /// The seed's stream at an address. Training and certification draw from none of these.
    pub fn at(seed: impl Into<Seed>, step: u64, block: u64) -> Self {
        Self(NoiseStream::new(Isa::best(), seed.into(), Purpose::Caller, step, block))
    }

    /// Computes the draws with these kernels, and not the fastest.
    #[must_use]
    pub fn kernels(mut self, kernels: Kernels) -> Self {
        self.0.set_isa(kernels.0);
        self
    }

    /// Standard normal draws: √(−2 ln u)·(cos 2πv, sin 2πv), after Box and Muller (1958).
    ///
    /// `u` and `v` have 24 bits, so no draw is beyond ±5.77. Cutting one call into several gives the
    /// same draws.
    pub fn normal(&mut self, out: &mut [f32]) {
        self.0.normal(out);
    }

    /// Laplace draws of scale 1: ±ln u. `u` has 31 bits, so no draw is beyond ±21.5.
    pub fn laplace(&mut self, out: &mut [f32]) {
        self.0.laplace(out);
    }

    /// Uniform draws strictly between 0 and 1, of 23 bits.
    pub fn uniform(&mut self, out: &mut [f32]) {
        self.0.uniform(out);
    }

    /// −1 or 1, with equal probability.
    pub fn signs(&mut self, out: &mut [f32]) {
        self.0.signs(out);
    }

    /// A dropout mask: 0 with probability `drop_rate`, to the nearest 2⁻¹⁶, and otherwise 1.
    ///
    /// A rate outside [0, 1] is no probability, and gives NaN.
    pub fn keep_mask(&mut self, drop_rate: f32, out: &mut [f32]) {
        if (0.0..=1.0).contains(&drop_rate) {
            self.0.keep_mask(drop_rate, out);
        } else {
            out.fill(f32::NAN);
        }
    }

    /// Puts `items` in a uniformly random order, by Fisher and Yates's method.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }
}

impl TryRng for Generator {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.word())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

impl SeedableRng for Generator {
    type Seed = [u8; 32];

    fn from_seed(seed: [u8; 32]) -> Self {
        Self::new(seed)
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed)
    }
}

/// It shows no state, from which the draws to come could be told.
impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").finish_non_exhaustive()
    }
}

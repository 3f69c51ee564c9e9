//! Choosing an instruction set.

use super::Scalar;
use crate::base::named::named;

named! {
    /// A family of processor instructions that certinet's kernels can run on.
    ///
    /// The fastest is chosen by default. Results differ between them only by rounding.
    ///
    /// ```
    /// use certinet::InstructionSet;
    ///
    /// assert_eq!(InstructionSet::available().next(), Some(InstructionSet::best()));
    /// assert_eq!("scalar".parse(), Ok(InstructionSet::Scalar));
    /// ```
    pub enum InstructionSet {
        /// x86-64 with AVX-512F and BW: 16 lanes.
        Avx512 = (0, "avx512"),
        /// x86-64 with AVX2 and FMA: 8 lanes.
        Avx2 = (1, "avx2"),
        /// AArch64 with NEON and FMA: 4 lanes.
        Neon = (2, "neon"),
        /// SSE2, NEON or WebAssembly's SIMD, without FMA: 4 lanes.
        Portable = (3, "portable"),
        /// One lane and no FMA. It runs anywhere, and gives the same bits everywhere.
        Scalar = (4, "scalar"),
    }
}

impl InstructionSet {
    const FASTEST_FIRST: [Self; 5] =
        [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable, Self::Scalar];

    /// The fastest that is available.
    pub fn best() -> Self {
        Isa::best().name()
    }

    /// All that are available, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Isa::all().map(Isa::name)
    }

    /// Whether this processor has it. Without the `std` feature, whether the build's target has it.
    pub fn is_available(self) -> bool {
        Isa::new(self).is_some()
    }
}

/// The token of an instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants are those of `InstructionSet`")]
pub enum Isa {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512(super::avx512::Avx512),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(super::avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon(super::neon::Neon),
    #[cfg(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"))]
    Portable(super::portable::Portable),
    Scalar(Scalar),
    #[cfg(test)]
    Emulated(super::emulated::Emulated),
}

impl Isa {
    /// The token of `set`, if it is available.
    pub fn new(set: InstructionSet) -> Option<Self> {
        match set {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            InstructionSet::Avx512 => super::avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            InstructionSet::Avx2 => super::avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            InstructionSet::Neon => Some(Self::Neon(super::neon::Neon)),
            #[cfg(any(
                target_feature = "sse2",
                target_feature = "neon",
                target_feature = "simd128"
            ))]
            InstructionSet::Portable => Some(Self::Portable(super::portable::Portable)),
            InstructionSet::Scalar => Some(Self::scalar()),
            _ => None,
        }
    }

    /// The fastest that is available.
    pub fn best() -> Self {
        Self::all().next().unwrap_or(Self::scalar())
    }

    /// The one that gives the same bits on every target.
    pub const fn scalar() -> Self {
        Self::Scalar(Scalar)
    }

    /// All that are available, fastest first.
    pub fn all() -> impl Iterator<Item = Self> {
        InstructionSet::FASTEST_FIRST.into_iter().filter_map(Self::new)
    }

    /// All that are available, then plain arrays in the shape of AVX-512, which few machines have.
    #[cfg(test)]
    pub fn under_test() -> impl Iterator<Item = Self> {
        Self::all().chain([Self::Emulated(super::emulated::Emulated)])
    }

    /// How many values a vector holds.
    #[inline]
    pub fn lanes(self) -> usize {
        dispatch!(self, |s| super::lanes(s))
    }

    /// Which instruction set this is.
    pub fn name(self) -> InstructionSet {
        match self {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx512(_) => InstructionSet::Avx512,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx2(_) => InstructionSet::Avx2,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon(_) => InstructionSet::Neon,
            #[cfg(any(
                target_feature = "sse2",
                target_feature = "neon",
                target_feature = "simd128"
            ))]
            Self::Portable(_) => InstructionSet::Portable,
            Self::Scalar(_) => InstructionSet::Scalar,
            #[cfg(test)]
            Self::Emulated(_) => InstructionSet::Avx512,
        }
    }
}

/// `dispatch!(isa, |s| expression)` evaluates the expression, inlined under the target features of
/// `isa`, with `s` as its token.
macro_rules! dispatch {
    ($isa:expr, |$s:ident| $body:expr) => {
        match $isa {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::math::simd::Isa::Avx512($s) => $crate::math::simd::dispatch!(@run $s, $body),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::math::simd::Isa::Avx2($s) => $crate::math::simd::dispatch!(@run $s, $body),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::math::simd::Isa::Neon($s) => $crate::math::simd::dispatch!(@run $s, $body),
            #[cfg(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"))]
            $crate::math::simd::Isa::Portable($s) => $crate::math::simd::dispatch!(@run $s, $body),
            $crate::math::simd::Isa::Scalar($s) => $crate::math::simd::dispatch!(@run $s, $body),
            #[cfg(test)]
            $crate::math::simd::Isa::Emulated($s) => $crate::math::simd::dispatch!(@run $s, $body),
        }
    };
    (@run $s:ident, $body:expr) => {
        $crate::math::simd::Simd::run($s, #[inline(always)] || $body)
    };
}

pub(crate) use dispatch;

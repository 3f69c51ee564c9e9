//! Plain arrays in the shape of AVX-512, so that any machine tests the kernels at that width.

use core::array::from_fn;
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Scalar, Simd, View, ViewMut, first, set_first};

/// Sixteen lanes with FMA. Operations stay out of line, which keeps the tests quick to compile.
#[derive(Clone, Copy, Debug)]
pub struct Emulated;

#[derive(Clone, Copy)]
pub struct EmulatedVector([f32; 16]);

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl $trait for EmulatedVector {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl Neg for EmulatedVector {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl Simd for Emulated {
    const LANES: usize = 16;
    const TILE: [usize; 2] = [6, 2];
    const SQUARE: usize = 8;
    const HAS_PAIRS: bool = true;

    type F32 = EmulatedVector;
    type Int = [u32; 16];
    type Mask = [bool; 16];

    #[inline(never)]
    fn splat(self, value: f32) -> EmulatedVector {
        EmulatedVector([value; 16])
    }

    #[inline(never)]
    fn load(self, from: &[f32]) -> EmulatedVector {
        EmulatedVector(first(from))
    }

    #[inline(never)]
    fn store(self, vector: EmulatedVector, to: &mut [f32]) {
        set_first(to, vector.0);
    }

    #[inline(never)]
    fn load_le(self, from: &[[u8; 4]]) -> EmulatedVector {
        EmulatedVector(first(from).map(f32::from_le_bytes))
    }

    #[inline(never)]
    fn load_i8(self, from: &[u8]) -> EmulatedVector {
        EmulatedVector(first(from).map(|byte| Scalar.load_i8(&[byte])))
    }

    #[inline(never)]
    fn mul_add(self, a: EmulatedVector, b: EmulatedVector, c: EmulatedVector) -> EmulatedVector {
        EmulatedVector(from_fn(|i| a.0[i].mul_add(b.0[i], c.0[i])))
    }

    #[inline(never)]
    fn min(self, a: EmulatedVector, b: EmulatedVector) -> EmulatedVector {
        self.select(self.lt(a, b), a, b)
    }

    #[inline(never)]
    fn max(self, a: EmulatedVector, b: EmulatedVector) -> EmulatedVector {
        self.select(self.lt(b, a), a, b)
    }

    #[inline(never)]
    fn sqrt(self, a: EmulatedVector) -> EmulatedVector {
        EmulatedVector(a.0.map(f32::sqrt))
    }

    #[inline(never)]
    fn lt(self, a: EmulatedVector, b: EmulatedVector) -> [bool; 16] {
        from_fn(|i| a.0[i] < b.0[i])
    }

    #[inline(never)]
    fn le(self, a: EmulatedVector, b: EmulatedVector) -> [bool; 16] {
        from_fn(|i| a.0[i] <= b.0[i])
    }

    #[inline(never)]
    fn select(
        self,
        mask: [bool; 16],
        if_true: EmulatedVector,
        if_false: EmulatedVector,
    ) -> EmulatedVector {
        EmulatedVector(from_fn(|i| Scalar.select(mask[i], if_true.0[i], if_false.0[i])))
    }

    #[inline(never)]
    fn mask_bits(self, mask: [bool; 16]) -> u32 {
        mask.iter().rev().fold(0, |bits, &holds| bits << 1 | u32::from(holds))
    }

    #[inline(never)]
    fn sum(self, a: EmulatedVector) -> f32 {
        a.0.iter().sum()
    }

    #[inline(never)]
    fn splat_int(self, value: u32) -> [u32; 16] {
        [value; 16]
    }

    #[inline(never)]
    fn load_int(self, from: &[u32]) -> [u32; 16] {
        first(from)
    }

    #[inline(never)]
    fn bits(self, a: EmulatedVector) -> [u32; 16] {
        a.0.map(f32::to_bits)
    }

    #[inline(never)]
    fn with_bits(self, a: [u32; 16]) -> EmulatedVector {
        EmulatedVector(a.map(f32::from_bits))
    }

    #[inline(never)]
    fn to_float(self, a: [u32; 16]) -> EmulatedVector {
        EmulatedVector(a.map(|a| Scalar.to_float(a)))
    }

    #[inline(never)]
    fn add_int(self, a: [u32; 16], b: [u32; 16]) -> [u32; 16] {
        from_fn(|i| a[i].wrapping_add(b[i]))
    }

    #[inline(never)]
    fn and(self, a: [u32; 16], b: [u32; 16]) -> [u32; 16] {
        from_fn(|i| a[i] & b[i])
    }

    #[inline(never)]
    fn xor(self, a: [u32; 16], b: [u32; 16]) -> [u32; 16] {
        from_fn(|i| a[i] ^ b[i])
    }

    #[inline(never)]
    fn shl(self, a: [u32; 16], count: u32) -> [u32; 16] {
        a.map(|a| a << count)
    }

    #[inline(never)]
    fn shr(self, a: [u32; 16], count: u32) -> [u32; 16] {
        a.map(|a| a >> count)
    }

    #[inline(never)]
    fn transpose_square(self, from: View, mut to: ViewMut) {
        for i in 0..Self::SQUARE {
            for j in 0..Self::SQUARE {
                to.row_mut(j)[i] = from.get(i, j);
            }
        }
    }
}

//! `I = E[sign(M + Σ c_j·L_j)]` for standard Laplace `L_j`, with its gradients.
//!
//! The usual integral, `(2/π) ∫ sin(tM) / (t·∏(1 + c_j²t²)) dt`, oscillates and decays slowly. Turned
//! onto the ray `u = r·e^{iθ}`, where `F(u) = e^{−u|M|} / ∏(1 − c_j²u²)`, it is
//!
//! `|I| = 1 − 2θ/π − (2/π) ∫ Im F(u) d(ln r)`.
//!
//! For `π/4 < θ < π/2` every factor of `F` shrinks as `r` grows, however close the `c_j` are, and
//! the trapezoid rule converges exponentially. The error of `I` is below 1e-5.

use crate::math::kernel::{BLOCK, Line, math};
use crate::math::real;
use crate::math::simd::{Isa, Simd, dispatch, lanes};
use crate::runtime::infer::activation::sign;
use core::f32::consts::FRAC_1_PI;
use core::f64::consts::{FRAC_2_PI, PI};

/// θ/π, midway between its limits.
const TURN: f64 = 0.375;
const POINTS: usize = 64;
const FIRST: f64 = -3.6;
const STEP: f64 = 0.2;
/// Once `|F|²` is below this, the rest of the integral is too small to matter.
const SPENT: f32 = 1e-16;

struct Point {
    u: [f32; 2],
    u_squared: [f32; 2],
    weight: f32,
}

pub(super) struct Quadrature {
    points: [Point; POINTS],
}

impl Quadrature {
    pub(super) fn new() -> Self {
        let polar = |r: f64, turn: f64| [turn, turn - 0.5].map(|t| (r * real::cos(PI * t)) as f32);
        // With `ln r = x − e^{−x−1}`, few points are spent near `r = 0`, where little happens.
        let point = |index| {
            let x = FIRST + STEP * index as f64;
            let squeeze = real::exp(-x - 1.0);
            let (r, weight) = (real::exp(x - squeeze), FRAC_2_PI * STEP * (1.0 + squeeze));
            Point { u: polar(r, TURN), u_squared: polar(r * r, 2.0 * TURN), weight: weight as f32 }
        };
        Self { points: core::array::from_fn(point) }
    }

    /// `I` and `∂I/∂M` for each row, given a line of `squares` for each `c_j²`. It writes `∂I/∂c_j²`.
    pub(super) fn sign(
        &self,
        isa: Isa,
        mean: &[f32],
        squares: &[f32],
        gradients: &mut [f32],
    ) -> [Line; 2] {
        let (squares, gradients) = (squares.as_chunks().0, gradients.as_chunks_mut().0);
        let mut results = [[0.0; BLOCK]; 2];
        gradients.fill([0.0; BLOCK]);
        dispatch!(isa, |s| for row in (0..BLOCK).step_by(lanes(s)) {
            let [value, derivative] =
                self.integrate(s, s.load(&mean[row..]), row, squares, gradients);
            s.store(value, &mut results[0][row..]);
            s.store(derivative, &mut results[1][row..]);
        });
        results
    }

    #[inline(always)]
    fn integrate<S: Simd>(
        &self,
        s: S,
        mean: S::F32,
        row: usize,
        squares: &[Line],
        gradients: &mut [Line],
    ) -> [S::F32; 2] {
        let (zero, one, side) = (s.splat(0.0), s.splat(1.0), sign(s, mean));
        let mut variance = zero;
        for square in squares {
            variance = variance + s.load(&square[row..]);
        }
        // In this unit of length, the integrand falls off from about `r = 1`.
        let scale = s.abs(mean) + s.sqrt(variance);
        let is_certain = s.lt(scale, s.splat(1e-12));
        let unit = s.select(is_certain, zero, one / scale);
        let distance = s.abs(mean) * unit;
        let (mut value, mut density) = (s.splat((1.0 - 2.0 * TURN) as f32), zero);
        let mut is_live = s.select(is_certain, zero, one);
        for point in &self.points {
            let u = [s.splat(point.u[0]), s.splat(point.u[1])];
            let shrink = is_live * unit * unit;
            let u_squared =
                [s.splat(point.u_squared[0]) * shrink, s.splat(point.u_squared[1]) * shrink];
            let mut product = [one, zero];
            for square in squares {
                // Rounding `1 − c²u²` itself would err the same way for each of many equal `c`.
                let (change, square) = (times(s, product, u_squared), -s.load(&square[row..]));
                product = [
                    s.mul_add(square, change[0], product[0]),
                    s.mul_add(square, change[1], product[1]),
                ];
            }
            let f = over(s, decay(s, [u[0] * distance, u[1] * distance], is_live), product);
            let weighted = [f[0] * s.splat(point.weight), f[1] * s.splat(point.weight)];
            value = value - weighted[1];
            density = density + times(s, weighted, u)[1];
            let numerator = times(s, weighted, u_squared);
            for (square, derivative) in squares.iter().zip(&mut *gradients) {
                let term = over(s, numerator, factor(s, s.load(&square[row..]), u_squared))[1];
                s.store(s.mul_add(-side, term, s.load(&derivative[row..])), &mut derivative[row..]);
            }
            is_live = s.select(s.lt(norm(s, f), s.splat(SPENT)), zero, one);
            if s.sum(is_live) == 0.0 {
                break;
            }
        }
        [side * s.select(is_certain, one, s.min(one, s.max(zero, value))), density * unit]
    }
}

/// A real and an imaginary part.
type Complex<S> = [<S as Simd>::F32; 2];

/// `1 − c²u²`.
#[inline(always)]
fn factor<S: Simd>(s: S, square: S::F32, u_squared: Complex<S>) -> Complex<S> {
    [s.mul_add(-square, u_squared[0], s.splat(1.0)), -square * u_squared[1]]
}

/// `size · e^{−z}`.
#[inline(always)]
fn decay<S: Simd>(s: S, z: Complex<S>, size: S::F32) -> Complex<S> {
    // Adding 1.5 · 2²³ rounds to an integer.
    let (turns, rounder) = (z[1] * s.splat(0.5 * FRAC_1_PI), s.splat(12_582_912.0));
    let (sine, cosine) = math::sin_cos_pi(s, turns - ((turns + rounder) - rounder));
    let size = size * math::exp(s, -z[0]);
    [size * (s.splat(1.0) - s.splat(2.0) * sine * sine), size * s.splat(-2.0) * sine * cosine]
}

#[inline(always)]
fn norm<S: Simd>(s: S, z: Complex<S>) -> S::F32 {
    s.mul_add(z[0], z[0], z[1] * z[1])
}

#[inline(always)]
fn times<S: Simd>(s: S, a: Complex<S>, b: Complex<S>) -> Complex<S> {
    [s.mul_add(a[0], b[0], -a[1] * b[1]), s.mul_add(a[0], b[1], a[1] * b[0])]
}

#[inline(always)]
fn over<S: Simd>(s: S, a: Complex<S>, b: Complex<S>) -> Complex<S> {
    let (product, inverse) = (times(s, a, [b[0], -b[1]]), s.splat(1.0) / norm(s, b));
    [product[0] * inverse, product[1] * inverse]
}

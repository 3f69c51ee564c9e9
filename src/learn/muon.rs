//! Muon (Jordan et al., 2024): momentum whose singular values are made alike.

use super::Optimizer;
use crate::base::error::Result;
use crate::math::ShapeError;
use crate::math::kernel::{Addend, Strided, dot, elementwise, gemm, transpose};
use crate::math::real;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;

const MOMENTUM: f32 = 0.9;
/// Each Newton–Schulz iteration takes a singular value σ to aσ + bσ³ + cσ⁵.
const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
const ITERATIONS: usize = 4;
/// The root mean square of a step at rate 1. It is about Adam's, so the two can share a rate.
const STEP: f64 = 0.2;

/// The optimiser of one matrix. A few directions dominate a layer's gradient, and it gives the others
/// their turn, so a short run learns more than under Adam.
pub(crate) struct Muon {
    isa: Isa,
    shape: [usize; 2],
    momentum: Buffer,
    /// The step as it is refined, and room for the next version.
    steps: [Buffer; 2],
    squares: [Buffer; 2],
}

impl Muon {
    /// For a row-major matrix. Its work grows with the square of the shorter side.
    pub(crate) fn new(isa: Isa, shape @ [rows, columns]: [usize; 2]) -> Self {
        let [matrix, square] = [rows * columns, rows.min(columns).pow(2)].map(Buffer::zeros);
        let (steps, squares) = ([matrix.clone(), matrix.clone()], [square.clone(), square]);
        Self { isa, shape, momentum: matrix, steps, squares }
    }

    /// Takes the singular values of `steps[0]`, which are at most 1, to near 1.
    fn orthogonalise(&mut self) {
        let Self {
            isa, shape: [rows, columns], steps: [step, next], squares: [gram, factor], ..
        } = self;
        let (isa, short, long) = (*isa, *rows.min(columns), *rows.max(columns));
        // The iteration is on the tall one of the matrix and its transpose: X ← X·p(XᵀX).
        if rows < columns {
            transpose(isa, [short, long], step, long, next, short);
            core::mem::swap(step, next);
        }
        let product = |[m, k]: [usize; 2], left: Strided, right: &[f32], out: &mut [f32]| {
            gemm(isa, [m, short, k], left, right, short, out, short, Addend::Zero);
        };
        let [a, b, c] = POLYNOMIAL;
        for _ in 0..crate::learn::knob("NS", ITERATIONS as f32) as usize {
            product(
                [short, long],
                Strided { data: step, row_stride: 1, column_stride: short },
                step,
                gram,
            );
            product(
                [short; 2],
                Strided { data: gram, row_stride: short, column_stride: 1 },
                gram,
                factor,
            );
            elementwise!(isa, |s| (gram = gram) -> (square = factor) [s.splat(b) * gram + s.splat(c) * square]);
            factor.iter_mut().step_by(short + 1).for_each(|diagonal| *diagonal += a);
            product(
                [long, short],
                Strided { data: step, row_stride: short, column_stride: 1 },
                factor,
                next,
            );
            core::mem::swap(step, next);
        }
        if rows < columns {
            transpose(isa, [long, short], step, short, next, long);
            core::mem::swap(step, next);
        }
    }
}

impl Optimizer for Muon {
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) -> Result<()> {
        ShapeError::check_length("the gradient", gradient.len(), self.momentum.len())?;
        ShapeError::check_length("the list of parameters", parameters.len(), gradient.len())?;
        let (isa, step) = (self.isa, &mut self.steps[0]);
        let mom = MOMENTUM;
        elementwise!(isa, |s| (d = gradient) -> (momentum = self.momentum, _ = step) {
            let momentum = s.mul_add(momentum, s.splat(mom), d);
            // A dead unit's momentum would decay to subnormals, which are slow.
            let momentum = s.select(s.lt(s.abs(momentum), s.splat(1e-15)), s.splat(0.0), momentum);
            [momentum, s.mul_add(momentum, s.splat(mom), d)]
        });
        let shrink = 1.0 / (real::sqrt(dot(isa, step, step).into()) as f32 + 1e-12);
        elementwise!(isa, |s| () -> (value = step) [value * s.splat(shrink)]);
        self.orthogonalise();
        let size = -rate * (STEP * real::sqrt(self.shape[0].max(self.shape[1]) as f64)) as f32;
        elementwise!(isa, |s| (step = self.steps[0]) -> (value = parameters) [
            s.mul_add(step, s.splat(size), value)
        ]);
        Ok(())
    }
}

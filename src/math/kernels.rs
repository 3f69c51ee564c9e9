//! The kernels as callers see them, with every shape checked.

#[cfg(feature = "std")]
use super::kernel::tuning::PACKED;
use super::kernel::{self, Addend, Strided};
use super::matrix::{MatrixView, MatrixViewMut};
use super::shape::ShapeError;
use super::simd::{InstructionSet, Isa, skip_mut};
use core::fmt;

/// The SIMD kernels, on one instruction set that this processor has. Only a product of at least
/// 96 × 128 by 128 × 256 allocates, 300 KB for copies, and only with the `std` feature.
///
/// An elementary function works on a slice in place. Its stated error is relative, and holds on
/// every instruction set wherever the result is a normal `f32`. NaN gives NaN.
///
/// ```
/// use certinet::math::Kernels;
///
/// let mut values = [0.0, 1.959_964];
/// Kernels::best().normal_cdf(&mut values);
/// assert!(values[0] == 0.5 && (values[1] - 0.975).abs() < 1e-6);
/// ```
#[derive(Clone, Copy)]
pub struct Kernels(pub(crate) Isa);

/// A factor of [`Kernels::gemm`]. A [`MatrixView`] or a reference to a tensor converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Factor<'a>(MatrixView<'a>);

impl Factor<'_> {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.0.shape
    }
}

impl<'a> From<MatrixView<'a>> for Factor<'a> {
    fn from(matrix: MatrixView<'a>) -> Self {
        Self(matrix)
    }
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(self, values: &mut [f32]) {
            kernel::$name(self.0, values);
        }
    )*};
}

impl Kernels {
    /// On the fastest instruction set. Without the `std` feature, the fastest of the build's target.
    pub fn best() -> Self {
        Self(Isa::best())
    }

    /// On these instructions, if they are available.
    pub fn new(instructions: InstructionSet) -> Option<Self> {
        Isa::new(instructions).map(Self)
    }

    /// The instruction set in use.
    pub fn instruction_set(self) -> InstructionSet {
        self.0.name()
    }

    functions! {
        /// erf x = (2/√π) ∫₀ˣ exp(−t²) dt, within 5e-7. It is odd, and never outside [−1, 1].
        erf,
        /// 1 − erf x, within 6e-7 all along the tail. It is 0 past 9.194.
        erfc,
        /// Φ(x) = erfc(−x/√2)/2, the standard normal distribution function, within 1e-6 + 1e-7·x².
        normal_cdf,
        /// φ(x) = exp(−x²/2)/√(2π), the standard normal density, within 4e-7 + 4e-8·x².
        normal_density,
        /// eˣ, within 1.5e-7. A result too small to be a normal `f32` is 0.
        exp,
        /// The natural logarithm, within 2.5e-7: −∞ at 0, and NaN below.
        ln,
        /// 1/(1 + e⁻ˣ), within 3e-7.
        sigmoid,
        /// The hyperbolic tangent, within 5e-7.
        tanh,
        /// exp(xᵢ)/Σⱼ exp(xⱼ), over the whole slice. No finite logit is too large.
        softmax,
    }

    /// Σ aᵢ·bᵢ.
    pub fn dot(self, a: &[f32], b: &[f32]) -> Result<f32, ShapeError> {
        ShapeError::check_length("the second vector", b.len(), a.len())?;
        Ok(kernel::dot(self.0, a, b))
    }

    /// The matrix product C = `addend` + A·B, where A is m×k, B is k×n and C is m×n.
    ///
    /// A may have any strides at no cost. B is fastest if the elements of its rows are adjacent. A
    /// zero in A may be skipped, so it need not carry a NaN or an infinity from B to C.
    ///
    /// ```
    /// use certinet::math::{Addend, Kernels, MatrixView, MatrixViewMut};
    ///
    /// let (a, mut c) = (MatrixView::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?, [0.0; 4]);
    /// let kernels = Kernels::best();
    /// kernels.gemm(a, a.transposed(), MatrixViewMut::new(&mut c, [2, 2])?, Addend::Zero)?;
    /// assert_eq!(c, [14.0, 32.0, 32.0, 77.0]);
    ///
    /// let error = kernels.gemm(a, a, MatrixViewMut::new(&mut c, [2, 2])?, Addend::Zero).unwrap_err();
    /// assert_eq!(error.to_string(), "the right factor is 2×3, where 3×3 is needed");
    /// # Ok::<(), certinet::math::ShapeError>(())
    /// ```
    pub fn gemm<'a, 'b, 'c>(
        self,
        a: impl Into<Factor<'a>>,
        b: impl Into<Factor<'b>>,
        c: impl Into<MatrixViewMut<'c>>,
        addend: Addend<'_>,
    ) -> Result<(), ShapeError> {
        self.multiply(a.into().0, b.into().0, c.into(), addend)
    }

    fn multiply(
        self,
        a: MatrixView,
        b: MatrixView,
        c: MatrixViewMut,
        addend: Addend,
    ) -> Result<(), ShapeError> {
        let ([m, k], [_, n]) = (a.shape, b.shape);
        ShapeError::check_matrix("the right factor", b.shape, [k, n])?;
        ShapeError::check_matrix("the output", c.shape, [m, n])?;
        if let Addend::Bias(bias) = addend {
            ShapeError::check_length("the bias", bias.len(), m)?;
        }
        if m == 0 || n == 0 {
            return Ok(());
        } else if b.strides[1] == 1 || k == 0 {
            kernel::gemm(
                self.0,
                [m, n, k],
                strided(a),
                b.values,
                b.strides[0],
                c.values,
                c.row_stride,
                addend,
            );
        } else {
            // A wide panel repays the heap only if many rows of A pass by it.
            #[cfg(feature = "std")]
            if m >= 2 * PACKED[0] && n >= PACKED[1] {
                let [_, width, depth] = PACKED;
                let panel = &mut alloc::vec![0.0; depth * width];
                self.multiply_through_copies([a, b], c, addend, (panel, width));
                return Ok(());
            }
            const DEPTH: usize = 128;
            let panel = &mut [0.0; DEPTH * kernel::BLOCK];
            self.multiply_through_copies([a, b], c, addend, (panel, kernel::BLOCK));
        }
        Ok(())
    }

    /// The kernel needs the rows of B in one piece, so B goes by in panels that are copied to the stack.
    #[inline(never)]
    fn multiply_through_copies(
        self,
        [a, b]: [MatrixView; 2],
        c: MatrixViewMut,
        addend: Addend,
        (panel, widest): (&mut [f32], usize),
    ) {
        let ([m, k], [_, n], deepest) = (a.shape, b.shape, panel.len() / widest);
        for front in (0..k.div_ceil(deepest)).map(|index| index * deepest) {
            for left in (0..n.div_ceil(widest)).map(|index| index * widest) {
                let shape @ [depth, width] = [deepest.min(k - front), widest.min(n - left)];
                let Some((a, b)) = a.part([0, front], [m, depth]).zip(b.part([front, left], shape))
                else {
                    return super::platform::wrong_shape(c.values);
                };
                self.copy(b, MatrixViewMut { values: panel, shape, row_stride: widest });
                let (out, addend) =
                    (skip_mut(c.values, left), if front == 0 { addend } else { Addend::Output });
                kernel::gemm(
                    self.0,
                    [m, width, depth],
                    strided(a),
                    panel,
                    widest,
                    out,
                    c.row_stride,
                    addend,
                );
            }
        }
    }

    /// Writes the transpose of `from` to `to`.
    pub fn transpose<'a, 'b>(
        self,
        from: impl Into<MatrixView<'a>>,
        to: impl Into<MatrixViewMut<'b>>,
    ) -> Result<(), ShapeError> {
        let (transposed, to) = (from.into().transposed(), to.into());
        ShapeError::check_matrix("the output", to.shape, transposed.shape)?;
        self.copy(transposed, to);
        Ok(())
    }

    /// Copies between matrices of one shape.
    pub(super) fn copy(self, from: MatrixView, mut to: MatrixViewMut) {
        let MatrixView { values, shape: [rows, columns], strides: [down, across] } = from;
        if rows == 0 || columns == 0 {
            return;
        } else if down == 1 {
            return kernel::transpose(
                self.0,
                [columns, rows],
                values,
                across,
                to.values,
                to.row_stride,
            );
        }
        for (i, row) in to.rows_mut().enumerate() {
            for (j, element) in row.iter_mut().enumerate() {
                *element = from.get(i, j).unwrap_or(f32::NAN);
            }
        }
    }

    /// Runs `rounds` rounds of multiply-adds on registers alone, and returns how many floating-point
    /// operations that was. Timed, it gives the peak rate that [`gemm`](Self::gemm) is judged against.
    #[doc(hidden)]
    pub fn run_at_peak(self, rounds: u32) -> u64 {
        kernel::run_at_peak(self.0, rounds)
    }
}

fn strided(matrix: MatrixView<'_>) -> Strided<'_> {
    Strided { data: matrix.values, row_stride: matrix.strides[0], column_stride: matrix.strides[1] }
}

impl Default for Kernels {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernels").field(&self.instruction_set()).finish()
    }
}

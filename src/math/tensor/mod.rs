//! Arrays that own their values.

mod buffer;

pub(crate) use buffer::Buffer;

use super::kernel::Addend;
use super::kernels::{Factor, Kernels};
use super::matrix::{MatrixView, MatrixViewMut};
use super::shape::ShapeError;
use alloc::boxed::Box;
use core::fmt;
use core::ops::{Deref, DerefMut};

/// An array of `f32` with any number of axes, the last varying fastest.
///
/// It dereferences to its values, which start on a cache line, so it goes wherever a slice does. As
/// a matrix it has a row for each place along its first axis, and the other axes make the columns.
///
/// ```
/// use certinet::math::{Generator, Kernels, Tensor};
///
/// let inputs = Tensor::new([2, 3], &[1.0, 0.0, 2.0, 0.0, 1.0, -1.0])?;
/// let mut weights = Tensor::zeros([4, 3]);
/// Generator::new(7).normal(&mut weights);
///
/// let mut outputs = Tensor::product(&inputs, weights.matrix().transposed())?;
/// outputs.rows_mut().for_each(|row| Kernels::best().softmax(row));
/// assert_eq!(outputs.shape(), [2, 4]);
/// assert!((outputs.iter().sum::<f32>() - 2.0).abs() < 1e-6);
/// # Ok::<(), certinet::math::ShapeError>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    values: Buffer,
    shape: Box<[usize]>,
}

impl Tensor {
    /// A copy of `values`, which must be as many as the shape has.
    pub fn new(shape: impl AsRef<[usize]>, values: &[f32]) -> Result<Self, ShapeError> {
        let shape = shape.as_ref();
        ShapeError::check_length("the slice", values.len(), len_of(shape)?)?;
        Ok(Self { values: Buffer::copy_of(values), shape: shape.into() })
    }

    /// All zeros.
    ///
    /// # Panics
    ///
    /// As a `Vec` does, if no memory could hold so many values.
    pub fn zeros(shape: impl AsRef<[usize]>) -> Self {
        let shape = shape.as_ref();
        let len = len_of(shape).expect("a tensor must fit in memory");
        Self { values: Buffer::zeros(len), shape: shape.into() }
    }

    /// The matrix product A·B, on the fastest instruction set.
    /// [`Kernels::gemm`] writes into an existing matrix.
    pub fn product<'a, 'b>(
        a: impl Into<Factor<'a>>,
        b: impl Into<Factor<'b>>,
    ) -> Result<Self, ShapeError> {
        let (a, b) = (a.into(), b.into());
        let ([m, k], [_, n]) = (a.shape(), b.shape());
        ShapeError::check_matrix("the right factor", b.shape(), [k, n])?;
        len_of(&[m, n])?;
        let mut product = Self::zeros([m, n]);
        Kernels::best().gemm(a, b, &mut product, Addend::Zero)?;
        Ok(product)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The same values under another shape that has as many.
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Result<Self, ShapeError> {
        let shape = shape.as_ref();
        ShapeError::check_length("the tensor", self.len(), len_of(shape)?)?;
        Ok(Self { shape: shape.into(), ..self })
    }

    /// The tensor as a matrix.
    pub fn matrix(&self) -> MatrixView<'_> {
        let shape = self.matrix_shape();
        MatrixView { values: &self.values, shape, strides: [shape[1], 1] }
    }

    /// The tensor as a matrix to write.
    pub fn matrix_mut(&mut self) -> MatrixViewMut<'_> {
        let shape = self.matrix_shape();
        MatrixViewMut { values: &mut self.values, shape, row_stride: shape[1] }
    }

    /// The rows of that matrix. A tensor without values gives none.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.matrix_shape()[1].max(1))
    }

    /// The same rows, to write.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        let columns = self.matrix_shape()[1].max(1);
        self.values.chunks_exact_mut(columns)
    }

    fn matrix_shape(&self) -> [usize; 2] {
        self.shape.split_first().map_or([1, 1], |(&rows, rest)| [rows, rest.iter().product()])
    }
}

/// The number of values. An empty axis does not excuse the others, whose product is a row's length.
fn len_of(shape: &[usize]) -> Result<usize, ShapeError> {
    const MOST: usize = isize::MAX as usize / 8;
    let room = shape.iter().try_fold(1_usize, |len, &axis| len.checked_mul(axis.max(1)));
    let room = room.filter(|&room| room <= MOST).ok_or(ShapeError::TooLarge)?;
    Ok(if shape.contains(&0) { 0 } else { room })
}

impl Deref for Tensor {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values
    }
}

impl DerefMut for Tensor {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self[..] == other[..]
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tensor").field("shape", &self.shape).field("values", &&self[..]).finish()
    }
}

/// A copy of the matrix.
impl From<MatrixView<'_>> for Tensor {
    fn from(matrix: MatrixView<'_>) -> Self {
        let mut tensor = Self::zeros(matrix.shape());
        Kernels::best().copy(matrix, tensor.matrix_mut());
        tensor
    }
}

impl<'a> From<&'a Tensor> for MatrixView<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.matrix()
    }
}

impl<'a> From<&'a Tensor> for Factor<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.matrix().into()
    }
}

impl<'a> From<&'a mut Tensor> for MatrixViewMut<'a> {
    fn from(tensor: &'a mut Tensor) -> Self {
        tensor.matrix_mut()
    }
}

//! Matrices that borrow their values.

use super::shape::ShapeError;

/// A matrix to read, in a borrowed slice: element (i, j) is at `i·strides[0] + j·strides[1]`.
///
/// ```
/// use certinet::math::MatrixView;
///
/// let matrix = MatrixView::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
/// assert_eq!(matrix.get(1, 0), Some(4.0));
/// assert_eq!(matrix.transposed().shape(), [3, 2]);
///
/// // The same row three times over.
/// let repeated = MatrixView::strided(&[1.0, 2.0], [3, 2], [0, 1])?;
/// assert_eq!(repeated.get(2, 1), Some(2.0));
/// # Ok::<(), certinet::math::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a> {
    pub(super) values: &'a [f32],
    pub(super) shape: [usize; 2],
    pub(super) strides: [usize; 2],
}

/// A matrix to write, in a borrowed slice. The elements of a row are adjacent.
///
/// ```
/// use certinet::math::MatrixViewMut;
///
/// // The left half of a 2×4 matrix.
/// let mut values = [0.0; 8];
/// let mut half = MatrixViewMut::strided(&mut values, [2, 2], 4)?;
/// half.rows_mut().for_each(|row| row.fill(1.0));
/// assert_eq!(values, [1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), certinet::math::ShapeError>(())
/// ```
#[derive(Debug)]
pub struct MatrixViewMut<'a> {
    pub(super) values: &'a mut [f32],
    pub(super) shape: [usize; 2],
    pub(super) row_stride: usize,
}

impl<'a> MatrixView<'a> {
    /// All of `values`, row after row, as a matrix of `[rows, columns]`.
    pub fn new(values: &'a [f32], shape: [usize; 2]) -> Result<Self, ShapeError> {
        let len = shape[0].checked_mul(shape[1]).ok_or(ShapeError::TooLarge)?;
        ShapeError::check_length("the slice", values.len(), len)?;
        Ok(Self { values, shape, strides: [shape[1], 1] })
    }

    /// A matrix with any distances from one row, and from one column, to the next.
    pub fn strided(
        values: &'a [f32],
        shape: [usize; 2],
        strides: [usize; 2],
    ) -> Result<Self, ShapeError> {
        let (expected, found) = (extent(shape, strides).ok_or(ShapeError::TooLarge)?, values.len());
        if found < expected {
            return Err(ShapeError::Length { operand: "the slice", expected, found });
        }
        Ok(Self { values, shape, strides })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The same elements, with rows as columns. Nothing is copied.
    #[must_use]
    pub fn transposed(self) -> Self {
        let Self { values, shape: [rows, columns], strides: [down, across] } = self;
        Self { values, shape: [columns, rows], strides: [across, down] }
    }

    /// One element, or `None` outside the matrix.
    pub fn get(&self, row: usize, column: usize) -> Option<f32> {
        if row >= self.shape[0] || column >= self.shape[1] {
            return None;
        }
        self.values.get(row * self.strides[0] + column * self.strides[1]).copied()
    }

    /// The part of this shape whose top left corner is element `[top, left]`, if it is all inside.
    pub fn part(self, [top, left]: [usize; 2], shape: [usize; 2]) -> Option<Self> {
        if shape[0] > self.shape[0].checked_sub(top)?
            || shape[1] > self.shape[1].checked_sub(left)?
        {
            return None;
        }
        let start =
            if shape.contains(&0) { 0 } else { top * self.strides[0] + left * self.strides[1] };
        Some(Self { values: self.values.get(start..)?, shape, ..self })
    }
}

impl<'a> MatrixViewMut<'a> {
    /// All of `values`, row after row, as a matrix of `[rows, columns]`.
    pub fn new(values: &'a mut [f32], shape: [usize; 2]) -> Result<Self, ShapeError> {
        MatrixView::new(values, shape)?;
        Ok(Self { values, shape, row_stride: shape[1] })
    }

    /// A matrix whose rows start `row_stride` values apart. What lies between them is left alone.
    pub fn strided(
        values: &'a mut [f32],
        shape: [usize; 2],
        row_stride: usize,
    ) -> Result<Self, ShapeError> {
        if row_stride < shape[1] {
            return Err(ShapeError::Overlap);
        }
        MatrixView::strided(values, shape, [row_stride, 1])?;
        Ok(Self { values, shape, row_stride })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The same matrix, to read.
    pub fn view(&self) -> MatrixView<'_> {
        MatrixView { values: self.values, shape: self.shape, strides: [self.row_stride, 1] }
    }

    /// The rows, from the top. A matrix without columns gives none.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let [rows, columns] = self.shape;
        let rows = self.values.chunks_mut(self.row_stride.max(1)).take(if columns == 0 {
            0
        } else {
            rows
        });
        rows.filter_map(move |row| row.get_mut(..columns))
    }
}

impl<'a> From<&'a mut MatrixViewMut<'_>> for MatrixViewMut<'a> {
    fn from(matrix: &'a mut MatrixViewMut<'_>) -> Self {
        Self { values: matrix.values, shape: matrix.shape, row_stride: matrix.row_stride }
    }
}

/// How many values a matrix spans, up to its last element.
fn extent([rows, columns]: [usize; 2], [down, across]: [usize; 2]) -> Option<usize> {
    let (Some(last_row), Some(last_column)) = (rows.checked_sub(1), columns.checked_sub(1)) else {
        return Some(0);
    };
    last_row.checked_mul(down)?.checked_add(last_column.checked_mul(across)?)?.checked_add(1)
}

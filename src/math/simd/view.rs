//! Matrices whose extent is checked against their slice once.
//!
//! Accesses still compare their indices with the shape, but in a loop over that shape the compiler
//! drops the comparison, which it cannot do for `data[i * stride + j]`.

use core::ops::Range;

/// A strided matrix in `data`, a slice that holds every element of it.
#[derive(Clone, Copy)]
pub struct Matrix<D> {
    // Invariant: for i < rows and j < columns, i * strides[0] + j * strides[1] < data.len().
    data: D,
    rows: usize,
    columns: usize,
    strides: [usize; 2],
}

/// A matrix to read.
pub type View<'a> = Matrix<&'a [f32]>;

/// A matrix to write.
pub type ViewMut<'a> = Matrix<&'a mut [f32]>;

impl<D: AsRef<[f32]>> Matrix<D> {
    /// `None` if the matrix reaches past the end of `data`.
    #[inline(always)]
    pub fn new(data: D, [rows, columns]: [usize; 2], strides: [usize; 2]) -> Option<Self> {
        let fits = rows == 0 || columns == 0 || {
            let last_row = (rows - 1).checked_mul(strides[0])?;
            last_row.checked_add((columns - 1).checked_mul(strides[1])?)? < data.as_ref().len()
        };
        fits.then_some(Self { data, rows, columns, strides })
    }

    /// The numbers of rows and of columns.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// Whether the elements of a row are adjacent.
    #[inline(always)]
    pub fn is_row_major(&self) -> bool {
        self.strides[1] == 1
    }

    /// The same elements, with rows as columns.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { data, rows, columns, strides: [down, across] } = self;
        Self { data, rows: columns, columns: rows, strides: [across, down] }
    }

    /// Where a part starts, which is at most `data.len()`; `None` if it is not all inside.
    #[inline(always)]
    fn corner(&self, [top, left]: [usize; 2], [rows, columns]: [usize; 2]) -> Option<usize> {
        if rows > self.rows.checked_sub(top)? || columns > self.columns.checked_sub(left)? {
            return None;
        }
        Some(if rows == 0 || columns == 0 {
            0
        } else {
            top * self.strides[0] + left * self.strides[1]
        })
    }

    /// A range inside `data`, which is empty outside the matrix or if that is not row-major.
    #[inline(always)]
    fn row_range(&self, row: usize) -> Range<usize> {
        if row >= self.rows || self.columns == 0 || !self.is_row_major() {
            return 0..0;
        }
        row * self.strides[0]..row * self.strides[0] + self.columns
    }
}

impl<'a> View<'a> {
    /// The part with the given top left corner and shape; `None` if it is not all inside.
    #[inline(always)]
    pub fn part(self, corner: [usize; 2], shape @ [rows, columns]: [usize; 2]) -> Option<Self> {
        let start = self.corner(corner, shape)?;
        // SAFETY: `corner` is never past the end. The part's elements are ours, so the invariant holds.
        Some(Self { data: unsafe { self.data.get_unchecked(start..) }, rows, columns, ..self })
    }

    /// One element; zero outside the matrix.
    #[inline(always)]
    pub fn get(self, row: usize, column: usize) -> f32 {
        if row >= self.rows || column >= self.columns {
            return 0.0;
        }
        // SAFETY: the invariant, for indices just checked.
        unsafe { *self.data.get_unchecked(row * self.strides[0] + column * self.strides[1]) }
    }

    /// One row; empty outside the matrix, or if that is not row-major.
    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [f32] {
        // SAFETY: `row_range` is inside `data`.
        unsafe { self.data.get_unchecked(self.row_range(row)) }
    }
}

impl ViewMut<'_> {
    /// As [`View::part`].
    #[inline(always)]
    pub fn part_mut(
        &mut self,
        corner: [usize; 2],
        shape @ [rows, columns]: [usize; 2],
    ) -> Option<ViewMut<'_>> {
        let start = self.corner(corner, shape)?;
        // SAFETY: `corner` is never past the end. The part's elements are ours, so the invariant holds.
        let data = unsafe { self.data.get_unchecked_mut(start..) };
        Some(Matrix { data, rows, columns, strides: self.strides })
    }

    /// As [`View::row`].
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let range = self.row_range(row);
        // SAFETY: `row_range` is inside `data`.
        unsafe { self.data.get_unchecked_mut(range) }
    }
}

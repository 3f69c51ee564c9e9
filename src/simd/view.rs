//! A matrix whose extent is checked against its slice once.

/// A strided matrix, every element of which is known to lie inside its slice.
///
/// Reads still compare their indices with the shape, but in a loop over that shape the compiler
/// drops the comparison, which it cannot do for `data[i * stride + j]`.
#[derive(Clone, Copy)]
pub struct View<'a> {
    // Invariant: for i < rows and j < columns, i * row_stride + j * column_stride < data.len().
    data: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> View<'a> {
    /// `None` if the matrix reaches past the end of `data`.
    #[inline(always)]
    pub fn new(
        data: &'a [f32],
        [rows, columns]: [usize; 2],
        [row_stride, column_stride]: [usize; 2],
    ) -> Option<Self> {
        let fits = rows == 0 || columns == 0 || {
            let last_row = (rows - 1).checked_mul(row_stride)?;
            last_row.checked_add((columns - 1).checked_mul(column_stride)?)? < data.len()
        };
        fits.then_some(Self { data, rows, columns, row_stride, column_stride })
    }

    /// The numbers of rows and of columns.
    #[inline(always)]
    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The part with the given top left corner and shape; `None` if it is not all inside.
    #[inline(always)]
    pub fn part(self, [top, left]: [usize; 2], [rows, columns]: [usize; 2]) -> Option<Self> {
        if rows > self.rows.checked_sub(top)? || columns > self.columns.checked_sub(left)? {
            return None;
        }
        let data = if rows == 0 || columns == 0 {
            &[]
        } else {
            // SAFETY: the part has an element, so its corner is one of `self`, and inside `data`.
            unsafe { self.data.get_unchecked(top * self.row_stride + left * self.column_stride..) }
        };
        Some(Self { data, rows, columns, ..self })
    }

    /// One element; zero outside the matrix.
    #[inline(always)]
    pub fn get(self, row: usize, column: usize) -> f32 {
        if row >= self.rows || column >= self.columns {
            return 0.0;
        }
        // SAFETY: the invariant, for indices just checked.
        unsafe { *self.data.get_unchecked(row * self.row_stride + column * self.column_stride) }
    }

    /// One row; empty outside the matrix, or if a row's elements are not adjacent.
    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [f32] {
        if row >= self.rows || self.columns == 0 || self.column_stride != 1 {
            return &[];
        }
        let start = row * self.row_stride;
        // SAFETY: by the invariant, the row's last element, `start + columns - 1`, is inside `data`.
        unsafe { self.data.get_unchecked(start..start + self.columns) }
    }
}

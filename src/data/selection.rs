//! A window on some of a data set's rows, through which no other row can be read.

use super::values::Cells;
use super::{Dataset, Layout};
use crate::base::error::Result;
use crate::runtime::preprocess::{Field, Preprocess};
use alloc::vec::Vec;
use core::ops::Range;

/// Some rows of a data set, numbered from 0 in the order in which they were chosen.
///
/// The fields are private to this file, and no method returns the data set or a row's position in
/// it. Code that is given a selection therefore learns nothing of the other rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection<'d> {
    dataset: &'d Dataset,
    indices: &'d [u32],
}

impl<'d> Selection<'d> {
    /// `indices` must keep the rows of each group next to each other.
    pub(crate) fn new(dataset: &'d Dataset, indices: &'d [u32]) -> Self {
        Self { dataset, indices }
    }

    pub(crate) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        Self { indices: &self.indices[rows], ..*self }
    }

    pub(crate) fn layout(&self) -> &'d Layout {
        self.dataset.layout()
    }

    pub(crate) fn has_byte_images(&self) -> bool {
        self.dataset.has_byte_images()
    }

    /// A row's pixels, if the rows are images of bytes.
    pub(crate) fn bytes(&self, row: usize) -> Option<&'d [u8]> {
        self.dataset.bytes(self.indices[row] as usize)
    }

    /// One column's value in each row.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = Field<'d>> + use<'d> {
        let dataset = self.dataset;
        self.indices.iter().map(move |&row| dataset.field(row as usize, column))
    }

    /// Every value, row after row.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field<'d>> + use<'d> {
        let dataset = self.dataset;
        let of_row =
            move |&row| (0..dataset.inputs()).map(move |at| dataset.field(row as usize, at));
        self.indices.iter().flat_map(of_row)
    }

    pub(crate) fn targets(&self) -> impl Iterator<Item = Field<'d>> + use<'d> {
        let dataset = self.dataset;
        self.indices.iter().map(move |&row| dataset.target(row as usize))
    }

    /// Each row's subgroup, if the rows have any.
    pub(crate) fn subgroups(&self) -> impl Iterator<Item = u32> + use<'d> {
        let dataset = self.dataset;
        self.indices.iter().filter_map(move |&row| dataset.subgroup(row as usize))
    }

    /// The rows of each unit: of each group, or else each row alone.
    pub(crate) fn unit_spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.dataset.unit_spans(self.indices)
    }

    /// Writes `preprocess.width()` features for each row.
    pub(crate) fn preprocess(&self, preprocess: &Preprocess, features: &mut [f32]) -> Result<()> {
        let (mut fields, mut scratch) = (Vec::new(), alloc::vec![0.0; preprocess.scratch_len()]);
        let mut rows = self.indices.iter().zip(features.chunks_exact_mut(preprocess.width()));
        rows.try_for_each(|(&row, features)| {
            preprocess
                .apply(self.dataset.row(row as usize, &mut fields), features, &mut scratch)
                .map_err(|error| self.dataset.explain(row as usize, error))
        })
    }

    /// A copy of these rows alone, for a small selection that must be predicted.
    pub(crate) fn to_dataset(self) -> Result<Dataset> {
        self.dataset.select(&self.indices.iter().map(|&row| row as usize).collect::<Vec<_>>())
    }
}

impl Dataset {
    /// A row's pixels, if the rows are images of bytes.
    pub(crate) fn bytes(&self, row: usize) -> Option<&[u8]> {
        let Cells::Bytes(bytes) = &self.values else { return None };
        self.image_shape().map(|_| &bytes[row * self.inputs()..][..self.inputs()])
    }

    /// Images are stored as bytes only if their source declares that type, whatever they hold.
    pub(crate) fn has_byte_images(&self) -> bool {
        self.image_shape().is_some() && matches!(self.values, Cells::Bytes(_))
    }

    /// Where each unit lies in a list of rows that keeps every group together, as a split does.
    pub(crate) fn unit_spans(&self, rows: &[u32]) -> impl Iterator<Item = Range<usize>> {
        let group = |row: &u32| self.group(*row as usize);
        let units = rows.chunk_by(move |a, b| group(a).is_some() && group(a) == group(b));
        units.scan(0, |end, unit| Some(core::mem::replace(end, *end + unit.len())..*end))
    }
}

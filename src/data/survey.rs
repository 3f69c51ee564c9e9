//! Small tools for the checks that look over a whole data set.

use super::Dataset;
use crate::runtime::preprocess::Preprocess;
use alloc::vec::Vec;

/// The columns that a model reads. Unless the rows are a table's, those are all their values.
pub(super) fn used_columns(data: &Dataset, preprocess: &Preprocess) -> Vec<usize> {
    if preprocess.columns().next().is_none() {
        return (0..data.inputs()).collect();
    }
    let columns = preprocess.columns().enumerate();
    columns.filter(|(_, column)| !column.reading().is_skipped()).map(|(at, _)| at).collect()
}

/// At most `most` evenly spaced positions below `len`.
pub(super) fn spaced(len: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let count = len.min(most) as u64;
    (0..count).map(move |at| (at * len as u64 / count) as usize)
}

/// The value that about `share` of the `sorted` ones lie below. There must be one.
pub(super) fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((sorted.len() - 1) as f64 * share + 0.5) as usize]
}

/// How often each distinct value occurs.
pub(super) fn multiplicities<T: PartialEq>(sorted: &[T]) -> impl Iterator<Item = usize> {
    sorted.chunk_by(T::eq).map(<[T]>::len)
}

/// A row's digest, its unit and its position, which sort in that order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowDigest<D> {
    pub digest: D,
    pub unit: u32,
    pub row: u32,
}

impl<D: Ord> RowDigest<D> {
    /// `digests` has one for each row.
    pub(super) fn sorted(data: &Dataset, digests: impl IntoIterator<Item = D>) -> Vec<Self> {
        let entry =
            |(row, digest)| Self { digest, unit: data.group(row as usize).unwrap_or(row), row };
        let mut all: Vec<_> = (0_u32..).zip(digests).map(entry).collect();
        all.sort_unstable();
        all
    }
}

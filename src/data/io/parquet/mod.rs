//! Parquet files, and folders of them, as pandas, Polars and Spark write them.

mod column;
mod file;
mod pages;
mod shared_file;

use super::collector::{Collector, RawValue};
use super::folder;
use super::input::{Input, guarded, name_of};
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::rows::Rows;
use super::source::Source;
use crate::base::error::{Result, bail};
use crate::data::layout::Header;
use crate::data::{Dataset, listed};
use crate::math::compute::Compute;
use column::ColumnDecoder;
use file::ParquetFile;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::vec::Vec;

/// About this many cells are decoded at a time, so that they are still in cache for their rows.
const BATCH_CELLS: usize = 1 << 17;

pub(super) struct ParquetRows {
    source: Source,
    plan: ColumnPlan,
    compute: Compute,
    file: ParquetFile,
    /// The folder, and its files that are still to come.
    later: (PathBuf, std::vec::IntoIter<PathBuf>),
    next_row_group: usize,
    /// One for each column of the current row group that is used and is no partition.
    decoders: Vec<Option<ColumnDecoder>>,
    /// The rows that are left in that group.
    left: usize,
    rows_read: u64,
}

impl ParquetRows {
    /// Opens a file or a folder.
    pub(super) fn open(path: &Path, options: &Options, purpose: ReadingFor) -> Result<Self> {
        let mut parts =
            if path.is_dir() { folder::parquet_parts(path)? } else { std::vec![path.into()] }
                .into_iter();
        let Some(first) = parts.next() else {
            bail!(Data, "{} has no Parquet files", name_of(path))
        };
        let source = Source::new(name_of(path), std::io::empty()).0;
        let file = ParquetFile::open(path, &first, &source)?;
        Self::new(source, file, (path.into(), parts), options, purpose)
    }

    pub(super) fn in_memory(
        input: Input<'_>,
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let (source, bytes) = input.into_bytes()?;
        let file = ParquetFile::in_memory(&source.name, bytes)?;
        Self::new(source, file, Default::default(), options, purpose)
    }

    fn new(
        source: Source,
        file: ParquetFile,
        later: (PathBuf, std::vec::IntoIter<PathBuf>),
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let header = Header::named(file.names.clone());
        let plan = ColumnPlan::new(&source.name, header, &file.unnamed_index(), options, purpose)?;
        if purpose != ReadingFor::Stream {
            // A row takes at least a byte for each input, and eight for its number.
            source.afford(file.rows().saturating_mul(plan.inputs.len() + 8))?;
        }
        let compute = options.compute.clone().unwrap_or_default();
        Ok(Self {
            source,
            plan,
            compute,
            file,
            later,
            next_row_group: 0,
            decoders: Vec::new(),
            left: 0,
            rows_read: 0,
        })
    }

    /// Moves on to a row group that has rows left; false if there is none.
    fn find_rows(&mut self) -> Result<bool> {
        while self.left == 0 {
            if self.next_row_group < self.file.metadata.num_row_groups() {
                let (file, group) = (&self.file, self.next_row_group);
                (self.decoders, self.left) =
                    guarded(&file.name, || file.row_group(group, &self.plan, &self.source))?;
                self.next_row_group += 1;
                continue;
            }
            let Some(path) = self.later.1.next() else { return Ok(false) };
            let file = ParquetFile::open(&self.later.0, &path, &self.source)?;
            if file.names != self.file.names {
                let (found, wanted) = (listed(&file.names), listed(&self.file.names));
                bail!(
                    Data,
                    "{} has the columns {found}, but {} has {wanted}",
                    file.name,
                    self.file.name
                );
            }
            (self.file, self.next_row_group) = (file, 0);
        }
        Ok(true)
    }

    /// Decodes the next `count` rows of the row group, each column on any thread.
    fn decode(&mut self, count: usize) {
        let (plan, name, first) = (&self.plan, &self.file.name, self.rows_read + 1);
        let workers = self.compute.threads().min(self.decoders.len());
        let queue = Mutex::new(self.decoders.iter_mut().flatten());
        let next = || queue.lock().ok()?.next();
        let work = || {
            while let Some(decoder) = next() {
                decoder.fault = guarded(name, || decoder.decode(count, plan, name, first)).err();
            }
        };
        self.compute.share(workers, work, || ());
    }
}

impl Rows for ParquetRows {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let plan = self.plan.clone();
        let mut rows = Collector::new(&plan);
        while rows.len() < count && self.find_rows()? {
            let batch = (BATCH_CELLS / self.decoders.len())
                .clamp(64, 1 << 14)
                .min(self.left)
                .min(count - rows.len());
            self.decode(batch);
            for decoder in self.decoders.iter_mut().flatten() {
                decoder.fault.take().map_or(Ok(()), Err)?;
                rows.texts.absorb(&mut decoder.texts, decoder.cells.iter_mut());
            }
            let cells: Vec<&[_]> = self
                .decoders
                .iter()
                .map(|decoder| decoder.as_ref().map_or(&[][..], |decoder| &decoder.cells))
                .collect();
            let value = |row: usize, column: usize| match &self.decoders[column] {
                Some(decoder) => decoder.value(row),
                None => self
                    .file
                    .partition(column)
                    .map_or(RawValue::Missing, |text| RawValue::Text(text.into())),
            };
            let first = self.rows_read + 1;
            rows.push_columns(first..first + batch as u64, &cells, value)?;
            self.rows_read += batch as u64;
            self.left -= batch;
            self.source.afford(rows.bytes())?;
        }
        rows.finish()
    }
}

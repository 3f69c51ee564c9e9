//! One Parquet file: its bytes, its columns and its row groups.

use super::column::ColumnDecoder;
use super::shared_file::{Seekable, SharedFile, damaged};
use crate::base::error::{Result, bail};
use crate::data::io::input::{failure, guarded, name_of};
use crate::data::io::plan::ColumnPlan;
use crate::data::io::source::Source;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use std::boxed::Box;
use std::format;
use std::fs::File;
use std::io::Cursor;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

pub(super) struct ParquetFile {
    pub(super) name: String,
    bytes: SharedFile,
    pub(super) metadata: ParquetMetaData,
    /// The stored columns, with pandas' index first as it is in CSV, and then the partitions.
    pub(super) names: Vec<String>,
    /// Where each of the stored ones stands in the file.
    leaves: Vec<usize>,
    /// The values that the names of the file's folders give, such as `north` for `site=north`.
    partitions: Vec<String>,
}

impl ParquetFile {
    /// Opens a file that is `root`, or lies below it.
    pub(super) fn open(root: &Path, path: &Path, source: &Source) -> Result<Self> {
        let name = name_of(path);
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (len, file) = opened.map_err(|error| failure(&name, &error))?;
        source.count(len);
        let mut file = Self::new(name, Box::new(file), len)?;
        let folders = path.parent().and_then(|parent| parent.strip_prefix(root).ok());
        for folder in folders.into_iter().flatten().map(|folder| folder.to_string_lossy()) {
            let (column, value) = folder.split_once('=').unwrap_or_default();
            let column = percent_decoded(column);
            // Polars also stores the column in the file.
            if !file.names.contains(&column) {
                file.names.push(column);
                file.partitions.push(if value == "__HIVE_DEFAULT_PARTITION__" {
                    String::new()
                } else {
                    percent_decoded(value)
                });
            }
        }
        Ok(file)
    }

    pub(super) fn in_memory(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let len = bytes.len() as u64;
        Self::new(name.into(), Box::new(Cursor::new(bytes)), len)
    }

    fn new(name: String, file: Box<dyn Seekable>, len: u64) -> Result<Self> {
        let bytes = SharedFile::new(file, len);
        let parse = || {
            ParquetMetaDataReader::new()
                .parse_and_finish(&bytes)
                .map_err(|error| damaged(&name, &error))
        };
        let metadata = guarded(&name, parse)?;
        let columns = metadata.file_metadata().schema_descr().columns();
        let path = |&leaf: &usize| columns[leaf].path().string();
        let (index, mut leaves) = (pandas_index(&metadata), Vec::from_iter(0..columns.len()));
        leaves.sort_by_cached_key(|leaf| !index.contains(&path(leaf)));
        Ok(Self {
            name,
            bytes,
            names: leaves.iter().map(path).collect(),
            metadata,
            leaves,
            partitions: Vec::new(),
        })
    }

    /// The columns in which pandas keeps the numbers of rows that were filtered or shuffled.
    pub(super) fn unnamed_index(&self) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&column| self.names[column].starts_with("__index_level_"))
            .collect()
    }

    pub(super) fn rows(&self) -> usize {
        let rows = self
            .metadata
            .row_groups()
            .iter()
            .map(|group| usize::try_from(group.num_rows()).unwrap_or(0));
        rows.fold(0, usize::saturating_add)
    }

    pub(super) fn partition(&self, column: usize) -> Option<&str> {
        Some(self.partitions.get(column.checked_sub(self.leaves.len())?)?)
    }

    /// A decoder for each stored column that `plan` uses, and the number of rows.
    pub(super) fn row_group(
        &self,
        index: usize,
        plan: &ColumnPlan,
        source: &Source,
    ) -> Result<(Vec<Option<ColumnDecoder>>, usize)> {
        let group = self.metadata.row_group(index);
        let Ok(rows) = usize::try_from(group.num_rows()) else {
            bail!(Data, "{} is damaged: a row group claims {} rows", self.name, group.num_rows());
        };
        let inputs = plan.inputs.iter().flatten().map(|&column| (column, true));
        let others = plan
            .declared
            .iter()
            .map(|&(_, column)| column)
            .chain(plan.target)
            .chain(plan.group)
            .chain(plan.subgroups);
        let (mut decoders, mut bytes) = (Vec::from_iter(self.names.iter().map(|_| None)), 0_usize);
        for (column, is_input) in others.map(|column| (column, false)).chain(inputs) {
            let Some(&leaf) = self.leaves.get(column) else { continue };
            let chunk = group.column(leaf);
            let size = usize::try_from(chunk.uncompressed_size()).unwrap_or(usize::MAX);
            bytes = bytes.saturating_add(size);
            source.afford(bytes)?;
            let decoder = ColumnDecoder::new(self.bytes.clone(), chunk, column, is_input);
            let place = || format!("{}, {}", self.name, plan.header.source(column).describe());
            decoders[column] = Some(decoder.map_err(|error| error.at(place()))?);
        }
        Ok((decoders, rows))
    }
}

fn pandas_index(metadata: &ParquetMetaData) -> Vec<String> {
    let notes = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    let text = notes.filter(|note| note.key == "pandas").find_map(|note| note.value.as_deref());
    let about: serde_json::Value =
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let columns = about["index_columns"].as_array().into_iter().flatten();
    columns.filter_map(|name| name.as_str().map(String::from)).collect()
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

//! NumPy's zip archives of arrays.

use super::array::{Array, ArrayRows};
use super::input::{Capped, Input};
use super::options::{Options, Part, ReadingFor};
use super::rows::Rows;
use super::source::Source;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::message::Setting;
use crate::data::{Dataset, listed, quoted};
use std::boxed::Box;
use std::format;
use std::io::Cursor;
use std::string::String;
use std::vec::Vec;
use zip::ZipArchive;

/// The usual names of the rows and of their labels, the most telling first.
const TRAIN: [&[&str]; 2] = [
    &["x_train", "train_x", "train_images", "x", "features", "images", "inputs", "data", "arr_0"],
    &["y_train", "train_y", "train_labels", "y", "labels", "label", "targets", "target", "arr_1"],
];
const TEST: [&[&str]; 2] =
    [&["x_test", "test_x", "test_images"], &["y_test", "test_y", "test_labels"]];

pub(super) struct Archive {
    pub(super) source: Source,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// Without `.npy`.
    arrays: Vec<String>,
}

impl Archive {
    pub(super) fn open(input: Input<'_>) -> Result<Self> {
        let (source, bytes) = input.into_bytes()?;
        let zip =
            ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&source.name, &error))?;
        let entries: Vec<_> = zip.file_names().flatten().collect();
        let arrays = entries.iter().filter_map(|entry| entry.strip_suffix(".npy"));
        let arrays: Vec<String> = arrays.map(String::from).collect();
        let has = |wanted: &str| entries.iter().any(|entry| entry == wanted);
        if has("content.xml") || has("xl/workbook.bin") {
            bail!(Data, "{} is an ODS or XLSB workbook; save it as XLSX or CSV", source.name);
        }
        if arrays.is_empty() && !entries.iter().any(|entry| entry.starts_with("xl/")) {
            bail!(Data, "{} is a zip archive without NumPy arrays; unpack it first", source.name);
        }
        Ok(Self { source, zip, arrays })
    }

    pub(super) fn is_workbook(&self) -> bool {
        self.arrays.is_empty()
    }

    /// A workbook's bytes, once it is known that they do not unpack to too much.
    #[cfg(feature = "excel")]
    pub(super) fn into_workbook(mut self) -> Result<(Source, Vec<u8>)> {
        use std::io::{self, Read};
        let (name, mut total) = (&self.source.name, 0_usize);
        for index in 0..self.zip.len() {
            let entry = self.zip.by_index(index).map_err(|error| damaged(name, &error))?;
            let size = entry.size();
            total = total.saturating_add(size.try_into().unwrap_or(usize::MAX));
            self.source.afford(total)?;
            let found = io::copy(&mut entry.take(size + 1), &mut io::sink());
            if found.map_err(|error| super::input::failure(name, &error))? > size {
                bail!(Data, "{name} is damaged: a part of it is larger than it claims");
            }
        }
        Ok((self.source, self.zip.into_inner().into_inner()))
    }

    /// The array that holds the same for the test rows as this does for the training rows.
    fn counterpart(&self, array: &str) -> Option<String> {
        let stem = array.to_ascii_lowercase();
        let renamed = Some(stem.replace("train", "test")).filter(|name| *name != stem);
        let usual = TRAIN[1].contains(&stem.as_str()).then(|| self.find(TEST[1]));
        let names = [renamed.unwrap_or_default(), format!("{stem}_test"), format!("test_{stem}")];
        self.find(&names.each_ref().map(String::as_str))
            .or(usual.flatten())
            .or_else(|| self.find(&[array]).filter(|_| self.find(TRAIN[0]).is_none()))
    }

    /// The first of these names that an array has.
    fn find(&self, names: &[&str]) -> Option<String> {
        let find = |name: &&str| self.arrays.iter().find(|array| array.eq_ignore_ascii_case(name));
        names.iter().find_map(find).cloned()
    }

    fn array(&mut self, array: &str) -> Result<Array<'_>> {
        let name = format!("{}, array {}", self.source.name, quoted(array));
        let entry =
            self.zip.by_name(&format!("{array}.npy")).map_err(|error| damaged(&name, &error))?;
        Array::open(Input::unpack(self.source.part(name), Box::new(Capped::new(entry)))?)
    }
}

fn damaged(name: &str, error: &zip::result::ZipError) -> Error {
    Error::new(ErrorKind::Data, format!("{name} is damaged or cut short: {error}"))
}

/// Reads one part; `None` if no array has a name for it.
pub(super) fn read(mut archive: Archive, options: &Options, part: Part) -> Result<Option<Dataset>> {
    let mut options = options.clone();
    // These may name an array instead of a column.
    let take_array = |option: &mut Option<String>| {
        let array = archive.find(&[option.as_deref()?])?;
        *option = None;
        Some(array)
    };
    let stored = options.stored_target_array();
    if options.hints.target == stored {
        options.hints.target = None;
    }
    let (target, group) =
        (take_array(&mut options.hints.target), take_array(&mut options.hints.group));
    let subgroups = take_array(&mut options.hints.subgroups).filter(|_| part == Part::Train);
    let group = group.filter(|_| part == Part::Train);
    let [row_names, label_names] = if part == Part::Train { TRAIN } else { TEST };
    let has_other_target =
        options.hints.target.is_some() || options.labels.is_some() && part == Part::Train;
    // A model that was trained on another array is never scored against the usual one.
    let target_array = target.or(stored.filter(|_| !has_other_target));
    let labels = match (&target_array, part) {
        (None, _) => archive.find(label_names).filter(|_| !has_other_target),
        (Some(array), Part::Train) => archive.find(&[array]),
        (Some(array), Part::Test) => match archive.counterpart(array) {
            None => return Ok(None),
            found => found,
        },
    };
    let is_free = |array: &&String| {
        ![labels.as_ref(), group.as_ref(), subgroups.as_ref()].contains(&Some(*array))
    };
    let free: Vec<&String> = archive.arrays.iter().filter(is_free).collect();
    let rows = match (archive.find(row_names), &free[..], part) {
        (Some(rows), ..) => rows,
        (None, _, Part::Test) => return Ok(None),
        (None, &[only], Part::Train) => only.clone(),
        (None, ..) => bail!(
            Data,
            "{}: which of {} holds the rows? Name it x, and the labels y",
            archive.source.name,
            listed(&archive.arrays)
        ),
    };
    let has_labels = labels.is_some() || options.labels.is_some() || target_array.is_some();
    if !has_labels && free.len() > 1 && options.hints.target.is_none() && options.layout.is_none() {
        let (name, arrays) = (&archive.source.name, listed(&archive.arrays));
        bail!(
            Data,
            "{name}: which of {arrays} holds the labels? Give it with {target}",
            target = Setting("target")
        );
    }
    let purpose = if has_labels { ReadingFor::Features } else { ReadingFor::Table };
    let mut dataset = ArrayRows::new(archive.array(&rows)?, &options, purpose)?.take(usize::MAX)?;
    if let Some(labels) = labels {
        dataset = archive.array(&labels)?.labels(&dataset.layout.conventions)?.attach(dataset)?;
    }
    let conventions = &mut dataset.layout.conventions;
    if options.layout.is_none() {
        conventions.target_array = target_array;
    }
    if let Some(group) = group {
        dataset = dataset.with_group_keys(archive.array(&group)?.group_keys()?)?;
    }
    if let Some(subgroups) = subgroups {
        dataset = dataset.with_named_subgroups(archive.array(&subgroups)?.subgroups()?)?;
    }
    Ok(Some(dataset))
}

/// An archive's training rows. Its directory comes last, so they are all read at once.
pub(super) struct ArchiveRows {
    /// `None` once handed out whole.
    all: Option<Dataset>,
    empty: Dataset,
    next: usize,
}

pub(super) fn open(archive: Archive, options: &Options) -> Result<ArchiveRows> {
    let name = archive.source.name.clone();
    let Some(all) = read(archive, options, Part::Train)? else { bail!(Data, "{name} has no rows") };
    Ok(ArchiveRows { empty: all.select(&[])?, all: Some(all), next: 0 })
}

impl Rows for ArchiveRows {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        if let Some(all) = self.all.take_if(|all| count >= all.len() && self.next == 0) {
            return Ok(all);
        }
        let all = self.all.as_ref().unwrap_or(&self.empty);
        let rows: Vec<usize> = (self.next..all.len()).take(count).collect();
        self.next += rows.len();
        all.select(&rows)
    }
}

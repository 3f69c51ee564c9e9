//! NumPy's zip archives of arrays.

use super::array::{Array, ArrayRows};
use super::input::{Capped, Input};
use super::limits;
use super::options::{Options, Part, Purpose};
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

struct Archive {
    source: Source,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// Without `.npy`.
    arrays: Vec<String>,
}

impl Archive {
    fn open(mut input: Input<'_>) -> Result<Self> {
        let mut bytes = Vec::new();
        input.append(limits::UNPACKED_BYTES, &mut bytes)?;
        let (source, name) = (input.source.clone(), input.source.name);
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&name, &error))?;
        let entries: Vec<_> = zip.file_names().flatten().collect();
        let arrays = entries.iter().filter_map(|entry| entry.strip_suffix(".npy"));
        let arrays: Vec<String> = arrays.map(String::from).collect();
        if entries.iter().any(|entry| entry.starts_with("xl/") || entry == "content.xml") {
            bail!(Data, "{name} is a spreadsheet workbook; save it as CSV");
        }
        if arrays.is_empty() {
            bail!(Data, "{name} is a zip archive without NumPy arrays; unpack it first");
        }
        Ok(Self { source, zip, arrays })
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
pub(super) fn read(input: Input<'_>, options: &Options, part: Part) -> Result<Option<Dataset>> {
    let mut archive = Archive::open(input)?;
    let mut options = options.clone();
    // These may name an array instead of a column.
    let take_array = |option: &mut Option<String>| {
        let array = archive.find(&[option.as_deref()?])?;
        *option = None;
        Some(array)
    };
    let (target, group) = (take_array(&mut options.target), take_array(&mut options.group));
    let subgroups = take_array(&mut options.subgroups).filter(|_| part == Part::Train);
    let [row_names, label_names] = if part == Part::Train { TRAIN } else { TEST };
    let (target, group) = if part == Part::Train { (target, group) } else { (None, None) };
    let has_other_target =
        options.target.is_some() || options.labels.is_some() && part == Part::Train;
    let labels = target.or_else(|| archive.find(label_names).filter(|_| !has_other_target));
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
    let has_labels = labels.is_some() || options.labels.is_some();
    if !has_labels && free.len() > 1 && options.target.is_none() && options.layout.is_none() {
        let (name, arrays) = (&archive.source.name, listed(&archive.arrays));
        bail!(
            Data,
            "{name}: which of {arrays} holds the labels? Give it with {target}",
            target = Setting("target")
        );
    }
    let purpose = if has_labels { Purpose::Features } else { Purpose::Table };
    let mut dataset = ArrayRows::new(archive.array(&rows)?, &options, purpose)?.take(usize::MAX)?;
    if let Some(labels) = labels {
        dataset = archive.array(&labels)?.labels()?.attach(dataset)?;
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

pub(super) fn open(input: Input<'_>, options: &Options) -> Result<ArchiveRows> {
    let name = input.source.name.clone();
    let Some(all) = read(input, options, Part::Train)? else { bail!(Data, "{name} has no rows") };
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

//! Reads data sets from text tables, Parquet, workbooks, JSON, ARFF, LIBSVM, NPY, NPZ and IDX.

mod arff;
mod array;
mod batches;
mod collector;
mod decoding;
mod dialect;
mod element;
mod fields;
mod folder;
mod formats;
mod given;
mod gzip;
mod header;
mod idx;
mod input;
#[cfg(feature = "json")]
mod json;
mod libsvm;
mod limits;
mod lines;
mod notes;
mod npy;
mod npz;
mod number;
mod omissions;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod plan;
mod record;
mod rows;
mod source;
mod text;
mod totals;
mod windows;
#[cfg(feature = "excel")]
mod workbook;

use super::origin::Hints;
use super::{ColumnKind, Dataset, Layout};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::layout::Header;
use crate::math::compute::Compute;
use crate::runtime::preprocess::Field;
use array::Array;
use fields::FieldRows;
use input::{Format, Input};
use options::{Options, Part, ReadingFor};
use plan::ColumnPlan;
use rows::Rows;
use std::boxed::Box;
use std::fmt;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

/// Reads data sets. The format and the dialect are recognised from the contents.
///
/// A column is given by its name, or by its position from 1.
///
/// ```
/// use certinet::Field;
/// use certinet::data::io::Reader;
///
/// let export = "Pump trial;;\nPressure;Outcome;Note\n1,5;ok;\n2,25;fault;check valve\n";
/// let reader = Reader::new().target("outcome").ignore(["note"]);
/// let data = reader.read_from("trial.csv", export.as_bytes())?;
/// assert_eq!((data.len(), data.inputs(), data.target(1)), (2, 1, Field::Text("fault")));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    options: Options,
}

impl Reader {
    /// A reader that takes the last column as the target.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader that is told what an earlier one was.
    pub(crate) fn hinted(hints: Hints) -> Self {
        Self { options: Options { hints, ..Options::default() } }
    }

    /// Falls back on what the reader of a model's training data was told.
    pub(crate) fn trained_with(mut self, hints: Hints) -> Self {
        self.options.trained_with = hints;
        self
    }

    /// Takes the groups and subgroups only from a table that has their columns.
    #[cfg_attr(not(feature = "command"), allow(dead_code))]
    pub(crate) fn optional_groups(mut self) -> Self {
        self.options.has_optional_groups = true;
        self
    }

    /// The column to predict. In an NPZ file it may also name an array.
    pub fn target(mut self, column: impl Into<String>) -> Self {
        self.options.hints.target = Some(column.into());
        self
    }

    /// A text file or an array with one target for each row.
    pub fn labels(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.labels = Some(path.into());
        self
    }

    /// One target for each row, as a file of [`labels`](Self::labels) would have them.
    pub fn label_values(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.given.labels = Some(labels.into_iter().map(Into::into).collect());
        self
    }

    /// Each row's group. A model looks for them in a file under the name `groups`.
    pub fn group_values(mut self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.given.groups = Some(groups.into_iter().map(Into::into).collect());
        self
    }

    /// Each row's subgroup. A model looks for them in a file under the name `subgroups`.
    pub fn subgroup_values(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.given.subgroups = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Columns to leave out.
    pub fn ignore(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.ignore.extend(columns.into_iter().map(Into::into));
        self
    }

    /// The column that says which rows belong together. In an NPZ file it may also name an array.
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.options.hints.group = Some(column.into());
        self
    }

    /// The column that names each row's [subgroup](Dataset::with_subgroups). It is no input, unless
    /// a model that the reader is aligned to takes it. In an NPZ file it may also name an array.
    pub fn subgroups(mut self, column: impl Into<String>) -> Self {
        self.options.hints.subgroups = Some(column.into());
        self
    }

    /// Reads each row as one sample of a signal, and gives windows of so many samples in place of
    /// the rows. A window has its last sample's target, and never crosses a
    /// [`recording`](Self::recording) or a [`group`](Self::group). One of those must be set.
    pub fn window(mut self, samples: usize) -> Self {
        self.options.window = Some(samples);
        self
    }

    /// The samples from the start of one window to that of the next. The default is half a window.
    pub fn hop(mut self, samples: usize) -> Self {
        self.options.hop = Some(samples);
        self
    }

    /// The column whose value changes where a recording ends. Unless there are groups, a
    /// certificate counts recordings.
    pub fn recording(mut self, column: impl Into<String>) -> Self {
        self.options.recording = Some(column.into());
        self
    }

    /// Settles whether `1,234` is a fraction, for a file in which no other number tells.
    pub fn decimal_comma(mut self, decimal_comma: bool) -> Self {
        self.options.hints.decimal_comma = Some(decimal_comma);
        self
    }

    /// Values that mean "missing" in any column, such as `-9999`. A model remembers them.
    pub fn missing(mut self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.hints.missing.extend(values.into_iter().map(Into::into));
        self
    }

    /// Declares what an input holds, so that it is not guessed. A model remembers it, and a reader
    /// that is [aligned](Self::aligned_to) follows the model instead.
    pub fn column(mut self, column: impl Into<String>, kind: ColumnKind) -> Self {
        self.options.columns.push((column.into(), kind));
        self
    }

    /// Columns that hold `f32` numbers. Text has only enough digits to tell those apart, so they are
    /// rounded again to give the same rows. A model remembers them.
    pub fn float32(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.singles.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Lines of a text, or rows of a sheet, to leave out. They count from 1.
    pub fn skip_lines(mut self, lines: impl IntoIterator<Item = RangeInclusive<u64>>) -> Self {
        self.options.hints.skip_lines.extend(lines);
        self
    }

    /// Settles whether the first row of a text or a sheet holds the columns' names.
    pub fn header(mut self, has_header: bool) -> Self {
        self.options.hints.header = Some(has_header);
        self
    }

    /// The sheet of a workbook, by its name or its position from 1. The default is the first that
    /// is neither hidden nor empty.
    pub fn sheet(mut self, sheet: impl Into<String>) -> Self {
        self.options.hints.sheet = Some(sheet.into());
        self
    }

    /// Leaves out the rows whose target is missing, except in [`chunks`](Self::chunks). A
    /// certificate then speaks only of rows that have one. By default it is as the model was trained.
    pub fn drop_unlabelled(mut self, drop_unlabelled: bool) -> Self {
        self.options.hints.drop_unlabelled = drop_unlabelled;
        self.options.keeps_unlabelled = !drop_unlabelled;
        self
    }

    /// Reads rows to predict: no column is the target, and no row is left out, be it empty or one
    /// of totals.
    pub fn every_row(mut self, every_row: bool) -> Self {
        self.options.keeps_every_row = every_row;
        self
    }

    /// Keeps labels and categories apart that differ in letter case or as text: `mW` and `MW`,
    /// `2.1` and `2.10`, `None` and an empty cell. A model remembers it.
    pub fn exact_text(mut self, exact_text: bool) -> Self {
        self.options.exact_text = exact_text;
        self
    }

    /// Labels that are classes, even if they are spelt as a missing value is, such as `NA`.
    pub fn classes(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.classes.extend(labels.into_iter().map(Into::into));
        self
    }

    /// Takes the columns of a model or of another data set, in its order, and drops all others.
    /// The target may then be absent. Values are read as they were for that model.
    pub fn aligned_to(mut self, layout: &Layout) -> Self {
        self.options.layout = Some(layout.clone());
        self
    }

    /// The threads that parse text. The rows and any error do not depend on their number.
    pub fn compute(mut self, compute: &Compute) -> Self {
        self.options.compute = Some(compute.clone());
        self
    }

    /// Reads a file, a folder of Parquet files, the training pair of an MNIST-style folder, or
    /// standard input for `-`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        let path = path.as_ref();
        if !folder::may_hold_images(path) {
            return self.read_rows(|options, purpose| formats::open_path(path, options, purpose));
        }
        match self.read_folder(path, Part::Train)? {
            Some(dataset) => Ok(dataset),
            None => bail!(
                Data,
                "{} is a folder without Parquet files, or train-images and train-labels files",
                input::name_of(path)
            ),
        }
    }

    /// Reads from memory or any other source. `name` stands for it in messages.
    pub fn read_from(&self, name: &str, source: impl Read) -> Result<Dataset> {
        self.read_rows(|options, purpose| {
            formats::open(Input::new(name.into(), source)?, options, purpose)
        })
    }

    /// Reads `rows` rows of a table in memory, such as a data frame, as it would from a file that has
    /// types. `field` gives the value at a row and a column. Empty `names` mean no header.
    pub fn read_fields<'f>(
        &self,
        name: &str,
        names: &[impl AsRef<str>],
        rows: usize,
        field: impl Fn(usize, usize) -> Field<'f>,
    ) -> Result<Dataset> {
        let header = Header::named(names.iter().map(|name| name.as_ref().into()));
        self.read_rows(|options, purpose| {
            let plan = ColumnPlan::new(name, header, &[], options, purpose)?;
            Ok(Box::new(FieldRows { plan, rows: 0..rows, field: &field }))
        })
    }

    /// Reads the test set that comes with the training set at `path`, if there is one: a folder's
    /// `t10k` pair, or the `x_test` and `y_test` of an NPZ file.
    pub fn read_test(&self, path: impl AsRef<Path>) -> Result<Option<Dataset>> {
        let path = path.as_ref();
        if folder::may_hold_images(path) {
            return self.read_folder(path, Part::Test);
        }
        if !path.is_file() {
            return Ok(None);
        }
        let input = Input::open(path)?;
        let archive =
            (input.format == Format::Zip).then(|| npz::Archive::open(input)).transpose()?;
        let Some(archive) = archive.filter(|archive| !archive.is_workbook()) else {
            return Ok(None);
        };
        npz::read(archive, &self.options, Part::Test)?
            .map(|test| test.without_omitted_rows(false))
            .transpose()
    }

    /// Reads a file, or standard input for `-`, in pieces of `rows` rows, for prediction.
    ///
    /// A row of empty cells is a row here, and a file of [`labels`](Self::labels) is not read.
    pub fn chunks(&self, path: impl AsRef<Path>, rows: usize) -> Result<Chunks<'static>> {
        let path = path.as_ref();
        if folder::may_hold_images(path) {
            bail!(Data, "{} is a folder; name one of its files", input::name_of(path));
        }
        let open = |options: &Options| formats::open_path(path, options, ReadingFor::Stream);
        Ok(Chunks::new(windows::stream(&self.options, open)?, rows))
    }

    /// As [`chunks`](Self::chunks), from memory or any other source.
    pub fn chunks_from<'a>(
        &self,
        name: &str,
        source: impl Read + 'a,
        rows: usize,
    ) -> Result<Chunks<'a>> {
        let input = Input::new(name.into(), source)?;
        let open = |options: &Options| formats::open(input, options, ReadingFor::Stream);
        Ok(Chunks::new(windows::stream(&self.options, open)?, rows))
    }

    /// Every file that reading `path` may open, so that an output can avoid them.
    pub fn files(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let pairs = [Part::Train, Part::Test].map(|part| folder::pair(path, part).ok().flatten());
        let in_folder = pairs
            .into_iter()
            .flatten()
            .flatten()
            .chain(folder::parquet_parts(path).unwrap_or_default());
        [path.into()].into_iter().chain(in_folder).chain(self.options.labels.clone()).collect()
    }

    fn read_folder(&self, path: &Path, part: Part) -> Result<Option<Dataset>> {
        if self.options.labels.is_some() || self.options.hints.target.is_some() {
            bail!(
                Settings,
                "a folder has its own labels, so it takes no {labels} or {target}",
                labels = Setting("labels"),
                target = Setting("target")
            );
        }
        let read = |[images, labels]: [PathBuf; 2]| self.clone().labels(labels).read(images);
        folder::pair(path, part)?.map(read).transpose()
    }

    fn read_rows<'a>(
        &self,
        open: impl FnOnce(&Options, ReadingFor) -> Result<Box<dyn Rows + 'a>>,
    ) -> Result<Dataset> {
        let has_labels = self.options.labels.is_some() || self.options.given.labels.is_some();
        let purpose = match (has_labels, self.options.keeps_every_row) {
            (true, _) => ReadingFor::Features,
            (false, true) => ReadingFor::Stream,
            (false, false) => ReadingFor::Table,
        };
        if has_labels && self.options.hints.target.is_some() {
            bail!(
                Settings,
                "the targets come from {labels} or from {target}, not from both",
                labels = Setting("labels"),
                target = Setting("target")
            );
        }
        let (cutter, of_samples) = windows::WindowCutter::new(&self.options, purpose)?.unzip();
        let options = of_samples.as_ref().unwrap_or(&self.options);
        let mut dataset = open(options, purpose)?.take(usize::MAX)?;
        dataset.origin.hints = Hints {
            target: self
                .options
                .hints
                .target
                .clone()
                .filter(|_| dataset.layout.target_name().is_none()),
            ..self.options.hints.clone()
        };
        if dataset.is_empty() {
            bail!(Data, "{}: there are no rows", dataset.source());
        }
        if let Some(path) = &self.options.labels {
            let input = Input::open(path)?;
            let labels = match input.format {
                Format::Text => text::labels(input, &self.options, dataset.len())?,
                _ => Array::open(input)?.labels(&dataset.layout.conventions)?,
            };
            dataset = labels.attach(dataset)?;
        }
        let mut dataset = self.options.given.attach(dataset)?;
        if let Some(mut cutter) = cutter {
            dataset = cutter.windows(&dataset, true)?;
        }
        if self.options.keeps_every_row {
            Ok(dataset)
        } else {
            dataset.without_omitted_rows(self.options.layout.is_some())
        }
    }
}

/// The pieces of a file, in order. It ends after the first error.
pub struct Chunks<'a> {
    source: Option<Box<dyn Rows + 'a>>,
    rows: usize,
}

impl<'a> Chunks<'a> {
    fn new(source: Box<dyn Rows + 'a>, rows: usize) -> Self {
        Self { source: Some(source), rows: rows.max(1) }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Dataset>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut source = self.source.take()?;
        match source.take(self.rows) {
            Ok(chunk) if chunk.is_empty() => None,
            chunk => {
                self.source = chunk.is_ok().then_some(source);
                Some(chunk)
            }
        }
    }
}

impl fmt::Debug for Chunks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").field("rows", &self.rows).finish_non_exhaustive()
    }
}

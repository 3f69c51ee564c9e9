//! Reads data sets from text tables, NPY, NPZ and IDX files, gzipped or not.

mod array;
mod batches;
mod decimal;
mod dialect;
mod element;
mod folder;
mod header;
mod idx;
mod input;
mod limits;
mod lines;
mod npy;
mod npz;
mod number;
mod options;
mod plan;
mod record;
mod rows;
mod source;
mod text;

use super::origin::Hints;
use super::{Dataset, Layout};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::math::compute::Compute;
use array::{Array, ArrayRows};
use input::{Format, Input};
use options::{Options, Part, Purpose};
use rows::Rows;
use std::boxed::Box;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use text::TextRows;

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
    pub(crate) fn hinted(Hints { target, group, subgroups, decimal_comma }: Hints) -> Self {
        Self { options: Options { target, group, subgroups, decimal_comma, ..Options::default() } }
    }

    /// The column to predict. In an NPZ file it may also name an array.
    pub fn target(mut self, column: impl Into<String>) -> Self {
        self.options.target = Some(column.into());
        self
    }

    /// A file with one target for each row, in any of the formats.
    pub fn labels(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.labels = Some(path.into());
        self
    }

    /// Columns to leave out.
    pub fn ignore(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.ignore.extend(columns.into_iter().map(Into::into));
        self
    }

    /// The column that says which rows belong together. In an NPZ file it may also name an array.
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.options.group = Some(column.into());
        self
    }

    /// The column that names each row's [subgroup](Dataset::with_subgroups). It is no input, unless
    /// a model that the reader is aligned to takes it. In an NPZ file it may also name an array.
    pub fn subgroups(mut self, column: impl Into<String>) -> Self {
        self.options.subgroups = Some(column.into());
        self
    }

    /// Settles whether `1,234` is a fraction, for a file in which no other number tells.
    pub fn decimal_comma(mut self, decimal_comma: bool) -> Self {
        self.options.decimal_comma = Some(decimal_comma);
        self
    }

    /// Takes the columns of a model or of another data set, in its order, and drops all others.
    /// The target may then be absent.
    pub fn aligned_to(mut self, layout: &Layout) -> Self {
        self.options.layout = Some(layout.clone());
        self
    }

    /// The threads that parse text. The rows and any error do not depend on their number.
    pub fn compute(mut self, compute: &Compute) -> Self {
        self.options.compute = Some(compute.clone());
        self
    }

    /// Reads a file, the training pair of an MNIST-style folder, or standard input for `-`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        let path = path.as_ref();
        if !path.is_dir() {
            return self.read_input(Input::open(path)?);
        }
        match self.read_folder(path, Part::Train)? {
            Some(dataset) => Ok(dataset),
            None => bail!(
                Data,
                "{} is a folder without train-images and train-labels files",
                input::name_of(path)
            ),
        }
    }

    /// Reads from memory or any other source. `name` stands for it in messages.
    pub fn read_from(&self, name: &str, source: impl Read) -> Result<Dataset> {
        self.read_input(Input::new(name.into(), source)?)
    }

    /// Reads the test set that comes with the training set at `path`, if there is one: a folder's
    /// `t10k` pair, or the `x_test` and `y_test` of an NPZ file.
    pub fn read_test(&self, path: impl AsRef<Path>) -> Result<Option<Dataset>> {
        let path = path.as_ref();
        if path.is_dir() {
            return self.read_folder(path, Part::Test);
        }
        if !path.is_file() {
            return Ok(None);
        }
        let input = Input::open(path)?;
        if input.format == Format::Zip {
            npz::read(input, &self.options, Part::Test)
        } else {
            Ok(None)
        }
    }

    /// Reads a file, or standard input for `-`, in pieces of `rows` rows, for prediction.
    ///
    /// A row of empty cells is a row here, and a file of [`labels`](Self::labels) is not read.
    pub fn chunks(&self, path: impl AsRef<Path>, rows: usize) -> Result<Chunks<'static>> {
        let path = path.as_ref();
        if path.is_dir() {
            bail!(Data, "{} is a folder; name one of its files", input::name_of(path));
        }
        self.chunks_of(Input::open(path)?, rows)
    }

    /// As [`chunks`](Self::chunks), from memory or any other source.
    pub fn chunks_from<'a>(
        &self,
        name: &str,
        source: impl Read + 'a,
        rows: usize,
    ) -> Result<Chunks<'a>> {
        self.chunks_of(Input::new(name.into(), source)?, rows)
    }

    /// Every file that reading `path` may open, so that an output can avoid them.
    pub fn files(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let pairs = [Part::Train, Part::Test].map(|part| folder::pair(path, part).ok().flatten());
        let in_folder = pairs.into_iter().flatten().flatten();
        [path.into()].into_iter().chain(in_folder).chain(self.options.labels.clone()).collect()
    }

    fn read_folder(&self, path: &Path, part: Part) -> Result<Option<Dataset>> {
        if self.options.labels.is_some() || self.options.target.is_some() {
            bail!(
                Settings,
                "a folder has its own labels, so it takes no {labels} or {target}",
                labels = Setting("labels"),
                target = Setting("target")
            );
        }
        let read = |[images, labels]: [PathBuf; 2]| {
            self.clone().labels(labels).read_input(Input::open(&images)?)
        };
        folder::pair(path, part)?.map(read).transpose()
    }

    fn read_input(&self, input: Input<'_>) -> Result<Dataset> {
        let purpose =
            if self.options.labels.is_some() { Purpose::Features } else { Purpose::Table };
        if self.options.labels.is_some() && self.options.target.is_some() {
            bail!(
                Settings,
                "the targets come from {labels} or from {target}, not from both",
                labels = Setting("labels"),
                target = Setting("target")
            );
        }
        let mut dataset = self.open(input, purpose)?.take(usize::MAX)?;
        dataset.origin.hints = Hints {
            target: self.options.target.clone().filter(|_| dataset.layout.target_name().is_none()),
            group: self.options.group.clone(),
            subgroups: self.options.subgroups.clone(),
            decimal_comma: self.options.decimal_comma,
        };
        if dataset.is_empty() {
            bail!(Data, "{}: there are no rows", dataset.source());
        }
        let Some(path) = &self.options.labels else { return Ok(dataset) };
        let input = Input::open(path)?;
        let labels = match input.format {
            Format::Text => text::labels(input, &self.options, dataset.len())?,
            _ => Array::open(input)?.labels()?,
        };
        labels.attach(dataset)
    }

    fn chunks_of<'a>(&self, input: Input<'a>, rows: usize) -> Result<Chunks<'a>> {
        Ok(Chunks { source: Some(self.open(input, Purpose::Stream)?), rows: rows.max(1) })
    }

    fn open<'a>(&self, input: Input<'a>, purpose: Purpose) -> Result<Box<dyn Rows + 'a>> {
        Ok(match input.format {
            Format::Text => Box::new(TextRows::open(input, &self.options, purpose)?),
            Format::Idx | Format::Npy => {
                Box::new(ArrayRows::new(Array::open(input)?, &self.options, purpose)?)
            }
            Format::Zip => Box::new(npz::open(input, &self.options)?),
        })
    }
}

/// The pieces of a file, in order. It ends after the first error.
pub struct Chunks<'a> {
    source: Option<Box<dyn Rows + 'a>>,
    rows: usize,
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

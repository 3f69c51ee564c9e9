//! Which columns a model takes, and how to find them in another table.

use super::conventions::Conventions;
use super::{limits, listed, quoted};
use crate::base::error::{Result, bail};
use crate::runtime::preprocess::key::{Key, Matching, trim};
use crate::runtime::preprocess::{Field, Outcome, Preprocess, volume};
use alloc::borrow::Cow;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The columns of a data set or a model: their names, their order, and where the target stood.
///
/// With it, another table's columns are matched by name, or by position if either has no names.
/// It also carries what the reader was told about their values, which equality ignores.
#[derive(Clone, Debug, Eq)]
pub struct Layout {
    pub(super) inputs: usize,
    pub(super) image: Option<[usize; 3]>,
    /// One for each input; empty for bare arrays.
    pub(super) sources: Vec<SourceColumn>,
    /// A table without a target is laid out as if it came last.
    pub(super) target: SourceColumn,
    /// How many columns the file had, with the target and those left out.
    pub(super) file_columns: usize,
    pub(crate) conventions: Conventions,
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        let Self { inputs, image, sources, target, file_columns, conventions: _ } = self;
        (inputs, image, sources, target, file_columns)
            == (&other.inputs, &other.image, &other.sources, &other.target, &other.file_columns)
    }
}

/// A column of the original file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SourceColumn {
    /// Empty if the file had no header.
    pub(super) name: String,
    pub(super) position: usize,
    /// The model skips it, so another table need not have it.
    pub(super) optional: bool,
}

impl SourceColumn {
    pub(super) fn describe(&self) -> String {
        match self.name.as_str() {
            "" => format!("column {}", self.position + 1),
            name => format!("column {}", quoted(name)),
        }
    }
}

impl Layout {
    /// The inputs' names, in order. There are none for arrays and files without a header.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let sources = if self.is_named() { &self.sources[..] } else { &[] };
        sources.iter().map(|source| source.name.as_str())
    }

    /// The target column's name, if it has one.
    pub fn target_name(&self) -> Option<&str> {
        Some(self.target.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The names of a sample's values, if the rows are windows that were cut from a table.
    pub fn channel_names(&self) -> impl Iterator<Item = &str> {
        let windows = self.conventions.windows.iter();
        windows.flat_map(|own| own.channels().map(|at| own.columns[at].name.as_str()))
    }

    pub(crate) fn image_shape(&self) -> Option<[usize; 3]> {
        self.image
    }

    pub(crate) fn of_model(preprocess: &Preprocess<'_>, outcome: &Outcome<'_>) -> Self {
        let mut layout = Self::bare(preprocess.inputs(), preprocess.image().map(|(size, _)| size));
        layout.conventions = Conventions::of_model(&preprocess.preamble, outcome.classes() == 0);
        layout.target.name = outcome.name().into();
        if let Some(table) = preprocess.table() {
            layout.file_columns = table.file_columns;
            layout.target.position = table.target_position;
            layout.sources.extend(preprocess.columns().map(|column| SourceColumn {
                name: column.name().into(),
                position: column.position(),
                optional: column.reading().is_skipped(),
            }));
        }
        layout
    }

    fn bare(inputs: usize, image: Option<[usize; 3]>) -> Self {
        let target = SourceColumn { position: inputs, ..SourceColumn::default() };
        Self {
            inputs,
            image,
            sources: Vec::new(),
            target,
            file_columns: inputs + 1,
            conventions: Conventions::default(),
        }
    }

    pub(super) fn unnamed(columns: usize) -> Result<Self> {
        match columns {
            0 => bail!(Data, "there is no column to predict from"),
            1..=limits::COLUMNS => Ok(Self::bare(columns, None)),
            _ => bail!(Data, "there are {columns} columns; the limit is {}", limits::COLUMNS),
        }
    }

    pub(super) fn image(shape: [usize; 3]) -> Result<Self> {
        let Ok(inputs) = volume(shape) else {
            bail!(Data, "an image has 1 to {} values, not shape {shape:?}", limits::FEATURES);
        };
        Ok(Self::bare(inputs, Some(shape)))
    }

    pub(super) fn is_named(&self) -> bool {
        self.sources.iter().any(|source| !source.name.is_empty())
    }

    pub(super) fn source(&self, input: usize) -> Cow<'_, SourceColumn> {
        let bare = || Cow::Owned(SourceColumn { position: input, ..SourceColumn::default() });
        self.sources.get(input).map_or_else(bare, Cow::Borrowed)
    }

    /// An input for a message, such as `column "age"` or `column 3`.
    pub(super) fn describe(&self, input: usize) -> String {
        self.source(input).describe()
    }

    /// Whether a table without names may have this many columns.
    #[cfg(feature = "io")]
    pub(super) fn takes(&self, count: usize) -> bool {
        [self.inputs, self.file_columns - 1, self.file_columns].contains(&count)
    }

    /// Finds this layout's inputs and target among a table's columns, of which `padding`, in
    /// ascending order, hold no data.
    #[cfg(feature = "io")]
    pub(super) fn locate(
        &self,
        header: &Header,
        padding: &[usize],
        lacks_target: bool,
    ) -> Result<ColumnChoice> {
        if self.is_named() && header.is_named() {
            return self.locate_by_name(header);
        }
        let is_data = |column: &usize| padding.binary_search(column).is_err();
        let columns: Vec<usize> = (0..header.len()).filter(is_data).collect();
        let (count, target) = (columns.len(), self.target.position);
        let positions = (0..self.inputs).map(|input| self.source(input).position);
        // A table with names may have had an index, which a copy without names may lack.
        let is_ambiguous = self.is_named() && count == self.inputs + 1 && !lacks_target;
        let (inputs, target): (Vec<_>, _) = if count == self.inputs {
            ((0..count).collect(), None)
        } else if count == self.file_columns && !lacks_target {
            (positions.collect(), Some(target))
        } else if count + 1 == self.file_columns && !is_ambiguous {
            (positions.map(|position| position - usize::from(position > target)).collect(), None)
        } else {
            bail!(
                Data,
                "there are {count} columns and no names to match them by; the model takes its {} \
                 inputs alone, or all {} columns of its training data",
                self.inputs,
                self.file_columns
            );
        };
        let inputs = inputs.into_iter().map(|input| columns.get(input).copied()).collect();
        Ok(ColumnChoice { inputs, target: target.map(|target| columns[target]) })
    }

    pub(super) fn locate_by_name(&self, header: &Header) -> Result<ColumnChoice> {
        // A column that has exactly one of the model's names does not stand in for another.
        let names = || self.sources.iter().chain([&self.target]).map(|source| source.name.as_str());
        let own: BTreeSet<&str> = names().collect();
        let find = |name: &str| -> Result<_> {
            let is_free =
                |&at: &usize| header.names[at] == name || !own.contains(&*header.names[at]);
            Ok(header.position(name)?.filter(is_free))
        };
        let inputs = names().take(self.sources.len()).map(find).collect::<Result<Vec<_>>>()?;
        let pairs = self.sources.iter().zip(&inputs);
        let absent = pairs.filter(|(source, found)| found.is_none() && !source.optional);
        let absent: Vec<_> = absent.map(|(source, _)| &source.name).collect();
        if !absent.is_empty() {
            let (absent, present) = (listed(absent), listed(&header.names));
            bail!(Data, "the model needs {absent}, but the columns are {present}");
        }
        Ok(ColumnChoice { inputs, target: find(&self.target.name)? })
    }

    /// Refuses rows that cannot be matched by position.
    pub(super) fn check_shape(&self, other: &Self) -> Result<()> {
        match (self.image, other.image) {
            (Some(wanted), Some(found)) if wanted != found => {
                bail!(Data, "the model takes images of shape {wanted:?}, not {found:?}")
            }
            _ if self.inputs != other.inputs => {
                bail!(Data, "the model takes {} values a row, not {}", self.inputs, other.inputs)
            }
            _ => Ok(()),
        }
    }
}

/// Which of a table's columns give each input, and the target.
#[derive(Debug)]
pub(super) struct ColumnChoice {
    pub(super) inputs: Vec<Option<usize>>,
    pub(super) target: Option<usize>,
}

/// The names of all a table's columns. They are empty if it has no header.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) names: Vec<String>,
    /// `None` where several columns share a name.
    positions: BTreeMap<Key, Option<usize>>,
    /// The same for names as they are spelt, which tell such columns apart.
    exact_positions: BTreeMap<Key, Option<usize>>,
}

impl Header {
    pub(super) fn named(names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<String> = names.into_iter().map(|name| trim(&name).into()).collect();
        let by = |key: fn(&str) -> Key| {
            let mut positions = BTreeMap::new();
            for (position, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                positions.entry(key(name)).and_modify(|p| *p = None).or_insert(Some(position));
            }
            positions
        };
        Self { positions: by(name_key), exact_positions: by(exact_key), names }
    }

    #[cfg(feature = "io")]
    pub(super) fn unnamed(count: usize) -> Result<Self> {
        Layout::unnamed(count)?;
        Ok(Self::named(alloc::vec![String::new(); count]))
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn is_named(&self) -> bool {
        !self.positions.is_empty()
    }

    pub(super) fn position(&self, name: &str) -> Result<Option<usize>> {
        match (self.exact_positions.get(&exact_key(name)), self.positions.get(&name_key(name))) {
            (Some(None), _) => {
                bail!(Data, "several columns are named {}; rename them", quoted(name))
            }
            (None, Some(None)) => {
                let alike = self.names.iter().filter(|other| name_key(other) == name_key(name));
                bail!(Data, "{} could be any of {}; spell it exactly", quoted(name), listed(alike))
            }
            (exact, alike) => Ok(exact.or(alike).copied().flatten()),
        }
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        match self.position(name)? {
            Some(position) => Ok(position),
            None if self.is_named() => {
                // The list is cut short, so names that hold the wanted one come first.
                let (wanted, mut names) = (name.to_lowercase(), self.names.clone());
                names.sort_by_cached_key(|own| !own.to_lowercase().contains(&wanted));
                bail!(Data, "no column is named {}; there are {}", quoted(name), listed(names))
            }
            None => bail!(
                Data,
                "no header was found, so {} must be a position from 1 to {}",
                quoted(name),
                self.len()
            ),
        }
    }

    pub(super) fn source(&self, position: usize) -> SourceColumn {
        let name = self.names.get(position).cloned().unwrap_or_default();
        SourceColumn { name, position, optional: false }
    }

    /// The layout in which every used column but the target is an input.
    pub(super) fn layout(
        &self,
        target: Option<usize>,
        is_used: impl Fn(usize) -> bool,
    ) -> Result<Layout> {
        let is_input = |&position: &usize| Some(position) != target && is_used(position);
        let sources: Vec<_> = (0..self.len()).filter(is_input).map(|p| self.source(p)).collect();
        for source in &sources {
            if self.position(&source.name)?.is_none() && self.is_named() {
                bail!(Data, "{} has no name; name it, or leave it out", source.describe());
            }
        }
        let bare = Layout::unnamed(sources.len())?;
        let file_columns = self.len() + usize::from(target.is_none());
        let target = self.source(target.unwrap_or(self.len()));
        Ok(Layout { sources, target, file_columns, ..bare })
    }
}

/// Letter case does not matter, nor how words are joined: R turns `max speed` into `max.speed`.
pub(super) fn name_key(name: &str) -> Key {
    let words = name.split(|letter: char| letter.is_whitespace() || matches!(letter, '_' | '.'));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    Key::of_text(if joined.is_empty() { name } else { &joined })
}

fn exact_key(name: &str) -> Key {
    Key::matching(Field::Text(name), Matching::Exact)
}

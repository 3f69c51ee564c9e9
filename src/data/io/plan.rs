//! Gives a table's columns their roles.

use super::number::Marks;
use super::options::{Options, ReadingFor};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::warning;
use crate::data::Layout;
use crate::data::layout::{ColumnChoice, Header};
use crate::data::origin::Origin;
use std::string::String;
use std::vec::Vec;

/// Which of a file's columns give the inputs, the target and the group, and how they are read.
#[derive(Clone)]
pub(super) struct ColumnPlan {
    pub(super) header: Header,
    pub(super) layout: Layout,
    /// The column of each input, unless the file lacks it or it is one of the `declared`.
    pub(super) inputs: Vec<Option<usize>>,
    /// The inputs that are declared to be categories or dates, with their columns.
    pub(super) declared: Vec<(usize, usize)>,
    pub(super) target: Option<usize>,
    pub(super) group: Option<usize>,
    pub(super) subgroups: Option<usize>,
    /// How text spells numbers; `None` for only as programs do.
    pub(super) marks: Option<Marks>,
    pub(super) origin: Origin,
}

impl ColumnPlan {
    /// `padding` lists, in order, the columns that hold no data: empty ones, and a row index.
    pub(super) fn new(
        file: &str,
        header: Header,
        padding: &[usize],
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let plan =
            Self::of_columns(header, padding, options, purpose).map_err(|error| error.at(file))?;
        let is_by_position =
            |own: &Layout| own.image.is_none() && own.inputs > 1 && !own.is_named();
        let ignores_names =
            plan.header.is_named() && options.layout.as_ref().is_some_and(is_by_position);
        let warnings = Vec::from_iter(ignores_names.then(|| {
            warning!(
                AmbiguousFile,
                "{file} names its columns, but the model has no names, and takes them by position; \
                 an import gets names from {}",
                Setting("columns")
            )
        }));
        Ok(Self {
            origin: Origin { file: Some(file.into()), warnings, ..Origin::default() },
            ..plan
        })
    }

    /// For a file whose rows are known by their lines.
    pub(super) fn in_lines(mut self) -> Self {
        self.origin.in_lines = true;
        self
    }

    fn of_columns(
        header: Header,
        padding: &[usize],
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let find_given =
            |column: &Option<String>| column.as_deref().map(|name| find(&header, name)).transpose();
        let find_groups = |column| {
            find_given(column)
                .or_else(|error| options.has_optional_groups.then_some(None).ok_or(error))
        };
        let target = find_given(&options.hints.target)?;
        let (group, subgroups) =
            (find_groups(&options.hints.group)?, find_groups(&options.hints.subgroups)?);
        if target.is_some() && target == group {
            bail!(Settings, "the target cannot also be the group");
        }
        let (layout, ColumnChoice { mut inputs, target }) = match &options.layout {
            Some(layout) => {
                let mut choice =
                    layout.locate(&header, padding, purpose == ReadingFor::Features)?;
                if target.is_some() && choice.inputs.contains(&target) {
                    bail!(Settings, "the column given as the target is one of the model's inputs");
                }
                choice.target = target.or(choice.target).filter(|_| purpose == ReadingFor::Table);
                (Layout { conventions: options.conventions(), ..layout.clone() }, choice)
            }
            None => {
                let unused = padding.iter().chain(&group).chain(&subgroups);
                choose_columns(&header, target, unused.copied(), options, purpose)?
            }
        };
        let kinds = layout.conventions.kinds.iter();
        let not_numbers = kinds.filter(|(_, kind)| **kind != crate::data::ColumnKind::Number);
        let declared = not_numbers
            .filter_map(|(&input, _)| Some((input, inputs.get_mut(input)?.take()?)))
            .collect();
        let (marks, origin) =
            (Some(Marks::beside_typed_numbers(options.hints.decimal_comma)), Origin::default());
        Ok(Self { header, layout, inputs, declared, target, group, subgroups, marks, origin })
    }
}

/// Makes an input of every column that has no other role.
fn choose_columns(
    header: &Header,
    target: Option<usize>,
    unused: impl Iterator<Item = usize>,
    options: &Options,
    purpose: ReadingFor,
) -> Result<(Layout, ColumnChoice)> {
    let mut used = std::vec![true; header.len()];
    unused.for_each(|column| used[column] = false);
    let describe = |column| header.source(column).describe();
    for name in &options.ignore {
        let column = find(header, name)?;
        if Some(column) == target {
            bail!(Settings, "{} is the target, so it cannot be ignored", describe(column));
        }
        used[column] = false;
    }
    let last = used.iter().rposition(|&used| used).filter(|_| purpose == ReadingFor::Table);
    let target = target.or(last);
    let mut layout = header.layout(target, |column| used[column])?;
    layout.conventions = options.conventions();
    for (name, kind) in &options.columns {
        kind.check()?;
        let column = find(header, name)?;
        let Ok(input) = layout.sources.binary_search_by_key(&column, |source| source.position)
        else {
            bail!(Settings, "{} is no input, so its kind cannot be declared", describe(column));
        };
        layout.conventions.kinds.insert(input, kind.clone());
    }
    for name in &options.singles {
        let column = find(header, name)?;
        let input = layout.sources.binary_search_by_key(&column, |source| source.position).ok();
        layout
            .conventions
            .singles
            .extend(input.or((Some(column) == target).then_some(layout.inputs)));
    }
    let inputs = layout.sources.iter().map(|source| Some(source.position)).collect();
    Ok((layout, ColumnChoice { inputs, target }))
}

/// A column by its name, or else by its position from 1.
fn find(header: &Header, column: &str) -> Result<usize> {
    match (header.position(column)?, column.trim().parse::<usize>()) {
        (None, Ok(position)) if (1..=header.len()).contains(&position) => Ok(position - 1),
        (None, Ok(position)) => {
            bail!(Data, "there is no column {position}; positions go from 1 to {}", header.len())
        }
        _ => header.find(column),
    }
}

//! Gives a table's columns their roles, and collects its rows.

use super::options::{Options, Purpose};
use super::source::Source;
use crate::base::error::{Result, bail};
use crate::data::cell::{Cell, Interner, Values, append, group_key};
use crate::data::layout::{Header, Selection};
use crate::data::origin::Origin;
use crate::data::subgroups::Subgroups;
use crate::data::{Dataset, Layout};
use crate::runtime::preprocess::key::Key;
use std::vec::Vec;

/// Which of a file's columns give the inputs, the target and the group.
pub(super) struct Plan {
    layout: Layout,
    selection: Selection,
    group: Option<usize>,
    subgroups: Option<usize>,
}

impl Plan {
    /// `padding` lists the columns that hold no data: empty ones, and a row index.
    pub(super) fn new(
        header: &Header,
        padding: &[usize],
        options: &Options,
        purpose: Purpose,
    ) -> Result<Self> {
        let find =
            |column: &Option<_>| column.as_deref().map(|name| find(header, name)).transpose();
        let (target, group) = (find(&options.target)?, find(&options.group)?);
        let subgroups = find(&options.subgroups)?;
        if target.is_some() && target == group {
            bail!(Settings, "the target cannot also be the group");
        }
        if let Some(layout) = &options.layout {
            let mut selection = layout.locate(header, padding, purpose == Purpose::Features)?;
            if target.is_some() && selection.inputs.contains(&target) {
                bail!(Settings, "the column given as the target is one of the model's inputs");
            }
            selection.target = target.or(selection.target).filter(|_| purpose == Purpose::Table);
            return Ok(Self { layout: layout.clone(), selection, group, subgroups });
        }

        let mut used = std::vec![true; header.len()];
        padding.iter().chain(&group).chain(&subgroups).for_each(|&column| used[column] = false);
        for name in &options.ignore {
            let column = self::find(header, name)?;
            if Some(column) == target {
                bail!(
                    Settings,
                    "{} is the target, so it cannot be ignored",
                    header.source(column).describe()
                );
            }
            used[column] = false;
        }
        let last = used.iter().rposition(|&used| used).filter(|_| purpose == Purpose::Table);
        let target = target.or(last);
        let layout = header.layout(target, |column| used[column])?;
        let inputs = layout.sources.iter().map(|source| Some(source.position)).collect();
        Ok(Self { layout, selection: Selection { inputs, target }, group, subgroups })
    }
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

/// The rows read so far.
pub(super) struct Table<'p> {
    plan: &'p Plan,
    /// Each row's number in its file.
    numbers: Vec<u64>,
    values: Values,
    targets: Vec<Cell>,
    groups: Vec<Key>,
    subgroups: Subgroups,
    texts: Interner,
    row: Vec<Cell>,
}

impl<'p> Table<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        let (numbers, values, targets, groups, subgroups, texts, row) = Default::default();
        Self { plan, numbers, values, targets, groups, subgroups, texts, row }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Adds a row, given how to read a column of it in each role.
    pub(super) fn push<S: AsRef<str>>(
        &mut self,
        number: u64,
        feature: impl Fn(usize, &mut Interner) -> Result<Cell>,
        target: impl FnOnce(usize, &mut Interner) -> Result<Cell>,
        text: impl Fn(usize) -> S,
    ) -> Result<()> {
        let inputs = &self.plan.selection.inputs;
        self.row.resize(inputs.len(), Cell::MISSING);
        for (cell, input) in self.row.iter_mut().zip(inputs) {
            if let Some(column) = *input {
                *cell = feature(column, &mut self.texts)?;
            }
        }
        let target = self.plan.selection.target.map(|column| target(column, &mut self.texts));
        append(&mut self.targets, target.transpose()?.into_iter())?;
        let group = self.plan.group.map(|column| group_key(text(column).as_ref()));
        append(&mut self.groups, group.into_iter())?;
        if let Some(column) = self.plan.subgroups {
            self.subgroups.push(text(column).as_ref());
        }
        append(&mut self.numbers, [number].into_iter())?;
        self.values.extend(&self.row)
    }

    /// Moves the rows of `later` to the end. That gives what pushing them here would have.
    pub(super) fn append(&mut self, later: &mut Self, source: &Source) -> Result<()> {
        let cells = later.values.cells_mut().iter_mut().chain(&mut later.targets);
        self.texts.absorb(std::mem::take(&mut later.texts), cells);
        let words = self.numbers.len() + self.targets.len() + self.groups.len();
        source.afford(self.values.bytes_with(&later.values) + 8 * words + self.texts.bytes())?;
        append(&mut self.numbers, later.numbers.drain(..))?;
        append(&mut self.targets, later.targets.drain(..))?;
        append(&mut self.groups, later.groups.drain(..))?;
        let subgroups = std::mem::take(&mut later.subgroups);
        (0..subgroups.of_row.len()).for_each(|row| self.subgroups.push(subgroups.name(row)));
        self.values.append(&mut later.values)
    }

    pub(super) fn finish(self, origin: Origin) -> Result<Dataset> {
        let layout = self.plan.layout.clone();
        // Only a header may declare images to be bytes.
        let values = if layout.image.is_some() { self.values.to_numbers()? } else { self.values };
        let (origin, texts) = (Origin { numbers: self.numbers, ..origin }, self.texts.finish());
        let mut dataset = Dataset { origin, texts, ..Dataset::new(layout, values)? };
        // No text is read as an infinite number, and the search for one takes time.
        if !dataset.origin.in_lines || dataset.image_shape().is_some() {
            dataset = dataset.finite()?;
        }
        if self.plan.selection.target.is_some() {
            dataset = dataset.with_targets(self.targets)?;
        }
        if self.plan.subgroups.is_some() {
            dataset = dataset.with_named_subgroups(self.subgroups)?;
        }
        if self.plan.group.is_some() { dataset.with_group_keys(self.groups) } else { Ok(dataset) }
    }
}

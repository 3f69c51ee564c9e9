//! Rows with their targets and groups.

use super::cell::{Cell, Interner, group_key};
use super::origin::Origin;
use super::subgroups::Subgroups;
use super::values::Cells;
use super::{Layout, limits};
use crate::base::error::{Result, bail};
use crate::base::warning::Warning;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Field, Row, volume};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

/// Raw rows, with targets and groups if they have any.
///
/// ```
/// use certinet::data::Dataset;
///
/// let readings = [0.1, 7.0, 0.3, 6.5, 2.9, 1.0];
/// let data = Dataset::classification(&readings, 2, &["ok", "ok", "fault"])?
///     .with_groups(&["pump A", "pump A", "pump B"])?;
/// assert_eq!((data.len(), data.inputs(), data.units()), (3, 2, 2));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    pub(super) layout: Layout,
    pub(super) values: Cells,
    pub(super) targets: Option<Vec<Cell>>,
    pub(super) texts: Vec<Box<str>>,
    /// Numbered from 0 in order of first appearance.
    pub(super) groups: Option<Vec<u32>>,
    pub(super) subgroups: Option<Subgroups>,
    pub(super) origin: Origin,
    /// Whether its maker said that the targets are quantities.
    pub(crate) is_regression: bool,
}

impl Dataset {
    /// Rows of `inputs` numbers each, and a label for each row. NaN is a missing value.
    pub fn classification(rows: &[f32], inputs: usize, labels: &[impl Display]) -> Result<Self> {
        Self::numbers(rows, inputs)?.with_labels(labels)
    }

    /// Rows of `inputs` numbers each, and the number to predict for each row. Training on them
    /// is [regression](crate::Trainer::regress).
    pub fn regression(rows: &[f32], inputs: usize, targets: &[f32]) -> Result<Self> {
        let targets = targets.iter().map(|&target| Cell::number(target.into())).collect();
        Self { is_regression: true, ..Self::numbers(rows, inputs)? }.with_targets(targets)
    }

    /// Images of one `[height, width, channels]`, the channel varying fastest, and their labels.
    pub fn images(pixels: &[u8], shape: [usize; 3], labels: &[impl Display]) -> Result<Self> {
        Self::new(Layout::image(shape)?, Cells::Bytes(pixels.into()))?.with_labels(labels)
    }

    /// Rows of `inputs` numbers each, without targets.
    pub fn numbers(rows: &[f32], inputs: usize) -> Result<Self> {
        Self::new(Layout::unnamed(inputs)?, Cells::Numbers(rows.into()))?.finite()
    }

    /// A table with these column names, row after row. `target` names the column to predict.
    ///
    /// ```
    /// use certinet::Field::{Missing, Number, Text};
    /// use certinet::data::Dataset;
    ///
    /// let fields = [Number(39.0), Text("clerk"), Text("no"), Missing, Text("pilot"), Text("yes")];
    /// let data = Dataset::table(&["age", "job", "bought"], &fields, Some("bought"))?;
    /// assert_eq!((data.inputs(), data.target(1)), (2, Text("yes")));
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn table(
        names: &[impl AsRef<str>],
        fields: &[Field<'_>],
        target: Option<&str>,
    ) -> Result<Self> {
        let header = super::layout::Header::named(names.iter().map(|name| name.as_ref().into()));
        let target = target.map(|name| header.find(name)).transpose()?;
        let layout = header.layout(target, |_| true)?;
        whole_rows(fields.len(), names.len())?;
        let (mut texts, mut cells, mut targets) = (Interner::default(), Vec::new(), Vec::new());
        for (index, &field) in fields.iter().enumerate() {
            if Some(index % names.len()) == target {
                targets.push(texts.target(field, &layout.conventions));
            } else {
                cells.push(texts.feature(field));
            }
        }
        let table = Self::new(layout, Cells::Mixed(cells))?.with_texts(texts);
        if target.is_some() { table.with_targets(targets)? } else { table }.finite()
    }

    /// Declares which rows belong together, such as the readings of one machine. The split and the
    /// certificate then count whole groups.
    pub fn with_groups(self, groups: &[impl Display]) -> Result<Self> {
        self.with_group_keys(groups.iter().map(|group| group_key(&group.to_string())).collect())
    }

    pub(super) fn with_group_keys(mut self, keys: Vec<Key>) -> Result<Self> {
        self.one_for_each_row(keys.len(), "groups")?;
        if let Some(row) = keys.iter().position(|&key| key == Key::MISSING) {
            bail!(Data, "{}: the group is missing", self.place(row));
        }
        let groups = number_groups(keys.iter());
        self.origin.group_names = Vec::new();
        for (&group, key) in groups.iter().zip(keys) {
            if group as usize == self.origin.group_names.len() {
                self.origin.group_names.push(key);
            }
        }
        self.groups = Some(groups);
        Ok(self)
    }

    /// Names the part of the population that each row is from, such as its site, so that a claim
    /// can be made for each part. The model does not see these names.
    pub fn with_subgroups(self, names: &[impl Display]) -> Result<Self> {
        self.with_named_subgroups(names.iter().map(ToString::to_string).collect())
    }

    pub(super) fn with_named_subgroups(mut self, subgroups: Subgroups) -> Result<Self> {
        self.one_for_each_row(subgroups.of_row.len(), "subgroups")?;
        if let Some(row) = (0..self.len()).find(|&row| subgroups.key(row) == Key::MISSING) {
            bail!(Data, "{}: the subgroup is missing", self.place(row));
        }
        self.subgroups = Some(subgroups);
        Ok(self)
    }

    /// Declares each row to be an image of this `[height, width, channels]`.
    pub fn with_image_shape(mut self, shape: [usize; 3]) -> Result<Self> {
        if volume(shape) != Ok(self.inputs()) {
            bail!(Data, "rows of {} values are not images of shape {shape:?}", self.inputs());
        }
        // Byte images get a fixed divisor. A table is stored as bytes when all its rows allow it,
        // and the divisor may not depend on that.
        if self.image_shape().is_none() && !matches!(self.values, Cells::Numbers(_)) {
            self.values = self.values.to_numbers()?;
        }
        let conventions = core::mem::take(&mut self.layout.conventions);
        self.layout = Layout { conventions, ..Layout::image(shape)? };
        self.finite()
    }

    /// A copy of the rows at these positions. Messages still give their original places.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.len()) {
            bail!(Data, "there is no row at position {row} among {}", self.len());
        }
        let numbers = rows.iter().map(|&row| self.origin.number(row)).collect();
        let Origin { file, in_lines, group_names, hints, warnings, merged_labels, .. } =
            &self.origin;
        let selected = Self {
            layout: self.layout.clone(),
            values: self.values.select(rows, self.inputs()),
            targets: self.targets.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            texts: self.texts.clone(),
            groups: None,
            subgroups: self
                .subgroups
                .as_ref()
                .map(|all| rows.iter().map(|&row| all.name(row)).collect()),
            origin: Origin {
                file: file.clone(),
                in_lines: *in_lines,
                numbers,
                group_names: Vec::new(),
                hints: hints.clone(),
                warnings: warnings.clone(),
                merged_labels: merged_labels.clone(),
            },
            is_regression: self.is_regression,
        };
        let Some(groups) = &self.groups else { return Ok(selected) };
        selected
            .with_group_keys(rows.iter().map(|&row| group_names[groups[row] as usize]).collect())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.inputs()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of independent units: groups if there are any, else rows.
    pub fn units(&self) -> usize {
        let last_group = self.groups.as_ref().and_then(|groups| groups.iter().max());
        last_group.map_or(self.len(), |&group| group as usize + 1)
    }

    /// The number of values in a row, without its target and group.
    pub fn inputs(&self) -> usize {
        self.layout.inputs
    }

    /// The names and order of the columns.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Height, width and channels, if the rows are images.
    pub fn image_shape(&self) -> Option<[usize; 3]> {
        self.layout.image
    }

    /// Whether the rows come with targets.
    pub fn has_targets(&self) -> bool {
        self.targets.is_some()
    }

    /// Whether the rows come in groups.
    pub fn has_groups(&self) -> bool {
        self.groups.is_some()
    }

    /// A row's label or number. Labels that are numbers come as numbers. It is missing if there is
    /// no such row.
    pub fn target(&self, row: usize) -> Field<'_> {
        let cell = self.targets.as_ref().and_then(|targets| targets.get(row));
        cell.map_or(Field::Missing, |cell| cell.field(&self.texts))
    }

    /// A row's group. Groups are numbered from 0 in order of first appearance.
    pub fn group(&self, row: usize) -> Option<u32> {
        self.groups.as_ref()?.get(row).copied()
    }

    /// A row's subgroup, as a position among the [`subgroup_names`](Self::subgroup_names).
    pub fn subgroup(&self, row: usize) -> Option<u32> {
        self.subgroups.as_ref()?.of_row.get(row).copied()
    }

    /// The subgroups in order of first appearance. There are none unless they were declared.
    pub fn subgroup_names(&self) -> &[String] {
        self.subgroups.as_ref().map_or(&[], |subgroups| &subgroups.names)
    }

    /// The column that a reader took the subgroups from.
    pub fn subgroup_column(&self) -> Option<&str> {
        self.origin.hints.subgroups.as_deref()
    }

    /// What the reader left out of the file, or had to guess. Training and predicting repeat them.
    pub fn warnings(&self) -> &[Warning] {
        &self.origin.warnings
    }

    /// A row's values. Pass the same `buffer` each time, and no call but the first allocates.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn row<'a: 'b, 'b>(&'a self, row: usize, buffer: &'b mut Vec<Field<'a>>) -> Row<'b> {
        self.values.row(row * self.inputs()..(row + 1) * self.inputs(), &self.texts, buffer)
    }

    /// Where a row came from, such as `data.csv, line 7` or `row 6`.
    pub fn place(&self, row: usize) -> String {
        let unit = if self.origin.in_lines { "line" } else { "row" };
        match &self.origin.file {
            Some(file) => format!("{file}, {unit} {}", self.origin.number(row)),
            None => format!("{unit} {}", self.origin.number(row)),
        }
    }

    /// The file's name, or a phrase in its stead.
    pub(crate) fn source(&self) -> &str {
        self.origin.file.as_deref().unwrap_or("the data")
    }

    pub(crate) fn cell_place(&self, row: usize, column: usize) -> String {
        format!("{}, {}", self.place(row), self.layout.describe(column))
    }

    pub(crate) fn field(&self, row: usize, column: usize) -> Field<'_> {
        self.values.get(row * self.inputs() + column).field(&self.texts)
    }

    pub(super) fn new(layout: Layout, values: Cells) -> Result<Self> {
        whole_rows(values.len(), layout.inputs)?;
        if values.len() / layout.inputs > limits::ROWS {
            bail!(Data, "there are more than {} rows, which is the limit", limits::ROWS);
        }
        let origin = Origin::default();
        Ok(Self {
            layout,
            values,
            targets: None,
            texts: Vec::new(),
            groups: None,
            subgroups: None,
            origin,
            is_regression: false,
        })
    }

    fn with_labels(self, labels: &[impl Display]) -> Result<Self> {
        let (mut texts, conventions) = (Interner::default(), &self.layout.conventions);
        let target = |label: String| texts.target(Field::Text(&label), conventions);
        let targets = labels.iter().map(ToString::to_string).map(target).collect();
        self.with_texts(texts).with_targets(targets)
    }

    /// Adds the texts that cells point to.
    pub(super) fn with_texts(mut self, texts: Interner) -> Self {
        self.origin.merged_labels.extend(texts.label_spellings.merged());
        self.texts.extend(texts.finish());
        self
    }

    pub(super) fn with_targets(mut self, targets: Vec<Cell>) -> Result<Self> {
        self.one_for_each_row(targets.len(), "targets")?;
        if let Some(row) = targets.iter().position(|target| target.value().is_infinite()) {
            bail!(Data, "{}: the target is infinite", self.place(row));
        }
        self.targets = Some(targets);
        Ok(self)
    }

    fn one_for_each_row(&self, count: usize, what: &str) -> Result<()> {
        if count != self.len() {
            bail!(Data, "there are {} rows but {count} {what}", self.len());
        }
        Ok(())
    }

    /// Refuses infinite values, and in images missing ones too.
    pub(super) fn finite(self) -> Result<Self> {
        let is_image = self.image_shape().is_some();
        let is_bad = |value: f64| value.is_infinite() | (is_image & value.is_nan());
        let found = match &self.values {
            Cells::Bytes(_) => None,
            Cells::Numbers(values) => first_where(values, |value| is_bad(value.into())),
            Cells::Mixed(values) => first_where(values, |cell| is_bad(cell.value())),
        };
        if let Some(index) = found {
            let place = self.cell_place(index / self.inputs(), index % self.inputs());
            bail!(Data, "{place}: the value is not a finite number");
        }
        Ok(self)
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Dataset");
        summary.field("rows", &self.len()).field("layout", &self.layout).finish_non_exhaustive()
    }
}

/// For what is seldom found: a first pass without an early exit is vectorised.
fn first_where<T: Copy>(values: &[T], is_wanted: impl Fn(T) -> bool) -> Option<usize> {
    let has_any = values.iter().fold(false, |any, &value| any | is_wanted(value));
    has_any.then(|| values.iter().position(|&value| is_wanted(value)))?
}

fn whole_rows(values: usize, columns: usize) -> Result<()> {
    if !values.is_multiple_of(columns) {
        bail!(Data, "{values} values do not make whole rows of {columns}");
    }
    Ok(())
}

pub(super) fn number_groups<K: Ord>(keys: impl IntoIterator<Item = K>) -> Vec<u32> {
    let mut numbers = BTreeMap::new();
    let number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}

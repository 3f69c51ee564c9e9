//! A data set under the columns of a model, or of another data set.

use super::cell::{Cell, label};
use super::layout::Header;
use super::values::Cells;
use super::{Dataset, Layout};
use crate::base::error::Result;
use crate::runtime::preprocess::Field;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

impl Dataset {
    /// These rows with the columns that a model or another data set has, in its order.
    ///
    /// Columns are matched by name if both sides have names. Others are dropped, and the target
    /// may be absent.
    pub(crate) fn aligned(&self, layout: &Layout) -> Result<Cow<'_, Self>> {
        let data = self.with_columns_of(layout)?;
        let conventions = &layout.conventions;
        Ok(if conventions.is_quantity || conventions.is_format_1 {
            Self::without_codes(data)
        } else {
            data
        })
    }

    /// Turns targets that were kept as text, lest classes merge, into the numbers that they spell.
    pub(crate) fn without_codes(mut data: Cow<'_, Self>) -> Cow<'_, Self> {
        let number = |data: &Self, row| match data.target(row) {
            Field::Text(text) => label(text).number(),
            _ => None,
        };
        for row in 0..data.len() {
            if let Some(number) = number(&data, row)
                && let Some(targets) = &mut data.to_mut().targets
            {
                targets[row] = Cell::number(number);
            }
        }
        data
    }

    fn with_columns_of(&self, layout: &Layout) -> Result<Cow<'_, Self>> {
        if !layout.is_named() || !self.layout.is_named() {
            layout.check_shape(&self.layout).map_err(|error| error.at(self.source()))?;
            return Ok(Cow::Borrowed(self));
        }
        // The target takes part as a last column, since the model may have it as an input.
        let own_target = self.targets.as_ref().map(|_| self.layout.target.name.as_str());
        let header = Header::named(self.layout.names().chain(own_target).map(String::from));
        let found = layout.locate_by_name(&header).map_err(|error| error.at(self.source()))?;
        let is_input = found.inputs.contains(&Some(self.inputs()));
        let target = found.target.or(own_target.filter(|_| !is_input).map(|_| self.inputs()));
        let in_order = found.inputs.iter().copied().eq((0..self.inputs()).map(Some));
        if in_order && target.is_none_or(|target| target == self.inputs()) {
            return Ok(Cow::Borrowed(self));
        }
        let cell = |row: usize, column: usize| match &self.targets {
            Some(targets) if column == self.inputs() => targets[row],
            _ => self.values.get(row * self.inputs() + column),
        };
        let (mut values, mut cells) = (Cells::default(), Vec::new());
        for row in 0..self.len() {
            cells.clear();
            cells
                .extend(found.inputs.iter().map(|at| at.map_or(Cell::MISSING, |at| cell(row, at))));
            values.extend(&cells)?;
        }
        Ok(Cow::Owned(Self {
            layout: layout.clone(),
            values,
            targets: target.map(|column| (0..self.len()).map(|row| cell(row, column)).collect()),
            texts: self.texts.clone(),
            groups: self.groups.clone(),
            subgroups: self.subgroups.clone(),
            origin: self.origin.clone(),
            is_regression: self.is_regression,
        }))
    }

    /// These rows under a model's own column names and positions, as its training saw them.
    pub(crate) fn relabelled(&self, layout: &Layout) -> Result<Cow<'_, Self>> {
        let mut data = self.aligned(layout)?;
        let mut wanted = layout.clone();
        wanted.sources.iter_mut().for_each(|source| source.optional = false);
        let has_columns = data.layout == *layout || data.layout == wanted;
        if !has_columns || !data.layout.conventions.stores_as(&layout.conventions) {
            let data = data.to_mut();
            // Only a header may declare images to be bytes.
            let becomes_image = layout.image.is_some() && data.layout.image.is_none();
            if becomes_image && !matches!(data.values, Cells::Numbers(_)) {
                data.values = data.values.to_numbers()?;
            }
            data.layout = wanted;
        }
        Ok(data)
    }
}

//! The contents of IDX and NPY files: tables, images and labels.

use super::collector::Collector;
use super::element::{ArrayHeader, Kind};
use super::input::{Format, Input};
use super::limits;
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::rows::{Labels, Rows};
use super::{idx, npy};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::cell::{Interner, append, group_key};
use crate::data::conventions::Conventions;
use crate::data::layout::Header;
use crate::data::origin::Origin;
use crate::data::subgroups::Subgroups;
use crate::data::values::Cells;
use crate::data::{Dataset, Layout, is_channels_first};
use crate::runtime::preprocess::key::Key;
use std::boxed::Box;
use std::io::Cursor;
use std::vec::Vec;

/// About this many bytes are decoded at a time.
const BLOCK: usize = 1 << 16;

/// An array whose rows are read in order, with an image's channel varying fastest.
pub(super) struct Array<'a> {
    input: Input<'a>,
    element: ArrayHeader,
    rows: usize,
    row_bytes: usize,
    rows_read: usize,
}

impl<'a> Array<'a> {
    pub(super) fn open(mut input: Input<'a>) -> Result<Self> {
        let element = match input.format {
            Format::Idx => idx::describe(&mut input)?,
            Format::Npy => npy::describe(&mut input)?,
            _ => {
                bail!(Data, "{} is not a single array", input.source.name)
            }
        };
        let (name, shape) = (&input.source.name, &element.shape);
        if !(1..=4).contains(&shape.len()) {
            bail!(Data, "{name}: an array needs 1 to 4 dimensions, not {}", shape.len());
        }
        let width = shape[1..].iter().fold(1_usize, |width, &side| width.saturating_mul(side));
        let (rows, row_bytes) = (shape[0], width.saturating_mul(element.size));
        if rows == 0 || width == 0 {
            bail!(Data, "{name}: the array is empty, with shape {shape:?}");
        }
        let bytes = (rows as u64).saturating_mul(row_bytes as u64);
        if rows > limits::ROWS || width > limits::FEATURES || bytes > limits::UNPACKED_BYTES {
            bail!(
                Data,
                "{name}: the header claims shape {shape:?}, past the limits of {} rows, {} values a \
                 row and {} GiB",
                limits::ROWS,
                limits::FEATURES,
                limits::UNPACKED_BYTES >> 30
            );
        }
        let mut array = Self { input, element, rows, row_bytes, rows_read: 0 };
        array.reorder()?;
        Ok(array)
    }

    /// Brings Fortran order and PyTorch's channels-first images into our order, in memory.
    fn reorder(&mut self) -> Result<()> {
        let ArrayHeader { fortran_order, size, ref shape, .. } = self.element;
        let channels_first = matches!(shape[..], [_, a, b, c] if is_channels_first([a, b, c]));
        if !fortran_order && !channels_first {
            return Ok(());
        }
        // The length and the stride in bytes of each axis.
        let mut axes = [(1, 0); 4];
        for (axis, &side) in shape.iter().enumerate() {
            let faster = if fortran_order { &shape[..axis] } else { &shape[axis + 1..] };
            axes[axis] = (side, size * faster.iter().product::<usize>());
        }
        if channels_first {
            axes[1..].rotate_left(1);
            self.element.shape[1..].rotate_left(1);
        }
        let (mut stored, mut ordered) = (Vec::new(), Vec::new());
        self.read(self.rows, &mut stored)?;
        let offsets =
            |axis: usize, base: usize| (0..axes[axis].0).map(move |i| base + i * axes[axis].1);
        let lines =
            offsets(0, 0).flat_map(|base| offsets(1, base)).flat_map(|base| offsets(2, base));
        for start in lines.flat_map(|base| offsets(3, base)) {
            append(&mut ordered, stored[start..start + size].iter().copied())?;
        }
        self.input.bytes = Box::new(Cursor::new(ordered));
        self.rows_read = 0;
        Ok(())
    }

    /// Appends the bytes of up to `count` rows. After the last row the file must end.
    fn read(&mut self, count: usize, buffer: &mut Vec<u8>) -> Result<()> {
        let count = count.min(self.rows - self.rows_read);
        let wanted = count as u64 * self.row_bytes as u64;
        let found = self.input.append(wanted, buffer)?;
        self.rows_read += found / self.row_bytes;
        if (found as u64) < wanted {
            let (name, claimed, held) = (&self.input.source.name, self.rows, self.rows_read);
            bail!(
                Data,
                "{name} is cut short: its header claims {claimed} rows, but it holds {held}"
            );
        }
        if self.rows_read == self.rows && self.input.append(1, &mut Vec::new())? > 0 {
            bail!(
                Data,
                "{} goes on after the {} rows that its header claims",
                self.input.source.name,
                self.rows
            );
        }
        Ok(())
    }

    /// Calls `visit` with the next `count` rows, a block at a time, and the number of its first.
    fn for_each_block(
        &mut self,
        count: usize,
        mut visit: impl FnMut(&Self, u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let end = self.rows_read.saturating_add(count).min(self.rows);
        let mut block = Vec::new();
        while self.rows_read < end {
            let first = self.rows_read as u64 + 1;
            block.clear();
            self.read((end - self.rows_read).min(BLOCK.div_ceil(self.row_bytes)), &mut block)?;
            visit(self, first, &block)?;
        }
        Ok(())
    }

    /// Converts each element of the next `count` rows, which may add to `texts`.
    fn elements<T>(
        &mut self,
        count: usize,
        texts: &mut Interner,
        convert: impl Fn(&ArrayHeader, &[u8], &mut Interner) -> T,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.for_each_block(count, |Self { element, input, .. }, _, block| {
            let elements = block.chunks(element.size);
            input.source.afford((all.len() + elements.len()) * size_of::<T>() + texts.bytes())?;
            append(&mut all, elements.map(|bytes| convert(element, bytes, texts)))
        })?;
        Ok(all)
    }

    fn check_single_column(&self) -> Result<()> {
        if self.row_bytes != self.element.size {
            let (name, shape) = (&self.input.source.name, &self.element.shape);
            bail!(Data, "{name} must have one value for each row, but its shape is {shape:?}");
        }
        Ok(())
    }

    pub(super) fn labels(mut self, conventions: &Conventions) -> Result<Labels> {
        self.check_single_column()?;
        let mut texts = Interner::default();
        let target = |element: &ArrayHeader, bytes: &[u8], texts: &mut _| {
            element.target(bytes, texts, conventions)
        };
        let cells = self.elements(usize::MAX, &mut texts, target)?;
        Ok(Labels { name: self.input.source.name, cells, texts })
    }

    pub(super) fn subgroups(mut self) -> Result<Subgroups> {
        self.check_single_column()?;
        let mut subgroups = Subgroups::default();
        self.for_each_block(usize::MAX, |Self { element, input, .. }, _, block| {
            block.chunks(element.size).for_each(|bytes| subgroups.push(&element.text(bytes)));
            input.source.afford(size_of_val(&subgroups.of_row[..]))
        })?;
        Ok(subgroups)
    }

    pub(super) fn group_keys(mut self) -> Result<Vec<Key>> {
        self.check_single_column()?;
        let key = |element: &ArrayHeader, bytes: &[u8], _: &mut _| group_key(&element.text(bytes));
        self.elements(usize::MAX, &mut Interner::default(), key)
    }
}

/// An array as a data set.
pub(super) struct ArrayRows<'a> {
    array: Array<'a>,
    contents: ArrayContents,
}

enum ArrayContents {
    Images(Box<Layout>),
    Table(Box<ColumnPlan>),
}

impl<'a> ArrayRows<'a> {
    pub(super) fn new(array: Array<'a>, options: &Options, purpose: ReadingFor) -> Result<Self> {
        let name = &array.input.source.name;
        let images = |shape| Self::images(shape, options).map_err(|error| error.at(name));
        let contents = match array.element.shape[..] {
            [_, height, width] => images([height, width, 1])?,
            [_, height, width, channels] => images([height, width, channels])?,
            _ => {
                let header = Header::unnamed(array.row_bytes / array.element.size);
                let header = header.map_err(|error| error.at(name))?;
                let plan = ColumnPlan::new(name, header, &[], options, purpose)?;
                ArrayContents::Table(Box::new(ColumnPlan { marks: None, ..plan }))
            }
        };
        Ok(Self { contents, array })
    }

    fn images(shape: [usize; 3], options: &Options) -> Result<ArrayContents> {
        let columns = [&options.hints.target, &options.hints.group, &options.hints.subgroups];
        if columns.iter().any(|column| column.is_some()) || !options.ignore.is_empty() {
            bail!(
                Settings,
                "images have no columns for {target}, {group}, {subgroups} or {ignore}; see {labels}",
                target = Setting("target"),
                group = Setting("group"),
                subgroups = Setting("subgroups"),
                ignore = Setting("ignore"),
                labels = Setting("labels")
            );
        }
        if !options.columns.is_empty() {
            bail!(Settings, "images have no columns for {}", Setting("column"));
        }
        let layout = Layout { conventions: options.conventions(), ..Layout::image(shape)? };
        options.layout.as_ref().map_or(Ok(()), |wanted| wanted.check_shape(&layout))?;
        Ok(ArrayContents::Images(Box::new(layout)))
    }
}

impl Rows for ArrayRows<'_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let array = &mut self.array;
        let mut origin =
            Origin { file: Some(array.input.source.name.clone()), ..Origin::default() };
        match &self.contents {
            ArrayContents::Images(layout) => {
                let first = array.rows_read as u64 + 1;
                let dataset = Dataset::new(Layout::clone(layout), pixels(array, count)?)?;
                if first > 1 {
                    origin.numbers.extend(first..=array.rows_read as u64);
                }
                Dataset { origin, ..dataset }.finite()
            }
            ArrayContents::Table(plan) => {
                let (mut table, mut rows) = (Collector::new(plan), Collector::new(plan));
                array.for_each_block(
                    count,
                    |Array { input, element, row_bytes, .. }, first, block| {
                        for (number, row) in (first..).zip(block.chunks(*row_bytes)) {
                            let at = |column: usize| &row[column * element.size..][..element.size];
                            rows.push(
                                number,
                                |column| element.cell(at(column)),
                                |column| element.value(at(column)),
                            )?;
                        }
                        table.append(&mut rows, &input.source)
                    },
                )?;
                table.finish()
            }
        }
    }
}

/// Bytes only if the header says so: how pixels are scaled must not depend on their values.
fn pixels(array: &mut Array<'_>, count: usize) -> Result<Cells> {
    if (array.element.kind, array.element.size) == (Kind::Unsigned, 1) {
        let mut bytes = Vec::new();
        array.read(count, &mut bytes)?;
        return Ok(Cells::Bytes(bytes));
    }
    let number = |element: &ArrayHeader, bytes: &[u8], _: &mut _| element.number(bytes) as f32;
    Ok(Cells::Numbers(array.elements(count, &mut Interner::default(), number)?))
}

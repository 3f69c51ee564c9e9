//! How a table of samples becomes windows. A model stores it, to read other tables alike.

use crate::base::bytes::{ByteReader, ByteWriter, well_formed};
use crate::base::error::ModelError;
use crate::runtime::preprocess::signal::LONGEST;
use alloc::string::String;
use alloc::vec::Vec;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SampleColumn {
    pub name: String,
    pub position: usize,
    /// Whether it is no channel, and a change in it ends a recording.
    pub is_boundary: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Windowing {
    pub window: usize,
    pub hop: usize,
    /// The channels, and those that name recordings and groups.
    pub columns: Vec<SampleColumn>,
    /// Which of those names the units that a certificate counts, unless the groups came apart.
    pub unit: Option<usize>,
    pub target_position: usize,
    pub file_columns: usize,
}

impl Windowing {
    /// The positions of the channels among the columns.
    pub(super) fn channels(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&at| !self.columns[at].is_boundary)
    }

    pub(super) fn write<'w>(writer: &'w mut ByteWriter, own: &Self) -> &'w mut ByteWriter {
        writer.count(own.window).count(own.hop).optional(own.unit, ByteWriter::count);
        writer.count(own.target_position);
        writer.count(own.file_columns).count(own.columns.len());
        let write = |writer: &'w mut ByteWriter, column: &SampleColumn| {
            writer.text(&column.name).count(column.position).flag(column.is_boundary)
        };
        own.columns.iter().fold(writer, write)
    }

    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let (window, hop) = (reader.count()?, reader.count()?);
        let unit = reader.optional(ByteReader::count)?;
        let (target_position, file_columns) = (reader.count()?, reader.count()?);
        let column = |reader: &mut ByteReader| {
            let column = SampleColumn {
                name: reader.text()?.into(),
                position: reader.count()?,
                is_boundary: reader.flag()?,
            };
            well_formed(column.position < file_columns).map(|()| column)
        };
        let columns: Vec<_> =
            (0..reader.count()?).map(|_| column(reader)).collect::<Result<_, _>>()?;
        let own = Self { window, hop, columns, unit, target_position, file_columns };
        let are_sized = [window, hop].iter().all(|len| (1..=LONGEST).contains(len));
        let are_placed = unit < Some(own.columns.len()) && target_position < file_columns;
        well_formed(are_sized && are_placed && own.channels().next().is_some()).map(|()| own)
    }
}

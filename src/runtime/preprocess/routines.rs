//! The parts of preprocessing that a program's [`Capabilities`](crate::Capabilities) may leave out.

use super::column::DateParsers;
use super::image::Image;
use super::row::Row;
use super::signal::{SignalInput, SignalReader};
use super::table::Table;
use crate::base::error::InputError;

type Applied = Result<(), InputError>;
type TableFeatures = fn(&Table, Row, &mut [f32], DateParsers) -> Applied;
type ImageFeatures = fn(&Image, Row, &mut [f32], &mut [f32]) -> Applied;

#[derive(Clone, Copy, Debug)]
pub(crate) struct InputRoutines {
    pub table: Option<TableFeatures>,
    pub dates: DateParsers,
    pub image: Option<ImageFeatures>,
    pub read_signal: Option<SignalReader>,
}

impl InputRoutines {
    pub(crate) const ALL: Self = Self {
        table: Some(|table, row, out, parsers| table.apply(row, out, parsers)),
        dates: DateParsers::ALL,
        image: Some(|image, row, out, scratch| image.apply(row, out, scratch)),
        read_signal: Some(|reader, size, is_spectral| SignalInput::read(reader, size, is_spectral)),
    };
}

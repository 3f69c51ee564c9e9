//! Decodes one column of a row group, a batch of rows at a time.

use super::pages::UnpackedPages;
use super::shared_file::{SharedFile, damaged};
use crate::base::error::{Error, Result, bail};
use crate::base::message::Setting;
use crate::data::cell::{Cell, Interner};
use crate::data::io::collector::RawValue;
use crate::data::io::decoding::composed;
use crate::data::io::element::half;
use crate::data::io::plan::ColumnPlan;
use chrono::{DateTime, Datelike, NaiveDateTime, Timelike};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result as PageResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescriptor;
use std::boxed::Box;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// What a column's stored integers or bytes stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// Numbers, or text.
    Plain,
    Boolean,
    Unsigned,
    /// With this many places.
    Decimal(i32),
    Half,
    Uuid,
    Date,
    /// In this many ticks a second, as is a time stamp.
    Time(i64),
    Timestamp(i64),
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Timestamp(about)), ..) => Self::Timestamp(ticks(&about.unit)),
            (Some(LogicalType::Time(about)), ..) => Self::Time(ticks(&about.unit)),
            (Some(LogicalType::Float16), ..) => Self::Half,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (_, Old::TIMESTAMP_MILLIS, _) => Self::Timestamp(1_000),
            (_, Old::TIMESTAMP_MICROS, _) | (.., Type::INT96) => Self::Timestamp(1_000_000),
            (_, Old::TIME_MILLIS, _) => Self::Time(1_000),
            (_, Old::TIME_MICROS, _) => Self::Time(1_000_000),
            (_, Old::DATE, _) => Self::Date,
            (_, Old::DECIMAL, _) => Self::Decimal(column.type_scale()),
            (_, Old::UINT_32 | Old::UINT_64, _) => Self::Unsigned,
            (.., Type::BOOLEAN) => Self::Boolean,
            _ => Self::Plain,
        }
    }

    fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Time(_) | Self::Timestamp(_))
    }

    fn of_integer(self, stored: i64) -> RawValue<'static> {
        let moment = |ticks: i64| {
            let nanoseconds = stored.rem_euclid(ticks) * (1_000_000_000 / ticks);
            Some(
                DateTime::from_timestamp(stored.div_euclid(ticks), nanoseconds as u32)?.naive_utc(),
            )
        };
        let text = match self {
            Self::Boolean => return RawValue::boolean(stored != 0),
            Self::Unsigned => return RawValue::integer((stored as u64).into()),
            Self::Decimal(places) => return decimal(stored.into(), places),
            Self::Plain | Self::Half | Self::Uuid => return RawValue::integer(stored.into()),
            Self::Date => DateTime::from_timestamp(stored.saturating_mul(86_400), 0)
                .map(|at| at.date_naive().to_string()),
            Self::Time(ticks) => moment(ticks).map(|at| at.time().to_string()),
            Self::Timestamp(ticks) => moment(ticks).map(stamp),
        };
        RawValue::Text(text.unwrap_or_else(|| "out of range".into()).into())
    }

    fn of_bytes(self, stored: &[u8]) -> RawValue<'_> {
        match (self, stored) {
            (Self::Half, &[low, high]) => {
                RawValue::Number(half(u16::from_le_bytes([low, high]).into()))
            }
            (Self::Uuid, _) => RawValue::Text(
                stored
                    .iter()
                    .fold(String::from("id "), |text, byte| text + &format!("{byte:02x}"))
                    .into(),
            ),
            (Self::Decimal(places), &[first, ..]) if stored.len() <= 16 => {
                let sign = if first >= 0x80 { -1 } else { 0 };
                decimal(
                    stored.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)),
                    places,
                )
            }
            _ => RawValue::Text(composed(String::from_utf8_lossy(stored.trim_ascii()))),
        }
    }
}

/// As it displays. Formatting would take most of the time that a log takes to read.
fn stamp(at: NaiveDateTime) -> String {
    let (Ok(year @ ..10_000), 0) = (u32::try_from(at.year()), at.nanosecond()) else {
        return at.to_string();
    };
    let mut text = *b"0000-00-00 00:00:00";
    let pairs = [year / 100, year % 100, at.month(), at.day(), at.hour(), at.minute(), at.second()];
    for (place, pair) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(pairs) {
        text[place] += (pair / 10) as u8;
        text[place + 1] += (pair % 10) as u8;
    }
    str::from_utf8(&text).unwrap_or_default().into()
}

/// The number that the same digits give in a text file.
fn decimal(digits: i128, places: i32) -> RawValue<'static> {
    match places {
        0 => RawValue::integer(digits),
        // Both are exact in `f64`, so only the division rounds.
        1..=15 if digits.unsigned_abs() < 1 << 53 => {
            RawValue::Number(digits as f64 / 10_u64.pow(places as u32) as f64)
        }
        _ => RawValue::Text(format!("{digits}e{}", -i64::from(places)).into()),
    }
}

/// A batch's values that are not null.
enum ColumnValues {
    Numbers(Vec<f64>),
    Integers(Vec<i64>),
    Bytes(Vec<ByteArray>),
}

pub(super) struct ColumnDecoder {
    reader: ColumnReader,
    meaning: Meaning,
    /// Its place in the plan's header.
    column: usize,
    /// Whether it is an input of no declared kind, for which `cells` are made.
    is_input: bool,
    /// The level of a value that is not null, and each row's level.
    full_level: i16,
    levels: Vec<i16>,
    stored: ColumnValues,
    /// Each row's place among the stored values. Empty if no row is null.
    positions: Vec<Option<u32>>,
    pub(super) cells: Vec<Cell>,
    pub(super) texts: Interner,
    pub(super) fault: Option<Error>,
}

impl ColumnDecoder {
    pub(super) fn new(
        file: SharedFile,
        chunk: &ColumnChunkMetaData,
        column: usize,
        is_input: bool,
    ) -> Result<Self> {
        let about = chunk.column_descr_ptr();
        if about.max_rep_level() > 0 {
            bail!(
                Data,
                "it holds lists; spread them over columns, or leave it out with {}",
                Setting("ignore")
            );
        }
        let (meaning, full_level) = (Meaning::of(&about), about.max_def_level());
        let reader = get_column_reader(about, Box::new(UnpackedPages::new(file, chunk)?));
        let (levels, positions, cells, texts, fault) = Default::default();
        let stored = ColumnValues::Numbers(Vec::new());
        Ok(Self {
            reader,
            meaning,
            column,
            is_input,
            full_level,
            levels,
            stored,
            positions,
            cells,
            texts,
            fault,
        })
    }

    /// Reads `count` rows, of which the first has the number `first`, from the file `name`.
    pub(super) fn decode(
        &mut self,
        count: usize,
        plan: &ColumnPlan,
        name: &str,
        first: u64,
    ) -> Result<()> {
        let stored = self.read(count).map_err(|error| damaged(name, &error))?;
        self.positions.clear();
        if stored < count {
            let mut next = 0..stored as u32;
            let position = |&level: &i16| if level == self.full_level { next.next() } else { None };
            self.positions.extend(self.levels.iter().map(position));
        }
        if stored.max(self.positions.len()) != count {
            bail!(Data, "{name} is damaged: a column has fewer rows than its row group claims");
        }
        self.cells.clear();
        match &self.stored {
            _ if !self.is_input => {}
            ColumnValues::Numbers(numbers) if stored == count => {
                self.cells.extend(numbers.iter().map(|&number| Cell::number(number)))
            }
            ColumnValues::Integers(numbers)
                if stored == count
                    && self.meaning == Meaning::Plain
                    && numbers.iter().all(|&number| i32::try_from(number).is_ok()) =>
            {
                self.cells.extend(numbers.iter().map(|&number| Cell::number(number as f64)))
            }
            _ => self.make_cells(count, plan, first)?,
        }
        Ok(())
    }

    /// Returns how many of the values are not null.
    fn read(&mut self, count: usize) -> PageResult<usize> {
        fn batch<T: DataType, V>(
            reader: &mut ColumnReaderImpl<T>,
            (count, levels): (usize, &mut Vec<i16>),
            convert: impl Fn(T::T) -> V,
        ) -> PageResult<Vec<V>> {
            let mut values = Vec::with_capacity(count);
            levels.clear();
            reader.read_records(count, Some(levels), None, &mut values)?;
            Ok(values.into_iter().map(convert).collect())
        }
        let (wanted, is_unsigned) = ((count, &mut self.levels), self.meaning == Meaning::Unsigned);
        let widen = |value: i32| if is_unsigned { (value as u32).into() } else { value.into() };
        self.stored = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => {
                ColumnValues::Integers(batch(reader, wanted, i64::from)?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                ColumnValues::Integers(batch(reader, wanted, widen)?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                ColumnValues::Integers(batch(reader, wanted, i64::from)?)
            }
            ColumnReader::Int96ColumnReader(reader) => {
                ColumnValues::Integers(batch(reader, wanted, |stamp| stamp.to_micros())?)
            }
            ColumnReader::FloatColumnReader(reader) => {
                ColumnValues::Numbers(batch(reader, wanted, f64::from)?)
            }
            ColumnReader::DoubleColumnReader(reader) => {
                ColumnValues::Numbers(batch(reader, wanted, f64::from)?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                ColumnValues::Bytes(batch(reader, wanted, |bytes| bytes)?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                ColumnValues::Bytes(batch(reader, wanted, ByteArray::from)?)
            }
        };
        Ok(match &self.stored {
            ColumnValues::Numbers(values) => values.len(),
            ColumnValues::Integers(values) => values.len(),
            ColumnValues::Bytes(values) => values.len(),
        })
    }

    #[inline(always)]
    fn position(&self, row: usize) -> Option<usize> {
        self.positions.get(row).map_or(Some(row), |position| position.map(|at| at as usize))
    }

    /// The value in a row of the batch.
    #[inline(always)]
    pub(super) fn value(&self, row: usize) -> RawValue<'_> {
        match (&self.stored, self.position(row)) {
            (_, None) => RawValue::Missing,
            (ColumnValues::Numbers(values), Some(at)) => RawValue::Number(values[at]),
            (ColumnValues::Integers(values), Some(at)) if self.meaning == Meaning::Plain => {
                RawValue::integer(values[at].into())
            }
            (ColumnValues::Integers(values), Some(at)) => self.meaning.of_integer(values[at]),
            (ColumnValues::Bytes(values), Some(at)) => self.meaning.of_bytes(values[at].data()),
        }
    }

    /// What tells a value that takes long to read from all others in the batch. A dictionary's
    /// texts are known by where they lie.
    #[inline(always)]
    fn identity(&self, row: usize) -> Option<(u64, usize)> {
        match (&self.stored, self.position(row)?) {
            (ColumnValues::Bytes(values), at) => {
                Some((values[at].data().as_ptr().addr() as u64, values[at].len()))
            }
            (ColumnValues::Integers(values), at) if self.meaning != Meaning::Plain => {
                Some((values[at] as u64, 0))
            }
            _ => None,
        }
    }

    fn make_cells(&mut self, count: usize, plan: &ColumnPlan, first: u64) -> Result<()> {
        const SLOT_BITS: u32 = 10;
        let mut recent = std::vec![((0, usize::MAX), Cell::MISSING); 1 << SLOT_BITS];
        let (mut cells, mut texts) =
            (std::mem::take(&mut self.cells), std::mem::take(&mut self.texts));
        for row in 0..count {
            let mut make = || match self.value(row) {
                RawValue::Text(text) if self.meaning.is_moment() => Ok(texts.unshared(text.into())),
                value => plan
                    .feature(value, &mut texts)
                    .map_err(|error| plan.locate(error, first + row as u64, self.column)),
            };
            cells.push(match self.identity(row) {
                None => make()?,
                Some(identity) => {
                    let slot = &mut recent[(identity.0.wrapping_mul(0x9E37_79B9_7F4A_7C15)
                        >> (64 - SLOT_BITS)) as usize];
                    if slot.0 != identity {
                        *slot = (identity, make()?);
                    }
                    slot.1
                }
            });
        }
        (self.cells, self.texts) = (cells, texts);
        Ok(())
    }
}

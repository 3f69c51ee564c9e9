//! What a table's cells cannot show of their own meaning. A model stores it with its columns.

use super::quoted;
use super::text::{label, spelling};
use super::windowing::Windowing;
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::{Error, ModelError, Result, bail};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::{Key, Matching, trim};
use crate::runtime::preprocess::preamble::Preamble;
use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

/// What a column is declared to hold. As text it is `number`, `category`, `date` or `date:FORMAT`.
///
/// ```
/// use certinet::data::ColumnKind;
///
/// assert_eq!("date:%y/%m/%d".parse::<ColumnKind>()?, ColumnKind::Date(Some("%y/%m/%d".into())));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Quantities, even if they look like an ID.
    Number,
    /// Categories, even if they are numbers or dates.
    Category,
    /// Dates or times of day, perhaps in a format with the fields of `strptime`.
    Date(Option<String>),
}

impl ColumnKind {
    /// Refuses a format with a field that no date is read by.
    pub(super) fn check(&self) -> Result<()> {
        const FIELDS: &str = "YymbBdjHIMSfpaAzZ";
        let Self::Date(Some(format)) = self else { return Ok(()) };
        let is_known = |field: &str| field.starts_with(|letter| FIELDS.contains(letter));
        if !format.contains('%') || !format.split('%').skip(1).all(is_known) {
            let format = quoted(format);
            bail!(Settings, "{format} is no date format; each field is % and one of {FIELDS}");
        }
        Ok(())
    }
}

impl FromStr for ColumnKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let kind = match (text, text.strip_prefix("date:")) {
            ("number", _) => Self::Number,
            ("category", _) => Self::Category,
            ("date", _) => Self::Date(None),
            (_, Some(format)) => Self::Date(Some(format.into())),
            _ => bail!(Settings, "{} is not number, category, date or date:FORMAT", quoted(text)),
        };
        kind.check().map(|()| kind)
    }
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number => f.write_str("number"),
            Self::Category => f.write_str("category"),
            Self::Date(None) => f.write_str("date"),
            Self::Date(Some(format)) => write!(f, "date:{format}"),
        }
    }
}

/// The decimal mark of a text file, where it was not the one that its delimiter suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DecimalConvention {
    pub is_comma: bool,
    /// A space for blanks, and 0 for none.
    pub delimiter: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Conventions {
    /// Whether the model stores none, as in format 1. Its rows are then read and fitted by the
    /// first release's rules, or it would not verify.
    pub(super) is_format_1: bool,
    /// Whether the model predicts a number. Its outcome says so, so this is not stored.
    pub(super) is_quantity: bool,
    pub(super) matching: Matching,
    /// Values that were declared to mean "missing".
    pub(crate) missing: Vec<String>,
    /// Labels such as `NA` that were declared not to.
    pub(super) labels: Vec<String>,
    /// By input.
    pub(super) kinds: BTreeMap<usize, ColumnKind>,
    pub(super) decimal: Option<DecimalConvention>,
    /// The array of an NPZ file that was named as the target.
    pub(super) target_array: Option<String>,
    pub(super) sheet: Option<String>,
    pub(super) drops_unlabelled: bool,
    /// How the rows were cut from a table of samples, if they were.
    pub(super) windows: Option<Windowing>,
    /// The inputs whose numbers are rounded to `f32`. The target counts as one after the last.
    pub(super) singles: Vec<usize>,
}

impl Conventions {
    pub(super) fn of_model(preamble: &Preamble<'_>, is_quantity: bool) -> Self {
        let read = |bytes| Self::read(&mut ByteReader::new(bytes)).unwrap_or_default();
        Self {
            is_format_1: preamble.conventions.is_none(),
            is_quantity,
            matching: preamble.matching,
            ..preamble.conventions.map(read).unwrap_or_default()
        }
    }

    /// What stands before a model's preprocessing.
    pub(crate) fn preamble(&self) -> Vec<u8> {
        if self.is_format_1 {
            return Vec::new();
        }
        let mut writer = ByteWriter::default();
        writer.texts(&self.missing);
        writer.texts(&self.labels);
        writer.count(self.kinds.len());
        for (&input, kind) in &self.kinds {
            writer.count(input).text(&kind.to_string());
        }
        writer.optional(self.decimal, |writer, mark| writer.flag(mark.is_comma).u8(mark.delimiter));
        writer.optional(self.target_array.as_deref(), ByteWriter::text);
        writer.optional(self.sheet.as_deref(), ByteWriter::text).flag(self.drops_unlabelled);
        writer.optional(self.windows.as_ref(), Windowing::write);
        self.singles.iter().fold(writer.count(self.singles.len()), |all, &input| all.count(input));
        Preamble::write(self.matching, &self.missing_keys(), &writer.finish())
    }

    /// Whether a model would store the same for both.
    pub(super) fn stores_as(&self, other: &Self) -> bool {
        self.preamble() == other.preamble()
    }

    /// Bytes that follow these fields are a later release's.
    fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let kind = |reader: &mut ByteReader| -> Result<_, ModelError> {
            Ok((reader.count()?, reader.text()?.parse().map_err(|_| ModelError::Malformed)?))
        };
        Ok(Self {
            missing: reader.texts()?,
            labels: reader.texts()?,
            kinds: (0..reader.count()?).map(|_| kind(reader)).collect::<Result<_, _>>()?,
            decimal: reader.optional(|reader| {
                Ok(DecimalConvention { is_comma: reader.flag()?, delimiter: reader.u8()? })
            })?,
            target_array: reader.optional(read_text)?,
            sheet: reader.optional(read_text)?,
            drops_unlabelled: reader.flag()?,
            windows: reader.optional(Windowing::read)?,
            singles: (0..reader.count()?).map(|_| reader.count()).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    /// Each declared value as text, as a number, and as the `f32` that an array would hold.
    pub(super) fn missing_keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for text in &self.missing {
            keys.push(Key::matching(Field::Text(text), self.matching));
            if let Ok(number) = trim(text).parse::<f64>() {
                keys.extend([number, f64::from(number as f32)].map(Key::of_number));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// A label as a field. `1`, `1.0` and `+1` are one class, unless the text is exact.
    pub(crate) fn label<'t>(&self, text: &'t str) -> Field<'t> {
        match label(text) {
            Field::Number(_) if !self.is_quantity && self.is_code(text) => Field::Text(trim(text)),
            field => field,
        }
    }

    /// Whether a label or category would lose something by being read as a number.
    pub(super) fn is_code(&self, text: &str) -> bool {
        const EXACT_DIGITS: usize = 15;
        let is_long = || {
            let digits = trim(text).trim_start_matches(['-', '0']);
            digits.len() > EXACT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        !self.is_format_1
            && (text.len() > EXACT_DIGITS && is_long()
                || self.matching == Matching::Exact && spelling(label(text)) != trim(text))
    }

    /// Whether a label such as `NA` was declared to be a class.
    pub(super) fn lists_label(&self, text: &str) -> bool {
        self.labels.iter().any(|label| Key::of_text(label) == Key::of_text(text))
    }
}

pub(super) fn read_text(reader: &mut ByteReader) -> Result<String, ModelError> {
    reader.text().map(String::from)
}

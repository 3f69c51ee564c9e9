//! Which parts of the runtime a program links.
//!
//! The rest of the runtime reaches each part through a pointer that starts here, so the linker
//! drops a part whose pointer no constant of the program holds.

use super::envelope::CHECKSUM_OFFSET;
use super::tag;
use crate::base::bytes::ByteReader;
use crate::base::error::ModelError;
use crate::runtime::assessed::Assessed;
use crate::runtime::graph::Op;
use crate::runtime::graph::ops::Forward;
use crate::runtime::infer::layer::{DRAW_LAYER, LayerDrawer};
use crate::runtime::integer::IntegerNetwork;
use crate::runtime::preprocess::InputRoutines;
use crate::runtime::preprocess::column::DateParsers;

type AssessedReader = fn(&mut ByteReader) -> Result<Assessed, ModelError>;
type IntegerReader = for<'a> fn(&mut ByteReader<'a>) -> Result<IntegerNetwork<'a>, ModelError>;

/// The bit of each part, as a model's section of capabilities has it. Whatever a later release adds
/// to an operation needs a new bit, since a device does not look for attributes that it lacks.
pub(crate) mod part {
    pub(crate) const TABLES: u16 = 1;
    pub(crate) const DATES: u16 = 1 << 1;
    pub(crate) const IMAGES: u16 = 1 << 2;
    pub(crate) const RANDOM_WEIGHTS: u16 = 1 << 3;
    pub(crate) const ELEMENTWISE: u16 = 1 << 4;
    pub(crate) const POOLS: u16 = 1 << 5;
    pub(crate) const IMPORTED_OPERATIONS: u16 = 1 << 6;
    pub(crate) const DATE_FORMATS: u16 = 1 << 7;
    pub(crate) const SIGNALS: u16 = 1 << 8;
    pub(crate) const INTEGERS: u16 = 1 << 9;
    /// Another tool's outputs, which only a host predicts from.
    pub(crate) const ASSESSED: u16 = 1 << 10;

    /// One for each [`OpGroup`](crate::runtime::graph::ops::OpGroup).
    pub(crate) const OPERATIONS: [u16; 3] = [ELEMENTWISE, POOLS, IMPORTED_OPERATIONS];
}

/// The kinds of model that a program can run. Firmware links only the code for those.
///
/// Choose them in a `const`: a choice at run time would link everything.
///
/// ```
/// use certinet::{Capabilities, ModelView};
///
/// const MODEL: &[u8] = include_bytes!("../../../tests/released/format-1/int8.export.safetensors");
/// const NEEDED: Capabilities = Capabilities::needed_by(MODEL);
/// let model = ModelView::with_capabilities(MODEL, &NEEDED)?;
///
/// // Room for the models that an update may bring.
/// const LATER: Capabilities = NEEDED.and(Capabilities::USUAL);
/// # Ok::<(), certinet::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub(crate) parts: u16,
    pub(crate) inputs: InputRoutines,
    pub(super) read_integers: Option<IntegerReader>,
    pub(crate) draw_layer: Option<LayerDrawer>,
    pub(super) read_assessed: Option<AssessedReader>,
    forwards: [Option<Forward>; 3],
}

impl Capabilities {
    /// Every model of format 1. Of later ones it lacks integers, signals, dates in a stated format,
    /// assessed models, and the operations that only imported networks have.
    pub const USUAL: Self = Self::of(
        part::TABLES
            | part::DATES
            | part::IMAGES
            | part::RANDOM_WEIGHTS
            | part::ELEMENTWISE
            | part::POOLS,
    );

    /// Every model.
    pub const ALL: Self = Self::of(2 * part::ASSESSED - 1);

    /// Those that the model in these bytes says it needs. It checks nothing: opening does.
    pub const fn needed_by(model: &[u8]) -> Self {
        match stored_parts(model) {
            Some(parts) => Self::of(parts & Self::ALL.parts),
            None => Self::USUAL,
        }
    }

    /// These and the others.
    #[must_use]
    pub const fn and(self, others: Self) -> Self {
        Self::of(self.parts | others.parts)
    }

    const fn of(parts: u16) -> Self {
        const fn given<T: Copy>(is_given: u16, routine: Option<T>) -> Option<T> {
            if is_given != 0 { routine } else { None }
        }
        let all = InputRoutines::ALL;
        Self {
            parts,
            inputs: InputRoutines {
                table: given(parts & part::TABLES, all.table),
                dates: DateParsers {
                    usual: given(parts & part::DATES, all.dates.usual),
                    by_pattern: given(parts & part::DATE_FORMATS, all.dates.by_pattern),
                },
                image: given(parts & part::IMAGES, all.image),
                read_signal: given(parts & part::SIGNALS, all.read_signal),
            },
            read_integers: given(parts & part::INTEGERS, Some(|bytes| IntegerNetwork::read(bytes))),
            draw_layer: given(parts & part::RANDOM_WEIGHTS, Some(DRAW_LAYER)),
            read_assessed: given(parts & part::ASSESSED, Some(Assessed::read)),
            forwards: [
                given(parts & part::OPERATIONS[0], Some(Op::FORWARDS[0])),
                given(parts & part::OPERATIONS[1], Some(Op::FORWARDS[1])),
                given(parts & part::OPERATIONS[2], Some(Op::FORWARDS[2])),
            ],
        }
    }

    /// What runs an operation that is no layer.
    pub(crate) fn forward(&self, op: &Op) -> Option<Forward> {
        self.forwards[op.group() as usize]
    }

    /// Fails unless they cover what a model's `section` lists.
    pub(super) fn cover(&self, section: Option<&[u8]>) -> Result<(), ModelError> {
        let stored = section.and_then(<[u8]>::first_chunk).map(|&parts| u16::from_le_bytes(parts));
        match stored.unwrap_or(Self::USUAL.parts) & !self.parts {
            0 => Ok(()),
            lacking if lacking > Self::ALL.parts => Err(ModelError::Unsupported),
            _ => Err(ModelError::MissingCapability),
        }
    }
}

/// Finds the section of capabilities without the file's readers, which a `const` cannot call.
const fn stored_parts(file: &[u8]) -> Option<u16> {
    let Some((&[a, b, c, d, _, _, _, _], file)) = file.split_first_chunk() else { return None };
    let Some((_, plan)) = file.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize) else {
        return None;
    };
    // After the magic comes the version, and format 1 has no sections.
    let Some((&[_, _, _, _, _, _, _, _, 2..=u8::MAX, ..], plan)) =
        plan.split_at_checked(CHECKSUM_OFFSET + 8)
    else {
        return None;
    };
    let Some((mut sections, _)) = split_section(plan) else { return None };
    while let [own, rest @ ..] = sections {
        match split_section(rest) {
            Some((&[low, high, ..], _)) if *own == tag::CAPABILITIES.byte() => {
                return Some(u16::from_le_bytes([low, high]));
            }
            Some((_, rest)) => sections = rest,
            None => break,
        }
    }
    None
}

/// The bytes that follow their own length, and the rest.
const fn split_section(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some((len, rest)) = bytes.split_first_chunk() else { return None };
    rest.split_at_checked(u32::from_le_bytes(*len) as usize)
}

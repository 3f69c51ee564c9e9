//! The pass of an integer model, from a row to its outputs.

use super::channel::{Channel, MISSING};
use super::gradients;
use super::node::{IntegerNode, bytes};
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::runtime::graph::{Node, Op, Parameters, Value};
use crate::runtime::preprocess::column::ColumnRule;
use crate::runtime::preprocess::{Column, Features, Field, Preprocess, Row};
use wide::bytemuck::try_cast_slice_mut;

/// Each node with its weights.
type Layers<'l, 'p> = &'l mut dyn Iterator<Item = (Node, Parameters<'p>)>;
type Outputs<'s> = Result<&'s [i16], InputError>;

/// The only way to the code of integers, so that firmware which reads no such section links none.
#[derive(Debug)]
pub(crate) struct IntegerRoutines {
    pub check: fn(&IntegerNetwork, &Preprocess, Layers) -> Result<(), ModelError>,
    pub scratch_len: fn(&Preprocess, Layers) -> usize,
    pub run: for<'s> fn(&IntegerNetwork, &Preprocess, Layers, Row, &'s mut [u32]) -> Outputs<'s>,
}

static ROUTINES: IntegerRoutines = IntegerRoutines {
    check: |network, preprocess, nodes| network.check(preprocess, nodes),
    scratch_len: |preprocess, nodes| IntegerNetwork::scratch_len(preprocess, nodes),
    run: |network, preprocess, nodes, row, scratch| network.run(preprocess, nodes, row, scratch),
};

/// The section that makes a model one of integers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntegerNetwork<'a> {
    /// How many of their 16 bits the values leave unused, so that long sums cannot overflow.
    pub headroom: u8,
    /// The logit of an output of 1. It has 8 significant bits, so that a float holds every logit,
    /// and every difference of two, exactly.
    pub output_step: f32,
    pub routines: &'static IntegerRoutines,
    channels: ByteReader<'a>,
    nodes: ByteReader<'a>,
}

impl<'a> IntegerNetwork<'a> {
    pub(crate) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (headroom, output_step) = (reader.u8()?, reader.f32()?);
        well_formed(
            headroom < 15
                && (1e-30..1e30).contains(&output_step)
                && output_step.to_bits() as u16 == 0,
        )?;
        let (channels, nodes) =
            (ByteReader::new(reader.section()?), ByteReader::new(reader.section()?));
        Ok(Self { headroom, output_step, routines: &ROUTINES, channels, nodes })
    }

    /// The largest size of a value, but for a feature, which may be one less than `−limit`.
    pub(crate) fn limit(&self) -> i32 {
        i32::from(i16::MAX) >> (self.headroom % 16)
    }

    /// One for each column of a table. Those of an image or a signal serve in turn.
    pub(crate) fn channels(&self) -> impl Iterator<Item = Channel<'a>> + Clone + use<'a> {
        let mut reader = self.channels;
        core::iter::from_fn(move || Channel::read(&mut reader).ok())
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = IntegerNode<'a>> + use<'a> {
        let mut reader = self.nodes;
        core::iter::from_fn(move || IntegerNode::read(&mut reader).ok())
    }

    /// Fails unless the section fits the model, and nothing can overflow for any row.
    fn check(&self, preprocess: &Preprocess, nodes: Layers) -> Result<(), ModelError> {
        let (mut channels, mut width) = (self.channels().cycle(), 0_usize);
        for _ in 0..preprocess.inputs() {
            let channel = channels.next().ok_or(ModelError::Malformed)?;
            channel.check()?;
            width = width.saturating_add(channel.width());
        }
        well_formed(match gradients_of(preprocess) {
            Some([height, width_in_pixels, _]) => {
                width == preprocess.inputs()
                    && height.max(width_in_pixels) <= gradients::LONGEST_SIDE
                    && preprocess.width() <= gradients::MOST_FEATURES
            }
            None => width == preprocess.width(),
        })?;
        let mut own = self.nodes();
        for (node, parameters) in nodes {
            own.next().ok_or(ModelError::Malformed)?.check(
                &node,
                bytes(&parameters),
                self.limit() + 1,
            )?;
        }
        Ok(())
    }

    /// The words of scratch for any histograms, for every value, and for the largest patch.
    fn scratch_len(preprocess: &Preprocess, nodes: Layers) -> usize {
        let (sums, mut halves) = match gradients_of(preprocess) {
            Some(_) => (preprocess.width(), preprocess.width() + preprocess.inputs()),
            None => (0, 0),
        };
        for (node, _) in nodes {
            halves = halves
                .max(node.output.end() + node.op.window().map_or(0, |_| node.patches().len()));
        }
        sums + halves.div_ceil(2)
    }

    /// Returns the outputs.
    fn run<'s>(
        &self,
        preprocess: &Preprocess,
        nodes: Layers,
        row: Row,
        mut scratch: &'s mut [u32],
    ) -> Outputs<'s> {
        if row.len() != preprocess.inputs() {
            return Err(InputError::Length { expected: preprocess.inputs(), found: row.len() });
        }
        let image = gradients_of(preprocess);
        let histograms = image.map_or(0, |_| preprocess.width());
        let sums = scratch.split_off_mut(..histograms).unwrap_or_default();
        let scratch: &mut [i16] = try_cast_slice_mut(scratch).unwrap_or_default();
        // With gradient features, the scaled pixels are stored after the room for the features.
        let (mut columns, mut rest) =
            (preprocess.columns(), scratch.get_mut(histograms..).unwrap_or_default());
        for (index, channel) in (0..row.len()).zip(self.channels().cycle()) {
            let reading = match row {
                Row::Readings(readings) => readings.get(index).copied().unwrap_or(MISSING),
                _ => reading(
                    &channel,
                    columns.next(),
                    preprocess.preamble.screen(row.field(index)),
                    index,
                )?,
            };
            channel.apply(reading, rest.split_off_mut(..channel.width()).unwrap_or_default());
        }
        let (features, rest) = scratch.split_at_mut(preprocess.width().min(scratch.len()));
        if let Some(size) = image {
            gradients::apply(
                size,
                preprocess.shape(),
                rest.get(..row.len()).unwrap_or_default(),
                sums,
                features,
            );
        }
        features.iter_mut().for_each(|feature| *feature >>= self.headroom % 16);
        let mut last = Value::default();
        for ((node, parameters), own) in nodes.zip(self.nodes()) {
            let mut rest = &mut *scratch;
            let mut take = |len| rest.split_off_mut(..len).unwrap_or_default();
            let (earlier, output, patches) =
                (&*take(node.output.offset), take(node.output.len()), node.patches());
            let [input, other] = [node.input, node.other]
                .map(|value| earlier.get(value.offset..value.end()).unwrap_or_default());
            let slides = node.op.window().is_some();
            let (patch, len) = if slides {
                (take(patches.len()), node.output.shape.channels)
            } else {
                (take(0), output.len())
            };
            for (position, output) in output.chunks_mut(len.max(1)).enumerate() {
                patch.fill(if matches!(node.op, Op::MaxPool(_)) { i16::MIN } else { 0 });
                for run in patches.runs(position).filter(|_| slides) {
                    let pairs = patch
                        .iter_mut()
                        .skip(run.in_patch)
                        .zip(input.get(run.in_input..).unwrap_or_default());
                    pairs.take(run.len).for_each(|(to, &from)| *to = from);
                }
                own.apply(
                    &node,
                    bytes(&parameters),
                    [if slides { patch } else { input }, other],
                    self.limit(),
                    output,
                );
            }
            last = node.output;
        }
        Ok(scratch.get(last.offset..last.end()).unwrap_or_default())
    }
}

/// The size of the image, if its features are gradients.
fn gradients_of(preprocess: &Preprocess) -> Option<[usize; 3]> {
    preprocess
        .image()
        .filter(|&(_, features)| features == Features::Gradients)
        .map(|(size, _)| size)
}

/// The reading that a device would be given for a field. An image or a signal has no `column`.
fn reading(
    channel: &Channel,
    column: Option<Column>,
    field: Field,
    index: usize,
) -> Result<i16, InputError> {
    let found = column.map(|column| (column.rule, column.key(field), column.marks_missing()));
    match (found, field) {
        (Some((ColumnRule::Skip, ..)), _) => Ok(0),
        (_, Field::Number(number)) if number.is_infinite() => {
            Err(InputError::NotFinite { column: index })
        }
        (Some((ColumnRule::Category(_), (_, true), true)), _) => Ok(MISSING),
        (Some((ColumnRule::Category(list), (key, _), _)), _) => {
            Ok(list.find(key).map_or(-1, |at| at as i16))
        }
        (_, Field::Number(number)) => Ok(channel.reading_of(number as f32)),
        (Some((ColumnRule::Linear(_), (_, true), _)), _) => {
            Err(InputError::NotFinite { column: index })
        }
        (Some((_, (_, true), _)), _) => Ok(MISSING),
        (_, Field::Missing) => Err(InputError::NotFinite { column: index }),
        (_, Field::Text(_)) => Err(InputError::NotANumber { column: index }),
    }
}

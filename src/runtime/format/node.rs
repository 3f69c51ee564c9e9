//! A node's fixed-size record in the plan.

use crate::base::bytes::Reader;
#[cfg(feature = "alloc")]
use crate::base::bytes::Writer;
use crate::base::error::ModelError;
use crate::runtime::graph::{Activation, Linear, Node, Op, Pooling, Shape, Value, Weights, Window};

/// The result comes first, so that a later node reads its operands without decoding them whole.
pub(super) const RECORD_LEN: usize = (4 * 4 + 1) + 2 * 4 + 4 + 4 + 3 * 4;

pub(super) fn read_value(id: usize, reader: &mut Reader) -> Result<Value, ModelError> {
    let shape = Shape::from([reader.count()?, reader.count()?, reader.count()?]);
    Ok(Value { id, shape, offset: reader.count()?, drawn: reader.flag()? })
}

/// Reads the node whose result is value `id`. `value` looks up an operand.
pub(super) fn read(
    id: usize,
    record: &[u8],
    value: impl Fn(usize) -> Result<Value, ModelError>,
) -> Result<Node, ModelError> {
    let reader = &mut Reader::new(record);
    let output = read_value(id, reader)?;
    let (input, other) = (value(reader.count()?)?, value(reader.count()?)?);
    let activation: Activation = reader.choice()?;
    let (kind, variety, biased, drop_rate) =
        (reader.u8()?, reader.u8()?, reader.flag()?, reader.f32()?);
    let window =
        Window { size: reader.count()?, stride: reader.count()?, padding: reader.count()? };
    let op = match kind {
        0 => {
            let weights = match variety {
                0 => Weights::Gaussian,
                1 => Weights::Laplace,
                2 => Weights::Dropout { drop_rate },
                3 => Weights::DropConnect { drop_rate },
                4 => Weights::GaussianNoise { drop_rate },
                5 => Weights::Fixed,
                _ => return Err(ModelError::Malformed),
            };
            let window = (window.size > 0).then_some(window);
            Op::Linear(Linear { units: output.shape.channels, window, weights, biased })
        }
        1 => Op::Pool(Reader::new(&[variety]).choice::<Pooling>()?, window),
        2 => Op::Activate,
        3 => Op::Add,
        4 => Op::Multiply,
        5 => Op::Concatenate,
        _ => return Err(ModelError::Malformed),
    };
    Ok(Node { op, activation, input, other, output })
}

#[cfg(feature = "alloc")]
pub(super) fn write(node: &Node, writer: &mut Writer) {
    let Value { shape, offset, drawn, .. } = node.output;
    writer.count(shape.height).count(shape.width).count(shape.channels).count(offset).flag(drawn);
    writer.count(node.input.id).count(node.other.id).u8(node.activation as u8);
    let (kind, variety, window) = match node.op {
        Op::Linear(Linear { weights, window, .. }) => {
            let variety = match weights {
                Weights::Gaussian => 0,
                Weights::Laplace => 1,
                Weights::Dropout { .. } => 2,
                Weights::DropConnect { .. } => 3,
                Weights::GaussianNoise { .. } => 4,
                Weights::Fixed => 5,
            };
            (0, variety, window)
        }
        Op::Pool(pooling, window) => (1, pooling as u8, Some(window)),
        Op::Activate => (2, 0, None),
        Op::Add => (3, 0, None),
        Op::Multiply => (4, 0, None),
        Op::Concatenate => (5, 0, None),
    };
    let linear = node.linear();
    writer.u8(kind).u8(variety).flag(linear.is_some_and(|linear| linear.biased));
    writer.f32(linear.and_then(|linear| linear.weights.drop_rate()).unwrap_or(0.0));
    let window = window.unwrap_or(Window { size: 0, stride: 0, padding: 0 });
    writer.count(window.size).count(window.stride).count(window.padding);
}

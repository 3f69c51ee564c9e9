//! Works out the integer section of a model whose weights are bytes.
//!
//! It gives the same bytes on every machine, since verification repeats it.

use super::channel::{ChannelKind, ONE};
use super::gradients::{LONGEST_SIDE, MOST_FEATURES};
use super::node::{TABLE_LEN, TABLE_STEP, bytes, heaviest_unit};
use crate::base::bytes::ByteWriter;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::math::real::round;
use crate::math::simd::Isa;
use crate::runtime::format::ModelView;
use crate::runtime::graph::ops::Pointwise;
use crate::runtime::graph::{Activation, Node, Op, Parameters, Values};
use crate::runtime::preprocess::column::ColumnRule;
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::{Column, Features, InputKind, Preprocess};
use alloc::vec;
use alloc::vec::Vec;

/// New rows may give values this much larger than the known rows did, before they saturate.
const MARGIN: f64 = 1.25;
/// Of the 32 bits of a sum, products may take this much and a bias the rest.
const MOST_PRODUCTS: f64 = 1.5e9;
const MOST_BIAS: f64 = 5e8;
/// With more, a value would have fewer than 8 bits.
const MOST_HEADROOM: u8 = 7;
/// The factor of the coarser of two operands, or of the most amplified channel.
const UNIT_FACTOR: f64 = 16_384.0;
const LARGEST: f64 = i16::MAX as f64;

/// The numbers that a column or a channel was seen to have.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    low: f64,
    high: f64,
    is_whole: bool,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { low: f64::MAX, high: f64::MIN, is_whole: true };

    pub(crate) fn add(&mut self, number: f64) {
        (self.low, self.high) = (self.low.min(number), self.high.max(number));
        self.is_whole &= round(number) == number;
    }

    /// The offset and gain of the readings. Whole numbers that fit 16 bits are their own readings.
    fn units(self, Standardiser { centre, factor }: Standardiser) -> (f64, f64) {
        let fits = |offset: f64| {
            self.is_whole && offset - self.low <= LARGEST + 1.0 && self.high - offset <= LARGEST
        };
        if let Some(offset) = [0.0, LARGEST + 1.0].into_iter().find(|&offset| fits(offset)) {
            return (offset, 1.0);
        }
        let offset = if (centre * factor).abs() <= 16.0 { 0.0 } else { centre };
        // A wild value is left to saturate.
        let usual = (centre - offset).abs() + 64.0 / factor.abs();
        let size = MARGIN * (self.high - offset).max(offset - self.low).min(usual);
        let finest = if self.is_whole { 0 } else { 36 };
        let mut gains = (-36..=finest).rev().map(power_of_ten);
        let gain = gains.find(|gain| size * gain <= LARGEST).unwrap_or(1e-36);
        (round(offset * gain) / gain, gain)
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    let power = (0..exponent.abs()).fold(1.0, |power, _| power * 10.0);
    if exponent < 0 { 1.0 / power } else { power }
}

/// `extents` has one for each column or channel, and `peaks` the largest size of each node's result.
pub(crate) fn compile(model: &ModelView, extents: &[Extent], peaks: &[f32]) -> Result<Vec<u8>> {
    let layers: Vec<_> = model.layers().collect();
    let gain = |(node, parameters): &(Node, Parameters)| match node.linear() {
        Some(_) => heaviest_unit(bytes(parameters), node.patches().len()).into(),
        None => (node.patches().len() / node.input.shape.channels) as f64,
    };
    let gain = layers.iter().map(gain).fold(0.0, f64::max);
    let Some(headroom) =
        (0..=MOST_HEADROOM).find(|bits| gain * f64::from(1 << (15 - bits)) <= MOST_PRODUCTS)
    else {
        bail!(
            Settings,
            "a layer has too many inputs for sums of 32 bits; use {} int8",
            Setting("quantize")
        );
    };
    let (mut channels, mut nodes) = (ByteWriter::default(), ByteWriter::default());
    check_task(&model.preprocess, model.classes() == 0)?;
    let shrink = shrinking(&model.preprocess, extents);
    write_channels(&mut channels, &model.preprocess, extents, shrink);
    // The quantisation step of each value.
    let mut steps = vec![shrink * f64::from(1 << headroom) / f64::from(ONE)];
    for ((node, parameters), &peak) in layers.iter().zip(peaks) {
        let activation =
            if steps.len() == layers.len() { Activation::Identity } else { node.activation };
        let sum = Sum::of(node, parameters, [steps[node.input.id], steps[node.other.id]]);
        let reach = MARGIN * f64::from(peak).max(1e-3);
        let function = if let Op::Pointwise(own) = node.op { Some(own) } else { None };
        steps.push(sum.write(
            &mut nodes,
            (function, activation),
            reach,
            f64::from(i16::MAX >> headroom),
        ));
    }
    let output_step = f32::from_bits(((steps[layers.len()] as f32).to_bits() + 0x8000) & !0xFFFF);
    let mut section = ByteWriter::default();
    section.u8(headroom).f32(output_step).section(&channels.finish()).section(&nodes.finish());
    Ok(section.finish())
}

/// Fails if the task or its preprocessing has no form in integers.
pub(crate) fn check_task(preprocess: &Preprocess, regress: bool) -> Result<()> {
    let quantize = Setting("quantize");
    if regress {
        bail!(Settings, "{quantize} integer is for classes; for regression use int8");
    }
    match preprocess.image() {
        None | Some((_, Features::Raw | Features::Waveform)) => {}
        Some(([height, width, _], Features::Gradients)) => {
            if height.max(width) > LONGEST_SIDE || preprocess.width() > MOST_FEATURES {
                bail!(
                    Settings,
                    "the images are too large for gradients in {quantize} integer; set {} to raw",
                    Setting("features")
                );
            }
        }
        Some((_, other)) => bail!(
            Settings,
            "{quantize} integer has no {other} features; use int8, or other features"
        ),
    }
    let is_foreign =
        |column: &Column| matches!(column.rule, ColumnRule::Date(..) | ColumnRule::Time(..));
    if let Some(column) = preprocess.columns().find(is_foreign) {
        bail!(
            Settings,
            "{quantize} integer takes numbers and categories, and column {} is read as \"{}\"; drop it with {}, or use int8",
            column.position() + 1,
            column.reading(),
            Setting("ignore")
        );
    }
    Ok(())
}

/// A reading's score is bent beyond 4, but raw pixels and an imported network's columns must not
/// be. So they are divided by this power of two, which their first layer undoes.
fn shrinking(preprocess: &Preprocess, extents: &[Extent]) -> f64 {
    let linear = |column: Column| match column.rule {
        ColumnRule::Linear(scale) => Some(scale),
        _ => None,
    };
    let scales: Option<Vec<_>> = match preprocess.kind {
        InputKind::Image(image) if image.features() == Features::Raw => {
            Some(vec![image.scale(0); extents.len()])
        }
        InputKind::Image(_) => None,
        InputKind::Table(_) => preprocess.columns().map(linear).collect(),
    };
    let seen = scales.iter().flatten().zip(extents).filter(|(_, own)| own.low <= own.high);
    let size = |(scale, own): (&Standardiser, &Extent)| {
        (own.high - scale.centre).max(scale.centre - own.low) * scale.factor.abs()
    };
    let largest = MARGIN * seen.map(size).fold(0.0, f64::max);
    let mut powers = (0..60).map(|exponent| (1_u64 << exponent) as f64);
    powers.find(|power| largest <= 4.0 * power).unwrap_or(1.0)
}

fn write_channels(
    writer: &mut ByteWriter,
    preprocess: &Preprocess,
    extents: &[Extent],
    shrink: f64,
) {
    let shrunk = |scale: Standardiser| Standardiser { factor: scale.factor / shrink, ..scale };
    if let InputKind::Image(image) = preprocess.kind {
        for (channel, &extent) in extents.iter().enumerate() {
            write_number(writer, false, shrunk(image.scale(channel)), extent, &[]);
        }
    }
    for (column, &extent) in preprocess.columns().zip(extents) {
        match column.rule {
            ColumnRule::Linear(scale) => write_number(writer, false, shrunk(scale), extent, &[]),
            ColumnRule::Number(scale, ramps) => {
                write_number(
                    writer,
                    column.marks_missing(),
                    scale,
                    extent,
                    &ramps.knots().collect::<Vec<_>>(),
                );
            }
            ColumnRule::Category(list) => {
                write_other(writer, ChannelKind::Category, &column, list.len())
            }
            _ => write_other(writer, ChannelKind::Skipped, &column, 0),
        }
    }
}

fn write_other(writer: &mut ByteWriter, kind: ChannelKind, column: &Column, categories: usize) {
    writer.u8(kind as u8).flag(column.marks_missing()).u8(0).f32(0.0).f32(1.0);
    writer.raw(&[0; 16]).count(categories).section(&[]);
}

fn write_number(
    writer: &mut ByteWriter,
    marks_missing: bool,
    scale: Standardiser,
    extent: Extent,
    knots: &[f32],
) {
    let (offset, gain) = extent.units(scale);
    let (offset, gain) = (offset as f32, gain as f32);
    let exact_centre =
        ((scale.centre - f64::from(offset)) * f64::from(gain)).clamp(-LARGEST, LARGEST);
    let slope = (scale.factor / f64::from(gain) * f64::from(ONE)).min(1e8);
    // Beyond 256 spreads every reading has the same score.
    let reach = round(256.0 * f64::from(ONE) / slope + 1.0).min(2.0 * LARGEST);
    let scaled = |shift: u8| slope * f64::from(1 << shift);
    let shift = (1..=24).rev().find(|&shift| (reach + 1.0) * scaled(shift) < 2e9).unwrap_or(0);
    let (centre, factor) = (round(exact_centre), round(scaled(shift)));
    let addend = round((centre - exact_centre) * factor + f64::from((1 << shift) / 2));
    writer.u8(ChannelKind::Number as u8).flag(marks_missing).u8(shift).f32(offset).f32(gain);
    [centre, reach, factor, addend, 0.0]
        .iter()
        .fold(&mut *writer, |writer, &word| writer.u32(word as i32 as u32));
    writer.section(&halfwords(knots.iter().map(|&knot| f64::from(knot) * f64::from(ONE))));
}

fn halfwords(values: impl Iterator<Item = f64>) -> Vec<u8> {
    values.flat_map(|value| (round(value) as i16).to_le_bytes()).collect()
}

/// How a node's sums are made.
struct Sum {
    /// The quantisation step.
    step: f64,
    /// Each with whether it is a bias.
    constants: Vec<(f64, bool)>,
}

impl Sum {
    fn of(node: &Node, Parameters { weight, bias }: &Parameters, [input, other]: [f64; 2]) -> Self {
        let channels = 0..node.output.shape.channels;
        let bias = |at: usize, step: f64| (f64::from(bias.mean.at(at)) / step, true);
        let plain = |step| Self { step, constants: Vec::new() };
        match node.op {
            Op::Dense(_) | Op::Convolution(_) => {
                let own = if let Values::Int8(_, step) = weight.mean { step } else { 1.0 };
                let step = input
                    * f64::from(own * node.family().map_or(1.0, |family| family.mean_factor()));
                Self { step, constants: channels.map(|unit| bias(unit, step)).collect() }
            }
            Op::Add(_) | Op::Concatenate(_) => {
                let step = input.max(other) / UNIT_FACTOR;
                Self { step, constants: vec![(input / step, false), (other / step, false)] }
            }
            Op::Rescale(_) => {
                let factor = |at: usize| input * f64::from(1.0 + weight.mean.at(at));
                let step =
                    channels.clone().map(|at| factor(at).abs()).fold(input, f64::max) / UNIT_FACTOR;
                Self {
                    step,
                    constants: channels
                        .flat_map(|at| [(factor(at) / step, false), bias(at, step)])
                        .collect(),
                }
            }
            Op::Multiply(_) => plain(input * other),
            Op::MeanPool(_) | Op::GlobalMeanPool(_) => {
                plain(input / (node.patches().len() / node.input.shape.channels) as f64)
            }
            Op::MaxPool(_) | Op::Activate(_) | Op::Rearrange(_) | Op::Pointwise(_) => plain(input),
        }
    }

    /// Writes the node so that results up to `reach` fit `limit`, and returns their step.
    fn write(
        self,
        writer: &mut ByteWriter,
        (function, activation): (Option<Pointwise>, Activation),
        reach: f64,
        limit: f64,
    ) -> f64 {
        let has_table =
            function.is_some() || !matches!(activation, Activation::Identity | Activation::Relu);
        let finest = match activation {
            _ if function.is_some() || activation == Activation::Sign => 0.0,
            // Below −8, and for a bounded activation above 8, a table would be flat.
            _ if has_table => reach.max(8.0) / LARGEST,
            _ => reach / limit,
        };
        let step_after = |shift: u8| self.step * f64::from(1 << shift);
        let shift = (0..24).find(|&shift| step_after(shift) >= finest).unwrap_or(24);
        // With half of the last place in the bias, the shift rounds to the nearest.
        let word = |&(constant, is_bias): &(f64, bool)| {
            let half = if is_bias { (1 << shift) / 2 } else { 0 };
            (round(constant.clamp(-MOST_BIAS, MOST_BIAS)) as i32 + half).to_le_bytes()
        };
        writer.u8(shift).flag(activation == Activation::Relu);
        writer.section(&self.constants.iter().flat_map(word).collect::<Vec<_>>());

        let input = |entry: usize| {
            (f64::from(entry as i32 * TABLE_STEP - 32_768) * step_after(shift)) as f32
        };
        let mut table: Vec<_> = (0..TABLE_LEN).filter(|_| has_table).map(input).collect();
        table.iter_mut().for_each(|x| *x = function.map_or(*x, |function| function.at(*x)));
        activation.apply(Isa::scalar(), &mut table);
        writer.section(&halfwords(table.iter().map(|&value| f64::from(value) * limit / reach)));
        if has_table { reach / limit } else { step_after(shift) }
    }
}

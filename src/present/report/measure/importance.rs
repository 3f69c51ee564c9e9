//! Which inputs a model leans on: how much its answers move when some come from another row.

use crate::base::error::Result;
use crate::data::Dataset;
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose};
use crate::present::columns;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::infer::{Engine, Prediction};
use crate::runtime::preprocess::{Field, Row};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

/// A wider table's columns are swapped in runs, so that the time grows with the width and not with
/// its square.
const MOST_PARTS: usize = 128;
const MOST_REGIONS_ACROSS: usize = 8;
/// The swaps that are tried for each part, as far as `MULTIPLICATIONS` allows.
const SWAPS: [usize; 2] = [100, 2000];
const MULTIPLICATIONS: usize = 1 << 32;

#[derive(Clone, Debug)]
pub struct Importance {
    pub parts: InputSets,
    /// For each part, the share of the answers that change, or how far a number moves on average.
    pub effects: Vec<f64>,
    pub swaps: usize,
}

/// The sets of inputs that are swapped together.
#[derive(Clone, Debug)]
pub enum InputSets {
    /// Columns, or runs of them, by name.
    Columns(Vec<String>),
    /// The tiles of an image, line by line.
    Regions { across: usize },
}

impl Importance {
    /// `data` has the model's columns. An assessed model has none of its own.
    pub fn of(
        model: &ModelView,
        data: &Dataset,
        seed: u64,
        compute: &Compute,
    ) -> Result<Option<Self>> {
        if model.is_assessed() || data.len() < 2 {
            return Ok(None);
        }
        let (parts, inputs) = model.image_shape().map_or_else(|| runs(model), regions);
        let cost = inputs.len().max(1).saturating_mul(model.multiplications() + model.inputs());
        let swaps = (MULTIPLICATIONS / cost).clamp(SWAPS[0], SWAPS[1]);
        let mut noise = NoiseStream::new(compute.isa, seed.into(), Purpose::Shuffle, 0, 0);
        let mut any_row = || noise.below(data.len() as u64) as usize;
        let pairs: Vec<_> = (0..swaps).map(|_| [any_row(), any_row()]).collect();

        // Each worker takes some of the parts, so no sum depends on the number of threads.
        let workers = compute.workers_for(inputs.len(), cost.saturating_mul(swaps));
        let shares = inputs.chunks(inputs.len().div_ceil(workers).max(1));
        let effects = compute.map(shares, |parts| effects(model, data, parts, &pairs));
        let effects = effects.collect::<Result<Vec<_>>>()?;
        Ok(Some(Self { parts, effects: effects.concat(), swaps }))
    }
}

fn runs(model: &ModelView) -> (InputSets, Vec<Vec<usize>>) {
    let used = model.columns().enumerate().filter(|(_, column)| !column.reading().is_skipped());
    let used: Vec<_> = used.map(|(at, column)| (at, columns::name(&column))).collect();
    let describe = |run: &[(usize, String)]| {
        let name = match run {
            [(_, first), .., (_, last)] => format!("{first} to {last}"),
            _ => run[0].1.clone(),
        };
        (name, run.iter().map(|&(at, _)| at).collect())
    };
    let (names, inputs) = used.chunks(used.len().div_ceil(MOST_PARTS).max(1)).map(describe).unzip();
    (InputSets::Columns(names), inputs)
}

fn regions([height, width, channels]: [usize; 3]) -> (InputSets, Vec<Vec<usize>>) {
    // Regions of one size compare fairly.
    let [down, across] = [height, width].map(|pixels| {
        let even =
            (MOST_REGIONS_ACROSS / 2..=MOST_REGIONS_ACROSS).rfind(|count| pixels % count == 0);
        even.unwrap_or(pixels.min(MOST_REGIONS_ACROSS))
    });
    let mut inputs = vec![Vec::new(); down * across];
    for input in 0..height * width * channels {
        let (line, pixel) = (input / channels / width, input / channels % width);
        inputs[line * down / height * across + pixel * across / width].push(input);
    }
    (InputSets::Regions { across }, inputs)
}

/// The mean effect of giving the first row of a pair each part of the second.
fn effects(
    model: &ModelView,
    data: &Dataset,
    parts: &[Vec<usize>],
    pairs: &[[usize; 2]],
) -> Result<Vec<f64>> {
    let mut scratch = vec![0.0; Engine::scratch_len(model)];
    let mut engine = Engine::new(model, 0, &mut scratch)?;
    // Without noise, an answer changes only because its inputs did.
    let mut answer = |fields: &[Field]| -> Result<f64> {
        Ok(match engine.predict(Row::Fields(fields), Predictor::MeanWeights)? {
            Prediction::Class(class) => class.index as f64,
            Prediction::Value(value) => value.mean,
        })
    };
    let largest = if model.classes() > 0 { 1.0 } else { f64::INFINITY };
    let mut totals = vec![0.0; parts.len()];
    for &[row, donor] in pairs {
        let mut fields: Vec<_> = (0..data.inputs()).map(|at| data.field(row, at)).collect();
        let before = answer(&fields)?;
        for (part, total) in parts.iter().zip(&mut totals) {
            part.iter().for_each(|&at| fields[at] = data.field(donor, at));
            *total += (answer(&fields)? - before).abs().min(largest);
            part.iter().for_each(|&at| fields[at] = data.field(row, at));
        }
    }
    Ok(totals.into_iter().map(|total| total / pairs.len() as f64).collect())
}

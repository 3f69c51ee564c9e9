//! Chooses between a signal's spectral features and convolutions, by a trial on the prior's rows.

use super::Trainer;
use super::recipe::Outline;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::predict::BatchEngine;
use crate::data::{Dataset, PriorRows};
use crate::learn::net::{Body, Layer, Quantization};
use crate::runtime::certificate::Predictor;
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::preprocess::Features;
use alloc::vec::Vec;

/// Unless the caller says otherwise, the network after spectral features has at most so many
/// weights, which take 20 KB of a device's flash; with many channels, so many for each.
const MOST_WEIGHTS: usize = 5000;
const WEIGHTS_PER_CHANNEL: usize = 400;
/// The filters of each convolution, which spans 5 samples and halves their number.
const FILTERS: [usize; 3] = [16, 16, 24];
/// A trial learns from two thirds of the prior's units, for so many epochs.
const TRIAL_EPOCHS: usize = 20;

/// If the rows are a signal, settles the trainer's features and, unless it has them, its layers.
pub(super) fn settle(outline: &mut Outline, rows: &PriorRows) -> Result<()> {
    let (trainer, layout) = (&mut outline.trainer, rows.selection().layout());
    let Some([window, width, depth]) = layout.image_shape() else { return Ok(()) };
    let is_cut = layout.channel_names().next().is_some();
    let features = match trainer.features {
        Some(own @ (Features::Spectral | Features::Waveform)) => own,
        Some(Features::Signal) => choose(trainer, rows, outline.learns_prior)?,
        _ if !is_cut => return Ok(()),
        None => choose(trainer, rows, outline.learns_prior)?,
        Some(other) => bail!(
            Settings,
            "{other} features are for images; for a {}, set {} to signal, spectral or waveform",
            Setting("window"),
            Setting("features")
        ),
    };
    (trainer.features, outline.encoding.features) = (Some(features), features);
    if trainer.body.is_none() && features == Features::Waveform {
        trainer.body = Some(convolutions(window, outline.learns_prior));
    } else if trainer.body.is_none() {
        trainer.max_weights.get_or_insert(MOST_WEIGHTS.max(WEIGHTS_PER_CHANNEL * width * depth));
    }
    Ok(())
}

fn choose(trainer: &Trainer, rows: &PriorRows, learns_prior: bool) -> Result<Features> {
    Ok(match &trainer.body {
        _ if trainer.quantize == Some(Quantization::Integer) => Features::Waveform,
        Some(body) if body.has_convolutions() => Features::Waveform,
        None if learns_prior && rows.units() >= 3 => {
            trial(trainer, &rows.selection().to_dataset()?)?
        }
        _ => Features::Spectral,
    })
}

/// Filters that the prior learns are fixed, and cost no KL.
fn convolutions(mut samples: usize, is_learnt: bool) -> Body {
    let mut body = Body::new();
    for filters in FILTERS {
        let size = samples.min(5);
        let layer = Layer::filters(filters, [1, size]).strides([1, 2]).activation(Activation::Relu);
        body.layer(body.output(), if is_learnt { layer.weights(Weights::Fixed) } else { layer });
        samples = (samples - size) / 2 + 1;
    }
    body.global_mean_pool(body.output());
    body
}

/// The features with the smaller loss on units that the trial did not learn from.
fn trial(trainer: &Trainer, rows: &Dataset) -> Result<Features> {
    let is_tested = |&row: &usize| rows.group(row).map_or(row, |group| group as usize) % 3 == 2;
    let (tested, learnt): (Vec<_>, Vec<_>) = (0..rows.len()).partition(is_tested);
    let (tested, learnt) = (rows.select(&tested)?, rows.select(&learnt)?);
    let mut plain =
        Trainer::new().seed(trainer.seed).compute(&trainer.compute).epochs(TRIAL_EPOCHS);
    (plain.positive, plain.classes) = (trainer.positive.clone(), trainer.classes.clone());
    (plain.regress, plain.max_weights) = (trainer.regress, trainer.max_weights);
    // A trial can fail where the whole run would not, as when its rows have one class.
    let loss = |features| {
        let model = plain.clone().features(features).train_uncertified(&learnt).ok()?;
        let mut engine = BatchEngine::new(&model, 0).compute(&trainer.compute);
        let score = engine.predict(&tested, Predictor::MeanWeights).ok()?.score(&tested).ok()?;
        score.classification.map(|own| own.error).or(score.regression.map(|own| own.rmse))
    };
    let losses = loss(Features::Spectral).zip(loss(Features::Waveform));
    Ok(if losses.is_some_and(|(spectral, waveform)| waveform < spectral) {
        Features::Waveform
    } else {
        Features::Spectral
    })
}

//! Chooses between a signal's spectral features and convolutions, by a trial on the prior's rows.

use super::Trainer;
use super::recipe::Outline;
use crate::base::error::Result;
use crate::data::predict::BatchEngine;
use crate::data::{Dataset, PriorRows};
use crate::learn::net::{Body, Layer, Quantization};
use crate::runtime::certificate::Predictor;
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::preprocess::Features;
use alloc::vec::Vec;

/// The hidden units after spectral features. They keep a device's model near 20 KB.
const HIDDEN_UNITS: usize = 16;
/// The filters of each convolution, which spans 5 samples and halves their number.
const FILTERS: [usize; 3] = [16, 16, 24];
/// A trial learns from two thirds of the prior's units, for so many epochs.
const TRIAL_EPOCHS: usize = 20;

/// If the rows are a signal, settles the trainer's features and, unless it has them, its layers.
pub(super) fn settle(outline: &mut Outline, rows: &PriorRows) -> Result<()> {
    let trainer = &mut outline.trainer;
    let layout = rows.selection().layout();
    let asked = trainer.features.or(layout.channel_names().next().map(|_| Features::Signal));
    let Some([window, ..]) = layout.image_shape() else { return Ok(()) };
    let features = match (asked, &trainer.body) {
        (Some(own @ (Features::Spectral | Features::Waveform)), _) => own,
        (Some(Features::Signal), _) if trainer.quantize == Some(Quantization::Integer) => {
            Features::Waveform
        }
        (Some(Features::Signal), Some(body)) if body.has_convolutions() => Features::Waveform,
        // Fixed filters learn with the prior alone.
        (Some(Features::Signal), None)
            if trainer.prior_fraction != Some(0.0) && rows.units() >= 3 =>
        {
            trial(trainer, &rows.selection().to_dataset()?, window)?
        }
        (Some(Features::Signal), _) => Features::Spectral,
        _ => return Ok(()),
    };
    let is_learnt = trainer.prior_fraction != Some(0.0);
    trainer.features = Some(features);
    trainer.body.get_or_insert_with(|| body(features, window, is_learnt));
    outline.encoding.features = features;
    Ok(())
}

fn body(features: Features, mut samples: usize, is_learnt: bool) -> Body {
    if features == Features::Spectral {
        return Body::dense(&[HIDDEN_UNITS]);
    }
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
fn trial(trainer: &Trainer, rows: &Dataset, window: usize) -> Result<Features> {
    let is_tested = |&row: &usize| rows.group(row).map_or(row, |group| group as usize) % 3 == 2;
    let (tested, learnt): (Vec<_>, Vec<_>) = (0..rows.len()).partition(is_tested);
    let (tested, learnt) = (rows.select(&tested)?, rows.select(&learnt)?);
    let mut plain =
        Trainer::new().seed(trainer.seed).compute(&trainer.compute).epochs(TRIAL_EPOCHS);
    (plain.positive, plain.classes) = (trainer.positive.clone(), trainer.classes.clone());
    plain.regress = trainer.regress;
    // A trial can fail where the whole run would not, as when its rows have one class.
    let loss = |features| {
        let model = plain
            .clone()
            .features(features)
            .body(body(features, window, true))
            .train_uncertified(&learnt)
            .ok()?;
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

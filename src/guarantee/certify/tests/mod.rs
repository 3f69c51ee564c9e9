//! Certification of models whose every weight is chosen, and of splits that are tampered with.

mod divergence;
mod estimate;
mod holdout;
mod leaks;
mod provenance;
mod recheck;
mod rounding;
mod terms;

use super::{Provenance, Requirement, Terms, certify};
use crate::base::error::Result;
use crate::data::{Dataset, Split};
use crate::learn::net::{Body, Layer, LayerDefaults, Network};
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::{InstructionSet, Isa};
use crate::runtime::certificate::{Certificate, Claim, Inequality, Method, Predictor};
use crate::runtime::format::{Contents, ModelView, OutputMeaning};
use crate::runtime::model::Model;
use crate::runtime::preprocess::image::Image;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Features, Field, Outcome, Preprocess};
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

const TERMS: Terms = Terms {
    method: Method::PacBayes,
    inequality: Inequality::Maurer,
    expected_error: None,
    predictor: Predictor::Gibbs,
    delta: 0.05,
    tries: 1,
    draws: Some(1),
    per_class: false,
    requirement: None,
    positive: 1,
};

const fn covering(level: f64) -> Option<Requirement> {
    Some(Requirement { claim: Claim::Coverage, level })
}

fn one_thread() -> Compute {
    Compute::new(InstructionSet::best(), 1).unwrap()
}

fn normals(len: usize, seed: u64) -> Vec<f32> {
    let mut values = vec![0.0; len];
    NoiseStream::new(Isa::best(), seed.into(), Purpose::Sample, 0, 0).normal(&mut values);
    values
}

fn phi(z: f64) -> f64 {
    0.5 * libm::erfc(-z / core::f64::consts::SQRT_2)
}

/// A network on bare numbers, with these means and spreads.
fn network(body: &Body, inputs: usize, last: Layer, means: &[f32], spreads: &[f32]) -> Network {
    let mut network = Network::new(body, inputs, last, 0).unwrap();
    network.means_mut().copy_from_slice(means);
    network.set_spreads(spreads).unwrap();
    network
}

/// A model that is its own prior, takes its rows as they are, and has classes 0, 1 and so on.
fn model(network: &Network, split: &Split) -> Model {
    let label = |class: usize| (class.to_string(), Key::of(Field::Number(class as f64)));
    let labels: Vec<_> = (0..network.outputs().max(2)).map(label).collect();
    let preprocess = match split.dataset().image_shape() {
        Some(shape) => Image::write(shape, 1.0, Features::Raw),
        None => Preprocess::write_numbers(network.inputs()),
    };
    let any_run =
        crate::Trainer::new().body(Body::new()).samples(1).epochs(0).draws(1).train(&noise(8, 1));
    let provenance = Provenance {
        split_fingerprint: split.fingerprint(),
        ..provenance(&any_run.unwrap().model.view())
    };
    Model::from_contents(&Contents {
        preprocess: &preprocess,
        outcome: &Outcome::write_classes("", &labels),
        likelihood: OutputMeaning::Margin,
        noise_deviation: 1.0,
        nodes: network.nodes.clone(),
        posterior: network.layers(),
        prior: network.layers(),
        certificates: Vec::new(),
        provenance: &provenance.to_bytes(),
        history: &[],
        sections: Default::default(),
    })
    .unwrap()
}

/// A model of these layers as they start, whatever their kind, but with spreads that differ.
fn untrained(body: &Body, last: Layer, style: LayerDefaults, split: &Split) -> Model {
    let (data, style) = (split.dataset(), LayerDefaults { learns_spreads: true, ..style });
    let shape = data.image_shape().unwrap_or([1, 1, data.inputs()]);
    let mut network = Network::styled(body, shape.into(), last, &style, Seed::from(1)).unwrap();
    let spreads = (0..network.means().len()).map(|index| 0.1 + 0.05 * (index % 7) as f32);
    network.set_spreads(&spreads.collect::<Vec<_>>()).unwrap();
    model(&network, split)
}

fn provenance(model: &ModelView) -> Provenance {
    Provenance::of(model).unwrap()
}

/// Rows of normal numbers whose two labels take turns, and so cannot be predicted.
fn noise(rows: usize, columns: usize) -> Dataset {
    let labels: Vec<_> = (0..rows).map(|row| row % 2).collect();
    Dataset::classification(&normals(rows * columns, 1), columns, &labels).unwrap()
}

fn certificate(model: &Model, split: &Split, terms: &Terms, seed: u64) -> Result<Certificate> {
    let certified = certify(model, &split.bound(), terms, Seed::from(seed), &one_thread())?;
    Ok(certified.model.view().certificate().unwrap())
}

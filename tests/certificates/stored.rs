//! A model's file as the `safetensors` crate reads it.

use crate::oracle::phi;
use certinet::Model;
use safetensors::{Dtype, SafeTensors};

/// The header's copy of the certificate.
pub fn header_certificate(model: &Model) -> serde_json::Value {
    let (_, header) = SafeTensors::read_metadata(model.as_bytes()).unwrap();
    serde_json::from_str(&header.metadata().as_ref().unwrap()["certificate"]).unwrap()
}

/// The mean and spread of each weight of a tensor, such as `layers.0.bias`, if there is one.
pub fn weights(file: &SafeTensors, name: &str) -> Option<Vec<[f64; 2]>> {
    let values = |part: &str| {
        let tensor = file.tensor(&format!("{name}.{part}")).ok()?;
        assert_eq!(tensor.dtype(), Dtype::F32);
        let words = tensor.data().as_chunks().0.iter();
        Some(words.map(|&word| f64::from(f32::from_le_bytes(word))).collect::<Vec<_>>())
    };
    let spreads = values("std").or_else(|| values("scale"))?;
    Some(values("mean")?.into_iter().zip(spreads.into_iter().cycle()).map(Into::into).collect())
}

/// A binary classifier of dense Gaussian layers, whose hidden units are signs.
pub struct SignNetwork(Vec<[Vec<[f64; 2]>; 2]>);

impl SignNetwork {
    pub fn read(model: &Model) -> Self {
        let file = SafeTensors::deserialize(model.as_bytes()).unwrap();
        let layer = |index| {
            let part = |part| weights(&file, &format!("layers.{index}.{part}"));
            Some([part("weight")?, part("bias")?])
        };
        Self((0..).map_while(layer).collect())
    }

    /// The exact chance that the Gibbs predictor answers 1.
    pub fn chance_of_one(&self, input: &[f64]) -> f64 {
        self.sum_over_signs(0, input)
    }

    /// What the network of mean weights answers.
    pub fn mean_answer(&self, input: &[f64]) -> bool {
        let signs = |input: Vec<f64>, layer| self.scores(layer, &input).map(f64::signum).collect();
        (0..self.0.len()).fold(input.to_vec(), signs)[0] > 0.0
    }

    /// Each unit's mean over its deviation.
    fn scores(&self, layer: usize, input: &[f64]) -> impl Iterator<Item = f64> {
        let [weights, biases] = &self.0[layer];
        weights.chunks(input.len()).zip(biases).map(move |(weights, bias)| {
            let terms = || weights.iter().zip(input).chain([(bias, &1.0)]);
            let mean: f64 = terms().map(|([mean, _], a)| mean * a).sum();
            mean / terms().map(|([_, spread], a)| (spread * a).powi(2)).sum::<f64>().sqrt()
        })
    }

    fn sum_over_signs(&self, layer: usize, input: &[f64]) -> f64 {
        let scores: Vec<f64> = self.scores(layer, input).collect();
        if layer + 1 == self.0.len() {
            return phi(scores[0]);
        }
        let outcome = |bits: usize| {
            let sign = |unit| if bits >> unit & 1 == 1 { 1.0 } else { -1.0 };
            let signs: Vec<f64> = (0..scores.len()).map(sign).collect();
            let chance: f64 = scores.iter().zip(&signs).map(|(z, sign)| phi(z * sign)).product();
            chance * self.sum_over_signs(layer + 1, &signs)
        };
        (0..1 << scores.len()).map(outcome).sum()
    }
}

//! A distribution with so few inputs that a model's true risk is a finite sum.

use crate::oracle::{Random, binomial_at_most};
use crate::stored::SignNetwork;
use certinet::data::Dataset;
use certinet::{Activation, Body, Model, Predictor, Trainer};

/// An input is a line of pixels of which one, chosen uniformly, is lit. Each pixel has its own
/// chance of class 1. Bytes are divided by 255 and nothing else, so the features are known.
pub struct World(Vec<f64>);

impl World {
    /// Its least possible error is 12.5 %, and a third of its rows have class 1.
    pub fn learnable() -> Self {
        Self(vec![0.9, 0.8, 0.05, 0.1, 0.15, 0.1, 0.1, 0.2])
    }

    /// Every model has an error of ½, and a linear one can learn a small sample by heart.
    pub fn unlearnable() -> Self {
        Self(vec![0.5; 100])
    }

    /// One input, and a fair coin for its class.
    pub fn coin() -> Self {
        Self(vec![0.5])
    }

    pub fn pixels(&self) -> usize {
        self.0.len()
    }

    /// Independent rows, as the lit pixel and the class.
    pub fn draw(&self, rows: usize, random: &mut Random) -> Vec<(usize, usize)> {
        let row = |_| {
            let pixel = random.below(self.pixels());
            (pixel, random.bit(self.0[pixel]))
        };
        (0..rows).map(row).collect()
    }

    pub fn image(&self, lit: usize) -> Vec<u8> {
        (0..self.pixels()).map(|pixel| if pixel == lit { 255 } else { 0 }).collect()
    }

    pub fn dataset(&self, rows: &[(usize, usize)]) -> Dataset {
        let pixels: Vec<u8> = rows.iter().flat_map(|&(lit, _)| self.image(lit)).collect();
        let labels: Vec<usize> = rows.iter().map(|&(_, class)| class).collect();
        Dataset::images(&pixels, [1, self.pixels(), 1], &labels).unwrap()
    }

    /// For each input, the exact chance of being wrong on class 0 and on class 1.
    pub fn errors(&self, model: &Model, predictor: Predictor) -> Vec<[f64; 2]> {
        let network = SignNetwork::read(model);
        let errors = |lit| {
            let input: Vec<f64> = self.image(lit).iter().map(|&x| f64::from(x) / 255.0).collect();
            let one = match predictor {
                Predictor::Gibbs => network.chance_of_one(&input),
                Predictor::MeanWeights => f64::from(network.mean_answer(&input)),
                Predictor::Vote { draws } => {
                    let votes = binomial_at_most(draws.into(), network.chance_of_one(&input));
                    1.0 - votes[draws as usize / 2]
                }
                other => panic!("{other} has no exact risk"),
            };
            [one, 1.0 - one]
        };
        (0..self.pixels()).map(errors).collect()
    }

    /// The true risk on new rows, or on those of one class.
    pub fn risk(&self, model: &Model, predictor: Predictor, only: Option<usize>) -> f64 {
        let (mut wrong, mut all) = (0.0, 0.0);
        for (errors, &chance) in self.errors(model, predictor).iter().zip(&self.0) {
            for class in (0..2).filter(|&class| only.is_none_or(|only| only == class)) {
                let mass = [1.0 - chance, chance][class];
                (wrong, all) = (wrong + mass * errors[class], all + mass);
            }
        }
        wrong / all
    }
}

/// A quick run of a linear model, or of one with sign units, whose risk can be computed. With a
/// prior fraction of 0 it sets no rows aside.
pub fn small(hidden: &[usize]) -> Trainer {
    let network = crate::trainer().body(Body::dense(hidden)).activation(Activation::Sign);
    network.classes([0, 1]).prior_fraction(0.5).epochs(8).learning_rate(0.3).samples(2)
}

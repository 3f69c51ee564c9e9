//! Puts an estimator of its own through the test that the paper's propositions are put through.
//!
//! It estimates F(x) = E[sign(w·x)], for w ~ N(μ, I), from an antithetic pair of weights, μ ± ε. The
//! pair's mean is sign(F) with probability |F|, and otherwise 0. So its variance is |F| − F², where
//! two independent draws have (1 − F²)/2.

use certinet::estimator::{Estimator, Exact, MomentTest, MonteCarlo};
use certinet::math::{Generator, Kernels, Tensor};
use certinet::{Body, Layer, Network};

const X: [f32; 3] = [1.0, -0.5, 2.0];
const MEANS: [f32; 3] = [0.9, -0.4, 0.3];
const ESTIMATES: usize = 100_000;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each estimate is from the weights μ + ε and μ + `mirror`·ε.
fn from_pairs(mirror: f32) -> Result<Vec<f32>> {
    let mut noise = Tensor::zeros([ESTIMATES, X.len()]);
    Generator::new(7).normal(&mut noise);
    let centre = Kernels::best().dot(&MEANS, &X)?;
    let shifts = Tensor::product(&noise, &Tensor::new([X.len()], &X)?)?;
    let pair = |shift: &f32| ((centre + shift).signum() + (centre + mirror * shift).signum()) / 2.0;
    Ok(shifts.iter().map(pair).collect())
}

fn main() -> Result<()> {
    let mut network = Network::new(&Body::new(), X.len(), Layer::dense(1).without_bias(), 0)?;
    network.set_means(&MEANS)?;
    let f = f64::from(Exact::new().on(&network, 1, 0)?.outputs(&X)?[0]);
    let test = MomentTest::new();

    let [mean, antithetic] = test.check(&from_pairs(-1.0)?, f, f.abs() - f * f)?;
    println!("F is {f:.4}. Antithetic pairs give {mean:.4}, with variance {antithetic:.4}.");

    let independent = MonteCarlo::new().on(&network, 2, 7)?.outputs(&X.repeat(ESTIMATES))?;
    let [_, independent] = test.check(&independent, f, (1.0 - f * f) / 2.0)?;
    println!("Two independent draws have a variance larger by {:.4}.", independent - antithetic);

    // Using one draw twice is unbiased too. Only its variance gives it away.
    let mistake = test.check(&from_pairs(1.0)?, f, f.abs() - f * f).err();
    println!("Without the mirror, {}.", mistake.ok_or("the test has missed a mistake")?);
    Ok(())
}

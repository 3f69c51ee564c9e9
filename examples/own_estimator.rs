//! An estimator of its own, from the test of its moments to a certificate.
//!
//! It estimates F(x) = E[sign(w·x)], for w ~ N(μ, I), from an antithetic pair of weights, μ ± ε. The
//! pair's mean is sign(F) with probability |F|, and otherwise 0. So its variance is |F| − F², where
//! two independent draws have (1 − F²)/2. Half the pair's difference, times ε, estimates ∇F.

use certinet::estimator::{Estimator, Exact, MomentTest, MonteCarlo};
use certinet::learn::{Adam, Divergence, KlTerm, Optimizer};
use certinet::math::{Generator, Kernels, Tensor};
use certinet::{Body, Layer, Network, Recipe, Trainer, data::Dataset};

const X: [f32; 3] = [1.0, -0.5, 2.0];
const MEANS: [f32; 3] = [0.9, -0.4, 0.3];
const ESTIMATES: usize = 100_000;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Estimates of F and ∇F from the weights μ + ε and μ + `mirror`·ε.
fn pair(means: &[f32], x: &[f32], mirror: f32, random: &mut Generator) -> Result<(f32, Vec<f32>)> {
    let mut noise = vec![0.0; x.len()];
    random.normal(&mut noise);
    let (centre, shift) = (Kernels::best().dot(means, x)?, Kernels::best().dot(&noise, x)?);
    let [first, second] = [1.0, mirror].map(|side| (centre + side * shift).signum());
    let gradient = noise.iter().map(|noise| noise * (first - second) / 2.0).collect();
    Ok(((first + second) / 2.0, gradient))
}

/// Compares the estimates with theory, and with a built-in estimator.
fn measure(random: &mut Generator) -> Result<()> {
    let mut network = Network::new(&Body::new(), X.len(), Layer::dense(1).without_bias(), 0)?;
    network.set_means(&MEANS)?;
    let f = f64::from(Exact::new().on(&network, 1, 0)?.outputs(&X)?[0]);
    let test = MomentTest::new();
    let mut estimates = |mirror| -> Result<(Vec<f32>, Vec<Vec<f32>>)> {
        (0..ESTIMATES).map(|_| pair(&MEANS, &X, mirror, random)).collect()
    };

    let (outputs, gradients) = estimates(-1.0)?;
    let [mean, antithetic] = test.check(&outputs, f, f.abs() - f * f)?;
    println!("F is {f:.4}. Antithetic pairs give {mean:.4}, with variance {antithetic:.4}.");

    let exact = Exact::new().on(&network, 1, 0)?.gradient(&X, &[1.0])?.means[0];
    let own = test.mean(&Vec::from_iter(gradients.iter().map(|gradient| gradient[0])))?;
    println!("Its derivative in the first mean is {exact:.4}. They give {own:.4}.");

    let independent = MonteCarlo::new().on(&network, 2, 7)?.outputs(&X.repeat(ESTIMATES))?;
    let [_, independent] = test.check(&independent, f, (1.0 - f * f) / 2.0)?;
    println!("Two independent draws have a variance larger by {:.4}.", independent - antithetic);

    // Using one draw twice is unbiased too. Only its variance gives it away.
    let mistake = test.check(&estimates(1.0)?.0, f, f.abs() - f * f).err();
    println!("Without the mirror, {}.", mistake.ok_or("the test has missed a mistake")?);
    Ok(())
}

/// Descends the error, (1 − y·F)/2, plus KL/m with that gradient, and certifies the result.
fn train(random: &mut Generator) -> Result<()> {
    let mut rows = Tensor::zeros([4000, X.len()]);
    random.normal(&mut rows);
    let labels: Vec<bool> = rows.chunks(X.len()).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, X.len(), &labels)?;

    // The paper's recipe gives every weight a deviation of 1.
    let trainer = Trainer::new().recipe(Recipe::Paper).body(Body::new());
    let stage = trainer.prior_stage(&data)?.train()?;
    let (mut posterior, examples) = (stage.posterior().clone(), stage.examples()?);
    let (kl, mut adam) = (Divergence::new(stage.prior())?, Adam::new());
    for batch in Vec::from_iter(0..examples.len()).chunks(100).cycle().take(400) {
        let mut gradient = vec![0.0; posterior.parameters().len()];
        for &row in batch {
            // The bias is the last parameter, a weight on 1.
            let x = [&examples.features(&[row])?[..], &[1.0]].concat();
            let y = 2.0 * examples.targets()[row] - 1.0;
            for (sum, own) in gradient.iter_mut().zip(pair(posterior.means(), &x, -1.0, random)?.1)
            {
                *sum -= y * own / (2 * batch.len()) as f32;
            }
        }
        kl.add_gradient(&posterior, 1.0 / examples.units() as f32, &mut gradient)?;
        posterior.update(|parameters| adam.step(parameters, &gradient, 0.1))?;
    }
    let certificate = stage.certify(&posterior)?.certificate;
    println!("{certificate}");
    Ok((certificate.bound() < 0.2).then_some(()).ok_or("it has learnt too little")?)
}

fn main() -> Result<()> {
    let mut random = Generator::new(7);
    measure(&mut random)?;
    train(&mut random)
}

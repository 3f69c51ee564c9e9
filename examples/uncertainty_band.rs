//! Draws a one-dimensional regression by Monte Carlo dropout beside an exact Gaussian process.
//!
//! ```text
//! cargo run --release --features cli --example uncertainty_band -- docs/dropout.svg
//! ```

use certinet::data::Dataset;
use certinet::dropout::RandomFeatures;
use certinet::{Activation, BatchEngine, Body, Layer, Predictor, Trainer, Weights};
use plotters::coord::Shift;
use plotters::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The deviation of the noise, which both models are told.
const NOISE: f64 = 0.1;
const EDGE: f32 = 4.0;

/// The mean and the deviation of a new target at each point of the grid.
type Band = Vec<(f64, f64)>;

fn truth(x: f32) -> f32 {
    (2.0 * x).sin() + 0.3 * x
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).ok_or("usage: uncertainty_band PICTURE.svg")?;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut uniform = || random.next_u32() as f32 / u32::MAX as f32;
    // Two stretches of inputs, with a gap between them.
    let inputs: Vec<f32> = (0..40).map(|row| [-2.2, 0.7][row % 2] + 1.5 * uniform()).collect();
    let mut normal = || (0..12).map(|_| uniform()).sum::<f32>() - 6.0;
    let targets: Vec<f32> = inputs.iter().map(|&x| truth(x) + NOISE as f32 * normal()).collect();
    let grid: Vec<f32> = (-80..=80).map(|step| step as f32 / 80.0 * EDGE).collect();

    let picture = SVGBackend::new(&path, (960, 380)).into_drawing_area();
    picture.fill(&WHITE)?;
    let panels = [
        ("Monte Carlo dropout", dropout(&inputs, &targets, &grid)?),
        ("Exact Gaussian process", process(&inputs, &targets, &grid)?),
    ];
    for (area, (title, band)) in picture.split_evenly((1, 2)).iter().zip(panels) {
        draw(area, title, &grid, &band, inputs.iter().copied().zip(targets.iter().copied()))?;
    }
    Ok(picture.present()?)
}

fn dropout(inputs: &[f32], targets: &[f32], grid: &[f32]) -> Result<Band> {
    // Dropping the only input would leave the network nothing to go on.
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(512).weights(Weights::Fixed).initial_deviation(1.0));
    let trainer = Trainer::new().regress(true).body(body).tau(NOISE.powi(-2));
    let trainer = trainer.weights(Weights::Dropout { drop_rate: 0.1 }).learning_rate(0.01);
    let model = trainer.train_uncertified(&Dataset::regression(inputs, 1, targets)?)?;
    let mut engine = BatchEngine::new(&model, 0);
    let predictions =
        engine.predict(&Dataset::numbers(grid, 1)?, Predictor::Average { draws: 5000 })?;
    let values = predictions.iter().filter_map(|prediction| prediction.value());
    Ok(values.map(|value| (value.mean, value.deviation)).collect())
}

/// The posterior under the covariance function of a very wide ReLU layer.
fn process(inputs: &[f32], targets: &[f32], grid: &[f32]) -> Result<Band> {
    let prior = RandomFeatures::new(1, 20_000, Activation::Relu, 1.0, 0)?;
    let covariance = |left: &[f32], right: &[f32]| -> Result<Vec<f64>> {
        /// The prior variance of the last layer, before its factor of 1/K.
        const SIGNAL: f64 = 9.0;
        Ok(prior.covariance(left, right)?.iter().map(|k| SIGNAL * k).collect())
    };
    // Each row of Cholesky's factor is a solution under the rows above it.
    let mut factor: Vec<Vec<f64>> = Vec::new();
    for (index, row) in covariance(inputs, inputs)?.chunks(inputs.len()).enumerate() {
        let mut own = solve(&factor, row);
        own.push((row[index] + NOISE * NOISE - dot(&own, &own)).sqrt());
        factor.push(own);
    }
    let whitened = solve(&factor, &targets.iter().map(|&y| y.into()).collect::<Vec<_>>());
    let across = covariance(grid, inputs)?;
    let at = |(&x, across): (&f32, &[f64])| {
        let own = solve(&factor, across);
        let variance = covariance(&[x], &[x])?[0] - dot(&own, &own) + NOISE * NOISE;
        Ok((dot(&own, &whitened), variance.sqrt()))
    };
    grid.iter().zip(across.chunks(inputs.len())).map(at).collect()
}

/// Solves a lower triangular system.
fn solve(lower: &[Vec<f64>], right: &[f64]) -> Vec<f64> {
    let mut solution = Vec::new();
    for (row, right) in lower.iter().zip(right) {
        solution.push((right - dot(row, &solution)) / row[solution.len()]);
    }
    solution
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

fn draw(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    grid: &[f32],
    band: &Band,
    rows: impl Iterator<Item = (f32, f32)>,
) -> Result<()> {
    let (blue, orange) = (RGBColor(31, 100, 170), RGBColor(200, 90, 40));
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 20))
        .margin(14)
        .set_left_and_bottom_label_area_size(30)
        .build_cartesian_2d(-EDGE..EDGE, -6.0..6.0_f32)?;
    chart.configure_mesh().disable_mesh().label_style(("sans-serif", 14)).draw()?;
    let curve = |deviations: f64| {
        let height = move |&(mean, deviation): &(f64, f64)| (mean + deviations * deviation) as f32;
        grid.iter().copied().zip(band.iter().map(height))
    };
    for deviations in [2.0, 1.0] {
        let outline: Vec<_> = curve(deviations).chain(curve(-deviations).rev()).collect();
        chart.draw_series([Polygon::new(outline, blue.mix(0.18))])?;
    }
    chart.draw_series([
        PathElement::new(grid.iter().map(|&x| (x, truth(x))).collect::<Vec<_>>(), orange),
        PathElement::new(curve(0.0).collect::<Vec<_>>(), blue.stroke_width(2)),
    ])?;
    chart.draw_series(rows.map(|row| Circle::new(row, 2, BLACK.filled())))?;
    Ok(())
}

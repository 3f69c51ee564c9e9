use certinet::data::Dataset;
use certinet::dropout::Noise;
use certinet::{BatchEngine, Model, Predictor, ValuePrediction};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

pub const NOISES: [Noise; 3] = [Noise::Dropout, Noise::DropConnect, Noise::GaussianNoise];

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    pub fn normal(&mut self) -> f32 {
        let radius = (-2.0 * self.uniform().ln()).sqrt();
        (radius * (std::f64::consts::TAU * self.uniform()).cos()) as f32
    }

    /// Rows of two normal features, and `target(x, a third normal)`.
    pub fn rows(&mut self, rows: usize, target: fn(&[f32], f32) -> f32) -> (Vec<f32>, Vec<f32>) {
        let features: Vec<f32> = (0..2 * rows).map(|_| self.normal()).collect();
        let targets = features.chunks(2).map(|row| target(row, self.normal())).collect();
        (features, targets)
    }

    pub fn regression(&mut self, rows: usize, target: fn(&[f32], f32) -> f32) -> Dataset {
        let (features, targets) = self.rows(rows, target);
        Dataset::regression(&features, 2, &targets).unwrap()
    }
}

/// By Bernstein's inequality, the mean of `count` draws of this variance, each within `reach` of
/// the expectation, is further from it than this once in 10⁹ times.
pub fn tolerance(variance: f64, reach: f64, count: usize) -> f64 {
    let share = 2e9_f64.ln() / count as f64;
    (2.0 * variance * share).sqrt() + 2.0 / 3.0 * reach * share
}

#[track_caller]
pub fn assert_near(name: &str, actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{name}: {actual}, not {expected} ± {tolerance}"
    );
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean and the deviation.
pub fn moments(values: &[f32]) -> (f64, f64) {
    let centre = mean(values.iter().map(|&value| value.into()));
    (centre, mean(values.iter().map(|&value| (f64::from(value) - centre).powi(2))).sqrt())
}

pub fn values(model: &Model, predictor: Predictor, data: &Dataset) -> Vec<ValuePrediction> {
    let predictions = BatchEngine::new(model, 1).predict(data, predictor).unwrap();
    predictions.iter().map(|prediction| prediction.value().unwrap()).collect()
}

/// A layer's weights and biases, read from the file as any safetensors reader would.
pub fn layer(model: &Model, layer: usize) -> [Vec<f64>; 2] {
    let (len, rest) = model.as_bytes().split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*len) as usize);
    let header: serde_json::Value = serde_json::from_slice(header).unwrap();
    ["weight", "bias"].map(|part| {
        let offsets = &header[format!("layers.{layer}.{part}.mean")]["data_offsets"];
        let [start, end] = [0, 1].map(|side| offsets[side].as_u64().unwrap() as usize);
        data[start..end].as_chunks().0.iter().map(|&x| f32::from_le_bytes(x).into()).collect()
    })
}

/// Two columns of ±1 that agree in `agreeing` of every four rows. Standardising leaves them as
/// they are.
pub fn signs(rows: usize, agreeing: usize) -> Vec<f32> {
    let row = |row: usize| {
        let first = if row.is_multiple_of(2) { 1.0 } else { -1.0 };
        [first, if row / 2 % 4 < agreeing { first } else { -first }]
    };
    (0..rows).flat_map(row).collect()
}

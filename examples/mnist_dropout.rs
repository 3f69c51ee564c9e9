//! Monte Carlo dropout on MNIST's raw pixels: error, calibration, and how well uncertainty tells
//! Fashion-MNIST's images from digits.
//!
//! ```text
//! CERTINET_DATA=folder cargo run --release --features io --example mnist_dropout -- FASHION OUT
//! ```
//!
//! FASHION is Fashion-MNIST's folder. Each run leaves its figures in the folder OUT, and is not
//! repeated if they are there.

use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::dropout::Noise;
use certinet::{
    BatchEngine, Body, ClassPrediction, Compute, InstructionSet, Model, Predictions, Predictor,
    Recipe, Trainer,
};
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The noises are compared on a small network, because DropConnect draws every weight for each row.
const COMPARED_UNITS: usize = 128;
const COMPARED_RATE: f32 = 0.2;
const COMPARED_EPOCHS: usize = 10;
const COMPARED_DRAWS: u32 = 30;

struct Bench {
    digits: Dataset,
    clothes: Dataset,
    compute: Compute,
}

fn main() -> Result<()> {
    let [fashion, out] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: mnist_dropout FASHION OUT".into());
    };
    let folder = std::env::var_os("CERTINET_DATA").ok_or("CERTINET_DATA is not set")?;
    let (mnist, out) = (Path::new(&folder).join("mnist"), Path::new(out));
    let test_set = |folder: &Path| -> Result<Dataset> {
        Ok(Reader::new()
            .read_test(folder)?
            .ok_or(format!("{} has no test set", folder.display()))?)
    };
    let (data, compute) = (Reader::new().read(&mnist)?, Compute::new(InstructionSet::best(), 1)?);
    let trainer = Trainer::new().recipe(Recipe::Dropout).compute(&compute);
    let bench = Bench { digits: test_set(&mnist)?, clothes: test_set(fashion.as_ref())?, compute };
    std::fs::create_dir_all(out)?;

    println!("| model | predictor | error | log-likelihood | ECE | AUROC: entropy | information |");
    println!("|---|---|---|---|---|---|---|");
    once(&out.join("recipe.md"), || {
        let trained = trainer.train(&data)?;
        eprintln!("{}\n{}", trained.summary, trained.certificate);
        bench.lines("recipe", &trained.model, trained.certificate.predictor())
    })?;
    let small = trainer.body(Body::dense(&[COMPARED_UNITS])).epochs(COMPARED_EPOCHS);
    for noise in [Noise::Dropout, Noise::GaussianNoise, Noise::DropConnect] {
        once(&out.join(format!("{noise}.md")), || {
            let model = small.clone().weights(noise.at(COMPARED_RATE)).train_uncertified(&data)?;
            bench.lines(noise.name(), &model, Predictor::Average { draws: COMPARED_DRAWS })
        })?;
    }
    Ok(())
}

/// Prints the file at `path`, after making it if it is not there.
fn once(path: &Path, make: impl FnOnce() -> Result<String>) -> Result<()> {
    if !path.exists() {
        let draft = path.with_extension("part");
        std::fs::write(&draft, make()?)?;
        std::fs::rename(draft, path)?;
    }
    print!("{}", std::fs::read_to_string(path)?);
    Ok(())
}

impl Bench {
    fn lines(&self, name: &str, model: &Model, average: Predictor) -> Result<String> {
        let line = |predictor: Predictor| {
            let mut engine = BatchEngine::new(model, 0).compute(&self.compute);
            let (digits, clothes) = (
                engine.predict(&self.digits, predictor)?,
                engine.predict(&self.clothes, predictor)?,
            );
            let score =
                digits.score(&self.digits)?.classification.ok_or("the model predicts numbers")?;
            Ok(format!(
                "| {name} | {} | {:.2} % | {:.4} | {:.2} % | {:.3} | {:.3} |\n",
                predictor.name(),
                100.0 * score.error,
                score.log_likelihood,
                100.0 * score.calibration_error,
                auroc(&digits, &clothes, |answer| answer.entropy),
                auroc(&digits, &clothes, |answer| answer.mutual_information),
            ))
        };
        [average, Predictor::MeanWeights].into_iter().map(line).collect()
    }
}

/// The chance that a strange image is in more doubt than a familiar one. A tie counts as half.
fn auroc(familiar: &Predictions, strange: &Predictions, doubt: fn(ClassPrediction) -> f32) -> f64 {
    let [mut familiar, strange] = [familiar, strange].map(|predictions| {
        predictions.iter().filter_map(|answer| answer.class()).map(doubt).collect::<Vec<_>>()
    });
    familiar.sort_by(f32::total_cmp);
    let half_wins = |&own: &f32| {
        familiar.partition_point(|&other| other < own)
            + familiar.partition_point(|&other| other <= own)
    };
    strange.iter().map(half_wins).sum::<usize>() as f64
        / (2 * familiar.len() * strange.len()) as f64
}

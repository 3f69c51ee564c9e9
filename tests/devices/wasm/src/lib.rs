//! Trains and certifies with the `alloc` feature alone. `run.mjs` judges the figures.

use certinet::data::Dataset;
use certinet::{BatchEngine, Error, InstructionSet, Method, Quantization, Trainer};

#[link(wasm_import_module = "test")]
unsafe extern "C" {
    safe fn report(is_holdout: bool, bound: f64, empirical_error: f64, test_error: f64);
}

/// Points in a square, labelled by whether they lie in a disc, which no linear model can tell.
fn disc(rows: usize, mut state: u32) -> Result<Dataset, Error> {
    let mut next = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        state as i32 as f32 / i32::MAX as f32
    };
    let points: Vec<f32> = (0..2 * rows).map(|_| next()).collect();
    let labels: Vec<bool> = points.chunks(2).map(|p| p[0] * p[0] + p[1] * p[1] < 0.6).collect();
    Dataset::classification(&points, 2, &labels)
}

fn train(trainer: Trainer) -> Result<(), Error> {
    let trained = trainer.body("32".parse()?).epochs(60).train(&disc(4000, 1)?)?;
    let (claim, test) = (trained.certificate, disc(10_000, 2)?);
    let score =
        BatchEngine::new(&trained.model, 0).predict(&test, claim.predictor())?.score(&test)?;
    let test_error = score.classification.map_or(f64::NAN, |classes| classes.error);
    report(claim.method() == Method::Holdout, claim.bound(), claim.empirical_error(), test_error);
    Ok(())
}

/// Whether both runs ended without an error.
#[unsafe(no_mangle)]
pub extern "C" fn train_and_certify() -> bool {
    let pac_bayes = Trainer::new().method(Method::PacBayes).draws(20).quantize(Quantization::Int8);
    train(pac_bayes).and_then(|()| train(Trainer::new().method(Method::Holdout))).is_ok()
}

/// Whether the kernels run on vectors.
#[unsafe(no_mangle)]
pub extern "C" fn uses_simd() -> bool {
    InstructionSet::best() == InstructionSet::Portable
}

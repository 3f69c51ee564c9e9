//! Times a model's mean weights on one thread, in a batch and one row at a time, and prints the
//! seconds a row as JSON. `benches/peers/onnx_runtime_peer.py` runs it.
//!
//! Run `cargo bench --features io --bench predict -- MODEL FOLDER`, with MNIST-style files.

use certinet::data::io::Reader;
use certinet::{BatchEngine, Compute, Engine, Error, InstructionSet, Model, Predictor};
use std::hint::black_box;
use std::time::Instant;

const ROWS: usize = 2048;

/// The second of two runs, for each row.
fn seconds(mut run: impl FnMut() -> Result<(), Error>) -> Result<f64, Error> {
    run()?;
    let start = Instant::now();
    run().map(|()| start.elapsed().as_secs_f64() / ROWS as f64)
}

fn main() -> Result<(), Error> {
    let paths: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let [model, folder] = &paths[..] else {
        eprintln!("give a model and a folder of images");
        return Ok(());
    };
    let model = Model::load(model)?;
    let data = Reader::new().read_test(folder)?.expect("the folder has a t10k pair");
    let data = data.select(&Vec::from_iter(0..ROWS))?;

    let compute = Compute::new(InstructionSet::best(), 1)?;
    let mut engine = BatchEngine::new(&model, 0).compute(&compute);
    let batch =
        seconds(|| engine.predict(&data, Predictor::MeanWeights).map(|all| _ = black_box(all)))?;

    let view = model.view();
    let mut scratch = vec![0.0; Engine::scratch_len(&view)];
    let (mut engine, mut fields) = (Engine::new(&view, 0, &mut scratch)?, Vec::new());
    let one_row = seconds(|| {
        for row in 0..ROWS {
            black_box(engine.predict(data.row(row, &mut fields), Predictor::MeanWeights)?);
        }
        Ok(())
    })?;
    println!(r#"{{"batch": {batch:e}, "one row": {one_row:e}}}"#);
    Ok(())
}

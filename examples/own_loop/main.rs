//! Trains a posterior with a loop of its own, and ends in a certificate that can be verified.
//!
//! ```text
//! cargo run --release --features io --example own_loop -- DATA model.safetensors
//! certinet verify model.safetensors DATA
//! ```

mod posterior;

use certinet::data::io::Reader;
use certinet::{Body, Compute, Recipe, Trainer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, data, model] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: own_loop DATA MODEL".into());
    };
    let data = Reader::new().read(data)?;

    // The paper's prior sees no data. The bound's rows come into reach only once it is frozen.
    let trainer = Trainer::new().recipe(Recipe::Paper).body(Body::dense(&[100]));
    let stage = trainer.prior_stage(&data)?.train()?;
    let posterior = posterior::train(stage.prior(), &stage.examples()?, 20, &Compute::default())?;

    let trained = stage.certify(&posterior)?;
    println!("{}", trained.certificate);
    Ok(trained.model.save(model)?)
}

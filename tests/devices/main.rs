//! What a device relies on, tested on the host. `.ci/targets` runs the devices themselves.

#[cfg(all(feature = "std", unix))]
mod c;
mod capabilities;
#[cfg(feature = "cli")]
mod command;
mod faults;
#[cfg(all(feature = "onnx", unix))]
mod imported;
mod integers;
mod quantization;
#[cfg(all(feature = "io", unix))]
mod signals;

use certinet::data::Dataset;
use certinet::{Engine, Field, InputError, ModelView, Predictor, Row, Seed, Trainer};

const KINDS: [&str; 3] = ["pump", "fan", "valve"];

/// A reading, a kind and a load, of which some are missing, and whether the machine failed.
fn machine(number: usize) -> [Field<'static>; 4] {
    let (heat, load) = ((number as f64 * 12.9898).sin(), (number as f64 * 78.233).sin());
    let failed = heat + 0.5 * load + (number % 3) as f64 > 1.0;
    [
        Field::Number(60.0 + 20.0 * heat),
        if number.is_multiple_of(17) { Field::Missing } else { Field::Text(KINDS[number % 3]) },
        if number.is_multiple_of(11) { Field::Missing } else { Field::Number(load) },
        Field::Text(if failed { "failed" } else { "fine" }),
    ]
}

fn table(rows: &[[Field; 4]]) -> Dataset {
    Dataset::table(&["heat", "kind", "load", "state"], rows.as_flattened(), Some("state")).unwrap()
}

fn machines() -> Dataset {
    table(&(0..2000).map(machine).collect::<Vec<_>>())
}

/// An odd width, so that tensors of bytes have odd lengths.
fn trainer() -> Trainer {
    Trainer::new().body("7".parse().unwrap()).epochs(40).draws(20)
}

/// A new engine's class and probabilities for one row.
fn predict<'r>(
    model: &ModelView,
    row: impl Into<Row<'r>>,
) -> Result<(usize, Vec<f32>), InputError> {
    let mut scratch = vec![f32::NAN; Engine::scratch_len(model)];
    let mut engine = Engine::new(model, Seed::from(1), &mut scratch)?;
    let class = engine.predict(row, Predictor::Gibbs)?.class().unwrap();
    Ok((class.index, class.probabilities.to_vec()))
}

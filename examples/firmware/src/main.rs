//! Predicts every row that arrives, with a model in flash. It has no heap and cannot panic.

#![no_std]
#![no_main]

mod board;
mod rows;

use board::{Console, Stopwatch};
use certinet::{
    Capabilities, Engine, InputError, ModelError, ModelView, Prediction, Predictor, Seed,
};
use rows::Rows;

/// At least the number of values that `certinet export` prints for your model.
const SCRATCH_LEN: usize = 2816;

static MODEL: &[u8] = include_bytes!(env!("CERTINET_MODEL"));
/// The code for integers, signals and the like is linked only if this model needs it.
const CAPABILITIES: Capabilities = Capabilities::needed_by(MODEL);

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut console = Console::open();
    let outcome = run(&mut console);
    if let Err(cause) = outcome {
        console.text("error: ").text(cause).text("\n");
    }
    board::exit(outcome.is_ok())
}

fn run(console: &mut Console) -> Result<(), &'static str> {
    // Without `black_box` the compiler drops what this model does not use. With it, the code that
    // `.ci/targets` measures is what any model with these capabilities needs.
    let bytes = core::hint::black_box(MODEL);
    let model =
        ModelView::with_capabilities(bytes, &CAPABILITIES).map_err(|error| match error {
            ModelError::Truncated => "the model is cut short",
            ModelError::Checksum => "the model is corrupt",
            _ => "this is not a model that this firmware can read",
        })?;
    let certificate = model.certificate().ok_or("the model has no certificate")?;
    // Truncating and adding one never rounds a bound down.
    let bound = (certificate.bound() as f32 * 100_000.0) as i32 + 1;
    console.text("# certified bound, in %: ").thousandths(bound).text("\n");

    let (mut rows, start) = Rows::open().ok_or("cannot read rows.bin")?;
    let predictor = if start.uses_mean { Predictor::MeanWeights } else { certificate.predictor() };
    // The certificate needs a seed that was never used before. Take yours from a hardware generator.
    let seed = Seed::from(start.entropy);
    let mut scratch = [0.0; SCRATCH_LEN];
    let mut engine = Engine::new(&model, seed, &mut scratch)
        .map_err(|_| "the model needs a larger SCRATCH_LEN")?;

    let mut stopwatch = Stopwatch::new();
    console.text("prediction,uncertainty,instructions\n");
    rows.for_each(|row| {
        let (prediction, instructions) = stopwatch.time(|| engine.predict(row, predictor));
        report(console, prediction);
        console.text(",").integer(instructions).text("\n");
    })?;

    let spare = size_of::<f32>() * SCRATCH_LEN.saturating_sub(Engine::scratch_len(&model));
    console.text("# bytes of RAM needed: ").integer((board::ram_used() - spare) as u32).text("\n");
    Ok(())
}

/// A class and its entropy, or a number and its deviation.
fn report(console: &mut Console, prediction: Result<Prediction, InputError>) {
    let milli = |value: f32| (value * 1000.0 + 0.5_f32.copysign(value)) as i32;
    match prediction {
        Ok(Prediction::Class(class)) => {
            console.text(class.label).text(",").thousandths(milli(class.entropy))
        }
        Ok(Prediction::Value(value)) => {
            console.thousandths(milli(value.mean as f32)).text(",");
            console.thousandths(milli(value.deviation as f32))
        }
        Err(InputError::Length { .. }) => console.text("refused: wrong length,"),
        Err(InputError::NotFinite { .. }) => console.text("refused: not finite,"),
        _ => console.text("refused: unusable value,"),
    };
}

/// Nothing calls this, so the linker drops it. `.ci/targets` checks that it has.
#[panic_handler]
#[inline(never)]
fn panic(_: &core::panic::PanicInfo) -> ! {
    board::exit(false)
}

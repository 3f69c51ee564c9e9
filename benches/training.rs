//! A training step, certification and one prediction, through the public interface.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use certinet::data::Dataset;
use certinet::{
    Activation, Compute, Engine, InstructionSet, Predictor, Recipe, Seed, Stage, Trainer,
};
use criterion::{Criterion, Throughput};

const SHAPE: [usize; 3] = [28, 28, 1];
const BATCH: usize = 256;
const ROWS: usize = 20 * BATCH;
const DRAWS: u32 = 50;

/// Images of noise, with ten labels.
fn images() -> (Vec<u8>, Dataset) {
    let scramble =
        |index: usize| ((index as u64).pow(2).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8;
    let pixels: Vec<u8> = (0..ROWS * SHAPE.iter().product::<usize>()).map(scramble).collect();
    let labels: Vec<usize> = (0..ROWS).map(|row| row % 10).collect();
    let data = Dataset::images(&pixels, SHAPE, &labels).unwrap();
    (pixels, data)
}

fn on_one_thread() -> Trainer {
    Trainer::new().compute(&Compute::new(InstructionSet::best(), 1).unwrap())
}

fn paper() -> Trainer {
    on_one_thread().recipe(Recipe::Paper).positive(5..10)
}

/// The time of so many steps, from the reports within epochs, between which nothing else is done.
fn time_steps(trainer: &Trainer, data: &Dataset, wanted: u64) -> Duration {
    let (mut latest, mut steps, mut time) = ((0_u64, Instant::now()), 0, Duration::ZERO);
    let endless = trainer.clone().epochs(1 << 30).draws(1);
    let run = endless.train_with(data, |progress| {
        if progress.stage == Stage::Posterior && !latest.0.is_multiple_of((ROWS / BATCH) as u64) {
            steps += progress.step - latest.0;
            time += latest.1.elapsed();
        }
        latest = (progress.step, Instant::now());
        if steps < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    run.unwrap();
    time.mul_f64(wanted as f64 / steps as f64)
}

fn time_certification(trainer: &Trainer, data: &Dataset) -> Duration {
    let (mut start, mut time) = (Instant::now(), Duration::ZERO);
    let run = trainer.train_with(data, |_| {
        time = std::mem::replace(&mut start, Instant::now()).elapsed();
        ControlFlow::Continue(())
    });
    run.unwrap();
    time
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1));
    let mut criterion = criterion.configure_from_args();
    let (pixels, data) = images();

    let mut group = criterion.benchmark_group("training step, rows");
    group.throughput(Throughput::Elements(BATCH as u64));
    for activation in [Activation::Relu, Activation::Sign] {
        let trainer = paper().activation(activation);
        group.bench_function(activation.name(), |bencher| {
            bencher.iter_custom(|steps| time_steps(&trainer, &data, steps));
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("certification, rows × draws");
    group.throughput(Throughput::Elements(ROWS as u64 * u64::from(DRAWS)));
    let trainer = paper().epochs(0).samples(1).draws(DRAWS);
    group.bench_function("paper", |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| time_certification(&trainer, &data)).sum());
    });
    group.finish();

    let mut group = criterion.benchmark_group("one prediction");
    group.throughput(Throughput::Elements(1));
    let labels: Vec<usize> = (0..ROWS).map(|row| row % 10).collect();
    let ready_made = Dataset::images(&pixels[..ROWS * 392], [7, 7, 8], &labels).unwrap();
    for (name, trainer, data) in [
        ("paper", paper(), &data),
        ("auto", on_one_thread().weights(certinet::Weights::Gaussian), &ready_made),
        ("auto with image features", on_one_thread().weights(certinet::Weights::Gaussian), &data),
    ] {
        let model = trainer.epochs(1).draws(1).train(data).unwrap().model;
        let view = model.view();
        let mut scratch = vec![0.0; Engine::scratch_len(&view)];
        let mut engine = Engine::new(&view, Seed::from(0), &mut scratch).unwrap();
        let row = &pixels[..view.inputs()];
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                engine
                    .predict(black_box(row), Predictor::Gibbs)
                    .unwrap()
                    .class()
                    .map(|class| class.index)
            });
        });
    }
    group.finish();
    criterion.final_summary();
}

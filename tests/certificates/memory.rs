//! What is allocated, and what is not. Counts are per thread, so other tests do not disturb them.

use crate::networks::{images, kinds};
use crate::trainer;
use allocation_counter::measure;
use certinet::data::Dataset;
use certinet::{Body, Engine, Field, Method, ModelView, Predictor, Recipe, Row, Seed, Trainer};

fn assert_predicts_without_a_heap(trainer: &Trainer, data: &Dataset) {
    let model = trainer.clone().epochs(1).train(data).unwrap().model;
    let mut fields = Vec::new();
    let row: Row = data.row(0, &mut fields);
    let mut scratch = vec![0.0; Engine::scratch_len(&model.view())];
    let predictors = [Predictor::Gibbs, Predictor::Average { draws: 3 }, Predictor::MeanWeights];
    let allocations = measure(|| {
        let view = ModelView::new(model.as_bytes()).unwrap();
        assert!(view.certificate().is_some());
        let mut engine = Engine::new(&view, Seed::from(1), &mut scratch).unwrap();
        for predictor in predictors {
            engine.predict(row, predictor).unwrap();
        }
        assert_eq!(engine.predict(row, Predictor::Vote { draws: 3 }).is_ok(), view.classes() > 0);
    });
    assert_eq!(allocations.count_total, 0, "{trainer:?}");
}

#[test]
fn an_engine_allocates_nothing() {
    for trainer in kinds(3) {
        assert_predicts_without_a_heap(&trainer, &images(40, 3));
    }
    let row = |row: usize| {
        let kind = Field::Text(["pump", "valve", "Émetteur"][row % 3]);
        [kind, Field::Number((row as f64).sin()), Field::Number((row % 2) as f64)]
    };
    let fields: Vec<_> = (0..300).flat_map(row).collect();
    let table = Dataset::table(&["kind", "load", "fault"], &fields, Some("fault")).unwrap();
    for trainer in [trainer().draws(1), trainer().regress(true)] {
        assert_predicts_without_a_heap(&trainer.body(Body::dense(&[4])), &table);
    }
}

/// Runs differ in the weights that they keep and in their warnings. One allocation a step is more.
const UNRELATED_TO_STEPS: u64 = 80;

#[test]
fn a_training_step_allocates_nothing() {
    let data = images(256, 3);
    let dropout = trainer().recipe(Recipe::Dropout).body(Body::dense(&[4])).draws(1);
    for trainer in kinds(3).into_iter().chain([dropout]) {
        let count = |batch| {
            let trainer = trainer.clone().epochs(2).batch(batch);
            measure(|| drop(trainer.train(&data).unwrap())).count_total
        };
        // The second run takes over a hundred steps more, in as many epochs.
        let (few, many) = (count(32), count(2));
        assert!(few > 0 && many <= few + UNRELATED_TO_STEPS, "{few}, {many}: {trainer:?}");
    }
}

/// The run takes place in a pool whose own threads count what they allocate.
#[cfg(feature = "rayon")]
#[test]
fn a_step_that_two_threads_share_allocates_nothing() {
    use std::sync::atomic::{AtomicU64, Ordering};

    let data = images(4096, 3);
    let count = |batch| {
        let total = AtomicU64::new(0);
        let work = |thread: rayon::ThreadBuilder| {
            total.fetch_add(measure(|| thread.run()).count_total, Ordering::Relaxed);
        };
        let train = || {
            let trainer = Trainer::new().body(Body::dense(&[128])).classes(0..3).samples(8);
            trainer.prior_fraction(0.0).epochs(2).batch(batch).draws(1).train(&data).unwrap();
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
        pool.build_scoped(work, |pool| pool.install(train)).unwrap();
        total.into_inner()
    };
    // Each worker has a buffer for each of its shards, so larger batches allocate a little more.
    let (few, many) = (count(256), count(64));
    assert!(few > 0 && many <= few + UNRELATED_TO_STEPS, "{few}, {many}");
}

#[test]
fn certification_takes_no_more_memory_with_more_draws() {
    let data = images(200, 3);
    let small = trainer().body(Body::dense(&[8])).epochs(0);
    let usage = |trainer: Trainer| {
        let usage = measure(|| drop(trainer.train(&data).unwrap()));
        (usage.bytes_max, usage.count_total)
    };
    let voting = |draws| small.clone().method(Method::Holdout).predictor(Predictor::Vote { draws });
    for (few, many) in
        [(small.clone().draws(2), small.clone().draws(500)), (voting(2), voting(500))]
    {
        let (few, many) = (usage(few), usage(many));
        // The header's figures differ in length.
        assert!(many.0 <= few.0 + 1024 && many.1 <= few.1 + 8, "{few:?}, {many:?}");
    }
}

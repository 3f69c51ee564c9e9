//! For every kind of network, what is certified is what predicts.

use crate::oracle::{FALSE_ALARM, Random};
use certinet::audit::{Inspection, Verifier};
use certinet::data::Dataset;
use certinet::{
    Activation, BatchEngine, Body, Compute, Engine, Field, InstructionSet, Layer, Model, Predictor,
    Quantization, Seed, Trainer, Weights,
};

/// Noisy images of 6×6 pixels, in which each class has two bright lines of its own.
pub fn images(rows: usize, classes: usize) -> Dataset {
    let mut random = Random(9);
    let labels: Vec<usize> = (0..rows).map(|_| random.below(classes)).collect();
    let mut pixels = Vec::new();
    for &class in &labels {
        let bright = |pixel: usize| if pixel / 12 == class { 100 } else { 0 };
        pixels.extend((0..36).map(|pixel| (bright(pixel) + random.below(150)) as u8));
    }
    Dataset::images(&pixels, [6, 6, 1], &labels).unwrap()
}

/// Each kind of operation and of weights that PAC-Bayes covers. No rows are set aside.
pub fn kinds(classes: usize) -> Vec<Trainer> {
    let mut gated = Body::new();
    let value = gated.layer(Body::INPUT, Layer::dense(4).activation(Activation::Tanh));
    let gate = gated.layer(Body::INPUT, Layer::dense(4).activation(Activation::Sigmoid));
    let product = gated.multiply(value, gate);
    gated.concatenate(product, Body::INPUT);
    let quick = crate::trainer().classes(0..classes).prior_fraction(0.0).draws(1);
    let quick = quick.epochs(15).batch(32).learning_rate(0.1).samples(4);
    let of = |layers: &str| quick.clone().body(layers.parse().unwrap());
    vec![
        of("none"),
        of("6,5"),
        of("6").learn_spreads(false),
        of("6").quantize(Quantization::Int8),
        of("4,3").activation(Activation::Sign),
        of("conv2x3s2p1,pool2"),
        of("meanpool2,conv2x2,res"),
        of("conv3x2x3p0x1,globalpool"),
        of("rescale,4,res"),
        of("3").weights(Weights::Laplace),
        of("conv2x3s3p0").weights(Weights::Laplace).activation(Activation::Sign),
        quick.clone().body(gated),
        quick.clone().body(fixed_under_random()),
    ]
}

fn fixed_under_random() -> Body {
    let mut body = Body::new();
    let filters = body.layer(Body::INPUT, Layer::convolution(2, 3).weights(Weights::Fixed));
    body.layer(filters, Layer::dense(4));
    body
}

#[test]
fn a_fixed_layer_learns_with_the_prior_alone_and_costs_no_divergence() {
    let (data, trainer) = (images(200, 2), crate::trainer().body(fixed_under_random()).draws(5));
    let [short, long] = [1, 20].map(|epochs| {
        trainer
            .clone()
            .epochs(epochs)
            .prior_fraction(0.5)
            .learning_rate(0.05)
            .train(&data)
            .unwrap()
            .model
    });
    let filters = |model: &Model, prefix: &str| {
        let file = safetensors::SafeTensors::deserialize(model.as_bytes()).unwrap();
        file.tensor(&format!("{prefix}layers.0.weight.mean")).unwrap().data().to_vec()
    };
    assert_eq!(filters(&long, ""), filters(&long, "prior."));
    assert_ne!(filters(&long, ""), filters(&short, ""));
    assert_eq!(Inspection::of(&long).unwrap().layers[0].kl, Some(0.0));
    assert!(Verifier::new(1).retrain(true).verify(&long, &data).unwrap().stands());

    // Without a learnt prior the posterior moves far, but not in that layer.
    let moved = trainer.prior_fraction(0.0).epochs(20).train(&data).unwrap();
    assert!(moved.certificate.kl().unwrap() > 1.0);
    assert_eq!(filters(&moved.model, ""), filters(&moved.model, "prior."));
}

/// What an [`Engine`] answers to each row in turn, so many times over.
fn answers(model: &Model, data: &Dataset, rounds: usize, seed: u64) -> Vec<usize> {
    let (view, mut fields) = (model.view(), Vec::new());
    let mut scratch = vec![f32::NAN; Engine::scratch_len(&view)];
    let mut engine = Engine::new(&view, Seed::from(seed), &mut scratch).unwrap();
    let answer = |row| {
        let prediction = engine.predict(data.row(row % data.len(), &mut fields), Predictor::Gibbs);
        prediction.unwrap().class().unwrap().index
    };
    (0..rounds * data.len()).map(answer).collect()
}

#[test]
fn the_rounding_check_passes_on_every_instruction_set() {
    for instructions in InstructionSet::available() {
        let compute = Compute::new(instructions, 1).unwrap();
        for classes in [2, 3] {
            for trainer in kinds(classes) {
                let trainer = trainer.compute(&compute).prior_fraction(0.5).epochs(5);
                if let Err(error) = trainer.train(&images(150, classes)) {
                    panic!("{error} with {trainer:?}");
                }
            }
        }
    }
}

#[test]
fn the_certified_error_is_how_often_an_engine_is_wrong() {
    const ROWS: usize = 250;
    const DRAWS: usize = 160;
    // Hoeffding's inequality for the difference of two means.
    let tolerance = ((2.0 / FALSE_ALARM).ln() / (ROWS * DRAWS) as f64).sqrt();
    for classes in [2, 3] {
        let data = images(ROWS, classes);
        let mut best = 1.0f64;
        for trainer in kinds(classes) {
            let trained = trainer.clone().draws(DRAWS as u32).train(&data).unwrap();
            let answers = answers(&trained.model, &data, DRAWS, 1).into_iter().enumerate();
            let is_wrong =
                |&(row, class): &(_, usize)| data.target(row % ROWS) != Field::Number(class as f64);
            let frequency = answers.filter(is_wrong).count() as f64 / (ROWS * DRAWS) as f64;
            let certified = trained.certificate.empirical_error();
            assert!(
                (certified - frequency).abs() < tolerance,
                "{certified}, {frequency}: {trainer:?}"
            );
            best = best.min(certified);
        }
        assert!(best < 0.2, "nothing was learnt, so the test has no power");
    }
}

#[test]
fn an_engine_and_a_batch_engine_agree_draw_for_draw() {
    let data = images(70, 3);
    let dropout = crate::trainer().weights(Weights::Dropout { drop_rate: 0.5 }).epochs(1);
    for trainer in kinds(3).into_iter().chain([dropout.body(Body::dense(&[8]))]) {
        let model = trainer.epochs(1).train(&data).unwrap().model;
        let mut batches = BatchEngine::new(&model, 5);
        let rounds = [(); 2].map(|()| batches.predict(&data, Predictor::Gibbs).unwrap());
        let predictions = rounds.iter().flat_map(|round| round.iter());
        let batched: Vec<usize> = predictions.map(|one| one.class().unwrap().index).collect();
        assert_eq!(batched, answers(&model, &data, 2, 5));
        assert_ne!(batched, answers(&model, &data, 2, 6), "the seed is ignored");
        assert_ne!(batched[..70], batched[70..], "noise is used twice");
    }
}

//! Threads that share an engine get the predictions of one engine, each once.

use crate::networks::images;
use crate::trainer;
use certinet::{Body, Engine, Method, Prediction, Predictor, SharedEngine, Weights};

const THREADS: usize = 4;
const EACH: usize = 50;

fn bits(prediction: Prediction) -> Vec<u32> {
    prediction.class().unwrap().probabilities.iter().map(|p| p.to_bits()).collect()
}

#[test]
fn no_two_predictions_share_their_noise() {
    let (data, weights) = (images(40, 3), Weights::GaussianNoise { drop_rate: 0.2 });
    let trainer = trainer().body(Body::dense(&[8])).weights(weights).method(Method::Holdout);
    let model = trainer.epochs(1).train(&data).unwrap().model;
    let mut fields = Vec::new();
    let row = data.row(0, &mut fields);

    let mut scratch = vec![0.0; Engine::scratch_len(&model.view())];
    let mut engine = Engine::new(&model.view(), 7, &mut scratch).unwrap();
    let next = |_| bits(engine.predict(row, Predictor::Gibbs).unwrap());
    let mut expected: Vec<_> = (0..THREADS * EACH).map(next).collect();
    expected.sort();
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));

    let shared = SharedEngine::new(model.clone(), 7);
    let work = || {
        let mut scratch = Vec::new();
        let next = |_| bits(shared.predict(row, Predictor::Gibbs, &mut scratch).unwrap());
        (0..EACH).map(next).collect::<Vec<_>>()
    };
    let mut found: Vec<_> = std::thread::scope(|scope| {
        let threads = [(); THREADS].map(|()| scope.spawn(work));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    found.sort();
    assert_eq!(found, expected);
}

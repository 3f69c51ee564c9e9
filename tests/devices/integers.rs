//! Models that run on integers alone.

use crate::{KINDS, machine, machines, table, trainer};
use certinet::audit::Verifier;
use certinet::data::Dataset;
use certinet::{BatchEngine, Engine, Field, Method, Model, Predictor, Quantization, Row, Trainer};

fn integer(trainer: Trainer) -> Trainer {
    trainer.quantize(Quantization::Integer)
}

fn probabilities(model: &Model, data: &Dataset, predictor: Predictor) -> Vec<f32> {
    let predictions = BatchEngine::new(model, 1).predict(data, predictor).unwrap();
    predictions.iter().flat_map(|answer| answer.class().unwrap().probabilities).copied().collect()
}

/// The mean distance between the probabilities of a network in integers and in floats.
fn distance(trainer: Trainer, data: &Dataset) -> f32 {
    let trainer = trainer.predictor(Predictor::MeanWeights);
    let [integers, floats] = [Quantization::Integer, Quantization::Int8].map(|form| {
        let model = trainer.clone().quantize(form).train(data).unwrap().model;
        assert_eq!(model.view().is_integer(), form == Quantization::Integer);
        probabilities(&model, data, Predictor::MeanWeights)
    });
    assert!(floats.iter().any(|p| (p - 0.5).abs() > 0.1), "the network has learnt nothing");
    integers.iter().zip(&floats).map(|(a, b)| (a - b).abs()).sum::<f32>() / floats.len() as f32
}

#[test]
fn integers_follow_the_same_weights_in_floats() {
    let distance = distance(trainer().epochs(5), &machines());
    assert!(distance < 1e-3, "{distance}");
}

#[test]
fn the_certificate_counts_the_errors_of_the_integers_and_verifies() {
    let model = integer(trainer().epochs(5)).train(&machines()).unwrap().model;
    let certificate = model.certificate().unwrap();
    assert_eq!(
        (certificate.method(), certificate.predictor()),
        (Method::Holdout, Predictor::MeanWeights)
    );
    assert!(Verifier::new(1).retrain(true).verify(&model, &machines()).unwrap().stands());

    // Nothing is drawn, so every predictor is the same function, in a block or on its own.
    let rows = table(&(5000..5045).map(machine).collect::<Vec<_>>());
    let exact = probabilities(&model, &rows, Predictor::MeanWeights);
    for predictor in
        [Predictor::Gibbs, Predictor::Vote { draws: 2 }, Predictor::Average { draws: 2 }]
    {
        assert_eq!(probabilities(&model.export(), &rows, predictor), exact);
    }
}

#[test]
fn readings_give_what_their_numbers_do() {
    let model = integer(trainer().epochs(5)).train(&machines()).unwrap().model;
    let (view, mut scratch) = (model.view(), vec![f32::NAN; Engine::scratch_len(&model.view())]);
    let mut engine = Engine::new(&view, 0, &mut scratch).unwrap();
    let mut answer = |row| {
        engine.predict(row, Predictor::MeanWeights).unwrap().class().unwrap().probabilities.to_vec()
    };
    // Heat, up to 80, is read in hundredths, and load, up to 1, in ten-thousandths.
    let fields = [Field::Number(61.257), Field::Text(KINDS[1]), Field::Number(-0.25)];
    assert_eq!(answer(Row::Fields(&fields)), answer(Row::Readings(&[6126, 0, -2500])));
    assert_eq!(
        answer(Row::Fields(&[Field::Number(1e30), Field::Missing, Field::Missing])),
        answer(Row::Readings(&[i16::MAX, i16::MIN, i16::MIN]))
    );
}

#[test]
fn what_has_no_form_in_integers_is_refused() {
    let dates: Vec<_> =
        (0..200).map(|at| format!("2024-{:02}-{:02}", 1 + at % 12, 1 + at % 25)).collect();
    let row = |at: usize| [Field::Text(&dates[at]), Field::Number((at % 2) as f64)];
    let dated =
        Dataset::table(&["day", "y"], &(0..200).flat_map(row).collect::<Vec<_>>(), Some("y"))
            .unwrap();
    let numbers: Vec<f32> = (0..400).map(|at| (at as f32).sin()).collect();
    let quantities = Dataset::regression(&numbers, 1, &numbers).unwrap();
    for (trainer, data, cause) in [
        (Trainer::new(), &dated, "column 1 is read as \"date\""),
        (Trainer::new(), &quantities, "is for classes"),
        (Trainer::new().method(Method::PacBayes), &machines(), "draws no weights"),
        (Trainer::new().predictor(Predictor::Gibbs), &machines(), "draws no weights"),
    ] {
        let message = integer(trainer).train(data).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(all(feature = "std", unix))]
mod in_c {
    use super::{distance, integer};
    use crate::c::{every_operation, images, run};
    use crate::trainer;
    use certinet::data::Dataset;
    use certinet::{Body, Features};

    /// The self-test of an integer model compares every bit of its outputs.
    #[test]
    fn every_operation_and_gradients_are_exact_in_c_and_near_their_floats() {
        let stripe = |at: usize| [at / 12, at][at / 144 % 2] % 4 * 60 + at * at % 41;
        let pixels: Vec<_> = (0..144 * 200).map(|at| (stripe(at) + at / 144 % 30) as u8).collect();
        let labels: Vec<_> = (0..200).map(|image| image % 2).collect();
        let stripes = Dataset::images(&pixels, [12, 12, 1], &labels).unwrap();
        let trainer = trainer().epochs(30).copies(certinet::data::Copies::Keep);
        for (trainer, data) in [
            (trainer.clone().body(every_operation()), images()),
            (trainer.body(Body::new()).features(Features::Gradients), stripes),
        ] {
            let header =
                integer(trainer.clone()).train(&data).unwrap().model.export_c("m").unwrap();
            assert_eq!(run(&[header.as_str()], r#"printf("%d", (int)m_self_test());"#), "0");
            let distance = distance(trainer, &data);
            assert!(distance < 3e-3, "{distance}");
        }
    }
}

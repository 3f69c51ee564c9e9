//! The examples in the first release's documentation, each as it stood there.

#[test]
fn audit_certifier() -> Result<(), certinet::Error> {
    use certinet::{Predictor, Trainer, audit::Certifier, data::Dataset};

    let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let old = Dataset::classification(&rows[..1000], 2, &labels[..500])?;
    let new = Dataset::classification(&rows[1000..], 2, &labels[500..])?;
    let model = Trainer::new().epochs(5).draws(20).train(&old)?.model;

    let certifier = Certifier::new().predictor(Predictor::MeanWeights);
    assert_eq!(certifier.certify(&model, &new)?.certificate.rows(), 500);
    assert!(certifier.certify(&model, &old).is_err());
    Ok(())
}

#[test]
fn audit_inspection() -> Result<(), certinet::Error> {
    use certinet::{Body, Trainer, audit::Inspection, data::Dataset};

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let model = Trainer::new().body(Body::dense(&[3])).epochs(5).draws(20).train(&data)?.model;

    let inspection = Inspection::of(&model)?;
    assert_eq!(inspection.parameters(), 3 * (2 + 1) + (3 + 1));
    Ok(())
}

#[test]
fn audit_verifier() -> Result<(), certinet::Error> {
    use certinet::{Trainer, audit::Verifier, data::Dataset};

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let model = Trainer::new().epochs(5).draws(20).train(&data)?.model;

    let verification = Verifier::new(8_675_309).retrain(true).verify(&model, &data)?;
    assert!(verification.stands());
    Ok(())
}

#[test]
fn bound_binomial() -> Result<(), certinet::bound::BoundError> {
    let limit = certinet::bound::binomial_upper(30, 3000, 0.05)?;
    assert!(0.0135 < limit && limit < 0.0136);
    Ok(())
}

#[test]
fn bound_binomial_2() {
    assert_eq!(certinet::bound::rows_for_coverage(0.95, 0.05), Ok(59));
}

#[test]
fn bound_divergence() -> Result<(), certinet::bound::BoundError> {
    use certinet::bound::{kl, kl_inverse};

    let p = kl_inverse(0.05, 0.01)?;
    assert!((p - 0.0869).abs() < 1e-4 && kl(0.05, p)? >= 0.01);
    Ok(())
}

#[test]
fn bound_divergence_2() -> Result<(), certinet::bound::BoundError> {
    let limit = certinet::bound::mean_upper(0.0635, 3_000_000, 0.001)?;
    assert!(0.0640 < limit && limit < 0.0641);
    Ok(())
}

#[test]
fn bound() -> Result<(), certinet::bound::BoundError> {
    use certinet::bound::{maurer, mean_upper};

    // 50 draws on each of 60,000 rows erred 6.35 % of the time. Of δ = 0.05, spend 0.001 on the
    // noise in that estimate and the rest on the step from these rows to new ones.
    let error = mean_upper(0.0635, 60_000 * 50, 0.001)?;
    let bound = maurer(error, 2400.0, 60_000, 0.049)?;
    assert!(0.1565 < bound && bound < 0.1566);
    Ok(())
}

#[test]
fn bound_pac_bayes() -> Result<(), certinet::bound::BoundError> {
    let bound = certinet::bound::maurer(0.02, 500.0, 30_000, 0.05)?;
    assert!(0.05 < bound && bound < 0.06);
    Ok(())
}

#[test]
fn bound_pac_bayes_2() -> Result<(), certinet::bound::BoundError> {
    use certinet::bound::{CATONI_ALPHA, catoni, catoni_lambda};

    let (error, kl, rows, delta) = (0.0635, 2400.0, 60_000, 0.05);
    let fixed = catoni(error, kl, rows, delta, 60_000.0, CATONI_ALPHA)?;
    let lambda = catoni_lambda(error, kl, rows, delta, CATONI_ALPHA)?;
    assert!(catoni(error, kl, rows, delta, lambda, CATONI_ALPHA)? < fixed && fixed < 0.1562);
    Ok(())
}

#[test]
fn certificate() -> Result<(), certinet::Error> {
    use certinet::{Predictor, Trainer, data::Dataset};

    let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let certificate = Trainer::new().draws(100).train(&data)?.certificate;

    assert!(certificate.empirical_error() < certificate.bound());
    assert_eq!(certificate.bound_for(Predictor::Gibbs), Some(certificate.bound()));
    assert_eq!(certificate.bound_for(Predictor::MeanWeights), None);
    Ok(())
}

#[test]
fn certificate_sentence() {
    assert_eq!(certinet::PercentUp(0.156501).to_string(), "15.66 %");
    assert_eq!(certinet::PercentUp(0.25).to_string(), "25.00 %");
}

#[test]
fn compute() -> Result<(), certinet::Error> {
    use certinet::{Compute, InstructionSet};

    let same_on_every_machine = Compute::new(InstructionSet::Scalar, 1)?;
    assert_eq!(same_on_every_machine.threads(), 1);
    Ok(())
}

#[test]
fn data_dataset() -> Result<(), certinet::Error> {
    use certinet::data::Dataset;

    let readings = [0.1, 7.0, 0.3, 6.5, 2.9, 1.0];
    let data = Dataset::classification(&readings, 2, &["ok", "ok", "fault"])?
        .with_groups(&["pump A", "pump A", "pump B"])?;
    assert_eq!((data.len(), data.inputs(), data.units()), (3, 2, 2));
    Ok(())
}

#[test]
fn data_dataset_2() -> Result<(), certinet::Error> {
    use certinet::Field::{Missing, Number, Text};
    use certinet::data::Dataset;

    let fields = [Number(39.0), Text("clerk"), Text("no"), Missing, Text("pilot"), Text("yes")];
    let data = Dataset::table(&["age", "job", "bought"], &fields, Some("bought"))?;
    assert_eq!((data.inputs(), data.target(1)), (2, Text("yes")));
    Ok(())
}

#[test]
fn data_io() -> Result<(), certinet::Error> {
    use certinet::Field;
    use certinet::data::io::Reader;

    let export = "Pump trial;;\nPressure;Outcome;Note\n1,5;ok;\n2,25;fault;check valve\n";
    let reader = Reader::new().target("outcome").ignore(["note"]);
    let data = reader.read_from("trial.csv", export.as_bytes())?;
    assert_eq!((data.len(), data.inputs(), data.target(1)), (2, 1, Field::Text("fault")));
    Ok(())
}

#[test]
fn dropout_decay() -> Result<(), certinet::Error> {
    use certinet::Weights;
    use certinet::dropout::{Likelihood, weight_decay};

    let (weights, rows) = (Weights::Dropout { drop_rate: 0.5 }, 1000);
    let decay = weight_decay(weights, Likelihood::Gaussian { tau: 0.25 }, rows, 0.1)?;
    assert!((decay - 1e-5).abs() < 1e-12);
    Ok(())
}

#[test]
fn dropout() -> Result<(), certinet::Error> {
    use certinet::data::Dataset;
    use certinet::dropout::Noise;
    use certinet::{BatchEngine, Trainer};

    let inputs: Vec<f32> = (0..400).map(|i| i as f32 / 100.0).collect();
    let targets: Vec<f32> = inputs.iter().map(|x| x.sin() + 0.1 * (1e3 * x).sin()).collect();
    let trainer = Trainer::new().noise(Noise::Dropout).epochs(200);
    let trained = trainer.train(&Dataset::regression(&inputs, 1, &targets)?)?;

    let mut engine = BatchEngine::new(&trained.model, 7);
    let predictions =
        engine.predict(&Dataset::numbers(&[1.5], 1)?, trained.certificate.predictor())?;
    let [lower, upper] = predictions.get(0).and_then(|answer| answer.value()?.interval).unwrap();
    assert!(lower < 1.0 && 1.0 < upper);
    Ok(())
}

#[test]
fn dropout_process() -> Result<(), certinet::Error> {
    use certinet::Activation;
    use certinet::dropout::RandomFeatures;

    let process = RandomFeatures::new(2, 10_000, Activation::Relu, 1.0, 7)?;
    let variance = process.covariance(&[1.0, 0.0], &[1.0, 0.0])?[0];
    assert!((variance - 1.0).abs() < 0.1); // (‖x‖²/ℓ² + 1)/2
    Ok(())
}

#[test]
fn error() {
    use certinet::{ErrorKind, data::Dataset};

    let error = Dataset::classification(&[0.1, 0.2, 0.3], 2, &["ok"]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data);
    assert_eq!(error.to_string(), "3 values do not make whole rows of 2");
}

#[test]
fn estimator() -> Result<(), certinet::Error> {
    use certinet::estimator::{Estimates, Estimator, PartialAggregate, Reinforce};
    use certinet::{Body, Error, Layer, Network};

    /// The variances of the output, and of the slope in the last bias.
    fn variances(mut estimates: Estimates) -> Result<[f32; 2], Error> {
        let mut draws = Vec::new();
        for _ in 0..1000 {
            let gradient = estimates.gradient(&[1.0, -0.5], &[1.0])?;
            draws.push([gradient.value, gradient.means[gradient.means.len() - 1]]);
        }
        Ok([0, 1].map(|at| {
            let mean = draws.iter().map(|draw| draw[at]).sum::<f32>() / 1000.0;
            draws.iter().map(|draw| (draw[at] - mean).powi(2)).sum::<f32>() / 999.0
        }))
    }

    let network = Network::new(&Body::dense(&[8]), 2, Layer::dense(1), 0)?;
    let plain = variances(Reinforce::new().on(&network, 1, 7)?)?;
    let aggregated = variances(PartialAggregate::new().on(&network, 1, 7)?)?;
    assert!(aggregated[0] < plain[0] && aggregated[1] < plain[1]); // Propositions 1 and 2
    Ok(())
}

#[test]
fn estimator_2() -> Result<(), certinet::Error> {
    use certinet::estimator::{ConditionalSign, Estimator, Exact};
    use certinet::{Activation, Body, Layer, Network};

    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(3).activation(Activation::Sign));
    let network = Network::new(&body, 2, Layer::dense(1), 0)?;
    let sampled = ConditionalSign::new().on(&network, 1000, 7)?.gradient(&[1.0, -0.5], &[1.0])?;
    let exact = Exact::new().on(&network, 1, 7)?.gradient(&[1.0, -0.5], &[1.0])?;
    assert!(sampled.means.iter().zip(&exact.means).all(|(a, b)| (a - b).abs() < 0.1));
    Ok(())
}

#[test]
fn estimator_3() -> Result<(), certinet::Error> {
    use certinet::estimator::{Estimator, Exact};
    use certinet::{Body, Layer, Network};

    let mut network = Network::new(&Body::new(), 2, Layer::dense(1).without_bias(), 0)?;
    network.means_mut().copy_from_slice(&[1.0, 0.5]);
    let outputs = Exact::new().on(&network, 1, 0)?.outputs(&[3.0, 4.0])?;
    assert!((outputs[0] - 0.682_689).abs() < 1e-5); // erf(5 / (√2 · 5))
    Ok(())
}

#[test]
fn format_view() -> Result<(), certinet::ModelError> {
    use certinet::{ModelError, ModelView};

    let flash = include_bytes!("../format-1/int8.export.safetensors");
    let model = ModelView::new(flash)?;
    let names: Vec<&str> = model.columns().map(|column| column.name()).collect();
    assert_eq!(names, ["id", "checked", "kind", "load", "heat", "volts"]);
    assert_eq!((model.classes(), model.label(0)), (3, Some("fault")));

    let cut = &flash[..flash.len() - 1];
    assert_eq!(ModelView::new(cut).unwrap_err(), ModelError::Truncated);
    Ok(())
}

#[test]
fn infer_engine() -> Result<(), Box<dyn core::error::Error>> {
    use certinet::Field::{Missing, Number, Text};
    use certinet::{Engine, ModelView, Predictor};

    let flash = include_bytes!("../format-1/int8.export.safetensors");
    let entropy = [7; 32];
    let model = ModelView::new(flash)?;
    let mut scratch = [0.0; 1024];
    let mut engine = Engine::new(&model, entropy, &mut scratch)?;

    let row = [Missing, Text("2025-03-01"), Text("vane"), Number(9.5), Number(80.0), Missing];
    let answer = engine.predict(&row, Predictor::Vote { draws: 101 })?;
    assert_eq!(answer.class().map(|class| class.label), Some("fault"));
    Ok(())
}

#[test]
fn lib() -> Result<(), certinet::Error> {
    use certinet::{Engine, Predictor, Trainer, data::Dataset};
    use std::hash::{BuildHasher, RandomState};

    let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let trained = Trainer::new().train(&Dataset::classification(&rows, 2, &labels)?)?;
    println!("{}", trained.certificate);

    let model = trained.model.view();
    let mut scratch = vec![0.0; Engine::scratch_len(&model)];
    // The certificate is about fresh noise, so no two engines may have the same seed.
    let seed = RandomState::new().hash_one(());
    let mut engine = Engine::new(&model, seed, &mut scratch)?;
    let answer = engine.predict(&[0.9_f32, -0.3], Predictor::Gibbs)?;
    assert_eq!(answer.class().map(|class| class.label), Some("true"));
    Ok(())
}

#[test]
fn model_export() -> Result<(), certinet::Error> {
    use certinet::{Engine, Quantization, Trainer, data::Dataset};

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let trained = Trainer::new().epochs(5).quantize(Quantization::Int8).train(&data)?;

    let export = trained.model.export();
    let (flash, ram) = (export.as_bytes().len(), 4 * Engine::scratch_len(&export.view()));
    println!("{flash} bytes of flash and {ram} of scratch");
    assert_eq!(export.certificate(), Some(trained.certificate));
    Ok(())
}

#[test]
fn model() -> Result<(), certinet::Error> {
    use certinet::{Model, Trainer, data::Dataset};

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let trained = Trainer::new().draws(20).train(&Dataset::classification(&rows, 2, &labels)?)?;

    let copy = Model::from_bytes(trained.model.as_bytes())?;
    assert_eq!((copy.view().inputs(), copy.view().label(1)), (2, Some("true")));
    assert_eq!(copy.certificate(), Some(trained.certificate));
    Ok(())
}

#[test]
fn net_body() -> Result<(), certinet::Error> {
    use certinet::{Activation, Body, Layer};

    // A gated unit, with a path from the input straight to the last layer.
    let mut body = Body::new();
    let value = body.layer(Body::INPUT, Layer::dense(16));
    let gate = body.layer(Body::INPUT, Layer::dense(16).activation(Activation::Sigmoid));
    let gated = body.multiply(value, gate);
    body.concatenate(gated, Body::INPUT);

    let built_in: Body = "conv8x5,pool2,100,res".parse()?;
    Ok(())
}

#[test]
fn net_layer() {
    use certinet::{Activation, Layer, Weights};

    let hidden = Layer::dense(100).activation(Activation::Tanh).weights(Weights::Laplace);
    let filters = Layer::convolution(8, 5).stride(2).padding(2);
}

#[test]
fn net_network() -> Result<(), certinet::Error> {
    use certinet::{Body, Layer, Network};

    let mut network = Network::new(&Body::dense(&[3]), 2, Layer::dense(1), 0)?;
    assert_eq!(network.means().len(), 3 * (2 + 1) + (3 + 1));
    let last = network.weights_of(1).unwrap();
    network.means_mut()[last].copy_from_slice(&[1.5, 1.0, 2.0]);
    Ok(())
}

#[test]
fn noise_seed() {
    use certinet::Seed;

    let mut bytes = [0; 32];
    bytes[0] = 7;
    assert_eq!(Seed::from(7), Seed::from(bytes));
    assert_ne!(Seed::from(7).derive(0), Seed::from(7).derive(1));
}

#[test]
fn predict() -> Result<(), certinet::Error> {
    use certinet::{BatchEngine, Predictor, Trainer, data::Dataset};

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let model = Trainer::new().draws(20).train(&data)?.model;

    let predictions = BatchEngine::new(&model, 7).predict(&data, Predictor::Vote { draws: 15 })?;
    for answer in predictions.iter().filter_map(|prediction| prediction.class()) {
        println!("{} (entropy {})", answer.label, answer.entropy);
    }
    assert!(predictions.score(&data)?.classification.unwrap().error < 0.1);
    Ok(())
}

#[test]
fn preprocess_row() {
    use certinet::{Field, Row};

    let readings = Row::from(&[0.5_f32, f32::NAN]);
    let pixels = Row::from(&[0_u8, 255, 255, 0]);
    let record = Row::from(&[Field::Number(39.0), Field::Text("pump"), Field::Missing]);
    assert!(matches!((readings, pixels, record), (Row::Numbers(_), Row::Bytes(_), Row::Fields(_))));
}

#[test]
fn simd_isa() {
    use certinet::InstructionSet;

    assert_eq!(InstructionSet::available().next(), Some(InstructionSet::best()));
    assert_eq!("scalar".parse(), Ok(InstructionSet::Scalar));
}

#[test]
fn train_run() -> Result<(), certinet::Error> {
    use certinet::{Trainer, data::Dataset};
    use std::ops::ControlFlow;

    let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let data = Dataset::classification(&rows, 2, &labels)?;
    let trained = Trainer::new().draws(20).train_with(&data, |progress| match progress.epoch {
        Some(epoch) if epoch.loss < 0.3 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    })?;
    assert!(trained.was_stopped);
    Ok(())
}

#[test]
fn train_trainer() -> Result<(), certinet::Error> {
    use certinet::{Trainer, data::Dataset};

    let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
    let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    let trained = Trainer::new().train(&Dataset::classification(&rows, 2, &labels)?)?;
    println!("{}", trained.certificate);
    assert!(trained.certificate.bound() < 0.1);
    Ok(())
}

//! The kinds of model, and how a file of each is added for a new format version.

use crate::{DRAWS, figures, root};
use certinet::audit::{Certifier, Inspection};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{
    Activation, Body, Compute, Features, Inequality, InstructionSet, Layer, Method, Model,
    Predictor, Quantization, Recipe, Trainer, Weights,
};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// The folder of the format version that this release writes.
const FOLDER: &str = "format-1";

/// A name, a data file and the settings.
pub fn kinds() -> Vec<(&'static str, &'static str, Trainer)> {
    let layers = |text: &str| text.parse::<Body>().unwrap();
    let small = || Trainer::new().body(layers("4")).epochs(100).learning_rate(0.1).draws(20);
    let noisy = |weights| small().weights(weights);
    let (drop_rate, vote) = (0.25, Predictor::Vote { draws: 5 });
    let paper = small().recipe(Recipe::Paper).positive(["fault"]);
    vec![
        ("learnt-prior", "pumps.csv", small()),
        ("sign-catoni-vote", "pumps.csv", paper.activation(Activation::Sign).predictor(vote)),
        ("laplace", "pumps.csv", small().weights(Weights::Laplace).prior_fraction(0.0)),
        ("int8", "pumps.csv", small().quantize(Quantization::Int8).prior_fraction(0.0)),
        ("per-class", "pumps.csv", small().per_class(true).inequality(Inequality::Catoni)),
        ("groups", "pumps.csv", small().tries(2)),
        ("groups-holdout", "pumps.csv", small().method(Method::Holdout)),
        ("own-graph", "pumps.csv", small().body(gated())),
        ("new-rows", "pumps.csv", small()),
        ("dropout", "pumps.csv", noisy(Weights::Dropout { drop_rate })),
        ("dropconnect", "pumps.csv", noisy(Weights::DropConnect { drop_rate })),
        ("gaussian-noise", "pumps.csv", noisy(Weights::GaussianNoise { drop_rate })),
        ("fixed", "pumps.csv", noisy(Weights::Fixed).predictor(Predictor::MeanWeights)),
        ("ramps", "levels.csv", small()),
        ("regression", "wear.csv", noisy(Weights::Dropout { drop_rate }).regress(true)),
        ("convolution", "bars.idx", small().body(layers("conv2x3s2p1,res,pool2,meanpool3"))),
        ("dct", "bars.idx", small().body(Body::new()).features(Features::Dct).positive([1])),
        ("gradients", "bars.idx", small().body(Body::new()).features(Features::Gradients)),
    ]
}

fn gated() -> Body {
    let mut body = Body::new();
    let value = body.layer(Body::INPUT, Layer::dense(3).activation(Activation::Identity));
    let gate =
        body.layer(Body::INPUT, Layer::dense(3).activation(Activation::Sigmoid).without_bias());
    let gated = body.multiply(value, gate);
    let squashed = body.activate(gated, Activation::Tanh);
    body.concatenate(squashed, Body::INPUT);
    body
}

/// Reads a file. Images have their labels beside them.
pub fn with_labels(reader: Reader, path: &Path) -> Dataset {
    let labels = path.with_extension("labels.idx");
    if labels.exists() { reader.labels(labels) } else { reader }.read(path).unwrap()
}

fn train(name: &str, file: &'static str, trainer: Trainer) -> (Model, &'static str, Dataset) {
    // Its bits are the same on every machine, so a hold-out is replayed exactly.
    let compute = &Compute::new(InstructionSet::Scalar, 1).unwrap();
    let reader = match (file, name.starts_with("groups")) {
        (_, true) => Reader::new().group("site"),
        ("pumps.csv", _) => Reader::new().ignore(["site"]),
        _ => Reader::new(),
    };
    let read = |file| with_labels(reader.clone(), &root().join(FOLDER).join(file));
    let model = trainer.compute(compute).train(&read(file)).unwrap().model;
    if name != "new-rows" {
        return (model, file, read(file));
    }
    let (file, certifier) = ("more-pumps.csv", Certifier::new().compute(compute));
    (certifier.certify(&model, &read(file)).unwrap().model, file, read(file))
}

/// With `CERTINET_KEEP` set, it writes the files that are missing, and never replaces one.
#[test]
fn every_kind_is_kept() {
    for (name, file, trainer) in kinds() {
        let record = root().join(FOLDER).join(name).with_extension("json");
        if record.exists() {
            continue;
        }
        assert!(std::env::var_os("CERTINET_KEEP").is_some(), "{record:?} is missing");
        let (model, file, data) = train(name, file, trainer);
        model.save(record.with_extension("safetensors")).unwrap();
        model.export().save(record.with_extension("export.safetensors")).unwrap();
        let mut expected = json!({
            "data": file,
            "certificate": model.view().certificate_json().unwrap().parse::<Value>().unwrap(),
            "epochs": model.view().epochs().len(),
            "parameters": Inspection::of(&model).unwrap().parameters(),
        });
        for predictor in [Predictor::MeanWeights, Predictor::Average { draws: DRAWS }] {
            expected[predictor.name()] = figures(&model, &data, predictor).into();
        }
        fs::write(record, format!("{expected}\n")).unwrap();
    }
}

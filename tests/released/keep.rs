//! The kinds of model, and how a file of each is added for a new format version.

use crate::{decisions, figures, predictors, root};
use certinet::audit::{Certifier, Inspection, Verifier};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{
    Activation, Body, Compute, Features, Inequality, InstructionSet, Layer, Method, Model,
    Predictor, Quantization, Recipe, Trainer, Weights,
};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;

/// The folder of the format version that this release writes.
const FOLDER: &str = "format-2";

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

/// Runs a line of `commands.txt`.
fn run(name: &str, line: &'static str) -> (Model, Option<&'static str>) {
    let (folder, output) = (root().join(FOLDER), format!("{name}.safetensors"));
    let mut command = Command::new(option_env!("CARGO_BIN_EXE_certinet").unwrap_or("certinet"));
    command.current_dir(&folder).env("CERTINET_INSTRUCTION_SET", "scalar");
    command.args(line.split(' ')).args(["-o", &output]);
    if line.starts_with("train") {
        command.args(["--epochs", "40"]);
    }
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{line}: {}", String::from_utf8_lossy(&ended.stderr));
    let data = line.split(' ').find(|word| word.ends_with(".csv") || word.ends_with(".idx"));
    (Model::load(folder.join(output)).unwrap(), data)
}

/// Whether a kind must be made. That takes `CERTINET_KEEP`, and never replaces a file.
fn is_missing(name: &str) -> bool {
    let is_missing = !root().join(FOLDER).join(name).with_extension("json").exists();
    assert!(!is_missing || std::env::var_os("CERTINET_KEEP").is_some(), "{name} is missing");
    is_missing
}

fn keep(name: &str, model: &Model, file: &str, data: &Dataset) {
    let record = root().join(FOLDER).join(name).with_extension("json");
    model.save(record.with_extension("safetensors")).unwrap();
    model.export().save(record.with_extension("export.safetensors")).unwrap();
    let mut expected = json!({
        "data": file,
        "certificate": model.view().certificate_json().unwrap().parse::<Value>().unwrap(),
        "epochs": model.view().epochs().len(),
        "parameters": Inspection::of(model).unwrap().parameters(),
        "decisions": decisions(model, data),
    });
    for predictor in predictors(model) {
        expected[predictor.name()] = figures(model, data, predictor).into();
    }
    fs::write(record, format!("{expected}\n")).unwrap();
}

#[test]
fn every_kind_is_kept() {
    for (name, file, trainer) in kinds().into_iter().filter(|kind| is_missing(kind.0)) {
        let (model, file, data) = train(name, file, trainer);
        keep(name, &model, file, &data);
    }
    let lines = include_str!("commands.txt").lines().filter(|line| !line.starts_with('#'));
    let (steps, kinds): (Vec<_>, Vec<_>) =
        lines.map(|line| line.split_once(": ").unwrap()).partition(|line| line.0.starts_with('.'));
    let missing = Vec::from_iter(kinds.into_iter().filter(|kind| is_missing(kind.0)));
    let steps = if missing.is_empty() { &[][..] } else { &steps };
    for &(name, line) in steps.iter().chain(&missing) {
        if let (model, Some(file)) = run(name, line) {
            let data =
                with_labels(Verifier::reader(&model).unwrap(), &root().join(FOLDER).join(file));
            keep(name, &model, file, &data);
        }
    }
    for (name, _) in steps {
        fs::remove_file(root().join(FOLDER).join(format!("{name}.safetensors"))).unwrap();
    }
}

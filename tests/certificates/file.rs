//! The model file: its tensors, its header, and what damage does to it.

use crate::networks::images;
use crate::stored::header_certificate;
use crate::{threads, trainer};
use certinet::data::Dataset;
use certinet::{Body, Method, Model, ModelError, ModelView, Recipe, Trainer, Weights};
use safetensors::{Dtype, SafeTensors};
use std::collections::BTreeMap;

fn quick(layers: &str) -> Trainer {
    trainer().body(layers.parse().unwrap()).epochs(2).draws(3)
}

/// The shape of every tensor but the plan, which must come first.
fn shapes(model: &Model) -> BTreeMap<String, Vec<usize>> {
    let (_, header) = SafeTensors::read_metadata(model.as_bytes()).unwrap();
    assert_eq!(header.metadata().as_ref().unwrap()["certinet"], "2");
    let mut tensors: BTreeMap<_, _> = header.tensors().into_iter().collect();
    let plan = tensors.remove("certinet.plan").unwrap();
    assert_eq!((plan.dtype, plan.data_offsets.0), (Dtype::U8, 0));
    assert!(tensors.values().all(|tensor| tensor.dtype == Dtype::F32));
    tensors.into_iter().map(|(name, tensor)| (name, tensor.shape.clone())).collect()
}

fn named(prefixes: &[&str], tensors: &[(&str, &[usize])]) -> BTreeMap<String, Vec<usize>> {
    let under = |prefix| {
        tensors.iter().map(move |(name, shape)| (format!("{prefix}layers.{name}"), shape.to_vec()))
    };
    prefixes.iter().flat_map(under).collect()
}

#[test]
fn tensors_have_their_documented_names_and_shapes() {
    let of =
        |trainer: Trainer, classes| shapes(&trainer.train(&images(60, classes)).unwrap().model);
    let dense: [(&str, &[usize]); 8] = [
        ("0.weight.mean", &[5, 36]),
        ("0.weight.std", &[5, 36]),
        ("0.bias.mean", &[5]),
        ("0.bias.std", &[5]),
        ("1.weight.mean", &[3, 5]),
        ("1.weight.std", &[3, 5]),
        ("1.bias.mean", &[3]),
        ("1.bias.std", &[3]),
    ];
    let learnt = quick("5").learn_spreads(true);
    assert_eq!(of(learnt.clone(), 3), named(&["", "prior."], &dense));
    assert_eq!(of(learnt.method(Method::Holdout), 3), named(&[""], &dense));

    let convolutional: [(&str, &[usize]); 8] = [
        ("0.weight.mean", &[4, 3, 3, 1]),
        ("0.weight.scale", &[1]),
        ("0.bias.mean", &[4]),
        ("0.bias.scale", &[1]),
        ("1.weight.mean", &[1, 16]),
        ("1.weight.scale", &[1]),
        ("1.bias.mean", &[1]),
        ("1.bias.scale", &[1]),
    ];
    let shared = quick("conv4x3,pool2").recipe(Recipe::Paper).weights(Weights::Laplace);
    assert_eq!(of(shared, 2), named(&["", "prior."], &convolutional));

    let means: [(&str, &[usize]); 2] = [("0.weight.mean", &[1, 36]), ("0.bias.mean", &[1])];
    assert_eq!(of(quick("none").recipe(Recipe::Dropout), 2), named(&[""], &means));
}

#[test]
fn the_header_agrees_with_the_certificate() {
    // Labels that JSON must escape, twice over.
    let labels: Vec<_> = (0..300).map(|row| ["a \"b\"", "c\\d", "é\u{1}"][row % 3]).collect();
    let values: Vec<f32> = (0..300).map(|row| (row % 3) as f32 + (row as f32).sin()).collect();
    let classes = Dataset::classification(&values, 1, &labels).unwrap();
    let numbers = Dataset::regression(&values, 1, &values).unwrap();
    for (trainer, data) in [
        (quick("none").tries(2).delta(1e-7), &classes),
        (quick("none").recipe(Recipe::Paper), &classes),
        (quick("none").per_class(true), &classes),
        (quick("none").recipe(Recipe::Dropout), &classes),
        (quick("none").regress(true), &numbers),
    ] {
        let trained = trainer.train(data).unwrap();
        let (view, header) = (trained.model.view(), header_certificate(&trained.model));
        let per_class = header["per_class"].as_array().into_iter().flatten();
        let pairs: Vec<_> = per_class.zip(view.certificates()).collect();
        assert_eq!(pairs.len(), if trained.certificate.class().is_some() { 3 } else { 0 });
        for (json, one) in pairs.into_iter().chain([(&header, trained.certificate)]) {
            let expected = serde_json::json!({
                "claim": one.claim().name(), "bound": one.bound(), "delta": one.delta(),
                "method": one.method().name(), "inequality": one.inequality().name(),
                "predictor": one.predictor().name(), "rows": one.rows(), "draws": one.draws(),
                "tries": one.tries(), "empirical_error": one.empirical_error(), "kl": one.kl(),
                "empirical_error_upper": one.empirical_error_upper(), "coverage": one.coverage(),
                "class": one.class().map(|class| view.label(class)), "grouped": one.is_grouped(),
            });
            for (name, value) in expected.as_object().unwrap() {
                assert_eq!(&json[name], value, "{name}");
            }
        }
    }
}

/// A small model's bytes, and where its plan starts.
fn small_file() -> (Vec<u8>, usize) {
    let data = Dataset::classification(&[0.0, 1.0].repeat(20), 1, &[0, 1].repeat(20)).unwrap();
    let bytes = quick("2").train(&data).unwrap().model.as_bytes().to_vec();
    let plan = 8 + SafeTensors::read_metadata(&bytes).unwrap().0;
    assert!(ModelView::new(&bytes).is_ok());
    (bytes, plan)
}

#[test]
fn every_cut_is_refused() {
    let (mut bytes, _) = small_file();
    for len in 0..bytes.len() {
        // Without the header's length and first brace, nothing says what the file was.
        let expected = if len < 9 { ModelError::NotAModel } else { ModelError::Truncated };
        assert_eq!(ModelView::new(&bytes[..len]).unwrap_err(), expected, "{len}");
    }
    bytes.push(0);
    assert_eq!(ModelView::new(&bytes).unwrap_err(), ModelError::Checksum);
}

#[test]
fn every_flipped_bit_is_refused() {
    use ModelError::{Checksum, NotAModel, Truncated, UnknownVersion};
    let (mut bytes, plan) = small_file();
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let expected = match at.checked_sub(plan) {
            None if at < 9 => vec![NotAModel, Truncated],
            Some(0..8) => vec![NotAModel],
            Some(byte @ 8..12) => vec![UnknownVersion(2 ^ 1 << (8 * (byte - 8) + bit))],
            Some(12..20) if bytes[at] >> bit & 1 == 0 => vec![Truncated],
            _ => vec![Checksum],
        };
        bytes[at] ^= 1 << bit;
        let error = ModelView::new(&bytes).unwrap_err();
        assert!(expected.contains(&error), "bit {bit} of byte {at}: {error}");
        bytes[at] ^= 1 << bit;
    }
}

#[test]
fn a_later_version_and_a_foreign_file_are_named() {
    let (mut bytes, plan) = small_file();
    bytes[plan + 8] = 3;
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("format version 3"));
    let tensor = safetensors::tensor::TensorView::new(Dtype::U8, vec![64], &[1; 64]).unwrap();
    let foreign = safetensors::serialize([("weight", tensor)], None).unwrap();
    assert_eq!(ModelView::new(&foreign).unwrap_err(), ModelError::NotAModel);
}

/// A step has 3.6 million multiplications or more, enough for three threads to share it.
#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let data = images(1500, 3);
    let wide =
        trainer().body(Body::dense(&[200])).batch(500).epochs(2).prior_fraction(0.5).draws(3);
    for trainer in
        [wide.clone(), wide.clone().method(Method::Holdout), wide.recipe(Recipe::Dropout)]
    {
        let bytes = |count, seed| {
            let trained = trainer.clone().compute(&threads(count)).seed(seed).train(&data).unwrap();
            trained.model.as_bytes().to_vec()
        };
        let first = bytes(1, 7);
        assert!([1, 2, 3].into_iter().all(|count| bytes(count, 7) == first), "{trainer:?}");
        assert!(bytes(1, 8) != first);
    }
}

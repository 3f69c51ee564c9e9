//! The end of a classifier: from scores to probabilities, a class and its label.

use super::layers::linear_model;
use super::onnx_node::{Item, OnnxNode};
use super::selecting::gather_along;
use crate::base::error::{Result, bail};
use crate::data::quoted;
use crate::import::logits::Logits;
use crate::import::tensor::{Elements, OnnxTensor};
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

/// Also the logarithm of a softmax, which ranks the classes alike.
pub(super) fn softmax(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let scores = node.tensor(0)?;
    // Before operator set 13 it spans all the axes from the given one on.
    let is_early = node.opset < 13;
    let axis =
        OnnxTensor::axis(node.int("axis", if is_early { 1 } else { -1 }), scores.dims.len())?;
    let span = if is_early { scores.dims[axis..].iter().product() } else { scores.dims[axis] };
    if span != scores.len() || span < 2 {
        bail!(Model, "it must span all of a row's scores, of which there must be two or more");
    }
    Ok(vec![Item::Logits(Logits::new(scores.terms()?.into()))])
}

pub(super) fn arg_max(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let axis = node.int("axis", 0);
    let spans_classes = match node.item(0)? {
        Item::Tensor(scores) => {
            scores.dims[OnnxTensor::axis(axis, scores.dims.len())?] == scores.len()
        }
        _ => axis == 1 || axis == -1,
    };
    if !spans_classes || node.int("select_last_index", 0) != 0 {
        bail!(Model, "it must choose the first of the largest among all of a row's scores");
    }
    Ok(vec![Item::Logits(Logits { is_class: true, ..class_figures(node)? })])
}

/// The logits of a first input that has a figure for each class.
fn class_figures(node: &OnnxNode) -> Result<Logits> {
    let logits = match node.item(0)? {
        Item::Logits(logits) => Some(logits.clone()).filter(|logits| !logits.is_class),
        Item::Tensor(scores) if scores.len() > 1 => Logits::behind(scores.terms()?, node.draft),
        _ => None,
    };
    let Some(logits) = logits else { bail!(Model, "its input must have a score for each class") };
    Ok(logits)
}

/// Its results are the label and the scores.
pub(super) fn linear_classifier(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let terms = linear_model(node)?;
    // scikit-learn's two classes come as one score and its negative.
    let is_mirrored = |name| {
        let values = node.floats(name);
        let (first, second) = values.split_at(values.len() / 2);
        first.iter().zip(second).all(|(a, b)| *a == -b)
    };
    let are_opposite = is_mirrored("coefficients") && is_mirrored("intercepts");
    let logits = match (node.text("post_transform", "NONE"), &terms[..]) {
        ("NONE" | "LOGISTIC", &[score]) => Logits::binary(score),
        ("NONE" | "LOGISTIC", &[_, score]) if are_opposite => Logits::binary(score),
        ("NONE" | "SOFTMAX", [_, _, ..]) => Logits::new(terms),
        ("LOGISTIC", _) => Logits { has_separate_sigmoids: true, ..Logits::new(terms) },
        (other, _) => bail!(Model, "the post_transform {} is not supported here", quoted(other)),
    };
    let scores = labelled(logits, class_labels(node, "classlabels_ints"))?;
    Ok(vec![Item::Logits(Logits { is_class: true, ..scores.clone() }), Item::Logits(scores)])
}

/// Probabilities that are divided by their sum.
pub(super) fn normalizer(node: &mut OnnxNode) -> Result<Vec<Item>> {
    match node.item(0)? {
        Item::Logits(_) if node.text("norm", "MAX") == "L1" => {
            Ok(vec![Item::Logits(class_figures(node)?)])
        }
        _ => bail!(Model, "it is supported only as the L1 norm of probabilities"),
    }
}

pub(super) fn zip_map(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let labels = class_labels(node, "classlabels_int64s");
    Ok(vec![Item::Logits(labelled(class_figures(node)?, labels)?)])
}

/// Looks up the winning class's label, or picks columns.
pub(super) fn feature_extractor(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let item = match (&node.tensor(0)?.elements, node.item(1)?) {
        (list, Item::Logits(class)) if class.is_class && class.labels.is_none() => {
            let labels = match list {
                Elements::Texts(texts) => texts.clone(),
                _ => node.tensor(0)?.numbers()?.iter().map(ToString::to_string).collect(),
            };
            Item::Logits(labelled(class.clone(), labels)?)
        }
        _ => {
            let mut columns = gather_along(node, -1)?;
            // Whatever the shape of the indices, they give one last axis.
            columns.dims.truncate(node.tensor(0)?.dims.len() - 1);
            columns.dims.resize(columns.dims.len().max(1), 1);
            columns.dims.push(node.tensor(1)?.len());
            columns.into()
        }
    };
    Ok(vec![item])
}

fn class_labels(node: &OnnxNode, numbers: &str) -> Vec<String> {
    match node.attribute(numbers).filter(|listed| !listed.ints.is_empty()) {
        Some(listed) => listed.ints.iter().map(ToString::to_string).collect(),
        None => {
            node.attribute("classlabels_strings").map(|own| own.strings.clone()).unwrap_or_default()
        }
    }
}

fn labelled(logits: Logits, labels: Vec<String>) -> Result<Logits> {
    if labels.len() != logits.terms.len() {
        bail!(Model, "it has {} labels for {} classes", labels.len(), logits.terms.len());
    }
    Ok(Logits { labels: Some(labels.into()), ..logits })
}

//! Runs through a graph's nodes, and turns each into terms and draft nodes.

use super::draft::Draft;
use super::inputs::Inputs;
use super::logits::Logits;
use super::operators::{self, Item, OnnxNode};
use super::storage::{OnnxFile, Storage};
use super::tensor::Term;
use crate::base::error::{Result, bail};
use crate::data::{listed, quoted};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// What a graph gives for a row.
pub(super) enum Answer {
    Classes(Logits),
    Number(Term),
}

pub(super) fn translate(
    file: &OnnxFile,
    inputs: &Inputs,
    storage: &mut Storage,
) -> Result<(Draft, Answer)> {
    let mut draft = Draft::new(inputs.shape, inputs.is_table);
    let mut items: BTreeMap<&str, Item> = BTreeMap::new();
    items.extend(inputs.tensors.iter().map(|(name, input)| (&**name, input.clone().into())));
    for stored in &file.graph.initializer {
        let tensor = storage.load(stored);
        let tensor = tensor.map_err(|e| e.at(format_args!("tensor {}", quoted(&stored.name))))?;
        draft.budget.grant_for(tensor.len());
        items.insert(&stored.name, tensor.into());
    }
    for (number, proto) in (1..).zip(&file.graph.node) {
        let operands = proto.input.iter().map(|name| match items.get(&**name) {
            _ if name.is_empty() => Ok(None),
            Some(item) => Ok(Some(item)),
            None => {
                bail!(Model, "its input {} is not made before it, or not supported", quoted(name))
            }
        });
        let results = operands.collect::<Result<Vec<_>>>().and_then(|operands| {
            let (opset, batch) = (file.opset, inputs.batch);
            let attributes = Vec::new();
            let (draft, storage) = (&mut draft, &mut *storage);
            operators::translate(
                proto,
                OnnxNode { operands, attributes, opset, batch, draft, storage },
            )
        });
        let place = format_args!("node {number}, {} {}", proto.op_type, quoted(&proto.name));
        let results = results.map_err(|error| error.at(place))?;
        items.extend(proto.output.iter().map(|name| &**name).zip(results));
    }

    let names = || file.graph.output.iter().map(|output| &*output.name);
    let mut answers = Vec::new();
    if names().count() > 2 {
        bail!(Model, "a model has one answer, and the graph has the outputs {}", listed(names()));
    }
    for name in names() {
        let Some(item) = items.get(name) else {
            bail!(Model, "the output {} is not made by any node, or not supported", quoted(name))
        };
        let answer = Answer::of(item, &draft);
        answers.push(answer.map_err(|error| error.at(format_args!("output {}", quoted(name))))?);
    }
    match (answers.pop(), answers.pop()) {
        (Some(only), None) => Ok((draft, only)),
        // A label and its probabilities.
        (Some(Answer::Classes(one)), Some(Answer::Classes(other))) if one.terms == other.terms => {
            let labels = one.labels.or(other.labels);
            Ok((draft, Answer::Classes(Logits { labels, ..one })))
        }
        (None, _) => bail!(Model, "the graph has no output"),
        _ => bail!(
            Model,
            "a model has one answer, and the graph has the outputs {}",
            listed(names())
        ),
    }
}

impl Answer {
    fn of(item: &Item, draft: &Draft) -> Result<Self> {
        let tensor = match item {
            Item::Logits(logits) => return Ok(Self::Classes(logits.clone())),
            Item::Tensor(tensor) => tensor,
            Item::Above(..) => bail!(Model, "it is a comparison; export the scores before that"),
        };
        if tensor.dims.iter().filter(|&&dim| dim > 1).count() > 1 {
            bail!(Model, "it must be one number or one for each class, not {:?}", tensor.dims);
        }
        let terms = tensor.terms()?;
        Ok(Logits::behind(terms, draft).map_or(Self::Number(terms[0]), Self::Classes))
    }
}

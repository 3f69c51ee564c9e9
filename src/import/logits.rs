//! What a classifier's outputs say, whichever form the file gives them.

use super::draft::{Draft, DraftNode};
use super::tensor::Term;
use crate::runtime::graph::Activation;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

/// A classifier's logits. They stand for whatever the file makes of them, be it probabilities or
/// a label, since a model computes those itself.
#[derive(Clone, Debug)]
pub(super) struct Logits {
    /// One for each class.
    pub terms: Vec<Term>,
    pub labels: Option<Rc<[String]>>,
    /// Whether the file's tensor is the winning class, and not a figure for each.
    pub is_class: bool,
    /// Whether the file's figures are a sigmoid of each logit, which need not sum to 1.
    pub has_separate_sigmoids: bool,
}

impl Logits {
    pub(super) fn new(terms: Vec<Term>) -> Self {
        Self { terms, labels: None, is_class: false, has_separate_sigmoids: false }
    }

    /// Two classes, with the log-odds of the second.
    pub(super) fn binary(log_odds: Term) -> Self {
        Self::new(vec![Term::constant(0.0), log_odds])
    }

    /// The logits behind final values: sigmoids, or two or more plain scores. One plain value may
    /// as well be a quantity.
    pub(super) fn behind(values: &[Term], draft: &Draft) -> Option<Self> {
        let before_sigmoid = |term: &Term| match draft.nodes.get(term.node as usize)? {
            DraftNode { activation: Activation::Sigmoid, operands, .. } if *term == term.bare() => {
                Some(Term::of(operands[0], term.index as usize))
            }
            _ => None,
        };
        match values {
            [] => None,
            [p] => before_sigmoid(p).map(Self::binary),
            [q, p] if *q == p.scaled(-1.0, 1.0) && before_sigmoid(p).is_some() => {
                before_sigmoid(p).map(Self::binary)
            }
            _ => Some(match values.iter().map(before_sigmoid).collect() {
                Some(terms) => Self { has_separate_sigmoids: true, ..Self::new(terms) },
                None => Self::new(values.into()),
            }),
        }
    }
}

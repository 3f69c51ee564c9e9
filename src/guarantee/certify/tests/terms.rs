//! Which claims may be asked for.

use super::*;
use crate::runtime::graph::Weights;

const HOLDOUT: Terms = Terms { method: Method::Holdout, inequality: Inequality::Binomial, ..TERMS };
const INTERVALS: Terms = Terms { requirement: covering(0.9), ..HOLDOUT };
const VOTE: Predictor = Predictor::Vote { draws: 3 };

#[test]
fn what_a_theorem_covers_is_accepted() {
    for terms in [
        Terms { delta: 1e-290, draws: Some(1 << 24), per_class: true, ..TERMS },
        Terms { inequality: Inequality::Catoni, predictor: VOTE, ..TERMS },
        Terms { predictor: VOTE, per_class: true, ..HOLDOUT },
        Terms { predictor: Predictor::MeanWeights, ..INTERVALS },
    ] {
        assert!(terms.check().is_ok(), "{terms:?}");
    }
}

#[test]
fn all_else_is_refused_with_its_cause() {
    for (terms, cause) in [
        (Terms { delta: 0.0, ..TERMS }, "delta is"),
        (Terms { delta: 1.0, ..TERMS }, "delta is"),
        (Terms { tries: 0, ..TERMS }, "tries"),
        (Terms { draws: Some((1 << 24) + 1), ..TERMS }, "draws must"),
        (Terms { predictor: Predictor::Vote { draws: 0 }, ..TERMS }, "draws must"),
        (Terms { requirement: covering(0.0), ..HOLDOUT }, "`coverage` is"),
        (Terms { requirement: covering(1.0), ..HOLDOUT }, "`coverage` is"),
        (Terms { requirement: covering(0.9), ..TERMS }, "certifies classifiers"),
        (Terms { per_class: true, ..INTERVALS }, "no classes"),
        (Terms { predictor: VOTE, ..INTERVALS }, "no classes"),
        (Terms { inequality: Inequality::Binomial, ..TERMS }, "maurer, catoni and"),
        (Terms { predictor: Predictor::MeanWeights, ..TERMS }, "gibbs and vote"),
    ] {
        let error = terms.check().unwrap_err().to_string();
        assert!(error.contains(cause), "{terms:?}: {error}");
    }
}

#[test]
fn weights_without_a_divergence_take_a_hold_out() {
    let data = noise(8, 2);
    let (split, last) = (Split::whole(&data), Layer::dense(1).weights(Weights::Fixed));
    let model = untrained(&Body::dense(&[2]), last, LayerDefaults::PAPER, &split);
    assert!(certificate(&model, &split, &HOLDOUT, 0).is_ok());
    let error = certificate(&model, &split, &TERMS, 0).unwrap_err().to_string();
    assert!(error.contains("cannot certify fixed weights"), "{error}");
}

//! The record of where a model came from.

use super::*;
use crate::Trainer;
use crate::guarantee::certify::Digests;

#[test]
fn the_record_reads_back_what_was_asked_for() {
    let trainer = Trainer::new().body(Body::new()).epochs(1).draws(1).seed(9).classes([1, 0]);
    let model = trainer.train(&noise(8, 2)).unwrap().model;
    let record = provenance(&model.view());
    assert_eq!(record.to_bytes(), model.view().provenance());
    assert_eq!((record.seed, record.prior_units, record.data.rows), (9, 5, 8));
    assert_eq!(record.encoding.classes.unwrap(), ["1", "0"]);
    let measurement = record.measurement.unwrap();
    assert_eq!(measurement.seed, Seed::from(9).derive(0));
    assert_eq!(measurement.digests, Digests::of(&model.view()));
}

#[test]
fn each_digest_follows_its_own_weights_alone() {
    let of = |mean| network(&Body::new(), 1, Layer::dense(1), &[mean; 2], &[1.0; 2]);
    let (data, other) = (noise(8, 1), of(2.0));
    let model = model(&of(1.0), &Split::whole(&data));
    let (before, whole) = (Digests::of(&model.view()), || model.view().contents());
    let changes = |contents: Contents| {
        let after = Digests::of(&Model::from_contents(&contents).unwrap().view());
        [after.predictor != before.predictor, after.prior != before.prior]
    };
    assert_eq!(changes(Contents { posterior: other.layers(), ..whole() }), [true, false]);
    assert_eq!(changes(Contents { prior: other.layers(), ..whole() }), [false, true]);
    assert_eq!(changes(Contents { provenance: &[1], history: &[1], ..whole() }), [false; 2]);
}

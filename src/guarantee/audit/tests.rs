//! Forgeries by someone who knows the format, and makes all that they can agree. Honest models and
//! cruder edits are in `tests/audit`.

use super::{Topic, Verification, Verifier};
use crate::data::predict::BatchEngine;
use crate::data::{Dataset, Encoding, Identity, Split};
use crate::guarantee::certify::{Digests, Provenance, Terms, certify};
use crate::learn::net::Body;
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::{InstructionSet, Isa};
use crate::runtime::certificate::{Certificate, Inequality, Method, Predictor};
use crate::runtime::format::Contents;
use crate::runtime::model::Model;
use crate::train::Trainer;
use alloc::vec;
use alloc::vec::Vec;

const ROWS: usize = 1200;

type Edit = fn(&mut Certificate);

/// Two features, and a number that they give up to noise.
fn rows() -> (Vec<f32>, Vec<f32>) {
    let mut normals = vec![0.0; 3 * ROWS];
    NoiseStream::new(Isa::scalar(), Seed::from(5), Purpose::Sample, 0, 0).normal(&mut normals);
    let noise = normals.split_off(2 * ROWS);
    let targets =
        normals.chunks(2).zip(noise).map(|(x, noise)| x[0] - x[1] + 0.7 * noise).collect();
    (normals, targets)
}

fn classes() -> Dataset {
    let (features, targets) = rows();
    let labels: Vec<bool> = targets.iter().map(|&target| target > 0.0).collect();
    Dataset::classification(&features, 2, &labels).unwrap()
}

fn quick() -> Trainer {
    Trainer::new().body(Body::dense(&[8])).epochs(10).draws(40).prior_fraction(0.5)
}

fn train(trainer: Trainer, data: &Dataset) -> Model {
    trainer.train(data).unwrap().model
}

fn verify(model: &Model, data: &Dataset) -> Verification {
    Verifier::new(99).verify(model, data).unwrap()
}

#[track_caller]
fn assert_fails(found: &Verification, topic: Topic, cause: &str) {
    let failures: Vec<_> = found.failures().collect();
    assert!(
        matches!(failures[..], [only] if only.topic == topic && only.finding.contains(cause)),
        "wanted {topic} to fail with {cause:?}: {found:#?}"
    );
}

fn rewritten<'a>(model: &'a Model, edit: impl FnOnce(&mut Contents<'a>)) -> Model {
    let mut contents = model.view().contents();
    edit(&mut contents);
    Model::from_contents(&contents).unwrap()
}

fn with_provenance(model: &Model, edit: impl FnOnce(&mut Provenance)) -> Model {
    Provenance::amend(model, edit).unwrap()
}

/// Edits the last certificate, and works out all that follows from the edit.
fn with_input(model: &Model, edit: impl FnOnce(&mut Certificate)) -> Model {
    rewritten(model, |contents| {
        let last = contents.certificates.last_mut().unwrap();
        edit(last);
        *last = last.concluded().unwrap();
    })
}

fn split<'d>(model: &Model, data: &'d Dataset) -> Split<'d> {
    let provenance = Provenance::of(&model.view()).unwrap();
    Split::new(data, provenance.seed, provenance.prior_units as usize)
}

/// Puts a tampered model through certification itself.
fn certified_again(model: &Model, data: &Dataset) -> Model {
    let Provenance { seed, attempt, .. } = Provenance::of(&model.view()).unwrap();
    certified_with(Provenance::seed_of_attempt(seed, attempt), model, data)
}

fn certified_with(seed: Seed, model: &Model, data: &Dataset) -> Model {
    let terms = Terms::of(&model.view().certificate().unwrap());
    certify(model, &split(model, data).bound(), &terms, seed, &Compute::default()).unwrap().model
}

fn without_kl(model: &Model) -> Model {
    assert!(model.view().certificate().unwrap().kl > 0.0);
    with_input(&rewritten(model, |all| all.prior = all.posterior.clone()), |claim| claim.kl = 0.0)
}

#[test]
fn no_input_of_a_pac_bayes_bound_is_trusted() {
    let data = classes();
    let model = train(quick().prior_fraction(0.0), &data);
    let edits: [(&str, Edit); 7] = [
        ("stored KL", |claim| claim.kl *= 0.999_999),
        ("number of rows", |claim| claim.rows += 1),
        ("slack", |claim| claim.slack = 0.0),
        ("Monte Carlo share", |claim| claim.monte_carlo_delta /= 2.0),
        ("grouped", |claim| claim.grouped = true),
        ("after training", |claim| claim.from_new_rows = true),
        ("between 0 and 1", |claim| (claim.delta, claim.monte_carlo_delta) = (1.0, 0.02)),
    ];
    for (cause, edit) in edits {
        assert_fails(&verify(&with_input(&model, edit), &data), Topic::Arithmetic, cause);
    }
}

#[test]
fn no_result_of_the_formula_is_trusted() {
    let data = classes();
    let model = train(quick().inequality(Inequality::Catoni).per_class(true), &data);
    let edits: [(&str, Edit); 7] = [
        ("stored bound", |claim| claim.bound -= 1e-8),
        ("upper limit", |claim| claim.empirical_error_upper = claim.empirical_error),
        ("number of draws", |claim| claim.draws *= 2),
        ("alpha", |claim| claim.alpha = 1.0001),
        ("lambda", |claim| claim.lambda *= 1.01),
        ("other terms", |claim| claim.tries = 2),
        ("other terms", |claim| claim.delta = 0.01),
    ];
    for (cause, edit) in edits {
        let forged = rewritten(&model, |contents| edit(&mut contents.certificates[1]));
        assert_fails(&verify(&forged, &data), Topic::Arithmetic, cause);
    }
}

#[test]
fn the_smallest_detectable_edit_is_where_detection_starts() {
    let data = classes();
    let model = train(quick(), &data);
    let own = verify(&model, &data).figures[0];
    let mut verdicts = Vec::new();
    for step in 0..40 {
        let forged = with_input(&model, |claim| claim.empirical_error -= f64::from(step) * 1e-3);
        let lowered = own.bound - forged.view().certificate().unwrap().bound;
        let found = verify(&forged, &data);
        assert_eq!(found.stands(), lowered <= own.smallest_detectable_edit, "{found:#?}");
        verdicts.push(found);
    }
    assert!(verdicts[0].stands());
    assert_fails(&verdicts[39], Topic::Error, "fresh noise gives");
}

#[test]
fn an_edit_cannot_hide_behind_few_draws() {
    let data = classes();
    let forged = with_input(&train(quick().draws(1), &data), |claim| claim.empirical_error = 0.07);
    assert!(Verifier::new(99).draws(1).verify(&forged, &data).unwrap().stands());
    assert_fails(&verify(&forged, &data), Topic::Error, "proves that it is above");
}

#[test]
fn a_hold_out_cannot_choose_its_noise() {
    let data = classes();
    let forged = certified_with(1.into(), &train(quick().method(Method::Holdout), &data), &data);
    assert_fails(&verify(&forged, &data), Topic::Data, "other noise than the stored seed gives");
}

#[test]
fn other_rounding_may_change_a_few_rows_and_not_a_few_groups() {
    let groups: Vec<_> = (0..ROWS).map(|row| row / 60).collect();
    let data = classes().with_groups(&groups).unwrap();
    let model = with_provenance(&train(quick().method(Method::Holdout), &data), |provenance| {
        provenance.measurement.as_mut().unwrap().release = "0.0.1".into();
    });
    let hiding = |errors: f64| {
        verify(&with_input(&model, |claim| claim.empirical_error -= errors / 600.0), &data)
    };
    assert!(hiding(1.0).stands());
    assert_fails(&hiding(5.1), Topic::Error, "the stored noise gives");
}

#[test]
fn rounding_excuses_no_whole_point_even_if_a_few_rows_weigh_much() {
    // Twenty groups of one row, and ten that share the rest.
    let groups: Vec<_> = (0..ROWS).map(|row| if row < 20 { row } else { 20 + row % 10 }).collect();
    let data = classes().with_groups(&groups).unwrap();
    let model = with_provenance(&train(quick().method(Method::Holdout), &data), |provenance| {
        provenance.measurement.as_mut().unwrap().release = "0.0.1".into();
    });
    let (found, honest) = (verify(&model, &data), model.view().certificate().unwrap().bound);
    assert!(found.stands() && found.figures[0].smallest_detectable_edit <= 0.005, "{found:#?}");
    // A betting bound is stored as it is, and any other follows from the error.
    let lowered = |step: i32| {
        with_input(&model, |claim| {
            claim.empirical_error -= 1e-3 * f64::from(step);
            claim.bound -= 1e-3 * f64::from(step);
        })
    };
    let is_a_point = |forged: &Model| forged.view().certificate().unwrap().bound <= honest - 0.01;
    let forged = (1..).map(lowered).find(is_a_point).unwrap();
    assert_fails(&verify(&forged, &data), Topic::Error, "if rounding is the cause");
}

#[test]
fn a_later_try_must_be_paid_for() {
    let data = classes();
    let is_later = |model: &Model| Provenance::of(&model.view()).unwrap().attempt > 0;
    let model = (0..).map(|seed| train(quick().seed(seed).tries(3), &data)).find(is_later).unwrap();
    let forged = with_input(&model, |claim| claim.tries = 1);
    assert_fails(&verify(&forged, &data), Topic::Arithmetic, "delta pays for 1");
}

#[test]
fn an_overwritten_prior_without_data_is_always_caught() {
    let data = classes();
    let model = train(quick().prior_fraction(0.0), &data);
    let forged = certified_again(&without_kl(&model), &data);
    assert_fails(&verify(&forged, &data), Topic::Prior, "the stored seed gives another");
}

#[test]
fn an_overwritten_learnt_prior_is_caught_by_its_digest_or_else_by_retraining() {
    let data = classes();
    let careless = without_kl(&train(quick().epochs(3).learning_rate(0.003), &data));
    assert_fails(&verify(&careless, &data), Topic::Weights, "overwritten with the posterior");

    let careful = certified_again(&careless, &data);
    let found = verify(&careful, &data);
    assert!(found.stands() && found.trusts_prior, "{found:#?}");
    assert!(found.unchecked.concat().contains("only retraining can tell"));
    let found = Verifier::new(1).retrain(true).verify(&careful, &data).unwrap();
    assert_fails(&found, Topic::Prior, "gives another prior");
}

#[test]
fn a_hold_out_model_that_saw_other_rows_is_caught_by_retraining() {
    let data = classes();
    let [honest, greedy] = [0.5, 0.99]
        .map(|share| train(quick().method(Method::Holdout).prior_fraction(share), &data));
    let swapped = rewritten(&honest, |all| all.posterior = greedy.view().contents().posterior);
    let found = Verifier::new(1).retrain(true).verify(&certified_again(&swapped, &data), &data);
    assert_fails(&found.unwrap(), Topic::Prior, "gives another model");
}

#[test]
fn preprocessing_that_saw_the_bounds_rows_is_caught() {
    let data = classes();
    let model = train(quick(), &data);
    let options = Provenance::of(&model.view()).unwrap().encoding;
    let leaky = Encoding::fit(&Split::new(&data, 0, ROWS).prior(), &options).unwrap();
    let forged = rewritten(&model, |contents| contents.preprocess = &leaky.preprocess);
    let found = verify(&certified_again(&forged, &data), &data);
    assert_fails(&found, Topic::Preprocessing, "other scales");
}

#[test]
fn another_split_is_caught() {
    let data = classes();
    let model = train(quick(), &data);
    let careless = with_provenance(&model, |provenance| provenance.prior_units -= 100);
    assert_fails(&verify(&careless, &data), Topic::Data, "split");
    let fingerprint = split(&careless, &data).fingerprint();
    let careful = with_provenance(&careless, |record| record.split_fingerprint = fingerprint);
    let found = verify(&certified_again(&careful, &data), &data);
    assert_fails(&found, Topic::Preprocessing, "other scales");
}

#[test]
fn other_weights_are_caught_when_their_digests_are_repaired() {
    let data = classes();
    let model = train(quick().method(Method::Holdout), &data);
    let untrained = train(quick().method(Method::Holdout).epochs(0), &data);
    let swapped = rewritten(&model, |all| all.posterior = untrained.view().contents().posterior);
    let digests = Digests::of(&swapped.view());
    let forged =
        with_provenance(&swapped, |all| all.measurement.as_mut().unwrap().digests = digests);
    assert_fails(&verify(&forged, &data), Topic::Error, "the stored noise gives");
}

#[test]
fn a_hold_out_cannot_hide_one_error() {
    let data = classes();
    for per_class in [false, true] {
        let model = train(quick().method(Method::Holdout).per_class(per_class), &data);
        let forged = with_input(&model, |claim| claim.empirical_error -= 1.0 / claim.rows as f64);
        assert_fails(&verify(&forged, &data), Topic::Error, "the stored noise gives");
    }
}

#[test]
fn a_hold_out_from_another_kind_of_machine_is_allowed_its_rounding_and_no_more() {
    let data = classes();
    let absent =
        [InstructionSet::Neon, InstructionSet::Avx2].into_iter().find(|set| !set.is_available());
    let model = with_provenance(&train(quick().method(Method::Holdout), &data), |provenance| {
        provenance.instructions = absent.unwrap();
        provenance.measurement.as_mut().unwrap().instructions = provenance.instructions;
    });
    let hiding = |errors: f64| {
        verify(&with_input(&model, |claim| claim.empirical_error -= errors / 600.0), &data)
    };
    // P(Binomial(600, 1e-4) ≥ k) is 6e-9 for k = 5, and 6e-11 for k = 6.
    assert!(hiding(2.0).stands() && hiding(0.0).figures[0].smallest_detectable_edit > 0.0);
    assert_fails(&hiding(4.9), Topic::Error, "if rounding is the cause");
    assert_fails(&hiding(5.1), Topic::Error, "the stored error is");
    let refusal = Verifier::new(1).retrain(true).verify(&model, &data).unwrap_err();
    assert!(alloc::format!("{refusal}").contains("only a machine that has them"));
}

#[test]
fn a_hold_out_that_is_right_only_under_its_own_noise_is_caught() {
    let coin = train(quick().method(Method::Holdout).samples(1).epochs(0), &classes());
    let features: Vec<f32> = rows().0.iter().map(|feature| -feature).collect();
    let unlabelled = Dataset::numbers(&features, 2).unwrap();
    let (split, seed) =
        (Split::by_seed_alone(&unlabelled, 0, 0), Provenance::seed_of_attempt(0, 0));
    let mut engine = BatchEngine::with_purpose(coin.view(), seed, Purpose::Certify);
    let tosses =
        engine.predict_rows(&unlabelled, split.bound().indices(), Predictor::Gibbs).unwrap();
    let mut labels = vec![""; ROWS];
    for (&row, toss) in split.bound().indices().iter().zip(tosses.iter()) {
        labels[row as usize] = toss.class().unwrap().label;
    }
    let data = Dataset::classification(&features, 2, &labels).unwrap();
    let terms = Terms::of(&coin.view().certificate().unwrap());
    // Only the split of format 1 keeps the rows' order when their labels change.
    let split = Split::by_seed_alone(&data, 0, 0);
    let coin = with_provenance(&coin, |record| {
        (record.format, record.data, record.prior_units) = (1, Identity::of(&data), 0);
        record.split_fingerprint = split.fingerprint();
    });
    let forged = certify(&coin, &split.bound(), &terms, seed, &Compute::default()).unwrap().model;
    let found = verify(&forged, &data);
    let is_lucky = |finding: &str| finding.contains("gives 0.000 %, fresh noise gives");
    assert!(found.failures().any(|check| is_lucky(&check.finding)), "{found:#?}");
}

#[test]
fn narrowed_intervals_are_caught() {
    let (features, targets) = rows();
    let data = Dataset::regression(&features, 2, &targets).unwrap();
    let model = train(quick().regress(true), &data);
    let narrowed = with_input(&model, |claim| claim.half_width *= 0.999);
    assert_fails(&verify(&narrowed, &data), Topic::Error, "share of misses");

    // With the misses that the narrower intervals really have, the coverage does not follow.
    let misses = verify(&narrowed, &data).figures[0].empirical_error;
    let admitted = with_input(&narrowed, |claim| claim.empirical_error = misses);
    assert_fails(&verify(&admitted, &data), Topic::Arithmetic, "prove a coverage of");
}

#[test]
fn a_model_without_a_certificate_is_refused() {
    let data = classes();
    let model = train(quick(), &data);
    let bare = rewritten(&model, |contents| contents.certificates.clear());
    let refusal = Verifier::new(1).verify(&bare, &data).unwrap_err();
    assert!(alloc::format!("{refusal}").contains("has no certificate"));
}

#[test]
fn labels_whose_names_were_swapped_are_found_out() {
    let (features, targets) = rows();
    let labels = Vec::from_iter(targets.iter().map(|&it| if it > 0.0 { "hot" } else { "icy" }));
    let [old, new] = [0..600, 600..ROWS].map(|rows| {
        Dataset::classification(&features[2 * rows.start..2 * rows.end], 2, &labels[rows]).unwrap()
    });
    let model = super::Certifier::new().certify(&train(quick(), &old), &new).unwrap().model;
    let contents = model.view().contents();
    let stands = |names: &[u8]| {
        let start = contents.outcome.strip_suffix(b"hoticy").unwrap();
        let outcome = &[start, names].concat();
        let forged =
            Model::from_contents(&Contents { outcome, ..model.view().contents() }).unwrap();
        let digests = Digests::of(&forged.view());
        let forged =
            Provenance::amend(&forged, |own| own.measurement.as_mut().unwrap().digests = digests);
        Verifier::new(1).verify(&forged.unwrap(), &new).unwrap().stands()
    };
    assert!(stands(b"hoticy") && !stands(b"icyhot"));
}

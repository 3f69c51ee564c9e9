//! Where the tests of a stored error draw their lines. Whole forgeries are in `audit`.

use super::holdout::{calibrated, rows};
use super::*;
use crate::Trainer;
use crate::guarantee::certify::recheck::{lucky_noise, most_draws};
use crate::guarantee::certify::subgroups::SubgroupList;
use crate::guarantee::certify::units::{Mean, Strata};
use crate::guarantee::certify::{Measurement, Recheck, Retest};
use crate::runtime::graph::Weights;

/// Tests the model's certificates after an `edit`, as if they came from an `absent` kind of machine.
fn retest(model: &Model, split: &Split, absent: bool, edit: fn(&mut Certificate)) -> Vec<Retest> {
    let model = &model.view();
    let stored = provenance(model).measurement.unwrap();
    let other = [InstructionSet::Neon, InstructionSet::Avx2];
    let other = other.into_iter().find(|set| absent && !set.is_available());
    let measurement = &Measurement { instructions: other.unwrap_or(stored.instructions), ..stored };
    let recheck = Recheck { model, rows: &split.bound(), measurement, compute: &one_thread() };
    let mut claimed = recheck.rebuild(&model.certificates().next().unwrap()).unwrap();
    claimed.iter_mut().for_each(edit);
    recheck.retest(&claimed, 5.into(), Some(7)).unwrap()
}

#[test]
fn each_class_is_tested_with_the_draws_asked_for_and_one_without_rows_stands() {
    let data = noise(8, 1);
    let split = Split::whole(&data);
    let model = untrained(&Body::new(), Layer::dense(3), LayerDefaults::PAPER, &split);
    let terms = Terms { per_class: true, ..TERMS };
    let model = certify(&model, &split.bound(), &terms, 0.into(), &one_thread()).unwrap().model;
    let found = retest(&model, &split, false, |_| ());
    let found = found.iter().map(|one| (one.own.class, one.own.draws, one.refutation.is_none()));
    assert!(found.eq([(0, 7, true), (1, 7, true), (2, 7, true)]));
}

#[test]
fn a_file_cannot_ask_for_more_than_a_hundred_million_terms() {
    assert_eq!([30_000, 200_000_000].map(most_draws), [3333, 1]);
}

#[test]
fn another_machine_may_change_as_many_rows_as_a_third_of_the_false_alarms_explains() {
    // P(Binomial(380, 1e-4) ≥ k) is 6.2e-10 for k = 5, and 3.9e-12 for k = 6.
    for (count, allowed) in [(380, 5.0), (1, 1.0)] {
        let data = Dataset::classification(&vec![1.0; count], 1, &vec![0; count]).unwrap();
        let (split, last) = (Split::whole(&data), Layer::dense(1).without_bias());
        let wrong = model(&network(&Body::new(), 1, last, &[50.0], &[1.0]), &split);
        let terms = Terms { method: Method::Holdout, ..TERMS };
        let wrong = certify(&wrong, &split.bound(), &terms, 0.into(), &one_thread()).unwrap().model;
        let floors = [false, true].map(|absent| retest(&wrong, &split, absent, |_| ())[0].floor);
        assert_eq!(floors[0], 1.0);
        assert!((floors[1] - (1.0 - allowed / count as f64)).abs() < 1e-15);
    }
}

#[test]
fn another_machine_may_move_an_interval_s_ends_by_a_ten_thousandth() {
    let data = rows([Field::Number(100.0); 100]);
    let (model, split) = (calibrated(&data).unwrap(), Split::whole(&data));
    let stands = |absent, edit| retest(&model, &split, absent, edit)[0].refutation.is_none();
    // The ends lie 1.01 ten-thousandths beyond the targets to begin with.
    assert!(stands(false, |_| ()) && stands(true, |claim| claim.half_width *= 1.0 - 1.9e-4));
    assert!(!stands(true, |claim| claim.half_width *= 1.0 - 2.1e-4));
    assert!(!stands(false, |claim| claim.half_width *= 1.0 - 1.1e-4));
}

/// The row that sets the width lies so near its end that any other rounding may put it outside.
#[test]
fn intervals_are_replayed_with_the_instructions_that_measured_them() {
    let data = Dataset::regression(&normals(80 * 40, 1), 40, &normals(80, 2)).unwrap();
    let trainer = Trainer::new().regress(true).body(Body::new()).coverage(0.8).epochs(1);
    let trainer = trainer.weights(Weights::Fixed).predictor(Predictor::MeanWeights).tau(1.0);
    let trainer = trainer.compute(&Compute::new(InstructionSet::Scalar, 1).unwrap());
    for seed in 0..12 {
        let model = trainer.clone().seed(seed).train(&data).unwrap().model;
        let split = Split::new(&data, seed, provenance(&model.view()).prior_units as usize);
        assert!(retest(&model, &split, false, |_| ())[0].refutation.is_none(), "{seed}");
    }
}

#[test]
fn stored_noise_is_lucky_once_the_two_limits_part() {
    // With no error in 100, the upper limit is kl⁻¹(0.01, ln(10⁵)/100) = 0.142. The lower limits of
    // 28 and 29 errors are 0.138 and 0.145.
    let mean = |total| Mean { total, units: 100 };
    let is_lucky = |fresh| lucky_noise(mean(0.0), mean(fresh), 1e-3).unwrap().is_some();
    assert_eq!([28.0, 29.0].map(is_lucky), [false, true]);
}

#[test]
fn another_release_may_round_otherwise_too() {
    let data = rows([Field::Number(100.0); 100]);
    let (model, split) = (calibrated(&data).unwrap(), Split::whole(&data));
    let (model, rows, compute) = (&model.view(), &split.bound(), &one_thread());
    let own = provenance(model).measurement.unwrap();
    let other = Measurement { release: "0.0.1".into(), ..own.clone() };
    let is_exact = |measurement| Recheck { model, rows, measurement, compute }.is_exact();
    assert_eq!([&own, &other].map(is_exact), [true, false]);
}

#[test]
fn a_row_counts_for_its_share_of_its_group() {
    let data = Dataset::classification(&[1.0; 7], 1, &[0, 0, 0, 1, 1, 1, 0]).unwrap();
    let data = data.with_groups(&["a", "a", "a", "a", "b", "b", "c"]).unwrap();
    let (split, last) = (Split::whole(&data), Layer::dense(1).without_bias());
    let model = model(&network(&Body::new(), 1, last, &[1.0], &[1.0]), &split);
    let parts = |class: Option<usize>| {
        let claim = Terms { per_class: class.is_some(), ..TERMS }.blank(2, 0, true);
        let strata = Strata::of(&model.view(), &split.bound(), &SubgroupList::default());
        let shares = strata.weights(&claim.in_scope(class.unwrap_or(0)), |_| true);
        let mut parts: Vec<_> = shares.iter().map(|share| (1.0 / share).round() as u32).collect();
        parts.sort_unstable();
        parts
    };
    assert_eq!(parts(None), [3, 6, 6, 12, 12, 12, 12]);
    assert_eq!(parts(Some(0)), [2, 6, 6, 6]);
    assert_eq!(parts(Some(1)), [2, 4, 4]);
}

/// The forger moves the threshold by one rank, and may admit the losses that it then has.
#[test]
fn a_cut_off_must_be_the_one_that_the_rows_choose() {
    use crate::audit::{Assessor, Topic, Verifier};
    use crate::guarantee::certify::Digests;
    use crate::runtime::certificate::{DecisionRule, RuleKind};
    use crate::runtime::format::tag;

    let scores: Vec<f32> = (0..1000).map(|row| (row / 2 + 1) as f32).collect();
    let data = Dataset::classification(&scores, 1, &[0, 1].repeat(500)).unwrap();
    let model = Assessor::new().positive([1]).max_miss(0.02).assess(&data).unwrap().model;
    let failures = |threshold: f64, misses: f64| {
        let cut_off = threshold * (1.0 - f64::from(f32::EPSILON));
        let rule = DecisionRule::write(RuleKind::Threshold, 1, &[cut_off]);
        let mut contents = model.view().contents();
        contents.sections.insert(tag::DECISION_RULE, &rule);
        for (own, losses) in contents.certificates.iter_mut().zip([misses, 501.0 - threshold]) {
            *own = Certificate { empirical_error: losses / 500.0, ..*own }.concluded().unwrap();
        }
        let forged = Model::from_contents(&contents).unwrap();
        let digests = Digests::of(&forged.view());
        let forged =
            Provenance::amend(&forged, |own| own.measurement.as_mut().unwrap().digests = digests);
        let found = Verifier::new(1).verify(&forged.unwrap(), &data).unwrap();
        found.failures().map(|check| check.topic).collect::<Vec<_>>()
    };
    assert_eq!(failures(5.0, 4.0), []);
    assert_eq!(failures(6.0, 4.0), [Topic::Error]);
    assert_eq!(failures(6.0, 5.0), [Topic::Arithmetic, Topic::Error]);
    assert_eq!(failures(4.0, 3.0), [Topic::Error]);
}

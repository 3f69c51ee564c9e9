//! The formula against values from `mpmath`, and the sentence against the figures.

use super::*;
use alloc::string::ToString;

/// 50 draws on each of 60,000 rows erred 6.35 % of the time.
const PAC_BAYES: Certificate = Certificate {
    claim: Claim::Error,
    method: Method::PacBayes,
    inequality: Inequality::Maurer,
    predictor: Predictor::Gibbs,
    grouped: false,
    from_new_rows: false,
    class: 0,
    classes: 1,
    tries: 1,
    draws: 50,
    rows: 60_000,
    delta: 0.05,
    monte_carlo_delta: 0.001,
    slack: 0.0,
    kl: 2400.0,
    lambda: 0.0,
    alpha: 0.0,
    level: 0.0,
    half_width: 0.0,
    empirical_error: 0.0635,
    empirical_error_upper: 0.0,
    bound: 1.0,
    is_companion: false,
    trained_elsewhere: false,
    subgroup: 0,
    subgroups: 0,
    share: 1.0,
    set_size: 0.0,
    is_noise_free: false,
    expected_error: 0.0,
};

fn holdout(errors: u32, rows: u32) -> Certificate {
    Certificate {
        method: Method::Holdout,
        inequality: Inequality::Binomial,
        rows: rows.into(),
        draws: 1,
        monte_carlo_delta: 0.0,
        kl: 0.0,
        empirical_error: f64::from(errors) / f64::from(rows),
        ..PAC_BAYES
    }
}

fn bound(certificate: Certificate) -> f64 {
    certificate.concluded().unwrap().bound
}

#[track_caller]
fn assert_just_above(ours: f64, truth: f64) {
    assert!(truth <= ours && ours < truth + 1e-12, "{ours} against {truth}");
}

#[test]
fn both_steps_of_pac_bayes_have_their_known_values() {
    let certificate = PAC_BAYES.concluded().unwrap();
    assert_just_above(certificate.empirical_error_upper, 0.064_024_655_854_169_51);
    assert_just_above(certificate.bound, 0.156_513_073_747_765_7);
}

#[test]
fn catoni_has_its_known_value_and_takes_a_better_lambda() {
    let fixed = Certificate {
        inequality: Inequality::Catoni,
        monte_carlo_delta: 0.0,
        empirical_error_upper: 0.0635,
        lambda: 60_000.0,
        alpha: 1.001,
        ..PAC_BAYES
    };
    assert_just_above(fixed.compute_bound().unwrap(), 0.156_117_421_958_867_44);
    let best = Certificate { inequality: Inequality::Catoni, ..PAC_BAYES }.concluded().unwrap();
    for factor in [0.9, 1.1] {
        let other = Certificate { lambda: best.lambda * factor, ..best };
        assert!(other.compute_bound().unwrap() > best.bound);
    }
}

#[test]
fn only_catoni_has_a_lambda_and_no_rows_prove_nothing() {
    assert_eq!(PAC_BAYES.concluded().map(|maurer| [maurer.lambda, maurer.alpha]), Ok([0.0; 2]));
    let catoni = Certificate { inequality: Inequality::Catoni, ..PAC_BAYES };
    for certificate in [PAC_BAYES, catoni, holdout(0, 1)] {
        assert_eq!(bound(Certificate { rows: 0, ..certificate }), 1.0);
    }
}

#[test]
fn holdouts_have_their_known_values() {
    assert_just_above(bound(holdout(30, 3000)), 0.013_539_307_620_629);
    assert_just_above(bound(holdout(0, 100)), 0.029_513_049_607_039);
    // Groups that all erred in half of their rows: kl(½‖p) = −½ ln(4p(1 − p)).
    let groups = Certificate { inequality: Inequality::Chernoff, grouped: true, ..holdout(20, 40) };
    assert_just_above(bound(groups), 0.5 + 0.5 * (1.0 - 0.05f64.powf(2.0 / 40.0)).sqrt());
}

#[test]
fn the_slack_is_paid_twice() {
    let certificate = Certificate { slack: 0.01, ..PAC_BAYES }.concluded().unwrap();
    assert_just_above(certificate.empirical_error_upper, 0.074_024_655_854_169_51);
    let ideal =
        crate::math::bound::maurer(0.074_024_655_854_169_51, 2400.0, 60_000, 0.049).unwrap();
    assert!((certificate.bound - ideal - 0.01).abs() < 1e-12);
}

#[test]
fn tries_and_classes_divide_every_share_of_delta() {
    for one in [PAC_BAYES, holdout(30, 3000)] {
        let (delta, monte_carlo_delta) = (one.delta / 12.0, one.monte_carlo_delta / 12.0);
        let shared = bound(Certificate { tries: 4, classes: 3, ..one });
        assert!((shared - bound(Certificate { delta, monte_carlo_delta, ..one })).abs() < 1e-14);
        assert!(shared > bound(one) + 1e-5);
    }
}

#[test]
fn a_vote_costs_twice_the_gibbs_bound_and_nothing_else_is_covered() {
    let (vote, gibbs) = (Predictor::Vote { draws: 7 }, PAC_BAYES.concluded().unwrap());
    let voted = Certificate { predictor: vote, ..PAC_BAYES }.concluded().unwrap();
    assert_eq!((voted.bound, gibbs.bound_for(vote)), (2.0 * gibbs.bound, Some(voted.bound)));
    assert_eq!(voted.bound_for(Predictor::Gibbs), Some(gibbs.bound));
    for uncovered in [Predictor::Average { draws: 7 }, Predictor::MeanWeights] {
        assert_eq!((gibbs.bound_for(uncovered), voted.bound_for(uncovered)), (None, None));
    }

    let capped = Certificate { kl: 60_000.0, ..voted }.concluded().unwrap();
    assert_eq!((capped.bound, capped.bound_for(Predictor::Gibbs)), (1.0, None));
    let held_out = Certificate { predictor: vote, ..holdout(30, 3000) }.concluded().unwrap();
    for other in [Predictor::Gibbs, Predictor::Vote { draws: 8 }] {
        assert_eq!(held_out.bound_for(other), None);
    }
    assert_eq!(held_out.bound_for(vote), Some(held_out.bound));
    let intervals = Certificate { claim: Claim::Coverage, level: 0.95, ..holdout(30, 3000) };
    assert_eq!(intervals.concluded().unwrap().bound_for(vote), None);
}

#[test]
fn the_parts_of_a_vote_s_bound_are_those_of_the_gibbs_bound_and_the_rest() {
    for kl in [2400.0, 60_000.0] {
        let gibbs = Certificate { kl, ..PAC_BAYES }.concluded().unwrap();
        let voted = Certificate { predictor: Predictor::Vote { draws: 7 }, ..gibbs };
        let parts = Breakdown {
            empirical_error: 0.0635,
            monte_carlo: gibbs.empirical_error_upper - 0.0635,
            complexity: gibbs.bound - gibbs.empirical_error_upper,
            vote: 0.0,
        };
        assert_eq!(gibbs.breakdown(), parts);
        let vote = gibbs.bound.min(1.0 - gibbs.bound);
        assert!(vote > 0.1);
        assert_eq!(voted.concluded().unwrap().breakdown(), Breakdown { vote, ..parts });
    }
}

#[test]
fn a_mean_over_groups_pays_for_the_rounding_of_its_sum() {
    const GROUPS: u32 = 100_000;
    let third = 1.0 / 3.0_f64;
    let empirical_error = (0..GROUPS).map(|_| third).sum::<f64>() / f64::from(GROUPS);
    assert!(empirical_error < third - 1e-13, "the sum has lost nothing");
    let groups = Certificate { inequality: Inequality::Chernoff, ..holdout(0, GROUPS) };
    let truth = crate::math::bound::mean_upper(third.next_up(), GROUPS.into(), 0.05).unwrap();
    let excess = bound(Certificate { empirical_error, ..groups }) - truth;
    assert!((0.0..1e-11).contains(&excess), "{excess:e}");
    assert_eq!(bound(Certificate { empirical_error: 1.0, ..groups }), 1.0);
}

#[test]
fn intervals_claim_no_more_than_the_coverage_that_chose_them() {
    let intervals = |misses, coverage| {
        bound(Certificate { claim: Claim::Coverage, level: coverage, ..holdout(misses, 1000) })
    };
    assert_eq!((intervals(0, 0.95), intervals(38, 0.95)), (0.05, 0.05));
    assert!(intervals(39, 0.95) > 0.05);
    assert_eq!(intervals(0, 0.9), 1.0 - 0.9);
}

#[test]
fn a_printed_bound_is_the_least_that_is_not_below_the_true_one() {
    for step in 0..10_000 {
        let (exact, text) = (f64::from(step) / 1e4, |bound| PercentUp(bound).to_string());
        assert_eq!(text(exact), alloc::format!("{}.{:02} %", step / 100, step % 100));
        assert_eq!(text(exact.next_up()), text(f64::from(step + 1) / 1e4));
    }
}

#[test]
fn the_sentence_rounds_every_figure_the_safe_way() {
    let sentence = |certificate: Certificate| certificate.concluded().unwrap().to_string();
    assert_eq!(
        sentence(PAC_BAYES),
        "With probability at least 95 %, the Gibbs predictor (fresh weights for every prediction) \
         is wrong on at most 15.66 % of new rows, provided that the 60000 rows it was certified on \
         and the new rows are independent draws from one distribution, and independent of any \
         other rows that it learnt from."
    );
    for (delta, chance) in
        [(1.0 / 3.0, "66.66666666 %"), (1e-6, "99.9999 %"), (1e-99, "99.99999999 %")]
    {
        assert!(sentence(Certificate { delta, ..holdout(3, 100) }).contains(chance), "{delta}");
    }
    for (coverage, share) in [(2.0 / 3.0, "66.66666666 %"), (0.9, "90 %"), (0.95, "95 %")] {
        let intervals = Certificate { claim: Claim::Coverage, level: coverage, ..holdout(3, 1000) };
        assert!(sentence(intervals).contains(&alloc::format!("cover at least {share}")));
    }
}

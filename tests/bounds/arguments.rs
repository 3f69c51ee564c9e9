//! Arguments that are wrong or extreme.

use certinet::bound::{BoundError::*, *};
use proptest::prelude::*;
use proptest::sample::select;

#[test]
fn each_wrong_argument_is_named() {
    let cases = [
        (kl(0.5, 0.0), NotFinite("kl(q, p)")),
        (kl(0.5, 1.5), NotAProbability("p")),
        (kl_inverse(-0.1, 1.0), NotAProbability("q")),
        (kl_inverse(0.1, f64::INFINITY), NotFinite("the budget")),
        (kl_inverse_lower(0.1, -1e-300), Negative("the budget")),
        (mean_upper(f64::NAN, 10, 0.05), NotFinite("the mean")),
        (mean_lower(0.1, 0, 0.05), NoRows),
        (maurer(1.1, 1.0, 10, 0.05), NotAProbability("the empirical error")),
        (maurer(0.1, f64::INFINITY, 10, 0.05), NotFinite("the KL divergence")),
        (maurer(0.1, -1.0, 10, 0.05), Negative("the KL divergence")),
        (maurer(0.1, 1.0, 0, 0.05), NoRows),
        (catoni(0.1, 1.0, 10, 0.05, 1.0, 2.0), Lambda),
        (catoni(0.1, 1.0, 10, 0.05, f64::INFINITY, 2.0), Lambda),
        (catoni_lambda(0.1, 1.0, 10, 0.05, 1.0), Alpha),
        (binomial_upper(11, 10, 0.05), TooManyErrors),
        (binomial_lower(0, 0, 0.05), NoRows),
    ];
    for (result, error) in cases {
        assert_eq!(result, Err(error));
    }
    for wrong in [0.0, 1.0, -0.5, f64::NAN, f64::INFINITY] {
        assert_eq!(mean_upper(0.1, 10, wrong), Err(Delta));
        assert_eq!(maurer(0.1, 1.0, 10, wrong), Err(Delta));
        assert_eq!(catoni(0.1, 1.0, 10, wrong, 2.0, 2.0), Err(Delta));
        assert_eq!(binomial_upper(1, 10, wrong), Err(Delta));
        assert_eq!(rows_for_coverage(0.9, wrong), Err(Delta));
        assert_eq!(rows_for_coverage(wrong, 0.05), Err(Coverage));
    }
}

#[cfg(feature = "alloc")]
#[test]
fn errors_keep_their_kind_and_message() {
    use certinet::{Error, ErrorKind};

    assert_eq!(Error::from(Delta).kind(), ErrorKind::Settings);
    let error = Error::from(maurer(0.1, f64::NAN, 10, 0.05).unwrap_err());
    assert_eq!(error.kind(), ErrorKind::Numeric);
    assert_eq!(error.to_string(), "the KL divergence is not finite");
}

#[test]
fn the_largest_counts_end_with_a_sound_answer() {
    let limit = binomial_upper(u64::MAX / 2, u64::MAX, 0.05).unwrap();
    // The normal law, exact at this size, puts the limit 1.6448·2⁻³³ above ½.
    assert!((1.6448..2.0).contains(&((limit - 0.5) * 2f64.powi(33))), "{limit}");
    let coverage = 1f64.next_down();
    let rows = rows_for_coverage(coverage, 5e-324).unwrap() as f64;
    assert!((1.0..1.0 + 1e-12).contains(&(rows * coverage.ln() / 5e-324f64.ln())));
}

fn any_share() -> impl Strategy<Value = f64> {
    let edges = vec![0.0, -0.0, 5e-324, f64::MIN_POSITIVE, 0.5, 1f64.next_down(), 1.0];
    prop_oneof![select(edges), (0..1f64.to_bits()).prop_map(f64::from_bits), 0.0..1.0]
}

fn any_above_one() -> impl Strategy<Value = f64> {
    let bits = 1f64.to_bits() + 1..f64::MAX.to_bits();
    prop_oneof![Just(1f64.next_up()), Just(f64::MAX), bits.prop_map(f64::from_bits), 1.1..1e3]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..crate::properties::seeded() })]

    #[test]
    fn extreme_arguments_give_limits_on_the_right_side(
        q in any_share(), nats in prop_oneof![any_share(), any_above_one()],
        delta in any_share().prop_filter("in (0, 1)", |&delta| 0.0 < delta && delta < 1.0),
        lambda in any_above_one(), alpha in any_above_one(),
        rows in (any::<u64>(), 0..64u32).prop_map(|(bits, shift)| (bits >> shift).max(1)),
        few in 0..50u64,
    ) {
        let best = catoni_lambda(q, nats, rows, delta, alpha)?;
        for upper in [
            kl_inverse(q, nats)?,
            mean_upper(q, rows, delta)?,
            maurer(q, nats, rows, delta)?,
            catoni(q, nats, rows, delta, lambda, alpha)?,
            catoni(q, nats, rows, delta, best, alpha)?,
        ] {
            prop_assert!((q..=1.0).contains(&upper));
        }
        for lower in [kl_inverse_lower(q, nats)?, mean_lower(q, rows, delta)?] {
            prop_assert!((0.0..=q).contains(&lower));
        }
        for errors in [few.min(rows), rows.saturating_sub(few)] {
            let lower = binomial_lower(errors, rows, delta)?;
            let upper = binomial_upper(errors, rows, delta)?;
            prop_assert!((0.0..1.0).contains(&lower) && 0.0 < upper && upper <= 1.0);
            prop_assert!(delta > 0.5 || lower <= upper);
        }
    }
}

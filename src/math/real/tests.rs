use super::*;
use core::f64::consts::FRAC_1_SQRT_2;

type Function = fn(f64) -> f64;

/// Both signs of every magnitude, subnormals included, and a fine grid over [−40, 40].
fn arguments() -> impl Iterator<Item = f64> {
    let magnitudes = (0..20_000).map(|i| libm::exp(-744.4 + 0.0727 * f64::from(i)));
    let grid = (0..40_000).map(|i| 0.001 * f64::from(i));
    let edges = [0.5, 1.0, 1.0 + f64::EPSILON, 2.5, 709.7, 745.2, f64::INFINITY, f64::NAN];
    magnitudes.chain(grid).chain(edges).flat_map(|x| [x, -x])
}

fn assert_close(name: &str, x: f64, ours: f64, truth: f64, relative: f64) {
    let same = ours == truth || (ours.is_nan() && truth.is_nan());
    let underflow = if relative > 0.0 { 2e-323 } else { 0.0 };
    let close = truth.is_finite() && (ours - truth).abs() <= relative * truth.abs() + underflow;
    assert!(same || close, "{name}({x:e}) is {truth:e}, not {ours:e}");
}

#[test]
fn functions_match_libm() {
    let cases: [(&str, Function, Function, f64); 8] = [
        ("ln", ln, libm::log, 1.0),
        ("ln_1p", ln_1p, libm::log1p, 3.0),
        ("exp", exp, libm::exp, 2.0),
        ("exp_m1", exp_m1, libm::expm1, 3.0),
        ("tanh", tanh, libm::tanh, 4.0),
        ("sqrt", sqrt, libm::sqrt, 0.0),
        ("round", round, libm::round, 0.0),
        ("ceil", ceil, libm::ceil, 0.0),
    ];
    for (name, ours, truth, epsilons) in cases {
        for x in arguments() {
            assert_close(name, x, ours(x), truth(x), epsilons * f64::EPSILON);
        }
    }
}

#[test]
fn cos_matches_libm() {
    for x in arguments().filter(|x| x.abs() < 1e6) {
        assert_close("cos", x, cos(x), libm::cos(x), 2.0 * f64::EPSILON);
    }
}

#[test]
fn the_normal_law_is_accurate_in_its_tails() {
    // z and Φ(z), from mpmath at 50 digits.
    let cases = [
        (-37.3, 8.205494844930773e-305),
        (-20.1, 3.6896808637213897e-90),
        (-8.9, 2.7923343749396464e-19),
        (-3.3, 0.0004834241423837775),
        (-0.71, 0.23885206808998674),
        (-0.7, 0.24196365222307303),
        (0.1, 0.539827837277029),
        (1.7, 0.955434537241457),
        (6.1, 0.9999999994696577),
        (f64::NEG_INFINITY, 0.0),
        (f64::INFINITY, 1.0),
    ];
    for (z, cdf) in cases {
        assert_close("normal_cdf", z, normal_cdf(z), cdf, 4e-15);
    }
}

#[test]
fn the_normal_law_matches_libm() {
    for z in arguments().filter(|z| z.abs() < 37.0) {
        // Rounding the argument of `erfc` costs the oracle z² ULP.
        let (truth, epsilons) = (0.5 * libm::erfc(-z * FRAC_1_SQRT_2), 16.0 + 2.0 * z * z);
        assert_close("normal_cdf", z, normal_cdf(z), truth, epsilons * f64::EPSILON);
    }
}

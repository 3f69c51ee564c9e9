use core::f64::consts::PI;
use std::vec::Vec;

use super::values;
use crate::math::kernel::{self, map, math, sigmoid, tanh};
use crate::math::simd::{Isa, dispatch};

type Function = fn(Isa, &mut [f32]);

fn image(isa: Isa, function: Function, inputs: &[f32]) -> Vec<f32> {
    let mut outputs = inputs.to_vec();
    function(isa, &mut outputs);
    outputs
}

/// Floats of every size and kind, many within ±`reach`, and all those next to a change of regime.
fn inputs(reach: f32) -> Vec<f32> {
    let edges =
        [0.0, 1.0, 4.2, 9.194_549, 10.0, 87.336_54, 88.722_83, f32::MIN_POSITIVE, f32::INFINITY];
    let near_edges =
        edges.into_iter().flat_map(|x| x.to_bits().saturating_sub(99)..x.to_bits() + 99);
    let sizes = (0..1 << 31).step_by(20_011).chain(near_edges).map(f32::from_bits);
    sizes.flat_map(|x| [x, -x]).chain(values(500_000, 1).into_iter().map(|x| x * reach)).collect()
}

/// Checks the relative error. Where the result is not a normal float, it must be the nearest or zero.
fn assert_accurate(function: Function, oracle: fn(f64) -> f64, reach: f32, tolerance: f64) {
    let inputs = inputs(reach);
    let exact: Vec<f64> = inputs.iter().map(|&x| oracle(x.into())).collect();
    for isa in Isa::under_test() {
        let mut worst = (0.0, 0.0);
        for ((&x, y), &exact) in inputs.iter().zip(image(isa, function, &inputs)).zip(&exact) {
            let nearest = exact as f32;
            if nearest.is_normal() {
                let error = (f64::from(y) / exact - 1.0).abs();
                assert!(error.is_finite(), "{isa:?}: {y} at {x}");
                worst = if error > worst.0 { (error, x) } else { worst };
            } else if nearest.is_subnormal() {
                assert!(y == 0.0 || (y - nearest).abs() < 1e-44, "{isa:?}: {y} at {x}");
            } else {
                assert!(y == nearest || y.is_nan() && nearest.is_nan(), "{isa:?}: {y} at {x}");
            }
        }
        let ulps = worst.0 / f64::from(f32::EPSILON);
        let report = std::format!("{isa:?}: {:.2e} ({ulps:.1} ULP) at {}", worst.0, worst.1);
        std::println!("{report}");
        assert!(worst.0 <= tolerance, "{report}");
    }
}

#[test]
fn exp_is_accurate() {
    assert_accurate(kernel::exp, libm::exp, 90.0, 1.5e-7);
}

#[test]
fn ln_is_accurate() {
    assert_accurate(kernel::ln, libm::log, 2.0, 2.5e-7);
}

#[test]
fn erf_is_accurate() {
    assert_accurate(kernel::erf, libm::erf, 4.5, 5e-7);
}

#[test]
fn erfc_is_accurate_in_the_tail_too() {
    assert_accurate(kernel::erfc, libm::erfc, 10.0, 6e-7);
}

#[test]
fn tanh_is_accurate() {
    assert_accurate(tanh, libm::tanh, 11.0, 5e-7);
}

#[test]
fn sigmoid_is_accurate() {
    assert_accurate(sigmoid, |x| 1.0 / (1.0 + libm::exp(-x)), 20.0, 3e-7);
}

#[test]
fn erf_and_tanh_are_odd_and_stop_at_one() {
    let x = values(50_000, 2).into_iter().map(|x| 12.0 * x.abs()).chain([12.0, f32::INFINITY]);
    let pairs: Vec<f32> = x.flat_map(|x| [x, -x]).collect();
    for isa in Isa::under_test() {
        for function in [kernel::erf, tanh] {
            let y = image(isa, function, &pairs);
            assert!(y.chunks(2).all(|y| y[0] <= 1.0 && y[0] == -y[1]), "{isa:?}");
            assert!(y.ends_with(&[1.0, -1.0, 1.0, -1.0]), "{isa:?}");
        }
    }
}

#[test]
fn sine_and_cosine_are_accurate() {
    let x: Vec<f32> = (-50_000..=50_000).map(|i| i as f32 / 100_000.0).collect();
    for isa in Isa::under_test() {
        let sin =
            image(isa, |isa, x| dispatch!(isa, |s| map(s, x, |x| math::sin_cos_pi(s, x).0)), &x);
        let cos =
            image(isa, |isa, x| dispatch!(isa, |s| map(s, x, |x| math::sin_cos_pi(s, x).1)), &x);
        for ((&x, sin), cos) in x.iter().zip(sin).zip(cos) {
            let exact = libm::sincos(PI * f64::from(x));
            assert!((f64::from(sin) - exact.0).abs() < 2.5e-7, "{isa:?}: sin at {x}");
            assert!((f64::from(cos) - exact.1).abs() < 2.5e-7, "{isa:?}: cos at {x}");
        }
    }
}

#[test]
fn a_slice_of_any_length_gets_the_same_values() {
    let x = values(80, 3);
    for isa in Isa::under_test() {
        let whole = image(isa, kernel::exp, &x);
        for length in 0..x.len() {
            let mut y = x.clone();
            kernel::exp(isa, &mut y[..length]);
            assert_eq!((&y[..length], &y[length..]), (&whole[..length], &x[length..]), "{isa:?}");
        }
    }
}

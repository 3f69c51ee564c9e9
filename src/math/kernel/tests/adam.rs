use std::vec;

use super::values;
use crate::math::kernel::{AdamStep, adam};
use crate::math::simd::Isa;

#[test]
fn steps_follow_the_published_rule() {
    for (isa, n) in Isa::under_test().flat_map(|isa| [1, 15, 16, 37].map(|n| (isa, n))) {
        let (mut x, mut first, mut second) = (values(n, 0), vec![0.0; n], vec![0.0; n]);
        let mut exact: vec::Vec<_> = x.iter().map(|&x| (f64::from(x), 0.0, 0.0)).collect();
        for t in 1..=50 {
            // Some gradients are as small as epsilon, so that its place in the rule matters.
            let mut gradient = values(n, t);
            gradient.iter_mut().step_by(3).for_each(|g| *g *= 1e-8);
            adam(
                isa,
                AdamStep::new(0.01, t.into(), 0.999),
                &mut x,
                &gradient,
                &mut first,
                &mut second,
            );
            for (((want, m, v), &g), &got) in exact.iter_mut().zip(&gradient).zip(&x) {
                *m = 0.9 * *m + 0.1 * f64::from(g);
                *v = 0.999 * *v + 0.001 * f64::from(g).powi(2);
                let root = (*v / (1.0 - 0.999_f64.powf(t.into()))).sqrt();
                *want -= 0.01 * *m / (1.0 - 0.9_f64.powf(t.into())) / (root + 1e-8);
                assert!((f64::from(got) - *want).abs() < 1e-6, "{isa:?}, step {t}");
            }
        }
    }
}

#[test]
fn idle_moments_reach_zero_without_becoming_subnormal() {
    for isa in Isa::under_test() {
        let (mut x, mut first, mut second) = ([0.0], [-1.0], [1e-25]);
        for t in 1..15_000 {
            adam(isa, AdamStep::new(0.01, t, 0.999), &mut x, &[0.0], &mut first, &mut second);
            assert!(!first[0].is_subnormal() && !second[0].is_subnormal());
        }
        assert_eq!((first, second), ([0.0], [0.0]));
    }
}

#[test]
fn a_gradient_that_is_not_finite_shows_in_the_values() {
    for isa in Isa::under_test() {
        let (mut x, gradient) = ([0.0; 2], [f32::NAN, f32::INFINITY]);
        adam(
            isa,
            AdamStep::new(0.01, u64::MAX, 0.999),
            &mut x,
            &gradient,
            &mut [0.0; 2],
            &mut [0.0; 2],
        );
        assert!(x.iter().all(|x| x.is_nan()));
    }
}

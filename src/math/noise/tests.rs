//! Statistical checks allow five standard errors, and every seed is fixed.

use core::f64::consts::{PI, SQRT_2};
use std::collections::{BTreeMap, BTreeSet};
use std::vec::Vec;

use super::draws::NORMALS;
use super::sparse::Gaps;
use super::words::Words;
use super::*;
use crate::math::simd::{Isa, Scalar, dispatch};

const MANY: usize = 1 << 20;

fn noise(isa: Isa) -> NoiseStream {
    NoiseStream::new(isa, Seed::from(42), Purpose::Sample, 0, 0)
}

fn draw(
    noise: &mut NoiseStream,
    count: usize,
    method: impl FnOnce(&mut NoiseStream, &mut [f32]),
) -> Vec<f32> {
    let mut out = std::vec![f32::NAN; count];
    method(noise, &mut out);
    out
}

#[track_caller]
fn assert_mean(samples: impl Iterator<Item = f64>, mean: f64, variance: f64) {
    let (count, sum) = samples.fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    let errors = (sum / count - mean) / (variance / count).sqrt();
    assert!(errors.abs() < 5.0, "{} is {errors:.1} standard errors from {mean}", sum / count);
}

#[track_caller]
fn assert_frequency(events: impl Iterator<Item = bool>, p: f64) {
    assert_mean(events.map(f64::from), p, p * (1.0 - p));
}

/// Kolmogorov and Smirnov's test, which a true sampler fails once in a million.
#[track_caller]
fn assert_distribution(mut draws: Vec<f32>, cdf: impl Fn(f64) -> f64) {
    draws.sort_unstable_by(f32::total_cmp);
    let n = draws.len() as f64;
    for (i, &x) in draws.iter().enumerate() {
        let distance = (cdf(x.into()) - (i as f64 + 0.5) / n).abs();
        assert!(distance < 2.7 / n.sqrt(), "distance {distance} at {x}");
    }
}

#[test]
fn normals_have_the_right_moments_tails_and_distribution() {
    for isa in Isa::under_test() {
        let mut draws = draw(&mut noise(isa), 4 * MANY, NoiseStream::normal);
        let x = || draws.iter().map(|&x| f64::from(x));
        for (power, mean, variance) in
            [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
        {
            assert_mean(x().map(|x| x.powi(power)), mean, variance);
        }
        for limit in [2.0, 3.0, 4.0] {
            assert_frequency(x().map(|x| x > limit), libm::erfc(limit / SQRT_2) / 2.0);
            assert_frequency(x().map(|x| x < -limit), libm::erfc(limit / SQRT_2) / 2.0);
        }
        draws.truncate(MANY);
        assert_distribution(draws, |x| libm::erfc(-x / SQRT_2) / 2.0);
    }
}

#[test]
fn normals_that_share_words_are_independent() {
    let draws = draw(&mut noise(Isa::best()), MANY, NoiseStream::normal);
    for lag in [1, 16, 32, 48, 64] {
        let products =
            || draws.iter().zip(&draws[lag..]).map(|(&a, &b)| (f64::from(a), f64::from(b)));
        assert_mean(products().map(|(a, b)| a * b), 0.0, 1.0);
        assert_mean(products().map(|(a, b)| (a * a - 1.0) * (b * b - 1.0)), 0.0, 4.0);
    }
}

#[test]
fn normals_are_box_muller_to_within_rounding_out_to_the_extremes() {
    let extremes = [0, 1, 2, 0x3f_ffff, 0x40_0000, 0x7f_ffff, 0x80_0000, 0xffff_fffe, u32::MAX];
    let mut words = Words::new(Isa::best(), [1; 32]);
    let mut cases: Vec<_> =
        (0..2000).map(|_| [words.block(), words.block(), words.block()]).collect();
    cases.extend(extremes.iter().flat_map(|&a| extremes.map(|b| [[a; 16], [b; 16], [b; 16]])));
    for (isa, lines) in Isa::under_test().flat_map(|isa| cases.iter().map(move |case| (isa, case)))
    {
        let mut out = [f32::NAN; NORMALS];
        dispatch!(isa, |s| draws::uniforms(s, lines, &mut out));
        dispatch!(isa, |s| draws::box_muller(s, &mut out));
        for lane in 0..16 {
            let [a, b, c] = lines.map(|line| line[lane]);
            let fourth = u32::from_le_bytes([a, b, c, 0].map(|word| word.to_le_bytes()[3]));
            for (pair, uniforms) in [[a, b], [c, fourth]].into_iter().enumerate() {
                let [u, v] = uniforms.map(|word| f64::from(word % (1 << 24)));
                let radius = (-2.0 * ((u + 1.0) / 2_f64.powi(24)).ln()).sqrt();
                let (sin, cos) = (2.0 * PI * v / 2_f64.powi(24) - PI / 2.0).sin_cos();
                for (i, exact) in [radius * cos, radius * sin].into_iter().enumerate() {
                    let got = f64::from(out[32 * pair + 16 * i + lane]);
                    assert!((got - exact).abs() <= 4e-7 * radius, "{isa:?}: {got} for {exact}");
                }
            }
        }
    }
}

#[test]
fn missing_masses_are_those_beyond_the_largest_draws() {
    let mut out = [0.0; NORMALS];
    draws::uniforms(Scalar, &[[0; 16]; 3], &mut out);
    draws::box_muller(Scalar, &mut out);
    let radius = f64::from(out[0].hypot(out[16]));
    assert!(((-radius * radius / 2.0).exp() / NORMAL_MISSING_MASS - 1.0).abs() < 1e-4);
    let largest = f64::from(draws::laplace(Scalar, 0));
    assert!(((-largest).exp() / LAPLACE_MISSING_MASS - 1.0).abs() < 1e-4);
    assert_eq!(draws::laplace(Scalar, u32::MAX), 0.0);
    assert!(draws::uniform(Scalar, 0) > 0.0 && draws::uniform(Scalar, u32::MAX) < 1.0);
}

#[test]
fn other_draws_have_their_distributions() {
    for isa in Isa::under_test() {
        let noise = &mut noise(isa);
        assert_distribution(draw(noise, MANY / 4, NoiseStream::uniform), |x| x);

        let laplace = draw(noise, MANY / 4, NoiseStream::laplace);
        assert_mean(laplace.iter().map(|&x| f64::from(x * x)), 2.0, 20.0);
        assert_frequency(laplace.iter().map(|x| x.abs() > 8.0), (-8_f64).exp());
        assert_distribution(
            laplace,
            |x| if x < 0.0 { x.exp() / 2.0 } else { 1.0 - (-x).exp() / 2.0 },
        );

        let signs = draw(noise, MANY, NoiseStream::signs);
        assert!(signs.iter().all(|sign| sign.abs() == 1.0));
        assert_frequency(signs.iter().map(|&sign| sign > 0.0), 0.5);
        assert_frequency(signs.chunks(2).map(|pair| pair[0] == pair[1]), 0.5);

        for rate in [0.005, 0.05, 0.125, 0.5, 0.9] {
            let mask = draw(noise, MANY, |noise, out| noise.keep_mask(rate as f32, out));
            assert!(mask.iter().all(|&keep| keep == 0.0 || keep == 1.0));
            assert_frequency(mask.iter().map(|&keep| keep == 0.0), rate);
            assert_frequency(mask.chunks(32).map(|mask| mask[0] + mask[16] == 0.0), rate * rate);
            assert_frequency(mask.chunks(2).map(|pair| pair[0] + pair[1] == 0.0), rate * rate);
            let is_whole = |mask: &[f32]| mask.iter().all(|&keep| keep == 1.0);
            for run in [40, 70] {
                let chance = (1.0 - rate).powi(run);
                assert_frequency(mask.chunks_exact(run as usize).map(is_whole), chance);
            }
        }
        assert_eq!(draw(noise, 5000, |noise, out| noise.keep_mask(0.0, out)), [1.0; 5000]);
    }
}

#[test]
fn a_mask_drops_the_nearest_share_of_all_values() {
    for (rate, dropped) in [(0.0, 0), (0.1, 6554), (0.2, 13_107), (0.5, 32_768), (1.0, 65_536)] {
        assert_eq!((0..1 << 16).filter(|&k| draws::keep(Scalar, k, rate) == 0.0).count(), dropped);
    }
}

/// A gap is at least `length` with chance `keep^length`, so the share of words must be that too.
#[test]
fn gaps_change_at_the_exact_share_of_all_words() {
    let mut gaps = Gaps::new();
    for dropped in [1, 2, 7, 328, 3277, 6554, 8191, 8192] {
        let rate = f64::from(dropped) / 65_536.0;
        gaps.set_rate(rate as f32);
        let gap_on =
            |isa, word: u32| dispatch!(isa, |s| usize::from(gaps.of_words(s, &[word; 64])[63]));
        for isa in Isa::under_test() {
            assert_eq!([0, u32::MAX].map(|word| gap_on(isa, word)), [sparse::LONGEST_GAP, 0]);
            for length in 1..=sparse::LONGEST_GAP {
                let edge = ((1.0 - rate).powi(length as i32) * 2_f64.powi(31)) as u32;
                let found = [edge - 2, edge + 1].map(|word| gap_on(isa, word));
                assert_eq!(found, [length, length - 1], "{isa:?} at a rate of {rate}");
                for word in edge - 1..=edge {
                    assert_eq!(gap_on(isa, word), gap_on(Isa::scalar(), word | 1 << 31));
                }
            }
        }
    }
}

#[test]
fn dropping_out_is_multiplying_by_a_mask() {
    for (isa, rate) in Isa::under_test().flat_map(|isa| [0.0, 0.05, 0.5].map(|rate| (isa, rate))) {
        let values = draw(&mut noise(isa), 1001, NoiseStream::laplace);
        let mask = draw(&mut noise(isa), 1001, |noise, out| noise.keep_mask(rate, out));
        let dropped = draw(&mut noise(isa), 1001, |noise, out| noise.drop_out(rate, &values, out));
        assert!(values.iter().zip(mask).map(|(value, keep)| value * keep).eq(dropped));
    }
}

#[test]
fn every_token_makes_the_same_draws_from_any_calls() {
    let run = |isa| {
        let (noise, mut all) = (&mut noise(isa), Vec::new());
        for count in (0..70).chain([127, 128, 129, 255, 256, 257, 700, 3200]) {
            all.extend(draw(noise, count, NoiseStream::normal));
            all.extend(draw(noise, count, NoiseStream::signs));
            all.extend(draw(noise, count, NoiseStream::laplace));
            all.push(noise.below(1000) as f32);
            all.extend(draw(noise, count, |noise, out| noise.keep_mask(0.3, out)));
            all.extend(draw(noise, count, |noise, out| noise.keep_mask(0.03, out)));
            all.extend(draw(noise, count, NoiseStream::uniform));
        }
        all
    };
    let scalar = run(Isa::scalar());
    for isa in Isa::under_test() {
        assert!(run(isa).iter().zip(&scalar).all(|(a, b)| (a - b).abs() < 3e-6), "{isa:?}");
    }
}

#[test]
fn cutting_a_call_gives_the_same_normals() {
    for isa in Isa::under_test() {
        let whole = draw(&mut noise(isa), 3000, NoiseStream::normal);
        for size in [1, 7, 32, 63, 64, 65, 200, 700] {
            let cut = draw(&mut noise(isa), 3000, |noise, out| {
                out.chunks_mut(size).for_each(|out| noise.normal(out))
            });
            assert!(cut == whole, "{isa:?}, by {size}");
        }
    }
}

#[test]
fn no_word_is_handed_out_twice() {
    let (mut words, mut seen) = (Words::new(Isa::best(), [2; 32]), BTreeSet::new());
    for singles in 0..70 {
        assert!((0..singles).all(|_| seen.insert(words.word())));
        assert!(words.block().into_iter().all(|word| seen.insert(word)));
    }
}

#[test]
fn each_address_has_its_own_stream() {
    let (labels, mut seen) = ([0, 1, 2, 1 << 32, 1 << 63, u64::MAX], BTreeSet::new());
    for seed in
        labels.into_iter().flat_map(|label| [Seed::from(label), Seed::from(0).derive(label)])
    {
        for purpose in [Purpose::Split, Purpose::Train, Purpose::Certify] {
            for (step, block) in
                labels.into_iter().flat_map(|step| labels.map(|block| (step, block)))
            {
                let mut noise = NoiseStream::new(Isa::scalar(), seed, purpose, step, block);
                assert!((0..40).all(|_| seen.insert(noise.below(u64::MAX))));
            }
        }
    }
}

#[test]
fn integers_and_orders_are_uniform() {
    let mut noise = noise(Isa::best());
    // Without rejection, half of the numbers under 3 · 2⁶² would be multiples of three.
    assert_frequency((0..10_000).map(|_| noise.below(3 << 62).is_multiple_of(3)), 1.0 / 3.0);
    assert_eq!([noise.below(0), noise.below(1)], [0, 0]);
    noise.shuffle::<u8>(&mut []);

    let mut counts = BTreeMap::new();
    for _ in 0..240_000 {
        let mut order = [0, 1, 2, 3];
        noise.shuffle(&mut order);
        *counts.entry(order).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 24);
    assert!(counts.values().all(|count| (9500..10_500).contains(count)), "{counts:?}");
}

/// Model files depend on these, which a separate implementation of ChaCha8 gave.
#[test]
fn seeded_choices_never_change() {
    use Purpose::*;
    let at =
        |purpose, step, block| NoiseStream::new(Isa::best(), Seed::from(42), purpose, step, block);
    assert_eq!(Seed::from(42).derive(5).to_bytes()[..4], [84, 145, 183, 246]);

    let mut order: [u8; 12] = core::array::from_fn(|i| i as u8);
    at(Split, 0, 0).shuffle(&mut order);
    assert_eq!(order, [1, 11, 6, 9, 5, 4, 7, 3, 8, 2, 0, 10]);

    let mut noise = at(Shuffle, u64::MAX, 1 << 40);
    assert_eq!(
        [(); 3].map(|()| noise.below((1 << 63) + 1)),
        [1100386691146808030, 3581860571947988075, 142647382355910947]
    );

    let purposes =
        [Split, Initialise, Shuffle, Train, Evaluate, Certify, Predict, Slack, Verify, Sample];
    assert_eq!(
        purposes.map(|purpose| at(purpose, 1, 2).below(1000)),
        [323, 897, 296, 875, 831, 978, 566, 695, 110, 772]
    );
}

/// A prior without data is drawn again from its seed, so every bit counts.
#[test]
fn scalar_normals_never_change() {
    let draws = draw(&mut noise(Isa::scalar()), 100_000, NoiseStream::normal);
    let digest =
        draws.iter().fold(0_u64, |sum, x| sum.wrapping_mul(31).wrapping_add(x.to_bits().into()));
    assert_eq!(
        (&draws[..3], digest),
        (&[0.967_053_9, -0.052_672_96, 1.072_962][..], 11_712_802_198_395_289_730)
    );
}

//! Tensors, views, kernels and noise as a caller uses them.

use certinet::math::{Addend, Generator, Kernels, MatrixView, MatrixViewMut, ShapeError, Tensor};
use certinet::{InstructionSet, Seed};
use rand_core::{Rng, SeedableRng};

fn all_kernels() -> impl Iterator<Item = Kernels> {
    InstructionSet::available().filter_map(Kernels::new)
}

pub fn normals(shape: [usize; 2], seed: u64) -> Tensor {
    let mut tensor = Tensor::zeros(shape);
    Generator::new(seed).normal(&mut tensor);
    tensor
}

/// A matrix of this shape in `tensor`, row after row or column after column.
fn laid_out(tensor: &Tensor, [rows, columns]: [usize; 2], by_columns: bool) -> MatrixView<'_> {
    let strides = if by_columns { [1, rows] } else { [columns, 1] };
    MatrixView::strided(tensor, [rows, columns], strides).unwrap()
}

#[test]
fn a_product_is_the_sum_of_its_terms_in_every_layout() {
    let shapes =
        [[1, 1, 1], [3, 5, 7], [9, 33, 130], [100, 32, 100], [4, 70, 300], [2, 3, 0], [0, 3, 2]];
    for (kernels, [m, n, k]) in
        all_kernels().flat_map(|kernels| shapes.map(|shape| (kernels, shape)))
    {
        let (a, b, bias) = (normals([m, k], 1), normals([k, n], 2), normals([m, 1], 3));
        for layout in 0..4 {
            let (a, b) = (laid_out(&a, [m, k], layout & 1 == 1), laid_out(&b, [k, n], layout > 1));
            for addend in [Addend::Zero, Addend::Output, Addend::Bias(&bias)] {
                let before = normals([m, n + 3], 4);
                let mut after = before.clone();
                let c = MatrixViewMut::strided(&mut after, [m, n], n + 3).unwrap();
                kernels.gemm(a, b, c, addend).unwrap();
                for (index, (&found, &old)) in after.iter().zip(before.iter()).enumerate() {
                    let (i, j) = (index / (n + 3), index % (n + 3));
                    let term = |at| Some(f64::from(a.get(i, at)?) * f64::from(b.get(at, j)?));
                    let start = match addend {
                        Addend::Zero if j < n => 0.0,
                        Addend::Bias(bias) if j < n => bias[i],
                        _ => old,
                    };
                    let expected = f64::from(start) + (0..k).filter_map(term).sum::<f64>();
                    let error = (f64::from(found) - expected).abs();
                    assert!(error < 1e-4, "{kernels:?}, {m}×{n}×{k}, layout {layout}, at {i}, {j}");
                }
            }
        }
    }
}

#[test]
fn a_wrong_shape_is_an_error_that_changes_nothing() {
    let (kernels, a, b) = (Kernels::best(), normals([2, 3], 1), normals([3, 4], 2));
    let (mut fits, mut wrong) = (normals([2, 4], 3), normals([4, 2], 3));
    let errors = [
        (kernels.gemm(&a, &a, &mut fits, Addend::Zero), "the right factor is 2×3, where 3×3"),
        (kernels.gemm(&a, &b, &mut wrong, Addend::Zero), "the output is 4×2, where 2×4"),
        (kernels.gemm(&a, &b, &mut fits, Addend::Bias(&[0.0])), "the bias has 1 values, where 2"),
        (kernels.transpose(&a, &mut wrong), "the output is 4×2, where 3×2"),
        (kernels.dot(&a, &b).map(drop), "has 12 values, where 6"),
        (Tensor::new([2, 2], &a).map(drop), "has 6 values, where 4"),
        (a.clone().reshape([4]).map(drop), "has 6 values, where 4"),
        (MatrixView::strided(&a, [2, 3], [4, 1]).map(drop), "has 6 values, where 7"),
        (MatrixViewMut::strided(&mut fits, [2, 4], 3).map(drop), "the rows overlap"),
    ];
    for (result, words) in errors {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(fits == normals([2, 4], 3) && wrong == normals([4, 2], 3));
    assert_eq!(MatrixView::new(&a, [usize::MAX, 2]).unwrap_err(), ShapeError::TooLarge);
    assert_eq!(Tensor::new([0, usize::MAX, 2], &[]).unwrap_err(), ShapeError::TooLarge);
}

#[test]
fn the_normal_functions_and_softmax_are_as_accurate_as_stated() {
    let points: Vec<f32> = (-1200..=1200).map(|step| step as f32 / 100.0).collect();
    let cdf = |x: f64| (libm::erfc(-x / 2_f64.sqrt()) / 2.0, 1e-6 + 1e-7 * x * x);
    let density =
        |x: f64| ((-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt(), 4e-7 + 4e-8 * x * x);
    let total: f64 = points.iter().map(|&x| f64::from(x).exp()).sum();
    let softmax = |x: f64| (x.exp() / total, 2e-6);
    for kernels in all_kernels() {
        let check = |apply: fn(Kernels, &mut [f32]), truth: &dyn Fn(f64) -> (f64, f64)| {
            let mut values = points.clone();
            apply(kernels, &mut values);
            for (&x, found) in points.iter().zip(values) {
                let (expected, tolerance) = truth(x.into());
                assert!(
                    (f64::from(found) / expected - 1.0).abs() < tolerance,
                    "{kernels:?} at {x}"
                );
            }
        };
        check(Kernels::normal_cdf, &cdf);
        check(Kernels::normal_density, &density);
        check(Kernels::softmax, &softmax);
        let mut huge = [3e38, 3e38, -3e38];
        kernels.softmax(&mut huge);
        assert_eq!(huge, [0.5, 0.5, 0.0]);
    }
}

#[test]
fn generators_pass_both_ways_through_rand_core() {
    let mut bytes = [0; 32];
    rand_chacha::ChaCha20Rng::seed_from_u64(1).fill_bytes(&mut bytes);
    let theirs = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    assert_eq!(Generator::new(theirs).next_u64(), Generator::from_seed(bytes).next_u64());

    let (mut words, mut filled) = (Generator::seed_from_u64(7), [0; 8]);
    Generator::new(Seed::from(7)).fill_bytes(&mut filled);
    assert_eq!([words.next_u32().to_le_bytes(), words.next_u32().to_le_bytes()].concat(), filled);
}

/// A seed's draws are part of the interface. The key of an address is two steps down a tree of
/// ChaCha8 blocks, which `rand_chacha` gives here.
#[test]
fn the_stream_at_an_address_never_changes() {
    let child = |key: [u8; 32], branch: u128, label: u64| {
        let (mut chacha, mut child) = (rand_chacha::ChaCha8Rng::from_seed(key), [0; 32]);
        chacha.set_stream(label);
        chacha.set_word_pos(16 * branch);
        chacha.fill_bytes(&mut child);
        child
    };
    let key = child(child([9; 32], 128, 5), 0, 6);
    for kernels in all_kernels() {
        let mut expected = rand_chacha::ChaCha8Rng::from_seed(key);
        let mut found = Generator::at([9; 32], 5, 6).kernels(kernels);
        let mut pair = [&mut expected as &mut dyn Rng, &mut found]
            .map(|rng| Vec::from_iter((0..256).map(|_| rng.next_u32())));
        pair.iter_mut().for_each(|words| words.sort_unstable());
        assert_eq!(pair[0], pair[1], "{kernels:?}");
    }
}

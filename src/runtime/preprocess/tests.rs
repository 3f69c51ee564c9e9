//! Image features against their definitions in f64, and the refusal of bad bytes and rows.

use super::image::Image;
use super::{Features, Field, Preprocess, Row};
use crate::base::bytes::Crc64;
use crate::base::error::InputError;
use core::f64::consts::PI;
use std::vec;
use std::vec::Vec;

const SIZES: [[usize; 3]; 6] =
    [[28, 28, 1], [32, 32, 3], [9, 13, 2], [3, 5, 1], [1, 1, 1], [50, 2, 1]];
const FEATURES: [Features; 3] = [Features::Raw, Features::Dct, Features::Gradients];

/// Noise with flat, dark patches.
fn picture(size: [usize; 3]) -> Vec<u8> {
    let noise =
        |index: u32| (index.wrapping_add(7).wrapping_mul(2_654_435_761).rotate_left(9) % 251) as u8;
    (0..size.iter().product::<usize>() as u32)
        .map(|i| if i % 256 > 140 { 0 } else { noise(i) })
        .collect()
}

fn apply(bytes: &[u8], row: Row<'_>) -> Result<Vec<f32>, InputError> {
    let preprocess = Preprocess::parse(bytes).unwrap();
    let mut out = vec![f32::NAN; preprocess.width()];
    preprocess.apply(row, &mut out, &mut vec![f32::NAN; preprocess.scratch_len()]).map(|()| out)
}

/// Compares with `oracle`, which gets the pixel at (y, x, channel) and the output's shape.
fn compare(
    features: Features,
    oracle: impl Fn(&dyn Fn(i64, i64, usize) -> f64, [usize; 3], [usize; 3]) -> Vec<f64>,
) {
    for size @ [height, width, channels] in SIZES {
        let (bytes, pixels) = (Image::write(size, 255.0, features), picture(size));
        let pixel = |y: i64, x: i64, channel: usize| {
            let inside = (0..height as i64).contains(&y) && (0..width as i64).contains(&x);
            if inside {
                f64::from(pixels[(y as usize * width + x as usize) * channels + channel]) / 255.0
            } else {
                0.0
            }
        };
        let expected = oracle(&pixel, size, Preprocess::parse(&bytes).unwrap().shape());
        let found = apply(&bytes, Row::Bytes(&pixels)).unwrap();
        assert_eq!(found.len(), expected.len());
        for (&found, expected) in found.iter().zip(expected) {
            assert!((f64::from(found) - expected).abs() < 2e-3, "{size:?}: {found} for {expected}");
        }
    }
}

fn grid(height: usize, width: usize) -> impl Iterator<Item = (i64, i64)> {
    (0..height as i64).flat_map(move |y| (0..width as i64).map(move |x| (y, x)))
}

#[test]
fn the_dct_is_its_double_sum() {
    let basis = |k: i64, i: i64, n: usize| {
        let norm = (if k == 0 { 1.0 } else { 2.0 } / n as f64).sqrt();
        norm * (PI * (i as f64 + 0.5) * k as f64 / n as f64).cos()
    };
    compare(Features::Dct, |pixel, [height, width, channels], [down, across, _]| {
        let coefficient = |(u, v), channel| {
            let term = |(y, x)| pixel(y, x, channel) * basis(u, y, height) * basis(v, x, width);
            grid(height, width).map(term).sum()
        };
        grid(down, across).flat_map(|at| (0..channels).map(move |c| coefficient(at, c))).collect()
    });
}

#[test]
fn gradient_features_are_their_definition() {
    let triangle = |distance: f64| (1.0 - distance.abs()).max(0.0);
    compare(Features::Gradients, |pixel, [height, width, _], [down, across, depth]| {
        let near = |cell: i64, cells: usize, at: i64, side: usize| {
            triangle((at as f64 + 0.5) * cells as f64 / side as f64 - (cell as f64 + 0.5))
        };
        let mut roots = Vec::new();
        for ((u, v), slot) in grid(down, across).flat_map(|at| (0..depth).map(move |s| (at, s))) {
            let term = |(y, x)| {
                let (mut dx, mut dy) = (0.0, 0.0);
                for (offset, weight) in [(-1, 1.0), (0, 2.0), (1, 1.0)] {
                    dx += weight
                        * (pixel(y + offset, x + 1, slot / 8) - pixel(y + offset, x - 1, slot / 8));
                    dy += weight
                        * (pixel(y + 1, x + offset, slot / 8) - pixel(y - 1, x + offset, slot / 8));
                }
                let turn =
                    (dy.atan2(dx) * 4.0 / PI - (slot % 8) as f64 + 4.0).rem_euclid(8.0) - 4.0;
                dx.hypot(dy) * triangle(turn) * near(u, down, y, height) * near(v, across, x, width)
            };
            roots.push(grid(height, width).map(term).sum::<f64>().sqrt());
        }
        let mean = roots.iter().sum::<f64>() / roots.len() as f64;
        let norm = roots.iter().map(|root| (root - mean).powi(2)).sum::<f64>().sqrt();
        roots.iter().map(|root| if norm > 0.0 { 8.0 * (root - mean) / norm } else { 0.0 }).collect()
    });
}

#[test]
fn mnist_has_392_gradient_features_with_the_same_bits_everywhere() {
    let bytes = Image::write([28, 28, 1], 255.0, Features::Gradients);
    let preprocess = Preprocess::parse(&bytes).unwrap();
    assert_eq!(preprocess.shape(), [7, 7, 8]);
    assert!(preprocess.scratch_len() * 4 < 1024);
    let mut crc = Crc64::new();
    for feature in apply(&bytes, Row::Bytes(&picture([28, 28, 1]))).unwrap() {
        crc.update(&feature.to_le_bytes());
    }
    assert_eq!(crc.finish(), 0x8A77_89E6_61CD_99CB);
}

#[test]
fn bytes_numbers_and_fields_give_the_same_bits() {
    for (size, features) in SIZES.into_iter().flat_map(|size| FEATURES.map(|f| (size, f))) {
        let (bytes, pixels) = (Image::write(size, 255.0, features), picture(size));
        let numbers: Vec<f32> = pixels.iter().map(|&pixel| pixel.into()).collect();
        let fields: Vec<_> = pixels.iter().map(|&pixel| Field::Number(pixel.into())).collect();
        let expected = apply(&bytes, Row::from(&pixels));
        assert_eq!(apply(&bytes, Row::from(&numbers)), expected);
        assert_eq!(apply(&bytes, Row::from(&fields)), expected);
    }
}

#[test]
fn bad_rows_are_named() {
    let images = FEATURES.map(|features| Image::write([2, 2, 1], 1.0, features));
    for bytes in images.iter().chain([&Preprocess::write_numbers(4)]) {
        let refusal = |row| apply(bytes, row).unwrap_err();
        assert_eq!(refusal(Row::Bytes(&[1; 5])), InputError::Length { expected: 4, found: 5 });
        assert_eq!(
            refusal(Row::Numbers(&[0.0, 0.0, f32::NAN, 0.0])),
            InputError::NotFinite { column: 2 }
        );
        assert_eq!(
            refusal(Row::Fields(&[Field::Number(1e300); 4])),
            InputError::NotFinite { column: 0 }
        );
        assert_eq!(
            refusal(Row::Fields(&[Field::Text("a"); 4])),
            InputError::NotANumber { column: 0 }
        );
    }
    for bytes in &images[1..] {
        assert_eq!(apply(bytes, Row::Numbers(&[f32::MAX; 4])), Err(InputError::Overflow));
        let preprocess = Preprocess::parse(bytes).unwrap();
        let result = preprocess.apply(Row::Bytes(&[0; 4]), &mut [0.0; 32], &mut [0.0]);
        assert_eq!(result, Err(InputError::Scratch { needed: preprocess.scratch_len() }));
    }
}

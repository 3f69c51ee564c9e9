use std::vec;
use std::vec::Vec;

use super::values;
use crate::math::kernel::{dot, multiply_row};
use crate::math::simd::Isa;

fn assert_sum(found: f32, terms: impl Iterator<Item = f64> + Clone) {
    let (sum, size) = (terms.clone().sum::<f64>(), terms.map(f64::abs).sum::<f64>());
    assert!((f64::from(found) - sum).abs() <= 1e-6 * size, "{found} is not {sum}");
}

#[test]
fn a_dot_product_of_any_length_is_the_sum() {
    for (isa, len) in Isa::under_test().flat_map(|isa| (0..150).map(move |len| (isa, len))) {
        let (a, b) = (values(len, 1), values(len, 2));
        assert_sum(dot(isa, &a, &b), a.iter().zip(&b).map(|(&a, &b)| f64::from(a) * f64::from(b)));
    }
}

#[test]
fn every_stored_form_and_shape_gives_the_sums() {
    for (units, fan_in) in (1..=9).flat_map(|units| (1..=35).map(move |len| (units, len))) {
        let bytes: Vec<_> =
            values(units * fan_in, 3).iter().map(|w| (w * 128.0) as i8 as u8).collect();
        let floats: Vec<_> = bytes.iter().map(|&byte| f32::from(byte as i8)).collect();
        let words: Vec<_> = floats.iter().map(|weight| weight.to_le_bytes()).collect();
        let row = values(fan_in, 4);
        for (isa, square) in Isa::under_test().flat_map(|isa| [(isa, false), (isa, true)]) {
            let mut outputs = [(); 3].map(|()| vec![f32::NAN; units]);
            multiply_row(isa, &floats, square, &row, &mut outputs[0]);
            multiply_row(isa, &words, square, &row, &mut outputs[1]);
            multiply_row(isa, &bytes, square, &row, &mut outputs[2]);
            let term =
                |(&w, &a): (&f32, &f32)| f64::from(if square { w * w } else { w }) * f64::from(a);
            for (&found, line) in outputs.iter().flatten().zip(floats.chunks(fan_in).cycle()) {
                assert_sum(found, line.iter().zip(&row).map(term));
            }
        }
    }
}

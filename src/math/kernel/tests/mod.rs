//! Every kernel on every token that the machine has, against f64.

mod adam;
mod math;
mod matrices;
mod narrow;
mod one_row;

use std::vec::Vec;

/// Repeatable values in [−1, 1].
fn values(length: usize, salt: u32) -> Vec<f32> {
    let mut state = salt;
    let next = move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        state as i32 as f32 / i32::MAX as f32
    };
    core::iter::repeat_with(next).take(length).collect()
}

//! Made-up sensor readings.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use std::ops::Range;

const FAULT_RATE: f64 = 0.03;

/// A CSV file with so many `readings` of each machine. A machine always gives the same ones.
///
/// A fault raises vibration and temperature, but so do the quirks of some machines. A model can
/// learn the quirks of those that it has met, and so does better on them than on new ones.
pub fn csv(machines: Range<u64>, readings: usize) -> String {
    let mut text = String::from("machine,load,temperature,vibration,status\n");
    for machine in machines {
        let mut generator = ChaCha8Rng::seed_from_u64(machine);
        let mut uniform = || f64::from(generator.next_u32()) / 2_f64.powi(32);
        let (heat, rattle) = (3.0 * normal(&mut uniform), 0.6 * normal(&mut uniform));
        for _ in 0..readings {
            let (load, is_fault) = (uniform(), uniform() < FAULT_RATE);
            let harm = f64::from(is_fault);
            let temperature = 50.0 + 20.0 * load + heat + 9.0 * harm + 2.0 * normal(&mut uniform);
            let vibration = 3.0 + load + rattle + 1.8 * harm + 0.35 * normal(&mut uniform);
            let status = if is_fault { "fault" } else { "ok" };
            text += &format!("M{machine:03},{load:.3},{temperature:.2},{vibration:.3},{status}\n");
        }
    }
    text
}

/// Close enough to a standard normal.
fn normal(uniform: &mut impl FnMut() -> f64) -> f64 {
    (0..12).map(|_| uniform()).sum::<f64>() - 6.0
}

//! Probability in plain `f64`, written apart from the library.

pub const FALSE_ALARM: f64 = 1e-9;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let word = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((word ^ (word >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    pub fn bit(&mut self, chance: f64) -> usize {
        usize::from(self.uniform() < chance)
    }
}

pub fn phi(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

/// The chance of at most 0, 1, 2… of independent events that have these chances.
pub fn at_most(chances: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut masses = vec![1.0];
    for chance in chances {
        masses.push(0.0);
        for count in (0..masses.len()).rev() {
            let one_fewer = if count > 0 { masses[count - 1] } else { 0.0 };
            masses[count] = masses[count] * (1.0 - chance) + one_fewer * chance;
        }
    }
    for count in 1..masses.len() {
        masses[count] += masses[count - 1];
    }
    masses
}

pub fn binomial_at_most(trials: u64, chance: f64) -> Vec<f64> {
    at_most((0..trials).map(|_| chance))
}

/// How many of those events may happen without raising an alarm.
pub fn plausible(chances: impl IntoIterator<Item = f64>) -> std::ops::RangeInclusive<usize> {
    let at_most = at_most(chances);
    let quantile = |level| at_most.partition_point(|&chance| chance < level);
    quantile(FALSE_ALARM / 2.0)..=quantile(1.0 - FALSE_ALARM / 2.0)
}

/// The largest p from `low` up to 1 that is `allowed`.
fn largest(mut low: f64, allowed: impl Fn(f64) -> bool) -> f64 {
    let mut high = 1.0;
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *if allowed(middle) { &mut low } else { &mut high } = middle;
    }
    low
}

pub fn kl_inverse(q: f64, budget: f64) -> f64 {
    let term = |q: f64, p: f64| if q == 0.0 { 0.0 } else { q * (q / p).ln() };
    largest(q, |p| term(q, p) + term(1.0 - q, 1.0 - p) <= budget)
}

pub fn clopper_pearson(errors: usize, rows: u64, delta: f64) -> f64 {
    largest(0.0, |p| binomial_at_most(rows, p)[errors] >= delta)
}

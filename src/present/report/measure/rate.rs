//! A measured share, with a confidence interval.

use crate::math::bound::{binomial_lower, binomial_upper};
use alloc::collections::BTreeMap;

/// The chance left out on each side of a 95 % interval.
const TAIL: f64 = 0.025;

/// How often something happened among the rows where it could.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub count: u64,
    pub rows: u64,
    /// Clopper and Pearson's 95 % interval.
    pub interval: [f64; 2],
}

impl Rate {
    /// From each row's group, if rows have one, and whether it happened. No rows give no rate.
    pub fn of(events: impl Iterator<Item = (Option<u32>, bool)>) -> Option<Self> {
        let (mut count, mut rows, mut groups) = (0, 0, BTreeMap::<u32, [f64; 2]>::new());
        for (group, happened) in events {
            (count, rows) = (count + u64::from(happened), rows + 1);
            if let Some([own_count, own_rows]) = group.map(|at| groups.entry(at).or_default()) {
                (*own_count, *own_rows) = (*own_count + f64::from(happened), *own_rows + 1.0);
            }
        }
        let share = (rows > 0).then(|| count as f64 / rows as f64)?;
        let worth = if groups.is_empty() { rows } else { effective_rows(share, rows, &groups) };
        // Dividing last keeps a whole count whole.
        let events = count as f64 * worth as f64 / rows as f64;
        let lower = binomial_lower(events.floor() as u64, worth, TAIL).ok()?;
        let upper = binomial_upper((events.ceil() as u64).min(worth), worth, TAIL).ok()?;
        Some(Self { count, rows, interval: [lower, upper] })
    }

    pub fn share(&self) -> f64 {
        self.count as f64 / self.rows as f64
    }
}

/// How many independent rows would give the variance that the groups show: Kish's effective size.
fn effective_rows(share: f64, rows: u64, groups: &BTreeMap<u32, [f64; 2]>) -> u64 {
    let (rows, count) = (rows as f64, groups.len() as f64);
    let squares: f64 = groups.values().map(|[events, size]| (events - share * size).powi(2)).sum();
    if squares == 0.0 || groups.len() == 1 {
        // Groups that all agree do not show how much their rows depend on each other.
        return groups.len() as u64;
    }
    let variance = squares / (rows * rows) * count / (count - 1.0);
    (share * (1.0 - share) / variance).clamp(1.0, rows) as u64
}

#[cfg(test)]
mod tests {
    use super::Rate;

    #[test]
    fn copies_within_a_group_do_not_narrow_the_interval() {
        let single = Rate::of((0..100).map(|row| (None, row < 20))).unwrap();
        // SciPy: binomtest(20, 100).proportion_ci()
        assert!((single.interval[0] - 0.126_656).abs() < 1e-6);
        assert!((single.interval[1] - 0.291_843).abs() < 1e-6);
        let copied = Rate::of((0..5000).map(|row| (Some(row / 50), row < 1000))).unwrap();
        for (own, single) in copied.interval.into_iter().zip(single.interval) {
            assert!((own - single).abs() < 0.01);
        }
        assert_eq!(Rate::of(core::iter::empty()), None);
    }
}

//! Tables as text, of which it is known how their rows arose.

use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Body, Method, Trainer, Warning, WarningKind};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

/// Cells, with the target last.
pub type Rows = Vec<Vec<String>>;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Above 0 and below 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) as f64 + 0.5) / 2_f64.powi(53)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    pub fn shuffle(&mut self, rows: &mut Rows) {
        (1..rows.len()).for_each(|last| rows.swap(last, self.below(last + 1)));
    }

    /// Normal numbers, and a label that has nothing to do with them and is `yes` by this chance.
    pub fn noise(&mut self, rows: usize, columns: usize, chance: f64) -> Rows {
        let row = |_| {
            let mut row: Vec<_> = (0..columns).map(|_| self.normal().to_string()).collect();
            row.push(if self.uniform() < chance { "yes" } else { "no" }.into());
            row
        };
        (0..rows).map(row).collect()
    }
}

/// The columns are `x0`, `x1` and so on, and then `y`.
pub fn text(rows: &[Vec<String>]) -> String {
    let names: String = (1..rows[0].len()).map(|column| format!("x{},", column - 1)).collect();
    rows.iter().fold(names + "y\n", |text, row| text + &row.join(",") + "\n")
}

pub fn read(rows: &[Vec<String>]) -> Dataset {
    Reader::new().read_from("rows.csv", text(rows).as_bytes()).unwrap()
}

/// Rewrites every number among the inputs, which is given with its column.
pub fn rewritten(rows: &[Vec<String>], write: impl Fn(usize, f64) -> String) -> Rows {
    let mut rows = rows.to_vec();
    for (_, inputs) in rows.iter_mut().filter_map(|row| row.split_last_mut()) {
        for (column, cell) in inputs.iter_mut().enumerate() {
            *cell = cell.parse().map_or(cell.clone(), |number| write(column, number));
        }
    }
    rows
}

/// Puts a new first column before the others.
pub fn with_column(mut rows: Rows, cell: impl Fn(usize) -> String) -> Rows {
    rows.iter_mut().enumerate().for_each(|(at, row)| row.insert(0, cell(at)));
    rows
}

/// For tests of what comes before and after training.
pub fn hasty() -> Trainer {
    Trainer::new().body(Body::new()).method(Method::Holdout).epochs(1)
}

/// The sentences of the warnings of one kind.
pub fn said(warnings: &[Warning], kind: WarningKind) -> String {
    warnings.iter().filter(|it| it.kind() == kind).map(|it| format!("{it}\n")).collect()
}

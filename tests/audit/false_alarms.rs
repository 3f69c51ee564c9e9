//! Independent rows of many kinds, about which no check should have anything to say.

use crate::tables::{Dice, Rows, hasty, read};
use certinet::BatchEngine;
use certinet::WarningKind::{ContradictedBound, CopiedRows, FarInputs, SortedRows, TimeSeries};
use certinet::audit::{Certifier, Contradiction};

const RUNS: u64 = 600;

/// Makes a cell from a normal number.
type Column = fn(f64, &mut Dice) -> String;

const FINE: &[Column] = &[
    |z, _| z.to_string(),
    |z, _| format!("{:.1}", 50.0 + 10.0 * z),
    |z, _| format!("{:.2}", (2.0 * z).exp()),
    |z, dice| format!("{:.3}", z / dice.uniform()),
    |z, _| if z < 0.8 { "0".into() } else { format!("{:.2}", 100.0 * z) },
    |z, dice| if dice.uniform() < 0.3 { String::new() } else { format!("{z:.2}") },
    |z, dice| {
        format!("2024-{:02}-{:02}", (6.5 + 2.0 * z).clamp(1.0, 12.0) as u8, 1 + dice.below(28))
    },
];

const COARSE: &[Column] = &[
    |z, _| format!("{:.0}", z + 5.0),
    |z, _| u8::from(z > 0.0).to_string(),
    |z, _| u8::from(z > 1.3).to_string(),
    |z, _| ["low", "middle", "high"][usize::from(z > -0.5) + usize::from(z > 0.5)].into(),
    |z, _| format!("{:.0}", z.exp()),
    |z, _| char::from(b'a' + (4.0 * z.abs()).min(25.0) as u8).into(),
];

/// Every column and the target share a hidden cause, as in real tables.
struct Population {
    columns: Vec<Column>,
    correlation: f64,
    /// The hidden cause above which a row is of the rarer class. Without one, the target is a number.
    threshold: Option<f64>,
}

impl Population {
    fn new(dice: &mut Dice) -> Self {
        let kinds =
            [FINE.to_vec(), COARSE.to_vec(), [FINE, COARSE].concat()][dice.below(3)].clone();
        let count = [1, 2, 3, 5, 8, 12, 20][dice.below(7)];
        // One column always varies, so that there is something to learn from.
        let others = (1..count).map(|_| kinds[dice.below(kinds.len())]);
        Self {
            columns: others.chain([kinds[0]]).collect(),
            correlation: [0.0, 0.5, 0.9][dice.below(3)],
            threshold: [Some(0.0), Some(0.0), Some(1.0), None][dice.below(4)],
        }
    }

    /// Half of the files are then sorted, which does no harm.
    fn draw(&self, rows: usize, dice: &mut Dice) -> Rows {
        let row = |_| {
            let (cause, own) = (dice.normal(), (1.0 - self.correlation.powi(2)).sqrt());
            let cell =
                |column: &Column| column(self.correlation * cause + own * dice.normal(), dice);
            let mut row: Vec<_> = self.columns.iter().map(cell).collect();
            let target = cause + 0.5 * dice.normal();
            row.push(self.threshold.map_or(format!("{target:.1}"), |at| (target > at).to_string()));
            row
        };
        let mut rows: Rows = (0..rows).map(row).collect();
        if let Some(&column) = [0, self.columns.len()].get(dice.below(4)) {
            let number = |row: &[String]| row[column].parse().unwrap_or(0.0_f64);
            rows.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a[column].cmp(&b[column])));
        }
        rows
    }
}

/// Trains, predicts and certifies again, and returns what any of them refused or warned of.
fn alarms(seed: u64) -> Result<Vec<String>, certinet::Error> {
    let dice = &mut Dice::new(seed);
    let population = Population::new(dice);
    let [old, new] = [(); 2].map(|()| {
        let rows = [100, 200, 500, 1000, 2500][dice.below(5)];
        read(&population.draw(rows, dice))
    });
    let trainer = match population.threshold {
        Some(_) => hasty(),
        None => hasty().regress(true).coverage(0.8).tau(1.0).drop_rate(0.1).draws(2),
    };
    let trained = trainer.train(&old)?;
    let (predictor, mut engine) =
        (trained.certificate.predictor(), BatchEngine::new(&trained.model, seed));
    let contradiction = Contradiction::find(&engine.predict(&new, predictor)?, predictor, &new)?;
    let certified = Certifier::new().certify(&trained.model, &new)?;
    let warnings =
        [trained.typed_warnings, engine.typed_warnings(), certified.typed_warnings].concat();
    let kinds = [CopiedRows, SortedRows, TimeSeries, FarInputs, ContradictedBound];
    let warnings = warnings.into_iter().chain(contradiction.map(|it| it.warning()));
    Ok(warnings.filter(|it| kinds.contains(&it.kind())).map(|it| it.to_string()).collect())
}

#[test]
fn fewer_than_one_run_in_a_hundred_gets_a_warning_or_a_refusal() {
    let runs = (0..RUNS).map(|seed| (seed, alarms(seed).unwrap_or_else(|it| vec![it.to_string()])));
    let alarmed: Vec<_> = runs.filter(|(_, alarms)| !alarms.is_empty()).collect();
    println!("{} of {RUNS} runs: {alarmed:#?}", alarmed.len());
    assert!(100 * alarmed.len() < RUNS as usize);
}

//! Rows that are not independent: copies, stamps on a sorted file, and time series.

use crate::tables::{Dice, Rows, hasty, read, rewritten, said, with_column};
use certinet::WarningKind::{CopiedRows, SortedRows, TimeSeries};
use certinet::audit::{Certifier, Inspection, Verifier};
use certinet::data::Copies;
use certinet::data::io::Reader;
use certinet::{Trainer, Warning};

fn warnings(trainer: Trainer, rows: &Rows) -> Vec<Warning> {
    trainer.train(&read(rows)).unwrap().typed_warnings
}

/// Each row of the class `yes` so many more times.
fn oversampled(rows: &Rows, more: usize) -> Rows {
    let rare = rows.iter().filter(|row| row.last().unwrap() == "yes");
    rows.iter().chain(rare.flat_map(|row| vec![row; more])).cloned().collect()
}

#[test]
fn copies_behind_an_id_are_refused_dropped_or_kept() {
    let dice = &mut Dice::new(1);
    let mut rows = vec![dice.noise(300, 20, 0.5); 10].concat();
    dice.shuffle(&mut rows);
    let data = read(&with_column(rows, |row| row.to_string()));
    let refusal = hasty().train(&data).unwrap_err().to_string();
    assert!(refusal.contains("2700 of 3000 rows are exact copies"), "{refusal}");
    assert!(hasty().train_uncertified(&data).is_ok());

    for (copies, counted, warning) in
        [(Copies::Drop, 150, "left out"), (Copies::Keep, 1500, "false")]
    {
        let trained = hasty().prior_fraction(0.5).copies(copies).train(&data).unwrap();
        assert_eq!(trained.certificate.rows(), counted);
        let found = Verifier::new(1).retrain(true).verify(&trained.model, &data).unwrap();
        assert!(found.stands(), "{found:#?}");
        assert_eq!(said(&found.typed_warnings, CopiedRows).matches(warning).count(), 1);
    }
}

#[test]
fn an_oversampled_class_is_refused_in_training_and_in_new_rows() {
    let dice = &mut Dice::new(2);
    for (columns, chance, more) in [(2, 0.05, 9), (10, 0.1, 1), (10, 0.004, 30)] {
        let [old, new] = [(); 2].map(|()| dice.noise(1000, columns, chance));
        let refusal = hasty().train(&read(&oversampled(&old, more))).unwrap_err().to_string();
        assert!(refusal.contains("chance does not explain"), "{refusal}");

        let model = hasty().classes(["no", "yes"]).train(&read(&old)).unwrap().model;
        let new = read(&oversampled(&new, more));
        assert!(Certifier::new().certify(&model, &new).is_err());
        let certified = Certifier::new().copies(Copies::Drop).certify(&model, &new).unwrap();
        assert_eq!(certified.certificate.rows(), 1000);
        assert!(Verifier::new(1).verify(&certified.model, &new).unwrap().stands());
    }
}

#[test]
fn a_few_copies_get_a_warning_and_those_within_a_group_nothing() {
    let rows = Dice::new(3).noise(4000, 5, 0.5);
    let with =
        |copies| said(&warnings(hasty(), &[&rows[..], &rows[..copies]].concat()), CopiedRows);
    assert!(with(100).contains("100 of 4100 rows") && with(10).is_empty());

    let groups: Vec<_> = (0..1000).map(|row| row % 200).collect();
    let data = read(&vec![rows[..200].to_vec(); 5].concat()).with_groups(&groups).unwrap();
    assert_eq!(said(&hasty().train(&data).unwrap().typed_warnings, CopiedRows), "");
}

#[test]
fn a_coarse_table_loses_no_row() {
    for columns in [1, 3, 8] {
        let rows = rewritten(&Dice::new(4).noise(5000, columns, 0.3), |_, x| format!("{x:.0}"));
        let trained = hasty().prior_fraction(0.5).copies(Copies::Drop).train(&read(&rows)).unwrap();
        assert_eq!(trained.certificate.rows(), 2500);
        assert_eq!(said(&trained.typed_warnings, CopiedRows), "");
    }
}

/// Two columns that say the same make equal rows look far less likely than they are.
#[test]
fn a_column_that_follows_from_another_makes_no_copies() {
    let dice = &mut Dice::new(8);
    for sites in [1, 2] {
        let row = |_| {
            let share = dice.below(1001) as f64 / 1000.0;
            let cells =
                [share, 1.0 - share, dice.below(sites) as f64, f64::from(dice.uniform() < share)];
            cells.map(|cell| format!("{cell:.3}")).into()
        };
        assert_eq!(said(&warnings(hasty(), &(0..2400).map(row).collect()), CopiedRows), "");
    }
}

#[test]
fn a_column_that_gives_the_order_away_is_named() {
    let mut rows = Dice::new(5).noise(600, 3, 0.5);
    rows.sort_by(|a, b| a[3].cmp(&b[3]));
    assert_eq!(said(&warnings(hasty(), &rows), SortedRows), "");
    let stamps: [fn(usize) -> String; 3] = [
        |row| format!("2024-01-01 {:02}:{:02}:00", row / 60, row % 60),
        |row| format!("{}", 1.7e9 + (row * row) as f64 * 0.37),
        |row| format!("{}", 99.5 - (row / 4) as f64),
    ];
    for stamp in stamps {
        let warning = said(&warnings(hasty(), &with_column(rows.clone(), stamp)), SortedRows);
        assert!(warning.contains("\"x0\"") && warning.contains("`ignore`"), "{warning}");
    }
}

fn drifting(rows: usize, dice: &mut Dice) -> Rows {
    let (mut rows, mut level) = (dice.noise(rows, 3, 0.5), 0.0);
    for row in &mut rows {
        level = 0.95 * level + dice.normal();
        row[1] = format!("{level:.2}");
    }
    rows
}

#[test]
fn a_time_series_is_named_unless_it_is_grouped() {
    let rows = drifting(2000, &mut Dice::new(6));
    let warning = said(&warnings(hasty(), &rows), TimeSeries);
    assert!(warning.contains("\"x1\"") && warning.contains("`group`"), "{warning}");
    let days: Vec<_> = (0..2000).map(|row| row / 100).collect();
    let trained = hasty().train(&read(&rows).with_groups(&days).unwrap()).unwrap();
    assert_eq!(said(&trained.typed_warnings, TimeSeries), "");
}

#[test]
fn warnings_travel_with_the_model_and_the_name_of_its_file_does_not() {
    let dice = &mut Dice::new(7);
    let mut rows = drifting(2000, dice);
    rows[5][3] = "yes.".into();
    let [trained, same] = ["private/rows.csv", "other.csv"].map(|name| {
        let data = Reader::new().read_from(name, crate::tables::text(&rows).as_bytes());
        hasty().classes(["no", "yes", "yes."]).train(&data.unwrap()).unwrap()
    });
    assert!(trained.warnings.concat().contains("private/rows.csv, line 7"));
    assert!(trained.model.as_bytes() == same.model.as_bytes());

    let stored = Inspection::of(&trained.model).unwrap().warnings;
    assert!(stored.iter().map(Warning::kind).eq(trained.typed_warnings.iter().map(Warning::kind)));
    let found = Verifier::new(1).verify(&trained.model, &read(&rows)).unwrap();
    assert_eq!(found.typed_warnings, stored);
    assert!(trained.warnings.concat().contains("second attempt: to keep the best"));

    let certified = Certifier::new().certify(&trained.model, &read(&drifting(2000, dice))).unwrap();
    let series = said(&Inspection::of(&certified.model).unwrap().warnings, TimeSeries);
    let earlier = series.lines().map(|line| line.starts_with("in the training data: "));
    assert!(earlier.eq([false, true]), "{series}");
}

//! Training rows among those that are said to be new.

use crate::tables::{Dice, Rows, hasty, read, rewritten};
use certinet::Model;
use certinet::audit::Certifier;

fn trained_on(rows: &Rows) -> Model {
    hasty().train(&read(rows)).unwrap().model
}

#[track_caller]
fn assert_refused(model: &Model, rows: &[Vec<String>], cause: &str) {
    let refusal = Certifier::new().certify(model, &read(rows)).unwrap_err().to_string();
    assert!(refusal.contains(cause), "{refusal}");
}

#[test]
fn rows_are_known_after_saving_rounding_shuffling_and_relabelling() {
    let dice = &mut Dice::new(1);
    for columns in [2, 5, 20, 200] {
        let mut rows = dice.noise(500, columns, 0.5);
        let model = trained_on(&rows);
        dice.shuffle(&mut rows);
        assert_refused(&model, &rewritten(&rows, |_, x| format!("{x:.14e}")), "the very rows");
        assert_refused(&model, &rewritten(&rows, |_, x| (x as f32).to_string()), "train");
        for decimals in [4, 2] {
            assert_refused(&model, &rewritten(&rows, |_, x| format!("{x:.decimals$}")), "overlaps");
        }
        rows.iter_mut().for_each(|row| row[columns] = ["no", "yes"][dice.below(2)].into());
        assert_refused(&model, &rows, "500 rows match");
        Certifier::new().certify(&model, &read(&dice.noise(500, columns, 0.5))).unwrap();
    }
}

#[test]
fn a_few_rows_are_known_in_a_large_file() {
    let dice = &mut Dice::new(2);
    let (old, new) = (dice.noise(2000, 10, 0.5), dice.noise(10_000, 10, 0.5));
    let model = trained_on(&old);
    assert_refused(&model, &[&new[..], &old[..10]].concat(), "10 rows match");
    let rounded = rewritten(&[&old[..30], &new[..]].concat(), |_, x| format!("{x:.3}"));
    assert_refused(&model, &rounded, "(the first is rows.csv, line 2,");
}

/// The common class has so few possible rows that it matches by chance all the time.
#[test]
fn a_rare_class_is_known_among_chance_matches() {
    let dice = &mut Dice::new(3);
    let mut draw = |rows, chance| dice.noise(rows, 6, chance);
    let mut common = || rewritten(&draw(4000, 0.0), |_, x| format!("{:.0}", x.abs()));
    let (old, new) = (common(), common());
    let (old_rare, new_rare) = (draw(60, 1.0), draw(60, 1.0));
    let model = trained_on(&[old, old_rare.clone()].concat());
    assert_refused(&model, &[new.clone(), old_rare].concat(), "overlaps");
    Certifier::new().certify(&model, &read(&[new, new_rare].concat())).unwrap();
}

#[test]
fn a_grown_log_is_known_even_if_every_row_has_twins() {
    let rows = rewritten(&Dice::new(4).noise(5000, 2, 0.5), |_, x| format!("{x:.0}"));
    let model = trained_on(&rows[..300].to_vec());
    assert_refused(&model, &rows, "300 rows match");
    Certifier::new().certify(&model, &read(&rows[300..])).unwrap();
}

#[test]
fn the_model_holds_no_row_and_its_export_does_not_grow() {
    let rows = Dice::new(5).noise(4000, 3, 0.5);
    let [few, many] = [&rows[..100].to_vec(), &rows].map(trained_on);
    let stored: std::collections::BTreeSet<&[u8]> = many.as_bytes().windows(8).collect();
    let is_stored = |cell: &&String| {
        stored.contains(&cell.parse::<f64>().unwrap().to_le_bytes()[..])
            || cell.len() >= 12 && stored.contains(&cell.as_bytes()[4..12])
    };
    // Monitoring keeps five quantiles of each column.
    assert!(rows.iter().flat_map(|row| &row[..3]).filter(is_stored).count() <= 3 * 5);
    assert!(many.as_bytes().len() < few.as_bytes().len() + 9 * 4000);
    // More rows get a few more features.
    assert!(many.export().as_bytes().len() < few.export().as_bytes().len() + 1000);
}

use super::{fit_on_all, generated, labels, table};
use crate::base::error::{InputError, Result};
use crate::base::warning::{Warning, sentences};
use crate::data::{Dataset, EncodingOptions, checks};
use crate::runtime::preprocess::{Outcome, Preprocess};
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

#[track_caller]
fn assert_says(result: Result<Vec<Warning>>, start: &str, cause: &str) {
    let said = result.map_or_else(
        |error| format!("error: {error}"),
        |all| format!("warning: {}", sentences(&all).join("; ")),
    );
    assert!(said.starts_with(start) && said.contains(cause), "{said}");
}

/// A hundred rows in which `x` comes from `cell`.
fn column(name: &str, cell: impl Fn(usize) -> String) -> Dataset {
    generated(&format!("{name},other,y"), 100, |row| format!("{},{row}.5,{}", cell(row), row % 2))
}

#[test]
fn clean_data_draw_no_remark() {
    let data = column("colour", |row| ["red", "blue", ""][row % 3].into());
    assert_eq!(checks::training(&data, &EncodingOptions::default()).unwrap(), []);
}

#[test]
fn faults_in_columns_are_placed() {
    let check = |data| checks::training(&data, &EncodingOptions::default());
    let stray = column("x", |row| if row == 41 { "twelve".into() } else { (row % 3).to_string() });
    assert_says(check(stray), "error: row 42, column \"x\"", "\"twelve\" is not a number");
    let censored = column("x", |row| if row % 3 == 0 { "<0.1".into() } else { row.to_string() });
    assert_says(check(censored), "error: row 1,", "\"<0.1\" is not a number");
    let units = column("x", |row| format!("{row}.5{}", ["", " kg"][row % 2]));
    assert_says(check(units), "error: row 2,", "\"1.5 kg\" is not a number");
    let date = column("x", |row| format!("2023-02-{}", if row == 6 { 30 } else { 11 }));
    assert_says(check(date), "error: row 7,", "is not a date");
    assert_says(
        check(column("x", |row| ["2", "4", "more"][row % 3].into())),
        "warning",
        "read as text",
    );
    let ambiguous = column("x", |row| format!("{}/2/2024", row % 9 + 1));
    let encoding = fit_on_all(&ambiguous, &EncodingOptions::default());
    let skipped =
        checks::skipped_columns(&ambiguous, &Preprocess::parse(&encoding.preprocess).unwrap());
    assert_says(Ok(skipped), "warning", "day or the month");
}

#[test]
fn signs_of_dependent_rows_are_warned_of_until_groups_are_given() {
    let numbered = column("machine_id", |row| (row % 10).to_string());
    let coded = column("unit", |row| format!("M{}", row % 25));
    let graded =
        column("grade", |row| format!("{}{}", ["A", "B", "C", "D", "E"][row % 5], row / 5 % 5));
    assert_eq!(checks::training(&graded, &EncodingOptions::default()).unwrap(), []);
    for (data, cause) in [(numbered, "share 10"), (coded, "share 25")] {
        assert_says(checks::training(&data, &EncodingOptions::default()), "warning", cause);
        let grouped = data.with_groups(&(0..100).map(|row| row / 2).collect::<Vec<_>>()).unwrap();
        assert_eq!(checks::training(&grouped, &EncodingOptions::default()).unwrap(), []);
    }
}

#[test]
fn faults_in_targets_are_refused() {
    let regress = EncodingOptions { regress: true, ..EncodingOptions::default() };
    let positive = |list| EncodingOptions { positive: labels(list), ..EncodingOptions::default() };
    let classes = EncodingOptions { classes: labels(&["a", "c"]), ..EncodingOptions::default() };
    let two = table(["x,y", "1,a", "2,b"]);
    let cases = [
        (table(["x,y", "1,a", "2,A"]), EncodingOptions::default(), "one class only"),
        (
            table(["x,y", "1,a", "2,?", "3,b"]),
            EncodingOptions::default(),
            "row 2, column \"y\": the target is missing",
        ),
        (
            generated("x,y", 500, |row| format!("1,{}.5", row % 30)),
            EncodingOptions::default(),
            "`regress`",
        ),
        (
            generated("x,y", 50, |row| format!("1,name{row}")),
            EncodingOptions::default(),
            "`target`",
        ),
        (table(["x,y", "1,3", "2,3"]), regress.clone(), "always 3"),
        (table(["x,y", "1,3", "2,high"]), regress, "row 2, column \"y\": \"high\" is not a number"),
        (two.clone(), positive(&["c"]), "no row has the label \"c\"; there are \"a\", \"b\""),
        (two.clone(), positive(&["a", "b"]), "every label"),
        (two.clone(), positive(&["a", "A"]), "twice"),
        (two, classes, "no row has the label \"c\""),
    ];
    for (data, options, cause) in cases {
        assert_says(checks::training(&data, &options), "error", cause);
    }
}

#[test]
fn a_label_with_a_stray_full_stop_is_warned_of() {
    let label = |row: usize| if row == 0 { "OK." } else { ["ok", "fault"][row % 2] };
    let data = generated("x,y", 50, |row| format!("{row}.5,{}", label(row)));
    let cause = "row 1, column \"y\": the label \"OK.\" is not read as \"ok\"";
    assert_says(checks::training(&data, &EncodingOptions::default()), "warning", cause);
}

#[test]
fn labels_that_the_model_never_saw_are_reported() {
    let train = table(["x,y", "1,low", "2,high"]);
    for options in [
        EncodingOptions { positive: labels(&["high"]), ..EncodingOptions::default() },
        EncodingOptions::default(),
    ] {
        let encoding = fit_on_all(&train, &options);
        let outcome = Outcome::parse(&encoding.outcome).unwrap();
        assert_eq!(checks::test_targets(&train, &outcome).unwrap(), []);
        let dotted = table(["x,y", "1,high.", "2,low."]);
        assert_says(
            checks::test_targets(&dotted, &outcome),
            "error: row 1,",
            "never saw the label \"high.\"",
        );
    }
    let encoding = fit_on_all(&train, &EncodingOptions::default());
    let outcome = Outcome::parse(&encoding.outcome).unwrap();
    let more = generated("x,y", 20, |row| format!("1,{}", ["mid", "high", "low"][row.min(2)]));
    assert_says(checks::test_targets(&more, &outcome), "warning", "\"mid\", so 1 rows");
    assert!(checks::missed_classes(&more, &outcome).unwrap().to_string().contains("\"mid\""));
    assert!(
        checks::rare_class(&more, &outcome)
            .unwrap()
            .to_string()
            .contains("\"high\" has only 5.0 %")
    );
    assert_eq!(
        (checks::missed_classes(&train, &outcome), checks::rare_class(&train, &outcome)),
        (None, None)
    );
}

#[test]
fn a_refused_row_is_explained_with_its_text_made_harmless() {
    let error = table(["x,y", "\u{1B}[2J,a"]).explain(0, InputError::NotANumber { column: 0 });
    assert_eq!(error.to_string(), "row 1, column \"x\": \"\\u{1b}[2J\" is not a number");
}

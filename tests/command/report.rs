//! The report's figures, against plain counting of what `predict` prints.

use crate::support::{Folder, THOROUGH, number, prices, table, targets};
use serde_json::{Value, json};

/// Writes the report on `model`, and returns its JSON and its page.
fn report(folder: &Folder, arguments: &str) -> (Value, String) {
    let object = folder.run(&format!("report model {arguments} -o page.html --json")).json();
    (object, String::from_utf8(folder.read("page.html")).unwrap().replace('\u{a0}', " "))
}

fn trained(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("data.csv", table(1200, 1));
    folder.write("new.csv", table(500, 2));
    folder.run(&format!("train data.csv -o model {THOROUGH} {flags}")).text();
    folder
}

/// The chance of at most `count` events in so many rows.
fn binomial_tail(count: u64, rows: u64, chance: f64) -> f64 {
    let ln_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
    let term = |k: u64| {
        let ways = ln_factorial(rows) - ln_factorial(k) - ln_factorial(rows - k);
        (ways + k as f64 * chance.ln() + (rows - k) as f64 * (1.0 - chance).ln()).exp()
    };
    (0..=count).map(term).sum()
}

#[track_caller]
fn assert_rate(rate: &Value, events: impl Iterator<Item = bool>) {
    let (count, rows) = events.fold((0, 0), |(count, rows), it| (count + u64::from(it), rows + 1));
    assert_eq!((&rate["count"], &rate["rows"]), (&json!(count), &json!(rows)));
    let above = (count < rows).then(|| binomial_tail(count, rows, number(&rate["upper"])));
    let below = (count > 0).then(|| 1.0 - binomial_tail(count - 1, rows, number(&rate["lower"])));
    assert!(above.into_iter().chain(below).all(|tail| (tail - 0.025).abs() < 1e-6), "{rate}");
}

#[track_caller]
fn assert_in_order(page: &str, phrases: &[&str]) {
    phrases.iter().fold(page, |rest, phrase| {
        rest.split_once(phrase).unwrap_or_else(|| panic!("{phrase:?} is missing or early")).1
    });
}

#[test]
fn a_threshold_s_rates_curve_baseline_and_subgroups_agree_with_counting() {
    let folder = trained("--positive fault --max-miss 0.1");
    let (object, page) = report(&folder, "new.csv --subgroups colour");
    let (found, new) = (&object["measured"], table(500, 2));
    let predicted = folder.run("predict model new.csv --json").json();
    let rows: Vec<_> = (predicted["predictions"].as_array().unwrap().iter())
        .zip(new.lines().skip(1))
        .map(|(own, line)| {
            let odds = number(&own["probabilities"]["1"]) / number(&own["probabilities"]["0"]);
            (line.ends_with("fault"), own["prediction"] == "1", odds, line)
        })
        .collect();
    let (rates, all) = (&found["classes"][0], || rows.iter());
    assert_rate(&rates["recall"], all().filter(|row| row.0).map(|row| row.1));
    assert_rate(&rates["specificity"], all().filter(|row| !row.0).map(|row| !row.1));
    assert_rate(&rates["precision"], all().filter(|row| row.1).map(|row| row.0));
    assert_rate(&rates["negative_predictive_value"], all().filter(|row| !row.1).map(|row| !row.0));
    let faults_prevail = all().filter(|row| row.0).count() > 250;
    assert_rate(&found["baseline"]["error"], all().map(|row| row.0 != faults_prevail));

    let pairs = all().filter(|row| row.0).flat_map(|a| all().filter(|b| !b.0).map(move |b| (a, b)));
    let wins: Vec<_> =
        pairs.map(|(a, b)| f64::from(a.2 > b.2) + f64::from(a.2 == b.2) / 2.0).collect();
    let area = wins.iter().sum::<f64>() / wins.len() as f64;
    assert!((number(&rates["roc_area"]) - area).abs() < 1e-4);

    assert_eq!(found["subgroups"].as_array().unwrap().len(), 3);
    for subgroup in found["subgroups"].as_array().unwrap() {
        let own = || all().filter(|row| row.3.contains(subgroup["subgroup"].as_str().unwrap()));
        assert_rate(&subgroup["error"], own().map(|row| row.0 != row.1));
        let sensitivity = &subgroup["classes"][0]["recall"];
        assert_rate(sensitivity, own().filter(|row| row.0).map(|row| row.1));
    }

    // The outcome is whether the load exceeds the size, so a fresh one flips about a third.
    let [size, load, colour] = [0, 1, 2].map(|at| number(&found["importance"][at]["effect"]));
    assert!((0.25..0.4).contains(&size) && (0.25..0.4).contains(&load) && colour < 0.06);

    let claim =
        "With 95 % confidence, this model misses at most 10.00 % of new rows that are “fault”";
    let measured = ["Measured, not guaranteed", "Sensitivity", "ROC curve", "the chosen threshold"];
    assert_in_order(&page, &[&[claim, "Warnings", "Assumptions"][..], &measured].concat());
}

#[test]
fn rows_without_an_answer_count_apart() {
    let folder = trained("--max-error 0.03");
    let (object, page) = report(&folder, "new.csv");
    let (predicted, new) = (folder.run("predict model new.csv"), table(500, 2));
    let rows: Vec<_> = predicted.rows().into_iter().map(|row| row[0]).zip(targets(&new)).collect();
    assert_rate(&object["measured"]["abstained"], rows.iter().map(|row| row.0.is_empty()));
    let answered = rows.iter().filter(|row| !row.0.is_empty());
    assert_rate(&object["measured"]["error"], answered.map(|row| row.0 != row.1));
    assert_in_order(
        &page,
        &["that it answers, and answers at least", "no answer", "chosen threshold"],
    );
}

#[test]
fn a_contradiction_comes_before_the_claim_and_stored_warnings_after_it() {
    let folder = Folder::new();
    let rows = table(600, 1);
    let mut sorted: Vec<_> = rows.lines().collect();
    sorted[1..].sort_by_key(|line| line.ends_with("ok"));
    folder.write("data.csv", sorted.join("\n") + "\n" + &sorted[1..20].join("\n"));
    let run =
        folder.run(&format!("train data.csv -o model {THOROUGH} --copies keep --json")).json();
    let stored: String = run["warnings"][0].as_str().unwrap().chars().take(8).collect();
    let swapped = table(300, 2).replace("fault", "?").replace(",ok", ",fault").replace('?', "ok");
    folder.write("changed.csv", swapped);
    let (object, page) = report(&folder, "changed.csv");
    assert_eq!(object["typed_warnings"][0]["kind"], "contradicted-bound");
    assert_in_order(
        &page,
        &["contradict the certificate", "What is guaranteed", "Warnings", &stored, "Assumptions"],
    );
}

#[test]
fn groups_and_subgroups_are_taken_where_the_file_has_them() {
    let folder = Folder::new();
    let in_groups = |rows: String, copies: usize| -> String {
        let line = |(at, line): (usize, &str)| match at {
            0 => format!("pump,{line}\n"),
            _ => format!("{at},{line}\n").repeat(copies),
        };
        rows.lines().enumerate().map(line).collect()
    };
    folder.write("data.csv", in_groups(table(400, 1), 1));
    folder.train("data.csv --group pump --subgroups colour --predictor mean-weights");
    folder.write("once.csv", table(200, 2));
    folder.write("often.csv", in_groups(table(200, 2), 10));
    let [once, often] =
        ["once.csv", "often.csv"].map(|file| report(&folder, file).0["measured"].take());
    assert_eq!(often["error"]["rows"], 2000);
    for end in ["lower", "upper"] {
        assert!((number(&once["error"][end]) - number(&often["error"][end])).abs() < 0.01);
    }
    assert_eq!(once["subgroups"].as_array().unwrap().len(), 3);
    folder.run("report model once.csv --subgroups site -o page.html").assert_refused("site");
}

#[test]
fn a_number_s_misses_agree_with_the_score() {
    let folder = Folder::new();
    folder.write("prices.csv", prices(600, 1));
    folder.write("new.csv", prices(300, 2));
    folder.train("prices.csv --regress");
    let (object, page) = report(&folder, "new.csv");
    let missed = number(&object["measured"]["uncovered"]["count"]) / 300.0;
    assert!((missed + number(&object["test_coverage"]) - 1.0).abs() < 1e-12);
    assert_in_order(&page, &["cover at least 95 %", "always the mean", "Which columns matter"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_page_identifies_its_files_and_its_command_verifies_them() {
    let folder = Folder::with_model();
    let name = "-a model; touch hit";
    std::fs::copy(folder.path("model"), folder.path(name)).unwrap();
    let object = folder.shell(&format!("certinet report './{name}' -o page.html --json")).json();
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    let digest = folder.shell("sha256sum model").text()[..64].to_owned();
    assert_eq!(object["sha256"], digest);
    let inspected = folder.run("inspect model --json").json();
    let fingerprint = inspected["training"]["fingerprint"].as_str().unwrap();
    assert_in_order(&page, &[&digest, fingerprint, env!("CARGO_PKG_VERSION"), "Signature"]);
    let command = page.split_once("<pre>").unwrap().1.split_once("</pre>").unwrap().0;
    let verified = folder.shell(&command.replace("DATA", "data.csv"));
    assert!(verified.text().ends_with("The certificate stands.\n"));
    assert!(!folder.path("hit").exists());
}

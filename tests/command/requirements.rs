//! Requirements, `assess` and `monitor`, from the flags to the predictions.

use crate::support::{Folder, THOROUGH, number, prices, table, targets};
use serde_json::Value;

/// `size,load,colour,outcome` with more rows, and `new.csv` beside it.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("data.csv", table(1200, 1));
    folder.write("new.csv", table(1000, 2));
    folder
}

/// The certificate of `model`, once it has been made and verified on `rows`.
#[track_caller]
fn certify(folder: &Folder, command: &str, rows: &str) -> Value {
    let flags = if command.starts_with("train") { THOROUGH } else { "" };
    if command.starts_with("certify") {
        folder.write("old", folder.read("model"));
    }
    let certificate =
        folder.run(&format!("{command} {flags} -o model --json")).json()["certificate"].take();
    assert_eq!(folder.run(&format!("verify model {rows} --json")).json()["stands"], true);
    certificate
}

/// The table with a score `p` that is its load less its size, squashed into [0, 1], and 1 − p.
fn scored(rows: usize, seed: u64) -> String {
    let table = table(rows, seed);
    let line = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let p = 0.5 + 0.5 * (cells[1].parse::<f64>().unwrap() - cells[0].parse::<f64>().unwrap());
        format!("{p:.5},{:.5},{},{line}\n", 1.0 - p, if p < 0.5 { "ok" } else { "fault" })
    };
    "p_fault,p_ok,guess,size,load,colour,outcome\n".to_owned()
        + &table.lines().skip(1).map(line).collect::<String>()
}

#[test]
fn a_threshold_is_what_predict_and_an_export_apply() {
    let folder = folder();
    let certificate =
        certify(&folder, "train data.csv --positive fault --max-miss 0.02", "data.csv");
    assert_eq!([&certificate["claim"], &certificate["method"]], ["miss", "holdout"]);
    assert_eq!(certificate["companion"]["claim"], "false-alarm");
    assert_eq!(number(&certificate["bound"]), 0.02);

    let (printed, threshold) =
        (folder.run("predict model new.csv"), number(&certificate["threshold"]));
    let scores = printed.rows().into_iter().map(|row| (row[0], row[5].parse::<f64>().unwrap()));
    assert!(scores.clone().all(|(class, score)| (class == "1") == (score >= threshold)));
    assert!(scores.clone().any(|(class, score)| class == "1" && score < 0.0));
    folder.run("export model -o device").text();
    assert_eq!(folder.run("predict device new.csv").text(), printed.text());
}

#[test]
fn abstentions_are_empty_and_sets_have_a_column() {
    let (folder, new) = (folder(), table(1000, 2));
    let certificate = certify(&folder, "train data.csv --max-error 0.03", "data.csv");
    let printed = folder.run("predict model new.csv");
    let unanswered = printed.rows().iter().filter(|row| row[0].is_empty()).count() as f64 / 1000.0;
    assert!(0.0 < unanswered && unanswered < number(&certificate["companion"]["bound"]));

    let certificate = certify(&folder, "certify old new.csv --coverage 0.99", "new.csv");
    let printed = folder.run("predict model new.csv");
    let sets: Vec<_> = printed.rows().into_iter().map(|row| row[5]).collect();
    assert!(sets.contains(&"fault|ok") && sets.contains(&"ok"));
    let lacking =
        sets.iter().zip(targets(&new)).filter(|(set, label)| !set.contains(label)).count();
    assert_eq!(lacking as f64 / 1000.0, number(&certificate["empirical_error"]));
}

#[test]
fn subgroups_are_no_inputs_and_carry_over_to_new_rows() {
    let folder = folder();
    for (command, rows) in
        [("train data.csv --subgroups colour", "data.csv"), ("certify old new.csv", "new.csv")]
    {
        let certificate = certify(&folder, command, rows);
        let each = certificate["per_subgroup"].as_array().unwrap();
        assert!(
            each.iter().map(|one| one["subgroup"].as_str().unwrap()).eq(["blue", "green", "red"])
        );
    }
    assert_eq!(folder.run("inspect model --json").json()["inputs"], 2);
}

#[test]
fn what_the_counts_cannot_prove_ends_with_1_before_training() {
    let folder = Folder::new();
    // Training for so long would never end.
    let ended =
        folder.run("train data.csv --positive fault --max-miss 0.001 --epochs 100000000 -o model");
    assert_eq!((ended.status, folder.names()), (Some(1), vec!["data.csv".to_owned()]));
    assert!(
        ended.stderr.contains("--max-miss 0.001 cannot be proved: it takes at least 3005"),
        "{ended:?}"
    );
}

#[test]
fn requirements_that_make_no_sense_name_their_flags() {
    let folder = Folder::new();
    for (flags, cause) in [
        (
            "--max-miss 0.1",
            "--max-miss must know which rows are positive; name their label with --positive",
        ),
        ("--positive ok --max-miss 0.1 --min-precision 0.9", "--max-miss and --min-precision"),
        ("--max-error 2", "--max-error is a share"),
        ("--max-error -0.1", "--max-error is a share"),
        ("--max-error 0.1 --method pac-bayes", "--method must be holdout"),
        ("--max-error 0.1 --per-class", "--per-class"),
        ("--coverage 0.9 --predictor vote", "--coverage needs scores"),
        ("--max-error 0.1 --regress --target size", "--max-error is for classes"),
    ] {
        folder.run(&format!("train data.csv {flags} -o model")).assert_refused(cause);
    }
}

#[test]
fn every_kind_of_output_is_assessed_and_applied() {
    let folder = Folder::new();
    folder.write("scores.csv", scored(1000, 1));
    let error = |flags| {
        certify(&folder, &format!("assess scores.csv {flags}"), "scores.csv")["empirical_error"]
            .take()
    };
    let by_score = error("--score p_fault --positive fault");
    assert!((0.01..0.1).contains(&number(&by_score)));
    assert_eq!(
        [error("--score p_fault,p_ok"), error("--prediction guess")],
        [by_score.clone(), by_score]
    );

    let certificate = certify(
        &folder,
        "assess scores.csv --score 1 --positive fault --max-miss 0.02",
        "scores.csv",
    );
    assert_eq!(certificate["trained_elsewhere"], true);
    let threshold = number(&certificate["threshold"]);
    folder.write("few.csv", format!("p_fault\n{threshold}\n{}\n", threshold.next_down()));
    assert!(folder.run("predict model few.csv").rows().iter().map(|row| row[0]).eq(["1", "0"]));
    for subcommand in
        ["inspect model", "report model scores.csv -o page.html", "monitor model scores.csv"]
    {
        folder.run(subcommand).text();
    }

    folder.write("prices.csv", prices(400, 1));
    let certificate =
        certify(&folder, "assess prices.csv --prediction area --regress", "prices.csv");
    folder.write("few.csv", "area\n0\n");
    let width = number(&certificate["half_width"]);
    assert_eq!(
        folder.run("predict model few.csv").rows(),
        [["0.0", "", &format!("{}", -width), &format!("{width}")]]
    );
}

#[test]
fn outputs_that_could_be_misread_are_refused() {
    let folder = Folder::new();
    folder.write("scores.csv", scored(200, 1));
    folder.write("odds.csv", "odds,y\n0.5,0\n-2,0\n3,1\n");
    for (arguments, cause) in [
        ("scores.csv --score p_fault", "with --positive; there are \"fault\", \"ok\""),
        ("scores.csv --score size,load", "list them in order with --classes"),
        ("scores.csv --score chance --positive fault", "no column is named \"chance\""),
        ("scores.csv --score guess --positive fault", "is not a number"),
        ("scores.csv --score outcome", "with --target"),
        ("odds.csv --score odds", "odds.csv, line 3: the score is no probability"),
        ("odds.csv --score odds --positive 1 --threshold 0 --max-miss 0.5", "takes no --threshold"),
    ] {
        folder.run(&format!("assess {arguments} -o model")).assert_refused(cause);
    }
}

#[test]
fn monitor_names_the_row_of_its_alarm_and_the_column_that_drifted() {
    let folder = folder();
    certify(&folder, "train data.csv", "data.csv");
    let calm = folder.run("monitor model new.csv --json").json();
    assert_eq!((&calm["contradicted"], &calm["drift"]), (&false.into(), &Value::Array(Vec::new())));

    let wrong = table(300, 3).replace("fault", "ok");
    folder.write("log.csv", table(500, 2) + wrong.split_once('\n').unwrap().1);
    let ended = folder.run("monitor model log.csv --json");
    let row = number(&ended.stdout.parse::<Value>().unwrap()["alarm"]["row"]);
    assert!(ended.status == Some(1) && (500.0..600.0).contains(&row), "{ended:?}");
    assert!(ended.stderr.contains(&format!("log.csv, line {}:", row + 1.0)), "{ended:?}");

    let unlabelled = table(500, 2).replace("blue", "violet").replace(",outcome", ",note");
    folder.write("log.csv", unlabelled);
    let found = folder.run("monitor model log.csv --json").json();
    assert!(found["contradicted"].is_null());
    assert!(found["drift"].as_array().unwrap().iter().map(|drift| &drift["column"]).eq(["colour"]));
}

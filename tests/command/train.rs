//! `certinet train` and `certinet demo`

use crate::support::{Ended, Folder, QUICK, number, table};
use serde_json::json;

#[test]
fn the_page_tells_the_whole_story_and_rounds_bounds_up() {
    let folder = Folder::new();
    folder.write("test.csv", table(100, 2));
    let run = folder.train("data.csv --test test.csv");
    let ended = folder.run(&format!("train data.csv --test test.csv -o model {QUICK}"));
    let page = ended.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let up =
        |name: &str| format!("{:.2} %", (number(&run["certificate"][name]) * 1e4).ceil() / 100.0);
    for part in [
        "400 rows; the target \"outcome\" has 2 classes",
        "colour 3 categories",
        "auto recipe",
        "With probability at least 95 %, the Gibbs predictor",
        &format!("wrong on at most {} of new rows", up("bound")),
        "training error",
        "complexity",
        "Monte Carlo",
        &format!("any vote {}", up("vote_bound")),
        "Error by class",
        &format!("Test set of 100 rows error {:.2} %", 100.0 * number(&run["test_error"])),
        "Saved model",
    ] {
        assert!(page.contains(part), "{part:?} is not in {}", ended.stdout);
    }
    let parts: f64 = run["breakdown"].as_object().unwrap().values().map(number).sum();
    assert!((parts - number(&run["certificate"]["bound"])).abs() < 1e-12);
}

#[test]
fn flags_reach_the_certificate() {
    let folder = Folder::new();
    for (flags, expected) in [
        ("", json!({ "delta": 0.05, "method": "pac-bayes", "predictor": "gibbs", "draws": 5 })),
        ("--delta 0.01 --tries 2", json!({ "delta": 0.01, "tries": 2 })),
        ("--prior-fraction 0.25", json!({ "rows": 300 })),
        ("--recipe paper --samples 1", json!({ "inequality": "catoni" })),
        ("--inequality catoni", json!({ "inequality": "catoni" })),
        ("--predictor vote", json!({ "predictor": "vote", "vote_size": 5 })),
        ("--predictor average", json!({ "method": "holdout", "predictor": "average", "draws": 5 })),
        ("--method holdout", json!({ "inequality": "binomial" })),
        ("--drop-rate 0.2", json!({ "method": "holdout" })),
        ("--per-class", json!({ "claim": "class-error", "classes": 2 })),
        ("--group size", json!({ "grouped": true })),
    ] {
        let certificate = &folder.train(&format!("data.csv {flags}"))["certificate"];
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&certificate[name], value, "{name} under {flags}");
        }
    }
}

#[test]
fn every_training_flag_changes_the_model() {
    let folder = Folder::new();
    let mut models = std::collections::HashMap::new();
    for flags in [
        "",
        "--seed 1",
        "--ignore colour",
        "--positive ok",
        "--classes ok,fault",
        "--activation tanh",
        "--output-activation tanh",
        "--weights laplace",
        "--weights fixed",
        "--weights dropconnect --drop-rate 0.3",
        "--weights gaussian-noise --drop-rate 0.3",
        "--drop-rate 0.3",
        "--drop-rate 0.4",
        "--recipe paper",
        "--recipe paper --learn-std",
        "--objective elbo",
        "--objective optim-lambda",
        "--objective fix-lambda --lambda 50",
        "--objective fix-lambda --lambda 60",
        "--sampling flipout",
        "--samples 3",
        "--learning-rate 0.0123",
        "--batch 37",
        "--estimator reinforce",
        "--estimator reinforce-shared",
        "--estimator monte-carlo --output-activation probit",
        "--estimator partial-aggregate --output-activation probit",
        "--activation sign --estimator conditional-sign-paper",
        "--activation sign --estimator conditional-sign-baseline",
        "--activation sign --estimator conditional-sign-summed",
    ] {
        folder.train(&format!("data.csv {flags}"));
        assert_eq!(models.insert(folder.read("model"), flags), None, "is the same as {flags}");
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let folder = Folder::new();
    let seed = &folder.train("data.csv --seed random --threads 1")["seed"];
    let first = folder.read("model");
    folder.train(&format!("data.csv --seed {seed} --threads 3"));
    assert_eq!(folder.read("model"), first);
}

#[test]
fn a_back_end_can_be_forced() {
    let folder = Folder::new();
    assert_eq!(folder.train("data.csv --instruction-set scalar")["instruction_set"], "scalar");
    let mut command = folder.command(&format!("train data.csv -o model --json {QUICK}"));
    let run = Ended::of(command.env("CERTINET_INSTRUCTION_SET", "portable")).json();
    assert_eq!(run["instruction_set"], "portable");
}

#[test]
fn negative_labels_and_decimal_marks_can_be_given() {
    let folder = Folder::new();
    folder.write("signs.csv", table(200, 1).replace("fault", "-1").replace("ok", "1"));
    assert!(folder.train("signs.csv --classes -1,1")["class_errors"]["-1"].is_number());
    assert!(folder.train("signs.csv --positive -1")["class_errors"]["0"].is_number());

    let rows = (0..200).map(|row| format!("1,{:03};{}\n", row * 7 % 90, row % 2));
    folder.write("marks.csv", "x;y\n".to_owned() + &rows.collect::<String>());
    folder.run("train marks.csv -o model").assert_refused("--decimal");
    folder.train("marks.csv --decimal comma");
    folder.write("points.csv", "x\n1.0500\n");
    folder.write("commas.csv", "x;y\n1,050;\n");
    assert_eq!(
        folder.run("predict model commas.csv --decimal comma").text(),
        folder.run("predict model points.csv").text()
    );
}

#[test]
fn warnings_go_to_standard_error_and_into_the_json() {
    let folder = Folder::new();
    folder.write("few.csv", table(12, 1));
    let ended = folder.run(&format!("train few.csv -o model --json {QUICK}"));
    let warnings = ended.json()["warnings"].as_array().unwrap().clone();
    let lines: String =
        warnings.iter().map(|w| format!("warning: {}\n", w.as_str().unwrap())).collect();
    assert!(lines.contains("no better than"));
    assert_eq!(ended.stderr, lines);
}

#[test]
fn the_demo_s_bound_holds_on_fresh_images() {
    let folder = Folder::new();
    let run = folder.run("demo --json").json();
    let (error, bound) = (number(&run["test_error"]), number(&run["certificate"]["bound"]));
    assert!(0.0 < error && error < bound && bound < 0.15, "{error} and {bound}");
    assert_eq!(folder.names(), ["data.csv"]);
}

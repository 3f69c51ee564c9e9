//! What a result must own up to, where it would otherwise look better than it is.

use crate::onnx::{NAMES, rule};
use crate::support::{Ended, Folder, QUICK, prices, samples, table};

#[track_caller]
fn assert_warns(ended: &Ended, words: &str) {
    assert!(ended.status == Some(0) && ended.stderr.contains(words), "{ended:#?}");
}

#[test]
fn verify_lists_what_the_model_leaves_out_or_reads_as_missing() {
    let folder = Folder::new();
    let rows = table(400, 1);
    folder.write("twice.csv", format!("{rows}{}", rows.split_once('\n').unwrap().1));
    for (file, flags, caveat) in [
        ("data.csv", "--skip-lines 300-401", r#"skips are no data: "300-401""#),
        ("data.csv", "--missing 0.5,0.25", r#"as missing mean that: "0.5", "0.25""#),
        ("twice.csv", "--copies drop", "the 400 rows which it leaves out"),
    ] {
        folder.train(&format!("{file} {flags}"));
        let found = folder.run(&format!("verify model {file} --json")).json();
        let mut unchecked = found["unchecked"].as_array().unwrap().iter();
        assert!(unchecked.any(|line| line.as_str().unwrap().contains(caveat)), "{found}");
    }
}

#[test]
fn verify_accepts_the_same_table_in_other_letter_case() {
    let folder = Folder::with_model();
    folder.write("upper.csv", table(400, 1).replace("red", "RED").replace("ok", "Ok"));
    assert_eq!(folder.run("verify model upper.csv --retrain --json").json()["stands"], true);
}

#[test]
fn an_adapted_model_says_how_to_check_it_and_what_that_leaves() {
    let folder = Folder::new();
    for (name, seed) in [("old.csv", 1), ("new.csv", 2), ("test.csv", 3)] {
        folder.write(name, prices(400, seed));
    }
    folder.train("old.csv --regress");
    folder.run("train new.csv --prior model --test test.csv --epochs 2 -o adapted").text();
    assert!(folder.run("verify adapted new.csv").text().contains("--prior checks that"));
    let with_prior = folder.run("verify adapted new.csv --prior model");
    assert!(with_prior.text().contains("which was adapted never saw them"));
    let limited = folder.run("train new.csv --prior model --max-weights 9 -o small");
    limited.assert_refused("--max-weights does not go with --prior");
}

#[test]
fn a_useless_certificate_is_called_so() {
    let folder = Folder::new();
    let assess = |flags: &str| folder.run(&format!("assess data.csv {flags} -o model"));
    let threshold = |score| assess(&format!("--score {score} --positive fault --max-miss 10%"));
    assert_warns(&threshold("size"), "no better than flagging rows at random");
    assert!(!threshold("load").stderr.contains("no better"));
    assert_warns(&assess("--score size --positive fault"), "no better than always guessing");
    assess("--prediction load").assert_refused("give scores as --score");
}

#[test]
fn a_network_without_column_names_says_that_order_matters() {
    let folder = Folder::new();
    folder.write("net.onnx", rule(0.0));
    folder.write("numbers.csv", table(400, 1).replace("colour,", "").replace("red,", ""));
    let rows = String::from_utf8(folder.read("numbers.csv")).unwrap();
    folder.write("numbers.csv", rows.replace("green,", "").replace("blue,", ""));
    for (flags, warns) in [("--classes ok,fault", true), (NAMES, false)] {
        folder.run(&format!("import net.onnx {flags} -o imported")).text();
        let certified = folder.run("certify imported numbers.csv -o model");
        assert!(certified.text().contains("Certificate"));
        let others =
            ["predict", "monitor"].map(|verb| folder.run(&format!("{verb} model numbers.csv")));
        for ended in [certified].into_iter().chain(others) {
            assert_eq!(ended.stderr.contains("by position"), warns, "{ended:#?}");
        }
    }
}

#[test]
fn monitor_says_which_rows_test_nothing() {
    let folder = Folder::with_model();
    assert_warns(&folder.run("monitor model data.csv"), "rows that the model was trained on");
    let rows = table(100, 2);
    let mut lines: Vec<_> = rows.lines().collect();
    lines[3] = "0.5,0.5,red,";
    folder.write("log.csv", lines.join("\n"));
    let watched = folder.run("monitor model log.csv");
    assert_warns(&watched, "line 4 has no target, so 97 labelled rows are not tested");
    assert!(watched.text().contains("The first 2 rows do not"));

    folder.write("bare.csv", rows.replace("fault", "").replace("ok", ""));
    assert!(folder.run("monitor model bare.csv --drop-unlabelled").text().contains("Drift in 100"));
}

#[test]
fn training_names_the_other_labels_and_the_channels() {
    let folder = Folder::new();
    folder.write("data.csv", table(400, 1).replacen("fault", "F", 9));
    let trained = folder.run(&format!("train data.csv --positive fault {QUICK} -o model"));
    assert!(trained.text().contains(r#"class 0 is the rest: "F", "ok""#), "{trained:#?}");

    folder.write("samples.csv", samples(1));
    let train = |flags| {
        folder
            .run(&format!("train samples.csv --window 8 --recording take {flags} {QUICK} -o model"))
    };
    assert_warns(&train(""), r#""person" changes only between recordings"#);
    assert!(train("--group person").text().contains("channels: level\n"));
}

#[test]
fn lines_are_skipped_in_the_training_file_alone() {
    let folder = Folder::new();
    folder.write("new.csv", table(200, 2));
    let flags = "--skip-lines 100-150 --test new.csv";
    let trained = folder.run(&format!("train data.csv {flags} {QUICK} -o model"));
    assert!(trained.text().contains("Test set of 200 rows"));
}

#[test]
fn predict_says_that_it_leaves_out_a_line_of_totals() {
    let folder = Folder::with_model();
    folder.write("rows.csv", "colour,size,load\nred,1,0\nred,0,1\nblue,1,1\nTotal,2,2\n");
    let predicted = folder.run("predict model rows.csv");
    assert_warns(&predicted, "line 5 holds totals");
    assert_eq!(predicted.rows().len(), 3);
}

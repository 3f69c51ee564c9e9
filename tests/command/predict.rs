//! `certinet predict`

use crate::support::{Folder, THOROUGH, images, number, prices, table, targets};

fn error(rows: &[Vec<&str>], truth: &[impl AsRef<str>]) -> f64 {
    assert_eq!(rows.len(), truth.len());
    let wrong = rows.iter().zip(truth).filter(|(row, truth)| row[0] != truth.as_ref());
    wrong.count() as f64 / rows.len() as f64
}

#[test]
fn its_error_is_the_test_error_of_training() {
    // More rows than one chunk.
    let (folder, test) = (Folder::new(), table(5000, 2));
    folder.write("test.csv", &test);
    for flags in
        ["", "--seed 3", "--predictor vote", "--recipe dropout", "--predictor mean-weights"]
    {
        let run = folder.train(&format!("data.csv --test test.csv {flags}"));
        let ended = folder.run("predict model test.csv");
        assert_eq!(error(&ended.rows(), &targets(&test)), run["test_error"], "{flags}");
        assert_eq!(ended.stderr, "");
    }
}

#[test]
fn so_it_is_for_a_folder_of_images_made_binary() {
    let folder = Folder::new();
    folder.write_images("digits");
    let run = folder.train("digits --positive 0,2");
    let labels = &images(200, 2)[1][8..];
    let truth: Vec<_> = labels.iter().map(|&label| if label == 1 { "0" } else { "1" }).collect();
    for data in ["digits/t10k-images-idx3-ubyte", "digits"] {
        let ended = folder.run(&format!("predict model {data}"));
        assert_eq!(error(&ended.rows(), &truth), run["test_error"]);
    }
}

#[test]
fn columns_are_matched_by_name() {
    let folder = Folder::with_model();
    let shuffle = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        format!("{};extra;{};{}\r\n", cells[2], cells[1], cells[0]).replace('.', ",")
    };
    folder
        .write("other.csv", table(400, 1).lines().map(shuffle).collect::<String>().to_uppercase());
    assert_eq!(
        folder.run("predict model other.csv").text(),
        folder.run("predict model data.csv").text()
    );
}

#[test]
fn a_category_that_training_never_saw_is_predicted_with_a_warning() {
    let folder = Folder::with_model();
    let respelt = table(400, 1).replace("green", "verde");
    folder.write("respelt.csv", &respelt);
    let ended = folder.run("predict model respelt.csv");
    assert_eq!(ended.rows().len(), 400);
    let count = respelt.matches("verde").count();
    let warning =
        format!("no category for \"verde\"; rows read as unknown in this column: {count}\n");
    assert!(ended.stderr.contains(&warning), "{}", ended.stderr);
    let json = folder.run("predict model respelt.csv --json").json();
    assert!(json["warnings"][0].as_str().unwrap().ends_with(warning.trim_end()));
}

#[test]
fn a_no_break_space_does_not_make_a_new_category() {
    let folder = Folder::new();
    folder.write("data.csv", table(400, 1).replace("green", "dark green"));
    folder.write("pasted.csv", table(400, 1).replace("green", "dark\u{a0}green"));
    folder.train("data.csv");
    assert_eq!(
        folder.run("predict model pasted.csv").text(),
        folder.run("predict model data.csv").text()
    );
}

#[test]
fn no_row_is_dropped_or_moved() {
    let folder = Folder::new();
    folder.run(&format!("train data.csv -o model {THOROUGH}")).text();
    let is_fault = |row: usize| row % 7 < 3;
    let line = |row| match row % 1000 {
        999 => ",,\n",
        _ if is_fault(row) => "0.0,1.0,purple\n",
        _ => "1.0,0.0,\n",
    };
    folder.write(
        "new.csv",
        "size,load,colour\n".to_owned() + &(0..9001).map(line).collect::<String>(),
    );
    let ended = folder.run("predict model new.csv --predictor mean-weights");
    let rows = ended.rows();
    assert_eq!(rows.len(), 9001);
    for (row, cells) in rows.iter().enumerate().filter(|(row, _)| row % 1000 != 999) {
        assert_eq!(cells[0] == "fault", is_fault(row), "row {row}");
    }
    folder.write("none.csv", "size,load,colour\n");
    assert_eq!(folder.run("predict model none.csv").text().lines().count(), 1);
    assert_eq!(
        folder.run("predict model none.csv --json").json()["predictions"],
        serde_json::json!([])
    );
}

#[test]
fn noise_follows_the_seed_and_not_the_threads() {
    let folder = Folder::with_model();
    let predict = |flags| folder.run(&format!("predict model data.csv {flags}")).text().to_owned();
    assert_eq!(predict("--threads 1"), predict("--threads 3"));
    assert_ne!(predict("--seed 1"), predict("--seed 0"));
    assert_ne!(predict("--seed random"), predict("--seed random"));
}

#[test]
fn it_says_what_covers_another_predictor() {
    let folder = Folder::new();
    let certificate = &folder.train("data.csv")["certificate"];
    let vote = folder.run("predict model data.csv --predictor vote --draws 3 --json").json();
    assert_eq!((&vote["bound"], number(&vote["draws"])), (&certificate["vote_bound"], 3.0));
    assert_eq!(vote["warnings"], serde_json::json!([]));

    let mean = folder.run("predict model data.csv --predictor mean-weights --json");
    assert!(mean.stderr.starts_with("warning: the certificate does not cover"));
    assert!(mean.json()["bound"].is_null() && mean.json()["warnings"][0].is_string());
}

#[test]
fn intervals_are_in_the_target_s_units_and_only_for_the_certified_predictor() {
    let (folder, test) = (Folder::new(), prices(500, 2));
    folder.write("prices.csv", prices(600, 1));
    folder.write("test.csv", &test);
    let train = "train prices.csv --regress --coverage 0.9 --test test.csv --epochs 100 --draws 10";
    let run = folder.run(&format!("{train} -o model --json")).json();
    let (ended, mut covered, mut squares) = (folder.run("predict model test.csv"), 0.0, 0.0);
    for (row, target) in ended.rows().iter().zip(targets(&test)) {
        let [mean, lower, upper, target] =
            [row[0], row[2], row[3], target].map(|x| x.parse::<f64>().unwrap());
        covered += f64::from((lower..=upper).contains(&target));
        squares += (mean - target).powi(2);
    }
    assert_eq!(covered / 500.0, run["test_coverage"]);
    let rmse = (squares / 500.0).sqrt();
    assert!((rmse - number(&run["test_rmse"])).abs() < 1e-6 && rmse < 100.0, "{rmse}");

    let other = folder.run("predict model test.csv --predictor mean-weights");
    assert!(other.stderr.contains("does not cover") && other.rows()[0][2..] == ["", ""]);
    folder.run("predict model test.csv --predictor vote").assert_refused("a vote needs classes");
}

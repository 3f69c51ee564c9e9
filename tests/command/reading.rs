//! What a model remembers of how its file was read, and the doubts that flags settle.

use crate::support::{Folder, number};
use serde_json::Value;

/// A folder whose `d.csv` has this header, and 400 rows that `row` makes from well-mixed numbers.
fn folder_of(header: &str, row: impl Fn(u64) -> String) -> Folder {
    let mixed = |row: u64| (row + 1).wrapping_pow(3).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
    let rows: String = (0..400).map(|at| row(mixed(at)) + "\n").collect();
    let folder = Folder::new();
    folder.write("d.csv", format!("{header}\n{rows}"));
    folder
}

/// What training prints, with its warnings, on one line.
#[track_caller]
fn said(folder: &Folder, arguments: &str) -> String {
    let ended = folder.run(&format!("train {arguments} -o model --epochs 2 --layers 4"));
    let all = format!("{} {}", ended.text(), ended.stderr);
    all.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(folder: &Folder, arguments: &str, phrases: &[&str]) {
    let said = said(folder, arguments);
    assert!(phrases.iter().all(|phrase| said.contains(phrase)), "{phrases:?}: {said}");
}

fn predictions(folder: &Folder, file: &str) -> String {
    folder.run(&format!("predict model {file} --predictor mean-weights")).text().into()
}

fn classes(folder: &Folder) -> Value {
    folder.run("inspect model --json").json()["classes"].clone()
}

#[test]
fn merged_labels_are_named_and_can_be_kept_apart() {
    for labels in [["G", "g", "h"], ["2.1", "2.10", "3.4"]] {
        let folder = folder_of("x,y", |n| format!("{n}.5,{}", labels[n as usize % 3]));
        let merged = format!("{:?}, {:?}", labels[0], labels[1]);
        assert_says(&folder, "d.csv", &["has 2 classes", &merged, "--exact-text"]);
        assert!(!said(&folder, "d.csv --exact-text").contains("merged"));
        let mut found: Vec<String> = serde_json::from_value(classes(&folder)).unwrap();
        found.sort();
        assert_eq!(found, labels);
        folder.run("verify model d.csv").text();
    }
}

#[test]
fn merged_categories_are_named_and_can_be_kept_apart() {
    for kinds in [["MW", "mW", "kW"], ["None", "", "Brick"]] {
        let folder =
            folder_of("kind,x,y", |n| format!("{},{n}.10,{}.10", kinds[n as usize % 3], n % 977));
        let merged = format!("{:?}, {:?}", kinds[0], kinds[1]);
        assert_says(&folder, "d.csv --regress", &[&merged, "--exact-text"]);
        said(&folder, "d.csv --regress --exact-text");
        folder.write("new.csv", format!("kind,x\n{},1\n{},1\n", kinds[0], kinds[1]));
        let predicted = predictions(&folder, "new.csv");
        assert_ne!(predicted.lines().nth(1), predicted.lines().nth(2));
        folder.run("verify model d.csv").text();
    }
}

#[test]
fn long_codes_and_listed_marks_are_classes_as_written() {
    let codes = ["90071992547409921", "90071992547409922"];
    for (labels, flags) in [(codes, ""), (["NA", "EU"], "--classes NA,EU")] {
        let folder = folder_of("x,y", |n| format!("{n}.5,{}", labels[n as usize % 2]));
        said(&folder, &format!("d.csv {flags}"));
        assert_eq!(classes(&folder), Value::from(labels.to_vec()));
        folder.run("verify model d.csv").text();
    }
    let folder = folder_of("x,y", |n| format!("{n}.5,9007199254{:08}", n));
    assert_says(&folder, "d.csv --regress --test d.csv", &["is a number"]);
}

#[test]
fn a_declared_missing_value_is_an_empty_cell_in_every_command() {
    let row = |mark: &'static str| {
        move |n: u64| {
            format!(
                "{},{n}.5,{}",
                if n.is_multiple_of(20) { mark.into() } else { format!("2{}.{}", n % 9, n % 7) },
                n % 2
            )
        }
    };
    let (folder, blank) = (folder_of("t,x,y", row("-9999")), folder_of("t,x,y", row("")));
    assert_says(&folder, "d.csv", &["--missing -9999"]);
    assert_eq!(
        folder.train("d.csv --missing -9999")["certificate"],
        blank.train("d.csv")["certificate"]
    );
    folder.run("verify model d.csv").text();
    folder.run("export model -o model2").text();
    std::fs::rename(folder.path("model2"), folder.path("model")).unwrap();
    assert_eq!(predictions(&folder, "d.csv"), predictions(&blank, "d.csv"));
}

#[test]
fn the_decimal_mark_is_remembered() {
    let folder = folder_of("v\tk\ty", |n| format!("{}.{:03}\t{n}\t{}", 1 + n % 4, n % 1000, n % 2));
    said(&folder, "d.csv --decimal comma");
    folder.write("same.tsv", "v\tk\n1.378\t5\n");
    folder.write("plain.csv", "v,k\n1378,5\n");
    folder.write("own.tsv", "v\tk\n1378.0\t5.000\n");
    assert_eq!(predictions(&folder, "same.tsv"), predictions(&folder, "plain.csv"));
    assert_eq!(predictions(&folder, "own.tsv"), predictions(&folder, "plain.csv"));
}

#[test]
fn skipped_lines_concern_one_file_and_unlabelled_rows_all() {
    let row = |n: u64| format!("{n}.5,{}", ["a", "b", "a", "b", "NA"][n as usize % 5]);
    let folder = folder_of("x,y\n1,2,3", row);
    folder.run("train d.csv -o model").assert_refused("--skip-lines 2");
    folder.run("train d.csv -o model --skip-lines 2").assert_refused("--drop-unlabelled");
    assert_says(
        &folder,
        "d.csv --skip-lines 2 --drop-unlabelled",
        &["without a target are left out"],
    );
    folder.run("verify model d.csv").text();

    let rows: String = (0..100).map(|n| row(n * 7919 + 20_000_000) + "\n").collect();
    folder.write("new.csv", format!("x,y\n{rows}"));
    assert_eq!(folder.run("predict model new.csv").rows().len(), 100);
    let certified = folder.run("certify model new.csv -o model2 --json").json();
    assert_eq!(number(&certified["certificate"]["rows"]), 80.0);
    folder.run("verify model2 new.csv").text();
}

#[test]
fn dates_and_times_are_read_in_the_order_that_the_rows_show() {
    let parts = |n: u64| (1 + n % 12, 1 + n / 12 % 28, n / 400 % 24, n % 59);
    let row = |n| {
        let (m, d, h, s) = parts(n);
        format!(
            "23/{m:02}/{d:02},{d:02}/{m:02}/23,2023{m:02}{d:02}:{h:02}{s:02},{h}:00,2023{m:02}{d:02},{}",
            n % 2
        )
    };
    let folder = folder_of("a,b,c,hour,e,y", row);
    let said = said(&folder, "d.csv --column e=date");
    assert!(
        said.contains("a date, year first b date, day first c date hour time of day e date"),
        "{said}"
    );
    assert!(!said.contains("--group"), "{said}");
    let iso = "2023-03-18,2023-03-18,2023-03-18 10:05,10:00,2023-03-18";
    folder.write(
        "new.csv",
        format!("a,b,c,hour,e\n23/03/18,18/03/23,20230318:1005,10:00,20230318\n{iso}\n"),
    );
    let predicted = predictions(&folder, "new.csv");
    assert_eq!(predicted.lines().nth(1), predicted.lines().nth(2));

    let folder = folder_of("a,x,y", |n| {
        format!("{}/03/{},{n}.5,{}", 13 + n % 3 * 5, 14 + n / 3 % 3 * 5, n % 2)
    });
    assert_says(&folder, "d.csv", &["--column NAME=date:"]);
    assert_says(&folder, "d.csv --column a=date:%y/%m/%d", &["a date, year first"]);
    folder.run("train d.csv -o model --column a=date:%Y%m").assert_refused("line 2, column \"a\"");
    folder.run("train d.csv -o model --column a=date:%Q").assert_refused("no date format");
}

#[test]
fn a_swept_setting_is_a_number_or_can_be_declared_one() {
    let folder = Folder::new();
    let swept = |step: usize| {
        let rows = (0..401)
            .map(|row| row * 173 % 401)
            .map(|at| format!("{},{}.5,{}\n", 800 + step * at, at % 13, at % 4));
        format!("rpm,x,y\n{}", rows.collect::<String>())
    };
    folder.write("d.csv", swept(5));
    assert_says(&folder, "d.csv", &["rpm number"]);
    folder.write("d.csv", swept(1));
    assert_says(&folder, "d.csv", &["rpm skipped", "--column NAME=number"]);
    assert_says(
        &folder,
        "d.csv --column rpm=number --column x=category",
        &["rpm number x 13 categories"],
    );
    folder.run("verify model d.csv").text();
}

/// As one-hot rows of `f32`, these 2 MB would take 500 MB.
#[cfg(target_os = "linux")]
#[test]
fn many_categories_take_little_memory() {
    let cell = |row: u64, column: u64| {
        (row * 25 + column + 1).wrapping_pow(3).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56
    };
    let row = |row| {
        (0..25).map(|column| format!("{:x}z,", cell(row, column))).collect::<String>()
            + ["a\n", "b\n"][cell(row, 0) as usize % 2]
    };
    let folder = Folder::new();
    folder.write("d.csv", (0..20_000).map(row).collect::<String>());
    let train = "certinet train d.csv -o model --threads 1 --epochs 1 --draws 1 --layers 2";
    let ended = folder.shell(&format!("ulimit -d 110000; export MALLOC_ARENA_MAX=1; {train}"));
    assert!(ended.text().contains("256 categories"), "{ended:?}");
}

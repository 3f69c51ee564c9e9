//! The subcommands `verify`, `certify`, `inspect` and `report`.

use crate::changed_rows::{levels, with_level};
use crate::readings::csv;
use crate::support::{repair_checksum, tensor, uniform};
use crate::tables::text;
use serde_json::Value;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// A folder with sensor readings as `old.csv`, and those of other machines as `new.csv`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("old.csv", csv(0..40, 20));
        desk.write("new.csv", csv(40..70, 20));
        desk
    }

    /// The same, with a `model` that these arguments train.
    fn with_model(arguments: &str) -> Self {
        let desk = Self::new();
        desk.train(arguments);
        desk
    }

    fn train(&self, arguments: &str) {
        self.run(0, &format!("train {arguments} -o model --epochs 5 --draws 5 --layers 6"));
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output and standard error, of a run that must end with `status`.
    #[track_caller]
    fn run(&self, status: i32, arguments: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_certinet"));
        let ended = command.current_dir(&self.0).args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] = [ended.stdout, ended.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(ended.status.code(), Some(status), "{arguments}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn json(&self, status: i32, arguments: &str) -> Value {
        self.run(status, &format!("{arguments} --json")).0.parse().unwrap()
    }

    #[track_caller]
    fn report(&self, arguments: &str) -> String {
        self.run(0, &format!("report {arguments} -o page.html"));
        String::from_utf8(self.read("page.html")).unwrap()
    }
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[test]
fn verify_needs_no_flags_for_the_columns() {
    let desk = Desk::new();
    desk.write("bare.csv", csv(0..40, 20).split_once('\n').unwrap().1);
    desk.write("commas.csv", csv(0..40, 20).replace(',', ";").replace('.', ","));
    for (data, flags) in [
        ("old.csv", "--group machine --per-class --ignore load"),
        ("old.csv", "--target temperature --regress --group 1 --coverage 0.6"),
        ("bare.csv", "--target 2 --regress --ignore 3,1"),
        ("bare.csv", "--group 1 --positive fault --prior-fraction 0"),
        ("commas.csv", "--decimal comma --ignore temperature,machine"),
    ] {
        desk.train(&format!("{data} {flags}"));
        let found = desk.json(0, &format!("verify model {data} --retrain"));
        assert_eq!((&found["stands"], &found["trusts_prior"]), (&true.into(), &false.into()));
    }
}

#[test]
fn verify_takes_arrays_and_a_file_of_labels() {
    let (desk, values) = (Desk::new(), uniform(200 * 16, 1));
    let pixels: Vec<u8> = values.iter().map(|value| (256.0 * value) as u8).collect();
    let labels: Vec<u8> = pixels.chunks(16).map(|image| image[0] / 128).collect();
    desk.write("labels", [&[0, 0, 8, 1, 0, 0, 0, 200][..], &labels].concat());
    let images = [0, 0, 8, 3, 0, 0, 0, 200, 0, 0, 0, 4, 0, 0, 0, 4];
    for header in [&images[..], &[0, 0, 8, 2, 0, 0, 0, 200, 0, 0, 0, 16]] {
        desk.write("rows", [header, &pixels].concat());
        desk.train("rows --labels labels");
        desk.run(0, "verify model rows --labels labels --retrain");
        desk.run(2, "verify model rows");
    }
}

#[test]
fn verify_says_what_it_found_and_what_it_did_not_check() {
    let desk = Desk::with_model("old.csv");
    let (page, warnings) = desk.run(0, "verify model old.csv");
    assert_says(&page, &["found now", "smallest detectable edit", "how many runs", "--retrain"]);
    assert_says(&warnings, &["looks like an ID"]);

    let figures =
        |flags: &str| desk.json(0, &format!("verify model old.csv{flags}"))["figures"].take();
    let seed = || desk.json(0, "verify model old.csv")["seed"].take();
    assert_ne!(seed(), seed());
    assert_eq!(figures(" --seed 5 --threads 1"), figures(" --seed 5"));
}

#[test]
fn verify_fails_with_1_and_refuses_with_2() {
    let desk = Desk::with_model("old.csv --group machine --weights gaussian");
    assert_says(&desk.run(1, "verify model new.csv").1, &["does not stand", "has 600 rows"]);
    assert_eq!(desk.json(1, "verify model new.csv")["stands"], false);

    let mut file = desk.read("model");
    let weight = tensor(&file, "layers.0.weight.mean").start;
    file[weight + 2] ^= 1;
    desk.write("edited", &file);
    assert_says(&desk.json(1, "verify edited old.csv").to_string(), &["checksum"]);
    repair_checksum(&mut file);
    desk.write("edited", &file);
    assert_says(&desk.run(1, "verify edited old.csv").0, &["FAILED  weights"]);
    assert_says(&desk.run(0, "inspect edited").1, &["claims a KL"]);

    desk.write("other.csv", "machine,speed,status\nM1,1,ok\nM2,2,fault\n");
    assert_says(&desk.run(2, "verify model other.csv").1, &["the model needs", "vibration"]);
    assert_says(&desk.run(2, "verify old.csv old.csv").1, &["not a certinet model"]);
    desk.run(0, "export model -o device");
    assert_says(&desk.run(2, "verify device old.csv").1, &["an export", "full model file"]);
}

#[test]
fn certify_writes_a_model_that_verifies_on_the_new_rows() {
    let desk = Desk::with_model("old.csv --group machine --per-class");
    assert_says(&desk.run(0, "certify model new.csv -o again").0, &["one attempt", "Class fault"]);
    desk.run(0, "verify again new.csv");
    desk.run(1, "verify again old.csv");
    let flags = "--per-class=false --predictor vote --draws 3 --delta 0.1";
    let claim = &desk.json(0, &format!("certify model new.csv -o again {flags}"))["certificate"];
    let terms =
        ["claim", "vote_size", "delta", "rows", "grouped"].map(|key| claim[key].to_string());
    assert_eq!(terms, ["\"error\"", "3", "0.1", "30", "true"]);

    assert_says(&desk.run(2, "certify model old.csv -o refused").1, &["trained on"]);
    assert_says(&desk.run(2, "certify model new.csv -o new.csv").1, &["overwrite"]);
    assert!(!desk.0.path().join("refused").exists());
}

#[test]
fn inspect_marks_what_is_only_claimed() {
    let desk = Desk::with_model("old.csv --group machine");
    let phrases = ["vibration", "dense 6", "(recomputed)", "40 groups by machine", "is claimed"];
    assert_says(&desk.run(0, "inspect model").0, &phrases);
    let object = desk.json(0, "inspect model");
    assert_eq!(object["parameters"], 6 * (3 + 1) + 6 + 1);
    assert_eq!(object["file_bytes"], desk.read("model").len());
    desk.run(0, "export model -o device");
    assert_says(&desk.run(0, "inspect device").0, &["This is an export", "is claimed"]);
}

#[test]
fn a_report_has_what_its_model_and_data_allow() {
    let desk = Desk::with_model("old.csv --group machine");
    let on_data = ["Confusion matrix", "Calibration", "Error against abstention"];
    let alone = desk.report("model");
    assert_says(&alone, &["What is guaranteed", "Bound and error by epoch", "KL by layer"]);
    assert!(!on_data.iter().any(|title| alone.contains(title)));
    assert_says(&desk.report("model new.csv"), &on_data);
    assert!(!desk.report("model new.csv").contains("flatter"));
    assert_says(&desk.report("model old.csv"), &["flatter"]);
    desk.run(0, "export model -o device");
    assert_says(&desk.report("device new.csv"), &on_data);

    desk.train("old.csv --target temperature --regress --ignore machine");
    assert_says(&desk.report("model new.csv"), &["Intervals against the truth", "RMSE"]);
    desk.write("one.csv", csv(80..81, 1));
    assert_says(&desk.report("model one.csv"), &["1 of the 1 rows"]);
    assert_says(&desk.run(2, "report model -o model").1, &["overwrite"]);
}

#[test]
fn a_report_keeps_labels_and_names_as_text() {
    let desk = Desk::new();
    let hostile =
        csv(0..40, 20).replace("fault", "<script>a</script>").replace("load", "<img src=x>");
    desk.write("old.csv", hostile);
    desk.train("old.csv --group machine --per-class");
    let page = desk.report("model old.csv");
    assert_says(&page, &["&lt;script&gt;a&lt;/script&gt;", "&lt;img src=x&gt;"]);
    assert!(!page.contains("<script") && !page.contains("<img"));
}

/// A desk with `levels.csv`, a `model` of it, and `unit.csv`, in which a column has another unit.
fn levels_desk(arguments: &str) -> (Desk, (String, String)) {
    let desk = Desk::new();
    desk.write("levels.csv", text(&levels(1000, 1)));
    desk.write("unit.csv", text(&with_level(&levels(300, 2), |x| (x * 88.0).to_string())));
    let output = desk
        .run(0, &format!("train levels.csv -o model --epochs 30 --draws 5 --layers 6{arguments}"));
    (desk, output)
}

#[test]
fn a_contradiction_comes_first_and_stays_with_the_model() {
    let (desk, (page, output)) = levels_desk(" --test unit.csv");
    assert!(page.starts_with("The test rows contradict the certificate"), "{page}");
    let first = output.lines().find(|line| line.starts_with("warning")).unwrap();
    assert!(first.contains("the rows of unit.csv contradict the certificate"), "{output}");
    for command in ["inspect model", "verify model levels.csv", "report model -o page.html"] {
        assert!(desk.run(0, command).1.contains("warning: the test rows contradict"), "{command}");
    }
}

#[test]
fn another_unit_is_named_by_predict_and_certify() {
    let (desk, _) = levels_desk("");
    for command in ["predict", "certify -o again"] {
        let output = desk.run(0, &format!("{command} model unit.csv")).1;
        assert!(output.contains("warning: unit.csv: column \"x1\" lies outside"), "{output}");
    }
}

#[test]
fn verify_says_first_that_the_rows_are_not_the_models() {
    let (desk, _) = levels_desk("");
    assert!(desk.run(1, "verify model unit.csv").0.starts_with("These are not the model's rows"));
}

#[test]
fn predicting_row_by_row_repeats_and_yet_draws_afresh() {
    let (desk, rows) = (levels_desk("").0, levels(2, 3));
    let seed = |row: usize, flags: &str| {
        desk.write("row.csv", text(&rows[row..=row]));
        desk.json(0, &format!("predict model row.csv{flags}"))["seed"].take()
    };
    assert!(seed(0, "") == seed(0, "") && seed(0, "") != seed(1, ""));
    assert_eq!(seed(1, " --seed 0"), 0);
}

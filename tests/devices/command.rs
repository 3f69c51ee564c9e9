//! From a CSV file to an export, with the command.

use certinet::{Engine, Model};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The exit status, and all that was printed.
fn certinet(folder: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_certinet"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = if output.status.success() {
        output.stdout
    } else {
        [output.stdout, output.stderr].concat()
    };
    (output.status.code().unwrap(), String::from_utf8(text).unwrap())
}

const TRAIN: &str = "train data.csv --target state --layers 7 --epochs 5 --draws 5 --quantize int8";

/// A folder with `data.csv` and `model`. The target stands between the inputs.
fn trained() -> TempDir {
    let folder = TempDir::new().unwrap();
    let row =
        |at: usize| format!("{}.5,{},{}\n", at * 7 % 90, at * 7 % 90 > 40, crate::KINDS[at % 3]);
    let rows: String = (0..600).map(row).collect();
    fs::write(folder.path().join("data.csv"), format!("heat,state,kind\n{rows}")).unwrap();
    assert_eq!(certinet(folder.path(), &format!("{TRAIN} -o model")).0, 0);
    folder
}

#[test]
fn export_tells_its_sizes_and_the_order_of_its_inputs() {
    let folder = trained();
    let object: Value = certinet(folder.path(), "export model -o device --json").1.parse().unwrap();
    let export = Model::load(folder.path().join("device")).unwrap();
    assert_eq!(object["flash"]["model"], export.as_bytes().len());
    assert_eq!(object["ram"]["scratch"], 4 * Engine::scratch_len(&export.view()));
    assert_eq!(object["columns"][1]["categories"], json!(["fan", "pump", "valve"]));
    let (_, page) = certinet(folder.path(), "export model -o device");
    assert!(page.contains("[0] heat") && page.contains("[1] kind"), "{page}");
    let [whole, part] = ["model", "device"]
        .map(|model| certinet(folder.path(), &format!("predict {model} data.csv")));
    assert_eq!((whole.0, &whole), (0, &part));
}

#[test]
fn predict_names_the_line_on_which_each_window_ends() {
    let folder = TempDir::new().unwrap();
    let row = |at: usize| format!("{},{},{}\n", at / 10, (at as f64).sin(), at / 10 % 2);
    let rows: String = (0..400).map(row).collect();
    fs::write(folder.path().join("data.csv"), format!("run,x,state\n{rows}")).unwrap();
    let train = "train data.csv --window 6 --recording run --epochs 1 -o model";
    assert_eq!(certinet(folder.path(), &format!("{train} --features dct")).0, 2);
    assert_eq!(certinet(folder.path(), &format!("{train} --features spectral")).0, 0);
    let (_, table) = certinet(folder.path(), "predict model data.csv");
    let ends: Vec<_> = table.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!((&ends[..5], ends.len()), (&["end", "7", "10", "17", "20"][..], 81));
}

#[test]
fn export_does_not_overwrite_its_model() {
    let folder = trained();
    let (status, message) = certinet(folder.path(), "export model -o ./model");
    assert!(status == 2 && message.contains("overwrite"), "{message}");
    assert!(!Model::load(folder.path().join("model")).unwrap().view().is_export());
}

#[test]
fn verify_accepts_only_the_models_own_header() {
    let folder = trained();
    let run = |arguments: &str| certinet(folder.path(), arguments);
    let object: Value = run("export model -o pump-3.h --json").1.parse().unwrap();
    assert!(object["function"].as_str().unwrap().starts_with("pump_3_predict"));
    let header = fs::read_to_string(folder.path().join("pump-3.h")).unwrap();
    for (text, expected, finding) in [
        (header.replace('\n', "\r\n"), 0, "line for line"),
        (header.replace("> values[best]", "< values[best]"), 1, "was edited: line"),
        (header.replacen("certinet ", "certinet 9", 1), 1, "only that release"),
        (String::new(), 1, "not made by certinet"),
    ] {
        fs::write(folder.path().join("renamed.h"), text).unwrap();
        let (status, message) = run("verify model data.csv --export renamed.h");
        assert!(status == expected && message.contains(finding), "{message}");
    }
}

#[test]
fn verify_accepts_only_the_models_own_export() {
    let folder = trained();
    let run = |arguments: &str| certinet(folder.path(), arguments);
    for arguments in [
        &format!("{TRAIN} --prior-fraction 0 -o other"),
        "export model -o device",
        "export other -o other-device",
        "verify model data.csv --export device --retrain",
        "verify other data.csv --export other-device",
    ] {
        let (status, message) = run(arguments);
        assert_eq!(status, 0, "{arguments}: {message}");
    }
    let mut corrupt = fs::read(folder.path().join("device")).unwrap();
    *corrupt.last_mut().unwrap() ^= 1;
    fs::write(folder.path().join("corrupt"), corrupt).unwrap();
    for (arguments, expected, cause) in [
        ("model data.csv --export other-device", 1, "not made from this model"),
        ("model data.csv --export model", 1, "is a full model"),
        ("model data.csv --export corrupt", 1, "checksum"),
        ("model data.csv --export absent", 2, "cannot read absent"),
        ("device data.csv", 2, "full model file that it was exported from"),
    ] {
        let (status, message) = run(&format!("verify {arguments}"));
        assert!(status == expected && message.contains(cause), "{arguments}: {message}");
    }
}

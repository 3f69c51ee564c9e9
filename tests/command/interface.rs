//! Scripts rely on the flags, JSON members and CSV columns that `interface.txt` lists.

use crate::onnx::rule;
use crate::support::{Folder, QUICK, prices, samples, table};
use serde_json::Value;
use std::collections::BTreeSet;

/// Each line is a kind, a subcommand and one thing that it offers.
const PROMISED: &str = include_str!("interface.txt");

/// A line may be added to the list, but never changed or removed.
#[track_caller]
fn assert_promised(kind: &str, found: &BTreeSet<String>) {
    let lines = PROMISED.lines().filter_map(|line| line.strip_prefix(kind)?.strip_prefix(' '));
    let promised: BTreeSet<String> = lines.map(String::from).collect();
    let list = |lines: &BTreeSet<String>| -> String {
        lines.iter().map(|line| format!("{kind} {line}\n")).collect()
    };
    let (lost, new) = (list(&(&promised - found)), list(&(found - &promised)));
    assert!(lost.is_empty(), "these were promised, and are gone:\n{lost}");
    assert!(new.is_empty(), "if these are to be kept for good, add them to interface.txt:\n{new}");
}

#[test]
fn flags_and_their_choices() {
    let (folder, mut found) = (Folder::new(), BTreeSet::new());
    for subcommand in folder.subcommands() {
        let (help, mut flag) = (folder.run(&format!("{subcommand} --help")), String::new());
        for line in help.text().lines().take_while(|&line| line != "Examples:") {
            let (indent, line) = (line.len() - line.trim_start().len(), line.trim_start());
            if indent <= 6 && line.starts_with(['-', '<', '[']) {
                flag = format!("{subcommand} {}", line.split("  ").next().unwrap());
                found.insert(flag.clone());
            }
            let explained = line.strip_prefix("- ").and_then(|rest| rest.split(':').next());
            let bare =
                line.split_once("[possible values: ").map(|(_, list)| list.trim_matches(']'));
            let choices = explained.or(bare).into_iter().flat_map(|list| list.split(", "));
            found.extend(choices.map(|choice| format!("{flag} = {choice}")));
        }
    }
    assert_promised("flag", &found);
}

/// The path and type of every member that is not null.
fn members(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "text",
        Value::Array(items) => {
            return items.iter().for_each(|item| members(&format!("{path}[]"), item, found));
        }
        Value::Object(object) if object.contains_key("inequality") && path != "certificate " => {
            members("certificate ", value, found);
            "certificate"
        }
        Value::Object(object) => {
            let is_by_label = path.ends_with("class_errors") || path.ends_with("probabilities");
            return object.iter().for_each(|(name, member)| {
                let name = if is_by_label { "LABEL" } else { name };
                members(&format!("{path}.{name}"), member, found);
            });
        }
    };
    found.insert(format!("{path} {kind}"));
}

#[test]
fn json_members_and_their_types() {
    let folder = Folder::new();
    folder.write("new.csv", table(200, 2));
    folder.write("prices.csv", prices(400, 1));
    folder.write_images("images");
    folder.write("sites.csv", table(400, 1).replace("colour", "site"));
    folder.write("samples.csv", samples(1));
    folder.write("network.onnx", rule(0.0));
    folder.write("spoilt.csv", table(600, 3).replace("ok", "fault").replace("red", "blue"));
    let runs = [
        "train data.csv --test new.csv -o plain",
        "train data.csv --per-class --inequality catoni --predictor vote -o classes",
        "train prices.csv --regress --test prices.csv -o number",
        "train sites.csv --group site -o groups",
        "train images --positive 1 --features dct -o image",
        "train images --layers conv2x3 --epochs 1 --draws 1 -o filters",
        "train data.csv --test new.csv --positive fault --max-miss 0.4 --subgroups colour -o alarms",
        "train data.csv --test new.csv --max-error 0.3 --epochs 100 --layers 8 -o abstains",
        "train data.csv --test new.csv --coverage 0.8 -o sets",
        "assess data.csv --score load --positive fault --max-false-alarm 0.2 -o assessed",
        "train data.csv --positive fault --min-precision 0.6 --epochs 100 --layers 8 -o precise",
        "train samples.csv --window 8 --recording take -o signal",
        "import network.onnx -o imported",
        "monitor plain new.csv",
        "monitor alarms spoilt.csv",
        "monitor classes spoilt.csv",
        "verify alarms data.csv",
        "inspect signal",
        "export signal -o device",
        "report sets new.csv -o page.html",
        "predict alarms new.csv",
        "predict sets new.csv",
        "predict plain new.csv --predictor mean-weights",
        "predict number prices.csv",
        "certify plain new.csv -o recertified",
        "export plain -o device",
        "export image -o device",
        "export plain -o device.h",
        "verify plain data.csv",
        "verify classes data.csv",
        "inspect plain",
        "inspect number",
        "inspect groups",
        "inspect image",
        "inspect filters",
        "report plain new.csv -o page.html",
        "report alarms new.csv -o page.html",
        "report abstains new.csv -o page.html",
        "report number prices.csv -o page.html",
        "completions bash",
    ];
    let mut found = BTreeSet::new();
    for run in runs {
        let (subcommand, _) = run.split_once(' ').unwrap();
        let quick = if subcommand == "train" && !run.contains("--layers") { QUICK } else { "" };
        let ended = folder.run(&format!("{run} {quick} --json"));
        let mut object: Value = ended.stdout.parse().unwrap_or_else(|_| panic!("{ended:#?}"));
        assert!(object["warnings"].is_array(), "{run}");
        let typed = object["typed_warnings"].take();
        assert!(typed.as_array().unwrap().iter().all(|warning| warning["kind"].is_string()));
        let messages = typed.as_array().unwrap().iter().map(|warning| warning["message"].clone());
        assert_eq!(messages.collect::<Value>(), object["warnings"].take(), "{run}");
        members(&format!("{subcommand} "), &object, &mut found);
    }
    assert_promised("json", &found);
}

#[test]
fn csv_columns() {
    let folder = Folder::new();
    folder.write("prices.csv", prices(400, 1));
    let header = |(file, flags)| {
        folder.train(&format!("{file} {flags}"));
        let printed = folder.run(&format!("predict model {file}"));
        format!("predict {}", printed.text().lines().next().unwrap())
    };
    let models = [
        ("data.csv", ""),
        ("data.csv", "--positive fault --max-miss 0.4"),
        ("data.csv", "--coverage 0.8"),
        ("prices.csv", "--regress"),
    ];
    assert_promised("csv", &models.map(header).into());
}

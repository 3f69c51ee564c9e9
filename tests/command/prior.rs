//! `train --prior`.

use crate::onnx::{NAMES, rule};
use crate::support::{Folder, THOROUGH, number, prices, table};

/// With `imported`, a network whose threshold is off.
fn with_shifted_network() -> Folder {
    let folder = Folder::new();
    folder.write("net.onnx", rule(0.3));
    folder.run(&format!("import net.onnx -o imported {NAMES}")).text();
    folder
}

#[test]
fn adapting_beats_the_unchanged_network_and_its_bound_holds_on_other_rows() {
    let folder = with_shifted_network();
    folder.write("test.csv", table(4000, 2));
    let unchanged = folder.run("certify imported data.csv -o model --json").json();
    for (flags, method, rows, tries) in [
        ("", "pac-bayes", 400, 2),
        ("--tries 3 --quantize int8", "pac-bayes", 400, 3),
        ("--prior-fraction 0.25", "pac-bayes", 300, 2),
        ("--method holdout", "holdout", 200, 1),
    ] {
        let command =
            format!("train data.csv --prior imported --test test.csv -o model --json {flags}");
        let run = folder.run(&command).json();
        let (certificate, bound) = (&run["certificate"], number(&run["certificate"]["bound"]));
        assert_eq!(certificate["method"], method);
        assert_eq!((&certificate["rows"], &certificate["tries"]), (&rows.into(), &tries.into()));
        assert_eq!(certificate["trained_elsewhere"], true);
        assert!(bound < number(&unchanged["certificate"]["bound"]), "{flags}: {run}");
        assert!(number(&run["test_error"]) < bound, "{run}");
        for (flag, trusts) in [("", true), ("--prior imported", false)] {
            let found = folder.run(&format!("verify model data.csv --json {flag}")).json();
            assert_eq!(found["trusts_prior"], trusts);
        }
    }
}

#[test]
fn verifying_with_another_prior_fails() {
    let folder = with_shifted_network();
    folder.run("train data.csv --prior imported --tries 1 --epochs 2 -o model").text();
    folder.write("other.onnx", rule(0.1));
    folder.run(&format!("import other.onnx -o other {NAMES}")).text();
    let failed = folder.run("verify model data.csv --prior other");
    assert!(failed.status == Some(1) && failed.stderr.contains("not adapted from"), "{failed:#?}");
    folder.run("certify imported data.csv -o certified").text();
    folder.run("export certified -o device").text();
    folder.run("verify model data.csv --prior device").assert_refused("--prior: this is an export");
    folder.run("verify model data.csv --retrain").assert_refused("--prior");
}

#[test]
fn rows_that_any_earlier_model_saw_are_refused() {
    let folder = Folder::new();
    folder.run(&format!("train data.csv -o first {THOROUGH}")).text();
    let adapt = |data, prior| {
        folder.run(&format!("train {data} --prior {prior} --epochs 2 -o second --json"))
    };
    folder.write("new.csv", table(300, 2));
    let old = table(400, 1).lines().skip(300).map(|line| format!("{line}\n")).collect::<String>();
    folder.write("mixed.csv", table(300, 3) + &old);
    adapt("data.csv", "first").assert_refused("has seen");
    adapt("mixed.csv", "first").assert_refused("has seen");

    let certificate = &adapt("new.csv", "first").json()["certificate"];
    assert!(certificate["rows"] == 300 && certificate["trained_elsewhere"].is_null());
    folder.run("verify second new.csv --prior first").text();
    for data in ["data.csv", "new.csv"] {
        folder.run(&format!("train {data} --prior second -o third")).assert_refused("has seen");
        folder.run(&format!("certify second {data} -o third")).assert_refused(data);
    }
}

#[test]
fn a_grown_log_is_certified_on_its_new_rows_alone() {
    let folder = Folder::new();
    folder.run(&format!("train data.csv -o first {THOROUGH}")).text();
    let (old, new) = (table(400, 1), table(300, 2));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().skip(1).collect(), new.lines().collect());
    let scattered = new.iter().enumerate().flat_map(|(at, line)| {
        [*line].into_iter().chain(old.iter().rev().skip(2 * at).take(2).copied())
    });
    folder.write("new.csv", new.join("\n"));
    folder.write("grown.csv", [&new[..100], &old, &new[100..]].concat().join("\n"));
    folder.write("scattered.csv", scattered.collect::<Vec<_>>().join("\n"));
    folder.write("partial.csv", [&new, &old[1..]].concat().join("\n"));
    let adapt =
        |data| folder.run(&format!("train {data} --prior first --epochs 2 -o second --json"));

    let alone = adapt("new.csv").json();
    let run = adapt("grown.csv").json();
    assert_eq!(run["certificate"], alone["certificate"]);
    assert!(run["warnings"].to_string().contains("trained on 400 of these rows"), "{run}");
    folder.run("verify second grown.csv --prior first").text();
    let trusting = folder.run("verify second grown.csv").text().to_owned();
    assert!(trusting.contains("400 rows"), "{trusting}");
    // Scattered rows may have been picked by their values, as for a balanced training set.
    adapt("scattered.csv").assert_refused("has seen");
    adapt("partial.csv").assert_refused("has seen");
}

#[test]
fn later_rows_of_a_group_that_the_prior_saw_are_not_new() {
    let folder = Folder::new();
    let write = |name, parts: &[(usize, u64, usize)]| {
        let mut lines = vec![format!("patient,{}", table(1, 1).lines().next().unwrap())];
        for &(rows, seed, first_patient) in parts {
            let with_patient = |(row, line)| format!("p{},{line}", first_patient + row / 4);
            lines.extend(table(rows, seed).lines().skip(1).enumerate().map(with_patient));
        }
        folder.write(name, lines.join("\n"));
    };
    write("old.csv", &[(400, 1, 0)]);
    write("same.csv", &[(400, 1, 0), (300, 2, 99)]);
    write("others.csv", &[(400, 1, 0), (300, 2, 100)]);
    folder.run("train old.csv --ignore patient --epochs 2 --max-weights 100 -o first").text();
    let adapt = |data| folder.run(&format!("train {data} --prior first --group patient -o second"));
    adapt("same.csv").assert_refused("other rows of this group");
    adapt("others.csv").text();
}

#[test]
fn a_regression_model_and_a_requirement_are_fine_tuned_and_held_out() {
    let folder = with_shifted_network();
    let flags = "--prior imported --max-miss 0.1 --positive fault";
    let run = folder.run(&format!("train data.csv {flags} -o model --json")).json();
    assert!(number(&run["certificate"]["bound"]) <= 0.1, "{run}");

    folder.write("old.csv", prices(400, 1));
    folder.write("new.csv", prices(400, 2));
    folder.train("old.csv --regress --drop-rate 0.1 --tau 0.001");
    let run = folder.run("train new.csv --prior model -o adapted --json").json();
    assert!(run["certificate"]["method"] == "holdout" && run["certificate"]["rows"] == 200);
    folder.run("verify adapted new.csv --prior model").text();
}

#[test]
fn settings_for_a_new_network_are_refused() {
    let folder = with_shifted_network();
    for flags in ["--layers 5", "--recipe paper", "--regress", "--classes a,b"] {
        let refused = folder.run(&format!("train data.csv --prior imported -o model {flags}"));
        refused.assert_refused(flags.split(' ').next().unwrap());
    }
    folder.run("train data.csv --prior imported --positive worn -o model").assert_refused("worn");
    folder.run("train data.csv --prior imported -o imported").assert_refused("would overwrite");
}

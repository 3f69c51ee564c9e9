//! What people expect of any command.

use crate::support::{Ended, Folder, QUICK, THOROUGH, table};

#[test]
fn short_help_fits_a_screen_and_has_examples() {
    let folder = Folder::new();
    for subcommand in [String::new()].into_iter().chain(folder.subcommands()) {
        let [short, long] =
            ["-h", "--help"].map(|flag| folder.run(&format!("{subcommand} {flag}")));
        let widest = short.text().lines().map(|line| line.chars().count()).max().unwrap();
        assert!(short.text().lines().count() <= 30 && widest <= 80, "{}", short.stdout);
        let has_examples = [short, long].iter().all(|help| help.text().contains("Examples:\n"));
        assert!(has_examples, "{subcommand}");
    }
    assert!(!folder.run("train -h").text().contains("--estimator"));
    folder.run("").assert_refused("Usage:");
}

#[test]
fn completions_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(folder.run(&format!("completions {shell}")).text().contains("prior-fraction"));
    }
    let script = &folder.run("completions bash --json").json()["script"];
    assert_eq!(script, folder.run("completions bash").text());
}

#[test]
fn a_pipe_gets_no_colour_and_no_bar() {
    let folder = Folder::new();
    let ended = folder.run(&format!("train data.csv -o model {THOROUGH}"));
    assert!(!ended.text().contains(['\u{1b}', '\r']));
    assert_eq!(ended.stderr, "");
    assert!(!folder.run("train --wrong").stderr.contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with_model();
    let train = format!("train data.csv -o second {THOROUGH}");
    for arguments in ["predict model data.csv", "completions bash", "--help", &train] {
        let (_, writer) = std::io::pipe().unwrap();
        let ended = Ended::of(folder.command(arguments).stdout(writer));
        assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
    folder.run("predict second data.csv").text();

    let (_, writer) = std::io::pipe().unwrap();
    let ended = Ended::of(folder.command("predict absent data.csv").stderr(writer));
    assert_eq!(ended.status, Some(2));
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::with_model();
    let with_input = |arguments: &str| {
        let input = std::fs::File::open(folder.path("data.csv")).unwrap();
        Ended::of(folder.command(arguments).stdin(input)).text().to_owned()
    };
    with_input(&format!("train - -o second {QUICK}"));
    assert_eq!(folder.read("second"), folder.read("model"));
    assert_eq!(with_input("predict model -"), folder.run("predict model data.csv").text());
}

#[test]
fn names_and_labels_cannot_steer_a_terminal() {
    let folder = Folder::new();
    let (name, label) = ("si\u{1b}[2Jze", "fa\u{9b}31m\u{202e}ult");
    folder.write("data.csv", table(200, 1).replace("size", name).replace("fault", label));
    let train = format!("train data.csv -o model --per-class {QUICK}");
    let runs = [
        &train,
        &format!("{train} --json"),
        "predict model data.csv",
        "predict model data.csv --json",
        &format!("{train} --target absent"),
        "predict model \u{1b}[2J",
    ]
    .map(|arguments| folder.run(arguments));
    for Ended { stdout, stderr, .. } in &runs {
        assert!(!format!("{stdout}{stderr}").contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    }
    assert!(runs[0].text().contains(r"si\u{1b}[2Jze"));
    assert_eq!(runs[1].json()["columns"][0]["name"], name);
    assert_eq!(runs[1].json()["certificate"]["per_class"][0]["class"], label);
}

#[test]
fn labels_are_no_formulas_and_numbers_stay_numbers() {
    let folder = Folder::new();
    for (label, cell) in [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("+cmd", "'+cmd"),
        ("\"a;=1\"", "\"a;'=1\""),
        ("\"a,\"\"b\"\"\"", "\"a,\"\"b\"\"\""),
        ("-1", "-1"),
        ("-", "-"),
    ] {
        folder.write("data.csv", table(400, 1).replace("fault", label));
        folder.train("data.csv");
        let ended = folder.run("predict model data.csv");
        let begins = |line: &str, cell: &str| line.starts_with(&format!("{cell},"));
        let rows: Vec<_> =
            ended.text().lines().skip(1).filter(|line| !begins(line, "ok")).collect();
        assert!(
            !rows.is_empty() && rows.iter().all(|line| begins(line, cell)),
            "{label}: {rows:?}"
        );
    }
}

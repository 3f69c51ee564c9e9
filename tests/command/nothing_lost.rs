//! No mistake or mishap costs a file, or a run's work.

use crate::support::{Folder, QUICK, table};

/// It ends only if it is refused before training, or interrupted.
const ENDLESS: &str = "train data.csv --epochs 1000000000 --layers 8";

#[test]
fn an_unwritable_output_is_found_before_training() {
    let folder = Folder::new();
    folder.write("kept/model", "old");
    let mut permissions = folder.path("kept/model").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept/model"), permissions).unwrap();
    for output in
        ["absent/model", "kept", "new/", "kept/model", "data.csv/model", "-", &"m".repeat(300)]
    {
        folder
            .run(&format!("{ENDLESS} -o {output}"))
            .assert_refused(&format!("cannot write {output}"));
    }
    assert_eq!(folder.names(), ["data.csv", "kept"]);
}

#[test]
fn an_output_never_overwrites_an_input() {
    let folder = Folder::new();
    folder.write_images("digits");
    folder.write("test.csv", folder.read("data.csv"));
    std::fs::hard_link(folder.path("data.csv"), folder.path("linked")).unwrap();
    let (images, labels) = ("digits/train-images-idx3-ubyte", "digits/train-labels-idx1-ubyte");
    for (arguments, output) in [
        ("data.csv", "data.csv"),
        ("data.csv", "digits/../data.csv"),
        ("data.csv", "linked"),
        ("data.csv --test test.csv", "test.csv"),
        ("digits", "digits/t10k-labels-idx1-ubyte"),
        (&format!("{images} --labels {labels}"), labels),
    ] {
        let before = folder.read(output);
        folder.run(&format!("train {arguments} -o {output} {QUICK}")).assert_refused("overwrite");
        assert_eq!(folder.read(output), before);
    }
}

#[cfg(unix)]
#[test]
fn nor_through_a_symbolic_link_or_a_redirection() {
    let folder = Folder::with_model();
    let before = folder.read("data.csv");
    std::os::unix::fs::symlink("data.csv", folder.path("link")).unwrap();
    for script in [
        "certinet train data.csv -o link",
        "certinet train link -o data.csv",
        "certinet train - -o data.csv < data.csv",
        "certinet train data.csv -o model >> data.csv",
        "certinet predict model link >> data.csv",
    ] {
        folder.shell(script).assert_refused("the input");
        assert_eq!(folder.read("data.csv"), before);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file_whole() {
    let folder = Folder::with_model();
    let before = folder.read("model");
    let script = format!("ulimit -f 1; certinet train data.csv -o model --seed 1 {QUICK}");
    folder.shell(&script).assert_refused("nor could the new model be kept anywhere else");
    assert_eq!(folder.read("model"), before);
    folder.write("page.html", "the old page");
    folder.shell("ulimit -f 1; certinet report model -o page.html").assert_refused("cannot write");
    assert_eq!(folder.read("page.html"), b"the old page");
    assert_eq!(folder.names(), ["data.csv", "model", "page.html"]);
    let script = "ulimit -f 1; trap '' XFSZ; certinet predict model data.csv > out.csv";
    folder.shell(script).assert_refused("cannot write to standard output");
}

/// The file in which a failed run says that it kept its model.
#[cfg(target_os = "linux")]
fn kept(ended: &crate::support::Ended) -> &str {
    assert_eq!(ended.status, Some(2), "{ended:#?}");
    ended.stderr.trim_end().rsplit_once("the new model is kept in ").expect(&ended.stderr).1
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_printed_replaces_nothing_and_keeps_the_new_model() {
    let folder = Folder::with_model();
    folder.write("new.csv", table(200, 2));
    folder.write("old", "old");
    for arguments in [&format!("train data.csv {QUICK}"), "certify model new.csv --json"] {
        folder.run(&format!("{arguments} -o expected")).text();
        let ended = folder.shell(&format!("certinet {arguments} -o old > /dev/full"));
        assert_eq!(folder.read(kept(&ended)), folder.read("expected"));
        std::fs::remove_file(folder.path(kept(&ended))).unwrap();
    }
    for arguments in ["export model", "report model --json"] {
        let script = format!("certinet {arguments} -o old > /dev/full");
        folder.shell(&script).assert_refused("old was not written");
    }
    folder.shell("certinet --help > /dev/full").assert_refused("cannot write to standard output");
    assert_eq!(folder.read("old"), b"old");
    assert_eq!(folder.names(), ["data.csv", "expected", "model", "new.csv", "old"]);
}

#[cfg(target_os = "linux")]
mod signals {
    use super::{ENDLESS, Folder, kept};
    use crate::support::Ended;
    use std::io::{BufRead, BufReader};
    use std::process::Child;
    use std::time::Duration;

    fn training(folder: &Folder, flags: &str) -> Child {
        training_into(folder, "model", flags)
    }

    /// Starts a run, and waits until it has used a fifth of a second of processor time, nearly all
    /// of which must have gone on training.
    fn training_into(folder: &Folder, output: &str, flags: &str) -> Child {
        let mut child = folder.command(&format!("{ENDLESS} -o {output} {flags}")).spawn().unwrap();
        let stat = format!("/proc/{}/stat", child.id());
        let ticks = || -> u64 {
            std::fs::read_to_string(&stat).unwrap().split(' ').nth(13).unwrap().parse().unwrap()
        };
        while ticks() < 20 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
        child
    }

    fn interrupt(folder: &Folder, child: &Child) {
        folder.shell(&format!("kill -INT {}", child.id())).text();
    }

    #[test]
    fn the_first_interrupt_certifies_and_saves() {
        let folder = Folder::new();
        let child = training(&folder, "--draws 5 --json");
        interrupt(&folder, &child);
        let run = Ended::from(child.wait_with_output().unwrap()).json();
        assert_eq!(run["stopped"], true);
        let predicted = folder.run("predict model data.csv --json").json();
        assert_eq!(predicted["bound"], run["certificate"]["bound"]);
    }

    #[test]
    fn the_second_interrupt_exits_and_keeps_the_old_model() {
        let folder = Folder::new();
        folder.write("model", "old");
        let mut child = training(&folder, "--predictor vote --draws 1000000 --method holdout");
        interrupt(&folder, &child);
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("stopping"));
        interrupt(&folder, &child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(folder.read("model"), b"old");
    }

    #[test]
    fn a_model_outlives_its_destination() {
        for mishap in ["mkdir out/model", "rm -r out"] {
            let folder = Folder::new();
            std::fs::create_dir(folder.path("out")).unwrap();
            let child = training_into(&folder, "out/model", "--draws 5");
            folder.shell(mishap).text();
            interrupt(&folder, &child);
            let ended = Ended::from(child.wait_with_output().unwrap());
            folder.run(&format!("verify {} data.csv", kept(&ended))).text();
            assert!(!ended.stdout.contains("Saved"));
            assert_eq!(folder.shell("find . -type f").text().lines().count(), 2);
        }
    }

    #[test]
    fn a_kill_keeps_the_old_model() {
        let folder = Folder::new();
        folder.write("model", "old");
        let mut child = training(&folder, "");
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(folder.read("model"), b"old");
        assert_eq!(folder.names(), ["data.csv", "model"]);
    }
}

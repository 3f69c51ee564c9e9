//! Each mistake gets status 2 and a message with its cause, and leaves the old model untouched.

use crate::support::{Folder, QUICK, images, prices, table};

/// So many that a test ends only if the mistake is found before training.
const ENDLESS: &str = "--epochs 1000000000";

#[track_caller]
fn assert_all_refused(folder: &Folder, flags: &str, cases: &[(&str, &str)]) {
    folder.write("model", "old");
    let before = folder.names();
    for (arguments, cause) in cases {
        folder.run(&format!("train {arguments} -o model {flags}")).assert_refused(cause);
        assert_eq!((folder.read("model"), folder.names()), (b"old".into(), before.clone()));
    }
}

#[test]
fn files_that_are_missing_cut_or_mismatched() {
    let (folder, [pixels, labels]) = (Folder::new(), images(50, 1));
    folder.write("cut", &pixels[..pixels.len() - 40]);
    folder.write("images", pixels);
    folder.write("labels", labels);
    folder.write("fewer", &images(49, 1)[1]);
    folder.write("empty.csv", "");
    folder.write("ragged.csv", table(30, 1) + "0.5,ok\n");
    let cases = [
        ("absent.csv", "absent.csv"),
        ("cut --labels labels", "cut is cut short"),
        ("images --labels fewer", "images has 50 rows, but fewer has 49 labels"),
        ("images", "--labels"),
        ("empty.csv", "empty.csv is empty"),
        ("ragged.csv", "ragged.csv, line 32"),
        ("data.csv --target result", "no column is named \"result\""),
    ];
    assert_all_refused(&folder, ENDLESS, &cases);
}

#[test]
fn values_that_cannot_be_learnt_from() {
    let folder = Folder::new();
    folder.write("infinite.csv", table(100, 1) + "inf,0.5,red,ok\n");
    folder.write("word.csv", table(100, 1) + "0.5,heavy,red,ok\n");
    folder.write("one.csv", table(100, 1).replace("fault", "ok"));
    folder.write("prices.csv", prices(100, 1));
    folder.write("few.csv", prices(20, 1));
    folder.write("flat.csv", table(100, 1).replace("fault", "3").replace("ok", "3"));
    let cases = [
        ("infinite.csv", "line 102, column \"size\": \"inf\" is not a number"),
        ("word.csv", "line 102, column \"load\": \"heavy\" is not a number"),
        ("one.csv", "one class only"),
        ("data.csv --positive broken", "no row has the label \"broken\""),
        ("prices.csv", "--regress"),
        ("flat.csv --regress", "the target is always 3"),
        ("few.csv --regress", "rows"),
    ];
    assert_all_refused(&folder, QUICK, &cases);
}

#[test]
fn settings_that_are_out_of_range_or_at_odds() {
    let cases = [
        ("data.csv --delta 0", "delta"),
        ("data.csv --delta 1", "between 0 and 1"),
        ("data.csv --delta -0.1", "between 0 and 1"),
        ("data.csv --delta NaN", "between 0 and 1"),
        ("data.csv --prior-fraction 1", "prior fraction"),
        ("data.csv --drop-rate 1", "drop rate"),
        ("data.csv --weights gaussian --drop-rate 0.1", "no --drop-rate"),
        ("data.csv --weights dropout --method pac-bayes", "holdout"),
        ("data.csv --layers 10,wide", "\"wide\" is not a layer"),
        ("data.csv --layers 100000,100000", "weights"),
        ("data.csv --features dct", "for images"),
        ("data.csv --estimator reinforce --sampling flipout", "flipout sampling is for"),
        ("data.csv --tau 2", "regression"),
        ("data.csv --tries 0", "tries"),
        ("data.csv --draws 0", "--draws"),
        ("data.csv --batch 0", "batch"),
        ("data.csv --threads 0", "threads"),
        ("data.csv --seed soon", "`random`"),
        ("data.csv --instruction-set mmx", "scalar"),
        ("data.csv --recipe best", "auto, paper, dropout"),
    ];
    assert_all_refused(&Folder::new(), ENDLESS, &cases);
}

#[test]
fn training_that_diverges() {
    let cases = [("data.csv --learning-rate 1e30", "learning rate")];
    assert_all_refused(&Folder::new(), QUICK, &cases);
}

#[test]
fn a_test_set_is_checked_before_training() {
    let (folder, test) = (Folder::new(), table(50, 2));
    folder.write("stops.csv", test.replace("fault", "fault.").replace("ok", "ok."));
    folder.write("renamed.csv", test.replace("load", "weight"));
    folder.write("untargeted.csv", test.replace("outcome", "note"));
    folder.write("word.csv", test + "0.5,heavy,red,ok\n");
    folder.write_images("digits");
    folder.write("digits/t10k-labels-idx1-ubyte", &images(7, 1)[1]);
    let cases = [
        ("data.csv --test absent.csv", "absent.csv"),
        ("data.csv --test stops.csv", "training never saw the label \"fault.\""),
        ("data.csv --test stops.csv --positive ok", "training never saw the label \"ok.\""),
        ("data.csv --test renamed.csv", "the model needs \"load\""),
        ("data.csv --test untargeted.csv", "no target column \"outcome\""),
        ("data.csv --test word.csv", "line 52, column \"load\": \"heavy\" is not a number"),
        ("digits", "has 7 labels"),
    ];
    assert_all_refused(&folder, ENDLESS, &cases);
}

#[test]
fn models_and_rows_that_predict_cannot_use() {
    let folder = Folder::with_model();
    let mut model = folder.read("model");
    folder.write("cut", &model[..model.len() - 1]);
    *model.last_mut().unwrap() ^= 1;
    folder.write("changed", model);
    folder.write("narrow.csv", "size,colour\n0.5,red\n");
    folder.write("word.csv", "size,load,colour\n0.5,0.5,red\n0.5,heavy,red\n");
    for (arguments, cause) in [
        ("absent data.csv", "cannot read absent"),
        ("data.csv model", "not a certinet model"),
        ("cut data.csv", "cut short"),
        ("changed data.csv", "checksum"),
        ("model absent.csv", "absent.csv"),
        ("model narrow.csv", "the model needs \"load\""),
        ("model word.csv", "line 3, column \"load\""),
        ("model data.csv --draws 5", "--predictor vote"),
    ] {
        folder.run(&format!("predict {arguments}")).assert_refused(cause);
    }
}

#[test]
fn advice_on_an_estimator_can_be_followed() {
    let (folder, mut followed) = (Folder::new(), 0);
    let train = |flags: &str| {
        folder.run(&format!("train data.csv -o model --epochs 1 --draws 1 --layers 3 {flags}"))
    };
    for network in [
        "",
        "--recipe paper",
        "--activation sign",
        "--weights dropout --drop-rate 0.1",
        "--activation sign --weights dropout --drop-rate 0.1",
        "--recipe paper --output-activation tanh",
    ] {
        for sampling in ["", "--sampling flipout"] {
            for estimator in
                ["monte-carlo", "partial-aggregate", "reinforce", "conditional-sign", "exact"]
            {
                let ended = train(&format!("{network} {sampling} --estimator {estimator}"));
                if ended.status == Some(0) || ended.stderr.contains("no estimator suits") {
                    continue;
                }
                let (_, advice) = ended.stderr.trim_end().rsplit_once("; ").expect(&ended.stderr);
                let names = advice.split_once(" to ").into_iter().flat_map(|it| it.1.split(" or "));
                let mut ways: Vec<_> =
                    names.map(|it| format!("{sampling} --estimator {it}")).collect();
                ways.extend(advice.contains("leave --estimator unset").then(|| sampling.into()));
                ways.extend(advice.contains("--sampling unset").then(String::new));
                assert!(!ways.is_empty(), "{advice}");
                for way in ways {
                    train(&format!("{network} {way}")).text();
                    followed += 1;
                }
            }
        }
    }
    assert!(followed > 30);
}

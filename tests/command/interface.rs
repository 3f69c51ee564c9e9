//! Scripts rely on these flags and JSON members.

use crate::support::{Folder, keys, prices};

#[test]
fn flags_and_their_choices() {
    let running = "--json --seed --threads --instruction-set";
    let train = "--output --labels --target --positive --classes --ignore --test --test-labels \
        --regress --decimal --recipe auto paper dropout --layers --activation relu sigmoid tanh sign \
        --output-activation probit --features raw dct gradients --weights gaussian laplace \
        dropconnect gaussian-noise fixed --learn-std --drop-rate --tau --objective fix-lambda \
        optim-lambda kl elbo --estimator monte-carlo partial-aggregate reinforce reinforce-shared \
        conditional-sign conditional-sign-paper conditional-sign-baseline conditional-sign-summed \
        --sampling local direct shared flipout --samples --epochs --learning-rate --batch --lambda \
        --method pac-bayes holdout --inequality maurer catoni --prior-fraction --delta --predictor \
        exact tree tree-exact gibbs vote average mean-weights --draws --tries --group \
        --per-class --coverage --quantize int8";
    let predict = "--predictor --draws --decimal";
    for (subcommand, own) in [("train", train), ("predict", predict), ("demo", "")] {
        let help = Folder::new().run(&format!("{subcommand} --help"));
        let words: Vec<_> = help.text().split(|c: char| !c.is_alphanumeric() && c != '-').collect();
        for word in own.split_whitespace().chain(running.split(' ')) {
            assert!(words.contains(&word), "{subcommand} has lost {word}");
        }
    }
}

const COMMON: &str = "epochs seconds breakdown class_errors summary columns stopped seed \
    instruction_set model warnings";
const CERTIFICATE: &str = "claim bound delta method inequality predictor rows grouped draws tries \
    empirical_error empirical_error_upper";

#[test]
fn members_for_a_classifier() {
    let folder = Folder::new();
    let run = folder.train("data.csv");
    assert_eq!(keys(&run), format!("certificate test_error test_class_errors {COMMON}"));
    assert_eq!(
        keys(&run["certificate"]),
        format!("{CERTIFICATE} kl monte_carlo_delta slack vote_bound")
    );
    assert_eq!(keys(&run["seconds"]), "load train certify");
    assert_eq!(keys(&run["breakdown"]), "empirical_error complexity monte_carlo vote");
    assert_eq!(keys(&run["class_errors"]), "fault ok");
    assert_eq!(keys(&run["columns"][0]), "name position used reading marks_missing categories");
    assert!(run["test_error"].is_null());

    let predicted = folder.run("predict model data.csv --json").json();
    assert_eq!(keys(&predicted), "predictor draws seed bound predictions warnings");
    assert_eq!(
        keys(&predicted["predictions"][0]),
        "prediction entropy mutual_information probabilities"
    );
    let header = "prediction,entropy,mutual_information,p_fault,p_ok\n";
    assert!(folder.run("predict model data.csv").text().starts_with(header));
}

#[test]
fn members_for_regression() {
    let folder = Folder::new();
    folder.write("prices.csv", prices(400, 1));
    let run = folder.train("prices.csv --regress");
    let test = "test_rmse test_log_likelihood test_coverage test_interval_width";
    assert_eq!(keys(&run), format!("certificate {test} {COMMON}"));
    assert_eq!(
        keys(&run["certificate"]),
        format!("{CERTIFICATE} from_new_rows coverage half_width")
    );
    let predicted = folder.run("predict model prices.csv --json").json();
    assert_eq!(keys(&predicted["predictions"][0]), "prediction std lower upper");
    assert!(
        folder.run("predict model prices.csv").text().starts_with("prediction,std,lower,upper\n")
    );
}

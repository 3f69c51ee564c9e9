//! Where labels are pure noise, no certificate may beat guessing the commonest class.

use crate::oracle::Random;
use certinet::data::{Copies, Dataset};
use certinet::{Body, ErrorKind, Field, Method, Objective, Predictor, Recipe, Trainer};

const DELTA: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
struct Table {
    rows: usize,
    columns: usize,
    /// The chance of the rarer class, which is the least error that any model can have.
    rare: f64,
    has_ids: bool,
    is_sorted: bool,
    copies: usize,
}

const BALANCED: Table =
    Table { rows: 400, columns: 10, rare: 0.5, has_ids: false, is_sorted: false, copies: 1 };
const WIDE: Table = Table { rows: 160, columns: 200, ..BALANCED };

impl Table {
    /// IDs are given last, so in a sorted table they tell the label.
    fn dataset(self) -> Dataset {
        let mut random = Random(3);
        let mut labels: Vec<usize> = (0..self.rows).map(|_| random.bit(self.rare)).collect();
        if self.is_sorted {
            labels.sort_unstable();
        }
        let mut names: Vec<String> = (0..self.columns).map(|column| format!("x{column}")).collect();
        names.extend(["number", "code"].map(String::from).into_iter().filter(|_| self.has_ids));
        names.push("label".into());
        let codes: Vec<String> = (0..self.rows).map(|row| format!("part-{row}")).collect();
        let mut fields = Vec::new();
        for (row, label) in labels.into_iter().enumerate() {
            fields.extend((0..self.columns).map(|_| Field::Number(random.uniform())));
            if self.has_ids {
                fields.extend([Field::Number(row as f64 + 1.0), Field::Text(&codes[row])]);
            }
            fields.push(Field::Text(["common", "rare"][label]));
        }
        Dataset::table(&names, &fields.repeat(self.copies), Some("label")).unwrap()
    }
}

/// Small and quick, yet able to learn the wide table by heart.
fn eager(recipe: Recipe) -> Trainer {
    let trainer = crate::trainer().recipe(recipe).body(Body::dense(&[8])).delta(DELTA);
    trainer.epochs(40).learning_rate(0.1).samples(1).draws(20)
}

fn every_recipe_and_method() -> Vec<Trainer> {
    let mut trainers = vec![eager(Recipe::Dropout), eager(Recipe::Dropout).tries(3)];
    for recipe in [Recipe::Auto, Recipe::Paper] {
        let pac_bayes = eager(recipe).method(Method::PacBayes);
        trainers.extend([
            pac_bayes.clone().prior_fraction(0.0),
            pac_bayes.clone().prior_fraction(0.5),
            pac_bayes.objective(Objective::FixLambda).lambda(1e9),
            eager(recipe).method(Method::Holdout),
            eager(recipe).predictor(Predictor::MeanWeights),
        ]);
    }
    trainers
}

#[test]
fn no_recipe_certifies_noise() {
    let tables = [
        BALANCED,
        Table { has_ids: true, ..BALANCED },
        Table { is_sorted: true, ..BALANCED },
        Table { has_ids: true, is_sorted: true, ..BALANCED },
        WIDE,
    ];
    for table in tables.into_iter().flat_map(|table| [table, Table { rare: 0.15, ..table }]) {
        let data = table.dataset();
        for trainer in every_recipe_and_method() {
            let bound = trainer.train(&data).unwrap().certificate.bound();
            assert!(bound >= table.rare, "{bound} on {table:?} with {trainer:?}");
        }
    }
}

#[test]
fn the_defaults_do_not_certify_noise_and_say_so() {
    let trained = crate::trainer().delta(DELTA).train(&BALANCED.dataset()).unwrap();
    assert!(trained.certificate.bound() >= 0.5);
    assert!(trained.warnings.iter().any(|warning| warning.contains("no better than")));
}

/// Whatever a model answers, its errors on two classes of noise add up to 1.
#[test]
fn the_bounds_on_two_classes_of_noise_add_up_to_one_or_more() {
    let data = Table { rare: 0.15, ..WIDE }.dataset();
    for trainer in every_recipe_and_method() {
        let model = trainer.per_class(true).train(&data).unwrap().model;
        let bounds: Vec<f64> = model.view().certificates().map(|one| one.bound()).collect();
        assert!(bounds.len() == 2 && bounds[0] + bounds[1] >= 1.0, "{bounds:?}");
    }
}

#[test]
fn a_prior_that_sees_copies_of_the_bound_s_rows_does_certify_noise() {
    let data = Table { copies: 6, ..WIDE }.dataset();
    for trainer in [eager(Recipe::Auto).prior_fraction(0.5), eager(Recipe::Dropout)] {
        assert!(trainer.train(&data).unwrap_err().to_string().contains("800 of 960 rows"));
        assert!(
            trainer.clone().copies(Copies::Drop).train(&data).unwrap().certificate.bound() > 0.5
        );
        let trained = trainer.copies(Copies::Keep).train(&data).unwrap();
        assert!(trained.certificate.bound() < 0.5, "{}", trained.certificate);
        assert!(trained.warnings.iter().any(|warning| warning.contains("copies")));
    }
}

#[test]
fn pac_bayes_refuses_what_it_does_not_cover() {
    let pac_bayes = |recipe| eager(recipe).method(Method::PacBayes);
    for (trainer, cause) in [
        (pac_bayes(Recipe::Dropout), "infinite"),
        (pac_bayes(Recipe::Auto).predictor(Predictor::MeanWeights), "holdout"),
        (pac_bayes(Recipe::Auto).predictor(Predictor::Average { draws: 9 }), "holdout"),
    ] {
        let error = trainer.train(&BALANCED.dataset()).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Settings && error.to_string().contains(cause),
            "{error}"
        );
    }
}

/// Whoever has seen a measurement could otherwise go on training towards its very noise.
#[test]
fn a_resumed_model_is_measured_with_other_noise() {
    let trainer = crate::trainer().body(certinet::Body::dense(&[4]));
    let (data, trainer) = (BALANCED.dataset(), trainer.prior_fraction(0.0).epochs(1).draws(1));
    let mut trained = trainer.train(&data).unwrap();
    let mut errors = vec![trained.certificate.empirical_error()];
    for _ in 0..2 {
        let stage = trainer.resume(&trained.model, &data).unwrap();
        let unchanged = stage.posterior().clone();
        trained = stage.certify(&unchanged).unwrap();
        let error = trained.certificate.empirical_error();
        assert!(errors.iter().all(|earlier| (error - earlier).abs() > 1e-5), "{error}, {errors:?}");
        errors.push(error);
    }
}

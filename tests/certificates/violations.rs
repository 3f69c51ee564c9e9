//! How often certificates are false, over fresh samples whose true risk is known.

use crate::oracle::{Random, binomial_at_most, plausible};
use crate::world::{World, small};
use certinet::data::{Copies, Dataset};
use certinet::{BatchEngine, Body, Certificate, Inequality, Method, Predictor, Recipe, Trainer};

const REPETITIONS: u64 = 1000;
/// Large, so that a count of violations says something on both sides.
const DELTA: f64 = 0.3;

/// The certificates of one run, each with the true risk that it bounds.
type Run = Vec<(Certificate, f64)>;

/// Every run has the default seed, as users' runs do.
fn repeat(world: &World, trainer: &Trainer, sample: impl Fn(&mut Random) -> Dataset) -> Vec<Run> {
    let (mut random, trainer) = (Random(1), trainer.clone().delta(DELTA));
    let run = |_| {
        let model = trainer.train(&sample(&mut random)).unwrap().model;
        let with_risk = |one: Certificate| (one, world.risk(&model, one.predictor(), one.class()));
        model.view().certificates().map(with_risk).collect()
    };
    (0..REPETITIONS).map(run).collect()
}

fn on_independent_rows(trainer: &Trainer) -> Vec<Run> {
    let world = World::learnable();
    repeat(&world, trainer, |random| world.dataset(&world.draw(160, random)))
}

fn violations(runs: &[Run]) -> usize {
    runs.iter().filter(|run| run.iter().any(|(one, risk)| one.bound() < *risk)).count()
}

fn most_violations() -> usize {
    *plausible((0..REPETITIONS).map(|_| DELTA)).end()
}

/// A bound of 1 is never violated, so the bounds must also lie within `gap` of the risk on average.
#[track_caller]
fn assert_hold(runs: &[Run], gap: f64) {
    let count = violations(runs);
    assert!(count <= most_violations(), "{count} violations");
    let gaps: Vec<f64> = runs.iter().flatten().map(|(one, risk)| one.bound() - risk).collect();
    let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
    assert!(mean < gap, "the bounds lie {mean} above the risk");
}

/// The chance that so many rows have few enough errors to reject their true `risk` at `delta`.
fn chance_of_luck(rows: u64, risk: f64, delta: f64) -> f64 {
    binomial_at_most(rows, risk).into_iter().take_while(|&tail| tail < delta).last().unwrap_or(0.0)
}

/// Given its model, a run's held-out errors are binomial, and independent from class to class.
#[track_caller]
fn assert_binomial_law(runs: &[Run]) {
    assert_binomial_law_on(80, runs);
}

#[track_caller]
fn assert_binomial_law_on(rows: u64, runs: &[Run]) {
    let chance = |run: &Run| {
        assert_eq!(run.iter().map(|(one, _)| one.rows()).sum::<u64>(), rows);
        let delta = DELTA / run.len() as f64;
        let holds = run.iter().map(|(one, risk)| 1.0 - chance_of_luck(one.rows(), *risk, delta));
        1.0 - holds.product::<f64>()
    };
    let (count, expected) = (violations(runs), plausible(runs.iter().map(chance)));
    assert!(*expected.start() > 50, "the test has no power");
    assert!(expected.contains(&count), "{count} violations, not {expected:?}");
}

#[test]
fn pac_bayes_holds_with_a_learnt_prior() {
    assert_hold(&on_independent_rows(&small(&[]).draws(20)), 0.25);
    assert_hold(&on_independent_rows(&small(&[2]).draws(20)), 0.25);
}

/// With a KL near 0 this is nearly Chernoff's limit, so it must also fail now and then.
#[test]
fn catoni_at_a_lambda_from_validation_holds() {
    let linear = crate::trainer().body(Body::new()).classes([0, 1]).prior_fraction(0.5);
    let trainer = linear.epochs(3).learning_rate(0.5).draws(200);
    let runs = on_independent_rows(&trainer);
    assert!(runs.iter().flatten().all(|(one, _)| one.inequality() == Inequality::CatoniFixed));
    assert_hold(&runs, 0.1);
    assert!(violations(&runs) > 10, "only {} violations", violations(&runs));
    assert_hold(&on_independent_rows(&trainer.per_class(true)), 0.25);
}

#[test]
fn pac_bayes_holds_with_a_prior_without_data() {
    for inequality in [Inequality::Maurer, Inequality::Catoni] {
        let trainer = small(&[]).prior_fraction(0.0).inequality(inequality).draws(20);
        assert_hold(&on_independent_rows(&trainer), 0.3);
    }
}

#[test]
fn pac_bayes_holds_for_each_class_and_for_a_vote() {
    assert_hold(&on_independent_rows(&small(&[]).per_class(true).draws(20)), 0.4);
    let vote = small(&[]).predictor(Predictor::Vote { draws: 4 }).draws(20);
    assert_hold(&on_independent_rows(&vote), 0.75);
}

#[test]
fn holdouts_fail_as_often_as_the_binomial_law_says() {
    let predictors = [Predictor::Gibbs, Predictor::Vote { draws: 4 }, Predictor::MeanWeights];
    for (predictor, hidden) in predictors.into_iter().zip([&[2][..], &[], &[]]) {
        let trainer = small(hidden).method(Method::Holdout).predictor(predictor);
        assert_binomial_law(&on_independent_rows(&trainer));
    }
}

#[test]
fn holdouts_for_each_class_fail_as_often_as_the_binomial_law_says() {
    assert_binomial_law(&on_independent_rows(&small(&[]).method(Method::Holdout).per_class(true)));
}

/// One shuffle for all files of a length would hold out too few rows of a class in every one.
#[test]
fn files_sorted_by_label_fail_no_more_often_than_others() {
    let world = World::learnable();
    let trainer = small(&[]).method(Method::Holdout).predictor(Predictor::MeanWeights);
    for rows in [120, 140, 160] {
        let runs = repeat(&world, &trainer, |random| {
            let mut rows = world.draw(rows, random);
            rows.sort_by_key(|&(pixel, class)| (class, pixel));
            world.dataset(&rows)
        });
        assert_binomial_law_on(rows as u64 / 2, &runs);
    }
}

/// Labels are a coin, so every model's risk is ½. One class, or each, is copied four times.
#[test]
fn copied_rows_are_refused_and_hold_once_dropped() {
    let (mut random, mut violations) = (Random(3), [0; 2]);
    let trainer = small(&[]).draws(10).delta(DELTA);
    for run in 0..300 {
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for _ in 0..60 {
            let (row, label) = ([(); 60].map(|()| random.uniform() as f32), random.bit(0.5));
            let times = if run % 2 == 0 || label == 1 { 5 } else { 1 };
            values.extend(row.repeat(times));
            labels.extend(vec![label; times]);
        }
        let data = Dataset::classification(&values, 60, &labels).unwrap();
        let trainer = trainer.clone().method([Method::PacBayes, Method::Holdout][run / 2 % 2]);
        assert!(trainer.train(&data).unwrap_err().to_string().contains("exact copies"));
        for (count, copies) in violations.iter_mut().zip([Copies::Drop, Copies::Keep]) {
            let trained = trainer.clone().copies(copies).train(&data).unwrap();
            *count += usize::from(trained.certificate.bound() < 0.5);
        }
    }
    let most = *plausible([DELTA; 300]).end();
    assert!(violations[0] <= most && violations[1] > most, "{violations:?}");
}

/// Machines of very different sizes, one after another, and sorted by their label.
#[test]
fn sorted_groups_of_unequal_size_hold() {
    let world = World::learnable();
    for method in [Method::PacBayes, Method::Holdout] {
        let trainer = small(&[]).method(method).predictor(Predictor::Gibbs).draws(10);
        let runs = repeat(&world, &trainer, |random| {
            let mut machines = world.draw(60, random);
            machines.sort_by_key(|&(_, class)| class);
            // Those of class 0 are larger, so counting rows would flatter a model that names it.
            let size = |&(_, class): &(usize, usize)| if class == 0 { 8 } else { 1 };
            let rows =
                machines.iter().enumerate().flat_map(|(at, row)| vec![(at, *row); size(row)]);
            let (groups, rows): (Vec<_>, Vec<_>) = rows.unzip();
            world.dataset(&rows).with_groups(&groups).unwrap()
        });
        assert_hold(&runs, 0.4);
    }
}

/// Untrained models are all alike, so the best of several is just the luckiest.
#[test]
fn the_best_of_several_tries_holds() {
    let world = World::unlearnable();
    let trainer = small(&[]).method(Method::Holdout).predictor(Predictor::Gibbs).epochs(0).tries(5);
    let runs = repeat(&world, &trainer, |random| world.dataset(&world.draw(160, random)));
    let chance = 1.0 - (1.0 - chance_of_luck(80, 0.5, DELTA / 5.0)).powi(5);
    assert!(chance < DELTA);
    assert!(plausible(runs.iter().map(|_| chance)).contains(&violations(&runs)));
}

/// 30 machines, each of which repeats one reading 6 times. Unless they are declared, copies of the
/// bound's rows leak into the prior.
fn on_machines(trainer: &Trainer, declared: bool) -> Vec<Run> {
    let world = World::unlearnable();
    repeat(&world, trainer, |random| {
        let data = world.dataset(&world.draw(30, random).repeat(6));
        let groups: Vec<usize> = (0..data.len()).map(|row| row % 30).collect();
        if declared { data.with_groups(&groups).unwrap() } else { data }
    })
}

#[test]
fn grouped_rows_hold_if_declared_and_fail_if_not() {
    for method in [Method::PacBayes, Method::Holdout] {
        let trainer = small(&[]).method(method).predictor(Predictor::Gibbs).draws(10);
        let declared = on_machines(&trainer, true);
        assert!(declared.iter().flatten().all(|(one, _)| one.is_grouped() && one.rows() == 15));
        assert_hold(&declared, 0.45);
        let count = violations(&on_machines(&trainer.copies(Copies::Keep), false));
        assert!(count > most_violations(), "{method} was violated only {count} times");
    }
}

/// The target is one of two levels plus uniform noise, so an interval's true coverage is a length.
#[test]
fn intervals_cover_too_little_as_often_as_the_binomial_law_says() {
    let mut random = Random(2);
    let trainer = crate::trainer().recipe(Recipe::Dropout).regress(true).body(Body::new());
    let trainer = trainer.predictor(Predictor::MeanWeights).prior_fraction(0.25).epochs(5);
    let inputs = Dataset::numbers(&[0.0, 1.0], 1).unwrap();
    let is_violated = |&seed: &u64| {
        let levels: Vec<f32> = (0..120).map(|_| random.bit(0.5) as f32).collect();
        let targets: Vec<f32> = levels.iter().map(|x| x + random.uniform() as f32).collect();
        let data = Dataset::regression(&levels, 1, &targets).unwrap();
        let trained = trainer.clone().coverage(0.8).delta(DELTA).seed(seed).train(&data).unwrap();
        assert_eq!((trained.certificate.rows(), trained.certificate.bound()), (90, 1.0 - 0.8));
        let mut engine = BatchEngine::new(&trained.model, 0);
        let predictions = engine.predict(&inputs, Predictor::MeanWeights).unwrap();
        let covered = predictions.iter().zip([0.0, 1.0]).map(|(prediction, level)| {
            let [lower, upper] = prediction.value().unwrap().interval.unwrap();
            (upper - level).clamp(0.0, 1.0) - (lower - level).clamp(0.0, 1.0)
        });
        covered.sum::<f64>() / 2.0 < 0.8
    };
    let count = (0..REPETITIONS).filter(is_violated).count();
    let expected = plausible((0..REPETITIONS).map(|_| chance_of_luck(90, 0.2, DELTA)));
    assert!(expected.contains(&count), "{count} violations, not {expected:?}");
}

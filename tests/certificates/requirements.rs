//! Requirements hold in all but δ of the samples, and waste none of that.

use crate::oracle::{Random, binomial_at_most, clopper_pearson, plausible};
use crate::simulation::{Draw, Simulation};
use certinet::audit::Assessor;
use certinet::data::Dataset;
use certinet::{Body, Certificate, Claim, ErrorKind, Inequality, Model};

const REPETITIONS: usize = 300;
/// Large, so that a count of violations says something on both sides.
const DELTA: f64 = 0.3;
/// So many scores almost never tie.
const FINE: usize = 2000;

/// Every certificate of one run, each with its true risk.
type Run = Vec<(Certificate, f64)>;

fn assessor() -> Assessor {
    Assessor::new().compute(&crate::threads(1)).positive([1])
}

fn calibrated(levels: usize) -> Simulation {
    Simulation::new(levels, &[|score| score])
}

fn repeat(
    task: &Simulation,
    certify: impl FnMut(&mut Random) -> Result<Model, certinet::Error>,
) -> Vec<Run> {
    repeat_for(REPETITIONS, task, certify)
}

/// The run of each sample that proves the requirement.
fn repeat_for(
    samples: usize,
    task: &Simulation,
    mut certify: impl FnMut(&mut Random) -> Result<Model, certinet::Error>,
) -> Vec<Run> {
    let mut random = Random(3);
    let run = |_| match certify(&mut random) {
        Err(error) if error.kind() == ErrorKind::Unproven => None,
        model => Some(task.risks(&model.unwrap())),
    };
    (0..samples).filter_map(run).collect()
}

fn assessed(task: &Simulation, rows: usize, assessor: Assessor) -> Vec<Run> {
    let assessor = assessor.delta(DELTA);
    repeat(task, |random| Ok(assessor.assess(&task.dataset(&task.draw(rows, random)))?.model))
}

/// The runs in which any certificate is false must be as many as a chance from `least` to δ gives.
#[track_caller]
fn assert_violated(runs: &[Run], least: f64) {
    let count = runs.iter().filter(|run| run.iter().any(|(one, risk)| one.bound() < *risk)).count();
    let range = |chance| plausible((0..REPETITIONS).map(|_| chance));
    let expected = *range(least).start()..=*range(DELTA).end();
    assert!(runs.len() > REPETITIONS / 5, "only {} runs proved anything", runs.len());
    assert!(expected.contains(&count), "{count} violations, not {expected:?}");
}

/// A cut-off that rows of a continuous score choose is false with a chance that is known exactly:
/// that of the most losses which still pass. Half of δ, or twice, would give far more or fewer.
#[test]
fn cut_offs_fail_as_often_as_their_ranks_say() {
    let task = calibrated(FINE);
    for assessor in
        [assessor().max_miss(0.2), assessor().max_false_alarm(0.2), assessor().coverage(0.8)]
    {
        let assessor = assessor.delta(DELTA);
        let certify = |random: &mut Random| {
            Ok(assessor.assess(&task.dataset(&task.draw(200, random)))?.model)
        };
        let runs = repeat_for(1000, &task, certify);
        let chance = |run: &Run| {
            let tails = binomial_at_most(run[0].0.rows(), 0.2).into_iter();
            tails
                .take_while(|&tail| tail <= DELTA * if run.len() > 1 { 0.99 } else { 1.0 })
                .last()
                .unwrap()
        };
        let count = runs.iter().filter(|run| run[0].0.bound() < run[0].1).count();
        let expected = plausible(runs.iter().map(chance));
        assert!(*expected.start() > 150 && expected.contains(&count), "{count}, not {expected:?}");
    }
}

#[test]
fn ties_and_rare_classes_are_safe() {
    let (tied, rare) = (calibrated(7), Simulation::new(FINE, &[|score| 0.15 * score * score]));
    for (task, least) in [(&tied, 0.0), (&rare, 0.1)] {
        assert_violated(&assessed(task, 400, assessor().max_miss(0.18)), least);
        assert_violated(&assessed(task, 400, assessor().per_class(true).coverage(0.82)), least);
    }
    // Flagging the three highest scores of seven has a false-alarm rate of 0.184, and so just fails.
    assert_violated(&assessed(&tied, 400, assessor().max_false_alarm(0.18)), 0.15);
}

/// Where every threshold just fails the requirement, each start's share of δ is at risk.
#[test]
fn precision_and_abstention_spend_their_delta_and_no_more() {
    let flat = Simulation::new(FINE, &[|_| 0.799]);
    let two_sided = Simulation::new(FINE, &[|score| if score < 0.5 { 0.201 } else { 0.799 }]);
    for (task, assessor) in
        [(&flat, assessor().min_precision(0.8)), (&two_sided, assessor().max_error(0.2))]
    {
        let proved = assessed(task, 800, assessor).len();
        assert!(
            (20..=*plausible((0..REPETITIONS).map(|_| DELTA)).end()).contains(&proved),
            "{proved}"
        );
    }
    for (task, assessor) in [
        (calibrated(FINE), assessor().min_precision(0.8)),
        (calibrated(12), assessor().max_error(0.15)),
    ] {
        let runs = assessed(&task, 800, assessor);
        assert_violated(&runs, 0.0);
        let mean_risk =
            runs.iter().map(|run| run[0].1 / run[0].0.bound()).sum::<f64>() / runs.len() as f64;
        assert!(mean_risk > 0.7, "the risk is only {mean_risk} of what is allowed");
    }
}

#[test]
fn subgroups_all_hold_at_once() {
    let sites =
        Simulation::new(FINE, &[|score| score, |score| 0.3 + 0.4 * score, |score| score * score]);
    // One cut-off must suit the worst site, which then has all of δ.
    assert_violated(&assessed(&sites, 600, assessor().max_miss(0.2)), 0.2);
    assert_violated(&assessed(&sites, 600, assessor()), 0.2);
    assert_violated(&assessed(&sites, 600, assessor().max_error(0.4)), 0.0);
}

/// Each machine repeats one reading, so that 100 of them are worth 100 rows.
#[test]
fn requirements_on_groups_hold_if_declared_and_fail_if_not() {
    let task = calibrated(FINE);
    let on_machines = |assessor: &Assessor, declared: bool| {
        repeat(&task, |random| {
            let data = task.dataset(&task.draw(150, random).repeat(6));
            let groups: Vec<usize> = (0..data.len()).map(|row| row % 150).collect();
            let data = if declared { data.with_groups(&groups)? } else { data };
            Ok(assessor.clone().delta(0.1).assess(&data)?.model)
        })
    };
    let violations = |runs: Vec<Run>| {
        assert!(runs.len() > REPETITIONS / 2);
        runs.iter().filter(|run| run.iter().any(|(one, risk)| one.bound() < *risk)).count()
    };
    let most = *plausible((0..REPETITIONS).map(|_| 0.1)).end();
    for assessor in [
        assessor().max_miss(0.3),
        assessor().min_precision(0.6),
        assessor().max_error(0.3),
        assessor().coverage(0.8),
    ] {
        assert!(violations(on_machines(&assessor, true)) <= most);
    }
    assert!(violations(on_machines(&assessor().max_miss(0.3), false)) > most);
}

/// Groups of 20 independent rows vary far less than a coin, and groups of one no less.
#[test]
fn betting_on_groups_holds_and_beats_chernoff() {
    let task = calibrated(FINE);
    for (size, least, gain) in [(20, 0.0, 0.02), (1, 0.05, -0.02)] {
        let runs = repeat(&task, |random| {
            let groups: Vec<usize> = (0..60 * size).map(|row| row / size).collect();
            let data = task.dataset(&task.draw(groups.len(), random)).with_groups(&groups)?;
            Ok(assessor().delta(DELTA).assess(&data)?.model)
        });
        assert_violated(&runs, least);
        let gain_of = |run: &Run| {
            let own = run[0].0;
            assert_eq!((own.inequality(), own.rows()), (Inequality::Betting, 60));
            crate::oracle::kl_inverse(own.empirical_error(), -DELTA.ln() / 60.0) - own.bound()
        };
        let mean = runs.iter().map(gain_of).sum::<f64>() / runs.len() as f64;
        assert!(mean > gain, "{mean} with groups of {size}");
    }
}

/// The network, its scores and its threshold all come from the sample.
#[test]
fn trained_networks_meet_their_requirements() {
    let task = calibrated(400);
    let trainer = crate::trainer()
        .body(Body::new())
        .positive([1])
        .epochs(3)
        .delta(DELTA)
        .prior_fraction(0.25);
    for (trainer, least) in [(trainer.clone().max_miss(0.2), 0.2), (trainer.max_error(0.3), 0.0)] {
        let runs = repeat(&task, |random| {
            let seed = random.below(1 << 30) as u64;
            Ok(trainer.clone().seed(seed).train(&task.dataset(&task.draw(400, random)))?.model)
        });
        assert_violated(&runs, least);
    }
}

/// So many rows of each class, whose scores are 1, 2, 3 and so on.
fn ranked(count: usize) -> Dataset {
    let scores: Vec<f32> = (0..2 * count).map(|row| (row / 2 + 1) as f32).collect();
    Dataset::classification(&scores, 1, &(0..2 * count).map(|row| row % 2).collect::<Vec<_>>())
        .unwrap()
}

fn threshold(model: &Model) -> f64 {
    model.view().decision_rule().unwrap().threshold().unwrap()
}

/// An assessed cut-off lies one step of an `f32` beyond its row.
const STEP: f64 = f32::EPSILON as f64;

#[test]
fn a_threshold_is_at_the_last_rank_that_passes() {
    for (count, losses) in [(149, 0), (500, 4), (1000, 12)] {
        let misses = assessor().max_miss(0.02).assess(&ranked(count)).unwrap().model;
        // A score of 1 is the same in any precision.
        assert_eq!(threshold(&misses), ((losses + 1) as f64 * (1.0 - STEP)).max(1.0));
        let alarms = assessor().max_false_alarm(0.02).assess(&ranked(count)).unwrap().model;
        assert_eq!(threshold(&alarms), ((count - losses) as f64 * (1.0 + STEP)).next_up());

        let companion = misses.view().companion().unwrap();
        let limit = clopper_pearson(count - losses, count as u64, 0.0005);
        assert_eq!((companion.claim(), companion.rows()), (Claim::FalseAlarm, count as u64));
        assert!((companion.bound() - limit).abs() < 1e-9, "{} for {limit}", companion.bound());
    }
}

#[test]
fn a_set_s_cut_off_is_at_the_last_rank_that_passes() {
    // The true labels have the probabilities 1/1024 to 1000/1024. At δ = 0.05, 38 of 1,000 may be
    // left out for 95 %. At δ/2, 15 of each class's 500 may.
    let rank = |row: usize| (row + 1) as f32 / 1024.0;
    let scores: Vec<f32> =
        (0..1000).map(|row| if row % 2 == 1 { rank(row) } else { 1.0 - rank(row) }).collect();
    let data =
        Dataset::classification(&scores, 1, &(0..1000).map(|row| row % 2).collect::<Vec<_>>())
            .unwrap();
    let overall = assessor().coverage(0.95).assess(&data).unwrap().model;
    assert_eq!(threshold(&overall), 39.0 / 1024.0 * (1.0 - STEP));
    let each = assessor().coverage(0.95).per_class(true).assess(&data).unwrap().model;
    let cut_offs = [0, 1].map(|class| each.view().decision_rule().unwrap().threshold_for(class));
    assert_eq!(cut_offs, [31.0, 32.0].map(|rank| rank / 1024.0 * (1.0 - STEP)));
}

/// The scores are 20 tied blocks, so the candidates are known: right above the tenth, wrong below.
#[test]
fn a_sequence_stops_at_the_last_threshold_that_passes() {
    let task = calibrated(20);
    let rows: Vec<_> = (0..4000)
        .map(|row| Draw { site: 0, level: row % 20, class: usize::from(row % 20 >= 10) })
        .collect();
    // Flagging one wrong block gives a precision of 0.909, two 0.833 and three 0.769.
    for (precision, lowest) in [(0.95, 10.0), (0.88, 9.0), (0.8, 8.0)] {
        let model = assessor().min_precision(precision).assess(&task.dataset(&rows)).unwrap().model;
        assert!((threshold(&model) - (lowest + 0.5) / 20.0).abs() < 1e-6, "{precision}");
        let misses = model.view().companion().unwrap();
        let limit = clopper_pearson(0, misses.rows(), 0.0005 / misses.rows() as f64);
        assert!((misses.bound() - limit).abs() < 1e-9);
    }
}

#[test]
fn what_cannot_be_proved_is_refused_with_what_can() {
    let refusal = |assessor: Assessor, data: &Dataset| {
        let error = assessor.assess(data).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unproven, "{error}");
        error.to_string()
    };
    let few = refusal(assessor().max_miss(0.02), &ranked(100));
    for part in [
        "at least 149 held-out rows that are positive, and there are 100",
        "`max_miss` 0.0297",
        "about 298 rows",
    ] {
        assert!(few.contains(part), "{few}");
    }
    assert!(assessor().max_miss(0.0297).assess(&ranked(100)).is_ok());
    let weak = refusal(assessor().min_precision(0.9), &ranked(1000));
    assert!(weak.contains("it takes a better model"), "{weak}");
}

#[test]
fn an_engine_applies_an_assessed_model_s_threshold() {
    let model = assessor().max_miss(0.02).assess(&ranked(500)).unwrap().model;
    let mut scratch = vec![0.0; certinet::Engine::scratch_len(&model.view())];
    let mut engine = certinet::Engine::new(&model.view(), 0, &mut scratch).unwrap();
    let mut class = |score: f32| {
        engine.predict(&[score], certinet::Predictor::Assessed).unwrap().class().unwrap().index
    };
    assert_eq!([class(4.9), class(5.0)], [0, 1]);
}

//! A monitor's alarms are rarely false, however long it looks, and come soon when they are true.

use crate::oracle::{Random, plausible};
use certinet::Model;
use certinet::audit::{Assessor, Monitor};
use certinet::data::Dataset;

/// Rows with these scores, all far above the threshold, of which those that are `missed` are below.
fn positives(missed: impl IntoIterator<Item = bool>) -> Dataset {
    let scores: Vec<f32> =
        missed.into_iter().map(|missed| if missed { 0.0 } else { 1.0 }).collect();
    Dataset::classification(&scores, 1, &vec![1; scores.len()]).unwrap()
}

/// A model whose one certificate has a bound of 5 %, and whose sets lack class 1 at a score of 0.
fn five_percent() -> Model {
    let labels: Vec<usize> = (0..100).map(|row| row % 2).collect();
    let scores: Vec<f32> = labels.iter().map(|&label| label as f32).collect();
    let data = Dataset::classification(&scores, 1, &labels).unwrap();
    let model =
        Assessor::new().compute(&crate::threads(1)).coverage(0.95).assess(&data).unwrap().model;
    assert_eq!(model.certificate().unwrap().bound(), 0.05);
    model
}

fn monitor() -> Monitor {
    Monitor::new().compute(&crate::threads(1))
}

/// The row of the alarm in each of so many runs, whose rows have these risks.
fn alarms(monitor: &Monitor, runs: usize, risks: &[f64]) -> Vec<Option<usize>> {
    let (model, mut random) = (five_percent(), Random(4));
    let run = |_| {
        let data = positives(risks.iter().map(|&risk| random.bit(risk) == 1));
        monitor.monitor(&model, &data).unwrap().alarm().map(|alarm| alarm.row)
    };
    (0..runs).map(run).collect()
}

fn median(mut alarms: Vec<Option<usize>>) -> usize {
    alarms.sort_by_key(|alarm| alarm.unwrap_or(usize::MAX));
    alarms[alarms.len() / 2].unwrap()
}

#[test]
fn a_risk_at_the_bound_raises_false_alarms_at_no_more_than_the_rate() {
    let count = alarms(&monitor().alpha(0.3), 1000, &[0.05; 1000]).iter().flatten().count();
    assert!((100..=*plausible([0.3; 1000]).end()).contains(&count), "{count}");
}

#[test]
fn twice_the_bound_is_typically_found_within_400_rows() {
    let found = median(alarms(&monitor(), 200, &[0.1; 1000]));
    println!("median alarm at row {found}");
    assert!(found < 350, "{found}");
}

#[test]
fn a_long_good_spell_does_not_hide_a_later_failure() {
    let risks = [[0.01; 5000], [0.2; 5000]].concat();
    let found = median(alarms(&monitor(), 20, &risks));
    assert!((5000..5200).contains(&found), "{found}");
}

/// Noise must not be drawn again for old rows, or every run would be a new chance of an alarm.
#[test]
fn a_growing_file_keeps_what_its_rows_have_shown() {
    let world = crate::world::World::learnable();
    let trainer =
        crate::world::small(&[2]).predictor(certinet::Predictor::Average { draws: 2 }).epochs(0);
    let model = trainer.train(&world.dataset(&world.draw(100, &mut Random(5)))).unwrap().model;
    let (rows, mut before) = (world.draw(100, &mut Random(6)), 0.0);
    for count in 1..=rows.len() {
        let found = monitor().monitor(&model, &world.dataset(&rows[..count])).unwrap();
        let errors = (found.claims[0].empirical_error.unwrap() * count as f64).round();
        assert!(errors == before || errors == before + 1.0, "{before}, then {errors}");
        before = errors;
    }
}

#[test]
fn groups_count_once_they_are_finished() {
    let grouped = |data: Dataset, size: usize| {
        let groups: Vec<usize> = (0..data.len()).map(|row| row / size).collect();
        data.with_groups(&groups).unwrap()
    };
    let good = Dataset::classification(&[0.0, 1.0].repeat(200), 1, &[0, 1].repeat(200)).unwrap();
    let model = Assessor::new().assess(&grouped(good, 4)).unwrap().model;
    let found = monitor().monitor(&model, &grouped(positives([true; 50]), 5)).unwrap();
    assert_eq!((found.rows, found.claims[0].rows, found.alarm().unwrap().row % 5), (45, 9, 4));

    let interleaved = positives([true; 4]).with_groups(&["a", "b", "a", "c"]).unwrap();
    let error = monitor().monitor(&model, &interleaved).unwrap_err().to_string();
    assert!(error.starts_with("row 3: an earlier group goes on"), "{error}");
    assert!(monitor().monitor(&model, &positives([true; 4])).is_err());
}

#[test]
fn drift_is_found_in_the_column_that_moved_and_rarely_elsewhere() {
    let mut random = Random(7);
    let mut rows = |count: usize, shift: f32| -> Vec<f32> {
        (0..3 * count)
            .map(|at| random.uniform() as f32 + if at % 3 == 1 { shift } else { 0.0 })
            .collect()
    };
    let mut false_reports = 0;
    for seed in 0..100 {
        let old = rows(2000, 0.0);
        let labels: Vec<bool> = old.chunks(3).map(|row| row[0] > 0.5).collect();
        let trainer = crate::trainer().body(certinet::Body::new()).epochs(0).draws(1).seed(seed);
        let model =
            trainer.train(&Dataset::classification(&old, 3, &labels).unwrap()).unwrap().model;
        let found =
            monitor().monitor(&model, &Dataset::numbers(&rows(500, 0.3), 3).unwrap()).unwrap();
        assert!(found.claims.is_empty());
        let columns: Vec<_> = found.drift.unwrap().into_iter().map(|drift| drift.column).collect();
        assert!(columns.contains(&"column 2".into()), "{seed}");
        false_reports += usize::from(columns.len() > 1);
    }
    assert!(plausible([0.01; 100]).contains(&false_reports), "{false_reports}");
}

//! The width of certified intervals.

use super::*;
use crate::guarantee::certify::certify_on_new_rows;
use crate::{BatchEngine, Trainer};

const INTERVALS: Terms = Terms {
    method: Method::Holdout,
    predictor: Predictor::MeanWeights,
    requirement: covering(0.95),
    ..TERMS
};

/// Rows that all have the same input.
pub fn rows(targets: impl IntoIterator<Item = Field<'static>>) -> Dataset {
    let fields = targets.into_iter().flat_map(|target| [Field::Number(0.5), target]);
    Dataset::table(&["x", "y"], &fields.collect::<Vec<_>>(), Some("y")).unwrap()
}

fn from_101(count: u32) -> Dataset {
    rows((1..=count).map(|step| Field::Number(100.0 + f64::from(step))))
}

/// A linear model, with intervals from these rows.
pub fn calibrated(data: &Dataset) -> Result<Model> {
    let training = Dataset::regression(&normals(8, 1), 1, &normals(8, 2)).unwrap();
    let trainer = Trainer::new().regress(true).body(Body::new()).epochs(1);
    let model = trainer.train_uncertified(&training).unwrap();
    Ok(certify_on_new_rows(&model, data, &INTERVALS, 0.into(), &one_thread())?.model)
}

/// The interval that these rows certify for that input, and the share of them that it misses.
fn interval(data: &Dataset) -> Result<([f64; 2], f64)> {
    let model = calibrated(data)?;
    let predictions = BatchEngine::new(&model, 0).predict(data, INTERVALS.predictor).unwrap();
    let ends = predictions.iter().find_map(|prediction| prediction.value()?.interval);
    Ok((ends.unwrap(), model.view().certificate().unwrap().empirical_error))
}

#[test]
fn an_interval_ends_just_past_the_last_target_that_it_must_hold() {
    // P(Binomial(1000, 0.05) ≤ k) is 0.043 for k = 38, and 0.060 for 39. For groups,
    // 1000·kl(k/1000‖0.05) is 3.02 for k = 34 and 2.63 for 35, against ln 20 = 2.996.
    let groups = from_101(1000).with_groups(&(0..1000).collect::<Vec<_>>()).unwrap();
    for (data, misses) in [(from_101(59), 0.0), (from_101(1000), 38.0), (groups, 34.0)] {
        let (([_, upper], missed), count) = (interval(&data).unwrap(), data.len() as f64);
        assert_eq!(missed, misses / count);
        let excess = upper - (100.0 + count - misses);
        // The mean is 0 and the deviation 1, so the clearance is 10⁻⁴·(1 + upper).
        assert!((excess / upper - 1e-4).abs() < 2e-6, "{excess} with {count} rows");
    }
}

#[test]
fn rows_that_give_no_interval_are_refused() {
    for (data, cause) in [
        (from_101(58), "at least 59 held-out rows, and there are 58"),
        (rows([Field::Number(f64::MAX); 59]), "too large for a finite interval"),
        (rows([Field::Text("high"); 59]), ": the target is not a number"),
    ] {
        let error = interval(&data).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

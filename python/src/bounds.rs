//! The arithmetic of certificates.

use crate::errors::SettingsError;
use pyo3::prelude::*;

macro_rules! bounds {
    ($($name:ident($($argument:ident: $type:ty),+) -> $result:ty;)+) => {$(
        #[pyfunction]
        pub fn $name($($argument: $type),+) -> PyResult<$result> {
            certinet::bound::$name($($argument),+).map_err(refusal)
        }
    )+};
}

bounds! {
    binomial_upper(errors: u64, rows: u64, delta: f64) -> f64;
    binomial_lower(errors: u64, rows: u64, delta: f64) -> f64;
    rows_for_coverage(coverage: f64, delta: f64) -> u64;
    mean_upper(mean: f64, terms: u64, delta: f64) -> f64;
    mean_lower(mean: f64, terms: u64, delta: f64) -> f64;
    kl(q: f64, p: f64) -> f64;
    kl_inverse(q: f64, budget: f64) -> f64;
    kl_inverse_lower(q: f64, budget: f64) -> f64;
    maurer(error: f64, kl: f64, rows: u64, delta: f64) -> f64;
    catoni(error: f64, kl: f64, rows: u64, delta: f64, lambda_: f64, alpha: f64) -> f64;
    catoni_fixed(error: f64, kl: f64, rows: u64, delta: f64, lambda_: f64) -> f64;
    catoni_fixed_lambda(expected_error: f64, rows: u64, delta: f64) -> f64;
    catoni_lambda(error: f64, kl: f64, rows: u64, delta: f64, alpha: f64) -> f64;
}

#[pyfunction]
pub fn betting_upper(terms: Vec<f64>, delta: f64) -> PyResult<f64> {
    certinet::bound::betting_upper(&terms, delta).map_err(refusal)
}

fn refusal(error: certinet::bound::BoundError) -> PyErr {
    SettingsError::new_err(error.to_string())
}

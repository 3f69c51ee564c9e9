//! `certinet._native`: carries arrays and settings to the library, and its results back.
//!
//! What users see, with its types and documentation, is the Python in `certinet/`.

mod answers;
mod auditing;
mod bounds;
mod errors;
mod job;
mod making;
mod model;
mod rows;
mod settings;
mod words;

use pyo3::prelude::*;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

/// Runs the `certinet` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| certinet::command::run(arguments))
}

/// Replaces a file, whole or not at all.
#[pyfunction]
fn write(py: Python, path: PathBuf, contents: &[u8]) -> io::Result<()> {
    let named = |error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    };
    py.detach(|| certinet::present::write_file(&path, contents).map_err(named))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        answers::{Answers, predict, predict_row},
        auditing::{certify, monitor, report, verify},
        bounds::{
            betting_upper, binomial_lower, binomial_upper, catoni, catoni_fixed,
            catoni_fixed_lambda, catoni_lambda, kl, kl_inverse, kl_inverse_lower, maurer,
            mean_lower, mean_upper, rows_for_coverage,
        },
        errors::panic,
        making::{assess, import_onnx, train},
        model::NativeModel,
        rows::{Rows, read},
        run_command, write,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const CATONI_ALPHA: f64 = certinet::bound::CATONI_ALPHA;
}

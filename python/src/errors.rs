//! The library's errors and panics as Python exceptions.

use crate::words;
use certinet::ErrorKind;
use pyo3::exceptions::PyOSError;
use pyo3::import_exception;
use pyo3::prelude::*;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

import_exception!(certinet._errors, DataError);
import_exception!(certinet._errors, InternalError);
import_exception!(certinet._errors, ModelError);
import_exception!(certinet._errors, NumericError);
import_exception!(certinet._errors, SettingsError);
import_exception!(certinet._errors, UnprovenError);

/// An exception that `?` can also make of the library's errors.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<certinet::Error> for Failure {
    fn from(error: certinet::Error) -> Self {
        let message = words::line(error.message());
        Self(match error.kind() {
            ErrorKind::Settings => SettingsError::new_err(message),
            ErrorKind::Model => ModelError::new_err(message),
            ErrorKind::Numeric => NumericError::new_err(message),
            ErrorKind::Io => PyOSError::new_err(message),
            ErrorKind::Unproven => UnprovenError::new_err(message),
            _ => DataError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}

/// Runs `work`, and makes an ordinary exception of a panic. PyO3's own passes `except Exception`.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(of_panic(&*payload)))
}

fn of_panic(payload: &dyn Any) -> Failure {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    InternalError::new_err(format!("a bug in certinet: {cause}")).into()
}

/// Panics in a job, since no known input does and the tests need one that does.
#[pyfunction]
pub fn panic(py: Python, message: String) -> Result<()> {
    crate::job::run(py, move || panic!("{message}"))
}

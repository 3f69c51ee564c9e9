//! What the tests need. None of it is part of the API.

pub use crate::guarantee::audit::diagnosis::{ClassDiagnosis, Diagnosis, Estimate};

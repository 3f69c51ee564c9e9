//! What either method returns.

use crate::runtime::certificate::Certificate;
use alloc::vec::Vec;

pub(super) struct Evidence {
    /// One for each scope, and then the companion if there is one.
    pub certificates: Vec<Certificate>,
    pub class_errors: Vec<Option<f64>>,
    /// Those of the decision rule, if the claim has one.
    pub cut_offs: Vec<f64>,
}

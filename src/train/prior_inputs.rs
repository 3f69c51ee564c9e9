//! All that a prior may learn from, beside its settings.

use crate::data::{Encoding, PriorRows};
use crate::math::compute::Compute;
use crate::math::noise::Seed;

#[derive(Clone, Copy)]
pub(crate) struct PriorInputs<'a> {
    pub rows: &'a PriorRows<'a>,
    pub encoding: &'a Encoding,
    pub seed: Seed,
    pub compute: &'a Compute,
}

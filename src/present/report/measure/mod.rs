//! What the report measures on labelled rows. None of it is guaranteed.

mod importance;
mod measurements;
mod rate;
mod roc;
mod rows;

pub use importance::{Importance, InputSets};
pub use measurements::{ClassRates, Measurements, Rates, SubgroupRates};
pub use rate::Rate;
pub use roc::Roc;

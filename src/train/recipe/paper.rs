//! The protocol of section 6 of Biggs and Guedj.

use super::situation::Defaults;
use crate::learn::net::{Body, LayerDefaults};
use crate::train::schedule::Schedule;

pub(super) fn defaults() -> Defaults {
    Defaults {
        body: Body::dense(&[100; 3]),
        style: LayerDefaults::PAPER,
        prior: Schedule::PAPER,
        posterior: Schedule::PAPER,
    }
}

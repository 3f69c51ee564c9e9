//! Watching a model in use: whether new rows contradict its certificate, or have drifted.

mod watch;
mod wealth;

pub use watch::{Alarm, ClaimWatch, Monitor, Monitoring};

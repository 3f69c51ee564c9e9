//! Runs the `certinet` binary on small generated files, as a user would.

mod bad_input;
mod habits;
mod interface;
#[cfg(target_os = "linux")]
mod limits;
mod nothing_lost;
mod predict;
mod reading;
mod report;
mod requirements;
mod support;
mod train;

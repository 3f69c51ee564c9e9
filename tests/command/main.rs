//! Runs the `certinet` binary on small generated files, as a user would.

mod bad_input;
mod caveats;
mod habits;
mod import;
mod interface;
#[cfg(target_os = "linux")]
mod limits;
mod nothing_lost;
mod onnx;
mod predict;
mod prior;
mod reading;
mod report;
mod requirements;
mod support;
mod train;

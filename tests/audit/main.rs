//! Verifying, certifying again, inspecting and reporting, as an auditor would.

#[cfg(feature = "cli")]
mod command;
mod diagnosis;
mod edits;
mod honest;
mod new_rows;
#[path = "../../examples/sensors/readings.rs"]
mod readings;
mod support;

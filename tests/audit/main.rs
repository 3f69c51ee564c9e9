//! Verifying, certifying again, inspecting and reporting, as an auditor would.

mod changed_rows;
#[cfg(feature = "cli")]
mod command;
mod dependence;
mod diagnosis;
mod edits;
mod false_alarms;
mod hidden_overlap;
mod honest;
mod images;
mod new_rows;
#[path = "../../examples/sensors/readings.rs"]
mod readings;
mod seen_rows;
mod support;
mod tables;

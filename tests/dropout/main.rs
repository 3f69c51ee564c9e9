//! The dropout family: its objectives, predictions, Gaussian process, choices and intervals.

mod choice;
mod enumeration;
mod intervals;
mod objectives;
mod process;
mod refusals;
mod regression;
mod support;

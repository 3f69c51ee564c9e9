//! The `bound` module against values and formulas that were worked out apart from it.

mod arguments;
mod betting;
mod properties;
mod values;

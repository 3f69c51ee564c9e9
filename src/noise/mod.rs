//! The noise layer.

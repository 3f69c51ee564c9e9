//! The bound layer.

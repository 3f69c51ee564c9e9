//! The preprocess layer.

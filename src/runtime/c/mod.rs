//! A model as one C header, which runs without this library.

mod answers;
mod arena;
mod header;
mod inputs;
mod integer;
mod network;
mod preface;
mod self_test;
mod signal;
mod source;
mod text;

pub use header::CHeader;

//! What only a host does with a model file: writing, exporting and auditing it.

mod contents;
mod digest;
mod export;
mod file;
mod header;
mod tensors;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use contents::Contents;

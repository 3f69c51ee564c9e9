//! Networks from other tools, in ONNX files.
//!
//! The graph is run once on a symbolic row, whose elements are terms. Operators that only reorder
//! or scale rewrite those terms. The others add nodes to a draft, and fusing the draft folds batch
//! normalisation and activations into the layers before them.

mod draft;
mod fusion;
mod importer;
mod inputs;
mod limits;
mod logits;
mod operators;
mod proto;
mod storage;
mod tensor;
mod translation;

pub use importer::{Imported, Importer};

//! ONNX's operators: a function for each, and a line in the list.

mod activations;
mod arithmetic;
mod classifiers;
mod constants;
mod layers;
mod list;
mod onnx_node;
mod pools;
mod reshaping;
mod selecting;
mod sliding;

pub(super) use list::{check_all_are_supported, translate};
pub(super) use onnx_node::{Item, OnnxNode};

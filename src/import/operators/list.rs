//! The supported operators, with the attributes that each may have.

use super::onnx_node::{Item, OnnxNode};
use super::{activations, arithmetic, classifiers, constants, layers, pools, reshaping, selecting};
use crate::base::error::{Result, bail};
use crate::data::quoted;
use crate::import::limits;
use crate::import::logits::Logits;
use crate::import::proto::{AttributeProto, GraphProto, NodeProto};
use crate::import::storage::decode;
use crate::import::tensor::OnnxTensor;
use crate::runtime::graph::Pooling;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

enum Translator {
    /// Gives a tensor.
    Plain(fn(&mut OnnxNode) -> Result<OnnxTensor>),
    /// Keeps the elements in their order, so logits pass through it unchanged.
    Transparent(fn(&mut OnnxNode) -> Result<OnnxTensor>),
    /// May give logits, or several results.
    Items(fn(&mut OnnxNode) -> Result<Vec<Item>>),
}

/// An operator's translation, and its known attributes between spaces. Any other attribute may
/// change its meaning, and is refused.
fn find(node: &NodeProto) -> Option<(Translator, &'static str)> {
    use Translator::{Items, Plain, Transparent};
    const POOL: &str =
        "auto_pad ceil_mode count_include_pad dilations kernel_shape pads storage_order strides";
    const REDUCE: &str = "axes keepdims noop_with_empty_axes";
    Some(match (&*node.domain, &*node.op_type) {
        ("" | "ai.onnx", standard) => match standard {
            "Gemm" => (Plain(layers::gemm), "alpha beta transA transB"),
            "MatMul" => (Plain(layers::mat_mul), ""),
            "Conv" => (Plain(layers::conv), "auto_pad dilations group kernel_shape pads strides"),
            "BatchNormalization" => {
                (Plain(arithmetic::batch_normalization), "epsilon momentum spatial training_mode")
            }

            "MaxPool" => (Plain(|node| pools::pool(node, Pooling::Max)), POOL),
            "AveragePool" => (Plain(|node| pools::pool(node, Pooling::Mean)), POOL),
            "GlobalMaxPool" => (Plain(|node| pools::global(node, Pooling::Max)), ""),
            "GlobalAveragePool" => (Plain(|node| pools::global(node, Pooling::Mean)), ""),
            "ReduceMax" => (Plain(|node| pools::reduce(node, Pooling::Max)), REDUCE),
            "ReduceMean" => (Plain(|node| pools::reduce(node, Pooling::Mean)), REDUCE),

            "Relu" => (Plain(activations::relu), ""),
            "Sigmoid" => (Plain(activations::sigmoid), ""),
            "Tanh" => (Plain(activations::tanh), ""),
            "LeakyRelu" => (Plain(activations::leaky_relu), "alpha"),
            "PRelu" => (Plain(activations::prelu), ""),
            "Elu" => (Plain(activations::elu), "alpha"),
            "Selu" => (Plain(activations::selu), "alpha gamma"),
            "Clip" => (Plain(activations::clip), "min max"),
            "Min" => (Plain(activations::min), ""),
            "Max" => (Plain(activations::max), ""),
            "HardSigmoid" => (Plain(activations::hard_sigmoid), "alpha beta"),
            "HardSwish" => (Plain(activations::hard_swish), ""),
            "Swish" => (Plain(activations::swish), "alpha"),
            "Softplus" => (Plain(activations::softplus), ""),
            "Greater" => (Items(activations::greater), ""),
            "Where" => (Plain(activations::guarded_softplus), ""),
            "Mish" => (Plain(activations::mish), ""),
            "Erf" => (Plain(activations::erf), ""),
            "Gelu" => (Plain(activations::gelu), "approximate"),

            "Add" | "Sum" => (Plain(arithmetic::add), ""),
            "Sub" => (Plain(arithmetic::sub), ""),
            "Mul" => (Plain(arithmetic::mul), ""),
            "Div" => (Plain(arithmetic::div), ""),
            "Neg" => (Plain(arithmetic::neg), ""),
            "Pow" => (Plain(arithmetic::pow), ""),

            "Identity" => (Transparent(|node| node.tensor(0).cloned()), ""),
            "Dropout" => (Transparent(reshaping::dropout), "ratio seed"),
            "Cast" => (Items(reshaping::cast), "round_mode saturate to"),
            "Reshape" => (Transparent(reshaping::reshape), "allowzero"),
            "Flatten" => (Transparent(reshaping::flatten), "axis"),
            "Squeeze" => (Transparent(reshaping::squeeze), "axes"),
            "Unsqueeze" => (Transparent(reshaping::unsqueeze), "axes"),
            "Transpose" => (Plain(selecting::transpose), "perm"),
            "Expand" => (Plain(selecting::expand), ""),
            "Slice" => (Plain(selecting::slice), "axes ends starts"),
            "Gather" => (Plain(selecting::gather), "axis"),
            "Concat" => (Plain(selecting::concat), "axis"),
            "Pad" => (Plain(selecting::pad), "mode pads value"),

            "Constant" => {
                (Plain(constants::constant), "value value_float value_floats value_int value_ints")
            }
            "ConstantOfShape" => (Plain(constants::constant_of_shape), "value"),
            "Shape" => (Plain(constants::shape), "end start"),
            "Sqrt" => (Plain(|node| constants::map(node, f64::sqrt)), ""),
            "Reciprocal" => (Plain(|node| constants::map(node, f64::recip)), ""),

            "Softmax" | "LogSoftmax" => (Items(classifiers::softmax), "axis"),
            "ArgMax" => (Items(classifiers::arg_max), "axis keepdims select_last_index"),
            _ => return None,
        },
        ("ai.onnx.ml", "Scaler") => (Plain(arithmetic::scaler), "offset scale"),
        ("ai.onnx.ml", "LinearRegressor") => {
            (Plain(layers::linear_regressor), "coefficients intercepts post_transform targets")
        }
        ("ai.onnx.ml", "LinearClassifier") => (
            Items(classifiers::linear_classifier),
            "classlabels_ints classlabels_strings coefficients intercepts multi_class \
             post_transform",
        ),
        ("ai.onnx.ml", "FeatureVectorizer") => {
            (Plain(selecting::feature_vectorizer), "inputdimensions")
        }
        ("ai.onnx.ml", "Normalizer") => (Items(classifiers::normalizer), "norm"),
        ("ai.onnx.ml", "ArrayFeatureExtractor") => (Items(classifiers::feature_extractor), ""),
        ("ai.onnx.ml", "ZipMap") => {
            (Items(classifiers::zip_map), "classlabels_int64s classlabels_strings")
        }
        _ => return None,
    })
}

/// Names every operator that is not supported, so that one attempt tells all that must change.
pub(in crate::import) fn check_all_are_supported(graph: &GraphProto) -> Result<()> {
    let name = |node: &NodeProto| match &*node.domain {
        "" | "ai.onnx" | "ai.onnx.ml" => quoted(&node.op_type),
        domain => quoted(&format!("{domain}.{}", node.op_type)),
    };
    let unsupported = graph.node.iter().filter(|node| find(node).is_none()).map(name);
    let names: Vec<String> = unsupported.collect::<BTreeSet<_>>().into_iter().collect();
    let verb = match names.len() {
        0 => return Ok(()),
        1 => "this operator is",
        _ => "these operators are",
    };
    bail!(
        Model,
        "{verb} not supported: {}; to certify the network all the same, assess its outputs",
        names.join(", ")
    )
}

/// Early operator sets give some operators another meaning, which no attribute shows.
fn check_version(proto: &NodeProto, opset: i64) -> Result<()> {
    let outputs = proto.output.iter().filter(|name| !name.is_empty()).count();
    match &*proto.op_type {
        // The first two train by default, and the third has its slopes along the channels.
        "BatchNormalization" | "Dropout" | "PRelu" if opset < 7 => {
            bail!(Model, "it is supported from operator set 7 on, and the file has {opset}")
        }
        "BatchNormalization" if outputs > 1 => {
            bail!(Model, "it is in training mode; export the network in evaluation mode")
        }
        _ => Ok(()),
    }
}

/// The node's results, in the order of its outputs.
pub(in crate::import) fn translate(proto: &NodeProto, mut node: OnnxNode) -> Result<Vec<Item>> {
    let Some((translator, known)) = find(proto) else { bail!(Model, "it is not supported") };
    check_version(proto, node.opset)?;
    for bytes in &proto.attribute {
        let attribute: AttributeProto = decode(bytes.clone())?;
        let name = &attribute.name;
        if !known.split_whitespace().any(|own| own == name) {
            bail!(Model, "its attribute {} is not supported", quoted(name));
        } else if node.attribute(name).is_some() {
            bail!(Model, "it has the attribute {name} twice");
        }
        node.attributes.push(attribute);
    }
    for item in node.operands.iter().flatten() {
        let len = match item {
            Item::Tensor(tensor) => tensor.len(),
            Item::Logits(Logits { terms, .. }) | Item::Above(terms, _) => terms.len(),
        };
        node.draft.budget.spend(&[len])?;
    }
    let tensor = match (translator, node.item(0)) {
        (Translator::Items(translate), _) => return translate(&mut node),
        (Translator::Transparent(_), Ok(logits @ Item::Logits(_))) => {
            return Ok(vec![logits.clone()]);
        }
        (Translator::Plain(translate) | Translator::Transparent(translate), _) => {
            translate(&mut node)?
        }
    };
    limits::element_count(&tensor.dims)?;
    Ok(vec![tensor.into()])
}

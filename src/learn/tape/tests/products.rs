//! The products of layers large enough for every fast path, against plain loops in `f64`.

use super::normals;
use crate::learn::net::{Body, Layer, LayerDefaults, Network};
use crate::learn::tape::input_gradient::InputGradient;
use crate::learn::tape::narrow::{self, NarrowWeights};
use crate::learn::tape::weight_gradient::{self, add_weight_gradient};
use crate::math::kernel::BLOCK;
use crate::math::simd::Isa;
use crate::runtime::graph::{Activation, Axis, Node, Weights, Window};
use crate::runtime::infer::{Lanes, layer};
use alloc::vec;
use alloc::vec::Vec;

/// The outputs, and the gradients in the input and in the weights and biases.
fn oracle(node: &Node, means: &[f32], input: &[f32], gradient: &[f32]) -> [Vec<f64>; 3] {
    let (image, result) = (node.input.shape, node.output.shape);
    let whole = Window { height: Axis::of(image.height), width: Axis::of(image.width) };
    let Window { height, width } = node.op.window().unwrap_or(whole);
    let fan_in = height.size * width.size * image.channels;
    let mut sums = [gradient.len(), input.len(), means.len()].map(|len| vec![0.0; len]);
    for (out, &d) in gradient.iter().enumerate() {
        let (row, unit) = (out % BLOCK, out / BLOCK % result.channels);
        let (position, bias) = (out / BLOCK / result.channels, result.channels * fan_in + unit);
        sums[0][out] += f64::from(means[bias]);
        sums[2][bias] += f64::from(d);
        for tap in 0..fan_in {
            let (pixel, channel) = (tap / image.channels, tap % image.channels);
            let y = position / result.width * height.stride + pixel / width.size;
            let x = position % result.width * width.stride + pixel % width.size;
            let (y, x) = (y.wrapping_sub(height.padding[0]), x.wrapping_sub(width.padding[0]));
            if y < image.height && x < image.width {
                let at = ((y * image.width + x) * image.channels + channel) * BLOCK + row;
                let weight = unit * fan_in + tap;
                sums[0][out] += f64::from(means[weight] * input[at]);
                sums[1][at] += f64::from(means[weight] * d);
                sums[2][weight] += f64::from(input[at] * d);
            }
        }
    }
    sums
}

/// Tests `last`, which follows a layer that makes its input learnt.
fn check(shape: [usize; 3], last: Layer) {
    let mut body = Body::new();
    let first = body.layer(Body::INPUT, Layer::convolution(shape[2], 1));
    body.layer(first, last.activation(Activation::Identity));
    let style = LayerDefaults { weights: Weights::Fixed, ..LayerDefaults::PAPER };
    let mut network =
        Network::styled(&body, shape.into(), Layer::dense(1), &style, 1.into()).unwrap();
    let (node, place) = (&network.nodes[1], network.variables.places[1].clone());
    let means = normals(place.all().len(), 1);
    network.variables.values[place.all()].copy_from_slice(&means);
    let weights = &means[..place.weights.len()];
    let (input, gradient) =
        (normals(node.input.len() * BLOCK, 2), normals(node.output.len() * BLOCK, 3));
    let expected = oracle(node, &means, &input, &gradient);

    for (isa, wants_narrow) in Isa::under_test().flat_map(|isa| [(isa, false), (isa, true)]) {
        let layer = &layer::LayerPass {
            lanes: Lanes::block(isa),
            node,
            linear: node.linear().unwrap(),
            draw: layer::Draw::None,
            is_taped: true,
            parameters: network.variables.parameters(1),
            cache: Default::default(),
        };
        let mut room = vec![0.0; if wants_narrow { narrow::len(layer) } else { 0 }];
        assert_eq!(room.is_empty(), !(wants_narrow && crate::math::kernel::narrow::is_fast(isa)));
        let lengths =
            [layer.scratch_len(), narrow::scratch_len(layer), weight_gradient::scratch_len(layer)];
        let scratch = &mut vec![f32::NAN; lengths.into_iter().max().unwrap()];
        let [mut output, mut pulled] = [gradient.len(), input.len()].map(|len| vec![f32::NAN; len]);
        let (mut sums, mut into) = (vec![0.0; means.len()], InputGradient::blank(&mut pulled));
        if room.is_empty() {
            layer.apply_means(&input, &mut output, scratch);
            into.add(isa, node, weights, &gradient);
        } else {
            narrow::write(layer, weights, &mut room);
            let rounded = NarrowWeights::read(layer, &room).unwrap();
            rounded.apply(layer, &input, &mut output, scratch);
            into.add_narrow(isa, node, rounded, &gradient, scratch);
        }
        add_weight_gradient((layer, !room.is_empty()), &input, &gradient, &mut sums, scratch);
        let (units, fan_in) = (layer.linear.units, node.patches().len());
        let place = |at| if at < weights.len() { at % fan_in * units + at / fan_in } else { at };
        let sums = (0..sums.len()).map(|at| sums[place(at)]).collect();

        for (found, expected) in [output, pulled, sums].iter().zip(&expected) {
            let typical = (expected.iter().map(|x| x * x).sum::<f64>() / found.len() as f64).sqrt();
            let allowed = typical * if room.is_empty() { 1e-5 } else { 6e-3 };
            let is_near =
                |(&found, expected): (&f32, &f64)| (f64::from(found) - expected).abs() < allowed;
            assert!(found.iter().zip(expected).all(is_near), "{isa:?}, {wants_narrow}, {node:?}");
        }
    }
}

#[test]
fn dense_layers() {
    for (inputs, units) in [(16, 16), (17, 19), (33, 24), (40, 49), (101, 100)] {
        check([1, 1, inputs], Layer::dense(units));
    }
    check([3, 2, 5], Layer::dense(17));
}

#[test]
fn convolutions() {
    check([7, 9, 1], Layer::convolution(16, 5));
    check([5, 6, 3], Layer::convolution(17, 3).padding(1));
    check([6, 5, 4], Layer::convolution(33, 3).padding(2).stride(2));
    check([10, 9, 2], Layer::convolution(16, 9).padding(1));
    check([2, 2, 18], Layer::convolution(20, 1));
}

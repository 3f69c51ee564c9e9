//! Imported networks in integers.

#[allow(dead_code, reason = "the command's tests use the rest")]
#[path = "../command/onnx.rs"]
mod onnx;

use certinet::data::Dataset;
use certinet::{BatchEngine, Importer, Method, Model, Predictor, Quantization, Trainer};
use onnx::Graph;

fn wobble(count: usize, size: f32) -> Vec<f32> {
    (1..=count).map(|at| size * (at as f32 * 12.9898).sin()).collect()
}

/// Takes pixels up to 255, and has operations that no trained network has.
fn convolutional() -> (Graph, Dataset) {
    let graph = Graph::new(&[1, 6, 6])
        .weights("k", &[3, 1, 3, 3], &wobble(27, 0.01))
        .weights("w", &[4, 2], &wobble(8, 1.0))
        .weights("v", &[24, 2], &wobble(48, 0.5))
        .node("c = Conv x k", &[])
        .node("a = LeakyRelu c", &[])
        .node("t = Transpose a", &[("perm", &[0, 3, 1, 2])])
        .node("m = MatMul t w", &[])
        .node("e = Elu m", &[])
        .node("f = Flatten e", &[])
        .node("y = MatMul f v", &[]);
    let pixels: Vec<_> = wobble(36 * 300, 4e4).iter().map(|x| (x.abs() % 256.0) as u8).collect();
    let labels: Vec<_> = pixels.chunks(36).map(|image| u8::from(image[14] > 127)).collect();
    (graph, Dataset::images(&pixels, [6, 6, 1], &labels).unwrap())
}

/// Its columns are not standardised, and lie far beyond 4.
fn dense() -> (Graph, Dataset) {
    let graph = Graph::new(&[2])
        .weights("w", &[2, 3], &wobble(6, 0.03))
        .weights("v", &[3, 2], &wobble(6, 1.0))
        .node("h = MatMul x w", &[])
        .node("a = Softplus h", &[])
        .node("y = MatMul a v", &[]);
    let values: Vec<_> = wobble(600, 4e4).iter().map(|x| x % 90.0).collect();
    let labels: Vec<_> = values.chunks(2).map(|row| u8::from(row[0] > row[1])).collect();
    (graph, Dataset::classification(&values, 2, &labels).unwrap())
}

#[test]
fn integers_follow_an_imported_network_and_are_exact_in_c() {
    for (graph, data) in [convolutional(), dense()] {
        let imported = Importer::new().divisor(1.0).import_bytes(&graph.file()).unwrap().model;
        let trainer = Trainer::new().prior(&imported).method(Method::Holdout).epochs(1);
        let [integers, floats] = [Quantization::Integer, Quantization::Int8]
            .map(|form| trainer.clone().quantize(form).train(&data).unwrap().model);
        let chances = |model: &Model| -> Vec<f32> {
            let answers =
                BatchEngine::new(model, 1).predict(&data, Predictor::MeanWeights).unwrap();
            answers.iter().map(|answer| answer.class().unwrap().probabilities[0]).collect()
        };
        let (found, expected) = (chances(&integers), chances(&floats));
        assert!(
            integers.view().is_integer() && expected.iter().any(|p| (p - expected[0]).abs() > 0.1)
        );
        let distance = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum::<f32>() / 300.0;
        assert!(distance < 3e-3, "{distance}");

        let header = integers.export_c("m").unwrap();
        assert_eq!(crate::c::run(&[header.as_str()], r#"printf("%d", (int)m_self_test());"#), "0");
    }
}

//! Exported C, compiled with `cc`. `.ci/c-export` tries every kind of model, compiler and core.

use crate::{machines, trainer};
use certinet::data::Dataset;
use certinet::{Activation, Body, Field, Layer, Model, Pooling, Trainer};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// What a program prints that includes `headers`, and whose `main` has this body.
pub fn run(headers: &[&str], body: &str) -> String {
    let folder = TempDir::new().unwrap();
    let source = format!(
        "{}\n#include <stdio.h>\nint main(void) {{\n{body}\nreturn 0; }}\n",
        headers.concat()
    );
    fs::write(folder.path().join("main.c"), source).unwrap();
    let flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "main.c"];
    let compiled = Command::new("cc").args(flags).current_dir(&folder).output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let ended = Command::new(folder.path().join("a.out")).output().unwrap();
    assert!(ended.status.success());
    String::from_utf8(ended.stdout).unwrap()
}

fn quick() -> Trainer {
    trainer().epochs(2).draws(2)
}

#[test]
fn names_from_a_file_stay_text() {
    let texts = ["*/ #error /*", "a\"b\\", "??/\n#error", "$_predict $$", "%s \u{202E}größe\u{0}1"];
    let row = |at: usize| {
        [
            Field::Number((at as f64).sin()),
            Field::Text(texts[at % 5]),
            Field::Text(texts[at / 7 % 4]),
        ]
    };
    let fields: Vec<_> = (0..400).flat_map(row).collect();
    let data = Dataset::table(&[texts[0], texts[2], texts[1]], &fields, Some(texts[1])).unwrap();
    let model = quick().per_class(true).train(&data).unwrap().model;
    let header = model.export_c("2 */ odd--name").unwrap();
    assert!(!header.as_str().contains(['\u{202E}', '\0']));

    let body = r#"for (int i = -1; i <= 4; i++) printf("[%s]", model_2_odd_name_label(i));
        printf("%d", (int)model_2_odd_name_self_test());"#;
    let labels: String =
        (0..4).map(|class| format!("[{}]", model.view().label(class).unwrap())).collect();
    assert_eq!(run(&[header.as_str()], body), format!("[]{labels}[]0"));
}

#[test]
fn the_self_test_notices_a_changed_weight() {
    let header = quick().train(&machines()).unwrap().model.export_c("m").unwrap();
    let (before, after) = header.as_str().split_once("m_biases_2[1] = {\n    ").unwrap();
    let changed = format!("{before}m_biases_2[1] = {{0.1f + {after}");
    let body = r#"printf("%d", (int)m_self_test());"#;
    assert_eq!([header.as_str(), &changed].map(|text| run(&[text], body)), ["0", "1"]);
}

#[test]
fn bad_values_give_a_code_and_missing_ones_an_answer() {
    let header = quick().train(&machines()).unwrap().model.export_c("m").unwrap();
    let body = r#"float rows[][3] = {{INFINITY, 0, 0}, {60, -INFINITY, 0}, {NAN, NAN, NAN}, {3e38f, 1e9f, 0}};
        for (int i = 0; i < 4; i++) printf("%d ", m_predict(rows[i]) < 0 ? (int)m_predict(rows[i]) : 0);"#;
    assert_eq!(run(&[header.as_str(), "#include <math.h>"], body), "-1 -1 0 0 ");
}

/// Images of 6 × 6 pixels and two channels, whose class is the brighter channel.
pub fn images() -> Dataset {
    let pixel = |at: usize| {
        ((at as f64 * 12.9898).sin().abs() * if at / 72 % 2 == at % 2 { 255.0 } else { 180.0 })
            as u8
    };
    let labels: Vec<_> = (0..300).map(|image| image % 2).collect();
    Dataset::images(&(0..300 * 72).map(pixel).collect::<Vec<_>>(), [6, 6, 2], &labels).unwrap()
}

/// A network with every operation.
pub fn every_operation() -> Body {
    let mut body = Body::new();
    let filters = Layer::filters(5, [3, 2]).paddings([1, 1]).strides([1, 2]);
    let filtered = body.layer(Body::INPUT, filters.activation(Activation::Relu));
    let rescaled = body.rescale(filtered);
    let [largest, mean] = [Pooling::Max, Pooling::Mean].map(|kind| body.pool(rescaled, kind, 2));
    let gate = body.activate(largest, Activation::Sigmoid);
    let gated = body.multiply(gate, mean);
    let sum = body.add(gated, largest);
    let overall = body.global_mean_pool(filtered);
    let both = body.concatenate(sum, overall);
    body.layer(both, Layer::dense(7).activation(Activation::Tanh).without_bias());
    body
}

#[test]
fn every_operation_passes_its_self_test() {
    let trained = quick().body(every_operation()).train(&images()).unwrap();
    let models: [Model; 2] = [trained.model.export(), trained.model];
    let [export, whole] = models.map(|model| model.export_c("m").unwrap());
    assert_eq!(export, whole);
    assert_eq!(run(&[whole.as_str()], r#"printf("%d", (int)m_self_test());"#), "0");
}

//! Putting a header together.

use super::answers::{self, Entry};
use super::source::{CSource, Footprint};
use super::{inputs, integer, preface, self_test, signal, text};
use crate::base::error::{Result, bail};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Compilers take about a gigabyte for a file with so many.
const MOST_WEIGHTS: usize = 1 << 23;

/// One C99 file that holds a model: its preprocessing, its network, its decision rule, the names
/// of its classes and a self-test. [`Model::export_c`] makes it.
///
/// The sizes are those of the certified function on a Cortex-M4F, from gcc at `-Os`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CHeader {
    text: String,
    function: String,
    pub(crate) footprint: Footprint,
    /// The flash that calling the self-test adds.
    pub(crate) self_test_bytes: usize,
    /// Each value of a row: its place and name, and what to put there.
    pub(crate) row: Vec<(String, String)>,
    pub(crate) inputs: usize,
}

impl CHeader {
    /// The file's contents.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The name of the function that the certificate is about.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// Bytes of flash: the constants exactly, and an estimate of the code.
    pub fn flash(&self) -> usize {
        self.footprint.constants + self.footprint.code
    }

    /// Bytes of RAM, for the stack and any stream of samples: the arrays exactly, and an allowance for each call.
    pub fn ram(&self) -> usize {
        self.footprint.stack
    }

    /// The name and the release that a header's first line gives.
    pub(crate) fn signature(text: &str) -> Option<(&str, &str)> {
        text.lines().next()?.strip_prefix("/* ")?.split_once(preface::SIGNATURE)
    }
}

impl Model {
    /// The model as a C header, whose names all start with the letters and digits of `name`.
    ///
    /// One release always makes the same header of the same model.
    ///
    /// ```
    /// # let bytes = include_bytes!("../../../tests/released/format-1/int8.export.safetensors");
    /// let model = certinet::Model::from_bytes(bytes)?;
    /// let header = model.export_c("pumps")?;
    /// assert_eq!(header.function(), "pumps_predict_seeded");
    /// assert!(header.as_str().contains("int32_t pumps_predict(const float *inputs)"));
    /// # Ok::<(), certinet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the model has no network or over 2²³ weights, or a column's scale does not fit a float.
    pub fn export_c(&self, name: &str) -> Result<CHeader> {
        let (model, name) = (&self.view(), text::identifier(name));
        let weights: usize =
            model.nodes().filter_map(|node| node.parameters()).map(|own| own.weights()).sum();
        if model.is_assessed() {
            bail!(
                Model,
                "this certificate is about another tool's outputs, so there is no network to write as C"
            );
        } else if weights > MOST_WEIGHTS {
            bail!(
                Model,
                "the model has {weights} weights, and C is written for at most {MOST_WEIGHTS}"
            );
        }
        let mut source = CSource::new(if model.is_integer() { "int16_t" } else { "float" });
        inputs::define_missing(&mut source, &model.preprocess);
        if let Some(network) = &model.integer {
            integer::define(&mut source, model, network);
        } else {
            inputs::define(&mut source, &model.preprocess)?;
            answers::define(&mut source, model);
        }
        define_extras(&mut source, model);
        if model.window().is_some() {
            signal::define_pushes(&mut source, model);
        }
        self_test::define(&mut source, model)?;

        let (comment, macros, body) =
            (preface::comment(model), preface::macros(model), source.text());
        let text = format!(
            "{comment}\n#ifndef $$_MODEL_H\n#define $$_MODEL_H\n\n{macros}\n{body}#endif\n"
        );
        let function =
            Entry::certified(model).name + if model.is_integer() { "_readings" } else { "" };
        let mut footprint = source.footprint(&function);
        if model.window().is_some() {
            footprint =
                source.footprint(&function.replacen("predict", "push", 1).replace("_readings", ""));
            // The caller keeps the stream.
            footprint.stack += 4 + model.inputs() * if model.is_integer() { 2 } else { 4 };
        }
        let [own, tested] =
            [footprint, source.footprint("self_test")].map(|it| it.constants + it.code);
        Ok(CHeader {
            self_test_bytes: tested.saturating_sub(own),
            text: text.replace("$$", &name.to_ascii_uppercase()).replace('$', &name),
            function: format!("{name}_{function}"),
            footprint,
            row: preface::row(model),
            inputs: inputs::len(&model.preprocess),
        })
    }
}

/// A classifier's labels, and for one that gives sets, its likeliest class alone.
fn define_extras(source: &mut CSource, model: &ModelView) {
    if answers::gives_sets(model) {
        let likeliest = "/* Returns the likeliest class, or a negative code. It is NOT certified: the sets are. */\n\
            $$_API int32_t $_predict(const float *inputs) {\n    uint8_t set[$$_CLASSES];\n    return $_predict_set(inputs, set);\n}";
        source.public(likeliest.into(), model.classes());
    }
    if model.classes() > 0 {
        let labels =
            (0..model.classes()).map(|class| text::string(model.label(class).unwrap_or_default()));
        source.array(("char *const", 4), "labels", labels);
        let label = "/* A class's label in the training data, in UTF-8. For a code it is empty. */\n\
            $$_API const char *$_label(int32_t index) {\n    return index >= 0 && index < $$_CLASSES ? $_labels[index] : \"\";\n}";
        source.public(label.into(), 0);
    }
}

//! The settings of an import, and the model that it gives.

use super::draft::Draft;
use super::fusion::Fused;
use super::inputs::{Inputs, Normalisation};
use super::logits::Logits;
use super::operators::check_all_are_supported;
use super::storage::{self, OnnxFile, Storage};
use super::tensor::Term;
use super::translation::{Answer, translate};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::declared;
use crate::guarantee::certify::Provenance;
use crate::learn::net::{Grid, Network, Quantization};
use crate::runtime::format::{Contents, OutputMeaning};
use crate::runtime::graph::{Activation, Distribution, Parameters, Shape, Values};
use crate::runtime::model::Model;
use crate::runtime::preprocess::Outcome;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::Display;
use prost::bytes::Bytes;
use std::path::{Path, PathBuf};

/// Turns an ONNX network into a [`Model`], which has no certificate until a
/// [`Certifier`](crate::audit::Certifier) gives it one.
///
/// The model takes the rows that the network takes, and gives its probabilities or its number.
///
/// ```no_run
/// use certinet::{Importer, audit::Certifier};
///
/// let importer = Importer::new().divisor(255.0).mean([0.286]).std([0.353]);
/// let model = importer.import("network.onnx")?.model;
/// let rows = Certifier::reader(&model)?.read("unseen.npz")?;
/// println!("{}", Certifier::new().certify(&model, &rows)?.certificate);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Importer {
    normalisation: Normalisation,
    columns: Option<Vec<String>>,
    target: String,
    classes: Option<Vec<String>>,
    regress: bool,
    quantize: Option<Quantization>,
}

/// An imported model, with what is known of its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model, without a certificate.
    pub model: Model,
    /// The name and version of the program that the file says wrote it.
    pub producer: String,
    /// The files beside it that its weights were read from.
    pub weight_files: Vec<PathBuf>,
    /// Whether the settings scale the rows before the network sees them.
    #[doc(hidden)]
    pub scales_rows: bool,
    /// Where the model may not mean what the network's author did.
    pub warnings: Vec<Warning>,
}

impl Importer {
    /// Rows as the network takes them, and the file's own labels or else 0, 1, 2 and so on.
    pub fn new() -> Self {
        Self::default()
    }

    /// What each value was divided by before the network saw it, such as 255 for pixels.
    pub fn divisor(mut self, divisor: f64) -> Self {
        self.normalisation.divisor = Some(divisor as f32);
        self
    }

    /// What was then subtracted: one number, or one for each column or channel.
    pub fn mean(mut self, mean: impl IntoIterator<Item = f64>) -> Self {
        self.normalisation.mean = mean.into_iter().collect();
        self
    }

    /// What that difference was divided by: one number, or one for each column or channel.
    pub fn std(mut self, std: impl IntoIterator<Item = f64>) -> Self {
        self.normalisation.std = std.into_iter().collect();
        self
    }

    /// The names of a table's columns, in the network's order. Without them, a data file's columns
    /// are taken by position.
    pub fn columns(self, names: impl IntoIterator<Item = impl Display>) -> Self {
        Self { columns: Some(names.into_iter().map(|name| name.to_string()).collect()), ..self }
    }

    /// The name of the column that the network predicts.
    pub fn target(self, name: impl Into<String>) -> Self {
        Self { target: name.into(), ..self }
    }

    /// The labels, in the order of the outputs. With one output, it is the log-odds of the second.
    pub fn classes(self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        Self { classes: Some(labels.into_iter().map(|label| label.to_string()).collect()), ..self }
    }

    /// Confirms that the network's one output is the number to predict.
    pub fn regress(self, regress: bool) -> Self {
        Self { regress, ..self }
    }

    /// Stores the weights in fewer bits. A certificate is then about the rounded network.
    pub fn quantize(self, quantization: Quantization) -> Self {
        Self { quantize: Some(quantization), ..self }
    }

    /// Imports a file. Weights that it keeps in other files are read from its own folder alone.
    ///
    /// # Errors
    ///
    /// If the file is damaged or too large, or uses what a model cannot hold. One message names all
    /// the operators that are not supported.
    pub fn import(&self, path: impl AsRef<Path>) -> Result<Imported> {
        let path = path.as_ref();
        let imported =
            storage::read(path).and_then(|bytes| self.build(bytes, Storage::beside(path)));
        imported.map_err(|error| error.at(path.display()))
    }

    /// Imports the bytes of a file that holds its own weights.
    pub fn import_bytes(&self, bytes: &[u8]) -> Result<Imported> {
        self.build(Bytes::copy_from_slice(bytes), Storage::default())
    }

    fn build(&self, bytes: Bytes, mut storage: Storage) -> Result<Imported> {
        let file = OnnxFile::decode(bytes)?;
        check_all_are_supported(&file.graph)?;
        let inputs = Inputs::of(&file.graph, &self.normalisation)?;
        let (mut draft, answer) = translate(&file, &inputs, &mut storage)?;
        let warnings = self.doubts(&answer, &file.producer).into_iter().collect();
        let (last, outcome, likelihood) = match (answer, &self.classes) {
            (Answer::Classes(logits), _) => self.classifier(&logits, &mut draft)?,
            (Answer::Number(score), Some(_)) => {
                self.classifier(&Logits::binary(score), &mut draft)?
            }
            (Answer::Number(value), None) => self.regressor(value, &mut draft)?,
        };
        let preprocess = &self.preprocess(&inputs, &mut draft, last)?;
        let Fused { nodes, tensors } = draft.finish(last)?;
        let fixed = |values| Distribution { mean: Values::Native(values), ..Default::default() };
        let layers = tensors
            .iter()
            .map(|[weights, biases]| Parameters { weight: fixed(weights), bias: fixed(biases) });
        let model = Model::from_contents(&Contents {
            preprocess,
            outcome: &outcome,
            likelihood,
            noise_deviation: 1.0,
            nodes,
            posterior: layers.collect(),
            prior: Vec::new(),
            certificates: Vec::new(),
            provenance: &Provenance::without_training(&declared::no_rows()?).to_bytes(),
            history: &[],
            sections: Default::default(),
        })?;
        let model = match self.quantize {
            None => model,
            Some(Quantization::Int8) => rounded(&model)?,
            Some(form) => bail!(
                Settings,
                "{} {form} needs rows to set its ranges; import without it, and ask for it when training with the model as {}",
                Setting("quantize"),
                Setting("prior")
            ),
        };
        let Normalisation { divisor, mean, std } = &self.normalisation;
        Ok(Imported {
            model,
            producer: file.producer,
            weight_files: storage.files,
            scales_rows: divisor.is_some() || mean.len() + std.len() > 0,
            warnings,
        })
    }

    /// What the file leaves open about the meaning of its outputs.
    fn doubts(&self, answer: &Answer, producer: &str) -> Option<Warning> {
        // scikit-learn's classifiers always come with their labels.
        let is_settled = self.regress || self.classes.is_some() || producer.starts_with("skl2onnx");
        match answer {
            Answer::Number(_) if !is_settled => Some(warning!(
                AmbiguousOutputs,
                "the network's one output is read as the number to predict; say so with {} or, if \
                 it is a logit, name the two labels with {}",
                Setting("regress"),
                Setting("classes")
            )),
            Answer::Classes(logits) if logits.has_separate_sigmoids => Some(warning!(
                AmbiguousOutputs,
                "the network has a sigmoid for each output; the model answers with the largest one's \
                 class alone, and its probabilities are a softmax, not those sigmoids"
            )),
            _ => None,
        }
    }

    /// The last layer, the stored outcome, and what the layer's outputs mean.
    fn classifier(
        &self,
        logits: &Logits,
        draft: &mut Draft,
    ) -> Result<(usize, Vec<u8>, OutputMeaning)> {
        let count = logits.terms.len();
        if self.regress {
            bail!(
                Settings,
                "{} takes one plain output, and the network gives {count} classes",
                Setting("regress")
            );
        }
        let labels = self.classes.as_deref().or(logits.labels.as_deref());
        let outcome = declared::classes(&self.target, count, labels)?;
        // Two classes have one output: the second logit less the first.
        let last = match count {
            2 => draft.dense(&logits.terms, |_, class| [-1.0, 1.0][class], vec![0.0])?,
            _ => draft.dense(
                &logits.terms,
                |unit, class| f64::from(unit == class),
                vec![0.0; count],
            )?,
        };
        draft.nodes[last].activation = Activation::Sign;
        Ok((last, outcome, OutputMeaning::Softmax))
    }

    /// A final scaling stays the target's own, in `f64`.
    fn regressor(&self, value: Term, draft: &mut Draft) -> Result<(usize, Vec<u8>, OutputMeaning)> {
        if !value.factor.is_normal() || !value.shift.is_finite() {
            bail!(Model, "the network's output is constant, or not finite");
        }
        let last = draft.dense(&[value.bare()], |_, _| value.factor.signum(), vec![0.0])?;
        let outcome = Outcome::write_quantity(
            &self.target,
            value.shift,
            value.factor.abs(),
            Outcome::ANY_NUMBER,
        );
        Ok((last, outcome, OutputMeaning::Gaussian))
    }

    fn preprocess(&self, inputs: &Inputs, draft: &mut Draft, last: usize) -> Result<Vec<u8>> {
        let Shape { height, width, channels } = inputs.shape;
        if inputs.is_table {
            let names = self.columns.as_deref().or(inputs.names.as_deref());
            declared::table(&draft.take_column_scales(last), names, &self.target)
        } else if self.columns.is_some() {
            bail!(
                Settings,
                "{} is for tables, and the network takes images or signals",
                Setting("columns")
            )
        } else {
            let divisor = self.normalisation.divisor.unwrap_or(1.0);
            Ok(declared::image([height, width, channels], divisor))
        }
    }
}

/// The model with its weights as bytes.
fn rounded(model: &Model) -> Result<Model> {
    let mut network = Network::try_from(model)?;
    let grid = Grid::impose(&mut network, true);
    let stored = network.stored(Some(&grid));
    Model::from_contents(&Contents { posterior: stored.parameters(), ..model.view().contents() })
}

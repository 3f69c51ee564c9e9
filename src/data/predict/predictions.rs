//! The answers for many rows.

use crate::runtime::format::ModelView;
use crate::runtime::infer::{ClassPrediction, Prediction, ValuePrediction};
use alloc::vec::Vec;

/// One [`Prediction`] for each row of a data set, in order.
#[derive(Clone, Debug)]
pub struct Predictions<'m> {
    pub(crate) model: ModelView<'m>,
    /// Each row's class, entropy and mutual information.
    classes: Vec<(u32, f32, f32)>,
    probabilities: Vec<f32>,
    /// These two are empty unless the model's decision rule compares them.
    scores: Vec<f64>,
    class_scores: Vec<f32>,
    values: Vec<ValuePrediction>,
    /// For windows that were cut from a table, the line or row of each one's last sample.
    pub(crate) window_ends: Vec<u64>,
}

impl<'m> Predictions<'m> {
    pub(super) fn new(model: ModelView<'m>) -> Self {
        let (classes, probabilities, scores, class_scores, values) = Default::default();
        Self {
            model,
            classes,
            probabilities,
            scores,
            class_scores,
            values,
            window_ends: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, prediction: Prediction) {
        match prediction {
            Prediction::Value(value) => self.values.push(value),
            Prediction::Class(class) => {
                self.classes.push((class.index as u32, class.entropy, class.mutual_information));
                self.probabilities.extend(class.probabilities);
                self.scores.extend(class.score);
                self.class_scores.extend(class.class_scores);
            }
        }
    }

    pub(super) fn append(&mut self, more: Self) {
        self.classes.extend(more.classes);
        self.probabilities.extend(more.probabilities);
        self.scores.extend(more.scores);
        self.class_scores.extend(more.class_scores);
        self.values.extend(more.values);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.classes.len() + self.values.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The prediction for one row.
    pub fn get(&self, row: usize) -> Option<Prediction<'_>> {
        let Some(&(index, entropy, mutual_information)) = self.classes.get(row) else {
            return self.values.get(row).copied().map(Prediction::Value);
        };
        let classes = self.model.classes();
        Some(Prediction::Class(ClassPrediction {
            index: index as usize,
            label: self.model.label(index as usize)?,
            probabilities: self.probabilities.chunks_exact(classes).nth(row)?,
            entropy,
            mutual_information,
            score: self.scores.get(row).copied(),
            class_scores: self.class_scores.chunks_exact(classes).nth(row).unwrap_or_default(),
            rule: self.model.rule,
        }))
    }

    /// Every row's prediction.
    pub fn iter(&self) -> impl Iterator<Item = Prediction<'_>> {
        (0..self.len()).filter_map(|row| self.get(row))
    }
}

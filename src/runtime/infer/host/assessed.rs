//! An assessed model on a host: its stored form, and its answers. A device runs none.

use crate::base::bytes::ByteWriter;
use crate::base::error::InputError;
use crate::base::slices::take;
use crate::math::real;
use crate::runtime::assessed::Assessed;
use crate::runtime::format::ModelView;
use crate::runtime::infer::class_sums::entropy;
use crate::runtime::infer::{ClassPrediction, Prediction, ValuePrediction};
use crate::runtime::preprocess::{Field, Row};
use alloc::vec::Vec;

impl Assessed {
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let mut writer = ByteWriter::default();
        match self {
            Self::Score { positive, threshold, is_probability } => {
                writer.u8(0).count(positive).f64(threshold).flag(is_probability)
            }
            Self::Probabilities => writer.u8(1),
            Self::Label => writer.u8(2),
            Self::Value => writer.u8(3),
        };
        writer.finish()
    }

    /// `scratch` must hold two values for each class.
    pub(crate) fn answer<'a>(
        self,
        model: &ModelView<'a>,
        row: Row,
        mut scratch: &'a mut [f32],
    ) -> Result<Prediction<'a>, InputError> {
        if row.len() != model.inputs() {
            return Err(InputError::Length { expected: model.inputs(), found: row.len() });
        }
        let [probabilities, class_scores] = [(); 2].map(|()| take(&mut scratch, model.classes()));
        let (likeliest, score_of): (usize, &dyn Fn(usize) -> f64) = match self {
            Self::Value => return value(model, row).map(Prediction::Value),
            Self::Score { positive, threshold, is_probability } => {
                let score = if is_probability { probability(row, 0)? } else { number(row, 0)? };
                let chance =
                    if is_probability { score } else { 1.0 / (1.0 + real::exp(threshold - score)) };
                (probabilities[positive], probabilities[positive ^ 1]) =
                    (chance as f32, (1.0 - chance) as f32);
                // The other class's score is the mirror image: 1 − p, or minus the log-odds.
                let score_of =
                    move |class| if class == positive { score } else { 2.0 * threshold - score };
                (if score >= threshold { positive } else { positive ^ 1 }, &{ score_of })
            }
            Self::Probabilities => {
                let mut top = (0, -1.0);
                for (class, stored) in probabilities.iter_mut().enumerate() {
                    let own = probability(row, class)?;
                    (*stored, top) = (own as f32, if own > top.1 { (class, own) } else { top });
                }
                (top.0, &|class| row.field(class).number().unwrap_or(0.0))
            }
            Self::Label => {
                let label = model.outcome.class_of(row.field(0));
                let label = label.ok_or(InputError::UnknownLabel { column: 0 })?;
                probabilities.fill(0.0);
                probabilities[label] = 1.0;
                (label, &move |class| f64::from(class == label))
            }
        };
        class_scores.iter_mut().enumerate().for_each(|(class, own)| *own = score_of(class) as f32);
        let uncertainty = [entropy(probabilities), 0.0];
        let lines = [&*probabilities, &*class_scores];
        Ok(Prediction::Class(ClassPrediction::decide(
            model,
            likeliest,
            lines,
            uncertainty,
            score_of,
        )))
    }
}

/// Without a column of deviations each is 1, so the half-width is in the target's own units.
fn value(model: &ModelView, row: Row) -> Result<ValuePrediction, InputError> {
    let (mean, deviation) = (number(row, 0)?, if row.len() > 1 { number(row, 1)? } else { 1.0 });
    if deviation <= 0.0 {
        return Err(InputError::NotPositive { column: 1 });
    }
    let reach = model.certificate().map(|certificate| certificate.half_width * deviation);
    let interval = reach.map(|reach| [mean - reach, mean + reach]);
    Ok(ValuePrediction { mean, deviation, interval, log_likelihood: None })
}

fn number(row: Row, column: usize) -> Result<f64, InputError> {
    match row.field(column) {
        // Scores are also kept in `f32`.
        Field::Number(number) if (number as f32).is_finite() => Ok(number),
        Field::Text(_) => Err(InputError::NotANumber { column }),
        _ => Err(InputError::NotFinite { column }),
    }
}

fn probability(row: Row, column: usize) -> Result<f64, InputError> {
    let number = number(row, column)?;
    (0.0..=1.0).contains(&number).then_some(number).ok_or(InputError::NotAProbability { column })
}

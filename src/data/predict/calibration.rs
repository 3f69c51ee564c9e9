//! Whether answers are right as often as their probabilities say.

use alloc::vec::Vec;

const BINS: usize = 15;

/// Answers that were about equally probable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CalibrationBin {
    /// How many there are.
    pub rows: u64,
    /// The mean probability that the model gave them.
    pub confidence: f64,
    /// The share of them that were right.
    pub accuracy: f64,
}

/// Sorts answers, each a probability and whether it was right, into bins of equal width. Empty
/// bins are left out.
pub(crate) fn bins(answers: impl Iterator<Item = (f64, bool)>) -> Vec<CalibrationBin> {
    let mut sums = [CalibrationBin::default(); BINS];
    for (confidence, is_right) in answers {
        let sum = &mut sums[((confidence * BINS as f64) as usize).min(BINS - 1)];
        sum.rows += 1;
        sum.confidence += confidence;
        sum.accuracy += f64::from(is_right);
    }
    let mean = |CalibrationBin { rows, confidence, accuracy }| CalibrationBin {
        rows,
        confidence: confidence / rows as f64,
        accuracy: accuracy / rows as f64,
    };
    sums.into_iter().filter(|sum| sum.rows > 0).map(mean).collect()
}

/// The expected calibration error: the mean distance between confidence and accuracy.
pub(crate) fn error(bins: &[CalibrationBin]) -> f64 {
    let gap = |bin: &CalibrationBin| bin.rows as f64 * (bin.confidence - bin.accuracy).abs();
    bins.iter().map(gap).sum::<f64>() / bins.iter().map(|bin| bin.rows).sum::<u64>() as f64
}

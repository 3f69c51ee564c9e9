//! The receiver operating characteristic: what every threshold on a score would give.

use alloc::vec;
use alloc::vec::Vec;

/// Points that are closer than this could not be told apart in a chart.
const RESOLUTION: f64 = 0.004;

#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// The shares of the negative and of the positive rows that are flagged, from (0, 0) to (1, 1).
    pub points: Vec<(f64, f64)>,
    /// The chance that a positive row scores above a negative one, with a tie as a half.
    pub area: f64,
}

impl Roc {
    /// From each row's score and whether it is positive. It takes rows of both kinds.
    pub fn of(mut rows: Vec<(f64, bool)>) -> Option<Self> {
        let positives = |rows: &[(f64, bool)]| rows.iter().filter(|row| row.1).count() as f64;
        let all_positive = Some(positives(&rows)).filter(|&count| count > 0.0)?;
        let all_negative = Some(rows.len() as f64 - all_positive).filter(|&count| count > 0.0)?;
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut points, mut area) = (vec![(0.0, 0.0)], 0.0);
        let (mut negative, mut positive, mut drawn) = (0.0, 0.0, 0.0);
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            let (up, across) = (positives(tied), tied.len() as f64 - positives(tied));
            area += across * (positive + up / 2.0);
            let before = (negative / all_negative, positive / all_positive);
            (negative, positive) = (negative + across, positive + up);
            let point = (negative / all_negative, positive / all_positive);
            if point.0 + point.1 - drawn >= RESOLUTION || point == (1.0, 1.0) {
                drawn = point.0 + point.1;
                points.extend([before, point]);
            }
        }
        points.dedup();
        Some(Self { points, area: area / (all_positive * all_negative) })
    }
}

//! The kinds of claim, by name.

use crate::base::named::named;

named! {
    /// What a certificate bounds. It is always the chance of something unwanted.
    pub enum Claim {
        /// The chance that a new row is classified wrongly.
        Error = (0, "error"),
        /// That chance for a new row of one class.
        ClassError = (1, "class-error"),
        /// The chance that a new row's target lies outside its interval.
        Coverage = (2, "coverage"),
        /// The chance that a positive row is not flagged: one less the recall, or sensitivity.
        Miss = (3, "miss"),
        /// The chance that a negative row is flagged: one less the specificity.
        FalseAlarm = (4, "false-alarm"),
        /// The chance that a flagged row is negative: one less the precision.
        Precision = (5, "precision"),
        /// The chance that a row is classified wrongly, if it is answered at all.
        AnsweredError = (6, "answered-error"),
        /// The chance that a row is not answered.
        Abstention = (7, "abstention"),
        /// The chance that a row's label is not in its set.
        SetCoverage = (8, "set-coverage"),
        /// That chance for a row of one class.
        ClassSetCoverage = (9, "class-set-coverage"),
    }
}

//! How a model that meets a requirement turns scores into answers.

#[cfg(feature = "alloc")]
use crate::base::bytes::ByteWriter;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;
use crate::base::named::named;

named! {
    /// What a [`DecisionRule`] decides.
    pub enum RuleKind {
        /// A row is positive if that class's score reaches the threshold.
        Threshold = (0, "threshold"),
        /// A row is answered if its likeliest class's score reaches the threshold.
        Abstention = (1, "abstention"),
        /// A row's set holds each class whose score reaches its cut-off.
        Sets = (2, "sets"),
    }
}

/// The cut-offs that certification chose. Every engine applies them.
///
/// A network's score for a class is its log-odds, `ln(p/(1 − p))`, which keeps rows apart whose
/// probabilities would round to 0 or 1. An assessed model's scores are those that it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecisionRule<'a> {
    kind: RuleKind,
    positive: usize,
    /// One, or one for each class.
    cut_offs: &'a [[u8; 8]],
}

impl<'a> DecisionRule<'a> {
    /// What it decides.
    pub fn kind(&self) -> RuleKind {
        self.kind
    }

    /// The class that a [`RuleKind::Threshold`] flags.
    pub fn positive(&self) -> Option<usize> {
        (self.kind == RuleKind::Threshold).then_some(self.positive)
    }

    /// The cut-off, unless each class has its own.
    pub fn threshold(&self) -> Option<f64> {
        (self.cut_offs.len() == 1).then(|| self.threshold_for(0))
    }

    /// The least score that passes for `class`.
    pub fn threshold_for(&self, class: usize) -> f64 {
        let own = self.cut_offs.get(class).or(self.cut_offs.first());
        own.map_or(f64::MIN, |&bytes| f64::from_le_bytes(bytes))
    }

    pub(crate) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (kind, positive) = (reader.choice()?, reader.count()?);
        let (cut_offs, rest) = reader.section()?.as_chunks();
        let are_finite = cut_offs.iter().all(|&bytes| f64::from_le_bytes(bytes).is_finite());
        well_formed(rest.is_empty() && are_finite && positive < 2)?;
        Ok(Self { kind, positive, cut_offs })
    }

    /// Whether a model of so many classes, whose claims need so many cut-offs, can have this rule.
    pub(super) fn fits(&self, classes: usize, cut_offs: usize) -> bool {
        self.cut_offs.len() == cut_offs && (classes == 2 || self.kind != RuleKind::Threshold)
    }
}

#[cfg(feature = "alloc")]
impl DecisionRule<'_> {
    /// The rule that every score passes, under which an engine gives the scores to calibrate on.
    pub(crate) fn open(kind: RuleKind, positive: usize) -> Self {
        Self { kind, positive, cut_offs: &[] }
    }

    pub(crate) fn write(kind: RuleKind, positive: usize, cut_offs: &[f64]) -> alloc::vec::Vec<u8> {
        let mut writer = ByteWriter::default();
        writer.u8(kind as u8).count(positive).count(size_of_val(cut_offs));
        cut_offs.iter().fold(&mut writer, |writer, &cut_off| writer.f64(cut_off));
        writer.finish()
    }
}

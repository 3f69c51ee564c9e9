//! From the losses of rows to means over independent units, which are rows or whole groups.

use crate::base::error::Result;
use crate::data::BoundRows;
use crate::runtime::certificate::{Certificate, Claim};
use crate::runtime::format::ModelView;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// What either method returns.
pub(super) struct Evidence {
    pub certificates: Vec<Certificate>,
    pub class_errors: Vec<Option<f64>>,
}

/// A mean of losses in `[0, 1]`, each from an independent unit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mean {
    pub total: f64,
    pub units: u64,
}

impl Mean {
    fn add(&mut self, loss: f64) {
        self.total += loss;
        self.units += 1;
    }

    pub(super) fn value(self) -> Option<f64> {
        (self.units > 0).then(|| self.total / self.units as f64)
    }

    /// Completes `blank` with this mean as its evidence.
    pub(super) fn conclude(self, blank: Certificate) -> Result<Certificate> {
        let empirical_error = self.value().unwrap_or(1.0);
        Ok(Certificate { rows: self.units, empirical_error, ..blank }.concluded()?)
    }
}

/// The mean loss of all units, and that of each class over the units that have rows of it.
pub(super) struct Means {
    pub overall: Mean,
    pub by_class: Vec<Mean>,
}

/// The class of each of the bound's rows, if the model has it.
pub(super) fn classes(model: &ModelView, rows: &BoundRows) -> Vec<Option<usize>> {
    let class = |&row: &u32| model.outcome.class_of(rows.dataset().target(row as usize));
    rows.indices().iter().map(class).collect()
}

/// What each row of a class, or each of all, counts for in their mean over units.
pub(super) fn shares(model: &ModelView, rows: &BoundRows, class: Option<usize>) -> Vec<f64> {
    let classes = classes(model, rows);
    let size = |span: Range<usize>| {
        classes[span].iter().filter(|&&own| class.is_none() || own == class).count()
    };
    let spans = rows.dataset().unit_spans(rows.indices());
    let sizes: Vec<_> = spans.map(size).filter(|&size| size > 0).collect();
    sizes.iter().flat_map(|&size| vec![1.0 / (size * sizes.len()) as f64; size]).collect()
}

impl Means {
    /// `losses` has one for each of the bound's rows.
    pub(super) fn new(model: &ModelView, rows: &BoundRows, losses: &[f64]) -> Self {
        let classes = classes(model, rows);
        let mut means =
            Self { overall: Mean::default(), by_class: vec![Mean::default(); model.classes()] };
        let mut within = means.by_class.clone();
        for span in rows.dataset().unit_spans(rows.indices()) {
            means.overall.add(losses[span.clone()].iter().sum::<f64>() / span.len() as f64);
            for row in span.clone() {
                classes[row].into_iter().for_each(|class| within[class].add(losses[row]));
            }
            for &class in classes[span].iter().flatten() {
                core::mem::take(&mut within[class])
                    .value()
                    .into_iter()
                    .for_each(|loss| means.by_class[class].add(loss));
            }
        }
        means
    }

    /// The mean that each of the model's certificates rests on.
    pub(super) fn for_claim(&self, claim: Claim) -> &[Mean] {
        if claim == Claim::ClassError {
            &self.by_class
        } else {
            core::slice::from_ref(&self.overall)
        }
    }

    /// Completes `blank` once, or once for each class.
    pub(super) fn conclude(&self, blank: Certificate) -> Result<Evidence> {
        let conclude = |(class, mean): (u32, &Mean)| mean.conclude(Certificate { class, ..blank });
        let certificates = (0..).zip(self.for_claim(blank.claim)).map(conclude);
        Ok(Evidence {
            certificates: certificates.collect::<Result<_>>()?,
            class_errors: self.by_class.iter().map(|mean| mean.value()).collect(),
        })
    }
}

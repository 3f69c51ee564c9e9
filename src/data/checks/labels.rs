//! Labels that are rare, misspelt or unknown to a model.

use super::targets::{numeric_targets, target_place, targets};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::profile::{self, Tally};
use crate::data::{Dataset, listed, quoted};
use crate::runtime::preprocess::Outcome;
use crate::runtime::preprocess::key::Key;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cmp::Reverse;

/// A warning that names the classes which the prior's rows did not hold.
pub(crate) fn missed_classes(dataset: &Dataset, outcome: &Outcome<'_>) -> Option<Warning> {
    let missed = unknown_labels(&targets(dataset).ok()?, outcome);
    (outcome.classes() > 0 && !missed.is_empty()).then(|| {
        warning!(
            UnknownLabel,
            "the model has no class for {}, so {} rows count as errors; list all labels with \
             {classes}",
            listed(missed.iter().map(Tally::name)),
            profile::rows(&missed),
            classes = Setting("classes")
        )
    })
}

/// A warning if a class has under a tenth of the rows, in a task with few enough classes for that
/// to be rare.
pub(crate) fn rare_class(dataset: &Dataset, outcome: &Outcome<'_>) -> Option<Warning> {
    let mut counts = alloc::vec![0; outcome.classes()];
    let classes = (0..dataset.len()).filter_map(|row| outcome.class_of(dataset.target(row)));
    classes.for_each(|class| counts[class] += 1);
    let (class, &count) = counts.iter().enumerate().min_by_key(|&(_, count)| count)?;
    let label = quoted(outcome.label(class)?);
    (count * counts.len().saturating_mul(2).max(10) < dataset.len()).then(|| {
        warning!(
            RareClass,
            "class {label} has only {:.1} % of the rows, so a model can miss it and still have a \
             low error; {per_class} certifies each class",
            100.0 * count as f64 / dataset.len() as f64,
            per_class = Setting("per_class")
        )
    })
}

/// Checks the targets of rows that a finished model is scored on, and returns warnings.
pub(crate) fn test_targets(dataset: &Dataset, outcome: &Outcome<'_>) -> Result<Vec<Warning>> {
    let targets = targets(dataset)?;
    if outcome.classes() == 0 {
        return numeric_targets(dataset, &targets).map(|()| Vec::new());
    }
    let (known, unknown): (Vec<&str>, _) = match outcome.positive() {
        Some(positive) => {
            let is_negative = |tally: &&Tally<'_>| outcome.class_of(tally.field) == Some(0);
            (positive.collect(), targets.iter().filter(is_negative).copied().collect())
        }
        None => {
            let labels = (0..outcome.classes()).filter_map(|class| outcome.label(class));
            (labels.collect(), unknown_labels(&targets, outcome))
        }
    };
    let known_bare: BTreeSet<Key> = known.iter().map(|name| bare(name)).collect();
    let misspelt = unknown.iter().find(|tally| known_bare.contains(&bare(&tally.name())));
    let mostly_new = outcome.positive().is_none() && profile::rows(&unknown) * 2 > dataset.len();
    if let Some(label) = misspelt.or(unknown.first().filter(|_| mostly_new)) {
        bail!(
            Data,
            "{}: training never saw the label {}; the model's labels are {}",
            target_place(dataset, label.first_row),
            quoted(&label.name()),
            listed(known)
        );
    }
    let source = dataset.source();
    let warning = if outcome.positive().is_some() {
        let none =
            warning!(AbsentLabel, "{source}: no row has a positive label ({})", listed(known));
        (unknown.len() == targets.len()).then_some(none)
    } else {
        let (names, rows) = (listed(unknown.iter().map(Tally::name)), profile::rows(&unknown));
        (rows > 0).then(|| {
            warning!(
                UnknownLabel,
                "{source}: training never saw {names}, so {rows} rows count as errors"
            )
        })
    };
    Ok(warning.into_iter().collect())
}

/// The labels of class 0 in words, so that a second spelling of a positive one is seen.
#[cfg(feature = "present")]
pub(crate) fn negative_labels(dataset: &Dataset, outcome: &Outcome<'_>) -> alloc::string::String {
    let targets = targets(dataset).unwrap_or_default();
    listed(targets.iter().filter(|own| outcome.class_of(own.field) == Some(0)).map(Tally::name))
}

/// Labels that differ only in a full stop or quotes are one class, misspelt.
fn bare(label: &str) -> Key {
    Key::of_text(label.trim_matches(['.', ';', ',', '\'', '"']))
}

/// A warning for the first label that looks like a slip for a commoner one.
pub(super) fn misspelt_label(dataset: &Dataset, targets: &[Tally<'_>]) -> Option<Warning> {
    let mut commonest_first: Vec<_> = targets.iter().collect();
    commonest_first.sort_by_key(|tally| (Reverse(tally.count), tally.first_row));
    let mut spellings = BTreeMap::new();
    let slips = commonest_first.into_iter().filter_map(|tally| {
        let usual = *spellings.entry(bare(&tally.name())).or_insert(tally);
        // Exact text keeps letter case apart on purpose.
        (Key::of(usual.field) != Key::of(tally.field)).then_some((tally, usual))
    });
    let (slip, usual) = slips.min_by_key(|(slip, _)| slip.first_row)?;
    Some(warning!(
        MisspeltLabel,
        "{}: the label {} is not read as {}; correct it if they are one class",
        target_place(dataset, slip.first_row),
        quoted(&slip.name()),
        quoted(&usual.name())
    ))
}

fn unknown_labels<'a>(targets: &[Tally<'a>], outcome: &Outcome<'_>) -> Vec<Tally<'a>> {
    targets.iter().filter(|tally| outcome.class_of(tally.field).is_none()).copied().collect()
}

//! Whether the targets are there, and of the kind that the task needs.

use super::spelling::merged_labels;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::encoding::listed_labels;
use crate::data::profile::{Tally, tally_as};
use crate::data::{Dataset, EncodingOptions, limits, listed, quoted};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::Key;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// `None` if the targets are no column of a table.
fn target_column(dataset: &Dataset) -> Option<String> {
    (!dataset.layout.sources.is_empty()).then(|| dataset.layout.target.describe())
}

pub(super) fn target_place(dataset: &Dataset, row: usize) -> String {
    let column = target_column(dataset).map(|column| format!(", {column}"));
    dataset.place(row) + &column.unwrap_or_default()
}

/// The distinct targets. Every row must have one.
pub(super) fn targets(dataset: &Dataset) -> Result<Vec<Tally<'_>>> {
    if dataset.is_empty() {
        bail!(Data, "{}: there are no rows", dataset.source());
    }
    if !dataset.has_targets() && dataset.image_shape().is_some() {
        bail!(
            Data,
            "{}: the images have no labels; give them with {labels}",
            dataset.source(),
            labels = Setting("labels")
        );
    }
    if !dataset.has_targets() {
        let name = dataset.layout.target_name().map(|name| format!(" {}", quoted(name)));
        bail!(Data, "{}: there is no target column{}", dataset.source(), name.unwrap_or_default());
    }
    let mut missing = (0..dataset.len()).filter(|&row| dataset.target(row) == Field::Missing);
    if let Some(row) = missing.next() {
        let (place, count) = (target_place(dataset, row), missing.count() + 1);
        if count == dataset.len() {
            bail!(Data, "{}: no row has a target", dataset.source());
        }
        bail!(
            Data,
            "{place}: the target is missing; fill in or remove such rows ({count} in all), leave \
             them out with {drop}, or list a label such as NA in {classes}",
            drop = Setting("drop_unlabelled"),
            classes = Setting("classes")
        );
    }
    let targets = (0..dataset.len()).map(|row| (row, dataset.target(row)));
    Ok(tally_as(targets, dataset.layout.conventions.matching))
}

/// Refuses rows that are to train or certify if one's target lies outside the `range`.
pub(crate) fn targets_within(dataset: &Dataset, [least, most]: [f64; 2]) -> Result<()> {
    let numbers = (0..dataset.len()).filter_map(|row| Some((row, dataset.target(row).number()?)));
    for (row, target) in numbers.take_while(|_| least.is_finite() || most.is_finite()) {
        let (side, name, end) = match target {
            _ if target < least => ("below", "target_min", least),
            _ if target > most => ("above", "target_max", most),
            _ => continue,
        };
        let (place, setting) = (target_place(dataset, row), Setting(name));
        bail!(Data, "{place}: {target} is {side} the model's {setting} of {end}");
    }
    Ok(())
}

pub(super) fn numeric_targets(dataset: &Dataset, targets: &[Tally<'_>]) -> Result<()> {
    if let Some(word) =
        targets.iter().filter(|tally| tally.is_text()).min_by_key(|tally| tally.first_row)
    {
        let place = target_place(dataset, word.first_row);
        bail!(Data, "{place}: {} is not a number, which regression needs", quoted(&word.name()));
    }
    Ok(())
}

pub(super) fn check_classes(
    dataset: &Dataset,
    targets: &[Tally<'_>],
    options: &EncodingOptions,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let (source, names) = (dataset.source(), || listed(targets.iter().map(Tally::name)));
    if targets.len() == 1 {
        if let Some(merged) = merged_labels(dataset) {
            bail!(Data, "{source}: there is one class only, as {}", merged.message());
        }
        bail!(Data, "{source}: there is one class only: every label is {}", names());
    }
    let conventions = &dataset.layout.conventions;
    let present: BTreeSet<Key> =
        targets.iter().map(|tally| Key::matching(tally.field, conventions.matching)).collect();
    let absent = |labels: &[(String, Key)]| -> Vec<String> {
        let absent = labels.iter().filter(|(_, key)| !present.contains(key));
        absent.map(|(name, _)| name.clone()).collect()
    };
    if let Some(labels) = &options.positive {
        let absent = absent(&listed_labels(labels, Setting("positive"), 1, conventions)?);
        if !absent.is_empty() {
            bail!(Data, "{source}: no row has the label {}; there are {}", listed(absent), names());
        }
        if labels.len() == targets.len() {
            bail!(
                Data,
                "{source}: {positive} lists every label, which leaves one class only",
                positive = Setting("positive")
            );
        }
    } else if let Some(labels) = &options.classes {
        let absent = absent(&listed_labels(labels, Setting("classes"), 2, conventions)?);
        let all_listed = labels.len() - absent.len() == targets.len();
        let warning = warning!(AbsentLabel, "{source}: no row has the label {}", listed(&absent));
        if !absent.is_empty() && !all_listed {
            bail!(Data, "{warning}; there are {}", names());
        }
        warnings.extend((!absent.is_empty()).then_some(warning));
    } else {
        check_discrete(dataset, targets, warnings)?;
    }
    Ok(())
}

/// Refuses targets that are measurements or names, not classes.
fn check_discrete(
    dataset: &Dataset,
    targets: &[Tally<'_>],
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let (source, count, rows) = (dataset.source(), targets.len(), dataset.len());
    let column =
        target_column(dataset).map_or("the target".into(), |name| format!("the target, {name},"));
    let words: Vec<_> = targets.iter().filter(|tally| tally.is_text()).collect();
    let fractional = targets.iter().any(Tally::is_fraction);
    let sparse =
        count > limits::CLASSES || count > 20 && count * 5 > rows || count > 4 && count * 2 > rows;
    if words.len() * 2 < count && (sparse || fractional && count > 10) {
        bail!(
            Data,
            "{source}: {column} has {count} different numbers in {rows} rows; predict it with \
             {regress}, list its classes with {classes}, or choose another with {target}",
            regress = Setting("regress"),
            classes = Setting("classes"),
            target = Setting("target")
        );
    }
    if count > limits::CLASSES || count > 20 && count * 2 > rows {
        bail!(
            Data,
            "{source}: {column} has {count} different labels in {rows} rows (the limit is {}); \
             choose another column with {target}",
            limits::CLASSES.min(rows / 2),
            target = Setting("target")
        );
    }
    if let [word] = words[..]
        && word.count == 1
        && count > 2
    {
        let (place, word) = (target_place(dataset, word.first_row), quoted(&word.name()));
        bail!(
            Data,
            "{place}: {word} is the one word among numbers; correct it, or use {classes}",
            classes = Setting("classes")
        );
    }
    if words.is_empty() && (count > 30 || fractional && count > 2) {
        warnings.push(warning!(
            NumericClasses,
            "the target's {count} numbers are read as classes; see {regress}",
            regress = Setting("regress")
        ));
    }
    Ok(())
}

//! Looks at whole files for mistakes. It may refuse or warn, but nothing is fitted from it.

mod columns;
mod copies;
mod labels;
mod order;
mod screening;
mod spelling;
mod targets;

pub(crate) use columns::{row_numbers, skipped_columns};
pub use copies::Copies;
#[cfg(feature = "present")]
pub(crate) use labels::negative_labels;
pub(crate) use labels::{missed_classes, rare_class, test_targets};
pub(crate) use order::order;
pub(crate) use screening::{Screening, without_file_name};
pub(crate) use targets::targets_within;

use super::{Dataset, EncodingOptions};
use crate::base::error::{Result, bail};
use crate::base::warning::Warning;
use crate::runtime::format::ModelView;
use alloc::vec::Vec;
use columns::check_column;
use labels::misspelt_label;
use targets::{check_classes, numeric_targets, targets};

/// Checks rows before training on them, and returns warnings.
pub(crate) fn training(dataset: &Dataset, options: &EncodingOptions) -> Result<Vec<Warning>> {
    let mut warnings = training_targets(dataset, options)?;
    table_columns(dataset).try_for_each(|column| check_column(dataset, column, &mut warnings))?;
    warnings.extend(spelling::sentinels(dataset, options.regress));
    Ok(warnings)
}

/// The same for the targets alone.
pub(super) fn training_targets(
    dataset: &Dataset,
    options: &EncodingOptions,
) -> Result<Vec<Warning>> {
    let mut warnings = dataset.warnings().to_vec();
    let targets = targets(dataset)?;
    if options.regress {
        numeric_targets(dataset, &targets)?;
        options.range.map_or(Ok(()), |range| targets_within(dataset, range))?;
        if let [only] = &targets[..] {
            bail!(Data, "{}: the target is always {}", dataset.source(), only.name());
        }
    } else {
        check_classes(dataset, &targets, options, &mut warnings)?;
        warnings.extend(misspelt_label(dataset, &targets));
        warnings.extend(spelling::merged_labels(dataset));
    }
    Ok(warnings)
}

/// Warnings about the rows of a finished model's certificate. What training would refuse does not
/// matter here, and must not hide the signs of rows that are not independent.
pub(crate) fn certified_rows(dataset: &Dataset, model: &ModelView) -> Vec<Warning> {
    let mut warnings = dataset.warnings().to_vec();
    warnings.extend(spelling::merged_labels(dataset).filter(|_| model.classes() > 0));
    // Another model's outputs are often sorted, and show nothing of the rows behind them.
    if model.is_assessed() {
        return warnings;
    }
    table_columns(dataset).for_each(|column| _ = check_column(dataset, column, &mut warnings));
    warnings.extend(order(dataset, &model.preprocess, &model.outcome));
    warnings
}

fn table_columns(dataset: &Dataset) -> core::ops::Range<usize> {
    0..if dataset.image_shape().is_none() { dataset.inputs() } else { 0 }
}

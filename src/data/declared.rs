//! Preprocessing and classes that are declared, not fitted: those of a network that was built elsewhere.

use super::conventions::Conventions;
use super::encoding::listed_labels;
use super::layout::{Header, SourceColumn};
use super::values::Cells;
use super::{Dataset, Layout, limits};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::runtime::preprocess::image::Image;
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::table::Table;
use crate::runtime::preprocess::{Column, Features, Outcome, Reading};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// A table of plain numbers, each with its scale, and the target after them. Without `names`, the
/// columns are known by their positions.
#[cfg_attr(not(feature = "onnx"), allow(dead_code, reason = "only an import declares a table"))]
pub(crate) fn table(
    scales: &[Standardiser],
    names: Option<&[String]>,
    target: &str,
) -> Result<Vec<u8>> {
    let (count, columns) = (scales.len(), Setting("columns"));
    let layout = match names {
        None => Layout::unnamed(count)?,
        Some(names) if names.len() != count => {
            bail!(
                Settings,
                "{columns} lists {} names, and the network takes {count} values",
                names.len()
            )
        }
        Some(names) => {
            let header = Header::named(names.iter().cloned().chain([target.into()]));
            header.layout(Some(count), |_| true)?
        }
    };
    let mut writer = Table::write(count, count + 1, count);
    for (input, scale) in scales.iter().enumerate() {
        let SourceColumn { name, position, .. } = &*layout.source(input);
        Column::write(&mut writer, name, *position, Reading::Linear, false);
        scale.write(&mut writer);
    }
    Ok([Conventions::default().preamble(), writer.finish()].concat())
}

/// The pixels of an image, each divided by `divisor`.
pub(crate) fn image(shape: [usize; 3], divisor: f32) -> Vec<u8> {
    [Conventions::default().preamble(), Image::write(shape, divisor, Features::Raw)].concat()
}

/// The outcome of `count` classes with these labels, or else with 0, 1, 2 and so on.
pub(crate) fn classes(target: &str, count: usize, labels: Option<&[String]>) -> Result<Vec<u8>> {
    if count > limits::CLASSES {
        bail!(Model, "the network has {count} classes; the limit is {}", limits::CLASSES);
    }
    let numbers: Vec<String> = (0..count).map(|class| class.to_string()).collect();
    let labels = labels.unwrap_or(&numbers);
    if labels.len() != count {
        bail!(
            Settings,
            "{} lists {} labels for the network's {count}",
            Setting("classes"),
            labels.len()
        );
    }
    let conventions = Conventions::default();
    let labels = listed_labels(labels, Setting("classes"), 2, &conventions)?;
    Ok(Outcome::write_labels(target, &labels, false, conventions.matching))
}

/// All the rows that such a network is known to have seen.
pub(crate) fn no_rows() -> Result<Dataset> {
    Dataset::new(Layout::unnamed(1)?, Cells::default())
}

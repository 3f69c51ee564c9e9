//! Tests of data sets, and what they share.

mod checks;
mod dataset;
mod encoding;

use super::{Dataset, Encoding, EncodingOptions, Split};
use crate::runtime::preprocess::Field;
use std::string::String;
use std::vec::Vec;

/// A table from lines of comma-separated cells. The first has the names, the last column the target.
fn table(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Dataset {
    let lines: Vec<String> = lines.into_iter().map(|line| line.as_ref().into()).collect();
    let names: Vec<&str> = lines[0].split(',').collect();
    let cells = lines[1..].iter().flat_map(|line| line.split(','));
    let fields: Vec<_> =
        cells.map(|cell| cell.parse().map_or(Field::Text(cell), Field::Number)).collect();
    Dataset::table(&names, &fields, names.last().copied()).unwrap()
}

fn generated(names: &str, rows: usize, line: impl Fn(usize) -> String) -> Dataset {
    table([names.into()].into_iter().chain((0..rows).map(line)))
}

fn labels(labels: &[&str]) -> Option<Vec<String>> {
    Some(labels.iter().map(|&label| label.into()).collect())
}

fn fit_on_all(dataset: &Dataset, options: &EncodingOptions) -> Encoding {
    Encoding::fit(&Split::new(dataset, 0, dataset.units()).prior(), options).unwrap()
}

//! The file readers, through the public interface.

mod arrays;
mod dialects;
mod formats;
mod in_memory;
mod public_data;
mod refusals;
mod streaming;
mod threads;
mod untidy;

use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Error, Field, Row};
use std::io::Write;

fn read(bytes: impl AsRef<[u8]>) -> Result<Dataset, Error> {
    Reader::new().read_from("f", bytes.as_ref())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each row as `value|value>target`, whatever its storage.
fn shown(data: &Dataset) -> Vec<String> {
    let show = |field: &Field<'_>| match field {
        Field::Number(number) => number.to_string(),
        Field::Text(text) => format!("'{text}'"),
        _ => "NaN".into(),
    };
    let row = |row| {
        let values: Vec<String> = match data.row(row, &mut Vec::new()) {
            Row::Bytes(values) => values.iter().map(u8::to_string).collect(),
            Row::Numbers(values) => values.iter().map(|&v| f64::from(v).to_string()).collect(),
            Row::Fields(values) => values.iter().map(show).collect(),
            other => panic!("unknown storage {other:?}"),
        };
        let target = data.has_targets().then(|| format!(">{}", show(&data.target(row))));
        values.join("|") + &target.unwrap_or_default()
    };
    (0..data.len()).map(row).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

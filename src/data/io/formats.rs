//! Hands a file to the reader of its format.

use super::array::{Array, ArrayRows};
use super::input::{Format, Input, begins_as_json, name_of};
use super::lines::Lines;
use super::options::{Options, ReadingFor};
use super::rows::Rows;
use super::text::TextRows;
use super::{arff, libsvm, npz};
use crate::base::error::{Error, Result, bail};
use crate::base::message::{Setting, message};
use std::boxed::Box;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

/// Opens a file, a folder of Parquet files, or standard input for `-`.
pub(super) fn open_path(
    path: &Path,
    options: &Options,
    purpose: ReadingFor,
) -> Result<Box<dyn Rows>> {
    if !path.is_dir() {
        let input = Input::open(path)?;
        // A Parquet file on disk is read where it lies.
        if input.format != Format::Parquet || !input.is_seekable {
            return open(input, options, purpose);
        }
    }
    check_settings(&name_of(path), options, false)?;
    #[cfg(feature = "parquet")]
    return Ok(Box::new(super::parquet::ParquetRows::open(path, options, purpose)?));
    #[cfg(not(feature = "parquet"))]
    left_out(&name_of(path), "Parquet", "parquet")
}

pub(super) fn open<'a>(
    input: Input<'a>,
    options: &Options,
    purpose: ReadingFor,
) -> Result<Box<dyn Rows + 'a>> {
    let name = input.source.name.clone();
    if !matches!(input.format, Format::Zip | Format::Xls) {
        check_settings(&name, options, input.format == Format::Text)?;
    }
    Ok(match input.format {
        Format::Text => {
            let lines = Lines::open(input, options)?;
            // The first release read some of these files as plain tables without names.
            let was_plain = options.is_format_1()
                && options.layout.as_ref().is_some_and(|layout| !layout.is_named());
            if !was_plain && arff::recognise(&lines) {
                Box::new(arff::ArffRows::open(lines, options, purpose)?)
            } else if !was_plain && libsvm::recognise(&lines) {
                Box::new(libsvm::LibsvmRows::open(lines, options, purpose)?)
            } else {
                let json = line_of_json(&lines);
                Box::new(TextRows::open(lines, options, purpose).map_err(|error| match json {
                    Some(line) => Error::new(
                        error.kind(),
                        message!(
                            "{error}; if JSON begins in line {line}, remove what is before it"
                        ),
                    ),
                    None => error,
                })?)
            }
        }
        Format::Idx | Format::Npy => {
            Box::new(ArrayRows::new(Array::open(input)?, options, purpose)?)
        }
        Format::Zip => match npz::Archive::open(input)? {
            archive if !archive.is_workbook() => {
                check_settings(&name, options, false)?;
                Box::new(npz::open(archive, options)?)
            }
            #[cfg(feature = "excel")]
            archive => {
                Box::new(super::workbook::open_xlsx(archive.into_workbook()?, options, purpose)?)
            }
            #[cfg(not(feature = "excel"))]
            _ => return left_out(&name, "an Excel workbook", "excel"),
        },
        #[cfg(feature = "excel")]
        Format::Xls => Box::new(super::workbook::open_xls(input.into_bytes()?, options, purpose)?),
        #[cfg(not(feature = "excel"))]
        Format::Xls => return left_out(&name, "an Excel workbook", "excel"),
        #[cfg(feature = "json")]
        Format::Json => Box::new(super::json::JsonRows::open(input, options, purpose)?),
        #[cfg(not(feature = "json"))]
        Format::Json => return left_out(&name, "JSON", "json"),
        #[cfg(feature = "parquet")]
        Format::Parquet => {
            Box::new(super::parquet::ParquetRows::in_memory(input, options, purpose)?)
        }
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => return left_out(&name, "Parquet", "parquet"),
    })
}

/// Refuses a setting that a file which is no workbook would ignore. For a model's rows the settings
/// may be those of a file in another format.
fn check_settings(name: &str, options: &Options, has_lines: bool) -> Result<()> {
    if options.layout.is_none() && options.hints.sheet.is_some() {
        bail!(Settings, "{name} is no workbook, so it takes no {}", Setting("sheet"));
    }
    if options.layout.is_none() && !has_lines && !options.hints.skip_lines.is_empty() {
        bail!(
            Settings,
            "{name} is no text table or workbook, so it takes no {}",
            Setting("skip_lines")
        );
    }
    Ok(())
}

#[cfg(not(all(feature = "parquet", feature = "excel", feature = "json")))]
fn left_out<T>(name: &str, format: &str, feature: &str) -> Result<T> {
    bail!(
        Data,
        "{name} is {format}, which this build cannot read; build with the cargo feature \
         `{feature}`, or save it as CSV"
    )
}

/// The first of a text's top lines at which JSON seems to begin.
fn line_of_json(lines: &Lines) -> Option<u64> {
    let top: Vec<_> = lines.ahead.iter().take(10).collect();
    let begins = |pair: &&[&(u64, String)]| {
        let signs = pair[0].1.bytes().chain(pair[1].1.bytes()).take(64);
        begins_as_json(&signs.collect::<Vec<_>>())
    };
    top.windows(2).find(begins).map(|pair| pair[0].0)
}

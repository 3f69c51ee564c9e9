//! Arrays and frames, through the reader that the command uses for files.

use crate::errors::{Result, guarded};
use crate::model::NativeModel;
use crate::settings::{Settings, configured};
use certinet::audit::{Certifier, Monitor, Verifier};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Field, Model};
use numpy::ndarray::ArrayView1;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

/// What messages call the rows.
const NAME: &str = "X";

/// The library's own copy of the rows, which no Python thread can change under a job.
#[pyclass(frozen, module = "certinet._native")]
pub struct Rows(pub Arc<Dataset>);

#[derive(FromPyObject)]
pub enum Source<'py> {
    /// The columns' names if they have any, the columns, and the number of rows.
    Table(Option<Vec<String>>, Vec<Block<'py>>, usize),
    /// Images, as the header and the body of an NPY file.
    Array(Vec<u8>, PyReadonlyArray1<'py, u8>),
}

/// Neighbouring columns of one type, in whatever layout Python has them.
#[derive(FromPyObject)]
pub enum Block<'py> {
    Singles(PyReadonlyArray2<'py, f32>),
    Doubles(PyReadonlyArray2<'py, f64>),
    /// Each row's position among the distinct texts.
    Coded(PyReadonlyArray1<'py, i64>, Vec<String>),
}

enum ColumnView<'a> {
    Singles(ArrayView1<'a, f32>),
    Doubles(ArrayView1<'a, f64>),
    Coded(ArrayView1<'a, i64>, &'a [String]),
}

impl Block<'_> {
    fn columns(&self) -> Vec<ColumnView<'_>> {
        match self {
            Self::Singles(array) => split(array).map(ColumnView::Singles).collect(),
            Self::Doubles(array) => split(array).map(ColumnView::Doubles).collect(),
            Self::Coded(codes, texts) => vec![ColumnView::Coded(codes.as_array(), texts)],
        }
    }

    /// The values of a block of one column.
    fn texts(&self) -> Vec<String> {
        let number = |number: f64| if number.is_nan() { String::new() } else { number.to_string() };
        match self {
            Self::Singles(array) => array.as_array().iter().map(|&it| number(it.into())).collect(),
            Self::Doubles(array) => array.as_array().iter().map(|&it| number(it)).collect(),
            Self::Coded(codes, texts) => {
                codes.as_array().iter().map(|&code| texts[code as usize].clone()).collect()
            }
        }
    }
}

fn split<'a, T: numpy::Element>(
    array: &'a PyReadonlyArray2<T>,
) -> impl Iterator<Item = ArrayView1<'a, T>> {
    let view = array.as_array();
    (0..view.ncols()).map(move |column| view.index_axis_move(numpy::ndarray::Axis(1), column))
}

impl<'a> ColumnView<'a> {
    fn field(&self, row: usize) -> Field<'a> {
        match self {
            Self::Singles(values) => Field::Number(values[row].into()),
            Self::Doubles(values) => Field::Number(values[row]),
            Self::Coded(codes, texts) => Field::Text(&texts[codes[row] as usize]),
        }
    }
}

/// `beside` has the targets, groups and subgroups that are no columns of the source.
#[pyfunction]
pub fn read(
    source: Source,
    beside: BTreeMap<String, Block>,
    purpose: &str,
    model: Option<&NativeModel>,
    settings: Settings,
) -> Result<Rows> {
    guarded(|| {
        let is_named = matches!(source, Source::Table(Some(_), ..));
        let reader = model.map_or(Ok(Reader::new()), |it| reader_for(&it.model, purpose, is_named));
        let mut reader = with_settings(reader?, settings)?;
        for (role, values) in &beside {
            reader = match role.as_str() {
                "target" => reader.label_values(values.texts()),
                "group" => reader.group_values(values.texts()),
                _ => reader.subgroup_values(values.texts()),
            };
        }
        let reader = reader.every_row(purpose == "predict");
        Ok(Rows(Arc::new(match &source {
            Source::Table(names, blocks, rows) => {
                let columns: Vec<_> = blocks.iter().flat_map(Block::columns).collect();
                let names = names.clone().unwrap_or_else(|| vec![String::new(); columns.len()]);
                reader.read_fields(NAME, &names, *rows, |row, at| columns[at].field(row))?
            }
            Source::Array(header, body) => {
                reader.read_from(NAME, header.chain(body.as_slice().map_err(PyErr::from)?))?
            }
        })))
    })
}

/// Only a table with names can have the columns that a model knows its groups by.
fn reader_for(model: &Model, purpose: &str, is_named: bool) -> Result<Reader> {
    Ok(match purpose {
        "certify" if is_named => Certifier::reader(model)?,
        "verify" if is_named => Verifier::reader(model)?,
        "monitor" | "report" if is_named => Monitor::reader(model),
        _ => Reader::new().aligned_to(&model.view().layout()),
    })
}

fn with_settings(reader: Reader, mut settings: Settings) -> Result<Reader> {
    let mut reader = configured!(reader, settings, parsed[window, hop, exact_text, drop_unlabelled], texts[target, group, subgroups, recording], lists[ignore, missing, classes, float32]);
    let names = settings.take_list::<String>("declared")?.unwrap_or_default();
    for (name, kind) in names.into_iter().zip(settings.take_list("column")?.unwrap_or_default()) {
        reader = reader.column(name, kind);
    }
    Ok(reader)
}

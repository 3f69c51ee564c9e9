//! A graph's inputs as a model's row.

use super::draft::INPUT;
use super::limits::element_count;
use super::proto::{GraphProto, ValueInfoProto, data_type};
use super::tensor::{OnnxTensor, Term};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::{is_channels_first, listed, quoted};
use crate::runtime::graph::{MAX_VALUES, Shape};
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

/// What was done to a row before the network saw it: `(x / divisor − mean) / std`.
#[derive(Clone, Debug, Default)]
pub(super) struct Normalisation {
    pub divisor: Option<f32>,
    pub mean: Vec<f64>,
    pub std: Vec<f64>,
}

/// The model reads the very array that the graph takes, laid out as the readers lay it out.
pub(super) struct Inputs {
    pub shape: Shape,
    pub is_table: bool,
    /// The columns' names, if each is an input of its own.
    pub names: Option<Vec<String>>,
    /// The number of rows that the graph is fixed to, or else 1.
    pub batch: usize,
    pub tensors: Vec<(String, OnnxTensor)>,
}

/// One input: the rows that it takes at once, and the shape of each.
struct Declared {
    batch: usize,
    row: Vec<usize>,
    is_integer: bool,
}

impl Inputs {
    pub(super) fn of(graph: &GraphProto, normalisation: &Normalisation) -> Result<Self> {
        // Old files list their weights among the inputs.
        let stored: BTreeSet<_> = graph.initializer.iter().map(|tensor| &tensor.name).collect();
        let inputs: Vec<_> = graph.input.iter().filter(|i| !stored.contains(&i.name)).collect();
        let declare = |input: &&ValueInfoProto| {
            Declared::of(input).map_err(|e| e.at(format_args!("input {}", quoted(&input.name))))
        };
        let declared = inputs.iter().map(declare).collect::<Result<Vec<_>>>()?;
        let names: Vec<String> = inputs.iter().map(|input| input.name.clone()).collect();
        let row = match &declared[..] {
            [] => bail!(Model, "the graph has no input"),
            [only] if only.row.len() > 1 => only.row.clone(),
            _ if declared.iter().any(|input| input.row.len() > 1) => {
                bail!(Model, "several inputs must be columns of a table, unlike {}", listed(&names))
            }
            _ => [declared.iter().map(Declared::len).fold(0, usize::saturating_add)].into(),
        };
        if element_count(&row)? > MAX_VALUES {
            bail!(Model, "a row of shape {row:?} is past the limit of {MAX_VALUES} values");
        }
        let (shape, mut terms) = lay_out(&row);
        normalisation.apply(&row, &mut terms)?;

        let mut terms = terms.into_iter();
        let tensor = |input: &Declared| {
            let terms = terms.by_ref().take(input.len()).collect();
            let tensor = OnnxTensor::of_terms([&[1], &input.row[..]].concat(), terms);
            OnnxTensor { is_integer: input.is_integer, ..tensor }
        };
        Ok(Self {
            shape,
            is_table: row.len() == 1,
            batch: declared[0].batch,
            tensors: names.iter().cloned().zip(declared.iter().map(tensor)).collect(),
            names: (names.len() > 1 && names.len() == shape.len()).then_some(names),
        })
    }
}

impl Declared {
    fn of(input: &ValueInfoProto) -> Result<Self> {
        use data_type::{DOUBLE, FLOAT, INT32, INT64, UINT8};
        let tensor = input.r#type.as_ref().and_then(|own| own.tensor_type.as_ref());
        let Some(tensor) =
            tensor.filter(|own| [FLOAT, DOUBLE, UINT8, INT32, INT64].contains(&own.elem_type))
        else {
            bail!(Model, "it must hold float32, float64, uint8, int32 or int64")
        };
        let dims = tensor.shape.iter().flat_map(|shape| &shape.dim);
        let sizes: Vec<Option<usize>> =
            dims.map(|dim| usize::try_from(dim.dim_value?).ok().filter(|&size| size > 0)).collect();
        let Some((batch, row)) = sizes.split_first().filter(|(_, row)| row.len() <= 3) else {
            bail!(Model, "it must have an axis for the batch, and up to 3 more")
        };
        let Some(row) = row.iter().copied().collect::<Option<Vec<_>>>() else {
            bail!(
                Model,
                "only its first axis, the batch, may be of any size; export it with the others fixed"
            )
        };
        element_count(&row)?;
        let is_integer = ![FLOAT, DOUBLE].contains(&tensor.elem_type);
        Ok(Self { batch: batch.unwrap_or(1), row, is_integer })
    }

    fn len(&self) -> usize {
        self.row.iter().product()
    }
}

/// The model's input shape, and where in it each of the graph's elements is.
fn lay_out(row: &[usize]) -> (Shape, Vec<Term>) {
    let len = row.iter().product();
    let in_order = || (0..len).map(|index| Term::of(INPUT, index)).collect();
    match *row {
        [channels, height, width] if is_channels_first([channels, height, width]) => {
            let place = |at| at % (height * width) * channels + at / (height * width);
            let terms = (0..len).map(|at| Term::of(INPUT, place(at)));
            (Shape { height, width, channels }, terms.collect())
        }
        [height, width, channels] => (Shape { height, width, channels }, in_order()),
        [height, width] => (Shape { height, width, channels: 1 }, in_order()),
        _ => (Shape::flat(len), in_order()),
    }
}

impl Normalisation {
    /// An image's divisor is left to its preprocessing.
    fn apply(&self, row: &[usize], terms: &mut [Term]) -> Result<()> {
        let divisor = f64::from(self.divisor.unwrap_or(1.0));
        if !(1.0..f64::INFINITY).contains(&divisor) {
            bail!(Settings, "{} must be a number from 1 up, not {divisor}", Setting("divisor"));
        } else if let Some(bad) = self.mean.iter().find(|mean| !mean.is_finite()) {
            bail!(Settings, "{} takes finite numbers, not {bad}", Setting("mean"));
        } else if let Some(bad) = self.std.iter().find(|&&std| !(std.is_normal() && std > 0.0)) {
            bail!(Settings, "{} takes positive numbers, not {bad}", Setting("std"));
        }
        let mean = by_channel(&self.mean, 0.0, row, Setting("mean"))?;
        let std = by_channel(&self.std, 1.0, row, Setting("std"))?;
        let factor = if row.len() == 1 { 1.0 / divisor } else { 1.0 };
        for (at, term) in terms.iter_mut().enumerate() {
            *term = term.scaled(factor, -mean(at)).scaled(1.0 / std(at), 0.0);
        }
        Ok(())
    }
}

/// For each element of a row, which of a setting's values is its own: the one for all, or that of
/// its column or channel.
fn by_channel<'a>(
    values: &'a [f64],
    default: f64,
    row: &[usize],
    setting: Setting,
) -> Result<impl Fn(usize) -> f64 + use<'a>> {
    let count = values.len();
    let axis = match *row {
        [a, b, c] if is_channels_first([a, b, c]) => Some(0),
        // A signal's channels may be on either axis, so their number must tell which.
        [a, b] if a == b => None,
        [a, _] if a == count => Some(0),
        _ => Some(row.len() - 1),
    };
    let run = match axis {
        _ if count <= 1 => 1,
        Some(axis) if row[axis] == count => row[axis + 1..].iter().product(),
        _ => bail!(
            Settings,
            "{setting} takes one number, or one for each column or channel; {count} do not match \
             one such axis of a row of shape {row:?}"
        ),
    };
    Ok(move |at: usize| values.get(at / run % count.max(1)).copied().unwrap_or(default))
}

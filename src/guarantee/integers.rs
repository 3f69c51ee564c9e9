//! Fits the ranges of an integer model's values. Like preprocessing, it reads the prior's rows alone.

use crate::base::error::Result;
use crate::data::PriorRows;
use crate::runtime::format::{Contents, ModelView, tag};
use crate::runtime::integer::{Extent, compile};
use crate::runtime::model::Model;
use crate::runtime::preprocess::Row;
use alloc::vec;
use alloc::vec::Vec;

/// The sizes of the hidden values are measured on about so many rows.
const MEASURED_ROWS: usize = 500;

/// The section that makes the model run on integers. It ignores any that the model has.
pub(crate) fn section(model: &ModelView, rows: &PriorRows) -> Result<Vec<u8>> {
    let mut contents = Contents { certificates: Vec::new(), ..model.contents() };
    contents
        .sections
        .retain(|own, _| ![tag::INTEGER, tag::DECISION_RULE, tag::SUBGROUPS].contains(own));
    let floats = Model::from_contents(&contents)?;
    let (view, rows) = (floats.view(), rows.selection());

    let channels = match (view.window(), view.image_shape()) {
        (Some(window), _) => view.inputs() / window,
        (None, shape) => shape.map_or(view.inputs(), |[.., channels]| channels),
    };
    let mut extents = vec![Extent::EMPTY; channels];
    for (at, field) in rows.fields().enumerate() {
        if let Some(number) = view.preprocess.preamble.screen(field).number() {
            extents[at % channels].add(number);
        }
    }
    let mut peaks = vec![0.0_f32; view.node_count()];
    for row in (0..rows.len()).step_by(rows.len().div_ceil(MEASURED_ROWS).max(1)) {
        let fields: Vec<_> = rows.slice(row..row + 1).fields().collect();
        let values = view.mean_values(Row::Fields(&fields))?;
        for (peak, node) in peaks.iter_mut().zip(view.nodes()) {
            let own = &values[node.output.offset..node.output.end()];
            *peak = own.iter().fold(*peak, |peak, value| peak.max(value.abs()));
        }
    }
    compile(&view, &extents, &peaks)
}

//! An integer model within a pass. Loading a row runs the whole network, and leaves its logits.

use super::IntegerNetwork;
use crate::base::error::InputError;
use crate::base::slices::pieces_mut;
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::Row;
use wide::bytemuck::try_cast_slice_mut;

/// Writes the row's logits into its `lane` of `logits`, which is `[output][row]`.
pub(crate) fn load(
    model: &ModelView,
    network: &IntegerNetwork,
    row: Row,
    [lane, rows]: [usize; 2],
    logits: &mut [f32],
    scratch: &mut [f32],
) -> Result<(), InputError> {
    let scratch = try_cast_slice_mut(scratch).unwrap_or_default();
    let outputs =
        (network.routines.run)(network, &model.preprocess, &mut model.layers(), row, scratch)?;
    for (line, &output) in pieces_mut(logits, rows).zip(outputs) {
        if let Some(logit) = line.get_mut(lane) {
            *logit = f32::from(output) * network.output_step;
        }
    }
    Ok(())
}

/// Fills a block with copies of its first `span` lanes.
pub(crate) fn repeat(logits: &mut [f32], span: usize, rows: usize) {
    for line in pieces_mut(logits, rows) {
        let (first, copies) = line.split_at_mut(span.min(line.len()));
        copies.iter_mut().zip(first.iter().cycle()).for_each(|(copy, &logit)| *copy = logit);
    }
}

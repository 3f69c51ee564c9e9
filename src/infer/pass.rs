//! Passes of a stored model over one row or one block.

use super::Lanes;
use super::layer::{Draw, Layer};
use super::operation::{self, Operands};
use super::slices::{part, pieces_mut, take};
use crate::error::InputError;
use crate::format::ModelView;
use crate::graph::Node;
use crate::kernel::transpose;
use crate::noise::Noise;
use crate::preprocess::Row;

/// A model at work in borrowed scratch.
pub(crate) struct Pass<'a> {
    pub model: &'a ModelView<'a>,
    pub lanes: Lanes,
    values: &'a mut [f32],
    kept: &'a mut [f32],
    scratch: &'a mut [f32],
    is_first_draw: bool,
}

/// What the last layer gave, `[output][row]`, before its activation.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    /// Given the hidden layers, the outputs are independent normals with these means…
    pub mean: &'a [f32],
    /// …and these deviations, or one line of them. If empty, `mean` is itself a draw.
    pub deviation: &'a [f32],
    /// A draw of the outputs, if one was asked for.
    pub sampled: &'a [f32],
}

impl<'a> Pass<'a> {
    /// The lengths of the three parts of the scratch.
    fn lengths(model: &ModelView, lanes: Lanes) -> [usize; 3] {
        let staged = if lanes.rows() == 1 { 0 } else { model.preprocess.width() * lanes.rows() };
        let (mut values, mut kept, mut scratch) = (0, 0, staged + model.preprocess.scratch_len());
        for node in model.nodes() {
            values = node.output.end() * lanes.rows();
            for noisy in [false, true] {
                if let Some(layer) = layer(model, lanes, &node, noisy) {
                    kept = layer.kept_len().saturating_add(kept);
                    scratch = layer.scratch_len().max(scratch);
                }
            }
        }
        [values, kept, scratch]
    }

    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Self::lengths(model, lanes).into_iter().fold(0, usize::saturating_add)
    }

    /// Takes [`scratch_len`](Self::scratch_len) values off `scratch`.
    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, scratch: &mut &'a mut [f32]) -> Self {
        let [values, kept, scratch] = Self::lengths(model, lanes).map(|len| take(scratch, len));
        Self { model, lanes, values, kept, scratch, is_first_draw: true }
    }

    /// Preprocesses the row at `lane`. Load them in order, then [`start`](Self::start).
    pub(crate) fn load(&mut self, lane: usize, row: Row) -> Result<(), InputError> {
        let (preprocess, mut scratch) = (&self.model.preprocess, &mut *self.scratch);
        if self.lanes.rows() == 1 {
            return preprocess.apply(row, self.values, scratch);
        }
        let staged = take(&mut scratch, preprocess.width() * self.lanes.rows());
        let features = pieces_mut(staged, preprocess.width()).nth(lane).unwrap_or_default();
        preprocess.apply(row, features, scratch)
    }

    /// Begins the draws for the `loaded` rows. The rest of a block are zeros.
    pub(crate) fn start(&mut self, loaded: usize) {
        let (rows, width) = (self.lanes.rows(), self.model.preprocess.width());
        if rows > 1 {
            pieces_mut(self.scratch, width).take(rows).skip(loaded).for_each(|row| row.fill(0.0));
            transpose(self.lanes.isa, [rows, width], self.scratch, width, self.values, rows);
        }
        self.is_first_draw = true;
    }

    /// One pass with fresh noise. Certification aggregates the last layer, and need not sample it.
    #[cfg(feature = "alloc")]
    pub(crate) fn draw(&mut self, noise: &mut Noise, sample_head: bool) -> Head<'_> {
        self.run(noise, true, sample_head)
    }

    /// One pass, with fresh noise or with the weights at their means.
    pub(super) fn run(&mut self, noise: &mut Noise, noisy: bool, sample_head: bool) -> Head<'_> {
        let (count, mut unused) = (self.model.node_count(), &mut *self.kept);
        let is_first_draw = core::mem::replace(&mut self.is_first_draw, false);
        let (mut moments, mut outputs) = (None, [0, 0]);
        for node in self.model.nodes() {
            let is_head = node.output.id == count;
            let Operands { input, other, output } = Operands::new(self.lanes, &node, self.values);
            if let Some(layer) = layer(self.model, self.lanes, &node, noisy) {
                let kept = take(&mut unused, layer.kept_len());
                layer.forward(input, output, kept, self.scratch, noise, is_first_draw);
                if sample_head || !is_head {
                    layer.sample(output, kept, noise);
                }
                moments = (layer.draw == Draw::Outputs).then(|| layer.moments(kept));
            } else {
                operation::forward(self.lanes, &node, Operands { input, other, output });
            }
            if !is_head {
                node.activation.apply(self.lanes.isa, output);
            }
            outputs = [node.output.offset * self.lanes.rows(), output.len()];
        }
        let sampled = part(self.values, outputs[0], outputs[1]);
        match moments {
            Some(moments) => Head { mean: moments.mean, deviation: moments.deviation, sampled },
            None => Head { mean: sampled, deviation: &[], sampled },
        }
    }

    /// Every value of the last pass, from the features on.
    #[cfg(feature = "alloc")]
    pub(crate) fn values(&self) -> &[f32] {
        self.values
    }
}

fn layer<'a>(
    model: &ModelView<'a>,
    lanes: Lanes,
    node: &'a Node,
    noisy: bool,
) -> Option<Layer<'a>> {
    let linear = node.linear()?;
    let draw = if noisy { Draw::exact(linear) } else { Draw::None };
    Some(Layer { lanes, node, linear, draw, parameters: model.posterior(node.output.id - 1)? })
}

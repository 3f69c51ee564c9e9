//! The trait of a loss, and the block of rows that it works on.

use super::head::{HeadGradients, HeadSums};
use crate::math::kernel::{BLOCK, Line};
use crate::math::simd::Isa;
use crate::runtime::graph::Activation;

/// The cost of a row, as a function of the last layer's sums: its outputs before their activation.
///
/// [`StandardLoss`](crate::learn::StandardLoss) has the usual ones, and
/// [`Tape::check_gradient`](crate::learn::Tape::check_gradient) tests a new one.
///
/// ```
/// use certinet::estimator::MonteCarlo;
/// use certinet::learn::{Examples, Loss, LossBlock, Tape};
/// use certinet::{Body, Layer, Network, math::Tensor};
///
/// /// The negative log-likelihood of a count y with mean exp(f), less ln y!.
/// #[derive(Clone)]
/// struct Poisson;
///
/// impl Loss for Poisson {
///     fn evaluate(&self, block: &mut LossBlock) {
///         block.each_row(|row| {
///             let (f, y) = (row.means[0], row.targets[0]);
///             row.mean_gradients[0] = f.exp() - y;
///             f.exp() - y * f
///         });
///     }
/// }
///
/// let network = Network::new(&Body::new(), 1, Layer::dense(1), 0)?;
/// let examples = Examples::new(&Tensor::new([2], &[0.5, -0.5])?, &Tensor::new([2], &[3.0, 0.0])?)?;
/// let mut tape = Tape::new(&network, MonteCarlo::new(), 1, Poisson, 7)?;
/// tape.check_gradient(&network, &examples, &[0, 1])?;
/// # Ok::<(), certinet::Error>(())
/// ```
pub trait Loss: Send + Sync {
    /// Sets each row's cost, and its gradient in the row's sums.
    fn evaluate(&self, block: &mut LossBlock<'_>);

    /// Whether, given deviations, it returns the mean cost over independent normal sums, with the
    /// gradient in those deviations. An estimator that aggregates the last layer needs that.
    fn has_aggregate(&self) -> bool {
        false
    }

    /// A typical cost. It is subtracted before a cost multiplies a score, which lowers the variance
    /// of the gradient and leaves its mean alone.
    fn baseline(&self) -> f32 {
        0.0
    }
}

/// One draw of the last layer's sums for a block of rows, with room for their costs and gradients.
///
/// The costs and gradients start as zeros. Work [a row at a time](Self::each_row), or give the
/// [kernels](crate::math::Kernels) [one output](Self::output) of all the rows at once. [`Loss`] has
/// an example.
pub struct LossBlock<'a> {
    pub(super) isa: Isa,
    pub(super) activation: Activation,
    /// How many lanes of each line hold a row.
    pub(super) rows: usize,
    pub(super) sums: HeadSums<'a>,
    pub(super) targets: &'a [f32],
    /// One for each row, if several sign outputs are aggregated. The 0-1 error needs them.
    pub(super) normals: &'a Line,
    pub(super) wants_gradients: bool,
    pub(super) costs: Line,
    /// Where a loss that is linear in the activated outputs leaves them.
    pub(super) activated: &'a mut [f32],
    pub(super) gradients: &'a mut HeadGradients,
    /// Room for the slices of one [`LossRow`].
    pub(super) scratch: &'a mut [f32],
}

/// One row of a [`LossBlock`]. All but `targets` have a value for each output.
#[derive(Debug)]
#[non_exhaustive]
pub struct LossRow<'a> {
    /// The sums as they were drawn, or their means if the last layer is aggregated.
    pub means: &'a [f32],
    /// Their standard deviations, which are 0 unless the last layer is aggregated.
    pub deviations: &'a [f32],
    /// The row's targets.
    pub targets: &'a [f32],
    /// The cost's gradient in the means, to be written.
    pub mean_gradients: &'a mut [f32],
    /// Its gradient in the deviations, to be written by a loss that has an aggregate.
    pub deviation_gradients: &'a mut [f32],
}

/// One output of a [`LossBlock`]. Each slice has a value for each row.
#[derive(Debug)]
#[non_exhaustive]
pub struct LossColumn<'a> {
    /// The sums as they were drawn, or their means if the last layer is aggregated.
    pub means: &'a [f32],
    /// Their standard deviations, which are 0 unless the last layer is aggregated.
    pub deviations: &'a [f32],
    /// The rows' costs, to be written or added to. All outputs share them.
    pub costs: &'a mut [f32],
    /// The costs' gradients in the means, to be written.
    pub mean_gradients: &'a mut [f32],
    /// Their gradients in the deviations, to be written by a loss that has an aggregate.
    pub deviation_gradients: &'a mut [f32],
}

impl<'a> LossBlock<'a> {
    /// The number of units in the last layer.
    pub fn outputs(&self) -> usize {
        self.sums.mean.len() / BLOCK
    }

    /// Calls `cost` on each row, which returns that row's cost and writes its gradients.
    pub fn each_row(&mut self, mut cost: impl FnMut(LossRow<'_>) -> f32) {
        let outputs = self.outputs();
        let (inputs, gradients) =
            self.scratch.split_at_mut(2 * outputs + self.targets.len() / BLOCK);
        let (means, rest) = inputs.split_at_mut(outputs);
        let (deviations, targets) = rest.split_at_mut(outputs);
        for row in 0..self.rows {
            for (output, (mean, deviation)) in self.sums.lines().enumerate() {
                (means[output], deviations[output]) = (mean[row], deviation[row]);
            }
            targets
                .iter_mut()
                .zip(self.targets.chunks_exact(BLOCK))
                .for_each(|(to, line)| *to = line[row]);
            gradients.fill(0.0);
            let (mean_gradients, deviation_gradients) = gradients.split_at_mut(outputs);
            self.costs[row] =
                cost(LossRow { means, deviations, targets, mean_gradients, deviation_gradients });
            for output in 0..outputs {
                self.gradients.mean[output * BLOCK + row] = gradients[output];
                self.gradients.deviation[output * BLOCK + row] = gradients[outputs + output];
            }
        }
    }

    /// One output of every row, or `None` past the last.
    pub fn output(&mut self, index: usize) -> Option<LossColumn<'_>> {
        let ((means, deviations), rows) = (self.sums.lines().nth(index)?, self.rows);
        Some(LossColumn {
            means: &means[..rows],
            deviations: &deviations[..rows],
            costs: &mut self.costs[..rows],
            mean_gradients: &mut self.gradients.mean[index * BLOCK..][..rows],
            deviation_gradients: &mut self.gradients.deviation[index * BLOCK..][..rows],
        })
    }

    /// One target of every row, or `None` past the last.
    pub fn target(&self, index: usize) -> Option<&'a [f32]> {
        Some(&self.targets.chunks_exact(BLOCK).nth(index)?[..self.rows])
    }
}

impl core::fmt::Debug for LossBlock<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("LossBlock")
            .field("rows", &self.rows)
            .field("outputs", &self.outputs())
            .finish_non_exhaustive()
    }
}

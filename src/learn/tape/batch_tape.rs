//! The public tape: a whole batch's loss and gradient, with every argument checked.

use super::block_tape::BlockTape;
use super::loss::{AnyLoss, Cost, Loss};
use super::plan::Scheme;
use super::replacement::CustomOperation;
use super::shards::{self, ShardWorker, Sweep};
use super::stem::{Stem, StemTraining};
use super::streams::Streams;
use crate::base::error::{Result, bail};
use crate::learn::differentiable::Differentiable;
use crate::learn::estimator::Estimator;
use crate::learn::examples::Examples;
use crate::learn::gradient_check::check_gradient;
use crate::learn::net::{Handle, Network};
use crate::math::ShapeError;
use crate::math::compute::Compute;
use crate::math::kernel::BLOCK;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::graph::Node;
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Makes a copy of the caller's loss or operation for each thread.
type Copier<T> = Box<dyn Fn() -> T + Send + Sync>;

/// Estimates a network's mean loss on a batch of rows, and its gradient by reverse-mode
/// differentiation.
///
/// For rows i with weights wᵢ and T draws θₜ of the network, the estimate is
/// Σᵢ wᵢ Σₜ loss(f(xᵢ; θₜ), yᵢ) / (rows·T), or its aggregate if the [`Estimator`] has one. Each draw
/// of a block of 32 rows goes forward and straight back, while its values are in cache, so memory
/// does not grow with the batch. After its first step a tape allocates nothing.
///
/// The noise is addressed by the seed, the number of the step and a row's place in the batch. So
/// the result is the same on any number of threads.
///
/// ```
/// use certinet::estimator::PartialAggregate;
/// use certinet::learn::{Adam, Examples, Optimizer, StandardLoss, Tape};
/// use certinet::{Body, Layer, Network, math::Tensor};
///
/// let features = Tensor::new([2, 2], &[1.0, 0.0, 0.0, 1.0])?;
/// let examples = Examples::new(&features, &Tensor::new([2], &[0.0, 1.0])?)?;
/// let mut network = Network::new(&Body::dense(&[8]), 2, Layer::dense(1), 0)?;
///
/// let mut tape = Tape::new(&network, PartialAggregate::new(), 10, StandardLoss::ZeroOne, 7)?;
/// let (mut adam, mut gradient) = (Adam::new(), Tensor::zeros([network.parameters().len()]));
/// for _ in 0..200 {
///     tape.gradient(&network, &examples, &[0, 1], &mut gradient)?;
///     network.update(|parameters| adam.step(parameters, &gradient, 0.05))?;
/// }
/// assert!(tape.value(&network, &examples, &[0, 1])? < 0.05);
/// # Ok::<(), certinet::Error>(())
/// ```
#[must_use]
pub struct Tape {
    nodes: Vec<Node>,
    parameters: usize,
    /// The multiplications of one row, over all its draws.
    multiplications: usize,
    scheme: Scheme,
    samples: usize,
    loss: AnyLoss,
    copy_loss: Copier<AnyLoss>,
    /// The caller's operations, each with the index of the node that it replaces.
    replacements: Vec<(usize, Copier<Box<dyn Differentiable>>)>,
    seed: Seed,
    steps: u64,
    compute: Compute,
    is_mixed: bool,
    stem: StemTraining,
    workers: Vec<ShardWorker>,
}

impl Tape {
    /// A tape for networks with the layers of `network`, which takes `samples` draws a row.
    ///
    /// It fails, and says what to use instead, if the estimator does not suit the network or the loss.
    pub fn new(
        network: &Network,
        estimator: impl Estimator,
        samples: usize,
        loss: impl Loss + Clone + 'static,
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        let (nodes, scheme) = (network.nodes.clone(), estimator.kind().0);
        let copy_loss = Box::new(move || AnyLoss::new(loss.clone()));
        let loss = copy_loss();
        scheme.check_has_signs(&nodes, &loss)?;
        scheme.check_value(&nodes, &loss, samples)?;
        if let Some((loss, head)) = loss.standard.zip(nodes.last()) {
            loss.check_head(head)?;
        }
        Ok(Self {
            nodes,
            parameters: network.parameters().len(),
            multiplications: network.multiplications().saturating_mul(samples),
            scheme,
            samples,
            loss,
            copy_loss,
            replacements: Vec::new(),
            seed: seed.into(),
            steps: 0,
            compute: Compute::default(),
            is_mixed: false,
            stem: StemTraining::default(),
            workers: Vec::new(),
        })
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), workers: Vec::new(), ..self }
    }

    /// Whether to trade digits for speed, as a [`Trainer`](crate::Trainer) does. A new tape does not.
    ///
    /// With AVX2 or AVX-512, layers with at least 16 units and inputs then multiply integers of 9
    /// to 15 bits. On any processor, the normals of local reparameterisation are within 0.01 of
    /// exact ones. No certificate depends on it: certifying and predicting never do either.
    pub fn mixed_precision(self, is_mixed: bool) -> Self {
        Self { is_mixed, workers: Vec::new(), ..self }
    }

    /// Changes how the convolutions that start the network train.
    pub(crate) fn set_stem(&mut self, stem: StemTraining) {
        if core::mem::replace(&mut self.stem, stem) != stem {
            self.workers.clear();
        }
    }

    /// Moves the stem's normalisation into `network`, with the statistics of these rows.
    pub(crate) fn fold_normalisation(
        &self,
        network: &mut Network,
        examples: &Examples,
        rows: &[usize],
    ) {
        let (isa, training) =
            (self.compute.isa, StemTraining { normalises: true, ..Default::default() });
        let Some(stem) = Stem::new(isa, (&self.nodes, self.scheme), training, false) else {
            return;
        };
        let (mut blocks, mut buffer) = (rows.chunks(BLOCK), Vec::new());
        let noise = &mut Streams::new(isa, self.seed, Purpose::Evaluate, self.steps, 0).rows;
        stem.fold(&mut network.variables, noise, |stem| {
            let load = |rows| stem.load(examples.get(rows, &mut buffer).map(|row| row.0));
            blocks.next().map(load).is_some()
        });
    }

    /// Runs `operation` in the place of the activation or pooling that gave `result` in the
    /// network's [`Body`](crate::Body).
    ///
    /// Only this tape changes. A model file cannot hold a caller's code, so a model made from the
    /// network has the body's own operation, and its certificate is about that.
    ///
    /// ```
    /// use certinet::estimator::PartialAggregate;
    /// use certinet::learn::{StandardLoss, Tape};
    /// use certinet::{Activation, Body, Layer, Network};
    ///
    /// let mut body = Body::new();
    /// let sums = body.layer(Body::INPUT, Layer::dense(8).activation(Activation::Identity));
    /// let units = body.activate(sums, Activation::Sigmoid);
    /// let network = Network::new(&body, 2, Layer::dense(1), 0)?;
    /// let tape = Tape::new(&network, PartialAggregate::new(), 1, StandardLoss::ZeroOne, 7)?
    ///     .replace(units, Activation::Probit)?;
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn replace(
        mut self,
        result: Handle,
        operation: impl Differentiable + Clone + 'static,
    ) -> Result<Self> {
        let is_plain = |&index: &usize| self.nodes.get(index).is_some_and(CustomOperation::suits);
        let Some(index) = result.node().filter(is_plain) else {
            bail!(
                Settings,
                "only an operation with one operand and no weights can be replaced, such as one \
                 from Body::activate or Body::pool"
            );
        };
        self.replacements.push((index, Box::new(move || Box::new(operation.clone()))));
        Ok(Self { workers: Vec::new(), ..self })
    }

    /// Takes a step: estimates the mean loss of these `rows` of the examples with fresh noise, and
    /// writes its gradient, which is laid out as [`Network::parameters`] is.
    pub fn gradient(
        &mut self,
        network: &Network,
        examples: &Examples,
        rows: &[usize],
        gradient: &mut [f32],
    ) -> Result<f64> {
        self.scheme.check_gradient(&self.nodes, &self.loss)?;
        self.check(network, examples, rows)?;
        ShapeError::check_length("the gradient", gradient.len(), self.parameters)?;
        self.steps = self.steps.wrapping_add(1);
        self.sweep(network, examples, rows, Some(gradient))
    }

    /// Estimates the mean loss alone. Its noise is independent of every gradient's, and stays the
    /// same until the next step.
    pub fn value(&mut self, network: &Network, examples: &Examples, rows: &[usize]) -> Result<f64> {
        self.check(network, examples, rows)?;
        self.sweep(network, examples, rows, None)
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Goes on as if so many steps had been taken: to resume a run, or to repeat a step's noise.
    pub fn set_steps(&mut self, steps: u64) {
        self.steps = steps;
    }

    /// Tests the gradient in every parameter with [`check_gradient`], holding the noise of the next
    /// step still. It takes two steps' work or more for each parameter, so use a small network.
    ///
    /// A gradient that multiplies a score is right only on average, and is refused here. A
    /// [`MomentTest`](crate::estimator::MomentTest) is the test for it.
    pub fn check_gradient(
        &mut self,
        network: &Network,
        examples: &Examples,
        rows: &[usize],
    ) -> Result<()> {
        if self.scheme.multiplies_scores() {
            bail!(
                Settings,
                "this estimator's gradient is right only on average, so finite differences cannot check it"
            );
        }
        if self.is_mixed {
            bail!(Settings, "finite differences cannot check a gradient in mixed precision");
        }
        let (steps, mut moved) = (self.steps, network.clone());
        check_gradient(network.parameters(), |parameters, gradient| {
            moved.set_parameters(parameters)?;
            let value = self.gradient(&moved, examples, rows, gradient);
            self.steps = steps;
            value
        })
    }

    /// Runs `job` on one of the threads that share batches of `batch` rows. A loop of many short
    /// steps is faster there, because handing out their work then wakes no thread.
    pub(crate) fn scope<R: Send>(
        &mut self,
        batch: usize,
        job: impl FnOnce(&mut Self) -> R + Send,
    ) -> R {
        self.compute.clone().enter(self.workers_for(batch), || job(self))
    }

    fn workers_for(&self, rows: usize) -> usize {
        self.compute.workers_for(shards::count(rows), self.multiplications.saturating_mul(rows))
    }

    fn check(&self, network: &Network, examples: &Examples, rows: &[usize]) -> Result<()> {
        let (found, expected) = (examples.inputs(), network.inputs());
        if network.nodes != self.nodes || network.parameters().len() != self.parameters {
            bail!(Settings, "the tape was made for a network with other layers");
        } else if found != expected {
            bail!(Data, "each row has {found} features, and the network takes {expected}");
        } else if rows.is_empty() {
            bail!(Data, "a batch needs at least one row");
        }
        examples.check_rows(rows)?;
        if let Some(loss) = self.loss.standard {
            loss.check_targets(network.outputs(), examples.targets_per_row(), examples.last_class)?;
        }
        network.check_finite()
    }

    fn block_tape(&self, Network { variables, .. }: &Network) -> BlockTape {
        let (isa, cost) = (self.compute.isa, Cost::new((self.copy_loss)(), &self.nodes));
        let mut tape = BlockTape::new(isa, &self.nodes, variables, self.scheme, cost, self.samples);
        if self.is_mixed {
            tape = tape.in_mixed_precision(variables);
        }
        self.replacements.iter().for_each(|(index, copy)| tape.replace(*index, copy()));
        tape.with_stem(&self.nodes, self.stem)
    }

    fn sweep(
        &mut self,
        network: &Network,
        examples: &Examples,
        rows: &[usize],
        gradient: Option<&mut [f32]>,
    ) -> Result<f64> {
        let (variables, workers) = (&network.variables, self.workers_for(rows.len()));
        while self.workers.len() < workers {
            self.workers.push(ShardWorker::new(self.block_tape(network)));
        }
        let purpose = if gradient.is_some() { Purpose::Train } else { Purpose::Evaluate };
        let address = (self.seed, purpose, self.steps);
        let sweep = Sweep { compute: &self.compute, variables, examples, rows, address };
        let loss = sweep.run(&mut self.workers[..workers], gradient);
        if !loss.is_finite() {
            bail!(
                Numeric,
                "the loss is {loss}: the network overflows, or the loss is not defined at its outputs"
            );
        }
        Ok(loss)
    }
}

impl core::fmt::Debug for Tape {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Tape")
            .field("samples", &self.samples)
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}

//! A convolutional network without noise, learnt from augmented images.
//!
//! Short trials on the prior's rows choose the augmentation. One network then learns from all but a
//! few of those rows, and the few calibrate it.

mod trials;

use super::calibration::Validated;
use super::epoch_loop::EpochLoop;
use super::prior_inputs::PriorInputs;
use super::progress::Watcher;
use super::schedule::Schedule;
use super::tradeoff::Goal;
use super::validated::Validation;
use super::{Epoch, Stage, retyping};
use crate::base::error::Result;
use crate::data::PriorRows;
use crate::guarantee::audit::Learnt;
use crate::learn::Examples;
use crate::learn::net::{Network, Scale};
use crate::math::real;
use crate::runtime::graph::Weights;
use crate::runtime::preprocess::Outcome;
use alloc::vec::Vec;

/// Of n units, this many times √n calibrate, but a fifth at most. Each is one less to learn from.
const CALIBRATING: f64 = 6.0;

/// What the trials and the final training share.
pub(super) struct ConvolutionalRun<'a> {
    /// The network before any step.
    start: Network,
    inputs: PriorInputs<'a>,
    classes: usize,
    per_class: bool,
    goal: Goal,
}

impl<'a> ConvolutionalRun<'a> {
    /// Only the layers of `given` count, and not its weights.
    pub(super) fn new(
        given: &Network,
        inputs: PriorInputs<'a>,
        per_class: bool,
        goal: Goal,
    ) -> Result<Self> {
        let head = given.nodes[given.nodes.len() - 1].activation;
        let nodes = retyping::retyped(given, |_| Weights::Fixed, head)?;
        let inits =
            nodes.iter().map(|node| Scale::Ordinary.init_of(node)).collect::<Result<_>>()?;
        let start = Network::initialised(nodes, inits, false, inputs.seed);
        let classes = Outcome::parse(&inputs.encoding.outcome)?.classes();
        Ok(Self { start, inputs, classes, per_class, goal })
    }

    pub(super) fn train(
        &self,
        validation: Validation,
        schedule: &Schedule,
        (watcher, history): (&mut Watcher, &mut Vec<Epoch>),
    ) -> Result<Learnt> {
        let rows = self.inputs.rows;
        let share = (CALIBRATING / real::sqrt(rows.units() as f64)).min(0.2);
        let (taught, left_out) = rows.split_off(share);
        let schedule =
            &Schedule { augmentation: trials::choose(self, schedule, watcher)?, ..*schedule };
        let mut network = self.fit(schedule, &self.examples(&taught)?, watcher, history)?;

        let judges = &self.examples(if left_out.len() > 0 { &left_out } else { &taught })?;
        let sums = &self.sums(&network, judges);
        let validated = self.validated(sums, judges);
        let fit = validated.fit(1.0);
        let last = network.variables.places[network.nodes.len() - 1].all();
        network.means_mut()[last].iter_mut().for_each(|mean| *mean *= fit.factor);
        validation.conclude(network, (validated, fit), self.per_class)
    }

    fn examples(&self, rows: &PriorRows) -> Result<Examples> {
        let PriorInputs { encoding, compute, .. } = self.inputs;
        Examples::preprocessed(rows.selection(), encoding, self.per_class, compute)
    }

    fn fit(
        &self,
        schedule: &Schedule,
        examples: &Examples,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Network> {
        let epochs = EpochLoop {
            stage: Stage::Prior,
            schedule,
            examples,
            divergence: &schedule.anchor.divergence(&self.start)?,
            starts_learnt: false,
            goal: self.goal,
            seed: self.inputs.seed,
            compute: self.inputs.compute,
        };
        epochs.run(self.start.clone(), watcher, history)
    }

    fn sums(&self, network: &Network, examples: &Examples) -> Vec<f32> {
        network.sums((examples, &Vec::from_iter(0..examples.len())), self.inputs.compute.isa)
    }

    fn validated<'s>(&self, sums: &'s [f32], examples: &'s Examples) -> Validated<'s> {
        let (targets, weights) = (examples.targets(), examples.weights());
        Validated { sums, targets, weights, classes: self.classes }
    }
}

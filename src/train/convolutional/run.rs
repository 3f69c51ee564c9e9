//! One training of a convolutional network from its start, and its outputs on other rows.

use crate::base::error::Result;
use crate::data::PriorRows;
use crate::learn::Examples;
use crate::learn::net::{Network, Scale};
use crate::runtime::graph::Weights;
use crate::runtime::preprocess::Outcome;
use crate::train::calibration::Validated;
use crate::train::epoch_loop::EpochLoop;
use crate::train::prior_inputs::PriorInputs;
use crate::train::progress::Watcher;
use crate::train::schedule::Schedule;
use crate::train::tradeoff::Goal;
use crate::train::{Epoch, Stage, retyping};
use alloc::vec::Vec;

/// What the trials and the final training share.
pub(in crate::train) struct ConvolutionalRun<'a> {
    /// The network before any step.
    start: Network,
    pub(super) inputs: PriorInputs<'a>,
    classes: usize,
    pub(super) per_class: bool,
    goal: Goal,
}

impl<'a> ConvolutionalRun<'a> {
    /// Only the layers of `given` count, and not its weights.
    pub(in crate::train) fn new(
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

    pub(super) fn examples(&self, rows: &PriorRows) -> Result<Examples> {
        let PriorInputs { encoding, compute, .. } = self.inputs;
        Examples::preprocessed(rows.selection(), encoding, self.per_class, compute)
    }

    pub(super) fn fit(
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

    pub(super) fn sums(&self, network: &Network, examples: &Examples) -> Vec<f32> {
        network.sums((examples, &Vec::from_iter(0..examples.len())), self.inputs.compute.isa)
    }

    pub(super) fn validated<'s>(&self, sums: &'s [f32], examples: &'s Examples) -> Validated<'s> {
        let (targets, weights) = (examples.targets(), examples.weights());
        Validated { sums, targets, weights, classes: self.classes }
    }
}

//! Refusing a plan that could not be carried out, before anything is allocated for it.

use super::Outline;
use crate::base::error::{Result, bail};
use crate::base::message::{Message, Setting, message};
use crate::data::PriorRows;
use crate::learn::tape::loss::AnyLoss;
use crate::learn::tape::{Sampling, Scheme};
use crate::runtime::graph::Node;
use crate::runtime::preprocess::{Outcome, Preprocess};
use crate::train::plan::Plan;
use alloc::vec::Vec;
use core::hint::black_box;

const MAX_UNITS: usize = 1 << 20;
/// What training takes on one thread, for each weight and for each value of a row. Both were
/// measured as peak resident memory, on Gaussian layers.
const BYTES_PER_WEIGHT: usize = 64;
const BYTES_PER_VALUE: usize = 640;
/// Smaller networks are not tried against the memory.
const SMALL: usize = 64 << 20;

impl Outline {
    /// The recipe's plan, if it can be carried out.
    pub(in crate::train) fn plan(
        &self,
        prior: &PriorRows,
        preprocess: &Preprocess,
        outcome: &Outcome,
    ) -> Result<Plan> {
        let draft = |outline: &Self| -> Result<_> {
            let plan = outline.draft(prior, preprocess, outcome)?;
            let (nodes, _) =
                plan.body.resolve(preprocess.shape().into(), plan.last, &plan.style)?;
            Ok((plan, nodes))
        };
        // One estimator serves every stage, so only a whole plan shows whether another would do.
        let works = |outline: &Self| {
            draft(outline).is_ok_and(|(plan, nodes)| estimator_fault(&plan, &nodes).is_none())
        };
        let fault = match draft(self) {
            Ok((plan, nodes)) => match estimator_fault(&plan, &nodes) {
                Some(fault) => fault,
                None => return check_size(&nodes, self.trainer.max_weights).map(|()| plan),
            },
            Err(error) if draft(&self.with(self.trainer.scheme, None)).is_ok() => {
                message!("{error}")
            }
            Err(error) => return Err(error),
        };
        bail!(Settings, "{fault}; {}", self.advice(works))
    }

    fn with(&self, scheme: Option<Scheme>, sampling: Option<Sampling>) -> Self {
        let mut other = self.clone();
        (other.trainer.scheme, other.trainer.sampling) = (scheme, sampling);
        other
    }

    /// The changes to the estimator, or else to the sampling too, with which the plan `works`.
    fn advice(&self, works: impl Fn(&Self) -> bool) -> Message {
        let (estimator, sampling) = (Setting("estimator"), Setting("sampling"));
        let works_with = |scheme, sampling| works(&self.with(scheme, sampling));
        let suits = |&(_, scheme): &(&str, Scheme)| works_with(Some(scheme), self.trainer.sampling);
        let names: Vec<_> = Scheme::GENERAL.into_iter().filter(suits).map(|it| it.0).collect();
        match (names.join(" or "), works_with(None, self.trainer.sampling)) {
            (names, true) if names.is_empty() => message!("leave {estimator} unset"),
            (names, true) => message!("leave {estimator} unset, or set it to {names}"),
            (names, false) if !names.is_empty() => message!("set {estimator} to {names}"),
            _ if works_with(None, None) => message!("leave {estimator} and {sampling} unset"),
            _ => "no estimator suits these weights, activations and objective together".into(),
        }
    }
}

fn estimator_fault(plan: &Plan, nodes: &[Node]) -> Option<Message> {
    let stages = [(plan.prior, plan.posterior.is_some()), (plan.posterior, false)];
    stages.into_iter().find_map(|(schedule, is_first_of_two)| {
        let fault = schedule?.scheme.fault(nodes, &AnyLoss::new(schedule?.loss))?;
        Some(message!("{}{fault}", if is_first_of_two { "in training the prior, " } else { "" }))
    })
}

fn check_size(nodes: &[Node], max_weights: Option<usize>) -> Result<()> {
    let layers = Setting("layers");
    let parameters = || nodes.iter().filter_map(Node::parameters);
    if let Some(units) = parameters().map(|own| own.units).find(|&units| units > MAX_UNITS) {
        bail!(Settings, "{layers} has a layer of {units} units; the limit is {MAX_UNITS}");
    }
    let weights: usize = parameters().map(|own| own.weights() + own.units).sum();
    if let Some(most) = max_weights.filter(|&most| weights > most) {
        let network = if nodes.len() == 1 { "even a linear model" } else { "the network" };
        bail!(
            Settings,
            "{} is {most}, and {network} has {weights} weights and biases",
            Setting("max_weights")
        );
    }
    let values: usize = nodes.iter().map(|node| node.output.len()).sum();
    let bytes = (weights.saturating_mul(BYTES_PER_WEIGHT))
        .saturating_add(values.saturating_mul(BYTES_PER_VALUE));
    // Memory that is reserved and never touched costs nothing. A failure later would abort.
    let mut room = Vec::<u8>::new();
    if bytes > SMALL && black_box(&mut room).try_reserve_exact(bytes).is_err() {
        bail!(
            Settings,
            "training {weights} weights takes about {} MiB, which does not fit in memory; choose \
             smaller {layers}",
            bytes >> 20
        );
    }
    black_box(room);
    Ok(())
}

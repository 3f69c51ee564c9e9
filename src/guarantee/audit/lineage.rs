//! Whether what must not have seen the bound's rows can be made again without them.

use super::{Finding, Topic, Verification};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::{Encoding, PriorRows, quoted};
use crate::guarantee::certify::{Adaptation, Provenance};
use crate::guarantee::integers;
use crate::learn::net::{Grid, Network};
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::{Inequality, Method};
use crate::runtime::format::{Distribution, ModelView, OutputMeaning, Parameters, tag};
use crate::runtime::model::Model;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

/// Trains a prior again as its record says. The record is training's own, and opaque here.
pub(crate) type Retrain = fn(&Lineage, &[u8], &Encoding) -> Result<Learnt>;

/// What training on the prior's rows gives.
pub(crate) struct Learnt {
    pub network: Network,
    /// The error on new rows, if validation has estimated it.
    pub expected_error: Option<f64>,
    /// What the outputs mean, and a Gaussian likelihood's deviation, if validation has settled them.
    pub likelihood: Option<(OutputMeaning, f32)>,
}

impl From<Network> for Learnt {
    fn from(network: Network) -> Self {
        Self { network, expected_error: None, likelihood: None }
    }
}

/// A model, and all that its prior may have seen.
#[derive(Clone, Copy)]
pub(crate) struct Lineage<'a> {
    pub model: &'a ModelView<'a>,
    pub provenance: &'a Provenance,
    /// The model that it was adapted from, if it was and that is at hand.
    pub base: Option<&'a Model>,
    pub rows: &'a PriorRows<'a>,
    pub compute: &'a Compute,
}

impl Lineage<'_> {
    pub(super) fn check(
        &self,
        method: Method,
        retrain: Option<Retrain>,
        found: &mut Verification,
    ) -> Result<()> {
        let encoding = match (self.provenance.adaptation, self.base) {
            (None, _) => Encoding::fit(self.rows, &self.provenance.encoding),
            (Some(recorded), Some(base)) if recorded == Adaptation::of(&base.view())? => {
                Ok(Encoding::inherited(&base.view(), self.rows))
            }
            (Some(_), Some(_)) => {
                found.record(Topic::Prior, Err("the model was not adapted from this prior".into()));
                return Ok(());
            }
            (Some(_), None) => return self.trust_base(retrain.is_some(), found),
        };
        found.record(Topic::Preprocessing, self.check_encoding(&encoding));
        let Ok(encoding) = &encoding else { return Ok(()) };

        let contents = self.model.contents();
        let (name, stored) = match method {
            Method::PacBayes => ("prior", &contents.prior),
            Method::Holdout => ("model", &contents.posterior),
        };
        let (rows, instructions) = (self.rows.len(), self.provenance.instructions);
        let finding = match (self.provenance.training.as_deref(), retrain) {
            _ if self.provenance.inits.len() != stored.len() => {
                Err(format!("the record of the {name} does not fit the layers"))
            }
            (None, Some(retrain)) if self.base.is_some() => {
                match retrain(self, &[], encoding).is_ok_and(|network| self.gives(network, stored))
                {
                    true => Ok(format!("the existing model gives exactly this {name}")),
                    false => Err(format!("the existing model gives another {name}")),
                }
            }
            (None, _) => {
                let learns_spreads = stored.iter().any(|layer| layer.weight.spread.len() > 1);
                let mut prior = self.initial(learns_spreads);
                self.provenance.prior_factors.iter().for_each(|factors| factors.apply(&mut prior));
                match self.gives(prior.into(), stored) {
                    true => Ok(format!("the stored seed gives exactly this {name}, without data")),
                    false => Err(format!(
                        "the {name} is said to have seen no data, but the stored seed gives another"
                    )),
                }
            }
            _ if rows == 0 => Err(format!("the {name} is said to be learnt, from no rows")),
            (Some(_), None) => {
                self.trust(name, found);
                return Ok(());
            }
            (Some(record), Some(retrain)) => {
                let Some(compute) = &self.compute.on(instructions) else {
                    bail!(
                        Settings,
                        "the model was trained with {instructions} instructions, and only a \
                         machine that has them can repeat its rounding; retrain on one"
                    );
                };
                let release = &self.provenance.release;
                let retrained = retrain(&Lineage { compute, ..*self }, record, encoding);
                match retrained.map(|network| self.gives(network, stored)) {
                    Ok(true) => {
                        Ok(format!("training on its {rows} rows gives exactly this {name}"))
                    }
                    Ok(false) if release != Provenance::THIS_RELEASE => Err(format!(
                        "training on its {rows} rows gives another {name}; it is said to come \
                         from certinet {}, and only that release need repeat it exactly",
                        quoted(release)
                    )),
                    Ok(false) => Err(format!(
                        "training on its {rows} rows gives another {name}, so the stored one may \
                         have seen the bound's rows"
                    )),
                    Err(error) => Err(format!("the stored training cannot be repeated: {error}")),
                }
            }
        };
        found.record(Topic::Prior, finding);
        Ok(())
    }

    fn check_encoding(&self, refitted: &Result<Encoding>) -> Finding {
        let (refitted, stored) =
            (refitted.as_ref().map_err(ToString::to_string)?, self.model.contents());
        let source = match self.rows.len() {
            _ if self.base.is_some() => "the existing model".into(),
            0 => "fitting without data".into(),
            rows => format!("fitting on the {rows} rows that the bound does not count"),
        };
        if folded_categories(&refitted.preprocess) != folded_categories(stored.preprocess) {
            Err(format!("{source} gives other scales or categories"))
        } else if folded_labels(&refitted.outcome) != folded_labels(stored.outcome) {
            Err(format!("{source} gives other classes, or another scale of the target"))
        } else if !self.has_own_integers() {
            Err(format!("{source} gives other ranges for the integers"))
        } else {
            Ok(format!("{source} gives exactly the same"))
        }
    }

    /// An integer model's biases and tables could otherwise be tuned on the bound's rows.
    fn has_own_integers(&self) -> bool {
        let stored = self.model.section(tag::INTEGER);
        stored.is_none_or(|stored| {
            integers::section(self.model, self.rows).is_ok_and(|own| own == stored)
        })
    }

    fn trust(&self, name: &str, found: &mut Verification) {
        found.trusts_prior = true;
        found.unchecked.push(format!(
            "that the {name} learnt from its own {} rows alone: a forger could have trained it on \
             the bound's rows and made all else agree, and only retraining can tell",
            self.rows.len()
        ));
    }

    /// Without the model that this one was adapted from, nothing of its start can be made again.
    fn trust_base(&self, retrains: bool, found: &mut Verification) -> Result<()> {
        if retrains {
            bail!(
                Settings,
                "the model was adapted from another, so retraining needs that as {}",
                Setting("prior")
            );
        }
        found.trusts_prior = true;
        found.unchecked.push(
            "that it started from an existing model which never saw these rows: a forger could have \
             made that up, and only verifying with that model as the prior can tell"
                .into(),
        );
        Ok(())
    }

    pub(crate) fn seed(&self) -> Seed {
        Provenance::seed_of_attempt(self.provenance.seed, self.provenance.attempt)
    }

    /// The network before any training.
    pub(crate) fn initial(&self, learns_spreads: bool) -> Network {
        let (nodes, inits) = (self.model.nodes().collect(), self.provenance.inits.clone());
        Network::initialised(nodes, inits, learns_spreads, self.seed())
    }

    /// Whether a run that had come to this would have stored these layers, and this λ.
    fn gives(
        &self,
        Learnt { mut network, expected_error, likelihood }: Learnt,
        stored: &[Parameters],
    ) -> bool {
        let mut fixed =
            self.model.certificates().filter(|own| own.inequality == Inequality::CatoniFixed);
        if !network.nodes.iter().copied().eq(self.model.nodes())
            || fixed.any(|own| Some(own.expected_error) != expected_error)
            || likelihood
                .is_some_and(|own| own != (self.model.likelihood, self.model.noise_deviation))
        {
            return false;
        }
        let is_learnt = self.provenance.training.is_some();
        let grid = self.provenance.is_quantized.then(|| Grid::impose(&mut network, is_learnt));
        are_equal(&network.stored(grid.as_ref()).parameters(), stored)
    }
}

/// Compares values, however they are stored.
pub(super) fn are_equal(left: &[Parameters], right: &[Parameters]) -> bool {
    let same = |left: Distribution, right: Distribution| {
        let at = |one: Distribution, index| [one.mean.at(index), one.spread.at(index)];
        (0..left.mean.len()).all(|index| at(left, index) == at(right, index))
    };
    left.len() == right.len()
        && left.iter().zip(right).all(|(a, b)| same(a.weight, b.weight) && same(a.bias, b.bias))
}

fn folded_categories(stored: &[u8]) -> Vec<u8> {
    let columns = Preprocess::parse(stored).into_iter().flat_map(|own| own.columns());
    folded(stored, columns.flat_map(|column| column.categories()))
}

fn folded_labels(stored: &[u8]) -> Vec<u8> {
    folded(stored, Outcome::parse(stored).into_iter().flat_map(|own| own.stored_labels()))
}

/// `stored` with these `names`, which lie within it, in lower case. Two files of one table may
/// spell a value differently, and the model keeps one spelling.
fn folded<'a>(stored: &'a [u8], names: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut bytes = stored.to_vec();
    for name in names {
        let (start, lower) = (name.as_ptr().addr() - stored.as_ptr().addr(), name.to_lowercase());
        if lower.len() == name.len() {
            bytes[start..][..name.len()].copy_from_slice(lower.as_bytes());
        }
    }
    bytes
}

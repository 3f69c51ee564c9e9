//! The PAC-Bayes certificate of the Gibbs predictor.

use super::evidence::Evidence;
use super::sides::Sides;
use super::units::Strata;
use super::{Provenance, Terms, divergence, gibbs, rounding, slack};
use crate::base::error::Result;
use crate::math::bound::after_roundings;
use crate::math::compute::Compute;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::certificate::Certificate;
use crate::runtime::format::ModelView;

/// So many independent terms make the Monte Carlo step cost a few hundredths of a point.
const WANTED_TERMS: usize = 3_000_000;
/// With more draws than this, few rows limit the bound far more than noise does. So more are taken
/// only while they cost less than `SLIGHT_WORK`.
const MOST_DRAWS: usize = 1000;
const SLIGHT_WORK: f64 = 1e9;
/// Some ten seconds on one core, in multiplications.
const MOST_WORK: f64 = 4e11;
/// What a normal costs, in multiplications.
const DRAW_COST: usize = 40;

pub(super) fn certify(
    model: &ModelView,
    sides: &Sides,
    terms: &Terms,
    seed: Seed,
    compute: &Compute,
) -> Result<Evidence> {
    let (rows, blank) = (&sides.counted, blank(model, sides, terms)?);
    // A resumed model has one more try, and must not be measured with noise that was seen before.
    let noise = if terms.tries > 1 { seed.derive(terms.tries.into()) } else { seed };
    let errors = gibbs::errors(model, rows, blank.draws, (noise, Purpose::Certify), compute)?;
    rounding::check(model, rows, seed, compute.isa)?;
    let (strata, loss) =
        (Strata::of(model, rows, &sides.subgroups), |row: usize| Some(errors[row]));
    Ok(Evidence {
        certificates: strata.conclude(&blank, loss)?,
        class_errors: strata.class_means(&blank, loss),
        cut_offs: alloc::vec::Vec::new(),
    })
}

/// A certificate with all that the model and the terms decide, and no measurement yet.
pub(super) fn blank(model: &ModelView, sides: &Sides, terms: &Terms) -> Result<Certificate> {
    terms.check_network(model.nodes())?;
    let (kl, price) =
        (divergence::of(model)?, Provenance::of(model)?.price_of_prior(model.nodes()));
    Ok(Certificate {
        draws: terms.draws.unwrap_or_else(|| default_draws(model, sides.counted.len())),
        kl: if price > 0.0 { after_roundings(kl + price, 1) } else { kl },
        slack: slack::of(model),
        ..sides.blank
    })
}

/// It depends on sizes alone, and on nothing that the rows hold.
pub(super) fn default_draws(model: &ModelView, rows: usize) -> u32 {
    let repeated = model.nodes().filter(|node| node.input.drawn || slack::draws_weights(node));
    let work = repeated.map(|node| node.multiplications()).sum::<usize>()
        + DRAW_COST * model.nodes().map(|node| slack::draws(&node)).sum::<usize>();
    let draws_for = |budget: f64| (budget / (work as f64 * rows as f64)) as usize;
    let affordable = draws_for(MOST_WORK).min(MOST_DRAWS).max(draws_for(SLIGHT_WORK));
    WANTED_TERMS.div_ceil(rows.max(1)).min(affordable).max(1) as u32
}

//! A model's certificates together: one for each scope of its claim, and then any companion.

use super::{Certificate, DecisionRule, Predictor};
use crate::base::bytes::well_formed;
use crate::base::error::ModelError;

/// The certificate that speaks for a model: the weakest that is no companion.
#[cfg(feature = "alloc")]
pub(crate) fn headline(certificates: impl Iterator<Item = Certificate>) -> Option<Certificate> {
    // A bound is not negative, so its bits are in the order of its values.
    certificates.filter(|one| !one.is_companion).max_by_key(|one| one.bound.to_bits())
}

/// Fails unless the certificates are complete, in order, and about a model such as this.
pub(crate) fn check_list(
    certificates: impl Iterator<Item = Result<Certificate, ModelError>>,
    [classes, subgroups]: [usize; 2],
    rule: Option<DecisionRule>,
    is_assessed: bool,
) -> Result<(), ModelError> {
    let (mut claim, mut count, mut expected) = (None, 0, 0);
    for one in certificates {
        let one = one?;
        let first = *claim.get_or_insert(one.claim);
        let shape = first.shape();
        let own_classes = if shape.is_per_class { classes } else { 1 };
        let scopes = own_classes.saturating_mul(subgroups.max(1));
        let fits = if count < scopes {
            (one.claim, one.scope()) == (first, count)
                && [one.classes as usize, one.subgroups as usize] == [own_classes, subgroups]
        } else {
            Some(one.claim) == shape.companion
                && [one.classes, one.subgroups, one.subgroup] == [1, 0, 0]
        };
        well_formed(
            fits && one.is_companion == (count >= scopes)
                && (one.predictor == Predictor::Assessed) == is_assessed
                && shape.is_about_numbers == (classes == 0)
                && shape.rule == rule.map(|rule| rule.kind())
                && rule.is_none_or(|rule| rule.fits(classes, own_classes)),
        )?;
        (count, expected) = (count + 1, scopes.saturating_add(shape.companion.is_some().into()));
    }
    well_formed(count == expected && (count > 0 || rule.is_none()))
}

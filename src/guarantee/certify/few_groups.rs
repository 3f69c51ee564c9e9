//! A signal has many windows, but a bound counts only their recordings or groups.

use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::Dataset;
use crate::math::bound;
use crate::runtime::format::ModelView;

/// A bound is loose if it lies further than this above the measured error.
const GAP: f64 = 0.05;

/// For a signal's model that was just certified on `data`, or on a part of it: how many more groups
/// a tight bound would take, or that it has none.
pub(crate) fn few_groups(model: &ModelView, data: &Dataset) -> Option<Warning> {
    let certificate = model.window().and(model.certificate())?;
    if !certificate.is_grouped() {
        return Some(warning!(
            TimeSeries,
            "the bound counts each window as independent, which is false if several come from one \
             recording; if they do, name each one's recording with {}",
            Setting("group")
        ));
    }
    let (counted, error) = (certificate.rows, certificate.empirical_error);
    if certificate.bound <= error + GAP || !certificate.claim.is_plain_error() {
        return None;
    }
    let suffices = |&units: &u64| {
        bound::mean_upper(error, units, certificate.delta).is_ok_and(|own| own <= error + GAP)
    };
    let needed = (1..100_000).find(suffices).filter(|&needed| needed > counted)?;
    // As large a share of further groups would be set aside for training.
    let more = (data.units() as u64 * (needed - counted)).div_ceil(counted.max(1));
    Some(warning!(
        FewGroups,
        "windows are not independent, so the bound counts {counted} groups or recordings; to come \
         within 5 points of the measured error it must count about {needed}, which takes {more} \
         more than the {} here",
        data.units()
    ))
}

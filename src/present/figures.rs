//! Numbers and labels as every description writes them.

use crate::runtime::certificate::PercentUp;
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;

/// A measured share. Bounds go through [`PercentUp`] instead.
pub(super) fn percent(fraction: f64) -> String {
    format!("{:6.2} %", 100.0 * fraction)
}

/// The same without padding.
#[cfg(feature = "report")]
pub(super) fn share(fraction: f64) -> String {
    format!("{:.2}\u{a0}%", 100.0 * fraction)
}

/// A bound, as wide as a [`percent`].
pub(super) fn bound(bound: f64) -> String {
    format!("{:>8}", PercentUp(bound).to_string())
}

/// A quantity in a target's own units, to four figures or more.
pub(super) fn quantity(value: f64) -> String {
    match value.abs() {
        size @ 1e-4..1e9 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

pub(super) fn label<'a>(model: &ModelView<'a>, class: usize) -> &'a str {
    model.label(class).unwrap_or_default()
}

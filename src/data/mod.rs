//! Data sets, in memory or from files.

mod alignment;
mod cell;
pub(crate) mod checks;
mod conventions;
mod dataset;
mod dates;
pub(crate) mod declared;
mod encoding;
mod explain;
mod fingerprint;
mod identity;
#[cfg(feature = "io")]
pub mod io;
mod layout;
mod limits;
mod model_outputs;
mod origin;
pub(crate) mod predict;
mod profile;
mod ranges;
mod recognition;
mod selection;
mod signal_scales;
mod spellings;
mod split;
mod subgroups;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod windowing;

pub(crate) use cell::{group_key, spelling};
pub use checks::Copies;
pub use conventions::ColumnKind;
pub use dataset::Dataset;
pub(crate) use encoding::{Encoding, EncodingOptions};
pub(crate) use identity::Identity;
pub use layout::Layout;
pub(crate) use model_outputs::{ModelOutputs, OutputSettings};
pub(crate) use origin::Hints;
pub(crate) use ranges::InputRanges;
pub(crate) use recognition::{SeenRows, SharedRows};
pub(crate) use selection::Selection;
pub(crate) use split::{BoundRows, PriorRows, Split};

use alloc::format;
use alloc::string::String;

/// Whether an image of this shape is as PyTorch lays it out. Readers move its channels last.
#[cfg(any(feature = "io", feature = "onnx"))]
pub(crate) fn is_channels_first([first, _, last]: [usize; 3]) -> bool {
    first <= 4 && last > 4
}

/// A user's text for a message: in quotes, shortened, with control characters spelled out.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Labels or names, as a setter takes them.
pub(crate) fn texts(
    items: impl IntoIterator<Item = impl core::fmt::Display>,
) -> alloc::vec::Vec<String> {
    items.into_iter().map(|item| format!("{item}")).collect()
}

/// The first few of a list of texts, for a message.
pub(crate) fn listed(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut texts = texts.into_iter();
    let shown: alloc::vec::Vec<_> = texts.by_ref().take(12).map(|t| quoted(t.as_ref())).collect();
    match texts.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

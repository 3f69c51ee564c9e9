//! The inputs that a model leans on, as bars or as a map of the image.

use super::chart::{self, Ink};
use super::html::{Html, element, note, scaled, text};
use super::measure::{Importance, InputSets};
use crate::present::figures::{quantity, share};
use crate::runtime::format::ModelView;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

const MOST_BARS: usize = 20;

pub fn figure(model: &ModelView, Importance { parts, effects, swaps }: &Importance) -> Html {
    let (effect, show): (_, fn(f64) -> String) = match model.classes() {
        0 => ("How far the prediction moves, on average,", quantity),
        _ => ("How often the answer changes", share),
    };
    let (figure, part, rest) = match parts {
        InputSets::Columns(names) => {
            let rest = names.len().saturating_sub(MOST_BARS);
            let rest = (rest > 0).then(|| format!(" The other {rest} matter less."));
            (bars(names, effects, show), "a column's value", rest)
        }
        &InputSets::Regions { across } => {
            (map(across, effects, show), "a region of the image", None)
        }
    };
    figure
        + note(format!(
            "{effect} when {part} is taken from another row, in {swaps} trials with the weights' \
             noise turned off. This shows what the model leans on, not what causes the outcome.{}",
            rest.unwrap_or_default()
        ))
}

fn bars(names: &[String], effects: &[f64], show: fn(f64) -> String) -> Html {
    let mut ranked: Vec<_> = names.iter().zip(effects).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let bar = |(name, &size): (&String, &f64)| (name.clone(), vec![(Ink::Grey, size)], show(size));
    chart::bars(ranked.into_iter().take(MOST_BARS).map(bar).collect())
}

fn map(across: usize, effects: &[f64], show: fn(f64) -> String) -> Html {
    let largest = effects.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let cell = |&size: &f64| scaled("td class=orange", size / largest, text(show(size)));
    let lines = effects.chunks(across).map(|line| element("tr", line.iter().map(cell).collect()));
    element("div class=scroll", element("table class='matrix map'", lines.collect()))
}

//! Which mistakes a model makes: its confusion matrix, or its intervals beside the truth.

use super::chart::{self, Ink, Mark, Series, Unit};
use super::html::{Html, element, facts, figure, scaled, text};
use crate::base::error::Result;
use crate::guarantee::audit::diagnosis::{ClassDiagnosis, Estimate};
use crate::runtime::format::ModelView;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// A larger confusion matrix could not be read, so its largest mistakes are listed.
const MOST_CLASSES: usize = 12;
const MOST_INTERVALS: usize = 150;

pub fn confusion(
    model: &ModelView,
    ClassDiagnosis { confusion, .. }: &ClassDiagnosis,
    name: &dyn Fn(usize) -> String,
) -> Html {
    let or_else =
        |class, other: &str| if class < model.classes() { name(class) } else { other.into() };
    let label = |class: usize| or_else(class, "(a class the model lacks)");
    let lines = confusion.iter().enumerate();
    if model.classes() > MOST_CLASSES {
        let cells = lines.flat_map(|(truth, line)| {
            (0..).zip(line).map(move |(said, &rows)| (rows, truth, said))
        });
        let mut mistakes: Vec<_> = cells
            .filter(|&(rows, truth, said)| rows > 0 && truth != said && said < model.classes())
            .collect();
        mistakes.sort_by_key(|&(rows, ..)| core::cmp::Reverse(rows));
        let line = |&(rows, truth, said): &(u64, usize, usize)| {
            (format!("{} taken for {}", label(truth), label(said)), format!("{rows} rows"))
        };
        let list = facts(mistakes.iter().take(MOST_CLASSES).map(line));
        return figure("Commonest mistakes", list, "The largest cells of the confusion matrix.");
    }
    let heading = |words: String| element("th", text(words));
    let answers = (0..confusion[0].len()).map(|class| or_else(class, "no answer"));
    let names = [String::new()].into_iter().chain(answers);
    let line = |(truth, counts): (usize, &Vec<u64>)| {
        let rows = Some(counts.iter().sum::<u64>() as f64).filter(|&rows| rows > 0.0)?;
        let cell = |(said, &count): (usize, &u64)| {
            let tag = match said {
                _ if said == model.classes() => "td class=grey",
                _ if said == truth => "td class=blue",
                _ => "td class=orange",
            };
            scaled(tag, (count as f64 / rows).sqrt(), text(count.to_string()))
        };
        Some(element("tr", heading(label(truth)) + counts.iter().enumerate().map(cell).collect()))
    };
    let table = element("tr", names.map(heading).collect()) + lines.filter_map(line).collect();
    let caption = "Each line is a true class, and each column what the model answered. Blue is \
                   right, and orange is wrong.";
    figure(
        "Confusion matrix",
        element("div class=scroll", element("table class=matrix", table)),
        caption,
    )
}

pub fn intervals(estimates: &[Estimate]) -> Result<Html> {
    let shown: Vec<_> =
        estimates.iter().step_by(estimates.len().div_ceil(MOST_INTERVALS)).collect();
    let ranked = || (1..).map(f64::from).zip(&shown);
    let is_inside =
        |one: &Estimate| one.interval.is_none_or(|[low, high]| (low..=high).contains(&one.truth));
    let truths = |inside: bool| {
        let chosen = ranked().filter(move |(_, one)| is_inside(one) == inside);
        chosen.map(|(rank, one)| (rank, one.truth))
    };
    let ends = ranked()
        .flat_map(|(rank, one)| one.interval.into_iter().flatten().map(move |end| (rank, end)));
    let means = ranked().map(|(rank, one)| (rank, one.mean));
    let series = vec![
        Series::new("interval", Mark::Strokes, Ink::Grey, ends),
        Series::new("prediction", Mark::Line, Ink::Green, means),
        Series::new("truth", Mark::SmallDots, Ink::Blue, truths(true)),
        Series::new("truth outside", Mark::Dots, Ink::Orange, truths(false)),
    ];
    let plot = chart::plot(("rows, by prediction", Unit::Count), ("target", Unit::Number), series)?;
    let caption =
        format!("{} of the {} rows, evenly spaced by prediction.", shown.len(), estimates.len());
    Ok(figure("Intervals against the truth", plot, caption))
}

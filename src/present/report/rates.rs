//! Tables of measured shares with their intervals.

use super::html::{Html, element, figure, note, table, text};
use super::measure::{ClassRates, Measurements, Rate, SubgroupRates};
use crate::present::figures::share;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// A rate's name, and what it is about given the name of its class.
type Meaning = (&'static str, fn(&str) -> String);

const CLASS_RATES: [Meaning; 4] = [
    ("Sensitivity", |class| format!("of the rows that are {class}, those that it calls so")),
    ("Specificity", |_| "of the other rows, those that it does not call so".into()),
    ("Positive predictive value", |class| {
        format!("of the rows that it calls {class}, those that are")
    }),
    ("Negative predictive value", |_| "of the rest, those that are not".into()),
];

pub fn interval(rate: &Rate) -> String {
    let [lower, upper] = rate.interval;
    let (lower, upper) = ((1e3 * lower).floor() / 10.0, (1e3 * upper).ceil() / 10.0);
    format!("{lower:.1}\u{a0}to\u{a0}{upper:.1}\u{a0}%")
}

fn cell(rate: Option<Rate>) -> Html {
    let both = |rate: Rate| text(share(rate.share())) + element("small", text(interval(&rate)));
    rate.map_or_else(|| text("no rows"), both)
}

fn method(found: &Measurements) -> String {
    let rows = match found.groups {
        Some(_) => "are approximate, and widened as far as the rows of a group agree",
        None => "are exact (Clopper–Pearson) if the rows are independent",
    };
    let answered = found.overall.abstained.map(|_| " Rows that got no answer are not counted.");
    format!(
        "The ranges are 95 % confidence intervals, which {rows}.{}",
        answered.unwrap_or_default()
    )
}

pub fn of_classes(found: &Measurements, name: &dyn Fn(usize) -> String) -> Html {
    let prevalence = "Predictive values hold only where each class is as common as in this file.";
    let caption = format!("{} {prevalence}", method(found));
    match &found.classes[..] {
        [] => note(method(found)),
        [positive] => {
            let class = name(positive.class);
            figure(&format!("Finding {class}"), of_one_class(positive, &class), caption)
        }
        classes => {
            let line = |own: &ClassRates| (name(own.class), own.all().map(cell).into());
            let headings = ["Class"].into_iter().chain(CLASS_RATES.map(|(name, _)| name));
            let count = found.diagnosis.classes.as_ref().map_or(0, |it| it.confusion.len() - 1);
            let title = match classes.len() {
                shown if shown < count => format!("The {shown} classes with the most mistakes"),
                _ => "Each class against the others".into(),
            };
            figure(&title, table(headings, classes.iter().map(line)), caption)
        }
    }
}

fn of_one_class(rates: &ClassRates, class: &str) -> Html {
    let line = |((name, meaning), rate): (Meaning, Option<Rate>)| {
        let or_none = |show: fn(&Rate) -> String| text(rate.as_ref().map_or("none".into(), show));
        let cells = vec![
            element("small", text(meaning(class))),
            or_none(|rate| format!("{} of {}", rate.count, rate.rows)),
            element("b", or_none(|rate| share(rate.share()))),
            or_none(interval),
        ];
        (name.into(), cells)
    };
    let lines = CLASS_RATES.into_iter().zip(rates.all()).map(line);
    table(["", "", "rows", "share", "95 % interval"], lines)
}

pub fn of_subgroups(found: &Measurements, name: &dyn Fn(usize) -> String) -> Option<Html> {
    let first = found.subgroups.first()?;
    let figures = |own: &SubgroupRates| {
        let overall = [own.overall.error, own.overall.abstained, own.overall.uncovered];
        overall.into_iter().chain(own.positive.map_or([None; 4], |it| it.all())).collect::<Vec<_>>()
    };
    let has_rows = |&at: &usize| found.subgroups.iter().any(|own| figures(own)[at].is_some());
    let names = ["Wrong answers", "No answer", "Truth not covered"];
    let names: Vec<_> = names.into_iter().chain(CLASS_RATES.map(|(name, _)| name)).collect();
    let columns: Vec<_> = (0..names.len()).filter(has_rows).collect();
    let line = |own: &SubgroupRates| {
        let cells = columns.iter().map(|&at| cell(figures(own)[at]));
        (own.name.clone(), [text(own.rows.to_string())].into_iter().chain(cells).collect())
    };
    let headings = [found.subgroup_column.as_deref().unwrap_or("Subgroup"), "Rows"];
    let headings = headings.into_iter().chain(columns.iter().map(|&at| names[at]));
    let positive = first.positive.map(|it| format!("The positive class is {}. ", name(it.class)));
    let (shown, count) = (found.subgroups.len(), found.subgroup_count);
    let left_out = (shown < count).then(|| format!(" These are the largest {shown} of {count}."));
    let caption = positive.unwrap_or_default() + &method(found) + &left_out.unwrap_or_default();
    Some(table(headings, found.subgroups.iter().map(line)) + note(caption))
}

//! The report's section on the mistakes that the model makes on a data set.

use super::chart::{self, Ink, Mark, Series, Unit};
use super::claim::{card, percent};
use super::html::{Html, element, facts, figure, paragraph, scaled, section, text};
use crate::base::error::Result;
use crate::guarantee::audit::diagnosis::{ClassDiagnosis, Diagnosis, Estimate};
use crate::present::figures;
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

/// A larger confusion matrix could not be read, so its largest mistakes are listed.
const MOST_CLASSES: usize = 12;
const MOST_INTERVALS: usize = 150;

pub fn absent() -> Html {
    let advice = "This report was made without data. Give “certinet report” labelled rows to see \
                  which mistakes the model makes, and whether it knows when it is unsure.";
    section("How it does on data", paragraph(advice))
}

pub fn measured(model: &ModelView, diagnosis: &Diagnosis, name: &str) -> Result<Html> {
    let mut html = paragraph("These are measurements on one file, not guarantees.");
    if diagnosis.overlaps_training {
        let caution = "The model was trained on rows of this file, so the figures flatter it.";
        html += element("p class=warning", text(caution));
    }
    let figures = match &diagnosis.classes {
        Some(classes) => confusion(model, classes) + calibration(classes)?,
        None => intervals(&diagnosis.estimates)?,
    };
    html += element("div class=cards", cards(diagnosis));
    html += element("div class=grid", figures + abstention(diagnosis)?);
    Ok(section(&format!("How it does on {name}"), html))
}

fn cards(Diagnosis { score, classes, estimates, .. }: &Diagnosis) -> Html {
    let mut cards = Vec::new();
    if let Some((score, classes)) = score.classification.as_ref().zip(classes.as_ref()) {
        let rows: u64 = classes.confusion.iter().flatten().sum();
        cards.push((percent(score.error), format!("of {rows} rows got a wrong answer")));
        let gap = "is the mean gap between confidence and accuracy";
        cards.push((percent(score.calibration_error), gap.into()));
    }
    if let Some(values) = score.regression {
        let typical = format!("is the typical error (RMSE) on {} rows", estimates.len());
        cards.push((figures::quantity(values.rmse), typical));
        let (outside, width) = ("of targets fell outside their intervals", "is their mean width");
        cards.extend(values.coverage.map(|share| (percent(1.0 - share), outside.into())));
        cards.extend(values.width.map(|size| (figures::quantity(size), width.into())));
    }
    cards.into_iter().map(|(figure, meaning)| card(figure, meaning)).collect()
}

fn confusion(model: &ModelView, ClassDiagnosis { confusion, .. }: &ClassDiagnosis) -> Html {
    let label = |class: usize| model.label(class).unwrap_or("(a class the model lacks)");
    let lines = confusion.iter().enumerate();
    if model.classes() > MOST_CLASSES {
        let cells = lines.flat_map(|(truth, line)| {
            (0..).zip(line).map(move |(said, &rows)| (rows, truth, said))
        });
        let mut mistakes: Vec<_> =
            cells.filter(|&(rows, truth, said)| rows > 0 && truth != said).collect();
        mistakes.sort_by_key(|&(rows, ..)| core::cmp::Reverse(rows));
        let line = |&(rows, truth, said): &(u64, usize, usize)| {
            (format!("“{}” taken for “{}”", label(truth), label(said)), format!("{rows} rows"))
        };
        let list = facts(mistakes.iter().take(MOST_CLASSES).map(line));
        return figure("Commonest mistakes", list, "The largest cells of the confusion matrix.");
    }
    let heading = |words: &str| element("th", text(words));
    let names = ["truth"].into_iter().chain((0..model.classes()).map(label)).chain(["wrong"]);
    let line = |(truth, counts): (usize, &Vec<u64>)| {
        let rows = Some(counts.iter().sum::<u64>() as f64).filter(|&rows| rows > 0.0)?;
        let cell = |(said, &count): (usize, &u64)| {
            let tag = if said == truth { "td class=blue" } else { "td class=orange" };
            scaled(tag, (count as f64 / rows).sqrt(), text(count.to_string()))
        };
        let right = counts.get(truth).map_or(0.0, |&count| count as f64);
        let wrong = element("td", text(format!("{:.1} %", 100.0 * (1.0 - right / rows))));
        Some(element(
            "tr",
            heading(label(truth)) + counts.iter().enumerate().map(cell).collect() + wrong,
        ))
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

fn calibration(classes: &ClassDiagnosis) -> Result<Html> {
    let ideal = vec![(0.0, 0.0), (1.0, 1.0)];
    let bins = |name, ink, sizes: core::ops::Range<u64>| {
        let bins = classes.calibration.iter().filter(|bin| sizes.contains(&bin.rows));
        let points = bins.map(|bin| (bin.confidence, bin.accuracy)).collect();
        Series { name, mark: Mark::Dots, ink, points }
    };
    let series = vec![
        Series { name: "ideal", mark: Mark::Dashes, ink: Ink::Grey, points: ideal },
        bins("30 rows or more", Ink::Blue, 30..u64::MAX),
        bins("fewer rows", Ink::Orange, 0..30),
    ];
    let (across, up) =
        (("the model's confidence", Unit::Share), ("answers that were right", Unit::Share));
    let caption = "Of the answers given with 80 % confidence, 80 % should be right. Below the line, \
                   the model is too sure of itself.";
    Ok(figure("Calibration", chart::plot(across, up, series)?, caption))
}

fn abstention(diagnosis: &Diagnosis) -> Result<Html> {
    let points = diagnosis.abstention.iter().map(|point| (point.share, point.error)).collect();
    let up = match diagnosis.classes {
        Some(_) => ("error on the rest", Unit::Share),
        None => ("typical error on the rest", Unit::Size),
    };
    let series = vec![Series { name: "error", mark: Mark::Line, ink: Ink::Blue, points }];
    let plot = chart::plot(("rows abstained on", Unit::Share), up, series)?;
    let caption = "What is left if the rows that the model is least sure of go to a person. The \
                   curve falls if the model knows when it is likely to be wrong.";
    Ok(figure("Error against abstention", plot, caption))
}

fn intervals(estimates: &[Estimate]) -> Result<Html> {
    let shown: Vec<_> =
        estimates.iter().step_by(estimates.len().div_ceil(MOST_INTERVALS)).collect();
    let ranked = || (1..).map(f64::from).zip(&shown);
    let is_inside =
        |one: &Estimate| one.interval.is_none_or(|[low, high]| (low..=high).contains(&one.truth));
    let truths = |inside: bool| {
        let chosen = ranked().filter(|(_, one)| is_inside(one) == inside);
        chosen.map(|(rank, one)| (rank, one.truth)).collect()
    };
    let ends = ranked()
        .flat_map(|(rank, one)| one.interval.into_iter().flatten().map(move |end| (rank, end)));
    let means = ranked().map(|(rank, one)| (rank, one.mean)).collect();
    let series = vec![
        Series { name: "interval", mark: Mark::Strokes, ink: Ink::Grey, points: ends.collect() },
        Series { name: "prediction", mark: Mark::Line, ink: Ink::Green, points: means },
        Series { name: "truth", mark: Mark::SmallDots, ink: Ink::Blue, points: truths(true) },
        Series { name: "truth outside", mark: Mark::Dots, ink: Ink::Orange, points: truths(false) },
    ];
    let plot = chart::plot(("rows, by prediction", Unit::Count), ("target", Unit::Number), series)?;
    let caption =
        format!("{} of the {} rows, evenly spaced by prediction.", shown.len(), estimates.len());
    Ok(figure("Intervals against the truth", plot, caption))
}

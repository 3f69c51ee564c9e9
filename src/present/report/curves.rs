//! Plots of what a model's scores are worth.

use super::chart::{self, Ink, Mark, Series, Unit};
use super::claim::threshold;
use super::html::{Html, figure};
use super::measure::{Measurements, Roc};
use crate::base::error::Result;
use crate::data::predict::calibration;
use crate::present::figures::share;
use crate::runtime::format::ModelView;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

fn diagonal(name: &str) -> Series {
    Series::new(name, Mark::Dashes, Ink::Grey, [(0.0, 0.0), (1.0, 1.0)])
}

pub fn roc(
    model: &ModelView,
    found: &Measurements,
    name: &dyn Fn(usize) -> String,
) -> Result<Html> {
    let mut curves: Vec<_> = found.curves.iter().collect();
    curves.sort_by(|(_, a), (_, b)| a.area.total_cmp(&b.area));
    let curve = |((class, roc), ink): (&(usize, Roc), Ink)| {
        let name = format!("{}, area {:.3}", name(*class), roc.area);
        Series::new(&name, Mark::Line, ink, roc.points.iter().copied())
    };
    let inks = [Ink::Blue, Ink::Orange, Ink::Green];
    let mut series: Vec<_> = curves.into_iter().zip(inks).map(curve).collect();
    if series.is_empty() {
        return Ok(Html::default());
    }
    series.push(diagonal("guessing"));
    let mut caption =
        String::from("What each threshold would give. Nearer the top left is better.");
    if let [positive] = &found.classes[..] {
        let rates = positive.specificity.zip(positive.sensitivity);
        let point = rates.map(|(negative, positive)| (1.0 - negative.share(), positive.share()));
        let is_flagged = model.decision_rule().is_some_and(|rule| rule.positive().is_some());
        let name = match threshold(model).filter(|_| is_flagged) {
            Some(threshold) => format!("the chosen threshold: {threshold}"),
            None => "the model's answers".into(),
        };
        series.push(Series::new(&name, Mark::Ring, Ink::Orange, point));
    } else if found.curves.len() > inks.len() {
        caption += " Of the classes in the table, these have the smallest areas.";
    }
    let across = ("false alarms (1 − specificity)", Unit::Share);
    Ok(figure("ROC curve", chart::plot(across, ("sensitivity", Unit::Share), series)?, caption))
}

pub fn calibration(found: &Measurements, name: &dyn Fn(usize) -> String) -> Result<Html> {
    if found.calibration.is_empty() {
        return Ok(Html::default());
    }
    let bins = |name, ink, sizes: core::ops::Range<u64>| {
        let bins = found.calibration.iter().filter(|bin| sizes.contains(&bin.rows));
        Series::new(name, Mark::Dots, ink, bins.map(|bin| (bin.confidence, bin.accuracy)))
    };
    let series = vec![
        diagonal("ideal"),
        bins("30 rows or more", Ink::Blue, 30..u64::MAX),
        bins("fewer rows", Ink::Orange, 0..30),
    ];
    let (across, up, reading) = match &found.classes[..] {
        [positive] => {
            let class = name(positive.class);
            let reading = format!("Of the rows given 20 % for {class}, 20 % should be {class}.");
            ("predicted probability", "observed share", reading)
        }
        _ => {
            let reading = "Of the answers given with 80 % confidence, 80 % should be right.";
            ("the model's confidence", "answers that were right", reading.into())
        }
    };
    let plot = chart::plot((across, Unit::Share), (up, Unit::Share), series)?;
    let gap = share(calibration::error(&found.calibration));
    Ok(figure("Calibration", plot, format!("{reading} The mean gap is {gap}.")))
}

pub fn abstention(found: &Measurements) -> Result<Html> {
    let has_no_probabilities = found.diagnosis.classes.is_some() && found.calibration.is_empty();
    if has_no_probabilities && found.overall.abstained.is_none() {
        return Ok(Html::default());
    }
    let points = found.diagnosis.abstention.iter().map(|point| (point.share, point.error));
    let up = match found.diagnosis.classes {
        Some(_) => ("error on the rest", Unit::Share),
        None => ("typical error on the rest", Unit::Size),
    };
    let chosen = found.overall.abstained.zip(found.overall.error);
    let chosen = chosen.map(|(abstained, error)| (abstained.share(), error.share()));
    let series = vec![
        Series::new("each threshold", Mark::Line, Ink::Blue, points),
        Series::new("the chosen threshold", Mark::Ring, Ink::Orange, chosen),
    ];
    let plot = chart::plot(("rows abstained on", Unit::Share), up, series)?;
    let caption = "What is left if the rows that the model is least sure of go to a person. The \
                   curve falls if the model knows when it is likely to be wrong.";
    Ok(figure("Error against abstention", plot, caption))
}

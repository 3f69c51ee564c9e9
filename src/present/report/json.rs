//! The report's measurements as JSON.

use super::measure::{ClassRates, InputSets, Measurements, Rate, Rates, SubgroupRates};
use crate::present::figures::label;
use crate::runtime::format::ModelView;
use alloc::format;
use serde_json::{Value, json};

pub fn measurements(model: &ModelView, found: &Measurements) -> Value {
    let class = |own: &ClassRates| {
        json!({
            "class": label(model, own.class),
            "recall": rate(own.sensitivity),
            "specificity": rate(own.specificity),
            "precision": rate(own.positive_predictive_value),
            "negative_predictive_value": rate(own.negative_predictive_value),
        })
    };
    let with_area = |own: &ClassRates| {
        let mut object = class(own);
        let curve = found.curves.iter().find(|(class, _)| *class == own.class);
        object["roc_area"] = curve.map(|(_, roc)| roc.area).into();
        object
    };
    let subgroup = |own: &SubgroupRates| {
        let mut object = overall(own.rows, &own.overall);
        object["subgroup"] = own.name.as_str().into();
        object["classes"] = own.positive.iter().map(class).collect();
        object
    };
    let importance = found.importance.as_ref().and_then(|it| {
        let InputSets::Columns(names) = &it.parts else { return None };
        let column = |(name, effect)| json!({ "column": name, "effect": effect });
        Some(names.iter().zip(&it.effects).map(column).collect::<Value>())
    });
    let baseline =
        |(class, error)| json!({ "class": label(model, class), "error": rate(Some(error)) });
    let mut object = overall(found.rows, &found.overall);
    object["fingerprint"] = format!("{:016x}", found.fingerprint).into();
    object["seed"] = found.seed.into();
    object["baseline"] = found.baseline.map(baseline).into();
    object["classes"] = found.classes.iter().map(with_area).collect();
    object["subgroups"] = found.subgroups.iter().map(subgroup).collect();
    object["importance"] = importance.into();
    object
}

fn overall(rows: usize, rates: &Rates) -> Value {
    json!({
        "rows": rows,
        "error": rate(rates.error),
        "abstained": rate(rates.abstained),
        "uncovered": rate(rates.uncovered),
    })
}

fn rate(rate: Option<Rate>) -> Value {
    let object = |Rate { count, rows, interval: [lower, upper] }| json!({ "count": count, "rows": rows, "lower": lower, "upper": upper });
    rate.map(object).into()
}

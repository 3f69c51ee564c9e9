//! What a certificate takes on trust.

use super::html::{Html, Standing, element, paragraph, section, text};
use crate::guarantee::certify::Provenance;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;

pub fn assumptions(model: &ModelView) -> Html {
    let Some(claim) = model.certificate() else { return Html::default() };
    let column = Provenance::of(model).ok().and_then(|it| it.certified_rows().hints.group.clone());
    let column = column.map(|name| format!(" (by “{name}”)")).unwrap_or_default();
    let independence = if claim.is_grouped() {
        format!(
            "Rows may belong together within a group{column}, but the groups that the bound \
             counts must have nothing to do with each other. The bound is an average over new \
             groups: a single one can do worse."
        )
    } else {
        "The rows that the bound counts must have nothing to do with each other. Repeated readings \
         of one machine or person, and series in time, break this."
            .into()
    };
    let attempts = match (claim.is_from_new_rows(), claim.tries()) {
        (true, _) => "This was the one attempt with the certifying rows.".into(),
        (false, 1) => {
            "The model is from a single run, not the best of several on the same data.".into()
        }
        (false, tries) => format!("The model is the best of at most {tries} runs on this data."),
    };
    let noise = match claim.predictor() {
        _ if claim.is_noise_free() => "",
        Predictor::MeanWeights | Predictor::Assessed => "",
        _ => " It answers partly by chance, so the same row can get different answers.",
    };
    let items = [
        (
            "The future is like the data. ",
            "If the equipment, the population, how common each outcome is or the way of labelling \
             changes, the guarantee ends."
                .into(),
        ),
        ("The data is independent. ", independence),
        ("Nothing was cherry-picked. ", attempts),
        (
            "The model is used as certified. ",
            format!("The claim is about {}.{noise}", claim.subject()),
        ),
    ];
    let item =
        |(name, detail): (&str, String)| element("li", element("b", text(name)) + text(detail));
    let outside = (claim.trained_elsewhere || claim.is_from_new_rows()).then(|| {
        let detail = match claim.trained_elsewhere {
            true => "It began in another tool, so nothing can check its training and tuning there.",
            false => "They were compared with its training rows, but an altered copy could pass.",
        };
        ("The model never saw the certifying rows. ", detail.into())
    });
    let list = element("ul", items.into_iter().chain(outside).map(item).collect());
    section(
        Standing::Plain,
        "Assumptions",
        paragraph("The claim holds only if all these do.") + list,
    )
}

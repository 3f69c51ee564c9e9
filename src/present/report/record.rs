//! What ties a page to its files, and the place to sign it.

use super::html::{Html, Standing, element, facts, note, paragraph, section, text};
use super::measure::Measurements;
use crate::base::error::Result;
use crate::data::Identity;
use crate::guarantee::certify::Provenance;
use crate::runtime::model::Model;
use alloc::string::{String, ToString};
use alloc::{format, vec};
use sha2::{Digest, Sha256};

/// As `sha256sum` prints it.
pub fn digest(model: &Model) -> String {
    Sha256::digest(model.as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn sign_off(model: &Model, name: &str, found: Option<&Measurements>) -> Result<Html> {
    let view = model.view();
    let provenance = (!view.is_export()).then(|| Provenance::of(&view)).transpose()?;
    let measurement = provenance.as_ref().and_then(|it| it.measurement.as_ref());
    let new_rows = measurement.and_then(|it| it.new_rows.as_ref());
    let fingerprint = |value: u64, rows: u64| format!("{value:016x} ({rows} rows)");
    let identity = |data: &Identity| fingerprint(data.fingerprint, data.rows);

    let mut lines = vec![("SHA-256 of the model file".to_string(), digest(model))];
    let trained = provenance.as_ref().filter(|it| it.data.rows > 0 && !view.is_assessed());
    lines.extend(trained.map(|it| ("Fingerprint of the training data".into(), identity(&it.data))));
    lines.extend(new_rows.map(|it| ("Fingerprint of the certifying data".into(), identity(it))));
    lines.extend(found.map(|it| {
        let value = fingerprint(it.fingerprint, it.rows as u64);
        (format!("Fingerprint of {}", it.name), format!("{value}, predicted with seed {}", it.seed))
    }));
    let version = |release: &str| format!("certinet {release}");
    lines.extend(trained.map(|it| ("Trained by".into(), version(&it.release))));
    lines.extend(measurement.map(|it| ("Certified by".into(), version(&it.release))));
    lines.push(("This page was written by".into(), version(Provenance::THIS_RELEASE)));

    let check = match (&provenance, measurement) {
        (None, _) => paragraph("This file is an export. Verify the full model that it came from."),
        (Some(_), None) => Html::default(),
        (Some(provenance), Some(_)) => {
            let data = if new_rows.is_some() { "certifying" } else { "training" };
            let flags = match (new_rows, provenance.adaptation, &provenance.training) {
                (None, Some(_), _) => " --prior PRIOR",
                (None, None, Some(_)) => " --retrain",
                _ => "",
            };
            paragraph(format!("To recompute the claim, run this with the {data} data as DATA:"))
                + element("pre", text(command(name, flags)))
                + note(
                    "It ends with “The certificate stands.” and exit status 0, or says what is wrong.",
                )
        }
    };
    let blanks = ["Reviewer", "Date", "Signature"].map(|name| element("div", text(name)));
    let blanks = element("div class=signature", blanks.into_iter().collect());
    Ok(section(
        Standing::Plain,
        "Checking and signing",
        element("div class=record", facts(lines)) + check + blanks,
    ))
}

/// No file's name can add to what the command does in a POSIX shell.
fn command(name: &str, flags: &str) -> String {
    let path = if name.starts_with('-') { format!("./{name}") } else { name.into() };
    let word = shlex::try_quote(&path).unwrap_or("MODEL".into());
    format!("certinet verify {word} DATA{flags}")
}

//! A kept model takes a certificate from new rows, and is then a file of today's format.

use crate::keep::kinds;
use crate::{Kept, figures};
use certinet::audit::{Certifier, Verifier};
use certinet::data::Dataset;
use certinet::{Method, Predictor};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use std::fs;

const ROWS: usize = 200;

/// Noise for images. For a table, each cell comes from a kept row of its own, and sites are new.
fn new_rows(kept: &Kept) -> Dataset {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let old = kept.data();
    if let Some(shape) = old.image_shape() {
        let mut pixels = vec![0; ROWS * old.inputs()];
        random.fill_bytes(&mut pixels);
        let labels: Vec<_> = (0..ROWS).map(|row| row % 2).collect();
        return Dataset::images(&pixels, shape, &labels).unwrap();
    }
    let text = fs::read_to_string(kept.data_path()).unwrap();
    let table: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let (names, rows) = table.split_first().unwrap();
    let mut lines = vec![names.join(",")];
    for _ in 0..ROWS {
        let cell = |(column, name): (usize, &&str)| {
            let prefix = if *name == "site" { "new-" } else { "" };
            format!("{prefix}{}", rows[random.next_u32() as usize % rows.len()][column])
        };
        lines.push(names.iter().enumerate().map(cell).collect::<Vec<_>>().join(","));
    }
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    fs::write(&file, lines.join("\n")).unwrap();
    Certifier::reader(&kept.model).unwrap().read(&file).unwrap()
}

#[test]
fn every_model_is_certified_again_and_stays_the_same_predictor() {
    // The other kinds' requirements and columns do not suit rows of shuffled cells.
    let is_plain =
        |kept: &Kept| kinds().iter().any(|kind| kept.path.file_stem() == Some(kind.0.as_ref()));
    for kept in Kept::all().into_iter().filter(is_plain) {
        let (path, rows) = (&kept.path, new_rows(&kept));
        let again = Certifier::new().certify(&kept.model, &rows);
        let model = again.unwrap_or_else(|error| panic!("{path:?}: {error}")).model;
        assert_eq!(model.view().format_version(), 2, "{path:?}");
        assert_eq!(model.certificate().unwrap().method(), Method::Holdout, "{path:?}");

        let means = |model| figures(model, &kept.data(), Predictor::MeanWeights);
        assert_eq!(means(&model), means(&kept.model), "{path:?}");
        let mut found = Verifier::new(5).verify(&model, &rows).unwrap();
        found.check_export(&model, &model.export());
        assert!(found.stands(), "{path:?}: {found:#?}");
    }
}

#[test]
fn every_model_still_knows_its_training_rows() {
    // Certifying replaced the data that the others' records name.
    let is_first = |kept: &Kept| !kept.model.certificate().unwrap().is_from_new_rows();
    for kept in Kept::all().into_iter().filter(is_first) {
        assert!(Certifier::new().certify(&kept.model, &kept.data()).is_err(), "{:?}", kept.path);
    }
}

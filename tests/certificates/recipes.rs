//! The recipes do not get worse: on real data, with no settings, the bound stays under a ceiling.
//!
//! Each ceiling is for the mean over the seeds, and lies about three standard errors above the
//! mean that was measured. Lower it when a recipe improves.

use certinet::data::io::Reader;
use certinet::{Method, Trainer};
use std::path::Path;

/// The mean bound over `seeds` seeds, from the first 4,000 rows of a public data set.
fn mean_bound(name: &str, seeds: u64, trainer: Trainer) -> f64 {
    let folder = std::env::var_os("CERTINET_DATA").expect("CERTINET_DATA is set");
    let all = Reader::new().read(Path::new(&folder).join(name)).unwrap();
    let data = all.select(&Vec::from_iter(0..4000)).unwrap();
    let bound = |seed| trainer.clone().seed(seed).train(&data).unwrap().certificate.bound();
    let mean = (0..seeds).map(bound).sum::<f64>() / seeds as f64;
    println!("{name}: {mean:.4}");
    mean
}

#[test]
#[ignore = "needs CERTINET_DATA"]
fn a_small_table() {
    let bound = |trainer| mean_bound("adult/adult.data", 4, trainer);
    assert!(bound(Trainer::new().draws(100)) < 0.197);
    assert!(bound(Trainer::new().method(Method::Holdout)) < 0.186);
}

#[test]
#[ignore = "needs CERTINET_DATA"]
fn small_images() {
    assert!(mean_bound("mnist", 1, Trainer::new().draws(100)) < 0.031);
}

//! Each figure of a certificate, recomputed from the file and the rows.

use crate::oracle::{FALSE_ALARM, Random, clopper_pearson, kl_inverse};
use crate::stored::{header_certificate, weights};
use crate::world::{World, small};
use crate::{networks, trainer};
use certinet::{Certificate, Method, Model, Objective, Predictor, Recipe, Stage, Weights};
use safetensors::SafeTensors;
use std::ops::ControlFlow;

/// `KL(posterior ‖ prior)` by the midpoint rule, from the log density of a standard weight.
fn divergence(model: &Model, log_density: fn(f64) -> f64) -> f64 {
    const STEP: f64 = 1.0 / 512.0;
    let file = SafeTensors::deserialize(model.as_bytes()).unwrap();
    let of_weight = |([mean, spread], [prior_mean, prior_spread]): ([f64; 2], [f64; 2])| {
        let term = |step: i32| {
            let z = (f64::from(step) + 0.5) * STEP;
            let in_prior = log_density((mean + spread * z - prior_mean) / prior_spread);
            log_density(z).exp() * (log_density(z) - in_prior + (prior_spread / spread).ln())
        };
        (-12_800..12_800).map(term).sum::<f64>() * STEP
    };
    let names = (0..).flat_map(|layer| ["weight", "bias"].map(|to| format!("layers.{layer}.{to}")));
    let pairs = names.map_while(|name| {
        Some(weights(&file, &name)?.into_iter().zip(weights(&file, &format!("prior.{name}"))?))
    });
    pairs.flatten().map(of_weight).sum()
}

#[test]
fn the_divergence_is_that_of_the_stored_weights() {
    let normal: fn(f64) -> f64 = |z| -0.5 * (z * z + std::f64::consts::TAU.ln());
    let laplace: fn(f64) -> f64 = |z| -z.abs() - std::f64::consts::LN_2;
    let data = networks::images(200, 2);
    for (family, log_density) in [(Weights::Gaussian, normal), (Weights::Laplace, laplace)] {
        for (recipe, learns_spreads) in [(Recipe::Auto, true), (Recipe::Paper, false)] {
            let trainer = trainer().recipe(recipe).weights(family).learn_spreads(learns_spreads);
            let trainer = trainer.body("conv2x3,pool2,2".parse().unwrap()).prior_fraction(0.1);
            let trainer = trainer.epochs(10).batch(32).samples(8).learning_rate(0.05).draws(1);
            // On its error, a posterior that gains too little would be put back on its prior.
            let trained = trainer.objective(Objective::Elbo).train(&data).unwrap();
            let (ours, truth) =
                (trained.certificate.kl().unwrap(), divergence(&trained.model, log_density));
            assert!(truth > 0.02, "{family:?} {recipe}: the posterior has not moved");
            assert!(
                (ours - truth).abs() < 1e-5 * (truth + 3.0),
                "{family:?} {recipe}: {ours}, {truth}"
            );
        }
    }
}

#[track_caller]
fn assert_rounded_up(ours: f64, truth: f64) {
    assert!((-1e-14..1e-11).contains(&(ours - truth)), "{ours} against {truth}");
}

/// Both steps of PAC-Bayes at `delta`, for a pass that takes so many normals.
#[track_caller]
fn assert_pac_bayes(certificate: &Certificate, delta: f64, normals: f64) {
    let (rows, draws) = (certificate.rows() as f64, f64::from(certificate.draws()));
    let slack = 1e-5 + normals * 0.5f64.powi(24);
    let upper = kl_inverse(certificate.empirical_error(), (50.0 / delta).ln() / (rows * draws));
    assert_rounded_up(certificate.empirical_error_upper(), upper + slack);
    let nats = certificate.kl().unwrap() + (2.0 * rows.sqrt() / (0.98 * delta)).ln();
    let gibbs = certificate.bound_for(Predictor::Gibbs).unwrap();
    assert_rounded_up(gibbs, kl_inverse(upper + slack, nats / rows) + slack);
}

#[test]
fn every_try_and_class_pays_its_share_of_delta() {
    let world = World::learnable();
    let data = world.dataset(&world.draw(300, &mut Random(4)));
    for (tries, per_class, shares) in [(1, false, 1.0), (3, false, 3.0), (3, true, 6.0)] {
        let trainer = small(&[2]).tries(tries).per_class(per_class).draws(30);
        for one in trainer.train(&data).unwrap().model.view().certificates() {
            assert_eq!((one.delta(), one.tries(), one.draws()), (0.05, tries, 30));
            assert_pac_bayes(&one, 0.05 / shares, 3.0);
        }
        let model = trainer.method(Method::Holdout).train(&data).unwrap().model;
        for one in model.view().certificates() {
            let errors = (one.empirical_error() * one.rows() as f64).round() as usize;
            assert_rounded_up(one.bound(), clopper_pearson(errors, one.rows(), 0.05 / shares));
        }
    }
}

#[test]
fn a_run_that_is_cut_short_pays_for_all_its_tries() {
    let world = World::learnable();
    let data = world.dataset(&world.draw(300, &mut Random(5)));
    let stopped = |attempt, stage| {
        let watch = |progress: &certinet::Progress| {
            let is_due = (progress.tries_done, progress.stage) == (attempt, stage);
            if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let trained = small(&[]).tries(8).train_with(&data, watch).unwrap();
        assert!(trained.was_stopped);
        assert_pac_bayes(&trained.certificate, 0.05 / 8.0, 1.0);
        trained
    };
    assert_eq!(stopped(0, Stage::Prior).certificate.kl(), Some(0.0));
    // A later prior was stopped by someone who had seen the bound's rows, so it is thrown away.
    let first_try = stopped(0, Stage::Certificate).model;
    assert!(stopped(1, Stage::Prior).model.as_bytes() == first_try.as_bytes());
}

#[test]
fn a_vote_is_certified_at_twice_the_gibbs_bound() {
    let world = World::learnable();
    let data = world.dataset(&world.draw(1000, &mut Random(6)));
    let (trainer, vote) = (small(&[]).draws(30), Predictor::Vote { draws: 9 });
    let gibbs = trainer.train(&data).unwrap();
    let voted = trainer.predictor(vote).train(&data).unwrap().certificate;
    assert_eq!((voted.predictor(), voted.bound()), (vote, 2.0 * gibbs.certificate.bound()));
    assert_eq!(header_certificate(&gibbs.model)["vote_bound"], voted.bound());
}

/// Groups of class 1 are large, so counting rows in place of groups would show.
#[test]
fn the_error_is_a_mean_over_groups_and_within_classes() {
    let world = World::learnable();
    let rows = world.draw(400, &mut Random(7));
    let group = |(row, &(_, class)): (usize, &(usize, usize))| [row / 2, row % 7][class];
    let groups: Vec<usize> = rows.iter().enumerate().map(group).collect();
    let data = world.dataset(&rows).with_groups(&groups).unwrap();
    for per_class in [false, true] {
        // A linear Gaussian model's error is integrated exactly.
        let trainer = small(&[]).prior_fraction(0.0).per_class(per_class).draws(40);
        let model = trainer.train(&data).unwrap().model;
        let errors = world.errors(&model, Predictor::Gibbs);
        for one in model.view().certificates() {
            let of_group = |group| {
                let members = rows.iter().zip(&groups).filter(|&(&(_, class), &own)| {
                    own == group && one.class().is_none_or(|only| only == class)
                });
                mean(&members.map(|(&(lit, class), _)| errors[lit][class]).collect::<Vec<_>>())
            };
            let means: Vec<f64> = (0..200).filter_map(of_group).collect();
            assert_eq!(one.rows(), means.len() as u64);
            assert!((one.empirical_error() - mean(&means).unwrap()).abs() < 1e-6);
            assert_pac_bayes(&one, if per_class { 0.025 } else { 0.05 }, 1.0);
        }
    }
    let one = small(&[]).method(Method::Holdout).train(&data).unwrap().certificate;
    let budget = 20f64.ln() / one.rows() as f64;
    assert_rounded_up(one.bound(), kl_inverse(one.empirical_error(), budget));
}

#[test]
fn the_error_of_a_sign_network_is_estimated_without_bias() {
    let world = World::learnable();
    let rows = world.draw(500, &mut Random(8));
    let trainer = small(&[3, 2]).prior_fraction(0.0).epochs(60).draws(2000);
    let trained = trainer.train(&world.dataset(&rows)).unwrap();
    let errors = world.errors(&trained.model, Predictor::Gibbs);
    let truth = mean(&rows.iter().map(|&(lit, class)| errors[lit][class]).collect::<Vec<_>>());
    let hoeffding = ((2.0 / FALSE_ALARM).ln() / 2e6).sqrt();
    assert!((trained.certificate.empirical_error() - truth.unwrap()).abs() < hoeffding);
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

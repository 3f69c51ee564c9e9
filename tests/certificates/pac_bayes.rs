//! PAC-Bayes where it has no slack to spare, so that each of its terms is needed.
//!
//! On an easy task a bound without its KL, or with twice its rows, still holds nearly always. Each
//! test here also shows that such a bound would fail it.

use crate::oracle::{Random, binomial_at_most, kl_inverse, plausible};
use crate::world::{World, small};
use certinet::data::Copies;
use certinet::{Certificate, Inequality, Objective, Predictor, Trainer};
use std::ops::ControlFlow;

/// Maurer's bound, after the Monte Carlo step with a fiftieth of δ.
fn maurer(error: f64, kl: f64, rows: f64, of: &Certificate) -> f64 {
    let (delta, terms) = (of.delta(), rows * f64::from(of.draws()));
    let error = kl_inverse(error, (50.0 / delta).ln() / terms);
    kl_inverse(error, (kl + (2.0 * rows.sqrt() / (0.98 * delta)).ln()) / rows)
}

/// The certificates of runs that learn 60 rows of noise by heart. Every model's risk is ½.
fn by_heart(trainer: &Trainer) -> Vec<Certificate> {
    let (world, mut random) = (World::unlearnable(), Random(4));
    let trainer = trainer.clone().epochs(30).delta(0.05).draws(200);
    let run = |_| trainer.train(&world.dataset(&world.draw(60, &mut random))).unwrap().certificate;
    (0..200).map(run).collect()
}

fn too_many(bounds: impl Iterator<Item = f64>) -> bool {
    bounds.filter(|&bound| bound < 0.5).count() > *plausible([0.05; 200]).end()
}

#[test]
fn the_kl_alone_keeps_the_bound_of_a_posterior_that_learnt_by_heart() {
    let greedy = small(&[]).objective(Objective::FixLambda).lambda(1e9);
    for inequality in [Inequality::Maurer, Inequality::Catoni] {
        let runs = by_heart(&greedy.clone().prior_fraction(0.0).inequality(inequality));
        assert!(!too_many(runs.iter().map(Certificate::bound)), "{inequality}");
        let without_kl =
            |one: &Certificate| maurer(one.empirical_error(), 0.0, one.rows() as f64, one);
        assert!(too_many(runs.iter().map(without_kl)), "the test has no power");
    }
}

#[test]
fn a_prior_that_learns_by_heart_gains_nothing_on_the_bound_s_rows() {
    let runs = by_heart(&small(&[]));
    assert!(runs.iter().all(|one| one.rows() == 30));
    assert!(!too_many(runs.iter().map(Certificate::bound)));

    // The same prior, shown the bound's rows through copies.
    let (world, mut random) = (World::unlearnable(), Random(5));
    let leaky = small(&[]).epochs(30).draws(200).copies(Copies::Keep);
    let run = |_| leaky.train(&world.dataset(&world.draw(15, &mut random).repeat(4))).unwrap();
    assert!(too_many((0..200).map(run).map(|it| it.certificate.bound())), "the test has no power");
}

/// A bound that counts every row twice still fails less often than δ, so "at most δ" cannot tell.
/// But if the posterior is the prior and the label a coin, the chance of failing is known exactly.
#[test]
fn without_kl_the_bound_fails_as_often_as_the_binomial_law_says() {
    const ROWS: usize = 10;
    let (world, mut random) = (World::coin(), Random(6));
    let trainer = small(&[]).inequality(Inequality::Maurer).epochs(20).delta(0.9).draws(1000);
    let at_most = binomial_at_most(ROWS as u64, 0.5);
    let (mut violations, mut chances) = (0, Vec::new());
    for seed in 0..4000 {
        let (data, mut epochs) = (world.dataset(&world.draw(2 * ROWS, &mut random)), 0);
        // Stopping while the prior trains leaves the posterior untrained.
        let trained = trainer.clone().seed(seed).train_with(&data, |progress| {
            epochs += usize::from(progress.epoch.is_some());
            if epochs < 5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let trained = trained.unwrap();
        let (one, [a, b]) =
            (trained.certificate, world.errors(&trained.model, Predictor::Gibbs)[0]);
        assert_eq!(one.kl(), Some(0.0));
        violations += usize::from(one.bound() < 0.5);
        // The error, if so many rows are of the class that the model names less often.
        let error = |count: usize| a.min(b) + (a - b).abs() * count as f64 / ROWS as f64;
        chances.push([ROWS, 2 * ROWS].map(|rows| {
            let fails = |&count: &usize| maurer(error(count), 0.0, rows as f64, &one) < 0.5;
            (0..ROWS).take_while(fails).last().map_or(0.0, |count| at_most[count])
        }));
    }
    let [expected, doubled] = [0, 1].map(|at| plausible(chances.iter().map(|both| both[at])));
    assert!(expected.contains(&violations), "{violations} violations, not {expected:?}");
    assert!(expected.end() < doubled.start(), "the test has no power: {expected:?}, {doubled:?}");
}

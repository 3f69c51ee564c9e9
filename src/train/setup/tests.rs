//! Nothing of the bound's rows may reach the prior.

use super::{Outline, Setup, Watcher};
use crate::data::{Dataset, Split};
use crate::runtime::format::Contents;
use crate::{Body, Field, Method, Predictor, Recipe, Trainer};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::ControlFlow;

/// A table of 400 groups. Those that are `altered` differ in size, numbers, categories and labels.
fn table(altered: &[u32]) -> Dataset {
    let numbers = (0..400 * 20).map(|at| libm::sin(f64::from(at) * 12.9898)).collect::<Vec<_>>();
    let (mut fields, mut groups) = (Vec::new(), Vec::new());
    for (group, numbers) in (0..).zip(numbers.chunks(20)) {
        let (size, scale, kinds, labels) = match altered.contains(&group) {
            true => (20, 1e3, ["new", "b"], ["third", "no"]),
            false => (10, 1.0, ["a", "b"], ["no", "yes"]),
        };
        for (row, &number) in numbers[..size].iter().enumerate() {
            let (kind, label) = (kinds[row % 2], labels[usize::from(number > 0.0)]);
            fields.extend([Field::Number(scale * number), Field::Text(kind)]);
            fields.push(Field::Text(label));
            groups.push(group);
        }
    }
    Dataset::table(&["x", "kind", "y"], &fields, Some("y")).unwrap().with_groups(&groups).unwrap()
}

/// All that is fitted before the bound's rows are read, and the groups of those rows. Other values
/// would give another shuffle, so this takes the one that ignores them.
fn prior_side(trainer: &Trainer, data: &Dataset) -> (String, Vec<u32>) {
    let outline = Outline::new(trainer, data).unwrap();
    let split = Split::by_seed_alone(data, 0, outline.prior_units);
    let (setup, mut go_on) =
        (Setup::under(outline, split).unwrap(), |_: &_| ControlFlow::Continue(()));
    let watcher = &mut Watcher::new(&mut go_on);
    let plan = setup.plan(watcher).unwrap();
    let model = setup.fitting(&plan).fit(&setup.split.prior(), watcher).unwrap();
    let Contents { preprocess, outcome, nodes, posterior, .. } = model.view().contents();
    let rows = setup.split.bound().indices().iter();
    (
        format!("{preprocess:?} {outcome:?} {nodes:?} {posterior:?} {plan:?}"),
        rows.filter_map(|&row| data.group(row as usize)).collect(),
    )
}

#[test]
fn the_prior_is_the_same_whatever_the_bound_s_rows_hold() {
    let linear = Trainer::new().body(Body::new());
    let trainers = [
        linear.clone().draws(1),
        linear.clone().draws(1).prior_fraction(0.0),
        linear.clone().draws(1).recipe(Recipe::Paper),
        linear.clone().method(Method::Holdout),
        linear.recipe(Recipe::Dropout).predictor(Predictor::MeanWeights),
    ];
    for trainer in trainers {
        let (fitted, bound_groups) = prior_side(&trainer, &table(&[]));
        assert!(fitted == prior_side(&trainer, &table(&bound_groups)).0, "{trainer:?}");
    }
}

#[test]
fn exactly_the_held_out_rows_have_no_effect_on_a_regression_or_its_trials() {
    let numbers = Vec::from_iter((0..100).map(|at| libm::sinf(at as f32 * at as f32 * 0.37)));
    let targets = Vec::from_iter(numbers.chunks(2).map(|row| 40.0 * row[0] + 10.0 * row[1]));
    let trainer = Trainer::new().coverage(0.8).body(Body::dense(&[4])).epochs(3);
    let fit = |targets: &[f32]| {
        let data = Dataset::regression(&numbers[..], 2, targets).unwrap();
        prior_side(&trainer, &data.with_groups(&Vec::from_iter(0..50)).unwrap())
    };
    let (original, mut held_out) = fit(&targets);
    let has_no_effect = |&row: &u32| {
        let mut changed = targets.clone();
        changed[row as usize] += 500.0;
        fit(&changed).0 == original
    };
    held_out.sort_unstable();
    assert!(!held_out.is_empty() && (0..50).filter(has_no_effect).eq(held_out));
}

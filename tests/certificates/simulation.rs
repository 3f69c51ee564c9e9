//! A task whose scores are given, so that the true risk of any rule is a finite sum.

use crate::oracle::Random;
use certinet::data::Dataset;
use certinet::{BatchEngine, Certificate, Claim, Model, Predictor};

/// A row has one of a few scores, chosen uniformly, and is positive with a chance that depends on
/// its score and its site.
pub struct Simulation {
    /// `[site][score]`. The sites are equally likely.
    chances: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub struct Draw {
    pub site: usize,
    pub level: usize,
    pub class: usize,
}

impl Simulation {
    /// So many scores from 0 to 1. Each site turns a score into a chance in its own way.
    pub fn new(levels: usize, sites: &[fn(f64) -> f64]) -> Self {
        let of_site = |chance: &fn(f64) -> f64| {
            (0..levels).map(|at| chance(score(at, levels).into())).collect()
        };
        Self { chances: sites.iter().map(of_site).collect() }
    }

    fn levels(&self) -> usize {
        self.chances[0].len()
    }

    pub fn draw(&self, rows: usize, random: &mut Random) -> Vec<Draw> {
        let row = |_| {
            let (site, level) = (random.below(self.chances.len()), random.below(self.levels()));
            Draw { site, level, class: random.bit(self.chances[site][level]) }
        };
        (0..rows).map(row).collect()
    }

    /// Several sites are subgroups.
    pub fn dataset(&self, rows: &[Draw]) -> Dataset {
        let scores: Vec<f32> = rows.iter().map(|row| score(row.level, self.levels())).collect();
        let each = |part: fn(&Draw) -> usize| rows.iter().map(part).collect::<Vec<_>>();
        let data = Dataset::classification(&scores, 1, &each(|row| row.class)).unwrap();
        if self.chances.len() > 1 {
            data.with_subgroups(&each(|row| row.site)).unwrap()
        } else {
            data
        }
    }

    /// Each certificate with the true risk that it bounds, from what the model predicts.
    pub fn risks(&self, model: &Model) -> Vec<(Certificate, f64)> {
        let scores: Vec<f32> = (0..self.levels()).map(|at| score(at, self.levels())).collect();
        let predictor = model.certificate().map_or(Predictor::Gibbs, |own| own.predictor());
        let predictions = BatchEngine::new(model, 0)
            .predict(&Dataset::numbers(&scores, 1).unwrap(), predictor)
            .unwrap();
        let answers: Vec<_> = predictions.iter().map(|own| own.class().unwrap()).collect();
        let risk = |certificate: Certificate| {
            let site = certificate
                .subgroup()
                .map(|at| model.view().subgroups().nth(at).unwrap().parse().unwrap());
            let sites = self
                .chances
                .iter()
                .enumerate()
                .filter(|(at, _)| site.is_none_or(|own: usize| own == *at));
            let (mut lost, mut all) = (0.0, 0.0);
            for (answer, &chance) in sites.flat_map(|(_, chances)| answers.iter().zip(chances)) {
                for class in
                    (0..2).filter(|&class| certificate.class().is_none_or(|own| own == class))
                {
                    let is_wrong = answer.index != class;
                    let (counts, is_loss) = match certificate.claim() {
                        Claim::Error | Claim::ClassError => (true, is_wrong),
                        Claim::Miss => (class == 1, is_wrong),
                        Claim::FalseAlarm => (class == 0, is_wrong),
                        Claim::Precision => (answer.index == 1, is_wrong),
                        Claim::AnsweredError => (answer.answer().is_some(), is_wrong),
                        Claim::Abstention => (true, answer.answer().is_none()),
                        _ => (true, answer.set().unwrap().all(|member| member != class)),
                    };
                    let mass = [1.0 - chance, chance][class] * f64::from(counts);
                    (lost, all) = (lost + mass * f64::from(is_loss), all + mass);
                }
            }
            (certificate, if all > 0.0 { lost / all } else { 0.0 })
        };
        model.view().certificates().map(risk).collect()
    }
}

fn score(level: usize, levels: usize) -> f32 {
    (level as f32 + 0.5) / levels as f32
}

//! What a certificate is to claim, all of it settled before the bound's rows are seen.

use super::requirement::Requirement;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::predict::MAX_DRAWS;
use crate::runtime::certificate::{Certificate, Claim, Inequality, Method, Predictor, RuleKind};
use crate::runtime::graph::{Node, Weights};

/// The Monte Carlo step gets this part of δ.
const MONTE_CARLO_SHARE: f64 = 1.0 / 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Terms {
    pub method: Method,
    /// For PAC-Bayes. A hold-out's follows from the groups, if there are any.
    pub inequality: Inequality,
    /// For [`Inequality::CatoniFixed`], the error that validation on the prior's rows found.
    pub expected_error: Option<f64>,
    pub predictor: Predictor,
    pub delta: f64,
    /// How many runs the best one is chosen from.
    pub tries: u32,
    /// The draws a row of the Monte Carlo step, if not the default.
    pub draws: Option<u32>,
    pub per_class: bool,
    /// Regression always has one.
    pub requirement: Option<Requirement>,
    /// The class that a threshold flags.
    pub positive: usize,
}

impl Terms {
    /// The terms on which a certificate says that it was made.
    pub(crate) fn of(certificate: &Certificate) -> Self {
        Self {
            method: certificate.method,
            inequality: certificate.inequality,
            expected_error: (certificate.inequality == Inequality::CatoniFixed)
                .then_some(certificate.expected_error),
            predictor: certificate.predictor,
            delta: certificate.delta,
            tries: certificate.tries,
            draws: Some(certificate.draws),
            per_class: certificate.class().is_some(),
            requirement: Requirement::of(certificate),
            positive: 1,
        }
    }

    /// The terms for a prior that expects this error. One that expects none cannot fix a λ.
    pub(crate) fn expecting(self, expected_error: Option<f64>) -> Self {
        match (self.inequality, expected_error) {
            (Inequality::CatoniFixed, None) => Self { inequality: Inequality::Maurer, ..self },
            (Inequality::CatoniFixed, _) => Self { expected_error, ..self },
            _ => self,
        }
    }

    pub(crate) fn claim(&self) -> Claim {
        let error = if self.per_class { Claim::ClassError } else { Claim::Error };
        self.requirement.map_or(error, |requirement| requirement.claim)
    }

    /// Whether the claim could hold although a rare class is always missed.
    pub(crate) fn hides_rare_classes(&self) -> bool {
        !self.per_class && self.claim().shape().rule != Some(RuleKind::Threshold)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { delta, predictor, .. } = *self;
        let is_pac_bayes = self.method == Method::PacBayes;
        let mut draws = self.draws.into_iter().chain([predictor.draws()]);
        if !(1e-290..1.0).contains(&delta) {
            bail!(
                Settings,
                "delta is the chance that the certificate is false, so it must lie between 0 and 1, not {delta}"
            );
        } else if self.tries == 0 {
            bail!(Settings, "the number of tries must be at least 1");
        } else if let Some(draws) = draws.find(|draws| !(1..=MAX_DRAWS).contains(draws)) {
            bail!(Settings, "the number of draws must be from 1 to {MAX_DRAWS}, not {draws}");
        } else if let Some(requirement) = self.requirement {
            return self.check_requirement(requirement);
        } else if is_pac_bayes
            && !matches!(
                self.inequality,
                Inequality::Maurer | Inequality::Catoni | Inequality::CatoniFixed
            )
        {
            bail!(
                Settings,
                "the PAC-Bayes inequalities are maurer, catoni and catoni-fixed, not {}",
                self.inequality
            );
        } else if is_pac_bayes && !matches!(predictor, Predictor::Gibbs | Predictor::Vote { .. }) {
            let name = predictor.name();
            bail!(
                Settings,
                "PAC-Bayes covers the gibbs and vote predictors; for {name}, use the holdout method"
            );
        }
        Ok(())
    }

    fn check_requirement(&self, requirement: Requirement) -> Result<()> {
        let (Requirement { claim, level }, setting) = (requirement, requirement.setting());
        let (shape, is_pac_bayes) = (claim.shape(), self.method == Method::PacBayes);
        let votes = matches!(self.predictor, Predictor::Vote { .. });
        if !(level > 0.0 && level < 1.0) {
            bail!(
                Settings,
                "{setting} is a share of the rows, so it must lie between 0 and 1, not {level}"
            );
        } else if shape.is_about_numbers && is_pac_bayes {
            bail!(Settings, "PAC-Bayes certifies classifiers; regression takes the holdout method");
        } else if shape.is_about_numbers && (self.per_class || votes) {
            bail!(Settings, "regression has no classes to vote on or to certify one by one");
        } else if is_pac_bayes {
            bail!(
                Settings,
                "{setting} is met by a cut-off that held-out rows choose, so {} must be holdout",
                Setting("method")
            );
        } else if self.per_class && !shape.is_per_class {
            bail!(
                Settings,
                "{setting} sets one cut-off for all classes, so it does not go with {}",
                Setting("per_class")
            );
        } else if votes {
            bail!(
                Settings,
                "{setting} needs scores, which a vote lacks; let {} be mean-weights or average",
                Setting("predictor")
            );
        }
        Ok(())
    }

    /// Fails if the method cannot certify a network of these nodes.
    pub(crate) fn check_network(&self, nodes: impl IntoIterator<Item = Node>) -> Result<()> {
        match Weights::without_divergence(nodes.into_iter().filter_map(|node| node.family())) {
            Some(weights) if self.method == Method::PacBayes => bail!(
                Settings,
                "PAC-Bayes cannot certify {} weights, because their KL divergence from a prior is \
                 infinite; use the holdout method, or Gaussian weights",
                weights.name()
            ),
            _ => Ok(()),
        }
    }

    /// A certificate on these terms for a model of so many classes, with no evidence in it yet.
    pub(super) fn blank(&self, classes: usize, subgroups: usize, grouped: bool) -> Certificate {
        let is_pac_bayes = self.method == Method::PacBayes;
        Certificate {
            claim: self.claim(),
            method: self.method,
            inequality: match (is_pac_bayes, grouped) {
                (true, _) => self.inequality,
                (false, true) => Inequality::Chernoff,
                (false, false) => Inequality::Binomial,
            },
            predictor: self.predictor,
            grouped,
            from_new_rows: false,
            class: 0,
            classes: if self.per_class { classes as u32 } else { 1 },
            tries: self.tries,
            draws: self.predictor.draws(),
            rows: 0,
            delta: self.delta,
            monte_carlo_delta: if is_pac_bayes { self.delta * MONTE_CARLO_SHARE } else { 0.0 },
            slack: 0.0,
            kl: 0.0,
            lambda: 0.0,
            alpha: 0.0,
            level: self.requirement.map_or(0.0, |requirement| requirement.level),
            half_width: 0.0,
            empirical_error: 0.0,
            empirical_error_upper: 0.0,
            bound: 1.0,
            is_companion: false,
            trained_elsewhere: false,
            subgroup: 0,
            subgroups: 0,
            share: 1.0,
            set_size: 0.0,
            is_noise_free: false,
            expected_error: self.expected_error.filter(|_| is_pac_bayes).unwrap_or(0.0),
        }
        .with_subgroups(subgroups)
    }
}

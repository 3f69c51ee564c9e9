//! What a user requires of a model, beyond an honest bound on its error.

use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::runtime::certificate::{Certificate, Claim, Predictor, RuleKind};

/// The share of new targets that intervals cover, unless another is asked for.
const USUAL_COVERAGE: f64 = 0.95;

/// A claim that must hold at a level which the user chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Requirement {
    pub claim: Claim,
    /// As it was typed: the most misses, but the least precision or coverage.
    pub level: f64,
}

/// The settings that state a requirement. At most one may be set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RequirementSettings {
    pub max_miss: Option<f64>,
    pub max_false_alarm: Option<f64>,
    pub min_precision: Option<f64>,
    pub max_error: Option<f64>,
    pub coverage: Option<f64>,
}

/// The methods of a builder that has a field `requirement` of [`RequirementSettings`].
macro_rules! requirement_setters {
    () => {
        $crate::guarantee::certify::requirement_setters! {
            /// For two classes, the largest share of positive rows that may go unflagged. The
            /// threshold is set to meet it, and the false alarms are bounded too.
            max_miss,
            /// For two classes, the largest share of negative rows that may be flagged. The
            /// threshold is set to meet it, and the misses are bounded too.
            max_false_alarm,
            /// For two classes, the least share of flagged rows that must be positive. The
            /// threshold is set to meet it, and the misses are bounded too.
            min_precision,
            /// The largest share of answers that may be wrong. The model abstains on the rows that
            /// it is least sure of, and their share is bounded too.
            max_error,
            /// The least share of new targets that must lie in their intervals, by default 0.95.
            /// A classifier then gives sets of labels, which hold the true one so often.
            coverage,
        }
    };
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: f64) -> Self {
            self.requirement.$name = Some($name);
            self
        }
    )+};
}
pub(crate) use requirement_setters;

impl RequirementSettings {
    /// The one that is set, if it chooses a threshold between two classes.
    pub(crate) fn threshold_setting(&self) -> Option<Setting<'static>> {
        let requirement = self.resolve(None, false, false).ok()??;
        (requirement.rule() == Some(RuleKind::Threshold)).then(|| requirement.setting())
    }

    /// Whether each class can have a certificate of its own under these settings.
    pub(crate) fn admits_classes(&self) -> bool {
        [self.max_miss, self.max_false_alarm, self.min_precision, self.max_error] == [None; 4]
    }

    /// The one that is set, or else `inherited`. Regression always has one.
    pub(crate) fn resolve(
        &self,
        inherited: Option<Requirement>,
        regress: bool,
        per_class: bool,
    ) -> Result<Option<Requirement>> {
        let covers = match (regress, per_class) {
            (true, _) => Claim::Coverage,
            (false, true) => Claim::ClassSetCoverage,
            (false, false) => Claim::SetCoverage,
        };
        let settings = [
            (Claim::Miss, self.max_miss),
            (Claim::FalseAlarm, self.max_false_alarm),
            (Claim::Precision, self.min_precision),
            (Claim::AnsweredError, self.max_error),
            (covers, self.coverage),
        ];
        let mut set = settings
            .into_iter()
            .filter_map(|(claim, level)| Some(Requirement { claim, level: level? }));
        let usual = regress.then_some(Requirement { claim: covers, level: USUAL_COVERAGE });
        match (set.next(), set.next()) {
            (Some(first), Some(second)) => bail!(
                Settings,
                "{} and {} would each set the model's cut-off, so give only one of them",
                first.setting(),
                second.setting()
            ),
            (Some(one), None) if regress && !one.claim.shape().is_about_numbers => bail!(
                Settings,
                "{} is for classes; regression takes {}",
                one.setting(),
                Setting("coverage")
            ),
            (Some(one), None) => Ok(Some(one)),
            (None, _) => Ok(inherited.or(usual).map(|old| match old.rule() {
                Some(RuleKind::Sets) => Requirement { claim: covers, ..old },
                _ => old,
            })),
        }
    }
}

impl Requirement {
    pub(crate) fn of(certificate: &Certificate) -> Option<Self> {
        Some(Self { claim: certificate.claim, level: certificate.required()? })
    }

    pub(crate) fn setting(self) -> Setting<'static> {
        Setting(self.claim.definition().setting)
    }

    pub(crate) fn rule(self) -> Option<RuleKind> {
        self.claim.shape().rule
    }

    /// The predictor to certify where none is asked for. Noise in a score only blurs a cut-off.
    pub(crate) fn predictor(requirement: Option<Self>, usual: Predictor) -> Predictor {
        match (requirement.and_then(Self::rule), usual) {
            (Some(_), Predictor::Gibbs | Predictor::Vote { .. }) => Predictor::MeanWeights,
            _ => usual,
        }
    }

    /// Fails if this needs two classes, and the model has more.
    pub(crate) fn check_classes(self, classes: usize) -> Result<()> {
        if self.rule() == Some(RuleKind::Threshold) && classes != 2 {
            bail!(
                Settings,
                "{} is for two classes, and the model has {classes}; train it with {}",
                self.setting(),
                Setting("positive")
            );
        }
        Ok(())
    }

    /// Fails if this needs a positive class, and none is known.
    pub(crate) fn check_positive(self, is_known: bool) -> Result<()> {
        if self.rule() == Some(RuleKind::Threshold) && !is_known {
            bail!(
                Settings,
                "{} must know which rows are positive; name their label with {}",
                self.setting(),
                Setting("positive")
            );
        }
        Ok(())
    }
}

//! Choosing a predictor by its name, and whether a certificate covers the choice.

use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::named::named;
use crate::base::warning::{Warning, warning};
use crate::runtime::certificate::Predictor;
use crate::runtime::model::Model;
use alloc::vec::Vec;

named! {
    /// A [`Predictor`] without its number of draws.
    pub enum PredictorKind {
        /// See [`Predictor::Gibbs`].
        Gibbs = (0, "gibbs"),
        /// See [`Predictor::Vote`]. It has 101 draws by default.
        Vote = (1, "vote"),
        /// See [`Predictor::Average`]. It has 100 draws by default.
        Average = (2, "average"),
        /// See [`Predictor::MeanWeights`].
        MeanWeights = (3, "mean-weights"),
    }
}

impl PredictorKind {
    /// The predictor, which takes `draws` if it is a vote or an average.
    pub fn with_draws(self, draws: Option<u32>) -> Predictor {
        match self {
            Self::Gibbs => Predictor::Gibbs,
            Self::Vote => Predictor::Vote { draws: draws.unwrap_or(101) },
            Self::Average => Predictor::Average { draws: draws.unwrap_or(100) },
            Self::MeanWeights => Predictor::MeanWeights,
        }
    }

    pub(crate) fn has_draws(self) -> bool {
        matches!(self, Self::Vote | Self::Average)
    }
}

impl Model {
    /// The predictor of this kind and size. What is not given is as in the certificate.
    pub fn choose_predictor(
        &self,
        kind: Option<PredictorKind>,
        draws: Option<u32>,
    ) -> Result<Predictor> {
        if self.view().is_assessed() && (kind.is_some() || draws.is_some()) {
            bail!(
                Settings,
                "an assessed model has no network, so it takes no {} or {}",
                Setting("predictor"),
                Setting("draws")
            );
        } else if self.view().is_assessed() {
            return Ok(Predictor::Assessed);
        }
        let certified = self.certificate().map_or(Predictor::Gibbs, |it| it.predictor());
        let certified_kind = certified.name().parse().unwrap_or(PredictorKind::Gibbs);
        let kind = kind.unwrap_or(certified_kind);
        let is_classifier = self.view().classes() > 0;
        if kind == PredictorKind::Vote && !is_classifier {
            bail!(Settings, "a vote needs classes, and this model predicts a number");
        }
        let (size, choice) = (Setting("draws"), Setting("predictor"));
        if !kind.has_draws() && draws.is_some_and(|draws| draws != 1) {
            let vote = if is_classifier { "vote or " } else { "" };
            bail!(
                Settings,
                "{size} is the size of a vote or an average, and the predictor is {kind}; set \
                 {choice} {vote}average"
            );
        }
        let predictor =
            kind.with_draws(draws.or((kind == certified_kind).then(|| certified.draws())));
        check_draws(predictor).map(|()| predictor)
    }

    /// What someone who predicts with this model and predictor should know.
    pub fn warnings_for(&self, predictor: Predictor) -> Vec<Warning> {
        let warning = match self.certificate() {
            None => Some(warning!(Uncertified, "the model has no certificate")),
            Some(certificate) => certificate.bound_for(predictor).is_none().then(|| {
                let certified = certificate.predictor();
                warning!(
                    Uncertified,
                    "the certificate does not cover {predictor}; it is about {certified}"
                )
            }),
        };
        warning.into_iter().collect()
    }
}

/// The largest vote or average. Its counts stay exact in `f32`.
pub(crate) const MAX_DRAWS: u32 = 1 << 24;

pub(super) fn check_draws(predictor: Predictor) -> Result<()> {
    match predictor.draws() {
        ..=MAX_DRAWS => Ok(()),
        draws => bail!(Settings, "{} is {draws}; the limit is {MAX_DRAWS}", Setting("draws")),
    }
}

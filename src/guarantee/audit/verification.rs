//! What verifying a model found.

use super::Finding;
use crate::base::named::named;
use crate::base::warning::{Warning, sentences};
use crate::data::quoted;
use crate::runtime::c::CHeader;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

named! {
    /// What a [`Check`] is about.
    pub enum Topic {
        /// The header, which people and other programs read, says what the model does.
        File = (0, "file"),
        /// The weights are those that were certified.
        Weights = (1, "weights"),
        /// The rows are those that the model was certified on.
        Data = (2, "data"),
        /// New rows repeat the training rows no more than chance explains.
        Overlap = (3, "overlap"),
        /// Scales, categories and classes come from the prior's rows alone.
        Preprocessing = (4, "preprocessing"),
        /// The prior, or a hold-out's model, saw none of the bound's rows.
        Prior = (5, "prior"),
        /// The bound follows from the weights, the number of rows and the stored error.
        Arithmetic = (6, "arithmetic"),
        /// The stored error is not too low.
        Error = (7, "error"),
        /// An export is the model's own.
        Export = (8, "export"),
    }
}

/// One thing that was checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// What it is about.
    pub topic: Topic,
    /// Whether the model passed.
    pub passed: bool,
    /// What was found, or why the model failed.
    pub finding: String,
}

/// The verifier's own figures for one certificate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The class, if each has a certificate.
    pub class: Option<usize>,
    /// The rows, or groups, that the bound may count.
    pub rows: u64,
    /// The divergence of the stored weights from their prior, for PAC-Bayes.
    pub kl: Option<f64>,
    /// The error as measured now: with fresh noise for PAC-Bayes, and with the stored noise for a
    /// hold-out.
    pub empirical_error: f64,
    /// The bound at that error. Noise puts it above an honest stored bound half the time.
    pub bound: f64,
    /// A forger who lowered that bound by more than this, and made all else agree, would be caught.
    /// Keeping the best of several runs or seeds is no edit, and no file shows it.
    pub smallest_detectable_edit: f64,
}

/// What a [`Verifier`](super::Verifier) found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Verification {
    /// The checks that were made. A failure may leave later ones out.
    pub checks: Vec<Check>,
    /// One for each certificate, if the error could be measured.
    pub figures: Vec<Figures>,
    /// What the certificate also rests on, and this verification could not tell.
    pub unchecked: Vec<String>,
    /// Whether one of those is the training of the prior, which retraining would check.
    pub trusts_prior: bool,
    /// What is no proof of a fault, but deserves a look. It starts with those stored in the model.
    pub typed_warnings: Vec<Warning>,
    /// The sentences of those warnings.
    pub warnings: Vec<String>,
    pub(super) is_about_other_rows: bool,
}

impl Verification {
    /// A verification without checks would stand, so there is no `Default`.
    pub(super) fn without_checks() -> Self {
        let (checks, figures, unchecked, typed_warnings, warnings) = Default::default();
        let (trusts_prior, is_about_other_rows) = (false, false);
        Self {
            checks,
            figures,
            unchecked,
            trusts_prior,
            typed_warnings,
            warnings,
            is_about_other_rows,
        }
    }

    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        self.typed_warnings.extend(warnings);
        self.warnings = sentences(&self.typed_warnings);
    }

    /// Whether every check passed.
    pub fn stands(&self) -> bool {
        self.failures().next().is_none()
    }

    /// Whether the data is not what the model was certified on. The verification then fails, but
    /// says nothing against the certificate.
    pub fn is_about_other_rows(&self) -> bool {
        self.is_about_other_rows
    }

    /// The checks that did not pass.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.passed)
    }

    /// Adds the check that `export` is, byte for byte, what [`Model::export`] makes of `model`.
    pub fn check_export(&mut self, model: &Model, export: &Model) {
        let finding = if model.export().as_bytes() == export.as_bytes() {
            Ok("the export is this model, byte for byte".into())
        } else if export.view().is_export() {
            Err("the export was not made from this model".into())
        } else {
            Err("the file given as an export is a full model".into())
        };
        self.record(Topic::Export, finding);
    }

    /// Adds the check that `text` is what [`Model::export_c`] makes of `model`, under the name that
    /// its first line gives. Line ends may be those of Windows.
    pub fn check_c_header(&mut self, model: &Model, text: &str) {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let made = CHeader::signature(&text).map(|(name, release)| (model.export_c(name), release));
        let finding = match made {
            None => Err("the header was not made by certinet, or its first line was edited".into()),
            Some((Err(error), _)) => Err(format!("this model has no header: {error}")),
            Some((Ok(own), _)) if own.as_str() == text => {
                Ok("the header is this model, line for line".into())
            }
            Some((Ok(_), release)) if release != env!("CARGO_PKG_VERSION") => Err(format!(
                "the header says that certinet {} made it, and only that release can confirm it; \
                 export the model again",
                quoted(release)
            )),
            Some((Ok(own), _)) => {
                let same = own.as_str().lines().zip(text.lines()).take_while(|(a, b)| a == b);
                Err(format!(
                    "the header was not made from this model, or was edited: line {} differs",
                    same.count() + 1
                ))
            }
        };
        self.record(Topic::Export, finding);
    }

    /// Returns whether the check passed.
    pub(super) fn record(&mut self, topic: Topic, finding: Finding) -> bool {
        let (passed, Ok(finding) | Err(finding)) = (finding.is_ok(), finding);
        self.checks.push(Check { topic, passed, finding });
        passed
    }
}

//! Recomputing a certificate from a model and its data.

use super::lineage::{self, Lineage, Retrain};
use super::{Finding, Topic, Verification, arithmetic, overlap};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::warning;
use crate::data::{Copies, Dataset, Hints, Identity, SeenRows, Split, checks, listed, quoted};
use crate::guarantee::certify::{Digests, Measurement, Provenance, Recheck, Terms};
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::{Certificate, Method};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::RangeInclusive;

/// Checks a model's certificate against the data that it was certified on, trusting neither.
///
/// A model whose stored figures are true passes, but for a chance of one in a billion.
///
/// ```
/// use certinet::{Trainer, audit::Verifier, data::Dataset};
///
/// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let model = Trainer::new().epochs(5).draws(20).train(&data)?.model;
///
/// let verification = Verifier::new(8_675_309).retrain(true).verify(&model, &data)?;
/// assert!(verification.stands());
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    seed: Seed,
    compute: Compute,
    retrain: bool,
    prior: Option<Model>,
    draws: Option<u32>,
}

impl Verifier {
    /// The model's maker must not be able to foresee `seed`: take it from the operating system.
    pub fn new(seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into(),
            compute: Compute::default(),
            retrain: false,
            prior: None,
            draws: None,
        }
    }

    /// Where the work runs. What must be repeated bit for bit runs on the instruction set that the
    /// model names.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), ..self }
    }

    /// Whether to train a learnt prior again from its own rows, and compare. Nothing else can show
    /// that it saw none of the bound's.
    pub fn retrain(self, retrain: bool) -> Self {
        Self { retrain, ..self }
    }

    /// The existing model that [`Trainer::prior`](crate::Trainer::prior) adapted. With it, the start
    /// of that adaptation is made again, as with [`retrain`](Self::retrain).
    pub fn prior(self, model: &Model) -> Self {
        Self { prior: Some(model.clone()), ..self }
    }

    /// The draws a row with which a PAC-Bayes error is tested. More detect smaller edits. The
    /// default is the certificate's own, or what certification takes by default if that is more.
    pub fn draws(self, draws: u32) -> Self {
        Self { draws: Some(draws), ..self }
    }

    /// A reader that reads the model's data as certification did: the same columns, target and
    /// groups. Targets in a file of their own must still be named.
    #[cfg(feature = "io")]
    pub fn reader(model: &Model) -> Result<crate::data::io::Reader> {
        let view = model.view();
        let mut hints = open(&view)?.0.certified_rows().hints.clone();
        hints.subgroups = view.subgroup_column().filter(|name| !name.is_empty()).map(String::from);
        Ok(crate::data::io::Reader::hinted(hints).aligned_to(&view.layout()))
    }

    pub(crate) fn verify_with(
        &self,
        model: &Model,
        data: &Dataset,
        retrain: Retrain,
    ) -> Result<Verification> {
        let view = &model.view();
        let (provenance, measurement, first) = open(view)?;
        let base = self.prior.as_ref().map(Model::view);
        let base_record = base.as_ref().map(Provenance::of).transpose();
        let base_record = base_record.map_err(|error| error.at(Setting("prior")))?;
        if let Some(draws) = self.draws {
            if first.method != Method::PacBayes {
                bail!(Settings, "a hold-out takes one prediction a row, so it has no draws to set");
            }
            Terms { draws: Some(draws), ..Terms::of(&first) }.check()?;
        }
        if self.prior.is_some() && provenance.adaptation.is_none() {
            bail!(
                Settings,
                "the model was not adapted from another, so it has no {}",
                Setting("prior")
            );
        }
        let data = &*data.relabelled(&view.layout())?;
        if !data.has_targets() {
            checks::test_targets(data, &view.outcome)?;
        }

        let mut found = Verification::without_checks();
        let stored = provenance.warnings();
        let (screening, format, seed, prior_units) = match measurement.new_rows {
            Some(_) => (&provenance.new_rows_screening, view.format_version(), 0, 0),
            None => {
                (&provenance.screening, provenance.format, provenance.seed, provenance.prior_units)
            }
        };
        // The rows of the model that was adapted. They were left out of its data.
        let inherited = match provenance.adaptation.filter(|_| measurement.new_rows.is_none()) {
            Some(own) => provenance.seen.first(own.seen_sets),
            None => SeenRows::default(),
        };
        let unseen = &*inherited.leave_out(data)?;
        let left_out = data.len() - unseen.len();
        let data = &*screening.apply(unseen)?;
        let split = if format == 1 { Split::by_seed_alone } else { Split::new };
        let split = split(data, seed, prior_units as usize);
        found.record(
            Topic::File,
            check_header(view, &measurement.release)
                .and_then(|finding| check_names(view).and(Ok(finding))),
        );
        found.record(Topic::Weights, check_digests(view, measurement.digests));
        let rows = check_rows(&split, &provenance, &measurement);
        let is_about_other_rows = rows.is_err();
        found.is_about_other_rows = is_about_other_rows;
        let finding =
            rows.and_then(|rows| check_split(&split, &provenance, &measurement).and(Ok(rows)));
        if !found.record(Topic::Data, finding) {
            // Other rows are what matters most, so no stored warning comes before that.
            found.warn(stored.into_iter().filter(|_| !is_about_other_rows));
            return Ok(found);
        }
        // The file's own list could have been edited, so the rows are looked over again.
        let mut own = checks::certified_rows(data, view);
        if !view.is_assessed() {
            own.extend(Copies::Keep.screen(data, &view.preprocess, &view.outcome)?.warnings);
        }
        own.retain(|warning| !stored.contains(&checks::without_file_name(warning, data)));
        found.warn(stored.into_iter().chain(own));
        if measurement.new_rows.is_some() {
            let moot = "nothing was retrained: a certificate from new rows does not rest on how \
                        the model was trained";
            found.warn(self.retrain.then(|| warning!(UnusedSetting, "{moot}")));
            if provenance.data.rows > 0 {
                found.record(Topic::Overlap, overlap::check(view, &provenance, data));
            }
        } else {
            let (rows, compute) = (&split.prior(), &self.compute);
            if let Some((base, record)) = base.zip(base_record) {
                if left_out > 0 && record.seen != inherited {
                    let finding = format!("{left_out} rows are left out that this prior never saw");
                    found.record(Topic::Overlap, Err(finding));
                } else if record.data.rows > 0 && base.layout() == view.layout() {
                    found.record(Topic::Overlap, overlap::check(&base, &record, data));
                }
            } else if left_out > 0 {
                found.unchecked.push(format!(
                    "that the {left_out} rows which are left out were those of the model that was \
                     adapted"
                ));
            }
            let base = self.prior.as_ref();
            let lineage = Lineage { model: view, provenance: &provenance, base, rows, compute };
            let retrains = self.retrain || base.is_some();
            lineage.check(first.method, retrains.then_some(retrain), &mut found)?;
        }
        let (rows, compute) = (&split.bound(), &self.compute);
        let recheck = Recheck { model: view, rows, measurement: &measurement, compute };
        match recheck.rebuild(&first) {
            Err(error) => _ = found.record(Topic::Arithmetic, Err(error.to_string())),
            Ok(rebuilt) => {
                found.record(Topic::Arithmetic, arithmetic::check(view, &provenance, &rebuilt));
                let finding = recheck
                    .retest(&rebuilt, self.seed, self.draws)
                    .map_err(|error| error.to_string())
                    .and_then(|retests| {
                        found.figures = retests.iter().map(arithmetic::figures).collect();
                        arithmetic::check_errors(&recheck, &rebuilt, &retests)
                    });
                found.record(Topic::Error, finding);
            }
        }
        let hints = &provenance.certified_rows().hints;
        found.unchecked.extend(choices(view, hints, unseen.len() - data.len()));
        found.unchecked.extend(assumptions(&first));
        found.unchecked.extend(
            (base.is_some() && !first.from_new_rows && !first.trained_elsewhere).then(|| {
                "that the model which was adapted never saw them: only digests of its training \
                 rows were compared, and its training was not repeated"
                    .into()
            }),
        );
        Ok(found)
    }
}

fn open(model: &ModelView) -> Result<(Provenance, Measurement, Certificate)> {
    let provenance = Provenance::of(model)?;
    match (provenance.measurement.clone(), model.certificates().next()) {
        (Some(measurement), Some(first)) => Ok((provenance, measurement, first)),
        _ => bail!(
            Model,
            "the model has no certificate to verify; certify it on new rows to give it one"
        ),
    }
}

fn check_header(model: &ModelView, release: &str) -> Finding {
    if model.header_agrees() {
        return Ok("the checksum holds, and the header agrees with the contents".into());
    }
    let mut finding = String::from(
        "the header disagrees with the contents that certinet reads: one of them was edited",
    );
    if release != Provenance::THIS_RELEASE && model.format_version() > 1 {
        finding += &format!(", or it takes certinet {}, which wrote them", quoted(release));
    }
    Err(finding)
}

/// Errors are counted by the keys of labels, and predictions are printed by their names.
fn check_names(model: &ModelView) -> Result<(), String> {
    let (outcome, conventions) = (model.outcome, model.layout().conventions);
    let is_positive = |name| outcome.class_of(conventions.label(name)) == Some(1);
    let agree = outcome.has_keys_of_names()
        && outcome.positive().into_iter().flatten().all(is_positive)
        && model.columns().all(|column| column.has_keys_of_names());
    agree.then_some(()).ok_or("a label or a category is stored under another's name".into())
}

fn check_digests(model: &ModelView, certified: Digests) -> Finding {
    let (now, contents) = (Digests::of(model), model.contents());
    if now.predictor != certified.predictor {
        Err("the weights, the layers or the preprocessing were changed after certification".into())
    } else if now.prior != certified.prior
        && lineage::are_equal(&contents.prior, &contents.posterior)
    {
        Err("the prior was overwritten with the posterior after certification".into())
    } else if now.prior != certified.prior {
        Err("the prior was changed after certification".into())
    } else {
        Ok("they have the digests that certification recorded".into())
    }
}

fn check_rows(split: &Split, provenance: &Provenance, measurement: &Measurement) -> Finding {
    let (data, certified) = (split.dataset(), measurement.new_rows.as_ref());
    let Identity { rows, units, is_grouped, fingerprint, hints } =
        certified.unwrap_or(&provenance.data);
    let (source, now) = (data.source(), split.data_fingerprint());
    if certified.is_some() && now == provenance.data.fingerprint {
        Err(format!("{source} is the training data, but the certificate is from {rows} new rows"))
    } else if data.len() as u64 != *rows {
        Err(format!("{source} has {} rows, but the model's data had {rows}", data.len()))
    } else if data.has_groups() != *is_grouped {
        let column = hints.group.as_deref().map(|name| format!(" by {}", quoted(name)));
        let how = if *is_grouped { "grouped" } else { "not grouped" };
        Err(format!("the model's data was {how}{}, unlike {source}", column.unwrap_or_default()))
    } else if now != *fingerprint || data.units() as u64 != *units {
        Err(format!(
            "{source} is not the model's data: a value, a target, a group or the order differs, \
             if only in its last digits"
        ))
    } else {
        let groups = is_grouped.then(|| format!(" in {units} groups")).unwrap_or_default();
        Ok(format!("the {rows} rows{groups} have the fingerprint that the model records"))
    }
}

fn check_split(
    split: &Split,
    provenance: &Provenance,
    measurement: &Measurement,
) -> Result<(), String> {
    let own_seed = Provenance::seed_of_attempt(provenance.seed, provenance.attempt);
    let is_from_training = measurement.new_rows.is_none();
    if is_from_training && split.fingerprint() != provenance.split_fingerprint {
        Err("the stored seed and size of the split are not those that training used".into())
    } else if is_from_training && measurement.seed != own_seed {
        Err("the error was measured with other noise than the stored seed gives".into())
    } else if split.bound().len() == 0 {
        Err("the stored split leaves no row for the bound".into())
    } else {
        Ok(())
    }
}

/// The model's own say in which rows count and how they are read, which verifying has followed.
fn choices(model: &ModelView, hints: &Hints, copies: usize) -> impl Iterator<Item = String> {
    let range = |lines: &RangeInclusive<u64>| format!("{}-{}", lines.start(), lines.end());
    let lines: Vec<_> = hints.skip_lines.iter().map(range).collect();
    let missing = model.layout().conventions.missing;
    [
        (!lines.is_empty()).then(|| {
            format!("that the lines which the model skips are no data: {}", listed(lines))
        }),
        (copies > 0).then(|| format!("that the {copies} rows which it leaves out are mere copies")),
        (!missing.is_empty()).then(|| {
            format!("that the values which it reads as missing mean that: {}", listed(missing))
        }),
    ]
    .into_iter()
    .flatten()
}

/// What no file can show.
fn assumptions(certificate: &Certificate) -> Vec<String> {
    let units = certificate.units_name();
    let mut all = Vec::from([format!(
        "that the {units} are independent, rightly labelled, and drawn as those in use will be"
    )]);
    if certificate.from_new_rows {
        all.push("that this was the one attempt made with these rows, and the one seed".into());
        all.push(match certificate.trained_elsewhere {
            true => "that the model never saw them: another tool trained it, and left no record".into(),
            false => "that the model never saw them: only digests of its training rows were compared, and \
             its training was not repeated".into(),
        });
    } else {
        all.push(format!(
            "how many runs were tried: the certificate pays for {}, and is void if the seed or the \
             settings were chosen by looking at these rows in any other way",
            certificate.tries
        ));
        all.extend(certificate.trained_elsewhere.then(|| {
            "that the model which was adapted never saw them: it has no record of its rows".into()
        }));
    }
    all
}

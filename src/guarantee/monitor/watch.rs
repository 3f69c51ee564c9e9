//! Labelled rows against the certificates, and any rows against the certified ones.

use super::wealth::Wealth;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::predict::BatchEngine;
use crate::data::{Dataset, Selection, checks};
use crate::guarantee::certify::{
    ColumnShares, Drift, Observed, Provenance, Strata, SubgroupList, stored_cut_offs,
};
use crate::math::compute::Compute;
use crate::math::kernel::BLOCK;
use crate::math::noise::Seed;
use crate::runtime::certificate::Certificate;
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use crate::runtime::preprocess::Field;
use alloc::string::String;
use alloc::vec::Vec;

/// What derives this noise from the seed. Neither training nor certifying uses it.
const NOISE_LABEL: u64 = 2 << 32;

/// Reads rows in the order in which they came, and tells whether they contradict a model's
/// certificate, and which columns have drifted.
///
/// It may be run on a growing file as often as one likes, with the same settings. While the
/// certificate holds, the chance that any of those runs raises an alarm is at most
/// [`alpha`](Self::alpha).
///
/// ```
/// use certinet::{Trainer, audit::Monitor, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let mut labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let model = Trainer::new().draws(20).train(&Dataset::classification(&rows, 2, &labels)?)?.model;
///
/// // From row 800 on, the world is the other way round.
/// labels[800..].iter_mut().for_each(|label| *label = !*label);
/// let found = Monitor::new().monitor(&model, &Dataset::classification(&rows, 2, &labels)?)?;
/// assert!(found.alarm().is_some_and(|alarm| (800..830).contains(&alarm.row)));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Monitor {
    alpha: f64,
    seed: u64,
    compute: Compute,
}

/// What a [`Monitor`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Monitoring {
    /// The chance of a false alarm. That of a false report of drift is the same.
    pub alpha: f64,
    /// The monitor's [seed](Monitor::seed).
    pub seed: u64,
    /// The rows that were looked at: all but a last group, which may still grow.
    pub rows: usize,
    /// How many of them come before the first that lacks a target, or before its group.
    pub labelled_rows: usize,
    /// One for each of the model's certificates, if any rows are labelled.
    pub claims: Vec<ClaimWatch>,
    /// The columns that have drifted. It is `None` if the model has no record to compare with.
    pub drift: Option<Vec<Drift>>,
    /// What deserves a look.
    pub warnings: Vec<Warning>,
}

/// How one certificate has fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClaimWatch {
    /// The certificate.
    pub certificate: Certificate,
    /// The rows, or groups, that it is about.
    pub rows: u64,
    /// Their mean loss, if there are any.
    pub empirical_error: Option<f64>,
    /// Where they first contradict it.
    pub alarm: Option<Alarm>,
}

/// The row at which the evidence against a certificate became enough.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alarm {
    /// Its position, from 0.
    pub row: usize,
    /// Its [place](Dataset::place) in the file.
    pub place: String,
}

impl Monitoring {
    /// The first alarm, if the rows contradict any certificate.
    pub fn alarm(&self) -> Option<&Alarm> {
        self.claims.iter().filter_map(|claim| claim.alarm.as_ref()).min_by_key(|alarm| alarm.row)
    }
}

impl Default for Monitor {
    fn default() -> Self {
        Self { alpha: 0.01, seed: 0, compute: Compute::default() }
    }
}

impl Monitor {
    /// A monitor with an alpha of 0.01 and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The chance of ever raising a false alarm.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The seed of the predictions' noise. Keep it from run to run on a growing file.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), ..self }
    }

    /// A reader for rows with the model's columns, groups and subgroups. Targets may be absent.
    #[cfg(feature = "io")]
    pub fn reader(model: &Model) -> crate::data::io::Reader {
        let view = model.view();
        let certified = Provenance::of(&view).map(|own| own.certified_rows().hints.clone());
        let mut hints = certified.unwrap_or_default().for_other_files();
        hints.subgroups = view.subgroup_column().filter(|name| !name.is_empty()).map(String::from);
        crate::data::io::Reader::hinted(hints).optional_groups().for_model(&view)
    }

    /// An alarm or a drift is a finding. An error means that nothing could be checked.
    pub fn monitor(&self, model: &Model, data: &Dataset) -> Result<Monitoring> {
        let (view, alpha) = (model.view(), self.alpha);
        if !(1e-100..1.0).contains(&alpha) {
            bail!(
                Settings,
                "{} is the chance of a false alarm, so it must lie between 0 and 1, not {alpha}",
                Setting("alpha")
            );
        }
        let Some(certificate) = view.certificate() else {
            bail!(Model, "the model has no certificate to monitor; certify it on new rows first")
        };
        let data = &*data.aligned(&view.layout())?;
        let rows: Vec<u32> = (0..finished_rows(data, &certificate)? as u32).collect();
        let is_labelled = |row: usize| data.target(row) != Field::Missing;
        let labelled_rows = data.unit_spans(&rows).take_while(|unit| unit.clone().all(is_labelled));
        let labelled_rows = labelled_rows.last().map_or(0, |unit| unit.end);

        let drift = ColumnShares::of(&view)?
            .map(|own| own.drift(&view, Selection::new(data, &rows), alpha));
        let (claims, mut warnings) = match (labelled_rows, &drift) {
            (0, None) => bail!(
                Model,
                "{} has no targets, and the model no record of its columns to compare them with; \
                 an export lacks that, and so does a model of format 1 until it is certified again",
                data.source()
            ),
            (0, Some(_)) => Default::default(),
            (all, _) if all == data.len() => self.watch(model, data, &certificate)?,
            (some, _) => {
                self.watch(model, &data.select(&(0..some).collect::<Vec<_>>())?, &certificate)?
            }
        };
        let untested = (labelled_rows..rows.len()).filter(|&row| is_labelled(row)).count();
        let gap = (labelled_rows..rows.len()).find(|&row| !is_labelled(row));
        warnings.extend(gap.filter(|_| untested > 0).map(|gap| {
            warning!(
                SkippedRows,
                "{} has no target, so {untested} labelled rows are not tested; fill it in, or set {}",
                data.place(gap),
                Setting("drop_unlabelled")
            )
        }));
        warnings.extend(training_rows(&view, data));
        warnings.extend_from_slice(data.warnings());
        Ok(Monitoring {
            alpha,
            seed: self.seed,
            rows: rows.len(),
            labelled_rows,
            claims,
            drift: drift.transpose()?,
            warnings,
        })
    }

    fn watch(
        &self,
        model: &Model,
        data: &Dataset,
        headline: &Certificate,
    ) -> Result<(Vec<ClaimWatch>, Vec<Warning>)> {
        let view = &model.view();
        if headline.subgroup().is_some() && data.subgroup_names().is_empty() {
            bail!(
                Data,
                "each subgroup has a claim, so {} needs its {}",
                data.source(),
                Setting("subgroups")
            );
        }
        let mut warnings = checks::test_targets(data, &view.outcome)?;
        let (subgroups, mut rows) =
            (SubgroupList::of(view), (0..data.len() as u32).collect::<Vec<_>>());
        warnings.extend(subgroups.unlisted(data));
        let strata = Strata::new(&view.outcome, data, &rows, &subgroups);
        // The noise of a block depends on how full it is, and a row's must not change as rows come.
        rows.resize(rows.len().next_multiple_of(BLOCK), 0);
        // The first row makes the noise differ from file to file, and stays as the file grows.
        let seed = Seed::from(self.seed).derive(BatchEngine::default_seed(model, data)?);
        let engine = BatchEngine::new(model, seed.derive(NOISE_LABEL)).compute(&self.compute);
        let observed = Observed::new(engine, headline.predictor(), (data, &rows), strata)?;

        let (certificates, mut claims) = (view.certificates().collect::<Vec<_>>(), Vec::new());
        let enough = certificates.len() as f64 / self.alpha;
        for of_claim in certificates.chunk_by(|a, b| a.claim == b.claim) {
            let (first, cut_offs) = (&of_claim[0], stored_cut_offs(view, &of_claim[0]));
            let losses = observed.losses(first.claim, &cut_offs);
            let mut bets: Vec<_> =
                of_claim.iter().map(|own| (Wealth::new(own.bound), None)).collect();
            observed.strata.each_unit(first, losses, |scope, row, loss| {
                let (wealth, alarm) = &mut bets[scope];
                if alarm.is_none() && wealth.bet(loss) >= enough {
                    *alarm = Some(Alarm { row, place: data.place(row) });
                }
            });
            let each = of_claim.iter().zip(observed.strata.means(first, losses)).zip(bets);
            claims.extend(each.map(|((&certificate, mean), (_, alarm))| ClaimWatch {
                certificate,
                rows: mean.units,
                empirical_error: mean.value(),
                alarm,
            }));
        }
        Ok((claims, warnings))
    }
}

/// A model does well on the rows that it learnt from, so those would hide its faults.
fn training_rows(model: &ModelView, data: &Dataset) -> Option<Warning> {
    let shared = Provenance::of(model).ok()?.seen.shared_with(data, model);
    (shared.has_same_rows || shared.is_beyond_chance).then(|| {
        let source = data.source();
        warning!(ReusedRows, "{source} has rows that the model was trained on, which test nothing")
    })
}

/// The number of rows before the last group. A unit's loss must be final once it has been bet on.
fn finished_rows(data: &Dataset, certificate: &Certificate) -> Result<usize> {
    let (source, setting) = (data.source(), Setting("group"));
    match (certificate.is_grouped(), data.has_groups()) {
        (false, false) => return Ok(data.len()),
        (true, false) => {
            bail!(Data, "the certificate is about groups, so {source} needs its {setting}")
        }
        (false, true) => {
            bail!(Data, "the certificate is about independent rows, so it takes no {setting}")
        }
        (true, true) => {}
    }
    // Groups are numbered as they first appear.
    if let Some(row) = (1..data.len()).find(|&row| data.group(row) < data.group(row - 1)) {
        bail!(
            Data,
            "{}: an earlier group goes on here, which would change what it had shown; keep each \
             group's rows together, and add the groups as they finish",
            data.place(row)
        );
    }
    let last = data.group(data.len().saturating_sub(1));
    Ok((0..data.len()).take_while(|&row| data.group(row) != last).count())
}

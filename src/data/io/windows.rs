//! Cuts a table of samples into windows that never cross a recording.
//!
//! The columns that name recordings and groups are read as inputs, and taken out here.

use super::options::{Options, ReadingFor};
use super::rows::Rows;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::conventions::Conventions;
use crate::data::layout::{SourceColumn, name_key};
use crate::data::values::Cells;
use crate::data::windowing::{SampleColumn, Windowing};
use crate::data::{Dataset, Layout, quoted};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::signal::LONGEST;
use std::boxed::Box;
use std::vec::Vec;

/// The most values in all windows together: 2 GiB of them.
const MOST_VALUES: usize = 1 << 29;

/// Cuts the samples of one file, which may come in pieces.
pub(super) struct WindowCutter {
    options: Options,
    purpose: ReadingFor,
    /// In training, the first samples settle it.
    windowing: Option<Windowing>,
    /// What names the latest sample's recording, and its samples from the next window's start on.
    recording: Vec<Key>,
    pending: Vec<f32>,
    /// How many samples lie before the next window's start.
    skip: usize,
    has_cut: bool,
}

/// The rows that `open` gives, or their windows if the options or their model ask for those.
pub(super) fn stream<'a>(
    options: &Options,
    open: impl FnOnce(&Options) -> Result<Box<dyn Rows + 'a>>,
) -> Result<Box<dyn Rows + 'a>> {
    Ok(match WindowCutter::new(options, ReadingFor::Stream)? {
        Some((cutter, inner)) => Box::new(WindowRows { samples: open(&inner)?, cutter }),
        None => open(options)?,
    })
}

struct WindowRows<'a> {
    samples: Box<dyn Rows + 'a>,
    cutter: WindowCutter,
}

impl Rows for WindowRows<'_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let hop = self.cutter.windowing.as_ref().map_or(LONGEST, |own| own.hop.min(own.window));
        loop {
            let samples = self.samples.take(count.saturating_mul(hop))?;
            let windows = self.cutter.windows(&samples, samples.is_empty())?;
            if samples.is_empty() || !windows.is_empty() {
                return Ok(windows);
            }
        }
    }
}

fn check_settings(options: &Options) -> Result<()> {
    let [window, hop, recording, group] = ["window", "hop", "recording", "group"].map(Setting);
    let Some(samples) = options.window else {
        bail!(Settings, "{hop} and {recording} need a {window}");
    };
    let has_groups = options.hints.group.is_some() || options.given.groups.is_some();
    if !(2..=LONGEST).contains(&samples) || !(1..=LONGEST).contains(&options.hop.unwrap_or(1)) {
        bail!(Settings, "{window} is from 2 to {LONGEST} samples, and {hop} from 1 to {LONGEST}");
    } else if options.recording.is_none() && !has_groups {
        bail!(
            Settings,
            "windows of one recording are not independent, so a certificate counts recordings or \
             groups; name their column with {recording} or {group}. One long recording cannot \
             be certified: it takes separate sessions, and for a bound of 5 % at least 59 held out"
        );
    }
    Ok(())
}

/// Whether a name, or a position from 1, means this column.
fn is_named(column: &SampleColumn, name: &str) -> bool {
    name_key(&column.name) == name_key(name) || name.trim().parse() == Ok(column.position + 1)
}

fn changes(samples: &Dataset, row: usize, input: usize) -> bool {
    samples.field(row - 1, input) != samples.field(row, input)
}

fn starts_recording(samples: &Dataset, own: &Windowing, row: usize) -> bool {
    (0..own.columns.len()).any(|at| own.columns[at].is_boundary && changes(samples, row, at))
}

/// A channel that changes only between recordings is likely to name a person or a machine.
fn unchanging_channel(samples: &Dataset, own: &Windowing) -> Option<Warning> {
    let channel = own.channels().find(|&input| {
        let mut changing =
            (1..samples.len()).filter(|&row| changes(samples, row, input)).peekable();
        changing.peek().is_some() && changing.all(|row| starts_recording(samples, own, row))
    })?;
    Some(warning!(
        SharedId,
        "{} changes only between recordings, yet is read as a channel; if it names a person or a \
         machine, give it as {}, or else drop it with {}",
        samples.layout().describe(channel),
        Setting("group"),
        Setting("ignore")
    ))
}

/// The columns of the table that a model's windows were cut from.
fn samples_layout(layout: &Layout, windowing: &Windowing) -> Layout {
    let source = |own: &SampleColumn| SourceColumn {
        name: own.name.clone(),
        position: own.position,
        optional: own.is_boundary,
    };
    Layout {
        inputs: windowing.columns.len(),
        image: None,
        sources: windowing.columns.iter().map(source).collect(),
        target: SourceColumn { position: windowing.target_position, ..layout.target.clone() },
        file_columns: windowing.file_columns,
        conventions: Conventions { windows: None, ..layout.conventions.clone() },
    }
}

impl WindowCutter {
    /// If the options or their model ask for windows: their cutter, and how to read the samples.
    pub(super) fn new(options: &Options, purpose: ReadingFor) -> Result<Option<(Self, Options)>> {
        let Options { window, hop, recording, layout, .. } = options;
        let is_asked = window.is_some() || hop.is_some() || recording.is_some();
        let windowing = layout.as_ref().and_then(|layout| layout.conventions.windows.clone());
        if !is_asked && windowing.is_none() {
            return Ok(None);
        }
        let mut inner = options.clone();
        match layout.as_ref().zip(windowing.as_ref()) {
            _ if is_asked && layout.is_some() => bail!(
                Settings,
                "a model reads rows as its training did, so it takes no {}",
                Setting("window")
            ),
            Some((layout, stored)) => {
                inner.layout = Some(samples_layout(layout, stored));
                let unit = stored.unit.map(|at| &stored.columns[at]);
                inner.hints.group.take_if(|name| unit.is_some_and(|own| is_named(own, name)));
            }
            None => {
                check_settings(options)?;
                inner.hints.group = None;
            }
        }
        let (options, recording, pending) = (options.clone(), Vec::new(), Vec::new());
        let cutter =
            Self { options, purpose, windowing, recording, pending, skip: 0, has_cut: false };
        Ok(Some((cutter, inner)))
    }

    /// The windows that end among the next `samples`.
    pub(super) fn windows(&mut self, samples: &Dataset, are_last: bool) -> Result<Dataset> {
        let is_for_training = self.windowing.is_none();
        let windowing = self.windowing.take().map_or_else(|| self.settle(samples), Ok)?;
        let (mut windows, window) = (self.cut(samples, &windowing)?, windowing.window);
        if is_for_training {
            windows.origin.warnings.extend(unchanging_channel(samples, &windowing));
        }
        self.has_cut |= !windows.is_empty();
        self.windowing = Some(windowing);
        if are_last && !self.has_cut {
            bail!(Data, "{}: no recording has the {window} samples of a window", samples.source());
        }
        Ok(windows)
    }

    /// Gives the columns of a table for training their roles.
    fn settle(&self, samples: &Dataset) -> Result<Windowing> {
        let (layout, Options { window, hop, recording, .. }) = (samples.layout(), &self.options);
        if layout.image.is_some() {
            bail!(
                Settings,
                "{} is for a table of samples; for an array of windows, set {} to signal",
                Setting("window"),
                Setting("features")
            );
        }
        let column = |input| {
            let SourceColumn { name, position, .. } = layout.source(input).into_owned();
            SampleColumn { name, position, is_boundary: false }
        };
        let (mut columns, mut unit): (Vec<_>, _) = ((0..layout.inputs).map(column).collect(), None);
        for name in recording.iter().chain(&self.options.hints.group) {
            let Some(found) = columns.iter().position(|column| is_named(column, name)) else {
                bail!(
                    Data,
                    "{}: apart from the target and those left out, no column is named {}",
                    samples.source(),
                    quoted(name)
                );
            };
            (columns[found].is_boundary, unit) = (true, Some(found));
        }
        let (window, target_position) = (window.unwrap_or(LONGEST), layout.target.position);
        let own = Windowing {
            window,
            hop: hop.unwrap_or(window / 2),
            columns,
            unit,
            target_position,
            file_columns: layout.file_columns,
        };
        let is_clock = |&input: &usize| {
            let rises = |row: usize| {
                samples.field(row - 1, input).number() < samples.field(row, input).number()
            };
            samples.len() > window
                && (1..samples.len()).all(|row| rises(row) || starts_recording(samples, &own, row))
        };
        if own.channels().next().is_none() {
            bail!(Data, "{}: there is no column of samples", samples.source());
        } else if let Some(clock) = own.channels().find(is_clock) {
            bail!(
                Data,
                "{}: {} only ever rises, as a clock does; drop it with {}",
                samples.source(),
                layout.describe(clock),
                Setting("ignore")
            );
        }
        Ok(own)
    }

    /// The windows that end among these samples. Each has its last sample's target and place.
    fn cut(&mut self, samples: &Dataset, own: &Windowing) -> Result<Dataset> {
        let (channels, mut values, mut ends): (Vec<_>, Vec<f32>, _) =
            (own.channels().collect(), Vec::new(), Vec::new());
        let (len, mut recordings, mut used) = (own.window * channels.len(), 0, 0);
        let group_key =
            |row: usize| samples.group(row).map(|group| samples.origin.group_names[group as usize]);
        let mut is_new = false;
        for row in 0..samples.len() {
            let boundaries = (0..own.columns.len()).filter(|&at| own.columns[at].is_boundary);
            let names = boundaries.map(|at| Key::of(samples.field(row, at))).chain(group_key(row));
            if !names.clone().eq(self.recording.iter().copied()) {
                (self.recording, self.skip, is_new) = (names.collect(), 0, true);
                self.pending.clear();
                recordings += 1;
            }
            if self.skip > 0 {
                self.skip -= 1;
                continue;
            }
            for &channel in &channels {
                self.pending.push(sample(samples, row, channel)?);
            }
            if self.pending.len() == len {
                if values.len() + len > MOST_VALUES {
                    bail!(
                        Data,
                        "{}: the windows would have over {MOST_VALUES} values, the limit; raise {}",
                        samples.source(),
                        Setting("hop")
                    );
                }
                values.extend(&self.pending);
                ends.push(row);
                self.pending.drain(..own.hop.min(own.window) * channels.len());
                self.skip = own.hop.saturating_sub(own.window);
                used += usize::from(core::mem::take(&mut is_new));
            }
        }
        let mut windows = samples.select(&ends)?;
        let Layout { target, conventions, .. } = samples.layout();
        windows.layout = Layout::image([own.window, channels.len(), 1])?;
        windows.layout.target.name.clone_from(&target.name);
        windows.layout.conventions =
            Conventions { windows: Some(own.clone()), ..conventions.clone() };
        windows.values = Cells::Numbers(values);
        if self.purpose == ReadingFor::Stream || windows.is_empty() {
            return Ok(windows);
        } else if used < recordings {
            let short = recordings - used;
            windows.origin.warnings.push(warning!(
                SkippedRows,
                "{short} of the {recordings} recordings are shorter than a window, and are left out"
            ));
        }
        let unit =
            |&row: &usize| own.unit.map_or(Key::MISSING, |at| Key::of(samples.field(row, at)));
        self.grouped(windows, ends.iter().map(unit).collect())
    }

    /// Windows always come in groups, so that nothing can count them as independent rows.
    fn grouped(&self, windows: Dataset, units: Vec<Key>) -> Result<Dataset> {
        if windows.has_groups() {
            return Ok(windows);
        } else if units.iter().any(|&unit| unit != Key::MISSING) {
            return windows.with_group_keys(units);
        }
        if let Some(name) =
            self.options.hints.group.as_ref().filter(|_| !self.options.has_optional_groups)
        {
            bail!(Data, "{}: no column {} names the groups", windows.source(), quoted(name));
        }
        // A file without the column is one recording.
        let whole = std::vec![Key::of_text(windows.source()); units.len()];
        windows.with_group_keys(whole)
    }
}

fn sample(samples: &Dataset, row: usize, channel: usize) -> Result<f32> {
    match samples.field(row, channel) {
        Field::Number(number) if (number as f32).is_finite() => Ok(number as f32),
        Field::Missing => bail!(
            Data,
            "{}: a sample is missing; fill it in, or start a new recording after it",
            samples.cell_place(row, channel)
        ),
        _ => bail!(
            Data,
            "{}: a sample must be a number; drop any other column with {}",
            samples.cell_place(row, channel),
            Setting("ignore")
        ),
    }
}

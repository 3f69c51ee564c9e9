//! What a model records of its certified rows' columns, and whether later rows differ from that.
//!
//! Other rows fix a few events for each column, such as "at most 3.2" or "missing". The record is
//! the share of the certified rows in each. A column has drifted when, for one event, the confidence
//! limits of that share and of the later rows' do not meet.

use crate::base::bytes::{ByteReader, ByteWriter, well_formed};
use crate::base::error::{ModelError, Result};
use crate::data::{BoundRows, Selection, quoted, spelling};
use crate::math::{bound, real};
use crate::runtime::format::{ModelView, tag};
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Field, Reading};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

/// Numbers are cut at these quantiles.
const QUANTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
/// So many of the commonest categories have an event of their own.
const MOST_CATEGORIES: usize = 12;
/// So many rows fix the events.
const MOST_FIXING: usize = 500;
/// The shares come from about so many values, and at most so many units.
const MOST_VALUES: usize = 1 << 22;
const MOST_UNITS: usize = 10_000;
/// Rows that are no table, such as images, have these two columns.
const SUMMARIES: [&str; 2] = ["the mean of a row", "the deviation within a row"];

/// A column whose values are no longer distributed as the certified rows' were.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// Its name, or else its position from 1. Images have a row's mean and deviation for columns.
    pub column: String,
    /// What changed the most, such as `at most 3.2` or `missing`.
    pub event: String,
    /// The share of the certified rows of which that was true.
    pub before: f64,
    /// The share of the new rows.
    pub now: f64,
}

pub(crate) struct ColumnShares {
    units: u64,
    /// Each with the share of each of its events.
    columns: Vec<(Events, Vec<f64>)>,
}

/// "Missing", then "at most" each edge or "is" each category, and then "anything else".
struct Events {
    column: usize,
    edges: Vec<f64>,
    categories: Vec<(Key, String)>,
}

impl ColumnShares {
    pub(super) fn measure(model: &ModelView, rows: &BoundRows) -> Self {
        let lacking = MOST_FIXING.min(rows.units() / 5).saturating_sub(rows.set_aside(0).0.units());
        let (fixing, rest) = rows.set_aside(lacking);
        let fixing = fixing.selection().slice(0..fixing.len().min(MOST_FIXING));
        let values_per_unit = model.inputs() * rest.len().div_ceil(rest.units().max(1)).max(1);
        let counted =
            rest.first(rest.units().min((MOST_VALUES / values_per_unit).clamp(100, MOST_UNITS)));
        let measure = |column| {
            let events = Events::fit(column, &values(model, fixing, column));
            let shares = events.shares(model, counted.selection());
            (events, shares)
        };
        Self {
            units: counted.units() as u64,
            columns: watched(model).into_iter().map(measure).collect(),
        }
    }

    /// Whatever the number of times that it is asked as `rows` grow, it names a column that has not
    /// drifted with a chance of at most `alpha`.
    pub(crate) fn drift(
        &self,
        model: &ModelView,
        rows: Selection,
        alpha: f64,
    ) -> Result<Vec<Drift>> {
        let (units, mut found) = (rows.unit_spans().count() as u64, Vec::new());
        if units == 0 || self.units == 0 {
            return Ok(found);
        }
        // Each event has two limits on each of two shares. Dividing by n + 1 makes Chernoff's limit
        // hold for all n at once.
        let level =
            alpha / (4 * self.columns.iter().map(|(_, shares)| shares.len()).sum::<usize>()) as f64;
        let limits = |share, units, level| -> Result<_> {
            Ok([bound::mean_lower(share, units, level)?, bound::mean_upper(share, units, level)?])
        };
        for ((events, before), name) in self.columns.iter().zip(self.names(model)) {
            let mut widest = (0.0, None);
            for (event, (&before, now)) in before.iter().zip(events.shares(model, rows)).enumerate()
            {
                let old = limits(before, self.units, level)?;
                let new = limits(now, units, level / (units + 1) as f64)?;
                let gap = (new[0] - old[1]).max(old[0] - new[1]);
                if gap > widest.0 {
                    widest = (
                        gap,
                        Some(Drift {
                            column: name.clone(),
                            event: events.name(event),
                            before,
                            now,
                        }),
                    );
                }
            }
            found.extend(widest.1);
        }
        Ok(found)
    }

    fn names(&self, model: &ModelView) -> impl Iterator<Item = String> {
        let columns: Vec<_> = model.columns().collect();
        self.columns.iter().map(move |(events, _)| match columns.get(events.column) {
            Some(column) if column.name().is_empty() => format!("column {}", column.position() + 1),
            Some(column) => column.name().into(),
            None => SUMMARIES[events.column].into(),
        })
    }

    /// The model's record, if it has one.
    pub(crate) fn of(model: &ModelView) -> Result<Option<Self>> {
        let read = |bytes| Self::read(&mut ByteReader::new(bytes), &watched(model));
        Ok(model.section(tag::COLUMN_SHARES).map(read).transpose()?)
    }

    fn read(reader: &mut ByteReader, watched: &[usize]) -> Result<Self, ModelError> {
        let units = reader.u64()?;
        let column = |&column: &usize| {
            let edges = (0..reader.u8()?).map(|_| reader.f64()).collect::<Result<_, _>>()?;
            let count = reader.u8()?;
            let category = |_| Ok((Key(reader.u64()?), reader.text()?.into()));
            let categories = (0..count).map(category).collect::<Result<_, ModelError>>()?;
            let events = Events { column, edges, categories };
            let shares = (0..events.len()).map(|_| reader.f64()).collect::<Result<Vec<_>, _>>()?;
            well_formed(shares.iter().all(|share| (0.0..=1.0).contains(share)))?;
            Ok((events, shares))
        };
        Ok(Self { units, columns: watched.iter().map(column).collect::<Result<_, ModelError>>()? })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut writer = ByteWriter::default();
        writer.u64(self.units);
        for (Events { edges, categories, .. }, shares) in &self.columns {
            edges.iter().fold(writer.u8(edges.len() as u8), |writer, &edge| writer.f64(edge));
            writer.u8(categories.len() as u8);
            categories.iter().fold(&mut writer, |writer, (key, name)| writer.u64(key.0).text(name));
            shares.iter().fold(&mut writer, |writer, &share| writer.f64(share));
        }
        writer.finish()
    }
}

/// The columns that the model reads, but for dates and times, which move on by nature.
fn watched(model: &ModelView) -> Vec<usize> {
    if model.preprocess.table().is_none() {
        return (0..SUMMARIES.len()).collect();
    }
    let is_watched = |reading: Reading| {
        !reading.is_skipped() && !matches!(reading, Reading::Date | Reading::Time)
    };
    model
        .columns()
        .enumerate()
        .filter(|(_, own)| is_watched(own.reading()))
        .map(|(at, _)| at)
        .collect()
}

fn values<'d>(model: &ModelView, rows: Selection<'d>, column: usize) -> Vec<Field<'d>> {
    if model.preprocess.table().is_some() {
        return rows.column(column).collect();
    }
    let summary = |row| {
        let sums = match rows.bytes(row) {
            // Whole numbers add up in any order, and so many at a time.
            Some(bytes) => [1, 2].map(|power| {
                bytes.iter().map(|&x| u64::from(u16::from(x).pow(power))).sum::<u64>() as f64
            }),
            None => {
                let numbers = rows.slice(row..row + 1).fields().filter_map(Field::number);
                numbers.fold([0.0; 2], |[sum, squares], x| [sum + x, squares + x * x])
            }
        };
        let [mean, square] = sums.map(|sum| sum / model.inputs() as f64);
        Field::Number([mean, real::sqrt((square - mean * mean).max(0.0))][column])
    };
    (0..rows.len()).map(summary).collect()
}

impl Events {
    fn fit(column: usize, values: &[Field]) -> Self {
        let (mut edges, mut categories) = (Vec::new(), Vec::new());
        let mut counts = BTreeMap::new();
        for &value in values.iter().filter(|&&value| value != Field::Missing) {
            counts.entry(Key::of(value)).or_insert((0, value)).0 += 1;
        }
        let has_text = counts.values().any(|(_, value)| value.number().is_none());
        if has_text || counts.len() <= 2 {
            let mut counts: Vec<_> = counts.into_iter().collect();
            counts.sort_by_key(|&(_, (count, _))| core::cmp::Reverse(count));
            let named = counts.into_iter().map(|(key, (_, value))| (key, spelling(value)));
            categories.extend(named.take(MOST_CATEGORIES));
        } else {
            let mut numbers: Vec<f64> = values.iter().filter_map(|value| value.number()).collect();
            numbers.sort_unstable_by(f64::total_cmp);
            edges.extend(QUANTILES.map(|share| numbers[(share * numbers.len() as f64) as usize]));
            edges.dedup();
        }
        Self { column, edges, categories }
    }

    fn len(&self) -> usize {
        self.edges.len() + self.categories.len() + 2
    }

    /// Each event's mean, over the units, of its share within a unit.
    fn shares(&self, model: &ModelView, rows: Selection) -> Vec<f64> {
        let (values, mut sums, mut units) =
            (values(model, rows, self.column), vec![0.0; self.len()], 0.0);
        for unit in rows.unit_spans() {
            let weight = 1.0 / unit.len() as f64;
            values[unit].iter().for_each(|&value| sums[self.first_event(value)] += weight);
            units += 1.0;
        }
        // What is at most one edge is at most the next.
        (2..=self.edges.len()).for_each(|event| sums[event] += sums[event - 1]);
        sums.into_iter().map(|sum| (sum / f64::max(units, 1.0)).min(1.0)).collect()
    }

    fn first_event(&self, value: Field) -> usize {
        let position = match value {
            Field::Missing => return 0,
            Field::Number(number) if self.categories.is_empty() => {
                self.edges.iter().position(|&edge| number <= edge)
            }
            _ => {
                let key = Key::of(value);
                self.categories.iter().position(|&(own, _)| own == key)
            }
        };
        position.map_or(self.len() - 1, |position| position + 1)
    }

    fn name(&self, event: usize) -> String {
        let Some(position) = event.checked_sub(1) else { return "missing".into() };
        match (self.edges.get(position), self.categories.get(position), self.edges.last()) {
            (Some(&edge), ..) => format!("at most {}", edge as f32),
            (_, Some((_, name)), _) => quoted(name),
            (.., Some(&last)) => format!("above {}", last as f32),
            _ => "a rare or new value".into(),
        }
    }
}

//! Rows that are equal because they were copied, told from rows that are equal by chance.

use super::Screening;
use crate::base::error::{Result, bail};
use crate::base::message::{Setting, message};
use crate::base::named::named;
use crate::base::warning::warning;
use crate::data::Dataset;
use crate::data::fingerprint::mix;
use crate::data::survey::{RowDigest, multiplicities, spaced, used_columns};
use crate::math::real::sqrt;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::vec;
use alloc::vec::Vec;

named! {
    /// What to do if rows repeat far more often than chance explains, as after oversampling. Where
    /// chance does explain them, as in a coarse table, every row is kept whatever this says.
    #[derive(Default)]
    pub enum Copies {
        /// Give no certificate, or only warn if the copies are under a twentieth of each class.
        #[default]
        Refuse = (0, "refuse"),
        /// Keep the first of equal rows. The certificate is about rows as they were before copying.
        Drop = (1, "drop"),
        /// Count them all, with a warning. The certificate holds only if they arose independently.
        Keep = (2, "keep"),
    }
}

/// Chance explains up to `FEW_ORIGINALS` repeated rows, plus `CHANCE_MARGIN` times the expected number.
const FEW_ORIGINALS: f64 = 4.0;
const CHANCE_MARGIN: f64 = 4.0;
/// Fewer distinct rows than this may be all that a coarse table can hold, unless a twin is as
/// unlikely as the next constant says.
const FEW_DISTINCT: usize = 30;
const UNLIKELY_TWIN: f64 = 1e-4;
/// Copies of up to this share of each class get a warning, and no refusal. Even a model that learns
/// them by heart lowers its measured error by no more than about that share of it.
const TOLERATED_SHARE: f64 = 0.05;
/// The columns are cut in halves in so many ways.
const CUTS: usize = 4;
/// The chance of a twin is estimated from so many columns. Fewer only make it larger.
const MOST_WEIGHED_COLUMNS: usize = 64;

/// The first of some equal rows.
#[derive(Clone, Copy)]
struct Original {
    row: usize,
    /// How many other units have the same row.
    copies: usize,
}

/// A class's distinct rows, and among them those that resemble no other.
#[derive(Clone, Copy, Default)]
struct ClassCopies {
    distinct: usize,
    copied: usize,
    copies: usize,
    expected: f64,
}

impl ClassCopies {
    fn is_beyond_chance(&self, all_distinct: usize) -> bool {
        let copied = self.copied as f64;
        let is_unlikely = self.expected < UNLIKELY_TWIN * copied;
        let are_many = copied > FEW_ORIGINALS + CHANCE_MARGIN * self.expected;
        let is_whole_class = self.copied > 1 && self.copied == self.distinct;
        matter(self.copies, self.distinct)
            && (are_many && all_distinct >= FEW_DISTINCT
                || (are_many || is_whole_class) && is_unlikely)
    }

    /// A few rows that fill much of the file may be honest, such as a row of zeros.
    fn is_doubtful(&self, rows: usize) -> bool {
        let is_unexplained = self.copied as f64 > CHANCE_MARGIN * self.expected;
        self.copies > (rows / 4).max(20) && (is_unexplained || self.copies + 1 == rows)
    }
}

impl Copies {
    /// Compares rows by their targets and the columns that a model reads.
    pub(crate) fn screen(
        self,
        data: &Dataset,
        preprocess: &Preprocess,
        outcome: &Outcome,
    ) -> Result<Screening> {
        let (columns, rows) = (used_columns(data, preprocess), data.len());
        let originals = originals(data, &columns);
        let classes = unexplained(data, &columns, outcome, &originals);
        let copies: usize = originals.iter().map(|original| original.copies).sum();
        let setting = Setting("copies");
        let found = message!(
            "{copies} of {rows} rows are exact copies of others in all that the model sees"
        );
        let copied: Vec<_> =
            classes.iter().filter(|it| it.is_beyond_chance(originals.len())).collect();
        let are_few =
            copied.iter().all(|it| it.copies as f64 <= TOLERATED_SHARE * it.distinct as f64);
        let mut screening = Screening::default();
        screening.warnings.push(match self {
            _ if copied.is_empty() && !classes.iter().any(|it| it.is_doubtful(rows)) => {
                return Ok(screening);
            }
            Self::Drop => {
                screening.copies_dropped_by = Some(columns);
                warning!(
                    CopiedRows,
                    "{found}, and were left out, so the certificate is about rows as they were \
                     before any was copied"
                )
            }
            Self::Refuse if !are_few => bail!(
                Data,
                "{}: {found}, which chance does not explain, so a certificate would be false (the \
                 first with a copy is {}). Count each row once with {setting} drop; or if they did \
                 arise independently, use {setting} keep",
                data.source(),
                data.place(originals.iter().find(|it| it.copies > 0).map_or(0, |it| it.row)),
            ),
            Self::Refuse | Self::Keep => warning!(
                CopiedRows,
                "{found}; unless they arose independently, the {}; {setting} drop counts each once",
                match are_few && !copied.is_empty() {
                    true => "bound may be too low by up to a twentieth of itself",
                    false => "certificate is false",
                }
            ),
        });
        Ok(screening)
    }
}

impl Dataset {
    /// Without the rows that equal an earlier unit's in their targets and in these columns.
    pub(super) fn without_copies(&self, columns: &[usize]) -> Result<Self> {
        let (entries, mut kept) = (entries(self, columns), Vec::new());
        for equal in entries.chunk_by(|a, b| a.digest == b.digest) {
            let first = equal.iter().take_while(|entry| entry.unit == equal[0].unit);
            kept.extend(first.map(|entry| entry.row as usize));
        }
        kept.sort_unstable();
        self.select(&kept)
    }
}

/// Fewer copies than this move a count of errors by less than sampling may.
fn matter(copies: usize, distinct: usize) -> bool {
    copies as f64 > 0.5 * sqrt(distinct as f64)
}

fn key(data: &Dataset, row: usize, column: usize) -> u64 {
    Key::of(data.field(row, column)).0
}

/// Sorted, so that equal rows stand together.
fn entries(data: &Dataset, columns: &[usize]) -> Vec<RowDigest<u64>> {
    let digest = |row: usize| {
        let target = mix(Key::of(data.target(row)).0);
        columns.iter().fold(target, |digest, &column| mix(digest ^ key(data, row, column)))
    };
    let digests: Vec<u64> = match columns.len() == data.inputs() {
        true => data.row_fingerprints().collect(),
        false => (0..data.len()).map(digest).collect(),
    };
    RowDigest::sorted(data, digests)
}

/// In the order of the file.
fn originals(data: &Dataset, columns: &[usize]) -> Vec<Original> {
    let original = |equal: &[RowDigest<u64>]| Original {
        row: equal[0].row as usize,
        copies: equal.chunk_by(|a, b| a.unit == b.unit).count() - 1,
    };
    let entries = entries(data, columns);
    let mut all: Vec<_> = entries.chunk_by(|a, b| a.digest == b.digest).map(original).collect();
    all.sort_unstable_by_key(|original| original.row);
    all
}

/// The copies of isolated rows, by class. It is empty if all copies are too few to matter.
fn unexplained(
    data: &Dataset,
    columns: &[usize],
    outcome: &Outcome,
    originals: &[Original],
) -> Vec<ClassCopies> {
    let last = outcome.classes();
    let class =
        |it: &Original| outcome.class_of(data.target(it.row)).map_or(last, |at| at.min(last));
    let mut classes = vec![ClassCopies::default(); last + 1];
    for original in originals {
        classes[class(original)].distinct += 1;
        classes[class(original)].copies += original.copies;
    }
    if !classes.iter().any(|it| it.copies as f64 > FEW_ORIGINALS && matter(it.copies, it.distinct))
    {
        return Vec::new();
    }
    classes.iter_mut().for_each(|class| class.copies = 0);
    let mut all = ClassCopies { distinct: originals.len(), ..Default::default() };
    let chances = chances_of_a_twin(data, columns, originals);
    let rows = originals.iter().zip(chances).zip(are_isolated(data, columns, originals));
    for ((original, chance), _) in rows.filter(|&(_, is_isolated)| is_isolated) {
        for counts in [&mut classes[class(original)], &mut all] {
            counts.copied += usize::from(original.copies > 0);
            counts.copies += original.copies;
            counts.expected += chance;
        }
    }
    classes.push(all);
    classes
}

/// Chance makes far more rows that are nearly equal than rows that are equal. So it cannot be
/// behind the twin of a row that, however the columns are cut in two, has a half all of its own.
fn are_isolated(data: &Dataset, columns: &[usize], originals: &[Original]) -> Vec<bool> {
    let digests = |original: &Original| {
        let mut halves = [[0_u64; 2]; CUTS];
        for (at, &column) in columns.iter().enumerate() {
            let value = mix(mix(key(data, original.row, column)) ^ at as u64);
            // Neighbouring columns always part, so that neither half is empty.
            let sides = mix(at as u64 / 2 + 1) ^ if at % 2 == 1 { u64::MAX } else { 0 };
            for (cut, halves) in halves.iter_mut().enumerate() {
                halves[(sides >> cut) as usize & 1] ^= value;
            }
        }
        halves
    };
    let all: Vec<_> = originals.iter().map(digests).collect();
    let mut are_isolated = vec![true; all.len()];
    for cut in 0..CUTS {
        let [left, right] = [0, 1].map(|side| occurrences(all.iter().map(|row| row[cut][side])));
        for (row, is_isolated) in are_isolated.iter_mut().enumerate() {
            *is_isolated &= left[row] == 1 || right[row] == 1;
        }
    }
    are_isolated
}

/// For each distinct row, the chance of a twin. The columns count as independent, but for how
/// often distinct rows are seen to agree in them: a column that follows from another adds nothing.
fn chances_of_a_twin(data: &Dataset, columns: &[usize], originals: &[Original]) -> Vec<f64> {
    let rows = originals.len() as f64;
    let keys = |column| originals.iter().map(move |it| key(data, it.row, column));
    let weighed = spaced(columns.len(), MOST_WEIGHED_COLUMNS).map(|at| columns[at]);
    let mut weighed: Vec<_> = weighed.map(|column| (column, occurrences(keys(column)))).collect();
    weighed.sort_by_cached_key(|(_, counts)| counts.iter().map(|&count| count as u64).sum::<u64>());
    let (mut twins, mut cells) = (vec![rows; originals.len()], vec![0; originals.len()]);
    for (column, counts) in weighed {
        cells.iter_mut().zip(keys(column)).for_each(|(cell, key)| *cell = mix(*cell ^ mix(key)));
        let others = occurrences(cells.iter().copied()).into_iter().map(|count| count as f64 - 1.0);
        let agreeing = others.sum::<f64>() / rows;
        for (twins, count) in twins.iter_mut().zip(counts) {
            *twins = (*twins * count as f64 / rows).max(agreeing.min(1.0));
        }
    }
    twins.into_iter().map(|twins| twins.min(1.0)).collect()
}

/// For each key, how often it occurs among them all.
fn occurrences(keys: impl Iterator<Item = u64>) -> Vec<usize> {
    let mut sorted: Vec<(u64, usize)> = keys.zip(0..).collect();
    sorted.sort_unstable();
    let (keys, mut counts): (Vec<_>, _) =
        (sorted.iter().map(|it| it.0).collect(), vec![0; sorted.len()]);
    let each = multiplicities(&keys).flat_map(|count| core::iter::repeat_n(count, count));
    sorted.iter().zip(each).for_each(|(&(_, at), count)| counts[at] = count);
    counts
}

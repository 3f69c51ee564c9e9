//! Turns a text's records into rows on several threads, with the result of doing so in order.
//!
//! Only the calling thread reads, so it alone decides where a record ends. While the others parse
//! one round of batches, it adds the round before to the table and cuts the round after.

use super::collector::Collector;
use super::lines::Lines;
use super::plan::ColumnPlan;
use super::record::{Delimiter, Record};
use crate::base::error::{Error, Result};
use crate::math::compute::Compute;
use std::borrow::ToOwned;
use std::string::String;
use std::sync::Mutex;
use std::vec::Vec;

/// A batch and its rows fit in a core's own cache. A fuzzer's small files need small batches.
const BATCH_BYTES: usize = if cfg!(fuzzing) { 32 } else { 1 << 17 };
/// The same for any number of threads, so that the text is always read equally far ahead.
const ROUND_BATCHES: usize = 16;

/// Reads `count` rows, or as many as are left, and no record beyond them. `parse` adds at most one
/// row for each record.
pub(super) fn read<'p>(
    lines: &mut Lines<'_>,
    delimiter: Delimiter,
    plan: &'p ColumnPlan,
    count: usize,
    compute: &Compute,
    parse: impl Fn(&Record, &mut Collector<'p>) -> Result<()> + Sync,
) -> Result<Collector<'p>> {
    let (mut table, mut current, mut other) =
        (Collector::new(plan), Round::new(plan), Round::new(plan));
    loop {
        let (records, has_ended) = (current.records(), current.has_ended);
        let workers = compute.threads().min(current.used);
        let queue = Mutex::new(current.batches[..current.used].iter_mut());
        let next = || queue.lock().ok()?.next();
        let work = || std::iter::from_fn(next).for_each(|batch| batch.parse(delimiter, &parse));
        compute.share(workers, work, || {
            for batch in &mut other.batches[..std::mem::take(&mut other.used)] {
                table.append(&mut batch.rows, &lines.source)?;
                batch.fault.take().map_or(Ok(()), Err)?;
            }
            other.has_ended = has_ended;
            other.cut(lines, delimiter, count - table.len() - records);
            Ok::<(), Error>(())
        })?;
        if current.used + other.used == 0 {
            return Ok(table);
        }
        std::mem::swap(&mut current, &mut other);
    }
}

/// Batches in the order of the text. Each round uses the memory of an earlier one.
struct Round<'p> {
    batches: Vec<Batch<'p>>,
    used: usize,
    /// Whether the text's end or a fault has been met.
    has_ended: bool,
}

impl<'p> Round<'p> {
    fn new(plan: &'p ColumnPlan) -> Self {
        let batch = |_| Batch {
            text: String::new(),
            ends: Vec::new(),
            rows: Collector::new(plan),
            fault: None,
        };
        Self { batches: (0..ROUND_BATCHES).map(batch).collect(), used: 0, has_ended: false }
    }

    fn records(&self) -> usize {
        self.batches[..self.used].iter().map(|batch| batch.ends.len()).sum()
    }

    /// Takes up to `wanted` records.
    fn cut(&mut self, lines: &mut Lines<'_>, delimiter: Delimiter, mut wanted: usize) {
        let mut room = ROUND_BATCHES * BATCH_BYTES;
        while wanted > 0 && room >= BATCH_BYTES && !self.has_ended {
            let batch = &mut self.batches[self.used];
            let outcome = batch.cut(lines, delimiter, wanted);
            self.has_ended = !matches!(outcome, Ok(true));
            batch.fault = outcome.err();
            self.used += 1;
            wanted -= batch.ends.len();
            room = room.saturating_sub(batch.text.len().max(BATCH_BYTES));
        }
    }
}

struct Batch<'p> {
    /// The records, each followed by a line feed.
    text: String,
    /// Where each record ends in `text`, and the number of its first line.
    ends: Vec<(usize, u64)>,
    rows: Collector<'p>,
    /// What went wrong after `rows`.
    fault: Option<Error>,
}

impl<'p> Batch<'p> {
    /// Takes up to `wanted` records; false at the end of the text.
    fn cut(&mut self, lines: &mut Lines<'_>, delimiter: Delimiter, wanted: usize) -> Result<bool> {
        self.ends.clear();
        self.text.clear();
        self.text.shrink_to(2 * BATCH_BYTES);
        let mut record = Record::default();
        while self.text.len() < BATCH_BYTES && self.ends.len() < wanted {
            if !lines.record_text(delimiter, &mut record)? {
                return Ok(false);
            }
            self.text.push_str(&record.text);
            self.ends.push((self.text.len(), record.line));
            self.text.push('\n');
        }
        Ok(true)
    }

    fn parse(
        &mut self,
        delimiter: Delimiter,
        parse: impl Fn(&Record, &mut Collector<'p>) -> Result<()>,
    ) {
        let (mut record, mut start) = (Record::default(), 0);
        let outcome = self.ends.iter().try_for_each(|&(end, line)| {
            self.text[start..end].clone_into(&mut record.text);
            (record.line, start) = (line, end + 1);
            record.split(delimiter, |_| Ok(false))?;
            parse(&record, &mut self.rows)
        });
        self.fault = outcome.err().or(self.fault.take());
    }
}

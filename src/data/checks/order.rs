//! What the order of a table's rows gives away. A file that is merely sorted does no harm.

use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::Dataset;
use crate::data::survey::spaced;
use crate::math::bound;
use crate::runtime::preprocess::date::{Moment, Order};
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Field, Outcome, Preprocess, Reading};
use alloc::vec;
use alloc::vec::Vec;

/// The chance of either warning on rows in random order.
const FALSE_WARNING: f64 = 1e-3;
const FEWEST_ROWS: usize = 20;
const FEWEST_VALUES: usize = 10;
/// So many of the first rows, and so many columns, show a time series as well as all do.
const MOST_ROWS: usize = 30_000;
const MOST_COLUMNS: usize = 256;
/// How often, at least, a time series' next value is nearer than a later one. By chance it is
/// half the time; this is an autocorrelation of about a half.
const NEARER_SHARE: f64 = 0.6;

/// Warnings about the columns that a model reads.
pub(crate) fn order(data: &Dataset, preprocess: &Preprocess, outcome: &Outcome) -> Vec<Warning> {
    if data.len() < FEWEST_ROWS {
        return Vec::new();
    }
    let columns = preprocess.columns().map(|column| column.reading()).enumerate();
    let columns: Vec<_> = columns
        .filter(|(_, it)| matches!(it, Reading::Number | Reading::Linear | Reading::Date))
        .collect();
    let class = |row| outcome.class_of(data.target(row)).filter(|_| outcome.classes() > 0);
    let classes: Vec<_> = (0..data.len()).map(class).collect();
    let series = (!data.has_groups()).then(|| time_series(data, &columns, &classes)).flatten();
    stamped(data, &columns, &classes).into_iter().chain(series).collect()
}

/// A column that only rises or only falls, beside targets that come in long runs.
fn stamped(
    data: &Dataset,
    columns: &[(usize, Reading)],
    classes: &[Option<usize>],
) -> Option<Warning> {
    let (is_sorted, has_runs) = if classes.iter().all(Option::is_none) {
        let targets: Vec<_> = (0..data.len()).filter_map(|row| data.target(row).number()).collect();
        (RisesAndFalls::of(&targets).is_monotone(), false)
    } else {
        runs(classes)
    };
    if !is_sorted && !has_runs {
        return None;
    }
    let gives_order_away = |&&(column, reading): &&(usize, Reading)| {
        let of = |order| values(data, column, order, data.len());
        let orders = [Order::DayFirst, Order::MonthFirst].into_iter();
        orders.take(if reading == Reading::Date { 2 } else { 1 }).map(of).any(|values| {
            // A file sorted by a telling measurement has runs too, and is honest.
            let is_stamp = reading == Reading::Date || is_evenly_spaced(&values);
            RisesAndFalls::of(&values).is_monotone() && (is_sorted || is_stamp)
        })
    };
    let (column, _) = columns.iter().find(gives_order_away)?;
    Some(warning!(
        SortedRows,
        "{} follows the order of the rows, and {}, so it tells the target here but may say nothing \
         of a new row, and the certificate is then false; if it is a time or a counter, leave it \
         out with {}",
        data.layout.describe(*column),
        if is_sorted {
            "the file is sorted by the target"
        } else {
            "the target comes in long runs"
        },
        Setting("ignore")
    ))
}

/// Whether each class stands together, and whether the class at least changes far too seldom.
fn runs(classes: &[Option<usize>]) -> (bool, bool) {
    let index = |class: &Option<usize>| class.map_or(0, |class| class + 1);
    let mut counts = vec![0.0; classes.iter().map(index).max().unwrap_or(0) + 1];
    classes.iter().for_each(|class| counts[index(class)] += 1.0);
    let rows = classes.len() as f64;
    let by_chance = 1.0 - counts.iter().map(|count| count * count / (rows * rows)).sum::<f64>();
    let changes = classes.windows(2).filter(|two| two[0] != two[1]).count();
    // Neighbouring changes share a row, so only every other one counts as independent.
    let most =
        bound::mean_upper(changes as f64 / (rows - 1.0), classes.len() as u64 / 2, FALSE_WARNING);
    let is_seldom = |share: f64| most.is_ok_and(|most| most < share * by_chance);
    let present = counts.iter().filter(|&&count| count > 0.0).count();
    (changes < present && is_seldom(1.0), is_seldom(0.5))
}

/// Columns whose next value is nearer than a later one, among rows of one class.
///
/// Sorting by the target or by a measurement also makes neighbours alike, but hardly more so than
/// rows a few places apart.
fn time_series(
    data: &Dataset,
    columns: &[(usize, Reading)],
    classes: &[Option<usize>],
) -> Option<Warning> {
    let rows = data.len().min(MOST_ROWS);
    // Triples start at multiples of 3, so no two share a row.
    let lag = 3 * (rows / 300).clamp(1, 10) + 2;
    let level = FALSE_WARNING / columns.len().min(MOST_COLUMNS) as f64;
    let drifts = |&column: &usize| {
        let (mut nearer, mut compared) = (0, 0);
        for first in (0..rows - lag).step_by(3) {
            let triple = [first, first + 1, first + lag];
            let numbers = triple.map(|row| data.field(row, column).number());
            if let [Some(own), Some(next), Some(later)] = numbers
                && triple.iter().all(|&row| classes[row] == classes[first])
            {
                let [next, later] = [next, later].map(|other| (other - own).abs());
                nearer += u64::from(next < later);
                compared += u64::from(next != later);
            }
        }
        nearer as f64 > NEARER_SHARE * compared as f64
            && bound::binomial_lower(nearer, compared, level).is_ok_and(|it| it > NEARER_SHARE)
            && is_measurement(&values(data, column, Order::DayFirst, rows))
    };
    let tested = spaced(columns.len(), MOST_COLUMNS).map(|at| columns[at].0);
    let drifting: Vec<_> = tested.filter(drifts).collect();
    let others = match drifting.len().checked_sub(1)? {
        0 => "".into(),
        more => alloc::format!(" and {more} more"),
    };
    Some(warning!(
        TimeSeries,
        "neighbouring rows are alike in {}{others}, as in a time series or in runs from one source; \
         such rows are not independent, and the certificate may be false for later ones. Name a \
         column of days, sessions or sources with {}; if the rows are samples of a signal, see {}",
        data.layout.describe(drifting[0]),
        Setting("group"),
        Setting("window")
    ))
}

/// The numbers or the dates among a column's first rows.
fn values(data: &Dataset, column: usize, order: Order, rows: usize) -> Vec<f64> {
    let value = |row| match data.field(row, column) {
        Field::Text(text) => Moment::parse(text, order).map(Moment::days),
        field => field.number(),
    };
    (0..rows).filter_map(value).collect()
}

/// Whether a column has many values, and is no key that the file is sorted by, even within others.
fn is_measurement(values: &[f64]) -> bool {
    let mut keys: Vec<_> = values.iter().map(|&value| Key::of_number(value)).collect();
    keys.sort_unstable();
    keys.dedup();
    let RisesAndFalls { up, down } = RisesAndFalls::of(values);
    keys.len() >= FEWEST_VALUES && 4 * up.min(down) >= up + down
}

/// Whether most steps are the same and not 0, as a counter's or a clock's are.
fn is_evenly_spaced(values: &[f64]) -> bool {
    let is_even = |three: &&[f64]| {
        let (first, second) = (three[1] - three[0], three[2] - three[1]);
        (first - second).abs() < 1e-3 * first.abs()
    };
    2 * values.windows(3).filter(is_even).count() > values.len()
}

/// How often a column rises and falls from one row to the next.
struct RisesAndFalls {
    up: usize,
    down: usize,
}

impl RisesAndFalls {
    fn of(values: &[f64]) -> Self {
        let count =
            |is: fn(&f64, &f64) -> bool| values.windows(2).filter(|x| is(&x[0], &x[1])).count();
        Self { up: count(f64::lt), down: count(f64::gt) }
    }

    /// A few stamps may be out of place.
    fn is_monotone(&self) -> bool {
        let steps = self.up + self.down;
        steps >= FEWEST_VALUES && 100 * self.up.min(self.down) <= steps
    }
}

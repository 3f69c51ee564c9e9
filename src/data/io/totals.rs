//! Recognises the lines of totals that spreadsheets and reports put under a table.

/// How many lines may follow the first line of totals.
pub(super) const MOST_LINES: usize = 16;

const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totaal",
    "totale",
    "suma",
    "somme",
    "итого",
    "合计",
    "合計",
];

/// Rows that come with totals. Alone, these words are as likely to be categories.
const STATISTICS: [&str; 6] = ["average", "mean", "median", "min", "max", "count"];

const MARKS: [char; 5] = [',', ';', '|', '\t', '"'];

fn begins_with(line: &str, words: &[&str]) -> bool {
    let line = line.trim_start_matches(|letter| letter == ' ' || MARKS.contains(&letter));
    if !line.starts_with(char::is_alphabetic) {
        return false;
    }
    let cell = line.split(MARKS).next().unwrap_or_default();
    // With blanks between the cells, numbers follow the word.
    let end = cell.find(|letter: char| letter.is_ascii_digit() || letter == '-');
    let word = end.filter(|&end| cell[..end].ends_with(' ')).map_or(cell, |end| &cell[..end]);
    let word = word.trim_end_matches([' ', ':']);
    let lower = || word.chars().flat_map(char::to_lowercase);
    words.iter().any(|known| known.len() == word.len() && known.chars().eq(lower()))
}

/// Whether the first cell that is not empty is a word for a total.
pub(super) fn is_total(line: &str) -> bool {
    begins_with(line, &TOTALS)
}

/// Whether a line is empty, or one more summary.
pub(super) fn may_follow(line: &str) -> bool {
    line.chars().all(|letter| letter == ' ' || MARKS.contains(&letter))
        || begins_with(line, &STATISTICS)
}

//! Rows whose targets and groups come beside them, and rows to predict.

use super::shown;
use certinet::Field;
use certinet::data::io::Reader;

#[test]
fn given_values_stay_with_their_rows() {
    let reader = Reader::new().label_values(["a", "", "1.0"]).drop_unlabelled(true);
    let reader = reader.group_values(["p", "q", "p"]).subgroup_values(["n", "n", "s"]);
    let field = |row: usize, column: usize| Field::Number((10 * row + column) as f64);

    let data = reader.read_fields("X", &["", ""], 3, field).unwrap();
    assert_eq!(shown(&data), ["0|1>'a'", "20|21>1"]);
    assert_eq!((data.units(), data.subgroup(1)), (1, Some(1)));

    let error = reader.read_fields("X", &["", ""], 4, field).unwrap_err();
    assert_eq!(error.to_string(), "X has 4 rows, but the list has 3 labels");
}

#[test]
fn rows_to_predict_keep_a_last_one_that_looks_like_totals() {
    let field = |row: usize, _| Field::Number(if row < 6 { 1.5 } else { 9.0 });
    let read = |reader: Reader| reader.read_fields("X", &["a", "b", "c"], 7, field).unwrap();
    assert_eq!(read(Reader::new()).len(), 6);
    let all = read(Reader::new().every_row(true));
    assert_eq!((all.len(), all.inputs()), (7, 3));
}

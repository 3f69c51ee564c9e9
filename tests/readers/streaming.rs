//! Rows for prediction: matched to a model's columns, and none dropped or moved.

use crate::{assert_refused, read, shown};
use certinet::Error;
use certinet::data::Dataset;
use certinet::data::io::Reader;

fn stream(model: &Dataset, text: &str, rows: usize) -> Result<Vec<String>, Error> {
    let chunks =
        Reader::new().aligned_to(model.layout()).chunks_from("f", text.as_bytes(), rows)?;
    let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
    assert!(chunks.iter().rev().skip(1).all(|chunk| chunk.len() == rows));
    Ok(chunks.iter().flat_map(shown).collect())
}

#[test]
fn columns_are_found_by_name_or_by_position() {
    let model = Reader::new().target("y").read_from("m", &b"y,size,city\n0,1,Rome\n"[..]).unwrap();
    let texts = [
        "size,city\n2,Oslo\n",
        "CITY;extra;Y;Size\nOslo;;1;2\n",
        "Title\n,city,size\n0,Oslo,2\n",
        "1,2,Oslo\n",
        "2,Oslo\n",
    ];
    for text in texts {
        assert_eq!(stream(&model, text, 5).unwrap(), ["2|'Oslo'"], "{text}");
    }
    assert_eq!(stream(&model, "size,city\n", 5).unwrap(), [""; 0]);
    assert_refused(stream(&model, "size,town\n2,Oslo\n", 5), "f: the model needs \"city\"");
    assert_refused(stream(&model, "1,2,3,4\n", 5), "4 columns and no names");
}

#[test]
fn a_file_without_names_is_laid_out_like_the_training_file() {
    let model = Reader::new().target("1").ignore(["3"]).read_from("m", &b"0,1,9,2\n"[..]).unwrap();
    for text in ["0,5,9,6\n", "5,9,6\n", "5,6\n"] {
        assert_eq!(stream(&model, text, 5).unwrap(), ["5|6"], "{text}");
    }
    let test = Reader::new().aligned_to(model.layout()).read_from("t", &b"1,5,9,6\n"[..]).unwrap();
    assert_eq!(shown(&test), ["5|6>1"]);
}

#[test]
fn a_first_row_of_words_is_not_lost_as_a_header() {
    let model = read("red,x,good\nblue,z,bad\nred,z,good\n").unwrap();
    let rows = stream(&model, "red,x\nblue,z\nblue,z\n", 5).unwrap();
    assert_eq!(rows, ["'red'|'x'", "'blue'|'z'", "'blue'|'z'"]);
    // R names no column of row names, and this row's name is also a column's.
    let from_r = "size;y\nsize;2;a\n";
    assert_eq!(stream(&read(from_r).unwrap(), from_r, 5).unwrap(), ["2"]);
}

#[test]
fn rows_of_empty_cells_count_and_blank_lines_do_not() {
    let model = read("a,b,y\n1,u,0\n").unwrap();
    assert_eq!(
        stream(&model, "a,b\n,\n\n1,\nNA,?\n\n", 2).unwrap(),
        ["NaN|NaN", "1|NaN", "NaN|NaN"]
    );
    assert_eq!(stream(&model, ",\nNA,\n1,u\n", 2).unwrap(), ["NaN|NaN", "NaN|NaN", "1|'u'"]);
    let single = read("a,y\n1,0\n").unwrap();
    assert_eq!(stream(&single, "a\n1\n\n\"\"\n2\n", 2).unwrap(), ["1", "NaN", "NaN", "2"]);
    assert_eq!(stream(&single, "\n1\n", 2).unwrap(), ["NaN", "1"]);
}

#[test]
fn a_single_column_may_hold_spaces_and_decimal_commas() {
    let model = read("a,y\n1,0\n").unwrap();
    assert_eq!(stream(&model, "a\nNew York\nSan Jose\n", 9).unwrap(), ["'New York'", "'San Jose'"]);
    assert_eq!(stream(&model, "a\n1,5\n2,25\n", 9).unwrap(), ["1.5", "2.25"]);
}

#[test]
fn any_chunk_size_gives_every_row_in_order() {
    let model = read("a,b,y\n1,u,0\n").unwrap();
    let text: String = (0..2500).map(|row| format!("t{},{row}\r\n", row % 7)).collect();
    let expected: Vec<_> = (0..2500).map(|row| format!("{row}|'t{}'", row % 7)).collect();
    for rows in [1, 7, 1000, 2500, usize::MAX] {
        assert_eq!(stream(&model, &format!("b,a\r\n{text}"), rows).unwrap(), expected);
    }
}

#[test]
fn rows_keep_their_lines_and_an_error_ends_the_stream() {
    let text = "a,b\n1,\"two\nlines\"\n\n2,x\n3\n4,y\n";
    let mut chunks = Reader::new().chunks_from("f", text.as_bytes(), 1).unwrap();
    let places: Vec<_> = chunks.by_ref().take(2).map(|chunk| chunk.unwrap().place(0)).collect();
    assert_eq!(places, ["f, line 2", "f, line 5"]);
    assert_refused(chunks.next().unwrap(), "f, line 6");
    assert!(chunks.next().is_none());
}

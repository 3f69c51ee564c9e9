//! ARFF, LIBSVM and JSON. `.ci/formats.py` tries Parquet and workbooks, as the real tools write them.

use crate::{assert_refused, gzip, read, shown};
use certinet::Field;
use certinet::data::Dataset;
use certinet::data::io::Reader;

const CSV: &str =
    "size,city,day,y\n1.5,Bad Ems,2024-01-31,yes\n0,\"it's, here\",,no\n,Bad Ems,2024-02-01,no\n";

#[track_caller]
fn assert_is_the_table(text: impl AsRef<[u8]>) {
    let (expected, found) = (read(CSV).unwrap(), read(text).unwrap());
    assert_eq!(found.layout(), expected.layout());
    assert_eq!(found.fingerprint(), expected.fingerprint(), "{:?}", shown(&found));
}

fn streamed(model: &Dataset, text: &str) -> Vec<String> {
    let chunks = Reader::new().aligned_to(model.layout()).chunks_from("f", text.as_bytes(), 2);
    chunks.unwrap().flat_map(|chunk| shown(&chunk.unwrap())).collect()
}

const ARFF: &str = "% Sites: a, b\n@RELATION 'a b'\n\n@attribute size REAL\n\
    @attribute 'city' {'Bad Ems', \"it's, here\"}\n@attribute day date \"yyyy-MM-dd\"\n\
    @Attribute\ty{yes,no}\n@data\n";

#[test]
fn arff_rows_may_be_dense_or_sparse() {
    let dense = "1.5, 'Bad Ems', 2024-01-31, yes % first\n%\n0,'it\\'s, here',?,no\n?,Bad Ems,2024-02-01,no\n";
    let sparse = "{0 1.5, 2 2024-01-31}\n{1 \"it's, here\", 3 no}\n{0 ?,2 '2024-02-01',3 no}\n";
    assert_is_the_table(format!("{ARFF}{dense}"));
    assert_is_the_table(gzip(format!("{ARFF}{sparse}").as_bytes()));
    for (rows, cause) in [
        ("1,a,?\n", "f, line 9: 3 values where the file declares 4"),
        ("1,a,?,no, {2}\n", "has a weight"),
        ("1,'a,?,no\n", "never closed"),
        ("{4 1}\n", "no column's index"),
        ("{0 1\n", "lacks its }"),
    ] {
        assert_refused(read(format!("{ARFF}{rows}")), cause);
    }
    assert_refused(read("@relation r\n@attribute bag relational\n@data\n"), "tables of its own");
}

#[test]
fn libsvm_rows_are_spread_over_their_indices() {
    let data = read("# note\n+1 1:0.5 3:2 # first\n\n-1 2:-1e-1\n+1\n").unwrap();
    assert_eq!(shown(&data), ["0.5|0|2>1", "0|-0.1|0>-1", "0|0|0>1"]);
    // Rows to predict may lack the label, an index that the model has, or have one more.
    assert_eq!(streamed(&data, "0 1:7 4:9\n2:3\n"), ["7|0|0", "0|3|0"]);
    assert_eq!(shown(&read("1 0:4 2:5\n0 1:6\n").unwrap()), ["4|0|5>1", "0|6|0>0"]);
    assert_eq!(streamed(&read("1,2,3,0\n4,5,6,1\n").unwrap(), "1 1:8 2:9\n"), ["8|9|0"]);

    let ranked =
        Reader::new().group("qid").read_from("f", &b"1 qid:4 1:1\n0 qid:4 1:2\n"[..]).unwrap();
    assert_eq!((ranked.inputs(), ranked.units()), (1, 1));
    assert_eq!(shown(&read("5 10:30\n6 11:45\n").unwrap()), ["5>'10:30'", "6>'11:45'"]);
    assert_refused(read("1 2:1 1:1\n"), "f, line 1: the index 1 is out of order");
    assert_refused(read("1 1:1 99999999999:1\n"), "the limit");
    assert_refused(read("1,2 1:1\n"), "several labels");
    assert_refused(read("1 1000000:1\n".repeat(2000)), "the limit");
}

#[test]
fn fields_in_memory_are_read_as_a_file_is() {
    use Field::{Missing, Number, Text};
    let rows = [
        [Text("1.5"), Text("Bad Ems"), Text("2024-01-31T00:00:00"), Text("yes")],
        [Number(0.0), Text("it's, here"), Missing, Text("no")],
        [Number(-9.0), Text("Bad Ems"), Text("2024-02-01"), Text("no")],
    ];
    let names = ["size", "city", "day", "y"];
    let data = Reader::new().missing(["-9"]).read_fields("f", &names, 3, |row, at| rows[row][at]);
    assert_eq!(data.unwrap().fingerprint(), read(CSV).unwrap().fingerprint());
}

#[cfg(feature = "json")]
#[test]
fn json_may_hold_a_table_in_any_usual_shape() {
    let records = [
        r#"{"size": 1.5, "city": "Bad Ems", "day": "2024-01-31T00:00:00.000", "y": "yes"}"#,
        r#"{"size": 0, "city": "it's, here", "y": "no"}"#,
        r#"{"y": "no", "size": NaN, "city": "Bad Ems", "day": "2024-02-01"}"#,
    ];
    assert_is_the_table(records.join("\r\n"));
    assert_is_the_table(records.join("\n").replace("2024-02-01", "1 Feb 2024"));
    assert_eq!(shown(&read(r#"{"a": "o\u0308", "y": 1}"#).unwrap()), ["'ö'>1"]);
    assert_is_the_table(format!("\u{FEFF}[\n {}\n]\n", records.join(",\n ")));
    assert_is_the_table(format!(r#"{{"count": 3, "rows": [{}]}}"#, records.join(",")));
    assert_is_the_table(
        r#"{"size": [1.5, 0, null], "city": ["Bad Ems", "it's, here", "Bad Ems"],
            "day": ["2024-01-31", null, "2024-02-01"], "y": ["yes", "no", "no"]}"#,
    );

    let nested = read(
        "{\"in\": {\"b\": [1, 2]}, \"y\": true}\n{\"in\": {\"b\": [3, 4], \"c\": 5}, \"y\": false}",
    )
    .unwrap();
    assert_eq!(nested.layout().names().collect::<Vec<_>>(), ["in.b.0", "in.b.1", "in.c"]);
    assert_eq!(shown(&nested), ["1|2|NaN>'True'", "3|4|5>'False'"]);
    assert_eq!(streamed(&nested, r#"{"in": {"c": 9, "b": [7, 8]}}"#), ["7|8|9"]);
    assert_eq!(shown(&read("[[1, 2], [3, 4]]").unwrap()), ["1>2", "3>4"]);

    assert_refused(
        read("{\"a\": 1, \"y\": 0}\n\n{\"a\": 1, \"y\"}\n"),
        "f, line 3: the JSON is damaged",
    );
    assert_refused(read("[{\"a\": 1, \"y\": 0}"), "cut short");
    assert_refused(read("[]"), "there are no rows");
    assert_refused(read("// exported\n[\n{\"a\": 1}\n]\n"), "JSON begins in line 2");
    assert_refused(read(format!("{{\"a\": {}", "[".repeat(100_000))), "the JSON is damaged");
}

//! Text with more in it than a table, as loggers, reports and R write it.

use crate::{assert_refused, gzip, read, shown};
use certinet::WarningKind;
use certinet::data::Dataset;
use certinet::data::io::Reader;

const ROWS: &str = "1.5,20,a\n2.5,30,b\n3.5,40,a\n4.5,50,b\n";

fn warned(data: &Dataset) -> String {
    data.warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn lines_that_are_no_rows_are_left_out_and_named() {
    let expected = shown(&read(ROWS).unwrap());
    for (text, warning) in [
        (
            format!("Logger,7\nv,t,y\nV,degC,\nMin,Avg,\n{ROWS}"),
            "lines 3 to 4 are left out as units",
        ),
        (format!("v,t,y\n{ROWS}Total,140,\n"), "line 6 holds totals"),
        (format!("v,t,y\n{ROWS}\n\"Grand total:\",140\nAverage,35\n,,\n"), "line 7 holds totals"),
        (format!("v,t,y\n{ROWS}12,140,\n"), "f, line 6 holds totals"),
    ] {
        let data = read(&text).unwrap();
        assert_eq!(shown(&data), expected, "{text}");
        assert!(warned(&data).contains(warning), "{text}: {}", warned(&data));
    }
    let station = read(" Hill\n 11.2 48.5 640 m rev 2\n1 2 0\n3 4 1\n5 6 0\n").unwrap();
    assert_eq!(shown(&station), ["1|2>0", "3|4>1", "5|6>0"]);
    assert!(warned(&station).contains("line 2 is left out"));
}

#[test]
fn rows_that_only_look_like_notes_are_kept() {
    let categories = format!("k,y\n{}", "a,1\nb,0\ntotal,1\n".repeat(12));
    let stray = format!("v,t,y\nlow,high,a\n{ROWS}");
    for (text, rows) in [(categories, 36), (stray, 5)] {
        let data = read(&text).unwrap();
        assert_eq!((data.len(), warned(&data).as_str()), (rows, ""), "{text}");
    }
}

#[test]
fn skipped_lines_keep_their_numbers() {
    let text = format!("9,9,a\nv,t,y\n\0x\0\n\"open\n{ROWS}");
    let data =
        Reader::new().skip_lines([1..=1, 3..=4, 6..=6]).read_from("f", text.as_bytes()).unwrap();
    assert_eq!(shown(&data), ["1.5|20>'a'", "3.5|40>'a'", "4.5|50>'b'"]);
    assert_eq!(data.place(1), "f, line 7");
    let long = format!("{}v,t,y\n{ROWS}", "a note\n".repeat(3000));
    assert_eq!(
        Reader::new().skip_lines([1..=3000]).read_from("f", long.as_bytes()).unwrap().len(),
        4
    );
}

#[test]
fn a_numbered_header_is_recognised_or_doubted() {
    let rows: String =
        (0..60).map(|row| format!("{},{},{}\n", row % 7, row % 5, row % 2)).collect();
    let data = read(format!("0,1,2\n{rows}")).unwrap();
    assert_eq!((data.len(), data.warnings().len()), (60, 0));
    let aligned = Reader::new().aligned_to(data.layout());
    assert_eq!(shown(&aligned.read_from("f", &b"0,1\n4,4\n"[..]).unwrap()), ["4|4"]);

    let short = "0,1,2\n1,1,0\n2,0,1\n";
    assert_eq!(read(short).unwrap().warnings()[0].kind(), WarningKind::AmbiguousFile);
    for (has_header, rows) in [(true, 2), (false, 3)] {
        let data = Reader::new().header(has_header).read_from("f", short.as_bytes()).unwrap();
        assert_eq!((data.len(), data.warnings().len()), (rows, 0));
    }
}

#[test]
fn an_exact_name_wins_over_one_that_is_alike() {
    let data = read("Axis,axis,y\n1,2,0\n").unwrap();
    let aligned =
        |text: &str| Reader::new().aligned_to(data.layout()).read_from("f", text.as_bytes());
    assert_eq!(shown(&aligned("axis,Axis\n2,1\n").unwrap()), ["1|2"]);
    assert_refused(aligned("axis,y\n2,1\n"), "the model needs \"Axis\"");
    assert_refused(
        Reader::new().target("AXIS").read_from("f", &b"Axis,axis\n1,2\n"[..]),
        "spell it exactly",
    );
}

#[test]
fn padding_is_ignored() {
    let expected = shown(&read(ROWS).unwrap());
    let padded = [gzip(ROWS.as_bytes()), vec![0; 100_000]].concat();
    for bytes in [padded, format!("{ROWS}\0\0\0").into(), ROWS.replace("\n3", "\n\x003").into()] {
        assert_eq!(shown(&read(bytes).unwrap()), expected);
    }
    assert_refused(
        read([gzip(ROWS.as_bytes()), b"\0\0more than ten bytes".into()].concat()),
        "f is damaged",
    );
}

#[test]
fn quotes_and_blanks_are_read_as_their_writers_meant() {
    let by_r =
        "\"a\" \"name\" \"y\"\n1 \"say \\\"hi\\\"\" \"x\"\n2 \"5\\\"\" \"x\"\n3 \"C:\\\" \"x\"\n";
    assert_eq!(shown(&read(by_r).unwrap()), ["1|'say \"hi\"'>'x'", "2|'5\"'>'x'", "3|'C:\\'>'x'"]);
    let cars = "18.0   8   307.0  1\t\"big old car\"\n15.0   6   ?  3\t\"van\"\n";
    assert_eq!(shown(&read(cars).unwrap()), ["18|8|307|1>'big old car'", "15|6|NaN|3>'van'"]);
}

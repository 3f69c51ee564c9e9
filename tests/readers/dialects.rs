//! The same table, as different programs write it.

use crate::{gzip, read, shown};
use certinet::data::io::Reader;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "size,city,y\n1.5,Köln,yes\n-2000.25,Bad Ems,no\n,Köln,no\n7,Bad Ems,yes\n";
const ROWS: [&str; 4] =
    ["1.5|'Köln'>'yes'", "-2000.25|'Bad Ems'>'no'", "NaN|'Köln'>'no'", "7|'Bad Ems'>'yes'"];

fn each_line(edit: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(at, line)| edit(at, line) + "\n").collect()
}

#[test]
fn dialects_give_the_clean_table() {
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let quoted = each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\"")));
    let indexed = |name: &str| {
        each_line(|at, line| if at == 0 { format!("{name}{line}") } else { format!("{at},{line}") })
    };
    let texts = [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace('ö', "o\u{308}"),
        CLEAN.replace("-2000.25", "2000.25-"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ",,"),
        CLEAN.replace("\n,", "\nNA,"),
        CLEAN.replace("\n,", "\n#N/A,"),
        CLEAN.replace("-2000.25", "\"\u{2212}2,000.25\""),
        CLEAN.replace("\n7", "\n# checked up to here\n7"),
        format!("\u{FEFF}{CLEAN}\u{1A}"),
        format!("Sales by city\nExported today, by hand\n\n{CLEAN}"),
        format!("Sales,,\nDate:,2024-01-31,\n,,\n{CLEAN}"),
        format!("# {CLEAN}"),
        format!("sep=;\n{semicolons}"),
        format!("Sales, by city\n{semicolons}"),
        semicolons.replace("2000", "2.000"),
        quoted.replace("\",\"", "\", \""),
        quoted.replace(',', "  "),
        each_line(|_, line| format!(",{line}")),
        each_line(|at, line| format!("{line}{}", if at == 0 { "" } else { "," })),
        indexed(","),
        indexed("Unnamed: 0,"),
        indexed(""),
        semicolons,
        quoted,
    ];
    let wide = |to_bytes: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(to_bytes).collect()
    };
    let encoded = [
        wide(u16::to_le_bytes, "\u{FEFF}"),
        wide(u16::to_be_bytes, "\u{FEFF}"),
        wide(u16::to_le_bytes, ""),
        CLEAN.chars().map(|letter| letter as u8).collect(),
        [gzip(&CLEAN.as_bytes()[..20]), gzip(&CLEAN.as_bytes()[20..])].concat(),
    ];
    let fingerprint = read(CLEAN).unwrap().fingerprint();
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let text = String::from_utf8_lossy(&bytes);
        let data = read(&bytes).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(shown(&data), ROWS, "{text}");
        assert_eq!(data.layout().names().collect::<Vec<_>>(), ["size", "city"], "{text}");
        assert_eq!(data.fingerprint(), fingerprint, "{text}");
    }
    assert_eq!(read(CLEAN.to_uppercase()).unwrap().fingerprint(), fingerprint);
    assert_eq!(shown(&read(CLEAN.split_once('\n').unwrap().1).unwrap()), ROWS);
}

#[test]
fn a_first_row_is_told_from_a_header() {
    let cases = [
        ("1 2\t0\n  3   4 1 \n", "1|2>0"),
        ("1,5 2,5 0\n3,5 4,25 1\n", "1.5|2.5>0"),
        ("0,1,2\n0.5,1.5,1\n2.5,3.5,0\n", "0.5|1.5>1"),
        ("0,1,2\n1,1,0\n2,0,1\n", "0|1>2"),
        ("2023,2024,y\n5,7,1\n6,8,0\n", "5|7>1"),
        ("red,big,yes\nred,small,no\nblue,big,yes\n", "'red'|'big'>'yes'"),
        ("colour,size,y\nred,small,no\nblue,big,yes\n", "'red'|'small'>'no'"),
        ("oops,2,0\n3,4,1\n5,6,0\n", "'oops'|2>0"),
        ("Trial 4\n1,2,0\n3,4,1\n", "1|2>0"),
        ("\"a\nb\",y\n\"say \"\"hi\"\",\nthen go\",1\n5\" nail,0\n", "'say \"hi\",\nthen go'>1"),
    ];
    for (text, first) in cases {
        assert_eq!(shown(&read(text).unwrap())[0], first, "{text}");
    }
}

#[test]
fn numbers_are_read_as_spreadsheets_show_them() {
    let cases = [
        ("$1,234.50", "1234.5"),
        ("-€5", "-5"),
        ("1 234,5 €", "1234.5"),
        ("1'234'567", "1234567"),
        ("12,34,567", "1234567"),
        ("(12.5)", "-12.5"),
        ("7 %", "0.07"),
        ("1,5E-3", "0.0015"),
        ("+.5", "0.5"),
        ("=\"007\"", "7"),
        ("1.234", "1.234"),
        ("1,2,3", "'1,2,3'"),
        ("10.100.100.100", "'10.100.100.100'"),
        ("1e999", "'1e999'"),
        ("inf", "'inf'"),
        ("--5", "'--5'"),
    ];
    for (cell, value) in cases {
        assert_eq!(
            shown(&read(format!("x\ty\n{cell}\t1\n")).unwrap()),
            [format!("{value}>1")],
            "{cell}"
        );
    }
    for (is_comma, row) in [(true, "1.234>1"), (false, "1234>1")] {
        let data = Reader::new().decimal_comma(is_comma).read_from("f", &b"x;y\n1,234;1\n"[..]);
        assert_eq!(shown(&data.unwrap()), [row]);
    }
}

#[test]
fn columns_take_their_roles_by_name_or_position() {
    let rows = "a,12345678901234567,1,x\nb,12345678901234568,2,y\nnone,12345678901234567,3,z\n";
    let named = (
        Reader::new().target("KIND").group("unit").ignore(["note"]),
        format!("Kind,unit,v,note\n{rows}"),
    );
    let numbered = (Reader::new().target("1").group("2").ignore(["4"]), rows.into());
    for (reader, text) in [named, numbered] {
        let data = reader.read_from("f", text.as_bytes()).unwrap();
        assert_eq!(shown(&data), ["1>'a'", "2>'b'", "3>'none'"]);
        assert_eq!([0, 1, 2].map(|row| data.group(row)), [Some(0), Some(1), Some(0)]);
    }
}

#[test]
fn labels_may_come_in_a_text_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for labels in ["big cat\ndog\n", "animal\nbig cat\ndog\n", ",animal\n0,big cat\n1,dog\n"] {
        std::fs::write(&file, labels).unwrap();
        let data = Reader::new().labels(file.path()).read_from("f", &b"a,b\n1,u\n3,v\n"[..]);
        assert_eq!(shown(&data.unwrap()), ["1|'u'>'big cat'", "3|'v'>'dog'"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_quoted_table_comes_back_exactly(
        rows in prop::collection::vec((prop_oneof![any::<u8>().prop_map(f64::from), -1e9..1e9], "w[a-c,;\t\"\né ]{0,6}w"), 2..9),
        mark in "[,;\t]",
    ) {
        let line = |(x, text): &(f64, String)| format!("{x:e}{mark}\"{}\"{mark}1\n", text.replace('"', "\"\""));
        let text = format!("x{mark}text{mark}y\n{}", rows.iter().map(line).collect::<String>());
        let expected: Vec<_> = rows.iter().map(|(x, text)| format!("{x}|'{text}'>1")).collect();
        prop_assert_eq!(shown(&read(text).unwrap()), expected);
    }

    #[test]
    fn decimals_are_rounded_as_the_standard_library_rounds_them(cell in "-?[0-9]{1,9}(\\.[0-9]{0,11})?") {
        let data = read(format!("x,y\n1,{cell}\n")).unwrap();
        prop_assert_eq!(data.target(0), certinet::Field::Number(cell.parse().unwrap()));
    }

    #[test]
    fn no_text_causes_a_panic(text in "[01ay,;.\"#=% \t\r\né-]{0,60}") {
        if let Ok(data) = read(&text) {
            prop_assert!(data.len() <= text.split(['\r', '\n']).count());
        }
        let model = read(CLEAN).unwrap();
        let chunks = Reader::new().aligned_to(model.layout()).chunks_from("f", text.as_bytes(), 2);
        prop_assert!(chunks.into_iter().flatten().flatten().all(|chunk| chunk.inputs() == 2));
    }
}

#[test]
fn subgroups_are_named_and_are_no_input() {
    let text = "site,v,y\nNorth,1,a\n7.0,2,b\n north ,3,a\n7,4,b\n";
    let data = Reader::new().subgroups("site").read_from("f", text.as_bytes()).unwrap();
    assert_eq!(shown(&data), ["1>'a'", "2>'b'", "3>'a'", "4>'b'"]);
    assert_eq!(data.subgroup_names(), ["North", "7"]);
    assert_eq!([0, 1, 2, 3].map(|row| data.subgroup(row).unwrap()), [0, 1, 0, 1]);
    assert_eq!(data.select(&[3]).unwrap().subgroup_names(), ["7"]);

    let without = Reader::new().ignore(["site"]).read_from("f", text.as_bytes()).unwrap();
    assert_ne!(without.fingerprint(), data.fingerprint());
    let declared = without.with_subgroups(&["north", "7", "north", "7"]).unwrap();
    assert_eq!(declared.fingerprint(), data.fingerprint());
}

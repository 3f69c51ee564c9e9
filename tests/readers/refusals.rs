//! Text that cannot be read safely, and the limits.

use crate::{assert_refused, gzip, read};
use certinet::ErrorKind;
use certinet::data::io::Reader;
use std::io::{self, Read};

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        ("", "f is empty"),
        ("\n \n", "f: there are no rows"),
        ("a,b,y\n", "f: there are no rows"),
        ("y\n1\n0\n", "no column to predict from"),
        ("a,b,y\n1,2,0\n\n3,1\n4,5,0\n", "f, line 4: 2 cells where the table has 3"),
        ("a,b,y\n1,2,0\n3,4,5,1\n4,5,0\n", "f, line 3: 4 cells where the table has 3"),
        ("\"1\"x,2,0\n3,4,1\n4,5,0\n", "f, line 1, column 1: a quote opens here"),
        ("1,2\n3,4,1\n4,5,0\n", "f, line 1: 2 cells"),
        ("a,b,y\n1,2,0\n3,\"x,1\n4,5,0\n", "f, line 3, column 2: the quote is never closed"),
        ("a,b,y\n1,2,0\n3,\"x,1\n4,\"z\",0\n", "f, line 3, column 2: a quote opens here"),
        ("a;y\n5;1\n1.234;0\n", "f, line 3, column \"a\": \"1.234\" could have a decimal mark"),
        ("a,a,y\n1,2,0\n", "several columns are named \"a\""),
        ("a,y\n1,\0\n", "f, line 2: a NUL byte"),
    ];
    for (text, cause) in cases {
        assert_refused(read(text), cause);
    }
    let late = format!("a,,y\n{}1,2,0\n", "1,,0\n".repeat(2000));
    assert_refused(read(late), "line 2002, column 2: \"2\" stands in a column that has no name");
}

#[test]
fn options_must_fit_the_file() {
    let with = |reader: Reader, text: &str| reader.read_from("f", text.as_bytes());
    let (new, named) = (Reader::new, "a,b,y\n1,,0\n");
    assert_refused(
        with(new().target("z"), named),
        "no column is named \"z\"; there are \"a\", \"b\", \"y\"",
    );
    assert_refused(with(new().target("0"), named), "positions go from 1 to 3");
    assert_refused(with(new().target("y"), "1,2,0\n"), "no header was found");
    assert_refused(with(new().target("y").ignore(["y"]), named), "cannot be ignored");
    assert_refused(with(new().group("b"), named), "f, line 2: the group is missing");
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(new().read(folder.path().join("absent.csv")).unwrap_err().kind(), ErrorKind::Io);
    assert_refused(new().read(folder.path()), "is a folder without");
}

#[test]
fn every_cut_and_a_bad_checksum_of_a_gzip_file_are_noticed() {
    let mut packed = gzip("a,y\n1,0\n2,1\n".repeat(3).as_bytes());
    for len in 2..packed.len() {
        assert!(read(&packed[..len]).is_err(), "{len} bytes");
    }
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refused(read(packed), "f is damaged");
}

#[test]
fn endless_input_is_refused_at_a_limit() {
    assert_refused(Reader::new().read_from("f", io::repeat(b'1')), "line 1: longer than 16 MiB");
    let open_quote = format!("a,y\n{}\"", "1,0\n".repeat(2000));
    let endless = open_quote.as_bytes().chain(io::repeat(b'\n'));
    assert_refused(
        Reader::new().read_from("f", endless),
        "line 2002, column 1: the quote is never closed",
    );
    assert_refused(read("1,".repeat((1 << 20) + 5) + "\n"), "limit");
}

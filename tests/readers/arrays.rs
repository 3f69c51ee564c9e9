//! NPY, NPZ and IDX files, built here from their specifications.

use crate::{assert_refused, gzip, read, shown};
use certinet::data::io::Reader;
use std::fs;
use std::io::{Cursor, Write};

fn npy(descr: &str, fortran: bool, shape: &[usize], body: &[u8]) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side}, ")).collect();
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({sides}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), body].concat()
}

fn idx(code: u8, shape: &[u32], body: &[u8]) -> Vec<u8> {
    let sides = shape.iter().flat_map(|side| side.to_be_bytes());
    [0, 0, code, shape.len() as u8].into_iter().chain(sides).chain(body.iter().copied()).collect()
}

fn npz(arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn every_number_type_is_read_in_either_byte_order() {
    macro_rules! case {
        ($code:literal, $values:expr, $row:literal) => {
            ($code, $values.map(|value| value.to_le_bytes().to_vec()), $row)
        };
    }
    let cases = [
        case!("b1", [1_u8, 0], "1>0"),
        case!("u1", [200_u8, 1], "200>1"),
        case!("i1", [-3_i8, 1], "-3>1"),
        case!("u2", [40_000_u16, 1], "40000>1"),
        case!("i2", [-300_i16, 1], "-300>1"),
        case!("u4", [4_000_000_001_u32, 1], "4000000001>1"),
        case!("i4", [-70_000_i32, 1], "-70000>1"),
        case!("u8", [1_u64 << 40, 1], "1099511627776>1"),
        case!("i8", [-5_i64, 1], "-5>1"),
        case!("f2", [0xC100_u16, 0x0200], "-2.5>0.000030517578125"),
        case!("f4", [f32::NAN, 0.25], "NaN>0.25"),
        case!("f8", [0.1_f64, 1.0], "0.1>1"),
    ];
    for (code, mut values, row) in cases {
        for order in ['<', '>'] {
            let file = npy(&format!("{order}{code}"), false, &[1, 2], &values.concat());
            assert_eq!(shown(&read(file).unwrap()), [row], "{order}{code}");
            values.iter_mut().for_each(|bytes| bytes.reverse());
        }
    }
    assert_eq!(shown(&read(idx(0x0B, &[1, 2], &[0xFF, 0xFE, 1, 0])).unwrap()), ["-2>256"]);
}

#[test]
fn fortran_order_and_leading_channels_are_undone() {
    let counting: Vec<u8> = (0..10).collect();
    let rows = |fortran, shape: &[usize]| {
        let data = read(npy("|u1", fortran, shape, &counting[..shape.iter().product()])).unwrap();
        (data.image_shape(), shown(&data).join(" "))
    };
    assert_eq!(rows(true, &[2, 3]), (None, "0|2>4 1|3>5".into()));
    assert_eq!(rows(true, &[2, 2, 2]), (Some([2, 2, 1]), "0|4|2|6 1|5|3|7".into()));
    assert_eq!(rows(false, &[1, 1, 5, 2]), (Some([1, 5, 2]), "0|1|2|3|4|5|6|7|8|9".into()));
    assert_eq!(rows(false, &[1, 2, 1, 5]), (Some([1, 5, 2]), "0|5|1|6|2|7|3|8|4|9".into()));
}

#[test]
fn an_archive_holds_rows_labels_groups_and_a_test_set() {
    let x = npy("|u1", false, &[2, 2], &[1, 2, 3, 4]);
    let y = npy("<U2", false, &[2], b"o\0\0\0k\0\0\0\xE9\0\0\0\0\0\0\0");
    let (digits, same) = (npy("|S1", false, &[2, 1], b"78"), npy("|i1", false, &[2], &[5, 5]));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, npz(&[("x_test", &x), ("y_test", &digits), ("x_train", &x), ("y_train", &y)]))
        .unwrap();
    assert_eq!(shown(&Reader::new().read(&file).unwrap()), ["1|2>'ok'", "3|4>'é'"]);
    assert_eq!(shown(&Reader::new().read_test(&file).unwrap().unwrap()), ["1|2>7", "3|4>8"]);
    assert_eq!(Reader::new().chunks(&file, 1).unwrap().count(), 2);

    let unusual = npz(&[("signal", &x), ("state", &y), ("unit", &same)]);
    assert_refused(read(&unusual), "which of \"signal\", \"state\", \"unit\"");
    let data = Reader::new().target("state").group("unit").read_from("f", &unusual[..]).unwrap();
    assert_eq!((shown(&data)[0].as_str(), data.units()), ("1|2>'ok'", 1));
}

#[test]
fn a_folder_has_a_training_pair_and_a_test_pair() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("train-images-idx3-ubyte.gz"), gzip(&idx(8, &[2, 1, 2], &[1, 2, 3, 4])))
        .unwrap();
    assert_refused(Reader::new().read(&folder), "has no labels file");
    fs::write(path("train-labels.idx1-ubyte"), idx(8, &[2], &[7, 9])).unwrap();
    assert_eq!(shown(&Reader::new().read(&folder).unwrap()), ["1|2>7", "3|4>9"]);
    assert!(Reader::new().read_test(&folder).unwrap().is_none());

    fs::write(path("t10k-images-idx3-ubyte"), idx(8, &[1, 1, 2], &[5, 6])).unwrap();
    fs::write(path("t10k-labels-idx1-ubyte"), idx(8, &[1], &[7])).unwrap();
    assert_eq!(shown(&Reader::new().read_test(&folder).unwrap().unwrap()), ["5|6>7"]);
    assert_eq!(Reader::new().files(&folder).len(), 5);
    let mismatched = Reader::new().labels(path("train-labels.idx1-ubyte"));
    assert_refused(mismatched.read(path("t10k-images-idx3-ubyte")), "has 2 labels");

    let chunks = Reader::new().chunks(path("train-images-idx3-ubyte.gz"), 1).unwrap();
    let last = chunks.last().unwrap().unwrap();
    assert_eq!((shown(&last), last.place(0).ends_with("row 2")), (vec!["3|4".into()], true));
}

#[test]
fn false_headers_are_refused_without_believing_them() {
    let infinite = [0.0, f32::INFINITY].map(f32::to_le_bytes).concat();
    let cases = [
        (idx(8, &[20_000_000, 28, 28], &[0; 800]), "claims 20000000 rows, but it holds 1"),
        (npy("<f8", true, &[1 << 20, 1 << 10], &[0; 8]), "cut short"),
        (idx(8, &[u32::MAX; 4], &[]), "past the limits"),
        (npy("<f4", false, &[usize::MAX, usize::MAX], &[]), "past the limits"),
        (idx(8, &[1, 1, 1], &[0; 2]), "goes on after"),
        (idx(8, &[0, 28, 28], &[]), "empty"),
        (idx(8, &[], &[]), "1 to 4 dimensions"),
        (idx(0x0A, &[1], &[0]), "no number type"),
        (b"\x93NUMPY\x02\0\xFF\xFF\xFF\xFF".to_vec(), "the header claims"),
        (npy("|O", false, &[1], &[]), "pickled"),
        (npy("<c8", false, &[1], &[0; 8]), "not real numbers"),
        (npy("<f4", false, &[2, 1, 1], &infinite), "f, row 2, column 1: the value is not a finite"),
        (
            npz(&[
                ("x", &npy("|u1", false, &[1, 2], &[0; 2])),
                ("y", &npy("|u1", false, &[1, 2], &[0; 2])),
            ]),
            "one value for each row",
        ),
    ];
    for (bytes, cause) in cases {
        assert_refused(read(bytes), cause);
    }
}

#[test]
fn every_cut_is_refused_and_no_changed_byte_causes_a_panic() {
    let array = npy("<i2", true, &[2, 2], &[1; 8]);
    for file in [idx(8, &[2, 2, 2], &[1; 8]), npz(&[("x", &array)]), array] {
        for at in 0..file.len() {
            assert!(read(&file[..at]).is_err(), "{at} bytes");
            for byte in [0, 1, b'9', 0xFF] {
                let changed = [&file[..at], &[byte], &file[at + 1..]].concat();
                assert!(read(changed).ok().is_none_or(|data| !data.is_empty()));
            }
        }
    }
}

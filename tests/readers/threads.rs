//! Texts of many batches give the same rows and the same error on any number of threads.

use crate::{assert_refused, shown};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Compute, InstructionSet, Row};
use std::io::{self, Read};

fn readers() -> [Reader; 3] {
    let compute = |threads| Compute::new(InstructionSet::best(), threads).unwrap();
    [1, 2, 5].map(|threads| Reader::new().compute(&compute(threads)))
}

fn places(data: &Dataset) -> impl Iterator<Item = String> {
    (0..data.len()).map(|row| data.place(row))
}

#[test]
fn quoted_lines_and_late_texts_come_through_in_order() {
    let mut text = String::from("size,note,y\r\n");
    let (mut rows, mut lines, mut line) = (Vec::new(), Vec::new(), 2);
    for row in 0..30_000 {
        // A note's lines look like rows, and one note is longer than a batch.
        let inside = if row == 9000 { 30_000 } else { row % 40 };
        let note = format!("a \"{}\"{}", row / 700, "\n1,b,0".repeat(inside));
        let (size, label) = (row as f64 / -8.0, format!("class {}", row / 4000));
        let skipped = ["", "\r\n", ",,\r", "# 5\" pipe\n"][row % 4];
        text += &format!("{size},\"{}\",{label}\r\n{skipped}", note.replace('"', "\"\""));
        rows.push(format!("{size}|'{note}'>'{label}'"));
        lines.push(format!("f, line {line}"));
        line += 1 + inside + usize::from(!skipped.is_empty());
    }
    for reader in readers() {
        let data = reader.read_from("f", text.as_bytes()).unwrap();
        assert!(shown(&data) == rows && places(&data).eq(lines.iter().cloned()));
    }
}

#[test]
fn storage_widens_wherever_the_first_wide_cell_is() {
    for (wide, cell) in [(5, "0.5"), (70_000, "256"), (70_000, "0.1"), (40_000, "-0")] {
        let size = |row: usize| if row == wide { cell.to_owned() } else { (row % 256).to_string() };
        let text: String = (0..80_000).map(|row| format!("{},7,{row}\n", size(row))).collect();
        let rows: Vec<_> = (0..80_000).map(|row| format!("{}|7>{row}", size(row))).collect();
        for reader in readers() {
            let data = reader.read_from("f", text.as_bytes()).unwrap();
            assert!(shown(&data) == rows, "{cell} in row {wide}");
            assert_eq!(matches!(data.row(0, &mut Vec::new()), Row::Numbers(_)), cell != "0.1");
        }
    }
}

#[test]
fn the_first_fault_in_the_file_is_the_one_reported() {
    let faults = [
        ("1;2", ": 2 cells"),
        ("1.234;a;0", ", column \"x\": \"1.234\" could have"),
        ("1;\"a\"b;0", ", column 2: a quote opens here"),
        ("1;\0;0", ": a NUL byte"),
    ];
    let rows = |count| format!("1;{};0\n", "a".repeat(195)).repeat(count);
    let start = format!("x;note;y\n{}", rows(2000));
    for (first, cause) in faults {
        // The second is in the same batch, in the same round, or in the next.
        for (gap, (second, _)) in [0, 3000, 11_000].into_iter().flat_map(|n| faults.map(|f| (n, f)))
        {
            let text = format!("{start}{first}\n{}{second}\n", rows(gap));
            for reader in readers() {
                assert_refused(
                    reader.read_from("f", text.as_bytes()),
                    &format!("line 2002{cause}"),
                );
            }
        }
    }
}

#[test]
fn a_stream_gives_each_chunk_without_waiting_for_more() {
    struct Stalled;
    impl Read for Stalled {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("a row was waited for that no chunk needs yet")
        }
    }
    let text: String = (0..60_000).map(|row| format!("{row}.5,{row}\n\n")).collect();
    for reader in readers() {
        let source = text.trim_end().as_bytes().chain(&b"\n"[..]).chain(Stalled);
        let chunks = reader.chunks_from("f", source, 30_000).unwrap().take(2);
        let chunks: Vec<_> = chunks.map(|chunk| shown(&chunk.unwrap())).collect();
        let rows: Vec<_> = (0..60_000).map(|row| format!("{row}.5|{row}")).collect();
        assert!(chunks.iter().eq(rows.chunks(30_000)));
    }
}

//! Input past a limit is refused without first filling the memory.

use crate::support::{Ended, Folder, QUICK, idx_header, table};
use flate2::write::GzEncoder;
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

const FLAGS: &str = "-o model --threads 1 --epochs 1 --draws 1";

/// Limits the processor time and the address space, of which each thread would reserve some.
fn capped(mebibytes: usize, script: &str) -> String {
    format!("ulimit -v {}; ulimit -t 60; export MALLOC_ARENA_MAX=1; {script}", mebibytes << 10)
}

/// The header of an NPY file of bytes.
fn npy(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

#[test]
fn under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("claims.idx", [idx_header(&[10_000_000, 28, 28]), vec![0; 2000]].concat());
    folder.write("vast.idx", idx_header(&[u32::MAX; 3]));
    folder.write("claims.npy", [npy("100000000, 10"), vec![0; 64]].concat());
    folder.write("vast.npy", npy("1000000000000, 1000000"));
    folder.write("wide.csv", ("1,".repeat(1 << 20) + "1\n").repeat(2));
    let classes = (0..6000).map(|row| format!("{row},class {}\n", row % 1500));
    folder.write("classes.csv", "x,y\n".to_owned() + &classes.collect::<String>());
    for (arguments, cause) in [
        ("claims.idx", "its header claims 10000000 rows"),
        ("vast.idx", "past the limits"),
        ("claims.npy", "its header claims 100000000 rows"),
        ("vast.npy", "past the limits"),
        ("wide.csv", "limit"),
        ("classes.csv", "the limit is 1000"),
        ("data.csv --layers 60000,60000", "weights"),
        ("data.csv --layers 4000000 --ignore load,colour --recipe paper", "the limit is 1048576"),
        ("data.csv --layers 1000000", "does not fit in memory; choose smaller --layers"),
    ] {
        folder
            .shell(&capped(256, &format!("certinet train {arguments} {FLAGS}")))
            .assert_refused(cause);
    }
    let endless_line = capped(256, &format!("yes 1 | tr -d '\\n' | certinet train - {FLAGS}"));
    folder.shell(&endless_line).assert_refused("longer than 16 MiB");

    std::fs::File::create(folder.path("huge")).unwrap().set_len(3 << 30).unwrap();
    let huge_model = capped(256, "certinet predict huge data.csv --threads 1");
    folder.shell(&huge_model).assert_refused("larger than any model");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// An archive whose one array has this header, and so many mebibytes of zeros.
fn npz(header: &[u8], mebibytes: usize) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("x.npy", SimpleFileOptions::default()).unwrap();
    archive.write_all(header).unwrap();
    (0..mebibytes).for_each(|_| archive.write_all(&vec![0; 1 << 20]).unwrap());
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_small_compressed_file_cannot_fill_the_memory() {
    let folder = Folder::new();
    // Gzip files may be joined, so these unpack to 4 GiB each.
    let rows = gzip((",".repeat(1022) + "1\n").repeat(1024).as_bytes());
    let names: Vec<_> = (0..1023).map(|column| format!("c{column}")).collect();
    folder
        .write("empty.gz", [gzip((names.join(",") + "\n").as_bytes()), rows.repeat(4096)].concat());
    let zeros = gzip(&vec![0; 1 << 20]).repeat(4096);
    folder.write("black.gz", [gzip(&idx_header(&[1 << 22, 32, 32])), zeros].concat());
    // A row of two bytes takes seventeen.
    folder.write("narrow.npz", npz(&npy("67108864, 2"), 128));
    folder.write("vast.npz", npz(&npy("17000000, 32, 32"), 1));

    for file in ["empty.gz", "black.gz", "narrow.npz"] {
        let train = |cap| folder.shell(&capped(cap, &format!("certinet train {file} {FLAGS}")));
        // A vector that grows reserves up to twice what it fills.
        train(2400).assert_refused("over 1 GiB of memory and over 100 times the file's size");
        train(256).assert_refused("not fit in memory");
    }
    folder
        .shell(&capped(256, &format!("certinet train vast.npz {FLAGS}")))
        .assert_refused("16 GiB");
}

#[test]
fn predict_streams_an_endless_table() {
    let folder = Folder::with_model();
    folder.write("start.csv", table(10, 1));
    let rows = "{ cat start.csv; yes 0.9,0.1,red,ok; }";
    let script =
        capped(256, &format!("{rows} | certinet predict model - --threads 1 | head -n 20000"));
    assert_eq!(folder.shell(&script).text().lines().count(), 20_000);
}

#[test]
fn predict_refuses_more_draws_than_any_certificate_has() {
    let script = "certinet predict model data.csv --predictor vote --draws 4000000000 --threads 1";
    Folder::with_model().shell(&capped(256, script)).assert_refused("the limit is 16777216");
}

#[test]
fn one_thread_is_enough_where_no_other_can_start() {
    let folder = Folder::new();
    folder.write("new.csv", table(3000, 2));
    // No thread can have a stack of a petabyte.
    let run = |arguments: &str| {
        Ended::of(folder.command(arguments).env("RUST_MIN_STACK", (1_u64 << 50).to_string()))
    };
    for arguments in [
        &format!("train data.csv --test new.csv -o model {QUICK}"),
        "predict model new.csv --predictor vote",
        "certify model new.csv -o second",
        "verify model data.csv --retrain",
        "report model new.csv -o page.html",
    ] {
        run(&format!("{arguments} --threads 1")).text();
    }
    run("inspect model").text();
    run("export model -o device").text();
    run("predict model new.csv --threads 2").assert_refused("lower --threads");
}

#[test]
fn an_empty_instruction_set_counts_as_unset() {
    let folder = Folder::with_model();
    let run = |name| {
        Ended::of(folder.command("predict model data.csv").env("CERTINET_INSTRUCTION_SET", name))
    };
    assert_eq!(run("").text(), folder.run("predict model data.csv").text());
    run("abacus").assert_refused("CERTINET_INSTRUCTION_SET");
}

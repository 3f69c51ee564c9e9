//! Input past a limit is refused without first filling the memory.

use crate::support::{Folder, idx_header, table};

/// A quarter of a gibibyte of address space. Each thread would reserve some of its own.
const CAP: &str = "ulimit -v 262144; export RAYON_NUM_THREADS=1 MALLOC_ARENA_MAX=1;";
const FLAGS: &str = "-o model --threads 1 --epochs 1 --draws 1";

fn npy(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &[0; 64]]
        .concat()
}

#[test]
fn under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("claims.idx", [idx_header(&[10_000_000, 28, 28]), vec![0; 2000]].concat());
    folder.write("vast.idx", idx_header(&[u32::MAX; 3]));
    folder.write("claims.npy", npy("100000000, 10"));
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
    ] {
        folder.shell(&format!("{CAP} certinet train {arguments} {FLAGS}")).assert_refused(cause);
    }
    let endless_line = format!("{CAP} yes 1 | tr -d '\\n' | certinet train - {FLAGS}");
    folder.shell(&endless_line).assert_refused("longer than 16 MiB");

    std::fs::File::create(folder.path("huge")).unwrap().set_len(3 << 30).unwrap();
    let huge_model = format!("{CAP} certinet predict huge data.csv --threads 1");
    folder.shell(&huge_model).assert_refused("larger than any model");
}

#[test]
fn predict_streams_an_endless_table() {
    let folder = Folder::with_model();
    folder.write("start.csv", table(10, 1));
    let rows = "{ cat start.csv; yes 0.9,0.1,red,ok; }";
    let script = format!("{CAP} {rows} | certinet predict model - --threads 1 | head -n 20000");
    assert_eq!(folder.shell(&script).text().lines().count(), 20_000);
}

//! Reads one file as the command does, and prints its rows, seconds and peak memory as JSON.
//!
//! `peers/read_csv.py` runs this beside pandas. Alone, on every core unless THREADS is given:
//! `cargo bench --features cli --bench read -- FILE [THREADS]`.

use certinet::data::io::Reader;
use certinet::{Compute, InstructionSet};
use std::time::Instant;

/// In megabytes, where Linux tells it.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kibibytes.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1.024e-3)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let Some(path) = arguments.next() else {
        eprintln!("name a file to read, or run benches/peers/read_csv.py");
        return Ok(());
    };
    let threads = match arguments.next() {
        Some(threads) => threads.parse()?,
        None => std::thread::available_parallelism()?.get(),
    };
    let start = Instant::now();
    let data = Reader::new().compute(&Compute::new(InstructionSet::best(), threads)?).read(path)?;
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "{}",
        serde_json::json!({"rows": data.len(), "seconds": seconds, "megabytes": peak_memory()})
    );
    Ok(())
}

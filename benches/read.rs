//! Reads one file and prints its rows, the seconds taken and the peak memory, as JSON.
//!
//! `peers/read_csv.py` runs this beside pandas. Alone: `cargo bench --features io --bench read -- FILE`.

use certinet::data::io::Reader;
use std::time::Instant;

/// In megabytes, where Linux tells it.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kibibytes.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1.024e-3)
}

fn main() -> Result<(), certinet::Error> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        eprintln!("name a file to read, or run benches/peers/read_csv.py");
        return Ok(());
    };
    let start = Instant::now();
    let data = Reader::new().read(path)?;
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "{}",
        serde_json::json!({"rows": data.len(), "seconds": seconds, "megabytes": peak_memory()})
    );
    Ok(())
}

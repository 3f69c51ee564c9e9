//! Prints the sensor readings of `docs/audit.md`: 100 from each machine, 3 % of them faults.
//!
//! ```text
//! cargo run --example sensors > sensors.csv        # machines 1 to 50
//! cargo run --example sensors 51 350 > later.csv   # 300 others
//! ```

mod readings;

use std::error::Error;
use std::io::{self, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<u32> =
        std::env::args().skip(1).map(|a| a.parse()).collect::<Result<_, _>>()?;
    let [first, last] = match numbers[..] {
        [] => [1, 50],
        [first, last] => [first, last].map(u64::from),
        _ => return Err("give the numbers of the first and the last machine, or nothing".into()),
    };
    Ok(io::stdout().write_all(readings::csv(first..last + 1, 100).as_bytes())?)
}

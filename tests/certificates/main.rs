//! Certificates are true, and the file that carries them is what it says.
//!
//! Every statistical check has a false-alarm rate of at most 1e-9, and is seeded.

mod arithmetic;
mod file;
mod memory;
mod monitoring;
mod networks;
mod noise;
mod oracle;
mod other_rounding;
mod pac_bayes;
#[cfg(feature = "io")]
mod recipes;
mod requirements;
mod shared_engine;
mod simulation;
mod stored;
mod violations;
mod world;

use certinet::{Compute, InstructionSet, Trainer};

fn threads(count: usize) -> Compute {
    Compute::new(InstructionSet::best(), count).unwrap()
}

fn trainer() -> Trainer {
    Trainer::new().compute(&threads(1))
}

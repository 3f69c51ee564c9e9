//! Which instructions and how many threads a job uses.

use crate::base::error::{Result, bail};
use crate::math::simd::{InstructionSet, Isa};

/// Where a job runs. Its results do not depend on the number of threads.
///
/// ```
/// use certinet::{Compute, InstructionSet};
///
/// let same_on_every_machine = Compute::new(InstructionSet::Scalar, 1)?;
/// assert_eq!(same_on_every_machine.threads(), 1);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compute {
    pub(crate) isa: Isa,
    threads: Threads,
}

#[derive(Clone, Debug)]
enum Threads {
    One,
    /// Rayon's global pool. Merely asking for its size starts it, so that waits for a job to share.
    #[cfg(feature = "rayon")]
    Global,
    #[cfg(feature = "rayon")]
    Pool(alloc::sync::Arc<rayon::ThreadPool>),
}

/// Below this many multiplications, waking a thread costs more than it saves.
const WORTH_SHARING: usize = 1 << 20;
const MAX_THREADS: usize = 1024;

impl Default for Compute {
    /// The fastest instruction set and, with the `rayon` feature, every core.
    fn default() -> Self {
        #[cfg(feature = "rayon")]
        let threads = Threads::Global;
        #[cfg(not(feature = "rayon"))]
        let threads = Threads::One;
        Self { isa: Isa::best(), threads }
    }
}

impl Compute {
    /// Uses `instructions` on at most `threads` threads. Without the `rayon` feature there is one.
    pub fn new(instructions: InstructionSet, threads: usize) -> Result<Self> {
        let Some(isa) = Isa::new(instructions) else {
            bail!(
                Settings,
                "this machine lacks {instructions}; its best is {}",
                InstructionSet::best()
            )
        };
        if !(1..=MAX_THREADS).contains(&threads) {
            bail!(Settings, "the number of threads must be from 1 to {MAX_THREADS}, not {threads}");
        }
        #[cfg(feature = "rayon")]
        if threads > 1 {
            return match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => Ok(Self { isa, threads: Threads::Pool(pool.into()) }),
                Err(error) => {
                    let setting = crate::base::message::Setting("threads");
                    bail!(Io, "cannot start {threads} threads: {error}; lower {setting}")
                }
            };
        }
        Ok(Self { isa, threads: Threads::One })
    }

    /// The same threads with other instructions, if this machine has them.
    pub(crate) fn on(&self, instructions: InstructionSet) -> Option<Self> {
        Some(Self { isa: Isa::new(instructions)?, ..self.clone() })
    }

    /// The instruction set in use.
    pub fn instruction_set(&self) -> InstructionSet {
        self.isa.name()
    }

    /// The most threads that a job uses.
    pub fn threads(&self) -> usize {
        match &self.threads {
            Threads::One => 1,
            #[cfg(feature = "rayon")]
            Threads::Global => rayon::current_num_threads(),
            #[cfg(feature = "rayon")]
            Threads::Pool(pool) => pool.current_num_threads(),
        }
    }

    /// How many threads should share `tasks` tasks of so many multiplications in all.
    pub(crate) fn workers_for(&self, tasks: usize, multiplications: usize) -> usize {
        match tasks.min(multiplications / WORTH_SHARING) {
            0 | 1 => 1,
            worthwhile => worthwhile.min(self.threads()),
        }
    }

    /// Runs a job that `workers` threads share on one of them, so that handing out its tasks
    /// neither sleeps nor allocates.
    pub(crate) fn enter<R: Send>(&self, workers: usize, job: impl FnOnce() -> R + Send) -> R {
        match workers {
            #[cfg(feature = "rayon")]
            2.. => match &self.threads {
                Threads::Pool(pool) => pool.install(job),
                _ => rayon::scope(|_| job()),
            },
            _ => job(),
        }
    }

    /// Calls `work` on `workers` threads. This one is among them, and joins in after `first`.
    #[cfg(feature = "io")]
    pub(crate) fn share<R>(
        &self,
        workers: usize,
        work: impl Fn() + Sync,
        first: impl FnOnce() -> R,
    ) -> R {
        let here = || (first(), work()).0;
        match workers {
            #[cfg(feature = "rayon")]
            2.. => {
                let start = |scope: &_| {
                    (1..workers).for_each(|_| rayon::Scope::spawn(scope, |_| work()));
                    here()
                };
                match &self.threads {
                    Threads::Pool(pool) => pool.in_place_scope(start),
                    _ => rayon::in_place_scope(start),
                }
            }
            _ => here(),
        }
    }

    /// Calls `task` on each of the `workers` with its position, all at once.
    pub(crate) fn each<T: Send>(&self, workers: &mut [T], task: impl Fn(usize, &mut T) + Sync) {
        self.enter(workers.len(), || halve(0, workers, &task));
    }

    /// The result of `task` for each of the `shares`, all at once.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        shares: impl IntoIterator<Item = T>,
        task: impl Fn(&mut T) -> R + Sync,
    ) -> impl Iterator<Item = R> {
        let mut slots = alloc::vec::Vec::from_iter(shares.into_iter().map(|share| (share, None)));
        self.each(&mut slots, |_, (share, result)| *result = Some(task(share)));
        slots.into_iter().filter_map(|(_, result)| result)
    }
}

fn halve<T: Send>(first: usize, workers: &mut [T], task: &(impl Fn(usize, &mut T) + Sync)) {
    #[cfg(feature = "rayon")]
    if workers.len() > 1 {
        let middle = workers.len() / 2;
        let (left, right) = workers.split_at_mut(middle);
        rayon::join(|| halve(first, left, task), || halve(first + middle, right, task));
        return;
    }
    workers.iter_mut().enumerate().for_each(|(index, worker)| task(first + index, worker));
}

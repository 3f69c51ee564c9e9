//! The choice of the augmentation, by short trainings on some of the prior's rows.
//!
//! What leaves a class as it is depends on the task: a mirrored shoe is a shoe, a mirrored 2 is no
//! digit, and a shift ruins a task about positions.

use super::run::ConvolutionalRun;
use crate::base::error::Result;
use crate::learn::augmentation::Augmentation;
use crate::train::Progress;
use crate::train::progress::Watcher;
use crate::train::schedule::Schedule;
use alloc::vec::Vec;

/// About how many rows a trial learns from, and how many judge it, at most.
const MOST_TRAINING_ROWS: f64 = 1500.0;
const MOST_HELD_OUT: f64 = 1500.0;
/// With fewer rows held out than this, chance would decide, so no image is changed.
const FEWEST_HELD_OUT: usize = 20;
/// A trial shows at most so many images, and at most this share of what the final training shows.
const MOST_SHOWN: usize = 15_000;
const SHOWN_SHARE: usize = 2;
const MOST_TRIALS: u64 = 4;
/// Small shifts nearly always help and mirroring seldom does, so a trial must show otherwise by this
/// factor.
const MARGIN: f64 = 1.1;

/// The best of: no change, small shifts, and the limits in `schedule`; each perhaps with mirroring.
pub(super) fn choose(
    run: &ConvolutionalRun,
    schedule: &Schedule,
    watcher: &mut Watcher,
) -> Result<Augmentation> {
    let rows = run.inputs.rows;
    let (rest, held_out) = rows.split_off((MOST_HELD_OUT / rows.len() as f64).min(0.25));
    if held_out.len() < FEWEST_HELD_OUT || rest.len() == 0 {
        return Ok(Augmentation::NONE);
    }
    let share = (MOST_TRAINING_ROWS / rest.len() as f64).max(1.0 / rest.units() as f64).min(1.0);
    let (training, held_out) =
        (&run.examples(&rest.split_off(share).1)?, &run.examples(&held_out)?);
    let shown = (schedule.epochs.saturating_mul(rows.len()) / SHOWN_SHARE).min(MOST_SHOWN);
    let epochs = shown.div_ceil(training.len());
    let short = Schedule { epochs, batch: schedule.batch.min(64), ..*schedule };

    let mut trials = 0;
    let mut loss = |augmentation| -> Result<f64> {
        let mut relay = |progress: &Progress| watcher.relay(progress, [trials, MOST_TRIALS]);
        let schedule = &Schedule { augmentation, ..short };
        let network =
            run.fit(schedule, training, &mut Watcher::new(&mut relay), &mut Vec::new())?;
        trials += 1;
        Ok(run.validated(&run.sums(&network, held_out), held_out).fit(1.0).squared_error)
    };
    let full = Augmentation { mirrors: false, ..schedule.augmentation };
    let mild = Augmentation { shift: (full.shift / 2.0).max(1.0), ..Augmentation::NONE };
    let (of_mild, of_full) = (loss(mild)?, loss(full)?);
    let mut best = (of_full, full);
    if of_mild < of_full {
        let of_none = loss(Augmentation::NONE)?;
        best = if of_none * MARGIN < of_mild {
            (of_none, Augmentation::NONE)
        } else {
            (of_mild, mild)
        };
    }
    let mirrored = Augmentation { mirrors: true, ..best.1 };
    Ok(if schedule.augmentation.mirrors && loss(mirrored)? * MARGIN < best.0 {
        mirrored
    } else {
        best.1
    })
}

//! Training under a progress bar, and Ctrl-C.

use crate::command::failure::{Failure, Result};
use crate::command::output::tell;
use crate::command::prelude::*;
use crate::data::Dataset;
use crate::{Progress, Stage, Trained, Trainer};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// The shell's status for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Where a run's time went.
pub struct Seconds {
    pub train: f64,
    pub certify: f64,
}

/// Trains and certifies. The first Ctrl-C stops training, and the second ends the process.
pub fn train(trainer: &Trainer, data: &Dataset) -> Result<(Trained, Seconds)> {
    let interrupted = catch_interrupts()
        .map_err(|error| Failure::input(format!("cannot handle Ctrl-C: {error}")))?;
    let (mut bar, mut is_stopping) = (StageBar::new(), false);
    let (start, mut certifying) = (Instant::now(), Duration::ZERO);
    let mut certifying_since = start;
    let trained = trainer.train_with(data, |progress| {
        match (progress.stage, progress.step) {
            (Stage::Certificate, 0) => certifying_since = Instant::now(),
            (Stage::Certificate, step) if step == progress.steps => {
                certifying += certifying_since.elapsed();
            }
            _ => {}
        }
        bar.show(progress);
        if !is_stopping && interrupted.load(Ordering::Relaxed) {
            is_stopping = true;
            bar.bar
                .suspend(|| tell("stopping: certifying what there is (Ctrl-C again discards it)"));
        }
        if is_stopping { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.bar.finish_and_clear();
    // One more Ctrl-C must not cut the saving short.
    interrupted.store(false, Ordering::Relaxed);
    let train = (start.elapsed() - certifying).as_secs_f64();
    Ok((trained?, Seconds { train, certify: certifying.as_secs_f64() }))
}

fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    // Handlers run in this order, so the first signal finds the flag still clear.
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED, Arc::clone(&interrupted))?;
    flag::register(SIGINT, Arc::clone(&interrupted))?;
    Ok(interrupted)
}

/// It draws only if standard error is a terminal.
struct StageBar {
    bar: ProgressBar,
    shown: Option<Progress>,
}

impl StageBar {
    fn new() -> Self {
        let bar = ProgressBar::no_length().with_style(style(""));
        if !bar.is_hidden() {
            // Certification reports no steps, so only a timer can show that it is alive. The bar's
            // own timer would panic where no thread may start; this one is then left out.
            let weak = bar.downgrade();
            let _ = thread::Builder::new().spawn(move || {
                while let Some(bar) = weak.upgrade().filter(|bar| !bar.is_finished()) {
                    bar.tick();
                    thread::sleep(Duration::from_millis(200));
                }
            });
        }
        Self { bar, shown: None }
    }

    fn show(&mut self, progress: &Progress) {
        if self.bar.is_hidden() {
            return;
        }
        let shown = self.shown.replace(*progress);
        let part = |progress: &Progress| (progress.tries_done, progress.stage);
        if shown.as_ref().map(part) != Some(part(progress)) {
            self.begin(progress);
        }
        if shown.and_then(|shown| shown.epoch) != progress.epoch {
            self.bar.set_message(progress.epoch.map_or(String::new(), |epoch| {
                let bound =
                    epoch.bound.map(|bound| format!(", bound about {:.1} %", 100.0 * bound));
                format!("loss {:.4}{}", epoch.loss, bound.unwrap_or_default())
            }));
        }
        self.bar.set_position(progress.step);
    }

    fn begin(&self, progress: &Progress) {
        const STEPS: &str = "{prefix} [{bar:20}] {percent:>3} %, {eta} left  {wide_msg}";
        let (doing, template) = match progress.stage {
            Stage::Certificate => ("certifying", "{prefix} {spinner} {elapsed}"),
            Stage::Choice => ("choosing", STEPS),
            Stage::Posterior => ("posterior", STEPS),
            _ => ("learning", STEPS),
        };
        self.bar.set_style(style(template));
        self.bar.set_prefix(match progress.tries_done {
            0 => doing.into(),
            earlier => format!("try {}: {doing}", earlier + 1),
        });
        self.bar.set_length(progress.steps);
        self.bar.reset();
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    style.progress_chars("=> ")
}

//! Long work, away from the interpreter's lock and within reach of Ctrl-C.
//!
//! Python handles signals only on its main thread, and only while that holds the lock. So the work
//! gets a thread of its own, and the caller's looks up from waiting several times a second.

use crate::errors::{InternalError, Result, guarded};
use pyo3::prelude::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Where a job leaves its latest progress for the caller.
pub struct ProgressSlot<P>(Weak<Mutex<Option<P>>>);

impl<P> ProgressSlot<P> {
    /// If the caller has left, this ends the job by unwinding, which prints nothing.
    pub fn post(&self, progress: P) {
        let Some(latest) = self.0.upgrade() else { std::panic::resume_unwind(Box::new(())) };
        *latest.lock().expect("nothing panics under this lock") = Some(progress);
    }
}

/// Runs `work`. After Ctrl-C it finishes unseen, and its result is dropped.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    watch(py, |_| work(), |()| Ok(()))
}

/// Runs `work`, and hands its progress to `show`. Ctrl-C, or an exception from `show`, stops it.
pub fn watch<T: Send + 'static, P: Send + 'static>(
    py: Python,
    work: impl FnOnce(&ProgressSlot<P>) -> Result<T> + Send + 'static,
    show: impl Fn(P) -> PyResult<()>,
) -> Result<T> {
    let latest = Arc::new(Mutex::new(None));
    let slot = ProgressSlot(Arc::downgrade(&latest));
    let (sender, mut receiver) = mpsc::channel();
    let job = move || drop(sender.send(guarded(|| work(&slot))));
    std::thread::Builder::new().name("certinet".into()).spawn(job).map_err(PyErr::from)?;
    loop {
        let waiting = &mut receiver;
        let outcome = py.detach(move || waiting.recv_timeout(BETWEEN_LOOKS));
        py.check_signals()?;
        let progress = latest.lock().expect("nothing panics under this lock").take();
        progress.map(&show).transpose()?;
        match outcome {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(lost) => return Err(InternalError::new_err(lost.to_string()).into()),
        }
    }
}

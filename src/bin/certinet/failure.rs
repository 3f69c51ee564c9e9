//! The ways a subcommand ends early, and their exit statuses.

use crate::output::tell;
use crate::text::with_flags;
use certinet::ErrorKind;
use std::io;
use std::process::ExitCode;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: Option<String>,
}

impl Failure {
    /// A check failed.
    pub fn check(message: String) -> Self {
        Self { status: 1, message: Some(message) }
    }

    /// Bad usage or input.
    pub fn input(message: impl Into<String>) -> Self {
        Self { status: 2, message: Some(message.into()) }
    }

    /// Standard output refused a write. If its reader has merely had enough, that is no fault.
    pub fn printing(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { status: 0, message: None },
            _ => Self::input(format!("cannot write to standard output: {error}")),
        }
    }

    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message {
            tell(&format!("error: {message}"));
        }
        self.status.into()
    }
}

impl From<certinet::Error> for Failure {
    fn from(error: certinet::Error) -> Self {
        let message = with_flags(error.message());
        if error.kind() == ErrorKind::Unproven {
            Self::check(message)
        } else {
            Self::input(message)
        }
    }
}

//! The ways a subcommand ends early, and their exit statuses.

use crate::command::prelude::*;
use crate::{ErrorKind, Message};
use std::fmt::Display;
use std::io;
use std::path::Path;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: Option<Message>,
}

impl Failure {
    /// A check failed.
    pub fn check(message: impl Display) -> Self {
        Self { status: 1, message: Some(Message::new(message)) }
    }

    /// Bad usage or input.
    pub fn input(message: impl Display) -> Self {
        Self { status: 2, message: Some(Message::new(message)) }
    }

    /// The library's error about a file, which it does not know by name.
    pub fn in_file(path: &Path) -> impl Fn(crate::Error) -> Self {
        move |error| Self::input(format_args!("{}: {error}", path.display()))
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::input(format_args!("cannot write {}: {cause}", path.display()))
    }

    /// Standard output refused a write. If its reader has merely had enough, that is no fault.
    pub fn printing(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { status: 0, message: None },
            _ => Self::input(format!("cannot write to standard output: {error}")),
        }
    }

    /// What went wrong, if anything did.
    pub fn message(&self) -> Option<&Message> {
        self.message.as_ref()
    }

    /// Adds a clause to the message.
    pub fn and(self, more: impl Display) -> Self {
        let message = self.message.map(|message| Message::new(format_args!("{message}; {more}")));
        Self { message, ..self }
    }

    pub fn status(&self) -> u8 {
        self.status
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        match error.kind() {
            ErrorKind::Unproven => Self::check(error),
            _ => Self::input(error),
        }
    }
}

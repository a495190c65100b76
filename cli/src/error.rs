//! How a command ends when it does not succeed.

use std::fmt::Display;
use std::process::ExitCode;

use miette::{Diagnostic, MietteHandlerOpts, Report};
use store::StoreError;

use crate::stderr::note;

pub(crate) const EXIT_STATUSES: &str =
    "Exit status: 0 complete, 1 failure, 2 bad input, 3 stopped early and resumable.";

/// What a command gives.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// An exit status other than 0, and what to say.
#[derive(Debug)]
pub enum Error {
    /// Status 1: the work could not be done.
    Failure(Report),
    /// Status 2: the user must change a file or an argument.
    Input(Report),
    /// Status 3: stopped early, with this message. The same command goes on from there.
    Stopped(String),
    /// This status, which another process has explained.
    Reported(u8),
}

impl Error {
    /// A failure, in plain words.
    pub fn failure(message: impl Display) -> Self {
        Self::Failure(Report::msg(message.to_string()))
    }

    /// Bad input, in plain words.
    pub fn input(message: impl Display) -> Self {
        Self::Input(Report::msg(message.to_string()))
    }

    /// Bad input that points at its place in a file.
    pub fn diagnosed(diagnostic: impl Diagnostic + Send + Sync + 'static) -> Self {
        Self::Input(Report::new(diagnostic))
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, text) = match self {
            Self::Failure(report) => (1, render(&report)),
            Self::Input(report) => (2, render(&report)),
            Self::Stopped(message) => (3, message),
            Self::Reported(status) => return ExitCode::from(status),
        };
        note(text.trim_end());
        ExitCode::from(status)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Stopped => Self::Stopped("Stopped; nothing is lost.".to_owned()),
            _ if error.is_bad_input() => Self::input(error),
            _ => Self::failure(error),
        }
    }
}

fn render(report: &Report) -> String {
    struct Rendered<'a>(&'a Report);
    impl Display for Rendered<'_> {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            // Wrapping would split paths and commands, which users copy and scripts search for.
            let handler = MietteHandlerOpts::new().wrap_lines(false).build();
            miette::ReportHandler::debug(&handler, self.0.as_ref(), formatter)
        }
    }
    Rendered(report).to_string()
}

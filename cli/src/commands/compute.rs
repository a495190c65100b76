//! `skewlab compute`, which only a worker's supervisor starts.

use std::path::PathBuf;

use worker::{WorkError, supervisor};

use crate::error::{Error, Result};
use crate::output::note;
use crate::signals::stop_on_signals;

/// The process that computes for `work` and `serve`
#[derive(clap::Args)]
pub struct Arguments {
    assignment: String,
    join_file: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        match supervisor::compute(&self.assignment, self.join_file, stop, |text| note(text)) {
            Ok(0) => Ok(()),
            Ok(status) => Err(Error::Reported(status)),
            Err(error @ WorkError::JoinFile(..)) => Err(Error::input(error)),
            Err(error) => Err(Error::failure(error)),
        }
    }
}

//! One file a command, each with its `Arguments` and their `run`.

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result {
        match self {}
    }
}

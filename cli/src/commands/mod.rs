//! One file a command, each with its `Arguments` and their `run`.

mod init;
mod methods;
mod plan;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Init(init::Arguments),
    Methods(methods::Arguments),
    Plan(plan::Arguments),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Init(arguments) => arguments.run(),
            Self::Methods(arguments) => arguments.run(),
            Self::Plan(arguments) => arguments.run(),
        }
    }
}

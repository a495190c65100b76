//! The command line: arguments, progress and messages.

pub mod error;
pub mod output;

mod analyse;
mod commands;
mod examples;
mod method_argument;
mod outline;
mod progress;
mod reference;
mod running;
mod signals;
mod stderr;
mod stored_code;
mod table_arguments;
mod words;

use std::process::ExitCode;

use clap::Parser;

/// Monte Carlo studies of class imbalance and feature selection.
#[derive(Parser)]
#[command(name = "skewlab", version, after_help = error::EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn run(arguments: Arguments) -> error::Result {
    sim_core::check_simd_variable().map_err(error::Error::input)?;
    arguments.command.run()
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    Arguments::try_parse()
        .map_or_else(|usage| usage.exit(), run)
        .map_or_else(error::Error::report, |()| ExitCode::SUCCESS)
}

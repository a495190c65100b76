//! One file a command, each with its `Arguments` and their `run`.

mod adopt;
mod compare;
mod completions;
mod compute;
mod export;
mod init;
mod merge;
mod methods;
mod plan;
mod replay;
mod report;
mod resample;
mod run;
mod schema;
mod select;
mod serve;
mod status;
mod submit;
mod summary;
mod verify;
mod work;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Init(init::Arguments),
    Methods(methods::Arguments),
    Plan(plan::Arguments),
    Run(run::Arguments),
    Serve(serve::Arguments),
    Work(work::Arguments),
    #[command(hide = true)]
    Compute(compute::Arguments),
    Submit(submit::Arguments),
    #[command(hide = true)]
    Adopt(adopt::Arguments),
    Status(status::Arguments),
    Summary(summary::Arguments),
    Compare(compare::Arguments),
    Report(report::Arguments),
    Export(export::Arguments),
    Verify(verify::Arguments),
    Replay(replay::Arguments),
    Merge(merge::Arguments),
    Resample(resample::Arguments),
    Select(select::Arguments),
    Completions(completions::Arguments),
    Schema(schema::Arguments),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Init(arguments) => arguments.run(),
            Self::Methods(arguments) => arguments.run(),
            Self::Plan(arguments) => arguments.run(),
            Self::Run(arguments) => arguments.run(),
            Self::Serve(arguments) => arguments.run(),
            Self::Work(arguments) => arguments.run(),
            Self::Compute(arguments) => arguments.run(),
            Self::Submit(arguments) => arguments.run(),
            Self::Adopt(arguments) => arguments.run(),
            Self::Status(arguments) => arguments.run(),
            Self::Summary(arguments) => arguments.run(),
            Self::Compare(arguments) => arguments.run(),
            Self::Report(arguments) => arguments.run(),
            Self::Export(arguments) => arguments.run(),
            Self::Verify(arguments) => arguments.run(),
            Self::Replay(arguments) => arguments.run(),
            Self::Merge(arguments) => arguments.run(),
            Self::Resample(arguments) => arguments.run(),
            Self::Select(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(),
            Self::Schema(arguments) => arguments.run(),
        }
    }
}

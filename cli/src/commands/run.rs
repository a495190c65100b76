//! `skewlab run`.

use coordinator::RunOptions;
use study::Shard;

use crate::error::Result;
use crate::progress::Progress;
use crate::running::{Target, conclude, threads_from};
use crate::signals::stop_on_signals;

/// Compute a study's missing rows on this machine
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The number of threads [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(1))]
    threads: Option<usize>,
    /// Compute only share I of N; I counts from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Compute the rows that failed once more
    #[arg(long)]
    retry_failed: bool,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        let Self { target, threads, shard, retry_failed } = self;
        let (study, options) = (target.study_file()?, RunOptions { threads, shard, retry_failed });
        let (store, ending) =
            coordinator::run(study, &target.directory(), &options, &stop, &mut Progress::new())?;
        conclude(&store, ending)
    }
}

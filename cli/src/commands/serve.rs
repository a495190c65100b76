//! `skewlab serve`.

use coordinator::ServeOptions;

use crate::error::Result;
use crate::progress::Progress;
use crate::running::{Target, conclude, program, threads_from};
use crate::signals::stop_on_signals;

/// Compute a study's missing rows, here and on any workers that join
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The address to listen on, with or without a port; 0.0.0.0 admits other machines
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1")]
    bind: String,
    /// The host that the join file names [default: the address listened on, or this machine's name]
    #[arg(long, value_name = "HOST")]
    advertise: Option<String>,
    /// The number of threads that compute here, or 0 [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(0))]
    threads: Option<usize>,
    /// A worker that is silent for this long loses its jobs to others
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    lease: u32,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        let Self { target, bind, advertise, threads, lease: lease_seconds } = self;
        let options = ServeOptions { bind, advertise, lease_seconds, threads, program: program()? };
        let study = target.study_file()?;
        let (store, ending) =
            coordinator::serve(study, &target.directory(), &options, &stop, &mut Progress::new())?;
        conclude(&store, ending)
    }
}

//! `skewlab submit`.

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use coordinator::slurm::{
    self, Adoption, Cluster, Extra, Megabytes, Program, Queue, Request, Script, SlurmError,
    Walltime, quoted,
};
use store::{Store, StoreError};
use study::Study;
use worker::plan::{self, Estimate, Memory, Workload};

use crate::error::{Error, Result};
use crate::output::{note, print};
use crate::running::{Target, program, threads_from};
use crate::words::{counted, significant};

/// A longer chain than this is queued only if the user asks for it.
const LONGEST_USUAL_CHAIN: usize = 20;

/// Compute a study's missing rows on a Slurm cluster
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The time limit of each job: 90m, 3h, 2d, or Slurm's 3:00:00 and 2-12
    #[arg(long, value_name = "T")]
    time: Walltime,
    /// The number of computing processes
    #[arg(long, value_name = "W", value_parser = RangedU64ValueParser::<usize>::from(1..=100_000))]
    workers: usize,
    /// The cores of each worker
    #[arg(long, value_name = "C", value_parser = threads_from(1))]
    cpus: usize,
    /// The account to charge, if you have several
    #[arg(long, value_name = "A")]
    account: Option<String>,
    /// The memory of each worker, such as 8G [default: from the study's size, and 1G a core or more]
    #[arg(long, value_name = "M")]
    mem: Option<Megabytes>,
    /// Make the workers a job array, with no coordinator and no network
    #[arg(long)]
    shards: bool,
    /// Queue this many jobs, each to go on from the last [default: enough for the estimated cost]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=1000))]
    chain: Option<usize>,
    /// Whose limits to check: fir, nibi, rorqual, narval, trillium or none [default: $CC_CLUSTER]
    #[arg(long, value_name = "CLUSTER")]
    limits: Option<Cluster>,
    /// Print the script, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// More options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    extra: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Result {
        if let Some(store) = self.target.named_store()?
            && coordinator::complete_without_inputs(&store)?.is_some()
        {
            return nothing_to_submit(&store);
        }
        let study = self.target.read()?;
        let request = self.request(&study)?;
        let directory = resolved(&self.target.directory())?;
        let queue = if self.dry_run { Queue::default() } else { queue(&directory) };
        request.check(self.chain.unwrap_or(1), queue.jobs, &directory)?;
        request.advice().into_iter().for_each(note);
        // Made even when it is not printed, so that what it refuses is refused before any change.
        let script = self.script(&request, &study, &directory)?;
        let room = request.room(queue.jobs);
        if self.dry_run {
            print(script.trim_end())?;
            let chain = self.chain(&request, &study, room)?;
            note(format!("Nothing was submitted. The script is {}.", describe(&request, 1)));
            if chain > 1 {
                note(format!(
                    "For a chain, submit it {chain} times, each with `sbatch \
                     --dependency=afterany:ID` and the id of the one before."
                ));
            }
            return Ok(());
        }

        let store = self.target.adopt(&study)?;
        let survey = store.survey()?;
        if survey.published {
            return nothing_to_submit(&store);
        }
        let chain = self.chain(&request, &study, room)?;
        enqueue(&request, &directory, chain, &queue.earlier)?;
        note(format!("To follow it: `skewlab status {} --watch`", quoted(store.directory())));
        Ok(())
    }

    fn chain(&self, request: &Request, study: &Study, room: usize) -> Result<usize> {
        if let Some(chain) = self.chain {
            return Ok(chain);
        }
        let ledger = Store::rows_done_of(study, &self.target.directory())?;
        let missing = Workload::missing(study.grid(), |slot| ledger.is_done(slot));
        Ok(usual_chain(request, &plan::estimate(study, &missing), room))
    }

    fn request(&self, study: &Study) -> Result<Request> {
        let Self { time, workers, cpus, shards, .. } = *self;
        if shards && study.snapshot().precision.is_some() {
            return Err(StoreError::NeedsAllRows.into());
        }
        let cluster = self.limits.unwrap_or_else(Cluster::here);
        let (account, extra) = (self.account.clone(), Extra::new(self.extra.clone())?);
        let memory = match (self.mem, extra.sets_memory()) {
            (Some(_), true) => {
                return Err(Error::input("give the memory once: --mem, or sbatch's"));
            }
            (None, false) => slurm::usual_memory(cluster, Memory::of(study).total(cpus), cpus),
            (memory, _) => memory,
        };
        let jobs = study.grid().jobs();
        if workers > jobs {
            note(format!("the study has {}, so some workers will be idle", counted(jobs, "job")));
        }
        Ok(Request { cluster, time, workers, cpus, memory, account, shards, extra })
    }

    /// A script that works with nothing prepared for it.
    fn script(&self, request: &Request, study: &Study, directory: &Path) -> Result<String> {
        let replaces = Store::open(directory).ok().map(|store| store.snapshot().id());
        let (file, replicates) = (absolute(&self.target.study)?, self.target.replicates);
        let wanted = study.snapshot().id();
        let adoption =
            (replaces != Some(wanted)).then_some(Adoption { file, replicates, wanted, replaces });
        let program = Program {
            path: program()?,
            image: std::env::var_os("APPTAINER_CONTAINER").map(PathBuf::from),
        };
        Ok(Script { request, directory, program, logs: None, adoption }.text()?)
    }
}

fn nothing_to_submit(store: &Store) -> Result {
    note("the study is complete, so nothing was submitted");
    print(format!("Results: {}", store.results_path().display()))
}

impl From<SlurmError> for Error {
    fn from(error: SlurmError) -> Self {
        match error {
            SlurmError::Request(_) => Self::input(error),
            SlurmError::Store(error) => error.into(),
            _ => Self::failure(error),
        }
    }
}

/// Slurm has the last word on its limits, so a queue that cannot be read stops nothing.
fn queue(directory: &Path) -> Queue {
    Queue::read(directory).unwrap_or_else(|error| {
        if let SlurmError::Failed(..) = error {
            note(format!("your other jobs were not counted, since {error}"));
        }
        Queue::default()
    })
}

fn usual_chain(request: &Request, estimate: &Estimate, room: usize) -> usize {
    let left = estimate.core_seconds;
    let needed = slurm::jobs_needed(request, left);
    let chain = needed.min(LONGEST_USUAL_CHAIN).min(room);
    let about = if estimate.is_lower_bound { "more than" } else { "about" };
    note(format!("the study needs {about} {} core-hours", significant(left / 3600.0)));
    if chain < needed || estimate.is_lower_bound {
        note(format!(
            "Warning: {} of this size may not finish it. Ask for more --time, --workers or \
             --chain, or submit again later.",
            counted(chain, "job")
        ));
    }
    chain
}

/// Prints each job's id.
fn enqueue(request: &Request, directory: &Path, chain: usize, earlier: &[u64]) -> Result {
    let mut ids = Vec::new();
    let outcome = slurm::submit(request, directory, &program()?, chain, earlier, |id| ids.push(id));
    let listed = |ids: &[u64]| Vec::from_iter(ids.iter().map(u64::to_string)).join(" ");
    if !ids.is_empty() {
        note(format!("Submitted {}.", describe(request, ids.len())));
        if !earlier.is_empty() {
            let earlier = listed(earlier);
            note(format!("It waits for this directory's earlier jobs, or `scancel {earlier}`."));
        }
        note(format!("To stop it: `scancel {}`", listed(&ids)));
        ids.iter().try_for_each(print)?;
    }
    match outcome {
        Ok(logs) => note(format!("Logs: {}", logs.display())),
        Err(SlurmError::Failed(name, said)) if said.contains("timed out") => {
            let advice = "Slurm may have taken the job all the same: look with `squeue --me`";
            return Err(SlurmError::Failed(name, format!("{said}\n{advice}")).into());
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

fn describe(request: &Request, chain: usize) -> String {
    format!(
        "{}: {} of {}, for up to {}",
        if chain == 1 { "one job".to_owned() } else { format!("a chain of {chain} jobs, each") },
        counted(request.workers, if request.shards { "shard" } else { "worker" }),
        counted(request.cpus, "core"),
        request.time,
    )
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .map_err(|cause| Error::input(format!("cannot use {}: {cause}", path.display())))
}

/// The one name of a directory that may not exist yet. Scratch is often reached by a link in home.
fn resolved(directory: &Path) -> Result<PathBuf> {
    let follow = |path: PathBuf, part| {
        let path = path.join(part);
        path.canonicalize().unwrap_or(path)
    };
    Ok(absolute(directory)?.components().fold(PathBuf::new(), follow))
}

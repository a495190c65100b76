//! What the commands that compute a study have in common.

use std::path::{Path, PathBuf};

use coordinator::{Ending, RunError, ServerError};
use store::{Ledger, Store};
use study::file::Loaded;
use study::{Snapshot, Study};

use crate::error::{Error, Result};
use crate::outline::outline;
use crate::output::{note, print};
use crate::words::{counted, first_line};

/// More threads than this is a slip of the finger.
const MOST_THREADS: u64 = 4096;
const FAILURES_SHOWN: usize = 3;

/// A study, and the directory for its results.
#[derive(clap::Args)]
pub struct Target {
    /// The study file; or a results directory, to go on with the study that it holds
    pub study: PathBuf,
    /// The results directory [default: results/ and the study file's stem]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run this many replicates, in place of the file's count
    #[arg(long, value_name = "R")]
    pub replicates: Option<usize>,
}

impl Target {
    /// The checked study of the file; `None` if the user gave a results directory in its place.
    /// Either way, it gives the warnings about the data.
    pub fn study_file(&self) -> Result<Option<Study>> {
        let warn = |snapshot: &Snapshot| {
            snapshot.warnings.iter().for_each(|it| note(format!("warning: {it}")))
        };
        if self.is_directory()? {
            // A directory that does not open is reported by what opens it next.
            Store::open(&self.study).iter().for_each(|store| warn(store.snapshot()));
            return Ok(None);
        }
        let study = load(&self.study, self.replicates)?.study;
        warn(study.snapshot());
        Ok(Some(study))
    }

    /// The checked study of the file or of the directory. It changes nothing.
    pub fn read(&self) -> Result<Study> {
        match self.study_file()? {
            Some(study) => Ok(study),
            None => Ok(coordinator::stored_study(&Store::open(&self.study)?)?),
        }
    }

    /// The results directory.
    pub fn directory(&self) -> PathBuf {
        match &self.out {
            Some(out) => out.clone(),
            None if self.study.is_dir() => self.study.clone(),
            None => Path::new("results").join(self.study.file_stem().unwrap_or_default()),
        }
    }

    /// Makes `study` the directory's, unless it came from there.
    pub fn adopt(&self, study: &Study) -> Result<Store> {
        if let Some(store) = self.named_store()? {
            store.check_ownership()?;
            return Ok(coordinator::renew(store, study, |text| note(text))?);
        }
        Ok(coordinator::adopt(study, &self.directory(), |text| note(text))?)
    }

    /// The results directory, if the user gave that in place of a study file.
    pub fn named_store(&self) -> Result<Option<Store>> {
        Ok(self.is_directory()?.then(|| Store::open(&self.study)).transpose()?)
    }

    fn is_directory(&self) -> Result<bool> {
        let is_directory = self.study.is_dir();
        if is_directory && (self.out.is_some() || self.replicates.is_some()) {
            return Err(Error::input(format!(
                "{} is a directory; --out and --replicates need a study file",
                self.study.display()
            )));
        }
        Ok(is_directory)
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Store(error) | RunError::Server(ServerError::Store(error)) => error.into(),
            RunError::Server(ServerError::Address(..)) => Self::input(error),
            _ => Self::failure(error),
        }
    }
}

/// Reads and checks a study file, and readies its external methods, which runs their code.
pub fn load(path: &Path, replicates: Option<usize>) -> Result<Loaded> {
    let loaded =
        study::file::read(path, replicates, worker::host::load).map_err(Error::diagnosed)?;
    worker::host::prepare(&loaded.study).map_err(Error::input)?;
    let scarcity = worker::plan::scarcity(&loaded.study);
    Ok(Loaded { study: loaded.study.with_warnings(scarcity), ..loaded })
}

/// Reads a number of threads that is at least `fewest`.
pub fn threads_from(fewest: u64) -> clap::builder::RangedU64ValueParser<usize> {
    (fewest..=MOST_THREADS).into()
}

/// This program's file, which workers and Slurm jobs start.
pub fn program() -> Result<PathBuf> {
    std::env::current_exe()
        .map_err(|cause| Error::failure(format!("cannot find skewlab's own file: {cause}")))
}

/// Tells the user how a run ended.
pub fn conclude(store: &Store, ending: Ending) -> Result {
    let directory = store.directory().display();
    match ending {
        Ending::Published(survey) => {
            let ledger = &survey.ledger;
            failures(store, ledger)?.into_iter().for_each(note);
            if ledger.rows_failed() == ledger.rows_total() {
                return Err(Error::failure("every row failed"));
            }
            let outline = outline(store, ledger.rows_total())?;
            print(format!("{outline}Results: {}", store.results_path().display()))
        }
        Ending::ShardComplete { survey, all_failed } => {
            let ledger = &survey.ledger;
            failures(store, ledger)?.into_iter().for_each(note);
            if all_failed {
                return Err(Error::failure("every row of this shard failed"));
            }
            let (done, total) = (ledger.rows_done(), ledger.rows_total());
            note(format!("this shard is complete; {directory} holds {done} of {total} rows"));
            Ok(())
        }
        Ending::Replaced => Err(Error::failure(format!(
            "another run has put a different study in {directory}, so results.parquet was not \
             written. This study's rows are saved there: repeat the command to publish them"
        ))),
        Ending::Stopped(left) => Err(Error::Stopped(format!(
            "Stopped with {} left to compute. Finished rows are saved in {directory}; repeat the \
             command to go on.",
            counted(left, "row")
        ))),
    }
}

/// Lines about the commonest failures, if any row failed.
pub fn failures(store: &Store, ledger: &Ledger) -> Result<Vec<String>> {
    let kinds = store.failures(ledger)?;
    let Some(commonest) = kinds.first() else { return Ok(Vec::new()) };
    let mut lines = vec![format!("{} failed:", counted(ledger.rows_failed(), "row"))];
    let shown = kinds.iter().take(FAILURES_SHOWN);
    lines.extend(shown.map(|kind| format!("{:>8}  {}", kind.rows, first_line(&kind.message))));
    let row = store.snapshot().grid().index(commonest.example);
    lines.push(format!("To see one: `skewlab replay {} --row {row}`", store.directory().display()));
    Ok(lines)
}

//! What the commands that compute a study have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use analysis::report::Resamplings;
use coordinator::session::Ending;
use signal_hook::consts::{SIGINT, SIGTERM, SIGUSR1, SIGXFSZ};
use store::{Ledger, Store, Survey};
use study::Study;
use study::file::Loaded;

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
    /// Checks the study, and makes it the directory's.
    pub fn open(&self) -> Result<(Store, Study)> {
        let study = self.read()?;
        let store = self.adopt(&study)?;
        let stored = std::fs::read(store.resamplings_path()).unwrap_or_default();
        if let Some(resamplings) = Resamplings::redraw(&study, &stored) {
            store.save_resamplings(&resamplings.to_json())?;
            // Drawing them took an interpreter, which a worker thread would start anew.
            worker::host::release();
        }
        Ok((store, study))
    }

    /// The directory that the user gave, if its study is complete and its data or code is gone, as
    /// after a purge. Nothing can be computed there, and nothing need be.
    pub fn complete_without_inputs(&self) -> Result<Option<(Store, Survey)>> {
        let Some(store) = self.named_store()? else { return Ok(None) };
        if store.snapshot().attachments().into_iter().all(|id| store.attachment(id).is_ok()) {
            return Ok(None);
        }
        let survey = store.survey()?;
        Ok(survey.published.then_some((store, survey)))
    }

    /// Checks the study, and changes nothing.
    pub fn read(&self) -> Result<Study> {
        match self.named_store()? {
            Some(store) => {
                let study = store.study()?;
                worker::host::prepare(&study).map_err(Error::failure)?;
                Ok(study)
            }
            None => Ok(load(&self.study, self.replicates)?.study),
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
            return Ok(store);
        }
        let (store, earlier) = Store::adopt(&self.directory(), study)?;
        if let Some(earlier) = earlier {
            let (old, new) = (earlier.snapshot(), study.snapshot());
            if old.seed != new.seed || old.evaluation != new.evaluation {
                note("the seed or the evaluation has changed, so no row of the last study is used");
            }
            for stage in new.changed_stages(old) {
                note(format!("{stage} has another version now, so its rows are recomputed"));
            }
        }
        Ok(store)
    }

    /// The results directory, if the user gave that in place of a study file.
    fn named_store(&self) -> Result<Option<Store>> {
        if !self.study.is_dir() {
            return Ok(None);
        }
        if self.out.is_some() || self.replicates.is_some() {
            return Err(Error::input(format!(
                "{} is a directory; --out and --replicates need a study file",
                self.study.display()
            )));
        }
        Ok(Some(Store::open(&self.study)?))
    }
}

/// Reads and checks a study file, and readies its external methods, which runs their code.
pub fn load(path: &Path, replicates: Option<usize>) -> Result<Loaded> {
    let loaded =
        study::file::read(path, replicates, worker::host::load).map_err(Error::diagnosed)?;
    worker::host::prepare(&loaded.study).map_err(Error::input)?;
    Ok(loaded)
}

/// Reads a number of threads that is at least `fewest`.
pub fn threads_from(fewest: u64) -> clap::builder::RangedU64ValueParser<usize> {
    (fewest..=MOST_THREADS).into()
}

/// A flag that is set, in place of the process ending, when the user or Slurm asks it to stop.
pub fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop = Arc::default();
    // Once it is handled, passing `ulimit -f` is an error like that of a full disk.
    let handlers = [SIGINT, SIGTERM, SIGUSR1].map(|signal| (signal, Arc::clone(&stop)));
    for (signal, flag) in handlers.into_iter().chain([(SIGXFSZ, Arc::default())]) {
        signal_hook::flag::register(signal, flag).map_err(Error::failure)?;
    }
    Ok(stop)
}

/// Tells the user how a session ended.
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

//! `skewlab merge`.

use std::path::PathBuf;

use store::{Publication, Store};

use crate::error::Result;
use crate::output::{note, print};
use crate::signals::stop_on_signals;

/// Join results of one study that were computed in different places
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directories to copy from
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,
    /// The directory to copy to; it may be new, or one of them
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        let sources = self.sources.iter().map(|directory| Ok(Store::open(directory)?));
        let (store, mut damaged) =
            Store::merge(&sources.collect::<Result<Vec<_>>>()?, &self.out, &stop)?;
        let survey = store.survey()?;
        let mut published = false;
        if survey.ledger.is_complete() {
            match store.publish(&stop)? {
                Publication::Published(conflicts) => {
                    conflicts.iter().for_each(note);
                    published = true;
                }
                Publication::Incomplete(more) => damaged.extend(more),
                Publication::Replaced => {}
            }
        }
        damaged.iter().for_each(|damage| note(format!("{damage} and was left out")));
        let (out, ledger) = (self.out.display(), &survey.ledger);
        note(format!("{out} holds {} of {} rows", ledger.rows_done(), ledger.rows_total()));
        if published {
            return print(format!("Results: {}", store.results_path().display()));
        }
        note(format!("To compute the rest: `skewlab run {out}`"));
        Ok(())
    }
}

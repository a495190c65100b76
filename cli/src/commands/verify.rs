//! `skewlab verify`.

use std::path::PathBuf;

use analysis::table::printable;
use store::Store;

use crate::error::{Error, Result};
use crate::output::{note, print};
use crate::stored_code::{RunCode, advice};
use crate::words::counted;

/// Print the digest of the results, and recompute a sample to compare bit for bit
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// How many rows to recompute, drawn anew each time
    #[arg(long, value_name = "N", default_value_t = 20)]
    sample: usize,
    #[command(flatten)]
    code: RunCode,
}

impl Arguments {
    pub fn run(self) -> Result {
        let store = Store::open(&self.directory)?;
        let threads = worker::thread_pool(worker::available_threads()).map_err(Error::failure)?;
        let found = worker::verify(&store, self.sample, self.code.choice(), &threads)?;
        print(found.stored.digest)?;
        note(format!(
            "the digest covers {} of {} rows",
            found.stored.rows, found.stored.rows_total
        ));
        found.changes.iter().for_each(note);
        if self.sample > 0 {
            let (equal, differing) = (found.equal, found.differing.len());
            let recomputed = counted(equal + differing, "row");
            note(format!("recomputed {recomputed}: {equal} equal bit for bit, {differing} not"));
        }
        if found.rows_left_out > 0 {
            note(format!(
                "left out of the sample: {} of `{}`, whose stored code was not run. {}",
                counted(found.rows_left_out, "row"),
                printable(&Vec::from_iter(found.calls_left_out).join("`, `")),
                advice(store.snapshot())
            ));
        }
        match found.faults.is_empty() {
            true => Ok(()),
            false => Err(Error::failure(found.faults.join("\n"))),
        }
    }
}

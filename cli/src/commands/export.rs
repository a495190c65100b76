//! `skewlab export`.

use std::path::PathBuf;

use store::{Format, Store};

use crate::error::{Error, Result};
use crate::output::note;
use crate::signals::stop_on_signals;

/// Write the study's finished rows to one file; works during a run
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The file to write, ending in .parquet or .csv
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result {
        let output = self.output.display();
        let format = match self.output.extension().unwrap_or_default() {
            ending if ending.eq_ignore_ascii_case("parquet") => Format::Parquet,
            ending if ending.eq_ignore_ascii_case("csv") => Format::Csv,
            _ => return Err(Error::input(format!("{output} must end in .parquet or .csv"))),
        };
        let store = Store::open(&self.directory)?;
        let gathered = store.export(&self.output, format, &*stop_on_signals()?)?;
        for damage in &gathered.damaged {
            note(format!("{damage} and was left out; the next run repairs it"));
        }
        gathered.conflicts.iter().for_each(note);
        note(format!("wrote {} of {} rows to {output}", gathered.rows, gathered.rows_total));
        Ok(())
    }
}

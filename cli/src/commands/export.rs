//! `skewlab export`.

use std::path::PathBuf;

use store::{Format, PredictionCounts, Store};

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
    /// Write each test row's label, score and prediction instead; needs `predictions = true`
    #[arg(long)]
    predictions: bool,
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
        let stop = stop_on_signals()?;
        let (gathered, predictions) = if self.predictions {
            let (gathered, counts) = store.export_predictions(&self.output, format, &stop)?;
            (gathered, Some(counts))
        } else {
            (store.export(&self.output, format, &stop)?, None)
        };
        for damage in &gathered.damaged {
            note(format!("{damage} and was left out; the next run repairs it"));
        }
        gathered.conflicts.iter().for_each(note);
        let (rows, total) = (gathered.rows, gathered.rows_total);
        match predictions {
            None => note(format!("wrote {rows} of {total} rows to {output}")),
            Some(PredictionCounts { written, rows_lost }) => {
                if rows_lost > 0 {
                    note(format!(
                        "the predictions of {rows_lost} of the rows are lost; the next run restores them"
                    ));
                }
                let rows = rows - rows_lost;
                note(format!(
                    "wrote {written} predictions, from {rows} of {total} rows, to {output}"
                ));
            }
        }
        Ok(())
    }
}

//! `skewlab status`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use store::{Activity, OldestRow, Store, Survey};

use crate::error::Result;
use crate::output::{note, print_if_read};
use crate::progress::{running, speed};
use crate::running::failures;
use crate::words::counted;

const WORKERS_SHOWN: usize = 20;
const FAILURES_IN_JSON: usize = 20;
const WATCH_EVERY: Duration = Duration::from_secs(5);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[J";

/// Show how far a study has come, and who is computing it
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Show it again every few seconds, until the study is complete
    #[arg(long)]
    watch: bool,
}

impl Arguments {
    pub fn run(self) -> Result {
        let redraw = self.watch && !self.json && std::io::stdout().is_terminal();
        loop {
            let status = Status::of(&self.directory)?;
            let text = if self.json { status.json()? } else { status.text()? };
            let is_read =
                print_if_read(format!("{}{text}", if redraw { CLEAR_SCREEN } else { "" }))?;
            for damage in &status.survey.damaged {
                note(format!("{damage}; the next run repairs it"));
            }

            if !self.watch || !is_read || status.survey.published {
                return Ok(());
            }
            std::thread::sleep(WATCH_EVERY);
        }
    }
}

struct Status {
    store: Store,
    survey: Survey,
    runs: Vec<Activity>,
}

impl Status {
    fn of(directory: &Path) -> Result<Self> {
        let store = Store::open(directory)?;
        let survey = store.survey()?;
        let runs = if survey.published { Vec::new() } else { store.activities() };
        Ok(Self { store, survey, runs })
    }

    fn rows_left(&self) -> usize {
        self.survey.ledger.rows_total() - self.survey.ledger.rows_done()
    }

    fn rows_per_second(&self) -> Option<f64> {
        self.runs.iter().filter_map(|run| run.rows_per_second).reduce(|sum, rate| sum + rate)
    }

    /// The slowest run's time, stretched by any rows that no live run has taken on.
    fn seconds_left(&self) -> Option<f64> {
        let slowest = self.runs.iter().filter_map(|run| run.seconds_left).reduce(f64::max)?;
        let taken_on: usize = self.runs.iter().map(|run| run.rows_left).sum();
        Some(slowest * (self.rows_left() as f64 / taken_on.max(1) as f64).max(1.0))
    }

    fn oldest_row(&self) -> Option<&OldestRow> {
        let rows = self.runs.iter().filter_map(|run| run.oldest_row.as_ref());
        rows.max_by(|left, right| left.seconds.total_cmp(&right.seconds))
    }

    fn text(&self) -> Result<String> {
        let ledger = &self.survey.ledger;
        let (done, total) = (ledger.rows_done(), ledger.rows_total());
        let mut lines = vec![format!(
            "{done} of {total} rows done ({}%), {} failed, {} remaining",
            100 * done / total,
            ledger.rows_failed(),
            self.rows_left(),
        )];
        let workers = self.runs.iter().flat_map(|run| run.workers.iter().map(move |it| (run, it)));
        let count = workers.clone().count();
        lines.push(if self.survey.published {
            format!("Complete: {}", self.store.results_path().display())
        } else if self.runs.is_empty() {
            format!("Not running. To go on: `skewlab run {}`", self.store.directory().display())
        } else {
            let threads = workers.clone().map(|(_, worker)| worker.threads).sum();
            let mut parts = vec![counted(count, "worker"), counted(threads, "thread")];
            parts.extend(speed(self.rows_per_second(), self.seconds_left()));
            format!("Running: {}", parts.join(", "))
        });
        lines.extend(workers.take(WORKERS_SHOWN).map(|(run, worker)| {
            let shard =
                if run.shard == "0/1" { String::new() } else { format!(", shard {}", run.shard) };
            let (threads, rows) = (counted(worker.threads, "thread"), counted(worker.rows, "row"));
            format!("  {}: {threads}, {rows}{shard}", worker.name)
        }));
        lines.extend(
            (count > WORKERS_SHOWN).then(|| format!("  and {} more", count - WORKERS_SHOWN)),
        );
        lines.extend(self.oldest_row().map(|row| format!("Oldest, {}", running(row))));
        lines.extend(failures(&self.store, ledger)?);
        Ok(lines.join("\n"))
    }

    fn json(&self) -> Result<String> {
        let (ledger, grid) = (&self.survey.ledger, self.store.snapshot().grid());
        let failures = self.store.failures(ledger)?.into_iter().take(FAILURES_IN_JSON).map(|kind| {
            json!({ "message": kind.message, "rows": kind.rows, "row": grid.index(kind.example) })
        });
        let status = json!({
            "rows_done": ledger.rows_done(),
            "rows_failed": ledger.rows_failed(),
            "rows_remaining": self.rows_left(),
            "rows_total": ledger.rows_total(),
            "complete": self.survey.published,
            "running": !self.runs.is_empty(),
            "rows_per_second": self.rows_per_second(),
            "seconds_left": self.seconds_left(),
            "workers": Vec::from_iter(self.runs.iter().flat_map(|run| &run.workers)),
            "oldest_row": self.oldest_row(),
            "failures": Vec::from_iter(failures),
            "damaged_files": self.survey.damaged.len(),
        });
        Ok(status.to_string())
    }
}

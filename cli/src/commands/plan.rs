//! `skewlab plan`.

use std::path::PathBuf;
use std::time::Instant;

use comfy_table::{CellAlignment, Table, presets};
use coordinator::slurm::{self, Cluster, Request, quoted};
use store::Store;
use study::file::{DataFile, Loaded};
use study::{Precision, Study};
use worker::plan::{self, Estimate, Memory, Workload};

use crate::error::Result;
use crate::output::{note, print};
use crate::running::{load, threads_from};
use crate::words::{counted, duration, significant};

/// The most failures of a trial that are shown.
const FAILURES_SHOWN: usize = 3;

/// Check a study, and print its size, data, warnings and estimated cost
#[derive(clap::Args)]
pub struct Arguments {
    /// The study file
    study: PathBuf,
    /// Cost only the rows that this results directory lacks
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give the memory for this many threads [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(1))]
    threads: Option<usize>,
    /// Plan this many replicates, in place of the file's count
    #[arg(long, value_name = "R")]
    replicates: Option<usize>,
}

impl Arguments {
    pub fn run(self) -> Result {
        let start = Instant::now();
        let Loaded { study, files } = load(&self.study, self.replicates)?;
        let loading = start.elapsed();
        let grid = study.grid();
        print(format!(
            "{} rows = {} x {} x {}, in {}",
            grid.rows(),
            counted(grid.scenarios, "scenario"),
            counted(grid.pipelines, "pipeline"),
            counted(grid.replicates, "replicate"),
            counted(grid.jobs(), "job"),
        ))?;
        if let Some(Precision { min, mcse, metric }) = &study.snapshot().precision {
            print(format!(
                "That is the most, and so is the time below: from {min} replicates on, a scenario \
                 stops once {metric} has an MCSE of {mcse} or less in all its cells."
            ))?;
        }
        if !files.is_empty() {
            print(format!("\n{}", facts(&files)))?;
        }
        for DataFile { name, path, table, .. } in &files {
            let reading = textwrap::indent(&table.description.to_string(), "  ");
            print(format!("\n{name}: {}\n{reading}", path.display()))?;
        }
        let workload = self.workload(&study)?;
        let mut estimate = plan::estimate(&study, &workload);
        // A run reads the files and starts the interpreters too.
        estimate.core_seconds += loading.as_secs_f64();
        for warning in warnings(&study, &estimate) {
            print(format!("\nWarning: {warning}"))?;
        }
        if let Some(out) = &self.out {
            let missing = match workload.rows() {
                0 => {
                    return print(format!(
                        "\n{} has every row: nothing to compute.",
                        out.display()
                    ));
                }
                1 => "1 row is".to_owned(),
                rows => format!("{rows} rows are"),
            };
            print(format!("\n{missing} missing from {}, at this cost:", out.display()))?;
        }
        let threads = self.threads.unwrap_or_else(worker::available_threads);
        print(format!("\n{}", cost(&estimate, Memory::of(&study), threads)))?;
        print(self.submission(&estimate))?;
        note(format!("Next: `skewlab run {}`", self.target()));
        Ok(())
    }

    fn workload(&self, study: &Study) -> Result<Workload> {
        let Some(out) = &self.out else { return Ok(Workload::whole(study.grid())) };
        let ledger = Store::rows_done_of(study, out)?;
        Ok(Workload::missing(study.grid(), |slot| ledger.is_done(slot)))
    }

    /// The arguments that make another command compute what was planned.
    fn target(&self) -> String {
        let out = self.out.as_ref().map_or(String::new(), |it| format!(" --out {}", quoted(it)));
        let replicates = self.replicates.map_or(String::new(), |it| format!(" --replicates {it}"));
        format!("{}{out}{replicates}", quoted(&self.study))
    }

    fn submission(&self, estimate: &Estimate) -> String {
        let Request { time, workers, cpus, .. } =
            slurm::suggest(estimate.core_seconds, estimate.longest_job_seconds, Cluster::here());
        format!(
            "Slurm:  skewlab submit {} --time {time} --workers {workers} --cpus {cpus}",
            self.target()
        )
    }
}

fn facts(files: &[DataFile]) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.set_header(["data", "rows", "features", "minority", "%", "IR", "LOF outliers"]);
    for file in files {
        let shape = file.table.data.shape();
        let minority = shape.positives.min(shape.rows - shape.positives);
        let outliers = match plan::minority_outliers(&file.table.data) {
            Some((0, _)) => "no".to_owned(),
            Some((found, among)) => format!("yes, {found} of {among}"),
            None => "unknown".to_owned(),
        };
        table.add_row([
            file.name.clone(),
            shape.rows.to_string(),
            shape.features.to_string(),
            minority.to_string(),
            format!("{:.2}", 100.0 * minority as f64 / shape.rows as f64),
            format!("{:.2}", shape.ir),
            outliers,
        ]);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if (1..=5).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

fn warnings(study: &Study, estimate: &Estimate) -> Vec<String> {
    let failures = estimate.failures.iter().take(FAILURES_SHOWN).map(|failure| {
        format!(
            "In a trial on `{}`, {} failed: {}",
            study.scenarios()[failure.scenario].name,
            study.pipelines()[failure.pipeline].labels.values().join(" / "),
            failure.message
        )
    });
    let unshown = estimate.failures.len().saturating_sub(FAILURES_SHOWN);
    let more = (unshown > 0).then(|| format!("So did {}.", counted(unshown, "more pipeline")));
    plan::warnings(study).into_iter().chain(failures).chain(more).collect()
}

fn cost(estimate: &Estimate, memory: Memory, threads: usize) -> String {
    let about = if estimate.is_lower_bound { "more than" } else { "about" };
    let megabytes = |bytes: usize| bytes.div_ceil(1_000_000);
    format!(
        "Time:   {about} {} core-hours ({} on one core of this machine); the longest job {about} {}\n\
         Memory: about {} MB a process, plus {} MB a thread\n        which is {} MB with {}",
        significant(estimate.core_seconds / 3600.0),
        duration(estimate.core_seconds),
        duration(estimate.longest_job_seconds),
        megabytes(memory.shared()),
        megabytes((memory.total(threads) - memory.shared()) / threads),
        megabytes(memory.total(threads)),
        counted(threads, "thread"),
    )
}

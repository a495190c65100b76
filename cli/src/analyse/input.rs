//! Results from a directory or from an exported file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use analysis::results::{Column, Condition, Reader, Wanted};
use analysis::summary::{USUAL, usual_metrics};
use analysis::{Metric, Results};
use store::Store;

use crate::error::{Error, Result};
use crate::output::note;

const PARQUET_START: &[u8] = b"PAR1";

#[derive(clap::Args)]
pub struct Input {
    /// A results directory, finished or not, or an exported Parquet file
    #[arg(value_name = "RESULTS")]
    pub path: PathBuf,
    /// Keep only some cells, as in model=logit,forest or 'n>=500'; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    pub conditions: Vec<Condition>,
}

impl Input {
    pub fn read(&self, wanted: &Wanted) -> Result<Results> {
        let results = match self.path.is_dir() {
            true => read_store(&Store::open(&self.path)?, wanted)?,
            false => read_file(&self.path, wanted)?,
        };
        Ok(results.filter(&self.conditions)?)
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot read results from {}: {cause}", path.display()))
}

fn read_file(path: &Path, wanted: &Wanted) -> Result<Results> {
    let mut start = Vec::new();
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let read = (&file).take(PARQUET_START.len() as u64).read_to_end(&mut start);
    read.map_err(|cause| unreadable(path, cause))?;
    if start != PARQUET_START {
        let cause = "it is not a Parquet file, and CSV or other text does not hold the study. Give \
                     the results directory, or a file from `skewlab export DIR -o rows.parquet`";
        return Err(unreadable(path, cause));
    }
    Results::read(file, wanted).map_err(|cause| unreadable(path, cause))
}

/// From `results.parquet` if it stands, which is far quicker than joining the parts.
pub fn read_store(store: &Store, wanted: &Wanted) -> Result<Results> {
    let published = read_file(&store.results_path(), wanted).ok();
    if let Some(results) = published.filter(|it| it.snapshot() == &**store.snapshot()) {
        return Ok(results);
    }
    let refuse = |cause| unreadable(store.directory(), cause);
    let mut reader = Reader::new((**store.snapshot()).clone(), wanted).map_err(refuse)?;
    let mut fault = None;
    let gathered =
        store.read(|_| true, |rows| fault = fault.take().or(reader.take(&rows.batch).err()))?;
    gathered.damaged.iter().for_each(|damage| note(format!("{damage}, and is left out")));
    gathered.conflicts.iter().for_each(note);
    fault.map_or_else(|| Ok(reader.finish(Some(gathered.digest.to_string()))), |it| Err(refuse(it)))
}

#[derive(clap::Args)]
pub struct Metrics {
    /// The metrics, or `all` [default: f1,mcc; rank_rate for a study without a model]
    #[arg(long = "metric", visible_alias = "metrics", value_name = "NAMES", value_delimiter = ',')]
    names: Vec<String>,
}

impl Metrics {
    /// The results with these metrics, and with each split's values if `folds` is set.
    pub fn read(&self, input: &Input, folds: bool) -> Result<(Results, Vec<Metric>)> {
        let mut metrics: Vec<Metric> = Vec::new();
        match self.names.as_slice() {
            [] => metrics.extend(USUAL),
            names if is_word(names, "all") => metrics.extend(Metric::all()),
            names => {
                for name in names {
                    let metric = name.parse()?;
                    metrics.extend((!metrics.contains(&metric)).then_some(metric));
                }
            }
        }
        let results = input.read(&Wanted { metrics: metrics.clone(), folds, selections: false })?;
        if self.names.is_empty() {
            metrics = usual_metrics(&results);
        }
        Ok((results, metrics))
    }
}

fn is_word(names: &[String], word: &str) -> bool {
    matches!(names, [only] if only.trim().eq_ignore_ascii_case(word))
}

/// The factors that `names` lists, or `None` if it is empty. `all` and `none` say what they mean.
pub fn columns(results: &Results, names: &[String]) -> Result<Option<Vec<Column>>> {
    let mut columns = Vec::new();
    if is_word(names, "all") {
        columns = results.varying();
    } else if !is_word(names, "none") {
        for name in names {
            let column = results.column(name)?;
            columns.extend((!columns.contains(&column)).then_some(column));
        }
    }
    Ok((!names.is_empty()).then_some(columns))
}

//! Results from a directory or from an exported file.

use std::path::PathBuf;

use analysis::results::{Column, Condition, Source, Wanted};
use analysis::summary::{USUAL, usual_metrics};
use analysis::{Metric, Results};

use crate::error::Result;
use crate::output::note;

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
    pub fn open(&self) -> Result<Source> {
        Ok(Source::open(&self.path)?)
    }

    pub fn read(&self, source: &Source, wanted: &Wanted) -> Result<Results> {
        Ok(read(source, wanted)?.filter(&self.conditions)?)
    }
}

/// Reads results, and tells the user of any damage.
pub fn read(source: &Source, wanted: &Wanted) -> Result<Results> {
    let (results, warnings) = source.read(wanted)?;
    warnings.iter().for_each(note);
    Ok(results)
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
        let source = input.open()?;
        let mut metrics: Vec<Metric> = Vec::new();
        match self.names.as_slice() {
            [] => metrics.extend(USUAL),
            names if is_word(names, "all") => metrics.extend(Metric::all(source.snapshot())),
            names => metrics = named_metrics(names, source.snapshot())?,
        }
        let results =
            input.read(&source, &Wanted { metrics: metrics.clone(), folds, selections: false })?;
        if self.names.is_empty() {
            metrics = usual_metrics(&results);
        }
        Ok((results, metrics))
    }
}

/// The metrics that `names` lists, each once.
pub fn named_metrics(names: &[String], snapshot: &study::Snapshot) -> Result<Vec<Metric>> {
    let mut metrics = Vec::new();
    for name in names {
        let metric = Metric::named(name, snapshot)?;
        metrics.extend((!metrics.contains(&metric)).then_some(metric));
    }
    Ok(metrics)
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

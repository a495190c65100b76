//! `skewlab report`.

use std::path::{Path, PathBuf};

use analysis::report::{Report, Resamplings, Sources};
use store::{Store, figures_folder, save_report};

use crate::analyse::{Input, named_metrics};
use crate::error::{Error, Result};
use crate::output::{note, print};

const MAX_METRICS: usize = 3;

/// Write one offline HTML page, and each of its figures as PDF, SVG and CSV
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The metrics that methods are judged by, the chief first [default: f1,mcc]
    #[arg(long = "metric", visible_alias = "metrics", value_name = "NAMES", value_delimiter = ',')]
    metrics: Vec<String>,
    /// The page; its figures go in a folder beside it [default: report.html in the results
    /// directory, or the Parquet file's name with .html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result {
        let (input, source) = (&self.input, &self.input.path);
        if self.metrics.len() > MAX_METRICS {
            return Err(Error::input(format!(
                "a report's figures have room for {MAX_METRICS} metrics"
            )));
        }
        let opened = input.open()?;
        let scores = named_metrics(&self.metrics, opened.snapshot())?;
        let results = input.read(&opened, &Report::wanted(opened.snapshot(), &scores))?;
        let usual = if source.is_dir() {
            source.join("report.html")
        } else {
            source.with_extension("html")
        };
        let page = self.output.unwrap_or(usual);
        if !page.extension().is_some_and(|it| it.eq_ignore_ascii_case("html")) {
            return Err(Error::input(format!("{} must end in .html", page.display())));
        }
        let folder = figures_folder(&page);
        let directory = directory_of(source);
        let named = directory.as_deref().unwrap_or(source);
        let title = if directory.is_some() { named.file_name() } else { named.file_stem() };
        let report = Report::new(Sources {
            results: &results,
            scores: &scores,
            conditions: &input.conditions,
            resamplings: &directory.as_deref().and_then(resamplings).unwrap_or_default(),
            title: &title.unwrap_or_default().to_string_lossy(),
            folder: &folder.file_name().unwrap_or_default().to_string_lossy(),
        });
        save_report(&page, &report.html, &report.files)?;
        report.findings.iter().for_each(|finding| note(analysis::table::printable(finding)));
        print(page.display())
    }
}

/// The results directory that `source` is, or whose `results.parquet` it is.
fn directory_of(source: &Path) -> Option<PathBuf> {
    let source = source.canonicalize().ok()?;
    if source.is_dir() {
        return Some(source);
    }
    let store = Store::open(source.parent()?).ok().filter(|it| it.results_path() == source)?;
    Some(store.directory().to_owned())
}

/// Only some studies have them.
fn resamplings(directory: &Path) -> Option<Resamplings> {
    let damaged = |damage| note(format!("{damage}; `skewlab run` writes it anew"));
    Store::open(directory).ok()?.resamplings().map_err(damaged).ok()?
}

//! `skewlab report`.

use std::fs;
use std::path::{Path, PathBuf};

use analysis::report::{Report, Resamplings, Sources};
use store::Store;

use crate::analyse::{Input, write};
use crate::error::{Error, Result};
use crate::output::{note, print};

/// Lists the files that the last report wrote, so that the next can take away its stale figures
/// and nothing else.
const WRITTEN: &str = ".written";

/// Write one offline HTML page, and each of its figures as PDF, SVG and CSV
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The page; its figures go in a folder beside it [default: report.html in the results
    /// directory, or the Parquet file's name with .html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result {
        let (input, source) = (&self.input, &self.input.path);
        let results = input.read(&Report::wanted())?;
        let usual = if source.is_dir() {
            source.join("report.html")
        } else {
            source.with_extension("html")
        };
        let page = self.output.unwrap_or(usual);
        if !page.extension().is_some_and(|it| it.eq_ignore_ascii_case("html")) {
            return Err(crate::error::Error::input(format!(
                "{} must end in .html",
                page.display()
            )));
        }
        let folder = format!("{}-figures", page.file_stem().unwrap_or_default().to_string_lossy());
        let directory = directory_of(source);
        let named = directory.as_deref().unwrap_or(source);
        let title = if directory.is_some() { named.file_name() } else { named.file_stem() };
        let report = Report::new(Sources {
            results: &results,
            conditions: &input.conditions,
            resamplings: &directory.as_deref().and_then(resamplings).unwrap_or_default(),
            title: &title.unwrap_or_default().to_string_lossy(),
            folder: &folder,
        });
        write(&page, report.html.as_bytes(), input)?;
        save_files(&page.with_file_name(&folder), &report.files, input)?;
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
    let path = Store::open(directory).ok()?.resamplings_path();
    let damaged = |_| note(format!("{} is damaged; `skewlab run` writes it anew", path.display()));
    Resamplings::from_json(&fs::read(&path).ok()?).map_err(damaged).ok()
}

fn save_files(folder: &Path, files: &[(String, Vec<u8>)], input: &Input) -> Result {
    let failed = |cause| Error::failure(format!("cannot write in {}: {cause}", folder.display()));
    fs::create_dir_all(folder).map_err(failed)?;
    let earlier = fs::read_to_string(folder.join(WRITTEN)).unwrap_or_default();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        if earlier.lines().any(|name| entry.file_name() == name) {
            fs::remove_file(entry.path()).map_err(failed)?;
        }
    }
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    write(&folder.join(WRITTEN), names.join("\n").as_bytes(), input)?;
    files.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes, input))
}

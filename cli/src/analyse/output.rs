//! A table to stdout or to a file, and its notes to stderr.

use std::path::PathBuf;

use analysis::Table;
use analysis::summary::Precision;
use store::OutputFile;

use crate::error::{Error, Result};
use crate::output::{note, print};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Table,
    Csv,
    Parquet,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
}

#[derive(clap::Args)]
pub struct Output {
    /// The confidence level of intervals
    #[arg(long, default_value = "0.95", value_parser = level)]
    level: f64,
    /// The decimals shown; CSV and Parquet keep them all
    #[arg(long, default_value = "4", value_parser = clap::value_parser!(u8).range(..=15))]
    digits: u8,
    /// The format [default: by the ending of --output, else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// A number from 0 to 1, or a percentage.
pub fn share(text: &str) -> std::result::Result<f64, String> {
    let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = number.trim().parse::<f64>().map(|number| number / whole);
    let share = share.ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "write a share from 0 to 1, such as 0.95, or a percentage".to_owned())
}

fn level(text: &str) -> std::result::Result<f64, String> {
    let level = share(text).ok().filter(|level| (0.5..1.0).contains(level));
    level.ok_or_else(|| "write a confidence level from 0.5 to below 1, such as 0.95".to_owned())
}

impl Output {
    pub fn precision(&self) -> Precision {
        Precision { level: self.level, decimals: self.digits.into() }
    }

    pub fn write(&self, table: &Table) -> Result {
        let bytes = match self.format()? {
            Format::Table => table.terminal().into_bytes(),
            Format::Csv => table.csv(),
            Format::Parquet => table.parquet(),
            Format::Markdown => table.markdown().into_bytes(),
            Format::Latex => table.latex().into_bytes(),
        };
        match &self.output {
            Some(path) => OutputFile::save(path, &bytes)?,
            None => print(String::from_utf8_lossy(&bytes).trim_end_matches('\n'))?,
        }
        table.notes.iter().for_each(note);
        Ok(())
    }

    fn format(&self) -> Result<Format> {
        match (self.format, &self.output) {
            (Some(Format::Parquet), None) => {
                Err(Error::input("Parquet needs a file: give -o FILE"))
            }
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Table),
            (None, Some(path)) => {
                let ending = path.extension().unwrap_or_default().to_string_lossy();
                clap::ValueEnum::from_str(&ending, true).map_err(|_| {
                    Error::input(format!(
                        "{} does not end in .csv, .parquet, .md, .tex or .txt; give --format",
                        path.display()
                    ))
                })
            }
        }
    }
}

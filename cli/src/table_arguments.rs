//! The arguments that name a user's table and say how to read it.

use std::path::{Path, PathBuf};

use clap::Args;
use sim_core::Seed;
use table::{Decimal, Description, Duplicates, Label, List, Missing, Options, TableError};

use crate::error::{Error, Result};
use crate::output::note;

const READING: &str = "Reading the table";

#[derive(Args)]
pub struct TableArguments {
    /// The table: CSV, TSV, ARFF, KEEL, LIBSVM, xlsx or Parquet; text may be gzipped
    pub file: PathBuf,
    /// The column of class labels: its name, or its number from 1
    #[arg(long, value_name = "COL")]
    target: String,
    /// The same seed gives the same result
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Use the columns in their own units, and not as z-scores
    #[arg(long)]
    no_scale: bool,
    /// Labels of the positive class [default: the rarer of two, or all that are not negative]
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true, help_heading = READING)]
    positive: Vec<String>,
    /// Labels of the negative class [default: all that are not positive]
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true, help_heading = READING)]
    negative: Vec<String>,
    /// Columns that are not features; `*` stands for any text
    #[arg(long, value_name = "COLS", help_heading = READING)]
    drop: Vec<String>,
    /// Columns whose values are categories, even if they are numbers
    #[arg(long, value_name = "COLS", help_heading = READING)]
    categorical: Vec<String>,
    /// Two-valued columns to treat as any other number; `*` for all
    #[arg(long, value_name = "COLS", help_heading = READING)]
    numeric: Vec<String>,
    /// Columns that are features although they look like identifiers, dates or leaks
    #[arg(long, value_name = "COLS", help_heading = READING)]
    keep: Vec<String>,
    /// The column whose rows stay on one side of every split [default: an identifier that repeats]
    #[arg(long, value_name = "COL", help_heading = READING)]
    group: Option<String>,
    /// Whether identical rows stay `together` in splits, or may fall `apart`
    #[arg(long, value_name = "HOW", value_parser = duplicates, help_heading = READING)]
    duplicates: Option<Duplicates>,
    /// The features are in rows, and the samples in columns
    #[arg(long, help_heading = READING)]
    transpose: bool,
    /// Values that mean "missing", besides the usual ones; `COL=VALUES` for one column
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true, help_heading = READING)]
    missing: Vec<String>,
    /// The line that names the columns, or 0 if none does
    #[arg(long, value_name = "LINE", help_heading = READING)]
    header: Option<usize>,
    /// The character between fields, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = separator, help_heading = READING)]
    separator: Option<char>,
    /// The decimal mark, `.` or `,`
    #[arg(long, value_name = "MARK", value_parser = decimal, help_heading = READING)]
    decimal: Option<Decimal>,
    /// The encoding of a text file, such as windows-1250
    #[arg(long, value_name = "NAME", help_heading = READING)]
    encoding: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME", help_heading = READING)]
    sheet: Option<String>,
}

impl TableArguments {
    pub fn load<T>(
        &self,
        load: impl FnOnce(&Path, &Options) -> std::result::Result<T, TableError>,
    ) -> Result<T> {
        let options = Options {
            target: self.target.as_str().into(),
            positive: items(&self.positive),
            negative: items(&self.negative),
            drop: items(&self.drop),
            categorical: items(&self.categorical),
            keep: items(&self.keep),
            numeric: items(&self.numeric),
            group: self.group.as_deref().map(Into::into),
            duplicates: self.duplicates,
            transpose: self.transpose,
            missing: self.missing.iter().flat_map(|it| missing(it)).collect(),
            header: self.header,
            separator: self.separator,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
        };
        load(&self.file, &options).map_err(Error::diagnosed)
    }

    /// Says how the table was read.
    pub fn describe(&self, description: &Description) {
        note(format!(
            "{}\n  {}",
            self.file.display(),
            description.to_string().replace('\n', "\n  ")
        ));
        description.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    }

    pub fn seed(&self) -> Seed {
        Seed::new(self.seed)
    }

    pub fn scale(&self) -> bool {
        !self.no_scale
    }
}

/// Splits each argument at its commas; `\,` is a comma inside an item.
fn items<T: for<'a> FromIterator<&'a str>>(arguments: &[String]) -> T {
    // No argument can hold a NUL.
    let joined = arguments.join(",").replace("\\,", "\0");
    let items = joined.split(',').filter(|item| !item.is_empty());
    let items: Vec<_> = items.map(|item| item.replace('\0', ",")).collect();
    items.iter().map(String::as_str).collect()
}

/// In `-,insulin=0,-1,age=99`, a value belongs to the column that was last named, if any.
fn missing(argument: &str) -> Vec<Missing> {
    let mut column = None;
    let entry = |Label(item): Label| {
        let named = item.split_once('=').filter(|(name, _)| !name.is_empty());
        column = named.map(|(name, _)| name.to_owned()).or(column.take());
        let value = Label::from(named.map_or(item.as_str(), |(_, value)| value));
        match &column {
            Some(name) => Missing::ByColumn([(name.clone(), List(vec![value]))].into()),
            None => Missing::Anywhere(value),
        }
    };
    items::<List<Label>>(&[argument.to_owned()]).0.into_iter().map(entry).collect()
}

fn duplicates(text: &str) -> std::result::Result<Duplicates, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "write `together` or `apart`")
}

fn separator(text: &str) -> std::result::Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "write one character, or `tab`"),
    }
}

fn decimal(text: &str) -> std::result::Result<Decimal, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "write `.` or `,`")
}

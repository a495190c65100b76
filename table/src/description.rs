//! How a data file was read, for its user to check.

use std::fmt;

use serde::{Deserialize, Serialize};
use wording::counted;

use crate::error::{listed, quoted};

/// What was found in a data file. It displays as a few lines, however wide the table is; the
/// `warnings` are for the caller to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The file's format.
    pub format: Format,
    /// Whether the file names its columns. If not, they are `V1`, `V2` and so on.
    pub header: bool,
    /// The positive class.
    pub positive: Class,
    /// The negative class.
    pub negative: Class,
    /// Rows left out because their label is missing.
    pub unlabelled_rows: usize,
    /// Rows left out because their label is in neither class.
    pub other_rows: usize,
    /// How many of the two classes' rows come from a test file.
    pub test_rows: usize,
    /// The number of groups, if a column gives them.
    pub groups: Option<usize>,
    /// Every column of the file, in order.
    pub columns: Vec<ColumnReading>,
    /// What was left out, or used in spite of a doubt, without the user's asking.
    pub warnings: Vec<String>,
}

/// The format of a data file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Text with this character between fields; a space stands for any run of spaces and tabs.
    Delimited(char),
    /// Weka's ARFF, or KEEL's dialect of it.
    Arff,
    /// The sparse text of LIBSVM.
    Libsvm,
    /// The sheet of this name in an xlsx workbook.
    Sheet(String),
    /// Apache Parquet.
    Parquet,
}

/// One of the two classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    /// Its labels, the commonest first.
    pub labels: Vec<String>,
    /// The number of its rows.
    pub rows: usize,
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnReading {
    /// The column's name.
    pub name: String,
    /// What became of it.
    pub role: Role,
    /// Its missing values, among the rows of the two classes.
    pub missing: usize,
}

/// What became of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It holds the labels.
    Target,
    /// A feature of numbers.
    Numeric,
    /// A feature with this many levels.
    Categorical(usize),
    /// One of several columns that code a category.
    OneHot,
    /// Its rows stay on one side of every split.
    Group,
    /// Left out by `drop`.
    Dropped,
    /// Left out because it seems to identify rows.
    Identifier,
    /// Left out because it holds dates.
    Date,
    /// Left out because the file does not list it among its inputs.
    NotInput,
    /// Left out because it has no value.
    Empty,
}

impl Role {
    /// Whether the column is a feature.
    pub fn is_feature(self) -> bool {
        matches!(self, Self::Numeric | Self::Categorical(_) | Self::OneHot)
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Numeric => "numeric",
            Self::Categorical(2) => "two-valued",
            Self::Categorical(_) => "categorical",
            Self::OneHot => "one-hot coded",
            Self::Group => "group",
            Self::Date => "left out as dates",
            Self::NotInput => "left out as no input",
            Self::Dropped => "dropped",
            Self::Identifier => "left out as identifiers",
            Self::Empty => "left out as empty",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Delimited(' ') => write!(formatter, "text separated by spaces"),
            Self::Delimited('\t') => write!(formatter, "text separated by tabs"),
            Self::Delimited(separator) => write!(formatter, "text separated by `{separator}`"),
            Self::Arff => write!(formatter, "ARFF or KEEL"),
            Self::Sheet(name) => write!(formatter, "xlsx, sheet {}", quoted(name)),
            Self::Libsvm => write!(formatter, "LIBSVM"),
            Self::Parquet => write!(formatter, "Parquet"),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = listed(self.labels.iter().map(|label| quoted(label)));
        write!(formatter, "{} labelled {labels}", counted(self.rows, "row"))
    }
}

impl fmt::Display for ColumnReading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut facts = Vec::new();
        if let Role::Categorical(levels @ (1 | 3..)) = self.role {
            facts.push(counted(levels, "level"));
        }
        if self.role.is_feature() && self.missing > 0 {
            facts.push(format!("{} missing", self.missing));
        }
        match facts.is_empty() {
            true => write!(formatter, "{}", quoted(&self.name)),
            false => write!(formatter, "{} ({})", quoted(&self.name), facts.join(", ")),
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = if self.header { "" } else { ", without a header" };
        write!(formatter, "format: {}{header}", self.format)?;
        write!(formatter, "\npositive: {}\nnegative: {}", self.positive, self.negative)?;
        for (rows, why) in
            [(self.other_rows, "of other labels"), (self.unlabelled_rows, "without a label")]
        {
            if rows > 0 {
                write!(formatter, "\nleft out: {} {why}", counted(rows, "row"))?;
            }
        }
        if self.test_rows > 0 {
            write!(formatter, "\ntest rows: {}", self.test_rows)?;
        }
        if let Some(groups) = self.groups {
            write!(formatter, "\ngroups: {groups}")?;
        }
        use Role::*;
        let roles = [
            Target,
            Group,
            Numeric,
            Categorical(2),
            Categorical(3),
            OneHot,
            Dropped,
            Identifier,
            Date,
            NotInput,
            Empty,
        ];
        for heading in roles.map(Role::heading) {
            let columns: Vec<_> =
                self.columns.iter().filter(|it| it.role.heading() == heading).collect();
            let names = listed(columns.iter().map(ToString::to_string));
            match columns.len() {
                0 => {}
                1 => write!(formatter, "\n{heading}: {names}")?,
                count => write!(formatter, "\n{heading} ({count}): {names}")?,
            }
        }
        Ok(())
    }
}

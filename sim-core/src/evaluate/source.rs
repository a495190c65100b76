//! Where a scenario's rows come from.

use std::sync::Arc;

use crate::data::{MAX_ROWS, Shape};
use crate::generate::{Generator, Subsample};
use crate::method::Versions;
use crate::split::{self, Design};
use crate::{Context, Dataset, Evaluation, Failure, Invalid, Method, prepare};

/// Where a scenario's rows come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// Drawn anew in each replicate.
    Generated(Method<dyn Generator>),
    /// The same rows in each replicate, split anew.
    Table(Arc<Dataset>),
    /// Some of a table's rows and features, drawn anew in each replicate.
    Subsample(Arc<Dataset>, Subsample),
}

impl Source {
    /// A table, or a subsample of it.
    pub fn of_table(table: Arc<Dataset>, subsample: Option<Subsample>) -> Self {
        match subsample {
            Some(subsample) => Self::Subsample(table, subsample),
            None => Self::Table(table),
        }
    }

    /// The table that its rows come from, unless they are generated.
    pub fn table(&self) -> Option<&Arc<Dataset>> {
        match self {
            Self::Generated(_) => None,
            Self::Table(table) | Self::Subsample(table, _) => Some(table),
        }
    }

    /// The most columns that a pipeline gets from it, with all their indicators.
    pub fn most_columns(&self) -> usize {
        let features = self.shape().features;
        let Some(table) = self.table() else { return features };
        let mut widths = prepare::most_columns(table);
        // A subsample may draw the widest features.
        widths.sort_unstable();
        widths.iter().rev().take(features).sum()
    }

    /// The versions of what its rows depend on, beyond those that every pipeline has. A table has
    /// only those that it needs, so a change to one leaves the other tables their keys.
    pub fn versions(&self) -> Versions {
        let table = match self {
            Self::Generated(generator) => return generator.versions().clone(),
            Self::Table(table) | Self::Subsample(table, _) => table,
        };
        let parts = [
            ("subsample", Subsample::VERSION, matches!(self, Self::Subsample(..))),
            ("indicators", prepare::INDICATORS_VERSION, prepare::makes_indicators(table)),
            ("groups", split::GROUPS_VERSION, table.groups.is_some()),
        ];
        parts
            .into_iter()
            .filter(|part| part.2)
            .map(|(name, version, _)| (name.to_owned(), version))
            .collect()
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Generated(generator) => generator.shape(),
            Self::Table(table) => table.shape(),
            Self::Subsample(_, subsample) => subsample.shape(),
        }
    }

    /// How `evaluation` splits it.
    ///
    /// # Errors
    /// If it cannot be split so. The key of the fault is that of the evaluation.
    pub fn design(&self, evaluation: &Evaluation) -> Result<Design, Invalid> {
        let key = if evaluation.test_n.is_some() { "test_n" } else { "test_times" };
        let given = self.table().map_or(0, |table| table.test_rows);
        match evaluation.design(self.shape()) {
            Design::Independent { .. } if self.table().is_some() => Err(Invalid::at(
                key,
                format!(
                    "`{key}` needs a generator to draw from; give a file's test rows by `test_path`"
                ),
            )),
            Design::Independent { rows } if !(2..=MAX_ROWS).contains(&rows) => Err(Invalid::at(
                key,
                format!("`{key}` gives {rows} test rows, and there must be 2 to {MAX_ROWS}"),
            )),
            Design::Folds { .. } if given > 0 => Err(Invalid::at(
                "folds",
                "the test rows are those of `test_path`, so there can be no `folds`",
            )),
            _ if given > 0 => Ok(Design::Given { rows: given }),
            design => Ok(design),
        }
    }

    pub(super) fn draw(&self, context: &Context) -> Result<Arc<Dataset>, Failure> {
        match self {
            Self::Generated(generator) => generator.generate(context).map(Arc::new),
            Self::Table(table) => Ok(Arc::clone(table)),
            Self::Subsample(table, subsample) => Ok(Arc::new(subsample.draw(table, context.seed))),
        }
    }
}

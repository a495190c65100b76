//! The protocols that mark a row wherever it is shown.

use study::VALIDATE_ON;

use super::cell::Cell;
use super::set::Results;
use crate::table::{Style, Table};

const OPTIMISTIC: &str =
    "Where `optimistic` is set, the test rows chose the features, so the scores are too high.";
const RESAMPLED: &str = "Where `validated_on_resampled` is set, the inner folds were made after \
                         resampling, so what they chose rests on scores that are too high.";

/// Which of them some cells follow.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    /// The test rows chose the subset.
    pub optimistic: bool,
    /// The inner folds were made of resampled rows.
    pub resampled: bool,
}

impl FromIterator<Self> for Marks {
    /// The marks that any of them has.
    fn from_iter<T: IntoIterator<Item = Self>>(all: T) -> Self {
        all.into_iter().fold(Self::default(), |any, own| Self {
            optimistic: any.optimistic || own.optimistic,
            resampled: any.resampled || own.resampled,
        })
    }
}

impl Results {
    /// The marks of any of its cells.
    pub(crate) fn marks(&self) -> Marks {
        self.cells().iter().map(|&cell| self.marks_at(cell)).collect()
    }

    pub(crate) fn marks_at(&self, cell: Cell) -> Marks {
        let pipeline = &self.snapshot().pipelines[cell.pipeline];
        Marks {
            optimistic: pipeline.optimistic,
            resampled: !pipeline.labels.is_omitted(VALIDATE_ON),
        }
    }

    /// Adds the column `optimistic`, and `validated_on_resampled` if the study has such pipelines.
    pub(crate) fn add_marks(&self, table: &mut Table, marks: impl Iterator<Item = Marks>) {
        let marks: Vec<Marks> = marks.collect();
        table.add("optimistic", Style::Flag, marks.iter().map(|it| it.optimistic));
        if self.snapshot().pipelines.iter().any(|it| !it.labels.is_omitted(VALIDATE_ON)) {
            table.add("validated_on_resampled", Style::Flag, marks.iter().map(|it| it.resampled));
        }
    }

    /// What the columns of [`Self::add_marks`] mean, for those that are set.
    pub(crate) fn mark_notes(&self) -> impl Iterator<Item = String> + use<> {
        let Marks { optimistic, resampled } = self.marks();
        let notes = [optimistic.then_some(OPTIMISTIC), resampled.then_some(RESAMPLED)];
        notes.into_iter().flatten().map(str::to_owned)
    }
}

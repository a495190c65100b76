//! Prepared rows, which methods learn from.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::matrix::{row_major, take_rows};
use crate::Invalid;

/// Prepared rows: every value is a finite number.
///
/// A *feature* is a column of the user's table, and has one or more *columns* here. Rankings and
/// selectors deal in features, and models in columns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// Rows by columns, row-major.
    pub x: Array2<f64>,
    /// True for a row of the positive class.
    pub y: Vec<bool>,
    /// The runs of columns that each code one category, flag or missing indicator. A new row takes
    /// such a run whole from a real one.
    pub categories: Arc<[Range<usize>]>,
    /// The columns of each feature; `None` if each has one.
    pub(crate) feature_columns: Option<Arc<[Range<usize>]>>,
    /// Each row's group, if rows must stay together.
    pub(crate) groups: Option<Vec<u32>>,
}

impl Sample {
    /// Checks rows of numbers, in any memory layout, and their labels. Nothing is scaled.
    ///
    /// # Errors
    /// If the sizes disagree, or a value is missing or infinite.
    pub fn new(x: Array2<f64>, y: Vec<bool>) -> Result<Self, Invalid> {
        let x = row_major(x, y.len())?;
        if let Some(((row, column), value)) = x.indexed_iter().find(|(_, it)| !it.is_finite()) {
            let message = format!("row {} has {value} in column {}", row + 1, column + 1);
            return Err(Invalid::at("x", message));
        }
        Ok(Self::numeric(x, y))
    }

    /// Finite, row-major numbers, each column a feature.
    pub(crate) fn numeric(x: Array2<f64>, y: Vec<bool>) -> Self {
        Self { x, y, categories: Arc::default(), feature_columns: None, groups: None }
    }

    /// Other rows in the same columns, in no groups.
    pub(crate) fn with_rows(&self, x: Array2<f64>, y: Vec<bool>) -> Self {
        let (categories, feature_columns) = (self.categories.clone(), self.feature_columns.clone());
        Self { x, y, categories, feature_columns, groups: None }
    }

    /// The given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        let y = rows.iter().map(|&row| self.y[row]).collect();
        Self {
            groups: self.groups.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            ..self.with_rows(take_rows(self.x.view(), rows), y)
        }
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.feature_columns.as_ref().map_or(self.x.ncols(), |columns| columns.len())
    }

    /// The columns of one feature.
    pub fn columns_of(&self, feature: usize) -> Range<usize> {
        self.feature_columns.as_ref().map_or(feature..feature + 1, |all| all[feature].clone())
    }

    /// The columns of the numbers, with gaps or without.
    pub(crate) fn number_columns(&self) -> impl Iterator<Item = usize> {
        let is_indicator =
            |column: &usize| self.categories.binary_search_by_key(column, |run| run.start).is_ok();
        (0..self.features()).map(|it| self.columns_of(it).start).filter(move |it| !is_indicator(it))
    }

    /// The columns of `features`, ascending: a model sees a set, and not its order.
    pub fn columns_of_all(&self, features: &[usize]) -> Vec<usize> {
        let mut columns: Vec<usize> = features.iter().flat_map(|&it| self.columns_of(it)).collect();
        columns.sort_unstable();
        columns
    }

    /// For each of `features`, which ascend, the sum of `by_column` over its columns. `by_column`
    /// has the values of just those columns.
    pub fn summed_by_feature(&self, features: &[usize], by_column: &[f64]) -> Vec<f64> {
        let mut values = by_column.iter();
        let sum = |&feature: &usize| values.by_ref().take(self.columns_of(feature).len()).sum();
        features.iter().map(sum).collect()
    }

    /// Whether a feature has one value in every row.
    pub fn is_constant(&self, feature: usize) -> bool {
        self.columns_of(feature).all(|column| {
            let column = self.x.column(column);
            column.iter().all(|&value| value == column[0])
        })
    }
}

//! Tables of labelled rows, before and after preparation.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// One column of a [`Dataset`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// What results call it.
    pub name: String,
    /// A categorical feature's levels, whose positions are its values. `None` for a number.
    pub levels: Option<Vec<String>>,
    /// Whether it carries signal. Only a generator knows.
    pub informative: Option<bool>,
}

impl Feature {
    /// A numeric feature of which nothing else is known.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), levels: None, informative: None }
    }
}

/// Rows as a generator or a file gives them.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Rows by features, row-major. NaN is a missing value; nothing is infinite.
    pub x: Array2<f64>,
    /// True for a row of the positive class.
    pub y: Vec<bool>,
    /// One entry a column of `x`.
    pub features: Arc<[Feature]>,
}

impl Dataset {
    /// The given rows, without a copy.
    pub fn part<'a>(&'a self, rows: &'a [usize]) -> Part<'a> {
        Part { data: self, rows: Some(rows) }
    }

    /// Every row.
    pub fn whole(&self) -> Part<'_> {
        Part { data: self, rows: None }
    }

    /// The given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            x: take_rows(self.x.view(), rows),
            y: rows.iter().map(|&row| self.y[row]).collect(),
            features: Arc::clone(&self.features),
        }
    }

    /// Its observed sizes.
    pub fn shape(&self) -> Shape {
        let [negatives, positives] = class_counts(&self.y);
        Shape {
            rows: self.y.len(),
            features: self.features.len(),
            informative: count_informative(&self.features),
            positives,
            ir: negatives.max(positives) as f64 / negatives.min(positives) as f64,
        }
    }
}

/// Some or all of a data set's rows.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub(crate) data: &'a Dataset,
    rows: Option<&'a [usize]>,
}

impl<'a> Part<'a> {
    fn positions(self) -> impl ExactSizeIterator<Item = usize> {
        let count = self.rows.map_or(self.data.y.len(), <[_]>::len);
        (0..count).map(move |index| self.rows.map_or(index, |rows| rows[index]))
    }

    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = &'a [f64]> {
        let (x, width) = (self.data.x.as_slice().expect("row-major"), self.data.x.ncols());
        self.positions().map(move |row| &x[row * width..][..width])
    }

    pub(crate) fn labels(self) -> Vec<bool> {
        self.positions().map(|row| self.data.y[row]).collect()
    }
}

/// The sizes of a data source, known before any row is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of features.
    pub features: usize,
    /// The number of informative features, where it is known.
    pub informative: Option<usize>,
    /// The number of positive rows, before any label noise.
    pub positives: usize,
    /// Majority over minority.
    pub ir: f64,
}

/// Prepared rows: every value is a finite number.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Rows by columns, row-major.
    pub x: Array2<f64>,
    /// True for a row of the positive class.
    pub y: Vec<bool>,
    /// The runs of columns that each code one categorical feature, one column a level.
    pub categories: Arc<[Range<usize>]>,
}

impl Sample {
    /// Rows whose columns are all numeric.
    pub fn numeric(x: Array2<f64>, y: Vec<bool>) -> Self {
        Self { x, y, categories: Arc::default() }
    }

    /// The given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            x: take_rows(self.x.view(), rows),
            y: rows.iter().map(|&row| self.y[row]).collect(),
            categories: Arc::clone(&self.categories),
        }
    }
}

/// The numbers of negative and of positive labels.
pub fn class_counts(y: &[bool]) -> [usize; 2] {
    let positives = y.iter().filter(|&&label| label).count();
    [y.len() - positives, positives]
}

/// The positions of the labels equal to `class`.
pub fn rows_of_class(y: &[bool], class: bool) -> Vec<usize> {
    (0..y.len()).filter(|&row| y[row] == class).collect()
}

/// The given rows of `x`, as a row-major matrix.
pub fn take_rows(x: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    let (x, width) = (x.as_standard_layout(), x.ncols());
    let all = x.as_slice().expect("standard layout");
    let mut values = Vec::with_capacity(rows.len() * width);
    for &row in rows {
        values.extend_from_slice(&all[row * width..][..width]);
    }
    Array2::from_shape_vec((rows.len(), width), values).expect("whole rows were copied")
}

pub(crate) fn count_informative(features: &[Feature]) -> Option<usize> {
    features.iter().map(|feature| feature.informative.map(usize::from)).sum()
}

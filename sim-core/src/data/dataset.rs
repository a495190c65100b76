//! Rows as a generator or a file gives them.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::matrix::{class_counts, row_major, take_rows};
use crate::Invalid;

/// One column of a [`Dataset`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// What results call it.
    pub name: String,
    /// A category's levels, whose positions are its values. With two it is a flag. `None` for a
    /// number, however few values that has.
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
#[non_exhaustive]
pub struct Dataset {
    /// Rows by features, row-major. NaN is a missing value; nothing is infinite.
    pub x: Array2<f64>,
    /// True for a row of the positive class.
    pub y: Vec<bool>,
    /// One entry a column of `x`.
    pub features: Arc<[Feature]>,
    /// Each row's group. The rows of a group stay on one side of every split.
    pub groups: Option<Vec<u32>>,
    /// How many of its last rows were given as test rows. No pipeline learns from them.
    pub test_rows: usize,
}

impl Dataset {
    /// Checks rows by features, in any memory layout, and their labels.
    ///
    /// # Errors
    /// If the sizes disagree, a value is infinite, or a category's value is not one of its levels.
    pub fn new(
        x: Array2<f64>,
        y: Vec<bool>,
        features: impl Into<Arc<[Feature]>>,
    ) -> Result<Self, Invalid> {
        let data = Self::unchecked(row_major(x, y.len())?, y, features.into());
        if data.features.len() != data.x.ncols() {
            let (names, columns) = (data.features.len(), data.x.ncols());
            let message = format!("there are {names} features for {columns} columns");
            return Err(Invalid::at("features", message));
        }
        let level_counts: Vec<Option<usize>> =
            data.features.iter().map(|feature| feature.levels.as_ref().map(Vec::len)).collect();
        let is_wrong = |(&value, levels): (&f64, &Option<usize>)| match *levels {
            None => value.is_infinite(),
            Some(count) => {
                !value.is_nan() && (value as usize >= count || value as usize as f64 != value)
            }
        };
        for (row, values) in data.whole().rows().enumerate() {
            if let Some(column) = values.iter().zip(&level_counts).position(is_wrong) {
                let (name, value) = (&data.features[column].name, values[column]);
                let message = format!("`{name}` cannot be {value}, as it is in row {}", row + 1);
                return Err(Invalid::at("x", message));
            }
        }
        Ok(data)
    }

    /// As [`Self::new`], for numbers that are called `x1`, `x2` and so on.
    ///
    /// # Errors
    /// If the sizes disagree, or a value is infinite.
    pub fn numeric(x: Array2<f64>, y: Vec<bool>) -> Result<Self, Invalid> {
        let features = (1..=x.ncols()).map(|number| Feature::numeric(format!("x{number}")));
        let features: Vec<Feature> = features.collect();
        Self::new(x, y, features)
    }

    pub(crate) fn unchecked(x: Array2<f64>, y: Vec<bool>, features: Arc<[Feature]>) -> Self {
        Self { x, y, features, groups: None, test_rows: 0 }
    }

    /// The same rows, of which those with equal numbers in `groups` stay together.
    ///
    /// # Errors
    /// Unless there is one number for each row.
    pub fn with_groups(self, groups: Vec<u32>) -> Result<Self, Invalid> {
        if groups.len() != self.y.len() {
            let message = format!("there are {} groups for {} rows", groups.len(), self.y.len());
            return Err(Invalid::at("groups", message));
        }
        Ok(Self { groups: Some(groups), ..self })
    }

    /// The same rows, of which the last `count` are the test rows of every replicate.
    ///
    /// # Errors
    /// If that leaves no row to learn from.
    pub fn with_test_rows(self, count: usize) -> Result<Self, Invalid> {
        if count >= self.y.len() {
            return Err(Invalid::at("test_rows", "every row would be a test row"));
        }
        Ok(Self { test_rows: count, ..self })
    }

    /// The same rows, in which each number with just two values is a flag, unless `is_exempt`.
    pub fn with_flags(mut self, is_exempt: impl Fn(&Feature) -> bool) -> Self {
        let mut features = self.features.to_vec();
        for (feature, mut values) in features.iter_mut().zip(self.x.columns_mut()) {
            let is_candidate = feature.levels.is_none() && !is_exempt(feature);
            if let Some([low, high]) = is_candidate.then(|| two_values(values.view())).flatten() {
                values.mapv_inplace(|it| if it.is_nan() { it } else { f64::from(it == high) });
                feature.levels = Some(vec![low.to_string(), high.to_string()]);
            }
        }
        Self { features: features.into(), ..self }
    }

    /// Finds the rows whose features are identical.
    pub fn copies(&self) -> Copies {
        Copies::find(self.x.view())
    }

    /// The same rows, in which `copies` stay together, as do the groups that they join.
    pub fn with_copies_together(self, copies: &Copies) -> Self {
        Self { groups: copies.joined_with(self.groups.as_deref()), ..self }
    }

    /// The given rows, without a copy.
    pub fn part<'a>(&'a self, rows: &'a [usize]) -> Part<'a> {
        Part { data: self, rows: Some(rows) }
    }

    /// Every row.
    pub fn whole(&self) -> Part<'_> {
        Part { data: self, rows: None }
    }

    /// The given rows, in that order. None of them is a test row any more.
    pub fn take(&self, rows: &[usize]) -> Self {
        let part = self.part(rows);
        let x = take_rows(self.x.view(), rows);
        Self { groups: part.groups(), ..Self::unchecked(x, part.labels(), self.features.clone()) }
    }

    /// The labels of all but the rows that were given as test rows.
    pub(crate) fn own_labels(&self) -> &[bool] {
        &self.y[..self.y.len() - self.test_rows]
    }

    /// Its observed sizes, without any rows that were given as test rows.
    pub fn shape(&self) -> Shape {
        let [negatives, positives] = class_counts(self.own_labels());
        Shape {
            rows: negatives + positives,
            features: self.features.len(),
            informative: count_informative(&self.features),
            positives,
            ir: negatives.max(positives) as f64 / negatives.min(positives) as f64,
        }
    }
}

/// The lower and the higher value, if those that are not missing have just two.
fn two_values(values: ArrayView1<f64>) -> Option<[f64; 2]> {
    let mut present = values.into_iter().map(|value| value + 0.0).filter(|value| !value.is_nan());
    let first = present.next()?;
    let second = present.find(|&value| value != first)?;
    let are_all = present.all(|value| value == first || value == second);
    are_all.then_some([first.min(second), first.max(second)])
}

/// Some or all of a data set's rows.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub(crate) data: &'a Dataset,
    rows: Option<&'a [usize]>,
}

impl<'a> Part<'a> {
    fn positions(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let count = self.rows.map_or(self.data.y.len(), <[_]>::len);
        (0..count).map(move |index| self.rows.map_or(index, |rows| rows[index]))
    }

    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = &'a [f64]> + Clone {
        let (x, width) = (self.data.x.as_slice().expect("row-major"), self.data.x.ncols());
        self.positions().map(move |row| &x[row * width..][..width])
    }

    pub(crate) fn labels(self) -> Vec<bool> {
        self.positions().map(|row| self.data.y[row]).collect()
    }

    pub(crate) fn groups(self) -> Option<Vec<u32>> {
        let groups = self.data.groups.as_ref()?;
        Some(self.positions().map(|row| groups[row]).collect())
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

pub(crate) fn count_informative(features: &[Feature]) -> Option<usize> {
    features.iter().map(|feature| feature.informative.map(usize::from)).sum()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn any_memory_layout_is_accepted_and_wrong_values_are_named() {
        let by_columns = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].reversed_axes();
        let data = Dataset::numeric(by_columns.clone(), vec![true, false, false]).unwrap();
        assert_eq!(data.whole().rows().nth(1), Some(&[2.0, 5.0][..]));
        assert!(Dataset::numeric(by_columns, vec![true]).is_err());

        let flag =
            Feature { levels: Some(vec!["no".into(), "yes".into()]), ..Feature::numeric("f") };
        for value in [2.0, 0.5, -1.0, f64::INFINITY] {
            let refusal = Dataset::new(array![[f64::NAN], [value]], vec![true; 2], [flag.clone()]);
            assert_eq!(
                refusal.unwrap_err().message,
                format!("`f` cannot be {value}, as it is in row 2")
            );
        }
    }

    #[test]
    fn a_number_with_two_values_becomes_a_flag_unless_it_is_exempt() {
        let x = array![[7.0, 1.0, 7.0], [-2.0, 2.0, 3.0], [7.0, 3.0, 7.0]];
        let data = Dataset::numeric(x, vec![true; 3]).unwrap().with_flags(|it| it.name == "x3");
        assert_eq!(data.x, array![[1.0, 1.0, 7.0], [0.0, 2.0, 3.0], [1.0, 3.0, 7.0]]);
        let levels = Vec::from_iter(data.features.iter().map(|it| it.levels.clone()));
        assert_eq!(levels, [Some(vec!["-2".to_owned(), "7".to_owned()]), None, None]);
    }
}

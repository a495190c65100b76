//! Imputation, one-hot coding and z-scores, learned from training rows alone.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::generate::MAX_VALUES;
use crate::{Dataset, Failure, Feature, Sample};

/// Raised whenever prepared values change.
pub const VERSION: u32 = 1;

/// How one prepared column is made from a feature.
#[derive(Clone, Debug)]
struct Column {
    feature: usize,
    /// The level that the column indicates, for a categorical feature.
    level: Option<f64>,
    /// What stands in for a missing value.
    fill: f64,
    centre: f64,
    /// Zero for a constant column.
    factor: f64,
}

impl Column {
    fn apply(&self, row: &[f64]) -> f64 {
        let value = if row[self.feature].is_nan() { self.fill } else { row[self.feature] };
        let coded = self.level.map_or(value, |level| f64::from(value == level));
        // Adding zero turns -0 into 0.
        (coded - self.centre) * self.factor + 0.0
    }
}

/// The fitted map from a data set's features to numeric columns.
#[derive(Clone, Debug)]
pub struct Preparation {
    columns: Vec<Column>,
    features: Arc<[Feature]>,
    categories: Arc<[Range<usize>]>,
}

impl Preparation {
    /// Learns from `train`. A categorical feature gets a column for each level seen there.
    pub fn fit(train: &Dataset, scale: bool) -> Result<Self, Failure> {
        let (mut columns, mut features, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        for (index, feature) in train.features.iter().enumerate() {
            let values = train.x.column(index);
            let column =
                |level, fill| Column { feature: index, level, fill, centre: 0.0, factor: 1.0 };
            let Some(levels) = &feature.levels else {
                columns.push(column(None, 0.0));
                features.push(feature.clone());
                continue;
            };
            let mut counts = vec![0_usize; levels.len()];
            values
                .iter()
                .filter(|code| !code.is_nan())
                .for_each(|&code| counts[code as usize] += 1);
            let mode = (0..counts.len()).rev().max_by_key(|&level| counts[level]).unwrap_or(0);
            let start = columns.len();
            for level in (0..counts.len()).filter(|&level| counts[level] > 0 || level == mode) {
                columns.push(column(Some(level as f64), mode as f64));
                let name = format!("{}={}", feature.name, levels[level]);
                features.push(Feature { name, levels: None, informative: feature.informative });
            }
            categories.push(start..columns.len());
        }
        if columns.len() * train.y.len() > MAX_VALUES {
            return Err(Failure(format!(
                "one-hot coding gives {} rows of {} columns, past the limit of {MAX_VALUES} values",
                train.y.len(),
                columns.len()
            )));
        }
        let mut preparation =
            Self { columns, features: features.into(), categories: categories.into() };
        preparation.learn_scales(train.x.view(), scale)?;
        Ok(preparation)
    }

    /// Sets each column's fill, centre and factor, in passes that follow the rows in memory.
    fn learn_scales(&mut self, x: ArrayView2<f64>, scale: bool) -> Result<(), Failure> {
        let mut missing = vec![false; x.ncols()];
        for_each_row(x, |row| {
            missing.iter_mut().zip(row).for_each(|(any, value)| *any |= value.is_nan())
        });
        for column in self.columns.iter_mut().filter(|it| it.level.is_none() && missing[it.feature])
        {
            column.fill = median(x.column(column.feature));
        }
        let first = x.row(0).to_vec();
        // Deviations from the first row sum to exactly 0 in a constant column; the values would not.
        self.columns.iter_mut().for_each(|column| column.centre = column.apply(&first));
        let shifts = self.column_means(x, |deviation| deviation);
        self.columns.iter_mut().zip(shifts).for_each(|(column, shift)| column.centre += shift);
        let variances = self.column_means(x, |deviation| deviation * deviation);
        for ((column, variance), feature) in
            self.columns.iter_mut().zip(variances).zip(&*self.features)
        {
            if !variance.is_finite() {
                return Err(Failure(format!(
                    "the values of `{}` are too large to square",
                    feature.name
                )));
            }
            // A spread of a few last bits, as between 0.3 and 0.1 + 0.2, is rounding and not signal.
            if variance.sqrt() <= f64::EPSILON * column.centre.abs() {
                column.factor = 0.0;
            } else if scale {
                column.factor = 1.0 / variance.sqrt();
            } else {
                column.centre = 0.0;
            }
        }
        Ok(())
    }

    fn column_means(&self, x: ArrayView2<f64>, term: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns.len()];
        for_each_row(x, |row| {
            sums.iter_mut()
                .zip(&self.columns)
                .for_each(|(sum, column)| *sum += term(column.apply(row)));
        });
        sums.iter().map(|sum| sum / x.nrows() as f64).collect()
    }

    /// What the prepared columns are called; a level's is `feature=level`.
    pub fn features(&self) -> &Arc<[Feature]> {
        &self.features
    }

    /// Prepares rows of the data set that it was fitted on.
    pub fn apply(&self, data: &Dataset) -> Sample {
        let shape = (data.y.len(), self.columns.len());
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        for_each_row(data.x.view(), |row| {
            values.extend(self.columns.iter().map(|it| it.apply(row)))
        });
        Sample {
            x: Array2::from_shape_vec(shape, values).expect("whole rows"),
            y: data.y.clone(),
            categories: Arc::clone(&self.categories),
        }
    }

    /// Prepared rows in the data set's own units and level codes. A categorical feature takes
    /// the level whose column is highest.
    pub fn restore(&self, prepared: ArrayView2<f64>) -> Array2<f64> {
        let width = self.columns.last().map_or(0, |column| column.feature + 1);
        let mut x = Array2::zeros((prepared.nrows(), width));
        for (mut restored, row) in x.rows_mut().into_iter().zip(prepared.rows()) {
            let mut highest = vec![f64::NEG_INFINITY; width];
            for (column, &value) in self.columns.iter().zip(row) {
                let value =
                    column.centre + if column.factor == 0.0 { 0.0 } else { value / column.factor };
                if value > highest[column.feature] {
                    highest[column.feature] = value;
                    restored[column.feature] = column.level.unwrap_or(value);
                }
            }
        }
        x
    }
}

fn for_each_row(x: ArrayView2<f64>, visit: impl FnMut(&[f64])) {
    let x = x.as_standard_layout();
    x.as_slice().expect("standard layout").chunks_exact(x.ncols()).for_each(visit);
}

/// The median of the values that are not missing; 0 if all are.
pub(crate) fn median(values: ArrayView1<f64>) -> f64 {
    let mut present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let count = present.len();
    if count == 0 {
        return 0.0;
    }
    let (below, &mut middle, _) = present.select_nth_unstable_by(count / 2, f64::total_cmp);
    match count % 2 {
        1 => middle,
        _ => middle.midpoint(below.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    const MISSING: f64 = f64::NAN;

    fn table(x: Array2<f64>) -> Dataset {
        let levels = Some(["red", "green", "blue"].map(String::from).to_vec());
        let colour = Feature { levels, ..Feature::numeric("colour") };
        let features = [Feature::numeric("size"), colour, Feature::numeric("fixed")].into();
        Dataset { y: vec![false; x.nrows()], x, features }
    }

    fn train() -> Dataset {
        table(array![[1.0, 0.0, 0.1], [MISSING, 2.0, 0.1], [3.0, 2.0, 0.1], [8.0, MISSING, 0.1]])
    }

    #[test]
    fn test_rows_take_the_median_mode_and_levels_of_the_training_rows() {
        let preparation = Preparation::fit(&train(), false).unwrap();
        let names: Vec<_> = preparation.features().iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["size", "colour=red", "colour=blue", "fixed"]);
        let test = preparation.apply(&table(array![[MISSING, MISSING, 5.0], [2.0, 1.0, 0.1]]));
        assert_eq!(test.x, array![[3.0, 0.0, 1.0, 0.0], [2.0, 0.0, 0.0, 0.0]]);
        assert_eq!(test.categories.first(), Some(&(1..3)));
    }

    #[test]
    fn z_scores_do_not_depend_on_the_unit() {
        for unit in [1e-12, 1.0, 1e12] {
            let data = table(array![[unit, 0.0, unit], [3.0 * unit, 0.0, unit]]);
            let x = Preparation::fit(&data, true).unwrap().apply(&data).x;
            let expected = array![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
            assert!(x.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{x}");
        }
    }

    #[test]
    fn restoring_undoes_scaling_and_coding() {
        let preparation = Preparation::fit(&train(), true).unwrap();
        let restored = preparation.restore(preparation.apply(&train()).x.view());
        let expected = array![[1.0, 0.0, 0.1], [3.0, 2.0, 0.1], [3.0, 2.0, 0.1], [8.0, 2.0, 0.1]];
        assert!(restored.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{restored}");
    }
}

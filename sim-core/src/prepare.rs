//! Imputation, one-hot coding and z-scores, learned from training rows alone.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::algebra::{column_means, column_squares};
use crate::data::{MAX_VALUES, Part};
use crate::kernel::level;
use crate::{Failure, Feature, Sample};

/// Raised whenever prepared values change.
pub const VERSION: u32 = 1;

/// Where one prepared column comes from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Column {
    feature: usize,
    /// The level that the column indicates, for a categorical feature.
    level: Option<f64>,
}

/// The fitted map from a data set's features to numeric columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preparation {
    inputs: Arc<[Feature]>,
    columns: Vec<Column>,
    /// What stands in for a missing value in each column.
    fills: Vec<f64>,
    centres: Vec<f64>,
    /// Zero for a constant column.
    factors: Vec<f64>,
    features: Arc<[Feature]>,
    categories: Arc<[Range<usize>]>,
}

impl Preparation {
    /// Learns from `train`, and prepares it. A categorical feature gets a column for each level
    /// seen there.
    pub fn fit(train: Part, scale: bool) -> Result<(Self, Sample), Failure> {
        let mut preparation = Self::unscaled(train);
        let (rows, columns) = (train.rows().len(), preparation.columns.len());
        if rows * columns > MAX_VALUES {
            return Err(Failure(format!(
                "one-hot coding gives {rows} rows of {columns} columns, past the limit of {MAX_VALUES} values"
            )));
        }
        let mut x = preparation.coded(train);
        preparation.learn_scales(&mut x, scale)?;
        let sample = preparation.scaled(x, train);
        Ok((preparation, sample))
    }

    /// The columns, and the mode of each categorical feature.
    fn unscaled(train: Part) -> Self {
        let given = &train.data.features;
        let (mut columns, mut fills, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        for (feature, counts) in level_counts(train).into_iter().enumerate() {
            let Some(mode) = (0..counts.len()).rev().max_by_key(|&level| counts[level]) else {
                columns.push(Column { feature, level: None });
                fills.push(0.0);
                continue;
            };
            let start = columns.len();
            for level in (0..counts.len()).filter(|&level| counts[level] > 0 || level == mode) {
                columns.push(Column { feature, level: Some(level as f64) });
                fills.push(f64::from(level == mode));
            }
            categories.push(start..columns.len());
        }
        let describe = |&Column { feature, level }: &Column| {
            let Feature { name, levels, informative } = &given[feature];
            let name = match levels.as_ref().zip(level) {
                Some((levels, level)) => [name, "=", &levels[level as usize]].concat(),
                None => name.clone(),
            };
            Feature { name, levels: None, informative: *informative }
        };
        let features = match categories.is_empty() {
            true => Arc::clone(given),
            false => columns.iter().map(describe).collect(),
        };
        let (centres, factors) = (vec![0.0; columns.len()], vec![1.0; columns.len()]);
        Self {
            inputs: Arc::clone(given),
            columns,
            fills,
            centres,
            factors,
            features,
            categories: categories.into(),
        }
    }

    /// The rows with one column a level. Missing values stay NaN.
    fn coded(&self, part: Part) -> Array2<f64> {
        let shape = (part.rows().len(), self.columns.len());
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        for row in part.rows() {
            if self.categories.is_empty() {
                values.extend_from_slice(row);
                continue;
            }
            values.extend(self.columns.iter().map(|&Column { feature, level }| {
                let value = row[feature];
                level.filter(|_| !value.is_nan()).map_or(value, |level| f64::from(value == level))
            }));
        }
        Array2::from_shape_vec(shape, values).expect("whole rows")
    }

    /// Sets each column's fill, centre and factor, and fills the gaps in `x`.
    fn learn_scales(&mut self, x: &mut Array2<f64>, scale: bool) -> Result<(), Failure> {
        let mut means = column_means(x.view());
        if means.iter().any(|mean| mean.is_nan()) {
            for (index, column) in self.columns.iter().enumerate() {
                if column.level.is_none() && means[index].is_nan() {
                    self.fills[index] = median(x.column(index));
                }
            }
            self.transform(x);
            means = column_means(x.view());
        }
        for (index, squares) in column_squares(x.view(), &means).into_iter().enumerate() {
            let (mean, spread) = (means[index], (squares / x.nrows() as f64).sqrt());
            if !spread.is_finite() {
                let name = &self.features[index].name;
                return Err(Failure(format!("the values of `{name}` are too large to square")));
            }
            // A spread of a few last bits, as between 0.3 and 0.1 + 0.2, is rounding and not signal.
            (self.centres[index], self.factors[index]) = match scale {
                _ if spread <= f64::EPSILON * mean.abs() => (mean, 0.0),
                true => (mean, 1.0 / spread),
                false => (0.0, 1.0),
            };
        }
        Ok(())
    }

    fn transform(&self, x: &mut Array2<f64>) {
        let rows = x.as_slice_mut().expect("row-major").chunks_exact_mut(self.columns.len());
        dispatch!(level(), _ => for row in rows {
            let scales = self.centres.iter().zip(&self.factors);
            for ((value, &fill), (centre, factor)) in row.iter_mut().zip(&self.fills).zip(scales) {
                // Adding zero turns -0 into 0.
                *value = (if value.is_nan() { fill } else { *value } - centre) * factor + 0.0;
            }
        });
    }

    fn scaled(&self, mut coded: Array2<f64>, part: Part) -> Sample {
        self.transform(&mut coded);
        Sample {
            categories: Arc::clone(&self.categories),
            groups: part.groups(),
            ..Sample::numeric(coded, part.labels())
        }
    }

    /// What the prepared columns are called; a level's is `feature=level`.
    pub fn features(&self) -> &Arc<[Feature]> {
        &self.features
    }

    /// Prepares other rows of the data set that it was fitted on.
    pub fn apply(&self, part: Part) -> Array2<f64> {
        self.scaled(self.coded(part), part).x
    }

    pub(crate) fn inputs(&self) -> &Arc<[Feature]> {
        &self.inputs
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        self.features.iter().map(|feature| feature.name.clone()).collect()
    }

    /// Prepared rows in the data set's own units and level codes. A categorical feature takes
    /// the level whose column is highest.
    pub fn restore(&self, prepared: ArrayView2<f64>) -> Array2<f64> {
        let width = self.columns.last().map_or(0, |column| column.feature + 1);
        let mut x = Array2::zeros((prepared.nrows(), width));
        for (mut restored, row) in x.rows_mut().into_iter().zip(prepared.rows()) {
            let mut highest = vec![f64::NEG_INFINITY; width];
            let scales = self.centres.iter().zip(&self.factors);
            for ((column, &value), (centre, &factor)) in self.columns.iter().zip(row).zip(scales) {
                let value = centre + if factor == 0.0 { 0.0 } else { value / factor };
                if value > highest[column.feature] {
                    highest[column.feature] = value;
                    restored[column.feature] = column.level.unwrap_or(value);
                }
            }
        }
        x
    }
}

/// For each feature, the rows at each of its levels. A number has none.
fn level_counts(part: Part) -> Vec<Vec<usize>> {
    let zeros = |feature: &Feature| vec![0; feature.levels.as_ref().map_or(0, Vec::len)];
    let mut counts: Vec<_> = part.data.features.iter().map(zeros).collect();
    let mut categorical: Vec<_> =
        counts.iter_mut().zip(0..).filter(|it| !it.0.is_empty()).collect();
    for row in part.rows() {
        for (counts, feature) in categorical.iter_mut().filter(|it| !row[it.1].is_nan()) {
            counts[row[*feature] as usize] += 1;
        }
    }
    counts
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
    use crate::Dataset;

    const MISSING: f64 = f64::NAN;

    fn table(x: Array2<f64>) -> Dataset {
        let levels = Some(["red", "green", "blue"].map(String::from).to_vec());
        let colour = Feature { levels, ..Feature::numeric("colour") };
        let y = vec![false; x.nrows()];
        Dataset::new(x, y, [Feature::numeric("size"), colour, Feature::numeric("fixed")]).unwrap()
    }

    fn train() -> Dataset {
        table(array![[1.0, 0.0, 0.1], [MISSING, 2.0, 0.1], [3.0, 2.0, 0.1], [8.0, MISSING, 0.1]])
    }

    #[test]
    fn test_rows_take_the_median_mode_and_levels_of_the_training_rows() {
        let (preparation, _) = Preparation::fit(train().whole(), false).unwrap();
        let names: Vec<_> = preparation.features().iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["size", "colour=red", "colour=blue", "fixed"]);
        let test =
            preparation.apply(table(array![[MISSING, MISSING, 5.0], [2.0, 1.0, 0.1]]).whole());
        assert_eq!(test, array![[3.0, 0.0, 1.0, 0.0], [2.0, 0.0, 0.0, 0.0]]);
    }

    #[test]
    fn z_scores_do_not_depend_on_the_unit() {
        for unit in [1e-12, 1.0, 1e12] {
            let data = table(array![[unit, 0.0, unit], [3.0 * unit, 0.0, unit]]);
            let x = Preparation::fit(data.whole(), true).unwrap().1.x;
            let expected = array![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
            assert!(x.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{x}");
        }
    }

    #[test]
    fn restoring_undoes_scaling_and_coding() {
        let (preparation, rows) = Preparation::fit(train().whole(), true).unwrap();
        let restored = preparation.restore(rows.x.view());
        let expected = array![[1.0, 0.0, 0.1], [3.0, 2.0, 0.1], [3.0, 2.0, 0.1], [8.0, 2.0, 0.1]];
        assert!(restored.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{restored}");
    }
}

//! Indicators, imputation and z-scores, learned from training rows alone.

mod coding;

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::algebra::{column_means, column_squares};
use crate::data::{MAX_VALUES, Part};
use crate::kernel::level;
use crate::{Dataset, Failure, Feature, Sample};
use coding::{Coding, Role};

/// Raised whenever the prepared values of plain numbers change.
pub const VERSION: u32 = 1;
/// Raised whenever values change only for tables that have flags, categories or missing values.
pub const INDICATORS_VERSION: u32 = 1;

/// Whether preparing `table` makes any indicator.
pub(crate) fn makes_indicators(table: &Dataset) -> bool {
    table.features.iter().any(|it| it.levels.is_some())
        || coding::gaps(table.whole()).contains(&true)
}

/// The most columns that each feature of `table` becomes.
pub(crate) fn most_columns(table: &Dataset) -> Vec<usize> {
    Coding::of(table.whole()).features.iter().map(Range::len).collect()
}

/// The fitted map from a data set's features to numeric columns.
///
/// A number becomes a z-score, and takes the median where it is missing. Flags, levels and being
/// missing become indicators, which stay 0 and 1: z-scores of rare ones would swamp any distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preparation {
    features: Arc<[Feature]>,
    coding: Coding,
    /// What stands in for a missing value in each column.
    fills: Vec<f64>,
    centres: Vec<f64>,
    /// Zero for a constant number.
    factors: Vec<f64>,
}

impl Preparation {
    /// Learns from `train`, and prepares it.
    ///
    /// # Errors
    /// If the prepared rows would pass the limit of size, or values are too large to square.
    pub fn fit(train: Part, scale: bool) -> Result<(Self, Sample), Failure> {
        let coding = Coding::of(train);
        let (rows, columns) = (train.rows().len(), coding.columns.len());
        if rows * columns > MAX_VALUES {
            return Err(Failure(format!(
                "one-hot coding gives {rows} rows of {columns} columns, past the limit of {MAX_VALUES} values"
            )));
        }
        let [fills, centres, factors] = [0.0, 0.0, 1.0].map(|value| vec![value; columns]);
        let mut preparation =
            Self { features: Arc::clone(&train.data.features), coding, fills, centres, factors };
        let mut x = preparation.coded(train);
        preparation.learn_scales(&mut x, scale)?;
        preparation.transform(&mut x);
        let Coding { features, categories, .. } = &preparation.coding;
        let sample = Sample {
            categories: categories[..].into(),
            feature_columns: (features.len() < columns).then(|| features[..].into()),
            groups: train.groups(),
            ..Sample::numeric(x, train.labels())
        };
        Ok((preparation, sample))
    }

    /// The rows with their indicators. Missing numbers stay NaN.
    fn coded(&self, part: Part) -> Array2<f64> {
        let shape = (part.rows().len(), self.coding.columns.len());
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        for row in part.rows() {
            match self.coding.is_plain() {
                true => values.extend_from_slice(row),
                false => values.extend(self.coding.columns.iter().map(|column| column.value(row))),
            }
        }
        Array2::from_shape_vec(shape, values).expect("whole rows")
    }

    /// Sets each column's fill, centre and factor, and fills the gaps in `x`.
    fn learn_scales(&mut self, x: &mut Array2<f64>, scale: bool) -> Result<(), Failure> {
        let mut means = column_means(x.view());
        if means.iter().any(|mean| mean.is_nan()) {
            for column in (0..means.len()).filter(|&column| means[column].is_nan()) {
                self.fills[column] = median(x.column(column));
            }
            self.transform(x);
            means = column_means(x.view());
        }
        for (index, squares) in column_squares(x.view(), &means).into_iter().enumerate() {
            let (column, mean) = (self.coding.columns[index], means[index]);
            let spread = (squares / x.nrows() as f64).sqrt();
            if column.role != Role::Number {
                self.fills[index] = f64::from(mean > 0.5);
                continue;
            }
            if !spread.is_finite() {
                let name = &self.features[column.feature].name;
                return Err(Failure(format!("the values of `{name}` are too large to square")));
            }
            if self.coding.features[column.feature].len() == 1 {
                // No training row lacks it, but a new one may. Simulated rows never do, and are
                // spared the median's time.
                let is_simulated = self.features[column.feature].informative.is_some();
                self.fills[index] = if is_simulated { mean } else { median(x.column(index)) };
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
        let rows = x.as_slice_mut().expect("row-major").chunks_exact_mut(self.fills.len());
        dispatch!(level(), _ => for row in rows {
            let scales = self.centres.iter().zip(&self.factors);
            for ((value, &fill), (centre, factor)) in row.iter_mut().zip(&self.fills).zip(scales) {
                // Adding zero turns -0 into 0.
                *value = (if value.is_nan() { fill } else { *value } - centre) * factor + 0.0;
            }
        });
    }

    /// The features that it was fitted on.
    pub fn features(&self) -> &Arc<[Feature]> {
        &self.features
    }

    /// What the prepared columns are called, such as `colour=red` and `size is missing`.
    pub fn column_names(&self) -> Vec<String> {
        self.coding.columns.iter().map(|column| column.name(&self.features)).collect()
    }

    /// Prepares other rows of the data set that it was fitted on. A level that the training rows
    /// lacked has none of its category's indicators.
    pub fn apply(&self, part: Part) -> Array2<f64> {
        let mut x = self.coded(part);
        self.transform(&mut x);
        x
    }

    /// Prepared rows in the data set's own units and level codes. A category takes the level whose
    /// column is highest, and NaN stands where the row says that a value is missing.
    pub fn restore(&self, prepared: ArrayView2<f64>) -> Array2<f64> {
        let mut x = Array2::zeros((prepared.nrows(), self.features.len()));
        for (restored, row) in x.rows_mut().into_iter().zip(prepared.rows()) {
            let scales = self.centres.iter().zip(&self.factors);
            let unscale = |(value, (centre, &factor)): (&f64, (&f64, &f64))| {
                centre + if factor == 0.0 { 0.0 } else { value / factor }
            };
            let row: Vec<f64> = row.iter().zip(scales).map(unscale).collect();
            for (feature, value) in restored.into_iter().enumerate() {
                *value = self.coding.decode(feature, &row[self.coding.features[feature].clone()]);
            }
        }
        x
    }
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
        let y = vec![false; x.nrows()];
        Dataset::new(x, y, [Feature::numeric("size"), colour, Feature::numeric("fixed")]).unwrap()
    }

    fn train() -> Dataset {
        table(array![[1.0, 0.0, 0.1], [MISSING, 2.0, 0.1], [3.0, 2.0, 0.1], [8.0, MISSING, 0.1]])
    }

    #[test]
    fn being_missing_is_a_column_and_test_rows_take_the_training_rows_median_and_levels() {
        let (preparation, rows) = Preparation::fit(train().whole(), false).unwrap();
        let names =
            ["size", "size is missing", "colour=red", "colour=blue", "colour is missing", "fixed"];
        assert_eq!(preparation.column_names(), names);
        assert_eq!((rows.features(), &rows.categories[..]), (3, &[1..2, 2..5][..]));
        let test =
            preparation.apply(table(array![[MISSING, MISSING, 5.0], [2.0, 1.0, 0.1]]).whole());
        assert_eq!(test, array![[3.0, 1.0, 0.0, 0.0, 1.0, 0.0], [2.0, 0.0, 0.0, 0.0, 0.0, 0.0]]);
    }

    #[test]
    fn a_number_that_only_a_test_row_lacks_takes_the_median_too() {
        let data =
            Dataset::numeric(array![[101.0], [102.0], [109.0], [MISSING]], vec![false; 4]).unwrap();
        let preparation = Preparation::fit(data.part(&[0, 1, 2]), false).unwrap().0;
        assert_eq!(preparation.apply(data.part(&[3])), array![[102.0]]);
    }

    #[test]
    fn a_feature_of_two_values_is_one_column_of_0_and_1() {
        let with = |levels: &[&str]| Feature {
            levels: Some(levels.iter().map(|it| it.to_string()).collect()),
            ..Feature::numeric("f")
        };
        let x = array![[1.0, 0.0], [0.0, MISSING], [1.0, MISSING], [MISSING, 0.0]];
        let data = Dataset::new(x, vec![false; 4], [with(&["no", "yes"]), with(&["t"])]).unwrap();
        let (preparation, rows) = Preparation::fit(data.part(&[0, 1, 2]), true).unwrap();
        assert_eq!(rows.x, array![[1.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
        assert_eq!(preparation.apply(data.part(&[3])), array![[1.0, 1.0]]);
        let restored = preparation.restore(rows.x.view()).mapv(f64::to_bits);
        assert_eq!(restored, data.take(&[0, 1, 2]).x.mapv(f64::to_bits));
    }

    #[test]
    fn a_level_that_only_test_rows_have_changes_no_column() {
        let data =
            table(array![[1.0, 0.0, 1.0], [2.0, 2.0, 1.0], [3.0, 2.0, 1.0], [2.0, 1.0, 1.0]]);
        let preparation = Preparation::fit(data.part(&[0, 1, 2]), false).unwrap().0;
        assert_eq!(preparation.column_names(), ["size", "colour=blue", "fixed"]);
        assert_eq!(preparation.apply(data.part(&[3])), array![[2.0, 1.0, 0.0]]);
    }

    #[test]
    fn z_scores_do_not_depend_on_the_unit() {
        for unit in [1e-12, 1.0, 1e12] {
            let data = table(array![[unit, 0.0, unit], [3.0 * unit, 0.0, unit]]);
            let x = Preparation::fit(data.whole(), true).unwrap().1.x;
            let expected = array![[-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
            assert!(x.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{x}");
        }
    }

    #[test]
    fn restoring_undoes_scaling_and_coding() {
        let (preparation, rows) = Preparation::fit(train().whole(), true).unwrap();
        let restored = preparation.restore(rows.x.view());
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-12 || (a.is_nan() && b.is_nan());
        assert!(restored.iter().zip(&train().x).all(is_same), "{restored}");
    }
}

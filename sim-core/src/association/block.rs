//! The columns of a flag, a category or a number with gaps, read as one variable.

use std::cmp::Reverse;

use ndarray::{Array1, ArrayView1, s};

use super::f_test::FTest;
use crate::Training;
use crate::data::class_counts;

/// How many of the first rows are real. The others, which a resampler made or repeated, are no
/// further evidence. If the real ones lack a class, all rows count.
pub(crate) fn real_rows(training: &Training) -> usize {
    let rows = training.y.len();
    let real = training.real().map_or(rows - training.synthetic_rows(), |real| real.y.len());
    if class_counts(&training.y[..real]).contains(&0) { rows } else { real }
}

/// A feature that has indicator columns.
pub(crate) struct Block<'a> {
    /// The values of a number with gaps.
    pub number: Option<ArrayView1<'a, f64>>,
    /// Each row's level: which indicator is set, counting from 1, or 0 if none is.
    pub levels: Vec<usize>,
    /// The real rows at each level.
    counts: Vec<usize>,
    real: usize,
}

/// The least-squares fit of a variable to a [`Block`].
pub(crate) struct Regression {
    /// The intercept of each level.
    pub intercepts: Vec<f64>,
    /// The slope on the number; 0 without one.
    pub slope: f64,
    explained: f64,
    total: f64,
    freedom: usize,
    rows: usize,
}

impl<'a> Block<'a> {
    /// `None` for a plain number. The first `real` rows are the evidence.
    pub fn of(training: &'a Training, feature: usize, real: usize) -> Option<Self> {
        let columns = training.columns_of(feature);
        let first_run = training.categories.partition_point(|run| run.start < columns.start);
        let start = training.categories.get(first_run).filter(|run| run.end <= columns.end)?.start;
        let level_of = |row: &[f64]| {
            row[start..columns.end].iter().rposition(|&value| value > 0.5).map_or(0, |at| at + 1)
        };
        let rows = training.x.as_slice().expect("row-major").chunks_exact(training.x.ncols());
        let levels = Vec::from_iter(rows.map(level_of));
        let mut counts = vec![0; columns.end - start + 1];
        levels[..real].iter().for_each(|&level| counts[level] += 1);
        let number = (start > columns.start).then(|| training.x.column(columns.start));
        Some(Self { number, levels, counts, real })
    }

    /// For each level, its place when they are ordered from the commonest to the rarest. Equally
    /// common ones are in order of appearance, so their spelling plays no part.
    pub fn places_by_frequency(&self) -> Vec<f64> {
        let mut first_rows = vec![usize::MAX; self.counts.len()];
        for (row, &level) in self.levels.iter().enumerate().rev() {
            first_rows[level] = row;
        }
        let mut order = Vec::from_iter(0..self.counts.len());
        order.sort_by_key(|&level| (Reverse(self.counts[level]), first_rows[level]));
        let mut places = vec![0.0; order.len()];
        for (place, level) in order.into_iter().enumerate() {
            places[level] = place as f64;
        }
        places
    }

    /// Fits `target`, which has a value for each real row, less its mean.
    pub fn regress(&self, target: &[f64]) -> Regression {
        let mut target = Array1::from(target.to_vec());
        target -= target.iter().sum::<f64>() / self.real as f64;
        let mut intercepts = self.level_means(target.view());
        let by_level = intercepts.iter().zip(&self.counts);
        let mut explained: f64 = by_level.map(|(mean, &count)| count as f64 * mean * mean).sum();
        let mut freedom = self.counts.iter().filter(|&&count| count > 0).count() - 1;
        let mut slope = 0.0;
        if let Some(number) = self.number {
            // Deviations from one row are exactly 0 in a constant column.
            let shifted = &number.slice(s![..self.real]) - number[0];
            let means = self.level_means(shifted.view());
            let (mut squares, mut products) = (0.0, 0.0);
            for ((value, &level), target) in shifted.iter().zip(&self.levels).zip(&target) {
                squares += (value - means[level]) * (value - means[level]);
                products += (value - means[level]) * target;
            }
            if squares > 0.0 {
                slope = products / squares;
                explained += slope * products;
                freedom += 1;
                for (intercept, mean) in intercepts.iter_mut().zip(means) {
                    *intercept -= slope * (mean + number[0]);
                }
            }
        }
        let total = target.iter().map(|value| value * value).sum();
        Regression { intercepts, slope, explained, total, freedom, rows: self.real }
    }

    /// The standard deviation of the sum of its columns under `weights`, where a number has a
    /// standard deviation of 1.
    pub fn spread_of_sum(&self, weights: &[f64]) -> f64 {
        let of_levels = &weights[usize::from(self.number.is_some())..];
        let weight = |&level: &usize| level.checked_sub(1).map_or(0.0, |at| of_levels[at]);
        let mut sum = Array1::from_iter(self.levels.iter().map(weight));
        if let Some(number) = self.number {
            let spread = variance(number).sqrt();
            if spread > 0.0 {
                sum.scaled_add(weights[0] / spread, &number);
            }
        }
        variance(sum.view()).sqrt()
    }

    /// The mean of the real rows' `values` at each level; 0 at a level that they lack.
    fn level_means(&self, values: ArrayView1<f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.counts.len()];
        values.iter().zip(&self.levels).for_each(|(value, &level)| sums[level] += value);
        sums.iter().zip(&self.counts).map(|(sum, &count)| sum / count.max(1) as f64).collect()
    }
}

impl Regression {
    /// Tests what it explains beyond a part of it that has `freedom` degrees of freedom and
    /// explains `known`, a sum of squares.
    pub fn test(&self, known: f64, freedom: usize) -> FTest {
        let (gain, left) = (self.explained - known, self.total - known);
        FTest {
            share: if gain > 0.0 && left > 0.0 { (gain / left).min(1.0) } else { 0.0 },
            freedom: self.freedom.saturating_sub(freedom),
            residual_freedom: (self.rows - 1).saturating_sub(self.freedom),
        }
    }
}

/// The mean squared deviation, which is exactly 0 for equal values.
pub(crate) fn variance(values: ArrayView1<f64>) -> f64 {
    let (first, count) = (values[0], values.len() as f64);
    let shift = values.iter().map(|value| value - first).sum::<f64>() / count;
    values.iter().map(|value| (value - first - shift) * (value - first - shift)).sum::<f64>()
        / count
}

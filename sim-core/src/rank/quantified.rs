//! One column for each feature, so that a category's levels make no component among themselves.
//!
//! A category starts as its levels' places by frequency, and a number with gaps as the number.
//! Neither looks at other features, so noise stays as unrelated to them as a noise number is.
//! Where the rest of a feature follows a component beyond chance, its levels take their means on
//! that component, as in optimal scaling (Gifi, 1990).

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::Training;
use crate::association::{Block, real_rows, variance};
use crate::prepare::median;

/// How many of a table's noise features may be expected to follow one component by chance.
const FALSE_ALARMS: f64 = 0.1;

/// The training rows with one column a feature.
pub(super) struct Quantified<'a> {
    pub x: Array2<f64>,
    training: &'a Training,
    real: usize,
    /// The real and the synthetic rows of the minority.
    minority: [Vec<usize>; 2],
    /// What a level's deviation from the real minority's mean is multiplied by in a synthetic row.
    damping: f64,
}

impl<'a> Quantified<'a> {
    pub fn new(training: &'a Training) -> Self {
        let (rows, real) = (training.y.len(), real_rows(training));
        let first_columns = (0..training.features()).map(|it| training.columns_of(it).start);
        let first_columns = Vec::from_iter(first_columns);
        let x = Array2::from_shape_fn((rows, first_columns.len()), |(row, feature)| {
            training.x[[row, first_columns[feature]]]
        });
        let minority = [0..real, real.max(rows - training.synthetic_rows())..rows]
            .map(|rows| rows.filter(|&row| training.y[row] == training.minority()).collect());
        let damping = damping(training, &minority);
        let mut quantified = Self { x, training, real, minority, damping };
        for feature in 0..training.features() {
            if let Some(block) = Block::of(training, feature, real).filter(|it| it.number.is_none())
            {
                quantified.set(feature, &block, &block.places_by_frequency(), 0.0);
            }
        }
        quantified
    }

    /// Quantifies anew each feature that follows one of `axes` more closely than its column
    /// shows. Returns whether any did.
    pub fn follow(&mut self, axes: ArrayView2<f64>) -> bool {
        let (training, real) = (self.training, self.real);
        let components = Array2::<f64>::from_shape_fn((axes.nrows(), real), |(axis, row)| {
            dot(self.x.row(row), axes.row(axis))
        });
        let log_level = libm::log(FALSE_ALARMS / training.features() as f64);
        let mut has_changed = false;
        for feature in (0..training.features()).filter(|&it| training.columns_of(it).len() > 1) {
            let Some(block) = Block::of(training, feature, real) else { continue };
            let mut own = self.x.slice(s![..real, feature]).to_owned();
            own -= own.iter().sum::<f64>() / real as f64;
            let own_squares = dot(own.view(), own.view());
            let fits = components.rows().into_iter().zip(axes.column(feature)).map(|(all, &it)| {
                // The component was fitted to the feature's own column, which is thus no evidence.
                let others = &all - &own * it;
                let product = dot(own.view(), others.view());
                let fit = block.regress(others.as_slice().expect("contiguous"));
                let test = match own_squares > 0.0 {
                    true => fit.test(product * product / own_squares, 1),
                    false => fit.test(0.0, 0),
                };
                (test.log_p(), fit)
            });
            let best = fits.min_by(|left, right| left.0.total_cmp(&right.0));
            if let Some((_, fit)) = best.filter(|(log_p, _)| *log_p < log_level) {
                self.set(feature, &block, &fit.intercepts, fit.slope);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Gives a feature's rows the `values` of their levels, plus `slope` times its number. In the
    /// real rows the column has the spread of that number, or else of a z-score.
    fn set(&mut self, feature: usize, block: &Block, values: &[f64], slope: f64) {
        let mut column = Array1::from_iter(block.levels.iter().map(|&level| values[level]));
        let [real, synthetic] = &self.minority;
        if self.damping < 1.0 {
            let mean = real.iter().map(|&row| column[row]).sum::<f64>() / real.len() as f64;
            for &row in synthetic {
                column[row] = mean + self.damping * (column[row] - mean);
            }
        }
        let real_variance = |values: ArrayView1<f64>| variance(values.slice(s![..self.real]));
        if let Some(number) = block.number {
            column.scaled_add(slope, &number);
        }
        let wanted = block.number.map(real_variance).filter(|&it| it > 0.0).unwrap_or(1.0);
        let found = real_variance(column.view());
        column *= if found > 0.0 { (wanted / found).sqrt() } else { 0.0 };
        self.x.column_mut(feature).assign(&column);
    }
}

/// Summed in order, so that every machine gives the same bits.
fn dot(left: ArrayView1<f64>, right: ArrayView1<f64>) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// A synthetic row averages numbers, which narrows them, but takes a level whole, which would give
/// a noise category the most variance. Narrowing it as much as the median number would weaken its
/// covariances too. The cube root of the ratio of variances lies between, and is fair in simulation.
fn damping(training: &Training, [real, synthetic]: &[Vec<usize>; 2]) -> f64 {
    if real.len() < 2 || synthetic.len() < 2 {
        return 1.0;
    }
    let ratios = training.number_columns().filter_map(|column| {
        let [real, synthetic] = [real, synthetic]
            .map(|rows| variance(training.x.column(column).select(Axis(0), rows).view()));
        (real > 0.0).then(|| synthetic / real)
    });
    let ratios = Array1::from_iter(ratios);
    if ratios.is_empty() { 1.0 } else { libm::cbrt(median(ratios.view())).min(1.0) }
}

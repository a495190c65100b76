//! The columns that a linear solver works on: centred, and never many more than the rows.
//!
//! The intercept is free, so centring changes no score, and it keeps a large mean from drowning
//! the spread. The penalty is the same in any orthonormal basis, so wide data is rewritten in a
//! basis of the space that its rows span: the Cholesky factor of their dot products.

use ndarray::{Axis, aview1};

use super::Hyperplane;
use crate::algebra::{Centred, column_squares};
use crate::kernel::{Aligned, Cholesky, LANES, Symmetric, add_multiples, dot, dots};
use crate::model::Fit;
use crate::{Failure, Training};

/// A column whose sum of squares is this many times that of the others would round them away in
/// a dot product of rows.
const LOUD: f64 = 1e5;

/// Every column of the training rows, centred and padded, which the fits of a fold share.
struct Columns(Aligned);

/// The columns of one fit. Coefficients are one a column, with the intercept's last, then zeros
/// up to whole [`LANES`].
pub(super) struct Design<'a> {
    columns: Vec<&'a [f64]>,
}

/// Fits the coefficients with `solve`, which is given those of the previous fit if they can serve.
pub(super) fn fit_with(
    fit: &Fit,
    logistic: bool,
    solve: impl FnOnce(&Design, Option<Vec<f64>>) -> Vec<f64>,
) -> Result<Hyperplane, Failure> {
    let Fit { training, features, .. } = *fit;
    let (rows, width, means) = (training.y.len(), training.x.ncols(), training.means());
    let stride = rows.next_multiple_of(LANES);
    let ones = Aligned::padded(std::iter::repeat_n(1.0, rows));
    let solve = |columns: Vec<&[f64]>, start: Option<&Hyperplane>| {
        let design = Design { columns: columns.into_iter().chain([&*ones]).collect() };
        let start = start.map(|previous| {
            let mut coefficients = previous.weights_of(features);
            coefficients.push(previous.intercept);
            coefficients.resize(design.zeros().len(), 0.0);
            coefficients
        });
        let mut coefficients = solve(&design, start);
        coefficients.truncate(design.columns.len());
        coefficients
    };
    let mut weights = if width <= rows {
        let all = training.shared("", || Columns(columns_of(training, &Vec::from_iter(0..width))));
        let columns = features.iter().map(|feature| &all.0[feature * stride..][..stride]);
        solve(columns.collect(), fit.previous_as())
    } else if features.len() <= rows {
        solve(columns_of(training, features).chunks_exact(stride).collect(), fit.previous_as())
    } else {
        solve_wide(training, features, |columns| solve(columns, None))
    };
    if !weights.iter().all(|value| value.is_finite()) {
        return Err(Failure("the values are too large for a linear model; scale them".to_owned()));
    }
    let intercept = weights.pop().expect("the intercept comes last");
    let means = features.iter().map(|&feature| means[feature]).collect();
    Ok(Hyperplane { features: features.to_vec(), weights, means, intercept, logistic })
}

fn columns_of(training: &Training, features: &[usize]) -> Aligned {
    let (rows, means) = (training.y.len(), training.means());
    let stride = rows.next_multiple_of(LANES);
    let mut values = Aligned::zeros(features.len() * stride);
    Centred::new(training.x.view(), &means, features).write_columns(0..rows, &mut values, stride);
    values
}

/// The weights and the intercept, found in the basis of the rows. Loud columns stay as they are.
fn solve_wide(
    training: &Training,
    features: &[usize],
    solve: impl FnOnce(Vec<&[f64]>) -> Vec<f64>,
) -> Vec<f64> {
    let (rows, means) = (training.y.len(), training.means());
    let stride = rows.next_multiple_of(LANES);
    let squares = training.shared("squares", || column_squares(training.x.view(), &means));
    let mut sizes: Vec<f64> = features.iter().map(|&feature| squares[feature]).collect();
    let usual = *sizes.select_nth_unstable_by(rows, |left, right| right.total_cmp(left)).1;
    let is_loud = |feature: &usize| squares[*feature] > LOUD * usual;
    let (loud, quiet): (Vec<usize>, Vec<usize>) = features.iter().copied().partition(is_loud);

    let (loud, quiet) =
        (columns_of(training, &loud), Centred::new(training.x.view(), &means, &quiet));
    let basis = Cholesky::new(quiet.row_gram());
    let columns = basis.rows().map(|(_, row)| row).chain(loud.chunks_exact(stride));
    let mut solution = solve(columns.collect()).into_iter();

    let mut factors = vec![0.0; stride];
    basis.rows().zip(&mut solution).for_each(|((row, _), value)| factors[row] = value);
    basis.solve_upper(&mut factors);
    let mut quiet = quiet.combine_rows(aview1(&factors[..rows]).insert_axis(Axis(0))).into_iter();
    let mut weights: Vec<f64> = features
        .iter()
        .filter_map(|it| if is_loud(it) { solution.next() } else { quiet.next() })
        .collect();
    weights.extend(solution);
    weights
}

impl Design<'_> {
    /// The number of weights, and so the position of the intercept.
    pub fn width(&self) -> usize {
        self.columns.len() - 1
    }

    /// Coefficients that are all 0.
    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.columns.len().next_multiple_of(LANES)]
    }

    /// Writes the score of each row.
    pub fn score(&self, coefficients: &[f64], scores: &mut [f64]) {
        scores.fill(0.0);
        add_multiples(scores, &self.columns, coefficients);
    }

    /// The dot product of two sets of weights, without their intercepts.
    pub fn overlap(&self, left: &[f64], right: &[f64]) -> f64 {
        left[..self.width()].iter().zip(right).map(|(left, right)| left * right).sum()
    }

    /// Minus the gradient of the penalised loss, given minus each row's derivative by its score.
    pub fn descent(&self, coefficients: &[f64], pulls: &[f64]) -> Vec<f64> {
        let mut descent = self.zeros();
        dots(&self.columns, pulls, &mut descent);
        descent[..self.width()]
            .iter_mut()
            .zip(coefficients)
            .for_each(|(sum, weight)| *sum -= weight);
        descent
    }

    /// The Hessian of the penalised loss, given each row's second derivative by its score.
    pub fn hessian(&self, curvatures: &[f64]) -> Cholesky {
        let mut hessian = Symmetric::zeros(self.columns.len());
        hessian.add_gram(&self.columns, Some(curvatures));
        (0..self.width()).for_each(|index| hessian[(index, index)] += 1.0);
        Cholesky::new(hessian)
    }

    /// The diagonal of that Hessian, were every row to have one `curvature`.
    pub fn diagonal(&self, curvature: f64) -> Vec<f64> {
        let columns = self.columns.iter().enumerate();
        columns
            .map(|(index, it)| curvature * dot(it, it) + f64::from(index < self.width()))
            .collect()
    }
}

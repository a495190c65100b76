//! The design matrix of a linear model, and the products with it that solvers need.

use ndarray::ArrayView2;

use crate::algebra::Centred;
use crate::kernel::{Aligned, Cholesky, LANES, Symmetric, add_multiples, dot, dots};

/// Centred columns, each padded to whole [`LANES`].
pub(super) struct Columns {
    values: Aligned,
    pub stride: usize,
}

impl Columns {
    /// The columns `features` of `x`, less their `means`.
    pub fn centred(x: ArrayView2<f64>, means: &[f64], features: &[usize]) -> Self {
        let stride = x.nrows().next_multiple_of(LANES);
        let mut values = Aligned::zeros(features.len() * stride);
        Centred::new(x, means, features).write_columns(0..x.nrows(), &mut values, stride);
        Self { values, stride }
    }

    pub fn get(&self, position: usize) -> &[f64] {
        &self.values[position * self.stride..][..self.stride]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.stride)
    }
}

/// The columns of one fit. Coefficients are one a column, with the intercept's last, then zeros
/// up to whole [`LANES`].
pub(super) struct Design<'a> {
    columns: Vec<&'a [f64]>,
}

impl<'a> Design<'a> {
    pub fn new(mut columns: Vec<&'a [f64]>, ones: &'a [f64]) -> Self {
        columns.push(ones);
        Self { columns }
    }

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
    pub fn descent(&self, coefficients: &[f64], negative_gradients: &[f64]) -> Vec<f64> {
        let mut descent = self.zeros();
        dots(&self.columns, negative_gradients, &mut descent);
        descent[..self.width()]
            .iter_mut()
            .zip(coefficients)
            .for_each(|(sum, weight)| *sum -= weight);
        descent
    }

    /// The Hessian of the loss alone, given each row's second derivative by its score.
    pub fn loss_hessian(&self, curvatures: &[f64]) -> Symmetric {
        let mut hessian = Symmetric::zeros(self.columns.len());
        hessian.add_gram(&self.columns, Some(curvatures));
        hessian
    }

    /// The Hessian of the penalised loss.
    pub fn hessian(&self, curvatures: &[f64]) -> Cholesky {
        let mut hessian = self.loss_hessian(curvatures);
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

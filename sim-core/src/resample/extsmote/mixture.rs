//! A variational Bayesian Gaussian mixture (Bishop 2006, section 10.2), with the priors and the
//! stopping rule of scikit-learn's `BayesianGaussianMixture`.
//!
//! The model is the same in any linear coordinates, but for the small ridge that keeps covariances
//! invertible. It is fitted to z-scores, so that the ridge follows each column's unit.

use libm::{exp, lgamma, log};
use ndarray::{Array2, ArrayView2, Axis, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::algebra::{column_means, column_squares};
use crate::kernel::{Aligned, Cholesky, LANES, Symmetric, dots, product};

pub(super) const MAX_ITERATIONS: usize = 100;
/// The change in the lower bound below which the fit has converged.
const TOLERANCE: f64 = 1e-3;
/// What each row adds to the diagonal of its component's scatter.
const RIDGE: f64 = 1e-6;

/// The prior on the weights of a mixture's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WeightPrior {
    /// Stick-breaking, which can leave components empty.
    DirichletProcess,
    /// A symmetric Dirichlet distribution.
    DirichletDistribution,
}

impl WeightPrior {
    /// Each component's expected log weight, given their `sizes`, and the weights' term in the
    /// lower bound.
    fn posterior(self, sizes: &[f64]) -> (Vec<f64>, f64) {
        let concentration = 1.0 / sizes.len() as f64;
        if self == Self::DirichletDistribution {
            let shapes = sizes.iter().map(|size| concentration + size);
            let total: f64 = shapes.clone().sum();
            let bound = shapes.clone().map(lgamma).sum::<f64>() - lgamma(total);
            return (shapes.map(|shape| digamma(shape) - digamma(total)).collect(), bound);
        }
        let (mut weights, mut stick, mut bound) = (Vec::new(), 0.0, 0.0);
        for (index, size) in sizes.iter().enumerate() {
            let (own, later) = (1.0 + size, concentration + sizes[index + 1..].iter().sum::<f64>());
            weights.push(stick + digamma(own) - digamma(own + later));
            stick += digamma(later) - digamma(own + later);
            bound += lgamma(own) + lgamma(later) - lgamma(own + later);
        }
        (weights, bound)
    }
}

/// A fitted mixture.
pub(super) struct Mixture {
    /// Components by points: the rows, then the probe.
    pub responsibilities: Array2<f64>,
    pub converged: bool,
}

impl Mixture {
    /// Fits the rows of `x`, not all equal, starting from `clusters`. `probe` is one more point to
    /// classify, which takes no part in the fit.
    pub fn fit(
        x: ArrayView2<f64>,
        probe: &[f64],
        clusters: &[usize],
        components: usize,
        prior: WeightPrior,
    ) -> Self {
        let points = Points::new(x, probe);
        let start = |(component, row)| f64::from(clusters.get(row) == Some(&component));
        let mut shares = Array2::from_shape_fn((components, points.rows + 1), start);
        let (mut log_odds, _) = points.update(&shares, prior);
        let (mut bound, mut converged) = (f64::NEG_INFINITY, false);
        for _ in 0..MAX_ITERATIONS {
            let (entropy, terms);
            (shares, entropy) = softmax(log_odds);
            (log_odds, terms) = points.update(&shares, prior);
            converged = (entropy + terms - bound).abs() < TOLERANCE;
            bound = entropy + terms;
            if converged {
                break;
            }
        }
        Self { responsibilities: softmax(log_odds).0, converged }
    }
}

/// The z-scores of the rows and the probe, in as few coordinates as hold them.
struct Points {
    rows: usize,
    /// The number of features, which the priors and densities count.
    features: usize,
    /// Coordinates by points, padded with zeros to whole lanes.
    coordinates: Array2<f64>,
}

impl Points {
    fn new(x: ArrayView2<f64>, probe: &[f64]) -> Self {
        let (rows, features) = x.dim();
        let mut z = Array2::zeros((rows + 1, features.next_multiple_of(LANES)));
        let means = column_means(x);
        let values = x.to_slice().expect("row-major").chunks_exact(features);
        let factor =
            |sum: &f64| if sum.is_normal() { (rows as f64).sqrt() / sum.sqrt() } else { 0.0 };
        let factors: Vec<f64> = column_squares(x, &means).iter().map(factor).collect();
        for (out, row) in z.rows_mut().into_iter().zip(values.chain([probe])) {
            let out = out.into_slice().expect("row-major");
            for (z, (value, (mean, factor))) in
                out.iter_mut().zip(row.iter().zip(means.iter().zip(&factors)))
            {
                *z = (value - mean) * factor;
            }
        }
        let padded = (rows + 1).next_multiple_of(LANES);
        if features <= rows {
            let mut coordinates = Array2::zeros((features, padded));
            coordinates.slice_mut(s![.., ..=rows]).assign(&z.slice(s![.., ..features]).t());
            return Self { rows, features, coordinates };
        }
        // Points with the same dot products are the same points, turned.
        let mut gram = Symmetric::zeros(rows + 1);
        gram.add_gram(&slices(&z), None);
        let values: Vec<f64> =
            Cholesky::new(gram).rows().flat_map(|(_, row)| row).copied().collect();
        let coordinates =
            Array2::from_shape_vec((values.len() / padded, padded), values).expect("whole rows");
        Self { rows, features, coordinates }
    }

    /// The posterior given `shares`: each point's log odds of each component, and every term of
    /// the lower bound that changes, but for the entropy.
    fn update(&self, shares: &Array2<f64>, prior: WeightPrior) -> (Array2<f64>, f64) {
        let shares = shares.slice(s![.., ..self.rows]);
        let sizes: Vec<f64> = shares.rows().into_iter().map(|row| row.iter().sum()).collect();
        let (log_weights, mut bound) = prior.posterior(&sizes);
        let mut log_odds = Array2::zeros((sizes.len(), self.rows + 1));
        let features = self.features as f64;
        for (component, &size) in sizes.iter().enumerate() {
            let own = shares.row(component).to_slice().expect("row-major");
            let (distances, log_determinant) = self.component(own, size);
            let (precision, freedom) = (1.0 + size, features + size);
            let halves = (0..self.features).map(|index| 0.5 * (freedom - index as f64));
            let base =
                halves.clone().map(digamma).sum::<f64>() - log_determinant - features / precision;
            for (odds, distance) in log_odds.row_mut(component).iter_mut().zip(distances) {
                *odds = log_weights[component] + 0.5 * (base - freedom * distance);
            }
            bound += halves.map(lgamma).sum::<f64>()
                - 0.5 * (freedom * log_determinant + features * log(precision));
        }
        (log_odds, bound)
    }

    /// Each point's squared Mahalanobis distance from a component's mean, under its posterior
    /// scatter matrix, and the log determinant of that matrix.
    fn component(&self, shares: &[f64], size: f64) -> (Vec<f64>, f64) {
        let (vectors, count) = (slices(&self.coordinates), self.coordinates.nrows());
        let mut weights = Aligned::zeros(self.coordinates.ncols());
        weights[..self.rows].copy_from_slice(shares);
        // The prior mean is the origin, and counts as one row.
        let mut mean = Aligned::zeros(count.next_multiple_of(LANES));
        dots(&vectors, &weights, &mut mean);
        mean.iter_mut().for_each(|sum| *sum /= 1.0 + size);
        // The prior scatter is the covariance of all the rows, so it adds to the weight of each.
        weights[..self.rows].iter_mut().for_each(|weight| *weight += 1.0 / (self.rows - 1) as f64);
        let mut scatter = Symmetric::zeros(count);
        scatter.add_gram(&vectors, Some(&weights));
        let ridge = RIDGE * size.max(1.0);
        for row in 0..count {
            for column in row..count {
                scatter[(row, column)] -= (1.0 + size) * mean[row] * mean[column];
            }
            scatter[(row, row)] += ridge;
        }

        let factor = Cholesky::new(scatter);
        // In the directions that the coordinates leave out, the scatter is the ridge alone.
        let log_determinant = factor.rows().map(|(index, row)| 2.0 * log(row[index])).sum::<f64>()
            + (self.features - count) as f64 * log(ridge);
        let mut whitening = Array2::zeros((count, mean.len()));
        for (index, mut unit) in whitening.rows_mut().into_iter().enumerate() {
            unit[index] = 1.0;
            factor.solve_lower(unit.as_slice_mut().expect("row-major"));
        }
        factor.solve_lower(&mut mean);
        let whitened = product(whitening.slice(s![.., ..count]).t(), self.coordinates.view());
        let mut distances = vec![0.0; self.rows + 1];
        for (values, mean) in slices(&whitened).into_iter().zip(mean.iter()) {
            for (distance, value) in distances.iter_mut().zip(values) {
                *distance += (value - mean) * (value - mean);
            }
        }
        (distances, log_determinant)
    }
}

fn slices(matrix: &Array2<f64>) -> Vec<&[f64]> {
    matrix.as_slice().expect("row-major").chunks_exact(matrix.ncols()).collect()
}

/// Each point's probabilities, and their total entropy, leaving out the probe's.
fn softmax(mut log_odds: Array2<f64>) -> (Array2<f64>, f64) {
    let (mut entropy, mut last) = (0.0, 0.0);
    for mut point in log_odds.axis_iter_mut(Axis(1)) {
        let highest = point.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let (mut total, mut moment) = (0.0, 0.0);
        for value in &mut point {
            let below = *value - highest;
            *value = exp(below);
            total += *value;
            moment += *value * below;
        }
        point.iter_mut().for_each(|value| *value /= total);
        entropy += std::mem::replace(&mut last, log(total) - moment / total);
    }
    (log_odds, entropy)
}

/// The derivative of the log of the gamma function, for a positive argument.
fn digamma(mut x: f64) -> f64 {
    let mut shift = 0.0;
    while x < 10.0 {
        shift -= 1.0 / x;
        x += 1.0;
    }
    let inverse_square = 1.0 / (x * x);
    let series = [1.0 / 132.0, -1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0];
    shift + log(x) - 0.5 / x - series.iter().fold(0.0, |sum, term| (sum + term) * inverse_square)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct Case {
        x: Vec<Vec<f64>>,
        probe: Vec<f64>,
        clusters: Vec<usize>,
        prior: WeightPrior,
        responsibilities: Vec<Vec<f64>>,
    }

    #[test]
    fn responsibilities_match_scikit_learn_in_any_unit() {
        let text = include_str!("../../../tests/fixtures/mixture.json");
        for (index, case) in serde_json::from_str::<Vec<Case>>(text).unwrap().iter().enumerate() {
            for unit in [1.0, 1e-12, 1e12] {
                let x = Array2::from_shape_vec((case.x.len(), case.probe.len()), case.x.concat())
                    .unwrap()
                    * unit;
                let probe: Vec<f64> = case.probe.iter().map(|value| value * unit).collect();
                let mixture = Mixture::fit(
                    x.view(),
                    &probe,
                    &case.clusters,
                    case.responsibilities.len(),
                    case.prior,
                );
                assert!(mixture.converged);
                for (found, expected) in
                    mixture.responsibilities.iter().zip(case.responsibilities.concat())
                {
                    // Relative, because ratios of tiny values become weights.
                    let error = (found - expected).abs();
                    assert!(
                        error <= 1e-4 * expected + 1e-300,
                        "case {index}: {found} is not {expected}"
                    );
                }
            }
        }
    }
}

//! The ExtSMOTE family. A new row is a weighted mean of the neighbours of a random minority row,
//! and the methods differ only in the weights.

mod bgmm;
mod dirichlet;
mod distance;
mod fcrp;
mod kmeans;
mod mixture;

use rand::RngExt;

pub use bgmm::BgmmSmote;
pub use dirichlet::{Alpha, DirichletExtSmote};
pub use distance::DistanceExtSmote;
pub use fcrp::FcrpSmote;
pub use mixture::WeightPrior;

use super::minority::Minority;
use super::synthetic::Synthetic;
use crate::Context;
use crate::kernel::squared_distance;
use crate::neighbours::Neighbour;
use crate::prepare::median;
use crate::random::Stream;

/// Whether the same neighbours always get the same weights, and so give the same row.
#[derive(Clone, Copy, PartialEq)]
enum Weighing {
    Fixed,
    Random,
}

/// A minority, with its coordinate-wise median.
struct Frame<'a, 'b> {
    minority: &'b Minority<'a>,
    median: Vec<f64>,
}

impl<'a, 'b> Frame<'a, 'b> {
    fn new(minority: &'b Minority<'a>) -> Self {
        Self { minority, median: minority.x.columns().into_iter().map(median).collect() }
    }

    /// Makes the wanted rows. For each, `weigh` gets the neighbours and their distances from the
    /// median, and replaces those distances with weights that sum to 1.
    fn extend(
        &self,
        weighing: Weighing,
        context: &Context,
        mut weigh: impl FnMut(&[Neighbour], &mut [f64], &mut Stream),
    ) -> Synthetic<'a> {
        let (minority, stream) = (self.minority, &mut context.seed.stream());
        let distances: Vec<f64> = (minority.x.rows().into_iter())
            .map(|row| squared_distance(row.to_slice().expect("row-major"), &self.median).sqrt())
            .collect();
        let neighbours = minority.neighbours(&minority.members());
        let mut synthetic = minority.synthetic();
        let (mut rows, mut weights) = (vec![0; minority.k], vec![0.0; minority.k]);
        let mut made = vec![None; distances.len()];
        for position in 0..minority.wanted {
            let member = stream.random_range(0..distances.len());
            if weighing == Weighing::Fixed
                && let Some(earlier) = made[member]
            {
                synthetic.push_again(earlier);
                continue;
            }
            made[member] = Some(position);
            let near = neighbours.of(member);
            for ((row, weight), neighbour) in rows.iter_mut().zip(&mut weights).zip(near) {
                (*row, *weight) = (minority.rows[neighbour.row], distances[neighbour.row]);
            }
            weigh(near, &mut weights, stream);
            synthetic.push_mean(&rows, &weights);
        }
        synthetic
    }
}

/// Scales `weights` to sum to 1.
fn normalise(weights: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
}

/// Asserts that `weigh` gives weights that sum to 1, the first with this mean and variance.
#[cfg(test)]
#[track_caller]
fn assert_moments<const K: usize>(
    distances: [f64; K],
    mean: f64,
    variance: f64,
    mut weigh: impl FnMut(&mut [f64], &mut Stream),
) {
    const DRAWS: f64 = 20_000.0;
    let stream = &mut crate::Seed::new(1).stream();
    let (mut sum, mut squares) = (0.0, 0.0);
    for _ in 0..DRAWS as usize {
        let mut weights = distances;
        weigh(&mut weights, stream);
        assert!((weights.iter().sum::<f64>() - 1.0).abs() < 1e-12, "{weights:?}");
        sum += weights[0] - mean;
        squares += (weights[0] - mean) * (weights[0] - mean);
    }
    assert!((sum / DRAWS).abs() < 4.0 * (variance / DRAWS).sqrt(), "off by {}", sum / DRAWS);
    assert!((squares / DRAWS / variance - 1.0).abs() < 0.04, "variance {}", squares / DRAWS);
}

//! k-means, which gives the mixture its start.

use ndarray::{Array2, ArrayView2};
use rand::RngExt;

use crate::data::take_rows;
use crate::kernel::squared_distance;
use crate::random::Stream;

/// A start needs no more.
const MAX_ITERATIONS: usize = 50;

/// Each row's cluster, and the number of clusters: `wanted`, unless fewer rows are distinct.
pub(super) fn clusters(
    x: ArrayView2<f64>,
    wanted: usize,
    stream: &mut Stream,
) -> (Vec<usize>, usize) {
    let mut centres = take_rows(x, &seeds(x, wanted, stream));
    let mut clusters = assign(x, &centres);
    for _ in 0..MAX_ITERATIONS {
        let (mut sums, mut counts) = (Array2::zeros(centres.dim()), vec![0.0; centres.nrows()]);
        for (row, &cluster) in x.rows().into_iter().zip(&clusters) {
            sums.row_mut(cluster).zip_mut_with(&row, |sum: &mut f64, value| *sum += value);
            counts[cluster] += 1.0;
        }
        for (cluster, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            centres
                .row_mut(cluster)
                .zip_mut_with(&sums.row(cluster), |mean, sum| *mean = sum / count);
        }
        let before = std::mem::replace(&mut clusters, assign(x, &centres));
        if before == clusters {
            break;
        }
    }
    (clusters, centres.nrows())
}

/// Greedy k-means++: each new seed is the best of a few rows drawn by their squared distance.
fn seeds(x: ArrayView2<f64>, wanted: usize, stream: &mut Stream) -> Vec<usize> {
    let row = |index: usize| x.row(index).to_slice().expect("row-major");
    let with_seed = |gaps: &[f64], seed: usize| -> (usize, Vec<f64>, f64) {
        let gap = |(index, gap): (usize, &f64)| gap.min(squared_distance(row(index), row(seed)));
        let gaps: Vec<f64> = gaps.iter().enumerate().map(gap).collect();
        let total = gaps.iter().sum();
        (seed, gaps, total)
    };
    let (first, mut gaps, mut total) =
        with_seed(&vec![f64::INFINITY; x.nrows()], stream.random_range(0..x.nrows()));
    let mut seeds = vec![first];
    while seeds.len() < wanted && total > 0.0 {
        let trials = (0..2 + libm::log(wanted as f64) as usize).map(|_| {
            let mut left = total * stream.random::<f64>();
            let drawn = gaps.iter().position(|gap| {
                left -= gap;
                left < 0.0
            });
            with_seed(&gaps, drawn.unwrap_or(gaps.len() - 1))
        });
        let seed;
        (seed, gaps, total) =
            trials.min_by(|a, b| a.2.total_cmp(&b.2)).expect("two trials or more");
        seeds.push(seed);
    }
    seeds
}

fn assign(x: ArrayView2<f64>, centres: &Array2<f64>) -> Vec<usize> {
    let [rows, centres] =
        [x.to_slice(), centres.as_slice()].map(|it| it.expect("row-major").chunks_exact(x.ncols()));
    let nearest = |row| {
        let distances = centres.clone().map(|centre| squared_distance(row, centre));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a centre").0
    };
    rows.map(nearest).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn separate_groups_are_found_and_duplicates_limit_their_number() {
        let stream = &mut crate::Seed::new(1).stream();
        let (found, count) =
            clusters(array![[0.0], [50.0], [1.0], [51.0], [99.0]].view(), 3, stream);
        assert_eq!((count, found[0], found[1]), (3, found[2], found[3]));
        assert!(found[0] != found[1] && !found[..4].contains(&found[4]));
        assert_eq!(clusters(array![[0.1], [0.7], [0.1], [0.7]].view(), 3, stream).1, 2);
    }
}

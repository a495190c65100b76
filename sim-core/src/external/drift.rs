//! A permutation test of whether several samples come from one population.

use ndarray::{Array2, Axis, concatenate, s};
use rand::seq::SliceRandom;

use crate::Seed;
use crate::random::Stream;

const PERMUTATIONS: usize = 40;

/// By how many standard deviations the samples differ more than they do once their rows are dealt
/// anew. It is the largest of four: for the class shares and, within each class, for the columns'
/// locations, their spreads, and the correlations of neighbouring columns.
pub(super) fn z_score(samples: &[(Array2<f64>, Vec<bool>)], seed: Seed) -> f64 {
    let x = concatenate(Axis(0), &Vec::from_iter(samples.iter().map(|(x, _)| x.view())));
    let ranks = centred_ranks(x.expect("the samples have the same columns"));
    let y: Vec<usize> = samples.iter().flat_map(|(_, y)| y).map(|&it| usize::from(it)).collect();
    let owners = samples.iter().enumerate().flat_map(|(sample, (_, y))| vec![sample; y.len()]);
    let (owners, stream) = (Vec::from_iter(owners), &mut seed.stream());

    let products = &ranks.slice(s![.., 1..]) * &ranks.slice(s![.., ..-1]);
    let labels = Array2::from_shape_fn((y.len(), 1), |(row, _)| y[row] as f64);
    let scores = [
        permutation_z(&labels, &vec![0; y.len()], &owners, stream),
        permutation_z(&ranks, &y, &owners, stream),
        permutation_z(&ranks.abs(), &y, &owners, stream),
        permutation_z(&products, &y, &owners, stream),
    ];
    scores.into_iter().fold(0.0, f64::max)
}

/// Each value's mid-rank in its column, from -1/2 to 1/2, so that no outlier or unit dominates.
fn centred_ranks(mut x: Array2<f64>) -> Array2<f64> {
    for mut column in x.columns_mut() {
        let mut sorted = column.to_vec();
        sorted.sort_by(f64::total_cmp);
        column.mapv_inplace(|value| {
            let below = sorted.partition_point(|&it| it < value);
            let up_to = sorted.partition_point(|&it| it <= value);
            (below + up_to) as f64 / (2 * sorted.len()) as f64 - 0.5
        });
    }
    x
}

/// The z-score of [`between_squares`], among permutations of `owners` within two `strata`.
fn permutation_z(
    values: &Array2<f64>,
    strata: &[usize],
    owners: &[usize],
    stream: &mut Stream,
) -> f64 {
    let mut strata = [0, 1].map(|stratum| {
        let rows = Vec::from_iter((0..strata.len()).filter(|&row| strata[row] == stratum));
        let mut values = values.select(Axis(0), &rows);
        if let Some(means) = values.mean_axis(Axis(0)) {
            values -= &means;
        }
        (values, Vec::from_iter(rows.iter().map(|&row| owners[row])))
    });
    let observed: f64 = strata.iter().map(|(values, owners)| between_squares(values, owners)).sum();
    let mut permuted = |_| {
        let shuffled = strata.iter_mut().map(|(values, owners)| {
            owners.shuffle(stream);
            between_squares(values, owners)
        });
        shuffled.sum()
    };
    let null = ndarray::Array1::<f64>::from_shape_fn(PERMUTATIONS, &mut permuted);
    // Values that are constant in each stratum leave only rounding errors.
    (observed - null.sum() / PERMUTATIONS as f64) / null.std(1.0).max(1e-9)
}

/// The sum of squares between samples of centred `values`, over all columns.
fn between_squares(values: &Array2<f64>, owners: &[usize]) -> f64 {
    let samples = owners.iter().max().map_or(0, |last| last + 1);
    let (mut sums, mut counts) = (Array2::zeros((samples, values.ncols())), vec![0.0; samples]);
    for (row, &owner) in values.outer_iter().zip(owners) {
        sums.row_mut(owner).scaled_add(1.0, &row);
        counts[owner] += 1.0;
    }
    let squares = sums.outer_iter().map(|sums| sums.fold(0.0, |total, sum| total + sum * sum));
    squares.zip(counts).map(|(squares, count): (f64, f64)| squares / count.max(1.0)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{normal, uniform};

    /// 60 samples, each with its own `noise` times N(0, 1) added to one parameter.
    fn z(noise: [f64; 4], seed: u64) -> f64 {
        let stream = &mut Seed::new(seed).stream();
        let mut sample = |_| {
            let [share, shift, spread, correlation] = noise.map(|it| it * normal(stream));
            let y = Vec::from_iter((0..80).map(|_| uniform(0.0, 1.0, stream) < 0.2 + share));
            let mut x = Array2::from_shape_simple_fn((y.len(), 3), || normal(stream));
            for (mut row, &label) in x.outer_iter_mut().zip(&y) {
                row[0] = row[0] * (1.0 + spread) + f64::from(label) * (1.0 + shift);
                row[2] = (row[2] + correlation * row[1]) / (1.0 + correlation * correlation).sqrt();
            }
            (x, y)
        };
        z_score(&Vec::from_iter((0..60).map(&mut sample)), Seed::new(0))
    }

    #[test]
    fn samples_of_one_population_pass_and_each_kind_of_change_is_seen() {
        assert!((0..20).all(|seed| z([0.0; 4], seed) < 5.0));
        for changed in 0..4 {
            let mut noise = [0.0; 4];
            noise[changed] = [0.1, 1.0, 0.4, 0.6][changed];
            assert!(z(noise, 1) > 6.0, "{changed}");
        }
    }
}

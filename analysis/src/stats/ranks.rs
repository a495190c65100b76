//! Ranks within blocks: Friedman's test and Nemenyi's critical difference (Demšar 2006).

use std::f64::consts::{SQRT_2, TAU};

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::normal::normal_below;

/// The rank of each value, from 1 for the lowest. Tied values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&left, &right| values[left].total_cmp(&values[right]));
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&left, &right| values[left] == values[right]) {
        let rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&at| ranks[at] = rank);
        before += tied.len();
    }
    ranks
}

/// Whether methods rank alike over blocks.
#[derive(Clone, Debug)]
pub struct Friedman {
    /// Each method's mean rank.
    pub mean_ranks: Vec<f64>,
    /// The chi-squared statistic, corrected for ties.
    pub statistic: f64,
    /// The chance of as large a statistic if the methods were alike.
    pub p_value: f64,
    /// The standard error of a difference of two mean ranks.
    error: f64,
}

impl Friedman {
    /// From the ranks of two or more methods in each of one or more blocks.
    pub fn new(blocks: &[Vec<f64>]) -> Self {
        let (count, methods) = (blocks.len() as f64, blocks[0].len() as f64);
        let mean_ranks: Vec<f64> = (0..blocks[0].len())
            .map(|method| blocks.iter().map(|block| block[method]).sum::<f64>() / count)
            .collect();
        let deviation =
            |rank: &f64| (rank - (methods + 1.0) / 2.0) * (rank - (methods + 1.0) / 2.0);
        let between = count * count * mean_ranks.iter().map(deviation).sum::<f64>();
        let total: f64 = blocks.iter().flatten().map(deviation).sum();
        let statistic = if total > 0.0 { (methods - 1.0) * between / total } else { 0.0 };
        let p_value = ChiSquared::new(methods - 1.0)
            .map_or(f64::NAN, |law| law.sf(statistic) + f64::MIN_POSITIVE);
        let error = (methods * (methods + 1.0) / (6.0 * count)).sqrt();
        Self { mean_ranks, statistic, p_value, error }
    }

    /// The least difference of mean ranks that Nemenyi's test rejects, at a level such as 0.95.
    pub fn critical_difference(&self, level: f64) -> f64 {
        let (mut low, mut high) = (0.0, 20.0);
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            if range_below(middle, self.mean_ranks.len()) < level {
                low = middle;
            } else {
                high = middle;
            }
        }
        low / SQRT_2 * self.error
    }

    /// Nemenyi's p-value for two methods, which allows for all the pairs.
    pub fn nemenyi(&self, first: usize, second: usize) -> f64 {
        let range = (self.mean_ranks[first] - self.mean_ranks[second]).abs() / self.error * SQRT_2;
        (1.0 - range_below(range, self.mean_ranks.len())).max(f64::EPSILON)
    }
}

/// The distribution function of the range of `count` standard normal values. The integrand is
/// smooth and dies away fast, so the trapezoid rule is exact to rounding.
fn range_below(range: f64, count: usize) -> f64 {
    const STEP: f64 = 0.05;
    let integrand = |z: f64| {
        let others = libm::pow(normal_below(z) - normal_below(z - range), (count - 1) as f64);
        libm::exp(-z * z / 2.0) * others
    };
    let sum: f64 = (-180..=180).map(|step| integrand(f64::from(step) * STEP)).sum();
    count as f64 * sum * STEP / TAU.sqrt()
}

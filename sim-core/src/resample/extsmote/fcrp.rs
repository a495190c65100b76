//! SMOTE with weights from a finite Chinese restaurant process.

use std::hint::select_unpredictable;

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, Weighing};
use crate::method::Parameters;
use crate::neighbours::inverse_distance_weights;
use crate::random::Stream;
use crate::resample::minority::Minority;
use crate::resample::{EXTSMOTE_PAPER, Resampler, Smote};
use crate::{Context, Extent, Failure, Footprint, Resampled, Training};

/// Each new row is a weighted mean of a random minority row's neighbours. They are tables, whose
/// probabilities start from their inverse distances to the minority's median and grow with each
/// customer who sits there. The weights are the final probabilities.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("fcrp-smote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FcrpSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The number of customers to seat for each new row.
    #[schemars(range(max = 100_000))]
    pub customers: usize,
    /// What a customer adds to a table, when the starting probabilities sum to 1.
    #[schemars(range(min = 0, max = 1_000_000))]
    pub a: f64,
}

impl Default for FcrpSmote {
    fn default() -> Self {
        Self { smote: Smote::default(), customers: 100, a: 0.1 }
    }
}

impl Parameters for FcrpSmote {
    const NAME: &str = "fcrp-smote";
    const VERSION: u32 = 1;
    const SOURCE: &str = EXTSMOTE_PAPER;
}

impl Resampler for FcrpSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let mut restaurant = Restaurant::new(self, minority.k);
            Frame::new(minority).extend(Weighing::Random, context, |_, weights, stream| {
                restaurant.weigh(weights, stream)
            })
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.smote.footprint(input)
    }
}

/// The tables that one pass over the customers serves.
const TOGETHER: usize = 4;

struct Restaurant {
    a: f64,
    /// Each customer's uniform draw, out of 2^32.
    draws: Vec<u32>,
    /// The customers at each table.
    counts: Vec<usize>,
}

impl Restaurant {
    fn new(method: &FcrpSmote, tables: usize) -> Self {
        Self { a: method.a, draws: vec![0; method.customers], counts: vec![0; tables] }
    }

    /// Replaces distances from the median with weights.
    fn weigh(&mut self, values: &mut [f64], stream: &mut Stream) {
        inverse_distance_weights(values);
        stream.fill(&mut self.draws[..]);
        self.seat(values);
        final_probabilities(values, &self.counts, self.a);
    }

    /// A customer sits at one of the first j tables if their draw is under those tables' total
    /// probability. That total depends only on how many sit there already, so each j is followed
    /// on its own, with no search for a table.
    fn seat(&mut self, start: &[f64]) {
        let (last, counts) = self.counts.split_last_mut().expect("there is a table");
        // Whole numbers compare and add in fewer cycles.
        let unit = (1_u64 << 62) as f64 / (1.0 + self.a * self.draws.len() as f64);
        let step = ((self.a * unit) as u64).max(1);
        let (mut total, mut before) = (0.0, 0);
        for (start, counts) in start.chunks(TOGETHER).zip(counts.chunks_mut(TOGETHER)) {
            let opening: [u64; TOGETHER] = std::array::from_fn(|table| {
                total += start.get(table).unwrap_or(&0.0);
                (total * unit) as u64
            });
            let (mut totals, mut mass) = (opening, unit as u64);
            for &draw in &self.draws {
                let point = ((u128::from(u64::from(draw) << 32) * u128::from(mass)) >> 64) as u64;
                for total in &mut totals {
                    *total = select_unpredictable(point < *total, *total + step, *total);
                }
                mass += step;
            }
            for (table, count) in counts.iter_mut().enumerate() {
                let seated = ((totals[table] - opening[table]) / step) as usize;
                (*count, before) = (seated - before, seated);
            }
        }
        *last = self.draws.len() - before;
    }
}

/// Replaces the tables' starting probabilities with those after `counts` customers sat there.
fn final_probabilities(probabilities: &mut [f64], counts: &[usize], a: f64) {
    let mass = 1.0 + a * counts.iter().sum::<usize>() as f64;
    for (probability, &count) in probabilities.iter_mut().zip(counts) {
        *probability = (*probability + a * count as f64) / mass;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resample::extsmote::assert_moments;

    #[test]
    fn the_final_probabilities_are_those_of_the_published_example() {
        let mut probabilities = [0.15, 0.20, 0.30, 0.35];
        final_probabilities(&mut probabilities, &[1, 1, 5, 3], 0.1);
        assert_eq!(probabilities.map(|it| (it * 1e9).round() / 1e9), [0.125, 0.15, 0.40, 0.325]);
    }

    #[test]
    fn customers_sit_where_seating_them_one_by_one_puts_them() {
        let stream = &mut crate::Seed::new(1).stream();
        for (tables, a) in (1..12).flat_map(|tables| [0.0, 0.1, 3.0].map(|a| (tables, a))) {
            let mut restaurant = Restaurant::new(&FcrpSmote { a, ..FcrpSmote::default() }, tables);
            let mut start: Vec<f64> = (0..tables).map(|_| stream.random()).collect();
            inverse_distance_weights(&mut start);
            stream.fill(&mut restaurant.draws[..]);
            restaurant.seat(&start);
            let mut counts = vec![0; tables];
            for &draw in &restaurant.draws {
                let (mut now, mut left) = (start.clone(), f64::from(draw) / 4_294_967_296.0);
                final_probabilities(&mut now, &counts, a);
                let table = now.iter().position(|probability| {
                    left -= probability;
                    left < 0.0
                });
                counts[table.unwrap()] += 1;
            }
            assert_eq!(restaurant.counts, counts);
        }
    }

    #[test]
    fn weights_have_the_moments_of_a_polya_urn() {
        let mut restaurant = Restaurant::new(&FcrpSmote::default(), 3);
        // A table's count is beta-binomial, with parameters 5 and 5.
        let count_variance = 100.0 * 0.25 * 110.0 / 11.0;
        let variance = count_variance * 0.01 / 121.0;
        assert_moments([2.0, 4.0, 4.0], 0.5, variance, |it, stream| restaurant.weigh(it, stream));
    }
}

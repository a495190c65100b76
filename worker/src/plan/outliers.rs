//! Whether a data set's minority has abnormal rows.

use sim_core::data::{class_counts, rows_of_class};
use sim_core::neighbours::{LOF_THRESHOLD, local_outlier_factors};
use sim_core::prepare::Preparation;
use sim_core::{Dataset, Seed, random};

/// SMOTE's usual neighbourhood. LOF's usual 20 would be the whole of a small minority.
const NEIGHBOURS: usize = 5;
/// Distances between this many rows are quick even where they are wide.
const MOST_ROWS: usize = 1000;

/// How many minority rows are outliers within the minority, and how many were looked at: all, or
/// a sample of a large minority. `None` if the features cannot be prepared.
///
/// An outlier has a local outlier factor above 1.5, over 5 neighbours, on z-scores.
pub fn minority_outliers(data: &Dataset) -> Option<(usize, usize)> {
    let [negatives, positives] = class_counts(&data.y);
    let minority = rows_of_class(&data.y, positives <= negatives);
    let order = random::permutation(minority.len(), &mut Seed::new(0).stream());
    let sample: Vec<_> = order.iter().take(MOST_ROWS).map(|&at| minority[at]).collect();
    let prepared = Preparation::fit(data.whole(), true).ok()?.0.apply(data.part(&sample));
    let factors = local_outlier_factors(prepared.view(), NEIGHBOURS);
    Some((factors.iter().filter(|&&factor| factor > LOF_THRESHOLD).count(), factors.len()))
}

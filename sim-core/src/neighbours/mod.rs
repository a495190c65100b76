//! Exact nearest neighbours by Euclidean distance. Ties go to the lower index.

use ndarray::ArrayView2;

use crate::data::take_rows;
use crate::kernel::squared_distance;

/// The most neighbours that a method may ask for.
pub const MAX_NEIGHBOURS: usize = 1000;

/// One row near a query.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbour {
    /// Its squared distance from the query.
    pub squared: f64,
    /// Its position in the pool.
    pub row: usize,
}

/// The same number of neighbours for each query, the nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    k: usize,
    found: Vec<Neighbour>,
}

impl Neighbours {
    /// The `k` rows of `pool` nearest to each query. `k` is from 1 to the number of rows.
    pub fn search(pool: ArrayView2<f64>, queries: ArrayView2<f64>, k: usize) -> Self {
        assert!((1..=pool.nrows()).contains(&k), "{k} neighbours among {} rows", pool.nrows());
        let (pool, queries) = (pool.as_standard_layout(), queries.as_standard_layout());
        let mut found = Vec::new();
        for query in queries.rows() {
            let query = query.to_slice().expect("standard layout");
            let mut best: Vec<Neighbour> = Vec::new();
            for (row, values) in pool.rows().into_iter().enumerate() {
                let squared = squared_distance(query, values.to_slice().expect("standard layout"));
                if best.len() < k || squared < best[k - 1].squared {
                    let place = best.partition_point(|it| it.squared <= squared);
                    best.insert(place, Neighbour { squared, row });
                    best.truncate(k);
                }
            }
            found.extend(best);
        }
        Self { k, found }
    }

    /// The `k` other rows of `pool` nearest to each of its given rows. A row is left out by its
    /// position, so its duplicates are its neighbours.
    pub fn within(pool: ArrayView2<f64>, rows: &[usize], k: usize) -> Self {
        let with_self = Self::search(pool, take_rows(pool, rows).view(), k + 1);
        let mut found = Vec::with_capacity(rows.len() * k);
        for (near, &row) in with_self.iter().zip(rows) {
            found.extend(near.iter().filter(|it| it.row != row).take(k));
        }
        Self { k, found }
    }

    /// The neighbours of one query.
    pub fn of(&self, query: usize) -> &[Neighbour] {
        &self.found[query * self.k..][..self.k]
    }

    /// The neighbours of each query in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Neighbour]> {
        self.found.chunks_exact(self.k)
    }
}

/// Turns distances into weights that are proportional to their inverses and sum to 1. If any
/// distances are 0, they share all the weight.
pub fn inverse_distance_weights(distances: &mut [f64]) {
    let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
    for distance in &mut *distances {
        *distance = if *distance == least { 1.0 } else { least / *distance };
    }
    let total: f64 = distances.iter().sum();
    distances.iter_mut().for_each(|weight| *weight /= total);
}

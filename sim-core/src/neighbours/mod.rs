//! Exact nearest neighbours by Euclidean distance. Ties go to the lower index.

mod lof;
mod search;
mod shared;
mod tree;

use ndarray::ArrayView2;

pub(crate) use lof::Densities;
pub use lof::{LOF_NEIGHBOURS, LOF_THRESHOLD, local_outlier_factors};

pub(crate) use shared::SharedSearch;

use crate::data::take_rows;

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

impl Neighbour {
    /// Ranks after every row.
    const NONE: Self = Self { squared: f64::from_bits(u64::MAX), row: usize::MAX };

    /// Orders by distance, then position. The bits of a number that is not negative order as it does.
    #[inline(always)]
    fn rank(self) -> u128 {
        u128::from(self.squared.to_bits()) << 64 | self.row as u128
    }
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
        Self { k, found: vec![Neighbour::NONE; queries.nrows() * k] }.extended(pool, 0, queries)
    }

    /// The neighbours of the same `queries` once the pool's rows from `first` on are searched too.
    pub fn extended(
        mut self,
        pool: ArrayView2<f64>,
        first: usize,
        queries: ArrayView2<f64>,
    ) -> Self {
        let width = pool.ncols();
        assert_eq!((self.found.len() / self.k, width), queries.dim());
        let (pool, queries) = (pool.as_standard_layout(), queries.as_standard_layout());
        let [pool, queries] =
            [pool.as_slice(), queries.as_slice()].map(|values| values.expect("standard layout"));
        if first * width < pool.len() {
            search::search(
                (&pool[first * width..], first),
                queries,
                width,
                self.k,
                &mut self.found,
            );
        }
        self
    }

    /// The `k` other rows of `pool` nearest to each of its given rows. A row is left out by its
    /// position, so its duplicates are its neighbours.
    pub fn within(pool: ArrayView2<f64>, rows: &[usize], k: usize) -> Self {
        let with_self = match rows.iter().copied().eq(0..pool.nrows()) {
            true => Self::search(pool, pool, k + 1),
            false => Self::search(pool, take_rows(pool, rows).view(), k + 1),
        };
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

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array, s};
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::kernel::{noise, same_on_every_level, squared_distance};
    use crate::random::{Stream, normal};

    fn by_sorting(pool: &Array2<f64>, queries: &Array2<f64>, k: usize) -> Neighbours {
        let mut found = Vec::new();
        for query in queries.rows() {
            let distances = pool
                .rows()
                .into_iter()
                .map(|row| squared_distance(query.as_slice().unwrap(), row.as_slice().unwrap()));
            let mut all: Vec<_> =
                distances.enumerate().map(|(row, squared)| Neighbour { squared, row }).collect();
            all.sort_by(|left, right| left.partial_cmp(right).unwrap());
            found.extend(&all[..k]);
        }
        Neighbours { k, found }
    }

    #[track_caller]
    fn assert_exact(pool: &Array2<f64>, queries: &Array2<f64>, k: usize) {
        let found = same_on_every_level(|| Neighbours::search(pool.view(), queries.view(), k));
        assert_eq!(found, by_sorting(pool, queries, k));
        let first = k.midpoint(pool.nrows());
        let in_two_parts = Neighbours::search(pool.slice(s![..first, ..]), queries.view(), k)
            .extended(pool.view(), first, queries.view());
        assert_eq!(in_two_parts, found);
    }

    /// Kinds of value that strain single precision, the tree or the handling of ties.
    const VALUES: [fn(usize, &mut Stream) -> f64; 8] = [
        |_, stream| normal(stream),
        |_, stream| f64::from(stream.random_range(0..3)) * 0.1,
        |_, stream| f64::from(stream.random_bool(0.02)),
        |_, stream| 1e9 + normal(stream),
        |_, stream| f64::from(stream.random_range(0..2)) + 1e-9 * normal(stream),
        |column, stream| [1e12, 1e-12][column % 2] * normal(stream).round(),
        |_, stream| libm::exp(20.0 * normal(stream)),
        |_, stream| normal(stream).round() + 1e-7 * normal(stream),
    ];

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn the_search_finds_what_sorting_every_distance_finds(
            (rows, queries, k) in (1..500_usize, 0..80_usize, 1..25_usize),
            width in prop::sample::select(vec![1, 2, 3, 5, 8, 19, 70]),
            unit in prop::sample::select(vec![1.0, 1.0, 1.0, 1e-162, 1e-30, 1e30, 1e153]),
            kind in 0..VALUES.len(),
            seed: u64,
        ) {
            let stream = &mut crate::Seed::new(seed).stream();
            let [pool, queries] = [rows, queries].map(|rows| {
                Array2::from_shape_fn((rows, width), |(_, at)| unit * VALUES[kind](at, stream))
            });
            assert_exact(&pool, &queries, k.min(rows));
        }
    }

    #[test]
    fn wide_rows_many_queries_and_many_ties_are_exact_too() {
        assert_exact(&noise(40, 5000), &noise(9, 5000), 5);
        assert_exact(&noise(300, 2), &noise(4200, 2), 3);
        assert_exact(&noise(12_000, 2), &(noise(40, 2) * 1e40), 2);
    }

    #[test]
    fn a_row_is_not_its_own_neighbour_but_its_duplicates_are() {
        let pool = array![[0.1, 7.0], [0.1, 7.0], [0.1, 7.0], [0.1, 7.0], [5.0, 5.0]];
        let neighbours = Neighbours::within(pool.view(), &[0, 1, 3], 2);
        let at_zero = |rows: [usize; 2]| rows.map(|row| Neighbour { squared: 0.0, row });
        assert_eq!(neighbours.found, [[1, 2], [0, 2], [0, 1]].map(at_zero).concat());
    }
}

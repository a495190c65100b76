//! The local outlier factor of Breunig, Kriegel, Ng and Sander (2000).

use ndarray::ArrayView2;

use super::{Neighbour, Neighbours};

/// The usual number of neighbours for the factor, as in scikit-learn.
pub const LOF_NEIGHBOURS: usize = 20;
/// The factor above which a row is usually called an outlier, as in scikit-learn.
pub const LOF_THRESHOLD: f64 = 1.5;

/// The local outlier factor of each row among the others, over `k` neighbours or all that there
/// are. It is about 1 for a row whose surroundings are as dense as its neighbours'.
pub fn local_outlier_factors(x: ArrayView2<f64>, k: usize) -> Vec<f64> {
    if x.nrows() < 2 {
        return vec![1.0; x.nrows()];
    }
    let densities = Densities::new(x, k);
    densities.neighbours.iter().map(|near| densities.factor(near)).collect()
}

/// How crowded a pool is around each of its rows.
pub(crate) struct Densities<'a> {
    pool: ArrayView2<'a, f64>,
    neighbours: Neighbours,
    /// Each row's distance to its farthest neighbour.
    radii: Vec<f64>,
    /// One over each row's mean reachability distance.
    densities: Vec<f64>,
    /// Keeps the density of duplicates finite. It follows the data's unit.
    floor: f64,
}

impl<'a> Densities<'a> {
    /// `pool` has at least two rows.
    pub fn new(pool: ArrayView2<'a, f64>, k: usize) -> Self {
        let rows: Vec<usize> = (0..pool.nrows()).collect();
        let k = k.min(rows.len() - 1);
        let neighbours = Neighbours::within(pool, &rows, k);
        let radii: Vec<f64> = neighbours.iter().map(|near| near[k - 1].squared.sqrt()).collect();
        let floor = (1e-10 * radii.iter().sum::<f64>() / rows.len() as f64).max(1e-150);
        let mut this = Self { pool, neighbours, radii, densities: Vec::new(), floor };
        this.densities = this.neighbours.iter().map(|near| 1.0 / this.reach(near)).collect();
        this
    }

    /// The factor of each of some rows that are not in the pool.
    pub fn factors(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let neighbours = Neighbours::search(self.pool, rows, self.neighbours.k);
        neighbours.iter().map(|near| self.factor(near)).collect()
    }

    fn reach(&self, near: &[Neighbour]) -> f64 {
        let reaches = near.iter().map(|it| it.squared.sqrt().max(self.radii[it.row]));
        reaches.sum::<f64>() / near.len() as f64 + self.floor
    }

    fn factor(&self, near: &[Neighbour]) -> f64 {
        let total: f64 = near.iter().map(|it| self.densities[it.row]).sum();
        self.reach(near) * total / near.len() as f64
    }
}

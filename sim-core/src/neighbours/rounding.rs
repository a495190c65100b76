//! Rows in single precision, moved and scaled so that little is lost.

use crate::kernel::squared_distance;

/// The length that the pool's farthest row gets: far from both overflow and underflow.
const REACH: f64 = 1e6;

/// The map from rows to their rounded values.
pub(super) struct Rounding {
    centre: Vec<f64>,
    scale: f64,
}

impl Rounding {
    #[inline(always)]
    pub fn new(pool: &[f64], width: usize) -> Self {
        // Rounding errors grow with the distance from the centre. One wild row cannot move a median.
        let row = |index: usize| &pool[index * width..][..width];
        let last = pool.len() / width - 1;
        let three = row(0).iter().zip(row(last / 2)).zip(row(last));
        let centre: Vec<f64> = three.map(|((a, &b), &c)| a.min(b).max(a.max(b).min(c))).collect();
        let mut farthest = 0.0_f64;
        for row in pool.chunks_exact(width) {
            farthest = farthest.max(squared_distance(row, &centre));
        }
        Self { centre, scale: (REACH / farthest.sqrt()).min(1e100) }
    }

    /// Writes `row`, rounded, and gives half its squared length. A row that is too long for
    /// single precision is written as zeros, and has none.
    #[inline(always)]
    pub fn round(&self, row: &[f64], out: &mut [f32]) -> Option<f32> {
        for (rounded, (value, centre)) in out.iter_mut().zip(row.iter().zip(&self.centre)) {
            *rounded = ((value - centre) * self.scale) as f32;
        }
        let norm = 0.5 * squared_distance(row, &self.centre) * self.scale * self.scale;
        if norm < 1e30 {
            return Some(norm as f32);
        }
        out.fill(0.0);
        None
    }
}

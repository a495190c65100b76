//! New rows, each a weighted mean of real ones.
//!
//! A mean is taken as one row plus weighted differences, so a value that all the rows share is
//! kept to the last bit. A categorical feature takes the level with the most weight.

use ndarray::Array2;

use crate::Sample;

/// The rows made so far from the rows of one sample.
pub(super) struct Synthetic<'a> {
    sample: &'a Sample,
    values: Vec<f64>,
}

impl<'a> Synthetic<'a> {
    pub fn new(sample: &'a Sample, capacity: usize) -> Self {
        Self { sample, values: Vec::with_capacity(capacity * sample.x.ncols()) }
    }

    /// Adds the point `step` of the way from one row to another. A negative step leads away.
    pub fn push_between(&mut self, from: usize, to: usize, step: f64) {
        let (from, to) = (self.row(from), self.row(to));
        let start = self.values.len();
        self.values.extend(from.iter().zip(to).map(|(from, to)| from + step * (to - from)));
        let heavier = if step > 0.5 { to } else { from };
        for columns in self.sample.categories.iter() {
            self.values[start..][columns.clone()].copy_from_slice(&heavier[columns.clone()]);
        }
    }

    pub fn finish(self) -> Array2<f64> {
        let width = self.sample.x.ncols();
        Array2::from_shape_vec((self.values.len() / width, width), self.values).expect("whole rows")
    }

    fn row(&self, row: usize) -> &'a [f64] {
        self.sample.x.row(row).to_slice().expect("a sample is row-major")
    }
}

//! New rows, each a weighted mean of real ones.
//!
//! A mean is taken as one row plus weighted differences, so a value that all the rows share is
//! kept to the last bit. A categorical feature takes the level with the most weight.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use crate::Sample;

/// The rows made so far from the rows of one sample.
pub(super) struct Synthetic<'a> {
    real: &'a [f64],
    width: usize,
    categories: &'a [Range<usize>],
    values: Vec<f64>,
    /// The levels of the last vote, and their weights.
    tally: Vec<(&'a [f64], f64)>,
}

impl<'a> Synthetic<'a> {
    pub fn new(sample: &'a Sample, capacity: usize) -> Self {
        Self {
            real: sample.x.as_slice().expect("a sample is row-major"),
            width: sample.x.ncols(),
            categories: &sample.categories,
            values: Vec::with_capacity(capacity * sample.x.ncols()),
            tally: Vec::new(),
        }
    }

    /// Adds the point `step` of the way from one row to another. A negative step leads away.
    pub fn push_between(&mut self, from: usize, to: usize, step: f64) {
        let (from, to) = (self.row(from), self.row(to));
        let start = self.values.len();
        self.values.extend(from.iter().zip(to).map(|(from, to)| from + step * (to - from)));
        let heavier = if step > 0.5 { to } else { from };
        for columns in self.categories {
            self.values[start..][columns.clone()].copy_from_slice(&heavier[columns.clone()]);
        }
    }

    /// Adds the mean of `rows`, under `weights` that sum to 1.
    pub fn push_mean(&mut self, rows: &[usize], weights: &[f64]) {
        let (start, first) = (self.values.len(), self.row(rows[0]));
        self.values.extend_from_slice(first);
        for (&row, weight) in rows.iter().zip(weights).skip(1) {
            let terms = self.row(row).iter().zip(first);
            for (mean, (value, first)) in self.values[start..].iter_mut().zip(terms) {
                *mean += weight * (value - first);
            }
        }
        for columns in self.categories {
            let level = self.vote(rows, weights, columns);
            self.values[start..][columns.clone()].copy_from_slice(level);
        }
    }

    /// Adds a copy of the new row at `position`.
    pub fn push_again(&mut self, position: usize) {
        self.values.extend_from_within(position * self.width..(position + 1) * self.width);
    }

    /// The values in `columns` whose rows weigh most. A tie goes to the earlier row.
    fn vote(&mut self, rows: &[usize], weights: &[f64], columns: &Range<usize>) -> &'a [f64] {
        self.tally.clear();
        for (&row, &weight) in rows.iter().zip(weights) {
            let level = &self.row(row)[columns.clone()];
            match self.tally.iter_mut().find(|(other, _)| *other == level) {
                Some((_, total)) => *total += weight,
                None => self.tally.push((level, weight)),
            }
        }
        let heaviest = self.tally.iter().rev().max_by(|left, right| left.1.total_cmp(&right.1));
        heaviest.expect("there is a row").0
    }

    /// The rows so far.
    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.values.len() / self.width, self.width), &self.values)
            .expect("whole rows")
    }

    /// Keeps the rows whose positions pass `keep`.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let ((rows, width), mut end) = (self.view().dim(), 0);
        for row in (0..rows).filter(|&row| keep(row)) {
            self.values.copy_within(row * width..(row + 1) * width, end);
            end += width;
        }
        self.values.truncate(end);
    }

    pub fn finish(self) -> Array2<f64> {
        Array2::from_shape_vec(self.view().dim(), self.values).expect("whole rows")
    }

    fn row(&self, row: usize) -> &'a [f64] {
        &self.real[row * self.width..][..self.width]
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn numbers_are_averaged_and_the_heaviest_level_wins() {
        let x = array![[0.0, 1.0, 0.0], [4.0, 0.0, 1.0], [8.0, 0.0, 1.0]];
        let sample = Sample {
            categories: std::iter::once(1..3).collect(),
            ..Sample::numeric(x, vec![true; 3])
        };
        let mut synthetic = Synthetic::new(&sample, 0);
        synthetic.push_mean(&[0, 1, 2], &[0.375, 0.3125, 0.3125]);
        synthetic.push_mean(&[0, 1, 2], &[0.5, 0.25, 0.25]);
        synthetic.push_between(0, 1, 0.75);
        synthetic.push_between(0, 1, -0.25);
        let expected = array![[3.75, 0.0, 1.0], [3.0, 1.0, 0.0], [3.0, 0.0, 1.0], [-1.0, 1.0, 0.0]];
        assert_eq!(synthetic.finish(), expected);
    }
}

//! What a resampler gives.

use ndarray::{Array2, Axis};

use super::matrix::take_rows;
use super::sample::Sample;

/// A resampler's result: some of the rows that it was given, then new ones.
#[derive(Clone, Debug)]
pub struct Resampled {
    /// The positions of the given rows that stay. A position may repeat.
    pub kept: Vec<usize>,
    /// The new rows, row-major.
    pub synthetic: Array2<f64>,
    /// The labels of the new rows.
    pub labels: Vec<bool>,
}

impl Resampled {
    /// Every row of `sample`, and no new one.
    pub fn unchanged(sample: &Sample) -> Self {
        Self::keeping((0..sample.y.len()).collect(), sample)
    }

    /// The rows of `sample` at the positions `kept`, and no new one.
    pub fn keeping(kept: Vec<usize>, sample: &Sample) -> Self {
        Self { kept, synthetic: Array2::zeros((0, sample.x.ncols())), labels: Vec::new() }
    }

    /// The kept rows of `sample`, followed by the new ones.
    pub fn apply(&self, sample: &Sample) -> Sample {
        let (real, width) = (sample.x.as_slice().expect("row-major"), sample.x.ncols());
        let shape = (self.kept.len() + self.labels.len(), width);
        let mut values = Vec::with_capacity(shape.0 * width);
        for run in self.kept.chunk_by(|row, next| row + 1 == *next) {
            values.extend_from_slice(&real[run[0] * width..][..run.len() * width]);
        }
        let new = self.synthetic.as_standard_layout();
        values.extend_from_slice(new.as_slice().expect("standard layout"));
        let x = Array2::from_shape_vec(shape, values).expect("new rows have every column");
        let y = self.kept.iter().map(|&row| sample.y[row]).chain(self.labels.iter().copied());
        // Each new row is a group of its own.
        let groups = sample.groups.as_ref().map(|groups| {
            let unused = (0..self.labels.len() as u32).map(|row| u32::MAX - row);
            self.kept.iter().map(|&row| groups[row]).chain(unused).collect()
        });
        Sample { groups, ..sample.with_rows(x, y.collect()) }
    }

    /// This result followed by `next`, which was made from the rows that this one gives.
    pub fn then(&self, next: Self) -> Self {
        let (real, new): (Vec<usize>, Vec<usize>) =
            next.kept.iter().partition(|&&row| row < self.kept.len());
        let new: Vec<usize> = new.iter().map(|row| row - self.kept.len()).collect();
        let mut synthetic = take_rows(self.synthetic.view(), &new);
        synthetic.append(Axis(0), next.synthetic.view()).expect("new rows have every column");
        Self {
            kept: real.iter().map(|&row| self.kept[row]).collect(),
            synthetic,
            labels: new.iter().map(|&row| self.labels[row]).chain(next.labels).collect(),
        }
    }
}

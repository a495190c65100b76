//! Columns less their means, read a block at a time so that no copy of the whole is made.

use std::borrow::Cow;
use std::convert::identity;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use crate::kernel::{
    Aligned, GRAM_STRETCH, LANES, Real, Symmetric, level, set_product, write_centred_columns,
};

/// The mean of each column. That of a constant column is exactly its value.
pub(crate) fn column_means(x: ArrayView2<f64>) -> Vec<f64> {
    let (values, width) = (row_major(x), x.ncols());
    let (first, mut sums) = (&values[..width], vec![0.0; width]);
    // Deviations from the first row sum to exactly 0 in a constant column; the values would not.
    dispatch!(level(), _ => for row in values.chunks_exact(width) {
        for (sum, (value, first)) in sums.iter_mut().zip(row.iter().zip(first)) {
            *sum += value - first;
        }
    });
    sums.iter().zip(first).map(|(sum, first)| first + sum / x.nrows() as f64).collect()
}

/// The sum of each column's squared deviations from its mean.
pub(crate) fn column_squares(x: ArrayView2<f64>, means: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; x.ncols()];
    dispatch!(level(), _ => for row in row_major(x).chunks_exact(x.ncols()) {
        for (sum, (value, mean)) in sums.iter_mut().zip(row.iter().zip(means)) {
            *sum += (value - mean) * (value - mean);
        }
    });
    sums
}

fn row_major(x: ArrayView2<'_, f64>) -> Cow<'_, [f64]> {
    x.to_slice().map_or_else(|| x.iter().copied().collect(), Cow::Borrowed)
}

/// Some columns of a matrix, each less its mean.
pub(crate) struct Centred<'a> {
    values: Cow<'a, [f64]>,
    /// The mean of every column of the matrix, chosen or not.
    means: &'a [f64],
    features: &'a [usize],
}

impl<'a> Centred<'a> {
    /// The columns `features`, which ascend, of `x`.
    pub fn new(x: ArrayView2<'a, f64>, means: &'a [f64], features: &'a [usize]) -> Self {
        Self { values: row_major(x), means, features }
    }

    /// The numbers of rows and of chosen columns.
    pub fn dim(&self) -> (usize, usize) {
        (self.values.len() / self.means.len(), self.features.len())
    }

    /// Writes `rows` of each column to one stretch of `out`, which has `stride` values.
    pub fn write_columns(&self, rows: Range<usize>, out: &mut [f64], stride: usize) {
        let width = self.means.len();
        let values = &self.values[rows.start * width..rows.end * width];
        write_centred_columns(values, self.means, self.features, out, stride);
    }

    /// The dot products of the columns.
    pub fn column_gram(&self) -> Symmetric {
        let (rows, columns) = self.dim();
        let stride = rows.min(GRAM_STRETCH).next_multiple_of(LANES);
        let (mut gram, mut block) = (Symmetric::zeros(columns), Aligned::zeros(columns * stride));
        for start in (0..rows).step_by(stride) {
            if start + stride > rows {
                block.fill(0.0);
            }
            self.write_columns(start..rows.min(start + stride), &mut block, stride);
            gram.add_gram(&Vec::from_iter(block.chunks_exact(stride)), None);
        }
        gram
    }

    /// The dot products of the rows.
    pub fn row_gram(&self) -> Symmetric {
        let mut gram = Symmetric::zeros(self.dim().0);
        self.for_each_block(identity, |_, block| {
            let values = block.to_slice().expect("blocks are row-major");
            gram.add_gram(&Vec::from_iter(values.chunks_exact(block.ncols())), None);
        });
        gram
    }

    /// As [`Self::row_gram`], with each stretch's products in single precision.
    pub fn rough_row_gram(&self) -> Symmetric {
        // Whole tiles of the product, and few enough rows that little falls below the diagonal.
        const BAND: usize = 48;
        let rows = self.dim().0;
        let (mut gram, mut products) = (Symmetric::zeros(rows), Array2::zeros((rows, BAND)));
        self.for_each_block(
            |value| value as f32,
            |_, block| {
                for start in (0..rows).step_by(BAND) {
                    let end = rows.min(start + BAND);
                    let mut products = products.slice_mut(s![..end, ..end - start]);
                    let (above, band) =
                        (block.slice(s![..end, ..]), block.slice(s![start..end, ..]));
                    set_product(products.view_mut(), above, band.t());
                    for (row, products) in products.rows().into_iter().enumerate() {
                        let products = products.to_slice().expect("row-major");
                        let sums = gram.row_mut(row)[start..].iter_mut().zip(products);
                        sums.for_each(|(sum, &product)| *sum += f64::from(product));
                    }
                }
            },
        );
        gram
    }

    /// One linear combination of the rows for each row of `factors`.
    pub fn combine_rows(&self, factors: ArrayView2<f64>) -> Array2<f64> {
        let mut combined = Array2::zeros((factors.nrows(), self.features.len()));
        self.for_each_block(identity, |columns, block| {
            let block = block.slice(s![.., ..columns.len()]);
            set_product(combined.slice_mut(s![.., columns]), factors, block);
        });
        combined
    }

    /// Visits runs of the chosen columns, as row-major blocks padded with zeros.
    fn for_each_block<T: Real>(
        &self,
        narrow: impl Fn(f64) -> T,
        mut visit: impl FnMut(Range<usize>, ArrayView2<T>),
    ) {
        let (rows, columns) = self.dim();
        let mut values = Aligned::zeros(rows * columns.min(GRAM_STRETCH).next_multiple_of(LANES));
        for (index, features) in self.features.chunks(GRAM_STRETCH).enumerate() {
            let (len, stride) = (features.len(), features.len().next_multiple_of(LANES));
            let (first, block) = (features[0], &mut values[..rows * stride]);
            let means: Vec<f64> = features.iter().map(|&feature| self.means[feature]).collect();
            let pairs = block.chunks_exact_mut(stride).zip(self.values.chunks(self.means.len()));
            dispatch!(level(), _ => for (out, row) in pairs {
                out[len..].fill(T::default());
                let slots = out.iter_mut().zip(&means);
                if features[len - 1] - first < len {
                    slots
                        .zip(&row[first..])
                        .for_each(|((slot, mean), value)| *slot = narrow(value - mean));
                } else {
                    slots
                        .zip(features)
                        .for_each(|((slot, mean), &at)| *slot = narrow(row[at] - mean));
                }
            });
            let start = index * GRAM_STRETCH;
            visit(
                start..start + len,
                ArrayView2::from_shape((rows, stride), block).expect("whole rows"),
            );
        }
    }
}

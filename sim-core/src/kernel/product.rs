//! The one matrix product.

use ndarray::{Array2, ArrayView2};

/// `left` times `right`, row-major. Each entry is a chain of fused multiply-adds in index order.
pub fn product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((left.nrows(), right.ncols()), |(row, column)| {
        let pairs = left.row(row).into_iter().zip(right.column(column));
        pairs.fold(0.0, |sum, (a, b)| a.mul_add(*b, sum))
    })
}

//! Principal components.

use ndarray::{Array2, ArrayView2};

use super::Centred;
use super::eigen::leading_eigenvectors;
use crate::Failure;

/// The first `count` unit eigenvectors of the covariance of `x`, one a row, each with its largest
/// entry positive. Directions without variance are left out, so there may be fewer.
///
/// It works on the dot products of the rows or of the columns, whichever are fewer.
pub(crate) fn principal_axes(
    x: ArrayView2<f64>,
    means: &[f64],
    count: usize,
) -> Result<Array2<f64>, Failure> {
    let features: Vec<usize> = (0..x.ncols()).collect();
    let centred = Centred::new(x.view(), means, &features);
    let mut axes = if x.ncols() <= x.nrows() {
        leading_eigenvectors(centred.column_gram(), count)?
    } else {
        centred.combine_rows(leading_eigenvectors(centred.row_gram(), count)?.view())
    };
    for mut axis in axes.rows_mut() {
        let largest = axis.fold(0.0_f64, |best, &it| if it.abs() > best.abs() { it } else { best });
        let length = axis.iter().map(|value| value * value).sum::<f64>().sqrt();
        axis /= length.copysign(largest);
    }
    Ok(axes)
}

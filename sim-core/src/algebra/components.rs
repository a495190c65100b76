//! Principal components.

use ndarray::{Array2, ArrayView2};

use super::Centred;
use super::eigen::leading_eigenvectors;
use crate::Failure;

/// How exact principal axes must be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Digits {
    /// About five decimals, which is enough to rank by.
    Five,
    /// About ten.
    Ten,
}

/// From this many rows on, their dot products are most of the work.
const MANY_ROWS: usize = 96;
/// Single precision needs eigenvalues this far apart, as a share of the largest.
const LEAST_GAP: f64 = 2e-3;

/// The first `count` unit eigenvectors of the covariance of `x`, one a row, each with its largest
/// entry positive. Directions without variance are left out, so there may be fewer.
///
/// It works on the dot products of the rows or of the columns, whichever are fewer.
pub(crate) fn principal_axes(
    x: ArrayView2<f64>,
    means: &[f64],
    count: usize,
    digits: Digits,
) -> Result<Array2<f64>, Failure> {
    let features: Vec<usize> = (0..x.ncols()).collect();
    let centred = Centred::new(x.view(), means, &features);
    let exact = |gram| leading_eigenvectors(gram, count, 1e-10).map(|(_, vectors)| vectors);
    let mut axes = if x.ncols() <= x.nrows() {
        exact(centred.column_gram())?
    } else {
        let is_worth_trying = digits == Digits::Five && x.nrows() >= MANY_ROWS;
        let rough = is_worth_trying.then(|| in_single_precision(&centred, count)).flatten();
        centred.combine_rows(rough.map_or_else(|| exact(centred.row_gram()), Ok)?.view())
    };
    for mut axis in axes.rows_mut() {
        let largest = axis.fold(0.0_f64, |best, &it| if it.abs() > best.abs() { it } else { best });
        let length = axis.iter().map(|value| value * value).sum::<f64>().sqrt();
        axis /= length.copysign(largest);
    }
    Ok(axes)
}

/// The leading eigenvectors of the rows' dot products, in half the time. `None` where rounding could
/// mix two of them up, or the values are beyond single precision's range.
fn in_single_precision(centred: &Centred, count: usize) -> Option<Array2<f64>> {
    let (values, vectors) = leading_eigenvectors(centred.rough_row_gram(), count, 1e-8).ok()?;
    let least_gap = (LEAST_GAP * values[0]).max(1e-20);
    let are_apart = values.windows(2).all(|pair| pair[0] - pair[1] >= least_gap);
    (values.len() > count && are_apart).then_some(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::column_means;
    use crate::kernel::{noise, product};

    #[track_caller]
    fn assert_five_decimals(x: &Array2<f64>) {
        let means = column_means(x.view());
        let [rough, exact] = [Digits::Five, Digits::Ten]
            .map(|digits| principal_axes(x.view(), &means, 2, digits).unwrap());
        let error = (rough - exact).fold(0.0_f64, |most, it| most.max(it.abs()));
        assert!(error < 1e-5, "{error}");
    }

    #[test]
    fn five_decimals_are_right_whatever_the_units() {
        for (unit, first_unit) in [(1.0, 1.0), (1.0, 50.0), (1.0, 1e4), (1e-22, 1.0), (1e30, 1.0)] {
            let mut x = noise(MANY_ROWS + 3, 600) * unit;
            x.column_mut(0).mapv_inplace(|value| value * first_unit);
            assert_five_decimals(&x);
        }
    }

    #[test]
    fn five_decimals_are_right_however_close_the_components_are() {
        let axes = principal_axes(noise(9, 300).view(), &[0.0; 300], 3, Digits::Ten).unwrap();
        for gap in [1e-1, 3e-3, 1e-5] {
            for spreads in [[1.0 + gap, 1.0, 0.5], [2.0, 1.0 + gap, 1.0]] {
                // The three bits of a row's number are uncorrelated.
                let score = |(row, axis): (usize, usize)| spreads[axis] * (row >> axis & 1) as f64;
                let scores = Array2::from_shape_fn((MANY_ROWS, 3), score);
                assert_five_decimals(&product(scores.view(), axes.view()));
            }
        }
    }
}

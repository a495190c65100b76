//! Principal components.

use ndarray::{Array2, ArrayView2};

use super::Centred;
use super::eigen::leading_eigenvectors;
use crate::Failure;

/// How exact principal axes must be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Digits {
    /// About six, which is enough to rank by.
    Six,
    /// About ten.
    Ten,
}

/// From this many rows on, their dot products are most of the work.
const MANY_ROWS: usize = 96;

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
        let is_worth_trying = digits == Digits::Six && x.nrows() >= MANY_ROWS;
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

/// The leading eigenvectors of the rows' dot products, in half the time. `None` where the first
/// component would round the last away, or the values are beyond single precision's range.
fn in_single_precision(centred: &Centred, count: usize) -> Option<Array2<f64>> {
    let (values, vectors) = leading_eigenvectors(centred.rough_row_gram(), count, 1e-7).ok()?;
    (*values.get(count - 1)? >= (1e-2 * values[0]).max(1e-20)).then_some(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::column_means;
    use crate::kernel::noise;

    #[test]
    fn six_digits_are_right_whatever_the_units() {
        for (unit, first_unit) in [(1.0, 1.0), (1.0, 50.0), (1.0, 1e4), (1e-22, 1.0), (1e30, 1.0)] {
            let mut x = noise(MANY_ROWS + 3, 600) * unit;
            x.column_mut(0).mapv_inplace(|value| value * first_unit);
            let means = column_means(x.view());
            let [rough, exact] = [Digits::Six, Digits::Ten]
                .map(|digits| principal_axes(x.view(), &means, 2, digits).unwrap());
            let error = (rough - exact).fold(0.0_f64, |most, it| most.max(it.abs()));
            assert!(error < 1e-6, "{error} in units of {unit} and {first_unit}");
        }
    }
}

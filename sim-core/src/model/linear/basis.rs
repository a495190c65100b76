//! The columns that a linear solver works on: centred, and never many more than the rows.
//!
//! The intercept is free, so centring changes no score, and it keeps a large mean from drowning
//! the spread. The penalty is the same in any orthonormal basis, so wide data is rewritten in a
//! basis of the space that its rows span: the Cholesky factor of their dot products.

use std::sync::Arc;

use ndarray::{Axis, aview1};

use super::design::{Columns, Design};
use super::hyperplane::Hyperplane;
use crate::algebra::{Centred, column_squares};
use crate::kernel::{Aligned, Cholesky, LANES};
use crate::model::Fit;
use crate::{Failure, Training};

/// A column whose sum of squares is this many times that of the others would round them away in
/// a dot product of rows.
const LOUD: f64 = 1e5;

/// The columns of one fit, and the way from their coefficients back to the features' weights.
pub(super) struct Basis<'a> {
    fit: &'a Fit<'a>,
    storage: Storage,
    ones: Aligned,
}

enum Storage {
    /// Every column of the training rows, which the fits of a fold share.
    All(Arc<Columns>),
    Selected(Columns),
    Wide(RowBasis),
}

impl<'a> Basis<'a> {
    pub fn new(fit: &'a Fit<'a>) -> Self {
        let Fit { training, features, .. } = *fit;
        let (rows, width) = training.x.dim();
        let storage = if width <= rows {
            let (x, means) = (training.x.view(), training.means());
            Storage::All(
                training.shared("", || Columns::centred(x, &means, &Vec::from_iter(0..width))),
            )
        } else if features.len() <= rows {
            Storage::Selected(columns_of(training, features))
        } else {
            Storage::Wide(RowBasis::new(training, features))
        };
        Self { fit, storage, ones: Aligned::padded(std::iter::repeat_n(1.0, rows)) }
    }

    /// Whether the fit has more features than rows.
    pub fn is_wide(&self) -> bool {
        matches!(self.storage, Storage::Wide(_))
    }

    pub fn design(&self) -> Design<'_> {
        let columns = match &self.storage {
            Storage::All(all) => self.fit.features.iter().map(|&it| all.get(it)).collect(),
            Storage::Selected(columns) => columns.iter().collect(),
            Storage::Wide(RowBasis { factor, loud_columns, .. }) => {
                factor.rows().map(|(_, row)| row).chain(loud_columns.iter()).collect()
            }
        };
        Design::new(columns, &self.ones)
    }

    /// The coefficients of the previous fit on a selection path, if they can serve as a start.
    pub fn previous(&self) -> Option<Vec<f64>> {
        let previous: &Hyperplane = self.fit.previous_as().filter(|_| !self.is_wide())?;
        let mut coefficients = previous.weights_of(self.fit.features);
        coefficients.push(previous.intercept);
        coefficients.resize(coefficients.len().next_multiple_of(LANES), 0.0);
        Some(coefficients)
    }

    /// The fit that has these coefficients of [`Self::design`].
    pub fn hyperplane(&self, coefficients: &[f64], logistic: bool) -> Result<Hyperplane, Failure> {
        let Fit { training, features, .. } = *self.fit;
        let mut weights = match &self.storage {
            Storage::Wide(basis) => basis.weights(training, features, coefficients),
            _ => coefficients[..=features.len()].to_vec(),
        };
        if !weights.iter().all(|value| value.is_finite()) {
            let message = "the values are too large for a linear model; scale them";
            return Err(Failure(message.to_owned()));
        }
        let intercept = weights.pop().expect("the intercept comes last");
        let means = training.means();
        let means = features.iter().map(|&feature| means[feature]).collect();
        Ok(Hyperplane { features: features.to_vec(), weights, means, intercept, logistic })
    }
}

fn columns_of(training: &Training, features: &[usize]) -> Columns {
    Columns::centred(training.x.view(), &training.means(), features)
}

/// A basis of the rows in their quiet columns. Loud columns stay as they are.
struct RowBasis {
    factor: Cholesky,
    quiet: Vec<usize>,
    loud: Vec<usize>,
    loud_columns: Columns,
}

impl RowBasis {
    fn new(training: &Training, features: &[usize]) -> Self {
        let (rows, means) = (training.y.len(), training.means());
        let squares = training.shared("squares", || column_squares(training.x.view(), &means));
        let mut sizes: Vec<f64> = features.iter().map(|&feature| squares[feature]).collect();
        let usual = *sizes.select_nth_unstable_by(rows, |left, right| right.total_cmp(left)).1;
        let is_loud = |feature: &usize| squares[*feature] > LOUD * usual;
        let (loud, quiet): (Vec<usize>, Vec<usize>) = features.iter().copied().partition(is_loud);
        let factor = Cholesky::new(Centred::new(training.x.view(), &means, &quiet).row_gram());
        Self { factor, loud_columns: columns_of(training, &loud), quiet, loud }
    }

    /// The weight of each of `features`, and then the intercept.
    fn weights(&self, training: &Training, features: &[usize], coefficients: &[f64]) -> Vec<f64> {
        let (rows, means) = (training.y.len(), training.means());
        let mut coefficients = coefficients.iter().copied();
        let mut factors = vec![0.0; rows.next_multiple_of(LANES)];
        self.factor.rows().zip(&mut coefficients).for_each(|((row, _), it)| factors[row] = it);
        self.factor.solve_upper(&mut factors);
        let mut quiet = Centred::new(training.x.view(), &means, &self.quiet)
            .combine_rows(aview1(&factors[..rows]).insert_axis(Axis(0)))
            .into_iter();
        let weight = |feature| match self.loud.binary_search(feature) {
            Ok(_) => coefficients.next(),
            Err(_) => quiet.next(),
        };
        let mut weights: Vec<f64> = features.iter().filter_map(weight).collect();
        weights.extend(coefficients.next());
        weights
    }
}

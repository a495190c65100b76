//! A fitted linear model, and its scores.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::design::Columns;
use crate::association::linear_importance;
use crate::kernel::{add_multiples, logistic};
use crate::model::{Fit, Fitted};
use crate::{Failure, Scores, Training};

/// A fitted linear model.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hyperplane {
    pub features: Vec<usize>,
    /// One a feature.
    pub weights: Vec<f64>,
    /// The training rows' mean of each feature.
    pub means: Vec<f64>,
    /// The margin at those means.
    pub intercept: f64,
    /// Whether margins are log odds.
    pub logistic: bool,
}

impl Hyperplane {
    /// The weights of `features`, which ascend and are among its own.
    pub fn weights_of(&self, features: &[usize]) -> Vec<f64> {
        let mut own = self.features.iter().zip(&self.weights);
        let weight = |feature| own.find(|&(own, _)| own == feature).map_or(0.0, |(_, &it)| it);
        features.iter().map(weight).collect()
    }
}

impl Fitted for Hyperplane {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let x = x.as_standard_layout();
        let margins = x.as_slice().expect("standard layout").chunks_exact(x.ncols()).map(|row| {
            let terms = self.features.iter().zip(&self.means).zip(&self.weights);
            terms.fold(self.intercept, |sum, ((&at, mean), weight)| sum + (row[at] - mean) * weight)
        });
        Ok(match self.logistic {
            true => Scores::probabilities(margins.map(|it| 1.0 / (1.0 + libm::exp(-it))).collect()),
            false => Scores::margins(margins.collect()),
        })
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!(self))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(Some(self.weights.iter().map(|weight| weight.abs()).collect()))
    }

    fn feature_importance(&self, rows: &Training, features: &[usize]) -> Result<Vec<f64>, Failure> {
        let mut end = 0;
        let importance = |&feature: &usize| {
            let start = end;
            end += rows.columns_of(feature).len();
            linear_importance(rows, feature, &self.weights[start..end])
        };
        Ok(features.iter().map(importance).collect())
    }
}

/// Rows that many fits on the same training rows and features score, laid out for vector code.
pub(super) struct ScoredRows {
    columns: Columns,
    rows: usize,
}

impl ScoredRows {
    pub fn new(fit: &Fit, x: ArrayView2<f64>) -> Self {
        Self { columns: Columns::centred(x, &fit.training.means(), fit.features), rows: x.nrows() }
    }

    /// What [`Fitted::scores`] gives, to 13 digits.
    pub fn scores(&self, fitted: &Hyperplane) -> Scores {
        let mut values = vec![fitted.intercept; self.columns.stride];
        add_multiples(&mut values, &Vec::from_iter(self.columns.iter()), &fitted.weights);
        if fitted.logistic {
            logistic(&mut values);
        }
        values.truncate(self.rows);
        if fitted.logistic { Scores::probabilities(values) } else { Scores::margins(values) }
    }
}

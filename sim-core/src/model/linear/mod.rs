//! Models whose score is a weighted sum of the features, with an L2 penalty on the weights and
//! none on the intercept.

mod design;
mod line_search;
mod logit;
mod svm;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use logit::Logit;
pub use svm::LinearSvm;

use super::{ClassWeight, Fitted, Scores};
use crate::kernel::Aligned;
use crate::{Extent, Failure, Footprint};

/// The range of `c`, within which no product of the solvers overflows.
const LEAST_C: f64 = 1e-12;
const MOST_C: f64 = 1e12;

/// Each row's weight in the loss, negated for the negative class.
fn signed_costs(y: &[bool], c: f64, class_weight: ClassWeight) -> Aligned {
    let [negative, positive] = class_weight.weights(y);
    let costs = [-c * negative, c * positive];
    Aligned::padded(y.iter().map(|&label| costs[usize::from(label)]))
}

/// The memory of either solver: a few numbers a row, a Hessian with its factor, and centred columns.
fn footprint(input: Extent) -> Footprint {
    let solver = Footprint::new(input, 64 * (input.rows + input.columns) + 2 * input.gram_bytes());
    match input.columns <= input.rows {
        true => solver.with_view("centred", input.bytes()),
        // Wide rows are rewritten in a basis of their own.
        false => solver.plus(2 * input.gram_bytes()),
    }
}

/// A fitted linear model.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Hyperplane {
    features: Vec<usize>,
    /// One a feature.
    weights: Vec<f64>,
    /// The training rows' mean of each feature.
    means: Vec<f64>,
    /// The margin at those means.
    intercept: f64,
    /// Whether margins are log odds.
    logistic: bool,
}

impl Hyperplane {
    /// The weights of `features`, which ascend and are among its own.
    fn weights_of(&self, features: &[usize]) -> Vec<f64> {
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{noise, same_on_every_level};
    use crate::model::{Fit, Model};
    use crate::{Context, Sample, Seed, Training};

    #[test]
    fn fits_have_the_same_bits_on_every_instruction_set() {
        let models: [&dyn Model; 2] = [&Logit::default(), &LinearSvm::default()];
        for (rows, width) in [(61, 5), (150, 70), (30, 90)] {
            let x = noise(rows, width);
            let y: Vec<bool> =
                x.rows().into_iter().map(|row| row[0] + row[1] * row[2] > 0.5).collect();
            let features: Vec<usize> = (0..width).collect();
            for model in models {
                same_on_every_level(|| {
                    let training = &Training::new(Sample::numeric(x.clone(), y.clone()));
                    let context = &Context::new(Seed::new(0));
                    let fit = Fit { training, features: &features, previous: None, context };
                    model.fit(&fit).unwrap().scores(x.view()).unwrap()
                });
            }
        }
    }
}

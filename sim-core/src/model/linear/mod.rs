//! Models whose score is a weighted sum of the features, with no penalty on the intercept.

mod basis;
mod design;
mod hyperplane;
mod logit;
mod svm;

pub use logit::{Logit, Penalty};
pub use svm::LinearSvm;

use super::ClassWeight;
use crate::kernel::Aligned;
use crate::{Extent, Footprint};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{noise, same_on_every_level};
    use crate::model::{Fit, Model};
    use crate::{Context, Sample, Seed, Training};

    #[test]
    fn fits_have_the_same_bits_on_every_instruction_set() {
        let unpenalised = Logit { penalty: Penalty::None, ..Logit::default() };
        let models: [&dyn Model; 3] = [&Logit::default(), &unpenalised, &LinearSvm::default()];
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

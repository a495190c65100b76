//! Logistic regression.

mod path;
mod ridge;
mod unpenalised;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::basis::Basis;
use super::design::Design;
use super::hyperplane::{Hyperplane, ScoredRows};
use super::{LEAST_C, MOST_C, signed_costs};
use crate::data::class_counts;
use crate::kernel::LogisticRows;
use crate::method::Parameters;
use crate::model::{Candidates, ClassWeight, Fit, Fitted, Model, Output, restored};
use crate::{Extent, Failure, Footprint, Invalid};
use path::PenaltyPath;
use unpenalised::Stop;

const NOT_CONVERGED: &str = "`logit` stopped before it converged";
const DEFAULT_C: f64 = 1.0;
/// Stands for no penalty where there are more columns than rows, and so many equally good fits.
const VANISHING_PENALTY_C: f64 = 1e8;

/// Logistic regression, solved to convergence. The intercept is never penalised. A feature's
/// importance is its absolute weight.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": { "kind": "logit", "c": 0.5 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Logit {
    /// "l2" is ridge regression. "none" is maximum likelihood, as in R's `glm`, and `message`
    /// says when the training rows separate.
    #[serde(skip_serializing_if = "Penalty::is_l2")]
    #[schemars(extend("default" = "l2"))]
    pub penalty: Penalty,
    /// The weight of the loss against the penalty: smaller shrinks more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = LEAST_C, max = MOST_C), extend("default" = DEFAULT_C))]
    pub c: Option<f64>,
    /// "balanced" makes each class count for half of the loss.
    pub class_weight: ClassWeight,
}

/// What is added to a model's loss to keep its weights small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Penalty {
    /// Half the sum of their squares.
    #[default]
    L2,
    /// Nothing.
    None,
}

impl Penalty {
    fn is_l2(&self) -> bool {
        *self == Self::L2
    }
}

impl Parameters for Logit {
    const NAME: &str = "logit";
    const VERSION: u32 = 1;
    const SOURCE: &str = "scikit-learn's LogisticRegression";

    fn resolve(self) -> Result<Self, Invalid> {
        match (self.penalty, self.c) {
            (Penalty::L2, _) => Ok(Self { c: Some(self.c()), ..self }),
            (Penalty::None, None) => Ok(self),
            (Penalty::None, Some(_)) => Err(Invalid::at(
                "c",
                "`c` weighs a penalty, and `penalty` is \"none\"; leave one of them out",
            )),
        }
    }
}

impl Model for Logit {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let basis = Basis::new(fit);
        let coefficients = match self.penalty {
            Penalty::L2 => self.solve_ridge(fit, &basis.design(), self.c(), basis.previous()),
            Penalty::None => self.solve_unpenalised(fit, &basis),
        };
        Ok(Box::new(basis.hyperplane(&coefficients, true)?))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        let fit = candidates.fit;
        candidates.in_groups(
            |it: &Self| it.class_weight,
            |group| {
                group.sort_by(|left, right| left.model.c().total_cmp(&right.model.c()));
                let (basis, scored) = (Basis::new(fit), ScoredRows::new(fit, candidates.x));
                let design = &basis.design();
                let mut path = PenaltyPath::new(design, group[0].model.loss(fit, 1.0));
                for candidate in group {
                    let (model, c) = (candidate.model, candidate.model.c());
                    let solved = match model.penalty {
                        Penalty::L2 => {
                            path.advance(c, |start| model.solve_ridge(fit, design, c, start))
                        }
                        Penalty::None => model.solve_unpenalised(fit, &basis),
                    };
                    candidate.report(basis.hyperplane(&solved, true).map(|it| scored.scores(&it)));
                }
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        restored::<Hyperplane>(stored)
    }

    fn output(&self) -> Output {
        Output::Logistic
    }

    fn footprint(&self, input: Extent) -> Footprint {
        super::footprint(input)
    }
}

impl Logit {
    fn c(&self) -> f64 {
        self.c.unwrap_or(DEFAULT_C)
    }

    fn loss(&self, fit: &Fit, c: f64) -> LogisticRows {
        LogisticRows::new(signed_costs(&fit.training.y, c, self.class_weight))
    }

    /// The best fit without features.
    fn intercept_only(&self, fit: &Fit, design: &Design) -> Vec<f64> {
        let [negative, positive] = self.class_weight.weights(&fit.training.y);
        let [negatives, positives] = class_counts(&fit.training.y).map(|count| count as f64);
        let mut coefficients = design.zeros();
        coefficients[design.width()] = libm::log(positive * positives / (negative * negatives));
        coefficients
    }

    fn solve_ridge(&self, fit: &Fit, design: &Design, c: f64, start: Option<Vec<f64>>) -> Vec<f64> {
        let mut coefficients = start.unwrap_or_else(|| self.intercept_only(fit, design));
        if !ridge::minimise(design, self.loss(fit, c), &mut coefficients) {
            fit.context.note(NOT_CONVERGED);
        }
        coefficients
    }

    /// It never starts from a previous fit, whose weights are arbitrary if its rows separate.
    fn solve_unpenalised(&self, fit: &Fit, basis: &Basis) -> Vec<f64> {
        let design = &basis.design();
        if basis.is_wide() {
            fit.context.note(
                "`logit` took a vanishing penalty, since more columns than training rows nearly \
                 always separate them",
            );
            return self.solve_ridge(fit, design, VANISHING_PENALTY_C, None);
        }
        let mut coefficients = self.intercept_only(fit, design);
        let rows = self.loss(fit, 1.0);
        match unpenalised::maximise(design, &fit.training.y, rows, &mut coefficients) {
            Stop::Converged => {}
            Stop::Separated => fit.context.note(
                "the training rows separate, so some weights of `logit` have no finite estimate",
            ),
            Stop::OutOfSteps => fit.context.note(NOT_CONVERGED),
        }
        coefficients
    }
}

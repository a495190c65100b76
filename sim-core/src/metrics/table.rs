//! The metrics that have no parameters.

use std::sync::Arc;

use super::calibration;
use super::confusion::{Confusion, share};
use super::evidence::{Evidence, Selected};
use super::metric::{Best, Input, Metric, Properties};
use crate::data::class_counts;
use crate::method::{Entry, Versions};
use crate::{Context, Failure};

/// One row of the table.
#[derive(Clone, Copy)]
struct Definition {
    name: &'static str,
    /// Raised whenever its values change.
    version: u32,
    title: &'static str,
    doc: &'static str,
    range: [f64; 2],
    best: Best,
    formula: Formula,
}

#[derive(Clone, Copy)]
enum Formula {
    Counts(fn(Confusion) -> Option<f64>),
    Scores(fn(&Evidence) -> Option<f64>),
    Probabilities(fn(&[bool], &[f64]) -> Option<f64>),
    Selection(fn(Selected) -> Option<f64>),
}

/// A share, of which more is better. A definition says only where it differs from this.
const SHARE: Definition = Definition {
    name: "",
    version: 1,
    title: "",
    doc: "",
    range: [0.0, 1.0],
    best: Best::Highest,
    formula: Formula::Counts(|_| None),
};

/// The metrics that every row has, in the order of their columns.
const USUAL: [Definition; 14] = [
    Definition {
        name: "f1",
        title: "F1",
        doc: "2TP / (2TP + FP + FN).",
        formula: Formula::Counts(|counts| Some(counts.f1())),
        ..SHARE
    },
    Definition {
        name: "precision",
        title: "Precision",
        doc: "TP / (TP + FP); 0 when nothing is predicted positive.",
        formula: Formula::Counts(|counts| Some(counts.precision())),
        ..SHARE
    },
    Definition {
        name: "recall",
        title: "Recall",
        doc: "TP / (TP + FN), or sensitivity.",
        formula: Formula::Counts(Confusion::recall),
        ..SHARE
    },
    Definition {
        name: "mcc",
        title: "MCC",
        doc: "Matthews' correlation; 0 where it would be 0/0.",
        range: [-1.0, 1.0],
        formula: Formula::Counts(|counts| Some(counts.mcc())),
        ..SHARE
    },
    Definition {
        name: "pr_auc",
        title: "PR-AUC",
        doc: "Average precision.",
        formula: Formula::Scores(|evidence| evidence.areas()?.average_precision),
        ..SHARE
    },
    Definition {
        name: "roc_auc",
        title: "ROC-AUC",
        doc: "The area under the ROC curve.",
        formula: Formula::Scores(|evidence| evidence.areas()?.roc),
        ..SHARE
    },
    Definition {
        name: "balanced_accuracy",
        title: "Balanced accuracy",
        doc: "The mean of recall and specificity.",
        formula: Formula::Counts(|counts| Some((counts.recall()? + counts.specificity()?) / 2.0)),
        ..SHARE
    },
    Definition {
        name: "g_mean",
        title: "G-mean",
        doc: "The geometric mean of recall and specificity.",
        formula: Formula::Counts(|counts| Some((counts.recall()? * counts.specificity()?).sqrt())),
        ..SHARE
    },
    Definition {
        name: "brier",
        title: "Brier score",
        doc: "The mean squared error of the probabilities.",
        best: Best::Lowest,
        formula: Formula::Probabilities(brier),
        ..SHARE
    },
    Definition {
        name: "n_selected",
        title: "Features",
        doc: "The number of features that the model was given.",
        range: [0.0, f64::INFINITY],
        best: Best::Lowest,
        formula: Formula::Selection(|selected| Some(selected.kept.len() as f64)),
        ..SHARE
    },
    Definition {
        name: "tpr_fs",
        title: "Informative kept",
        doc: "The share of the informative features that were selected.",
        formula: Formula::Selection(|selected| selected.true_positive_rate()),
        ..SHARE
    },
    Definition {
        name: "tnr_fs",
        title: "Others left out",
        doc: "The share of the other features that were left out.",
        formula: Formula::Selection(|selected| selected.true_negative_rate()),
        ..SHARE
    },
    Definition {
        name: "correct_fs",
        title: "Correct selection",
        doc: "The mean of `tpr_fs` and `tnr_fs`.",
        formula: Formula::Selection(|it| {
            Some((it.true_positive_rate()? + it.true_negative_rate()?) / 2.0)
        }),
        ..SHARE
    },
    Definition {
        name: "rank_rate",
        title: "Ranking rate",
        doc: "The share of informative features among the first `informative` of the ranking.",
        formula: Formula::Selection(|selected| selected.rank_rate()),
        ..SHARE
    },
];

/// The metrics that a study asks for under `metrics`.
const ON_REQUEST: &[Definition] = &[
    Definition {
        name: "specificity",
        title: "Specificity",
        doc: "TN / (TN + FP).",
        formula: Formula::Counts(Confusion::specificity),
        ..SHARE
    },
    Definition {
        name: "log_loss",
        title: "Log loss",
        doc: "The mean of -ln of the probability given to the true class, which counts as at \
            least 2.2e-16, as in scikit-learn.",
        range: [0.0, f64::INFINITY],
        best: Best::Lowest,
        formula: Formula::Probabilities(|y, probabilities| {
            mean_loss(y, probabilities, |label, probability| {
                let of_true_class = if label { probability } else { 1.0 - probability };
                -libm::log(of_true_class.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
            })
        }),
        ..SHARE
    },
    Definition {
        name: "accuracy",
        title: "Accuracy",
        doc: "The share of rows that are predicted rightly.",
        formula: Formula::Counts(|counts| {
            let [tp, fp, fn_, tn] = counts.reals();
            share(tp + tn, tp + fp + fn_ + tn)
        }),
        ..SHARE
    },
    Definition {
        name: "scaled_brier",
        title: "Scaled Brier score",
        doc: "1 less the Brier score over that of predicting the test rows' share of positives.",
        range: [f64::NEG_INFINITY, 1.0],
        formula: Formula::Probabilities(|y, probabilities| {
            let [negatives, positives] = class_counts(y).map(|count| count as f64 / y.len() as f64);
            Some(1.0 - share(brier(y, probabilities)?, negatives * positives)?)
        }),
        ..SHARE
    },
    Definition {
        name: "calibration_intercept",
        title: "Calibration intercept",
        doc: "The a of y ~ a + offset(logit p). Below 0, risks are overestimated. A probability \
            counts as at least 1e-10 from 0 and 1.",
        range: [f64::NEG_INFINITY, f64::INFINITY],
        best: Best::At(0.0),
        formula: Formula::Probabilities(calibration::intercept),
        ..SHARE
    },
    Definition {
        name: "calibration_slope",
        title: "Calibration slope",
        doc: "The b of y ~ a + b logit p. Below 1, risks are too extreme. It has no value where \
            the probabilities separate the classes or are all equal.",
        range: [f64::NEG_INFINITY, f64::INFINITY],
        best: Best::At(1.0),
        formula: Formula::Probabilities(calibration::slope),
        ..SHARE
    },
];

fn mean_loss(y: &[bool], probabilities: &[f64], loss: impl Fn(bool, f64) -> f64) -> Option<f64> {
    let losses = y.iter().zip(probabilities).map(|(&label, &probability)| loss(label, probability));
    share(losses.fold(0.0, |sum, loss| sum + loss), y.len() as f64)
}

fn brier(y: &[bool], probabilities: &[f64]) -> Option<f64> {
    mean_loss(y, probabilities, |label, probability| {
        let error = probability - f64::from(label);
        error * error
    })
}

impl Metric for Definition {
    fn properties(&self) -> Properties {
        let [least, most] = self.range.map(|bound| bound.is_finite().then_some(bound));
        let input = match self.formula {
            Formula::Counts(_) => Input::Counts,
            Formula::Scores(_) => Input::Scores,
            Formula::Probabilities(_) => Input::Probabilities,
            Formula::Selection(_) => Input::Selection,
        };
        Properties { title: self.title.to_owned(), least, most, best: self.best, input }
    }

    fn value(&self, evidence: &Evidence, _: &Context) -> Result<Option<f64>, Failure> {
        Ok(match self.formula {
            Formula::Counts(formula) => evidence.counts.and_then(formula),
            Formula::Scores(formula) => formula(evidence),
            Formula::Probabilities(formula) => {
                evidence.probabilities().and_then(|(y, p)| formula(y, p))
            }
            Formula::Selection(formula) => evidence.selected.and_then(formula),
        })
    }
}

pub(super) fn entries() -> impl Iterator<Item = Entry<dyn Metric>> {
    let entry =
        |it: &Definition| Entry::<dyn Metric>::plain(it.name, it.version, it.doc, Arc::new(*it));
    USUAL.iter().chain(ON_REQUEST).map(entry)
}

pub(super) fn usual_names() -> impl Iterator<Item = &'static str> {
    USUAL.iter().map(|definition| definition.name)
}

/// The versions of the usual metrics that have changed since format 1, whose ids have none of them.
pub(crate) fn usual_versions() -> Versions {
    let changed = USUAL.iter().filter(|definition| definition.version > 1);
    changed.map(|definition| (format!("metric {}", definition.name), definition.version)).collect()
}

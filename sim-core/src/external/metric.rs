//! An external function as a metric.

use std::iter::repeat_n;

use super::call::{Offers, run};
use super::check;
use super::method::{External, MetricArgument};
use crate::metrics::{Best, Confusion, Evidence, Input, Metric, Properties};
use crate::{Context, Failure};

impl Metric for External {
    fn properties(&self) -> Properties {
        let traits = self.traits.clone().unwrap_or_default();
        let input = match traits.takes[..] {
            // Labels and predicted classes say no more than their counts, which folds can pool.
            [MetricArgument::Predicted] => Input::Counts,
            [MetricArgument::Score] => Input::Scores,
            _ if traits.takes.contains(&MetricArgument::Predicted) => Input::Predictions,
            _ => Input::Probabilities,
        };
        let best = traits.best.unwrap_or(Best::Unstated);
        Properties { title: self.call.clone(), least: traits.least, most: traits.most, best, input }
    }

    fn value(&self, evidence: &Evidence, context: &Context) -> Result<Option<f64>, Failure> {
        let takes = self.traits.as_ref().map_or(&[][..], |traits| &traits.takes);
        let Some(offers) = offers(takes, evidence) else { return Ok(None) };
        run::<dyn Metric, _>(self, None, offers, context, |returned| match &returned[..] {
            [value] if value.len() == 1 => Ok(Some(value[(0, 0)]).filter(|it| !it.is_nan())),
            [values] => Err(Failure(format!("it must return one number, not {}", values.len()))),
            _ => Err(check::wrong_count("one number", &returned)),
        })
    }
}

/// The labels and what the metric `takes`, unless the evidence lacks any of that.
fn offers(takes: &[MetricArgument], evidence: &Evidence) -> Option<Offers> {
    let Some((y, scores)) = evidence.scored else {
        return evidence.counts.filter(|_| takes == [MetricArgument::Predicted]).map(rows_with);
    };
    let offer = |argument: &MetricArgument| match argument {
        MetricArgument::Score => Some(("score", scores.values().to_vec())),
        MetricArgument::Probability => Some(("probability", evidence.probabilities()?.1.to_vec())),
        MetricArgument::Predicted => {
            Some(("predicted", scores.predictions().map(f64::from).collect()))
        }
    };
    let labels = ("y", y.iter().copied().map(f64::from).collect());
    takes.iter().map(offer).chain([Some(labels)]).collect()
}

/// Labels and predicted classes that have these counts.
fn rows_with(counts: Confusion) -> Offers {
    let column = |of_each_cell: [f64; 4]| {
        let cells = of_each_cell.into_iter().zip(counts.counts());
        cells.flat_map(|(value, count)| repeat_n(value, count)).collect()
    };
    vec![("y", column([1.0, 0.0, 1.0, 0.0])), ("predicted", column([1.0, 1.0, 0.0, 0.0]))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_alone_give_rows_that_have_them() {
        let counts = Confusion::from([1, 2, 3, 4]);
        let rows = offers(&[MetricArgument::Predicted], &Evidence::of_counts(counts)).unwrap();
        let [y, predicted] = [0, 1].map(|at| rows[at].1.iter().map(|&value| value == 1.0));
        assert_eq!(Confusion::new(&Vec::from_iter(y), predicted), counts);
        assert_eq!(offers(&[MetricArgument::Score], &Evidence::of_counts(counts)), None);
    }
}

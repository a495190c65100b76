//! Differences from a baseline, on the replicates that both methods have.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::comparison::{Comparison, compared, shared_rows};
use crate::results::{Cell, Column, Marks};
use crate::stats::{Estimate, Moments, Series, holm};
use crate::{Metric, Results};

/// What a difference's interval and p-value rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    /// Replicates are independent samples.
    Paired,
    /// Replicates split one data set.
    Corrected,
    /// Each data set gives one difference.
    DataSets,
    /// Two evaluations split one data set differently.
    Splits,
    /// Replicates test on the same rows, so they say nothing of other rows.
    None,
}

impl Test {
    pub const ALL: [Self; 5] =
        [Self::Paired, Self::Corrected, Self::DataSets, Self::Splits, Self::None];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paired => "paired",
            Self::Corrected => "corrected",
            Self::DataSets => "data sets",
            Self::Splits => "splits",
            Self::None => "none",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Paired => "On simulated data the test is a paired t-test over replicates.",
            Self::Corrected => {
                "Splits of one real data set overlap, so its t-test and interval have Nadeau \
                 and Bengio's correction."
            }
            Self::DataSets => "Across data sets the t-test takes one difference from each.",
            Self::Splits => {
                "These evaluations split one real data set differently, so the t-test is over its \
                 replicates, and speaks of that data set alone."
            }
            Self::None => {
                "With `test_path` every replicate tests on the same rows, so replicates give no \
                 sampling error, and there is no interval or test."
            }
        }
    }
}

/// One method against the baseline, in one group.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    /// Any cell of the method in the group.
    pub cell: Cell,
    /// The method's mean over the paired rows.
    pub mean: f64,
    /// Method minus baseline, in value or in distance from the metric's target, with the error
    /// that its test uses.
    pub estimate: Estimate,
    /// The error that more replicates would shrink to nothing.
    pub mcse: f64,
    pub test: Test,
    /// Adjusted for every difference that was computed with it.
    pub p_holm: f64,
    pub pairs: usize,
    /// Rows of either method that have a value, and no partner.
    pub unpaired: usize,
    /// Failed rows of either method.
    pub failed: usize,
    pub marks: Marks,
}

/// The differences of two cells.
struct Pair {
    cells: [Cell; 2],
    replicates: Vec<u32>,
    /// Their positions among each cell's rows.
    rows: Vec<[usize; 2]>,
    differences: Vec<f64>,
    mean: f64,
}

impl Comparison<'_> {
    /// Each other method against the baseline, group by group.
    pub(crate) fn differences(&self, metric: Metric) -> Vec<Difference> {
        let groups = self.results.split(&self.by);
        let differences = groups.par_iter().flat_map_iter(|group| {
            let (baselines, methods): (Vec<Results>, Vec<Results>) =
                group.split(&self.between).into_iter().partition(|it| self.is_baseline(it));
            methods.into_iter().map(move |it| self.difference(&it, baselines.first(), metric))
        });
        let mut differences: Vec<Difference> = differences.collect();
        let p_values: Vec<f64> = differences.iter().map(|it| it.estimate.p_value()).collect();
        differences.iter_mut().zip(holm(&p_values)).for_each(|(it, p_holm)| it.p_holm = p_holm);
        differences
    }

    fn difference(
        &self,
        method: &Results,
        baseline: Option<&Results>,
        metric: Metric,
    ) -> Difference {
        let partners = baseline.map(|it| self.settings(it)).unwrap_or_default();
        let pairs: Vec<Pair> = (self.settings(method).iter())
            .filter_map(|(setting, &cell)| {
                Pair::new(method, [cell, *partners.get(setting)?], metric)
            })
            .collect();
        let pairs: Vec<&Pair> = pairs.iter().collect();
        let sources = sources(method, &pairs);
        let (test, mean, [estimate, sampled]) = if sources.len() > 1 {
            across_data_sets(method, &sources)
        } else {
            let sampled = monte_carlo(method, &pairs);
            let (test, estimate) = within_one_source(method, &pairs, metric, sampled);
            (test, mean(&pairs), [estimate, sampled])
        };
        let both = || [method].into_iter().chain(baseline);
        let count = pairs.iter().map(|pair| pair.replicates.len()).sum();
        Difference {
            cell: method.first(),
            mean,
            estimate,
            mcse: sampled.error,
            test,
            p_holm: f64::NAN,
            pairs: count,
            unpaired: both().map(|it| it.values(metric).count() - count).sum(),
            failed: both().map(|it| it.counts().failed).sum(),
            marks: both().map(Results::marks).collect(),
        }
    }
}

impl Pair {
    /// `None` if no replicate has both values.
    fn new(results: &Results, cells: [Cell; 2], metric: Metric) -> Option<Self> {
        let series = cells.map(|cell| results.series(cell, metric));
        let (mut replicates, mut rows) = (Vec::new(), Vec::new());
        shared_rows(&series, |replicate, at| {
            replicates.push(replicate);
            rows.push([at[0], at[1]]);
        });
        let target = metric.target(results.snapshot());
        let value = |side: usize, at: &[usize; 2]| compared(series[side].values[at[side]], target);
        let differences = rows.iter().map(|at| value(0, at) - value(1, at));
        let mean = Moments::of(rows.iter().map(|at| series[0].values[at[0]])).mean();
        let pair = Self { cells, replicates, differences: differences.collect(), rows, mean };
        (!pair.rows.is_empty()).then_some(pair)
    }
}

fn scenarios<'a, 'b>(pairs: &'a [&'b Pair]) -> impl Iterator<Item = &'a [&'b Pair]> {
    pairs.chunk_by(|left, right| left.cells[0].scenario == right.cells[0].scenario)
}

fn mean(pairs: &[&Pair]) -> f64 {
    Moments::of(pairs.iter().map(|pair| pair.mean)).mean()
}

fn monte_carlo(results: &Results, pairs: &[&Pair]) -> Estimate {
    let sample = |pair: &Pair| results.sample(pair.cells[0]);
    Estimate::stratified(pairs.chunk_by(|left, right| sample(left) == sample(right)).map(|pairs| {
        pairs.iter().map(|pair| Series { replicates: &pair.replicates, values: &pair.differences })
    }))
}

/// The pairs of each data set, if any is real; a generator then counts as one data set.
fn sources<'a>(results: &Results, pairs: &[&'a Pair]) -> Vec<Vec<&'a Pair>> {
    let mut sources: BTreeMap<_, Vec<&Pair>> = BTreeMap::new();
    for &pair in pairs {
        let cell = pair.cells[0];
        let source = results.data_set(cell).ok_or_else(|| results.key(cell, &[Column::DATA]));
        sources.entry(source).or_default().push(pair);
    }
    if sources.keys().any(Result::is_ok) { sources.into_values().collect() } else { Vec::new() }
}

/// The method's mean, the difference as its test has it, and with its Monte Carlo error.
fn across_data_sets(results: &Results, sources: &[Vec<&Pair>]) -> (Test, f64, [Estimate; 2]) {
    let each: Vec<Estimate> = sources.iter().map(|pairs| monte_carlo(results, pairs)).collect();
    let estimate = Estimate::independent(Moments::of(each.iter().map(|it| it.value)));
    let error = each.iter().map(|it| it.error * it.error).sum::<f64>().sqrt() / each.len() as f64;
    let mean = Moments::of(sources.iter().map(|pairs| mean(pairs))).mean();
    (Test::DataSets, mean, [estimate, Estimate { error, ..estimate }])
}

/// The test of pairs that are all simulated or all of one data set, whose mean is `sampled`.
fn within_one_source(
    results: &Results,
    pairs: &[&Pair],
    metric: Metric,
    sampled: Estimate,
) -> (Test, Estimate) {
    let splits_alike = |pair: &&Pair| {
        let [left, right] = pair.cells.map(|cell| results.snapshot().evaluation_of(cell.scenario));
        ["test", "folds", "stratify"].into_iter().all(|key| left[key] == right[key])
    };
    if pairs.iter().all(|pair| results.data_set(pair.cells[0]).is_none()) {
        (Test::Paired, sampled)
    } else if pairs.iter().any(|pair| results.has_fixed_test_at(pair.cells[0])) {
        (Test::None, Estimate { error: f64::NAN, df: f64::NAN, ..sampled })
    } else if !pairs.iter().all(splits_alike) {
        (Test::Splits, sampled)
    } else {
        match corrected(results, pairs, metric) {
            Some(error) => (Test::Corrected, Estimate { value: sampled.value, ..error }),
            None => (Test::Paired, sampled),
        }
    }
}

/// Nadeau and Bengio's error, if splits have the metric. Scenarios that subsample one data set,
/// or evaluate it in several ways, share its rows, so averaging over them is not taken to shrink the error.
fn corrected(results: &Results, pairs: &[&Pair], metric: Metric) -> Option<Estimate> {
    let target = metric.target(results.snapshot());
    let mut all = Estimate { value: f64::NAN, error: 0.0, df: f64::INFINITY };
    for own in scenarios(pairs) {
        let count = results.snapshot().splits(own[0].cells[0].scenario);
        let mut folds: BTreeMap<(u32, usize), Moments> = BTreeMap::new();
        for pair in own {
            let sides =
                pair.cells.map(|cell| (results.series(cell, metric), results.folds(cell, metric)));
            let value = |side: usize, row: usize, fold: usize| {
                let (series, folds) = sides[side];
                let value = *folds.get(row * count + fold)?;
                // Distances are signed as the row's is, so that their mean is the row's distance.
                Some(target.map_or(value, |it| (value - it) * (series.values[row] - it).signum()))
            };
            for (&replicate, rows) in pair.replicates.iter().zip(&pair.rows) {
                for fold in 0..count {
                    let difference = value(0, rows[0], fold)? - value(1, rows[1], fold)?;
                    folds.entry((replicate, fold)).or_default().push(difference);
                }
            }
        }
        let [train, test] = results.rows(own[0].cells[0]).split_sizes;
        let differences = Moments::of(folds.values().map(Moments::mean));
        let estimate = Estimate::corrected(differences, test as f64 / train as f64);
        all.error += estimate.error * own.len() as f64 / pairs.len() as f64;
        all.df = all.df.min(estimate.df);
        // Every replicate's jackknife is of the same rows, so replicates add no degrees of freedom.
        let is_pooled = own[0].cells.iter().any(|cell| results.snapshot().is_pooled(cell.scenario));
        if is_pooled && metric.is_of_counts(results.snapshot()) {
            all.df = all.df.min(count as f64 - 1.0);
        }
    }
    Some(all)
}

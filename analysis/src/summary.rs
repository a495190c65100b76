//! Means with their Monte Carlo standard errors, as Morris, White and Crowther (2019) ask.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::results::{Column, Counts};
use crate::stats::{Estimate, Moments, quantile, sorted};
use crate::table::{Style, Table, brief, grouped};
use crate::{Metric, Results};

/// How estimates are shown.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    /// The confidence level of intervals, such as 0.95.
    pub level: f64,
    /// The decimals in tables for people.
    pub decimals: usize,
}

struct Line<'a> {
    group: &'a Results,
    metric: Metric,
    mean: Estimate,
    interval: [f64; 2],
    spread: Moments,
    quantiles: Vec<f64>,
    median: f64,
    median_error: f64,
    counts: Counts,
}

/// One row for each group and metric: its mean, the error of that, and how its values spread.
pub fn summary(
    results: &Results,
    by: &[Column],
    metrics: &[Metric],
    quantiles: &[f64],
    Precision { level, decimals }: Precision,
) -> Table {
    let groups = results.split(by);
    let lines = groups.par_iter().flat_map_iter(|group| {
        metrics.iter().map(move |&metric| {
            let (mean, values) = (group.mean(metric), sorted(group.values(metric)));
            Line {
                group,
                metric,
                mean,
                interval: if group.has_fixed_test() { [f64::NAN; 2] } else { mean.interval(level) },
                median: quantile(&values, 0.5),
                median_error: group.median_error(metric, &values),
                quantiles: quantiles.iter().map(|&share| quantile(&values, share)).collect(),
                spread: Moments::of(values),
                counts: group.counts(),
            }
        })
    });
    let lines: Vec<Line> = lines.collect();
    let (each, fixed) = (|| lines.iter(), Style::Fixed(decimals));

    let mut table = results.table(by, each().map(|line| line.group.first()));
    table.add("metric", Style::Plain, each().map(|line| line.metric.name(results.snapshot())));
    table.add("mean", fixed, each().map(|line| line.mean.value));
    table.add("mcse", Style::Small(decimals), each().map(|line| line.mean.error));
    table.add("lower", fixed, each().map(|line| line.interval[0]));
    table.add("upper", fixed, each().map(|line| line.interval[1]));
    table.add("sd", fixed, each().map(|line| line.spread.variance().sqrt()));
    for (at, share) in quantiles.iter().enumerate() {
        let name = format!("q{}", brief(crate::stats::for_ties(100.0 * share)));
        table.add(&name, fixed, each().map(|line| line.quantiles[at]));
    }
    table.add("median", fixed, each().map(|line| line.median));
    table.add("median_mcse", Style::Small(decimals), each().map(|line| line.median_error));
    table.add("rows", Style::Plain, each().map(|line| line.spread.count()));
    table.add("failed", Style::Plain, each().map(|line| line.counts.failed));
    table.add("fallbacks", Style::Plain, each().map(|line| line.counts.fallbacks));
    results.add_marks(&mut table, each().map(|line| line.group.marks()));
    table.notes = notes(results, by, &groups, metrics);
    if results
        .cells()
        .iter()
        .any(|&cell| results.data_set(cell).is_some() && !results.has_fixed_test_at(cell))
    {
        let note = "On real data the MCSE and the interval are those of the splitting alone. \
                    They do not say how another sample would score.";
        table.notes.push(note.to_owned());
    }
    table
}

/// One row for each group, with each metric's mean and, in brackets, its error.
pub fn overview(results: &Results, by: &[Column], metrics: &[Metric]) -> Table {
    let groups = results.split(by);
    let mut table = results.table(by, groups.iter().map(Results::first));
    for &metric in metrics {
        add_means(&mut table, metric.name(results.snapshot()), metric, groups.iter().map(Some));
    }
    table.add("failed", Style::Plain, groups.iter().map(|group| group.counts().failed));
    table.add("fallbacks", Style::Plain, groups.iter().map(|group| group.counts().fallbacks));
    results.add_marks(&mut table, groups.iter().map(Results::marks));
    table.notes = notes(results, by, &groups, metrics);
    table
}

/// Adds a column of the groups' means, and one of their errors.
pub(crate) fn add_means<'a>(
    table: &mut Table,
    name: &str,
    metric: Metric,
    groups: impl Iterator<Item = Option<&'a Results>>,
) {
    let decimals = if metric == Metric::N_SELECTED { 1 } else { 3 };
    let pair = |group: &Results| Some(group.mean(metric)).map(|it| (it.value, it.error));
    let (means, errors): (Vec<f64>, Vec<f64>) =
        groups.map(|group| group.and_then(pair).unwrap_or((f64::NAN, f64::NAN))).unzip();
    table.add(name, Style::Fixed(decimals), means);
    table.add(&format!("{name}_mcse"), Style::Error(decimals), errors);
}

/// The metrics to show when none is named: F1 with MCC beside it, or without a model, how good
/// the ranking is. `results` must have been read with [`USUAL`].
pub fn usual_metrics(results: &Results) -> Vec<Metric> {
    match results.has(Metric::F1) || !results.has(Metric::RANK_RATE) {
        true => vec![Metric::F1, Metric::MCC],
        false => vec![Metric::RANK_RATE],
    }
}

/// The metrics that [`usual_metrics`] chooses from.
pub const USUAL: [Metric; 3] = [Metric::F1, Metric::MCC, Metric::RANK_RATE];

/// What a table's groups average over, if anything.
pub(crate) fn averaged_over(results: &Results, kept: &[Column]) -> Option<String> {
    let mut averaged = results.varying();
    averaged.retain(|&column| !results.determines(kept, column));
    (!averaged.is_empty()).then(|| {
        format!("Averaged over {}, with equal weight for each cell.", results.names(&averaged))
    })
}

fn notes(results: &Results, by: &[Column], groups: &[Results], metrics: &[Metric]) -> Vec<String> {
    let failed = results.counts().failed;
    let failed = (failed > 0).then(|| {
        let count = grouped(failed);
        format!(
            "Failed rows ({count}) are left out, which flatters a method that fails on hard data."
        )
    });
    let uneven = metrics.iter().any(|&metric| is_uneven(results, by, groups, metric)).then(|| {
        "Not every method has values in the same cells, so their means are not like for like. \
         `compare` pairs them."
            .to_owned()
    });
    [
        results.unfinished(),
        results.imprecise(),
        averaged_over(results, by),
        failed,
        uneven,
        results.fixed_test(),
    ]
    .into_iter()
    .flatten()
    .chain(results.mark_notes())
    .collect()
}

/// Whether groups that differ only in their stages average over different things.
fn is_uneven(results: &Results, by: &[Column], groups: &[Results], metric: Metric) -> bool {
    let of_scenario: Vec<Column> = by.iter().copied().filter(|&it| !results.is_stage(it)).collect();
    let others = results.other_stages(by);
    let mut seen = BTreeMap::new();
    groups.iter().filter(|group| group.has(metric)).any(|group| {
        let has_values =
            |&&cell: &&_| group.series(cell, metric).values.iter().any(|it| !it.is_nan());
        let covered: BTreeSet<_> = (group.cells().iter().filter(has_values))
            .map(|&cell| (cell.scenario, group.key(cell, &others)))
            .collect();
        let setting = group.key(group.first(), &of_scenario);
        *seen.entry(setting).or_insert_with(|| covered.clone()) != covered
    })
}

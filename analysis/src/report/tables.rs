//! The report's tables of means.

use super::exhibit::{DAGGER, Exhibit};
use super::part::Part;
use crate::results::{Cell, Column};
use crate::summary::{add_means, overview};
use crate::table::Style;
use crate::{Metric, Results};

/// Every metric that a report shows.
pub const METRICS: [Metric; 7] = [
    Metric::F1,
    Metric::MCC,
    Metric::PR_AUC,
    Metric::N_SELECTED,
    Metric::CORRECT_FS,
    Metric::TPR_FS,
    Metric::RANK_RATE,
];

const BRACKETS: &str = "Monte Carlo standard errors are in brackets.";

pub fn means(part: &Part) -> Option<Exhibit> {
    let results = &part.results;
    let selects = results.cells().iter().any(|&cell| results.rows(cell).selections > 0);
    let mut metrics = METRICS[..if selects { METRICS.len() } else { 3 }].to_vec();
    metrics.retain(|&metric| results.has(metric));
    let table = overview(results, &[&part.contexts[..], &[part.method]].concat(), &metrics);
    Some(Exhibit::table("means", ["Means".to_owned(), BRACKETS.to_owned()], table))
}

/// Selectors side by side on real data, and what the first rival of RFE gains over it.
pub fn selection(part: &Part) -> Option<Exhibit> {
    let results = &part.plain;
    let selector = results.column("selector").ok()?;
    let selectors: Vec<Cell> = results.split(&[selector]).iter().map(Results::first).collect();
    if !part.is_real() || selectors.len() < 2 || !results.has(Metric::F1) {
        return None;
    }
    let by: Vec<Column> =
        results.varying().into_iter().filter(|&column| column != selector).collect();
    let groups = results.split(&by);
    let column = |of: Cell| -> Vec<Option<Results>> {
        let same = |cell| results.key(cell, &[selector]) == results.key(of, &[selector]);
        groups.iter().map(|group| group.only(same)).collect()
    };
    let mut table = results.table(&by, groups.iter().map(Results::first));
    for &cell in &selectors {
        let own = column(cell);
        table.group(&results.label(cell, selector), |table| {
            for metric in [Metric::N_SELECTED, Metric::F1, Metric::MCC] {
                add_means(table, metric.title(), metric, own.iter().map(Option::as_ref));
            }
        });
    }

    let mut caption = format!("Means over the replicates. {BRACKETS}");
    let kind =
        |cell: Cell| &results.snapshot().pipelines[cell.pipeline].methods["selector"]["kind"];
    let rfe = selectors.iter().copied().find(|&cell| kind(cell) == "rfe");
    let rival = selectors.iter().copied().find(|&cell| kind(cell) != "rfe" && kind(cell) != "none");
    if let Some((rfe, rival)) = rfe.zip(rival) {
        let pairs: Vec<_> =
            column(rival).into_iter().zip(column(rfe)).map(|(a, b)| a.zip(b)).collect();
        let gain = |metric, (rival, rfe): &(Results, Results)| {
            rival.mean(metric).value - rfe.mean(metric).value
        };
        let fewer = |pair: &(Results, Results)| {
            -100.0 * gain(Metric::N_SELECTED, pair)
                / results.scenario(pair.0.first()).shape.features as f64
        };
        let [rival, rfe] = [rival, rfe].map(|cell| results.label(cell, selector));
        let each = || pairs.iter().map(Option::as_ref);
        let gains = each().map(|it| it.map_or(f64::NAN, |pair| gain(Metric::F1, pair)));
        table.group(&format!("{rival} over {rfe}"), |table| {
            table.add("Fewer, %", Style::Fixed(1), each().map(|it| it.map_or(f64::NAN, fewer)));
            table.add("F1 gain", Style::Fixed(3), gains);
        });
        caption += &format!(
            " The last columns give how many fewer features {rival} keeps than {rfe}, as a \
             percentage of all, and the difference of their F1."
        );
    }
    if results.is_optimistic() {
        table.notes.push(DAGGER.to_owned());
    }
    table.notes.extend(results.unfinished());
    table.add("failed", Style::Plain, groups.iter().map(|group| group.counts().failed));
    Some(Exhibit::table("selectors", ["Selectors side by side".to_owned(), caption], table))
}

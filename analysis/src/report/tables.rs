//! The report's tables of means.

use super::exhibit::{DAGGER, Exhibit};
use super::part::Part;
use crate::results::{Cell, Column};
use crate::summary::{add_means, overview};
use crate::table::{Style, Table};
use crate::{Metric, Results};

/// The usual metrics that a report shows.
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
    metrics.retain(|&metric| results.has(metric) && !part.scores.contains(&metric));
    metrics.splice(0..0, part.scores.iter().copied());
    metrics.extend(part.requested());
    let table = overview(results, &[&part.contexts[..], &[part.method]].concat(), &metrics);
    Some(Exhibit::table("means", ["Means".to_owned(), BRACKETS.to_owned()], table))
}

/// On real data, a table for each selector beside no selector and RFE, as the PCLFS papers have.
pub fn selection(part: &Part) -> Option<Exhibit> {
    let results = &part.plain;
    let selector = results.column("selector").ok()?;
    let selectors: Vec<Cell> = results.split(&[selector]).iter().map(Results::first).collect();
    if !part.is_real() || selectors.len() < 2 || !results.has(Metric::F1) {
        return None;
    }
    let kind =
        |cell: Cell| &results.snapshot().pipelines[cell.pipeline].methods["selector"]["kind"];
    let of_kind = |name: &str| selectors.iter().copied().find(|&cell| kind(cell) == name);
    let mut references: Vec<Cell> = ["none", "rfe"].into_iter().filter_map(of_kind).collect();
    if references.is_empty() || references.len() == selectors.len() {
        references = vec![references.first().copied().unwrap_or(selectors[0])];
    }
    let rivals = selectors.iter().filter(|cell| !references.contains(cell));
    let tables = rivals.map(|&rival| {
        let shown = [&references[..], &[rival]].concat();
        (results.label(rival, selector), side_by_side(results, selector, &shown))
    });
    let caption = format!(
        "Means over the replicates. {BRACKETS} The last columns set the last selector against the \
         one before it: how many fewer features it keeps, as a percentage of all, and its gain in F1."
    );
    Some(Exhibit::tables("selectors", ["Selectors side by side".to_owned(), caption], tables))
}

/// `selectors` has a cell of each of two or more.
fn side_by_side(results: &Results, selector: Column, selectors: &[Cell]) -> Table {
    let key = |cell| results.key(cell, &[selector]);
    let by: Vec<Column> = results.varying().into_iter().filter(|&it| it != selector).collect();
    let shown =
        |group: &Results| group.only(|cell| selectors.iter().any(|&it| key(it) == key(cell)));
    let groups: Vec<Results> = results.split(&by).iter().filter_map(shown).collect();
    let own = |group: &Results, of: Cell| group.only(|cell| key(cell) == key(of));
    let mut table = results.table(&by, groups.iter().map(Results::first));
    for &cell in selectors {
        let column: Vec<_> = groups.iter().map(|group| own(group, cell)).collect();
        table.group(&results.label(cell, selector), |table| {
            for metric in [Metric::N_SELECTED, Metric::F1, Metric::MCC] {
                add_means(
                    table,
                    metric.title(results.snapshot()),
                    metric,
                    column.iter().map(Option::as_ref),
                );
            }
        });
    }
    let last_two = [1, 2].map(|back| selectors[selectors.len() - back]);
    let gain = |group: &Results, metric| {
        let mean = |cell| own(group, cell).map_or(f64::NAN, |it| it.mean(metric).value);
        mean(last_two[0]) - mean(last_two[1])
    };
    let fewer = |group: &Results| {
        -100.0 * gain(group, Metric::N_SELECTED)
            / group.scenario(group.first()).shape.features as f64
    };
    table.group(&format!("against {}", results.label(last_two[1], selector)), |table| {
        table.add("Fewer, %", Style::Fixed(1), groups.iter().map(fewer));
        table.add("F1", Style::Fixed(3), groups.iter().map(|group| gain(group, Metric::F1)));
    });
    table.add("failed", Style::Plain, groups.iter().map(|group| group.counts().failed));
    table.notes.extend(groups.iter().any(Results::is_optimistic).then(|| DAGGER.to_owned()));
    if results.marks().resampled {
        results.add_marks(&mut table, groups.iter().map(Results::marks));
        table.notes.extend(results.mark_notes());
    }
    table.notes.extend(results.unfinished().into_iter().chain(results.fixed_test()));
    table
}

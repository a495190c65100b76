//! What selectors did: the F1 of each size that they tried, and the features that they chose.

use std::collections::BTreeMap;

use super::exhibit::{BANDS, Exhibit, FLOOR, Sheet, banded, panels, spread};
use super::part::{Part, floor};
use crate::figure::Scene;
use crate::figure::axis::Axis;
use crate::figure::chart::{Chart, Panel};
use crate::figure::heat::HeatMap;
use crate::figure::layer::{Layer, MAX_LINES};
use crate::results::{Cell, Column, Rows};
use crate::stats::Estimate;
use crate::table::{Style, Table};
use crate::{Metric, Results};

const MAX_PANELS: usize = 12;
const MAX_PIPELINES: usize = 45;
const MAX_FEATURES: usize = 50;
/// With more scenarios than this, only the middle level of the numeric factor is shown.
const MAX_SCENARIOS: usize = 6;

/// The cells to show, of those whose rows `have` something, and a sentence if that is not all.
fn shown(part: &Part, have: fn(&Rows) -> bool) -> Option<(Results, String)> {
    let results = part.plain.only(|cell| have(part.plain.rows(cell)))?;
    match part.abscissa().filter(|_| results.scenarios().count() > MAX_SCENARIOS) {
        None => Some((results, String::new())),
        Some(x) => {
            let mut levels = results.split(&[x]);
            let middle = levels.swap_remove((levels.len() - 1) / 2);
            let level = middle.describe(middle.first(), &[x]);
            Some((middle, format!("Shown for {level}; `report --where` chooses another level.")))
        }
    }
}

fn stages(results: &Results) -> Vec<Column> {
    results.varying().into_iter().filter(|&column| results.is_stage(column)).collect()
}

pub fn curves(part: &Part) -> Option<Exhibit> {
    let (results, note) = shown(part, |rows| !rows.curve.is_empty())?;
    let selector = results.column("selector").ok()?;
    let mut contexts = stages(&results);
    contexts.retain(|&column| column != selector);
    let selectors: Vec<Cell> = results.split(&[selector]).iter().map(Results::first).collect();
    let mut sheets = Vec::new();
    for Sheet { heading, results, content } in
        panels(&results, [&part.factors, &contexts], MAX_PANELS)
    {
        sheets.extend(spread(&heading, &results, &selectors, MAX_LINES).into_iter().map(|share| {
            Sheet {
                heading: share.heading,
                results: share.results,
                content: (content.clone(), share.content),
            }
        }));
    }
    let caption = format!(
        "The mean F1 that each selector saw at each size: on the inner folds of the training rows, \
         or for an optimistic one on the test rows. Selectors that share a ranking share a curve. \
         {BANDS} {note}"
    );
    let by = [&part.factors[..], &contexts, &[selector]].concat();
    Some(Exhibit::figures(
        "curves",
        ["F1 by number of features".to_owned(), caption],
        &sheets,
        |sheet| draw_curves(&sheet.content.0, &sheet.content.1, selector, &by),
    ))
}

fn draw_curves(
    panels: &[(String, Results)],
    selectors: &[Cell],
    selector: Column,
    by: &[Column],
) -> (Scene, Table) {
    let results = &panels[0].1;
    let mut points: Vec<(Cell, usize, Estimate)> = Vec::new();
    let mut all = Vec::new();
    for (_, panel) in panels {
        let mut layers = Vec::new();
        for &cell in panel.cells() {
            let same =
                |&other: &Cell| panel.key(other, &[selector]) == panel.key(cell, &[selector]);
            let Some(look) = selectors.iter().position(same) else { continue };
            let curve = panel
                .rows(cell)
                .curve
                .iter()
                .map(|&(size, f1)| (cell, size, Estimate::independent(f1)));
            let line = curve.clone().map(|(_, size, f1)| {
                banded(size as f64, f1, Metric::F1.bounds(results.snapshot()))
            });
            layers.push(Layer::Line { look, points: line.collect() });
            points.extend(curve);
        }
        all.push(layers);
    }
    let x = Axis::spanning("Number of features", points.iter().map(|point| point.1 as f64));
    let ends =
        [usize::min, usize::max].map(|pick| points.iter().map(|it| it.1).reduce(pick).unwrap_or(1));
    for ((_, panel), layers) in panels.iter().zip(&mut all) {
        layers.insert(0, Layer::Reference(ends.map(|size| [size as f64, floor(panel)]).into()));
    }
    let y = Axis::spanning("F1", all.iter().flatten().flat_map(|layer| layer.values(1)));
    let line =
        |(look, &cell)| (Layer::Line { look, points: Vec::new() }, results.label(cell, selector));
    let legend = selectors.iter().enumerate().map(line);
    let chart = Chart {
        panels: (panels.iter().zip(all))
            .map(|((title, _), layers)| Panel {
                title: title.clone(),
                x: x.clone(),
                y: y.clone(),
                layers,
            })
            .collect(),
        columns: match panels.len() {
            2 | 4 => 2,
            7 | 8 | 11 => 4,
            10 => 5,
            _ => 3,
        },
        aspect: 0.7,
        legend: legend.chain([(Layer::Reference(Vec::new()), FLOOR.to_owned())]).collect(),
    };

    let mut table = results.table(by, points.iter().map(|point| point.0));
    table.add("size", Style::Plain, points.iter().map(|point| point.1));
    table.add("f1", Style::Fixed(3), points.iter().map(|point| point.2.value));
    table.add("f1_mcse", Style::Error(3), points.iter().map(|point| point.2.error));
    results.add_marks(&mut table, points.iter().map(|point| results.marks_at(point.0)));
    (chart.draw(), table)
}

pub fn frequencies(part: &Part) -> Option<Exhibit> {
    let (results, note) = shown(part, |rows| rows.selections > 0)?;
    let mut stages = stages(&results);
    if stages.is_empty() {
        stages.push(results.column("selector").ok()?);
    }
    let sheets = results.split(&part.factors).into_iter().flat_map(|scenario| {
        let mut cells = scenario.cells().to_vec();
        let named_first: Vec<Column> = stages.iter().rev().copied().collect();
        cells.sort_by_key(|&cell| scenario.key(cell, &named_first));
        spread(
            &scenario.describe(scenario.first(), &part.factors),
            &scenario,
            &cells,
            MAX_PIPELINES,
        )
    });
    let order = match part.is_real() {
        true => "The most often chosen come first.",
        false => "Simulated features are numbered with the informative ones first.",
    };
    let caption = format!(
        "The percentage of splits in which each feature was kept. {order} At most {MAX_FEATURES} \
         are drawn, and the CSV has all that were ever chosen. {note}"
    );
    let words = ["How often each feature was selected".to_owned(), caption];
    Some(Exhibit::figures("selected", words, &sheets.collect::<Vec<_>>(), |sheet| {
        let (results, cells) = (&sheet.results, &sheet.content);
        let mut features = by_frequency(results);
        let share = |cell: Cell, feature: &str| {
            let rows = results.rows(cell);
            rows.chosen.get(feature).map_or(0.0, |&count| count as f64 / rows.selections as f64)
        };
        let entries = || cells.iter().flat_map(|&cell| features.iter().map(move |&it| (cell, it)));
        let mut table =
            results.table(&[&part.factors[..], &stages].concat(), entries().map(|it| it.0));
        table.add("feature", Style::Plain, entries().map(|it| it.1));
        table.add("share", Style::Fixed(3), entries().map(|(cell, feature)| share(cell, feature)));
        table.add("splits", Style::Plain, entries().map(|it| results.rows(it.0).selections));
        results.add_marks(&mut table, entries().map(|it| results.marks_at(it.0)));

        features.truncate(MAX_FEATURES);
        if !part.is_real() {
            features.sort_by_key(|name| (name.len(), *name));
        }
        let row = |&cell: &Cell| {
            (
                results.describe(cell, &stages),
                features.iter().map(|it| 100.0 * share(cell, it)).collect(),
            )
        };
        let map = HeatMap {
            columns: features.iter().map(|&name| name.to_owned()).collect(),
            rows: cells.iter().map(row).collect(),
            total: None,
            range: [0.0, 100.0],
            label: "Selected, %".to_owned(),
            numbered: false,
        };
        (map.draw(), table)
    }))
}

/// Every feature that was chosen, the most often chosen first.
fn by_frequency(results: &Results) -> Vec<&str> {
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    for (name, count) in results.cells().iter().flat_map(|&cell| &results.rows(cell).chosen) {
        *totals.entry(name).or_default() += count;
    }
    let mut names: Vec<&str> = totals.keys().copied().collect();
    names.sort_by_cached_key(|name| std::cmp::Reverse(totals[name]));
    names
}

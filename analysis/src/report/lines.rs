//! Means over a numeric factor, a line for each method.

use super::exhibit::{BANDS, Exhibit, FLOOR, Sheet, banded, spread};
use super::part::{Part, floor};
use crate::figure::Scene;
use crate::figure::axis::Axis;
use crate::figure::chart::{Chart, Panel};
use crate::figure::layer::{Layer, MAX_LINES};
use crate::results::{Cell, Column};
use crate::summary::overview;
use crate::table::{Style, Table};
use crate::{Metric, Results};

/// The most levels of a factor that stand side by side.
const MAX_FACETS: usize = 5;

struct Layout<'a> {
    part: &'a Part,
    x: Column,
    metrics: Vec<Metric>,
    /// The factors of the panels' rows and columns, none to two of them.
    facets: Vec<Column>,
}

pub fn exhibit(part: &Part) -> Option<Exhibit> {
    let (results, x, metrics) = (&part.results, part.abscissa()?, metrics(part));
    let mut paged = [&part.factors[..], &part.contexts].concat();
    paged.retain(|&column| !results.determines(&[x], column));
    let mut facets = Vec::new();
    for _ in 0..if metrics.len() == 1 { 2 } else { 1 } {
        let fitting = paged.iter().copied().filter(|&it| results.count(&[it]) <= MAX_FACETS);
        let best = fitting.max_by_key(|&it| (!results.is_stage(it), results.count(&[it])));
        paged.retain(|&column| Some(column) != best);
        facets.splice(0..0, best);
    }

    // The baseline is on every sheet, and a method looks the same wherever it is.
    let is_baseline =
        |cell| results.key(cell, &[part.method]) == results.key(part.baseline, &[part.method]);
    let mut others: Vec<Cell> = results.split(&[part.method]).iter().map(Results::first).collect();
    others.retain(|&cell| !is_baseline(cell));
    let mut sheets: Vec<Sheet<Vec<Cell>>> = (results.split(&paged).iter())
        .flat_map(|group| {
            let heading = group.describe(group.first(), &paged);
            let mut sheets = spread(&heading, group, &others, MAX_LINES - 1);
            if sheets.is_empty() {
                sheets.push(Sheet { heading, results: group.clone(), content: Vec::new() });
            }
            sheets
        })
        .collect();
    sheets.iter_mut().for_each(|sheet| sheet.content.insert(0, part.baseline));

    let mut caption = format!("Means over replicates. {BANDS}");
    for (metric, meaning) in [
        (
            Metric::CORRECT_FS,
            "the mean of the shares of informative features kept and of the others left out",
        ),
        (Metric::TPR_FS, "the share of the informative features that are selected"),
        (
            Metric::RANK_RATE,
            "the share of the informative features among as many at the top of the ranking",
        ),
    ] {
        if metrics.contains(&metric) {
            caption += &format!(
                " {} ({}) is {meaning}.",
                metric.title(results.snapshot()),
                metric.name(results.snapshot())
            );
        }
    }
    let words = [format!("Results by {}", title(results.name(x)).to_lowercase()), caption];
    let layout = Layout { part, x, metrics, facets };
    Some(Exhibit::figures("lines", words, &sheets, |sheet| layout.draw(sheet)))
}

fn title(factor: &str) -> &str {
    match factor {
        "n" => "Sample size",
        "features" => "Features",
        "informative" => "Informative features",
        "ir" => "Imbalance ratio",
        other => other,
    }
}

fn metrics(part: &Part) -> Vec<Metric> {
    let results = &part.results;
    let mut metrics = part.scores.clone();
    if results.has(Metric::RANK_RATE) {
        // They are equal when as many features are kept as are informative.
        if !results.values(Metric::TPR_FS).eq(results.values(Metric::RANK_RATE)) {
            metrics.extend([Metric::CORRECT_FS, Metric::TPR_FS]);
        }
        metrics.retain(|&metric| metric != Metric::RANK_RATE);
        metrics.push(Metric::RANK_RATE);
    }
    metrics.retain(|&metric| results.has(metric));
    metrics
}

impl Layout<'_> {
    fn draw(&self, sheet: &Sheet<Vec<Cell>>) -> (Scene, Table) {
        let (results, method) = (&sheet.results, [self.part.method]);
        let facets = results.split(&self.facets);
        let mut levels: Vec<f64> = results.split(&[self.x]).iter().map(|it| self.at(it)).collect();
        levels.dedup();
        let x = Axis::of_levels(title(results.name(self.x)), &levels);
        let mut panels = Vec::new();
        for &metric in &self.metrics {
            let layers: Vec<_> =
                facets.iter().map(|it| self.layers(it, &sheet.content, metric)).collect();
            let y = Axis::spanning(
                metric.title(results.snapshot()),
                layers.iter().flatten().flat_map(|it| it.values(1)),
            );
            panels.extend(facets.iter().zip(layers).map(|(facet, layers)| {
                let title = facet.describe(facet.first(), &self.facets);
                Panel { title, x: x.clone(), y: y.clone(), layers }
            }));
        }
        let line =
            |(look, &cell)| (Layer::Line { look, points: Vec::new() }, self.part.label(cell));
        let mut legend: Vec<_> = sheet.content.iter().enumerate().map(line).collect();
        if self.metrics.contains(&Metric::F1) {
            legend.push((Layer::Reference(Vec::new()), FLOOR.to_owned()));
        }
        let columns = self.facets.last().map_or(2, |&column| results.count(&[column]));

        let keys: Vec<_> = sheet.content.iter().map(|&cell| results.key(cell, &method)).collect();
        let shown = results.only(|cell| keys.contains(&results.key(cell, &method)));
        let by = [&self.part.factors[..], &self.part.contexts, &method].concat();
        let table = shown.map(|it| with_floor(&it, &by, &self.metrics)).unwrap_or_default();
        (Chart { panels, columns, aspect: 0.62, legend }.draw(), table)
    }

    fn at(&self, results: &Results) -> f64 {
        results.level(results.first(), self.x).number().unwrap_or(f64::NAN)
    }

    fn layers(&self, facet: &Results, methods: &[Cell], metric: Metric) -> Vec<Layer> {
        let mut layers = Vec::new();
        if metric == Metric::F1 {
            let points = facet.split(&[self.x]).into_iter().map(|it| [self.at(&it), floor(&it)]);
            layers.push(Layer::Reference(points.collect()));
        }
        let key = |cell| facet.key(cell, &[self.part.method]);
        for (look, &method) in methods.iter().enumerate() {
            let Some(own) = facet.only(|cell| key(cell) == key(method)) else { continue };
            let point =
                |it: &Results| banded(self.at(it), it.mean(metric), metric.bounds(it.snapshot()));
            layers.push(Layer::Line {
                look,
                points: own.split(&[self.x]).iter().map(point).collect(),
            });
        }
        layers
    }
}

fn with_floor(results: &Results, by: &[Column], metrics: &[Metric]) -> Table {
    let mut table = overview(results, by, metrics);
    if metrics.contains(&Metric::F1) {
        table.add("f1_always_minority", Style::Fixed(3), results.split(by).iter().map(floor));
    }
    table
}

//! Box plots of the replicates, by method.

use super::exhibit::{Exhibit, FLOOR, Sheet, panels, spread};
use super::part::{Part, floor};
use crate::figure::Scene;
use crate::figure::axis::Axis;
use crate::figure::chart::{Chart, Panel};
use crate::figure::layer::Layer;
use crate::stats::{Spread, sorted};
use crate::table::{Style, Table};
use crate::{Metric, Results};

/// The most lines of names that a page of a journal holds.
pub const MAX_NAMES: usize = 52;
/// With more scenarios than this, lines over a factor stand in for box plots.
const MAX_SCENARIOS: usize = 12;

pub fn exhibit(part: &Part) -> Option<Exhibit> {
    if part.abscissa().is_some() && part.results.scenarios().count() > MAX_SCENARIOS {
        return None;
    }
    let most = MAX_NAMES / (part.methods() + 2);
    let sheets = panels(&part.results, [&part.factors, &part.contexts], most);
    let sheets: Vec<_> = (sheets.iter())
        .flat_map(|Sheet { heading, results, content }| {
            let boxes = content.iter().flat_map(|(title, panel)| {
                panel.split(&[part.method]).into_iter().map(|method| (title.clone(), method))
            });
            spread(heading, results, &boxes.collect::<Vec<_>>(), MAX_NAMES)
        })
        .collect();
    let title = format!("{} by {}", part.score_titles(), part.results.name(part.method));
    let caption = "One value a replicate. Boxes span the quartiles, whiskers reach the furthest \
                   value within 1.5 times their width, and diamonds are means.";
    Some(Exhibit::figures("boxes", [title, caption.to_owned()], &sheets, |it| {
        draw(part, &it.content)
    }))
}

fn draw(part: &Part, boxes: &[(String, Results)]) -> (Scene, Table) {
    let mut rows = Vec::new();
    for same in boxes.chunk_by(|left, right| left.0 == right.0) {
        let layers = |&metric: &Metric| {
            let boxes = (0_u32..).zip(same).filter_map(|(row, (_, method))| {
                let spread = Spread::of(&sorted(method.values(metric)))?;
                Some(Layer::Box { row: row.into(), spread, mean: method.mean(metric).value })
            });
            let floor = (metric == Metric::F1).then(|| Layer::Threshold(floor(&same[0].1)));
            floor.into_iter().chain(boxes).collect()
        };
        let names = same.iter().map(|(_, method)| part.label(method.first())).collect();
        rows.push(Row {
            title: same[0].0.clone(),
            names,
            layers: part.scores.iter().map(layers).collect(),
        });
    }
    let has_floor = part.scores.contains(&Metric::F1);
    let legend = has_floor.then(|| (Layer::Threshold(0.0), FLOOR.to_owned())).into_iter().collect();
    let labels: Vec<String> =
        part.scores.iter().map(|it| it.title(part.results.snapshot()).to_owned()).collect();
    (chart(rows, &labels, legend), table(part, boxes))
}

/// Panels side by side, with the same names down their side.
pub struct Row {
    pub title: String,
    pub names: Vec<String>,
    /// For each panel.
    pub layers: Vec<Vec<Layer>>,
}

/// Rows of panels, with one x axis for each column.
pub fn chart(rows: Vec<Row>, labels: &[String], legend: Vec<(Layer, String)>) -> Scene {
    let axis = |(column, label): (usize, &String)| {
        Axis::spanning(
            label,
            rows.iter().flat_map(|row| &row.layers[column]).flat_map(|it| it.values(0)),
        )
    };
    let axes: Vec<Axis> = labels.iter().enumerate().map(axis).collect();
    let panels = rows.into_iter().flat_map(|Row { title, names, layers }| {
        let y = Axis::of_names(names);
        (axes.iter().zip(layers)).map(move |(x, layers)| Panel {
            title: title.clone(),
            x: x.clone(),
            y: y.clone(),
            layers,
        })
    });
    Chart { panels: panels.collect(), columns: labels.len(), aspect: 1.0, legend }.draw()
}

fn table(part: &Part, boxes: &[(String, Results)]) -> Table {
    let by = [&part.factors[..], &part.contexts, &[part.method]].concat();
    let mut all = Table::default();
    for &metric in &part.scores {
        let methods = || boxes.iter().map(|(_, method)| method);
        let spreads: Vec<_> = methods().map(|it| Spread::of(&sorted(it.values(metric)))).collect();
        let mut table = part.results.table(&by, methods().map(Results::first));
        table.add("metric", Style::Plain, methods().map(|_| metric.name(part.results.snapshot())));
        crate::summary::add_means(&mut table, "mean", metric, methods().map(Some));
        for (at, name) in
            ["whisker_low", "q25", "q50", "q75", "whisker_high"].into_iter().enumerate()
        {
            let value =
                |it: &Spread| [&it.whiskers[..1], &it.quartiles, &it.whiskers[1..]].concat()[at];
            table.add(
                name,
                Style::Fixed(3),
                spreads.iter().map(|it| it.as_ref().map_or(f64::NAN, value)),
            );
        }
        let outliers =
            |it: &Spread| Vec::from_iter(it.outliers.iter().map(f64::to_string)).join(";");
        let listed =
            spreads.iter().map(|it| format!("[{}]", it.as_ref().map(outliers).unwrap_or_default()));
        table.add("outliers", Style::Plain, listed);
        table.add("rows", Style::Plain, methods().map(|it| it.values(metric).count()));
        table.add("failed", Style::Plain, methods().map(|it| it.counts().failed));
        part.results.add_marks(&mut table, methods().map(Results::marks));
        let floors = methods().map(|it| if metric == Metric::F1 { floor(it) } else { f64::NAN });
        table.add("always_minority", Style::Fixed(3), floors);
        all.append(table);
    }
    all
}

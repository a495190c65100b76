//! Scatter plots of what each resampler does to two-dimensional data, from the points that a run
//! has stored.

use study::scatter::{Cloud, MAX_POINTS, Resamplings, Scatter};

use super::exhibit::{Exhibit, spread};
use super::part::Part;
use crate::figure::Scene;
use crate::figure::axis::Axis;
use crate::figure::chart::{Chart, Panel};
use crate::figure::layer::{Layer, Role};
use crate::table::{Style, Table, grouped};

const MAX_PANELS: usize = 20;
/// In the order of a [`Cloud`]'s arrays.
const ROLES: [(Role, &str); 3] =
    [(Role::Majority, "majority"), (Role::Added, "added"), (Role::Minority, "minority")];

pub(super) fn exhibit(resamplings: &Resamplings, part: &Part) -> Option<Exhibit> {
    let mut sheets = Vec::new();
    for results in part.plain.split(&part.factors) {
        let (id, pipelines) = (results.scenario(results.first()).id, &results.snapshot().pipelines);
        let Some(scenario) = resamplings.scenarios.iter().find(|it| it.id == id) else { continue };
        let mut clouds = vec![("before resampling".to_owned(), &scenario.before, scenario)];
        for (id, cloud) in &scenario.after {
            let label =
                pipelines.iter().find(|it| it.id == *id).map(|it| it.labels.get("resampler"));
            let is_shown = |label: &&str| {
                results
                    .cells()
                    .iter()
                    .any(|cell| pipelines[cell.pipeline].labels.get("resampler") == *label)
            };
            clouds.extend(label.filter(is_shown).map(|label| (label.to_owned(), cloud, scenario)));
        }
        sheets.extend(spread(
            &results.describe(results.first(), &part.factors),
            &results,
            &clouds,
            MAX_PANELS,
        ));
    }
    let caption = format!(
        "The training rows of the first split of the first replicate, and how many rows each \
             resampler adds or removes. A repeated row lies under its original. At most {} rows of \
             each kind are drawn.",
        grouped(MAX_POINTS)
    );
    let words = ["Before and after resampling".to_owned(), caption];
    Some(Exhibit::figures("resampling", words, &sheets, |sheet| draw(&sheet.content)))
}

fn draw(clouds: &[(String, &Cloud, &Scatter)]) -> (Scene, Table) {
    let Scatter { features, before, .. } = clouds[0].2;
    let points = || {
        clouds.iter().flat_map(|(label, cloud, _)| {
            let roles = ROLES.iter().zip(&cloud.points);
            roles.flat_map(move |((_, role), points)| {
                points.iter().map(move |it| (label, *role, *it))
            })
        })
    };
    let [x, y] =
        [0, 1].map(|axis| Axis::spanning(&features[axis], points().map(|it| it.2[axis].into())));
    let panel = |(label, cloud, _): &(String, &Cloud, &Scatter)| {
        let [majority, added, minority] = cloud.counts;
        let removed = (before.counts[0] + before.counts[2]).saturating_sub(majority + minority);
        let changes = [("+", added), ("−", removed)].into_iter().filter(|(_, count)| *count > 0);
        let title = changes.fold(label.to_owned(), |title, (sign, count)| {
            format!("{title}, {sign}{}", grouped(count))
        });
        let layer = |((role, _), points): (&(Role, &str), &Vec<[f32; 2]>)| {
            Layer::Scatter(*role, points.iter().map(|point| point.map(f64::from)).collect())
        };
        Panel {
            title,
            x: x.clone(),
            y: y.clone(),
            layers: ROLES.iter().zip(&cloud.points).map(layer).collect(),
        }
    };
    let chart = Chart {
        panels: clouds.iter().map(panel).collect(),
        columns: if clouds.len() > 9 { 4 } else { 3 },
        aspect: 0.95,
        legend: ROLES
            .map(|(role, name)| (Layer::Scatter(role, Vec::new()), name.to_owned()))
            .into(),
    };

    let mut table = Table::default();
    table.add("resampler", Style::Plain, points().map(|point| point.0.as_str()));
    table.add("role", Style::Plain, points().map(|point| point.1));
    for (axis, name) in features.iter().enumerate() {
        table.add(name, Style::Plain, points().map(|point| f64::from(point.2[axis])));
    }
    (chart.draw(), table)
}

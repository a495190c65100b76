//! What each resampler does to two-dimensional data. A run stores the rows, since reading results
//! runs no method.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sim_core::Failure;
use sim_core::data::class_counts;
use sim_core::evaluate::Inputs;
use study::{Id, Study};

use super::exhibit::{Exhibit, spread};
use super::part::Part;
use crate::figure::Scene;
use crate::figure::axis::Axis;
use crate::figure::chart::{Chart, Panel};
use crate::figure::layer::{Layer, Role};
use crate::table::{Style, Table, grouped};

const MAX_SCENARIOS: usize = 4;
/// Larger data would hold up the run.
const MAX_ROWS: usize = 20_000;
const MAX_RESAMPLERS: usize = 40;
/// A larger cloud is thinned evenly.
const MAX_POINTS: usize = 800;
const MAX_PANELS: usize = 20;
const ROLES: [(Role, &str); 3] =
    [(Role::Majority, "majority"), (Role::Added, "added"), (Role::Minority, "minority")];

/// The training rows of the first split of some scenarios, before and after each resampler.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resamplings {
    /// The scenarios and the pipelines that were tried, whose ids decide every value here.
    #[serde(default)]
    sources: [Vec<Id>; 2],
    scenarios: Vec<Scenario>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scenario {
    id: Id,
    features: [String; 2],
    before: Cloud,
    /// By the id of a pipeline that has the resampler.
    after: Vec<(Id, Cloud)>,
}

/// Rows in the data's own units. Each array is in the order of [`ROLES`].
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Cloud {
    counts: [usize; 3],
    points: [Vec<[f32; 2]>; 3],
}

impl Resamplings {
    /// Resamples the first few scenarios that have two numeric features, as their first replicate
    /// does. `None` if there is nothing to resample, or `stored` holds the same already.
    pub fn redraw(study: &Study, stored: &[u8]) -> Option<Self> {
        let snapshot = study.snapshot();
        let mut pipelines: Vec<(Id, &sim_core::Pipeline)> = Vec::new();
        for (labelled, record) in study.pipelines().iter().zip(&snapshot.pipelines) {
            let pipeline = &labelled.pipeline;
            let is_new = pipelines.iter().all(|(_, known)| known.resampler != pipeline.resampler);
            if is_new && pipeline.reducer.name() == "none" && pipeline.resampler.name() != "none" {
                pipelines
                    .extend((pipelines.len() < MAX_RESAMPLERS).then_some((record.id, pipeline)));
            }
        }
        let flat = snapshot.scenarios.iter().enumerate();
        let flat = flat.filter(|(_, it)| it.shape.features == 2 && it.shape.rows <= MAX_ROWS);
        let flat: Vec<_> = flat.take(MAX_SCENARIOS).collect();
        let sources: [Vec<Id>; 2] = [
            flat.iter().map(|(_, record)| record.id).collect(),
            pipelines.iter().map(|(id, _)| *id).collect(),
        ];
        let is_stored = || Self::from_json(stored).is_ok_and(|stored| stored.sources == sources);
        if sources.iter().any(Vec::is_empty) || is_stored() {
            return None;
        }
        let scenarios = flat.into_iter().filter_map(|(position, record)| {
            let replicate = study.replicate(position, 0);
            // A resampler that fails here fails in the results too, which say why.
            let inputs = pipelines.iter().filter_map(|(id, pipeline)| {
                let inputs =
                    Failure::catch("resampling", || replicate.first_inputs(pipeline, 1)).ok()?;
                let numeric = |it: &Inputs| it.train.features.iter().all(|it| it.levels.is_none());
                Some((*id, inputs.into_iter().next().filter(numeric)?))
            });
            let inputs: Vec<(Id, Inputs)> = inputs.collect();
            let (_, first) = inputs.first()?;
            Some(Scenario {
                id: record.id,
                features: [0, 1].map(|column| first.train.features[column].name.clone()),
                before: Cloud::new(first, &first.prepared_train),
                after: inputs.iter().map(|(id, it)| (*id, Cloud::new(it, &it.resampled))).collect(),
            })
        });
        Some(Self { sources, scenarios: scenarios.collect() })
    }

    /// Its stored form.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data")
    }

    /// Reads [`Self::to_json`].
    pub fn from_json(bytes: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(bytes)
    }

    pub(super) fn exhibit(&self, part: &Part) -> Option<Exhibit> {
        let mut sheets = Vec::new();
        for results in part.plain.split(&part.factors) {
            let (id, pipelines) =
                (results.scenario(results.first()).id, &results.snapshot().pipelines);
            let Some(scenario) = self.scenarios.iter().find(|it| it.id == id) else { continue };
            let mut clouds = vec![("before resampling".to_owned(), &scenario.before, scenario)];
            for (id, cloud) in &scenario.after {
                let label = pipelines.iter().find(|it| it.id == *id).map(|it| &it.labels.resampler);
                let is_shown = |label: &&String| {
                    results
                        .cells()
                        .iter()
                        .any(|cell| pipelines[cell.pipeline].labels.resampler == **label)
                };
                clouds.extend(label.filter(is_shown).map(|label| (label.clone(), cloud, scenario)));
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
}

impl Cloud {
    fn new(inputs: &Inputs, sample: &sim_core::Sample) -> Self {
        let prepared = &inputs.prepared_train;
        let bits = |x: ndarray::ArrayView1<f64>, y: bool| (x[0].to_bits(), x[1].to_bits(), y);
        let mut originals = HashMap::new();
        for (x, &y) in prepared.x.rows().into_iter().zip(&prepared.y) {
            *originals.entry(bits(x, y)).or_insert(0) += 1;
        }
        let [negatives, positives] = class_counts(&prepared.y);
        let units = [0, 1].map(|column| own_units(inputs, column));
        let mut points: [Vec<[f32; 2]>; 3] = Default::default();
        for (x, &y) in sample.x.rows().into_iter().zip(&sample.y) {
            let role = match originals.get_mut(&bits(x, y)).filter(|left| **left > 0) {
                None => 1,
                Some(left) => {
                    *left -= 1;
                    if y == (positives <= negatives) { 2 } else { 0 }
                }
            };
            points[role].push([0, 1].map(|column| units[column](x[column]) as f32));
        }
        let thin = |points: Vec<[f32; 2]>| {
            let kept = points.len().min(MAX_POINTS);
            let even = (0..kept).map(|at| points[at * points.len() / kept]);
            even.filter(|point| point.iter().all(|it| it.is_finite())).collect()
        };
        Self { counts: points.each_ref().map(Vec::len), points: points.map(thin) }
    }
}

/// Undoes a column's scaling, which is linear, so its least and greatest values give it.
fn own_units(inputs: &Inputs, column: usize) -> impl Fn(f64) -> f64 {
    let pairs =
        inputs.train.x.column(column).into_iter().zip(inputs.prepared_train.x.column(column));
    let known: Vec<(f64, f64)> =
        pairs.map(|(&own, &scaled)| (own, scaled)).filter(|it| !it.0.is_nan()).collect();
    let order = |left: &(f64, f64), right: &(f64, f64)| left.0.total_cmp(&right.0);
    let low = known.iter().copied().min_by(order).unwrap_or_default();
    let high = known.iter().copied().max_by(order).unwrap_or_default();
    let slope = if high.1 > low.1 { (high.0 - low.0) / (high.1 - low.1) } else { 0.0 };
    move |scaled| low.0 + slope * (scaled - low.1)
}

fn draw(clouds: &[(String, &Cloud, &Scenario)]) -> (Scene, Table) {
    let Scenario { features, before, .. } = clouds[0].2;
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
    let panel = |(label, cloud, _): &(String, &Cloud, &Scenario)| {
        let [majority, added, minority] = cloud.counts;
        let removed = (before.counts[0] + before.counts[2]).saturating_sub(majority + minority);
        let changes = [("+", added), ("−", removed)].into_iter().filter(|(_, count)| *count > 0);
        let title = changes.fold(label.clone(), |title, (sign, count)| {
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

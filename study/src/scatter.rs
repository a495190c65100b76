//! The points of the report's scatter plots, which show what each resampler does to data of two
//! features. A worker computes them and a run stores them, since reading results runs no method.

use serde::{Deserialize, Serialize};

use crate::{Id, Snapshot};

const MAX_SCENARIOS: usize = 4;
/// Larger data would hold up the run.
const MAX_ROWS: usize = 20_000;
const MAX_RESAMPLERS: usize = 40;
/// The most points of one role in a [`Cloud`]. More are thinned evenly.
pub const MAX_POINTS: usize = 800;

/// The scatter plots of one study.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resamplings {
    /// The scenarios and the pipelines that were tried, whose ids decide every value here.
    #[serde(default)]
    sources: [Vec<Id>; 2],
    /// Those scenarios for which some resampler gave rows.
    pub scenarios: Vec<Scatter>,
}

/// The training rows of a scenario's first replicate and split, before and after each resampler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scatter {
    /// The scenario's id.
    pub id: Id,
    /// The names of its two features.
    pub features: [String; 2],
    /// The rows as they were drawn.
    pub before: Cloud,
    /// By the id of a pipeline that has the resampler.
    pub after: Vec<(Id, Cloud)>,
}

/// Rows in the data's own units, in three roles: majority, added and minority.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cloud {
    /// How many rows have each role.
    pub counts: [usize; 3],
    /// At most [`MAX_POINTS`] of each.
    pub points: [Vec<[f32; 2]>; 3],
}

/// The positions of the scenarios that get a plot: the first few small ones of two features, if the
/// study resamples at all.
pub fn plotted_scenarios(snapshot: &Snapshot) -> Vec<usize> {
    if plotted_pipelines(snapshot).is_empty() {
        return Vec::new();
    }
    let scenarios = snapshot.scenarios.iter().enumerate();
    let fitting = scenarios.filter(|(_, it)| it.shape.features == 2 && it.shape.rows <= MAX_ROWS);
    fitting.map(|(position, _)| position).take(MAX_SCENARIOS).collect()
}

/// For each resampler, the position of the first pipeline that has it and no reducer.
pub fn plotted_pipelines(snapshot: &Snapshot) -> Vec<usize> {
    let method = |position: usize, stage: &str| &snapshot.pipelines[position].methods[stage];
    let mut plotted: Vec<usize> = Vec::new();
    for position in 0..snapshot.pipelines.len() {
        let resampler = method(position, "resampler");
        if plotted.len() < MAX_RESAMPLERS
            && method(position, "reducer")["kind"] == "none"
            && resampler["kind"] != "none"
            && plotted.iter().all(|&known| method(known, "resampler") != resampler)
        {
            plotted.push(position);
        }
    }
    plotted
}

fn sources(snapshot: &Snapshot) -> [Vec<Id>; 2] {
    [
        plotted_scenarios(snapshot).into_iter().map(|it| snapshot.scenarios[it].id).collect(),
        plotted_pipelines(snapshot).into_iter().map(|it| snapshot.pipelines[it].id).collect(),
    ]
}

impl Resamplings {
    /// Those of `snapshot`, once each of its [`plotted_scenarios`] has been tried.
    pub fn new(snapshot: &Snapshot, scenarios: Vec<Scatter>) -> Self {
        Self { sources: sources(snapshot), scenarios }
    }

    /// Whether computing them for `snapshot` would give the same again.
    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.sources == sources(snapshot)
    }
}

//! Resamples a scenario of two features, for the report's scatter plots.

use std::collections::HashMap;

use sim_core::data::class_counts;
use sim_core::evaluate::Inputs;
use sim_core::{Failure, Sample};
use study::scatter::{Cloud, MAX_POINTS, Scatter, plotted_pipelines};
use study::{Id, Study};

/// The positions of the roles in a [`Cloud`].
const MAJORITY: usize = 0;
const ADDED: usize = 1;
const MINORITY: usize = 2;

/// Resamples a scenario as its first replicate does. `None` if a feature is a category, or if no
/// resampler succeeds: one that fails here fails in the results too, which say why.
pub(crate) fn scatter(study: &Study, scenario: usize) -> Option<Scatter> {
    let (snapshot, replicate) = (study.snapshot(), study.replicate(scenario, 0));
    let inputs = plotted_pipelines(snapshot).into_iter().filter_map(|position| {
        let pipeline = &study.pipelines()[position].pipeline;
        let inputs = Failure::catch("resampling", || replicate.first_inputs(pipeline, 1)).ok()?;
        let is_numeric = |it: &Inputs| it.train.features.iter().all(|it| it.levels.is_none());
        Some((snapshot.pipelines[position].id, inputs.into_iter().next().filter(is_numeric)?))
    });
    let inputs: Vec<(Id, Inputs)> = inputs.collect();
    let (_, first) = inputs.first()?;
    Some(Scatter {
        id: snapshot.scenarios[scenario].id,
        features: [0, 1].map(|column| first.train.features[column].name.clone()),
        before: cloud(first, &first.prepared_train),
        after: inputs.iter().map(|(id, it)| (*id, cloud(it, &it.resampled))).collect(),
    })
}

fn cloud(inputs: &Inputs, sample: &Sample) -> Cloud {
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
            None => ADDED,
            Some(left) => {
                *left -= 1;
                if y == (positives <= negatives) { MINORITY } else { MAJORITY }
            }
        };
        points[role].push([0, 1].map(|column| units[column](x[column]) as f32));
    }
    let thin = |points: Vec<[f32; 2]>| {
        let kept = points.len().min(MAX_POINTS);
        let even = (0..kept).map(|at| points[at * points.len() / kept]);
        even.filter(|point| point.iter().all(|it| it.is_finite())).collect()
    };
    Cloud { counts: points.each_ref().map(Vec::len), points: points.map(thin) }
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

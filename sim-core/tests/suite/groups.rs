//! No pipeline is ever scored on a subject, or a copy of a row, that it has learned from.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use serde_json::json;
use sim_core::generate::SubsampleSizes;
use sim_core::method::Parameters;
use sim_core::model::{Fit, Fitted, Model};
use sim_core::random::normal;
use sim_core::{
    Dataset, Evaluation, Failure, Method, Outcome, Pipeline, Replicate, Scores, Seed, Source,
};

use crate::support::{method, read};

/// 60 subjects of 1 to 6 rows, and each row's subject. A subject's class is random. Its rows lie
/// within `scatter` of a random point, but for the first column, in which they agree.
fn subjects(scatter: f64, seed: u64) -> (Dataset, Vec<u32>) {
    let stream = &mut Seed::new(seed).stream();
    let (mut values, mut y, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for subject in 0..60 {
        let [code, a, b] = [(); 3].map(|()| normal(stream));
        for _ in 0..stream.random_range(1..=6) {
            values.extend([code, a + scatter * normal(stream), b + scatter * normal(stream)]);
            y.push(subject % 3 == 0);
            groups.push(subject);
        }
    }
    (Dataset::numeric(Array2::from_shape_vec((y.len(), 3), values).unwrap(), y).unwrap(), groups)
}

/// A model that fails when it is asked about a row whose first value it was trained on.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Probe {}

/// How often any probe has scored rows.
static SCORINGS: AtomicUsize = AtomicUsize::new(0);

struct Seen(BTreeSet<u64>, usize);

impl Parameters for Probe {
    const NAME: &str = "probe";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Model for Probe {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let seen = fit.training.x.column(0).into_iter().map(|code| code.to_bits());
        Ok(Box::new(Seen(seen.collect(), fit.features.len())))
    }
}

impl Fitted for Seen {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        SCORINGS.fetch_add(1, Ordering::Relaxed);
        if x.column(0).iter().any(|code| self.0.contains(&code.to_bits())) {
            return Err(Failure("a subject is on both sides".to_owned()));
        }
        Ok(Scores::margins(x.column(1).to_vec()))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(Some(vec![1.0; self.1]))
    }
}

fn outcomes(
    source: &Source,
    evaluation: &Evaluation,
    pipelines: &[Pipeline],
    seed: u64,
) -> Vec<Outcome> {
    Replicate { source, evaluation, seed: Seed::new(seed) }.outcomes(pipelines)
}

#[test]
fn no_group_or_copy_is_on_both_sides_of_any_split() {
    let plain = Pipeline::of(Method::new(Probe {}).unwrap());
    // All but the first score inner folds too.
    let pipelines = [
        plain.clone(),
        Pipeline {
            selector: method(json!("rfe")),
            resampler: method(json!("random-over")),
            ..plain.clone()
        },
        Pipeline {
            selector: method(json!({ "kind": "pclfs", "inner_folds": 2 })),
            ..plain.clone()
        },
        Pipeline {
            resampler: method(json!({ "kind": "smote", "tune": { "k": [1, 3] } })),
            ..plain.clone()
        },
        Pipeline {
            calibration: method(json!("platt")),
            threshold: method(json!("tuned")),
            ..plain
        },
    ];
    let designs = [json!({}), json!({ "folds": 3 }), json!({ "test": 0.4, "stratify": false })];
    for (seed, design) in (0..12).zip(designs.iter().cycle()) {
        let evaluation = &Evaluation { inner_folds: 3, ..read(design) };
        let ((scattered, groups), (repeated, _)) = (subjects(0.1, seed), subjects(0.0, seed));
        let copies = repeated.copies();
        for (data, is_kept_together) in [
            (scattered.clone().with_groups(groups).unwrap(), true),
            (repeated.with_copies_together(&copies), true),
            (scattered, false),
        ] {
            let sizes = SubsampleSizes { n: Some(150), ..SubsampleSizes::default() };
            let (subsample, data) = (sizes.of(data.shape()).unwrap().unwrap(), Arc::new(data));
            for source in [Source::Table(Arc::clone(&data)), Source::Subsample(data, subsample)] {
                for (index, pipeline) in pipelines.chunks(1).enumerate() {
                    SCORINGS.store(0, Ordering::Relaxed);
                    let splits = outcomes(&source, evaluation, pipeline, seed).remove(0).splits;
                    match splits {
                        Ok(splits) => {
                            assert!(is_kept_together, "the probe sees nothing in {pipeline:?}");
                            assert_eq!(SCORINGS.load(Ordering::Relaxed) > splits.len(), index > 0);
                        }
                        Err(failure) => assert!(
                            !is_kept_together && failure.0.contains("both sides"),
                            "{failure} in {pipeline:?}"
                        ),
                    }
                }
            }
        }
    }
}

#[test]
fn labels_that_are_random_by_subject_cannot_be_predicted() {
    const TABLES: u64 = 40;
    let knn = Pipeline::of(method(json!("knn")));
    let pipelines = [
        Pipeline {
            resampler: method(json!("smote")),
            selector: method(json!("pclfs")),
            ..knn.clone()
        },
        knn,
        Pipeline::of(method(json!("tree"))),
    ];
    let evaluation = &read(&json!({ "folds": 4, "inner_folds": 3 }));
    let (mut by_subject, mut by_row) = ([0.0; 3], [0.0; 3]);
    for seed in 0..TABLES {
        let (data, groups) = subjects(0.02, seed);
        for (data, means) in
            [(data.clone().with_groups(groups).unwrap(), &mut by_subject), (data, &mut by_row)]
        {
            let outcomes = outcomes(&Source::Table(data.into()), evaluation, &pipelines, seed);
            for (mean, outcome) in means.iter_mut().zip(outcomes) {
                *mean += outcome.metrics.get("mcc").unwrap() / TABLES as f64;
            }
        }
    }
    // One table's MCC has a standard deviation of about 0.15.
    assert!(by_subject.iter().all(|mcc| mcc.abs() < 0.08), "{by_subject:?}");
    assert!(by_row.iter().all(|&mcc| mcc > 0.4), "{by_row:?}");
}

//! Pipelines run together: what they share, and what one's failure does to the others.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sim_core::method::Parameters;
use sim_core::model::{Fit, Fitted, Model};
use sim_core::resample::Resampler;
use sim_core::{
    Average, Context, Evaluation, Failure, Method, Outcome, Pipeline, Replicate, Resampled, Seed,
    Source, Training,
};

use crate::support::{every_stage, method, simulated};

fn run(pipelines: &[Pipeline], evaluation: &Evaluation) -> Vec<Outcome> {
    let source = Source::Table(simulated(100, 5, 3, 1).into());
    Replicate { source: &source, evaluation, seed: Seed::new(1) }.outcomes(pipelines)
}

fn with_selector(selector: serde_json::Value, model: &str) -> Pipeline {
    Pipeline { selector: method(selector), ..Pipeline::of(method(json!(model))) }
}

#[test]
fn a_result_is_the_same_alone_on_one_thread_as_among_others_on_many() {
    let (pipelines, evaluation) =
        (every_stage(), Evaluation { folds: Some(2), ..Evaluation::default() });
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let together = pool(3).install(|| run(&pipelines, &evaluation));
    pool(1).install(|| {
        for (pipeline, together) in pipelines.chunks(1).zip(together) {
            let alone = run(pipeline, &evaluation).remove(0);
            assert!(alone.splits.as_ref().is_ok_and(|splits| splits.len() == 2), "{pipeline:?}");
            assert_eq!(
                (alone.splits, alone.notes),
                (together.splits, together.notes),
                "{pipeline:?}"
            );
        }
    });
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Broken {}

impl Parameters for Broken {
    const NAME: &str = "broken";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Model for Broken {
    fn fit(&self, _: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        panic!("out of order")
    }
}

#[test]
fn a_panic_fails_only_its_own_pipelines() {
    let sound = with_selector(json!("rfe"), "logit");
    let broken = Pipeline { model: Method::new(Broken {}).unwrap(), ..sound.clone() };
    let outcomes = run(&[broken, sound], &Evaluation::default());
    assert_eq!(outcomes[0].message().unwrap(), "in the inner folds: broken panicked: out of order");
    assert!(outcomes[0].metrics.get("f1").is_none() && outcomes[1].metrics.get("f1").is_some());
}

#[test]
fn too_many_inner_folds_fail_with_the_counts() {
    let pipeline = with_selector(json!({ "kind": "rfe", "inner_folds": 40 }), "logit");
    let message = run(&[pipeline], &Evaluation::default())[0].message().unwrap();
    assert!(
        message.contains("40 folds need at least 40 minority rows, and there are"),
        "{message}"
    );
}

#[test]
fn every_selector_keeps_a_size_of_its_curve_and_ranks_every_feature_once() {
    let pipelines = every_stage();
    for (outcome, pipeline) in run(&pipelines, &Evaluation::default()).into_iter().zip(&pipelines) {
        let split = outcome.splits.unwrap().remove(0);
        let size = split.selection.kept.len();
        assert_eq!(split.metrics.get("n_selected"), Some(size as f64));
        assert!(
            split.selection.curve.is_empty()
                || split.selection.curve.iter().any(|point| point.size == size)
        );
        assert_eq!(split.selection.ranking.is_none(), pipeline.selector.name() == "none");
        if let Some(mut ranking) = split.selection.ranking.as_deref().map(<[usize]>::to_vec) {
            ranking.sort_unstable();
            assert_eq!(ranking, [0, 1, 2, 3, 4]);
            assert_eq!(split.selected().unwrap().count(), size);
        }
    }
}

#[test]
fn choosing_on_the_test_rows_reports_the_top_of_the_curve() {
    let pipelines = ["pclfs", "rfe"]
        .map(|kind| with_selector(json!({ "kind": kind, "choose_on": "test" }), "tree"));
    for outcome in run(&pipelines, &Evaluation::default()) {
        let top = outcome.splits.as_ref().unwrap()[0]
            .selection
            .curve
            .iter()
            .map(|it| it.f1)
            .fold(0.0, f64::max);
        assert_eq!(outcome.metrics.get("f1"), Some(top));
    }
}

#[test]
fn a_ranking_is_scored_without_a_model() {
    let pipeline = with_selector(json!({ "kind": "top", "ranking": "anova" }), "none");
    assert_eq!(pipeline.check(), Ok(()));
    let outcome = run(&[pipeline], &Evaluation::default()).remove(0);
    assert_eq!(outcome.metrics.get("f1"), None);
    assert_eq!(outcome.metrics.get("rank_rate"), outcome.metrics.get("tpr_fs"));
    assert_eq!(outcome.metrics.get("n_selected"), Some(3.0));
}

#[test]
fn impossible_pairings_are_refused() {
    let refusal = with_selector(json!("rfe"), "knn").check().unwrap_err();
    assert_eq!(refusal.message, "`rfe` needs a model's importances, and `knn` has none");
    assert!(with_selector(json!("pclfs"), "none").check().is_err());
}

/// Takes a known least time.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Slow {}

impl Parameters for Slow {
    const NAME: &str = "slow";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Resampler for Slow {
    fn resample(&self, sample: &Training, _: &Context) -> Result<Resampled, Failure> {
        std::thread::sleep(std::time::Duration::from_millis(20));
        Ok(Resampled::unchanged(sample))
    }
}

#[test]
fn each_pipeline_is_charged_in_full_for_work_that_it_shares() {
    let resampler = Method::new(Slow {}).unwrap();
    let pipelines = ["logit", "tree", "knn"]
        .map(|it| Pipeline { resampler: resampler.clone(), ..with_selector(json!("none"), it) });
    let evaluation = Evaluation { folds: Some(3), ..Evaluation::default() };
    assert!(run(&pipelines, &evaluation).iter().all(|outcome| outcome.seconds >= 0.06));
}

#[test]
fn pooled_metrics_come_from_the_summed_counts_and_the_others_are_means() {
    let pipelines = [with_selector(json!("none"), "tree")];
    let [pooled, by_fold] = [Average::Pooled, Average::Folds].map(|average| {
        run(
            &pipelines,
            &Evaluation { folds: Some(20), average: Some(average), ..Evaluation::default() },
        )
        .remove(0)
    });
    let splits = pooled.splits.as_ref().unwrap();
    let counts: sim_core::metrics::Confusion =
        splits.iter().map(|split| split.counts.unwrap()).sum();
    let mean_f1 = splits.iter().map(|split| split.metrics.get("f1").unwrap()).sum::<f64>() / 20.0;
    assert_eq!(
        [&pooled, &by_fold].map(|it| it.metrics.get("f1")),
        [Some(counts.f1()), Some(mean_f1)]
    );
    assert!(
        counts.f1() != mean_f1 && pooled.metrics.get("roc_auc") == by_fold.metrics.get("roc_auc")
    );
}

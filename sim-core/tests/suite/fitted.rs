//! Fitted pipelines, and the pieces of the design that later methods build on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sim_core::data::class_counts;
use sim_core::evaluate::fit;
use sim_core::method::Parameters;
use sim_core::resample::Resampler;
use sim_core::select::{Selecting, Selector, Strategy, SubsetSelector};
use sim_core::{
    Evaluation, Failure, FittedPipeline, Method, Pipeline, Replicate, Seed, Source, Training,
};

use crate::support::{context, every_stage, method, numeric, simulated};

#[test]
fn every_pipeline_is_stored_read_back_and_predicts_the_bits_of_a_study() {
    let mut data = simulated(120, 5, 3, 1);
    data.x.column_mut(0).iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    let (source, evaluation) =
        (&Source::Table(data.into()), &Evaluation { inner_folds: 2, ..Evaluation::default() });
    let (replicate, pipelines) =
        (Replicate { source, evaluation, seed: Seed::new(1) }, every_stage());
    let rows = replicate.inputs(&Pipeline::of(method(json!("logit")))).unwrap().remove(0);
    for (pipeline, outcome) in pipelines.iter().zip(replicate.outcomes(&pipelines)) {
        let fitted = fit(pipeline, &rows.train, evaluation, replicate.split_seed(0)).unwrap();
        let read: FittedPipeline =
            serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
        let split = outcome.splits.unwrap().remove(0);
        let by_columns = rows.test.x.t().as_standard_layout().into_owned().reversed_axes();
        assert_eq!(Some(&read.predict(by_columns).unwrap()), split.scores(), "{pipeline:?}");
        assert_eq!((read.selection(), read.chosen()), (&split.selection, &split.chosen));
        assert!(read.predict(ndarray::Array2::zeros((2, 4))).is_err());
    }
}

/// Keeps these features, once it has seen its inner folds.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Fixed {
    kept: Vec<usize>,
}

impl Parameters for Fixed {
    const NAME: &str = "fixed";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Selector for Fixed {
    fn strategy(&self) -> Strategy<'_> {
        Strategy::Subset(self)
    }
}

impl SubsetSelector for Fixed {
    fn select(&self, given: &Selecting) -> Result<Vec<usize>, Failure> {
        let folds = (given.inner_folds)()?;
        let real: usize = folds.iter().map(|fold| fold.held_out.y.len()).sum();
        assert_eq!(real + given.training.synthetic_rows(), given.training.y.len());
        assert!(folds.iter().all(|fold| fold.training.synthetic_rows() > 0));
        Ok(self.kept.clone())
    }
}

#[test]
fn a_selector_may_keep_any_subset_and_none_gives_the_base_rate() {
    let pipelines = [vec![4, 1], vec![], vec![1, 1]].map(|kept| Pipeline {
        selector: Method::new(Fixed { kept }).unwrap(),
        resampler: method(json!({ "kind": "smote", "ratio": 0.5 })),
        ..Pipeline::of(method(json!("forest")))
    });
    let (source, evaluation) =
        (&Source::Table(simulated(120, 5, 3, 1).into()), &Evaluation::default());
    let outcomes = Replicate { source, evaluation, seed: Seed::new(1) }.outcomes(&pipelines);
    assert_eq!(outcomes[0].splits.as_ref().unwrap()[0].selection.kept, [4, 1]);
    assert_eq!(
        ["n_selected", "rank_rate"].map(|name| outcomes[0].metrics.get(name)),
        [Some(2.0), None]
    );
    let empty = &outcomes[1].splits.as_ref().unwrap()[0];
    assert!(empty.scores().unwrap().values().iter().all(|score| (score - 1.0 / 3.0).abs() < 0.01));
    assert!(outcomes[1].message().unwrap().contains("base rate"));
    assert!(outcomes[2].message().unwrap().contains("kept a feature twice"));
}

#[test]
fn a_chain_starts_as_its_first_step_and_keeps_the_first_minority() {
    let data = simulated(200, 4, 2, 1);
    // The negative class is the minority, so a tie after the first step must not go to the positive.
    let rows = Training::new(numeric(data.x, data.y.iter().map(|label| !label).collect()));
    let resample = |value| method::<dyn Resampler>(value).resample(&rows, &context(1)).unwrap();
    let half = json!({ "kind": "smote", "ratio": 0.5 });
    let (alone, chained) = (
        resample(half.clone()),
        resample(json!({ "kind": "chain", "steps": [half, "random-under"] })),
    );
    assert_eq!(chained.synthetic, alone.synthetic);
    let minority = class_counts(&alone.apply(&rows).y)[0];
    assert_eq!(class_counts(&chained.apply(&rows).y), [minority; 2]);
    let chain =
        method::<dyn Resampler>(json!({ "kind": "chain", "steps": ["smote", "random-under"] }));
    assert!(chain.versions().contains_key("resampler smote"));
}

#[test]
fn a_tuned_method_has_one_spelling_and_its_candidates_in_sorted_order() {
    let tuned = |value| Method::<dyn Resampler>::from_value(&value);
    let plain =
        tuned(json!({ "kind": "smote", "tune": { "k": [3, 9], "ratio": [0.5, 1] } })).unwrap();
    assert_eq!(
        tuned(json!({ "kind": "SMOTE", "tune": { "ratio": [1, 0.5], "K": [9.0, 3, 3] } })),
        Ok(plain.clone())
    );
    assert_eq!(tuned(json!(plain)), Ok(plain.clone()));
    let values = plain
        .candidates()
        .into_iter()
        .map(|it| [json!(it)["k"].clone(), json!(it)["ratio"].clone()]);
    assert_eq!(json!(Vec::from_iter(values)), json!([[3, 0.5], [3, 1.0], [9, 0.5], [9, 1.0]]));

    let nested = tuned(json!({ "kind": "chain", "steps": ["random-under", plain] })).unwrap();
    assert_eq!(
        (nested.candidates().len(), &json!(nested)["tune"]["steps.2.k"]),
        (4, &json!([3, 9]))
    );
    assert_eq!(tuned(json!(nested)), Ok(nested));
    for wrong in [
        json!({ "k": [] }),
        json!({ "k": [0] }),
        json!({ "z": [1] }),
        json!({ "ratio": [1] }),
        json!(3),
    ] {
        assert!(tuned(json!({ "kind": "smote", "ratio": 0.9, "tune": wrong })).is_err());
    }
}

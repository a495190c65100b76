//! A method's values may change only with its version, since stored rows are found by version.
//!
//! Each stage is run alone, on inputs that no other stage made, so that raising one version hides
//! no change in another. Whole pipelines then cover the code that joins the stages.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sim_core::generate::{Generator, SubsampleSizes};
use sim_core::method::Versions;
use sim_core::metrics::{Evidence, Metric, MetricSet, Selected};
use sim_core::model::{Model, Output};
use sim_core::prepare::Preparation;
use sim_core::random::normal;
use sim_core::rank::Ranking;
use sim_core::reduce::Reducer;
use sim_core::resample::Resampler;
use sim_core::split::Design;
use sim_core::threshold::{Threshold, Thresholding};
use sim_core::{
    Dataset, Evaluation, Feature, Method, Pipeline, Replicate, Scores, Seed, Source, Training,
};

use crate::support::{candidate_scores, context, every_stage, fit, method, numeric, registered};

/// What one case gave, and the versions that it may depend on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    versions: String,
    hash: String,
}

#[derive(Default)]
struct Records(BTreeMap<String, Record>);

impl Records {
    fn add(&mut self, case: String, versions: &Versions, values: impl Debug) {
        let named = versions.iter().filter(|(stage, _)| !stage.ends_with(" none"));
        let versions = Vec::from_iter(named.map(|(stage, version)| format!("{stage} {version}")));
        let hash = blake3::hash(format!("{values:?}").as_bytes()).to_hex()[..16].to_owned();
        let earlier = self.0.insert(case.clone(), Record { versions: versions.join(", "), hash });
        assert_eq!(earlier, None, "two cases are called [{case}]");
    }
}

/// Normal values, of which the first four columns are shifted in the positive quarter of the rows.
fn numbers(rows: usize, columns: usize) -> Dataset {
    let stream = &mut Seed::new(1).stream();
    let y = Vec::from_iter((0..rows).map(|row| row % 4 == 0));
    let x = Array2::from_shape_fn((rows, columns), |(row, column)| {
        normal(stream) + f64::from(y[row] && column < 4)
    });
    let feature = |column: usize| Feature {
        informative: Some(column < 4),
        ..Feature::numeric(format!("x{column}"))
    };
    Dataset::new(x, y, Vec::from_iter((0..columns).map(feature))).unwrap()
}

/// Enough rows for every path through the kernels, with ties, missing values and categories.
fn mixed() -> Dataset {
    let mut data = numbers(500, 9);
    data.x.column_mut(0).mapv_inplace(|value| value.abs().floor().min(2.0));
    data.x.column_mut(1).iter_mut().step_by(9).for_each(|value| *value = f64::NAN);
    data.x.column_mut(2).mapv_inplace(f64::round);
    let mut features = data.features.to_vec();
    features[0].levels = Some(["a", "b", "c"].map(String::from).to_vec());
    Dataset::new(data.x, data.y, features).unwrap()
}

/// Wide data has solvers of its own.
fn wide() -> Dataset {
    numbers(140, 150)
}

/// Each model whose candidates share their work.
fn tuned_models() -> [Method<dyn Model>; 6] {
    let limits = json!({ "max_depth": [2, 9], "min_samples_split": [2, 20] });
    [
        json!({ "kind": "logit", "tune": { "c": [0.01, 0.011, 0.012, 0.013, 0.02, 5] } }),
        json!({ "kind": "svm-linear", "tune": { "c": [0.01, 0.1, 1] } }),
        json!({ "kind": "tree", "tune": limits }),
        json!({ "kind": "forest", "n_estimators": 10, "tune": limits }),
        json!({ "kind": "boost", "tune": { "n_estimators": [3, 10] } }),
        json!({ "kind": "knn", "tune": { "k": [3, 10] } }),
    ]
    .map(method)
}

fn record_methods_alone(records: &mut Records) {
    for generator in registered::<dyn Generator>() {
        let Dataset { x, y, features, .. } = generator.generate(&context(1)).unwrap();
        let truth = Vec::from_iter(features.iter().map(|it| (&it.name, it.informative)));
        let case = format!("generator {}", generator.name());
        records.add(case, generator.versions(), (x.as_slice(), y, truth));
    }
    for generator in registered::<dyn Generator>() {
        let further =
            generator.population(&context(1)).unwrap().sample(40..90, &context(2)).unwrap();
        records.add(
            format!("population {}", generator.name()),
            generator.versions(),
            (further.x.as_slice(), &further.y),
        );
    }
    let mut tied = numbers(400, 9);
    tied.x.column_mut(2).mapv_inplace(f64::round);
    for (shape, data) in [("tall", tied), ("wide", wide())] {
        let rows = Training::new(numeric(data.x, data.y));
        for reducer in registered::<dyn Reducer>() {
            let latent = reducer.fit(&rows, &context(1)).unwrap().map(|it| it.latent);
            let values = latent.as_ref().map(|latent| latent.as_slice());
            records.add(format!("reducer {}, {shape}", reducer.name()), reducer.versions(), values);
        }
        for resampler in registered::<dyn Resampler>() {
            let new = resampler.resample(&rows, &context(1)).unwrap().apply(&rows);
            let case = format!("resampler {}, {shape}", resampler.name());
            records.add(case, resampler.versions(), (new.x.as_slice(), &new.y));
        }
        for ranking in registered::<dyn Ranking>() {
            let scores = ranking.scores(&rows, &context(1)).unwrap();
            records.add(format!("ranking {}, {shape}", ranking.name()), ranking.versions(), scores);
        }
        for model in registered::<dyn Model>().filter(|model| model.predicts()) {
            let scores = fit(&*model, &rows, &context(1)).scores((&rows.x * 0.9).view()).unwrap();
            let case = format!("model {}, {shape}", model.name());
            records.add(case, model.versions(), scores.values());
        }
        let unpenalised = method::<dyn Model>(json!({ "kind": "logit", "penalty": "none" }));
        let scores = fit(&*unpenalised, &rows, &context(1)).scores((&rows.x * 0.9).view()).unwrap();
        let case = format!("model logit without a penalty, {shape}");
        records.add(case, unpenalised.versions(), scores.values());
        for model in tuned_models() {
            let scores = candidate_scores(
                &model,
                &rows,
                &Vec::from_iter(0..rows.x.ncols()),
                (&rows.x * 0.9).view(),
                &context(1),
            );
            let values = Vec::from_iter(scores.iter().map(Scores::values));
            records.add(format!("tuned {}, {shape}", model.name()), model.versions(), values);
        }
    }
}

/// The stages that every pipeline has.
fn record_shared_stages_alone(records: &mut Records) {
    let versions = Pipeline::of(method(json!("logit"))).versions();
    let only = |stage: &str| Versions::from([(stage.to_owned(), versions[stage])]);
    let data = mixed();
    for (design, evaluation) in [
        ("holdout", Evaluation::default()),
        ("unstratified", Evaluation { stratify: false, ..Evaluation::default() }),
        ("folds", Evaluation { folds: Some(3), ..Evaluation::default() }),
    ] {
        let splits = evaluation.design(data.shape()).splits(&data.y, None, Seed::new(1)).unwrap();
        let tested = Vec::from_iter(splits.iter().map(|split| split.test));
        records.add(format!("split, {design}"), &only("split"), tested);
    }
    let grouped = data.clone().with_groups((0..500).map(|row| row * row % 97).collect()).unwrap();
    for design in [
        Design::Holdout { share: 0.25, stratify: true },
        Design::Folds { count: 3, stratify: true },
    ] {
        let splits = design.splits(&grouped.y, grouped.groups.as_deref(), Seed::new(1)).unwrap();
        let versions = [("groups".to_owned(), sim_core::split::GROUPS_VERSION)].into();
        records.add(
            format!("split, {} by group", design.count()),
            &versions,
            Vec::from_iter(splits.iter()),
        );
    }
    for (kind, data) in [("numbers", &numbers(50, 5)), ("mixed", &data)] {
        let prepared = Preparation::fit(data.whole(), true).unwrap().1;
        let mut versions = only("prepare");
        versions.extend(Source::Table(data.clone().into()).versions());
        records.add(format!("prepare, {kind}"), &versions, prepared.x.as_slice());
    }
    let scores = data.x.column(3).mapv(|value| (value / 6.0 + 0.4).clamp(0.0, 1.0)).to_vec();
    let (scores, ranking) = (Scores::probabilities(scores), [5, 0, 1, 7, 2, 3, 4, 6, 8]);
    let selected =
        Selected { features: &data.features, kept: &ranking[..3], ranking: Some(&ranking) };
    let evidence = Evidence::of_scores(&data.y, &scores).with_selected(selected);
    let usual = MetricSet::usual().score(&evidence, &context(1)).unwrap();
    let mut of_usual = only("metrics");
    of_usual.extend(versions.clone().into_iter().filter(|(stage, _)| stage.starts_with("metric ")));
    records.add("metrics".to_owned(), &of_usual, usual.values());
    for metric in registered::<dyn Metric>() {
        let value = metric.value(&evidence, &context(1)).unwrap().unwrap();
        records.add(format!("metric {}", metric.name()), metric.versions(), value);
    }

    for calibration in registered::<dyn sim_core::calibrate::Calibration>() {
        let calibrator = calibration.fit(&data.y, &scores, Output::Logistic, &context(1)).unwrap();
        records.add(
            format!("calibration {}", calibration.name()),
            calibration.versions(),
            calibrator.apply(&scores).values(),
        );
    }
    for threshold in registered::<dyn Threshold>() {
        let given = Thresholding {
            y: &data.y,
            out_of_fold: Some((&data.y, &scores)),
            context: &context(1),
        };
        records.add(
            format!("threshold {}", threshold.name()),
            threshold.versions(),
            threshold.choose(&given).unwrap(),
        );
    }

    let sizes = SubsampleSizes { n: Some(40), features: Some(3), ir: None };
    let part = sizes.of(data.shape()).unwrap().unwrap().draw(&data, Seed::new(1));
    let versions = [("subsample".to_owned(), sim_core::generate::Subsample::VERSION)].into();
    records.add("subsample".to_owned(), &versions, (part.x.as_slice(), &part.y));
}

/// Enough of a pipeline to tell it from the others of `every_stage`.
fn short_name(pipeline: &Pipeline) -> String {
    let methods = json!(pipeline);
    let selector = &methods["selector"];
    let kinds = methods.as_object().unwrap().values().map(|method| &method["kind"]);
    let parts = kinds.chain([&selector["ranking"]["kind"], &selector["size"]]);
    let parts = parts.filter(|part| !part.is_null()).map(|part| part.to_string().replace('"', ""));
    Vec::from_iter(parts).join(" ")
}

fn record_pipelines(records: &mut Records) {
    // Selection paths would take long on wide data, and add no solver.
    let mut without_paths = every_stage();
    without_paths.retain(|pipeline| ["none", "top"].contains(&pipeline.selector.name()));
    let evaluation = Evaluation { inner_folds: 2, ..Evaluation::default() };
    let tuned = |model| Pipeline {
        resampler: method(json!({ "kind": "smote", "tune": { "k": [2, 6] } })),
        ..Pipeline::of(model)
    };
    for (name, data, pipelines) in [
        ("tuned", numbers(200, 6), tuned_models().map(tuned).to_vec()),
        ("numbers", numbers(200, 6), every_stage()),
        ("mixed", mixed(), every_stage()),
        ("wide", wide(), without_paths),
    ] {
        let source = Source::Table(data.into());
        let replicate = Replicate { source: &source, evaluation: &evaluation, seed: Seed::new(1) };
        for (pipeline, outcome) in pipelines.iter().zip(replicate.outcomes(&pipelines)) {
            let split = outcome.splits.unwrap().remove(0);
            let curve = Vec::from_iter(split.selection.curve.iter().map(|point| point.f1));
            let selected = split.selected().map(Vec::from_iter);
            let case = format!("pipeline {}, {name}", short_name(pipeline));
            let values = (split.scores().unwrap().values(), selected, curve);
            let mut versions = pipeline.versions();
            versions.extend(source.versions());
            records.add(case, &versions, values);
        }
    }
}

#[test]
fn values_change_only_with_a_version() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/golden.json");
    let known: BTreeMap<String, Record> =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let mut records = Records::default();
    record_methods_alone(&mut records);
    record_shared_stages_alone(&mut records);
    record_pipelines(&mut records);
    let found = records.0;

    let is_unversioned = |case: &&String| {
        let (old, new) = (known.get(*case), &found[*case]);
        old.is_some_and(|old| old.versions == new.versions && old.hash != new.hash)
    };
    let changed = Vec::from_iter(found.keys().filter(is_unversioned));
    assert!(changed.is_empty(), "raise the VERSION of the stage that changed {changed:#?}");
    if std::env::var_os("SKEWLAB_RECORD").is_some() {
        let lines =
            found.iter().map(|(case, record)| format!("{}: {}", json!(case), json!(record)));
        std::fs::write(path, format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n"))).unwrap();
    } else {
        let cases = known.keys().chain(found.keys());
        let new = Vec::from_iter(cases.filter(|case| known.get(*case) != found.get(*case)));
        assert!(new.is_empty(), "run this test once with SKEWLAB_RECORD=1, to record {new:#?}");
    }
}

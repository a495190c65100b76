//! A method's values may change only with its version, since stored rows are found by version.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use sim_core::generate::Generator;
use sim_core::{Dataset, Evaluation, Feature, Method, Replicate, Seed, Source};

use crate::support::{context, every_stage, method, registered, simulated};

fn hash(values: impl std::fmt::Debug) -> String {
    blake3::hash(format!("{values:?}").as_bytes()).to_hex()[..16].to_owned()
}

/// Enough rows for every path through the kernels, with ties, missing values and categories.
fn table() -> Dataset {
    let mut data = simulated(500, 9, 4, 1);
    data.x.column_mut(0).mapv_inplace(|value| value.abs().floor().min(2.0));
    data.x.column_mut(1).iter_mut().step_by(9).for_each(|value| *value = f64::NAN);
    data.x.column_mut(2).mapv_inplace(f64::round);
    let mut features = data.features.to_vec();
    features[0] =
        Feature { levels: Some(["a", "b", "c"].map(String::from).to_vec()), ..features[0].clone() };
    Dataset { features: features.into(), ..data }
}

/// A hash of the values of each generator and pipeline, under its versions.
fn values() -> BTreeMap<String, String> {
    let mut values = BTreeMap::<String, String>::new();
    let mut record = |table: &str, versions: &BTreeMap<String, u32>, hash: String| {
        let named = versions.iter().filter(|(stage, _)| !stage.ends_with(" none"));
        let key = Vec::from_iter(named.map(|(stage, version)| format!("{stage} {version}")));
        values.entry(table.to_owned() + &key.join(", ")).or_default().push_str(&hash);
    };
    let cube: Method<dyn Generator> = method(json!({ "kind": "hypercube", "n": 50, "features": 7,
        "informative": 3, "redundant": 1, "clusters": 2, "flip": 0.2, "noise_correlation": 0.3 }));
    for generator in registered().chain([cube.clone()]) {
        let Dataset { x, y, features } = generator.generate(&context(1)).unwrap();
        record("", generator.versions(), hash((x.as_slice(), y, features)));
    }
    // Wide data has solvers of its own. Selection paths would take long there, and add none.
    let mut without_paths = every_stage();
    without_paths.retain(|pipeline| ["none", "top"].contains(&pipeline.selector.name()));
    let evaluation = Evaluation { inner_folds: 2, ..Evaluation::default() };
    for (name, data, pipelines) in
        [("", table(), every_stage()), ("wide: ", simulated(140, 150, 20, 1), without_paths)]
    {
        let source = Source::Table(data.into());
        let replicate = Replicate { source: &source, evaluation: &evaluation, seed: Seed::new(1) };
        for (pipeline, outcome) in pipelines.iter().zip(replicate.outcomes(&pipelines)) {
            let split = outcome.splits.unwrap().remove(0);
            let curve = Vec::from_iter(split.curve.iter().map(|point| point.f1));
            let metrics = (split.metrics.values(), split.selection.values());
            let mut versions = pipeline.versions();
            versions.extend(cube.versions().clone());
            record(
                name,
                &versions,
                hash((split.scores.unwrap().values(), metrics, split.ranking, curve)),
            );
        }
    }
    values
}

#[test]
fn values_change_only_with_a_version() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/golden.json");
    let known: BTreeMap<String, String> =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let found = values();
    for (key, hash) in &found {
        let is_same = known.get(key).is_none_or(|known| known == hash);
        assert!(
            is_same,
            "the values of [{key}] changed: raise the VERSION of the stage that did it"
        );
    }
    if std::env::var_os("SKEWLAB_RECORD").is_some() {
        std::fs::write(path, serde_json::to_string_pretty(&found).unwrap() + "\n").unwrap();
    } else {
        let advice = "methods or versions are new: run this test once with SKEWLAB_RECORD=1";
        assert!(known.keys().eq(found.keys()), "{advice}");
    }
}

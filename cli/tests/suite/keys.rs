//! Literal keys, seeds and digests of freshly parsed studies.
//!
//! Stored rows are found by these keys. One may move only with the version of a stage whose values
//! change, and CHANGELOG.md then says which rows are recomputed. A seed never moves.

use sim_core::Seed;
use study::Study;

use crate::lab::{Lab, table};

const GENERATED: &str = "kind = 'hypercube'\nn = 80\nfeatures = 5\ninformative = 2\nir = 3";
const FILE: &str = "kind = 'file'\npath = 'table.csv'\ntarget = 'y'";
const LOGIT: &str = "resampler = 'smote'\nmodel = 'logit'";

fn lab(data: &str, methods: &str) -> Lab {
    let lab =
        Lab::with(&format!("seed = 7\nreplicates = 2\n[[data]]\n{data}\n[[methods]]\n{methods}"));
    lab.write("table.csv", table(0).lines().enumerate().map(with_serial).collect::<String>());
    lab.write("mine.py", "def resample(x, y, k):\n    return x, y\n");
    lab
}

/// Adds a column of fractions, so that no row is a copy of another.
fn with_serial((row, line): (usize, &str)) -> String {
    match row {
        0 => format!("c,{line}\n"),
        _ => format!("{}.25,{line}\n", row * 37 % 61),
    }
}

/// Parses the study, with a stand-in for the interpreter that names its packages.
fn parsed(lab: &Lab) -> Study {
    let loader: study::Loader = |_, _, _, _| Ok("numpy 2.0".into());
    study::file::read(&lab.path("study.toml"), None, loader).unwrap().study
}

fn short(seed: Seed) -> String {
    blake3::hash(format!("{seed:?}").as_bytes()).to_hex()[..16].to_owned()
}

#[test]
fn scenarios_keep_their_ids_seeds_and_digests() {
    let found = [
        GENERATED.to_owned(),
        "kind = 'outliers'\nn = 200".to_owned(),
        format!("{GENERATED}\n[evaluation]\nfolds = 3\naverage = 'folds'"),
        FILE.to_owned(),
        format!("{FILE}\nn = 40"),
        format!("{FILE}\n[evaluation]\nfolds = 3\naverage = 'folds'"),
        format!("{GENERATED}\n[evaluation]\nfolds = 3"),
        format!("{GENERATED}\n[evaluation]\ntest_n = 500\nmetrics = ['calibration_slope']"),
        format!("{FILE}\ncategorical = 'b'"),
    ]
    .map(|data| {
        let lab = lab(&data, LOGIT);
        let study = parsed(&lab);
        let (id, seed) = (study.snapshot().scenarios[0].id, study.replicate(0, 1).seed);
        format!("{id} {} {}", short(seed), lab.serial_digest("").trim())
    });
    let pinned = [
        "800c926abbf57ee1049cb237576c61dc 60f743682b2aba44 2e1b5a9b3db4bdbca2abad665c0aef8f",
        "89294933525fb22de7d11e807719432f 7ee240afb12b69a7 5e2c14ade9c815ea0de23989c53af9d4",
        "418c650c2170aea9c3430e2c38b8f693 60f743682b2aba44 c920943ee1c6ff2a115fd689edd83003",
        "78dee2e319b763f42765ae428bd2d018 358224f55d32c469 93b442a966e41e4d44e1431069e6d544",
        "a28093fe6b8c459de17a4365bd7d3754 0d78f3a7dcb580b0 0331e6ef7da804d9184e700cac908d9a",
        "0637bcd73a14317f500cf191c147a5fc 358224f55d32c469 8cb2fcca5993b4aa9d838d826bca325d",
        "cacc1ecd63c298cead43b5a974f90e72 60f743682b2aba44 b96394a0ae66a4c269276c63f77bb031",
        "468cef839167d10d6b084357b29ecb66 60f743682b2aba44 c8198ef8ff4ecfb146333aede1515e70",
        "a65c154ff1ca5b95637485091e538592 358224f55d32c469 e3c5b1c2a1996b66de77152cc762ab5c",
    ];
    assert_eq!(found[..], pinned);
}

#[test]
fn a_users_generator_is_seeded_by_its_function_and_arguments_alone() {
    let like = parsed(&lab(GENERATED, LOGIT));
    let seed = |call: &str, code: &str, n: usize| {
        let generator = serde_json::json!({
            "kind": "python", "call": call, "args": { "n": n }, "code": code, "packages": code,
        });
        let source = sim_core::Source::Generated(sim_core::Method::from_value(&generator).unwrap());
        let scenarios = vec![study::Scenario { source, ..like.scenarios()[0].clone() }];
        let (evaluation, pipelines) = (like.evaluation(0).clone(), like.pipelines().to_vec());
        let study = Study::new(7, 2, evaluation, scenarios, pipelines, String::new()).unwrap();
        short(study.replicate(0, 1).seed)
    };
    let pinned = "b8fa306984fe5f78";
    assert_eq!([seed("a.py:draw", "1", 80), seed("lib/b.py:draw", "2", 80)], [pinned; 2]);
    assert_ne!(seed("a.py:other", "1", 80), pinned);
    assert_ne!(seed("a.py:draw", "1", 81), pinned);
}

#[test]
fn pipelines_keep_their_ids() {
    let found = [
        "model = 'logit'",
        LOGIT,
        "model = 'svm-linear'",
        "model = 'tree'",
        "model = 'forest'",
        "model = 'boost'",
        "model = 'knn'",
        "resampler = 'deep-extsmote'\nmodel = 'logit'",
        "selector = 'rfe'\nmodel = 'logit'",
        "selector = 'pclfs-ext'\nmodel = 'logit'",
        "selector = { kind = 'top', ranking = 'anova' }",
        "model = { kind = 'knn', tune = { k = [3, 9] } }\ncriterion = 'pr_auc'",
        "model = 'logit'\ncalibration = 'platt'\nthreshold = 'tuned'",
        "resampler = { kind = 'python', call = 'mine.py:resample', args = { k = 3 } }\nmodel = 'logit'",
    ]
    .map(|methods| parsed(&lab(GENERATED, methods)).snapshot().pipelines[0].id.to_string());
    let pinned = [
        "5989020324baa026d1d8776f4dabc659",
        "3d433037223739ed9e4eb0fd8ed1a833",
        "0ffb7f00f8f29d21c096474fff8c572d",
        "5687b7a900ffd43b9af0c45a4ea0e840",
        "6af1491f82a6a2f15e0423d136b412ab",
        "6d80baeb0759d989a6b29f5e427b6733",
        "3c18576e1400436ebee7b9ab544211e4",
        "59a866d439076561e71f21b6604716f2",
        "27ff6fde2e34435686af30e3201e1ffd",
        "d6f80b9190e7f4724e841ee4fd4dfccd",
        "0ee85691d1934b261705413265aab5aa",
        "aa22c2490b20abcb5c70ade9aaad850c",
        "b5c2e190bfd7fe298cb756ca1dd90a25",
        "2d40322ac2870fdc1eb7af07bfd8cba5",
    ];
    assert_eq!(found[..], pinned);
}

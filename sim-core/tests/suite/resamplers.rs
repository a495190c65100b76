//! The rules that every registered resampler keeps, in every variant.

use std::collections::BTreeSet;

use ndarray::{Array2, s};
use proptest::prelude::*;
use proptest::test_runner::Config;
use serde_json::{Value, json};
use sim_core::data::{class_counts, rows_of_class};
use sim_core::method::Family;
use sim_core::prepare::Preparation;
use sim_core::random::normal;
use sim_core::resample::Resampler;
use sim_core::{Dataset, Feature, Method, Resampled, Sample, Seed, Training};

use crate::support::{context, method, numeric};

type Any = Method<dyn Resampler>;

/// The resamplers that have no `ratio` to reach.
const NOT_BALANCING: [&str; 2] = ["none", "chain"];

/// Every other resampler, with `parameters`: its defaults, then each other named choice.
fn every(parameters: Value) -> Vec<Any> {
    let mut methods = Vec::new();
    for entry in <dyn Resampler>::registry().iter().filter(|it| !NOT_BALANCING.contains(&it.name)) {
        let given = parameters.as_object().unwrap();
        methods.push(entry.build(given).unwrap());
        for parameter in &entry.description.parameters {
            let choices = parameter.schema["oneOf"].as_array().into_iter().flatten();
            for choice in choices.filter(|choice| choice["const"] != parameter.default) {
                let mut given = given.clone();
                given.insert(parameter.name.clone(), choice["const"].clone());
                methods.push(entry.build(&given).unwrap());
            }
        }
    }
    methods
}

/// Those that make new rows.
fn synthesisers() -> impl Iterator<Item = Any> {
    every(json!({})).into_iter().filter(|it| it.neighbours().is_some())
}

/// Overlapping classes, with the `minority` positive rows first.
fn rows(minority: usize, majority: usize, features: usize) -> Sample {
    let stream = &mut Seed::new(7).stream();
    let value = |(row, _)| normal(stream) + if row < minority { 1.0 } else { 0.0 };
    let x = Array2::from_shape_fn((minority + majority, features), value);
    numeric(x, (0..minority + majority).map(|row| row < minority).collect())
}

fn run(resampler: &Any, rows: &Sample) -> (Resampled, BTreeSet<String>) {
    let context = context(1);
    (resampler.resample(&Training::new(rows.clone()), &context).unwrap(), context.into_notes())
}

/// Asserts that every resampler balances `rows` with finite values.
#[track_caller]
fn assert_all_balance(rows: &Sample) {
    for resampler in every(json!({})) {
        let result = run(&resampler, rows).0.apply(rows);
        let [negatives, positives] = class_counts(&result.y);
        assert!(negatives == positives || resampler.name() == "smote-lof", "{resampler:?}");
        assert!(result.x.iter().all(|value| value.is_finite()), "{resampler:?}");
    }
}

#[test]
fn the_variants_are_covered() {
    assert_eq!(every(json!({})).len(), <dyn Resampler>::registry().len() - NOT_BALANCING.len() + 4);
}

#[test]
fn the_ratio_is_reached_exactly_whichever_class_is_rarer() {
    let positive = rows(30, 101, 3);
    let negative = numeric(positive.x.clone(), positive.y.iter().map(|y| !y).collect());
    for (ratio, over, under) in [(1.0, 101, 30), (0.7, 71, 43), (0.31, 31, 97)] {
        for resampler in every(json!({"ratio": ratio})) {
            let [one, other] = [&positive, &negative].map(|it| run(&resampler, it).0.apply(it));
            let [majority, minority] = class_counts(&one.y);
            assert_eq!(class_counts(&other.y)[1], majority);
            for minority in [minority, class_counts(&other.y)[0]] {
                match resampler.name() {
                    "random-under" => assert_eq!((minority, majority), (30, under)),
                    "smote-lof" => assert!((30..=over).contains(&minority) && majority == 101),
                    _ => assert_eq!((minority, majority), (over, 101), "{resampler:?}"),
                }
            }
        }
    }
}

#[test]
fn rows_that_meet_the_ratio_are_left_as_they_are() {
    for (ratio, rows) in [(1.0, rows(20, 20, 2)), (1.0, rows(1, 1, 2)), (0.25, rows(20, 60, 2))] {
        for resampler in every(json!({"ratio": ratio})) {
            let (result, notes) = run(&resampler, &rows);
            assert_eq!((result.apply(&rows).x, notes.len()), (rows.x.clone(), 0), "{resampler:?}");
        }
    }
}

#[test]
fn real_rows_stay_and_the_seed_alone_decides_the_rest() {
    let rows = rows(30, 100, 3);
    for resampler in every(json!({})) {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            resampler.resample(&Training::new(rows.clone()), &context(seed)).unwrap().apply(&rows).x
        });
        assert!(first == again && first != other, "{resampler:?}");
        let real = if resampler.name() == "random-under" { 30 } else { 130 };
        assert_eq!(first.slice(s![..real, ..]), rows.x.slice(s![..real, ..]));
    }
}

#[test]
fn undersampling_repeats_no_row() {
    let kept = run(&method(json!("random-under")), &rows(40, 50, 1)).0.kept;
    assert!(kept.is_sorted_by(|a, b| a < b));
}

#[test]
fn with_k_or_fewer_minority_rows_all_the_others_are_used_and_it_is_said() {
    for count in [2, 5] {
        assert_all_balance(&rows(count, 40, 2));
        for resampler in synthesisers() {
            let wanted = format!("{count} minority rows are too few for k = 5");
            let notes = run(&resampler, &rows(count, 40, 2)).1;
            assert!(notes.iter().any(|note| note.contains(&wanted)), "{resampler:?}: {notes:?}");
        }
    }
    assert!(run(&method(json!("smote")), &rows(6, 40, 2)).1.is_empty());
}

#[test]
fn one_minority_row_is_a_failure_that_names_the_count() {
    for resampler in synthesisers() {
        let failure = resampler.resample(&Training::new(rows(1, 40, 2)), &context(0)).unwrap_err();
        assert!(failure.0.contains("there is 1"), "{failure}");
    }
}

#[test]
fn a_minority_of_duplicates_gives_exact_copies() {
    let mut rows = rows(12, 40, 3);
    rows.x.slice_mut(s![..12, ..]).fill(0.1);
    for resampler in synthesisers() {
        assert_eq!(
            run(&resampler, &rows).0.synthetic,
            Array2::from_elem((28, 3), 0.1),
            "{resampler:?}"
        );
    }
    rows.x.fill(0.1);
    assert_all_balance(&rows);
}

#[test]
fn with_no_hard_rows_plain_smote_is_used_and_it_is_said() {
    let mut apart = rows(20, 60, 2);
    apart.x.slice_mut(s![..20, ..]).mapv_inplace(|value| value + 100.0);
    // Each minority row has only majority rows around it.
    let x = Array2::from_shape_fn((200, 1), |(row, _)| row as f64);
    let noise = numeric(x, (0..200).map(|row| row % 20 == 0).collect());
    for (name, rows) in [
        ("adasyn", &apart),
        ("borderline-smote", &apart),
        ("borderline-smote", &noise),
        ("svm-smote", &noise),
    ] {
        let (result, notes) = run(&method(json!(name)), rows);
        assert_eq!(result.synthetic, run(&method(json!("smote")), rows).0.synthetic);
        assert!(notes.iter().any(|note| note.contains("plain SMOTE")), "{name}: {notes:?}");
    }
}

#[test]
fn whole_numbers_are_not_truncated_and_constant_columns_stay_constant() {
    let mut rows = rows(30, 100, 3);
    rows.x.mapv_inplace(|value| (3.0 * value).round());
    rows.x.column_mut(2).fill(0.1);
    for resampler in synthesisers() {
        let new = run(&resampler, &rows).0.synthetic;
        assert!(new.column(0).iter().any(|value| value.fract() != 0.0), "{resampler:?}");
        assert!(new.column(2).iter().all(|&value| value == 0.1), "{resampler:?}");
    }
}

#[test]
fn one_feature_and_more_features_than_rows_work() {
    assert_all_balance(&rows(15, 40, 1));
    assert_all_balance(&rows(8, 30, 300));
}

#[test]
fn new_rows_follow_the_unit_of_the_data() {
    let plain = rows(30, 100, 3);
    // Powers of two near 1e-12 and 1e12, which scale without rounding.
    for unit in [1.0 / (1_u64 << 40) as f64, (1_u64 << 40) as f64] {
        let scaled = numeric(&plain.x * unit, plain.y.clone());
        assert_all_balance(&scaled);
        // Alpha is m over a distance, so that one variant depends on the unit by definition.
        for resampler in synthesisers().filter(|it| !it.identity().contains("inverse-distance")) {
            let [expected, found] = [&plain, &scaled].map(|it| run(&resampler, it).0.synthetic);
            assert_eq!(found, expected * unit, "{resampler:?}");
        }
    }
    let mut mixed = plain;
    mixed.x *= &ndarray::array![1e-12, 1.0, 1e12];
    assert_all_balance(&mixed);
}

#[test]
fn a_tiny_dirichlet_alpha_gives_one_neighbour_all_the_weight() {
    let mut rows = rows(30, 100, 1);
    rows.x *= 1e12;
    let new = run(&method(json!({"kind": "dirichlet-extsmote", "m": 1})), &rows).0.synthetic;
    for value in new {
        assert!(rows.x.iter().take(30).any(|real| (real - value).abs() < 1.0), "{value}");
    }
}

#[test]
fn categories_stay_categories_even_when_every_feature_is_one() {
    for (numeric, scale) in [(0, true), (0, false), (2, true)] {
        let Sample { mut x, y, .. } = rows(30, 100, 4);
        x.slice_mut(s![.., numeric..]).mapv_inplace(|value| (value + 1.0).round().clamp(0.0, 3.0));
        let features = (0..4).map(|column| Feature {
            levels: (column >= numeric).then(|| ["a", "b", "c", "d"].map(String::from).to_vec()),
            ..Feature::numeric(format!("x{column}"))
        });
        let data = Dataset::new(x, y, Vec::from_iter(features)).unwrap();
        let rows = Preparation::fit(data.whole(), scale).unwrap().1;
        assert_eq!(rows.categories.len(), 4 - numeric);
        assert_all_balance(&rows);
        for resampler in synthesisers() {
            for new in run(&resampler, &rows).0.synthetic.rows() {
                for columns in rows.categories.iter() {
                    let level = new.slice(s![columns.clone()]);
                    let is_level = |&row: &usize| rows.x.slice(s![row, columns.clone()]) == level;
                    assert!(rows_of_class(&rows.y, true).iter().any(is_level), "{resampler:?}");
                }
            }
        }
    }
}

#[test]
fn a_ratio_outside_its_range_is_refused() {
    for entry in <dyn Resampler>::registry().iter().filter(|it| !NOT_BALANCING.contains(&it.name)) {
        for ratio in [0.0, 1.5] {
            let fault = entry.build(json!({"ratio": ratio}).as_object().unwrap()).unwrap_err();
            assert!(fault.message.contains("above 0 and at most 1"), "{fault}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, ..crate::properties::property_config() })]

    #[test]
    fn small_tables_full_of_ties_are_balanced(
        (minority, extra, features) in (2..12_usize, 1..20_usize, 1..14_usize),
        grain in prop::sample::select(vec![0.25, 0.5, 1.0, 1e3]),
    ) {
        let mut rows = rows(minority, minority + extra, features);
        rows.x.mapv_inplace(|value| (value * grain).round());
        assert_all_balance(&rows);
    }
}

//! The rules that every registered model, ranking, reducer and generator keeps.

use ndarray::{Array2, s};
use serde_json::json;
use sim_core::generate::Generator;
use sim_core::method::Family;
use sim_core::metrics::{Confusion, Metric};
use sim_core::model::{Fit, Fitted, Model};
use sim_core::random::normal;
use sim_core::rank::{self, Ranking};
use sim_core::reduce::{Reduced, Reducer};
use sim_core::resample::Resampler;
use sim_core::select::Selector;
use sim_core::{Method, Sample, Scores, Seed, Training};

use crate::support::{assert_close, context, fit, method, numeric, registered};

const CONSTANT: usize = 0;
const SIGNAL: [usize; 2] = [2, 3];

/// Six columns, of which two are shifted by `gap` in the positive quarter of the rows.
fn shifted(rows: usize, gap: f64, seed: u64) -> Sample {
    let stream = &mut Seed::new(seed).stream();
    let y = Vec::from_iter((0..rows).map(|row| row % 4 == 0));
    let x = Array2::from_shape_fn((rows, 6), |(row, column)| match column {
        CONSTANT => 0.0,
        _ => normal(stream) + if y[row] && SIGNAL.contains(&column) { gap } else { 0.0 },
    });
    numeric(x, y)
}

fn models() -> impl Iterator<Item = Method<dyn Model>> {
    registered::<dyn Model>().filter(|model| model.predicts())
}

fn fit_on(
    model: &dyn Model,
    rows: &Sample,
    features: &[usize],
    previous: Option<&dyn Fitted>,
) -> Box<dyn Fitted> {
    let training = &Training::new(rows.clone());
    model.fit(&Fit { training, features, previous, context: &context(1) }).unwrap()
}

fn scores(fitted: &dyn Fitted, rows: &Sample) -> Scores {
    fitted.scores(rows.x.view()).unwrap()
}

#[test]
fn every_model_learns_a_clear_signal_and_points_to_it() {
    let (train, test) = (shifted(200, 4.0, 1), shifted(200, 4.0, 2));
    for model in models() {
        let fitted = fit(&*model, &train, &context(1));
        assert!(
            Confusion::new(&test.y, scores(&*fitted, &test).predictions()).f1() > 0.85,
            "{model:?}"
        );
        assert_eq!(fitted.importance().unwrap().is_some(), model.has_importance());
        if let Some(importance) = fitted.importance().unwrap() {
            let top = importance.iter().copied().fold(0.0, f64::max);
            assert!(SIGNAL.iter().any(|&it| importance[it] == top), "{model:?} {importance:?}");
            assert_eq!(importance[CONSTANT], 0.0, "{model:?}");
        }
    }
}

#[test]
fn every_model_reads_only_its_features_and_scores_each_row_alone() {
    let rows = shifted(120, 1.0, 1);
    let mut scrambled = rows.clone();
    scrambled.x.slice_mut(s![.., 3..5]).mapv_inplace(|value| 7.0 - value * value);
    for model in models() {
        let all = scores(&*fit_on(&*model, &rows, &[1, 2, 5], None), &rows);
        let fitted = fit_on(&*model, &scrambled, &[1, 2, 5], None);
        assert_eq!(scores(&*fitted, &scrambled), all, "{model:?}");
        assert_eq!(scores(&*fitted, &rows.take(&[77])).values(), [all.values()[77]], "{model:?}");
    }
}

#[test]
fn every_model_reaches_the_same_fit_along_a_path_as_from_nothing() {
    let rows = shifted(160, 1.5, 1);
    for model in models() {
        let (mut features, mut previous) = (vec![0, 1, 2, 3, 4, 5], None);
        for dropped in [CONSTANT, 5, 3, 1, 4] {
            previous = Some(fit_on(&*model, &rows, &features, previous.as_deref()));
            features.retain(|&feature| feature != dropped);
            let (warm, cold) = (
                fit_on(&*model, &rows, &features, previous.as_deref()),
                fit_on(&*model, &rows, &features, None),
            );
            assert_close(scores(&*warm, &rows).values(), scores(&*cold, &rows).values(), 1e-3);
            assert_close(
                &warm.importance().unwrap().unwrap_or_default(),
                &cold.importance().unwrap().unwrap_or_default(),
                1e-3,
            );
        }
    }
}

#[test]
fn every_model_gives_finite_scores_on_awkward_rows() {
    let rows = shifted(60, 2.0, 1);
    let scaled = |unit: f64| numeric(&rows.x * unit, rows.y.clone());
    let duplicates = rows.take(&[0, 1, 2, 3].repeat(15));
    let one_positive = rows.take(&[0, 1, 2, 3, 5, 6, 7]);
    for rows in [scaled(1e-12), scaled(1e12), scaled(0.0), duplicates, one_positive] {
        for model in models() {
            for features in [&[0, 1, 2, 3, 4, 5][..], &[CONSTANT], &[2]] {
                let scores = scores(&*fit_on(&*model, &rows, features, None), &rows);
                let is_valid = |score: &f64| match scores.are_probabilities() {
                    true => (0.0..=1.0).contains(score),
                    false => score.is_finite(),
                };
                assert!(scores.values().iter().all(is_valid), "{model:?} {scores:?}");
            }
        }
    }
}

#[test]
fn balanced_class_weights_raise_the_scores_of_every_model_but_knn() {
    let (train, test) = (shifted(400, 0.5, 1), shifted(400, 0.5, 2));
    for model in models().filter(|model| model.name() != "knn") {
        let total = |class_weight| {
            let mut settings = json!({ "kind": model.name(), "class_weight": class_weight });
            if model.name() == "tree" {
                // Pure leaves would leave the weights nothing to change.
                settings["max_depth"] = 3.into();
            }
            let fitted = fit(&*method::<dyn Model>(settings), &train, &context(1));
            scores(&*fitted, &test).values().iter().sum::<f64>()
        };
        assert!(total("balanced") > total("none"), "{model:?}");
    }
}

#[test]
fn every_ranking_puts_a_constant_last_and_all_but_random_find_the_signal() {
    let training = Training::new(shifted(300, 3.0, 1));
    for ranking in registered::<dyn Ranking>() {
        let scores = ranking.scores(&training, &context(1)).unwrap();
        assert_eq!(ranking.scores(&training, &context(1)).unwrap(), scores);
        let order =
            rank::order(&training, &[0, 1, 2, 3, 4, 5], &scores, Seed::new(1)).unwrap().order;
        assert_eq!(order[5], CONSTANT, "{ranking:?}");
        let found = order[..3].iter().any(|feature| SIGNAL.contains(feature));
        assert!(found || ranking.name() == "random", "{ranking:?} {order:?}");
    }
}

#[test]
fn every_reducer_encodes_each_row_alone_into_finite_numbers() {
    let rows = shifted(60, 2.0, 1);
    for reducer in registered::<dyn Reducer>() {
        let reduced = reducer.fit(&rows, &context(1)).unwrap();
        assert_eq!(reduced.is_none(), reducer.name() == "none");
        if let Some(Reduced { projection, latent }) = reduced {
            let all = projection.encode(rows.x.view());
            assert_eq!(all, latent);
            assert!(all.is_standard_layout() && all.iter().all(|value| value.is_finite()));
            assert_eq!(projection.encode(rows.x.slice(s![9..10, ..])).row(0), all.row(9));
        }
    }
}

#[test]
fn every_generator_draws_its_stated_shape_from_its_seed() {
    for generator in registered::<dyn Generator>() {
        let draw = |seed| generator.generate(&context(seed)).unwrap();
        let (found, stated) = (draw(1).shape(), generator.shape());
        // Where class counts are random, the stated one is their mean.
        let slack = if json!(generator).get("prevalence").is_some() { 20 } else { 0 };
        assert!(found.positives.abs_diff(stated.positives) <= slack, "{generator:?}");
        assert_eq!(sim_core::Shape { ir: stated.ir, positives: stated.positives, ..found }, stated);
        assert!(draw(1).x == draw(1).x && draw(1).x != draw(2).x);
    }
}

#[test]
fn a_further_sample_has_the_population_of_the_training_rows() {
    const ROWS: usize = 8000;
    // Each feature's mean square in the positive class, which shows centres and covariances.
    let moments = |data: &sim_core::Dataset| {
        let rows = data.take(&sim_core::data::rows_of_class(&data.y, true)).x;
        rows.mapv(|value| value * value).mean_axis(ndarray::Axis(0)).unwrap()
    };
    for generator in registered::<dyn Generator>() {
        let mut table = json!(generator);
        table["n"] = ROWS.into();
        let generator = method::<dyn Generator>(table);
        let train = generator.generate(&context(1)).unwrap();
        let further =
            generator.population(&context(1)).unwrap().sample(0..ROWS, &context(2)).unwrap();
        assert!(further.features == train.features && further.x != train.x, "{generator:?}");
        let ratios = moments(&further) / moments(&train);
        assert!(ratios.iter().all(|ratio| (0.75..1.33).contains(ratio)), "{generator:?} {ratios}");
    }
}

#[test]
fn components_cannot_be_given_twice() {
    let twice =
        json!({ "kind": "pclfs", "components": 4, "ranking": { "kind": "pcl", "components": 3 } });
    assert_eq!(
        Method::<dyn Selector>::from_value(&twice).unwrap_err().key.as_deref(),
        Some("components")
    );
}

fn check_descriptions<F: Family + ?Sized>() {
    for entry in F::registry() {
        let docs = entry.description.parameters.iter().map(|parameter| &parameter.doc);
        assert!(
            docs.chain([&entry.description.doc]).all(|doc| doc.ends_with('.')),
            "{}",
            entry.name
        );
        let unknown =
            Method::<F>::from_value(&json!({ "kind": entry.name, "zzz": 1 })).unwrap_err();
        assert_eq!(unknown.key.as_deref(), Some("zzz"));
    }
    for method in registered::<F>() {
        assert_eq!(Method::from_value(&json!(method)), Ok(method));
    }
}

#[test]
fn every_method_is_documented_refuses_unknown_keys_and_reads_back_as_itself() {
    check_descriptions::<dyn Generator>();
    check_descriptions::<dyn Reducer>();
    check_descriptions::<dyn Resampler>();
    check_descriptions::<dyn Ranking>();
    check_descriptions::<dyn Selector>();
    check_descriptions::<dyn Model>();
    check_descriptions::<dyn sim_core::calibrate::Calibration>();
    check_descriptions::<dyn sim_core::threshold::Threshold>();
    check_descriptions::<dyn Metric>();
}

#[test]
fn spelling_does_not_change_a_method() {
    let plain = method::<dyn Selector>(json!({ "kind": "pclfs", "components": 3 }));
    let nested = json!({ "Ranking": { "components": 3.0, "kind": "PCL" }, "kind": "PCLFS" });
    assert_eq!(method(nested), plain);
    assert!(plain.versions().contains_key("ranking pcl"));
}

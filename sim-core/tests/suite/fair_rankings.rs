//! A feature ranks by what it says, and not by how many columns it has or how rare its values are.

use ndarray::Array2;
use rand::RngExt;
use serde_json::json;
use sim_core::prepare::Preparation;
use sim_core::random::{Stream, normal};
use sim_core::rank::Ranking;
use sim_core::{Dataset, Evaluation, Feature, Pipeline, Replicate, Seed, Source, Training};

use crate::support::{assert_close, context, method};

const ROWS: usize = 240;

/// How a variable is recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Number,
    /// A fifth of the values are missing at random.
    WithGaps,
    /// Set in one row of 15.
    RareFlag,
    /// Cut into this many levels, whose codes are in no order.
    Levels(usize),
}

impl Kind {
    fn record(self, value: f64, stream: &mut Stream) -> f64 {
        let quantile = 0.5 * libm::erfc(-value / 2.0_f64.sqrt());
        match self {
            Self::WithGaps if stream.random_bool(0.2) => f64::NAN,
            Self::Number | Self::WithGaps => value,
            Self::RareFlag => f64::from(value > 1.5),
            Self::Levels(count) => ((quantile * count as f64) as usize * 7 % count) as f64,
        }
    }

    fn feature(self) -> Feature {
        let levels = match self {
            Self::Number | Self::WithGaps => None,
            Self::RareFlag => Some(0..2),
            Self::Levels(count) => Some(0..count),
        };
        let levels = levels.map(|levels| levels.map(|level| level.to_string()).collect());
        Feature { levels, ..Feature::numeric("x") }
    }
}

/// Features of these kinds. The last `informative` follow two factors in turn, and so does the label.
fn table(kinds: &[Kind], informative: usize, seed: u64) -> Dataset {
    let stream = &mut Seed::new(seed).stream();
    let (mut x, mut y) = (Array2::zeros((ROWS, kinds.len())), Vec::new());
    for mut row in x.rows_mut() {
        let factors = [normal(stream), normal(stream)];
        y.push(factors[0] + factors[1] + 0.5 * normal(stream) > 1.4);
        for (feature, kind) in kinds.iter().enumerate() {
            let value = match feature + informative >= kinds.len() {
                true => 0.8 * factors[feature % 2] + 0.6 * normal(stream),
                false => normal(stream),
            };
            row[feature] = kind.record(value, stream);
        }
    }
    Dataset::new(x, y, Vec::from_iter(kinds.iter().map(|kind| kind.feature()))).unwrap()
}

/// Each ranking alone, then after SMOTE.
fn pipelines(rankings: &[&str]) -> Vec<Pipeline> {
    let pipeline = |resampler, ranking| Pipeline {
        resampler: method(json!(resampler)),
        selector: method(json!({ "kind": "top", "size": 1, "ranking": ranking })),
        ..Pipeline::of(method(json!("none")))
    };
    rankings.iter().flat_map(|it| ["none", "smote"].map(|by| pipeline(by, it))).collect()
}

/// The features from best to worst, by each pipeline.
fn orders(data: Dataset, pipelines: &[Pipeline], seed: u64) -> Vec<Vec<usize>> {
    let (source, evaluation) = (&Source::Table(data.into()), &Evaluation::default());
    let outcomes = Replicate { source, evaluation, seed: Seed::new(seed) }.outcomes(pipelines);
    let selections = outcomes.into_iter().map(|it| it.splits.unwrap().remove(0).selection);
    selections.map(|selection| selection.ranking.unwrap().to_vec()).collect()
}

fn scores(ranking: &str, data: &Dataset) -> Vec<f64> {
    let training = Training::new(Preparation::fit(data.whole(), true).unwrap().1);
    method::<dyn Ranking>(json!(ranking)).scores(&training, &context(0)).unwrap()
}

#[test]
fn noise_of_any_kind_comes_first_about_as_often_as_a_noise_number() {
    const TABLES: u64 = 300;
    const NOISE: usize = 6;
    let pipelines = pipelines(&["pcl", "anova", "logit"]);
    let [two, three, twenty] = [2, 3, 20].map(Kind::Levels);
    for kind in [two, three, twenty, Kind::RareFlag, Kind::WithGaps] {
        for informative in [0, 6] {
            let kinds = [vec![kind], vec![Kind::Number; NOISE - 1 + informative]].concat();
            let mut firsts = vec![0; pipelines.len()];
            for seed in 0..TABLES {
                let orders = orders(table(&kinds, informative, seed), &pipelines, seed);
                for (firsts, order) in firsts.iter_mut().zip(orders) {
                    *firsts += usize::from(order.into_iter().find(|&it| it < NOISE) == Some(0));
                }
            }
            let times_fair =
                Vec::from_iter(firsts.iter().map(|it| (it * NOISE) as f64 / TABLES as f64));
            // The penalty of `logit` holds rare levels back, so it is only asked not to favour them.
            let is_fair =
                times_fair.iter().all(|&it| it < 2.0) && times_fair[..4].iter().all(|&it| it > 0.5);
            assert!(is_fair, "{kind:?}, {informative}: {times_fair:?}");
        }
    }
}

#[test]
fn an_informative_feature_of_any_kind_comes_before_the_noise() {
    const TABLES: u64 = 20;
    let pipelines = pipelines(&["pcl", "anova", "correlation"]);
    for kind in [Kind::Levels(2), Kind::Levels(3), Kind::Levels(20), Kind::WithGaps] {
        let kinds = [vec![Kind::Levels(20); 3], vec![Kind::Number; 12], vec![kind]].concat();
        let mut ahead = vec![0; pipelines.len()];
        for seed in 0..TABLES {
            for (ahead, order) in
                ahead.iter_mut().zip(orders(table(&kinds, 6, seed), &pipelines, seed))
            {
                *ahead += u64::from(order[..7].contains(&15));
            }
        }
        assert!(ahead.iter().all(|&count| count >= 16), "{kind:?}: {ahead:?}");
    }
}

#[test]
fn pcl_finds_the_related_markers_among_thousands() {
    let data = table(&[Kind::Levels(3); 7500], 300, 1);
    let order = orders(data, &pipelines(&["pcl"])[..1], 1).remove(0);
    let found = order[..300].iter().filter(|&&marker| marker >= 7200).count();
    assert!(found >= 285, "{found}");
}

#[test]
fn the_codes_of_levels_change_no_score() {
    let data = table(
        &[
            Kind::Levels(20),
            Kind::Number,
            Kind::Levels(2),
            Kind::Levels(20),
            Kind::Number,
            Kind::Number,
        ],
        5,
        2,
    );
    let mut recoded = data.clone();
    for (feature, last) in [(0, 19.0), (2, 1.0), (3, 19.0)] {
        recoded.x.column_mut(feature).mapv_inplace(|level| last - level);
    }
    for ranking in ["pcl", "anova", "correlation", "logit"] {
        assert_close(&scores(ranking, &recoded), &scores(ranking, &data), 1e-5);
    }
}

#[test]
fn a_flag_scores_as_its_z_score_would() {
    let flagged = table(&[Kind::Number, Kind::RareFlag, Kind::Number, Kind::Levels(2)], 4, 3);
    let numeric = Dataset::numeric(flagged.x.clone(), flagged.y.clone()).unwrap();
    // The penalty of `logit` weighs more on a column that is narrower.
    for (ranking, tolerance) in [("pcl", 1e-8), ("anova", 1e-8), ("logit", 0.2)] {
        assert_close(&scores(ranking, &flagged), &scores(ranking, &numeric), tolerance);
    }
}

#[test]
fn one_gap_hardly_changes_the_score_of_a_number() {
    let whole = table(&[Kind::Number; 6], 5, 4);
    let mut with_gap = whole.clone();
    with_gap.x[[0, 5]] = f64::NAN;
    for ranking in ["pcl", "correlation", "logit"] {
        assert_close(&scores(ranking, &with_gap), &scores(ranking, &whole), 0.1);
    }
}

#[test]
fn features_that_never_vary_or_never_repeat_have_scores() {
    let mut data = table(
        &[
            Kind::Levels(3),
            Kind::WithGaps,
            Kind::WithGaps,
            Kind::Levels(ROWS),
            Kind::Number,
            Kind::Number,
        ],
        2,
        5,
    );
    data.x.column_mut(0).fill(1.0);
    data.x.column_mut(1).fill(f64::NAN);
    data.x.column_mut(2).mapv_inplace(|value| value * 0.0 + 0.1);
    data.x.column_mut(3).iter_mut().zip(0..).for_each(|(level, row)| *level = f64::from(row));
    for ranking in ["pcl", "anova", "correlation", "logit", "svm-linear"] {
        let scores = scores(ranking, &data);
        assert!(scores.iter().all(|score| score.is_finite()), "{ranking}: {scores:?}");
        assert_close(&scores[..2], &[0.0; 2], 1e-9);
        assert!(ranking == "pcl" || scores[3] < scores[5], "{ranking}: {scores:?}");
    }
}

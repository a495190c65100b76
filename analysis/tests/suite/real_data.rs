//! Tests on one data set: of metrics that its folds pool, and with test rows that never change.

use sim_core::Seed;
use sim_core::metrics::{Confusion, Evidence, MetricSet};
use sim_core::random::{Stream, normal, permutation};
use skewlab_analysis::compare::Comparison;
use skewlab_analysis::results::Column;
use skewlab_analysis::summary::summary;
use skewlab_analysis::table::Value;
use skewlab_analysis::{Metric, Results};
use study::row::Split;
use study::{Row, Slot};

use crate::support::{Design, PRECISION, covered, numbers, read, report_by, row};

const ROWS: usize = 200;
const POSITIVES: usize = 16;
const FOLDS: usize = 10;
const REPLICATES: usize = 5;

/// The counts in each fold of a classifier that cuts `x` midway between its training classes' means.
/// The first rows are the positive ones.
fn cross_validate(x: &[f64], fold_of: &[usize]) -> Vec<Confusion> {
    let of_fold = |fold| {
        let (test, train): (Vec<usize>, Vec<usize>) =
            (0..ROWS).partition(|&row| fold_of[row] == fold);
        let mean = |class| {
            let own = || train.iter().filter(move |&&row| (row < POSITIVES) == class);
            own().map(|&row| x[row]).sum::<f64>() / own().count() as f64
        };
        let cut = (mean(true) + mean(false)) / 2.0;
        let y: Vec<bool> = test.iter().map(|&row| row < POSITIVES).collect();
        Confusion::new(&y, test.iter().map(|&row| x[row] > cut))
    };
    (0..FOLDS).map(of_fold).collect()
}

/// A row as a run with `average = "pooled"` stores it.
fn pooled_row(slot: Slot, folds: &[Confusion]) -> Row {
    let context = sim_core::Context::new(Seed::new(0));
    let metrics = |counts| {
        MetricSet::usual().score(&Evidence::of_counts(counts), &context).unwrap().values().to_vec()
    };
    let split = |&counts: &Confusion| Split {
        n_train: ROWS - ROWS / FOLDS,
        n_test: ROWS / FOLDS,
        metrics: metrics(counts),
        counts: Some(counts),
        ..Split::default()
    };
    Row {
        splits: folds.iter().map(split).collect(),
        metrics: metrics(folds.iter().copied().sum()),
        message: None,
        ..Row::failure(slot, String::new())
    }
}

/// Each trial is a data set, on which two methods each use a feature of their own, whose classes
/// lie `shifts` apart. Folds are not stratified, so about one in six has no positive row.
fn trials(count: usize, shifts: [f64; 2], stream: &mut Stream) -> Results {
    let names: Vec<String> = (0..count).map(|it| it.to_string()).collect();
    let design = Design {
        scenarios: names.iter().map(|name| (name.as_str(), ROWS)).collect(),
        real: true,
        selectors: &["a", "b"],
        models: &["logit"],
        replicates: REPLICATES,
        folds: FOLDS,
    };
    let (mut snapshot, mut rows) = (design.snapshot(), Vec::new());
    snapshot.evaluation["average"] = "pooled".into();
    for scenario in 0..count {
        let splits = [(); REPLICATES]
            .map(|()| Vec::from_iter(permutation(ROWS, stream).iter().map(|it| it % FOLDS)));
        for (pipeline, shift) in shifts.into_iter().enumerate() {
            let x: Vec<f64> =
                (0..ROWS).map(|row| normal(stream) + shift * f64::from(row < POSITIVES)).collect();
            for (replicate, fold_of) in splits.iter().enumerate() {
                rows.push(pooled_row(
                    Slot { scenario, pipeline, replicate },
                    &cross_validate(&x, fold_of),
                ));
            }
        }
    }
    read(&snapshot, &rows)
}

/// The share of data sets whose interval leaves out 0, and the same by the replicates' spread alone.
fn rejections(results: &Results, metric: &str) -> [f64; 2] {
    let metric = Metric::named(metric, results.snapshot()).unwrap();
    let comparison = Comparison::new(results, None, vec![Column::DATA], None).unwrap();
    let table = comparison.paired(&[metric], PRECISION);
    let lines = (0..table.rows()).map(|at| row(&table, at, ["difference", "mcse"]));
    // Student's quantile for four degrees of freedom.
    let naive = lines.filter(|[difference, mcse]| difference.abs() > 2.776 * mcse).count();
    [1.0 - covered(&table, 0.0), naive as f64 / table.rows() as f64]
}

#[test]
fn the_test_of_a_pooled_metric_keeps_its_level_and_has_power() {
    let stream = &mut Seed::new(3).stream();
    let (equal, unequal) = (trials(1000, [1.5; 2], stream), trials(100, [1.0, 3.0], stream));
    for metric in ["f1", "mcc", "precision", "recall"] {
        let ([errors, naive], [power, _]) =
            (rejections(&equal, metric), rejections(&unequal, metric));
        println!("{metric}: errors {errors:.3}, uncorrected {naive:.3}, power {power:.2}");
        // Two standard errors above 5%, for 1,000 trials.
        assert!(errors < 0.065 && naive > 0.2, "{metric}: {errors} {naive}");
        // Recall rests on the 16 positive rows alone.
        assert!(power > if metric == "recall" { 0.1 } else { 0.8 }, "{metric}: {power}");
    }
}

#[test]
fn a_fold_without_positives_does_not_count_as_a_score_of_0() {
    let design = Design {
        scenarios: vec![("d", ROWS)],
        real: true,
        selectors: &["a", "b"],
        models: &["logit"],
        replicates: 1,
        folds: 3,
    };
    let mut snapshot = design.snapshot();
    snapshot.evaluation["average"] = "pooled".into();
    // In every fold that has positives, and in all together, one has an F1 of 1 and the other of 1/2.
    let rows = [(0, [4, 0, 0, 16]), (1, [2, 2, 2, 14])].map(|(pipeline, counts)| {
        let folds = [counts, counts, [0, 0, 0, 20]].map(Confusion::from);
        pooled_row(Slot { scenario: 0, pipeline, replicate: 0 }, &folds)
    });
    let results = read(&snapshot, &rows);
    let table =
        Comparison::new(&results, None, Vec::new(), None).unwrap().paired(&[Metric::F1], PRECISION);
    assert_eq!(row(&table, 0, ["difference", "se"]), [-0.5, 0.0]);
}

#[test]
fn given_test_rows_give_no_interval_and_no_test() {
    let design = Design {
        scenarios: vec![("d", ROWS)],
        real: true,
        selectors: &["a", "b"],
        models: &["logit"],
        replicates: 9,
        folds: 1,
    };
    let mut snapshot = design.snapshot();
    snapshot.scenarios[0].given_test_rows = 20;
    let results = design.results_of(snapshot, |[_, selector, _, replicate]| {
        Some(vec![0.5 + selector as f64 * (0.1 + 0.001 * replicate as f64)])
    });
    let means = summary(&results, &results.varying(), &[Metric::F1], &[], PRECISION);
    let differences =
        Comparison::new(&results, None, Vec::new(), None).unwrap().paired(&[Metric::F1], PRECISION);
    for table in [&means, &differences] {
        assert!(numbers(table, "lower").is_empty() && !numbers(table, "mcse").is_empty());
        assert!(table.notes.iter().any(|note| note.contains("no sampling error")));
    }
    assert_eq!(differences.column("test").unwrap(), [Value::from("none")]);
    assert!(numbers(&differences, "p").is_empty());
    let html = report_by(&results, &[]).html;
    assert!(html.contains("no sampling error") && html.contains("could be noise"));
    for claim in ["more than noise", "95% interval", "new split", "Nadeau", "significant"] {
        assert!(!html.contains(claim), "{claim}");
    }
}

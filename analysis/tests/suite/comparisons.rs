//! Summaries and comparisons of whole results against SciPy.

use skewlab_analysis::compare::Comparison;
use skewlab_analysis::summary::summary;
use skewlab_analysis::{Metric, Results, Table};

use crate::fixture::{FIXTURE, assert_close, get};
use crate::support::{Design, PRECISION, columns, numbers, only, row};

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

type Values = Vec<Vec<Vec<Vec<Vec<f64>>>>>;
type Change = fn([usize; 4], Vec<f64>) -> Option<Vec<f64>>;

const F1: &[Metric] = &[Metric::F1];
const TEST: [&str; 5] = ["difference", "se", "lower", "upper", "p"];

fn from_fixture(name: &str, design: &Design, change: Change) -> Results {
    let values: Values = get(&FIXTURE[name]["values"]);
    design.results(|at| change(at, values[at[0]][at[1]][at[2]][at[3]].clone()))
}

fn simulated(change: Change) -> Results {
    let scenarios = vec![("cube", 100), ("cube", 200)];
    let (selectors, models) = (&["rfe", "pclfs"], &["logit", "tree"]);
    let design = Design { scenarios, real: false, selectors, models, replicates: 12, folds: 1 };
    from_fixture("simulated", &design, change)
}

fn real(change: Change) -> Results {
    let scenarios = ["s", "t", "u", "v", "w", "x", "y", "z"].map(|name| (name, 100)).into();
    let (selectors, models) = (&["a", "b", "c", "d"], &["logit"]);
    let design = Design { scenarios, real: true, selectors, models, replicates: 3, folds: 5 };
    from_fixture("real", &design, change)
}

fn whole(_: [usize; 4], values: Vec<f64>) -> Option<Vec<f64>> {
    Some(values)
}

fn selectors<'a>(results: &'a Results, by: &[&str]) -> Comparison<'a> {
    Comparison::new(results, None, columns(results, by), None).unwrap()
}

fn says(table: &Table, words: &str) -> bool {
    table.notes.iter().any(|note| note.contains(words))
}

#[test]
fn an_average_has_the_error_of_its_replicates_averages() {
    let results = simulated(whole);
    let table = summary(&results, &columns(&results, &["selector"]), F1, &[], PRECISION);
    assert_close(row(&table, 1, ["mean", "mcse", "lower", "upper"]), &FIXTURE["simulated"]["mean"]);
    assert_eq!(table.notes, ["Averaged over n, model, with equal weight for each cell."]);
}

#[test]
fn differences_are_paired_in_each_cell_and_on_average() {
    let (results, expected) = (simulated(whole), &FIXTURE["simulated"]);
    let table = selectors(&results, &[]).paired(F1, PRECISION);
    assert_close(row(&table, 0, TEST), &expected["difference"]);
    assert_eq!(row(&table, 0, ["pairs", "unpaired"]), [48.0, 0.0]);
    let table = selectors(&results, &["n", "model"]).paired(F1, PRECISION);
    assert_close(numbers(&table, "p_holm"), &expected["cell_holm"]);
}

#[test]
fn a_failed_or_missing_row_takes_its_partner_out_and_is_counted() {
    let failed: Change = |at, values| Some(if at == [0, 1, 0, 2] { Vec::new() } else { values });
    let missing: Change = |at, values| (at != [0, 0, 0, 2]).then_some(values);
    for (change, failures) in [(failed, 1.0), (missing, 0.0)] {
        let results = simulated(change);
        let table = selectors(&results, &["n", "model"]).paired(F1, PRECISION);
        assert_close(row(&table, 0, ["p"]), &FIXTURE["simulated"]["without_third"]);
        assert_eq!(row(&table, 0, ["pairs", "unpaired", "failed"]), [11.0, 1.0, failures]);
        assert!(says(&table, "unpaired"));
        assert_eq!(says(&table, "95 of 96 rows"), failures == 0.0);
    }
}

#[test]
fn a_cell_keeps_its_weight_however_many_of_its_rows_are_done() {
    let results = simulated(|[scenario, .., replicate], _| {
        (scenario == 0 || replicate < 2).then(|| vec![scenario as f64])
    });
    assert_eq!(row(&summary(&results, &[], F1, &[], PRECISION), 0, ["mean"]), [0.5]);
}

#[test]
fn a_method_that_lacks_a_whole_cell_is_flagged() {
    let results = simulated(|at, values| Some(if at[..2] == [0, 1] { Vec::new() } else { values }));
    let table = summary(&results, &columns(&results, &["selector"]), F1, &[], PRECISION);
    assert!(says(&table, "not like for like"));
    assert_eq!(numbers(&table, "failed"), [0.0, 24.0]);
}

#[test]
fn one_real_data_set_gets_the_correction_of_nadeau_and_bengio() {
    let results = only(&real(whole), "data=s");
    let table = selectors(&results, &[]).paired(F1, PRECISION);
    assert_close(row(&table, 2, TEST), &FIXTURE["real"]["corrected"]);
}

#[test]
fn data_sets_are_the_blocks_across_files() {
    let (results, expected) = (real(whole), &FIXTURE["real"]);
    let comparison = selectors(&results, &[]);
    assert_close(
        row(&comparison.paired(F1, PRECISION), 2, ["lower", "upper", "p"]),
        &expected["across"],
    );
    let ranks = comparison.ranks(F1, PRECISION).unwrap();
    assert_close(numbers(&ranks, "mean_rank"), &expected["ranks"]);
    assert_close(row(&ranks, 0, ["friedman_p"]), &expected["friedman_p"]);
    assert_close(sorted(numbers(&ranks, "wilcoxon_holm")), &expected["baseline_holm"]);
    let pairs = comparison.all_pairs(F1, PRECISION).unwrap();
    assert_close(sorted(numbers(&pairs, "wilcoxon_holm")), &expected["pairs_holm"]);
}

#[test]
fn ranks_say_which_blocks_and_methods_they_leave_out() {
    let results =
        real(|at, values| Some(if at[..2] == [0, 1] || at[1] == 3 { Vec::new() } else { values }));
    let table = selectors(&results, &[]).ranks(F1, PRECISION).unwrap();
    assert_eq!(numbers(&table, "blocks"), [7.0; 3]);
    assert!(says(&table, "`d` has no values; 1 of 8 blocks lack a method; 6 rows lack a partner"));
}

#[test]
fn conditions_read_as_people_type_them() {
    let results = simulated(whole);
    let rows =
        |condition| row(&summary(&only(&results, condition), &[], F1, &[], PRECISION), 0, ["rows"]);
    for condition in ["n=100", " N == 1e2", "n<200", "n != 200", "Model=Logit", "selector!=rfe"] {
        assert_eq!(rows(condition), [48.0], "{condition}");
    }
    for condition in ["n=100, 200", "ir=75:25", "n>=100"] {
        assert_eq!(rows(condition), [96.0], "{condition}");
    }
    let refusal = |text: &str| results.clone().filter(&[text.parse().unwrap()]).unwrap_err().0;
    assert!(refusal("model=logti").contains("did you mean `logit`?"));
    assert!(refusal("modle=logit").contains("did you mean `model`?"));
    assert!(refusal("model<3").contains("numeric factor"));
    assert!(refusal("n>200").contains("no cell is left"));
}

//! The sentences of the methods paragraph that say how pipelines were scored, and what they chose.

use std::collections::BTreeMap;

use serde_json::Value;
use sim_core::method::TUNE;
use study::CRITERION;

use crate::Results;
use crate::results::{Cell, Column};
use crate::stats::for_ties;
use crate::table::{brief, grouped};
use crate::words::listed;

const MAX_LISTED: usize = 8;

pub fn sentences(results: &Results) -> Vec<String> {
    let mut sentences = scoring(results);
    sentences.extend(choosing(results));
    sentences
}

fn scoring(results: &Results) -> Vec<String> {
    let (snapshot, mut evaluations) = (results.snapshot(), BTreeMap::new());
    for &cell in results.cells().iter().filter(|&&cell| !results.has_fixed_test_at(cell)) {
        evaluations
            .insert(results.scenario(cell).evaluation, snapshot.evaluation_of(cell.scenario));
    }
    let designs = distinct(evaluations.values().copied().map(design));
    let mut sentences = Vec::new();
    if !designs.is_empty() {
        let which = if results.has_fixed_test() { "Otherwise each" } else { "Each" };
        let turn = if designs.len() > 1 { ", in turn and on the same data," } else { "" };
        sentences.push(format!(
            "{which} replicate was scored{turn} by {}.",
            listed(designs, MAX_LISTED)
        ));
    }
    let folded = evaluations.values().filter(|evaluation| !evaluation["folds"].is_null());
    let pooled = distinct(folded.map(|evaluation| evaluation["average"] == "pooled"));
    sentences.extend(match pooled[..] {
        [] => None,
        [true] => Some("Metrics of the confusion counts came from the counts summed over a replicate's folds, and the others are means over the folds that define them."),
        [false] => Some("A replicate's metrics are means over the folds that define them."),
        _ => Some("Where average is pooled, metrics of the confusion counts came from the counts summed over a replicate's folds; all others are means over the folds that define them."),
    }.map(str::to_owned));
    if let Some(grouped) = results.only(|cell| results.scenario(cell).is_grouped) {
        let sources = grouped.split(&[Column::DATA]);
        let names = sources.iter().map(|it| it.label(it.first(), Column::DATA)).collect();
        let is_throughout = |source: &Results| {
            let key = source.key(source.first(), &[Column::DATA]);
            let mut cells = results.cells().iter();
            cells.all(|&it| {
                results.scenario(it).is_grouped || results.key(it, &[Column::DATA]) != key
            })
        };
        sentences.push(format!(
            "In {}{}, the rows of a group (a subject, or copies of one row) stayed on one side of \
             every split that we made, inner ones too.",
            if sources.iter().all(is_throughout) { "" } else { "some scenarios of " },
            listed(names, MAX_LISTED)
        ));
    }
    let scales = |cell: &Cell| snapshot.evaluation_of(cell.scenario)["scale"] != false;
    let preparation = match distinct(results.cells().iter().map(scales))[..] {
        [true] => "Z-scores, imputation",
        [false] => "Imputation",
        _ => "Z-scores (where scale is true), imputation",
    };
    sentences
        .push(format!("{preparation} and every method were fitted on the training rows alone."));
    sentences
}

fn design(evaluation: &Value) -> String {
    let stratified = if evaluation["stratify"] == false { "unstratified" } else { "stratified" };
    if let Some(folds) = evaluation["folds"].as_u64() {
        format!("{stratified} {folds}-fold cross-validation")
    } else if let Some(rows) = evaluation["test_n"].as_u64() {
        format!(
            "an independent test sample of {} rows beside the n training rows",
            grouped(rows as usize)
        )
    } else if let Some(times) = evaluation["test_times"].as_f64() {
        format!("an independent test sample of {} times the n training rows", brief(times))
    } else {
        let share = evaluation["test"].as_f64();
        let share =
            share.map_or_else(String::new, |it| format!("{}% ", brief(for_ties(100.0 * it))));
        format!("one {stratified} {share}holdout")
    }
}

fn choosing(results: &Results) -> Vec<String> {
    let pipeline = |cell: Cell| &results.snapshot().pipelines[cell.pipeline];
    let is_tuned = |cell| has_key(&pipeline(cell).methods, TUNE);
    let searches = |cell| !results.rows(cell).curve.is_empty();
    let has = |stage: &str, is_wanted: fn(&Value) -> bool| {
        let mut methods = results.cells().iter().filter_map(|&it| pipeline(it).methods.get(stage));
        methods.any(is_wanted)
    };
    let criteria = |choose: &dyn Fn(Cell) -> bool| {
        let own = results.only(|cell| !results.is_optimistic_at(cell) && choose(cell))?;
        let labels = own.cells().iter().map(|&cell| pipeline(cell).labels.get(CRITERION));
        let names = distinct(labels).into_iter().map(|it| if it == "f1" { "F1" } else { it });
        Some(Vec::from_iter(names).join(" or "))
    };
    let tuned = criteria(&is_tuned).map(|criteria| {
        format!(
            "Tuned parameters were chosen together, over their full grid, by mean {criteria} in a \
             cross-validation of the training rows."
        )
    });
    let sized = criteria(&searches).map(|criteria| {
        format!("Selectors chose the number of features by {criteria} in a cross-validation of the training rows.")
    });
    let calibrated = has("calibration", |it| it["kind"] != "none" && it["in_sample"] != true)
        .then(|| "Calibrations were fitted to out-of-fold scores of the training rows.".to_owned());
    let in_sample = has("calibration", |it| it["in_sample"] == true).then(|| {
        "An intercept with in_sample = true was fitted to the final model's scores of the real \
         training rows."
            .to_owned()
    });
    let cut = has("threshold", |it| it["kind"] == "tuned").then(|| {
        "Tuned thresholds were chosen on out-of-fold scores of the training rows.".to_owned()
    });
    let mut sentences: Vec<String> =
        [tuned, sized, calibrated, in_sample, cut].into_iter().flatten().collect();
    if results.marks().resampled {
        sentences.push(
            "Pipelines with validate_on = resampled (‡) made their inner folds after resampling, so \
             that new rows were scored there; any others resampled within each inner fold."
                .to_owned(),
        );
    } else if !sentences.is_empty() {
        sentences.push("Any resampling and ranking were redone in each inner fold, and only real rows were scored.".to_owned());
    }
    if has("threshold", |kind| kind == "prevalence") {
        sentences.push(
            "The prevalence threshold was the share of positives among the real training rows."
                .to_owned(),
        );
    }
    if results.is_optimistic() {
        sentences.push(
            "Selectors marked † are the exception: they chose the number of features on the test \
             rows, which makes their scores optimistic."
                .to_owned(),
        );
    }
    sentences
}

/// Whether `key` is in `value`, at any depth.
fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Object(table) => {
            table.contains_key(key) || table.values().any(|it| has_key(it, key))
        }
        Value::Array(items) => items.iter().any(|it| has_key(it, key)),
        _ => false,
    }
}

/// Each item once, in order.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

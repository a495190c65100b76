//! The methods paragraph, and each method's resolved parameters.

use serde_json::Value;
use study::snapshot::SourceRecord;
use study::{Labels, Snapshot};

use super::words::listed;
use crate::Results;
use crate::results::Column;
use crate::table::{Style, Table, brief, grouped};

const MAX_LEVELS: usize = 8;
const MAX_NAMES: usize = 40;

/// What was run and how it was analysed, as a paper would say it.
pub fn paragraph(results: &Results) -> String {
    let snapshot = results.snapshot();
    let counted = |count: usize, thing: &str| {
        format!("{} {thing}{}", grouped(count), if count == 1 { "" } else { "s" })
    };
    let mut sentences = vec![format!(
        "We ran {} on {}, with {}, in skewlab {} (seed {}).",
        counted(results.count(&results.other_stages(&[])), "pipeline"),
        counted(results.scenarios().count(), "scenario"),
        replicates(results),
        snapshot.version,
        snapshot.seed
    )];
    let kinds = results.split_by(|cell| results.data_set(cell).is_some());
    sentences.extend(kinds.iter().map(data));
    for stage in results.other_stages(&[]) {
        let labels: Vec<String> =
            results.split(&[stage]).iter().map(|it| it.label(it.first(), stage)).collect();
        let verb = if labels.len() == 1 { " was" } else { "s were" };
        if labels != ["none"] {
            sentences.push(format!(
                "The {}{verb} {}.",
                results.name(stage),
                listed(labels, MAX_NAMES)
            ));
        }
    }
    sentences.push(evaluation(results));
    sentences.push(
        "Within a replicate all pipelines saw the same data and splits, so comparisons are paired. \
         Means come with Monte Carlo standard errors (MCSE; Morris, White and Crowther 2019), and \
         p-values are adjusted by Holm's method (1979)."
            .to_owned(),
    );
    if let Some(real) = kinds.iter().find(|it| it.data_set(it.first()).is_some()) {
        sentences.push(
            match real.count(&[Column::DATA]) {
                ..=2 => "Tests on a real data set use the correction of Nadeau and Bengio (2003).",
                _ => "Across data sets we followed Demšar (2006), with each data set as one block.",
            }
            .to_owned(),
        );
    }
    sentences.join(" ")
}

fn replicates(results: &Results) -> String {
    let counts = || results.cells().iter().map(|&cell| results.replicates(cell));
    let (fewest, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    let range = if fewest < most { format!("{} to ", grouped(fewest)) } else { String::new() };
    let count = format!("{range}{} replicate{}", grouped(most), if most == 1 { "" } else { "s" });
    let Some(study::Precision { min, mcse, metric }) = &results.snapshot().precision else {
        return count;
    };
    format!(
        "{count} (from {min} on, a scenario stopped once {metric} had a Monte Carlo standard error \
         of at most {mcse} in every cell, or at {})",
        grouped(results.snapshot().replicates)
    )
}

/// Of sources that are all simulated or all real.
fn data(results: &Results) -> String {
    let source = |source: &Results| {
        let (cell, stages) = (source.first(), source.other_stages(&[]));
        let factors = source.columns().filter(|it| *it != Column::DATA && !stages.contains(it));
        let factors: Vec<String> = factors.filter_map(|column| levels(source, column)).collect();
        let name = source.label(cell, Column::DATA);
        let kind = match &source.scenario(cell).source {
            SourceRecord::Generated(generator) => {
                generator.value()["kind"].as_str().filter(|&it| it != name).map(str::to_owned)
            }
            _ => None,
        };
        let kind = kind.map_or_else(String::new, |kind| format!("{kind}; "));
        format!("{name} ({kind}{})", factors.join("; "))
    };
    let sources = results.split(&[Column::DATA]);
    let sources = match sources.len() {
        ..=3 => sources.iter().map(source).collect(),
        _ => sources.iter().map(|it| it.label(it.first(), Column::DATA)).collect(),
    };
    match results.data_set(results.first()) {
        None => format!(
            "Data were simulated anew in each replicate from {}.",
            listed(sources, MAX_NAMES)
        ),
        Some(_) => format!("Each replicate made a new split of {}.", listed(sources, MAX_NAMES)),
    }
}

fn levels(results: &Results, column: Column) -> Option<String> {
    let mut labels: Vec<String> =
        results.split(&[column]).iter().map(|it| it.label(it.first(), column)).collect();
    labels.retain(|label| !label.is_empty());
    let (name, first, last) = (results.name(column), labels.first()?, labels.last()?);
    Some(match labels.len() {
        ..=MAX_LEVELS => format!("{name} = {}", labels.join(", ")),
        count => format!("{count} levels of {name} from {first} to {last}"),
    })
}

fn evaluation(results: &Results) -> String {
    let settings = &results.snapshot().evaluation;
    let stratified = if settings["stratify"] == false { "unstratified" } else { "stratified" };
    let design = match (settings["folds"].as_u64(), settings["test"].as_f64()) {
        (Some(folds), _) => format!("{stratified} {folds}-fold cross-validation"),
        (None, share) => {
            let share = share.map_or_else(String::new, |it| {
                format!("{}% ", brief(crate::stats::for_ties(100.0 * it)))
            });
            format!("one {stratified} {share}holdout")
        }
    };
    let scaling = if settings["scale"] == false { "" } else { "z-scores, " };
    let mut text = format!(
        "Each replicate was scored by {design}, and {scaling}imputation and every method were \
         fitted on the training rows alone."
    );
    let searches =
        |&cell: &_| !results.rows(cell).curve.is_empty() && !results.is_optimistic_at(cell);
    if results.cells().iter().any(searches) {
        text += " Selectors chose the number of features by F1 in a cross-validation of the \
                 training rows, with resampling and ranking redone in each fold.";
    }
    if results.is_optimistic() {
        text += " Selectors marked † are the exception: they chose that number on the test rows, \
                 which makes their scores optimistic.";
    }
    text
}

/// Every method with its defaults filled in.
pub fn parameters(snapshot: &Snapshot) -> Table {
    let mut methods: Vec<(&str, &str, &Value)> = Vec::new();
    for stage in Labels::names() {
        for pipeline in &snapshot.pipelines {
            let method = (stage, pipeline.labels.get(stage), &pipeline.methods[stage]);
            if !method.2.is_null() && method.2["kind"] != "none" && !methods.contains(&method) {
                methods.push(method);
            }
        }
    }
    methods.push(("evaluation", "", &snapshot.evaluation));
    let mut table = Table::default();
    table.add("stage", Style::Plain, methods.iter().map(|method| method.0));
    table.add("label", Style::Plain, methods.iter().map(|method| method.1));
    table.add("parameters", Style::Plain, methods.iter().map(|method| settings(method.2)));
    table
}

fn settings(method: &Value) -> String {
    let given = method.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let setting = |(name, value): (&String, &Value)| match value {
        Value::Object(_) => format!("{name} = {{ {} }}", settings(value)),
        _ => format!("{name} = {value}"),
    };
    let mut given: Vec<_> = given.collect();
    given.sort_by_key(|(name, _)| *name != "kind");
    given.into_iter().map(setting).collect::<Vec<_>>().join(", ")
}

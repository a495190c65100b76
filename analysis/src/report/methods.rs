//! The methods paragraph, and each method's resolved parameters.

use serde_json::Value;
use study::snapshot::SourceRecord;
use study::{CRITERION, Labels, Snapshot, VALIDATE_ON};

use super::protocol;
use crate::Results;
use crate::results::Column;
use crate::table::{Style, Table, grouped};
use crate::words::listed;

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
    let kinds = results
        .split_by(|cell| (results.data_set(cell).is_some(), results.has_fixed_test_at(cell)));
    sentences.extend(kinds.iter().map(data));
    for stage in results.other_stages(&[]) {
        let labels: Vec<String> =
            results.split(&[stage]).iter().map(|it| it.label(it.first(), stage)).collect();
        let verb = if labels.len() == 1 { " was" } else { "s were" };
        let is_setting = [CRITERION, VALIDATE_ON].contains(&results.name(stage));
        if !is_setting && labels != [Labels::new([]).get(results.name(stage))] {
            sentences.push(format!(
                "The {}{verb} {}.",
                results.name(stage),
                listed(labels, MAX_NAMES)
            ));
        }
    }
    sentences.extend(protocol::sentences(results));
    let is_untested = results.cells().iter().all(|&cell| results.has_fixed_test_at(cell))
        && results.count(&[Column::DATA]) <= 2;
    sentences.push(format!(
        "Within a replicate all pipelines saw the same data and splits, so comparisons are paired. \
         Means come with Monte Carlo standard errors (MCSE; Morris, White and Crowther 2019), and {}.",
        if is_untested { "no test was made" } else { "p-values are adjusted by Holm's method (1979)" }
    ));
    if results.samples().count() < results.scenarios().count() {
        sentences.push(
            "The evaluations of a scenario share its data, and were analysed as paired too."
                .to_owned(),
        );
    }
    if let Some(real) = results.only(|cell| results.data_set(cell).is_some()) {
        let split = real.only(|cell| !real.has_fixed_test_at(cell));
        let is_pooled = |it: &Results| it.cells().iter().any(|it| snapshot.is_pooled(it.scenario));
        if real.count(&[Column::DATA]) > 2 {
            sentences.push(
                "Across data sets we followed Demšar (2006), with each data set as one block."
                    .to_owned(),
            );
        } else if let Some(split) = split {
            let pooled = if is_pooled(&split) {
                ", with the folds' jackknife pseudo-values for a pooled metric"
            } else {
                ""
            };
            sentences.push(format!(
                "Tests on a real data set use the correction of Nadeau and Bengio (2003){pooled}."
            ));
        }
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

/// Of sources that are all simulated, all split anew, or all tested on given rows.
fn data(results: &Results) -> String {
    let source = |source: &Results| {
        let cell = source.first();
        let factors = source.columns().filter(|it| *it != Column::DATA && !source.is_paired(*it));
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
        Some(_) if results.has_fixed_test() => format!(
            "Every replicate of {} was scored on the rows of its own test file, so replicates give \
             no sampling error.",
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
    methods.extend(snapshot.evaluations().map(|evaluation| ("evaluation", "", evaluation)));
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

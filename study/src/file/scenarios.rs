//! `[[data]]` blocks, crossed and joined into scenarios.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use sim_core::Source;
use sim_core::generate::Generator;
use sim_core::method::same_name;

use super::data_file::{self, DataFile, Files};
use super::error::Fault;
use super::external::Externals;
use super::factor::{label_text, within_limit};
use super::method::Written;
use super::node::Node;
use super::placed::Placed;
use crate::{MAX_SCENARIOS, Scenario};

/// Parameters that have columns whether they vary or not.
const SHAPE: [&str; 4] = ["n", "features", "informative", "ir"];

/// The scenarios of `blocks`, in the order written, and the files that they read.
pub(super) fn read(
    blocks: &[Node],
    externals: &Externals,
) -> Result<(Vec<Placed>, Vec<DataFile>), Fault> {
    let mut files = Files::new(externals.folder);
    let mut scenarios = Vec::new();
    for block in blocks {
        block.fields("`[[data]]`")?;
        let written = Written::read(block, "`[[data]]` block", externals)?;
        scenarios.extend(match same_name(written.kind, data_file::KIND) {
            true => files.scenarios(&written)?,
            false => generated(&written)?,
        });
        within_limit(scenarios.len() as f64, MAX_SCENARIOS, "scenarios", &block.span)?;
    }
    let is_of_file = |it: &&mut Placed| !matches!(it.scenario.source, Source::Generated(_));
    let files = files.finish(scenarios.iter_mut().filter(is_of_file));
    keep_varied_columns(&mut scenarios);
    Ok((scenarios, files))
}

fn generated(written: &Written) -> Result<Vec<Placed>, Fault> {
    let entry = written.entry::<dyn Generator>(&[data_file::KIND])?;
    let place = |choice: super::method::Choice<dyn Generator>| {
        let Value::Object(mut columns) = json!(choice.method) else {
            unreachable!("a method is written as a table")
        };
        columns.shift_remove("kind");
        // An external generator goes by its call, and its parameters are its arguments.
        let kind = columns.get("call").map_or(entry.name.to_owned(), label_text);
        if let Some(Value::Object(arguments)) = columns.shift_remove("args") {
            columns = arguments;
        }
        let name = written.name.unwrap_or(&kind).to_owned();
        let scenario = Scenario { name, columns, source: Source::Generated(choice.method) };
        Placed { scenario, span: choice.span, group: kind }
    };
    Ok(written.expand(entry)?.into_iter().map(place).collect())
}

/// Cuts each scenario's parameters down to those that vary within some group.
fn keep_varied_columns(scenarios: &mut [Placed]) {
    let mut firsts: HashMap<&str, &Map<String, Value>> = HashMap::new();
    let mut varied = HashSet::new();
    for Placed { scenario: Scenario { columns, .. }, group, .. } in scenarios.iter() {
        let first = *firsts.entry(group).or_insert(columns);
        let differs = |key: &&String| first.get(*key) != columns.get(*key);
        varied.extend(first.keys().chain(columns.keys()).filter(differs).cloned());
    }
    varied.retain(|key| !SHAPE.contains(&key.as_str()));
    for Placed { scenario, .. } in scenarios {
        scenario.columns.retain(|key, value| varied.contains(key) && !value.is_null());
        for value in scenario.columns.values_mut().filter(|it| it.is_array() || it.is_object()) {
            *value = label_text(value).into();
        }
    }
}

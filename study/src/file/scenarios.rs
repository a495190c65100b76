//! `[[data]]` blocks, crossed and joined into scenarios.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use sim_core::generate::Generator;
use sim_core::method::same_name;
use sim_core::{Method, Source};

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
        if let Some(field) =
            written.parameters.iter().find(|field| field.is(sim_core::method::TUNE))
        {
            return Err(Fault::new(
                &field.key_span,
                "only a method takes `tune`; a list makes a parameter of the data a factor",
            ));
        }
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
        let (kind, _) = kind_and_parameters(&choice.method);
        let name = written.name.unwrap_or(&kind).to_owned();
        let scenario =
            Scenario { name, columns: Map::new(), source: Source::Generated(choice.method) };
        Placed { scenario, span: choice.span, group: kind }
    };
    Ok(written.expand(entry)?.into_iter().map(place).collect())
}

/// An external generator goes by its call, and its parameters are its arguments.
fn kind_and_parameters(generator: &Method<dyn Generator>) -> (String, Map<String, Value>) {
    let Value::Object(mut parameters) = json!(generator) else {
        unreachable!("a method is written as a table")
    };
    parameters.shift_remove("kind");
    let kind = parameters.get("call").map_or(generator.name().to_owned(), label_text);
    match parameters.shift_remove("args") {
        Some(Value::Object(arguments)) => (kind, arguments),
        _ => (kind, parameters),
    }
}

/// A generator's are made when they are needed, since those of every scenario would fill memory.
fn parameters(scenario: &Scenario) -> Map<String, Value> {
    match &scenario.source {
        Source::Generated(generator) => kind_and_parameters(generator).1,
        _ => scenario.columns.clone(),
    }
}

/// Gives each scenario a column for each of its parameters that varies within some group.
fn keep_varied_columns(scenarios: &mut [Placed]) {
    let mut firsts: HashMap<&str, Map<String, Value>> = HashMap::new();
    let mut varied = HashSet::new();
    for Placed { scenario, group, .. } in scenarios.iter() {
        let columns = parameters(scenario);
        let first = &*firsts.entry(group).or_insert_with(|| columns.clone());
        let differs = |key: &&String| first.get(*key) != columns.get(*key);
        varied.extend(first.keys().chain(columns.keys()).filter(differs).cloned());
    }
    varied.retain(|key| !SHAPE.contains(&key.as_str()));
    for Placed { scenario, .. } in scenarios {
        let all = parameters(scenario).into_iter();
        let kept: Vec<_> =
            all.filter(|(key, value)| varied.contains(key) && !value.is_null()).collect();
        scenario.columns = kept.into_iter().collect();
        for value in scenario.columns.values_mut().filter(|it| it.is_array() || it.is_object()) {
            *value = label_text(value).into();
        }
    }
}

//! The JSON Schema of study files. It knows the usual spelling of each name and key, and no rule
//! that spans several values.

use serde_json::{Map, Value, json};
use sim_core::Evaluation;
use sim_core::method::{Description, Parameter, TUNE};

use super::precision::Replicates;
use super::{Listing, Settings, catalogue};
use crate::{CRITERION, Interpreters, Labels, VALIDATE_ON};

/// The schema, in draft 7, which editors' TOML plug-ins read.
pub fn schema() -> Value {
    let mut definitions = Map::new();
    for (stage, listings) in catalogue() {
        let names = listings.iter().filter(|it| stage != "data" && required(it).len() == 1);
        let names = names.map(|it| json!({ "const": it.name, "description": it.description.doc }));
        let kinds: Vec<_> = names.chain(listings.iter().map(method)).collect();
        definitions.insert(stage.to_owned(), json!({ "anyOf": kinds }));
    }
    let number = json!({ "type": "number" });
    let bounds = ["from", "to", "by"].map(|key| (key.to_owned(), number.clone()));
    definitions.insert("range".to_owned(), table(bounds.into_iter().collect(), &["from", "to"]));

    let level = |key| match key {
        CRITERION => json!({ "anyOf": [reference("metric"), { "type": "string" }] }),
        VALIDATE_ON => json!({ "enum": ["real", "resampled"] }),
        "threshold" => json!({ "anyOf": [reference(key), number, reference("range")] }),
        stage => reference(stage),
    };
    let stages = Labels::names().map(|key| (key.to_owned(), one_or_more(level(key))));
    let parameters = Description::of::<Evaluation>().parameters;
    let setting =
        |it: &Parameter| if it.name == "metrics" { it.schema.clone() } else { factor(it) };
    let mut evaluation: Map<_, _> =
        parameters.iter().map(|it| (it.name.clone(), setting(it))).collect();
    evaluation["metrics"]["items"] = reference("metric");
    let mut top = settings(&Description::of::<Settings>());
    let precision = table(settings(&Description::of::<Replicates>()), &["mcse"]);
    top["replicates"] = json!({ "anyOf": [top["replicates"], precision] });
    top.extend(
        [
            ("data", one_or_more(reference("data"))),
            ("evaluation", one_or_more(table(evaluation, &[]))),
            ("external", table(settings(&Description::of::<Interpreters>()), &[])),
            ("methods", one_or_more(table(stages.into_iter().collect(), &[]))),
        ]
        .map(|(key, schema)| (key.to_owned(), schema)),
    );
    let mut schema = table(top, &["data", "methods"]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "skewlab study".into();
    schema["definitions"] = definitions.into();
    schema
}

fn table(properties: Map<String, Value>, required: &[&str]) -> Value {
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn one_or_more(item: Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] })
}

fn settings(description: &Description) -> Map<String, Value> {
    description.parameters.iter().map(|it| (it.name.clone(), it.schema.clone())).collect()
}

fn required(listing: &Listing) -> Vec<&str> {
    let parameters = listing.description.parameters.iter().filter(|it| it.required);
    ["kind"].into_iter().chain(parameters.map(|it| it.name.as_str())).collect()
}

fn method(listing: &Listing) -> Value {
    let mut properties = Map::new();
    let kind = json!({ "const": listing.name, "description": listing.description.doc });
    properties.insert("kind".to_owned(), kind);
    let name = json!({ "type": "string", "description": "What results call it." });
    properties.insert("name".to_owned(), name);
    let tune = json!({ "type": "object", "description": "Its parameters to choose, each with a list or a range." });
    properties.insert(TUNE.to_owned(), tune);
    let parameters = listing.description.parameters.iter();
    properties.extend(parameters.map(|it| (it.name.clone(), factor(it))));
    table(properties, &required(listing))
}

/// A value of `parameter`, or several.
fn factor(parameter: &Parameter) -> Value {
    let one = &parameter.schema;
    let mut factor = one_or_more(match parameter.family() {
        Some(family) if parameter.is_list() => one_or_more(reference(family)),
        Some(family) => reference(family),
        None if parameter.is_list() => json!({ "anyOf": [one, one.get("items").unwrap_or(one)] }),
        None => json!({ "anyOf": [one, reference("range")] }),
    });
    factor["description"] = parameter.doc.clone().into();
    factor
}

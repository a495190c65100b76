//! The reference of methods, as text and as Markdown. Every fact comes from the registries.

use serde_json::Value;
use sim_core::method::Parameter;
use study::file::Listing;

type Catalogue = [(&'static str, Vec<Listing>)];

const WIDTH: usize = 100;

/// Every method in a few lines.
pub fn overview(catalogue: &Catalogue) -> String {
    let mut lines = Vec::new();
    for (stage, listings) in catalogue {
        lines.push(stage.to_uppercase());
        for listing in listings {
            lines.push(format!("  {}", listing.name));
            let doc = &listing.description.doc;
            lines.push(wrap(doc.split("\n\n").next().unwrap_or(doc), 6));
            let settings: Vec<_> = listing.description.parameters.iter().map(setting).collect();
            if !settings.is_empty() {
                lines.push(wrap(&format!("Parameters: {}", settings.join(", ")), 6));
            }
            lines.extend(source(listing).map(|text| wrap(&text, 6)));
        }
        lines.push(String::new());
    }
    lines.push("`skewlab methods NAME` explains each parameter.".to_owned());
    lines.join("\n")
}

/// One method in full.
pub fn details(stage: &str, listing: &Listing) -> String {
    let mut lines = vec![format!("{} ({stage})", listing.name), wrap(&listing.description.doc, 2)];
    lines.extend(source(listing).map(|text| wrap(&text, 2)));
    for parameter in &listing.description.parameters {
        lines.push(format!("\n  {}  ({})", setting(parameter), values(&parameter.schema)));
        lines.push(wrap(&parameter.doc, 6));
    }
    lines.join("\n")
}

/// The manual's page.
pub fn markdown(catalogue: &Catalogue) -> String {
    let mut blocks = vec![
        "# Methods".to_owned(),
        "Every `kind` that a [study file](study-file.md) can use. [Defaults](defaults.md) says which \
         values come from the methods' authors.\nThis page is generated: \
         `cargo run -- methods --markdown > docs/methods.md`."
            .to_owned(),
    ];
    for (index, (stage, listings)) in catalogue.iter().enumerate() {
        blocks.push(format!("## {}{}", stage[..1].to_uppercase(), &stage[1..]));
        for listing in listings {
            blocks.push(format!("### `{}`", listing.name));
            // What serves several stages is described once, under the last.
            let later = catalogue[index + 1..].iter();
            let is_same = |it: &Listing| {
                let (theirs, own) = (&it.description, &listing.description);
                theirs.doc == own.doc && theirs.parameters.len() == own.parameters.len()
            };
            if let Some((stage, _)) = later.rev().find(|(_, all)| all.iter().any(is_same)) {
                blocks.push(format!("See the {stage} of this name."));
                continue;
            }
            blocks.push(listing.description.doc.clone());
            blocks.extend(source(listing));
            blocks.extend(table(&listing.description.parameters));
        }
    }
    blocks.join("\n\n")
}

fn table(parameters: &[Parameter]) -> Option<String> {
    let row = |it: &Parameter| {
        let default = match default(it) {
            Some(value) => format!("`{value}`"),
            None if it.required => "required".to_owned(),
            None => String::new(),
        };
        let doc = it.doc.replace("\n\n", " ").replace('|', "\\|");
        format!("\n| `{}` | {default} | {} | {doc} |", it.name, values(&it.schema))
    };
    let rows: String = parameters.iter().map(row).collect();
    (!rows.is_empty())
        .then(|| format!("| Parameter | Default | Values | Meaning |\n|---|---|---|---|{rows}"))
}

fn source(listing: &Listing) -> Option<String> {
    (!listing.source.is_empty()).then(|| format!("Source: {}.", listing.source))
}

fn setting(parameter: &Parameter) -> String {
    match default(parameter) {
        Some(value) => format!("{}={value}", parameter.name),
        None if parameter.required => format!("{} (required)", parameter.name),
        None => parameter.name.clone(),
    }
}

fn default(parameter: &Parameter) -> Option<String> {
    let value = parameter.default.get("kind").unwrap_or(&parameter.default);
    let is_empty = match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    };
    (!is_empty).then(|| value.to_string())
}

/// What a JSON Schema allows, in words.
fn values(schema: &Value) -> String {
    let list = |key: &str| match &schema[key] {
        Value::Array(items) => items.iter().filter(|it| !it.is_null() && *it != "null").collect(),
        Value::Null => Vec::new(),
        item => vec![item],
    };
    let literals = [list("enum"), list("const")].concat();
    let branches = [list("oneOf"), list("anyOf")].concat();
    let mut choices: Vec<String> = if let Some(family) = schema["x-family"].as_str() {
        vec![format!("a {family}")]
    } else if !literals.is_empty() {
        literals.iter().map(ToString::to_string).collect()
    } else if !branches.is_empty() {
        branches.into_iter().map(values).collect()
    } else {
        list("type").into_iter().map(|kind| kind_in_words(kind, schema)).collect()
    };
    choices.retain(|choice| !choice.is_empty());
    choices.join(" or ")
}

fn kind_in_words(kind: &Value, schema: &Value) -> String {
    let bounds = [
        ("minimum", "from"),
        ("exclusiveMinimum", "above"),
        ("maximum", "up to"),
        ("exclusiveMaximum", "below"),
    ];
    let bound = |(key, words): &(&str, &str)| Some(format!(" {words} {}", schema[key].as_f64()?));
    let range: String = bounds.iter().filter_map(bound).collect();
    match kind.as_str().unwrap_or_default() {
        "integer" => format!("a whole number{range}"),
        "number" => format!("a number{range}"),
        "boolean" => "true or false".to_owned(),
        "string" => "text".to_owned(),
        "array" => "a list".to_owned(),
        _ => "a table".to_owned(),
    }
}

fn wrap(text: &str, indent: usize) -> String {
    textwrap::indent(&textwrap::fill(text, WIDTH - indent), &" ".repeat(indent))
}

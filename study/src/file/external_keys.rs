//! The keys of a table with `kind = "python"` or `kind = "r"`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sim_core::external::{MetricArgument, MetricTraits};
use sim_core::generate::Generator;
use sim_core::method::{Description, Family, TUNE, same_name};
use sim_core::metrics::{Best, Metric};

use super::error::Fault;
use super::factor::{Factor, Level, levels};
use super::node::{Content, Field, Node, find};
use crate::Inspection;

/// Your own function, or an estimator from a library. The manual's page on own methods says what
/// each stage's function takes and returns.
#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "it documents the keys, which are read with their places")]
struct Keys {
    /// A module, a package or a file, then a colon and a name: "my_method.py:resample".
    call: String,
    /// Its arguments by name. A list here is passed as it is.
    #[serde(default)]
    args: Map<String, Value>,
    /// Arguments that are factors, each with a list of levels or a range.
    #[serde(default)]
    vary: Map<String, Value>,
    /// The other files that it imports or reads, as paths or globs.
    #[serde(default)]
    files: Vec<String>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it documents the keys, which are read with their places")]
struct GeneratorKeys {
    /// Its two-valued features that are numbers, and not flags: names such as "x3", or "*" for all.
    #[serde(default)]
    numeric: Vec<String>,
    /// Whether the rows of one call depend on each other, as in a time series. Its population is
    /// then not tested for moving with `seed`.
    #[serde(default)]
    dependent_rows: bool,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it documents the keys, which are read with their places")]
struct MetricKeys {
    /// Which values are good: "highest", "lowest", or the number that is best. Without it nothing
    /// is chosen or ranked by the metric.
    #[serde(default)]
    #[schemars(extend("type" = ["string", "number"]))]
    best: Value,
    /// The least that it can be.
    least: Option<f64>,
    /// The most that it can be.
    most: Option<f64>,
}

/// The keys of an external method of the family called `family`.
pub(super) fn description(family: &str) -> Description {
    let mut description = Description::of::<Keys>();
    description.parameters.extend(match family {
        <dyn Generator>::NAME => Description::of::<GeneratorKeys>().parameters,
        <dyn Metric>::NAME => Description::of::<MetricKeys>().parameters,
        _ => Vec::new(),
    });
    description
}

/// `args` as factors of one level, then `vary`. Their keys are the user's, so letter case counts.
pub(super) fn arguments(fields: &[Field]) -> Result<Vec<Factor>, Fault> {
    let mut factors: Vec<Factor> = Vec::new();
    for (table, varies) in [("args", false), ("vary", true)] {
        let Some(node) = find(fields, table) else { continue };
        for Field { key, key_span, value } in argument_table(node, table)? {
            if factors.iter().any(|factor| factor.key == *key) {
                return Err(Fault::new(key_span, format!("`{key}` is in both `args` and `vary`")));
            }
            let plain = || Ok(vec![Level::new(value.value(), &value.span)]);
            let levels = if varies { argument_levels(value) } else { plain() }?;
            factors.push(Factor { key: key.clone(), levels });
        }
    }
    Ok(factors)
}

/// `tune` as a setting, if it is given.
pub(super) fn tune(fields: &[Field]) -> Result<Option<Factor>, Fault> {
    let Some(node) = find(fields, TUNE) else { return Ok(None) };
    let values = |Field { key, value, .. }: &Field| {
        Ok((key.clone(), argument_levels(value)?.into_iter().map(|level| level.value).collect()))
    };
    let grid = argument_table(node, TUNE)?.iter().map(values).collect::<Result<_, Fault>>()?;
    Ok(Some(Factor::tune(grid, &node.span)))
}

fn argument_table<'a>(node: &'a Node, key: &str) -> Result<&'a [Field], Fault> {
    match &node.content {
        Content::Table(arguments) => Ok(arguments),
        _ => Err(Fault::new(&node.span, format!("`{key}` must be a table, as in {{ k = ... }}"))),
    }
}

/// The levels of one argument. A table is a level like any other, unless it is a range.
fn argument_levels(node: &Node) -> Result<Vec<Level>, Fault> {
    let mut all = Vec::new();
    for item in node.items()? {
        match item.value() {
            range if range.get("from").is_some() => all.extend(levels(item)?),
            plain => all.push(Level::new(plain, &item.span)),
        }
    }
    Ok(all)
}

/// A generator's `numeric`, in one spelling. It draws this many `features`.
pub(super) fn numeric(fields: &[Field], features: usize) -> Result<Vec<String>, Fault> {
    let node = find(fields, "numeric").filter(|node| node.value() != json!([]));
    let name = |item: &Node| {
        let name = item.text("numeric")?;
        if name != "*" && !(1..=features).any(|number| name == format!("x{number}")) {
            let message = format!("its features are `x1` to `x{features}`, and none is `{name}`");
            return Err(Fault::new(&item.span, message));
        }
        Ok(name.to_owned())
    };
    let items = node.map(Node::items).transpose()?.unwrap_or_default();
    let mut names: Vec<String> = items.iter().map(name).collect::<Result<_, _>>()?;
    names.sort();
    names.dedup();
    Ok(names)
}

/// A generator's `dependent_rows`.
pub(super) fn has_dependent_rows(fields: &[Field]) -> Result<bool, Fault> {
    let Some(node) = find(fields, "dependent_rows") else { return Ok(false) };
    node.value()
        .as_bool()
        .ok_or_else(|| Fault::new(&node.span, "`dependent_rows` is true or false"))
}

/// What a metric's keys and its host say of it.
pub(super) fn metric_traits(fields: &[Field], found: &Inspection) -> Result<MetricTraits, Fault> {
    let best = |node: &Node| match node.value() {
        Value::String(word) if same_name(&word, "highest") => Ok(Best::Highest),
        Value::String(word) if same_name(&word, "lowest") => Ok(Best::Lowest),
        other => other.as_f64().map(Best::At).ok_or_else(|| {
            let message = format!("`best` is \"highest\", \"lowest\" or a number, not {other}");
            Fault::new(&node.span, message)
        }),
    };
    let bound = |key: &str| {
        let number = |node: &Node| {
            let refusal = || Fault::new(&node.span, format!("`{key}` must be a number"));
            node.value().as_f64().ok_or_else(refusal)
        };
        find(fields, key).map(number).transpose()
    };
    let (least, most) = (bound("least")?, bound("most")?);
    if let Some(node) = find(fields, "most").filter(|_| least >= most) {
        return Err(Fault::new(&node.span, "`most` must be above `least`"));
    }
    let all = [MetricArgument::Score, MetricArgument::Probability, MetricArgument::Predicted];
    let is_taken = |argument: &_| found.takes.iter().any(|name| json!(argument) == **name);
    Ok(MetricTraits {
        takes: all.into_iter().filter(is_taken).collect(),
        best: find(fields, "best").map(best).transpose()?.or(found.best),
        least,
        most,
    })
}

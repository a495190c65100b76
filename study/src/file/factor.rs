//! Factors: the levels that a list or a range stands for, and their crossing.

use serde_json::{Map, Value};
use sim_core::Invalid;
use sim_core::method::{Parameter, TUNE, same_name};

use super::error::Fault;
use super::node::{Content, Node, Span, check_keys, find};

/// The most levels of a factor, or combinations of one table's factors.
pub(super) const MAX_LEVELS: usize = crate::MAX_SCENARIOS;

/// One value of a factor.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub value: Value,
    /// How a label writes it.
    pub text: String,
    pub span: Span,
}

impl Level {
    pub fn new(value: Value, span: &Span) -> Self {
        Self { text: label_text(&value), value, span: span.clone() }
    }
}

/// A key with its levels. With one level, it is simply a setting.
#[derive(Clone, Debug)]
pub(super) struct Factor {
    pub key: String,
    pub levels: Vec<Level>,
}

impl Factor {
    /// The setting `tune`, with these values for each parameter.
    pub fn tune(grid: Map<String, Value>, span: &Span) -> Self {
        let text = Vec::from_iter(grid.keys().map(String::as_str)).join("+");
        Self {
            key: TUNE.to_owned(),
            levels: vec![Level { value: grid.into(), text, span: span.clone() }],
        }
    }

    /// Reads what is written for `parameter`, whose values are plain data.
    pub fn of(parameter: &Parameter, node: &Node) -> Result<Self, Fault> {
        let as_written = |node: &Node| Level::new(node.value(), &node.span);
        let is_list = |node: &Node| matches!(node.content, Content::List(_));
        let levels = match &node.content {
            Content::List(items) if parameter.is_list() && items.iter().any(is_list) => {
                items.iter().map(as_written).collect()
            }
            _ if parameter.is_list() => vec![as_written(node)],
            _ => levels(node)?,
        };
        Ok(Self { key: parameter.name.clone(), levels })
    }
}

/// The levels of a value, a range, or a list of them.
pub(super) fn levels(node: &Node) -> Result<Vec<Level>, Fault> {
    let mut levels = Vec::new();
    for item in node.items()? {
        match item.content {
            Content::Table(_) => levels.extend(range(item)?),
            _ => levels.push(Level::new(item.value(), &item.span)),
        }
        within_limit(levels.len() as f64, MAX_LEVELS, "levels", &node.span)?;
    }
    Ok(levels)
}

fn range(node: &Node) -> Result<Vec<Level>, Fault> {
    let fields = node.fields("a range")?;
    check_keys(fields, "a range", &["from", "to", "by"])?;
    let number = |key: &str, default: Option<f64>| {
        let (value, span) = match find(fields, key) {
            Some(given) => (given.value().as_f64(), &given.span),
            None => (default, &node.span),
        };
        value.ok_or_else(|| Fault::new(span, format!("a range needs a number for `{key}`")))
    };
    let (from, to, by) = (number("from", None)?, number("to", None)?, number("by", Some(1.0))?);
    if by == 0.0 || (to - from) / by < 0.0 {
        return Err(Fault::new(
            &node.span,
            format!("steps of {by} never lead from {from} to {to}"),
        ));
    }
    if find(fields, "by").is_none() && (to - from + 1e-9).fract() > 1e-6 {
        return Err(Fault::new(&node.span, format!("a range from {from} to {to} needs a `by`")));
    }
    let count = ((to - from) / by + 1e-9).floor() + 1.0;
    within_limit(count, MAX_LEVELS, "levels", &node.span)?;
    // Levels go through decimal text, so that three steps of 0.1 give the 0.3 that a list would.
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, it)| it.len());
    let places = decimals(from).max(decimals(by));
    let level = |step: usize| {
        let text = format!("{:.places$}", from + step as f64 * by);
        let value = serde_json::from_str(&text);
        let value = value.map_err(|_| Fault::new(&node.span, "a number must be finite"))?;
        Ok(Level::new(value, &node.span))
    };
    (0..count as usize).map(level).collect()
}

/// Refuses more than `limit` of `what`.
pub(super) fn within_limit(count: f64, limit: usize, what: &str, span: &Span) -> Result<(), Fault> {
    if count > limit as f64 {
        let message = format!("this makes {count} {what}, and the limit is {limit}");
        return Err(Fault::new(span, message));
    }
    Ok(())
}

/// Every way to pick one position below each of `sizes`. The last varies fastest.
pub(super) fn positions(sizes: &[usize], span: &Span) -> Result<Vec<Vec<usize>>, Fault> {
    within_limit(
        sizes.iter().map(|&size| size as f64).product(),
        MAX_LEVELS,
        "combinations",
        span,
    )?;
    let pick = |mut number: usize| {
        let mut picks = vec![0; sizes.len()];
        for (pick, size) in picks.iter_mut().zip(sizes).rev() {
            (*pick, number) = (number % size, number / size);
        }
        picks
    };
    Ok((0..sizes.iter().product()).map(pick).collect())
}

/// Every combination of the levels of `factors`, which the table at `span` holds.
pub(super) fn cross<'a>(
    factors: &'a [Factor],
    span: &'a Span,
) -> Result<Vec<Combination<'a>>, Fault> {
    let sizes: Vec<_> = factors.iter().map(|factor| factor.levels.len()).collect();
    let combine = |picks: Vec<usize>| Combination {
        settings: factors.iter().zip(picks).map(|(it, pick)| (it, &it.levels[pick])).collect(),
        span,
    };
    Ok(positions(&sizes, span)?.into_iter().map(combine).collect())
}

/// One level of each factor of a table, in the order written.
#[derive(Clone, Debug)]
pub(super) struct Combination<'a> {
    settings: Vec<(&'a Factor, &'a Level)>,
    pub span: &'a Span,
}

impl<'a> Combination<'a> {
    /// The keys and their values.
    pub fn values(&self) -> Map<String, Value> {
        self.settings.iter().map(|(it, level)| (it.key.clone(), level.value.clone())).collect()
    }

    /// The settings whose keys pass `keep`.
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        let settings = self.settings.iter().filter(|(factor, _)| keep(&factor.key));
        Self { settings: settings.copied().collect(), span: self.span }
    }

    /// `kind` with every setting, or else `name` with those that vary.
    pub fn label(&self, kind: &str, name: Option<&str>) -> String {
        let shown = self.settings.iter().filter(|(it, _)| name.is_none() || it.levels.len() > 1);
        let shown: Vec<_> = shown.map(|(it, level)| format!("{}={}", it.key, level.text)).collect();
        match (name.unwrap_or(kind), shown.is_empty()) {
            (head, true) => head.to_owned(),
            (head, false) => format!("{head}({})", shown.join(", ")),
        }
    }

    /// Where the value of `key` is written, or else the table.
    pub fn place(&self, key: &str) -> &'a Span {
        let setting = self.settings.iter().find(|(factor, _)| same_name(&factor.key, key));
        setting.map_or(self.span, |(_, level)| &level.span)
    }

    /// Points a refusal at the value that it is about.
    pub fn fault(&self, invalid: Invalid) -> Fault {
        Fault::new(self.place(invalid.key.as_deref().unwrap_or_default()), invalid.message)
    }
}

/// A value as labels write it: TOML without quotes.
pub(super) fn label_text(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", join(items.iter().map(label_text).collect())),
        Value::Object(fields) => {
            let field = |(key, value)| format!("{key}={}", label_text(value));
            format!("{{{}}}", join(fields.iter().map(field).collect()))
        }
        other => other.to_string(),
    }
}

//! A method as it is written: a name, or a table whose parameters may be factors.

use serde_json::{Map, Value, json};
use sim_core::Method;
use sim_core::external::Language;
use sim_core::method::{Description, Entry, Family, Parameter, TUNE, same_name};
use sim_core::metrics::{Metric, MetricColumn};
use sim_core::pipeline::{FamilyVisitor, visit_family};

use super::error::Fault;
use super::external::Externals;
use super::factor::{
    Combination, Factor, Level, cross, label_text, levels, positions, within_limit,
};
use super::node::{Content, Field, Node, Span, find};
use crate::MAX_PIPELINES;

/// A name or a table, not yet looked up.
pub(super) struct Written<'a> {
    pub kind: &'a str,
    pub kind_span: &'a Span,
    /// The label that the user gave.
    pub name: Option<&'a str>,
    /// Every field but `kind` and `name`.
    pub parameters: Vec<&'a Field>,
    pub span: &'a Span,
    externals: &'a Externals<'a>,
}

impl<'a> Written<'a> {
    /// Reads what messages call `what`.
    pub fn read(node: &'a Node, what: &str, externals: &'a Externals) -> Result<Self, Fault> {
        let (kind, fields) = match &node.content {
            Content::Scalar(Value::String(_)) => (node, &[][..]),
            Content::Table(_) => {
                let fields = node.fields(what)?;
                let needed = || Fault::new(&node.span, format!("this {what} needs a `kind`"));
                (find(fields, "kind").ok_or_else(needed)?, fields)
            }
            _ => {
                let found = node.value();
                let message =
                    format!("write the {what} as a name in quotes or a table, not {found}");
                return Err(Fault::new(&node.span, message));
            }
        };
        Ok(Self {
            kind: kind.text("kind")?,
            kind_span: &kind.span,
            name: find(fields, "name").map(|name| name.text("name")).transpose()?,
            parameters: fields.iter().filter(|it| !it.is("kind") && !it.is("name")).collect(),
            span: &node.span,
            externals,
        })
    }

    /// Its entry in the registry of `F`. A refusal may suggest one of the names in `also`.
    pub fn entry<F: Family + ?Sized>(&self, also: &[&str]) -> Result<&'static Entry<F>, Fault> {
        Entry::find_beside(self.kind, also).map_err(|it| Fault::new(self.kind_span, it.message))
    }

    /// Its parameters, which belong to one of `descriptions`, as factors.
    pub fn factors(&self, descriptions: &[&Description]) -> Result<Vec<Factor>, Fault> {
        let known: Vec<_> = descriptions.iter().flat_map(|it| &it.parameters).collect();
        let owner = format!("`{}`", self.kind);
        let read = |field: &&Field| match field.is(TUNE) {
            true => tune(&field.value, &owner, &known, self.externals),
            false => factor(field, &owner, &known, self.externals),
        };
        self.parameters.iter().map(read).collect()
    }

    /// One method for each combination of its parameters.
    pub fn expand<F: Family + ?Sized>(&self, entry: &Entry<F>) -> Result<Vec<Choice<F>>, Fault> {
        if let Some(language) = Language::ALL.into_iter().find(|it| it.kind() == entry.name) {
            let methods =
                self.externals.expand(language, &self.parameters, self.name, self.span)?;
            let choice = |(method, label)| Choice { method, label, span: self.span.clone() };
            return Ok(methods.into_iter().map(choice).collect());
        }
        let factors = self.factors(&[&entry.description])?;
        let build = |it: &Combination| Choice::build(entry, it, it.label(entry.name, self.name));
        cross(&factors, self.span)?.iter().map(build).collect()
    }
}

/// One method with every parameter fixed.
pub(super) struct Choice<F: ?Sized> {
    pub method: Method<F>,
    pub label: String,
    pub span: Span,
}

impl<F: Family + ?Sized> Choice<F> {
    pub fn build(entry: &Entry<F>, settings: &Combination, label: String) -> Result<Self, Fault> {
        let method = entry.build(&settings.values()).map_err(|invalid| settings.fault(invalid))?;
        Ok(Self { method, label, span: settings.span.clone() })
    }
}

/// The methods that a name, a table or a list of them stands for.
pub(super) fn choices<F: Family + ?Sized>(
    node: &Node,
    externals: &Externals,
) -> Result<Vec<Choice<F>>, Fault> {
    let mut choices = Vec::new();
    for item in node.items()? {
        let written = Written::read(item, F::NAME, externals)?;
        choices.extend(written.expand(written.entry(&[])?)?);
        within_limit(choices.len() as f64, MAX_PIPELINES, "methods", &node.span)?;
    }
    Ok(choices)
}

fn factor(
    field: &Field,
    owner: &str,
    known: &[&Parameter],
    externals: &Externals,
) -> Result<Factor, Fault> {
    let Some(parameter) = known.iter().find(|parameter| field.is(&parameter.name)) else {
        let names = known.iter().map(|it| it.name.as_str());
        return Err(Fault::unknown_key(field, owner, names.chain(["name"]).collect()));
    };
    let Some(family) = parameter.family() else { return Factor::of(parameter, &field.value) };
    let nested =
        |node| visit_family(family, NestedMethods { node, externals }).expect("it is a family");
    let levels = if family == <dyn Metric>::NAME {
        let levels = |item| named_metric(item, externals).map_or_else(|| nested(item), Ok);
        field.value.items()?.iter().map(levels).collect::<Result<Vec<_>, _>>()?.concat()
    } else if parameter.is_list() {
        method_lists(&field.value, nested)?
    } else {
        nested(&field.value)?
    };
    Ok(Factor { key: parameter.name.clone(), levels })
}

/// The metric of the evaluation whose own `name` is the text of `node`, as a level.
fn named_metric(node: &Node, externals: &Externals) -> Option<Vec<Level>> {
    let (word, metrics) = (node.text("metric").ok()?, externals.metrics.borrow());
    let is_named =
        |it: &&MetricColumn| same_name(&it.name, word) && !same_name(it.metric.name(), word);
    let MetricColumn { name, metric } = metrics.iter().find(is_named)?;
    Some(vec![Level { value: json!(metric), text: name.clone(), span: node.span.clone() }])
}

/// The methods that a node stands for, as the levels of a parameter.
struct NestedMethods<'a> {
    node: &'a Node,
    externals: &'a Externals<'a>,
}

impl FamilyVisitor for NestedMethods<'_> {
    type Output = Result<Vec<Level>, Fault>;

    fn visit<F: Family + ?Sized>(self) -> Self::Output {
        let level =
            |Choice::<F> { method, label, span }| Level { value: json!(method), text: label, span };
        Ok(choices(self.node, self.externals)?.into_iter().map(level).collect())
    }
}

/// The levels of a parameter that is a list of methods. A list of such lists is a factor, and so is
/// any parameter that varies within one of the methods.
fn method_lists<'a>(
    node: &'a Node,
    nested: impl Fn(&'a Node) -> Result<Vec<Level>, Fault>,
) -> Result<Vec<Level>, Fault> {
    let is_factor = node.items()?.iter().any(|item| matches!(item.content, Content::List(_)));
    let mut levels = Vec::new();
    for list in if is_factor { node.items()? } else { std::slice::from_ref(node) } {
        let steps: Vec<Vec<Level>> = list.items()?.iter().map(&nested).collect::<Result<_, _>>()?;
        for picks in positions(&Vec::from_iter(steps.iter().map(Vec::len)), &list.span)? {
            let picked = || steps.iter().zip(&picks).map(|(step, &pick)| &step[pick]);
            levels.push(Level {
                value: picked().map(|level| level.value.clone()).collect(),
                text: label_text(&picked().map(|level| level.text.as_str()).collect()),
                span: list.span.clone(),
            });
        }
        within_limit(levels.len() as f64, MAX_PIPELINES, "methods", &node.span)?;
    }
    Ok(levels)
}

/// `tune` as a setting. Its label names the parameters, whose values may be hundreds.
fn tune(
    node: &Node,
    owner: &str,
    known: &[&Parameter],
    externals: &Externals,
) -> Result<Factor, Fault> {
    let mut grid = Map::new();
    for field in node.fields("`tune`")? {
        // A key with a dot is a nested method's, which checks it.
        let Factor { key, levels } = match field.key.contains('.') {
            true => Factor { key: field.key.clone(), levels: levels(&field.value)? },
            false => factor(field, owner, known, externals)?,
        };
        grid.insert(key, levels.into_iter().map(|level| level.value).collect());
    }
    Ok(Factor::tune(grid, &node.span))
}

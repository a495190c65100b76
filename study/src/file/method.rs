//! A method as it is written: a name, or a table whose parameters may be factors.

use serde_json::Value;
use sim_core::Method;
use sim_core::external::Language;
use sim_core::method::{Description, Entry, Family, Parameter};
use sim_core::rank::Ranking;

use super::error::Fault;
use super::external::Externals;
use super::factor::{Combination, Factor, Level, cross, within_limit};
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
        self.parameters.iter().map(|field| factor(field, &owner, &known, self.externals)).collect()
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
    if parameter.schema["x-family"] != <dyn Ranking>::NAME {
        return Factor::of(parameter, &field.value);
    }
    let level = |Choice::<dyn Ranking> { method, label, span }| Level {
        value: serde_json::json!(method),
        text: label,
        span,
    };
    let levels = choices(&field.value, externals)?.into_iter().map(level).collect();
    Ok(Factor { key: parameter.name.clone(), levels })
}

//! A TOML document in which every key and value knows its place in the text.

use serde_json::Value;
use sim_core::method::{hint, same_name};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::Fault;
pub(super) use super::error::Span;

/// The keys that belong above the first table.
const TOP_KEYS: [&str; 2] = ["seed", "replicates"];

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Scalar(Value),
    List(Vec<Node>),
    /// In the order written.
    Table(Vec<Field>),
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let start =
                text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |it| it + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            // Text from a web page or a word processor has these, and they look like the real thing.
            let cause = match line.chars().find(|letter| "\u{a0}‘’“”".contains(*letter)) {
                Some('\u{a0}') => "; this line has a no-break space",
                Some(_) => "; this line has curly quotes",
                None => "",
            };
            Fault::new(&span, format!("not TOML: {}{cause}", error.message()))
        })?;
        Self::convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn convert(value: &Spanned<DeValue>) -> Result<Self, Fault> {
        let span = value.span();
        let content = match value.get_ref() {
            DeValue::String(text) => Content::Scalar(text.as_ref().into()),
            DeValue::Boolean(flag) => Content::Scalar((*flag).into()),
            DeValue::Datetime(date) => Content::Scalar(date.to_string().into()),
            DeValue::Integer(number) => {
                let whole = i128::from_str_radix(number.as_str(), number.radix()).ok();
                let number = whole.and_then(serde_json::Number::from_i128);
                let refusal = || Fault::new(&span, "a whole number must fit in 64 bits");
                Content::Scalar(number.ok_or_else(refusal)?.into())
            }
            DeValue::Float(number) => {
                let number = number.as_str().parse().ok().and_then(serde_json::Number::from_f64);
                let refusal = || Fault::new(&span, "a number must be finite");
                Content::Scalar(number.ok_or_else(refusal)?.into())
            }
            DeValue::Array(items) => {
                Content::List(items.iter().map(Self::convert).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => Content::Table(fields(table)?),
        };
        Ok(Self { span, content })
    }

    /// The plain value, without places.
    pub fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(Self::value).collect(),
            Content::Table(fields) => {
                fields.iter().map(|field| (field.key.clone(), field.value.value())).collect()
            }
        }
    }

    /// A list's items, or else the node alone.
    pub fn items(&self) -> Result<&[Self], Fault> {
        match &self.content {
            Content::List(items) if items.is_empty() => {
                Err(Fault::new(&self.span, "an empty list leaves nothing to run"))
            }
            Content::List(items) => Ok(items),
            _ => Ok(std::slice::from_ref(self)),
        }
    }

    /// The fields of the table that messages call `what`.
    pub fn fields(&self, what: &str) -> Result<&[Field], Fault> {
        let Content::Table(fields) = &self.content else {
            let message = format!("{what} must be a table, not {}", self.value());
            return Err(Fault::new(&self.span, message));
        };
        for (index, field) in fields.iter().enumerate() {
            if fields[..index].iter().any(|earlier| earlier.is(&field.key)) {
                return Err(Fault::new(&field.key_span, format!("`{}` is given twice", field.key)));
            }
        }
        Ok(fields)
    }

    /// The text of the value of `key`.
    pub fn text(&self, key: &str) -> Result<&str, Fault> {
        match &self.content {
            Content::Scalar(Value::String(text)) if !text.trim().is_empty() => Ok(text.trim()),
            Content::Scalar(Value::String(_)) => {
                Err(Fault::new(&self.span, format!("`{key}` is empty")))
            }
            _ => Err(Fault::new(
                &self.span,
                format!("`{key}` must be one piece of text in quotes, not {}", self.value()),
            )),
        }
    }
}

impl Field {
    /// Whether its key is `name`, in any letter case.
    pub fn is(&self, name: &str) -> bool {
        same_name(&self.key, name)
    }
}

impl Fault {
    pub fn unknown_key(field: &Field, owner: &str, known: Vec<&str>) -> Self {
        let advice = match TOP_KEYS.iter().any(|key| field.is(key)) {
            true => "move it to the top of the file, above the first table".to_owned(),
            false => hint(&field.key, known),
        };
        Self::new(&field.key_span, format!("{owner} has no key `{}`; {advice}", field.key))
    }
}

/// The value of `key` among `fields`.
pub(super) fn find<'a>(fields: &'a [Field], key: &str) -> Option<&'a Node> {
    fields.iter().find(|field| field.is(key)).map(|field| &field.value)
}

/// Refuses a key of `owner` that is not among `known`.
pub(super) fn check_keys(fields: &[Field], owner: &str, known: &[&str]) -> Result<(), Fault> {
    match fields.iter().find(|field| !known.iter().any(|name| field.is(name))) {
        Some(field) => Err(Fault::unknown_key(field, owner, known.to_vec())),
        None => Ok(()),
    }
}

fn fields(table: &DeTable) -> Result<Vec<Field>, Fault> {
    let field = |(key, value): (&Spanned<toml::de::DeString>, _)| {
        let value = Node::convert(value)?;
        Ok(Field { key: key.get_ref().to_string(), key_span: key.span(), value })
    };
    let mut fields = table.iter().map(field).collect::<Result<Vec<_>, Fault>>()?;
    fields.sort_by_key(|field| field.key_span.start);
    Ok(fields)
}

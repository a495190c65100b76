//! Reads a parameter type's JSON Schema, to describe its fields and to check values against them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::invalid::Invalid;

/// What a method does, and its parameters.
#[derive(Clone, Debug)]
pub struct Description {
    /// The doc comment of its parameter type.
    pub doc: String,
    /// In the order of the type's fields.
    pub parameters: Vec<Parameter>,
}

/// One parameter of a method.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The key in study files.
    pub name: String,
    /// The field's doc comment.
    pub doc: String,
    /// The value when it is left out; null where `doc` says what happens then.
    pub default: Value,
    /// Whether it has to be given.
    pub required: bool,
    /// The JSON Schema of one value.
    pub schema: Value,
}

impl Description {
    /// Describes the fields of `T`.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let fields = schema["properties"].as_object().into_iter().flatten();
        let parameters = fields.map(|(name, field)| Parameter {
            name: name.clone(),
            doc: doc(field),
            default: field["default"].clone(),
            required: required.iter().any(|key| key == name),
            schema: field.clone(),
        });
        Self { doc: doc(&schema), parameters: parameters.collect() }
    }

    /// The parameter of `owner` called `key`, in any letter case.
    pub fn parameter(&self, owner: &str, key: &str) -> Result<&Parameter, Invalid> {
        self.parameters.iter().find(|parameter| same_name(&parameter.name, key)).ok_or_else(|| {
            let hint = hint(key, self.parameters.iter().map(|it| it.name.as_str()).collect());
            Invalid::at(key, format!("`{owner}` has no parameter `{key}`; {hint}"))
        })
    }

    pub(super) fn read<T: DeserializeOwned>(
        &self,
        owner: &str,
        given: &Map<String, Value>,
    ) -> Result<T, Invalid> {
        let mut checked = Map::new();
        for (key, value) in given {
            let parameter = self.parameter(owner, key)?;
            let value = parameter.check(value).map_err(|message| Invalid::at(key, message))?;
            if checked.insert(parameter.name.clone(), value).is_some() {
                return Err(Invalid::at(key, format!("`{}` is given twice", parameter.name)));
            }
        }
        let is_missing = |it: &&Parameter| it.required && !checked.contains_key(&it.name);
        if let Some(Parameter { name, doc, .. }) = self.parameters.iter().find(is_missing) {
            return Err(Invalid { key: None, message: format!("`{owner}` needs `{name}`. {doc}") });
        }
        serde_path_to_error::deserialize(Value::Object(checked)).map_err(|error| {
            let key = error.path().iter().next().map(ToString::to_string);
            let place = key.as_deref().unwrap_or(owner);
            Invalid { message: format!("`{place}`: {}", error.inner()), key }
        })
    }
}

impl Parameter {
    /// The family of the methods that it takes, if it takes one or a list of them.
    pub fn family(&self) -> Option<&str> {
        self.schema["x-family"].as_str().or(self.schema["items"]["x-family"].as_str())
    }

    /// Whether one value is itself a list, so that only a list of lists is a factor.
    pub fn is_list(&self) -> bool {
        self.allows("array")
    }

    fn allows(&self, kind: &str) -> bool {
        let kinds = &self.schema["type"];
        kinds == kind || kinds.as_array().is_some_and(|kinds| kinds.iter().any(|it| it == kind))
    }

    /// Holds a number to its range, and reads `1e3` as a whole number. The rest is serde's.
    fn check(&self, value: &Value) -> Result<Value, String> {
        let whole = self.allows("integer");
        let numeric = whole || self.allows("number");
        let is_other_kind =
            (value.is_string() && self.allows("string")) || (value.is_array() && self.is_list());
        if !numeric || value.is_null() || is_other_kind {
            return Ok(value.clone());
        }
        type Holds = fn(&f64, &f64) -> bool;
        let rules: [(&str, &str, Holds); 4] = [
            ("minimum", "at least", f64::ge),
            ("exclusiveMinimum", "above", f64::gt),
            ("maximum", "at most", f64::le),
            ("exclusiveMaximum", "below", f64::lt),
        ];
        let limits = rules.iter().filter_map(|(keyword, words, holds)| {
            Some((self.schema[keyword].as_f64()?, words, holds))
        });
        let fits = |number: &f64| {
            (!whole || number.fract() == 0.0)
                && limits.clone().all(|(limit, _, holds)| holds(number, &limit))
        };
        match value.as_f64().filter(fits) {
            Some(_) if whole && value.is_u64() => Ok(value.clone()),
            Some(number) if whole => Ok((number as i64).into()),
            // Adding zero turns -0 into 0, which would otherwise be a second identity.
            Some(number) => Ok((number + 0.0).into()),
            None => {
                let kind = if whole { "a whole number" } else { "a number" };
                let range: Vec<_> =
                    limits.map(|(limit, words, _)| format!(" {words} {limit}")).collect();
                Err(format!("`{}` must be {kind}{}, not {value}", self.name, range.join(" and")))
            }
        }
    }
}

/// Reads any table of settings by the rules that a method's parameters follow.
pub fn parse<T: JsonSchema + DeserializeOwned>(
    owner: &str,
    given: &Map<String, Value>,
) -> Result<T, Invalid> {
    Description::of::<T>().read(owner, given)
}

/// Whether two names differ only in letter case, or in `-` for `_`.
pub fn same_name(left: &str, right: &str) -> bool {
    let plain = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    left.bytes().map(plain).eq(right.bytes().map(plain))
}

/// The choice that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |choice: &str| strsim::jaro_winkler(&word, &choice.to_lowercase());
    let close = choices.into_iter().filter(|choice| likeness(choice) > 0.75);
    close.min_by(|left, right| likeness(right).total_cmp(&likeness(left)))
}

/// What to tell someone who wrote `word` in place of one of `choices`.
pub fn hint(word: &str, choices: Vec<&str>) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => "it takes none".to_owned(),
        None => format!("choose from {}", choices.join(", ")),
    }
}

fn doc(schema: &Value) -> String {
    // A heading starts what is only for Rust's readers, such as an example.
    let text = schema["description"].as_str().unwrap_or_default();
    let paragraphs = text.split("\n\n").take_while(|paragraph| !paragraph.starts_with("# "));
    paragraphs.map(|text| text.replace('\n', " ")).collect::<Vec<_>>().join("\n\n")
}

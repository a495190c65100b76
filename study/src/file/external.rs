//! `kind = "python"` and `kind = "r"`: users' own methods.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sim_core::external::{External, Language};
use sim_core::generate::Generator;
use sim_core::method::{Description, Family};
use sim_core::{Failure, Method};

use super::error::Fault;
use super::factor::{Combination, Factor, Level, cross, levels};
use super::node::{Content, Field, Node, Span, find};
use super::{paths, trial};
use crate::{Code, Id, Interpreters, Loader};

/// The most bytes in the files of one method.
const MAX_BYTES: u64 = 100_000_000;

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

pub(super) fn description() -> Description {
    Description::of::<Keys>()
}

/// Loads a study's external methods, and keeps their files.
pub(super) struct Externals<'a> {
    pub folder: &'a Path,
    pub interpreters: Interpreters,
    pub code: RefCell<BTreeMap<Id, Arc<Code>>>,
    loader: Loader,
}

impl<'a> Externals<'a> {
    pub fn new(folder: &'a Path, mut interpreters: Interpreters, loader: Loader) -> Self {
        for program in [&mut interpreters.python, &mut interpreters.r] {
            if program.contains('/') {
                // Not through its links: a virtual environment's interpreter is one.
                let path = paths::resolve(folder, program);
                *program = std::path::absolute(&path).unwrap_or(path).display().to_string();
            }
        }
        Self { folder, interpreters, code: RefCell::default(), loader }
    }

    /// One method for each combination of the levels in `vary`, with its label. `parameters` are
    /// the fields of the table at `span`, but for its `kind` and its `name`.
    pub fn expand<F: Family + ?Sized>(
        &self,
        language: Language,
        parameters: &[&Field],
        name: Option<&str>,
        span: &Span,
    ) -> Result<Vec<(Method<F>, String)>, Fault> {
        let fields: Vec<Field> = parameters.iter().copied().cloned().collect();
        let keys = description().parameters;
        let keys: Vec<_> = keys.iter().map(|it| it.name.as_str()).chain(["name"]).collect();
        super::node::check_keys(&fields, &format!("`{}`", language.kind()), &keys)?;
        let needed = || Fault::new(span, format!("`{}` needs `call`", language.kind()));
        let call_node = find(&fields, "call").ok_or_else(needed)?;
        let (call, code) = self.gather(language, call_node, find(&fields, "files"))?;
        let factors = arguments(&fields)?;

        let at_call = |failure: Failure| Fault::new(&call_node.span, failure.0);
        let build = |(index, settings): (usize, &Combination)| {
            let (call, args, id) = (call.clone(), settings.values(), code.id().to_string());
            let mut method = External { language, call, args, code: id, ..External::default() };
            method.packages =
                (self.loader)(&self.interpreters, &code, F::NAME, &method).map_err(|cause| {
                    at_call(Failure(format!("cannot load `{}`: {cause}", method.call)))
                })?;
            if F::NAME == <dyn Generator>::NAME {
                method.shape = Some(trial::shape(&method, index == 0).map_err(at_call)?);
            }
            let built = Method::from_value(&json!(method)).map_err(|it| settings.fault(it))?;
            Ok((built, settings.label(&method.call, name)))
        };
        cross(&factors, span)?.iter().enumerate().map(build).collect()
    }

    /// The call as its host reads it, and the method's files.
    fn gather(
        &self,
        language: Language,
        call: &Node,
        helpers: Option<&Node>,
    ) -> Result<(String, Arc<Code>), Fault> {
        let (ending, example) = match language {
            Language::Python => {
                (".py", "\"my_method.py:resample\" or \"imblearn.combine:SMOTEENN\"")
            }
            Language::R => (".r", "\"my_method.R:resample\" or \"mypackage:resample\""),
        };
        let parts = call.text("call")?.rsplit_once(':');
        let parts = parts.map(|(place, name)| (place.trim_end_matches(':').trim(), name.trim()));
        let Some((place, name)) = parts.filter(|it| !it.0.is_empty() && !it.1.is_empty()) else {
            return Err(Fault::new(&call.span, format!("write `call` as in {example}")));
        };
        let mut files = BTreeMap::new();
        let place = match place.to_lowercase().ends_with(ending) {
            true => self.read(place, &call.span, &mut files)?,
            false => place.to_owned(),
        };
        let helpers = helpers.filter(|node| node.value() != json!([]));
        for helper in helpers.map(Node::items).transpose()?.unwrap_or_default() {
            self.read(helper.text("files")?, &helper.span, &mut files)?;
        }
        let code = Code::new(files);
        let mut known = self.code.borrow_mut();
        Ok((format!("{place}:{name}"), known.entry(code.id()).or_insert(code.into()).clone()))
    }

    /// Adds the files that `written` names, and gives the name of the last.
    fn read(
        &self,
        written: &str,
        span: &Span,
        files: &mut BTreeMap<String, Vec<u8>>,
    ) -> Result<String, Fault> {
        let refuse = |message: String| Fault::new(span, message);
        let mut name = String::new();
        for path in paths::matches(self.folder, written, None).map_err(refuse)? {
            let unreadable = |cause| refuse(format!("cannot read {}: {cause}", path.display()));
            let held: u64 = files.values().map(|content| content.len() as u64).sum();
            if held + path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
                let limit = MAX_BYTES / 1_000_000;
                return Err(refuse(format!("a method's files may hold at most {limit} MB")));
            }
            let content = std::fs::read(&path).map_err(unreadable)?;
            name = paths::travelling_name(self.folder, &path);
            if *files.entry(name.clone()).or_insert_with(|| content.clone()) != content {
                return Err(refuse(format!("two of the method's files are called {name}")));
            }
        }
        Ok(name)
    }
}

/// `args` as factors of one level, then `vary`. Their keys are the user's, so letter case counts.
fn arguments(fields: &[Field]) -> Result<Vec<Factor>, Fault> {
    let mut factors: Vec<Factor> = Vec::new();
    for (table, varies) in [("args", false), ("vary", true)] {
        let Some(node) = find(fields, table) else { continue };
        let Content::Table(arguments) = &node.content else {
            let message = format!("`{table}` must be a table, as in {{ k = ... }}");
            return Err(Fault::new(&node.span, message));
        };
        for Field { key, key_span, value } in arguments {
            if factors.iter().any(|factor| factor.key == *key) {
                return Err(Fault::new(key_span, format!("`{key}` is in both `args` and `vary`")));
            }
            let mut factor = Factor { key: key.clone(), levels: Vec::new() };
            for item in if varies { value.items()? } else { std::slice::from_ref(value) } {
                match item.value() {
                    range if varies && range.get("from").is_some() => {
                        factor.levels.extend(levels(item)?);
                    }
                    plain => factor.levels.push(Level::new(plain, &item.span)),
                }
            }
            factors.push(factor);
        }
    }
    Ok(factors)
}

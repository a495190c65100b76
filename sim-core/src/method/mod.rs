//! Methods by name: what turns `{ kind = "smote", k = 3 }` into something that runs.
//!
//! A method's parameter type is the only place where its names, defaults, ranges and
//! documentation are written. Parsing, identity and the list of methods derive from it.

mod schema;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

pub use schema::{Description, Parameter, hint, nearest, parse, same_name};

/// The versions of the stages that a result depends on, by name.
pub type Versions = BTreeMap<String, u32>;

/// A name or a parameter that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    /// The key at fault, so that a caller can point at its line.
    pub key: Option<String>,
    /// The rule, and the value that breaks it.
    pub message: String,
}

impl Invalid {
    /// A fault in the value of `key`.
    pub fn at(key: &str, message: impl Into<String>) -> Self {
        Self { key: Some(key.to_owned()), message: message.into() }
    }
}

/// The parameters of one method.
///
/// Doc comments, `#[serde(default)]` and `#[schemars(range(..))]` on the type are its manual and
/// its checks. A field added after a release takes `skip_serializing_if` for the value that gives
/// the old behaviour, which keeps it out of keys and seeds.
pub trait Parameters: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// The name in study files.
    const NAME: &str;
    /// Raised whenever the method's values change, so that stored rows are recomputed.
    const VERSION: u32;
    /// The paper or library that defines it.
    const SOURCE: &str;

    /// Checks the rules that span several fields, and gives equal methods one spelling.
    fn resolve(self) -> Result<Self, Invalid> {
        Ok(self)
    }

    /// The versions of the methods nested in this one.
    fn nested_versions(&self) -> Versions {
        Versions::new()
    }
}

/// One stage's kind of method, such as `dyn Model`.
pub trait Family: Send + Sync + 'static {
    /// The stage's name in messages.
    const NAME: &str;

    /// Every built-in method of the family.
    fn registry() -> &'static [Entry<Self>];

    /// The entries of [external](crate::external) methods, if the family takes them.
    fn hosted() -> &'static [Entry<Self>] {
        &[]
    }
}

/// Parameters that make a method of the family `F`.
pub trait Member<F: ?Sized>: Parameters {
    /// Forgets the concrete type.
    fn erase(self) -> Arc<F>;
}

/// Declares a trait to be a [`Family`], with the expression that lists its entries, and the one
/// for its external entries if it takes those.
macro_rules! family {
    ($stage:ident, $name:literal, $entries:expr $(, $hosted:expr)?) => {
        impl $crate::method::Family for dyn $stage {
            const NAME: &str = $name;

            fn registry() -> &'static [$crate::method::Entry<Self>] {
                static ENTRIES: std::sync::LazyLock<Vec<$crate::method::Entry<dyn $stage>>> =
                    std::sync::LazyLock::new(|| $entries.into_iter().collect());
                &ENTRIES
            }

            $(fn hosted() -> &'static [$crate::method::Entry<Self>] {
                static ENTRIES: std::sync::LazyLock<Vec<$crate::method::Entry<dyn $stage>>> =
                    std::sync::LazyLock::new($hosted);
                &ENTRIES
            })?
        }

        impl<T: $stage + $crate::method::Parameters> $crate::method::Member<dyn $stage> for T {
            fn erase(self) -> std::sync::Arc<dyn $stage> {
                std::sync::Arc::new(self)
            }
        }
    };
}
pub(crate) use family;

type Build<F> = dyn Fn(&Map<String, Value>) -> Result<Method<F>, Invalid> + Send + Sync;

/// One method in a family's registry.
pub struct Entry<F: ?Sized> {
    /// The name in study files.
    pub name: &'static str,
    /// The version of its values.
    pub version: u32,
    /// The paper or library that defines it.
    pub source: &'static str,
    /// What it does, and its parameters.
    pub description: Description,
    build: Box<Build<F>>,
}

impl<F: Family + ?Sized> Entry<F> {
    pub(crate) fn of<P: Member<F>>() -> Self {
        let description = Description::of::<P>();
        let rules = description.clone();
        Self {
            name: P::NAME,
            version: P::VERSION,
            source: P::SOURCE,
            description,
            build: Box::new(move |given| {
                Method::resolved(P::NAME, P::VERSION, rules.read::<P>(P::NAME, given)?)
            }),
        }
    }

    /// One of several entries that share the parameters `P`, whose field `kind` gets its name.
    pub(crate) fn of_kind<P: Member<F>>(name: &'static str, version: u32) -> Self {
        let entry = Self::of::<P>();
        let rules = entry.description.clone();
        let build = move |given: &Map<String, Value>| {
            let mut given = given.clone();
            given.insert("kind".to_owned(), name.into());
            Method::resolved(name, version, rules.read::<P>(name, &given)?)
        };
        Self { name, version, build: Box::new(build), ..entry }
    }

    /// The same method, serving another family.
    pub(crate) fn adapt<G: Family + ?Sized>(&'static self, wrap: fn(Arc<F>) -> Arc<G>) -> Entry<G> {
        Entry {
            name: self.name,
            version: self.version,
            source: self.source,
            description: self.description.clone(),
            build: Box::new(move |given| {
                let Method { inner, spec } = self.build(given)?;
                Ok(Method { inner: wrap(inner), spec })
            }),
        }
    }

    /// The entry called `name`, in any letter case.
    pub fn find(name: &str) -> Result<&'static Self, Invalid> {
        Self::find_beside(name, &[])
    }

    /// As [`Self::find`], for a caller that knows the names in `also` too.
    pub fn find_beside(name: &str, also: &[&str]) -> Result<&'static Self, Invalid> {
        let entries = F::registry().iter().chain(F::hosted());
        entries.clone().find(|entry| same_name(entry.name, name)).ok_or_else(|| {
            let names = entries.map(|entry| entry.name).chain(also.iter().copied());
            let hint = hint(name, names.collect());
            Invalid::at("kind", format!("there is no {} called `{name}`; {hint}", F::NAME))
        })
    }

    /// The method with these parameters, and defaults for the rest.
    pub fn build(&self, parameters: &Map<String, Value>) -> Result<Method<F>, Invalid> {
        (self.build)(parameters)
    }
}

struct Spec {
    name: &'static str,
    identity: String,
    versions: Versions,
}

/// A method with checked parameters. It dereferences to its family's trait.
///
/// It is serialised as a table of `kind` and every resolved parameter, and read from such a table
/// or from a bare name.
pub struct Method<F: ?Sized> {
    inner: Arc<F>,
    spec: Arc<Spec>,
}

impl<F: Family + ?Sized> Method<F> {
    /// Checks `parameters`, which need not belong to a registered method.
    pub fn new<P: Member<F>>(parameters: P) -> Result<Self, Invalid> {
        Entry::of::<P>().build(&to_map(&parameters))
    }

    /// The registered method called `name`, with its defaults.
    pub fn named(name: &str) -> Result<Self, Invalid> {
        Entry::find(name)?.build(&Map::new())
    }

    /// Reads a name, or a table of `kind` and parameters.
    pub fn from_value(value: &Value) -> Result<Self, Invalid> {
        let mut parameters = value.as_object().cloned().unwrap_or_default();
        match parameters.remove("kind").as_ref().unwrap_or(value) {
            Value::String(name) => Entry::find(name)?.build(&parameters),
            _ => Err(Invalid::at(
                "kind",
                format!("a {} is a name, or a table with a `kind`, not {value}", F::NAME),
            )),
        }
    }

    fn resolved<P: Member<F>>(
        name: &'static str,
        version: u32,
        parameters: P,
    ) -> Result<Self, Invalid> {
        let parameters = parameters.resolve()?;
        let mut resolved = Value::Object(to_map(&parameters));
        resolved["kind"] = name.into();
        resolved.sort_all_objects();
        let mut versions = parameters.nested_versions();
        versions.insert(format!("{} {name}", F::NAME), version);
        let spec = Spec { name, identity: resolved.to_string(), versions };
        Ok(Self { inner: parameters.erase(), spec: Arc::new(spec) })
    }
}

impl<F: ?Sized> Method<F> {
    /// The name in study files.
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// `kind` and every resolved parameter as JSON with sorted keys: equal for equal methods,
    /// however they were written. It holds no version.
    pub fn identity(&self) -> &str {
        &self.spec.identity
    }

    /// Its version, and those of the methods nested in it.
    pub fn versions(&self) -> &Versions {
        &self.spec.versions
    }
}

fn to_map(parameters: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(parameters) {
        Ok(Value::Object(map)) => map,
        _ => unreachable!("parameters are a struct with named fields"),
    }
}

impl<F: ?Sized> Deref for Method<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.inner
    }
}

impl<F: ?Sized> Clone for Method<F> {
    fn clone(&self) -> Self {
        Self { inner: Arc::clone(&self.inner), spec: Arc::clone(&self.spec) }
    }
}

impl<F: ?Sized> PartialEq for Method<F> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<F: ?Sized> fmt::Debug for Method<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.identity())
    }
}

impl<F: ?Sized> Serialize for Method<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let resolved: Value = serde_json::from_str(self.identity()).expect("it is JSON");
        resolved.serialize(serializer)
    }
}

impl<'de, F: Family + ?Sized> Deserialize<'de> for Method<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl<F: Family + ?Sized> JsonSchema for Method<F> {
    fn schema_name() -> Cow<'static, str> {
        F::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "object"], "x-family": F::NAME })
    }
}

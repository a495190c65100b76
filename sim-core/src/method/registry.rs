//! Families of methods, the entries of their registries, and the methods that those build.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::invalid::Invalid;
use super::schema::{Description, hint, same_name};
use super::spec::{Spec, Versions};
use super::tune::{self, Grid, TUNE};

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
    ///
    /// # Errors
    /// If the fields break such a rule.
    fn resolve(self) -> Result<Self, Invalid> {
        Ok(self)
    }

    /// The methods that are nested in this one. Their versions become part of its own.
    fn children(&self) -> Vec<Arc<Spec>> {
        Vec::new()
    }

    /// The versions of parts that only some values of its parameters use. Raising one of these
    /// leaves the other variants their keys.
    fn part_versions(&self) -> Versions {
        Versions::new()
    }
}

/// One stage's kind of method, such as `dyn Model`.
pub trait Family: Send + Sync + 'static {
    /// The stage's name in messages.
    const NAME: &str;
    /// The method that stands where a study names none.
    const OMITTED: &str;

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
    ($stage:ident, $name:literal, omitted = $omitted:literal, $entries:expr $(, $hosted:expr)?) => {
        impl $crate::method::Family for dyn $stage {
            const NAME: &str = $name;
            const OMITTED: &str = $omitted;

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
    ($stage:ident, $name:literal, $($rest:tt)*) => {
        family!($stage, $name, omitted = "none", $($rest)*);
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
    build_untuned: Box<Build<F>>,
}

impl<F: Family + ?Sized> Entry<F> {
    pub(crate) fn of<P: Member<F>>() -> Self {
        Self::of_kind::<P>(P::NAME, P::VERSION)
    }

    /// One of several entries that share the parameters `P`. A field `kind` gets its name.
    pub(crate) fn of_kind<P: Member<F>>(name: &'static str, version: u32) -> Self {
        let description = Description::of::<P>();
        let rules = description.clone();
        let build = move |given: &Map<String, Value>| {
            let mut given = Cow::Borrowed(given);
            if rules.parameters.iter().any(|parameter| parameter.name == "kind") {
                given.to_mut().insert("kind".to_owned(), name.into());
            }
            let parameters = rules.read::<P>(name, &given)?.resolve()?;
            let (resolved, children) = (json!(parameters), parameters.children());
            let mut versions = parameters.part_versions();
            versions.insert(format!("{} {name}", F::NAME), version);
            Ok(Method::untuned(
                Spec::new((F::NAME, name), resolved, versions, children),
                parameters.erase(),
            ))
        };
        Self { name, version, source: P::SOURCE, description, build_untuned: Box::new(build) }
    }

    /// The entry of a method that has no parameters.
    pub(crate) fn plain(name: &'static str, version: u32, doc: &str, method: Arc<F>) -> Self {
        let description = Description { doc: doc.to_owned(), parameters: Vec::new() };
        let rules = description.clone();
        let build = move |given: &Map<String, Value>| {
            let versions = [(format!("{} {name}", F::NAME), version)].into();
            let spec = Spec::new((F::NAME, name), rules.read(name, given)?, versions, Vec::new());
            Ok(Method::untuned(spec, Arc::clone(&method)))
        };
        Self { name, version, source: "", description, build_untuned: Box::new(build) }
    }

    /// The same method, serving another family.
    pub(crate) fn adapt<G: Family + ?Sized>(&'static self, wrap: fn(Arc<F>) -> Arc<G>) -> Entry<G> {
        Entry {
            name: self.name,
            version: self.version,
            source: self.source,
            description: self.description.clone(),
            build_untuned: Box::new(move |given| {
                let Method { inner, spec, .. } = (self.build_untuned)(given)?;
                Ok(Method { inner: wrap(inner), spec, grid: None })
            }),
        }
    }

    /// The entry called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none, with the nearest name.
    pub fn find(name: &str) -> Result<&'static Self, Invalid> {
        Self::find_beside(name, &[])
    }

    /// As [`Self::find`], for a caller that knows the names in `also` too.
    ///
    /// # Errors
    /// If there is none, with the nearest name.
    pub fn find_beside(name: &str, also: &[&str]) -> Result<&'static Self, Invalid> {
        let entries = F::registry().iter().chain(F::hosted());
        entries.clone().find(|entry| same_name(entry.name, name)).ok_or_else(|| {
            let names = entries.map(|entry| entry.name).chain(also.iter().copied());
            let hint = hint(name, names.collect());
            Invalid::at("kind", format!("there is no {} called `{name}`; {hint}", F::NAME))
        })
    }

    /// The method with these parameters, and defaults for the rest. Those under `tune` are lists
    /// of values to choose from.
    ///
    /// # Errors
    /// If a parameter is unknown, missing or out of its range.
    pub fn build(&self, parameters: &Map<String, Value>) -> Result<Method<F>, Invalid> {
        let mut table = Value::Object(parameters.clone());
        let written = Grid::take(&mut table)?;
        let candidates = |grid: &Grid| -> Result<Vec<Candidate<F>>, Invalid> {
            let candidate = |values| {
                let table = tune::with_values(&table, &values)?;
                let method = (self.build_untuned)(table.as_object().expect("a table"))?;
                Ok(Candidate { values, method })
            };
            grid.combinations().into_iter().map(candidate).collect()
        };
        let mut as_written = candidates(&written)?;
        if written.0.is_empty() {
            return Ok(as_written.remove(0).method);
        }
        if as_written.iter().any(|it| it.method.spec.children.iter().any(|child| child.is_tuned)) {
            return Err(Invalid::at(
                TUNE,
                "a value under `tune` cannot have a `tune` of its own; list each variant",
            ));
        }
        let tables: Vec<Value> = as_written.iter().map(|it| json!(it.method)).collect();
        let grid = written.resolved(&tables)?;
        let candidates = if grid == written { as_written } else { candidates(&grid)? };

        let resolved = grid.written_into(json!(candidates[0].method));
        // The stored table must give these same candidates again.
        let others_agree = |it: &Candidate<F>| grid.written_into(json!(it.method)) == resolved;
        if !candidates.iter().all(others_agree) {
            let message = "a parameter under `tune` changes others. Tune `components` inside the ranking, as in \
                `ranking = { kind = \"pcl\", tune = { components = [1, 2] } }`, and write no penalty as `c = 1e12`";
            return Err(Invalid::at(TUNE, message));
        }
        let children = candidates.iter().map(|it| Arc::clone(&it.method.spec)).collect();
        let spec = Spec::new(
            (F::NAME, self.name),
            resolved,
            [("tuning".to_owned(), tune::VERSION)].into(),
            children,
        );
        let inner = Arc::clone(&candidates[0].method.inner);
        Ok(Method { inner, spec: Arc::new(spec), grid: Some(candidates.into()) })
    }
}

/// A method with checked parameters. It dereferences to its family's trait, and a tuned one to
/// its first candidate.
///
/// It is serialised as a table of `kind` and every resolved parameter, and read from such a table
/// or from a bare name.
pub struct Method<F: ?Sized> {
    inner: Arc<F>,
    spec: Arc<Spec>,
    grid: Option<Arc<[Candidate<F>]>>,
}

/// One combination of a method's tuned parameters.
struct Candidate<F: ?Sized> {
    /// The value of each tuned parameter.
    values: Map<String, Value>,
    /// The method with those values.
    method: Method<F>,
}

impl<F: Family + ?Sized> Method<F> {
    /// Checks `parameters`, which need not belong to a registered method.
    ///
    /// # Errors
    /// If one is out of its range.
    pub fn new<P: Member<F>>(parameters: P) -> Result<Self, Invalid> {
        let table = json!(parameters);
        Entry::of::<P>().build(table.as_object().expect("parameters have named fields"))
    }

    /// The registered method called `name`, with its defaults.
    ///
    /// # Errors
    /// If there is none, or it has a parameter without a default.
    pub fn named(name: &str) -> Result<Self, Invalid> {
        Entry::find(name)?.build(&Map::new())
    }

    /// Reads a name, or a table of `kind` and parameters.
    ///
    /// # Errors
    /// If the kind or a parameter is unknown, or a parameter is missing or out of its range.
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

    /// The method that stands where a study names none.
    pub(crate) fn omitted() -> Self {
        Self::named(F::OMITTED).expect("it is registered")
    }

    /// Whether it is the method that stands where a study names none.
    pub fn is_omitted(&self) -> bool {
        self.name() == F::OMITTED
    }

    fn untuned(spec: Spec, inner: Arc<F>) -> Self {
        Self { inner, spec: Arc::new(spec), grid: None }
    }
}

impl<F: ?Sized> Method<F> {
    /// The name in study files.
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// See [`Spec::identity`].
    pub fn identity(&self) -> &str {
        &self.spec.identity
    }

    /// Its version, and those of the methods nested in it.
    pub fn versions(&self) -> &Versions {
        &self.spec.versions
    }

    /// It as plain data.
    pub fn spec(&self) -> &Arc<Spec> {
        &self.spec
    }

    /// Whether any of its parameters is under `tune`.
    pub fn is_tuned(&self) -> bool {
        self.grid.is_some()
    }

    /// The methods that tuning chooses from, in the order that breaks ties; itself if it is not tuned.
    pub fn candidates(&self) -> Vec<&Self> {
        match &self.grid {
            Some(grid) => grid.iter().map(|candidate| &candidate.method).collect(),
            None => vec![self],
        }
    }

    /// One of its [`Self::candidates`].
    pub fn candidate(&self, position: usize) -> &Self {
        self.grid.as_ref().map_or(self, |grid| &grid[position].method)
    }

    /// The tuned values of one of its [`Self::candidates`].
    pub fn tuned_values(&self, candidate: usize) -> impl Iterator<Item = (&String, &Value)> {
        self.grid.iter().flat_map(move |grid| &grid[candidate].values)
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
        Self {
            inner: Arc::clone(&self.inner),
            spec: Arc::clone(&self.spec),
            grid: self.grid.clone(),
        }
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

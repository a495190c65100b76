//! `kind = "python"` and `kind = "r"`: users' own methods.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::json;
use sim_core::external::{External, Language};
use sim_core::generate::Generator;
use sim_core::method::{Family, Spec, TUNE, first_candidate};
use sim_core::metrics::{Metric, MetricColumn};
use sim_core::split::Design;
use sim_core::{Evaluation, Failure, Method, Source};

use super::error::Fault;
use super::external_keys as keys;
use super::factor::{Combination, cross};
use super::node::{Field, Node, Span, check_keys, find};
use super::placed::Placed;
use super::{paths, trial};
use crate::{Code, Id, Inspection, Interpreters, Loader};

/// The most bytes in the files of one method.
const MAX_BYTES: u64 = 100_000_000;

/// Loads a study's external methods, and keeps their files.
pub(super) struct Externals<'a> {
    pub folder: &'a Path,
    pub interpreters: Interpreters,
    pub code: RefCell<BTreeMap<Id, Arc<Code>>>,
    /// The evaluation's metrics, which a method's parameter may name.
    pub metrics: RefCell<Vec<MetricColumn>>,
    loader: Loader,
    /// What was found of the external methods within a method, by its family and identity.
    inspected: RefCell<HashMap<(&'static str, String), Inspections>>,
    /// The identities of the generators that have `dependent_rows`.
    dependent: RefCell<HashSet<String>>,
}

type Inspections = Rc<[Inspection]>;

impl<'a> Externals<'a> {
    pub fn new(folder: &'a Path, mut interpreters: Interpreters, loader: Loader) -> Self {
        for program in [&mut interpreters.python, &mut interpreters.r] {
            if program.contains('/') {
                // Not through its links: a virtual environment's interpreter is one.
                let path = paths::resolve(folder, program);
                *program = std::path::absolute(&path).unwrap_or(path).display().to_string();
            }
        }
        let (code, metrics, inspected, dependent) = Default::default();
        Self { folder, interpreters, code, metrics, loader, inspected, dependent }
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
        let known = keys::description(F::NAME).parameters;
        let tunes = (F::NAME != <dyn Metric>::NAME).then_some(TUNE);
        let known = known.iter().map(|it| it.name.as_str()).chain(["name"]).chain(tunes);
        check_keys(&fields, &format!("`{}`", language.kind()), &Vec::from_iter(known))?;
        let needed = || Fault::new(span, format!("`{}` needs `call`", language.kind()));
        let call_node = find(&fields, "call").ok_or_else(needed)?;
        let (call, code) = self.gather(language, call_node, find(&fields, "files"))?;
        let (factors, tune) = (keys::arguments(&fields)?, keys::tune(&fields)?);
        // A label shows `tune` beside the arguments. It has one level, so it adds no combination.
        let shown = Vec::from_iter(factors.iter().chain(&tune).cloned());

        let at_call = |failure: Failure| Fault::new(&call_node.span, failure.0);
        let build = |(index, (settings, shown)): (usize, (&Combination, Combination))| {
            let (call, args, id) = (call.clone(), settings.values(), code.id().to_string());
            let mut method = External { language, call, args, code: id, ..External::default() };
            let table = |method: &External| {
                let mut table = json!(method);
                tune.iter().for_each(|tune| table[TUNE] = tune.levels[0].value.clone());
                table
            };
            let first =
                first_candidate(&table(&method)).and_then(|it| serde_json::from_value(it).ok());
            let found = self.load(F::NAME, first.as_ref().unwrap_or(&method)).map_err(at_call)?;
            method.packages.clone_from(&found.packages);
            if F::NAME == <dyn Generator>::NAME {
                let shape = trial::shape(&method, index == 0).map_err(at_call)?;
                (method.shape, method.numeric) =
                    (Some(shape), keys::numeric(&fields, shape.features)?);
            } else if F::NAME == <dyn Metric>::NAME {
                method.traits = Some(keys::metric_traits(&fields, &found)?);
            }
            let built = Method::<F>::from_value(&table(&method)).map_err(|it| shown.fault(it))?;
            if built.is_tuned() {
                self.inspect_within(built.spec(), shown.place(TUNE))?;
            }
            if keys::has_dependent_rows(&fields)? {
                self.dependent.borrow_mut().insert(built.identity().to_owned());
            }
            // A metric's label is a column's name, which should be short and easy to type.
            let function = method.call.rsplit(':').next().filter(|_| F::NAME == <dyn Metric>::NAME);
            Ok((built, shown.label(function.unwrap_or(&method.call), name)))
        };
        cross(&factors, span)?.iter().zip(cross(&shown, span)?).enumerate().map(build).collect()
    }

    fn load(&self, family: &str, method: &External) -> Result<Inspection, Failure> {
        let id: Id = method.code.parse().expect("it was written from one");
        (self.loader)(&self.interpreters, &self.code.borrow()[&id], family, method)
            .map_err(|cause| Failure(format!("cannot load `{}`: {cause}", method.call)))
    }

    /// Loads every external method that is nested in `spec` or is one of its candidates, which
    /// checks its arguments without a fit. A refusal points at `span`.
    pub fn inspect_within(&self, spec: &Spec, span: &Span) -> Result<Inspections, Fault> {
        if self.code.borrow().is_empty() {
            return Ok(Rc::default());
        }
        let key = (spec.family, spec.identity.clone());
        if let Some(known) = self.inspected.borrow().get(&key) {
            return Ok(Rc::clone(known));
        }
        let mut all = Vec::new();
        if let Some(method) = External::of(spec) {
            let found = self.load(spec.family, &method).map_err(|it| Fault::new(span, it.0))?;
            if found.packages != method.packages {
                let message = "the values under `tune` come from different packages; choose \
                    between those in a function of your own, and tune its argument";
                return Err(Fault::new(span, message));
            }
            all.push(found);
        }
        for child in &spec.children {
            all.extend(self.inspect_within(child, span)?.iter().cloned());
        }
        Ok(Rc::clone(self.inspected.borrow_mut().entry(key).or_insert(all.into())))
    }

    /// Refuses a generator whose independent test rows would come from another population.
    pub fn check_populations(
        &self,
        scenarios: &[Placed],
        evaluations: &[Evaluation],
    ) -> Result<(), Fault> {
        for Placed { scenario, span, .. } in scenarios {
            let is_independent =
                |it| matches!(scenario.source.design(it), Ok(Design::Independent { .. }));
            if let Source::Generated(generator) = &scenario.source
                && let Some(method) = External::of(generator.spec())
                && evaluations.iter().any(is_independent)
                && !self.dependent.borrow().contains(generator.identity())
            {
                trial::fixed_population(&method).map_err(|it| Fault::new(span, it.0))?;
            }
        }
        Ok(())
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

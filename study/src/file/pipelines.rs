//! `[[methods]]` blocks, crossed and joined into pipelines.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Map, Value};
use sim_core::method::{Description, Entry, Family, same_name};
use sim_core::metrics::{Metric, MetricColumn};
use sim_core::model::Model;
use sim_core::pipeline::{FamilyVisitor, ValidateOn, visit_family};
use sim_core::reduce::Reducer;
use sim_core::resample::Resampler;
use sim_core::select::{Order, Strategy};
use sim_core::threshold::{Fixed, Threshold};
use sim_core::{Invalid, Method, Pipeline};

use super::error::Fault;
use super::external::Externals;
use super::factor::{Combination, Level, cross, positions, within_limit};
use super::method::{Choice, Written, choices};
use super::node::{Node, Span, check_keys, find};
use super::{Listing, trial};
use crate::{CRITERION, Labels, MAX_PIPELINES, VALIDATE_ON};

/// A name that stands for a reducer followed by a resampler, and takes the parameters of both.
#[derive(Clone, Copy, Debug)]
pub struct Shorthand {
    /// What is written as the resampler.
    pub name: &'static str,
    /// The reducer that it stands for.
    pub reducer: &'static str,
    /// The resampler that it stands for.
    pub resampler: &'static str,
}

/// Dirichlet ExtSMOTE in the latent space of an autoencoder.
pub const DEEP_EXTSMOTE: Shorthand =
    Shorthand { name: "deep-extsmote", reducer: "autoencoder", resampler: "dirichlet-extsmote" };

/// A pipeline, with the label and the place of each of its keys.
pub(super) struct Placed {
    pub pipeline: Pipeline,
    pub labels: Labels,
    /// One for each of [`Labels::names`].
    settings: Vec<Rc<Setting>>,
}

impl Placed {
    /// Where `key` is written, or else the model.
    pub fn place(&self, key: Option<&str>) -> &Span {
        let find = |key: &str| self.settings.iter().find(|setting| setting.key == key);
        &key.and_then(find).or(find(<dyn Model>::NAME)).expect("there is a model").span
    }
}

/// One level of one key of a block.
struct Setting {
    key: &'static str,
    label: String,
    /// Equal for levels that compute the same.
    identity: String,
    span: Span,
    apply: Box<dyn Fn(&mut Pipeline)>,
    /// The reducer that a resampler's name brings with it.
    implied: Option<Choice<dyn Reducer>>,
}

impl Setting {
    fn of<F: Family + ?Sized>(
        key: &'static str,
        Choice { method, label, span }: Choice<F>,
    ) -> Self {
        let identity = method.identity().to_owned();
        Self {
            key,
            label,
            identity,
            span,
            apply: Box::new(move |it| it.set(method.clone())),
            implied: None,
        }
    }

    fn validate_on(rows: ValidateOn, span: &Span) -> Self {
        let label = super::factor::label_text(&serde_json::json!(rows));
        let apply = Box::new(move |it: &mut Pipeline| it.validate_on = rows);
        Self {
            key: VALIDATE_ON,
            identity: label.clone(),
            label,
            span: span.clone(),
            apply,
            implied: None,
        }
    }
}

/// The distinct pipelines of `blocks`, in the order written. A criterion may name one of `metrics`.
pub(super) fn read(
    blocks: &[Node],
    metrics: &[MetricColumn],
    externals: &Externals,
) -> Result<Vec<Placed>, Fault> {
    let mut pipelines = Vec::new();
    let mut seen = HashSet::new();
    let mut meanings = HashMap::new();
    for block in blocks {
        for placed in expand(block, metrics, externals)? {
            if !seen.insert(Vec::from_iter(placed.settings.iter().map(|it| it.identity.clone()))) {
                continue;
            }
            for Setting { key, label, identity, span, .. } in placed.settings.iter().map(Rc::as_ref)
            {
                if meanings.entry((*key, label.clone())).or_insert(identity.clone()) != identity {
                    let message = format!(
                        "two different {key}s would both be called `{label}` in the results; \
                         give each its own `name`"
                    );
                    return Err(Fault::new(span, message));
                }
            }
            pipelines.push(placed);
        }
        within_limit(pipelines.len() as f64, MAX_PIPELINES, "pipelines", &block.span)?;
    }
    check_importances(&pipelines)?;
    Ok(pipelines)
}

fn expand(
    block: &Node,
    metrics: &[MetricColumn],
    externals: &Externals,
) -> Result<Vec<Placed>, Fault> {
    let fields = block.fields("`[[methods]]`")?;
    check_keys(fields, "`[[methods]]`", &Labels::names())?;
    let read = |key, node| {
        Ok(Vec::from_iter(levels(key, node, block, metrics, externals)?.into_iter().map(Rc::new)))
    };
    let omitted: Vec<Vec<Rc<Setting>>> =
        Labels::names().into_iter().map(|key| read(key, None)).collect::<Result<_, Fault>>()?;
    let keys: Vec<Vec<Rc<Setting>>> = Labels::names()
        .into_iter()
        .map(|key| read(key, find(fields, key)))
        .collect::<Result<_, Fault>>()?;
    let blank = Pipeline::of(Method::named("none").expect("it is registered"));
    let place = |picks: Vec<usize>| {
        let mut settings: Vec<Rc<Setting>> =
            keys.iter().zip(picks).map(|(levels, pick)| Rc::clone(&levels[pick])).collect();
        let mut pipeline = blank.clone();
        settings.iter().for_each(|setting| (setting.apply)(&mut pipeline));
        if let Some(reducer) = implied_reducer(&settings, &pipeline)? {
            (reducer.apply)(&mut pipeline);
            settings
                .iter_mut()
                .filter(|it| it.key == reducer.key)
                .for_each(|it| *it = Rc::clone(&reducer));
        }
        let pipeline = pipeline.without_idle_settings();
        let is_idle = |key: &str| match key {
            CRITERION => pipeline.criterion.is_omitted(),
            key => key == VALIDATE_ON && pipeline.validate_on == ValidateOn::Real,
        };
        for (setting, omitted) in
            settings.iter_mut().zip(&omitted).filter(|(it, _)| is_idle(it.key))
        {
            *setting = Rc::clone(&omitted[0]);
        }
        let labels = Labels::new(settings.iter().map(|it| (it.key, it.label.as_str())));
        let placed = Placed { pipeline, labels, settings };
        placed
            .pipeline
            .check()
            .map_err(|it| Fault::new(placed.place(it.key.as_deref()), it.message))?;
        Ok(placed)
    };
    positions(&Vec::from_iter(keys.iter().map(Vec::len)), &block.span)?
        .into_iter()
        .map(place)
        .collect()
}

/// The levels that `node` gives to one key of `block`, or else the one that stands for none.
fn levels(
    key: &'static str,
    node: Option<&Node>,
    block: &Node,
    metrics: &[MetricColumn],
    externals: &Externals,
) -> Result<Vec<Setting>, Fault> {
    let Some(node) = node else {
        return Ok(vec![match key {
            VALIDATE_ON => Setting::validate_on(ValidateOn::Real, &block.span),
            CRITERION => Omitted { key, block }.visit::<dyn Metric>(),
            stage => visit_family(stage, Omitted { key, block }).expect("a stage has a family"),
        }]);
    };
    match key {
        VALIDATE_ON => node.items()?.iter().map(validate_on).collect(),
        <dyn Threshold>::NAME => thresholds(node, externals),
        CRITERION => criteria(node, metrics, externals),
        <dyn Resampler>::NAME => {
            let setting = |(choice, implied)| Setting { implied, ..Setting::of(key, choice) };
            Ok(resamplers(node, externals)?.into_iter().map(setting).collect())
        }
        stage => visit_family(stage, Given { key, node, externals }).expect("a stage has a family"),
    }
}

struct Omitted<'a> {
    key: &'static str,
    block: &'a Node,
}

impl FamilyVisitor for Omitted<'_> {
    type Output = Setting;

    fn visit<F: Family + ?Sized>(self) -> Setting {
        let method = Method::<F>::named(F::OMITTED).expect("it is registered");
        Setting::of(
            self.key,
            Choice { method, label: F::OMITTED.to_owned(), span: self.block.span.clone() },
        )
    }
}

struct Given<'a> {
    key: &'static str,
    node: &'a Node,
    externals: &'a Externals<'a>,
}

impl FamilyVisitor for Given<'_> {
    type Output = Result<Vec<Setting>, Fault>;

    fn visit<F: Family + ?Sized>(self) -> Self::Output {
        let choices = choices::<F>(self.node, self.externals)?;
        Ok(choices.into_iter().map(|choice| Setting::of(self.key, choice)).collect())
    }
}

fn validate_on(node: &Node) -> Result<Setting, Fault> {
    let text = node.text(VALIDATE_ON)?;
    let rows = serde_json::from_value(text.to_lowercase().into()).map_err(|_| {
        Fault::new(
            &node.span,
            format!("`{VALIDATE_ON}` is \"real\" or \"resampled\", not \"{text}\""),
        )
    })?;
    Ok(Setting::validate_on(rows, &node.span))
}

/// A number or a range is short for `fixed`.
fn thresholds(node: &Node, externals: &Externals) -> Result<Vec<Setting>, Fault> {
    let mut all = Vec::new();
    for item in node.items()? {
        let value = item.value();
        if !value.is_number() && value.get("from").is_none() {
            all.extend(choices::<dyn Threshold>(item, externals)?);
            continue;
        }
        for Level { value, text, span } in super::factor::levels(item)? {
            let method = Method::new(Fixed { value: value.as_f64().unwrap_or_default() });
            let method = method.map_err(|_| {
                Fault::new(&span, format!("a threshold is a probability, not {text}"))
            })?;
            all.push(Choice { method, label: text, span });
        }
    }
    Ok(all.into_iter().map(|choice| Setting::of(<dyn Threshold>::NAME, choice)).collect())
}

fn criteria(
    node: &Node,
    metrics: &[MetricColumn],
    externals: &Externals,
) -> Result<Vec<Setting>, Fault> {
    let mut all = Vec::new();
    for item in node.items()? {
        let word = item.text(CRITERION).unwrap_or_default();
        match metrics.iter().find(|column| same_name(&column.name, word)) {
            Some(it) => all.push(Choice {
                method: it.metric.clone(),
                label: it.name.clone(),
                span: item.span.clone(),
            }),
            None => all.extend(choices::<dyn Metric>(item, externals)?),
        }
    }
    Ok(all.into_iter().map(|choice| Setting::of(CRITERION, choice)).collect())
}

/// Built-in models say whether they have importances. An external one has to be tried.
fn check_importances(pipelines: &[Placed]) -> Result<(), Fault> {
    let mut tried = HashSet::new();
    for placed @ Placed { pipeline: Pipeline { selector, model, .. }, labels, .. } in pipelines {
        let eliminates = matches!(selector.strategy(), Strategy::Path(Order::Eliminated, _));
        let is_external = <dyn Model>::hosted().iter().any(|entry| entry.name == model.name());
        if eliminates
            && is_external
            && tried.insert(model.identity())
            && let Some(cause) = trial::missing_importance(&**model)
        {
            let [selector, model] = ["selector", "model"].map(|key| labels.get(key));
            let message =
                format!("`{selector}` needs a model's importances, and `{model}` {cause}");
            return Err(Fault::new(placed.place(None), message));
        }
    }
    Ok(())
}

/// A resampler, and the reducer that its name implies.
type Resampling = (Choice<dyn Resampler>, Option<Choice<dyn Reducer>>);

fn resamplers(node: &Node, externals: &Externals) -> Result<Vec<Resampling>, Fault> {
    let mut all = Vec::new();
    for item in node.items()? {
        let written = Written::read(item, "resampler", externals)?;
        if same_name(written.kind, DEEP_EXTSMOTE.name) {
            all.extend(deep_extsmote(&written)?);
        } else {
            let plain = written.expand(written.entry(&[DEEP_EXTSMOTE.name])?)?;
            all.extend(plain.into_iter().map(|choice| (choice, None)));
        }
        within_limit(all.len() as f64, MAX_PIPELINES, "methods", &node.span)?;
    }
    Ok(all)
}

type Expansion = (Method<dyn Reducer>, Method<dyn Resampler>);

impl Shorthand {
    fn entries(self) -> (&'static Entry<dyn Reducer>, &'static Entry<dyn Resampler>) {
        let entries = Entry::find(self.reducer).ok().zip(Entry::find(self.resampler).ok());
        entries.expect("both are registered")
    }

    /// The two methods that it stands for, each with those of `parameters` that are its own.
    ///
    /// # Errors
    /// If neither method has one of the parameters, or a value is out of range.
    pub fn expand(self, parameters: Map<String, Value>) -> Result<Expansion, Invalid> {
        let ((reducer, resampler), all) = (self.entries(), deep_extsmote_listing().description);
        if parameters.contains_key(sim_core::method::TUNE) {
            let message = format!(
                "to tune `{}`, write it out as the reducer `{}` and the resampler `{}`",
                self.name, self.reducer, self.resampler
            );
            return Err(Invalid::at(sim_core::method::TUNE, message));
        }
        parameters.keys().try_for_each(|key| all.parameter(self.name, key).map(drop))?;
        let (own, rest) = parameters.into_iter().partition(|(key, _)| self.is_resamplers(key));
        Ok((reducer.build(&rest)?, resampler.build(&own)?))
    }

    fn is_resamplers(self, key: &str) -> bool {
        self.entries().1.description.parameter(self.name, key).is_ok()
    }
}

pub(super) fn deep_extsmote_listing() -> Listing {
    let Shorthand { name, reducer, resampler } = DEEP_EXTSMOTE;
    let entries = DEEP_EXTSMOTE.entries();
    let parameters = [&entries.1.description, &entries.0.description].map(|it| &it.parameters[..]);
    let doc = format!(
        "Short for the reducer `{reducer}` followed by `{resampler}`, so the model works in the \
         latent space. It takes the parameters of both."
    );
    let source = "Matharaarachchi, Domaratzki and Muthukumarana (2025), manuscript";
    Listing { name, source, description: Description { doc, parameters: parameters.concat() } }
}

fn deep_extsmote(written: &Written) -> Result<Vec<Resampling>, Fault> {
    let (reducer, resampler) = DEEP_EXTSMOTE.entries();
    let factors = written.factors(&[&resampler.description, &reducer.description])?;
    let split = |all: &Combination| {
        let methods = DEEP_EXTSMOTE.expand(all.values()).map_err(|invalid| all.fault(invalid))?;
        let label = all.only(|key| !DEEP_EXTSMOTE.is_resamplers(key)).label(reducer.name, None);
        let implied = Choice { method: methods.0, label, span: all.span.clone() };
        let label = all.label(DEEP_EXTSMOTE.name, written.name);
        Ok((Choice { method: methods.1, label, span: all.span.clone() }, Some(implied)))
    };
    cross(&factors, written.span)?.iter().map(split).collect()
}

/// The reducer that a pipeline's resampler brings, where it takes the place of the block's own.
fn implied_reducer(
    settings: &[Rc<Setting>],
    pipeline: &Pipeline,
) -> Result<Option<Rc<Setting>>, Fault> {
    let Some(implied) = settings.iter().find_map(|it| it.implied.as_ref()) else { return Ok(None) };
    let is_plain = implied.label == DEEP_EXTSMOTE.reducer;
    match pipeline.reducer.name() {
        "none" => {
            let Choice { method, label, span } = implied;
            let choice =
                Choice { method: method.clone(), label: label.clone(), span: span.clone() };
            Ok(Some(Rc::new(Setting::of(<dyn Reducer>::NAME, choice))))
        }
        name if name == DEEP_EXTSMOTE.reducer
            && (is_plain || pipeline.reducer == implied.method) =>
        {
            Ok(None)
        }
        _ => {
            let given =
                settings.iter().find(|it| it.key == <dyn Reducer>::NAME).map_or("", |it| &it.label);
            let message = format!(
                "`{}` brings the reducer `{}`, so it cannot follow `{given}`; \
                 give it a `[[methods]]` block of its own",
                DEEP_EXTSMOTE.name, implied.label
            );
            Err(Fault::new(&implied.span, message))
        }
    }
}

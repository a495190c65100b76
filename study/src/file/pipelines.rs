//! `[[methods]]` blocks, crossed and joined into pipelines.

use std::collections::{HashMap, HashSet};

use sim_core::method::{Description, Entry, Family, same_name};
use sim_core::model::Model;
use sim_core::reduce::Reducer;
use sim_core::resample::Resampler;
use sim_core::select::{Order, Selector};
use sim_core::{Method, Pipeline};

use super::error::Fault;
use super::external::Externals;
use super::factor::{Combination, cross, positions, within_limit};
use super::method::{Choice, Written, choices};
use super::node::{Field, Node, Span, check_keys, find};
use super::{Listing, trial};
use crate::{Labels, MAX_PIPELINES};

/// The keys of a block.
const STAGES: [&str; 4] = Labels::NAMES;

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

/// A pipeline, with the label and the place of each stage.
pub(super) struct Placed {
    pub pipeline: Pipeline,
    pub labels: Labels,
    spans: [Span; 4],
}

impl Placed {
    /// Where `stage` is written, or else the model.
    pub fn place(&self, stage: Option<&str>) -> &Span {
        &self.spans[STAGES.iter().position(|&name| stage == Some(name)).unwrap_or(3)]
    }

    fn identities(&self) -> [String; 4] {
        let Pipeline { reducer, resampler, selector, model } = &self.pipeline;
        [reducer.identity(), resampler.identity(), selector.identity(), model.identity()]
            .map(str::to_owned)
    }
}

/// The distinct pipelines of `blocks`, in the order written.
pub(super) fn read(blocks: &[Node], externals: &Externals) -> Result<Vec<Placed>, Fault> {
    let mut pipelines = Vec::new();
    let mut seen = HashSet::new();
    let mut meanings = HashMap::new();
    for block in blocks {
        for placed in expand(block, externals)? {
            let identities = placed.identities();
            if !seen.insert(identities.clone()) {
                continue;
            }
            for (stage, identity) in identities.into_iter().enumerate() {
                let label = placed.labels.values()[stage];
                if *meanings.entry((stage, label.to_owned())).or_insert(identity.clone())
                    != identity
                {
                    let message = format!(
                        "two different {}s would both be called `{label}` in the results; \
                         give each its own `name`",
                        STAGES[stage]
                    );
                    return Err(Fault::new(&placed.spans[stage], message));
                }
            }
            pipelines.push(placed);
        }
        within_limit(pipelines.len() as f64, MAX_PIPELINES, "pipelines", &block.span)?;
    }
    Ok(pipelines)
}

fn expand(block: &Node, externals: &Externals) -> Result<Vec<Placed>, Fault> {
    let fields = block.fields("`[[methods]]`")?;
    check_keys(fields, "`[[methods]]`", &STAGES)?;
    let reducers = stage(block, fields, externals)?;
    let resamplers = match find(fields, "resampler") {
        Some(node) => resamplers(node, externals)?,
        None => vec![(omitted(block), None)],
    };
    let selectors = stage::<dyn Selector>(block, fields, externals)?;
    let models = stage::<dyn Model>(block, fields, externals)?;
    check_importances(&selectors, &models)?;
    let sizes = [reducers.len(), resamplers.len(), selectors.len(), models.len()];
    let place = |picks: Vec<usize>| {
        let (resampler, implied) = &resamplers[picks[1]];
        let reducer = reducer_for(&reducers[picks[0]], implied.as_ref())?;
        let (selector, model) = (&selectors[picks[2]], &models[picks[3]]);
        let placed = Placed {
            pipeline: Pipeline {
                reducer: reducer.method.clone(),
                resampler: resampler.method.clone(),
                selector: selector.method.clone(),
                model: model.method.clone(),
            },
            labels: Labels {
                reducer: reducer.label.clone(),
                resampler: resampler.label.clone(),
                selector: selector.label.clone(),
                model: model.label.clone(),
            },
            spans: [&reducer.span, &resampler.span, &selector.span, &model.span].map(Span::clone),
        };
        placed
            .pipeline
            .check()
            .map_err(|it| Fault::new(placed.place(it.key.as_deref()), it.message))?;
        Ok(placed)
    };
    positions(&sizes, &block.span)?.into_iter().map(place).collect()
}

/// Built-in models say whether they have importances. An external one has to be tried.
fn check_importances(
    selectors: &[Choice<dyn Selector>],
    models: &[Choice<dyn Model>],
) -> Result<(), Fault> {
    let Some(selector) = selectors.iter().find(|it| it.method.order() == Order::Eliminated) else {
        return Ok(());
    };
    let is_external = |name| <dyn Model>::hosted().iter().any(|entry| entry.name == name);
    for Choice { method, label, span } in models.iter().filter(|it| is_external(it.method.name())) {
        if let Some(cause) = trial::missing_importance(&**method) {
            let needs = format!("`{}` needs a model's importances", selector.label);
            return Err(Fault::new(span, format!("{needs}, and `{label}` {cause}")));
        }
    }
    Ok(())
}

fn stage<F: Family + ?Sized>(
    block: &Node,
    fields: &[Field],
    externals: &Externals,
) -> Result<Vec<Choice<F>>, Fault> {
    find(fields, F::NAME).map_or_else(|| Ok(vec![omitted(block)]), |node| choices(node, externals))
}

fn omitted<F: Family + ?Sized>(block: &Node) -> Choice<F> {
    let method = Method::<F>::named("none").expect("every stage has `none`");
    Choice { label: method.name().to_owned(), method, span: block.span.clone() }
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

impl Shorthand {
    fn entries(self) -> (&'static Entry<dyn Reducer>, &'static Entry<dyn Resampler>) {
        let entries = Entry::find(self.reducer).ok().zip(Entry::find(self.resampler).ok());
        entries.expect("both are registered")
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
    let resamples = |key: &str| resampler.description.parameters.iter().any(|it| it.name == key);
    let split = |all: &Combination| {
        let (own, rest) = (all.only(resamples), all.only(|key| !resamples(key)));
        let label = all.label(DEEP_EXTSMOTE.name, written.name);
        let implied = Choice::build(reducer, &rest, rest.label(reducer.name, None))?;
        Ok((Choice::build(resampler, &own, label)?, Some(implied)))
    };
    cross(&factors, written.span)?.iter().map(split).collect()
}

/// The reducer of a pipeline whose block gives one, and whose resampler may imply one.
fn reducer_for<'a>(
    given: &'a Choice<dyn Reducer>,
    implied: Option<&'a Choice<dyn Reducer>>,
) -> Result<&'a Choice<dyn Reducer>, Fault> {
    let Some(implied) = implied else { return Ok(given) };
    let is_plain = implied.label == DEEP_EXTSMOTE.reducer;
    match given.method.name() {
        "none" => Ok(implied),
        name if name == DEEP_EXTSMOTE.reducer && (is_plain || given.method == implied.method) => {
            Ok(given)
        }
        _ => {
            let message = format!(
                "`{}` brings the reducer `{}`, so it cannot follow `{}`; \
                 give it a `[[methods]]` block of its own",
                DEEP_EXTSMOTE.name, implied.label, given.label
            );
            Err(Fault::new(&implied.span, message))
        }
    }
}

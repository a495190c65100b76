//! Study files: TOML in, a checked [`Study`] out.
//!
//! No parameter is named here. Keys, defaults and ranges come from sim-core's registries.

mod catalogue;
mod coding;
mod data_file;
mod error;
mod evaluation;
mod external;
mod external_keys;
mod factor;
mod file_names;
mod method;
mod node;
mod paths;
mod pipelines;
mod placed;
mod precision;
mod scenarios;
mod schema;
mod self_validation;
mod settings;
#[cfg(test)]
mod tests;
mod trial;

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use sim_core::{Evaluation, Failure, Invalid};

pub use catalogue::{Listing, catalogue};
pub use data_file::DataFile;
pub use error::FileError;
pub use pipelines::{DEEP_EXTSMOTE, Shorthand};
pub use schema::schema;

use crate::{Interpreters, LabelledPipeline, Loader, MAX_CELLS, MAX_ROWS, Refusal, Study};
use error::Fault;
use external::Externals;
use node::{Content, Node, Span, check_keys, find};
use settings::{section, settings};

/// The most bytes in a study file.
const MAX_BYTES: u64 = 10_000_000;

/// The keys at the top of a study file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
struct Settings {
    /// The root of every random stream.
    seed: u64,
    /// How many times each cell is run.
    #[schemars(range(min = 1, max = MAX_ROWS))]
    replicates: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, replicates: 100 }
    }
}

/// A study, and how its data files were read.
#[derive(Debug)]
pub struct Loaded {
    /// The study.
    pub study: Study,
    /// One entry for each way in which a file was read.
    pub files: Vec<DataFile>,
}

/// Reads and checks the study file at `path`, which names built-in methods only. `replicates`
/// replaces the file's own count.
pub fn load(path: &Path, replicates: Option<usize>) -> Result<Study, FileError> {
    read(path, replicates, NO_LOADER).map(|loaded| loaded.study)
}

const NO_LOADER: Loader = |_, _, _, _| Err(Failure("this program runs no Python or R".to_owned()));

/// As [`load`], for any study. `loader` runs the code of its external methods.
pub fn read(path: &Path, replicates: Option<usize>, loader: Loader) -> Result<Loaded, FileError> {
    let text = read_text(path).map_err(|message| FileError::whole(path, message))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(&text, folder, replicates, loader).map_err(|fault| fault.in_file(path, &text))
}

fn read_text(path: &Path) -> Result<String, String> {
    let unreadable = |cause| format!("cannot read the study file: {cause}");
    if path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(format!("a study file has at most {} MB", MAX_BYTES / 1_000_000));
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("a study file is UTF-8 text; save it in that encoding".to_owned()),
    }
}

fn parse(
    text: &str,
    folder: &Path,
    replicates: Option<usize>,
    loader: Loader,
) -> Result<Loaded, Fault> {
    let root = Node::parse(text)?;
    let fields = root.fields("the study")?;
    const TABLES: [&str; 4] = ["data", "evaluation", "external", "methods"];
    check_keys(fields, "a study", &[&["seed", "replicates"][..], &TABLES].concat())?;
    let rule = find(fields, "replicates").filter(|it| matches!(it.content, Content::Table(_)));
    let top = fields.iter().filter(|field| !TABLES.iter().any(|table| field.is(table)));
    let top = top.filter(|field| rule.is_none() || !field.is("replicates"));
    let top: Settings = settings(&top.cloned().collect::<Vec<_>>(), "a study", Ok)?;
    let externals =
        Externals::new(folder, section::<Interpreters>(fields, "external", Ok)?, loader);
    let evaluations = evaluation::read(find(fields, "evaluation"), &externals)?;
    let (first, count) = (&evaluations.all[0], evaluations.all.len());
    let blocks = |key: &str| match find(fields, key) {
        Some(blocks) => blocks.items(),
        None => Err(Fault::new(&root.span, format!("a study needs a `[[{key}]]` block"))),
    };
    let (data, methods) = (blocks("data")?, blocks("methods")?);
    // Methods come first, so that a typo among them does not wait for large files to load.
    externals.metrics.replace(first.metrics.clone());
    let pipelines = pipelines::read(methods, &first.metrics, &externals)?;
    evaluations.check_metrics(&pipelines)?;
    let rule =
        rule.map(|table| precision::read(table, &pipelines, &first.metric_set())).transpose()?;
    let (most, precision) = rule.filter(|_| replicates.is_none()).unzip();
    let (scenarios, files) = scenarios::read(data, &externals)?;
    let place = &find(fields, "evaluation").unwrap_or(&root).span;
    let crossed = scenarios.len() * count;
    factor::within_limit(crossed as f64, crate::MAX_SCENARIOS, "scenarios", place)?;
    check_cells(&scenarios, &pipelines, &evaluations.all)?;
    self_validation::check(&scenarios, &pipelines, &evaluations.all, &externals)?;
    externals.check_populations(&scenarios, &evaluations.all)?;

    let labelled = |it: &pipelines::Placed| LabelledPipeline {
        labels: it.labels.clone(),
        pipeline: it.pipeline.clone(),
    };
    let (scenarios, spans): (Vec<_>, Vec<Span>) = scenarios
        .into_iter()
        .flat_map(|it| std::iter::repeat_n((it.scenario, it.span), count))
        .unzip();
    let study = Study::with_evaluations(
        top.seed,
        replicates.or(most).unwrap_or(top.replicates),
        evaluations.all,
        scenarios.into_iter().zip((0..count).cycle()).collect(),
        pipelines.iter().map(labelled).collect(),
        text.to_owned(),
    );
    let count = find(fields, "replicates").filter(|_| replicates.is_none()).unwrap_or(&root);
    let study = study.map_err(|refusal| {
        let span: &Span = match &refusal {
            Refusal::ScenariosAlike(_, at) | Refusal::ColumnTaken(at, _) => &spans[*at],
            Refusal::PipelinesAlike(_, at) => pipelines[*at].place(None),
            Refusal::MetricNameTaken(_) => place,
            Refusal::TooManyPredictions { .. } => evaluations.predictions.as_ref().unwrap_or(place),
            Refusal::Empty | Refusal::TooLarge { .. } => &count.span,
        };
        Fault::new(span, refusal.to_string())
    })?;
    let study = study.with_code(externals.code.into_inner(), externals.interpreters);
    let study = study.with_warnings(files.iter().flat_map(DataFile::warnings));
    Ok(Loaded { study: study.stopping_at(precision), files })
}

/// Refuses a pipeline that cannot run on a scenario.
fn check_cells(
    scenarios: &[placed::Placed],
    pipelines: &[pipelines::Placed],
    evaluations: &[Evaluation],
) -> Result<(), Fault> {
    let cells = scenarios.len() * evaluations.len() * pipelines.len();
    if cells > MAX_CELLS {
        let message = format!("the study has {cells} cells, and the limit is {MAX_CELLS}");
        return Err(Fault::new(&scenarios[0].span, message));
    }
    for (data, evaluation) in
        scenarios.iter().flat_map(|data| evaluations.iter().map(move |it| (data, it)))
    {
        let shape = data.scenario.source.shape();
        let design = data.scenario.source.design(evaluation);
        let design = design
            .map_err(|it| Fault::new(&data.span, format!("on `{}`: {it}", data.scenario.name)))?;
        if let Ok(counts) = design.training_counts([shape.rows - shape.positives, shape.positives])
        {
            let checked = coding::check_coded_size(&data.scenario.source, counts[0] + counts[1]);
            checked.map_err(|it| {
                Fault::new(&data.span, format!("in `{}`, {it}", data.scenario.name))
            })?;
        }
        let groups = coding::fewest_training_groups(&data.scenario.source, design);
        for methods in pipelines {
            let pipeline = &methods.pipeline;
            if let Some((groups, folds)) = groups
                .zip(pipeline.inner_folds(evaluation))
                .filter(|(groups, folds)| groups < folds)
            {
                let message = format!(
                    "on `{}`: {folds} inner folds need each class in at least {folds} groups of the training rows, and one lies in {groups}; lower `inner_folds`",
                    data.scenario.name
                );
                return Err(Fault::new(methods.place(None), message));
            }
            let checked = pipeline.check_against(shape, evaluation).and(pipeline.check_size(shape));
            if let Err(Invalid { key, message }) = checked {
                let (name, rows) = (&data.scenario.name, shape.rows);
                let span = match key.as_deref() {
                    Some("evaluation") => &data.span,
                    stage => methods.place(stage),
                };
                return Err(Fault::new(span, format!("on `{name}` with {rows} rows: {message}")));
            }
        }
    }
    Ok(())
}

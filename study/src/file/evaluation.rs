//! `[evaluation]`, or several `[[evaluation]]` blocks, crossed and joined into evaluations.

use std::collections::HashSet;

use serde_json::json;
use sim_core::Evaluation;
use sim_core::method::{Description, parse};
use sim_core::metrics::{Input, Metric, MetricColumn};

use super::error::Fault;
use super::external::Externals;
use super::factor::{Combination, Factor, cross, levels, within_limit};
use super::method::{Choice, choices};
use super::node::{Field, Node, Span, check_keys, find};
use super::pipelines::Placed;

const OWNER: &str = "`[evaluation]`";
const METRICS: &str = "metrics";
/// The most evaluations in a study.
const MAX_EVALUATIONS: usize = 1000;

/// What the study file says of evaluation.
pub(super) struct Evaluations {
    /// The distinct ones, in the order written. There is at least one, and all have the same metrics.
    pub all: Vec<Evaluation>,
    /// Where the first block that gives `predictions` does so.
    pub predictions: Option<Span>,
    /// The metrics as they were asked for, usual ones too.
    asked: Vec<(MetricColumn, Span)>,
}

/// Reads the blocks, which may be left out. A metric that any of them asks for is in all.
pub(super) fn read(blocks: Option<&Node>, externals: &Externals) -> Result<Evaluations, Fault> {
    let mut tables: Vec<(&[Field], Span)> = Vec::new();
    for block in blocks.map(Node::items).transpose()?.unwrap_or_default() {
        tables.push((block.fields(OWNER)?, block.span.clone()));
    }
    if tables.is_empty() {
        tables.push((&[], Span::default()));
    }
    let given = |key| tables.iter().filter_map(move |(fields, _)| find(fields, key));
    let mut asked = Vec::new();
    for node in given(METRICS).filter(|node| node.value() != json!([])) {
        asked.extend(choices(node, externals)?.into_iter().map(column));
    }
    let metrics = asked.iter().map(|(column, _)| column.clone()).collect();
    let place = given(METRICS).next_back().map(|node| node.span.clone()).unwrap_or_default();
    let resolved = Evaluation { metrics, ..Evaluation::default() }.resolve();
    let metrics = resolved.map_err(|invalid| Fault::new(&place, invalid.message))?.metrics;

    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for (fields, span) in &tables {
        for evaluation in expand(fields, span)? {
            if seen.insert(json!(evaluation).to_string()) {
                all.push(Evaluation { metrics: metrics.clone(), ..evaluation });
            }
        }
        within_limit(all.len() as f64, MAX_EVALUATIONS, "evaluations", span)?;
    }
    let predictions = given("predictions").next().map(|node| node.span.clone());
    Ok(Evaluations { all, predictions, asked })
}

/// Every combination of the levels in one block, without metrics.
fn expand(fields: &[Field], span: &Span) -> Result<Vec<Evaluation>, Fault> {
    let parameters = Description::of::<Evaluation>().parameters;
    check_keys(fields, OWNER, &Vec::from_iter(parameters.iter().map(|it| it.name.as_str())))?;
    let factor =
        |field: &Field| Ok(Factor { key: field.key.clone(), levels: levels(&field.value)? });
    let factors = fields.iter().filter(|field| !field.is(METRICS)).map(factor);
    let factors: Vec<Factor> = factors.collect::<Result<_, Fault>>()?;
    let resolve = |settings: &Combination| {
        let evaluation = parse(OWNER, &settings.values()).and_then(Evaluation::resolve);
        evaluation.map_err(|invalid| settings.fault(invalid))
    };
    cross(&factors, span)?.iter().map(resolve).collect()
}

/// A metric's column goes by its label, which for a bare name is spelled with `_`.
fn column(Choice { method, label, span }: Choice<dyn Metric>) -> (MetricColumn, Span) {
    let name = if label == method.name() { label.replace('-', "_") } else { label };
    (MetricColumn { name, metric: method }, span)
}

impl Evaluations {
    /// Refuses a metric of probabilities if a pipeline gives margins, since it would have no value.
    pub fn check_metrics(&self, pipelines: &[Placed]) -> Result<(), Fault> {
        let mut asked = self.asked.iter();
        let metric = asked.find(|(it, _)| it.metric.properties().input == Input::Probabilities);
        let pipeline = pipelines.iter().find(|it| it.pipeline.gives_margins());
        let Some(((metric, span), pipeline)) = metric.zip(pipeline) else { return Ok(()) };
        let message = format!(
            "`{}` needs probabilities, and the model `{}` gives margins; give it a `calibration`, \
             such as `calibration = \"platt\"`, in its `[[methods]]` block",
            metric.name,
            pipeline.labels.get("model")
        );
        Err(Fault::new(span, message))
    }
}

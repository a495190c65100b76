//! `replicates` as a table.

use schemars::JsonSchema;
use serde::Deserialize;
use sim_core::Invalid;
use sim_core::method::{hint, same_name};
use sim_core::metrics::{Input, MetricSet};

use super::error::Fault;
use super::node::{Node, find};
use super::pipelines::Placed;
use super::settings::settings;
use crate::{MAX_ROWS, Precision};

/// Runs each scenario until every one of its cells is precise enough.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Replicates {
    /// The fewest replicates of a scenario.
    #[serde(default = "usual_min")]
    #[schemars(range(min = 2, max = MAX_ROWS))]
    min: usize,
    /// The most replicates of a scenario.
    #[serde(default = "usual_max")]
    #[schemars(range(min = 2, max = MAX_ROWS))]
    max: usize,
    /// The Monte Carlo standard error to reach.
    #[schemars(extend("exclusiveMinimum" = 0))]
    mcse: f64,
    /// The metric whose error that is.
    #[serde(default = "usual_metric")]
    metric: String,
}

fn usual_min() -> usize {
    30
}

fn usual_max() -> usize {
    2000
}

fn usual_metric() -> String {
    "f1".to_owned()
}

impl Replicates {
    fn resolve(self) -> Result<Self, Invalid> {
        let Self { min, max, .. } = self;
        if min > max {
            return Err(Invalid::at("max", format!("`max` is {max}, which is below `min`, {min}")));
        }
        Ok(self)
    }
}

/// The most replicates, and the rule for stopping sooner.
pub(super) fn read(
    table: &Node,
    pipelines: &[Placed],
    metrics: &MetricSet,
) -> Result<(usize, Precision), Fault> {
    let fields = table.fields("`replicates`")?;
    let placed = |fault: Fault| fault.or_at(&table.span);
    let Replicates { min, max, mcse, metric } =
        settings(fields, "`replicates`", Replicates::resolve).map_err(placed)?;
    let span = &find(fields, "metric").unwrap_or(table).span;
    let Some((metric, properties)) = metrics.iter().find(|(name, _)| same_name(name, &metric))
    else {
        let hint = hint(&metric, metrics.iter().map(|(name, _)| name).collect());
        return Err(Fault::new(span, format!("there is no metric called `{metric}`; {hint}")));
    };
    if properties.input != Input::Selection
        && !pipelines.iter().any(|it| it.pipeline.model.predicts())
    {
        let message =
            format!("no pipeline has a model, so none has `{metric}`; give another `metric`");
        return Err(Fault::new(span, message));
    }
    Ok((max, Precision { min, mcse, metric: metric.to_owned() }))
}

//! `[evaluation]`.

use serde_json::json;
use sim_core::Evaluation;
use sim_core::metrics::{Metric, MetricColumn};

use super::error::Fault;
use super::external::Externals;
use super::method::{Choice, choices};
use super::node::{Field, Node, find};
use super::settings::settings;

const METRICS: &str = "metrics";

/// Reads the table, which may be left out.
pub(super) fn read(table: Option<&Node>, externals: &Externals) -> Result<Evaluation, Fault> {
    const OWNER: &str = "`[evaluation]`";
    let fields = table.map(|table| table.fields(OWNER)).transpose()?.unwrap_or_default();
    let plain: Vec<Field> = fields.iter().filter(|field| !field.is(METRICS)).cloned().collect();
    let mut evaluation = settings(&plain, OWNER, Evaluation::resolve)?;
    let Some(node) = find(fields, METRICS).filter(|node| node.value() != json!([])) else {
        return Ok(evaluation);
    };
    evaluation.metrics = choices(node, externals)?.into_iter().map(column).collect();
    evaluation.resolve().map_err(|invalid| Fault::new(&node.span, invalid.message))
}

/// A metric's column goes by its label, which for a bare name is spelled with `_`.
fn column(Choice { method, label, .. }: Choice<dyn Metric>) -> MetricColumn {
    let name = if label == method.name() { label.replace('-', "_") } else { label };
    MetricColumn { name, metric: method }
}

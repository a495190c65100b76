//! `skewlab summary`.

use analysis::summary::summary;

use crate::analyse::{Input, Metrics, Output, columns, share};
use crate::error::Result;

/// Give means with their Monte Carlo standard errors, intervals, quantiles and failures
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Metrics,
    /// The factors to keep apart, or `none`; the others are averaged over [default: all]
    #[arg(long, value_name = "FACTORS", value_delimiter = ',')]
    by: Vec<String>,
    /// The quantiles of the replicates' values
    #[arg(long, value_name = "SHARES", value_delimiter = ',', value_parser = share)]
    #[arg(default_value = "0.25,0.5,0.75")]
    quantiles: Vec<f64>,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(mut self) -> Result {
        let (results, metrics) = self.metrics.read(&self.input, false)?;
        let by = columns(&results, &self.by)?.unwrap_or_else(|| results.varying());
        self.quantiles.sort_by(f64::total_cmp);
        self.quantiles.dedup();
        let table = summary(&results, &by, &metrics, &self.quantiles, self.output.precision());
        self.output.write(&table)
    }
}

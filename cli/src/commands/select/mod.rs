//! `skewlab select`: one selector on a user's table.

mod findings;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value};
use sim_core::model::Model;
use sim_core::resample::Resampler;
use sim_core::select::Selector;
use sim_core::{Evaluation, Method, Pipeline};
use table::Table;

use crate::error::{Error, Result};
use crate::method_argument;
use crate::output::{note, print};
use crate::table_arguments::TableArguments;
use findings::Findings;

/// Choose features of a table with one selector, and score them on held-out rows
#[derive(Args)]
pub struct Arguments {
    /// The selector, such as `pclfs` or `'top(size=5, ranking=anova)'`
    #[arg(long, value_parser = method_argument::parse::<dyn Selector>)]
    method: Method<dyn Selector>,
    /// The classifier that the features are chosen for
    #[arg(long, default_value = "logit", value_parser = method_argument::parse::<dyn Model>)]
    model: Method<dyn Model>,
    /// The resampler of the training rows
    #[arg(long, default_value = "none", value_parser = method_argument::parse::<dyn Resampler>)]
    resampler: Method<dyn Resampler>,
    /// The share of rows that is held out to score the choice [default: 0.25]
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    test: Option<f64>,
    /// Choose on all rows, and score the method by repeating it inside K folds
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// A second file with the same columns, whose rows score the choice
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "test"])]
    test_path: Option<PathBuf>,
    /// Print JSON, with the whole ranking and curve
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArguments,
}

impl Arguments {
    pub fn run(self) -> Result {
        let (pipeline, evaluation) = (self.pipeline()?, self.evaluation()?);
        let table = self
            .table
            .load(|path, options| Table::load(path, self.test_path.as_deref(), options))?;
        self.table.describe(&table.description);
        let selected =
            table.select(&pipeline, &evaluation, self.table.seed()).map_err(Error::input)?;
        selected.notes.iter().for_each(|text| note(format!("note: {text}")));
        let findings = Findings { table: &table, selected: &selected };
        if self.json { print(findings.json()) } else { print(findings) }
    }

    fn pipeline(&self) -> Result<Pipeline> {
        let (selector, resampler) = (self.method.clone(), self.resampler.clone());
        let pipeline = Pipeline { selector, resampler, ..Pipeline::of(self.model.clone()) };
        table::check_selecting(&pipeline).map_err(Error::input)?;
        Ok(pipeline)
    }

    fn evaluation(&self) -> Result<Evaluation> {
        let mut given = Map::from_iter([("scale".to_owned(), self.table.scale().into())]);
        // As text, so that a share that is not finite is refused like any other.
        let share = |share: f64| {
            if share.is_finite() { share.into() } else { Value::from(share.to_string()) }
        };
        given.extend(self.test.map(|it| ("test".to_owned(), share(it))));
        given.extend(self.folds.map(|it| ("folds".to_owned(), it.into())));
        sim_core::method::parse("select", &given)
            .and_then(Evaluation::resolve)
            .map_err(Error::input)
    }
}

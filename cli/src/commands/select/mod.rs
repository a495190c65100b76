//! `skewlab select`: one selector on a user's table.

mod findings;

use std::sync::Arc;

use clap::Args;
use serde_json::{Map, Value};
use sim_core::evaluate::{SplitOutcome, fit};
use sim_core::model::Model;
use sim_core::resample::Resampler;
use sim_core::select::Selector;
use sim_core::{Evaluation, Method, Outcome, Pipeline, Replicate, Source};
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
    /// Print JSON, with the whole ranking and curve
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArguments,
}

impl Arguments {
    pub fn run(self) -> Result {
        let (pipeline, evaluation) = (self.pipeline()?, self.evaluation()?);
        let table = self.table.load(Table::load)?;
        self.table.describe(&table.description);
        let (source, seed) = (Source::Table(Arc::clone(&table.data)), self.table.seed());
        pipeline.check_against(source.shape(), &evaluation).map_err(Error::input)?;
        pipeline.check_size(source.most_columns(), source.shape()).map_err(Error::input)?;

        let mut pipelines = vec![pipeline.clone()];
        if pipeline.model.predicts() {
            pipelines.push(Pipeline {
                selector: Method::named("none").map_err(Error::failure)?,
                ..pipeline
            });
        }
        let outcomes =
            Replicate { source: &source, evaluation: &evaluation, seed }.outcomes(&pipelines);
        let splits: Vec<_> = outcomes.iter().map(splits).collect::<Result<_>>()?;
        let on_all_rows = evaluation
            .folds
            .map(|_| fit(&pipelines[0], &table.data, &evaluation, seed.child("all rows")));
        let on_all_rows = on_all_rows.transpose().map_err(Error::input)?;
        let notes = outcomes
            .iter()
            .flat_map(|it| &it.notes)
            .chain(on_all_rows.iter().flat_map(|it| it.notes()));
        std::collections::BTreeSet::from_iter(notes)
            .iter()
            .for_each(|text| note(format!("note: {text}")));
        let (selection, features, train_rows) = match (&on_all_rows, &splits[0][0]) {
            (Some(fitted), _) => (fitted.selection(), fitted.features(), table.data.y.len()),
            (None, split) => (&split.selection, &split.features, split.train_rows),
        };
        let findings = Findings {
            table: &table,
            selection,
            features,
            train_rows,
            scored: splits[0],
            metrics: &outcomes[0].metrics,
            unselected: outcomes.get(1).map(|outcome| &outcome.metrics),
        };
        if self.json { print(findings.json()) } else { print(findings) }
    }

    fn pipeline(&self) -> Result<Pipeline> {
        let (selector, resampler) = (self.method.clone(), self.resampler.clone());
        let pipeline = Pipeline { selector, resampler, ..Pipeline::of(self.model.clone()) };
        if pipeline.selector.is_omitted() {
            return Err(Error::input(
                "`none` selects nothing; `skewlab methods` lists the selectors",
            ));
        }
        if pipeline.is_optimistic() {
            return Err(Error::input(
                "with `choose_on=test` no row is held out, so the score would be too good; use it only in a study",
            ));
        }
        pipeline.check().map_err(Error::input)?;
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

fn splits(outcome: &Outcome) -> Result<&[SplitOutcome]> {
    outcome.splits.as_deref().map_err(Error::input)
}

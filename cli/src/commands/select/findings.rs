//! What `select` prints.

use std::fmt;

use analysis::table::printable;
use serde_json::{Value, json};
use sim_core::evaluate::SplitOutcome;
use sim_core::metrics::{Input, Metrics};
use study::snapshot::MetricRecord;
use table::{SelectedFeatures, Table};

/// The ranking is printed this far past the chosen features.
const RUNNERS_UP: usize = 50;

pub struct Findings<'a> {
    pub table: &'a Table,
    pub selected: &'a SelectedFeatures,
}

impl Findings<'_> {
    fn ranking(&self) -> impl Iterator<Item = &str> {
        let positions = self
            .selected
            .selection
            .ranking
            .as_deref()
            .unwrap_or(&self.selected.selection.kept)
            .iter();
        positions.map(|&position| self.selected.features[position].name.as_str())
    }

    /// For each feature of the ranking, the number of scored splits that chose it.
    fn times_chosen(&self) -> Vec<usize> {
        let mut times = std::collections::HashMap::new();
        for name in self.selected.scored.iter().filter_map(SplitOutcome::selected).flatten() {
            *times.entry(name).or_insert(0) += 1;
        }
        self.ranking().map(|name| times.get(name).copied().unwrap_or(0)).collect()
    }

    pub fn json(&self) -> Value {
        let metrics = |metrics| Value::from_iter(of_the_model(metrics));
        let shape = self.table.data.shape();
        let curve = self
            .selected
            .selection
            .curve
            .iter()
            .map(|point| json!({ "size": point.size, "f1": point.f1 }));
        json!({
            "data": {
                "digest": study::snapshot::table_id(&self.table.data), "rows": shape.rows, "positive_rows": shape.positives,
                "features": shape.features,
            },
            "selected": Value::from_iter(self.ranking().take(self.selected.selection.kept.len())),
            "ranking": Value::from_iter(self.ranking()),
            "times_chosen": self.times_chosen(),
            "curve": Value::from_iter(curve),
            "chosen_on_rows": self.selected.train_rows,
            "test_rows": Value::from_iter(self.selected.scored.iter().map(|split| split.test_rows)),
            "scores": metrics(&self.selected.metrics),
            "scores_with_all_features": self.selected.unselected.as_ref().map(metrics),
        })
    }

    fn write_ranking(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (size, curve, features) = (
            &self.selected.selection.kept.len(),
            &self.selected.selection.curve,
            &self.selected.features,
        );
        let (folds, times) = (self.selected.scored.len(), self.times_chosen());
        let ranked: Vec<_> = self.ranking().map(printable).collect();
        let f1_at = |rank: usize| {
            curve.binary_search_by_key(&rank, |it| it.size).ok().map(|it| curve[it].f1)
        };
        let is_shown = |&rank: &usize| rank <= size + RUNNERS_UP || f1_at(rank).is_some();
        let ranks: Vec<_> = (1..=ranked.len()).filter(is_shown).collect();
        let width = ranks
            .iter()
            .map(|rank| ranked[rank - 1].chars().count())
            .fold("feature".len(), usize::max);
        let mut line = |rank: &str, name: &str, chosen: &str, f1: &str, in_folds: &str| {
            let f1 = if curve.is_empty() { String::new() } else { format!("  {f1:>8}") };
            let in_folds = if folds > 1 { in_folds } else { "" };
            writeln!(
                out,
                "{}",
                format!("{rank:>6}  {name:width$}  {chosen:6}{f1}  {in_folds}").trim_end()
            )
        };
        line("rank", "feature", "chosen", "inner F1", "chosen in folds")?;
        for &rank in &ranks {
            let f1 = f1_at(rank).map(|f1| format!("{f1:.3}")).unwrap_or_default();
            let (chosen, in_folds) =
                (if rank <= *size { "yes" } else { "" }, format!("{}/{folds}", times[rank - 1]));
            line(&rank.to_string(), &ranked[rank - 1], chosen, &f1, &in_folds)?;
        }
        if ranks.len() < features.len() {
            writeln!(
                out,
                "{} more features are not shown; --json lists them all.",
                features.len() - ranks.len()
            )?;
        }
        if !curve.is_empty() {
            writeln!(
                out,
                "Inner F1 is that of a subset of this size. The size was chosen on the same folds, so it is no estimate."
            )?;
        }
        Ok(())
    }

    fn write_scores(&self, unselected: &Metrics, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.selected.scored[..] {
            [split] => write!(out, "Scores on the {} rows that were held out:", split.test_rows)?,
            folds => write!(
                out,
                "Mean scores over {} folds, each held out from a selection of its own:",
                folds.len()
            )?,
        }
        write!(out, "\n  {:17}  {:>8}  {:>12}", "metric", "selected", "all features")?;
        for ((name, selected), (_, all)) in
            of_the_model(&self.selected.metrics).zip(of_the_model(unselected))
        {
            if let (Some(selected), Some(all)) = (selected, all) {
                write!(out, "\n  {name:17}  {selected:8.3}  {all:12.3}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Findings<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (size, features, train_rows) = (
            &self.selected.selection.kept.len(),
            &self.selected.features,
            self.selected.train_rows,
        );
        self.write_ranking(out)?;
        let chosen = Vec::from_iter(self.ranking().take(*size).map(printable)).join(", ");
        write!(
            out,
            "\nChose {size} of {} features on {train_rows} rows: {chosen}",
            features.len()
        )?;
        self.selected.unselected.as_ref().map_or(Ok(()), |unselected| {
            write!(out, "\n\n")?;
            self.write_scores(unselected, out)
        })
    }
}

/// The metrics that score the model, and not the selection.
fn of_the_model(metrics: &Metrics) -> impl Iterator<Item = (&str, Option<f64>)> {
    let described = metrics.iter().zip(MetricRecord::usual());
    described.filter(|(_, it)| it.properties.input != Input::Selection).map(|(value, _)| value)
}

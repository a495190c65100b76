//! One reducer, resampler, selector and model.

use serde::{Deserialize, Serialize};

use crate::data::Shape;
use crate::method::Versions;
use crate::model::Model;
use crate::reduce::Reducer;
use crate::resample::Resampler;
use crate::select::{ChooseOn, Order, Selector, Sizing};
use crate::split::fold_training_counts;
use crate::{Evaluation, Invalid, Method, metrics, prepare, split};

/// The methods that turn training rows into a fitted model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// Runs first, on the prepared columns.
    pub reducer: Method<dyn Reducer>,
    /// Runs on the training rows, and again inside each inner fold.
    pub resampler: Method<dyn Resampler>,
    /// Chooses the columns that the model gets.
    pub selector: Method<dyn Selector>,
    /// The classifier.
    pub model: Method<dyn Model>,
}

impl Pipeline {
    /// The pipeline of `model` alone.
    pub fn of(model: Method<dyn Model>) -> Self {
        const REGISTERED: &str = "every stage has `none`";
        Self {
            reducer: Method::named("none").expect(REGISTERED),
            resampler: Method::named("none").expect(REGISTERED),
            selector: Method::named("none").expect(REGISTERED),
            model,
        }
    }

    /// Refuses methods that cannot work together. The fault's key is the stage to point at.
    pub fn check(&self) -> Result<(), Invalid> {
        let (selector, model) = (self.selector.name(), self.model.name());
        let ranks_only = matches!(self.selector.order(), Order::Ranked(_))
            && !matches!(self.selector.sizing(), Sizing::Searched(_));
        if !self.model.predicts() && !ranks_only {
            return Err(Invalid::at(
                "model",
                "give a `model`: only the selector `top` runs without one",
            ));
        }
        if matches!(self.selector.order(), Order::Eliminated) && !self.model.has_importance() {
            let message =
                format!("`{selector}` needs a model's importances, and `{model}` has none");
            return Err(Invalid::at("model", message));
        }
        if matches!(self.selector.sizing(), Sizing::Informative) && self.reducer.name() != "none" {
            let message = "`size = \"informative\"` counts features, and a reducer replaces them";
            return Err(Invalid::at("selector", message));
        }
        Ok(())
    }

    /// Refuses a selector whose size the data cannot give. It chooses among prepared `columns`,
    /// which [`crate::Source::most_columns`] counts. The fault's key is the stage to point at.
    pub fn check_size(&self, columns: usize, shape: Shape) -> Result<(), Invalid> {
        let sizing = self.selector.sizing();
        sizing.fixed_size(columns, shape.informative).map(drop).map_err(|failure| {
            let is_coded = matches!(sizing, Sizing::Exactly(_)) && columns > shape.features;
            let coded = if is_coded { ", counting each level of a categorical one" } else { "" };
            Invalid::at("selector", format!("{failure}{coded}"))
        })
    }

    /// Refuses data of this shape if its rows are too few to split. Otherwise gives the fewest
    /// minority rows that the resampler will see. The fault's key is the stage to point at.
    pub fn check_against(&self, shape: Shape, evaluation: &Evaluation) -> Result<usize, Invalid> {
        let mut counts = evaluation
            .training_counts([shape.rows - shape.positives, shape.positives])
            .map_err(|failure| Invalid::at("evaluation", failure.0))?;
        if let Some(folds) = self.inner_folds(evaluation) {
            counts = fold_training_counts(counts, folds).map_err(|failure| {
                Invalid::at("selector", format!("among the training rows, {failure}"))
            })?;
        }
        Ok(counts[0].min(counts[1]))
    }

    /// Whether the test rows choose its subset, which flatters its scores.
    pub fn is_optimistic(&self) -> bool {
        matches!(self.selector.sizing(), Sizing::Searched(search) if search.choose_on == ChooseOn::Test)
    }

    /// The number of inner folds that it uses, if any.
    pub fn inner_folds(&self, evaluation: &Evaluation) -> Option<usize> {
        match self.selector.sizing() {
            Sizing::Searched(search) if search.choose_on == ChooseOn::Train => {
                Some(search.inner_folds.unwrap_or(evaluation.inner_folds))
            }
            _ => None,
        }
    }

    /// The version of every stage that its rows depend on, but for the generator.
    pub fn versions(&self) -> Versions {
        let frame = [
            ("split", split::VERSION),
            ("prepare", prepare::VERSION),
            ("metrics", metrics::VERSION),
        ];
        let mut versions: Versions =
            frame.map(|(stage, version)| (stage.to_owned(), version)).into();
        let (reducer, resampler) = (self.reducer.versions(), self.resampler.versions());
        for method in [reducer, resampler, self.selector.versions(), self.model.versions()] {
            versions.extend(method.clone());
        }
        versions
    }
}

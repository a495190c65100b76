//! One method for each stage, and the rules by which they can work together.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::stages::STAGES;
use crate::calibrate::Calibration;
use crate::method::{Family, MAX_CANDIDATES, Spec, Versions};
use crate::metrics::{Input, Metric};
use crate::model::{Model, Output};
use crate::reduce::Reducer;
use crate::resample::Resampler;
use crate::select::{ChooseOn, Order, Selector, Sizing, Strategy};
use crate::split::Design;
use crate::threshold::Threshold;
use crate::{Evaluation, Invalid, Method, Shape, metrics, prepare, split};

/// The methods that turn training rows into a classifier.
///
/// What format 1 lacked is written only when it is used, which keeps it out of the ids of the
/// pipelines that do without it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// Runs first, on the prepared columns.
    #[serde(default = "Method::omitted")]
    pub reducer: Method<dyn Reducer>,
    /// Runs on the training rows, and again inside each inner fold.
    #[serde(default = "Method::omitted")]
    pub resampler: Method<dyn Resampler>,
    /// Chooses the features that the model gets.
    #[serde(default = "Method::omitted")]
    pub selector: Method<dyn Selector>,
    /// The classifier.
    #[serde(default = "Method::omitted")]
    pub model: Method<dyn Model>,
    /// Maps the model's scores to probabilities.
    #[serde(default = "Method::omitted", skip_serializing_if = "Method::is_omitted")]
    pub calibration: Method<dyn Calibration>,
    /// Turns scores into predictions.
    #[serde(default = "Method::omitted", skip_serializing_if = "Method::is_omitted")]
    pub threshold: Method<dyn Threshold>,
    /// The metric by which sizes and tuned parameters are chosen.
    #[serde(default = "Method::omitted", skip_serializing_if = "Method::is_omitted")]
    pub criterion: Method<dyn Metric>,
    /// The rows that the inner folds are made of.
    #[serde(default, skip_serializing_if = "ValidateOn::is_real")]
    pub validate_on: ValidateOn,
}

/// The rows that a pipeline's inner folds are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValidateOn {
    /// Real rows. Resampling is redone inside each fold.
    #[default]
    Real,
    /// The rows after resampling, as in some published studies. New rows are then scored by a
    /// model that saw the rows that they were made from.
    Resampled,
}

impl ValidateOn {
    fn is_real(&self) -> bool {
        *self == Self::Real
    }
}

impl Pipeline {
    /// The pipeline of `model` alone.
    pub fn of(model: Method<dyn Model>) -> Self {
        Self {
            reducer: Method::omitted(),
            resampler: Method::omitted(),
            selector: Method::omitted(),
            model,
            calibration: Method::omitted(),
            threshold: Method::omitted(),
            criterion: Method::omitted(),
            validate_on: ValidateOn::Real,
        }
    }

    /// The method of each of [`STAGES`].
    pub fn methods(&self) -> [&Spec; STAGES.len()] {
        let Self {
            reducer,
            resampler,
            selector,
            model,
            calibration,
            threshold,
            criterion: _,
            validate_on: _,
        } = self;
        [
            reducer.spec(),
            resampler.spec(),
            selector.spec(),
            model.spec(),
            calibration.spec(),
            threshold.spec(),
        ]
    }

    /// Puts `method` in the place of its family, which for a metric is the criterion.
    ///
    /// # Panics
    /// If a pipeline has no place for that family.
    pub fn set<F: Family + ?Sized>(&mut self, method: Method<F>) {
        let Self {
            reducer,
            resampler,
            selector,
            model,
            calibration,
            threshold,
            criterion,
            validate_on: _,
        } = self;
        let places: [&mut dyn Any; STAGES.len() + 1] =
            [reducer, resampler, selector, model, calibration, threshold, criterion];
        *places.into_iter().find_map(<dyn Any>::downcast_mut).expect("the family has a place") =
            method;
    }

    /// The same pipeline without the settings that change nothing in it, so that equal pipelines
    /// have one spelling.
    pub fn without_idle_settings(mut self) -> Self {
        let is_searching =
            self.is_searching() || matches!(self.selector.strategy(), Strategy::Subset(_));
        if !is_searching {
            self.criterion = Method::omitted();
        }
        // A user's model or ranking may have inner folds of its own.
        let validates = is_searching
            || self.needs_out_of_fold()
            || self.model.output() == Output::Unknown
            || crate::external::is_within(self.selector.spec());
        if self.resampler.is_omitted() || !validates {
            self.validate_on = ValidateOn::Real;
        }
        self
    }

    /// Refuses methods that cannot work together.
    ///
    /// # Errors
    /// The key of the fault is the stage or the setting to point at.
    pub fn check(&self) -> Result<(), Invalid> {
        self.selector.candidates().into_iter().try_for_each(|it| self.check_selector(it))?;
        self.check_search()?;
        self.check_scores()
    }

    fn check_selector(&self, selector: &Method<dyn Selector>) -> Result<(), Invalid> {
        let needs_model = selector.is_omitted() || selector.strategy().uses_model();
        if !self.model.predicts() && (needs_model || self.is_tuned()) {
            return Err(Invalid::at(
                "model",
                "give a `model`: only a selector that fits none, such as `top`, runs without one",
            ));
        }
        match selector.strategy() {
            Strategy::Path(Order::Eliminated, _)
                if !self.model.candidates().iter().all(|it| it.has_importance()) =>
            {
                let (selector, model) = (selector.name(), self.model.name());
                Err(Invalid::at(
                    "model",
                    format!("`{selector}` needs a model's importances, and `{model}` has none"),
                ))
            }
            Strategy::Path(_, Sizing::Informative) if !self.reducer.is_omitted() => {
                Err(Invalid::at(
                    "selector",
                    "`size = \"informative\"` counts features, and a reducer replaces them",
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_search(&self) -> Result<(), Invalid> {
        let candidates = self.candidates();
        if candidates > MAX_CANDIDATES {
            let message = format!(
                "its stages' `tune` make {candidates} combinations, and the limit is {MAX_CANDIDATES}"
            );
            return Err(Invalid::at("model", message));
        }
        for (key, spec) in [
            ("calibration", self.calibration.spec()),
            ("threshold", self.threshold.spec()),
            ("criterion", self.criterion.spec()),
        ] {
            if spec.is_tuned {
                return Err(Invalid::at(
                    key,
                    format!("a {key} takes no `tune`; give a list of them to compare"),
                ));
            }
        }
        let rows_that_choose = |it: &Method<dyn Selector>| {
            it.strategy().search().map(|it| (it.choose_on, it.inner_folds))
        };
        if self
            .selector
            .candidates()
            .into_iter()
            .any(|it| rows_that_choose(it) != rows_that_choose(&self.selector))
        {
            return Err(Invalid::at("selector", "`choose_on` and `inner_folds` cannot be tuned"));
        }
        if self.is_optimistic() && self.is_tuned() {
            return Err(Invalid::at(
                "selector",
                "with `choose_on = \"test\"`, nothing can be under `tune`",
            ));
        }
        self.criterion.properties().require_best("criterion")?;
        if self.criterion.properties().input == Input::Selection {
            let message = format!(
                "`{}` describes a selection, and a `criterion` must score predictions",
                self.criterion.name()
            );
            return Err(Invalid::at("criterion", message));
        }
        Ok(())
    }

    fn check_scores(&self) -> Result<(), Invalid> {
        let model = self.model.name();
        for (key, is_omitted) in [
            ("calibration", self.calibration.is_omitted()),
            ("threshold", self.threshold.is_omitted()),
        ] {
            if !is_omitted && !self.model.predicts() {
                return Err(Invalid::at(key, format!("a {key} needs a `model`")));
            }
        }
        if self.model.output() == Output::Margin
            && self.criterion.properties().input == Input::Probabilities
        {
            let message = format!(
                "`{}` needs probabilities, and `{model}` gives margins",
                self.criterion.name()
            );
            return Err(Invalid::at("criterion", message));
        }
        if self.gives_margins() && self.threshold.needs_probabilities() {
            let message = format!(
                "the threshold `{}` needs probabilities, and `{model}` gives margins; add a `calibration`",
                self.threshold.name()
            );
            return Err(Invalid::at("threshold", message));
        }
        Ok(())
    }

    /// Refuses a selector whose size data of this shape cannot give.
    ///
    /// # Errors
    /// The key of the fault is the stage to point at.
    pub fn check_size(&self, shape: Shape) -> Result<(), Invalid> {
        self.selector.candidates().into_iter().try_for_each(|selector| {
            let Strategy::Path(_, sizing) = selector.strategy() else { return Ok(()) };
            let size = sizing.fixed_size(shape.features, shape.informative);
            size.map(drop).map_err(|failure| Invalid::at("selector", failure.0))
        })
    }

    /// The fewest minority rows that the resampler will see in data of this shape.
    ///
    /// # Errors
    /// If the rows are too few to split. The key of the fault is the stage to point at.
    pub fn check_against(&self, shape: Shape, evaluation: &Evaluation) -> Result<usize, Invalid> {
        let mut counts = (evaluation.design(shape))
            .training_counts([shape.rows - shape.positives, shape.positives])
            .map_err(|failure| Invalid::at("evaluation", failure.0))?;
        let real_counts = counts;
        if let Some(count) = self.inner_folds(evaluation) {
            if !self.validate_on.is_real() {
                // No resampler that balances gives more.
                counts = [counts[0].max(counts[1]); 2];
            }
            let stages = [
                ("selector", !self.selector.is_omitted()),
                ("calibration", !self.calibration.is_omitted()),
                ("threshold", self.threshold.uses_inner_folds()),
            ];
            let stage = stages.into_iter().find(|it| it.1).map_or("model", |it| it.0);
            counts = Design::Folds { count, stratify: true }.training_counts(counts).map_err(
                |failure| Invalid::at(stage, format!("among the training rows, {failure}")),
            )?;
        }
        let seen = if self.validate_on.is_real() { counts } else { real_counts };
        Ok(seen[0].min(seen[1]))
    }

    /// Whether its final scores are known to be margins, which metrics of probabilities cannot use.
    pub fn gives_margins(&self) -> bool {
        self.model.output() == Output::Margin && self.calibration.is_omitted()
    }

    /// Whether the test rows choose its subset, which flatters its scores.
    pub fn is_optimistic(&self) -> bool {
        self.selector.strategy().search().is_some_and(|search| search.choose_on == ChooseOn::Test)
    }

    /// Whether any of its methods has parameters under `tune`.
    pub fn is_tuned(&self) -> bool {
        self.methods().iter().any(|spec| spec.is_tuned)
    }

    /// The number of combinations of its tuned parameters.
    pub fn candidates(&self) -> usize {
        let tuned = self.methods().into_iter().filter(|spec| spec.is_tuned);
        tuned.fold(1, |count, spec| count.saturating_mul(spec.children.len()))
    }

    /// Whether its criterion chooses a size or tuned parameters.
    pub(crate) fn is_searching(&self) -> bool {
        self.is_tuned() || self.selector.strategy().search().is_some()
    }

    pub(crate) fn needs_out_of_fold(&self) -> bool {
        let calibrates = !self.calibration.is_omitted() && !self.calibration.is_in_sample();
        calibrates || self.threshold.uses_inner_folds()
    }

    /// Whether its model is fitted in inner folds.
    pub(crate) fn is_validated(&self) -> bool {
        (self.is_searching() && !self.is_optimistic()) || self.needs_out_of_fold()
    }

    /// The number of inner folds that it has if it uses any.
    pub(crate) fn fold_count(&self, evaluation: &Evaluation) -> usize {
        let own = self.selector.strategy().search().and_then(|search| search.inner_folds);
        own.unwrap_or(evaluation.inner_folds)
    }

    /// The number of inner folds that it uses, if any.
    pub fn inner_folds(&self, evaluation: &Evaluation) -> Option<usize> {
        let by_selector =
            matches!(self.selector.strategy(), Strategy::Subset(it) if it.uses_inner_folds());
        (self.is_validated() || by_selector).then(|| self.fold_count(evaluation))
    }

    /// The version of every stage that its rows depend on, but for the generator.
    pub fn versions(&self) -> Versions {
        let shared = [
            ("split", split::VERSION),
            ("prepare", prepare::VERSION),
            ("metrics", metrics::VERSION),
        ];
        let mut versions: Versions =
            shared.map(|(stage, version)| (stage.to_owned(), version)).into();
        versions.extend(metrics::usual_versions());
        // A method that is left out of its id has no version there either.
        let written = serde_json::json!(self);
        let methods = self.methods().into_iter().filter(|spec| written.get(spec.family).is_some());
        let criterion = written.get("criterion").map(|_| &**self.criterion.spec());
        versions.extend(methods.chain(criterion).flat_map(|spec| spec.versions.clone()));
        versions
    }
}

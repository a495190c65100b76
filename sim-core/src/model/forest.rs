//! A random forest.

use std::sync::Arc;

use rand::RngExt;
use rand::distr::Uniform;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cart::{FittedTrees, Grower, Grown, Limits, MaxFeatures};
use super::{Candidates, ClassWeight, Fit, Fitted, Model, Output};
use crate::data::rows_of_class;
use crate::kernel::node_rows::Weighted;
use crate::method::{Parameters, Versions};
use crate::random::Stream;
use crate::{Extent, Failure, Footprint};

/// A fit keeps bootstraps of this many draws in all, which is 100 trees of 40,000 rows in 16 MB.
const KEPT_DRAWS: usize = 4_000_000;

/// The mean probability of exact trees, each grown on a bootstrap sample with a fresh draw of
/// features at every split. A feature's importance is its mean share of the decrease in impurity.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": { "kind": "forest", "n_estimators": 50 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Forest {
    /// The number of trees.
    #[schemars(range(min = 1, max = 100_000))]
    pub n_estimators: usize,
    /// The features drawn for each split: "sqrt", "log2", a count, or a share such as 0.5.
    pub max_features: MaxFeatures,
    /// When a node stops being split.
    #[serde(flatten)]
    pub limits: Limits,
    /// "balanced" makes each bootstrap draw either class with equal chance.
    pub class_weight: ClassWeight,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            n_estimators: 100,
            max_features: MaxFeatures::Sqrt,
            limits: Limits::default(),
            class_weight: ClassWeight::None,
        }
    }
}

impl Parameters for Forest {
    const NAME: &str = "forest";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Breiman (2001), as scikit-learn's RandomForestClassifier";

    /// A split that tries every feature has a rule for ties, which other forests never meet: the
    /// order in which they draw features decides.
    fn part_versions(&self) -> Versions {
        let ties = ("forest ties".to_owned(), 1);
        self.max_features.can_be_all().then_some(ties).into_iter().collect()
    }
}

impl Model for Forest {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        Ok(Box::new(self.fit_keeping(fit, KEPT_DRAWS)?))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        let fit = candidates.fit;
        let tried = |it: &Self| it.max_features.of(fit.features.len());
        candidates.in_groups(
            |it: &Self| (tried(it), it.limits.min_samples_leaf, it.class_weight),
            |group| {
                let forests = || group.iter().map(|candidate| candidate.model);
                let largest = Self {
                    n_estimators: forests().fold(0, |most, it| most.max(it.n_estimators)),
                    limits: Limits::loosest(forests().map(|it| &it.limits)),
                    ..*group[0].model
                };
                let grown = largest.fit_keeping(fit, 0)?.grown;
                grown.score_pruned(group, candidates.x, |it| (&it.limits, it.n_estimators));
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        Grown::restored(stored)
    }

    fn output(&self) -> Output {
        Output::Votes
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let draws = (self.n_estimators * input.rows).min(KEPT_DRAWS) + 2 * input.rows;
        // A bootstrap has 63% of the rows.
        self.limits.footprint(input, self.n_estimators, 0.63).plus(draws * size_of::<i32>())
    }
}

impl Forest {
    fn fit_keeping(&self, fit: &Fit, draws: usize) -> Result<FittedForest, Failure> {
        let (y, tried) = (&fit.training.y, self.max_features.of(fit.features.len()));
        let sampler = Sampler::new(y, self.class_weight);
        let first = match fit.previous_as::<FittedForest>() {
            Some(wider) => Arc::clone(&wider.reused),
            None => {
                let mut stream = fit.context.seed.child("rows").stream();
                let count = self.n_estimators.min(draws / y.len());
                let samples = (0..count).map(|_| sampler.draw(&mut stream)).collect();
                Arc::new(FirstBootstraps { samples, stream })
            }
        };
        let grown = Grower::run(fit, &self.limits, (tried, 1.0), |grower| {
            let mut features = fit.context.seed.child("features").stream();
            first.samples.iter().for_each(|sample| grower.grow(sample, &mut features));
            let mut rows = first.stream.clone();
            for _ in first.samples.len()..self.n_estimators {
                grower.grow(&sampler.draw(&mut rows), &mut features);
            }
        })?;
        Ok(FittedForest { grown, reused: first })
    }
}

type FittedForest = FittedTrees<Arc<FirstBootstraps>>;

/// Bootstraps do not depend on the features, so a selection path draws these once.
struct FirstBootstraps {
    samples: Vec<Weighted>,
    /// Where each fit goes on to draw the rest.
    stream: Stream,
}

/// Draws bootstrap samples of some rows.
struct Sampler<'a> {
    y: &'a [bool],
    /// The rows of each class, if either is drawn with equal chance.
    strata: Option<[Vec<usize>; 2]>,
}

impl<'a> Sampler<'a> {
    fn new(y: &'a [bool], class_weight: ClassWeight) -> Self {
        let strata = match class_weight {
            ClassWeight::None => None,
            ClassWeight::Balanced => Some([false, true].map(|class| rows_of_class(y, class))),
        };
        Self { y, strata }
    }

    /// As many draws as there are rows.
    fn draw(&self, stream: &mut Stream) -> Weighted {
        let any_row = Uniform::new(0, self.y.len() as u32).expect("there are rows");
        let mut counts = vec![0; self.y.len()];
        for _ in 0..self.y.len() {
            let row = match &self.strata {
                None => stream.sample(any_row) as usize,
                Some(strata) => {
                    let rows = &strata[usize::from(stream.random::<bool>())];
                    rows[stream.random_range(0..rows.len())]
                }
            };
            counts[row] += 1;
        }
        Weighted::new(&counts, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Context, Sample, Seed, Training, kernel};

    #[test]
    fn the_bootstraps_that_it_does_not_keep_are_drawn_again_the_same() {
        let y = (0..50).map(|row| row % 3 == 0).collect();
        let training = &Training::new(Sample::numeric(kernel::noise(50, 4), y));
        let (forest, context) = (Forest::default(), &Context::new(Seed::new(1)));
        let [all, few] = [KEPT_DRAWS, 7 * 50].map(|draws| {
            let wide = Fit { training, features: &[0, 1, 2, 3], previous: None, context };
            let first = forest.fit_keeping(&wide, draws).unwrap();
            let narrow = Fit { features: &[0, 2], previous: Some(&first), ..wide };
            forest.fit_keeping(&narrow, draws).unwrap()
        });
        assert_eq!([all.reused.samples.len(), few.reused.samples.len()], [100, 7]);
        assert_eq!(all.grown.trees, few.grown.trees);
    }
}

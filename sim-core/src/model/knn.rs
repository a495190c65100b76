//! The vote of the nearest training rows.

use std::sync::{Arc, OnceLock};

use ndarray::{Array2, ArrayView2, Axis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Candidates, Fit, Fitted, Model, Output, Scores};
use crate::cost::{self, Cost};
use crate::data::take_columns;
use crate::method::Parameters;
use crate::neighbours::{MAX_NEIGHBOURS, Neighbour, Neighbours, inverse_distance_weights};
use crate::{Extent, Failure, Footprint, Sample};

/// A test sample that is larger than the training rows is scored in blocks of this many neighbours.
const MOST_NEIGHBOURS_HELD: usize = 1 << 19;

/// The share of positives among the nearest training rows, by Euclidean distance. Of equally
/// distant rows, the earlier is nearer.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": { "kind": "knn", "k": 9 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Knn {
    /// The number of neighbours.
    #[schemars(range(min = 1, max = MAX_NEIGHBOURS))]
    pub k: usize,
    /// How much each neighbour's vote counts.
    pub weights: Votes,
}

/// How much each neighbour's vote counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Votes {
    /// Equally.
    Uniform,
    /// In inverse proportion to its distance.
    Distance,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, weights: Votes::Uniform }
    }
}

impl Parameters for Knn {
    const NAME: &str = "knn";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Cover and Hart (1967), as scikit-learn's KNeighborsClassifier";
}

impl Model for Knn {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        Ok(Box::new(self.voters(fit)))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        let fit = candidates.fit;
        candidates.in_groups(
            |_: &Self| (),
            |group| {
                group.sort_by_key(|candidate| candidate.model.k);
                let neighbours = group[group.len() - 1].model.voters(fit).nearest(candidates.x);
                for candidate in group {
                    let (k, votes) = (candidate.model.k_for(fit), candidate.model.weights);
                    candidate.report(Ok(votes.scores(&neighbours, k, &fit.training.y)));
                }
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        let (x, y, features, k) = crate::context::from_stored(stored)?;
        let rows = Sample::new(x, y).map_err(|invalid| Failure(invalid.message))?.into();
        Ok(Box::new(Voters { rows, real: None, features, k, weights: self.weights }))
    }

    fn output(&self) -> Output {
        Output::Votes
    }

    fn has_importance(&self) -> bool {
        false
    }

    fn footprint(&self, input: Extent) -> Footprint {
        // A copy of the selected columns, and the pool of a search.
        Footprint::new(input, input.bytes() + input.search_bytes(0, self.k))
    }

    fn scoring_bytes(&self, input: Extent, rows: usize) -> usize {
        let queries = rows.min(block_rows(self.k, input.rows));
        let search = input.search_bytes(queries, self.k) - input.search_bytes(0, self.k);
        // The real rows keep a copy of their first queries.
        search + Extent { rows: queries, ..input }.bytes()
    }
}

/// How many rows are scored at a time.
fn block_rows(k: usize, training_rows: usize) -> usize {
    (MOST_NEIGHBOURS_HELD / k).max(training_rows)
}

impl Knn {
    /// How many rows vote.
    fn k_for(&self, fit: &Fit) -> usize {
        let rows = fit.training.y.len();
        if rows < self.k {
            fit.context.note(format!("`k` is {}, so all {rows} training rows vote", self.k));
        }
        self.k.min(rows)
    }

    fn voters(&self, fit: &Fit) -> Voters {
        let k = self.k_for(fit);
        let uses_all = fit.features.len() == fit.training.x.ncols();
        let real = fit.training.real().filter(|real| uses_all && real.y.len() >= k);
        Voters {
            rows: fit.training.sample(),
            real: real.map(|real| real.shared(&k.to_string(), || RealRows::new(real.sample(), k))),
            features: fit.features.to_vec(),
            k,
            weights: self.weights,
        }
    }
}

impl Votes {
    /// The vote of each row's first `k` neighbours, whose labels are in `y`.
    fn scores(self, neighbours: &Neighbours, k: usize, y: &[bool]) -> Scores {
        let shares = neighbours.iter().map(|near| self.positive_share(&near[..k], y));
        Scores::probabilities(shares.collect())
    }

    fn positive_share(self, near: &[Neighbour], y: &[bool]) -> f64 {
        let labels = near.iter().map(|it| y[it.row]);
        match self {
            Self::Uniform => labels.filter(|&label| label).count() as f64 / near.len() as f64,
            Self::Distance => {
                let mut weights: Vec<f64> = near.iter().map(|it| it.squared.sqrt()).collect();
                inverse_distance_weights(&mut weights);
                let mut votes = [0.0; 2];
                labels.zip(weights).for_each(|(label, weight)| votes[usize::from(label)] += weight);
                votes[1] / (votes[0] + votes[1])
            }
        }
    }
}

/// The rows before resampling. Pipelines that only add to them score the same test rows, so these
/// are searched once.
struct RealRows {
    rows: Arc<Sample>,
    k: usize,
    first_search: OnceLock<(Array2<f64>, Neighbours, Cost)>,
}

impl RealRows {
    fn new(rows: Arc<Sample>, k: usize) -> Self {
        Self { rows, k, first_search: OnceLock::new() }
    }

    /// Threads that come at once each search: one that waited could be the one that rayon needs.
    fn nearest(&self, queries: ArrayView2<f64>) -> Neighbours {
        if let Some((_, found, cost)) = self.first_search.get().filter(|it| it.0 == queries) {
            cost::charge(cost);
            return found.clone();
        }
        let (found, cost) =
            cost::measure(|| Neighbours::search(self.rows.x.view(), queries, self.k));
        cost::charge(&cost);
        self.first_search.get_or_init(|| (queries.to_owned(), found.clone(), cost));
        found
    }
}

struct Voters {
    rows: Arc<Sample>,
    real: Option<Arc<RealRows>>,
    features: Vec<usize>,
    k: usize,
    weights: Votes,
}

impl Voters {
    fn nearest(&self, x: ArrayView2<f64>) -> Neighbours {
        let [pool, queries] =
            [self.rows.x.view(), x.view()].map(|it| take_columns(it, &self.features));
        let (pool, queries) = (pool.view(), queries.view());
        match &self.real {
            Some(real) => real.nearest(queries).extended(pool, real.rows.y.len(), queries),
            None => Neighbours::search(pool, queries, self.k),
        }
    }
}

impl Fitted for Voters {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let block = block_rows(self.k, self.rows.y.len());
        let score = |rows| self.weights.scores(&self.nearest(rows), self.k, &self.rows.y);
        Ok(Scores::joined(x.axis_chunks_iter(Axis(0), block).map(score).collect()))
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!((&self.rows.x, &self.rows.y, &self.features, self.k)))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(None)
    }
}

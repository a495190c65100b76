//! The vote of the nearest training rows.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fit, Fitted, Model, Scores};
use crate::Failure;
use crate::method::Parameters;
use crate::neighbours::{MAX_NEIGHBOURS, Neighbour, Neighbours, inverse_distance_weights};

/// The share of positives among the nearest training rows, by Euclidean distance. Of equally
/// distant rows, the earlier is nearer.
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
        let rows = fit.training.y.len();
        if rows < self.k {
            fit.context.note(format!("`k` is {}, so all {rows} training rows vote", self.k));
        }
        Ok(Box::new(Voters {
            x: take_columns(fit.training.x.view(), fit.features).into_owned(),
            y: fit.training.y.clone(),
            features: fit.features.to_vec(),
            k: self.k.min(rows),
            weights: self.weights,
        }))
    }

    fn has_importance(&self) -> bool {
        false
    }
}

struct Voters {
    x: Array2<f64>,
    y: Vec<bool>,
    features: Vec<usize>,
    k: usize,
    weights: Votes,
}

impl Voters {
    fn positive_share(&self, near: &[Neighbour]) -> f64 {
        let labels = near.iter().map(|it| self.y[it.row]);
        match self.weights {
            Votes::Uniform => labels.filter(|&label| label).count() as f64 / self.k as f64,
            Votes::Distance => {
                let mut weights: Vec<f64> = near.iter().map(|it| it.squared.sqrt()).collect();
                inverse_distance_weights(&mut weights);
                let mut votes = [0.0; 2];
                labels.zip(weights).for_each(|(label, weight)| votes[usize::from(label)] += weight);
                votes[1] / (votes[0] + votes[1])
            }
        }
    }
}

impl Fitted for Voters {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let queries = take_columns(x, &self.features);
        let neighbours = Neighbours::search(self.x.view(), queries.view(), self.k);
        Ok(Scores::Probability(neighbours.iter().map(|near| self.positive_share(near)).collect()))
    }

    fn importance(&self) -> Option<Vec<f64>> {
        None
    }
}

fn take_columns<'a>(x: ArrayView2<'a, f64>, columns: &[usize]) -> CowArray<'a, f64, Ix2> {
    if columns.len() == x.ncols() {
        return x.into();
    }
    let mut values = Vec::with_capacity(x.nrows() * columns.len());
    for row in x.rows() {
        values.extend(columns.iter().map(|&column| row[column]));
    }
    Array2::from_shape_vec((x.nrows(), columns.len()), values).expect("whole rows").into()
}

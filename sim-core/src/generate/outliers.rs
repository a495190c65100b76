//! Two Gaussian classes in the plane, with abnormal rows in the minority.

use std::ops::Range;

use ndarray::Array2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generator, ImbalanceRatio, Population, check_shape};
use crate::data::MAX_ROWS;
use crate::method::Parameters;
use crate::random::{normal, permutation, uniform};
use crate::{Context, Dataset, Failure, Feature, Invalid, Shape};

/// Two round Gaussian classes in the plane. A share of the minority is scattered uniformly over a
/// square instead.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, generate::Generator};
/// let settings = json!({ "kind": "outliers", "outlier_share": 0.2 });
/// let data = Method::<dyn Generator>::from_value(&settings)?.generate(&example::context())?;
/// assert_eq!(data.x.dim(), (1000, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outliers {
    /// The number of rows.
    #[schemars(range(min = 4, max = MAX_ROWS))]
    pub n: usize,
    /// Majority over minority, as 19 or "95:5".
    pub ir: ImbalanceRatio,
    /// The share of the minority that is scattered.
    #[schemars(range(min = 0, max = 1))]
    pub outlier_share: f64,
    /// The centre of the majority.
    pub majority_mean: [f64; 2],
    /// The centre of the minority.
    pub minority_mean: [f64; 2],
    /// The variance of each feature within a class.
    #[schemars(range(min = 0, max = 1e12))]
    pub variance: f64,
    /// Half the side of the square, which is centred on the origin.
    #[serde(rename = "box")]
    #[schemars(range(min = 0, max = 1e12))]
    pub half_side: f64,
}

impl Default for Outliers {
    fn default() -> Self {
        Self {
            n: 1000,
            ir: ImbalanceRatio(19.0),
            outlier_share: 0.1,
            majority_mean: [0.0, 0.0],
            minority_mean: [3.0, 4.0],
            variance: 2.0,
            half_side: 10.0,
        }
    }
}

impl Parameters for Outliers {
    const NAME: &str = "outliers";
    const VERSION: u32 = 1;
    const SOURCE: &str = crate::resample::EXTSMOTE_PAPER;

    fn resolve(mut self) -> Result<Self, Invalid> {
        check_shape(self.shape())?;
        // Adding zero turns -0 into 0, which would otherwise be a second identity.
        self.majority_mean.iter_mut().chain(&mut self.minority_mean).for_each(|it| *it += 0.0);
        Ok(self)
    }
}

impl Generator for Outliers {
    fn shape(&self) -> Shape {
        let positives = self.ir.minority(self.n);
        Shape { rows: self.n, features: 2, informative: Some(2), positives, ir: self.ir.0 }
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        self.sample(0..self.n, context)
    }

    fn population(&self, _: &Context) -> Result<Box<dyn Population>, Failure> {
        Ok(Box::new(self.clone()))
    }
}

impl Population for Outliers {
    fn sample(&self, rows: Range<usize>, context: &Context) -> Result<Dataset, Failure> {
        let stream = &mut context.seed.stream();
        let [_, minority] = self.ir.in_block(&rows);
        let scattered_among = |rows: usize| (self.outlier_share * rows as f64).round() as usize;
        let scattered = scattered_among(minority.end) - scattered_among(minority.start);
        let minority = minority.len();
        let deviation = self.variance.sqrt();
        let order = permutation(rows.len(), stream);
        let x = Array2::from_shape_fn((rows.len(), 2), |(row, column)| match order[row] {
            place if place < scattered => uniform(-self.half_side, self.half_side, stream),
            place if place < minority => self.minority_mean[column] + deviation * normal(stream),
            _ => self.majority_mean[column] + deviation * normal(stream),
        });
        let feature = |name| Feature { informative: Some(true), ..Feature::numeric(name) };
        let y = order.iter().map(|&place| place < minority).collect();
        Ok(Dataset::unchecked(x, y, ["x1", "x2"].map(feature).into()))
    }
}

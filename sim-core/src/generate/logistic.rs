//! Normal features, and labels that follow a logistic model.

use std::borrow::Cow;
use std::sync::OnceLock;

use rand::RngExt;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::labelled_rows::{
    IndependentRows, RowDistribution, expected_shape, fill_equicorrelated, training_sample,
};
use super::risk::Risk;
use super::{Generator, Population, check_shape, count_of_features};
use crate::algebra::probability;
use crate::data::{MAX_FEATURES, MAX_ROWS};
use crate::method::Parameters;
use crate::random::{Stream, normal};
use crate::{Context, Dataset, Failure, Invalid, Shape};

/// Standard normal features, and a label whose log odds are linear in the informative ones. Give
/// either `prevalence` and `auc`, or `intercept` and `beta`. Class counts are random.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, generate::Generator};
/// let settings = json!({ "kind": "logistic", "n": 500, "features": 12, "prevalence": 0.1, "auc": 0.75 });
/// let data = Method::<dyn Generator>::from_value(&settings)?.generate(&example::context())?;
/// assert_eq!(data.x.dim(), (500, 12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Logistic {
    /// The number of rows.
    #[schemars(range(min = 4, max = MAX_ROWS))]
    pub n: usize,
    /// The number of features.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub features: usize,
    /// How many of the first features have a coefficient; all if left out.
    #[serde(default)]
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub informative: Option<usize>,
    /// The correlation between features.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub correlation: f64,
    /// Which features have that correlation: "equal" for any two, or "ar1" for neighbours.
    #[serde(default)]
    pub structure: Structure,
    /// The chance that a row is positive.
    #[serde(default)]
    #[schemars(range(min = 1e-6, max = 0.999999))]
    pub prevalence: Option<f64>,
    /// The ROC area of the true probabilities, which equal coefficients are chosen to give.
    #[serde(default)]
    #[schemars(range(min = 0.5, max = 0.999))]
    pub auc: Option<f64>,
    /// The log odds where every feature is 0.
    #[serde(default)]
    #[schemars(range(min = -1000, max = 1000))]
    pub intercept: Option<f64>,
    /// One coefficient for all the informative features, or a list with one for each. A list of
    /// lists is a factor.
    #[serde(default)]
    pub beta: Option<Beta>,
    /// Solving for the coefficients takes longer than drawing a small sample.
    #[serde(skip)]
    model: OnceLock<TrueModel>,
}

/// Which features are correlated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Structure {
    /// Any two have the same correlation.
    #[default]
    Equal,
    /// Two that are d places apart have the correlation to the power of d.
    Ar1,
}

/// The coefficients of the informative features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "write a number or a list of numbers")]
pub enum Beta {
    /// The same for each.
    Equal(f64),
    /// One for each.
    Each(Vec<f64>),
}

impl JsonSchema for Beta {
    fn schema_name() -> Cow<'static, str> {
        "Beta".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "array"], "items": { "type": "number" } })
    }
}

impl Parameters for Logistic {
    const NAME: &str = "logistic";
    const VERSION: u32 = 1;
    const SOURCE: &str =
        "van den Goorbergh, van Smeden, Timmerman and Van Calster (2022), JAMIA 29(9)";

    fn resolve(mut self) -> Result<Self, Invalid> {
        let given = [
            self.prevalence.is_some(),
            self.auc.is_some(),
            self.intercept.is_some(),
            self.beta.is_some(),
        ];
        if given != [true, true, false, false] && given != [false, false, true, true] {
            let message =
                "`logistic` needs either `prevalence` and `auc`, or `intercept` and `beta`";
            return Err(Invalid { key: None, message: message.to_owned() });
        }
        if let Some(Beta::Each(each)) = &self.beta {
            let (count, wanted) = (each.len(), self.informative.unwrap_or(self.features));
            if count == 1 {
                self.beta = Some(Beta::Equal(each[0]));
            } else if count != wanted {
                return Err(Invalid::at(
                    "beta",
                    format!(
                        "`beta` has {count} coefficients for {wanted} informative features; to compare values, write a list of lists, as in [[0.2], [0.5]]"
                    ),
                ));
            }
        }
        self.informative = count_of_features("informative", self.informative, self.features)?;
        if self.given_coefficients().iter().any(|beta| beta.abs() > 1000.0) {
            return Err(Invalid::at("beta", "a coefficient must be between -1000 and 1000"));
        }
        check_shape(self.shape()).map(|()| self)
    }
}

impl Logistic {
    /// Those of the informative features; all 1 if `auc` is to scale them, or 0 if it is 0.5.
    fn given_coefficients(&self) -> Vec<f64> {
        let count = self.informative.unwrap_or(self.features);
        match &self.beta {
            Some(Beta::Each(each)) => each.clone(),
            Some(Beta::Equal(beta)) => vec![*beta; count],
            None => vec![f64::from(self.auc != Some(0.5)); count],
        }
    }

    /// The standard deviation of the first features' sum under these `weights`.
    fn deviation(&self, weights: &[f64]) -> f64 {
        // `earlier` sums the weights so far, each times its correlation with the next feature.
        let (mut variance, mut earlier) = (0.0, 0.0);
        for weight in weights {
            variance += weight * (weight + 2.0 * earlier);
            earlier = match self.structure {
                Structure::Equal => earlier + self.correlation * weight,
                Structure::Ar1 => self.correlation * (earlier + weight),
            };
        }
        f64::max(variance, 0.0).sqrt()
    }

    fn true_model(&self) -> TrueModel {
        let mut coefficients = self.given_coefficients();
        let mut intercept = self.intercept.unwrap_or_default();
        if let Some((prevalence, auc)) = self.prevalence.zip(self.auc) {
            let risk = Risk::with(prevalence, auc);
            let beta = if auc > 0.5 { risk.deviation / self.deviation(&coefficients) } else { 0.0 };
            coefficients.fill(beta);
            intercept = risk.mean;
        }
        TrueModel {
            correlation: self.correlation,
            structure: self.structure,
            intercept,
            coefficients,
        }
    }
}

impl Generator for Logistic {
    fn shape(&self) -> Shape {
        let coefficients = self.given_coefficients();
        let implied = |mean| Risk { mean, deviation: self.deviation(&coefficients) }.prevalence();
        let prevalence =
            self.prevalence.or_else(|| self.intercept.map(implied)).unwrap_or_default();
        let informative = coefficients.iter().filter(|&&beta| beta != 0.0).count();
        expected_shape(self.n, self.features, informative, prevalence)
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        training_sample(self, context)
    }

    fn population(&self, context: &Context) -> Result<Box<dyn Population>, Failure> {
        let mut informative: Vec<bool> =
            self.given_coefficients().iter().map(|&beta| beta != 0.0).collect();
        informative.resize(self.features, false);
        Ok(IndependentRows::population(
            self.model.get_or_init(|| self.true_model()).clone(),
            &informative,
            context,
        ))
    }
}

#[derive(Clone, Debug)]
struct TrueModel {
    correlation: f64,
    structure: Structure,
    intercept: f64,
    coefficients: Vec<f64>,
}

impl RowDistribution for TrueModel {
    fn draw(&self, row: &mut [f64], stream: &mut Stream) -> bool {
        match self.structure {
            Structure::Equal => fill_equicorrelated(row, self.correlation, stream),
            Structure::Ar1 => {
                let (mut value, own) =
                    (normal(stream), (1.0 - self.correlation * self.correlation).sqrt());
                row.fill_with(|| {
                    value = self.correlation * value + own * normal(stream);
                    value
                });
            }
        }
        let terms = row.iter().zip(&self.coefficients);
        stream.random::<f64>()
            < probability(terms.fold(self.intercept, |sum, (value, beta)| sum + value * beta))
    }
}

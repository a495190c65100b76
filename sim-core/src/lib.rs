//! The numerics of skewlab: a pipeline's stages, and the evaluation that joins them.
//!
//! ```text
//! generate -> split -> prepare -> reduce -> resample -> select -> model -> calibrate -> threshold -> metrics
//! ```
//!
//! Every result is a pure function of its inputs and a [`Seed`]: the same bits on any CPU and for
//! any number of threads. The crate does no I/O.
//!
//! # Comparing pipelines on simulated data
//!
//! A [`Method`] is made from its name, or from the table that a study file would give.
//!
//! ```
//! use serde_json::json;
//! use sim_core::{Evaluation, Method, Pipeline, Replicate, Seed, Source};
//!
//! let data = json!({ "kind": "outliers", "n": 2000 });
//! let source = Source::Generated(Method::from_value(&data)?);
//! let plain = Pipeline::of(Method::named("logit")?);
//! let resampled = Pipeline { resampler: Method::named("smote")?, ..plain.clone() };
//!
//! let evaluation = Evaluation::default();
//! let replicate = Replicate { source: &source, evaluation: &evaluation, seed: Seed::new(1) };
//! let outcomes = replicate.outcomes(&[plain, resampled]);
//! assert!(outcomes[1].metrics.get("recall") > outcomes[0].metrics.get("recall"));
//! # Ok::<(), sim_core::Invalid>(())
//! ```
//!
//! # Fitting now, and predicting later
//!
//! A [`FittedPipeline`] can be stored and read back. It has the bits that the same pipeline has in
//! a study.
//!
//! ```
//! use serde_json::json;
//! use sim_core::evaluate::fit;
//! use sim_core::{Evaluation, FittedPipeline, Method, Pipeline, Replicate, Seed, Source};
//!
//! let pipeline: Pipeline = serde_json::from_value(json!({
//!     "resampler": "dirichlet-extsmote", "selector": "pclfs", "model": "forest",
//! }))?;
//! let data = json!({ "kind": "hypercube", "n": 200, "features": 6, "informative": 3, "ir": 4 });
//! let (source, evaluation) = (Source::Generated(Method::from_value(&data)?), Evaluation::default());
//! let replicate = Replicate { source: &source, evaluation: &evaluation, seed: Seed::new(1) };
//! let rows = replicate.inputs(&pipeline)?.remove(0);
//!
//! let fitted = fit(&pipeline, &rows.train, &evaluation, replicate.split_seed(0))?;
//! let stored = serde_json::to_string(&fitted)?;
//! let scores = serde_json::from_str::<FittedPipeline>(&stored)?.predict(rows.test.x)?;
//!
//! let in_a_study = replicate.outcomes(&[pipeline]).remove(0).splits?.remove(0);
//! assert_eq!(Some(&scores), in_a_study.scores());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Resampling your own rows
//!
//! ```
//! use ndarray::array;
//! use sim_core::resample::{Resampler, Smote};
//! use sim_core::{Context, Sample, Seed, Training};
//!
//! let x = array![[0.0], [1.0], [5.0], [6.0], [7.0], [8.0], [9.0]];
//! let y = vec![true, true, false, false, false, false, false];
//! let sample = Training::new(Sample::new(x, y)?);
//! let resampled = Smote::default().resample(&sample, &Context::new(Seed::new(1)))?;
//! assert_eq!(resampled.labels, [true; 3]);
//! assert!(resampled.synthetic.iter().all(|value| (0.0..=1.0).contains(value)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A method of your own
//!
//! Any type with [`method::Parameters`] and a stage's trait is a method, registered or not.
//!
//! ```
//! use sim_core::method::Parameters;
//! use sim_core::resample::Resampler;
//! use sim_core::{Context, Failure, Method, Pipeline, Resampled, Training};
//!
//! /// Repeats every positive row.
//! #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
//! struct Twice {}
//!
//! impl Parameters for Twice {
//!     const NAME: &str = "twice";
//!     const VERSION: u32 = 1;
//!     const SOURCE: &str = "";
//! }
//!
//! impl Resampler for Twice {
//!     fn resample(&self, sample: &Training, _: &Context) -> Result<Resampled, Failure> {
//!         let mut rows = Resampled::unchanged(sample);
//!         rows.kept.extend(sim_core::data::rows_of_class(&sample.y, true));
//!         Ok(rows)
//!     }
//! }
//!
//! let model = Method::named("tree")?;
//! Pipeline { resampler: Method::new(Twice {})?, ..Pipeline::of(model) }.check()?;
//! # Ok::<(), sim_core::Invalid>(())
//! ```

// First, so that its macros are in scope everywhere.
#[macro_use]
mod kernel;

pub mod calibrate;
pub mod data;
pub mod evaluate;
pub mod example;
pub mod external;
pub mod generate;
pub mod method;
pub mod metrics;
pub mod model;
pub mod neighbours;
pub mod pipeline;
pub mod prepare;
pub mod random;
pub mod rank;
pub mod reduce;
pub mod resample;
pub mod select;
pub mod split;
pub mod threshold;

mod algebra;
mod association;
mod context;
mod cost;
mod evaluation;
mod footprint;
mod memo;
mod scores;

pub use context::{Context, Failure};
pub use cost::uncharged;
pub use data::{Dataset, Feature, Resampled, Sample, Shape, Training};
pub use evaluate::{Outcome, Replicate, Source};
pub use evaluation::{Average, Evaluation};
pub use footprint::{Extent, Footprint};
pub use kernel::{check_simd_variable, instruction_sets};
pub use method::{Invalid, Method};
pub use pipeline::{FittedPipeline, Pipeline};
pub use random::Seed;
pub use scores::Scores;

#[cfg(test)]
#[path = "../tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;

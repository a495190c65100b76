//! Isotonic regression, by pooling adjacent violators.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Calibration;
use super::calibrator::{Calibrator, Scale};
use crate::method::Parameters;
use crate::model::Output;
use crate::{Context, Failure, Scores};

/// Fits the best rising staircase to the labels, and joins its steps by straight lines. It needs
/// many rows, and can give probabilities of exactly 0 and 1.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "resampler": "smote", "model": "svm-linear", "calibration": "isotonic" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("brier").is_some_and(|brier| brier < 0.15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Isotonic {}

impl Parameters for Isotonic {
    const NAME: &str = "isotonic";
    const VERSION: u32 = 2;
    const SOURCE: &str =
        "Zadrozny and Elkan (2002), as scikit-learn's CalibratedClassifierCV(ensemble=False)";
}

/// Neighbouring rows that get one probability.
struct Step {
    scores: [f64; 2],
    positives: usize,
    rows: usize,
}

impl Calibration for Isotonic {
    fn fit(
        &self,
        y: &[bool],
        scores: &Scores,
        output: Output,
        _: &Context,
    ) -> Result<Calibrator, Failure> {
        let scale = Scale::natural(scores, output);
        let mut rows: Vec<(f64, bool)> =
            scale.read(scores).into_iter().zip(y.iter().copied()).collect();
        rows.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let mut steps: Vec<Step> = Vec::new();
        for tied in rows.chunk_by(|left, right| left.0 == right.0) {
            let positives = tied.iter().filter(|row| row.1).count();
            let mut step = Step { scores: [tied[0].0; 2], positives, rows: tied.len() };
            while let Some(last) =
                steps.pop_if(|last| last.positives * step.rows >= step.positives * last.rows)
            {
                let scores = [last.scores[0], step.scores[1]];
                step = Step {
                    scores,
                    positives: last.positives + step.positives,
                    rows: last.rows + step.rows,
                };
            }
            steps.push(step);
        }
        let ends = |step: &Step| {
            step.scores.map(|score| [score, step.positives as f64 / step.rows as f64])
        };
        Ok(Calibrator::Interpolated { scale, points: steps.iter().flat_map(ends).collect() })
    }
}

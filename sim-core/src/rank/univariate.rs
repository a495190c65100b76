//! Rankings that compare the two classes in one feature at a time. They give the same order.

use ndarray::Array1;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ranking;
use crate::association::{self, real_rows};
use crate::data::class_counts;
use crate::method::Parameters;
use crate::prepare::median;
use crate::{Context, Extent, Failure, Footprint, Sample, Training};

/// The F statistic of a one-way analysis of variance between the classes.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, rank::Ranking};
/// let method = Method::<dyn Ranking>::from_value(&json!("anova"))?;
/// let scores = method.scores(&example::rows(), &example::context())?;
/// assert!(scores[0].min(scores[1]) > scores[2]); // The first two features carry the signal.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Anova {}

impl Parameters for Anova {
    const NAME: &str = "anova";
    const VERSION: u32 = 1;
    const SOURCE: &str = "scikit-learn's f_classif";
}

impl Ranking for Anova {
    fn scores(&self, training: &Training, _: &Context) -> Result<Vec<f64>, Failure> {
        let freedom = (training.y.len() - 2).max(1) as f64;
        Ok(score_features(training, |between, within| freedom * between / within))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 128 * input.columns + 32 * input.rows)
    }
}

/// The absolute point-biserial correlation with the label.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, rank::Ranking};
/// let method = Method::<dyn Ranking>::from_value(&json!("correlation"))?;
/// let scores = method.scores(&example::rows(), &example::context())?;
/// assert!(scores[0].min(scores[1]) > scores[2]); // The first two features carry the signal.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Correlation {}

impl Parameters for Correlation {
    const NAME: &str = "correlation";
    const VERSION: u32 = 1;
    const SOURCE: &str = "SciPy's pointbiserialr";
}

impl Ranking for Correlation {
    fn scores(&self, training: &Training, _: &Context) -> Result<Vec<f64>, Failure> {
        Ok(score_features(training, |between, within| (between / (between + within)).sqrt()))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 128 * input.columns + 32 * input.rows)
    }
}

/// Scores each feature from its sums of squares between and within the classes; 0 if the classes
/// have one mean. A feature that has indicators gets those of a number with its p-value.
fn score_features(training: &Training, score: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let score =
        |[between, within]: [f64; 2]| if between > 0.0 { score(between, within) } else { 0.0 };
    let by_column = sums_of_squares(training, training.y.len());
    if training.categories.is_empty() {
        return by_column.into_iter().map(score).collect();
    }
    let (associations, gain) =
        (association::with_label(training), gain_by_resampling(training, &by_column));
    let feature_score = |feature: usize| match associations[feature] {
        Some(it) => score([gain * it.share_of_a_number, 1.0 - it.share_of_a_number]),
        None => score(by_column[training.columns_of(feature).start]),
    };
    (0..training.features()).map(feature_score).collect()
}

/// How much the rows that a resampler added raise a typical number's ratio of the two sums.
/// Indicators are tested in the real rows, where a p-value holds, and are given the same rise.
fn gain_by_resampling(training: &Training, by_column: &[[f64; 2]]) -> f64 {
    let (rows, real) = (training.y.len(), real_rows(training));
    if real == rows {
        return 1.0;
    }
    let before = sums_of_squares(training, real);
    let varies = |&column: &usize| before[column][1] > 0.0 && by_column[column][1] > 0.0;
    let numbers = Vec::from_iter(training.number_columns().filter(varies));
    let balance = |rows: usize| {
        let [negatives, positives] = class_counts(&training.y[..rows]).map(|count| count as f64);
        negatives * positives / (rows as f64 * rows as f64)
    };
    let typical = |sums: &[[f64; 2]], rows: usize| {
        let ratios = Array1::from_iter(numbers.iter().map(|&it| sums[it][0] / sums[it][1]));
        // One more number, which is noise and changes only with the classes' sizes, steadies the
        // median of a few.
        let noise = balance(rows) / balance(real) / real as f64;
        numbers.len() as f64 * median(ratios.view()) + noise
    };
    typical(by_column, rows) / typical(&before, real)
}

/// Each column's sums of squares between and within the classes, in the first `count` rows.
fn sums_of_squares(rows: &Sample, count: usize) -> Vec<[f64; 2]> {
    let (x, y, width) = (rows.x.as_standard_layout(), &rows.y[..count], rows.x.ncols());
    let values = x.as_slice().expect("standard layout");
    // Deviations from a row of the same class keep their digits where the mean dwarfs the spread.
    let origins = [false, true].map(|class| {
        let first = y.iter().position(|&label| label == class).unwrap_or(0);
        &values[first * width..][..width]
    });
    let (mut sums, mut squares) = ([vec![0.0; width], vec![0.0; width]], vec![0.0; width]);
    for (row, &label) in values.chunks_exact(width).zip(y) {
        let totals = sums[usize::from(label)].iter_mut().zip(&mut squares);
        for ((sum, square), (value, origin)) in
            totals.zip(row.iter().zip(origins[usize::from(label)]))
        {
            *sum += value - origin;
            *square += (value - origin) * (value - origin);
        }
    }
    let counts = class_counts(y).map(|count| count as f64);
    let column_sums = |column: usize| {
        let shifts = [0, 1].map(|class| sums[class][column] / counts[class]);
        let difference = (origins[1][column] - origins[0][column]) + (shifts[1] - shifts[0]);
        let between = difference * difference * counts[0] * counts[1] / (counts[0] + counts[1]);
        let within = squares[column] - shifts[0] * sums[0][column] - shifts[1] * sums[1][column];
        [between, within.max(0.0)]
    };
    (0..width).map(column_sums).collect()
}

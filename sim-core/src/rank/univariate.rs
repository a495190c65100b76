//! Rankings that compare the two classes in one feature at a time. They give the same order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ranking;
use crate::data::class_counts;
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Sample, Training};

/// The F statistic of a one-way analysis of variance between the classes.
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
        Ok(score_columns(training, |between, within| freedom * between / within))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 64 * input.columns)
    }
}

/// The absolute point-biserial correlation with the label.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Correlation {}

impl Parameters for Correlation {
    const NAME: &str = "correlation";
    const VERSION: u32 = 1;
    const SOURCE: &str = "SciPy's pointbiserialr";
}

impl Ranking for Correlation {
    fn scores(&self, training: &Training, _: &Context) -> Result<Vec<f64>, Failure> {
        Ok(score_columns(training, |between, within| (between / (between + within)).sqrt()))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 64 * input.columns)
    }
}

/// Scores each column from its sums of squares between and within the classes; 0 if the classes
/// have one mean.
fn score_columns(rows: &Sample, score: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let (x, width) = (rows.x.as_standard_layout(), rows.x.ncols());
    let values = x.as_slice().expect("standard layout");
    // Deviations from a row of the same class keep their digits where the mean dwarfs the spread.
    let origins = [false, true].map(|class| {
        let first = rows.y.iter().position(|&label| label == class).unwrap_or(0);
        &values[first * width..][..width]
    });
    let (mut sums, mut squares) = ([vec![0.0; width], vec![0.0; width]], vec![0.0; width]);
    for (row, &label) in values.chunks_exact(width).zip(&rows.y) {
        let totals = sums[usize::from(label)].iter_mut().zip(&mut squares);
        for ((sum, square), (value, origin)) in
            totals.zip(row.iter().zip(origins[usize::from(label)]))
        {
            *sum += value - origin;
            *square += (value - origin) * (value - origin);
        }
    }
    let counts = class_counts(&rows.y).map(|count| count as f64);
    let column_score = |column: usize| {
        let shifts = [0, 1].map(|class| sums[class][column] / counts[class]);
        let difference = (origins[1][column] - origins[0][column]) + (shifts[1] - shifts[0]);
        let between = difference * difference * counts[0] * counts[1] / (counts[0] + counts[1]);
        let within = squares[column] - shifts[0] * sums[0][column] - shifts[1] * sums[1][column];
        if between > 0.0 { score(between, within.max(0.0)) } else { 0.0 }
    };
    (0..rows.features())
        .map(|feature| rows.columns_of(feature).map(column_score).fold(0.0, f64::max))
        .collect()
}

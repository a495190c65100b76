//! Training rows, with the views of them that many fits share.

use std::any::Any;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::algebra::column_means;
use crate::data::class_counts;
use crate::memo::Memo;
use crate::resample::Resampled;

/// The rows that every model and ranking of one fold learns from.
pub struct Training {
    sample: Arc<Sample>,
    real: Option<Arc<Training>>,
    columns: OnceLock<Vec<f64>>,
    shared: Memo,
}

impl Training {
    /// Wraps `sample`. Views of it are made when they are first used.
    pub fn new(sample: Sample) -> Self {
        Self {
            sample: Arc::new(sample),
            real: None,
            columns: OnceLock::new(),
            shared: Memo::default(),
        }
    }

    /// What a resampler made of `real`.
    pub(crate) fn resampled(real: &Arc<Self>, resampled: &Resampled) -> Self {
        let keeps_all = resampled.kept.iter().copied().take(real.y.len()).eq(0..real.y.len());
        let sample =
            match keeps_all && resampled.kept.len() + resampled.labels.len() == real.y.len() {
                true => real.sample(),
                false => Arc::new(resampled.apply(real)),
            };
        let real = keeps_all.then(|| Arc::clone(real));
        Self { sample, real, columns: OnceLock::new(), shared: Memo::default() }
    }

    pub(crate) fn forget_real(&mut self) {
        self.real = None;
    }

    /// Its rows, for a fitted model to keep.
    pub fn sample(&self) -> Arc<Sample> {
        Arc::clone(&self.sample)
    }

    /// The rows before resampling, if these start with all of them. Every resampler has the same.
    pub fn real(&self) -> Option<&Self> {
        self.real.as_deref()
    }

    /// One column's values, contiguous.
    pub fn column(&self, feature: usize) -> &[f64] {
        let rows = self.y.len();
        &self.columns.get_or_init(|| self.transposed())[feature * rows..][..rows]
    }

    /// The mean of each column.
    pub fn means(&self) -> Arc<Vec<f64>> {
        self.shared("means", || column_means(self.x.view()))
    }

    /// Whether a column has one value in every row.
    pub fn is_constant(&self, feature: usize) -> bool {
        let column = self.x.column(feature);
        column.iter().all(|&value| value == column[0])
    }

    /// A value derived from these rows, computed once for each type and `key`.
    /// `compute` must not use rayon, because other threads wait for it.
    pub fn shared<T: Any + Send + Sync>(&self, key: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        self.shared.get(key, compute)
    }

    fn transposed(&self) -> Vec<f64> {
        // Bands of rows, so that reads stay in cache and writes fill whole lines.
        const BAND: usize = 32;
        let (rows, width) = self.x.dim();
        let x = self.x.as_standard_layout();
        let bands = x.as_slice().expect("standard layout").chunks(BAND * width);
        let mut columns = vec![0.0; rows * width];
        for (index, band) in bands.enumerate() {
            for (feature, column) in columns.chunks_exact_mut(rows).enumerate() {
                for (value, row) in column[index * BAND..].iter_mut().zip(band.chunks_exact(width))
                {
                    *value = row[feature];
                }
            }
        }
        columns
    }
}

impl Deref for Training {
    type Target = Sample;

    fn deref(&self) -> &Sample {
        &self.sample
    }
}

/// How much each class's rows count in a fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClassWeight {
    /// Every row counts once.
    #[default]
    None,
    /// Each class counts for half of the total.
    Balanced,
}

impl ClassWeight {
    /// The weight of a negative and of a positive row.
    pub fn weights(self, y: &[bool]) -> [f64; 2] {
        match self {
            Self::None => [1.0; 2],
            Self::Balanced => class_counts(y).map(|count| y.len() as f64 / (2 * count) as f64),
        }
    }
}

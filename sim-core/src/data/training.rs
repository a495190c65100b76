//! Training rows, with the views of them that many fits share.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use super::matrix::class_counts;
use super::resampled::Resampled;
use super::sample::Sample;
use crate::algebra::column_means;
use crate::memo::{Memo, Shared};

/// The rows that every model and ranking of one fold learns from.
pub struct Training {
    sample: Arc<Sample>,
    real: Option<Arc<Training>>,
    minority: bool,
    synthetic_rows: usize,
    columns: Shared<Vec<f64>>,
    shared: Memo,
}

impl Training {
    /// Wraps `sample`. Views of it are made when they are first used.
    pub fn new(sample: Sample) -> Self {
        let [negatives, positives] = class_counts(&sample.y);
        Self::of(Arc::new(sample), positives <= negatives)
    }

    fn of(sample: Arc<Sample>, minority: bool) -> Self {
        let (columns, shared) = Default::default();
        Self { sample, real: None, minority, synthetic_rows: 0, columns, shared }
    }

    /// What a resampler made of these rows, for a next resampler.
    pub(crate) fn after(&self, resampled: &Resampled) -> Self {
        let is_unchanged =
            resampled.labels.is_empty() && resampled.kept.iter().copied().eq(0..self.y.len());
        let sample = if is_unchanged { self.sample() } else { Arc::new(resampled.apply(self)) };
        Self { synthetic_rows: resampled.labels.len(), ..Self::of(sample, self.minority) }
    }

    /// What a resampler made of `real`, for models, which share their work on the real rows.
    pub(crate) fn resampled(real: &Arc<Self>, resampled: &Resampled) -> Self {
        let keeps_all = resampled.kept.iter().copied().take(real.y.len()).eq(0..real.y.len());
        Self { real: keeps_all.then(|| Arc::clone(real)), ..real.after(resampled) }
    }

    /// The class that was the rarer before any resampling; positive if they were equal.
    pub fn minority(&self) -> bool {
        self.minority
    }

    /// How many of its last rows a resampler made.
    pub fn synthetic_rows(&self) -> usize {
        self.synthetic_rows
    }

    /// Its rows, for a fitted model to keep.
    pub fn sample(&self) -> Arc<Sample> {
        Arc::clone(&self.sample)
    }

    /// The rows before resampling, if these start with all of them. Every resampler has the same.
    pub(crate) fn real(&self) -> Option<&Self> {
        self.real.as_deref()
    }

    /// One column's values, contiguous.
    pub fn column(&self, column: usize) -> &[f64] {
        let rows = self.y.len();
        &self.columns.get(|| self.transposed())[column * rows..][..rows]
    }

    /// The mean of each column.
    pub(crate) fn means(&self) -> Arc<Vec<f64>> {
        self.shared("means", || column_means(self.x.view()))
    }

    /// A value derived from these rows, computed once for each type and `key`.
    /// `compute` must not use rayon, because other threads wait for it.
    pub(crate) fn shared<T: Any + Send + Sync>(
        &self,
        key: &str,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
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

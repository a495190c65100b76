//! Buffers that start on a cache line.

use std::ops::{Deref, DerefMut};

/// The number of partial sums in every `f64` reduction, whatever the width of the registers.
pub const LANES: usize = 8;

const CACHE_LINE: usize = 64;

/// A slice that starts on a cache line. A load across two lines costs as much as two loads.
pub struct Aligned<T = f64> {
    values: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        let mut values = vec![T::default(); len + CACHE_LINE / size_of::<T>()];
        let start = values.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        values.truncate(start + len);
        Self { values, start }
    }

    /// `values`, followed by zeros up to a whole number of [`LANES`].
    pub fn padded(values: impl ExactSizeIterator<Item = T>) -> Self {
        let mut padded = Self::zeros(values.len().next_multiple_of(LANES));
        padded.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        padded
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..]
    }
}

/// The first `count` groups of [`LANES`] values. Cutting every slice of a loop to one count
/// removes its bounds checks.
#[inline(always)]
pub(super) fn groups(values: &[f64], count: usize) -> &[[f64; LANES]] {
    &values.as_chunks().0[..count]
}

/// As [`groups`], for writing.
#[inline(always)]
pub(super) fn groups_mut(values: &mut [f64], count: usize) -> &mut [[f64; LANES]] {
    &mut values.as_chunks_mut().0[..count]
}

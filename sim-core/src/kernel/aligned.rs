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

/// Asks for `values` to be brought into the L2 cache, without waiting for them.
/// On AVX-512 this saves about 9% of a wide autoencoder's training.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "std has no safe prefetch"))]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "it is only a hint"))]
pub(super) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.chunks(CACHE_LINE / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 CPU has the instruction, and it changes nothing but the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
    }
}

//! Seeds, and the draws whose bits must not depend on the machine.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};

/// The generator behind every random stream.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The root of a tree of independent random streams, each reached by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The seed that a study's `seed = value` stands for.
    pub fn new(value: u64) -> Self {
        Self(blake3::derive_key("skewlab seed", &value.to_le_bytes()))
    }

    /// The seed of the part called `name`.
    pub fn child(self, name: &str) -> Self {
        Self(blake3::keyed_hash(&self.0, name.as_bytes()).into())
    }

    /// The seed of one of several parts called `name`.
    pub fn nth(self, name: &str, index: usize) -> Self {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        hasher.update(name.as_bytes()).update(&[0]);
        Self(hasher.update(&(index as u64).to_le_bytes()).finalize().into())
    }

    /// This seed's stream, from its start.
    pub fn stream(self) -> Stream {
        Stream::from_seed(self.0)
    }
}

/// One draw from a `rand_distr` distribution, rounded to 24 bits of mantissa.
///
/// Those distributions call the C library's `exp` and `ln`, whose last bit varies between
/// machines. Rounding hides that, so every such draw must go through here.
pub fn draw(distribution: &impl Distribution<f64>, stream: &mut Stream) -> f64 {
    const DROPPED: u32 = f64::MANTISSA_DIGITS - 24;
    let bits = distribution.sample(stream).to_bits();
    f64::from_bits((bits + (1 << (DROPPED - 1))) >> DROPPED << DROPPED)
}

/// One draw from N(0, 1).
pub fn normal(stream: &mut Stream) -> f64 {
    draw(&StandardNormal, stream)
}

/// One draw from U[low, high).
pub fn uniform(low: f64, high: f64, stream: &mut Stream) -> f64 {
    low + (high - low) * stream.random::<f64>()
}

/// `0..len` in random order.
pub fn permutation(len: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.shuffle(stream);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differently_named_parts_get_different_seeds() {
        let root = Seed::new(1);
        let seeds = [root, Seed::new(2), root.child("a"), root.nth("a", 0), root.nth("a", 1)];
        for (index, seed) in seeds.iter().enumerate() {
            assert!(!seeds[..index].contains(seed));
        }
    }

    #[test]
    fn normal_draws_have_24_bits_and_unit_variance() {
        let mut stream = Seed::new(1).stream();
        let draws: Vec<f64> = (0..40_000).map(|_| normal(&mut stream)).collect();
        assert!(draws.iter().all(|&value| f64::from(value as f32) == value));
        let variance = draws.iter().map(|value| value * value).sum::<f64>() / 40_000.0;
        assert!((variance - 1.0).abs() < 0.03, "{variance}");
    }
}

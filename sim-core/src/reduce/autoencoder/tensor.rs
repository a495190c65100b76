//! Learned values, with the state of their optimiser.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::kernel::{Adam, Aligned};

pub(super) struct Tensor {
    pub values: Aligned<f32>,
    /// The running mean of each value's gradient.
    pub means: Aligned<f32>,
    /// The running mean of its square.
    pub squares: Aligned<f32>,
}

impl Tensor {
    pub fn new(len: usize, mut initial: impl FnMut() -> f64) -> Self {
        let [mut values, means, squares] = [(); 3].map(|()| Aligned::zeros(len));
        values.fill_with(|| initial() as f32);
        Self { values, means, squares }
    }

    pub fn update(&mut self, adam: Adam, gradients: &[f32]) {
        adam.update([&mut self.values, &mut self.means, &mut self.squares], gradients);
    }
}

/// Only the values are stored, since a stored network is not trained further.
impl Serialize for Tensor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.values[..].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tensor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut values = Vec::<f64>::deserialize(deserializer)?.into_iter();
        Ok(Self::new(values.len(), || values.next().unwrap_or_default()))
    }
}

//! Vector code. Each kernel has a fixed lane count and order of operations, so that every
//! instruction set gives the same bits, and each is tested against a plain version.

/// The version of a function whose constant parameter is `count`, from 1 to 8, so that its inner
/// loop is unrolled.
macro_rules! unrolled {
    ($function:ident, $count:expr) => {
        [
            $function::<1>,
            $function::<2>,
            $function::<3>,
            $function::<4>,
            $function::<5>,
            $function::<6>,
            $function::<7>,
            $function::<8>,
        ][$count - 1]
    };
}

pub(crate) mod buckets;
pub(crate) mod gini;
pub(crate) mod histogram;
pub(crate) mod node_rows;

mod aligned;
mod cholesky;
mod distance;
mod gram;
mod hinge;
mod level;
mod logistic;
mod packet;
mod product;
mod radial;
mod vectors;
mod violators;

pub(crate) use aligned::{Aligned, LANES};
pub(crate) use cholesky::Cholesky;
pub use distance::squared_distance;
pub(crate) use gram::{GRAM_STRETCH, Symmetric};
pub(crate) use hinge::{Gap, HingeRows};
#[cfg(test)]
pub(crate) use level::same_on_every_level;
pub use level::{SIMD_VARIABLE, level, level_name, levels};
pub(crate) use logistic::LogisticRows;
pub(crate) use packet::{Packet, TILE};
pub use product::{Real, add_product, product, set_product};
pub(crate) use radial::{PANEL, Panels, decay};
pub(crate) use vectors::{add_multiples, dot, dots};
pub(crate) use violators::{FLAT, Gradients};

/// Uniform values that use every bit, the same for one shape each time.
#[cfg(test)]
pub(crate) fn noise(rows: usize, columns: usize) -> ndarray::Array2<f64> {
    let stream = &mut crate::Seed::new(rows as u64).nth("noise", columns).stream();
    ndarray::Array2::from_shape_simple_fn((rows, columns), || {
        crate::random::uniform(-2.0, 2.0, stream)
    })
}

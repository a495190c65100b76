//! Vector code. Each kernel has a fixed lane count and order of operations, so that every
//! instruction set gives the same bits, and each is tested against a plain version.

/// Evaluates an expression with the token of an instruction set from [`level::levels`].
///
/// fearless_simd's own macro compiles a fourth set, and puts every kernel of a set in one codegen
/// unit, so that they build one after another and an edit to one rebuilds all.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        let mut result = None;
        if let Some(token) = level.as_avx512() {
            dispatch!(@ Avx512, token, $simd => result = Some($work));
        } else if let Some(token) = level.as_avx2() {
            dispatch!(@ Avx2, token, $simd => result = Some($work));
        } else if let Some(token) = level.as_sse2() {
            dispatch!(@ Sse2, token, $simd => result = Some($work));
        }
        result.expect("every x86-64 CPU has SSE2")
    }};
    (@ $set:ident, $token:ident, $simd:pat => $work:expr) => {{
        fearless_simd::kernel!(
            fn with_instructions(token: $set, work: impl FnOnce(fearless_simd::$set)) {
                work(token);
            }
        );
        with_instructions($token, #[inline(always)] |$simd| $work)
    }};
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($($call:tt)*) => { fearless_simd::dispatch!($($call)*) };
}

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

mod adam;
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
mod rounding;
mod transpose;
mod triangle;
mod vectors;
mod violators;

pub(crate) use adam::Adam;
pub(crate) use aligned::{Aligned, LANES};
pub(crate) use cholesky::Cholesky;
pub(crate) use distance::{squared_distance, squared_distance_with};
pub(crate) use gram::{GRAM_STRETCH, Symmetric};
pub(crate) use hinge::{Gap, HingeRows};
#[cfg(test)]
pub(crate) use level::levels;
#[cfg(test)]
pub(crate) use level::same_on_every_level;
pub use level::{check_simd_variable, instruction_sets};
pub(crate) use level::{level, level_name};
pub(crate) use logistic::{LogisticRows, logistic};
pub(crate) use packet::{Packet, TILE};
pub(crate) use product::set_product_fetching;
pub(crate) use product::{Real, add_product, product, set_product};
pub(crate) use radial::{PANEL, Panels, decay};
pub(crate) use rounding::{Rounding, widen};
pub(crate) use transpose::write_centred_columns;
pub(crate) use triangle::Triangle;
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

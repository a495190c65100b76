//! The one matrix product.
//!
//! Each entry is one chain of fused multiply-adds in index order. Lanes hold different entries,
//! so neither the width of the registers nor the size of a block can change a bit.

use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::aligned::prefetch;
use super::{Aligned, level};

/// A tile is this many rows by two registers: with its operands, the 16 registers of AVX2.
const TILE_ROWS: usize = 6;
/// The terms added in one visit to a tile, so that a panel of `right` stays in the L1 cache.
const DEPTH: usize = 256;
/// The rows of `left` and the columns of `right` that share the L2 cache.
const BLOCK_ROWS: usize = 16 * TILE_ROWS;
const BLOCK_COLUMNS: usize = 256;

/// `f32` or `f64`.
pub trait Real: SimdFloatElement {
    /// Adds `left` times `right` to `out`, or overwrites it. Not generic, so that the kernel is
    /// compiled once, here and optimised, and not in each crate that calls it.
    #[doc(hidden)]
    fn multiply(
        out: ArrayViewMut2<Self>,
        factors: [ArrayView2<Self>; 2],
        add: bool,
        upcoming: &[&[Self]],
    );
}

macro_rules! real {
    ($($real:ty),*) => {$(
        impl Real for $real {
            fn multiply(
                out: ArrayViewMut2<Self>,
                factors: [ArrayView2<Self>; 2],
                add: bool,
                upcoming: &[&[Self]],
            ) {
                dispatch!(level(), simd => multiply(simd, out, factors, add, upcoming));
            }
        }
    )*};
}

real!(f32, f64);

/// `left` times `right`, row-major.
///
/// Any layout will do. `right` is copied and `left` is read in place, so a large transposed
/// matrix is best on the left.
pub fn product<T: Real>(left: ArrayView2<T>, right: ArrayView2<T>) -> Array2<T> {
    let mut out = Array2::from_elem((left.nrows(), right.ncols()), T::default());
    set_product(out.view_mut(), left, right);
    out
}

/// Overwrites `out`, each of whose rows is contiguous, with `left` times `right`.
pub fn set_product<T: Real>(out: ArrayViewMut2<T>, left: ArrayView2<T>, right: ArrayView2<T>) {
    T::multiply(out, [left.view(), right.view()], false, &[]);
}

/// As [`set_product`], while `upcoming` is fetched into the cache: the arithmetic hides the wait.
pub(crate) fn set_product_fetching<T: Real>(
    out: ArrayViewMut2<T>,
    [left, right]: [ArrayView2<T>; 2],
    upcoming: &[&[T]],
) {
    T::multiply(out, [left.view(), right.view()], false, upcoming);
}

/// Continues the sums in `out`, each of whose rows is contiguous, with `left` times `right`.
pub fn add_product<T: Real>(out: ArrayViewMut2<T>, left: ArrayView2<T>, right: ArrayView2<T>) {
    T::multiply(out, [left.view(), right.view()], true, &[]);
}

#[inline(always)]
fn multiply<S: Simd, T: Real>(
    simd: S,
    mut out: ArrayViewMut2<T>,
    [left, right]: [ArrayView2<T>; 2],
    add: bool,
    upcoming: &[&[T]],
) {
    let ((rows, terms), columns) = (left.dim(), right.ncols());
    assert_eq!((terms, out.dim()), (right.nrows(), (rows, columns)), "the shapes must agree");
    if terms == 0 && !add {
        out.fill(T::default());
    }
    let width = 2 * T::Native::<S>::LEN;
    let mut panels =
        Aligned::zeros(terms.min(DEPTH) * columns.min(BLOCK_COLUMNS).next_multiple_of(width));
    let tiles = rows.div_ceil(TILE_ROWS) * columns.div_ceil(width) * terms.div_ceil(DEPTH);
    let mut shares: Vec<_> =
        upcoming.iter().map(|it| it.chunks(it.len().div_ceil(tiles.max(1)).max(1))).collect();
    let mut out_rows: Vec<&mut [T]> = (out.rows_mut().into_iter())
        .map(|row| row.into_slice().expect("the rows of the result are contiguous"))
        .collect();
    for first_column in (0..columns).step_by(BLOCK_COLUMNS) {
        let end_column = columns.min(first_column + BLOCK_COLUMNS);
        for first_term in (0..terms).step_by(DEPTH) {
            let terms = first_term..terms.min(first_term + DEPTH);
            let (left, add) = (left.slice(s![.., terms.clone()]), add || first_term > 0);
            pack(&mut panels, right.slice(s![terms, first_column..end_column]), width);
            for (block, out_rows) in out_rows.chunks_mut(BLOCK_ROWS).enumerate() {
                let starts = (first_column..end_column).step_by(width);
                for (column, panel) in starts.zip(panels.chunks_exact(left.ncols() * width)) {
                    for (index, out_rows) in out_rows.chunks_mut(TILE_ROWS).enumerate() {
                        let row = block * BLOCK_ROWS + index * TILE_ROWS;
                        shares.iter_mut().filter_map(Iterator::next).for_each(prefetch);
                        tile(simd, out_rows, (row, column), &left, panel, add);
                    }
                }
            }
        }
    }
}

/// Copies `right` into row-major panels of `width` columns. What the last panel holds beyond
/// `right` only reaches lanes that are never stored.
#[inline(always)]
fn pack<T: Real>(panels: &mut [T], right: ArrayView2<T>, width: usize) {
    let panels = panels.chunks_exact_mut(right.nrows() * width);
    for (panel, part) in panels.zip(right.axis_chunks_iter(Axis(1), width)) {
        if part.strides()[1] == 1 {
            for (slots, row) in panel.chunks_exact_mut(width).zip(part.rows()) {
                match row.to_slice().expect("its stride is 1") {
                    // A copy of a known length needs no call.
                    row if row.len() == width => slots.copy_from_slice(row),
                    row => slots[..row.len()].copy_from_slice(row),
                }
            }
        } else {
            for (index, column) in part.columns().into_iter().enumerate() {
                let column = column.as_standard_layout();
                let values = column.as_slice().expect("standard layout");
                for (slots, &value) in panel.chunks_exact_mut(width).zip(values) {
                    slots[index] = value;
                }
            }
        }
    }
}

#[inline(always)]
#[expect(unsafe_code, reason = "checking each strided read of `left` would halve the speed")]
fn tile<S: Simd, T: Real>(
    simd: S,
    out_rows: &mut [&mut [T]],
    (first_row, column): (usize, usize),
    left: &ArrayView2<T>,
    panel: &[T],
    add: bool,
) {
    let lanes = T::Native::<S>::LEN;
    let mut sums = [[T::Native::<S>::splat(simd, T::default()); 2]; TILE_ROWS];
    let mut edge = [T::default(); 32];
    if add {
        for (index, sums) in sums.iter_mut().enumerate() {
            let Some(row) = out_rows.get(index) else { continue };
            let values = row.get(column..column + 2 * lanes).unwrap_or_else(|| {
                edge[..row.len() - column].copy_from_slice(&row[column..]);
                &edge[..2 * lanes]
            });
            sums[0] = SimdBase::from_slice(simd, &values[..lanes]);
            sums[1] = SimdBase::from_slice(simd, &values[lanes..]);
        }
    }
    // A short tile repeats the last row.
    let last_row = left.nrows().checked_sub(1).expect("a tile has a row");
    let (origin, down, across) = (left.as_ptr(), left.strides()[0], left.strides()[1]);
    let rows: [isize; TILE_ROWS] =
        std::array::from_fn(|index| last_row.min(first_row + index) as isize * down);
    for (term, right) in (0..left.ncols() as isize).zip(panel.chunks_exact(2 * lanes)) {
        let low = T::Native::<S>::from_slice(simd, &right[..lanes]);
        let high = T::Native::<S>::from_slice(simd, &right[lanes..]);
        for (sums, row) in sums.iter_mut().zip(rows) {
            // SAFETY: this is the offset of an entry of `left`, since its row is at most
            // `last_row` and `term` is below `left.ncols()`.
            let factor =
                T::Native::<S>::splat(simd, unsafe { *origin.offset(row + term * across) });
            *sums = [low.mul_add_precise(factor, sums[0]), high.mul_add_precise(factor, sums[1])];
        }
    }
    for (index, [low, high]) in sums.into_iter().enumerate() {
        let Some(row) = out_rows.get_mut(index) else { continue };
        if let Some(values) = row.get_mut(column..column + 2 * lanes) {
            low.store_slice(&mut values[..lanes]);
            high.store_slice(&mut values[lanes..]);
        } else {
            low.store_slice(&mut edge[..lanes]);
            high.store_slice(&mut edge[lanes..2 * lanes]);
            let rest = &mut row[column..];
            rest.copy_from_slice(&edge[..rest.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    /// Every pairing of row-major, transposed and reversed factors, against a plain loop.
    fn check<T: Real>(
        (rows, terms, columns): (usize, usize, usize),
        layout: u8,
        narrow: fn(f64) -> T,
        fused: fn(T, T, T) -> T,
    ) {
        let matrix = |rows, columns, layout: u8| match layout % 3 {
            0 => noise(rows, columns).mapv(narrow),
            1 => noise(columns, rows).mapv(narrow).reversed_axes(),
            _ => noise(rows, columns).mapv(narrow).slice_move(s![..;-1, ..;-1]),
        };
        let (left, right) = (matrix(rows, terms, layout), matrix(terms, columns, layout / 3));
        let plain = |start: &Array2<T>| {
            Array2::from_shape_fn((rows, columns), |(row, column)| {
                let pairs = left.row(row).into_iter().zip(right.column(column));
                pairs.fold(start[(row, column)], |sum, (&a, &b)| fused(a, b, sum))
            })
        };
        let start = matrix(rows, columns, 0);
        let found = same_on_every_level(|| {
            let (mut set, mut added) = (start.clone(), start.clone());
            set_product(set.view_mut(), left.view(), right.view());
            add_product(added.view_mut(), left.view(), right.view());
            (set, added)
        });
        assert_eq!(found, (plain(&start.mapv(|_| T::default())), plain(&start)));
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn products_have_the_bits_of_a_plain_loop(shape in (0..15_usize, 0..9_usize, 0..40_usize), layout in 0..9_u8) {
            check(shape, layout, |value| value, f64::mul_add);
            check(shape, layout, |value| value as f32, f32::mul_add);
        }
    }

    #[test]
    fn blocks_change_no_bit() {
        let shape = (BLOCK_ROWS + 1, DEPTH + 3, BLOCK_COLUMNS + 5);
        check(shape, 1, |value| value, f64::mul_add);
        check(shape, 3, |value| value as f32, f32::mul_add);
    }
}

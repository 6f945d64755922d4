//! Transposing rows into stripes, and back.

use fearless_simd::{f32x4, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, Stripe, TILE_ROWS};

/// Fills `stripes` with the last columns of `block`.
#[simd]
pub(crate) fn transpose<S: Simd>(simd: S, block: Block<'_>, stripes: &mut [Stripe]) {
    // With a known length of row, the compiler does away with index arithmetic and checks.
    if block.rows() == TILE_ROWS && block.columns() == stripes.len() {
        for_count!(block.columns(), COLUMNS in [1 2 3 4 5 6 7 8] => {
            let values = &block.values()[..TILE_ROWS * COLUMNS];
            return transpose_rows(simd, Block::new(values, COLUMNS), &mut stripes[..COLUMNS]);
        }, _ => ());
    }
    transpose_rows(simd, block, stripes);
}

#[inline(always)]
fn transpose_rows<S: Simd>(simd: S, block: Block<'_>, stripes: &mut [Stripe]) {
    let (values, columns) = (block.values(), block.columns());
    let first = columns - stripes.len();
    let (column_quads, last_columns) = stripes.as_chunks_mut::<4>();
    let row_quads = (block.rows() / 4).min(TILE_ROWS / 4);
    for (quad, stripes) in column_quads.iter_mut().enumerate() {
        for row_quad in 0..row_quads {
            let rows = &values[4 * row_quad * columns + first + 4 * quad..][..3 * columns + 4];
            let load = |row: usize| f32x4::from_slice(simd, &rows[row * columns..][..4]);
            let transposed = transpose_square([load(0), load(1), load(2), load(3)]);
            // An iterator over the array would send it through the stack.
            for column in 0..4 {
                transposed[column].store_slice(&mut stripes[column][4 * row_quad..][..4]);
            }
        }
    }
    let columns_in_quads = columns - last_columns.len();
    for (column, stripe) in (columns_in_quads..).zip(last_columns) {
        for (row, slot) in stripe[..4 * row_quads].iter_mut().enumerate() {
            *slot = values[row * columns + column];
        }
    }
    for row in 4 * row_quads..block.rows() {
        for (stripe, &value) in stripes.iter_mut().zip(&block.row(row)[first..]) {
            stripe[row] = value;
        }
    }
}

#[simd]
pub(crate) fn transpose_back<S: Simd>(simd: S, stripes: &[Stripe], values: &mut [f32]) {
    let columns = stripes.len();
    let (column_quads, last_columns) = stripes.as_chunks::<4>();
    let rows_in_quads = values.len() / columns / 4 * 4;
    for (quad, stripes) in column_quads.iter().enumerate() {
        for (row_quad, rows) in (0..TILE_ROWS / 4).zip(values.chunks_exact_mut(4 * columns)) {
            let load =
                |column: usize| f32x4::from_slice(simd, &stripes[column][4 * row_quad..][..4]);
            for (row, values) in transpose_square([load(0), load(1), load(2), load(3)])
                .iter()
                .enumerate()
            {
                values.store_slice(&mut rows[row * columns + 4 * quad..][..4]);
            }
        }
    }
    for (column, stripe) in (columns - last_columns.len()..).zip(last_columns) {
        for (&value, row) in stripe.iter().zip(values.chunks_exact_mut(columns)) {
            row[column] = value;
        }
    }
    for (row, values) in
        (rows_in_quads..).zip(values[rows_in_quads * columns..].chunks_mut(columns))
    {
        for (value, stripe) in values.iter_mut().zip(stripes) {
            *value = stripe[row];
        }
    }
}

/// The transpose of a 4 × 4 matrix.
#[inline(always)]
fn transpose_square<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((low_even, high_even), (low_odd, high_odd)) = (a.interleave(c), b.interleave(d));
    let (first, second) = low_even.interleave(low_odd);
    let (third, fourth) = high_even.interleave(high_odd);
    [first, second, third, fourth]
}

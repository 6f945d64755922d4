//! Adding sparse cells times their columns' lines to places, and the transpose of that.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{Points, SparseBlock, with_simd};

use crate::LANES;

/// Adds each of a row's numbers, times its column's line, to the row's place.
pub(crate) fn add_places(lines: &Points, cells: SparseBlock<'_>, places: &mut [f32]) {
    with_simd!(simd => gather(simd, lines, cells, places));
}

/// The transpose of [`add_places`]: adds a multiple of each row's `gradient` to its columns' lines.
pub(crate) fn add_gradient(
    lines: &mut Points,
    cells: SparseBlock<'_>,
    gradient: &[f32],
    factor: f32,
) {
    with_simd!(simd => scatter(simd, lines, cells, gradient, factor));
}

#[simd]
fn gather<S: Simd>(simd: S, lines: &Points, cells: SparseBlock<'_>, places: &mut [f32]) {
    let (width, lines) = (lines.columns() / LANES, lines.values().as_chunks().0);
    for (row, place) in places.as_chunks_mut().0.chunks_exact_mut(width).enumerate() {
        for (part, place) in place.iter_mut().enumerate() {
            let mut sum = f32x16::load_array_ref(simd, place);
            for &(column, cell) in cells.row(row) {
                if cell.is_finite() {
                    let line = &lines[column as usize * width + part];
                    sum = f32x16::load_array_ref(simd, line).mul_add(cell, sum);
                }
            }
            sum.store_slice(place);
        }
    }
}

#[simd]
fn scatter<S: Simd>(
    simd: S,
    lines: &mut Points,
    cells: SparseBlock<'_>,
    gradient: &[f32],
    factor: f32,
) {
    let (width, lines) = (
        lines.columns() / LANES,
        lines.values_mut().as_chunks_mut().0,
    );
    for (row, gradient) in gradient.as_chunks().0.chunks_exact(width).enumerate() {
        for (part, part_gradient) in gradient.iter().enumerate() {
            let part_gradient = f32x16::load_array_ref(simd, part_gradient) * factor;
            for &(column, cell) in cells.row(row) {
                if cell.is_finite() {
                    let line = &mut lines[column as usize * width + part];
                    (part_gradient.mul_add(cell, f32x16::load_array_ref(simd, line)))
                        .store_slice(line);
                }
            }
        }
    }
}

#[test]
fn the_kernels_match_plain_sums() {
    let lines = Points::new((0..5 * 48).map(|at| (at as f32).sin()).collect(), 48);
    let cells = [
        [0.0, 2.0, 0.0, f32::NAN, -1.5],
        [0.0; 5],
        [3.0, 0.5, 0.0, 1.0, 0.0],
    ];
    let dense = Points::new(cells.concat(), 5);
    let cells = icc_kernels::Cells::split(dense.clone(), 0);
    let sparse = cells.block().sparse().unwrap();
    let (mut found, mut moved) = (Points::zeros(3, 48), lines.clone());
    add_places(&lines, sparse, found.values_mut());
    add_gradient(&mut moved, sparse, found.values(), -0.25);

    let cell = |row: usize, column: usize| Some(dense.row(row)[column]).filter(|it| !it.is_nan());
    for at in 0..48 {
        for row in 0..3 {
            let terms =
                (0..5).filter_map(|column| Some(cell(row, column)? * lines.row(column)[at]));
            assert!((found.row(row)[at] - terms.sum::<f32>()).abs() < 1e-5);
        }
        for column in 0..5 {
            let terms = (0..3).filter_map(|row| Some(cell(row, column)? * found.row(row)[at]));
            let expected = lines.row(column)[at] - 0.25 * terms.sum::<f32>();
            assert!((moved.row(column)[at] - expected).abs() < 1e-5);
        }
    }
}

//! The two leading principal axes, by power iteration.

use icc_kernels::{Block, Points, random_stream, standard_normal};

/// An axis that is slow to settle has a rival of nearly equal variance, so either will do.
const MOST_ITERATIONS: usize = 100;
const SETTLED: f32 = 1e-4;

/// Up to two orthonormal axes, one per row, each with its largest entry positive.
pub fn leading_axes(mut points: Points, weights: &[f32]) -> Points {
    let width = points.columns();
    let total: f32 = weights.iter().sum();
    let shares: Vec<f32> = weights.iter().map(|weight| weight / total).collect();
    let mean = times(&points.transposed(), &shares);
    for (row, share) in shares.iter().enumerate() {
        let values = points.row_mut(row).iter_mut().zip(&mean);
        values.for_each(|(value, mean)| *value = (*value - mean) * share.sqrt());
    }
    let (by_column, mut random) = (points.transposed(), random_stream(0, 0));
    let mut axes = Points::zeros(0, width);
    for _ in 0..width.min(2) {
        let start = (0..width).map(|_| standard_normal(&mut random) as f32);
        let mut axis = square_to(&axes, start.collect()).unwrap_or_else(|| vec![0.0; width]);
        for _ in 0..MOST_ITERATIONS {
            let Some(next) = square_to(&axes, times(&by_column, &times(&points, &axis))) else {
                break;
            };
            let is_settled = next.iter().zip(&axis).all(|(a, b)| (a - b).abs() < SETTLED);
            axis = next;
            if is_settled {
                break;
            }
        }
        let largest = axis.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let sign = largest.map_or(1.0, |entry| entry.signum());
        axes.push(&Vec::from_iter(axis.iter().map(|entry| sign * entry)));
    }
    axes
}

fn times(matrix: &Points, vector: &[f32]) -> Vec<f32> {
    matrix
        .block()
        .mapped(Block::new(vector, vector.len()))
        .into_values()
}

/// The unit vector of the part of `vector` that is square to `axes`, unless only rounding is left.
fn square_to(axes: &Points, mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let dot = |a: &[f32], b: &[f32]| -> f64 {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| f64::from(a) * f64::from(b))
            .sum()
    };
    let whole = dot(&vector, &vector).sqrt();
    for axis in axes.iter() {
        let along = dot(axis, &vector) as f32;
        vector
            .iter_mut()
            .zip(axis)
            .for_each(|(entry, axis)| *entry -= along * axis);
    }
    let length = dot(&vector, &vector).sqrt();
    (length > 1e-3 * whole).then(|| {
        vector
            .iter()
            .map(|&entry| (f64::from(entry) / length) as f32)
            .collect()
    })
}

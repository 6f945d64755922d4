//! The weight, mean and variance of rows, in `f64`.

use fearless_simd::{f32x4, f64x4, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, Interrupted, Source, map_in_order, with_simd};

const PIECE_ROWS: usize = 8192;

/// Where rows lie and how widely. A value or weight that is not finite spoils `scatter`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// The total weight.
    pub weight: f64,
    /// The weighted mean.
    pub mean: Vec<f64>,
    /// The weighted sum of squared distances from the mean.
    pub scatter: f64,
    /// The largest magnitude of any value, whatever its row's weight.
    pub magnitude: f32,
    /// The smallest weight of a row.
    pub least_weight: f32,
}

impl Spread {
    /// Measures a source, on all threads. Their number does not change the result.
    pub fn of(source: &dyn Source) -> Result<Self, Interrupted> {
        let mut total = Self {
            weight: 0.0,
            mean: vec![0.0; source.columns()],
            scatter: 0.0,
            magnitude: 0.0,
            least_weight: f32::INFINITY,
        };
        let measure = |_, piece: Block<'_>| with_simd!(simd => measure(simd, piece));
        map_in_order(source, PIECE_ROWS, measure, |part| total.merge(&part))?;
        Ok(total)
    }

    /// σ², the mean squared distance from the mean.
    pub fn variance(&self) -> f64 {
        self.scatter / self.weight
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    fn merge(&mut self, other: &Self) {
        self.magnitude = self.magnitude.max(other.magnitude);
        self.least_weight = self.least_weight.min(other.least_weight);
        self.scatter += other.scatter;
        if other.weight > 0.0 {
            let share = other.weight / (self.weight + other.weight);
            for (mean, other) in self.mean.iter_mut().zip(&other.mean) {
                self.scatter += (other - *mean).powi(2) * self.weight * share;
                *mean += (other - *mean) * share;
            }
            self.weight += other.weight;
        }
    }
}

#[simd]
fn measure<S: Simd>(simd: S, block: Block<'_>) -> Spread {
    let weights = (0..block.rows()).map(|row| block.weight(row));
    let (weight, least_weight) = match block.weights() {
        None => (block.rows() as f64, 1.0),
        Some(all) => (
            all.iter().map(|&weight| f64::from(weight)).sum(),
            all.iter().copied().fold(f32::INFINITY, f32::min),
        ),
    };
    // Offsets from a row that counts keep the squares from cancelling.
    let origin = block.row(weights.clone().position(|weight| weight > 0.0).unwrap_or(0));
    let (mut mean, mut scatter) = (Vec::with_capacity(origin.len()), 0.0);
    let mut magnitudes = f32x4::splat(simd, 0.0);
    let mut offsets = vec![[f64x4::splat(simd, 0.0); 2]; origin.len().div_ceil(4)];
    for rows in block.chunks(32) {
        for (quad, totals) in offsets.iter_mut().enumerate() {
            let widen =
                |values: f32x4<S>| f64x4::load_array(simd, values.to_array().map(f64::from));
            let origin = widen(load_quad(simd, origin, quad));
            let [mut sums, mut squares] = *totals;
            for (index, row) in rows.iter().enumerate() {
                let values = load_quad(simd, row, quad);
                magnitudes = magnitudes.max(values.abs());
                let offset = widen(values) - origin;
                let weighted = offset * f64::from(rows.weight(index));
                sums += weighted;
                squares = weighted.mul_add(offset, squares);
            }
            *totals = [sums, squares];
        }
    }
    for (column, &origin) in origin.iter().enumerate() {
        let [sum, square] = offsets[column / 4].map(|totals| totals[column % 4]);
        let offset = sum / weight.max(f64::MIN_POSITIVE);
        mean.push(f64::from(origin) + offset);
        scatter += square - sum * offset;
    }
    Spread {
        weight,
        mean,
        scatter,
        magnitude: magnitudes.reduce_max(),
        least_weight,
    }
}

/// Four columns of a row, with zeros beyond its end.
#[inline(always)]
fn load_quad<S: Simd>(simd: S, row: &[f32], quad: usize) -> f32x4<S> {
    let rest = &row[4 * quad..];
    match rest.first_chunk::<4>() {
        Some(values) => f32x4::load_array_ref(simd, values),
        None => f32x4::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0.0)),
    }
}

//! The weight, mean and variance of rows, in `f64`.

use fearless_simd::{f64x4, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::{Block, Interrupted, Source, map_in_order, prefetch::Prefetcher, with_simd};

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
    let padded = origin.len().next_multiple_of(4);
    let [mut sums, mut squares, mut magnitudes] = [(); 3].map(|()| vec![0.0; padded]);
    let wide = origin.len() / 16 * 16;
    for rows in block.chunks(if wide > 0 { 8 } else { 32 }) {
        let mut ahead = Prefetcher::by_lines(rows.values());
        for first in (0..wide).step_by(8) {
            ahead.fetch(8 * rows.rows());
            let totals = [
                &mut sums[first..],
                &mut squares[first..],
                &mut magnitudes[first..],
            ];
            add_columns::<S, f64x8<S>, 8>(simd, rows, origin, first, totals);
        }
        for first in (wide..padded).step_by(4) {
            let totals = [
                &mut sums[first..],
                &mut squares[first..],
                &mut magnitudes[first..],
            ];
            add_columns::<S, f64x4<S>, 4>(simd, rows, origin, first, totals);
        }
    }
    for ((&origin, sum), square) in origin.iter().zip(sums).zip(squares) {
        let offset = sum / weight.max(f64::MIN_POSITIVE);
        mean.push(f64::from(origin) + offset);
        scatter += square - sum * offset;
    }
    Spread {
        weight,
        mean,
        scatter,
        magnitude: magnitudes.into_iter().fold(0.0, f64::max) as f32,
        least_weight,
    }
}

/// Adds `N` columns from `first` to the sums of offsets, of their squares, and to the magnitudes.
#[inline(always)]
fn add_columns<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(
    simd: S,
    rows: Block<'_>,
    origin: &[f32],
    first: usize,
    totals: [&mut [f64]; 3],
) {
    let origin = load::<S, V, N>(simd, &origin[first..]);
    let mut sums = V::from_slice(simd, &totals[0][..N]);
    let mut squares = V::from_slice(simd, &totals[1][..N]);
    let mut magnitudes = V::from_slice(simd, &totals[2][..N]);
    for (index, row) in rows.iter().enumerate() {
        let values = load::<S, V, N>(simd, &row[first..]);
        magnitudes = magnitudes.max(values.abs());
        let offset = values - origin;
        let weighted = offset * f64::from(rows.weight(index));
        sums += weighted;
        squares = weighted.mul_add(offset, squares);
    }
    sums.store_slice(&mut totals[0][..N]);
    squares.store_slice(&mut totals[1][..N]);
    magnitudes.store_slice(&mut totals[2][..N]);
}

/// The first `N` values, with zeros beyond their end.
#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(simd: S, values: &[f32]) -> V {
    let mut wide = [0.0; N];
    match values.first_chunk::<N>() {
        Some(values) => (0..N).for_each(|lane| wide[lane] = values[lane].into()),
        None => (0..N).for_each(|lane| wide[lane] = values.get(lane).map_or(0.0, |&it| it.into())),
    }
    V::from_slice(simd, &wide)
}

//! Fitting and encoding a row-major matrix where it lies, with lanes across its columns.

use icc_kernels::{Block, Points, Sample, with_simd};
use rayon::prelude::*;

use crate::{
    Code, Encoding, NumberCode, Scaling,
    number::rescale,
    statistics::{LARGEST, QUANTILE_SAMPLE, moments},
};

/// Columns that are measured together.
const BAND: usize = 32;
/// Values that one thread encodes at a time.
const PIECE_VALUES: usize = 1 << 17;

impl Encoding {
    /// What [`of`](Self::of) and [`encode`](Self::encode) give for a table of these rows and
    /// `names`, without the copy that a table is.
    ///
    /// There is nothing if the rows are narrow or weighted, a value is not finite, or the
    /// scaling is robust.
    pub fn of_matrix(
        rows: Block<'_>,
        names: &[String],
        scaling: Scaling,
    ) -> Option<(Self, Points)> {
        let columns = rows.columns();
        let is_plain = scaling != Scaling::Robust && rows.weights().is_none();
        if !is_plain || rows.rows() == 0 || columns < BAND || columns != names.len() {
            return None;
        }
        let thinned = Sample::scattered(rows.rows(), QUANTILE_SAMPLE);
        let fit = |band: usize| {
            // The last band overlaps the one before.
            let first = (band * BAND).min(columns - BAND);
            let fits = with_simd!(_ => fit_band(rows, first, &thinned, scaling))?;
            Some(Vec::from_iter(fits.into_iter().skip(band * BAND - first)))
        };
        let bands = (0..columns.div_ceil(BAND)).into_par_iter().map(fit);
        let fits = bands.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        let (codes, sizes) = fits.map(|(code, size)| (Code::Number(code), size)).unzip();
        let encoding = Self::in_common_unit(names.to_vec(), codes, sizes, scaling);
        let points = encoding.rescale_rows(rows);
        Some((encoding, points))
    }

    fn rescale_rows(&self, rows: Block<'_>) -> Points {
        let (centres, factors): (Vec<f64>, Vec<f64>) = (self.codes.iter())
            .filter_map(|code| match code {
                Code::Number(code) => Some((code.centre, code.factor)),
                Code::Category(_) => None,
            })
            .unzip();
        let columns = rows.columns();
        rows.map_pieces(PIECE_VALUES.div_ceil(columns), columns, |piece, out| {
            with_simd!(_ => for (out, row) in out.chunks_mut(columns).zip(piece.iter()) {
                for (((out, &value), &centre), &factor) in out.iter_mut().zip(row).zip(&centres).zip(&factors) {
                    *out = rescale(value.into(), centre, factor);
                }
            })
})
    }
}

/// The codes and sizes of the columns from `first`, if all their values are finite.
#[inline(always)]
fn fit_band(
    rows: Block<'_>,
    first: usize,
    thinned: &[usize],
    scaling: Scaling,
) -> Option<Vec<(NumberCode, f64)>> {
    // A copy, since its several sweeps would each take a cache miss for every row.
    let cells = |row: &[f32]| <[f32; BAND]>::try_from(&row[first..][..BAND]).expect("a band");
    let band: Vec<[f32; BAND]> = rows.iter().map(cells).collect();
    let moments = moments(&band, None);
    // A NaN spoils the mean, and an infinity the range.
    if !moments
        .iter()
        .all(|it| it.mean.is_finite() && it.max - it.min < LARGEST)
    {
        return None;
    }
    // Columns that lay a power of two apart would all compete for the same places in the cache.
    let stride = thinned.len() + 16;
    let mut columns = vec![0; BAND * stride];
    for (place, &row) in thinned.iter().enumerate() {
        for (column, value) in band[row].iter().enumerate() {
            columns[column * stride + place] = flip_negative(value.to_bits() as i32);
        }
    }
    let fit = |(raw, keys): (_, &mut [i32])| {
        let keys = &mut keys[..thinned.len()];
        let median = *keys.select_nth_unstable((keys.len() - 1) / 2).1;
        let median = f32::from_bits(flip_negative(median) as u32);
        NumberCode::of_moments(raw, median.into(), None, scaling)
    };
    Some(
        moments
            .iter()
            .zip(columns.chunks_mut(stride))
            .map(fit)
            .collect(),
    )
}

/// Between the bits of a float and an integer that sorts as `total_cmp` does, either way.
#[inline(always)]
fn flip_negative(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

#[cfg(test)]
mod tests {
    use icc_kernels::{random_stream, standard_normal};
    use icc_table::Table;

    use super::*;

    #[test]
    fn a_matrix_is_encoded_exactly_as_its_table_is() {
        let mut random = random_stream(0, 0);
        for (rows, columns) in [(1, 32), (50, 45), (9000, 70)] {
            let value =
                |at: usize| (at % columns) as f32 * (standard_normal(&mut random) as f32 - 0.2);
            let mut values: Vec<f32> = (0..rows * columns).map(value).collect();
            let table = Table::from_rows(&values, columns).unwrap();
            let names = Vec::from_iter(table.columns().iter().map(|it| it.name.clone()));
            for scaling in [Scaling::Standard, Scaling::Centred, Scaling::Raw] {
                let expected = Encoding::of(&table, None, scaling).unwrap();
                let points = expected.encode(&table).unwrap().points;
                let found = Encoding::of_matrix(Block::new(&values, columns), &names, scaling);
                assert!(found == Some((expected, points)), "{rows} {scaling}");
            }
            for fault in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                values[rows * columns - 1] = fault;
                let rows = Block::new(&values, columns);
                assert!(Encoding::of_matrix(rows, &names, Scaling::Raw).is_none());
            }
        }
    }
}

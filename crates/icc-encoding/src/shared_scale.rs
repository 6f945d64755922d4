//! Recognises many columns on one bounded scale, such as pixels, ratings or indicators.
//!
//! Standardising those one by one would blow up the nearly constant ones, which are mostly noise.

use icc_kernels::Sample;
use icc_table::Table;
use rayon::prelude::*;

use super::statistics::{ColumnValues, Moments};

/// Fewer columns could agree by chance.
const LEAST_COLUMNS: usize = 16;
/// The rows that are looked at.
const ROWS: usize = 4096;
/// The typical deviation, as a share of the range, below which the ends are only outliers.
const LEAST_SPREAD: f64 = 0.1;

/// The root mean square deviation of the numeric columns, if all lie within one range, and at
/// least half reach both its ends and spread well across it.
pub(super) fn deviation(features: &Table, rows: &[usize], weights: Option<&[f32]>) -> Option<f64> {
    let columns: Vec<_> = features
        .columns()
        .iter()
        .filter_map(|column| column.values.as_numbers())
        .collect();
    if columns.len() < LEAST_COLUMNS {
        return None;
    }
    let rows = Sample::spaced(rows.len(), ROWS).map(|at| rows[at]);
    let moments =
        |numbers: &&[f64]| Some(ColumnValues::gather(numbers, rows.clone(), weights)?.moments());
    let columns: Vec<Moments> = columns.par_iter().filter_map(moments).collect();
    let low = columns.iter().map(|column| column.min).reduce(f64::min)?;
    let high = columns.iter().map(|column| column.max).reduce(f64::max)?;
    let spread = |column: &Moments| column.deviation / (high - low);
    let spans = |column: &&Moments| {
        (column.min, column.max) == (low, high) && spread(column) >= LEAST_SPREAD
    };
    let squares: f64 = columns.iter().map(|column| spread(column).powi(2)).sum();
    let deviation = (squares / columns.len() as f64).sqrt() * (high - low);
    Some(deviation).filter(|deviation| {
        deviation.is_normal() && 2 * columns.iter().filter(spans).count() >= columns.len()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(value: impl Fn(usize, usize) -> f64) -> Option<f64> {
        let values: Vec<f64> = (0..100 * 20).map(|at| value(at / 20, at % 20)).collect();
        deviation(
            &Table::from_rows(&values, 20).unwrap(),
            &Vec::from_iter(0..100),
            None,
        )
    }

    #[test]
    fn only_columns_that_fill_one_range_share_a_scale() {
        let pixel = |row: usize, column: usize| ((row + column) % 2 * 8) as f64;
        assert_eq!(shared(pixel), Some(4.0));
        let one_income = |row, column| pixel(row, column) * if column == 0 { 1e4 } else { 1.0 };
        assert_eq!(shared(one_income), None);
        let outliers = |row: usize, _| {
            if row == 0 {
                1.0
            } else {
                (row % 2) as f64 * 1e-3
            }
        };
        assert_eq!(shared(outliers), None);
    }
}

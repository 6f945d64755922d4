//! How far from the prototypes a row may lie before it is unfamiliar.

use icc_kernels::{ABSENT, Cells, Points, Sample, random_stream};
use rayon::prelude::*;

use super::columns::day_cells;
use crate::model::{FoldModel, Predictor};

/// The share of new rows that should lie beyond the limit.
const BEYOND: f64 = 0.012;
/// The distances of a longer table come from this many of its rows.
const SAMPLE_ROWS: usize = 2048;

/// The limit for a model of all rows of `cells`, from the rows that its `fold_models` did not see. It
/// also admits nearly all of the model's own rows.
pub(super) fn limit(predictor: &Predictor, cells: &Cells, fold_models: &[FoldModel]) -> f32 {
    let all = Vec::from_iter(0..cells.rows());
    // A vote does not fix the scale of its space, so distances compare only in each fit's unit.
    // Rows that a fit saw lie nearer than others, so every unit is taken from those.
    let in_units = |FoldModel {
                        predictor: trial,
                        test: rows,
                    }: &FoldModel| {
        let mut seen = all.clone();
        seen.retain(|row| rows.binary_search(row).is_err());
        let unit = unit(trial, cells, &seen);
        Vec::from_iter(distances(trial, cells, rows).iter().map(|it| it / unit))
    };
    let ((own, unit), held_out) = rayon::join(
        || {
            (
                distances(predictor, cells, &all),
                unit(predictor, cells, &all),
            )
        },
        || fold_models.par_iter().flat_map_iter(in_units).collect(),
    );
    let Some(held_out) = high_quantile(held_out) else {
        return f32::MAX;
    };
    let own = high_quantile(own).unwrap_or_default();
    // The margin lets in rows that equal the one at the limit.
    (1.01 * own.max(unit * held_out)).min(f32::MAX)
}

fn sample(cells: &Cells, rows: &[usize], count: usize) -> Cells {
    cells.select(&Sample::choose(rows, count, &mut random_stream(0, 0)))
}

/// The squared distances of a sample of `rows` to their nearest prototypes. A later date has no term for its
/// own day, so each row is also measured without that, and the farther place counts.
fn distances(predictor: &Predictor, cells: &Cells, rows: &[usize]) -> Vec<f32> {
    let measure = |cells: &Cells| {
        (predictor.classifier()).least_distances(predictor.places(cells.block()).block())
    };
    let sample = sample(cells, rows, SAMPLE_ROWS);
    let days = Vec::from_iter(day_cells(&predictor.encoding, predictor.dense_columns()));
    let (mut distances, dense) = (measure(&sample), sample.block().dense());
    if let Some(dense) = dense.filter(|_| !days.is_empty()) {
        let mut later = dense.select(&Vec::from_iter(0..dense.rows()));
        for row in 0..later.rows() {
            days.iter()
                .for_each(|&day| later.row_mut(row)[day] = ABSENT);
        }
        let later = measure(&sample.clone().with_dense(later));
        (distances.iter_mut().zip(later)).for_each(|(own, later)| *own = own.max(later));
    }
    distances
}

/// The square of the mean distance to the prototypes from the midpoints of pairs of `rows`. The rows
/// themselves would make a poor unit for a model that has a prototype on each.
fn unit(predictor: &Predictor, cells: &Cells, rows: &[usize]) -> f32 {
    // The prototypes of sparse rows stay near the unit sphere, so all fits have one scale.
    if predictor.is_sparse() {
        return 1.0;
    }
    let places = predictor.places(sample(cells, rows, SAMPLE_ROWS / 2).block());
    let voters = predictor.classifier().strongest(places.block());
    let class = |row: usize| predictor.classifier().classes()[voters[row]];
    let mut order = Vec::from_iter(0..places.rows());
    order.sort_by_key(|&row| (class(row), (row as u32).wrapping_mul(0x9e37_79b9)));
    let mut midpoints = Points::zeros(0, places.columns());
    for pair in order.chunks(2) {
        let ends = places
            .row(pair[0])
            .iter()
            .zip(places.row(pair[pair.len() - 1]));
        midpoints.push(&Vec::from_iter(ends.map(|(a, b)| a.midpoint(*b))));
    }
    let between = predictor.classifier().least_distances(midpoints.block());
    let total: f64 = between.iter().map(|&it| f64::from(it).sqrt()).sum();
    ((total / between.len() as f64).powi(2) as f32).max(1e-6)
}

/// A new value is beyond the r-th largest of n with chance r / (n + 1). Averaging over the ranks
/// around r steadies the result when r is small.
fn high_quantile(mut values: Vec<f32>) -> Option<f32> {
    let rank = (values.len() + 1) as f64 * BEYOND;
    let (first, last) = ((0.5 * rank).round().max(1.0), (1.7 * rank).round().max(1.0));
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    let around = values.get(first as usize - 1..last as usize)?;
    Some((around.iter().map(|it| it.ln()).sum::<f32>() / around.len() as f32).exp())
}

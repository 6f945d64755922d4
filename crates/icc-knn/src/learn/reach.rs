//! How far from the prototypes a row may lie before it is unfamiliar.

use fknn::{Classifier, Reach};
use icc_kernels::random_stream;
use rand::seq::SliceRandom;

use super::space::Rows;

/// The share of held-out rows that lie beyond the limit in each of its two senses.
const BEYOND: f64 = 0.008;
const SCALE_ROWS: usize = 1000;

/// The square of the mean distance from the midpoints of known classmates to their nearest
/// prototype. Distances of different models compare in these units: a vote does not fix the scale
/// of its map, and the rows themselves would flatter a model that has a prototype on each.
pub(super) fn scale(classifier: &Classifier, rows: &Rows, known: &[usize]) -> Reach {
    let mut known = known.to_vec();
    known.shuffle(&mut random_stream(0, 0));
    known.truncate(SCALE_ROWS);
    known.sort_by_key(|&row| rows.labels[row]);
    let mut midpoints = rows.points.select(&known);
    for (place, pair) in known.windows(2).enumerate() {
        if rows.labels[pair[0]] == rows.labels[pair[1]] {
            let values = midpoints
                .row_mut(place)
                .iter_mut()
                .zip(rows.points.row(pair[1]));
            values.for_each(|(value, other)| *value = value.midpoint(*other));
        }
    }
    let reaches = classifier.reaches(midpoints.block());
    let mean = |of: fn(&Reach) -> f32| {
        // The mean of distances, unlike that of their squares, is not at the mercy of one row.
        let total: f64 = reaches
            .iter()
            .map(|reach| f64::from(of(reach)).sqrt())
            .sum();
        ((total / reaches.len() as f64).powi(2) as f32).max(1e-6)
    };
    Reach {
        mapped: mean(|reach| reach.mapped),
        plain: mean(|reach| reach.plain),
    }
}

/// The limit for a model of the given `scale`, from held-out reaches beside their models' scales.
pub(super) fn limit(held_out: &[(Reach, Reach)], scale: Reach) -> Reach {
    let quantile = |of: fn(&Reach) -> f32| {
        let mut ratios: Vec<f32> = held_out
            .iter()
            .map(|(reach, scale)| of(reach) / of(scale))
            .collect();
        if ratios.is_empty() {
            return f32::MAX;
        }
        // A new row is beyond the r-th largest of n with chance r / (n + 1). Averaging over the
        // ranks around r steadies the limit when r is small.
        let rank = (ratios.len() + 1) as f64 * BEYOND;
        let (first, last) = ((0.5 * rank).round().max(1.0), (1.7 * rank).round().max(1.0));
        ratios.sort_unstable_by(|a, b| b.total_cmp(a));
        let around = &ratios[first as usize - 1..last as usize];
        let ratio =
            (around.iter().map(|ratio| ratio.ln()).sum::<f32>() / around.len() as f32).exp();
        (ratio.max(1.0) * of(&scale)).min(f32::MAX)
    };
    Reach {
        mapped: quantile(|reach| reach.mapped),
        plain: quantile(|reach| reach.plain),
    }
}

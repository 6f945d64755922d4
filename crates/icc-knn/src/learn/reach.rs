//! How far from the prototypes a row may lie before it is unfamiliar.

use fknn::{Classifier, Reach};
use icc_kernels::Block;

/// The share of held-out rows that lie beyond the limit in each of its two senses.
const BEYOND: f64 = 0.009;
const SCALE_ROWS: usize = 1000;

/// The square of the mean distance from training rows to their nearest prototype. Distances of
/// different models compare in these units, since a vote does not fix the scale of its map.
pub(super) fn scale(classifier: &Classifier, rows: Block<'_>, known: &[usize]) -> Reach {
    let spaced: Vec<usize> = known
        .iter()
        .copied()
        .step_by(known.len().div_ceil(SCALE_ROWS))
        .collect();
    let reaches = classifier.reaches(rows.select(&spaced).block());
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
        // A new row is beyond the r-th largest of n with chance r / (n + 1).
        let rank = ((ratios.len() + 1) as f64 * BEYOND).round().max(1.0) as usize;
        let ratio = *ratios
            .select_nth_unstable_by(rank - 1, |a, b| b.total_cmp(a))
            .1;
        (ratio.max(1.0) * of(&scale)).min(f32::MAX)
    };
    Reach {
        mapped: quantile(|reach| reach.mapped),
        plain: quantile(|reach| reach.plain),
    }
}

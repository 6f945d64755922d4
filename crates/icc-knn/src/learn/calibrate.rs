//! Corrections to a vote after its descent.

use fknn::{Classifier, by_class};
use icc_kernels::Block;

const BALANCING_ROUNDS: usize = 8;

/// What must be added to each class's evidence for its `memberships` over some weighted rows to add
/// up to the weight of its own rows. Dropout and noise otherwise leave rare classes too low.
pub(super) fn balance(memberships: Block<'_>, classes: &[u32]) -> Vec<f32> {
    let wanted = class_weights(memberships, classes, memberships.columns());
    let mut factors = vec![1.0; wanted.len()];
    for _ in 0..BALANCING_ROUNDS {
        let mut found = vec![1e-20; wanted.len()];
        for (row, own) in memberships.iter().enumerate() {
            let total: f32 = own
                .iter()
                .zip(&factors)
                .map(|(own, factor)| own * factor)
                .sum();
            let per_membership = memberships.weight(row) / total;
            (found.iter_mut().zip(own)).for_each(|(found, own)| *found += per_membership * own);
        }
        for (factor, (wanted, found)) in factors.iter_mut().zip(wanted.iter().zip(found)) {
            *factor = (wanted / found).clamp(1e-4, 1e4);
        }
    }
    factors.into_iter().map(f32::ln).collect()
}

/// Drops the prototypes that do not have the strongest vote of their class on any of its `places`.
pub(super) fn without_idle(
    classifier: &Classifier,
    places: Block<'_>,
    classes: &[u32],
) -> Classifier {
    let count = classifier.class_count();
    let mut kept = Vec::new();
    for (own, rows) in by_class(classifier.classes(), count)
        .iter()
        .zip(by_class(classes, count))
    {
        let strongest = classifier
            .select(own)
            .strongest(places.select(&rows).block());
        kept.extend(strongest.into_iter().map(|at| own[at]));
    }
    kept.sort_unstable();
    kept.dedup();
    classifier.select(&kept)
}

fn class_weights(places: Block<'_>, classes: &[u32], class_count: usize) -> Vec<f32> {
    let mut totals = vec![0.0; class_count];
    for (row, &class) in classes.iter().enumerate() {
        totals[class as usize] += places.weight(row);
    }
    totals
}

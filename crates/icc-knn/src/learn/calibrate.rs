//! What a vote gets from its rows apart from its descent.

use fknn::{Classifier, by_class, coordinates};
use icc_kernels::{Block, Points};

use super::scaled::Scaled;
use crate::{Result, dataset::Examples};

const BALANCING_ROUNDS: usize = 8;
/// A value that multiplies starts from no less than this factor, even if its amounts are all zero.
const LEAST_FACTOR: f64 = 0.1;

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

/// Likewise, what must be added to the `scores` of some weighted `rows` for their amounts to have the right total.
pub(super) fn balance_amounts(scores: Block<'_>, scaled: &Scaled, rows: &[usize]) -> f32 {
    let total = |values: &[f32]| -> f64 {
        values
            .iter()
            .enumerate()
            .map(|(at, it)| f64::from(scores.weight(at) * it))
            .sum()
    };
    let wanted = total(&Vec::from_iter(rows.iter().map(|&row| scaled.values[row])));
    let (weight, mut shift) = (total(&vec![1.0; rows.len()]), 0.0);
    for _ in 0..BALANCING_ROUNDS {
        let mut amounts = Vec::from_iter(scores.values().iter().map(|it| it + shift));
        scaled.link.apply(&mut amounts);
        shift += match scaled.link.multiplies {
            true => (wanted / total(&amounts))
                .clamp(LEAST_FACTOR, 1.0 / LEAST_FACTOR)
                .ln(),
            false => (wanted - total(&amounts)) / weight,
        } as f32;
    }
    shift
}

/// Gives each prototype the value that, with their points, would answer the mean amount of those `rows`
/// of its band on which it leads that band. Their `sums` hold the points, in some unit, after the space.
pub(super) fn valued(
    prototypes: Classifier,
    (sums, unit): (&Points, f32),
    (examples, rows): (&Examples<'_>, &[usize]),
    scaled: &Scaled,
) -> Result<Classifier> {
    let (space, count) = (prototypes.prototypes().columns(), prototypes.class_count());
    let (places, mut values) = (
        coordinates(sums.block(), 0..space),
        vec![0.0; prototypes.classes().len()],
    );
    for (own, members) in by_class(prototypes.classes(), count)
        .iter()
        .zip(by_class(&examples.labels_of(rows), count))
    {
        // The weight, the amounts, and what the points alone would answer.
        let mut totals = vec![[0.0; 3]; own.len()];
        let strongest = prototypes
            .select(own)
            .strongest(places.select(&members).block());
        for (at, leader) in members.into_iter().zip(strongest) {
            let points = f64::from(unit * sums.row(at)[space]);
            let answer = if scaled.link.multiplies {
                points.exp()
            } else {
                points
            };
            let parts =
                totals[leader]
                    .iter_mut()
                    .zip([1.0, scaled.values[rows[at]].into(), answer]);
            parts.for_each(|(total, part)| *total += f64::from(examples.weight(rows[at])) * part);
        }
        // Each also gets one more row that is typical of its band.
        let band = [0, 1, 2].map(|at| totals.iter().map(|it| it[at]).sum::<f64>());
        for (&prototype, totals) in own.iter().zip(totals) {
            let [weight, amounts, answers] = [0, 1, 2].map(|at| totals[at] + band[at] / band[0]);
            values[prototype] = match scaled.link.multiplies {
                true => (amounts / answers).max(LEAST_FACTOR).ln(),
                false => (amounts - answers) / weight,
            } as f32;
        }
    }
    Ok(prototypes.with_values(values)?)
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

//! Why a row got its answer, and what the classifier attends to.

use icc_kernels::{Block, Points};

use crate::{Classifier, winner};

/// A prototype that voted on a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its place among the prototypes.
    pub prototype: usize,
    /// Its distance from the row, after the map.
    pub distance: f32,
    /// Its part of the vote. The shares of a class add up to that class's membership.
    pub share: f32,
}

/// The arithmetic behind one answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The row's membership in each class.
    pub memberships: Vec<f32>,
    /// The class with the largest membership.
    pub winner: usize,
    /// The class with the second largest, or else that of the nearest rival prototype.
    pub runner_up: Option<usize>,
    /// All `k` voters, by falling share.
    pub neighbours: Vec<Neighbour>,
    /// Per column, its part of the runner-up's squared distance less the winner's, each averaged
    /// over that class's voters by share. Positive values favour the winner.
    pub evidence: Vec<f32>,
}

impl Classifier {
    /// Explains the answer for each row.
    pub fn explain(&self, rows: Block<'_>) -> Vec<Explanation> {
        let metric = Metric::of(self);
        let pieces = self.search(rows, self.k(), Vec::new, |explanations, _, rows, found| {
            let shares = self.share_vote(found, self.k(), self.m());
            let mut memberships = Vec::new();
            self.add_up(found, &shares, &mut memberships);
            for (row, memberships) in memberships.chunks(self.class_count()).enumerate() {
                let voter =
                    |((prototype, distance), shares): ((usize, f32), &icc_kernels::Stripe)| {
                        Neighbour {
                            prototype,
                            distance: distance.sqrt(),
                            share: shares[row],
                        }
                    };
                let neighbours = found.of(row).zip(&shares).map(voter).collect();
                explanations.push(self.explain_row(
                    &metric,
                    rows.row(row),
                    memberships,
                    neighbours,
                ));
            }
        });
        pieces.into_iter().flatten().collect()
    }

    fn explain_row(
        &self,
        metric: &Metric<'_>,
        point: &[f32],
        memberships: &[f32],
        mut neighbours: Vec<Neighbour>,
    ) -> Explanation {
        neighbours.sort_by(|a, b| {
            b.share
                .total_cmp(&a.share)
                .then(a.distance.total_cmp(&b.distance))
        });
        let class_of = |prototype: usize| self.classes()[prototype] as usize;
        let voters = |class: usize| -> Vec<(usize, f32)> {
            let own = neighbours
                .iter()
                .filter(|voter| class_of(voter.prototype) == class);
            own.map(|voter| (voter.prototype, voter.share / memberships[class]))
                .collect()
        };
        let best = winner(memberships);
        let mut others = memberships.to_vec();
        others[best] = 0.0;
        let second = winner(&others);
        let rivals = if others[second] > 0.0 {
            voters(second)
        } else {
            let mapped = metric.apply(Block::new(point, point.len()));
            let distance = |&prototype: &usize| {
                icc_kernels::squared_distance(
                    mapped.values(),
                    self.mapped_prototypes().row(prototype),
                )
                .to_bits()
            };
            let rivals = (0..self.classes().len()).filter(|&prototype| class_of(prototype) != best);
            rivals
                .min_by_key(distance)
                .map(|prototype| (prototype, 1.0))
                .into_iter()
                .collect()
        };

        let mut evidence = vec![0.0; point.len()];
        if !rivals.is_empty() {
            let against = voters(best)
                .into_iter()
                .map(|(prototype, share)| (prototype, -share));
            let signed: Vec<_> = rivals.iter().copied().chain(against).collect();
            let mut offsets = Points::zeros(signed.len(), point.len());
            for (place, &(prototype, _)) in signed.iter().enumerate() {
                let pairs = point.iter().zip(self.prototypes().row(prototype));
                offsets
                    .row_mut(place)
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(offset, (x, v))| *offset = x - v);
            }
            let parts = metric.column_parts(&offsets);
            for (parts, (_, share)) in parts.iter().zip(signed) {
                evidence
                    .iter_mut()
                    .zip(parts)
                    .for_each(|(total, part)| *total += share * part);
            }
        }
        let runner_up = rivals.first().map(|&(prototype, _)| class_of(prototype));
        Explanation {
            memberships: memberships.to_vec(),
            winner: best,
            runner_up,
            neighbours,
            evidence,
        }
    }

    /// Per column, how much it separates the classes; the values sum to one.
    ///
    /// That is its part of the squared distance from each prototype to the nearest one of another
    /// class, averaged with the given weight per prototype. Negative averages count as zero.
    pub fn column_importance(&self, weights: &[f32]) -> Vec<f32> {
        let (prototypes, mapped) = (self.prototypes(), self.mapped_prototypes());
        let mut offsets = Points::zeros(prototypes.rows(), prototypes.columns());
        for (own, class) in self.classes().iter().enumerate() {
            let distance = |&other: &usize| {
                icc_kernels::squared_distance(mapped.row(own), mapped.row(other)).to_bits()
            };
            let rivals = (0..prototypes.rows()).filter(|&other| self.classes()[other] != *class);
            if let Some(rival) = rivals.min_by_key(distance) {
                let pairs = prototypes.row(own).iter().zip(prototypes.row(rival));
                offsets
                    .row_mut(own)
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(offset, (a, b))| *offset = a - b);
            }
        }
        let mut importance = vec![0.0; prototypes.columns()];
        for (parts, weight) in Metric::of(self).column_parts(&offsets).iter().zip(weights) {
            let scale = weight / parts.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            importance
                .iter_mut()
                .zip(parts)
                .for_each(|(total, part)| *total += scale * part);
        }
        importance
            .iter_mut()
            .for_each(|value| *value = value.max(0.0));
        let total = importance.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        importance.iter().map(|value| value / total).collect()
    }
}

/// The map and its transpose.
struct Metric<'a>(Option<(&'a Points, Points)>);

impl<'a> Metric<'a> {
    fn of(classifier: &'a Classifier) -> Self {
        Self(classifier.map().map(|map| (map, map.transposed())))
    }

    fn apply(&self, rows: Block<'_>) -> Points {
        match &self.0 {
            Some((map, _)) => rows.mapped(map.block()),
            None => Points::new(rows.values().to_vec(), rows.columns()),
        }
    }

    /// Splits each squared length `δᵀAᵀAδ` into one term per column, `δ_l · (AᵀAδ)_l`.
    fn column_parts(&self, offsets: &Points) -> Points {
        let mut parts = self.apply(offsets.block());
        if let Some((_, transposed)) = &self.0 {
            parts = parts.block().mapped(transposed.block());
        }
        parts
            .values_mut()
            .iter_mut()
            .zip(offsets.values())
            .for_each(|(part, offset)| *part *= offset);
        parts
    }
}

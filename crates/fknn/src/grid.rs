//! Scores for a grid of k and m, from one neighbour search.

use icc_kernels::Block;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Error, classifier::check_vote, winner};

/// A vote can give the true class nothing at all; this keeps its log-loss finite.
const LEAST_MEMBERSHIP: f32 = 1e-4;

/// How one pair of k and m did on some labelled rows. The sums are weighted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridScore {
    /// The number of neighbours, before it is capped at the number of prototypes.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The rows whose true class has the largest membership.
    pub hits: f64,
    /// The sum of `−ln(membership of the true class)`, memberships counting as at least 1e-4.
    pub loss: f64,
    /// All rows.
    pub rows: f64,
}

impl GridScore {
    /// Adds the score of the same pair on other rows.
    pub fn merge(&mut self, other: &Self) {
        self.hits += other.hits;
        self.loss += other.loss;
        self.rows += other.rows;
    }
}

impl Classifier {
    /// Scores every pair on `rows` with true `classes`. Results go by k, then by m.
    pub fn grid(
        &self,
        rows: Block<'_>,
        classes: &[u32],
        ks: &[usize],
        ms: &[f64],
    ) -> Result<Vec<GridScore>, Error> {
        let mut totals = Vec::new();
        for (&k, &m) in ks.iter().flat_map(|k| ms.iter().map(move |m| (k, m))) {
            check_vote(k, m)?;
            totals.push(GridScore {
                k,
                m,
                hits: 0.0,
                loss: 0.0,
                rows: 0.0,
            });
        }
        let Some(&largest_k) = ks.iter().max() else {
            return Ok(totals);
        };
        let pieces = self.search(
            rows,
            largest_k,
            || totals.clone(),
            |scores, first, rows, neighbours| {
                neighbours.sort();
                let mut memberships = Vec::new();
                for score in scores {
                    let shares =
                        self.share_vote(neighbours, score.k.min(self.classes().len()), score.m);
                    memberships.clear();
                    self.add_up(neighbours, &shares, &mut memberships);
                    for (row, memberships) in memberships.chunks(self.class_count()).enumerate() {
                        let (class, weight) =
                            (classes[first + row] as usize, f64::from(rows.weight(row)));
                        score.hits += if winner(memberships) == class {
                            weight
                        } else {
                            0.0
                        };
                        score.loss -=
                            weight * f64::from(memberships[class].max(LEAST_MEMBERSHIP).ln());
                        score.rows += weight;
                    }
                }
            },
        );
        for piece in pieces {
            totals
                .iter_mut()
                .zip(&piece)
                .for_each(|(total, score)| total.merge(score));
        }
        Ok(totals)
    }
}

//! Scores for a grid of k and m, from one neighbour search.

use icc_kernels::Block;

use crate::{Classifier, Error, classifier::check_vote, log_loss, winner};

/// How one pair of k and m did on some labelled rows. The sums are weighted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridScore {
    /// The number of neighbours, before it is capped at the number of prototypes.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The rows whose true class has the largest membership.
    pub hits: f64,
    /// The sum of the rows' [`log_loss`].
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
        let start = || totals.clone();
        let pieces = self.each_tile(rows, largest_k, start, |scores, first, tally| {
            let mut memberships = Vec::new();
            for score in scores {
                memberships.clear();
                tally.vote(score.k, score.m, &mut memberships);
                for (row, memberships) in (first..).zip(memberships.chunks(self.class_count())) {
                    let (class, weight) = (classes[row] as usize, f64::from(rows.weight(row)));
                    score.hits += weight * f64::from(winner(memberships) == class);
                    score.loss += weight * log_loss(memberships[class]);
                    score.rows += weight;
                }
            }
        });
        for piece in pieces {
            totals
                .iter_mut()
                .zip(&piece)
                .for_each(|(total, score)| total.merge(score));
        }
        Ok(totals)
    }
}

//! A clusterer used as a classifier, as Franco, Vidal and Cruz (2002) compare against.

use fcm_core::{Clustering, Settings};
use icc_kernels::{Block, Points, winner};

use crate::Result;

/// As many clusters as classes, found without the labels. Each belongs to the class whose rows
/// have the most membership in it, so a class may own several or none.
#[derive(Clone, Debug)]
pub struct LabelledClusters {
    clustering: Clustering,
    owners: Vec<usize>,
}

impl LabelledClusters {
    /// Fits at each of the `fuzzifiers`, and keeps the clusters that label most rows correctly.
    ///
    /// # Panics
    /// If there is no fuzzifier, or a label is not below `classes`.
    pub fn fit(
        clusterer: &Settings,
        fuzzifiers: &[Option<f64>],
        rows: Block<'_>,
        labels: &[u32],
        classes: usize,
    ) -> Result<Self> {
        let mut best: Option<(f64, Self)> = None;
        for &m in fuzzifiers {
            let clusterer = clusterer.clone().m(m);
            let labelled = Self::label(clusterer.fit(&rows, classes)?, rows, labels);
            let memberships = labelled.memberships(rows);
            let is_hit = |&row: &usize| winner(memberships.row(row)) == labels[row] as usize;
            let hits = (0..rows.rows())
                .filter(is_hit)
                .map(|row| f64::from(rows.weight(row)))
                .sum();
            if best.as_ref().is_none_or(|(most, _)| hits > *most) {
                best = Some((hits, labelled));
            }
        }
        Ok(best.expect("at least one fuzzifier").1)
    }

    fn label(clustering: Clustering, rows: Block<'_>, labels: &[u32]) -> Self {
        let mut totals = vec![vec![0.0; clustering.clusters()]; clustering.clusters()];
        for (row, memberships) in clustering.memberships(rows).iter().enumerate() {
            for (totals, membership) in totals.iter_mut().zip(memberships) {
                totals[labels[row] as usize] += f64::from(rows.weight(row) * membership);
            }
        }
        let owner =
            |totals: Vec<f64>| winner(&totals.iter().map(|&sum| sum as f32).collect::<Vec<_>>());
        let owners = totals.into_iter().map(owner).collect();
        Self { clustering, owners }
    }

    /// Rows × classes, each row summing to one even where the method's own memberships do not.
    pub fn memberships(&self, rows: Block<'_>) -> Points {
        let mut by_class = Points::zeros(rows.rows(), self.owners.len());
        for (row, by_cluster) in self.clustering.memberships(rows).iter().enumerate() {
            let floored = || {
                by_cluster
                    .iter()
                    .map(|membership| membership.max(f32::MIN_POSITIVE))
            };
            let total: f32 = floored().sum();
            for (&owner, membership) in self.owners.iter().zip(floored()) {
                by_class.row_mut(row)[owner] += membership / total;
            }
        }
        by_class
    }
}

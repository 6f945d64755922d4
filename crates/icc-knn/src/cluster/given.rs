//! A partition that was made elsewhere, as labels or as memberships.

use icc::{InvalidPartition, LEFT_OUT};
use icc_kernels::Points;
use icc_table::{Field, Reader, Table, Text};

use super::data::{read_groups, share_at};
use crate::{Error, Result};

/// A partition made elsewhere. Rows that are in no cluster are skipped, in scaling too.
#[derive(Clone, Debug)]
pub struct Given {
    pub(super) names: Vec<String>,
    pub(super) labels: Vec<u32>,
    pub(super) memberships: Option<Points>,
}

impl Given {
    /// The name of each row's cluster, if it has one.
    pub fn labels(clusters: &Text) -> Self {
        // Numbered clusters go in the order of their numbers, others in that of their names.
        let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        let mut order: Vec<_> = clusters.levels().iter().zip(0..).collect();
        order.sort_by(|(a, _), (b, _)| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
        let mut places = vec![0; order.len()];
        order
            .iter()
            .zip(0..)
            .for_each(|(&(_, code), place)| places[code] = place);
        let place = |&code: &u32| places.get(code as usize).copied().unwrap_or(LEFT_OUT);
        Self {
            names: order
                .into_iter()
                .map(|(name, _): (_, usize)| name.clone())
                .collect(),
            labels: clusters.codes().iter().map(place).collect(),
            memberships: None,
        }
    }

    /// Reads the cluster names from a column of text.
    pub fn labels_from(reader: &Reader, column: &Field) -> Result<Self> {
        Ok(Self::labels(&read_groups(reader, column)?))
    }

    /// One column of memberships per cluster. Each row's are scaled to sum to one.
    pub fn memberships(table: &Table) -> Result<Self> {
        let clusters = table.columns().len();
        Error::require(
            clusters >= 2,
            "the number of membership columns",
            clusters,
            "at least 2",
        )?;
        let is_blank = |row| {
            table
                .columns()
                .iter()
                .all(|column| column.values.is_missing(row))
        };
        let mut memberships = Points::zeros(table.rows(), clusters);
        for row in (0..table.rows()).filter(|&row| !is_blank(row)) {
            for (cluster, share) in memberships.row_mut(row).iter_mut().enumerate() {
                *share = share_at(table, row, cluster, "a membership of zero or more")?;
            }
        }
        let largest = |shares: &[f32]| {
            let best = (0..clusters).min_by(|&a, &b| shares[b].total_cmp(&shares[a]));
            best.filter(|&best| shares[best] > 0.0)
                .map_or(LEFT_OUT, |best| best as u32)
        };
        Ok(Self {
            names: table
                .columns()
                .iter()
                .map(|column| column.name.clone())
                .collect(),
            labels: memberships.iter().map(largest).collect(),
            memberships: Some(memberships),
        })
    }

    /// `weights`, with zero for the rows that are in no cluster.
    pub(super) fn mask(&self, weights: Option<Vec<f32>>) -> Result<Vec<f32>> {
        let mut weights = weights.unwrap_or_else(|| vec![1.0; self.labels.len()]);
        InvalidPartition::check_length("weights", weights.len(), self.labels.len())?;
        for (weight, _) in weights
            .iter_mut()
            .zip(&self.labels)
            .filter(|&(_, &label)| label == LEFT_OUT)
        {
            *weight = 0.0;
        }
        Ok(weights)
    }
}

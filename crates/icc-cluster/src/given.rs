//! A partition that was made elsewhere, as labels or as memberships.

use icc::{InvalidPartition, LEFT_OUT};
use icc_kernels::{Points, Setting, winner};
use icc_table::{Field, Reader, Table, Text};

use crate::{
    Result,
    data::{Data, read_groups, share_at},
};

/// A partition made elsewhere. Rows that are in no cluster are skipped, in scaling too.
#[derive(Clone, Debug)]
pub struct Given {
    pub(crate) names: Vec<String>,
    pub(crate) labels: Vec<u32>,
    pub(crate) memberships: Option<Points>,
}

impl Given {
    /// The name of each row's cluster, if it has one.
    pub fn labels(clusters: &Text) -> Self {
        // Numbered clusters go in the order of their numbers, others in that of their names.
        let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        let order = |a: &String, b: &String| number(a).total_cmp(&number(b)).then(a.cmp(b));
        let mut names = clusters.levels().to_vec();
        names.sort_by(order);
        let rank = |name| names.partition_point(|it| order(it, name).is_lt()) as u32;
        let places = Vec::from_iter(clusters.levels().iter().map(rank));
        let place = |&code: &u32| places.get(code as usize).copied().unwrap_or(LEFT_OUT);
        Self {
            names,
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
        let is_blank = |row| {
            table
                .columns()
                .iter()
                .all(|column| column.values.is_missing(row))
        };
        let mut memberships = Points::zeros(table.rows(), clusters.max(1));
        for row in (0..table.rows()).filter(|&row| !is_blank(row)) {
            for (cluster, share) in memberships.row_mut(row).iter_mut().enumerate() {
                *share = share_at(table, row, cluster, "a membership of zero or more")?;
            }
        }
        let names = table.columns().iter().map(|column| column.name.clone());
        Self::fuzzy(names.collect(), memberships)
    }

    /// The same from rows × clusters, named from 1. A row of NaN is in no cluster.
    pub fn from_matrix(mut memberships: Points) -> Result<Self> {
        let clusters = memberships.columns();
        for shares in memberships.values_mut().chunks_exact_mut(clusters) {
            if shares.iter().all(|share| share.is_nan()) {
                shares.fill(0.0);
            }
        }
        InvalidPartition::check_values("membership", memberships.values(), clusters)?;
        let names = (1..=clusters).map(|number| number.to_string());
        Self::fuzzy(names.collect(), memberships)
    }

    fn fuzzy(names: Vec<String>, memberships: Points) -> Result<Self> {
        let clusters = names.len();
        Setting::Argument("the number of membership columns").require(
            clusters >= 2,
            clusters,
            "at least 2",
        )?;
        let largest = |shares: &[f32]| match winner(shares) {
            best if shares[best] > 0.0 => best as u32,
            _ => LEFT_OUT,
        };
        Ok(Self {
            names,
            labels: memberships.iter().map(largest).collect(),
            memberships: Some(memberships),
        })
    }

    /// The weights of `data`, with zero for the rows that are in no cluster.
    pub(crate) fn mask(&self, data: &Data<'_>) -> Result<Option<Vec<f32>>> {
        let rows = self.labels.len();
        if let Some(known) = data.features.rows() {
            let entries = self
                .memberships
                .as_ref()
                .map_or("labels", |_| "rows of memberships");
            InvalidPartition::check_length(entries, rows, known)?;
        }
        // Unweighted columns are encoded without a copy.
        if data.weights.is_none() && !self.labels.contains(&LEFT_OUT) {
            return Ok(None);
        }
        let weights = data.weights.clone().unwrap_or_else(|| vec![1.0; rows]);
        InvalidPartition::check_length("weights", weights.len(), rows)?;
        let counted = |(weight, &label)| if label == LEFT_OUT { 0.0 } else { weight };
        Ok(Some(
            weights.into_iter().zip(&self.labels).map(counted).collect(),
        ))
    }
}

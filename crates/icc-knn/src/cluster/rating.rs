//! Rating a partition that was made elsewhere.

use icc::{Index, InvalidPartition, Kind, LEFT_OUT, NullTest, Partition, Scores, Silhouette};
use icc_kernels::{Monitor, Points, Source};
use icc_table::{Field, Reader, Table, Text};
use serde::Serialize;

use super::{
    Agreement, Census, ClusterError, Data,
    data::{read_groups, share_at},
    rows::Rows,
};
use crate::{Error, Result, Scaling};

/// A partition made elsewhere. Rows that are in no cluster are skipped, in scaling too.
#[derive(Clone, Debug)]
pub struct Given {
    names: Vec<String>,
    labels: Vec<u32>,
    memberships: Option<Points>,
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
    fn mask(&self, weights: Option<Vec<f32>>) -> Result<Vec<f32>> {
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

/// How a [`Given`] partition is rated. Every index is exact, so pairwise ones take quadratic time.
#[derive(Clone, Debug, Default)]
pub struct Rater {
    /// How columns are scaled. The default is [`Scaling::Standard`].
    pub scaling: Option<Scaling>,
    /// The indices to compute. Empty means all that apply.
    pub indices: Vec<Index>,
    /// The exponent of Xie-Beni on memberships. The default is 2.
    pub m: Option<f64>,
    /// How many shuffles of the known classes each external index is tested against.
    pub null_sets: usize,
    /// The seed of those shuffles.
    pub seed: u64,
    /// Hears of progress, and may cancel the work.
    pub monitor: Monitor,
}

/// The indices of a [`Given`] partition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rating {
    /// What was rated.
    #[serde(flatten)]
    pub census: Census,
    /// The number of clusters.
    pub clusters: usize,
    /// Their names.
    pub names: Vec<String>,
    /// The rows in each, or their weight.
    pub sizes: Vec<f64>,
    /// The indices of the scaled columns, or in the user's units without scaling.
    pub indices: Scores,
    /// The mean silhouette in each cluster, if pairwise indices were computed.
    pub silhouettes: Vec<Option<f64>>,
    /// The silhouette of each row.
    #[serde(skip)]
    pub silhouette: Option<Silhouette>,
    /// Known classes against clusters.
    pub truth: Option<Agreement>,
    /// Each external index against shuffled classes, if that was asked for.
    pub null_tests: Vec<NullTest>,
}

impl Rater {
    /// Rates `given`, which has one entry for each row of `data`.
    pub fn rate(&self, data: &Data<'_>, given: &Given) -> Result<Rating> {
        let (indices, m) = (self.wanted(data)?, self.m.unwrap_or(2.0));
        Error::require(m > 1.0 && m <= 100.0, "m", m, "above 1 and at most 100")?;
        let scaling = self.scaling.unwrap_or(Scaling::Standard);
        let rows = Rows::encode(
            data,
            Some(given.mask(data.weights.clone())?),
            scaling,
            &self.monitor,
        )?;
        let mut partition = match &given.memberships {
            Some(memberships) => Partition::fuzzy(&rows, memberships)?.fuzzifier(m),
            None => Partition::crisp(&rows, &given.labels)?,
        };
        partition = partition.monitor(&self.monitor);
        if let Some(truth) = &data.truth {
            partition = partition.truth(truth.codes())?;
        }
        let (pairwise, streamed): (Vec<Index>, Vec<Index>) = indices
            .iter()
            .partition(|index| index.kind() == Kind::Pairwise);
        let (mut scores, mut silhouette) = (partition.scores(&streamed)?, None);
        if !pairwise.is_empty() {
            let pairs;
            (silhouette, pairs) = partition.silhouette()?;
            scores.extend(pairs.iter().filter(|(index, _)| pairwise.contains(index)));
        }
        let mut sizes = vec![0.0; given.names.len()];
        for (row, &label) in given
            .labels
            .iter()
            .enumerate()
            .filter(|&(_, &label)| label != LEFT_OUT)
        {
            sizes[label as usize] += rows
                .weights()
                .map_or(1.0, |weights| f64::from(weights[row]));
        }
        Ok(Rating {
            clusters: sizes.len(),
            names: given.names.clone(),
            indices: scores.rescaled(rows.encoding.unit(), rows.columns()),
            silhouettes: silhouette
                .as_ref()
                .map_or(vec![None; sizes.len()], |all| all.per_cluster.clone()),
            silhouette,
            sizes,
            truth: data.agreement(partition.contingency()?.as_ref()),
            null_tests: self.null_tests(data, given, &rows, &indices)?,
            census: rows.census.clone(),
        })
    }

    fn wanted(&self, data: &Data<'_>) -> Result<Vec<Index>> {
        let applies = |index: &Index| index.kind() != Kind::External || data.truth.is_some();
        if let Some(&index) = self.indices.iter().find(|index| !applies(index)) {
            return Err(ClusterError::NeedsTruth(index).into());
        }
        let indices: Vec<Index> = match self.indices.is_empty() {
            true => Index::ALL.into_iter().filter(applies).collect(),
            false => self.indices.clone(),
        };
        if self.null_sets > 0 && indices.iter().all(|index| index.kind() != Kind::External) {
            return Err(ClusterError::NullTest(
                "of a given partition needs known classes and an external index",
            )
            .into());
        }
        Ok(indices)
    }

    fn null_tests(
        &self,
        data: &Data<'_>,
        given: &Given,
        rows: &Rows,
        indices: &[Index],
    ) -> Result<Vec<NullTest>> {
        let Some(truth) = data.truth.as_ref().filter(|_| self.null_sets > 0) else {
            return Ok(Vec::new());
        };
        let mut tests = Vec::new();
        for &index in indices
            .iter()
            .filter(|index| index.kind() == Kind::External)
        {
            self.monitor.check()?;
            let (classes, weights) = (truth.codes(), rows.weights());
            tests.extend(NullTest::against_shuffled(
                index,
                classes,
                &given.labels,
                weights,
                self.null_sets,
                self.seed,
            )?);
        }
        Ok(tests)
    }
}

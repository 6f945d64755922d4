//! Rating a partition that was made elsewhere.

use icc::{Index, Kind, LEFT_OUT, NullTest, Partition, Scores, Silhouette};
use icc_encoding::Scaling;
use icc_kernels::{Monitor, Setting};

use serde::Serialize;

use crate::{
    Agreement, ClusterError, Data, Given, InputSummary, Result, SAMPLE_ROWS,
    rows::{EncodedRows, Plan},
    selection::draw_sample,
};

/// How a [`Given`] partition is rated.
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
    /// With more rows than this, pairwise indices take a sample of this size. By default they are
    /// exact, in quadratic time.
    pub sample_rows: Option<usize>,
    /// The seed of the shuffles and the sample.
    pub seed: u64,
    /// Hears of progress, and may cancel the work.
    pub monitor: Monitor,
}

/// The indices of a [`Given`] partition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rating {
    /// What was rated.
    #[serde(flatten)]
    pub input: InputSummary,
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
    /// The size of the sample that pairwise indices were taken on, if not all rows.
    pub sampled_rows: Option<usize>,
    /// The silhouette of each row, or of each in the sample.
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
        Setting::Fuzzifier.require_fuzzifier(m)?;
        let rows = EncodedRows::encode(
            data,
            given.mask(data)?,
            self.plan(),
            &given.labels,
            &self.monitor,
        )?;
        let mut partition = match &given.memberships {
            Some(memberships) => Partition::fuzzy(&rows.points, memberships)?.fuzzifier(m),
            None => Partition::crisp(&rows.points, &given.labels)?,
        };
        partition = partition.monitor(&self.monitor);
        if let Some(truth) = &data.truth {
            partition = partition.truth(truth.codes())?;
        }
        let (pairwise, streamed): (Vec<Index>, Vec<Index>) = indices
            .iter()
            .partition(|index| index.kind() == Kind::Pairwise);
        let (mut scores, mut silhouette) = (partition.scores(&streamed)?, None);
        let sampled_rows =
            (self.sample_rows).filter(|&size| !pairwise.is_empty() && size < rows.input.rows);
        let sample = sampled_rows
            .map(|size| draw_sample(&rows.points, size, self.seed))
            .transpose()?;
        if let Some(sample) = &sample {
            partition = partition.pairs_within(sample);
        }
        if !pairwise.is_empty() {
            let pairs;
            (silhouette, pairs) = partition.silhouette()?;
            scores.extend(pairs.iter().filter(|(index, _)| pairwise.contains(index)));
        }
        let (labels, weights) = (&given.labels, rows.weights());
        let mut sizes = vec![0.0; given.names.len()];
        for row in (0..labels.len()).filter(|&row| labels[row] != LEFT_OUT) {
            sizes[labels[row] as usize] += weights.map_or(1.0, |all| f64::from(all[row]));
        }
        let (mut null_tests, sets) = (Vec::new(), self.null_sets);
        if let Some(truth) = data.truth.as_ref().filter(|_| sets > 0) {
            for &index in indices.iter().filter(|it| it.kind() == Kind::External) {
                self.monitor.check()?;
                let test = NullTest::against_shuffled(
                    index,
                    truth.codes(),
                    labels,
                    weights,
                    sets,
                    self.seed,
                );
                null_tests.extend(test?);
            }
        }
        Ok(Rating {
            clusters: sizes.len(),
            names: given.names.clone(),
            indices: scores.rescaled(rows.encoding.unit(), rows.encoding.width()),
            silhouettes: silhouette
                .as_ref()
                .map_or(vec![None; sizes.len()], |all| all.per_cluster.clone()),
            sampled_rows,
            silhouette,
            sizes,
            truth: data.agreement(partition.contingency()?.as_ref()),
            null_tests,
            input: rows.input.clone(),
        })
    }

    /// The Hopkins statistic of a [sample](SAMPLE_ROWS) of the rows, which needs no partition.
    pub fn hopkins(&self, data: &Data<'_>) -> Result<Option<f64>> {
        let rows =
            EncodedRows::encode(data, data.weights.clone(), self.plan(), &[], &self.monitor)?;
        let sample = draw_sample(&rows.points, SAMPLE_ROWS, self.seed)?;
        Ok(icc::hopkins(sample.block(), self.seed, &self.monitor)?)
    }

    fn plan(&self) -> Plan {
        Plan::Fit(self.scaling.unwrap_or(Scaling::Standard))
    }

    fn wanted(&self, data: &Data<'_>) -> Result<Vec<Index>> {
        let applies = |index: &Index| index.kind() != Kind::External || data.truth.is_some();
        if let Some(&index) = self.indices.iter().find(|index| !applies(index)) {
            return Err(ClusterError::NeedsTruth(index));
        }
        let indices: Vec<Index> = match self.indices.is_empty() {
            true => Index::ALL.into_iter().filter(applies).collect(),
            false => self.indices.clone(),
        };
        if self.null_sets > 0 && indices.iter().all(|index| index.kind() != Kind::External) {
            return Err(ClusterError::NullTest(
                "of a given partition needs known classes and an external index",
            ));
        }
        Ok(indices)
    }
}

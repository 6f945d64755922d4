//! The figures of a clustering.

use icc::{NullTest, Scores};
use icc_encoding::Cell;
use serde::Serialize;

use crate::{Agreement, Certainty, Criterion, Finding, InputSummary, Profile};

/// The figures of a clustering. Indices and objectives are those of the scaled columns, or in the
/// user's units without scaling.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The method's name.
    pub method: String,
    /// What was clustered.
    #[serde(flatten)]
    pub input: InputSummary,
    /// The chosen count.
    pub clusters: usize,
    /// The best other count of a sweep, by the index that the criterion reads.
    pub runner_up: Option<usize>,
    /// What chose.
    pub index: Criterion,
    /// How sure the count is.
    pub certainty: Certainty,
    /// Valleys divide the rows into at least this many groups, whatever counts were tried.
    pub separate_groups: usize,
    /// From 0 to 1: the mean of `stabilities`, each weighted by its cluster's size.
    pub stability: Option<f64>,
    /// How well each cluster comes back in fits to resampled rows, as a mean Jaccard overlap.
    pub stabilities: Vec<Option<f64>>,
    /// What each cluster's own rows are like.
    pub profiles: Vec<Profile>,
    /// The size of the sample that the profiles were taken on, if not all rows.
    pub profiled_rows: Option<usize>,
    /// Clusters × features, in the user's units.
    pub centers: Vec<Vec<Cell>>,
    /// The rows in each cluster, or their weight.
    pub sizes: Vec<f64>,
    /// The rows marked as noise, or their weight.
    pub noise: f64,
    /// The fuzzifier; crisp methods have none.
    pub m: Option<f64>,
    /// The iterations of the last stage, on all rows.
    pub iterations: usize,
    /// Whether it met its tolerance.
    pub converged: bool,
    /// Whether all centres coincide. Only a single count can be chosen in this state.
    pub collapsed: bool,
    /// The method's objective.
    pub objective: f64,
    /// JW-FCM's weight for each encoded column.
    pub column_weights: Option<Vec<f32>>,
    /// Every index of the chosen count.
    pub indices: Scores,
    /// The mean silhouette in each cluster.
    pub silhouettes: Vec<Option<f64>>,
    /// About 0.5 for uniform points, and near 1 for others.
    pub hopkins: Option<f64>,
    /// The size of the sample that pairwise indices and Hopkins were taken on, if not all rows.
    pub sampled_rows: Option<usize>,
    /// Every count that was tried, in ascending order.
    pub sweep: Vec<Candidate>,
    /// Known classes against clusters.
    pub truth: Option<Agreement>,
    /// The choosing index against uniform points, if that was asked for.
    pub null_test: Option<NullTest>,
    /// Cautions, the gravest first.
    pub findings: Vec<Finding>,
}

/// One count of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// The count.
    pub clusters: usize,
    /// Every index.
    pub indices: Scores,
    /// The z-score of the faintest valley between neighbouring clusters. From 3 up it is clear.
    pub valley: Option<f64>,
    /// The method's objective.
    pub objective: f64,
    /// The iterations of the last stage.
    pub iterations: usize,
    /// Whether it met its tolerance.
    pub converged: bool,
    /// Whether all centres coincide, in which case it cannot win.
    pub collapsed: bool,
}

impl Summary {
    /// A sentence on how sure the count is, without its capital and full stop.
    pub fn verdict(&self) -> String {
        let (clusters, groups) = (self.clusters, self.separate_groups);
        let mut verdict = match self.certainty {
            Certainty::Clear => {
                format!("{clusters} clusters stand out clearly: the rows thin out between them all")
            }
            Certainty::Likely => format!(
                "{clusters} clusters are likely but not certain: in places, the rows thin out only \
                 a little"
            ),
            Certainty::NoEvidence => {
                "no count stands out, as the rows are like one cloud".to_owned()
            }
            Certainty::Unclear if groups > clusters => format!(
                "{clusters} clusters are likely too few: the rows fall into at least {groups} separate groups"
            ),
            Certainty::Unclear if self.sweep.len() > 1 && self.index == Criterion::Auto => {
                format!("no count stands out, and {clusters} is only one way to divide the rows")
            }
            Certainty::Unclear => format!("the rows do not single out a count of {clusters}"),
        };
        if let Some(stability) = self.stability.filter(|_| clusters > 1) {
            verdict += &format!("; stability under resampling is {stability:.2} out of 1");
        }
        verdict
    }
}

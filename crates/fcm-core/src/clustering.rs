//! A fitted clustering.

use icc_kernels::{Block, Pass, Points, Rule, Sample, squared_distance, winner};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Merge, Method, Result, assigner::Assigner, attributes::Attributes, fit::Fit,
    parts::Parts, problem::Problem,
};

/// Memberships count as all equal below this non-fuzziness index.
const COLLAPSED_NFI: f64 = 0.001;
/// Rows enough to tell whether they are.
const COLLAPSE_ROWS: usize = 256;
/// Centres coincide when their squared distance is below this share of their clusters' scales,
const COINCIDENT_SCALE: f32 = 1e-2;
/// or of σ².
const COINCIDENT_VARIANCE: f64 = 1e-6;
/// Memberships held at once while rows are labelled.
const MEMBERSHIPS_IN_FLIGHT: usize = 1 << 20;

/// Clusters, and the rule that assigns rows to them.
///
/// Clusters are numbered in the lexicographic order of their centres, unless a start was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Clustering(pub(crate) Parts);

impl Clustering {
    pub(crate) fn new(problem: &Problem<'_>, fit: Fit) -> Result<Self> {
        let method = problem.settings.method;
        let mut clustering = Self(Parts {
            method,
            centres: fit.run.centres,
            assigner: fit.assigner,
            attributes: fit.attributes,
            variance: problem.spread.variance(),
            m: method.is_fuzzy().then_some(problem.m),
            iterations: fit.run.iterations,
            converged: fit.run.converged,
            objective: fit.run.objective,
            collapsed: false,
        });
        clustering.validate().map_err(|_| Error::OutOfRange)?;
        if problem.settings.start.is_none() {
            clustering.sort_clusters();
        }
        clustering.0.collapsed = method.is_fuzzy()
            && clustering.clusters() > 1
            && clustering.non_fuzziness(problem.sample()) < COLLAPSED_NFI;
        Ok(clustering)
    }

    /// The method that was fitted.
    pub fn method(&self) -> Method {
        self.0.method
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.0.centres.rows()
    }

    /// One centre per cluster. Density peaks and the hierarchies give their clusters' means.
    pub fn centres(&self) -> &Points {
        &self.0.centres
    }

    /// The fuzzifier, given or chosen. Crisp methods have none.
    pub fn m(&self) -> Option<f64> {
        self.0.m
    }

    /// The iterations of the last stage, on all rows.
    pub fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// Whether the last stage met its tolerance before its iteration limit.
    pub fn converged(&self) -> bool {
        self.0.converged
    }

    /// The method's objective at the final centres: `Σ u^m · d` for FCM, and the sum of squared
    /// errors for crisp methods.
    pub fn objective(&self) -> f64 {
        self.0.objective
    }

    /// Whether every row belongs about equally to every cluster, so that the clusters mean nothing.
    /// The usual cause is too large an m: try [`automatic_m`](crate::automatic_m).
    pub fn collapsed(&self) -> bool {
        self.0.collapsed
    }

    /// Pairs of clusters that have come to be one, as PCM's readily do. Only methods that measure
    /// by Euclidean distance to the centres have any.
    pub fn coincident_centres(&self) -> Vec<(usize, usize)> {
        let Assigner::Euclidean(rule) = &self.0.assigner else {
            return Vec::new();
        };
        let limit = |a: usize, b: usize| match rule {
            Rule::Typical { scales, .. } => COINCIDENT_SCALE * scales[a].min(scales[b]),
            _ => (COINCIDENT_VARIANCE * self.0.variance) as f32,
        };
        let distance = |a, b| squared_distance(self.0.centres.row(a), self.0.centres.row(b));
        let pairs =
            (0..self.clusters()).flat_map(|a| (a + 1..self.clusters()).map(move |b| (a, b)));
        pairs
            .filter(|&(a, b)| distance(a, b) <= limit(a, b))
            .collect()
    }

    /// Each cluster's squared scale: η for PCM, GNC and FGNC, and the one δ² for NC.
    pub fn scales(&self) -> Option<Vec<f32>> {
        match &self.0.assigner {
            Assigner::Euclidean(Rule::Typical { scales, .. }) => Some(scales.clone()),
            Assigner::Euclidean(Rule::Noise { distance, .. }) => {
                Some(vec![*distance; self.clusters()])
            }
            _ => None,
        }
    }

    /// JW-FCM's column weights, which add up to one.
    pub fn column_weights(&self) -> Option<Vec<f32>> {
        let Assigner::Jeffreys { columns, .. } = &self.0.assigner else {
            return None;
        };
        Some(columns.iter().map(|column| column.weight).collect())
    }

    /// Each cluster's columns × columns fuzzy covariance, for GK and GG; the pooled one for M-FCM.
    pub fn covariances(&self) -> Option<&[Vec<f64>]> {
        let Attributes::Covariances(covariances) = &self.0.attributes else {
            return None;
        };
        Some(covariances)
    }

    /// The distance `d_c` over which density peaks measured density.
    pub fn cutoff(&self) -> Option<f64> {
        let Attributes::Cutoff(cutoff) = self.0.attributes else {
            return None;
        };
        Some(cutoff)
    }

    /// The tree of a hierarchical method, lowest merge first. Its leaves are the training rows that
    /// have any weight if it is agglomerative, and the clusters, in any order, if it is divisive.
    pub fn merges(&self) -> Option<&[Merge]> {
        let Attributes::Hierarchy { merges, .. } = &self.0.attributes else {
            return None;
        };
        Some(merges)
    }

    /// The cluster of each leaf under the [`merges`](Self::merges).
    pub fn leaf_clusters(&self) -> Option<&[u32]> {
        let Attributes::Hierarchy { leaf_clusters, .. } = &self.0.attributes else {
            return None;
        };
        Some(leaf_clusters)
    }

    /// The rows × clusters matrix of memberships of finite rows. A row's are the same in any block.
    /// They add up to one, except for PCM and the methods that mark noise.
    ///
    /// # Panics
    /// If the rows are not as long as the centres.
    pub fn memberships(&self, block: Block<'_>) -> Points {
        assert_eq!(block.columns(), self.0.centres.columns());
        self.0.assigner.memberships(&self.0.centres, block)
    }

    /// The cluster of largest membership, the first in a tie; `None` for noise.
    pub fn label(&self, memberships: &[f32]) -> Option<usize> {
        let best = winner(memberships);
        let is_noise = self.0.method.marks_noise()
            && 1.0 - memberships.iter().sum::<f32>() > memberships[best];
        (!is_noise).then_some(best)
    }

    /// The [`label`](Self::label) of each row.
    pub fn labels(&self, block: Block<'_>) -> Vec<Option<usize>> {
        if let Assigner::Euclidean(rule) = &self.0.assigner
            && !self.0.method.marks_noise()
        {
            assert_eq!(block.columns(), self.0.centres.columns());
            let labels = Pass::new(&self.0.centres, rule.clone()).labels(block);
            return labels.into_iter().map(Some).collect();
        }
        let mut labels = Vec::with_capacity(block.rows());
        for rows in block.chunks(MEMBERSHIPS_IN_FLIGHT.div_ceil(self.clusters())) {
            labels.extend(self.memberships(rows).iter().map(|row| self.label(row)));
        }
        labels
    }

    /// Checks a clustering that was read from outside, so that using it cannot panic.
    pub fn validate(&self) -> Result<()> {
        let check = |holds: bool, fault| holds.then_some(()).ok_or(Error::Damaged(fault));
        let finite = self
            .0
            .centres
            .values()
            .iter()
            .all(|value| value.is_finite());
        check(self.clusters() > 0, "it has no clusters")?;
        check(finite, "a centre is not finite")?;
        check(self.0.objective.is_finite(), "its objective is not finite")?;
        check(self.0.m.is_none_or(|m| m > 1.0), "its m is not above 1")?;
        check(
            self.0.attributes.suit(&self.0.centres),
            "its attributes do not suit its centres",
        )?;
        let suits = self.0.assigner.suits(&self.0.centres);
        check(suits, "its membership rule does not suit its centres")
    }

    /// Numbers the clusters in the lexicographic order of their centres, as a seeded fit does.
    pub fn sort_clusters(&mut self) {
        let mut order: Vec<usize> = (0..self.clusters()).collect();
        let centre = |cluster: &usize| self.0.centres.row(*cluster);
        order.sort_by(|a, b| centre(a).partial_cmp(centre(b)).expect("finite centres"));
        self.0.centres = self.0.centres.select(&order);
        self.0.assigner.reorder(&order);
        self.0.attributes.reorder(&order);
    }

    /// `(c·F − 1)/(c − 1)`, F being the mean sum of a row's squared, normalised memberships.
    fn non_fuzziness(&self, sample: Block<'_>) -> f64 {
        let counted = Vec::from_iter((0..sample.rows()).filter(|&row| sample.weight(row) > 0.0));
        let rows =
            Vec::from_iter(Sample::spaced(counted.len(), COLLAPSE_ROWS).map(|at| counted[at]));
        let (mut coefficient, mut weight) = (0.0, 0.0);
        let memberships = self.memberships(sample.select(&rows).block());
        for (row, shares) in rows.into_iter().zip(memberships.iter()) {
            let (total, squares) = shares.iter().fold((0.0, 0.0), |(total, squares), &share| {
                (total + f64::from(share), squares + f64::from(share).powi(2))
            });
            if total > 0.0 {
                let row_weight = f64::from(sample.weight(row));
                coefficient += row_weight * squares / (total * total);
                weight += row_weight;
            }
        }
        let clusters = self.clusters() as f64;
        (clusters * coefficient / weight - 1.0) / (clusters - 1.0)
    }
}

//! Indices that compare clusters with known classes.

use icc_kernels::{add_all, random_stream};
use pathfinding::{kuhn_munkres::kuhn_munkres, matrix::Matrix};
use rand::RngExt;

use crate::{Index, InvalidPartition, Kind, LEFT_OUT, MAX_GROUPS, Scores, own_share, ratio};

/// The weight of the rows of each class in each cluster.
///
/// Rows whose class is [`LEFT_OUT`] are skipped. Those whose cluster is form one more cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Contingency {
    /// Classes × `width`.
    cells: Vec<f64>,
    /// The clusters, and the rows in none.
    width: usize,
    /// The weight of the pairs of a row with itself.
    own_pairs: f64,
}

/// One more than the largest label.
pub(crate) fn count_groups(labels: &[u32]) -> Result<usize, InvalidPartition> {
    let largest = labels.iter().filter(|&&label| label != LEFT_OUT).max();
    match largest.map_or(0, |&label| label as usize + 1) {
        groups if groups > MAX_GROUPS => Err(InvalidPartition::TooManyGroups),
        groups => Ok(groups),
    }
}

impl Contingency {
    /// Counts rows by class and cluster, both numbered from 0.
    pub fn of(
        classes: &[u32],
        clusters: &[u32],
        weights: Option<&[f32]>,
    ) -> Result<Self, InvalidPartition> {
        InvalidPartition::check_length("true classes", classes.len(), clusters.len())?;
        if let Some(weights) = weights {
            InvalidPartition::check_length("weights", weights.len(), clusters.len())?;
            InvalidPartition::check_values("weight", weights, 1)?;
        }
        let mut table = Self::empty(count_groups(classes)?, count_groups(clusters)?);
        for (row, (&class, &cluster)) in classes.iter().zip(clusters).enumerate() {
            table.add(class, cluster, weights.map_or(1.0, |weights| weights[row]));
        }
        Ok(table)
    }

    pub(crate) fn empty(classes: usize, clusters: usize) -> Self {
        Self {
            cells: vec![0.0; classes * (clusters + 1)],
            width: clusters + 1,
            own_pairs: 0.0,
        }
    }

    pub(crate) fn add(&mut self, class: u32, cluster: u32, weight: f32) {
        if class != LEFT_OUT {
            let (column, weight) = ((cluster as usize).min(self.width - 1), f64::from(weight));
            self.cells[class as usize * self.width + column] += weight;
            self.own_pairs += weight * own_share(weight);
        }
    }

    /// For each class, its weight in each cluster and then in none.
    pub fn classes(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.width)
    }

    /// The value of an external index; `None` for any other, or if there are no rows.
    pub fn score(&self, index: Index) -> Option<f64> {
        let classes: Vec<f64> = self.classes().map(|class| class.iter().sum()).collect();
        let mut clusters = vec![0.0; self.width];
        self.classes()
            .for_each(|class| add_all(&mut clusters, class));
        let total = Some(classes.iter().sum::<f64>()).filter(|&total| total > 0.0)?;
        let occupied = |sizes: &[f64]| sizes.iter().filter(|&&size| size > 0.0).count();
        let entropy = |sizes: &[f64]| -> f64 {
            let shares = sizes
                .iter()
                .filter(|&&size| size > 0.0)
                .map(|size| size / total);
            if occupied(sizes) > 1 {
                shares.map(|share| -share * share.ln()).sum()
            } else {
                0.0
            }
        };
        let pairs =
            |sizes: &[f64]| sizes.iter().map(|size| size * size).sum::<f64>() - self.own_pairs;
        Some(match index {
            Index::Nmi => {
                let both = entropy(&classes) + entropy(&clusters);
                ratio(2.0 * (both - entropy(&self.cells)), both)
                    .map_or(1.0, |nmi| nmi.clamp(0.0, 1.0))
            }
            Index::Entropy => {
                let within = entropy(&self.cells) - entropy(&clusters);
                ratio(within, (occupied(&classes) as f64).ln())
                    .map_or(0.0, |share| share.clamp(0.0, 1.0))
            }
            Index::Ari | Index::Jaccard => {
                let both = pairs(&self.cells);
                let (same_class, same_cluster) = (pairs(&classes), pairs(&clusters));
                let all = pairs(&[total]);
                let value = if index == Index::Jaccard {
                    ratio(both, same_class + same_cluster - both)
                } else {
                    let worst =
                        same_class * (all - same_cluster) + same_cluster * (all - same_class);
                    ratio(2.0 * (both * all - same_class * same_cluster), worst)
                };
                value.map_or(1.0, |value| value.clamp(-1.0, 1.0))
            }
            Index::Accuracy => (self.best_matching(total) / total).min(1.0),
            _ => return None,
        })
    }

    /// The values of all external indices.
    pub fn scores(&self) -> Scores {
        Scores::from_iter(Kind::External.indices().map(|it| (it, self.score(it))))
    }

    /// The most weight that a one-to-one matching of classes and clusters covers.
    fn best_matching(&self, total: f64) -> f64 {
        let classes = self.classes().len();
        // The solver wants whole numbers, and no more rows than columns.
        let cell = |(row, column): (usize, usize)| {
            let (class, cluster) = if classes <= self.width {
                (row, column)
            } else {
                (column, row)
            };
            self.cells[class * self.width + cluster]
        };
        // Ties make the solver take cubic time. Breaking them moves the result by under 1e-10.
        let mut random = random_stream(0, 0);
        let whole = |place| {
            (cell(place) / total * (1_u64 << 58) as f64) as i64 + random.random_range(0..1 << 12)
        };
        let matrix = Matrix::from_fn(classes.min(self.width), classes.max(self.width), whole);
        kuhn_munkres(&matrix)
            .1
            .into_iter()
            .enumerate()
            .map(cell)
            .sum()
    }
}

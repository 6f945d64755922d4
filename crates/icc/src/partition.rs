//! Points with their clusters: the way in to every index.

use icc_kernels::{
    Block, Interrupted, Monitor, Pass, Points, Rule, Sample, Source, Weighting, random_stream,
};

use crate::{
    Contingency, Index, InvalidPartition, Kind, Scores, Silhouette,
    assignment::{Assigned, Assignment, Reads},
    external::count_groups,
    linear::linear_scores,
    pairwise::Pairwise,
    row_distances::KeptDistances,
    scatter::Scatter,
};

/// The label of a row that is in no cluster, such as noise, or whose true class is unknown.
pub const LEFT_OUT: u32 = u32::MAX;

/// Points and their clusters, ready to be scored.
///
/// Each row's memberships are scaled to sum to one, and a row with none is left out. Crisp indices
/// give a row to its largest membership. Internal indices need two clusters or more.
pub struct Partition<'a> {
    rows: Assigned<'a>,
    fuzzifier: f64,
    truth: Option<(&'a [u32], usize)>,
    sample: Option<&'a Sample>,
    kept: Option<&'a KeptDistances>,
    monitor: Monitor,
}

impl<'a> Partition<'a> {
    /// One label per row, counted from 0, or [`LEFT_OUT`].
    pub fn crisp(points: &'a dyn Source, labels: &'a [u32]) -> Result<Self, InvalidPartition> {
        InvalidPartition::check_length("labels", labels.len(), points.rows())?;
        Ok(Self::new(
            points,
            count_groups(labels)?,
            Assignment::Labels(labels),
        ))
    }

    /// A rows × clusters matrix of memberships.
    pub fn fuzzy(
        points: &'a dyn Source,
        memberships: &'a Points,
    ) -> Result<Self, InvalidPartition> {
        InvalidPartition::check_length("rows of memberships", memberships.rows(), points.rows())?;
        InvalidPartition::check_values("membership", memberships.values(), memberships.columns())?;
        Ok(Self::new(
            points,
            memberships.columns(),
            Assignment::Stored(memberships),
        ))
    }

    /// Memberships worked out for a few thousand rows at a time, so that neither they nor the
    /// points need fit in memory. `memberships` returns a rows × `clusters` matrix.
    pub fn computed(
        points: &'a dyn Source,
        clusters: usize,
        memberships: &'a (dyn Fn(Block<'_>) -> Points + Sync),
    ) -> Self {
        Self::new(points, clusters, Assignment::Computed(memberships))
    }

    /// The fuzzy c-means memberships around `centres`. ICC alone then takes one fused pass.
    pub fn around(points: &'a dyn Source, centres: &'a Points, m: f64) -> Self {
        let pass = Pass::new(centres, Rule::Fuzzy { m });
        Self::new(points, centres.rows(), Assignment::Centres(pass)).fuzzifier(m)
    }

    fn new(points: &'a dyn Source, clusters: usize, assignment: Assignment<'a>) -> Self {
        Self {
            rows: Assigned {
                points,
                clusters,
                assignment,
            },
            fuzzifier: 2.0,
            truth: None,
            sample: None,
            kept: None,
            monitor: Monitor::default(),
        }
    }

    icc_kernels::setters! {
        /// The exponent m of the Xie-Beni index. Default: 2.
        pub fn fuzzifier(fuzzifier: f64);

        /// Computes pairwise indices on this sample of the points. Default: on all of them.
        pub fn pairs_within(sample: &'a Sample);

        /// Shares the distances of the pairs with other partitions of the same points and sample.
        pub fn sharing(kept: &'a KeptDistances);
    }

    /// Each row's true class or [`LEFT_OUT`]. Without it, external indices are undefined.
    pub fn truth(self, classes: &'a [u32]) -> Result<Self, InvalidPartition> {
        InvalidPartition::check_length("true classes", classes.len(), self.rows.points.rows())?;
        Ok(Self {
            truth: Some((classes, count_groups(classes)?)),
            ..self
        })
    }

    /// Reports the progress of pairwise indices, and lets the work be cancelled.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self {
            monitor: monitor.clone(),
            ..self
        }
    }

    /// The value of one index.
    pub fn score(&self, index: Index) -> Result<Option<f64>, Interrupted> {
        Ok(self.scores(&[index])?.get(index))
    }

    /// The values of several indices, which share their passes over the rows.
    pub fn scores(&self, indices: &[Index]) -> Result<Scores, Interrupted> {
        self.monitor.check()?;
        let of_kind = |kind: Kind| Vec::from_iter(kind.indices().filter(|it| indices.contains(it)));
        let (linear, pairwise) = (of_kind(Kind::Linear), of_kind(Kind::Pairwise));
        let external = of_kind(Kind::External);
        let mut scores: Scores = indices.iter().map(|&index| (index, None)).collect();
        if self.rows.clusters >= 2 {
            match (&self.rows.assignment, linear.as_slice()) {
                (_, []) => {}
                (Assignment::Centres(pass), [Index::Icc]) => {
                    let sums = pass.run(self.rows.points, Weighting::Plain)?;
                    scores.extend([(Index::Icc, Scatter::of(&sums).contrast())]);
                }
                _ => scores.extend(linear_scores(&self.rows, self.fuzzifier, &linear)?.iter()),
            }
            if !pairwise.is_empty() {
                let pairs = self.pairwise()?;
                scores.extend(pairwise.iter().map(|&index| (index, pairs.score(index))));
            }
        }
        if !external.is_empty()
            && let Some(table) = self.contingency()?
        {
            scores.extend(external.iter().map(|&index| (index, table.score(index))));
        }
        Ok(scores)
    }

    /// The silhouette of each row and cluster, with all pairwise indices, which cost no more.
    pub fn silhouette(&self) -> Result<(Option<Silhouette>, Scores), Interrupted> {
        let pairs = self.pairwise()?;
        let indices = Kind::Pairwise.indices();
        let scores = indices.map(|index| (index, pairs.score(index))).collect();
        Ok((pairs.silhouette(), scores))
    }

    /// True classes against clusters, if there is a [`truth`](Self::truth). Rows in no cluster
    /// count as one more cluster, the last.
    pub fn contingency(&self) -> Result<Option<Contingency>, Interrupted> {
        let Some((truth, classes)) = self.truth else {
            return Ok(None);
        };
        let mut table = Contingency::empty(classes, self.rows.clusters);
        let mut truth = truth.iter();
        self.rows.fold(
            Reads::Memberships,
            Vec::new,
            |cells, rows, shares| {
                cells.extend((0..rows.rows()).map(|row| (shares.labels[row], rows.weight(row))));
            },
            |cells| {
                for ((cluster, weight), &class) in cells.into_iter().zip(&mut truth) {
                    table.add(class, cluster, weight);
                }
            },
        )?;
        Ok(Some(table))
    }

    fn pairwise(&self) -> Result<Pairwise, Interrupted> {
        let everything;
        let sample = match self.sample {
            Some(sample) => sample,
            None => {
                everything = Sample::draw(self.rows.points, usize::MAX, &mut random_stream(0, 0))?;
                &everything
            }
        };
        let (labels, memberships);
        let assignment = match &self.rows.assignment {
            Assignment::Labels(all) => {
                labels = Vec::from_iter(sample.rows.iter().map(|&row| all[row]));
                Assignment::Labels(&labels)
            }
            Assignment::Stored(all) if sample.rows.len() < all.rows() => {
                memberships = all.select(&sample.rows);
                Assignment::Stored(&memberships)
            }
            other => other.clone(),
        };
        let sampled = Assigned {
            points: &sample.block(),
            clusters: self.rows.clusters,
            assignment,
        };
        Pairwise::measure(sample, &sampled, self.kept, &self.monitor)
    }
}

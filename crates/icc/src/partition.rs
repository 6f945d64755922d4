//! Points with their clusters: the way in to every index.

use icc_kernels::{
    Block, Interrupted, Monitor, Pass, Points, Rule, Sample, Source, TILE_ROWS, Weighting,
    map_in_order, random_stream,
};

use crate::{
    Contingency, Index, InvalidPartition, Kind, Scores, Silhouette, external::count_groups,
    inter_class_contrast, linear::linear_scores, pairwise::Pairwise, shares::Shares,
};

/// The label of a row that is in no cluster, such as noise, or whose true class is unknown.
pub const LEFT_OUT: u32 = u32::MAX;

const PIECE_ROWS: usize = 4096;

enum Assignment<'a> {
    Labels(&'a [u32]),
    Stored(&'a Points),
    Computed(&'a (dyn Fn(Block<'_>) -> Points + Sync)),
    Centres(Pass<'a>),
}

/// Points and their clusters, ready to be scored.
///
/// Each row's memberships are scaled to sum to one, and a row with none is left out. Crisp indices
/// give a row to its largest membership. Internal indices need two clusters or more.
pub struct Partition<'a> {
    pub(crate) points: &'a dyn Source,
    pub(crate) clusters: usize,
    pub(crate) fuzzifier: f64,
    assignment: Assignment<'a>,
    truth: Option<(&'a [u32], usize)>,
    sample: Option<&'a Sample>,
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
        let monitor = Monitor::default();
        Self {
            points,
            clusters,
            fuzzifier: 2.0,
            assignment,
            truth: None,
            sample: None,
            monitor,
        }
    }

    /// The exponent m of the Xie-Beni index. Default: 2.
    pub fn fuzzifier(self, m: f64) -> Self {
        Self {
            fuzzifier: m,
            ..self
        }
    }

    /// Each row's true class or [`LEFT_OUT`]. Without it, external indices are undefined.
    pub fn truth(self, classes: &'a [u32]) -> Result<Self, InvalidPartition> {
        InvalidPartition::check_length("true classes", classes.len(), self.points.rows())?;
        Ok(Self {
            truth: Some((classes, count_groups(classes)?)),
            ..self
        })
    }

    /// Computes pairwise indices on this sample of the points. Default: on all of them.
    pub fn pairs_within(self, sample: &'a Sample) -> Self {
        Self {
            sample: Some(sample),
            ..self
        }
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
        let of_kind = |kind| -> Vec<Index> {
            indices
                .iter()
                .copied()
                .filter(|index| index.kind() == kind)
                .collect()
        };
        let (linear, pairwise) = (of_kind(Kind::Linear), of_kind(Kind::Pairwise));
        let external = of_kind(Kind::External);
        let mut scores: Scores = indices.iter().map(|&index| (index, None)).collect();
        if self.clusters >= 2 {
            match (&self.assignment, linear.as_slice()) {
                (_, []) => {}
                (Assignment::Centres(pass), [Index::Icc]) => {
                    let sums = pass.run(self.points, Weighting::Plain)?;
                    scores.extend([(Index::Icc, inter_class_contrast(&sums))]);
                }
                _ => scores.extend(linear_scores(self, &linear)?.iter()),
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
        let indices = Index::ALL
            .into_iter()
            .filter(|index| index.kind() == Kind::Pairwise);
        let scores = indices.map(|index| (index, pairs.score(index))).collect();
        Ok((pairs.silhouette(), scores))
    }

    /// True classes against clusters, if there is a [`truth`](Self::truth). Rows in no cluster
    /// count as one more cluster, the last.
    pub fn contingency(&self) -> Result<Option<Contingency>, Interrupted> {
        let Some((truth, classes)) = self.truth else {
            return Ok(None);
        };
        let mut table = Contingency::empty(classes, self.clusters);
        let mut truth = truth.iter();
        self.fold(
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
                everything = Sample::draw(self.points, usize::MAX, &mut random_stream(0, 0))?;
                &everything
            }
        };
        let (mut labels, mut margins) = (Vec::new(), Vec::new());
        for (piece, numbers) in sample
            .block()
            .chunks(PIECE_ROWS)
            .zip(sample.rows.chunks(PIECE_ROWS))
        {
            self.visit(
                piece,
                |row| numbers[row],
                |rows, shares| {
                    labels.extend(&shares.labels[..rows.rows()]);
                    margins
                        .extend((0..rows.rows()).map(|row| shares.first[row] - shares.second[row]));
                },
            );
        }
        Pairwise::measure(sample, &labels, &margins, self.clusters, &self.monitor)
    }

    pub(crate) fn is_crisp(&self) -> bool {
        matches!(self.assignment, Assignment::Labels(_))
    }

    /// Folds pieces of the rows in parallel, a tile at a time, and merges them in row order.
    pub(crate) fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Block<'_>, &Shares) + Sync,
        merge: impl FnMut(T),
    ) -> Result<(), Interrupted> {
        self.monitor.check()?;
        let fold_piece = |first_row: usize, piece: Block<'_>| {
            let mut sums = start();
            self.visit(
                piece,
                |row| first_row + row,
                |rows, shares| add(&mut sums, rows, shares),
            );
            sums
        };
        map_in_order(self.points, PIECE_ROWS, fold_piece, merge)
    }

    /// Shows each tile of `piece` with its shares. `number` gives a row's place in the source.
    fn visit(
        &self,
        piece: Block<'_>,
        number: impl Fn(usize) -> usize,
        mut visit: impl FnMut(Block<'_>, &Shares),
    ) {
        let computed = match &self.assignment {
            Assignment::Computed(memberships) => memberships(piece),
            _ => Points::zeros(0, 1),
        };
        let mut shares = Shares::new(
            piece.columns(),
            if self.is_crisp() { 0 } else { self.clusters },
        );
        for (first, rows) in (0..).step_by(TILE_ROWS).zip(piece.chunks(TILE_ROWS)) {
            let range = first..first + rows.rows();
            let numbers = range.clone().map(&number);
            match &self.assignment {
                Assignment::Labels(labels) => {
                    shares.load_labels(rows, numbers.map(|row| labels[row]))
                }
                Assignment::Stored(stored) => {
                    let stored = stored.select(&numbers.collect::<Vec<_>>());
                    shares.load(rows, |_, out| out.load(stored.block()));
                }
                Assignment::Computed(_) => {
                    shares.load(rows, |_, out| out.load(computed.block().slice(range)))
                }
                Assignment::Centres(pass) => {
                    shares.load(rows, |tile, out| pass.tile_memberships(tile, out))
                }
            }
            visit(rows, &shares);
        }
    }
}

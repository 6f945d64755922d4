//! Which neighbouring clusters of a fit have a valley between them.

use fcm_core::Clustering;
use icc_encoding::Code;
use icc_kernels::{Block, Interpolation, Points, partial_squared_distance, quantiles, winner};
use nalgebra::DVector;

use super::valley::{Member, Pair};

/// The z-score from which a valley is faintly seen,
pub(super) const FAINT: f64 = 1.5;
/// from which it is clear, if all of a fit's valleys reach it,
pub(super) const CLEAR: f64 = 3.0;
/// and from which it is certain even as the best of many.
const CERTAIN: f64 = 3.5;

/// Values on a grid are smoothed by this share of its step, so that the step is no valley.
const BLUR: f64 = 0.4;
/// Each cluster is tested against this many of its nearest, and those that connect all.
const NEIGHBOURS: usize = 3;
/// Two clusters barely touch if less than this share of either's rows faces their border. It is
/// then too narrow to show a valley, as between opposite corners of a square.
const LEAST_FACING: f64 = 0.5;
/// Smaller clusters cannot show a valley.
const LEAST_MEAN_ROWS: usize = 3;

/// How well the clusters of one fit are separated.
#[derive(Clone, Debug)]
pub(crate) struct Separation {
    pub clusters: usize,
    /// The z-score of the faintest valley between neighbours.
    pub weakest: f64,
    /// The groups that remain once neighbours without a certain valley are joined. If all valleys
    /// are clear, none are.
    pub groups: usize,
    pub group_of_row: Vec<usize>,
}

/// Rows on which any fit's valleys can be tested.
pub(super) struct ValleyTest<'a> {
    pub rows: Block<'a>,
    /// The same with NaN for the cells that were filled, if any were.
    observed: Option<Block<'a>>,
    /// Turns weights into an effective number of rows (Kish), so that their unit plays no part.
    per_weight: f64,
    blur: DVector<f64>,
}

impl<'a> ValleyTest<'a> {
    /// `codes` has that of each coordinate's column.
    pub fn new(rows: Block<'a>, observed: Option<Block<'a>>, codes: &[&Code]) -> Self {
        let weights = || (0..rows.rows()).map(|row| f64::from(rows.weight(row)));
        let cells = |at: usize| observed.unwrap_or(rows).iter().map(move |row| row[at]);
        let blur = |at: usize, _| BLUR * grid_step(cells(at), codes[at]);
        Self {
            rows,
            observed,
            per_weight: weights().sum::<f64>() / weights().map(|it| it * it).sum::<f64>(),
            blur: DVector::from_fn(rows.columns(), blur),
        }
    }

    /// The same test as one of so many, of which some pass by chance. Squared scores grow with the
    /// rows, so counting each row for less raises every bar as Bonferroni's bound does.
    pub fn one_of(mut self, tests: usize) -> Self {
        self.per_weight /= 1.0 + 2.0 * (tests as f64).ln() / (CLEAR * CLEAR);
        self
    }

    /// `None` for a fit with one cluster, or too many for the rows.
    pub fn separation(&self, fit: &Clustering) -> Option<Separation> {
        let (centres, clusters) = (fit.centres(), fit.clusters());
        if clusters < 2 || fit.collapsed() || self.rows.rows() < LEAST_MEAN_ROWS * clusters {
            return None;
        }
        // Noise rows count too, as leaving them out would dig a valley.
        let (mut members, memberships) = (vec![Vec::new(); clusters], fit.memberships(self.rows));
        for (row, memberships) in memberships.iter().enumerate() {
            members[winner(memberships)].push(row);
        }
        let to_centres = squared_distances(self.rows, centres);
        let between = squared_distances(centres.block(), centres);
        // Each cluster's group, where no valley at all and where no certain one divides them.
        let mut merged = Vec::from_iter(0..clusters);
        let (mut groups, mut weakest) = (merged.clone(), f64::INFINITY);
        let mut pairs = neighbours(&between);
        if fit.covariances().is_some() {
            // The two halves of a long cluster may have another cluster's centre between theirs.
            let rival =
                |(own, rows): (usize, &Vec<usize>)| ([own, rival(&memberships, rows, own)], true);
            pairs.extend(members.iter().enumerate().map(rival));
        }
        for ([a, b], is_needed) in pairs {
            if merged[a] == merged[b] {
                continue;
            }
            let member = |&row: &usize| Member {
                row,
                weight: self.per_weight * f64::from(self.rows.weight(row)),
                faces_border: faces_border(to_centres.row(row), &between, [a, b]),
            };
            let pair = Pair {
                points: self.rows,
                observed: self.observed,
                blur: &self.blur,
                sides: [a, b].map(|side| members[side].iter().map(member).collect()),
            };
            if !is_needed && pair.facing_share() < LEAST_FACING {
                continue;
            }
            let score = pair.score(CERTAIN);
            weakest = weakest.min(score);
            for (groups, bar) in [(&mut merged, FAINT), (&mut groups, CERTAIN)] {
                if score < bar {
                    join(groups, a, b);
                }
            }
        }
        if weakest >= CLEAR {
            groups = Vec::from_iter(0..clusters);
        }
        let leaders = Vec::from_iter((0..clusters).filter(|&at| groups[at] == at));
        let mut group_of_row = vec![0; self.rows.rows()];
        for (rows, leader) in members.iter().zip(groups) {
            let group = leaders.partition_point(|&other| other < leader);
            rows.iter().for_each(|&row| group_of_row[row] = group);
        }
        Some(Separation {
            clusters,
            weakest,
            groups: leaders.len(),
            group_of_row,
        })
    }
}

/// The usual distance between neighbouring values, or 0 if most values occur once.
fn grid_step(values: impl Iterator<Item = f32>, code: &Code) -> f64 {
    let mut values: Vec<f64> = values.filter(|it| !it.is_nan()).map(f64::from).collect();
    let count = values.len();
    values.sort_unstable_by(f64::total_cmp);
    if matches!(code, Code::Category(_)) && count > 0 {
        // From one category to another, one indicator rises and another falls.
        return 2.0 * (values[count - 1] - values[0]);
    }
    // Logarithms spread the lowest of rounded values furthest, however few they are.
    let after_repeat = |it: &[f64]| (it[0] == it[1] && it[1] < it[2]).then(|| it[2] - it[1]);
    let lowest = match code {
        Code::Number(code) if code.logarithmic => {
            values.windows(3).find_map(after_repeat).unwrap_or(0.0)
        }
        _ => 0.0,
    };
    values.dedup();
    let mut steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if steps.is_empty() || 2 * values.len() > count {
        return lowest;
    }
    lowest.max(quantiles(&mut steps, None, [0.5], Interpolation::Lower)[0])
}

pub(crate) fn squared_distances(rows: Block<'_>, centres: &Points) -> Points {
    let of_row = |row| {
        centres
            .iter()
            .map(move |it| partial_squared_distance(row, it))
    };
    Points::new(rows.iter().flat_map(of_row).collect(), centres.rows())
}

/// The pairs to test, nearest first, each with whether it is needed to connect all clusters. None
/// has a third centre between its two (Gabriel's rule).
fn neighbours(between: &Points) -> Vec<([usize; 2], bool)> {
    let clusters = between.rows();
    let distance = |[a, b]: [usize; 2]| between.row(a)[b];
    let pairs = (0..clusters).flat_map(|a| (0..a).map(move |b| [a, b]));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by(|&first, &second| distance(first).total_cmp(&distance(second)));
    let (mut groups, mut seen) = (Vec::from_iter(0..clusters), vec![0; clusters]);
    let select = |[a, b]: [usize; 2]| {
        let is_near = seen[a].min(seen[b]) < NEIGHBOURS;
        (seen[a], seen[b]) = (seen[a] + 1, seen[b] + 1);
        if groups[a] != groups[b] {
            join(&mut groups, a, b);
            return Some(([a, b], true));
        }
        let is_outside = |other| distance([a, other]) + distance([b, other]) >= distance([a, b]);
        (is_near && (0..clusters).all(is_outside)).then_some(([a, b], false))
    };
    pairs.into_iter().filter_map(select).collect()
}

/// The other cluster in which the `rows` of cluster `own` have most membership.
fn rival(memberships: &Points, rows: &[usize], own: usize) -> usize {
    let total = |cluster: usize| rows.iter().map(|&row| memberships.row(row)[cluster]).sum();
    let mut totals: Vec<f32> = (0..memberships.columns()).map(total).collect();
    totals[own] = -1.0;
    winner(&totals)
}

fn join(groups: &mut [usize], a: usize, b: usize) {
    let (kept, dropped) = (groups[a], groups[b]);
    for group in groups.iter_mut().filter(|group| **group == dropped) {
        *group = kept;
    }
}

/// Whether a row, moved along the line of two centres until it is equally far from both, has no
/// nearer centre. All distances are squared.
fn faces_border(to_centres: &[f32], between: &Points, [a, b]: [usize; 2]) -> bool {
    let (from_a, from_b, length) = (between.row(a), between.row(b), between.row(a)[b]);
    let shift = (to_centres[a] - to_centres[b]) / (2.0 * length);
    (0..to_centres.len()).all(|other| {
        let along = from_a[other] + length - from_b[other];
        other == a || other == b || to_centres[other] + shift * along >= to_centres[a]
    })
}

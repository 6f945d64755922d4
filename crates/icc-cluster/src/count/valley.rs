//! Whether the rows thin out between two clusters.
//!
//! Any cut through one cloud gives two clusters, but leaves no fewer rows at the border than at
//! the centres. So the two clusters' rows are projected on a line, and counted in both places.

use icc_kernels::Block;
use nalgebra::{DMatrix, DVector};

/// Each row is projected on a line that the other folds drew, as its own pull would open a gap.
const FOLDS: usize = 5;
/// A cluster needs one row in this many, within these bounds. Fewer rows are outliers.
const LEAST_ONE_IN: usize = 100;
const LEAST_ROWS: (usize, usize) = (3, 10);
/// A valley is less dense than this share of both peaks. Among many rows, any ripple is significant.
const DEPTH: f64 = 0.85;
/// The line between the peaks is cut into this many steps, of which a valley spans two or more.
const STEPS: usize = 16;
/// The half widths that are tried for a peak, in standard deviations of its cluster.
const PEAK_WIDTHS: [f64; 3] = [0.5, 1.0, 1.5];
/// Fisher's direction takes time quadratic in the columns, and many rows for each.
const MOST_FISHER_COLUMNS: usize = 64;
/// Its covariance is widened by this share of the mean variance, and more where rows are few.
const RIDGE: f64 = 0.2;

/// The rows of two clusters.
pub(super) struct Pair<'a> {
    pub points: Block<'a>,
    /// The same with NaN for the cells that were filled, if any were. Those are no evidence.
    pub observed: Option<Block<'a>>,
    /// The standard deviation by which each coordinate is smoothed.
    pub blur: &'a DVector<f64>,
    pub sides: [Vec<Member>; 2],
}

pub(super) struct Member {
    pub row: usize,
    /// Its part of the effective number of rows.
    pub weight: f64,
    /// Whether it lies behind the border that the two share. Others are not counted, or clusters
    /// that touch only at a corner would seem apart.
    pub faces_border: bool,
}

/// Where each side's rows fall on a line that has the means at about 0 and 1.
struct Projection {
    places: [Vec<Place>; 2],
    blur: f64,
}

#[derive(Clone, Copy, Default)]
struct Place {
    along: f64,
    /// The part of the gap between the means that lies in the cells that the row has.
    share: f64,
}

impl Pair<'_> {
    /// The evidence of a valley, as a z-score. The search ends once it has found `enough`.
    pub fn score(&self, enough: f64) -> f64 {
        let least = (self.points.rows() / LEAST_ONE_IN).clamp(LEAST_ROWS.0, LEAST_ROWS.1);
        if self.sides.iter().any(|side| side.len() < least) {
            return 0.0;
        }
        let is_wide = self.points.columns() > MOST_FISHER_COLUMNS;
        if is_wide && !self.exceeds_noise() {
            return 0.0;
        }
        let score = |fisher| self.project(fisher).map_or(0.0, |line| self.deepest(&line));
        let direct = score(false);
        if direct < enough && !is_wide && self.points.columns() > 1 {
            direct.max(score(true))
        } else {
            direct
        }
    }

    /// The share of the rows that face the border, in the cluster where it is least.
    pub fn facing_share(&self) -> f64 {
        let share = |side: &Vec<Member>| {
            let facing = side.iter().filter(|member| member.faces_border);
            facing.count() as f64 / side.len() as f64
        };
        self.sides.iter().map(share).fold(1.0, f64::min)
    }

    /// Each side's rows, as the columns of a matrix.
    fn cells(&self) -> [DMatrix<f64>; 2] {
        self.sides.each_ref().map(|side| {
            let rows = side.iter().flat_map(|member| self.points.row(member.row));
            let values = rows.map(|&value| f64::from(value));
            DMatrix::from_iterator(self.points.columns(), side.len(), values)
        })
    }

    /// Whether the means are further apart than a split of round noise could put them, by the
    /// largest singular value of a random matrix. With many columns, a fit finds a split of noise
    /// so well suited to each row that even the other folds' line shows a valley.
    fn exceeds_noise(&self) -> bool {
        let cells = self.cells();
        let [first, second] = cells.each_ref().map(|cells| cells.ncols() as f64);
        let (rows, columns) = (first + second, self.points.columns() as f64);
        let gap = cells[1].column_mean() - cells[0].column_mean();
        let scatter = |cells: &DMatrix<f64>| cells.column_variance().sum() * cells.ncols() as f64;
        let variance = cells.iter().map(scatter).sum::<f64>() / (rows - 2.0) / columns;
        // There are only so many ways to choose the rows of a small cluster.
        let small = first.min(second);
        let freedom = rows.min(2.0 * small * (1.0 + (rows / small).ln()));
        gap.norm_squared() * first * second / rows
            > variance * (columns.sqrt() + freedom.sqrt()).powi(2)
    }

    /// Projects on the line through the means or, for stretched clusters, on Fisher's direction.
    fn project(&self, fisher: bool) -> Option<Projection> {
        let cells = self.cells();
        let mut line = Projection {
            places: self
                .sides
                .each_ref()
                .map(|side| vec![Place::default(); side.len()]),
            blur: 0.0,
        };
        for fold in 0..FOLDS {
            let weights = self.sides.each_ref().map(|side| {
                let weight = |at: usize, _| f64::from(at % FOLDS != fold) * side[at].weight;
                DVector::from_fn(side.len(), weight)
            });
            let means = [0, 1].map(|side| &cells[side] * &weights[side] / weights[side].sum());
            let gap = &means[1] - &means[0];
            let mut direction = gap.clone();
            if fisher {
                let covariance = self.pooled_covariance(&cells, &weights, &means);
                direction = covariance.cholesky()?.solve(&gap);
            }
            direction /= Some(direction.dot(&gap)).filter(|length| length.is_normal())?;
            let origin = direction.dot(&means[0]);
            for (side, places) in line.places.iter_mut().enumerate() {
                for at in (fold..places.len()).step_by(FOLDS) {
                    let observed = self.observed.map(|all| all.row(self.sides[side][at].row));
                    places[at] = match observed {
                        Some(row) => partial_place(row, &direction, &means),
                        None => Place {
                            along: direction.dot(&cells[side].column(at)) - origin,
                            share: 1.0,
                        },
                    };
                }
            }
            // Smoothing the widest step along the line smooths all the lesser ones.
            line.blur += direction.component_mul(self.blur).amax() / FOLDS as f64;
        }
        Some(line)
    }

    fn pooled_covariance(
        &self,
        cells: &[DMatrix<f64>; 2],
        weights: &[DVector<f64>; 2],
        means: &[DVector<f64>; 2],
    ) -> DMatrix<f64> {
        let rows = weights[0].sum() + weights[1].sum();
        let mut covariance = DMatrix::from_diagonal(&self.blur.component_mul(self.blur));
        for side in 0..2 {
            let mut offsets = cells[side].clone();
            for (mut offset, weight) in offsets.column_iter_mut().zip(&weights[side]) {
                offset -= &means[side];
                offset *= weight.sqrt();
            }
            covariance.gemm(1.0 / rows, &offsets, &offsets.transpose(), 1.0);
        }
        let columns = covariance.nrows() as f64;
        let ridge = (RIDGE + columns / rows) * covariance.trace() / columns;
        covariance.set_diagonal(&covariance.diagonal().add_scalar(ridge));
        covariance
    }

    /// The best score of any interval between the peaks, against the lower of the two.
    fn deepest(&self, line: &Projection) -> f64 {
        let [(from, from_spread), (to, to_spread)] =
            line.places.each_ref().map(|own| median_and_deviation(own));
        if to <= from {
            return 0.0;
        }
        let members = self.sides.iter().flatten();
        let counted: Vec<(Place, f64)> = (members.zip(line.places.iter().flatten()))
            .filter(|(member, place)| member.faces_border && place.share > 0.0)
            .map(|(member, &place)| (place, member.weight * place.share))
            .collect();
        let below = |edge: f64| -> f64 {
            // The fewer cells a place rests on, the wider their steps lie along the line.
            let share = |&(place, weight): &(Place, f64)| {
                weight * step((edge - place.along) * place.share, line.blur)
            };
            counted.iter().map(share).sum()
        };
        let stride = (to - from) / STEPS as f64;
        let peaks = [(from, from_spread), (to, to_spread)].map(|(middle, spread)| {
            PEAK_WIDTHS.map(|width| {
                let half = (width * spread.hypot(line.blur)).max(stride / 2.0);
                Bin {
                    rows: below(middle + half) - below(middle - half),
                    width: 2.0 * half,
                }
            })
        });
        let edges = Vec::from_iter((0..=STEPS).map(|at| below(from + at as f64 * stride)));
        let score = |(start, end): (usize, usize)| {
            let rows = (edges[end] - edges[start]).max(0.0);
            let width = (end - start) as f64 * stride;
            let against = |side: usize, room: usize| {
                let fits = |peak: &&Bin| peak.width <= 2.0 * room as f64 * stride;
                let scores = peaks[side].iter().filter(fits);
                (scores.map(|peak| excess(peak, &Bin { rows, width }))).fold(0.0, f64::max)
            };
            against(0, start).min(against(1, STEPS - end))
        };
        let intervals =
            (1..STEPS).flat_map(|start| (start + 2..STEPS).map(move |end| (start, end)));
        intervals.map(score).fold(0.0, f64::max)
    }
}

/// Projects a row by the cells that it has, on a line that has the `means` at 0 and 1 in those cells.
fn partial_place(row: &[f32], direction: &DVector<f64>, means: &[DVector<f64>; 2]) -> Place {
    let (mut offset, mut gap) = (0.0, 0.0);
    for (at, &value) in row.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
        offset += direction[at] * (f64::from(value) - means[0][at]);
        gap += direction[at] * (means[1][at] - means[0][at]);
    }
    Place {
        along: if gap > 0.0 { offset / gap } else { 0.0 },
        share: gap.clamp(0.0, 1.0),
    }
}

/// Rows that lack much of the gap are placed too roughly to count here.
fn median_and_deviation(places: &[Place]) -> (f64, f64) {
    let best = places.iter().map(|it| it.share).fold(0.0, f64::max);
    let sure = places.iter().filter(|it| it.share >= best / 2.0);
    let mut places = Vec::from_iter(sure.map(|it| it.along));
    let (middle, count) = (places.len() / 2, places.len() as f64);
    let median = *places.select_nth_unstable_by(middle, f64::total_cmp).1;
    let squares: f64 = places.iter().map(|place| (place - median).powi(2)).sum();
    (median, (squares / count).sqrt())
}

/// The normal distribution function at `offset / blur`, to 2e-4 (Page 1977).
fn step(offset: f64, blur: f64) -> f64 {
    if offset.abs() >= 4.0 * blur {
        return f64::from(offset > 0.0);
    }
    let z = offset / blur;
    1.0 / (1.0 + (-z * (1.5976 + 0.070_566 * z * z)).exp())
}

/// The rows within some width of the line.
struct Bin {
    rows: f64,
    width: f64,
}

/// The root of the likelihood ratio statistic that a valley is deeper than [`DEPTH`], or 0.
fn excess(peak: &Bin, valley: &Bin) -> f64 {
    let rows = peak.rows + valley.rows;
    let expected = rows * peak.width / (peak.width + DEPTH * valley.width);
    if peak.rows <= expected {
        return 0.0;
    }
    let statistic = deviance(peak.rows, expected) + deviance(valley.rows, rows - expected);
    statistic.max(0.0).sqrt()
}

/// One cell's part of the likelihood ratio statistic G.
pub(super) fn deviance(observed: f64, expected: f64) -> f64 {
    if observed > 0.0 {
        2.0 * observed * (observed / expected).ln()
    } else {
        0.0
    }
}

//! Terms that share one penalty: a column's categories, its knots, its blank or its words.
//!
//! With the loss's curvature taken as diagonal, a group's Hessian is tridiagonal. Its marginal
//! likelihood and Newton's step then each cost one sweep over its terms.

use std::{f32::consts::PI, ops::Range};

use icc_kernels::{Points, simd::ln_all};
use rayon::prelude::*;

use super::pass::Derivatives;

/// So many penalties are tried.
const STEPS: usize = 14;
/// A group is dropped if its points would be shrunk to less than this share,
const LEAST_SHARE: f32 = 0.05;
/// unless some penalty raises the logarithm of the marginal likelihood by this much.
const LEAST_EVIDENCE: f32 = 1.0;
/// The prior on penalties is fitted by so many steps of expectation-maximisation.
const POOLING_STEPS: usize = 8;

/// One number for each penalty, and a last one for dropping the group.
type ByPenalty = [f32; STEPS + 1];

/// The penalties that are tried.
#[derive(Clone, Copy)]
pub(super) struct Penalties {
    least: f32,
    ratio: f32,
}

impl Penalties {
    pub const OF_CLASSES: Self = Self {
        least: 1.0 / 32.0,
        ratio: 2.5,
    };

    /// An amount's points can be far larger than its errors, as those of a class cannot.
    pub fn of_amounts(dispersion: f32) -> Self {
        let (least, most) = (0.25_f32.min(0.01 / dispersion), 2e4 / dispersion);
        Self {
            least,
            ratio: (most / least).powf(1.0 / (STEPS - 1) as f32),
        }
    }

    fn at(self, step: usize) -> f32 {
        self.least * self.ratio.powi(step as i32)
    }
}

/// Gives each of some like groups a penalty, given the points of all others. The groups share a prior
/// on their penalties, so that many weak columns keep each other, and few strong ones do not keep the
/// rest. Returns whether any points were dropped.
pub(super) fn choose_penalties<'a>(
    groups: impl Iterator<Item = &'a mut Group>,
    penalties: Penalties,
    points: &mut Points,
    at: &Derivatives,
) -> bool {
    let mut groups =
        Vec::from_iter(groups.filter(|it| it.of(&at.curvature).iter().any(|&it| it > 0.0)));
    let evidence = Vec::from_par_iter(
        groups
            .par_iter()
            .with_min_len(32)
            .map(|it| it.evidence(penalties, points, at)),
    );
    let best = |own: &ByPenalty| own.iter().copied().fold(0.0, f32::max);
    let likelihoods = Vec::from_iter(
        evidence
            .iter()
            .map(|own| own.map(|it| (it - best(own)).exp())),
    );
    let posterior = |likelihood: &ByPenalty, prior: &ByPenalty| {
        let products: ByPenalty = std::array::from_fn(|step| likelihood[step] * prior[step]);
        let total: f32 = products.iter().sum();
        products.map(|it| it / total)
    };
    // As if two more groups had been seen: one dropped, and one with any penalty.
    let start: ByPenalty = std::array::from_fn(|step| {
        if step < STEPS {
            1.0 / STEPS as f32
        } else {
            1.0
        }
    });
    let mut prior = start;
    for _ in 0..POOLING_STEPS {
        let chances = likelihoods.iter().map(|own| posterior(own, &prior));
        prior = chances.fold(start, |all, own| {
            std::array::from_fn(|step| all[step] + own[step])
        });
    }
    let mut has_dropped = false;
    for ((group, likelihood), evidence) in groups.iter_mut().zip(&likelihoods).zip(&evidence) {
        // The one penalty that shrinks the points as much as all do on average.
        let (typical, chances) = (group.typical_curvature(at), posterior(likelihood, &prior));
        let mean = |part: &dyn Fn(f32) -> f32| -> f32 {
            (0..STEPS)
                .map(|step| {
                    chances[step] * part(penalties.at(step)) / (typical + penalties.at(step))
                })
                .sum()
        };
        let (kept, lost) = (
            mean(&|_| typical),
            chances[STEPS] + mean(&|penalty| penalty),
        );
        let is_kept = kept > LEAST_SHARE || best(evidence) > LEAST_EVIDENCE;
        if group.is_kept() && !is_kept {
            group.of_mut(points).fill(0.0);
            has_dropped = true;
        }
        group.penalty = is_kept.then(|| typical * lost / kept);
    }
    has_dropped
}

#[derive(Clone)]
pub(super) struct Group {
    rows: Range<usize>,
    /// Whether the penalty is on the differences of neighbours, as for knots.
    pub is_smooth: bool,
    /// Whether the caller sets the penalty, in place of the marginal likelihood.
    pub is_given: bool,
    /// `None` if the group is dropped, and its points are zero.
    penalty: Option<f32>,
}

impl Group {
    pub fn ridge(rows: Range<usize>) -> Self {
        Self {
            rows,
            is_smooth: false,
            is_given: false,
            penalty: None,
        }
    }

    pub fn smooth(rows: Range<usize>) -> Self {
        Self {
            is_smooth: true,
            ..Self::ridge(rows)
        }
    }

    pub fn is_kept(&self) -> bool {
        self.penalty.is_some()
    }

    /// Fixes the prior `variance` of its `points`. Zero drops them.
    pub fn give(&mut self, variance: f32, points: &mut Points) {
        (self.is_given, self.penalty) = (true, (variance > 0.0).then(|| variance.recip()));
        if !self.is_kept() {
            self.of_mut(points).fill(0.0);
        }
    }

    /// Sets its own among the prior variances of `all` terms.
    pub fn put_variances(&self, all: &mut [f32]) {
        all[self.rows.clone()].fill(self.penalty.map_or(0.0, f32::recip));
    }

    fn of<'a>(&self, all: &'a Points) -> &'a [f32] {
        all.block().slice(self.rows.clone()).values()
    }

    fn of_mut<'a>(&self, all: &'a mut Points) -> &'a mut [f32] {
        let outputs = all.columns();
        &mut all.values_mut()[self.rows.start * outputs..self.rows.end * outputs]
    }

    /// An entry of the diagonal of the matrix of a unit penalty. A smooth group's has −1 on either
    /// side, and a little more than makes up for those, which keeps the curve's level near zero.
    fn diagonal(&self, row: usize) -> f32 {
        let count = self.rows.len();
        match self.is_smooth {
            true => f32::from(row > 0) + f32::from(row + 1 < count) + (count as f32).powi(-2),
            false => 1.0,
        }
    }

    /// Gaussian elimination on the curvature plus the penalty's matrix, and on the `right` side.
    /// Returns the pivots.
    fn eliminate(&self, penalty: f32, curvature: &[f32], right: &mut [f32]) -> Vec<f32> {
        let mut pivots = curvature.to_vec();
        let outputs = pivots.len() / self.rows.len();
        for row in 0..self.rows.len() {
            let diagonal = penalty * self.diagonal(row);
            for at in row * outputs..(row + 1) * outputs {
                pivots[at] += diagonal;
                if self.is_smooth && row > 0 {
                    let ratio = penalty / pivots[at - outputs];
                    pivots[at] -= penalty * ratio;
                    right[at] += ratio * right[at - outputs];
                }
            }
        }
        pivots
    }

    /// The loss's curvature in the group's freest direction, over that of a unit penalty.
    fn typical_curvature(&self, at: &Derivatives) -> f32 {
        let (all, count) = (self.of(&at.curvature), self.rows.len() as f32);
        // A term counts by its rows, so that rare ones do not hide the common.
        let mean = all.iter().map(|it| it * it).sum::<f32>() / all.iter().sum::<f32>();
        mean.max(1e-6)
            * if self.is_smooth {
                (count / PI).powi(2)
            } else {
                1.0
            }
    }

    /// The logarithm of the marginal likelihood under each penalty, over that without the group.
    fn evidence(&self, penalties: Penalties, points: &Points, at: &Derivatives) -> ByPenalty {
        let (curvature, gradient) = (self.of(&at.curvature), self.of(&at.gradient));
        // How the loss would fall with each term's points, if the group had none.
        let pulls = curvature.iter().zip(self.of(points)).zip(gradient);
        let pulls = Vec::from_iter(pulls.map(|((h, points), gradient)| h * points - gradient));
        let unit = self.eliminate(1.0, &vec![0.0; pulls.len()], &mut pulls.clone());
        let evidence = |penalty: f32| {
            let mut pulls = pulls.clone();
            let mut pivots = self.eliminate(penalty, curvature, &mut pulls);
            for ((pull, pivot), unit) in pulls.iter_mut().zip(&mut pivots).zip(&unit) {
                *pull *= *pull / *pivot;
                *pivot /= penalty * unit;
            }
            ln_all(&mut pivots);
            0.5 * pulls
                .iter()
                .zip(pivots)
                .map(|(fit, cost)| fit - cost)
                .sum::<f32>()
        };
        std::array::from_fn(|step| {
            if step < STEPS {
                evidence(penalties.at(step))
            } else {
                0.0
            }
        })
    }

    /// Adds the penalty's gradient, and returns the penalty.
    pub fn penalise(&self, points: &Points, gradient: &mut Points) -> f64 {
        let Some(penalty) = self.penalty else {
            return 0.0;
        };
        let (outputs, points, mut total) = (points.columns(), self.of(points), 0.0);
        for (row, gradient) in self.of_mut(gradient).chunks_exact_mut(outputs).enumerate() {
            let diagonal = self.diagonal(row);
            for (at, gradient) in (row * outputs..).zip(gradient) {
                let mut slope = diagonal * points[at];
                if self.is_smooth {
                    let beside = [at.wrapping_sub(outputs), at + outputs];
                    slope -= beside.iter().filter_map(|&at| points.get(at)).sum::<f32>();
                }
                *gradient += penalty * slope;
                total += f64::from(penalty * slope * points[at]);
            }
        }
        0.5 * total
    }

    /// Sets its part of Newton's `step` for a `gradient`.
    pub fn solve(&self, gradient: &Points, at: &Derivatives, step: &mut Points) {
        let Some(penalty) = self.penalty else { return };
        let (outputs, step) = (gradient.columns(), self.of_mut(step));
        step.copy_from_slice(self.of(gradient));
        let pivots = self.eliminate(penalty, self.of(&at.curvature), step);
        for at in (0..step.len()).rev() {
            let next = step.get(at + outputs).filter(|_| self.is_smooth);
            step[at] = (step[at] + next.map_or(0.0, |next| penalty * next)) / pivots[at];
        }
    }
}

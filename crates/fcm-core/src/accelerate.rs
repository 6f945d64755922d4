//! Longer steps for the alternating loop, by damped L-BFGS (Nocedal and Wright 2006).
//!
//! With memberships at their optimum, the objective is a function of the centres alone. Half its
//! gradient is `mass · centre − moments`, so the plain update is a gradient step scaled by
//! `1/mass`. That crawls along flat valleys, as when a round cluster is split in two. L-BFGS learns
//! their curvature from the same sums, and a leap that raises the objective is taken back.

use std::collections::VecDeque;

use icc_kernels::{Points, Sums};
use nalgebra::DVector;

/// Plain steps before the first leap. They are fast while the centres are far from settled.
const WARM_UP: usize = 3;
const MEMORY: usize = 8;
/// Powell's damping: curvature is never taken to fall below this share of its last estimate.
const DAMPING: f64 = 0.3;
/// Objectives summed from `f32` terms differ by this share through rounding alone.
const NOISE: f64 = 1e-7;

/// The steps over which the gain is measured, to tell whether the objective has stalled.
const STALL_STEPS: usize = 8;

#[derive(Default)]
pub(crate) struct Accelerator {
    /// At all accepted centres, in order.
    objectives: Vec<f64>,
    last: Option<Accepted>,
    history: VecDeque<Curvature>,
}

/// The last centres that lowered the objective.
struct Accepted {
    position: DVector<f64>,
    gradient: DVector<f64>,
    objective: f64,
    /// The plain step from here, while a leap in its place awaits its check.
    plain: Option<Points>,
}

/// A move, and the change of gradient along it.
struct Curvature {
    travel: DVector<f64>,
    change: DVector<f64>,
    product: f64,
}

impl Accelerator {
    /// Whether the last few steps have lowered the objective by less than this share.
    pub(crate) fn has_stalled(&self, least_gain: f64) -> bool {
        let recent = self.objectives.last_chunk::<{ STALL_STEPS + 1 }>();
        recent.is_some_and(|[first, .., last]| first - last < least_gain * last)
    }

    /// The centres to go back to, if the leap to `centres` raised the objective.
    pub(crate) fn backtrack(&mut self, centres: &Points, sums: &Sums) -> Option<Points> {
        let last = self.last.as_mut()?;
        let plain = last.plain.take()?;
        if sums.objective <= last.objective * (1.0 + NOISE) {
            return None;
        }
        self.history.clear();
        if sums.objective.is_finite() {
            let (position, gradient) = position_and_gradient(centres, sums);
            self.learn(&position, &gradient);
        }
        Some(plain)
    }

    /// The centres to try next, in place of the `plain` step from `centres`.
    pub(crate) fn extrapolate(&mut self, centres: &Points, sums: &Sums, plain: Points) -> Points {
        self.objectives.push(sums.objective);
        if self.objectives.len() < WARM_UP {
            return plain;
        }
        let (position, gradient) = position_and_gradient(centres, sums);
        self.learn(&position, &gradient);
        let target = &position - self.descent(&gradient, &sums.mass);
        let leap = Points::new(target.cast().data.into(), centres.columns());
        let leaps = !self.history.is_empty();
        self.last = Some(Accepted {
            position,
            gradient,
            objective: sums.objective,
            plain: leaps.then(|| plain.clone()),
        });
        if leaps { leap } else { plain }
    }

    fn learn(&mut self, position: &DVector<f64>, gradient: &DVector<f64>) {
        let Some(last) = &self.last else { return };
        let (travel, mut change) = (position - &last.position, gradient - &last.gradient);
        // The move was expected to bring the gradient to zero.
        let (expected, found) = (-travel.dot(&last.gradient), travel.dot(&change));
        if expected <= 0.0 {
            return;
        }
        if found < DAMPING * expected {
            let kept = (1.0 - DAMPING) * expected / (expected - found);
            change.axpy(kept - 1.0, &last.gradient, kept);
        }
        if self.history.len() == MEMORY {
            self.history.pop_front();
        }
        self.history.push_back(Curvature {
            product: travel.dot(&change),
            travel,
            change,
        });
    }

    /// The two-loop recursion, around the plain step's scaling.
    fn descent(&self, gradient: &DVector<f64>, mass: &[f64]) -> DVector<f64> {
        let mut descent = gradient.clone();
        let mut factors = [0.0; MEMORY];
        for (pair, factor) in self.history.iter().zip(&mut factors).rev() {
            *factor = pair.travel.dot(&descent) / pair.product;
            descent.axpy(-*factor, &pair.change, 1.0);
        }
        let columns = gradient.len() / mass.len();
        for (centre, &mass) in descent.as_mut_slice().chunks_mut(columns).zip(mass) {
            let scale = if mass > 0.0 { 1.0 / mass } else { 0.0 };
            centre.iter_mut().for_each(|value| *value *= scale);
        }
        for (pair, factor) in self.history.iter().zip(factors) {
            let correction = factor - pair.change.dot(&descent) / pair.product;
            descent.axpy(correction, &pair.travel, 1.0);
        }
        descent
    }
}

fn position_and_gradient(centres: &Points, sums: &Sums) -> (DVector<f64>, DVector<f64>) {
    let position = DVector::from_column_slice(centres.values()).cast::<f64>();
    let mut gradient = position.clone();
    for (centre, &mass) in (gradient.as_mut_slice().chunks_mut(centres.columns())).zip(&sums.mass) {
        centre.iter_mut().for_each(|value| *value *= mass);
    }
    (
        position,
        gradient - DVector::from_column_slice(&sums.moments),
    )
}

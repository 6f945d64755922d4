//! The one loop that alternates memberships and centres.

use icc_kernels::{Monitor, Points, Sums};

use crate::{Result, accelerate::Accelerator};

/// A coordinate that changes by less than this share of itself has only been rounded.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// When the loop stops, and how it gets there.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub(crate) max_iterations: usize,
    /// The centres have converged once they move less than this. Zero is never reached.
    pub(crate) least_shift: f64,
    /// Only for sums whose objective each plain step lowers.
    pub(crate) accelerated: bool,
    /// An accelerated run has also converged once a few steps gain less than this share.
    pub(crate) least_gain: Option<f64>,
    pub(crate) monitor: &'a Monitor,
}

/// Where an iteration ended.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) centres: Points,
    pub(crate) iterations: usize,
    pub(crate) converged: bool,
    /// At the final centres.
    pub(crate) objective: f64,
}

/// The outcome of one [`step`].
#[derive(Clone, Debug)]
pub struct Step {
    /// The new centres.
    pub centres: Points,
    /// The Frobenius norm of their change, rounding aside. A fit has converged once this is below
    /// its tolerance times σ.
    pub shift: f64,
}

/// Moves each centre to the mean of its rows; one without weight stays.
///
/// For callers that run the passes themselves, as on rows spread over several machines: `sums` are
/// the merged results of [`icc_kernels::Pass::sums`] at `centres`, with powered weights.
pub fn step(centres: &Points, sums: &Sums) -> Step {
    let columns = centres.columns();
    let (mut next, mut squared_shift) = (centres.clone(), 0.0);
    let clusters = sums.moments.chunks_exact(columns).zip(&sums.mass);
    for (centre, (moments, &mass)) in next.values_mut().chunks_exact_mut(columns).zip(clusters) {
        if mass > 0.0 {
            for (value, moment) in centre.iter_mut().zip(moments) {
                let mean = moment / mass;
                let change = (mean - f64::from(*value)).abs() - ROUNDING * mean.abs();
                squared_shift += change.max(0.0).powi(2);
                *value = mean as f32;
            }
        }
    }
    Step {
        centres: next,
        shift: squared_shift.sqrt(),
    }
}

/// Iterates from `start`. `pass` gives the sums at some centres in a numbered iteration, and is all
/// that tells one method from another.
pub(crate) fn alternate(
    start: Points,
    limits: Limits<'_>,
    mut pass: impl FnMut(&Points, usize) -> Result<Sums>,
) -> Result<Run> {
    let mut accelerator =
        (limits.accelerated && limits.least_shift > 0.0).then(Accelerator::default);
    let (mut centres, mut iterations, mut converged) = (start, 0, false);
    let mut objective = None;
    while iterations < limits.max_iterations && !converged {
        limits.monitor.check()?;
        let sums = pass(&centres, iterations)?;
        iterations += 1;
        if let Some(backtrack) = accelerator
            .as_mut()
            .and_then(|it| it.backtrack(&centres, &sums))
        {
            centres = backtrack;
            continue;
        }
        let next = step(&centres, &sums);
        let stalled = (accelerator.as_ref().zip(limits.least_gain))
            .is_some_and(|(accelerator, least)| accelerator.has_stalled(least));
        converged = next.shift < limits.least_shift || stalled;
        objective = (converged && next.centres == centres).then_some(sums.objective);
        centres = match &mut accelerator {
            // No leap is made that could not be checked.
            Some(accelerator) if !converged && iterations < limits.max_iterations => {
                accelerator.extrapolate(&centres, &sums, next.centres)
            }
            _ => next.centres,
        };
    }
    let objective = match objective {
        Some(objective) => objective,
        None => pass(&centres, iterations - 1)?.objective,
    };
    Ok(Run {
        centres,
        iterations,
        converged,
        objective,
    })
}

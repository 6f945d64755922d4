//! The Adam update (Kingma and Ba 2015), with decay apart from the gradient.

use std::ops::Range;

use icc_kernels::Points;

use crate::LANES;

const BETA_1: f32 = 0.8;
pub(super) const BETA_2: f32 = 0.99;

/// What all updates of one step share.
pub(super) struct Step {
    /// The number of steps before this one in the run.
    pub taken: usize,
    /// The learning-rate schedule: a factor on every rate.
    pub schedule: f32,
    /// This step's part of a decay.
    decay: f32,
    /// Corrections for moments that start at zero.
    unbias_mean: f32,
    unbias_square: f32,
}

impl Step {
    pub fn new(taken: usize, schedule: f32, all_steps: usize) -> Self {
        let filled = |memory: f32| 1.0 - memory.powi(taken as i32 + 1);
        Self {
            taken,
            schedule,
            decay: schedule / all_steps as f32,
            unbias_mean: filled(BETA_1).recip(),
            unbias_square: filled(BETA_2).sqrt(),
        }
    }

    /// What this step leaves of a vector with the given decay.
    pub fn kept(&self, decay: f32) -> f32 {
        (1.0 - self.decay * decay).max(0.0)
    }

    /// An update at this rate, which first multiplies the values by `kept`.
    pub fn update(&self, rate: f32, kept: f32) -> Update {
        Update {
            rate: rate * self.schedule * self.unbias_mean * self.unbias_square,
            kept,
            beta_1: BETA_1,
            beta_2: BETA_2,
        }
    }

    /// The update of values whose gradient was zero in the `idle` steps before. It takes at once the
    /// distance that momentum would spread over the steps to come.
    pub fn update_after(&self, idle: usize, rate: f32) -> Update {
        Update {
            rate: rate * self.schedule * self.unbias_square,
            kept: 1.0,
            beta_1: 0.0,
            beta_2: BETA_2.powi(idle.min(1000) as i32 + 1),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Update {
    rate: f32,
    kept: f32,
    beta_1: f32,
    beta_2: f32,
}

/// Running moments of the gradient of some parameters.
pub(super) struct Adam {
    means: Points,
    squares: Points,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        let aligned = || Points::zeros(parameters.div_ceil(LANES), LANES);
        Self {
            means: aligned(),
            squares: aligned(),
        }
    }

    /// Moves a `range` of the `values` against their `gradient`.
    #[inline(always)]
    pub fn step(&mut self, range: Range<usize>, values: &mut [f32], gradient: &[f32], by: Update) {
        let pairs = values[range.clone()]
            .iter_mut()
            .zip(&gradient[range.clone()]);
        let moments = (self.means.values_mut()[range.clone()].iter_mut())
            .zip(&mut self.squares.values_mut()[range]);
        for ((value, derivative), (mean, square)) in pairs.zip(moments) {
            // The offset keeps the moments of idle parameters out of the slow subnormal range.
            let derivative = derivative + 1e-15;
            *mean = by.beta_1 * *mean + (1.0 - by.beta_1) * derivative;
            *square = by.beta_2 * *square + (1.0 - BETA_2) * derivative * derivative;
            *value = by.kept * *value - by.rate * *mean / (square.sqrt() + 1e-7);
        }
    }

    /// How far a lone parameter with this derivative moves.
    #[inline]
    pub fn change(&mut self, derivative: f32, by: Update) -> f32 {
        let mut change = [0.0];
        self.step(0..1, &mut change, &[derivative], by);
        change[0]
    }
}

//! The Adam update (Kingma and Ba 2015), with decay apart from the gradient.

use std::ops::Range;

const MEAN_MEMORY: f32 = 0.8;
pub(super) const SQUARE_MEMORY: f32 = 0.99;

/// What all updates of one step share.
pub(super) struct Step {
    /// The number of steps before this one in the run.
    pub taken: usize,
    /// A factor on every rate.
    pub pace: f32,
    /// This step's part of a decay.
    decay: f32,
    /// Corrections for moments that start at zero.
    unbias_mean: f32,
    unbias_square: f32,
}

impl Step {
    pub fn new(taken: usize, pace: f32, all_steps: usize) -> Self {
        let filled = |memory: f32| 1.0 - memory.powi(taken as i32 + 1);
        Self {
            taken,
            pace,
            decay: pace / all_steps as f32,
            unbias_mean: filled(MEAN_MEMORY).recip(),
            unbias_square: filled(SQUARE_MEMORY).sqrt(),
        }
    }

    /// What this step leaves of a vector with the given decay.
    pub fn kept(&self, decay: f32) -> f32 {
        (1.0 - self.decay * decay).max(0.0)
    }

    /// An update at this rate, which first multiplies the values by `kept`.
    pub fn update(&self, rate: f32, kept: f32) -> Update {
        Update {
            rate: rate * self.pace * self.unbias_mean * self.unbias_square,
            kept,
            mean_memory: MEAN_MEMORY,
            square_memory: SQUARE_MEMORY,
        }
    }

    /// The update of values whose slopes were zero in the `idle` steps before. It takes at once the
    /// distance that momentum would spread over the steps to come.
    pub fn update_after(&self, idle: usize, rate: f32) -> Update {
        Update {
            rate: rate * self.pace * self.unbias_square,
            kept: 1.0,
            mean_memory: 0.0,
            square_memory: SQUARE_MEMORY.powi(idle.min(1000) as i32 + 1),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Update {
    rate: f32,
    kept: f32,
    mean_memory: f32,
    square_memory: f32,
}

/// Running moments of the slopes of some parameters.
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self {
            means: vec![0.0; parameters],
            squares: vec![0.0; parameters],
        }
    }

    /// Moves a `range` of the `values` against their `slopes`.
    #[inline(always)]
    pub fn step(&mut self, range: Range<usize>, values: &mut [f32], slopes: &[f32], by: Update) {
        let pairs = values[range.clone()].iter_mut().zip(&slopes[range.clone()]);
        let moments = (self.means[range.clone()].iter_mut()).zip(&mut self.squares[range]);
        for ((value, slope), (mean, square)) in pairs.zip(moments) {
            // The offset keeps the moments of idle parameters out of the slow subnormal range.
            let slope = slope + 1e-15;
            *mean = by.mean_memory * *mean + (1.0 - by.mean_memory) * slope;
            *square = by.square_memory * *square + (1.0 - SQUARE_MEMORY) * slope * slope;
            *value = by.kept * *value - by.rate * *mean / (square.sqrt() + 1e-7);
        }
    }

    /// How far a lone parameter with this slope moves.
    pub fn change(&mut self, slope: f32, by: Update) -> f32 {
        let mut change = [0.0];
        self.step(0..1, &mut change, &[slope], by);
        change[0]
    }
}

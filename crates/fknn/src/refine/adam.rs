//! The Adam update (Kingma and Ba 2015).

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::with_simd;

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;

/// Running moments of the gradient of one group of parameters.
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self {
            means: vec![0.0; parameters],
            squares: vec![0.0; parameters],
            steps: 0,
        }
    }

    pub fn step(&mut self, values: &mut [f32], slopes: &[f32], rate: f32) {
        self.steps += 1;
        let unbiased =
            (1.0 - SQUARE_MEMORY.powi(self.steps)).sqrt() / (1.0 - MEAN_MEMORY.powi(self.steps));
        with_simd!(simd => update(simd, values, slopes, &mut self.means, &mut self.squares, rate * unbiased));
    }
}

#[simd]
fn update<S: Simd>(
    _: S,
    values: &mut [f32],
    slopes: &[f32],
    means: &mut [f32],
    squares: &mut [f32],
    rate: f32,
) {
    for ((value, slope), (mean, square)) in values
        .iter_mut()
        .zip(slopes)
        .zip(means.iter_mut().zip(squares))
    {
        // The offset keeps the moments of idle parameters out of the slow subnormal range.
        let slope = slope + 1e-15;
        *mean = MEAN_MEMORY * *mean + (1.0 - MEAN_MEMORY) * slope;
        *square = SQUARE_MEMORY * *square + (1.0 - SQUARE_MEMORY) * slope * slope;
        *value -= rate * *mean / (square.sqrt() + 1e-8);
    }
}

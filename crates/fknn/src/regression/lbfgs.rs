//! Preconditioned L-BFGS (Nocedal 1980), with a backtracking line search.

use icc_kernels::Points;

use crate::Error;

/// A step that would save less than this share of the loss is not taken.
const TOLERANCE: f64 = 1e-4;

type LossAndGradient = (f64, Points);

pub(super) struct Search<'a> {
    pub loss: &'a dyn Fn(&Points) -> Result<LossAndGradient, Error>,
    /// Multiplies by a guess at the inverse of the Hessian.
    pub precondition: &'a dyn Fn(&Points) -> Points,
    /// The most calls of `loss`.
    pub passes: usize,
}

/// One step, the change in the gradient over it, and their product.
struct Memory {
    step: Points,
    change: Points,
    product: f64,
}

impl Search<'_> {
    /// Goes down from a point whose loss and gradient are known. `scale` corrects the size of the
    /// preconditioner's steps, and is kept up to date.
    pub fn run(
        &self,
        mut at: Points,
        (mut loss, mut gradient): LossAndGradient,
        scale: &mut f64,
    ) -> Result<Points, Error> {
        let (mut memories, mut length) = (Vec::new(), 1.0);
        let mut direction = self.direction(&gradient, &memories, *scale);
        for _ in 0..self.passes {
            let saving = length * dot(&gradient, &direction);
            if saving < TOLERANCE * loss {
                break;
            }
            let next = moved(at.clone(), -length, &direction);
            let (next_loss, next_gradient) = (self.loss)(&next)?;
            if next_loss >= loss {
                // To the lowest point of the parabola through what is known.
                length *= (0.5 * saving / (next_loss - loss + saving)).max(0.05);
                continue;
            }
            let step = moved(next.clone(), -1.0, &at);
            let change = moved(next_gradient.clone(), -1.0, &gradient);
            let product = dot(&step, &change);
            if product > 0.0 {
                *scale = (product / dot(&change, &(self.precondition)(&change))).min(4.0);
                memories.push(Memory {
                    step,
                    change,
                    product,
                });
            }
            (at, loss, gradient, length) = (next, next_loss, next_gradient, 1.0);
            direction = self.direction(&gradient, &memories, *scale);
        }
        Ok(at)
    }

    /// The gradient times the estimated inverse of the Hessian.
    fn direction(&self, gradient: &Points, memories: &[Memory], scale: f64) -> Points {
        let (mut direction, mut parts) = (gradient.clone(), Vec::new());
        for memory in memories.iter().rev() {
            let part = dot(&memory.step, &direction) / memory.product;
            direction = moved(direction, -part, &memory.change);
            parts.push(part);
        }
        direction = (self.precondition)(&direction);
        (direction.values_mut().iter_mut()).for_each(|it| *it *= scale as f32);
        for (memory, part) in memories.iter().zip(parts.into_iter().rev()) {
            let back = dot(&memory.change, &direction) / memory.product;
            direction = moved(direction, part - back, &memory.step);
        }
        direction
    }
}

fn moved(mut start: Points, factor: f64, direction: &Points) -> Points {
    let pairs = start.values_mut().iter_mut().zip(direction.values());
    pairs.for_each(|(value, along)| *value += factor as f32 * along);
    start
}

fn dot(a: &Points, b: &Points) -> f64 {
    // Several sums at once, so that none waits for the one before.
    let mut sums = [0.0; 8];
    for (a, b) in a.values().chunks(8).zip(b.values().chunks(8)) {
        for (sum, (&a, &b)) in sums.iter_mut().zip(a.iter().zip(b)) {
            *sum += f64::from(a) * f64::from(b);
        }
    }
    sums.iter().sum()
}

//! The penalties on the lines of numbers. Lines are solved together, so that the small difference
//! between two like columns can be learnt.

use icc_kernels::Points;
use nalgebra::{DMatrix, DVector};

use super::pass::Derivatives;

/// Lines are solved in blocks of this many, so that the cost grows no faster than their number.
const BLOCK: usize = 64;
/// MacKay's update is repeated this often on one quadratic approximation of the loss.
const UPDATES: usize = 3;
/// A line's penalty leans towards that of all lines, as if it had this many degrees of freedom from it.
const POOLING: f64 = 2.0;
/// That one leans towards this, as if it had one.
const USUAL_PENALTY: f64 = 2.0;
/// The sums of a Gram matrix are known to about this share of their size.
const ROUNDING: f64 = 4e-6;

#[derive(Clone)]
pub(super) struct Lines {
    pub blocks: Vec<LineBlock>,
}

#[derive(Clone)]
pub(super) struct LineBlock {
    /// The columns, and the rows of their points.
    pub columns: Vec<usize>,
    rows: Vec<usize>,
    /// On the points of a column's standard deviation.
    penalties: DVector<f64>,
    variances: DVector<f64>,
    /// Of the mean class's Hessian.
    inverse: DMatrix<f64>,
}

impl Lines {
    /// For some columns, each with the row of its points.
    pub fn new(lines: &[(usize, usize)]) -> Self {
        let block = |lines: &[(usize, usize)]| LineBlock {
            columns: lines.iter().map(|it| it.0).collect(),
            rows: lines.iter().map(|it| it.1).collect(),
            penalties: DVector::repeat(lines.len(), USUAL_PENALTY),
            variances: DVector::zeros(0),
            inverse: DMatrix::zeros(0, 0),
        };
        Self {
            blocks: lines.chunks(BLOCK).map(block).collect(),
        }
    }

    pub fn choose_penalties(&mut self, points: &Points, at: &Derivatives) {
        let (outputs, mut problems) = (points.columns() as f64, Vec::new());
        for (block, gram) in self.blocks.iter_mut().zip(&at.grams) {
            let count = block.rows.len();
            let gram = DMatrix::from_fn(count, count, |i, j| f64::from(gram.row(i)[j]));
            // In the first round all rows count alike.
            if block.variances.is_empty() {
                block.variances = (gram.diagonal() / at.mean_curvature()).add_scalar(1e-12);
            }
            let pulls = &gram * block.of(points) - block.of(&at.gradient);
            block.invert(&gram);
            problems.push((gram, pulls));
        }
        for _ in 0..UPDATES {
            // Per line, its degrees of freedom and the squares of its points.
            let mut sizes = Vec::new();
            for (block, (_, pulls)) in self.blocks.iter().zip(&problems) {
                let points = &block.inverse * pulls;
                sizes.extend((0..block.rows.len()).map(|line| {
                    let freedom = 1.0 - block.penalty(line) * block.inverse[(line, line)];
                    let squares = block.variances[line] * points.row(line).norm_squared();
                    (outputs * freedom.max(0.0), squares)
                }));
            }
            let all =
                (sizes.iter()).fold((1.0, 1.0 / USUAL_PENALTY), |a, b| (a.0 + b.0, a.1 + b.1));
            let own =
                |(freedom, squares)| (freedom + POOLING) / (squares + POOLING * all.1 / all.0);
            let mut penalties = sizes.into_iter().map(own);
            for (block, (gram, _)) in self.blocks.iter_mut().zip(&problems) {
                (block.penalties.iter_mut().zip(&mut penalties)).for_each(|(old, new)| *old = new);
                block.invert(gram);
            }
        }
    }

    /// Adds the penalties' gradient, and returns their sum.
    pub fn penalise(&self, points: &Points, gradient: &mut Points) -> f64 {
        let mut total = 0.0;
        for block in &self.blocks {
            for (line, &row) in block.rows.iter().enumerate() {
                for (gradient, &points) in gradient.row_mut(row).iter_mut().zip(points.row(row)) {
                    let slope = block.penalty(line) * f64::from(points);
                    *gradient += slope as f32;
                    total += 0.5 * slope * f64::from(points);
                }
            }
        }
        total
    }

    /// Sets their part of Newton's `step` for a `gradient`. A class with less curvature than the
    /// mean goes further.
    pub fn solve(&self, gradient: &Points, at: &Derivatives, step: &mut Points) {
        let mean = at.mean_curvature();
        for (block, gram) in self.blocks.iter().zip(&at.grams) {
            let scales = DMatrix::from_fn(block.rows.len(), gradient.columns(), |line, class| {
                let (own, penalty) = (f64::from(gram.row(line)[line]), block.penalty(line));
                let share = f64::from(at.curvature.row(0)[class]) / mean;
                ((own + penalty) / (share * own + penalty)).sqrt()
            });
            let found = &block.inverse * block.of(gradient).component_mul(&scales);
            for (&row, found) in block
                .rows
                .iter()
                .zip(found.component_mul(&scales).row_iter())
            {
                (step.row_mut(row).iter_mut().zip(&found))
                    .for_each(|(step, it)| *step = *it as f32);
            }
        }
    }
}

impl LineBlock {
    fn penalty(&self, line: usize) -> f64 {
        self.penalties[line] * self.variances[line]
    }

    /// Lines × outputs.
    fn of(&self, all: &Points) -> DMatrix<f64> {
        let value = |line: usize, output: usize| f64::from(all.row(self.rows[line])[output]);
        DMatrix::from_fn(self.rows.len(), all.columns(), value)
    }

    fn invert(&mut self, gram: &DMatrix<f64>) {
        let mut hessian = gram.clone();
        for line in 0..self.rows.len() {
            hessian[(line, line)] += self.penalty(line) + ROUNDING * gram[(line, line)];
        }
        let alone = DMatrix::from_diagonal(&hessian.diagonal().map(f64::recip));
        self.inverse = hessian.cholesky().map_or(alone, |it| it.inverse());
    }
}

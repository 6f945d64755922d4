//! What a descent is given.

use icc_kernels::CellBlock;
use serde::{Deserialize, Serialize};

use crate::Truth;

/// The tiles of rows behind each step.
pub(super) const TILES: usize = 2;
/// Normal draws are read from a pool this long, at a random offset for each column of a tile.
pub(super) const NOISE_POOL: usize = 1 << 10;

/// How a descent moves, and what holds it back from memorising its rows.
///
/// Rates are Adam's, at the first step; they fall to zero along a cosine. A decay is the natural
/// logarithm of the factor by which a vector would shrink over all steps at that first rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hyperparameters {
    /// The rate of the lines.
    pub line_rate: f32,
    /// The rate of a number's coarse knots, as a multiple of the lines'.
    pub coarse_rate: f32,
    /// The rate of a number's fine knots, likewise.
    pub fine_rate: f32,
    /// The rate of the vectors of categories, likewise.
    pub category_rate: f32,
    /// The rate of each column's gain, which scales its whole curve.
    pub gain_rate: f32,
    /// The rate of the prototypes.
    pub prototype_rate: f32,
    /// The rate of the logarithms of their weights.
    pub weight_rate: f32,
    /// The rate of their values, if they have any.
    pub value_rate: f32,
    /// The decay of the lines and the vectors of blanks.
    pub line_decay: f32,
    /// The decay of the coarse knots.
    pub coarse_decay: f32,
    /// The decay of what the fine knots add to those.
    pub fine_decay: f32,
    /// The decay of the categories' vectors.
    pub category_decay: f32,
    /// The decay of the prototypes.
    pub prototype_decay: f32,
    /// The rate of the plain gradient descent on the lines of sparse columns.
    pub sparse_rate: f32,
    /// The share of that rate at which they move in the space, if they also have points.
    pub sparse_space_rate: f32,
    /// The share by which those lines shrink in the first step.
    pub sparse_decay: f32,
    /// The points that a class gets for each unit of its coordinate, if the space leaves it one.
    pub points_scale: f32,
    /// The loss that a column must save, for each unit of the logarithm of its gain, to keep it.
    pub gain_penalty: f32,
    /// The share of each class's prototypes that are hidden from a tile of rows.
    pub dropout: f32,
    /// The deviation of the normal noise on the numbers that the lines see.
    pub noise: f32,
    /// The share of cells that are left out, so that the others learn to answer without them.
    pub cell_dropout: f32,
    /// The most that the vote's exponent, `1 / (m − 1)`, may grow to. It is at least 1.
    pub most_exponent: f32,
    /// The share of labels that the loss takes to be drawn at random, so that a hopeless row counts
    /// for little.
    pub label_noise: f32,
    /// Likewise, the most deviations that the error of an amount counts for.
    pub largest_error: f32,
}

/// Rows to learn from.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    /// Weighted rows of cells, as an [`Embedding`](crate::Embedding) takes them.
    pub cells: CellBlock<'a>,
    /// The class or the amount of each.
    pub truth: Truth<'a>,
    /// Those of the rows that may be used. Every class with a prototype has one.
    pub rows: &'a [usize],
}

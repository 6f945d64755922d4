//! The hyperparameters for tables with sparse columns, such as counts of words.

use fknn::Hyperparameters;

use super::RECIPES;
use crate::learn::Settings;

/// The vote's exponent, `1 / (m − 1)`. Near the origin, a class's logit is twice this times the
/// place's coordinate towards its prototype.
const EXPONENT: f32 = 8.0;
/// The decay of the lines over a whole descent, which is enough to balance their growth.
const LINE_DECAY: f32 = 3.0;
const IDF_POWER: f32 = 0.75;
const C_A: f32 = 0.45;
const C_B: f32 = 5.0;
/// A long table takes a step for each so many rows, which makes four passes.
const ROWS_PER_STEP: usize = 32;
/// A class gets fewer prototypes than its recipe says if all together would pass the first number,
/// or if it has fewer rows for each than the second.
const MOST_PROTOTYPES: usize = 512;
const ROWS_PER_PROTOTYPE: usize = 20;

/// What held-out rows choose for sparse rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::learn) struct SparseRecipe {
    /// How freely the lines grow, like the C of logistic regression on rows of length one.
    c: f32,
    /// A column counts by this power of its inverse document frequency.
    pub idf_power: f32,
    /// The prototypes of each class. One makes a linear rule, and several let columns act together.
    prototypes: usize,
}

impl SparseRecipe {
    /// The m that a descent starts from.
    pub const M: f64 = 1.0 + 1.0 / EXPONENT as f64;

    /// The families that are tried, each from smooth to sharp.
    pub fn families() -> [Vec<Self>; 2] {
        let recipe = |prototypes| {
            move |c| Self {
                c,
                idf_power: IDF_POWER,
                prototypes,
            }
        };
        [
            [C_A, 1.5, 5.0, 16.0].map(recipe(1)).to_vec(),
            [C_B].map(recipe(8)).to_vec(),
        ]
    }

    /// The number of prototypes for each class.
    pub fn counts(&self, members: &[Vec<usize>], settings: &Settings) -> Vec<usize> {
        let most = settings.max_prototypes.unwrap_or(usize::MAX) / members.len();
        let count = |own: &Vec<usize>| match &settings.clusters {
            Some(asked) => (self.prototypes.clamp(*asked.start(), *asked.end())).min(own.len()),
            None => (self.prototypes.min(MOST_PROTOTYPES / members.len()))
                .min(own.len() / ROWS_PER_PROTOTYPE),
        };
        Vec::from_iter(members.iter().map(|own| count(own).min(most).max(1)))
    }

    pub fn steps(rows: usize) -> usize {
        RECIPES[4].steps(rows, 1).max(rows / ROWS_PER_STEP)
    }

    /// The curves of any dense columns learn as in the medium recipe.
    pub fn descent(&self, rows: usize) -> Hyperparameters {
        let steps = Self::steps(rows);
        let rows_per_step = rows as f32 / steps as f32;
        Hyperparameters {
            sparse_rate: LINE_DECAY * self.c * rows_per_step / (2.0 * EXPONENT).powi(2),
            sparse_decay: LINE_DECAY,
            prototype_rate: (3.0 / steps as f32).min(0.001),
            prototype_decay: 0.0,
            weight_rate: 0.02,
            dropout: 0.0,
            most_exponent: EXPONENT,
            label_noise: 0.003,
            noise: 0.0,
            ..RECIPES[1].descent
        }
    }
}

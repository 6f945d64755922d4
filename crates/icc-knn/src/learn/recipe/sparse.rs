//! The hyperparameters for tables with sparse columns, such as counts of words.

use fknn::Hyperparameters;

use super::{AMOUNT_RECIPES, RECIPES};
use crate::{
    Result,
    learn::{Settings, scaled::Scaled},
};

/// The vote's exponent, `1 / (m − 1)`. Near the origin, a class's logit is twice this times the
/// place's coordinate towards its prototype.
const EXPONENT: f32 = 8.0;
/// The decay of the lines over a whole descent, which is enough to balance their growth.
const LINE_DECAY: f32 = 3.0;
/// A long table takes a step for each so many rows, which makes four passes.
const ROWS_PER_STEP: usize = 32;
/// The values of [`SparseRecipe::c`] that may be tried.
const CS: [f32; 7] = [0.04, 0.13, 0.45, 1.5, 5.0, 16.0, 50.0];
/// The values of [`SparseRecipe::idf_power`] that are tried after the usual one.
const OTHER_IDF_POWERS: [f32; 2] = [0.0, 1.4];
/// A class gets so many prototypes if it gets several, unless all together would pass the second
/// number or it has fewer rows for each than the third.
const SEVERAL: usize = 8;
const MOST_PROTOTYPES: usize = 512;
const ROWS_PER_PROTOTYPE: usize = 20;
/// Several prototypes would never take different rows with a smaller C than this.
const LEAST_C_TO_PART: f32 = 4.0;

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
    /// The most recipes that a [search](Self::search) tries.
    pub const MOST_TRIED: usize = 9;
    /// The m that a descent starts from.
    pub const M: f64 = 1.0 + 1.0 / EXPONENT as f64;
    pub const USUAL: Self = Self {
        c: CS[3],
        idf_power: 0.75,
        prototypes: 1,
    };

    /// Chooses one setting after another. `try_out` gives the held-out loss of some recipes.
    pub fn search(try_out: &mut dyn FnMut(&[Self]) -> Result<Vec<f64>>) -> Result<()> {
        let mut best = (f64::INFINITY, Self::USUAL);
        let mut best_after = |recipes: &[Self]| -> Result<Self> {
            let losses = try_out(recipes)?;
            for tried in losses.into_iter().zip(recipes.iter().copied()) {
                best = if tried.0 < best.0 { tried } else { best };
            }
            Ok(best.1)
        };
        let with_c = |c: f32| Self { c, ..Self::USUAL };
        let (lower, higher) = CS.split_at(4);
        let mut found = best_after(&[lower[3], higher[0]].map(with_c))?;
        let further = match found.c == higher[0] {
            true => higher.to_vec(),
            false => lower.iter().copied().rev().collect(),
        };
        for pair in further.windows(2) {
            if found.c == pair[0] {
                found = best_after(&[with_c(pair[1])])?;
            }
        }
        found = best_after(&OTHER_IDF_POWERS.map(|idf_power| Self { idf_power, ..found }))?;
        let cs = [found.c / 2.0, found.c.max(LEAST_C_TO_PART)];
        best_after(&cs.map(|c| Self {
            c,
            prototypes: SEVERAL,
            ..found
        }))?;
        Ok(())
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
    pub fn descent(
        &self,
        rows: usize,
        dense_columns: usize,
        amounts: Option<&Scaled>,
    ) -> Hyperparameters {
        let steps = Self::steps(rows);
        let rows_per_step = rows as f32 / steps as f32;
        let (medium, deviation) =
            amounts.map_or((RECIPES[1], 1.0), |it| (AMOUNT_RECIPES[1], it.deviation));
        // The loss of an amount bends more sharply, the smaller its errors are.
        let softness = amounts.map_or(1.0, |it| 0.5 * it.dispersion / (deviation * deviation));
        Hyperparameters {
            points_scale: amounts.map_or(0.0, |_| EXPONENT * deviation),
            sparse_space_rate: 1.0,
            sparse_rate: softness * LINE_DECAY * self.c * rows_per_step / (2.0 * EXPONENT).powi(2),
            sparse_decay: LINE_DECAY / steps as f32,
            prototype_rate: (3.0 / steps as f32).min(0.001),
            prototype_decay: 0.0,
            weight_rate: 0.02,
            dropout: 0.0,
            most_exponent: EXPONENT,
            label_noise: 0.003,
            ..medium.descent(rows, dense_columns, 0.0, deviation)
        }
    }
}

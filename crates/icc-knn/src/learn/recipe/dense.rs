//! The hyperparameters for tables whose columns are all dense, and how they follow a table's shape.

use fknn::Hyperparameters;
use serde::{Deserialize, Serialize};

use crate::learn::Settings;

/// A recipe's numbers hold as they are written for a table of this many rows,
const USUAL_ROWS: f32 = 4000.0;
/// and of up to this many columns.
const USUAL_COLUMNS: f32 = 10.0;
/// The gains of a longer table learn more slowly.
const LONG_TABLE: f32 = 60_000.0;
/// A class has no more use for prototypes once it has this many rows.
const LARGEST_CLASS: usize = 10_000;
/// A table of up to this many rows may have two prototypes for three rows, and a larger one has at
/// most one for ten.
const SMALL_TABLE: usize = 2400;
/// Without curves, a table both long and wide goes on gaining from more steps.
const CELLS_PER_STEP: usize = 800;
const MOST_STEPS_BY_CELLS: usize = 10_000;

/// Everything that decides one fit, apart from its rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DenseRecipe {
    /// Whether numbers get knots, or only lines.
    pub has_curves: bool,
    /// The most dimensions of the learnt space.
    pub dimensions: f32,
    /// Steps of descent per root of the number of rows.
    pub steps: f32,
    /// The steps of a small table.
    pub fewest_steps: f32,
    /// Prototypes per root of the class size.
    pub density: f32,
    /// The most prototypes in all.
    pub most_prototypes: f32,
    /// The length at which the vector of a common category starts.
    pub category_length: f32,
    /// With ten times the rows, the regularisers are this many times weaker.
    pub relaxation: f32,
    /// Its noise is in units of the rows' deviation from their first prototypes.
    pub descent: Hyperparameters,
}

impl DenseRecipe {
    pub(in crate::learn) fn steps(&self, rows: usize, columns: usize) -> usize {
        let steps = (self.steps * (rows as f32).sqrt()).max(self.fewest_steps) as usize;
        match self.has_curves {
            true => steps,
            false => steps.max((rows * columns / CELLS_PER_STEP).min(MOST_STEPS_BY_CELLS)),
        }
    }

    /// The hyperparameters for so many rows and columns, whose deviation from their first
    /// prototypes is `spread`. The scores of an amount have this `deviation`.
    pub(in crate::learn) fn descent(
        &self,
        rows: usize,
        columns: usize,
        spread: f32,
        deviation: f32,
    ) -> Hyperparameters {
        let strength = self.relaxation.powf((USUAL_ROWS / rows as f32).log10());
        let mut descent = regularised(self.descent, strength);
        descent.noise *= spread;
        descent.points_scale *= deviation;
        descent.value_rate *= deviation;
        descent.line_rate *= (USUAL_COLUMNS / columns as f32).sqrt().min(1.0);
        // A long table's rare categories are drawn so seldom that a quick gain would shrink their
        // column faster than they learn.
        descent.gain_rate *= (LONG_TABLE / rows as f32).sqrt().min(1.0);
        descent
    }

    /// For each class, the numbers of prototypes to try, and the most that all may have together.
    pub(in crate::learn) fn counts(
        &self,
        members: &[Vec<usize>],
        with_choice: bool,
        settings: &Settings,
    ) -> (Vec<Vec<usize>>, Option<usize>) {
        let rows: usize = members.iter().map(Vec::len).sum();
        let (mut counts, budget) = match &settings.clusters {
            Some(asked) => (vec![Vec::from_iter(asked.clone()); members.len()], None),
            None => {
                let by_rows = if rows > SMALL_TABLE {
                    rows / 10
                } else {
                    rows * 2 / 3
                };
                let most = by_rows
                    .min(self.most_prototypes as usize)
                    .max(3 * members.len());
                (
                    members.iter().map(|own| self.choices(own.len())).collect(),
                    Some(most),
                )
            }
        };
        if !with_choice {
            counts
                .iter_mut()
                .for_each(|own| *own = vec![own[own.len() / 2]]);
        }
        (
            counts,
            budget.into_iter().chain(settings.max_prototypes).min(),
        )
    }

    fn choices(&self, size: usize) -> Vec<usize> {
        let middle = self.density * (size.min(LARGEST_CLASS) as f32).sqrt();
        let count = |factor: f32| ((factor * middle).round() as usize).min(size).max(1);
        let mut counts = [0.8, 1.0, 1.25].map(count).to_vec();
        counts.dedup();
        counts
    }
}

/// Multiplies the regularisers by a `strength`.
fn regularised(usual: Hyperparameters, strength: f32) -> Hyperparameters {
    Hyperparameters {
        line_decay: usual.line_decay * strength,
        coarse_decay: usual.coarse_decay * strength,
        fine_decay: usual.fine_decay * strength,
        category_decay: usual.category_decay * strength.sqrt(),
        prototype_decay: usual.prototype_decay * strength,
        gain_penalty: usual.gain_penalty * strength,
        noise: usual.noise * strength,
        cell_dropout: usual.cell_dropout * strength,
        ..usual
    }
}

/// What suited a sample holds the rounds over all rows back too much. `share` is the sample's part of them.
pub(in crate::learn) fn for_all_rows(sample: Hyperparameters, share: f32) -> Hyperparameters {
    Hyperparameters {
        // A rare category takes a long stride at each of its visits, which are now many.
        category_rate: sample.category_rate / 2.0,
        // At the full rate, the gain shrinks a column of rare categories faster than they learn.
        gain_rate: sample.gain_rate / 10.0,
        dropout: sample.dropout * share.sqrt(),
        sparse_decay: sample.sparse_decay * share,
        ..regularised(sample, share)
    }
}

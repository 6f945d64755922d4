//! The hyperparameters for tables whose columns are all dense.

use fknn::Hyperparameters;

use crate::learn::Settings;

/// A class has no more use for prototypes once it has this many rows.
const LARGEST_CLASS: usize = 10_000;
/// A table of up to this many rows may have two prototypes for three rows, and a larger one has at
/// most one for ten.
const SMALL_TABLE: usize = 2400;
/// Without curves, a table both long and wide goes on gaining from more steps.
const CELLS_PER_STEP: usize = 800;
const MOST_STEPS_BY_CELLS: usize = 10_000;
/// The size of table at which the recipes' noise and cell dropout hold as they are written.
const PLAIN_COLUMNS: f32 = 32.0;
const PLAIN_ROWS: f32 = 1200.0;
/// The gains of a longer table learn more slowly.
const LONG_TABLE: f32 = 60_000.0;
/// Enough to learn to answer a row with a blank.
const LEAST_CELL_DROPOUT: f32 = 0.012;

/// Tables of these lengths, or beyond them, bear a sharpness of 3 and of 4.
const ROWS_FOR_SHARPNESS: (f32, f32) = (4000.0, 12_000.0);

/// Everything that decides one fit, apart from its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::learn) struct DenseRecipe {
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
    /// Its noise is in units of the rows' deviation from their first prototypes.
    pub descent: Hyperparameters,
}

impl DenseRecipe {
    /// The recipe with curves of a sharpness from 0 to 4, between the smooth, the medium and the sharp.
    pub fn of_sharpness(sharpness: f32) -> Self {
        let far = if sharpness < 2.0 {
            Self::SMOOTH
        } else {
            Self::SHARP
        };
        let (near, part) = (Self::MEDIUM, (sharpness - 2.0).abs() / 2.0);
        macro_rules! between {
            ($kind:ident { $($field:ident),* } of $near:expr, $far:expr) => {
                $kind { $($field: $near.$field.powf(1.0 - part) * $far.$field.powf(part),)* ..$far }
            };
        }
        let descent = between!(Hyperparameters {
            line_rate, coarse_rate, fine_rate, category_rate, gain_rate, prototype_rate,
            weight_rate, line_decay, coarse_decay, fine_decay, category_decay, prototype_decay,
            gain_penalty, noise, cell_dropout, most_exponent, label_noise
        } of near.descent, far.descent);
        let dropout = near.descent.dropout + part * (far.descent.dropout - near.descent.dropout);
        Self {
            descent: Hyperparameters { dropout, ..descent },
            ..between!(DenseRecipe { steps, density, most_prototypes, category_length } of near, far)
        }
    }

    /// The sharp recipe that suits so many rows: more rows need less holding back.
    pub fn sharp_for(rows: usize) -> Self {
        let (short, long) = ROWS_FOR_SHARPNESS;
        Self::of_sharpness(3.0 + (rows as f32 / short).log(long / short).clamp(0.0, 1.0))
    }

    pub fn steps(&self, rows: usize, columns: usize) -> usize {
        let steps = (self.steps * (rows as f32).sqrt()).max(self.fewest_steps) as usize;
        match self.has_curves {
            true => steps,
            false => steps.max((rows * columns / CELLS_PER_STEP).min(MOST_STEPS_BY_CELLS)),
        }
    }

    /// The hyperparameters for so many rows and columns, whose deviation from their first
    /// prototypes is `spread`.
    pub fn descent(&self, rows: usize, columns: usize, spread: f32) -> Hyperparameters {
        let mut descent = self.descent;
        descent.noise *= spread;
        descent.line_rate *= (10.0 / columns as f32).sqrt().min(1.0);
        // Without curves, more columns bear more noise.
        if !self.has_curves {
            descent.noise *= ((columns as f32).min(self.dimensions) / PLAIN_COLUMNS).powf(0.25);
        }
        // A cell that is left out looks like an average one, which blurs the chances near the
        // average. Many rows need less of that.
        let faded = descent.cell_dropout * (PLAIN_ROWS / rows as f32).sqrt();
        descent.cell_dropout = descent.cell_dropout.min(faded.max(LEAST_CELL_DROPOUT));
        // A long table's rare categories are drawn so seldom that a quick gain would shrink their
        // column faster than they learn.
        descent.gain_rate *= (LONG_TABLE / rows as f32).sqrt().min(1.0);
        descent
    }

    /// For each class, the numbers of prototypes to try, and the most that all may have together.
    pub fn counts(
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

/// The recipes that held-out rows choose among.
impl DenseRecipe {
    /// For tables whose labels are mostly noise.
    const SMOOTH: Self = Self {
        has_curves: true,
        dimensions: 16.0,
        steps: 7.6,
        fewest_steps: 300.0,
        density: 1.3,
        most_prototypes: 600.0,
        category_length: 0.57,
        descent: Hyperparameters {
            line_rate: 0.0039,
            coarse_rate: 1.6,
            fine_rate: 0.11,
            category_rate: 2.6,
            gain_rate: 0.045,
            prototype_rate: 0.02,
            weight_rate: 0.085,
            line_decay: 2.6,
            coarse_decay: 95.0,
            fine_decay: 150.0,
            category_decay: 34.0,
            prototype_decay: 5.6,
            sparse_rate: 0.0,
            sparse_decay: 0.0,
            gain_penalty: 0.0046,
            dropout: 0.92,
            noise: 0.33,
            cell_dropout: 0.22,
            most_exponent: 8.0,
            label_noise: 0.002,
        },
    };

    /// For smooth structure.
    pub const MEDIUM: Self = Self {
        has_curves: true,
        dimensions: 32.0,
        steps: 22.0,
        fewest_steps: 300.0,
        density: 2.0,
        most_prototypes: 600.0,
        category_length: 0.89,
        descent: Hyperparameters {
            line_rate: 0.0046,
            coarse_rate: 0.64,
            fine_rate: 0.18,
            category_rate: 1.9,
            gain_rate: 0.063,
            prototype_rate: 0.026,
            weight_rate: 0.063,
            line_decay: 3.0,
            coarse_decay: 25.0,
            fine_decay: 72.0,
            category_decay: 56.0,
            prototype_decay: 8.5,
            sparse_rate: 0.0,
            sparse_decay: 0.0,
            gain_penalty: 0.0043,
            dropout: 0.4,
            noise: 0.15,
            cell_dropout: 0.012,
            most_exponent: 8.0,
            label_noise: 0.003,
        },
    };

    /// For thresholds, and for categories that act together.
    const SHARP: Self = Self {
        has_curves: true,
        dimensions: 32.0,
        steps: 26.0,
        fewest_steps: 300.0,
        density: 5.0,
        most_prototypes: 1300.0,
        category_length: 0.55,
        descent: Hyperparameters {
            line_rate: 0.0066,
            coarse_rate: 0.87,
            fine_rate: 0.27,
            category_rate: 2.3,
            gain_rate: 0.071,
            prototype_rate: 0.012,
            weight_rate: 0.056,
            line_decay: 1.8,
            coarse_decay: 12.0,
            fine_decay: 14.0,
            category_decay: 29.0,
            prototype_decay: 8.2,
            sparse_rate: 0.0,
            sparse_decay: 0.0,
            gain_penalty: 0.0008,
            dropout: 0.55,
            noise: 0.025,
            cell_dropout: 0.018,
            most_exponent: 7.0,
            label_noise: 0.003,
        },
    };

    /// For many like measurements, such as pixels, whose distances mean something as they are.
    pub const STRAIGHT: Self = Self {
        has_curves: false,
        dimensions: 130.0,
        steps: 11.0,
        fewest_steps: 300.0,
        density: 8.0,
        most_prototypes: 2000.0,
        category_length: 1.2,
        descent: Hyperparameters {
            line_rate: 0.0016,
            coarse_rate: 0.8,
            fine_rate: 0.16,
            category_rate: 2.4,
            gain_rate: 0.0065,
            prototype_rate: 0.011,
            weight_rate: 0.051,
            line_decay: 0.0055,
            coarse_decay: 14.0,
            fine_decay: 14.0,
            category_decay: 10.0,
            prototype_decay: 0.014,
            sparse_rate: 0.0,
            sparse_decay: 0.0,
            gain_penalty: 0.000013,
            dropout: 0.55,
            noise: 0.4,
            cell_dropout: 0.0063,
            most_exponent: 100.0,
            label_noise: 0.0048,
        },
    };

    /// The same for many rows, or where near rows nearly always share their class.
    pub const STRAIGHT_SHARP: Self = Self {
        steps: 20.0,
        descent: Hyperparameters {
            line_rate: 0.0033,
            gain_rate: 0.01,
            prototype_rate: 0.02,
            line_decay: 3.0,
            prototype_decay: 3.0,
            gain_penalty: 2e-05,
            dropout: 0.4,
            noise: 0.25,
            ..Self::STRAIGHT.descent
        },
        ..Self::STRAIGHT
    };

    /// The same for few or noisy rows.
    pub const STRAIGHT_SMOOTH: Self = Self {
        dimensions: 32.0,
        density: 5.0,
        descent: Hyperparameters {
            gain_rate: 0.02,
            line_decay: 0.5,
            prototype_decay: 1.5,
            gain_penalty: 0.001,
            dropout: 0.88,
            noise: 0.8,
            cell_dropout: 0.05,
            ..Self::STRAIGHT.descent
        },
        ..Self::STRAIGHT
    };
}

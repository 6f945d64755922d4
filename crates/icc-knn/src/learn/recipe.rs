//! The hyperparameters of the default preset.

use fknn::Hyperparameters;

use super::Settings;

/// A class has no more use for prototypes once it has this many rows.
const LARGEST_CLASS: usize = 10_000;
/// A table of up to this many rows may have two prototypes for three rows, and a larger one has at
/// most one for ten.
const SMALL_TABLE: usize = 2400;

/// Everything that decides one fit, apart from its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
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

impl Recipe {
    pub fn steps(&self, rows: usize) -> usize {
        (self.steps * (rows as f32).sqrt()).max(self.fewest_steps) as usize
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
impl Recipe {
    /// For tables whose labels are mostly noise.
    pub const SMOOTH: Self = Self {
        has_curves: true,
        dimensions: 16.0,
        steps: 6.8,
        fewest_steps: 300.0,
        density: 0.59,
        most_prototypes: 600.0,
        category_length: 0.54,
        descent: Hyperparameters {
            line_rate: 0.0043,
            coarse_rate: 1.8,
            fine_rate: 0.11,
            category_rate: 2.8,
            gain_rate: 0.051,
            prototype_rate: 0.021,
            weight_rate: 0.08,
            line_decay: 3.4,
            coarse_decay: 94.0,
            fine_decay: 170.0,
            category_decay: 34.0,
            prototype_decay: 5.2,
            gain_penalty: 0.0053,
            dropout: 0.92,
            noise: 0.22,
            cell_dropout: 0.2,
            label_noise: 0.0043,
        },
    };

    /// For smooth structure.
    pub const MEDIUM: Self = Self {
        has_curves: true,
        dimensions: 32.0,
        steps: 17.0,
        fewest_steps: 300.0,
        density: 2.0,
        most_prototypes: 600.0,
        category_length: 0.89,
        descent: Hyperparameters {
            line_rate: 0.0052,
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
            gain_penalty: 0.0043,
            dropout: 0.4,
            noise: 0.11,
            cell_dropout: 0.012,
            label_noise: 0.0072,
        },
    };

    /// For thresholds, and for categories that act together.
    pub const SHARP: Self = Self {
        has_curves: true,
        dimensions: 32.0,
        steps: 26.0,
        fewest_steps: 300.0,
        density: 5.5,
        most_prototypes: 1000.0,
        category_length: 0.62,
        descent: Hyperparameters {
            line_rate: 0.0084,
            coarse_rate: 0.98,
            fine_rate: 0.2,
            category_rate: 3.4,
            gain_rate: 0.063,
            prototype_rate: 0.014,
            weight_rate: 0.03,
            line_decay: 1.4,
            coarse_decay: 8.8,
            fine_decay: 15.0,
            category_decay: 23.0,
            prototype_decay: 6.1,
            gain_penalty: 0.00076,
            dropout: 0.57,
            noise: 0.026,
            cell_dropout: 0.04,
            label_noise: 0.0031,
        },
    };

    /// For many like measurements, such as pixels, whose distances mean something as they are.
    pub const STRAIGHT: Self = Self {
        has_curves: false,
        dimensions: 64.0,
        steps: 12.0,
        fewest_steps: 300.0,
        density: 19.0,
        most_prototypes: 2000.0,
        category_length: 1.2,
        descent: Hyperparameters {
            line_rate: 0.0013,
            coarse_rate: 0.8,
            fine_rate: 0.16,
            category_rate: 2.4,
            gain_rate: 0.0062,
            prototype_rate: 0.01,
            weight_rate: 0.048,
            line_decay: 0.0042,
            coarse_decay: 14.0,
            fine_decay: 14.0,
            category_decay: 10.0,
            prototype_decay: 0.016,
            gain_penalty: 0.000015,
            dropout: 0.54,
            noise: 0.33,
            cell_dropout: 0.0052,
            label_noise: 0.0038,
        },
    };
}

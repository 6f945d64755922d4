//! The numbers of the dense recipes, as `cargo xtask tune` prints them.

use fknn::Hyperparameters;

use super::DenseRecipe;

/// Three recipes with curves, from smooth to sharp, and three with lines alone. The latter suit many
/// like measurements, such as pixels, whose distances mean something as they are.
pub const RECIPES: [DenseRecipe; 6] = [
    recipe(0),
    recipe(1),
    recipe(2),
    recipe(3),
    recipe(4),
    recipe(5),
];

#[rustfmt::skip]
const fn recipe(at: usize) -> DenseRecipe {
    DenseRecipe {
        has_curves: at < 3,
        dimensions: [16.0, 16.0, 32.0, 16.0, 130.0, 130.0][at],
        steps: [6.5, 14.0, 23.0, 7.7, 11.0, 20.0][at],
        fewest_steps: [210.0, 350.0, 420.0, 240.0, 300.0, 300.0][at],
        density: [0.73, 0.79, 2.8, 5.0, 8.0, 8.0][at],
        most_prototypes: [780.0, 780.0, 830.0, 2000.0, 2000.0, 2000.0][at],
        category_length: [0.88, 0.78, 0.72, 1.2, 1.2, 1.2][at],
        relaxation: [1.5, 1.6, 1.4, 1.1, 1.1, 1.1][at],
        descent: Hyperparameters {
            line_rate: [0.0065, 0.0048, 0.0084, 0.0019, 0.0016, 0.0033][at],
            coarse_rate: [0.89, 0.67, 1.3, 0.8, 0.8, 0.8][at],
            fine_rate: [0.069, 0.25, 0.23, 0.16, 0.16, 0.16][at],
            category_rate: [3.6, 5.3, 2.0, 2.4, 2.4, 2.4][at],
            gain_rate: [0.11, 0.048, 0.091, 0.024, 0.0065, 0.01][at],
            prototype_rate: [0.02, 0.046, 0.019, 0.013, 0.011, 0.02][at],
            weight_rate: [0.094, 0.035, 0.11, 0.061, 0.051, 0.051][at],
            line_decay: [5.1, 2.3, 2.9, 0.5, 0.0055, 3.0][at],
            coarse_decay: [16.0, 5.2, 12.0, 14.0, 14.0, 14.0][at],
            fine_decay: [160.0, 47.0, 13.0, 14.0, 14.0, 14.0][at],
            category_decay: [32.0, 46.0, 13.0, 10.0, 10.0, 10.0][at],
            prototype_decay: [5.0, 4.1, 4.5, 1.5, 0.014, 3.0][at],
            points_scale: [3.1, 2.1, 1.7, 2.0, 2.0, 2.0][at],
            gain_penalty: [0.0033, 0.0031, 0.0019, 0.001, 1.3e-5, 2e-5][at],
            dropout: [0.38, 0.35, 0.27, 0.88, 0.55, 0.4][at],
            noise: [0.35, 0.11, 0.034, 0.8, 0.4, 0.25][at],
            cell_dropout: [0.038, 0.012, 0.014, 0.03, 0.0063, 0.0063][at],
            most_exponent: [12.0, 24.0, 3.8, 100.0, 100.0, 100.0][at],
            label_noise: [0.003, 0.0031, 0.0041, 0.0048, 0.0048, 0.0048][at],
            value_rate: 0.0,
            largest_error: 0.0,
            sparse_rate: 0.0,
            sparse_space_rate: [0.1, 0.001, 0.1, 0.1, 0.001, 0.1][at],
            sparse_decay: 0.0,
        },
    }
}

/// The same for amounts, all with curves.
pub const AMOUNT_RECIPES: [DenseRecipe; 3] = [for_amounts(0), for_amounts(1), for_amounts(2)];

#[rustfmt::skip]
const fn for_amounts(at: usize) -> DenseRecipe {
    DenseRecipe {
        has_curves: true,
        dimensions: [16.0, 32.0, 32.0][at],
        steps: [5.4, 18.0, 27.0][at],
        fewest_steps: [150.0, 400.0, 1100.0][at],
        density: [0.058, 0.8, 1.6][at],
        most_prototypes: [520.0, 850.0, 800.0][at],
        category_length: [0.5, 0.89, 1.4][at],
        relaxation: [2.0, 1.4, 2.1][at],
        descent: Hyperparameters {
            line_rate: [0.0078, 0.0033, 0.0091][at],
            coarse_rate: [1.1, 0.36, 1.1][at],
            fine_rate: [0.11, 0.24, 0.19][at],
            category_rate: [2.9, 3.5, 2.1][at],
            gain_rate: [0.13, 0.045, 0.058][at],
            prototype_rate: [0.012, 0.04, 0.052][at],
            weight_rate: [0.09, 0.05, 0.065][at],
            value_rate: [0.044, 0.016, 0.016][at],
            line_decay: [4.0, 0.97, 3.0][at],
            coarse_decay: [8.1, 4.3, 15.0][at],
            fine_decay: [70.0, 87.0, 13.0][at],
            category_decay: [24.0, 16.0, 21.0][at],
            prototype_decay: [5.9, 5.9, 4.6][at],
            points_scale: [2.6, 3.5, 0.63][at],
            gain_penalty: [0.0016, 0.0023, 0.0032][at],
            dropout: [0.27, 0.18, 0.086][at],
            noise: [0.13, 0.041, 0.013][at],
            cell_dropout: [0.012, 0.0018, 0.0018][at],
            most_exponent: [35.0, 25.0, 2.9][at],
            largest_error: [9.3, 5.0, 5.6][at],
            label_noise: 0.0,
            sparse_rate: 0.0,
            sparse_space_rate: [0.073, 0.0011, 0.094][at],
            sparse_decay: 0.0,
        },
    }
}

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
        dimensions: [16.0, 32.0, 32.0, 32.0, 130.0, 130.0][at],
        steps: [11.0, 16.0, 25.0, 11.0, 11.0, 20.0][at],
        fewest_steps: [270.0, 340.0, 300.0, 300.0, 300.0, 300.0][at],
        density: [1.3, 1.4, 3.6, 5.0, 8.0, 8.0][at],
        most_prototypes: [610.0, 950.0, 990.0, 2000.0, 2000.0, 2000.0][at],
        category_length: [0.61, 0.71, 0.65, 1.2, 1.2, 1.2][at],
        relaxation: [1.6, 1.4, 2.0, 1.1, 1.1, 1.1][at],
        descent: Hyperparameters {
            line_rate: [0.0044, 0.0043, 0.0058, 0.0016, 0.0016, 0.0033][at],
            coarse_rate: [0.81, 0.58, 0.78, 0.8, 0.8, 0.8][at],
            fine_rate: [0.12, 0.2, 0.23, 0.16, 0.16, 0.16][at],
            category_rate: [2.0, 2.7, 2.2, 2.4, 2.4, 2.4][at],
            gain_rate: [0.061, 0.064, 0.068, 0.02, 0.0065, 0.01][at],
            prototype_rate: [0.02, 0.022, 0.016, 0.011, 0.011, 0.02][at],
            weight_rate: [0.087, 0.065, 0.058, 0.051, 0.051, 0.051][at],
            line_decay: [2.9, 3.0, 2.2, 0.5, 0.0055, 3.0][at],
            coarse_decay: [43.0, 18.0, 16.0, 14.0, 14.0, 14.0][at],
            fine_decay: [130.0, 77.0, 25.0, 14.0, 14.0, 14.0][at],
            category_decay: [40.0, 53.0, 37.0, 10.0, 10.0, 10.0][at],
            prototype_decay: [8.1, 9.3, 8.3, 1.5, 0.014, 3.0][at],
            points_scale: [1.7, 2.4, 2.0, 2.0, 2.0, 2.0][at],
            gain_penalty: [0.004, 0.0053, 0.0014, 0.001, 1.3e-05, 2e-05][at],
            dropout: [0.67, 0.43, 0.5, 0.88, 0.55, 0.4][at],
            noise: [0.24, 0.14, 0.047, 0.8, 0.4, 0.25][at],
            cell_dropout: [0.023, 0.01, 0.016, 0.03, 0.0063, 0.0063][at],
            most_exponent: [9.1, 13.0, 7.3, 100.0, 100.0, 100.0][at],
            label_noise: [0.0022, 0.0025, 0.003, 0.0048, 0.0048, 0.0048][at],
            sparse_rate: 0.0,
            sparse_decay: 0.0,
        },
    }
}

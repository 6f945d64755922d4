//! What no user chooses about the default preset, open to the tool that tunes it.

use super::recipe::{AMOUNT_RECIPES, DenseRecipe, RECIPES};

/// A third vote would gain little, and each slows every prediction.
const MOST_VOTES: usize = 2;

/// The recipes and mechanisms of the default preset.
#[derive(Clone, Debug)]
pub struct Design {
    /// At least one. Those with curves stand together.
    pub recipes: Vec<DenseRecipe>,
    /// Whether points alone are fitted.
    pub has_regression: bool,
    /// The most votes of a model, and at least one.
    pub most_votes: usize,
}

impl Design {
    /// The default preset's, for amounts or else for classes.
    pub fn usual(has_amounts: bool) -> Self {
        Self {
            recipes: if has_amounts {
                AMOUNT_RECIPES.to_vec()
            } else {
                RECIPES.to_vec()
            },
            has_regression: true,
            most_votes: MOST_VOTES,
        }
    }
}

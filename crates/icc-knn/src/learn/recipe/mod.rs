//! The sets of hyperparameters that held-out rows choose among.

mod dense;
mod sparse;
mod table;

pub use self::{
    dense::DenseRecipe,
    table::{AMOUNT_RECIPES, RECIPES},
};
pub(super) use self::{dense::for_all_rows, sparse::SparseRecipe};

/// The rows of one step of descent.
pub(super) const STEP_ROWS: usize = 128;

/// Everything that decides one fit, apart from its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Recipe {
    Dense(DenseRecipe),
    /// For a table that has sparse columns, and perhaps dense ones too.
    Sparse(SparseRecipe),
}

impl Recipe {
    /// The steps of descent on so many rows and dense columns.
    pub fn steps(&self, rows: usize, columns: usize) -> usize {
        match self {
            Self::Dense(recipe) => recipe.steps(rows, columns),
            Self::Sparse(_) => SparseRecipe::steps(rows),
        }
    }
}

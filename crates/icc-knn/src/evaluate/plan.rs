//! The splits of an evaluation, and the running of some work on each.

use icc_kernels::random_stream;
use rayon::prelude::*;

use crate::{
    Result,
    folds::{Split, Splitter},
};

/// Keeps the folds' random numbers apart from those of training.
const FOLD_STREAM: u64 = u64::from_be_bytes(*b"folds\0\0\0");

pub(super) enum Plan {
    /// These are dealt when they are needed, so that the many of leave-one-out are not held at once.
    Random {
        folds: usize,
        repeats: usize,
        seed: u64,
    },
    Listed(Vec<Split>),
}

impl Plan {
    pub fn folds(&self) -> usize {
        match self {
            Self::Random { folds, .. } => *folds,
            Self::Listed(splits) => splits.len(),
        }
    }

    pub fn repeats(&self) -> usize {
        match self {
            Self::Random { repeats, .. } => *repeats,
            Self::Listed(_) => 1,
        }
    }

    /// Does the `work` on the splits of each repeat in parallel, and has `take` receive the results in order.
    /// The work is also given the numbers of its repeat and its fold.
    pub fn run<T: Send>(
        &self,
        splitter: &Splitter<'_>,
        work: impl Fn(&Split, [usize; 2]) -> Result<T> + Sync,
        mut take: impl FnMut(&Split, T),
    ) -> Result<()> {
        for repeat in 0..self.repeats() {
            let fold_of_row = match self {
                &Self::Random { folds, seed, .. } => {
                    splitter.assign(folds, &mut random_stream(seed, FOLD_STREAM + repeat as u64))
                }
                Self::Listed(_) => Vec::new(),
            };
            let split = |fold: usize| match self {
                Self::Random { .. } => Split::of(&fold_of_row, fold),
                Self::Listed(splits) => splits[fold].clone(),
            };
            // Collecting every result first makes the error reported that of the earliest fold.
            let results = Vec::from_par_iter(
                (0..self.folds())
                    .into_par_iter()
                    .map(|fold| work(&split(fold), [repeat, fold])),
            );
            for (fold, result) in results.into_iter().enumerate() {
                take(&split(fold), result?);
            }
        }
        Ok(())
    }
}

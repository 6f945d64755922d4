//! Labelled rows as learning sees them.

use icc_kernels::{Random, Sample, by_class};
use icc_table::{Field, Table};

use crate::{Result, Scaling, encoding::Encoding, folds::Scheme};

/// What is to be predicted, and the strata by which rows are dealt into folds, sampled and clustered.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    /// Each row's stratum: its place among the `classes`, or the band of its amount.
    pub labels: &'a [u32],
    /// The number of strata. Each has a row.
    pub strata: usize,
    /// An amount has none.
    pub classes: &'a [String],
    pub amounts: Option<&'a [f64]>,
}

/// Every weight is positive.
#[derive(Clone, Copy)]
pub(crate) struct Examples<'a> {
    pub features: &'a Table,
    /// What each of them holds.
    pub fields: &'a [Field],
    /// Every column of the table that they came from.
    pub names: &'a [String],
    pub target: Target<'a>,
    pub weights: Option<&'a [f32]>,
    /// Rows of one group are held out together.
    pub groups: Option<&'a [u32]>,
    pub scheme: &'a Scheme,
}

impl<'a> Examples<'a> {
    /// Per row, the part of the table that it is dealt into folds, sampled and clustered with.
    pub fn strata(&self) -> &'a [u32] {
        self.target.labels
    }

    /// An encoding of these rows as dense points, in which words play no part.
    pub fn plain_encoding(&self, scaling: Scaling) -> Result<Encoding> {
        let mut encoding = Encoding::of(self.features, self.weights, scaling)?;
        encoding.add_texts(self.features, self.fields, self.weights, false);
        Ok(encoding)
    }

    pub fn class_count(&self) -> usize {
        self.target.strata
    }

    pub fn all_rows(&self) -> Vec<usize> {
        (0..self.strata().len()).collect()
    }

    pub fn weight(&self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Each class's share of the weight.
    pub fn class_shares(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.class_count()];
        for (row, &class) in self.target.labels.iter().enumerate() {
            weights[class as usize] += f64::from(self.weight(row));
        }
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    pub fn labels_of(&self, rows: &[usize]) -> Vec<u32> {
        rows.iter().map(|&row| self.target.labels[row]).collect()
    }

    pub fn weights_of(&self, rows: &[usize]) -> Vec<f32> {
        rows.iter().map(|&row| self.weight(row)).collect()
    }

    /// Those of `rows` that are in each stratum.
    pub fn members(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let strata = Vec::from_iter(rows.iter().map(|&row| self.strata()[row]));
        let mut members = by_class(&strata, self.class_count());
        (members.iter_mut().flatten()).for_each(|place| *place = rows[*place]);
        members
    }

    /// About `size` of the `members` of all strata, with more than its part of a rare one, and
    /// weights that give each its share back.
    pub fn sample(&self, members: &[Vec<usize>], size: usize, random: &mut Random) -> Weighted {
        const FEWEST_OF_A_STRATUM: usize = 32;
        let all: usize = members.iter().map(Vec::len).sum();
        let total =
            |rows: &[usize]| -> f64 { rows.iter().map(|&row| f64::from(self.weight(row))).sum() };
        let mut sample = Weighted::default();
        for own in members {
            let count = FEWEST_OF_A_STRATUM.max(own.len().saturating_mul(size) / all);
            let rows = Sample::choose(own, count, random);
            let factor = (total(own) / total(&rows)) as f32;
            (sample.weights).extend(rows.iter().map(|&row| factor * self.weight(row)));
            sample.rows.extend(rows);
        }
        sample
    }
}

/// Some rows, each with the weight of those that it stands for.
#[derive(Default)]
pub(crate) struct Weighted {
    pub rows: Vec<usize>,
    pub weights: Vec<f32>,
}

//! Several embeddings of the same columns as one, so that a cell is looked up once for all.

use std::{collections::BTreeMap, ops::Range};

use icc_kernels::Points;

use crate::{
    Curve, Embedding, Error, LANES,
    classifier::require,
    curve::{BLANK, FIRST_VALUE},
};

/// Some coordinates of an embedding, and where a multiple of them is added.
pub struct Summand<'a> {
    /// The embedding.
    pub embedding: &'a Embedding,
    /// Its coordinates.
    pub from: Range<usize>,
    /// The first coordinate of the result that they are added to.
    pub to: usize,
    /// What they are multiplied by.
    pub factor: f32,
}

impl Summand<'_> {
    fn add(&self, vector: &[f32], sum: &mut [f32]) {
        let pairs = sum[self.to..].iter_mut().zip(&vector[self.from.clone()]);
        pairs.for_each(|(sum, value)| *sum += self.factor * value);
    }
}

impl Embedding {
    /// Adds up some embeddings of the same columns. Those that have knots or words for a column
    /// must have the same ones.
    pub fn sum(summands: &[Summand<'_>]) -> Result<Self, Error> {
        let ends = summands.iter().map(|it| it.to + it.from.len());
        let dimensions = ends.max().unwrap_or(1).next_multiple_of(LANES);
        let (mut by_column, mut dense_columns) = (BTreeMap::<_, Vec<_>>::new(), 0);
        let mut sparse_lines = Points::zeros(0, dimensions);
        for summand in summands {
            let Self {
                curves,
                sparse_lines: lines,
                ..
            } = summand.embedding;
            dense_columns = summand.embedding.dense_columns();
            for curve in curves {
                by_column
                    .entry(curve.column)
                    .or_default()
                    .push((summand, curve));
            }
            if sparse_lines.rows() < lines.rows() {
                sparse_lines = Points::zeros(lines.rows(), dimensions);
            }
            for (row, line) in lines.iter().enumerate() {
                summand.add(line, sparse_lines.row_mut(row));
            }
        }
        let curves = by_column.values().map(|own| sum_of_curves(own, dimensions));
        Self::with_sparse(
            curves.collect::<Result<_, _>>()?,
            dense_columns,
            sparse_lines,
        )
    }
}

fn sum_of_curves(curves: &[(&Summand<'_>, &Curve)], dimensions: usize) -> Result<Curve, Error> {
    let (mut fullest, mut words) = (curves[0].1, 0);
    for (_, curve) in curves {
        words = words.max(curve.words().len());
        if curve.first_word() > fullest.first_word() {
            fullest = curve;
        }
    }
    let (knots, first_word) = (fullest.knots(), fullest.first_word());
    let mut table = Points::zeros(first_word + words, dimensions);
    for (summand, curve) in curves {
        let fits = curve.first_word() == FIRST_VALUE || curve.knots() == knots;
        require(fits, "curves with different knots cannot be added")?;
        for row in 0..curve.first_word() {
            summand.add(curve.table.row(row), table.row_mut(row));
        }
        let own = curve
            .words()
            .chain(std::iter::repeat(curve.table.row(BLANK)));
        for (row, vector) in (first_word..first_word + words).zip(own) {
            summand.add(vector, table.row_mut(row));
        }
    }
    Ok(Curve::from_table(
        fullest.column,
        knots.map(<[f32]>::to_vec),
        table,
    ))
}

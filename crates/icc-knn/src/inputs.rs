//! The dense columns that one fit descends on, and the way between them and the table's own.

use std::borrow::Cow;

use fknn::{Curve, Embedding, padded};
use icc_kernels::{Block, Cells, Points};
use serde::{Deserialize, Serialize};

use crate::Result;

/// What a column of cells holds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// Numbers, with the knots of their curve and so many words among them.
    Number { knots: Vec<f32>, words: usize },
    /// So many categories.
    Category(usize),
}

impl Kind {
    /// A curve for such a column that adds nothing yet.
    pub fn zero_curve(&self, column: usize, dimensions: usize) -> Curve {
        match self {
            Self::Number { knots, words } => {
                Curve::number(column, knots.clone(), dimensions).with_words(*words)
            }
            Self::Category(count) => Curve::category(column, *count, dimensions),
        }
    }
}

/// All of a table's dense columns, the most telling ones, or principal components in place of the
/// numbers. Sparse columns pass through.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub kinds: Vec<Kind>,
    /// The table's column behind each of ours, after any components.
    pub sources: Vec<usize>,
    /// What each of those is multiplied by.
    pub scales: Vec<f32>,
    /// The table's numbers, and the axes on which our first columns hold their components.
    pub projection: Option<(Vec<usize>, Points)>,
    /// The number of the table's dense columns.
    pub table_columns: usize,
}

impl Inputs {
    /// These inputs for rows of the table's `cells`, without a copy if they are the same.
    pub fn of<'a>(&self, cells: &'a Cells) -> Result<Cow<'a, Cells>> {
        let is_scaled = self.scales.iter().any(|&it| it != 1.0);
        let differ = self.sources.len() < self.table_columns || is_scaled;
        Ok(match cells.block().dense().filter(|_| differ) {
            Some(dense) => Cow::Owned(cells.with_dense(self.of_dense(dense)?)),
            None => Cow::Borrowed(cells),
        })
    }

    fn of_dense(&self, cells: Block<'_>) -> Result<Points> {
        let mut components = None;
        if let Some((numbers, axes)) = &self.projection {
            let curves = straight(numbers, &padded(axes).transposed());
            components = Some(Embedding::new(curves, self.table_columns)?.places(cells));
        }
        let count = self.kinds.len() - self.sources.len();
        let mut values = Vec::with_capacity(cells.rows() * self.kinds.len());
        for (row, own) in cells.iter().enumerate() {
            values.extend(components.iter().flat_map(|it| &it.row(row)[..count]));
            let sources = self.sources.iter().zip(&self.scales);
            // A product need not keep a word.
            let scaled = |cell: f32, scale: f32| if cell.is_nan() { cell } else { cell * scale };
            values.extend(sources.map(|(&column, &scale)| scaled(own[column], scale)));
        }
        Ok(Points::new(values, self.kinds.len()))
    }

    /// Curves for these inputs that add nothing yet.
    pub fn zero_curves(&self, dimensions: usize) -> Vec<Curve> {
        let kinds = self.kinds.iter().enumerate();
        kinds
            .map(|(column, kind)| kind.zero_curve(column, dimensions))
            .collect()
    }

    /// Restates an embedding of these inputs as one of the table's cells.
    pub fn restate(&self, embedding: Embedding) -> Result<Embedding> {
        let (mut curves, sparse_lines) = embedding.into_parts();
        let own = curves.split_off(curves.len() - self.sources.len());
        let restate = |(curve, (&column, scale)): (Curve, (&usize, &f32))| {
            let knots = (curve.knots()).map(|knots| knots.iter().map(|it| it / scale).collect());
            let mut curve = Curve::from_table(column, knots, curve.table().clone());
            curve.line_mut().iter_mut().for_each(|it| *it *= scale);
            curve
        };
        let sources = self.sources.iter().zip(&self.scales);
        let mut restated = Vec::from_iter(own.into_iter().zip(sources).map(restate));
        if let Some((numbers, axes)) = &self.projection {
            let lines = curves.iter().flat_map(Curve::line).copied().collect();
            let lines = Points::new(lines, curves[0].line().len()).transposed();
            let lines = axes.transposed().block().mapped(lines.block());
            restated.extend(straight(numbers, &lines));
            restated.sort_by_key(|curve| curve.column);
        }
        Ok(Embedding::with_sparse(
            restated,
            self.table_columns,
            sparse_lines,
        )?)
    }
}

/// Curves for these columns that are no more than the given lines.
fn straight(columns: &[usize], lines: &Points) -> Vec<Curve> {
    let curve = |(&column, line): (&usize, &[f32])| {
        let mut curve = Curve::number(column, Vec::new(), line.len());
        curve.line_mut().copy_from_slice(line);
        curve
    };
    columns.iter().zip(lines.iter()).map(curve).collect()
}

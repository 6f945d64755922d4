//! The arithmetic of a classifier: from a row's cells to the sum of its terms, and from there to
//! its memberships.

use fknn::{Blend, Classifier, Curve, Embedding, Votes, padded};
use icc_kernels::{CellBlock, Cells, Points, is_blank};
use icc_table::Table;

use super::{
    AmountScale,
    doubt::{Doubt, resolve},
};
use crate::{
    Result,
    encoding::{Code, Derived, Encoded, Encoding},
};

/// Everything that decides a classifier's answers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Predictor {
    pub encoding: Encoding,
    /// Without one, a row's sum is its encoded point, as in the published algorithm.
    pub embedding: Option<Embedding>,
    pub blend: Blend,
    /// A row is unfamiliar past this squared distance from every prototype of the leading vote.
    pub novelty_limit: f32,
    /// The columns whose blanks were learnt from, so that they make no row incomplete.
    pub known_blanks: Vec<usize>,
    /// In the order of their columns.
    pub doubts: Vec<Doubt>,
    /// Exactly if the blend answers with an amount.
    pub scale: Option<AmountScale>,
}

impl Predictor {
    /// A vote among encoded points, in which no row is unfamiliar.
    pub fn plain(encoding: Encoding, classifier: Classifier) -> Self {
        Self {
            encoding,
            embedding: None,
            blend: classifier.into(),
            novelty_limit: f32::MAX,
            known_blanks: Vec::new(),
            doubts: Vec::new(),
            scale: None,
        }
    }

    /// The leading vote.
    pub fn classifier(&self) -> &Classifier {
        self.blend.lead()
    }

    /// The number of its first columns, which are not sparse.
    pub fn dense_columns(&self) -> usize {
        let columns = self.encoding.codes().len();
        (self.embedding.as_ref()).map_or(columns, |it| it.dense_columns().min(columns))
    }

    pub fn is_sparse(&self) -> bool {
        self.dense_columns() < self.encoding.codes().len()
    }

    /// Whether it is points alone, with one straight piece after another for each number.
    pub fn is_scorecard(&self) -> bool {
        let is_straight = |code: &Code| !matches!(code, Code::Number(it) if it.tail.is_some());
        let is_level = |curve: &Curve| curve.line().iter().all(|&it| it == 0.0);
        self.blend.votes().iter().all(|it| it.weight == 0.0)
            && !self.blend.points().is_empty()
            && self.doubts.is_empty()
            && !(self.is_sparse() || self.encoding.has_derived())
            && self.encoding.codes().iter().all(is_straight)
            && self
                .embedding
                .as_ref()
                .is_some_and(|it| it.curves().iter().all(is_level))
    }

    /// The number of a row's dense cells: those columns' own, and the parts of dates.
    pub fn dense_cells(&self) -> usize {
        self.dense_columns() + self.encoding.parts().count()
    }

    /// Whole rows from the columns' `own` cells. A text has no words in them.
    pub fn completed(&self, own: Points) -> Cells {
        let days = |row: usize, column: usize| match (
            &self.encoding.codes()[column],
            own.row(row)[column],
        ) {
            (Code::Number(code), cell) if cell.is_finite() => code.decode(cell),
            _ => f64::NAN,
        };
        self.encoding.with_derived(
            Cells::split(own.clone(), self.dense_columns()),
            days,
            |_| None,
        )
    }

    /// The cells of a table that has exactly its columns.
    pub fn cells(&self, table: &Table) -> Result<Encoded<Cells>> {
        Ok(self.with_known_blanks(self.encoding.split_cells(table, self.dense_columns())?))
    }

    /// Counts no known blank among the gaps of a row that has a value.
    pub fn with_known_blanks(&self, mut encoded: Encoded<Cells>) -> Encoded<Cells> {
        let (columns, cells) = (encoded.columns.len() as u32, encoded.points.block());
        for (row, gaps) in encoded.gaps.iter_mut().enumerate() {
            if (1..columns).contains(gaps) {
                let known = self
                    .known_blanks
                    .iter()
                    .filter(|&&at| is_blank(cells.cell(row, at)));
                *gaps -= known.count() as u32;
            }
        }
        encoded
    }

    /// The sum of the terms of each row of [cells](Self::cells), and the rows' doubts, if any.
    pub fn sums<'a>(&self, cells: impl Into<CellBlock<'a>>) -> (Points, Vec<f32>) {
        let cells = cells.into();
        let (filled, doubts) = resolve(&self.doubts, cells);
        let cells = (filled.as_ref()).map_or(cells, |it| cells.with_dense(it.block()));
        let sums = match (&self.embedding, cells.dense()) {
            (Some(embedding), _) => embedding.places(cells),
            (None, Some(dense)) => self.encoding.points_of_cells(dense),
            (None, None) => Points::zeros(cells.rows(), self.encoding.width()),
        };
        (sums, doubts)
    }

    /// The rows' places in the space of the leading vote.
    pub fn places<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Points {
        self.blend.places(self.sums(cells).0)
    }

    pub fn votes<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Votes {
        let (sums, doubts) = self.sums(cells);
        (self.blend).answer(sums.block(), &doubts, self.novelty_limit)
    }

    /// Whether the parts fit together, so that no call can panic.
    pub fn is_valid(&self) -> bool {
        let codes = self.encoding.codes();
        let fits = |curve: &Curve| {
            let categories = match self.encoding.owner(curve.column) {
                (_, Some(Derived::Part(part))) => part.categories(),
                (column, _) => match &codes[column] {
                    Code::Number(_) => None,
                    Code::Category(code) => Some(code.count()),
                },
            };
            categories == curve.knots().is_none().then(|| curve.values().len())
        };
        let is_number = |column: usize| matches!(codes.get(column), Some(Code::Number(_)));
        let dimensions = self.blend.dimensions();
        self.encoding.is_valid()
            && self.novelty_limit >= 0.0
            && self.scale.iter().all(AmountScale::is_valid)
            && [self.blend.link().is_some(), self.blend.spread().is_some()]
                == [self.scale.is_some(); 2]
            && self.classifier().values().is_empty() == self.scale.is_none()
            && self.known_blanks.is_sorted_by(|a, b| a < b)
            && self.known_blanks.iter().all(|&at| at < codes.len())
            && self.doubts.is_sorted_by(|a, b| a.column < b.column)
            && (self.doubts.iter()).all(|it| it.is_valid(self.dense_columns(), is_number))
            && (self.doubts.is_empty() || !self.blend.is_lone())
            && self.encoding.keeps_zeros(self.dense_columns())
            && match &self.embedding {
                Some(embedding) => {
                    let unused = embedding.dimensions().checked_sub(dimensions);
                    embedding.columns() == self.encoding.cell_count()
                        && embedding.dense_columns() == self.dense_cells()
                        && !(self.is_sparse() && self.encoding.has_derived())
                        && unused.is_some_and(|it| it == 0 || !self.blend.is_lone())
                        && embedding.curves().iter().all(fits)
                }
                None => {
                    self.blend.is_lone()
                        && !self.encoding.has_derived()
                        && self.encoding.width() == dimensions
                }
            }
    }
}

/// The curves that place a row where the [`padded`] `map` takes its encoded point.
pub(crate) fn linear_embedding(encoding: &Encoding, map: &Points) -> Result<Embedding> {
    let images = padded(map).transposed();
    let dimensions = images.columns();
    let curve = |(column, (code, range)): (usize, (&Code, std::ops::Range<usize>))| {
        let images = images.block().slice(range);
        let image_of = |cell: f32, image: &mut [f32]| {
            let mut point = vec![0.0; images.rows()];
            code.put_point(cell, &mut point);
            for (coordinate, unit) in point.iter().zip(images.iter()) {
                (image.iter_mut().zip(unit)).for_each(|(sum, unit)| *sum += coordinate * unit);
            }
        };
        let mut curve = match code {
            Code::Number(_) => Curve::number(column, Vec::new(), dimensions),
            Code::Category(code) => Curve::category(column, code.count(), dimensions),
        };
        if curve.knots().is_some() {
            image_of(1.0, curve.line_mut());
        }
        image_of(f32::NAN, curve.blank_mut());
        let count = curve.values().len();
        (0..count).for_each(|place| image_of(place as f32, curve.value_mut(place)));
        curve
    };
    let columns = encoding.codes().iter().zip(encoding.ranges()).enumerate();
    let curves = columns.map(curve).collect();
    Ok(Embedding::new(curves, encoding.codes().len())?)
}

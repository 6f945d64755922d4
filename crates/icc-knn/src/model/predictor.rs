//! The arithmetic of a classifier: from a row's cells to its place, and from there to a vote.

use fknn::{Classifier, Curve, Embedding, Votes, padded};
use icc_kernels::{CellBlock, Cells, Points, is_blank};
use icc_table::Table;

use crate::{
    Result,
    encoding::{Code, Encoded, Encoding},
};

/// Everything that decides a classifier's answers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Predictor {
    pub encoding: Encoding,
    /// Without one, a row's place is its encoded point, as in the published algorithm.
    pub embedding: Option<Embedding>,
    pub classifier: Classifier,
    /// A row is unfamiliar past this squared distance from every prototype.
    pub novelty_limit: f32,
    /// The columns whose blanks were learnt from, so that they make no row incomplete.
    pub known_blanks: Vec<usize>,
}

impl Predictor {
    /// A vote among encoded points, in which no row is unfamiliar.
    pub fn plain(encoding: Encoding, classifier: Classifier) -> Self {
        Self {
            encoding,
            embedding: None,
            classifier,
            novelty_limit: f32::MAX,
            known_blanks: Vec::new(),
        }
    }

    /// The number of its first columns, which are not sparse.
    pub fn dense_columns(&self) -> usize {
        (self.embedding.as_ref()).map_or(self.encoding.codes().len(), Embedding::dense_columns)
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

    /// The places of rows of [cells](Self::cells).
    pub fn places<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Points {
        let cells = cells.into();
        match (&self.embedding, cells.dense()) {
            (Some(embedding), _) => embedding.places(cells),
            (None, Some(dense)) => self.encoding.points_of_cells(dense),
            (None, None) => Points::zeros(cells.rows(), self.encoding.width()),
        }
    }

    pub fn votes<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Votes {
        (self.classifier).votes(self.places(cells).block(), self.novelty_limit)
    }

    /// Whether the parts fit together, so that no call can panic.
    pub fn is_valid(&self) -> bool {
        let codes = self.encoding.codes();
        let fits = |curve: &Curve| match (&codes[curve.column], curve.knots()) {
            (Code::Number(_), knots) => knots.is_some(),
            (Code::Category(code), knots) => {
                knots.is_none() && curve.values().len() == code.count()
            }
        };
        let dimensions = self.classifier.prototypes().columns();
        self.encoding.is_valid()
            && self.novelty_limit >= 0.0
            && self.known_blanks.is_sorted_by(|a, b| a < b)
            && self.known_blanks.iter().all(|&at| at < codes.len())
            && self.encoding.keeps_zeros(self.dense_columns())
            && match &self.embedding {
                Some(embedding) => {
                    (embedding.columns(), embedding.dimensions()) == (codes.len(), dimensions)
                        && embedding.curves().iter().all(fits)
                }
                None => self.encoding.width() == dimensions,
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

//! The arithmetic of a classifier: from a row's cells to its place, and from there to a vote.

use std::borrow::Cow;

use fknn::{CellBlock, Cells, Classifier, Curve, Embedding, LANES, Lines, Votes};
use icc_kernels::Points;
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

    /// The lines and the vote, if it was trained on sparse rows.
    pub fn lines(&self) -> Option<Lines<'_>> {
        Some(Lines {
            lines: self.embedding.as_ref()?.sparse_lines()?,
            classifier: &self.classifier,
        })
    }

    /// The cells of a table that has exactly its columns. They are sparse only if both are.
    pub fn cells(&self, table: &Table) -> Result<Encoded<Cells>> {
        Ok(match self.lines() {
            Some(_) => self.encoding.stored_cells(table)?,
            None => self.with_known_blanks(self.encoding.cells(table)?).into(),
        })
    }

    /// Counts no known blank among the gaps of a row that has a value.
    pub fn with_known_blanks(&self, mut encoded: Encoded) -> Encoded {
        let columns = encoded.columns.len() as u32;
        for (gaps, cells) in encoded.gaps.iter_mut().zip(encoded.points.iter()) {
            if (1..columns).contains(gaps) {
                let known = self.known_blanks.iter().filter(|&&at| cells[at].is_nan());
                *gaps -= known.count() as u32;
            }
        }
        encoded
    }

    /// The places of rows of [cells](Self::cells).
    pub fn places<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Points {
        match (&self.embedding, cells.into()) {
            (Some(embedding), cells) => embedding.places(cells),
            (None, CellBlock::Dense(cells)) => self.encoding.points_of_cells(cells),
            (None, CellBlock::Sparse(_)) => unreachable!("only lines take sparse cells"),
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
            && (self.lines().is_none() || self.encoding.keeps_zeros())
            && match &self.embedding {
                Some(embedding) => {
                    (embedding.columns(), embedding.dimensions()) == (codes.len(), dimensions)
                        && embedding.curves().iter().all(fits)
                }
                None => self.encoding.width() == dimensions,
            }
    }
}

/// `map`, with rows of zeros added until their number suits an [`Embedding`].
pub(crate) fn padded(map: &Points) -> Cow<'_, Points> {
    let mut map = Cow::Borrowed(map);
    while !map.rows().is_multiple_of(LANES) {
        let zeros = vec![0.0; map.columns()];
        map.to_mut().push(&zeros);
    }
    map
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

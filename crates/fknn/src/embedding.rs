//! A row's place in the learnt space: the sum of its columns' curves.

use std::{borrow::Cow, ops::Range};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{Block, CellBlock, Points, TILE_ROWS, Tile, with_simd};
use rayon::prelude::*;

use crate::{
    Curve, Error, LANES, Monotone,
    classifier::{in_range, require},
    lookup::{Lookup, gather},
    sparse,
};

/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 8 * TILE_ROWS;

/// What takes a row of [cells](icc_kernels::Cells) to its place.
///
/// A dense column has a curve, or else plays no part. A sparse column has only a line through zero,
/// so that it costs nothing in a row where it is zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    pub(crate) curves: Vec<Curve>,
    dense_columns: usize,
    /// Dimensions × curves: the curves' lines as one matrix.
    pub(crate) lines: Points,
    /// Sparse columns × dimensions.
    pub(crate) sparse_lines: Points,
}

impl Embedding {
    /// Joins curves, at least one, for rows of so many dense `columns`.
    pub fn new(curves: Vec<Curve>, columns: usize) -> Result<Self, Error> {
        let dimensions = curves.first().map_or(1, |curve| curve.table.columns());
        Self::with_sparse(curves, columns, Points::zeros(0, dimensions))
    }

    /// The same for rows that go on with a sparse column for each row of `sparse_lines`. Such a
    /// column adds its number times its line, and its blank adds nothing.
    pub fn with_sparse(
        curves: Vec<Curve>,
        dense_columns: usize,
        sparse_lines: Points,
    ) -> Result<Self, Error> {
        let dimensions = sparse_lines.columns();
        require(
            curves.len() + sparse_lines.rows() > 0 && dimensions.is_multiple_of(LANES),
            "there must be curves or lines, in a multiple of 16 dimensions",
        )?;
        require(
            in_range(sparse_lines.values()),
            "a line is not finite, or too large",
        )?;
        (curves.iter()).try_for_each(|curve| curve.check(dense_columns, dimensions))?;
        let mut embedding = Self {
            lines: Points::zeros(dimensions, curves.len().max(1)),
            curves,
            dense_columns,
            sparse_lines,
        };
        embedding.collect_lines();
        Ok(embedding)
    }

    /// The curves of the dense columns.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// The line of each sparse column.
    pub fn sparse_lines(&self) -> &Points {
        &self.sparse_lines
    }

    /// Gives up the curves and the sparse columns' lines.
    pub fn into_parts(self) -> (Vec<Curve>, Points) {
        (self.curves, self.sparse_lines)
    }

    /// The number of columns that are dense. They come first.
    pub fn dense_columns(&self) -> usize {
        self.dense_columns
    }

    /// The number of all columns.
    pub fn columns(&self) -> usize {
        self.dense_columns.saturating_add(self.sparse_lines.rows())
    }

    /// The length of a place.
    pub fn dimensions(&self) -> usize {
        self.lines.rows()
    }

    /// The place of each row of `cells`, on all threads for many rows.
    ///
    /// # Panics
    /// If the cells have other columns.
    pub fn places<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Points {
        let (cells, dimensions) = (cells.into(), self.dimensions());
        let mut places = Points::zeros(cells.rows(), dimensions);
        let piece = |placer: &mut Placer, (piece, places): (usize, &mut [f32])| {
            let first = piece * PIECE_ROWS;
            let cells = cells.slice(first..first + places.len() / dimensions);
            let tiles = cells
                .dense()
                .into_iter()
                .flat_map(|it| it.chunks(TILE_ROWS));
            for (places, cells) in places.chunks_mut(TILE_ROWS * dimensions).zip(tiles) {
                placer.locate(self, cells);
                placer.place(self, places);
            }
            if let Some(cells) = cells.sparse() {
                sparse::add_places(&self.sparse_lines, cells, places);
            }
        };
        if cells.rows() <= PIECE_ROWS {
            piece(&mut Placer::new(self), (0, places.values_mut()));
        } else {
            let pieces = (places.values_mut()).par_chunks_mut(PIECE_ROWS * dimensions);
            (pieces.enumerate()).for_each_init(|| Placer::new(self), piece);
        }
        places
    }

    /// Has the columns with `directions` keep them, by [`Monotone::project`] or by [`Monotone::finish`].
    pub fn constrain(
        &mut self,
        directions: &[Monotone],
        points: Range<usize>,
        how: fn(&Monotone, &mut Curve, Range<usize>),
    ) {
        for direction in directions {
            let own = self
                .curves
                .iter_mut()
                .filter(|it| it.column == direction.column);
            own.for_each(|curve| how(direction, curve, points.clone()));
        }
        self.collect_lines();
    }

    /// Brings `lines` up to date with the curves.
    pub(crate) fn collect_lines(&mut self) {
        let count = self.curves.len();
        for (at, curve) in self.curves.iter().enumerate() {
            let rows = self.lines.values_mut().chunks_exact_mut(count);
            rows.zip(curve.line()).for_each(|(row, &it)| row[at] = it);
        }
    }
}

/// `map`, with rows of zeros added until their number suits an [`Embedding`].
pub fn padded(map: &Points) -> Cow<'_, Points> {
    let mut map = Cow::Borrowed(map);
    while !map.rows().is_multiple_of(LANES) {
        let zeros = vec![0.0; map.columns()];
        map.to_mut().push(&zeros);
    }
    map
}

/// Scratch space for placing a tile of rows.
pub(crate) struct Placer {
    cells: Tile,
    /// Per curve, what its line is multiplied by.
    pub numbers: Tile,
    pub lookups: Vec<Lookup>,
    along_lines: Tile,
}

impl Placer {
    pub fn new(embedding: &Embedding) -> Self {
        Self {
            cells: Tile::new(embedding.dense_columns),
            numbers: Tile::new(embedding.lines.columns()),
            lookups: vec![Lookup::EMPTY; embedding.curves.len()],
            along_lines: Tile::new(embedding.dimensions()),
        }
    }

    /// Sets the `numbers` and `lookups` for up to a tile of rows.
    pub fn locate(&mut self, embedding: &Embedding, cells: Block<'_>) {
        self.cells.load(cells);
        self.numbers.set_rows(cells.rows());
        with_simd!(simd => locate(simd, self, &embedding.curves));
    }

    /// Writes the places of the rows that were located.
    pub fn place(&mut self, embedding: &Embedding, places: &mut [f32]) {
        (self.numbers).map_into(embedding.lines.block(), &mut self.along_lines);
        self.along_lines.unload(places);
        let pairs = self
            .lookups
            .iter()
            .zip(embedding.curves.iter().map(Curve::table));
        with_simd!(simd => gather(simd, pairs, places, embedding.dimensions()));
    }
}

#[simd]
fn locate<S: Simd>(simd: S, placer: &mut Placer, curves: &[Curve]) {
    let outs = placer.numbers.iter_mut().zip(&mut placer.lookups);
    for (curve, (numbers, lookup)) in curves.iter().zip(outs) {
        let cells = &placer.cells;
        *numbers = curve.locate(simd, &cells[curve.column], cells.rows(), lookup);
    }
}

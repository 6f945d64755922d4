//! A row's place in the learnt space: the sum of its columns' curves.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{Block, Points, TILE_ROWS, Tile, with_simd};
use rayon::prelude::*;

use crate::{
    CellBlock, Curve, Error, LANES,
    classifier::{in_range, require},
    lookup::{Lookup, gather},
    sparse,
};

/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 8 * TILE_ROWS;

/// Curves that take a row of cells to its place.
///
/// A cell is a scaled number, the place of a category from 0, NaN for a blank, or
/// [`ABSENT`](crate::ABSENT). A column without a curve plays no part.
///
/// A [sparse](Self::sparse) embedding has only a line through zero for each column, so that a row
/// costs no more than its cells that are not zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    pub(crate) curves: Vec<Curve>,
    columns: usize,
    /// Dimensions × curves: the curves' lines as one matrix.
    pub(crate) lines: Points,
    /// Columns × dimensions, in place of the curves.
    pub(crate) sparse_lines: Option<Points>,
}

impl Embedding {
    /// Joins curves, at least one, for rows of so many `columns`.
    pub fn new(curves: Vec<Curve>, columns: usize) -> Result<Self, Error> {
        let dimensions = curves.first().map_or(0, |curve| curve.table.columns());
        require(
            dimensions > 0 && dimensions.is_multiple_of(LANES),
            "there must be curves, in a multiple of 16 dimensions",
        )?;
        (curves.iter()).try_for_each(|curve| curve.check(columns, dimensions))?;
        let mut embedding = Self {
            lines: Points::zeros(dimensions, curves.len()),
            curves,
            columns,
            sparse_lines: None,
        };
        embedding.collect_lines();
        Ok(embedding)
    }

    /// The embedding in which each column adds its number times its row of `lines`, and a blank
    /// adds nothing.
    pub fn sparse(lines: Points) -> Result<Self, Error> {
        require(
            lines.rows() > 0 && lines.columns().is_multiple_of(LANES) && in_range(lines.values()),
            "there must be finite lines, in a multiple of 16 dimensions",
        )?;
        Ok(Self {
            curves: Vec::new(),
            columns: lines.rows(),
            lines: Points::zeros(lines.columns(), 1),
            sparse_lines: Some(lines),
        })
    }

    /// The line of each column, if the embedding is [sparse](Self::sparse).
    pub fn sparse_lines(&self) -> Option<&Points> {
        self.sparse_lines.as_ref()
    }

    /// The curves. A [sparse](Self::sparse) embedding has none.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// Gives up the curves.
    pub fn into_curves(self) -> Vec<Curve> {
        self.curves
    }

    /// The number of cells in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The length of a place.
    pub fn dimensions(&self) -> usize {
        self.lines.rows()
    }

    /// The place of each row of `cells`, on all threads for many rows.
    ///
    /// # Panics
    /// If the cells are sparse and the embedding is not.
    pub fn places<'a>(&self, cells: impl Into<CellBlock<'a>>) -> Points {
        match (&self.sparse_lines, cells.into()) {
            (Some(lines), cells) => sparse::places(lines, cells),
            (None, CellBlock::Dense(cells)) => self.along_curves(cells),
            (None, CellBlock::Sparse(_)) => panic!("curves need dense cells"),
        }
    }

    fn along_curves(&self, cells: Block<'_>) -> Points {
        let mut places = Points::zeros(cells.rows(), self.dimensions());
        let piece = |placer: &mut Placer, (piece, places): (usize, &mut [f32])| {
            let first = piece * PIECE_ROWS;
            let tiles = cells.slice(first..cells.rows()).chunks(TILE_ROWS);
            for (places, cells) in places.chunks_mut(TILE_ROWS * self.dimensions()).zip(tiles) {
                placer.locate(self, cells);
                placer.place(self, places);
            }
        };
        if cells.rows() <= PIECE_ROWS {
            piece(&mut Placer::new(self), (0, places.values_mut()));
        } else {
            let pieces = (places.values_mut()).par_chunks_mut(PIECE_ROWS * self.dimensions());
            pieces
                .enumerate()
                .for_each_init(|| Placer::new(self), piece);
        }
        places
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
            cells: Tile::new(if embedding.curves.is_empty() {
                0
            } else {
                embedding.columns
            }),
            numbers: Tile::new(embedding.curves.len()),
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

//! Where a partition's memberships come from, and the pass that reads them a tile at a time.

use icc_kernels::{Block, Interrupted, Pass, Points, Source, TILE_ROWS, map_in_order};

use crate::shares::Shares;

const PIECE_ROWS: usize = 4096;

#[derive(Clone)]
pub(crate) enum Assignment<'a> {
    Labels(&'a [u32]),
    Stored(&'a Points),
    Computed(&'a (dyn Fn(Block<'_>) -> Points + Sync)),
    Centres(Pass<'a>),
}

/// Rows, and how they belong to clusters.
pub(crate) struct Assigned<'a> {
    pub points: &'a dyn Source,
    pub clusters: usize,
    pub assignment: Assignment<'a>,
}

/// What a pass reads of [`Shares`]. Its points cost time in proportion to the columns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    Memberships,
    PointsToo,
}

impl Assigned<'_> {
    pub fn is_crisp(&self) -> bool {
        matches!(self.assignment, Assignment::Labels(_))
    }

    /// Folds pieces of the rows in parallel, a tile at a time, and merges them in row order.
    pub fn fold<T: Send>(
        &self,
        reads: Reads,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Block<'_>, &Shares) + Sync,
        merge: impl FnMut(T),
    ) -> Result<(), Interrupted> {
        let turns = reads == Reads::PointsToo || matches!(self.assignment, Assignment::Centres(_));
        let columns = if turns { self.points.columns() } else { 0 };
        let clusters = if self.is_crisp() { 0 } else { self.clusters };
        let fold_piece = |first_row: usize, piece: Block<'_>| {
            let computed = match &self.assignment {
                Assignment::Computed(memberships) => memberships(piece),
                _ => Points::zeros(0, 1),
            };
            let (mut sums, mut shares) = (start(), Shares::new(columns, clusters));
            for (first, rows) in (0..).step_by(TILE_ROWS).zip(piece.chunks(TILE_ROWS)) {
                let in_piece = first..first + rows.rows();
                let in_source = first_row + in_piece.start..first_row + in_piece.end;
                if turns {
                    shares.points.load(rows);
                }
                let (points, out) = (&shares.points, &mut shares.memberships);
                match &self.assignment {
                    Assignment::Labels(labels) => {
                        shares.labels[..rows.rows()].copy_from_slice(&labels[in_source]);
                    }
                    Assignment::Stored(stored) => out.load(stored.block().slice(in_source)),
                    Assignment::Computed(_) => out.load(computed.block().slice(in_piece)),
                    Assignment::Centres(pass) => pass.tile_memberships(points, out),
                }
                shares.finish(rows);
                add(&mut sums, rows, &shares);
            }
            sums
        };
        map_in_order(self.points, PIECE_ROWS, fold_piece, merge)
    }
}

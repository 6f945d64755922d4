//! Each row's cluster of largest membership.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{Pass, Rule, shortlist::Shortlists};
use crate::{Block, TILE_ROWS, distance::rounding_share, simd::LEAST_DISTANCE, with_simd};

/// Distances that differ by more than this share, times m, give different memberships.
const RESOLUTION: f64 = 2e-5;
/// Memberships that a thread holds at once.
const MEMBERSHIPS_IN_FLIGHT: usize = 1 << 18;

impl Pass<'_> {
    /// The position of the first largest of each row's [`memberships`](Self::memberships), on all
    /// threads.
    pub fn labels(&self, block: Block<'_>) -> Vec<usize> {
        let pieces: Vec<_> = block.chunks(self.piece_rows(block.rows())).collect();
        let labels = pieces.into_par_iter().map(|piece| self.label_piece(piece));
        labels.collect::<Vec<_>>().concat()
    }

    fn label_piece(&self, piece: Block<'_>) -> Vec<usize> {
        if !self.screens(piece) {
            return self.labels_from_memberships(piece);
        }
        let mut labels = vec![None; piece.rows()];
        with_simd!(simd => find_clear_winners(simd, self, piece, &mut labels));
        let unclear: Vec<usize> = (0..piece.rows())
            .filter(|&row| labels[row].is_none())
            .collect();
        let settled = self.labels_from_memberships(piece.select(&unclear).block());
        for (row, label) in unclear.into_iter().zip(settled) {
            labels[row] = Some(label);
        }
        labels.into_iter().flatten().collect()
    }

    fn labels_from_memberships(&self, block: Block<'_>) -> Vec<usize> {
        let mut labels = Vec::with_capacity(block.rows());
        let rows = (MEMBERSHIPS_IN_FLIGHT.div_ceil(self.shape().0)).next_multiple_of(TILE_ROWS);
        for rows in block.chunks(rows) {
            labels.extend(self.memberships(rows).iter().map(winner));
        }
        labels
    }
}

/// The position of the first largest of some memberships.
#[inline]
pub fn winner(memberships: &[f32]) -> usize {
    let mut best = 0;
    for (cluster, &membership) in memberships.iter().enumerate() {
        if membership > memberships[best] {
            best = cluster;
        }
    }
    best
}

/// Labels the rows whose nearest centre leads by more than rounding could undo.
#[simd]
fn find_clear_winners<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    piece: Block<'_>,
    labels: &mut [Option<usize>],
) {
    let (clusters, columns) = pass.shape();
    let ratio = match pass.rule {
        Rule::Fuzzy { m } => (1.0 + RESOLUTION * m) as f32,
        _ => 1.0,
    };
    let centres = (pass.screen(simd), pass.centres.points());
    let mut lists = Shortlists::new(pass.screen(simd), columns);
    for (rows, labels) in piece.chunks(TILE_ROWS).zip(labels.chunks_mut(TILE_ROWS)) {
        if !lists.fill(simd, centres, rows, (ratio, &[]), clusters / 4) {
            return;
        }
        let [mut nearest, mut second] = [[f32::INFINITY; TILE_ROWS]; 2];
        for candidate in &lists.candidates {
            let row = usize::from(candidate.row);
            let distance = lists.distances[candidate.place as usize][row];
            second[row] = second[row].min(distance.max(nearest[row]));
            if distance < nearest[row] {
                (nearest[row], labels[row]) = (distance, Some(candidate.centre as usize));
            }
        }
        for (row, rounding) in lists.tile.rows.roundings.iter().enumerate() {
            // A centre's squared norm is at most 2|x|² + 2d.
            let norms = 3.0 * rounding.squared_norm + 2.0 * nearest[row];
            let margin = 2.0 * rounding_share(columns) * norms + LEAST_DISTANCE;
            if second[row] <= nearest[row] * ratio + margin {
                labels[row] = None;
            }
        }
    }
}

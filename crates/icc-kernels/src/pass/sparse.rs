//! The pass over rows that each belong to only a few of many clusters.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Pass, Precision, Rule, Sums, Weighting, add_all, shortlist::Shortlists};
use crate::{Block, Points, TILE_ROWS, moments::add_multiple, tile::row_weights};

/// Smaller shares of a row are below the resolution of `f32`, and may be left out.
const LEAST_SHARE_LOG2: f64 = -24.0;
/// At reduced precision, smaller ones move a centre less than rounding to 16 bits does.
const REDUCED_SHARE_LOG2: f64 = -16.0;
/// In a cluster that has less than this share of the mean mass, those could add up to much of it.
const STARVED_MASS: f64 = 1e-3;

impl Pass<'_> {
    /// A pass that leaves nothing out of the clusters that have next to no mass in `sums`, if any.
    pub(super) fn for_starved(&self, sums: &Sums) -> Option<Self> {
        if !self.is_integral() || self.rule == Rule::Crisp {
            return None;
        }
        let clusters = sums.mass.len();
        let least = STARVED_MASS * sums.mass.iter().sum::<f64>() / clusters as f64;
        let starved: Vec<usize> = (0..clusters).filter(|&it| sums.mass[it] < least).collect();
        (!starved.is_empty()).then(|| Self {
            starved,
            ..self.clone()
        })
    }
}

/// Adds tiles of `piece` to `sums` until one has too many candidates. Returns the rows added.
#[simd]
pub(super) fn add<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    piece: Block<'_>,
    weighting: Weighting,
    sums: &mut Sums,
) -> usize {
    let (clusters, columns) = pass.shape();
    // The dense pass that is the alternative is twice as fast at reduced precision.
    let (most, least_share_log2) = match pass.precision {
        Precision::Full => (clusters / 4, LEAST_SHARE_LOG2),
        Precision::Reduced => (clusters / 10, REDUCED_SHARE_LOG2),
    };
    let ratio = match pass.rule {
        Rule::Fuzzy { m } => (least_share_log2 * (1.0 - m)).exp2() as f32,
        _ => 1.0,
    };
    let centres = (pass.screen(simd), pass.centres.points());
    let mut lists = Shortlists::new(pass.screen(simd), columns);
    let (mut moments, mut added) = (None, 0);
    for rows in piece.chunks(TILE_ROWS) {
        if !lists.fill(simd, centres, rows, (ratio, &pass.starved), most) {
            break;
        }
        let moments = moments.get_or_insert_with(|| Points::zeros(clusters, columns));
        let shares = &mut lists.distances;
        sums.objective += f64::from(pass.rule.apply(shares, &row_weights(rows), weighting));
        for candidate in &lists.candidates {
            let (row, cluster) = (candidate.row.into(), candidate.centre as usize);
            let share = shares[candidate.place as usize][row];
            if share > 0.0 {
                sums.mass[cluster] += f64::from(share);
                add_multiple(simd, moments.row_mut(cluster), share, rows.row(row));
            }
        }
        added += rows.rows();
    }
    if let Some(moments) = moments {
        add_all(&mut sums.moments, moments.values());
    }
    added
}

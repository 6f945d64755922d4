//! The sums over rows from which the linear-time indices follow.
//!
//! Moments are summed in `f64`, because scatter within clusters is found by subtraction.

use fearless_simd::{f64x4, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{
    Block, Interrupted, Stripe, Sums, TILE_ROWS, add_all,
    simd::{exp2, log2},
    with_simd,
};

use crate::{
    Index,
    assignment::{Assigned, Reads},
    shares::Shares,
};

type Wide = [f64; TILE_ROWS];

/// Which of the costlier sums to take.
#[derive(Clone, Copy)]
struct OptionalSums {
    hard: bool,
    plain: bool,
    powered: bool,
    entropy: bool,
    products: bool,
}

/// The `objective` of each [`Sums`] is the weighted `Σ |x|²`.
pub(crate) struct ClusterSums {
    /// Weighted by hard labels. Its masses are always taken.
    pub hard: Sums,
    /// Weighted by memberships; empty for a crisp partition.
    pub plain: Sums,
    /// Weighted by memberships to the power m; likewise.
    pub powered: Sums,
    /// `Σ x xᵀ`, columns × columns; empty unless a determinant needs it.
    pub products: Vec<f64>,
    /// `Σ u²`.
    pub squared_shares: f64,
    /// `−Σ u log₂ u`.
    pub entropy_bits: f64,
    /// Per cluster, the sum over its rows of second-largest over largest membership.
    pub runner_up_ratios: Vec<f64>,
    /// Per cluster, the weight of its rows whose largest membership is below `(1 + c) / 2c`.
    pub undecided: Vec<f64>,
}

impl ClusterSums {
    /// One pass, which takes only the sums that `indices` need.
    pub fn take(partition: &Assigned<'_>, m: f32, indices: &[Index]) -> Result<Self, Interrupted> {
        use Index::*;
        let (clusters, columns) = (partition.clusters, partition.points.columns());
        let any = |needing: &[Index]| needing.iter().any(|index| indices.contains(index));
        let fuzzy = !partition.is_crisp();
        let (plain, powered) = (any(&[Icc, IccDet, Efld, EfldDet]), any(&[XieBeni]));
        let hard = any(&[
            Fld,
            FldDet,
            CalinskiHarabasz,
            DaviesBouldin,
            DaviesBouldinSquared,
        ]);
        let wanted = OptionalSums {
            hard: hard || !fuzzy && (plain || powered),
            plain: fuzzy && plain,
            powered: fuzzy && powered,
            entropy: any(&[Mpe]),
            products: clusters > columns && any(&[EfldDet, FldDet]),
        };
        let (reads, widened) = match hard || plain || powered {
            true => (Reads::PointsToo, columns),
            false => (Reads::Memberships, 0),
        };
        let mut total = Self::zeros(clusters, columns, wanted);
        partition.fold(
            reads,
            || {
                (
                    Self::zeros(clusters, columns, wanted),
                    vec![[0.0; TILE_ROWS]; widened],
                )
            },
            |(tally, wide), rows, shares| {
                with_simd!(simd => add_tile(simd, tally, rows, shares, wide, wanted, m));
            },
            |(tally, _)| total.merge(&tally),
        )?;
        if !fuzzy {
            total.squared_shares = total.hard.mass.iter().sum();
        }
        Ok(total)
    }

    fn zeros(clusters: usize, columns: usize, wanted: OptionalSums) -> Self {
        let only_if = |wanted, count| if wanted { count } else { 0 };
        Self {
            hard: Sums::zeros(clusters, only_if(wanted.hard, columns)),
            plain: Sums::zeros(only_if(wanted.plain, clusters), columns),
            powered: Sums::zeros(only_if(wanted.powered, clusters), columns),
            products: vec![0.0; only_if(wanted.products, columns * columns)],
            squared_shares: 0.0,
            entropy_bits: 0.0,
            runner_up_ratios: vec![0.0; clusters],
            undecided: vec![0.0; clusters],
        }
    }

    fn merge(&mut self, other: &Self) {
        self.hard.merge(&other.hard);
        self.plain.merge(&other.plain);
        self.powered.merge(&other.powered);
        add_all(&mut self.products, &other.products);
        self.squared_shares += other.squared_shares;
        self.entropy_bits += other.entropy_bits;
        add_all(&mut self.runner_up_ratios, &other.runner_up_ratios);
        add_all(&mut self.undecided, &other.undecided);
    }
}

#[simd]
fn add_tile<S: Simd>(
    simd: S,
    tally: &mut ClusterSums,
    rows: Block<'_>,
    shares: &Shares,
    columns: &mut [Wide],
    wanted: OptionalSums,
    m: f32,
) {
    let mut norms = [0.0; TILE_ROWS];
    for (wide, stripe) in columns.iter_mut().zip(shares.points.iter()) {
        for row in 0..TILE_ROWS {
            wide[row] = f64::from(stripe[row]);
            norms[row] += wide[row] * wide[row];
        }
    }
    let (columns, weights) = (&*columns, widen(&shares.weights));
    tally.hard.objective += dot(simd, &weights, &norms);
    add_hard(simd, tally, rows, shares, wanted);
    for (cluster, stripe) in shares.memberships.iter().enumerate() {
        let memberships = widen(stripe);
        let weighted = times(&weights, &memberships);
        tally.squared_shares += dot(simd, &weighted, &memberships);
        if wanted.plain {
            add_moments(simd, &mut tally.plain, cluster, &weighted, columns, &norms);
        }
        let mut logs = Stripe::ZERO;
        if wanted.entropy || wanted.powered {
            for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                logs.store::<S>(
                    row,
                    log2(simd, stripe.load(simd, row).max(f32::MIN_POSITIVE)),
                );
            }
            tally.entropy_bits -= dot(simd, &weighted, &widen(&logs));
        }
        if wanted.powered {
            // u^m as u · u^(m−1), which is exactly zero where u is.
            let mut rest = *stripe;
            if m != 2.0 {
                for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
                    rest.store::<S>(row, exp2(simd, logs.load(simd, row) * (m - 1.0)));
                }
            }
            let powered = times(&weighted, &widen(&rest));
            add_moments(simd, &mut tally.powered, cluster, &powered, columns, &norms);
        }
    }
    for (products, column) in tally.products.chunks_exact_mut(rows.columns()).zip(columns) {
        let weighted = times(&weights, column);
        for (product, other) in products.iter_mut().zip(columns) {
            *product += dot(simd, &weighted, other);
        }
    }
}

#[inline(always)]
fn add_hard<S: Simd>(
    simd: S,
    tally: &mut ClusterSums,
    rows: Block<'_>,
    shares: &Shares,
    wanted: OptionalSums,
) {
    let clusters = tally.undecided.len() as f32;
    let decided = (1.0 + clusters) / (2.0 * clusters);
    let (mut ratios, mut undecided) = (Stripe::ZERO, Stripe::ZERO);
    for row in 0..TILE_ROWS {
        ratios[row] = shares.second[row] / shares.first[row];
        undecided[row] = f32::from(shares.first[row] < decided);
    }
    for (row, label, weight) in shares.members() {
        tally.hard.mass[label] += weight;
        tally.runner_up_ratios[label] += weight * f64::from(ratios[row]);
        tally.undecided[label] += weight * f64::from(undecided[row]);
        if !wanted.hard {
            continue;
        }
        // Left to itself, the compiler vectorises only rows much longer than is common.
        let moments = &mut tally.hard.moments[label * rows.columns()..][..rows.columns()];
        let ((quads, rest), (value_quads, last_values)) =
            (moments.as_chunks_mut::<4>(), rows.row(row).as_chunks::<4>());
        for (quad, values) in quads.iter_mut().zip(value_quads) {
            let values = f64x4::load_array(simd, values.map(f64::from));
            values
                .mul_add(weight, f64x4::load_array(simd, *quad))
                .store_array(quad);
        }
        for (moment, &value) in rest.iter_mut().zip(last_values) {
            *moment += weight * f64::from(value);
        }
    }
}

#[inline(always)]
fn add_moments<S: Simd>(
    simd: S,
    sums: &mut Sums,
    cluster: usize,
    weights: &Wide,
    columns: &[Wide],
    norms: &Wide,
) {
    sums.mass[cluster] += dot(simd, weights, &[1.0; TILE_ROWS]);
    sums.objective += dot(simd, weights, norms);
    for (moment, column) in sums.moments[cluster * columns.len()..]
        .iter_mut()
        .zip(columns)
    {
        *moment += dot(simd, weights, column);
    }
}

#[inline(always)]
fn widen(stripe: &Stripe) -> Wide {
    let mut wide = [0.0; TILE_ROWS];
    for row in 0..TILE_ROWS {
        wide[row] = f64::from(stripe[row]);
    }
    wide
}

#[inline(always)]
fn times(a: &Wide, b: &Wide) -> Wide {
    let mut product = *a;
    for row in 0..TILE_ROWS {
        product[row] *= b[row];
    }
    product
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Wide, b: &Wide) -> f64 {
    let lanes = S::f64s::LEN;
    let mut sums = [S::f64s::splat(simd, 0.0); 4];
    for vector in 0..TILE_ROWS / lanes {
        let rows = vector * lanes..(vector + 1) * lanes;
        let (a, b) = (
            S::f64s::from_slice(simd, &a[rows.clone()]),
            S::f64s::from_slice(simd, &b[rows]),
        );
        sums[vector % 4] = a.mul_add(b, sums[vector % 4]);
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
}

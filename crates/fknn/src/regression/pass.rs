//! The loss of points alone and its derivatives, a tile of rows at a time.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use icc_kernels::{
    Points, Stripe, TILE_ROWS, Tile,
    simd::{exp2, log2, only_where},
    with_simd,
};
use rayon::prelude::*;

use crate::{
    Embedding, Labelled, Link, Truth, curve::LINE, embedding::Placer, lookup::scatter, sparse,
};

/// The rows are cut into at most this many pieces, whose sums are added in order,
const MOST_PIECES: usize = 8;
/// each of at least this many rows.
const PIECE_ROWS: usize = 2048;

/// Sums over the weighted rows.
pub(super) struct Derivatives {
    pub loss: f64,
    /// The squared errors of amounts.
    pub squares: f64,
    /// Terms × outputs, as the points are.
    pub gradient: Points,
    /// Likewise the second derivatives, if they were wanted. A row between two knots is shared out.
    pub curvature: Points,
    /// Per block of lines, the Hessian of the mean class.
    pub grams: Vec<Points>,
}

impl Derivatives {
    /// The same for weights that are so many `times` as large.
    pub fn scale(&mut self, times: f32) {
        (self.loss, self.squares) = (
            self.loss * f64::from(times),
            self.squares * f64::from(times),
        );
        for sums in [&mut self.gradient, &mut self.curvature]
            .into_iter()
            .chain(&mut self.grams)
        {
            sums.values_mut().iter_mut().for_each(|it| *it *= times);
        }
    }

    /// Of the intercepts.
    pub fn mean_curvature(&self) -> f64 {
        let all = self.curvature.row(0);
        f64::from(all.iter().sum::<f32>()).max(1e-30) / all.len() as f64
    }
}

pub(super) struct Pass<'a> {
    data: Labelled<'a>,
    class_count: usize,
    /// Kish's effective number of rows.
    pub rows: f64,
    /// What makes the weights add up to that.
    per_weight: f32,
    /// What the loss is divided by. It is one for classes.
    pub dispersion: f32,
}

/// One derivative's sums, laid out as an embedding's tables are.
struct Sums {
    tile: Tile,
    rows: Points,
    intercepts: Vec<f32>,
    lines: Points,
    tables: Vec<Points>,
    sparse_lines: Points,
}

impl<'a> Pass<'a> {
    pub fn new(data: Labelled<'a>, class_count: usize, dispersion: f32) -> Self {
        let weights = || {
            data.rows
                .iter()
                .map(|&row| f64::from(data.cells.weight(row)))
        };
        let per_weight = weights().sum::<f64>() / weights().map(|it| it * it).sum::<f64>();
        Self {
            data,
            class_count,
            rows: per_weight * weights().sum::<f64>(),
            per_weight: per_weight as f32,
            dispersion,
        }
    }

    /// The derivatives at some `points`, which are also given as an `embedding` whose tables hold
    /// these `terms`. With the columns of each block of `lines`, the second derivatives too.
    pub fn run(
        &self,
        embedding: &Embedding,
        points: &Points,
        terms: &[usize],
        lines: Option<&[&[usize]]>,
    ) -> Derivatives {
        let rows = self.data.rows;
        // A piece must have more cells to visit than sums to add up.
        let cells = rows.len() * self.data.cells.cells_per_row();
        let pieces = (rows.len() / PIECE_ROWS).min(cells / (8 * terms.len()));
        let size = rows.len().div_ceil(pieces.clamp(1, MOST_PIECES));
        let piece = |rows| self.piece(rows, embedding, points.row(0), lines);
        let pieces =
            Vec::from_par_iter(rows.par_chunks(size.next_multiple_of(TILE_ROWS)).map(piece));

        let zeros = |rows| Points::zeros(rows, points.columns());
        let mut all = Derivatives {
            loss: 0.0,
            squares: 0.0,
            gradient: zeros(points.rows()),
            curvature: zeros(lines.map_or(0, |_| points.rows())),
            grams: Vec::new(),
        };
        for ([loss, squares], sums, grams) in pieces {
            (all.loss, all.squares) = (all.loss + loss, all.squares + squares);
            for (sums, total) in sums
                .into_iter()
                .zip([&mut all.gradient, &mut all.curvature])
            {
                sums.add_to(terms, total);
            }
            for (total, gram) in all.grams.iter_mut().zip(&grams) {
                add(total.values_mut(), gram.values());
            }
            if all.grams.is_empty() {
                all.grams = grams;
            }
        }
        all
    }

    /// The loss and the squared errors of some rows, the sums of each derivative, and the Gram matrices.
    fn piece(
        &self,
        rows: &[usize],
        embedding: &Embedding,
        intercepts: &[f32],
        lines: Option<&[&[usize]]>,
    ) -> ([f64; 2], Vec<Sums>, Vec<Points>) {
        let (data, dimensions, outputs) = (self.data, embedding.dimensions(), intercepts.len());
        let (mut placer, mut loss) = (Placer::new(embedding), [0.0; 2]);
        let per_weight = self.per_weight / self.dispersion;
        let (mut places, mut scores) =
            (Points::zeros(TILE_ROWS, dimensions), Tile::new(dimensions));
        let mut dense = Points::zeros(TILE_ROWS, embedding.dense_columns().max(1));
        let orders = 1 + usize::from(lines.is_some());
        let mut sums = Vec::from_iter((0..orders).map(|_| Sums::new(embedding, outputs)));
        let blocks = lines.unwrap_or_default();
        let square = |size: usize| Points::zeros(size, size);
        let mut grams = Vec::from_iter(blocks.iter().map(|it| square(it.len())));

        for own in rows.chunks(TILE_ROWS) {
            // The last row fills the tile, with no weight.
            let rows: [usize; TILE_ROWS] = std::array::from_fn(|at| own[at.min(own.len() - 1)]);
            let mut weights = Stripe(rows.map(|row| per_weight * data.cells.weight(row)));
            weights[own.len()..].fill(0.0);
            let first = (self.class_count - outputs) as f32;
            let truths = Stripe(rows.map(|row| data.truth.number(row) - first));
            match data.cells.dense() {
                Some(cells) => {
                    for (at, row) in rows.into_iter().enumerate() {
                        dense.row_mut(at).copy_from_slice(cells.row(row));
                    }
                    placer.locate(embedding, dense.block());
                    placer.place(embedding, places.values_mut());
                }
                None => places.values_mut().fill(0.0),
            }
            let mut stored = data.cells.sparse().map(|cells| cells.select(&rows));
            if let Some(cells) = &stored {
                sparse::add_places(&embedding.sparse_lines, cells.block(), places.values_mut());
            }
            scores.load(places.block());
            let (scores, facts) = (&mut scores[..outputs], [&truths, &weights]);
            let own = with_simd!(simd => match data.truth {
                Truth::Classes(_) => [differentiate(simd, scores, intercepts, facts, &mut sums), 0.0],
                Truth::Amounts(it) => differentiate_amounts(simd, (&scores[0], intercepts[0]), it.link, facts, &mut sums),
            });
            loss = [0, 1].map(|at| loss[at] + f64::from(own[at]));

            for sums in &mut sums {
                sums.add_tile(&placer);
                if let Some(cells) = &mut stored {
                    sparse::add_gradient(
                        &mut sums.sparse_lines,
                        cells.block(),
                        sums.rows.values(),
                        1.0,
                    );
                    cells.cells_mut().for_each(|(_, cell)| *cell *= *cell);
                }
            }
            for (block, gram) in blocks.iter().zip(&mut grams) {
                add_gram(&placer.numbers, block, &sums[1].tile[..outputs], gram);
            }
        }
        (loss, sums, grams)
    }
}

impl Sums {
    fn new(embedding: &Embedding, outputs: usize) -> Self {
        let zeros = |rows: usize| Points::zeros(rows, embedding.dimensions());
        Self {
            tile: Tile::new(embedding.dimensions()),
            rows: zeros(TILE_ROWS),
            intercepts: vec![0.0; outputs],
            lines: zeros(embedding.lines.columns()),
            tables: Vec::from_iter(embedding.curves.iter().map(|it| zeros(it.table.rows()))),
            sparse_lines: zeros(embedding.sparse_lines.rows()),
        }
    }

    /// Adds the derivatives in its tile to the terms of the rows that were located.
    fn add_tile(&mut self, placer: &Placer) {
        self.tile.unload(self.rows.values_mut());
        (placer.numbers).add_weighted_rows(self.rows.block(), &self.tile, self.lines.values_mut());
        with_simd!(simd => {
            scatter(simd, placer.lookups.iter().zip(&mut self.tables), &self.rows);
            for (total, stripe) in self.intercepts.iter_mut().zip(self.tile.iter()) {
                *total += stripe.sum(simd);
            }
        });
    }

    fn add_to(mut self, terms: &[usize], total: &mut Points) {
        add(total.row_mut(0), &self.intercepts);
        for (table, line) in self.tables.iter_mut().zip(self.lines.iter()) {
            table.row_mut(LINE).copy_from_slice(line);
        }
        let tables = self.tables.iter().chain([&self.sparse_lines]);
        for (&term, sums) in terms.iter().zip(tables.flat_map(Points::iter)) {
            add(total.row_mut(term), sums);
        }
    }
}

fn add(totals: &mut [f32], parts: &[f32]) {
    (totals.iter_mut().zip(parts)).for_each(|(total, part)| *total += part);
}

/// Adds the products of some `columns` of a tile of `numbers`, weighted by the mean of `curvatures`.
fn add_gram(numbers: &Tile, columns: &[usize], curvatures: &[Stripe], gram: &mut Points) {
    let (mut roots, mut tile) = (Stripe::ZERO, Tile::new(columns.len()));
    let mut rows = Points::zeros(TILE_ROWS, columns.len());
    with_simd!(_ => {
        curvatures.iter().for_each(|own| add(&mut *roots, &**own));
        roots.iter_mut().for_each(|it| *it = (*it / curvatures.len() as f32).sqrt());
        for (own, &column) in tile.iter_mut().zip(columns) {
            (0..TILE_ROWS).for_each(|row| own[row] = roots[row] * numbers[column][row]);
        }
    });
    tile.unload(rows.values_mut());
    tile.add_weighted_rows(rows.block(), &tile, gram.values_mut());
}

/// Sets the derivatives by the `scores` in the tile of each of the `sums`, and returns the loss. A
/// lone output stands against a class whose score is zero.
#[simd]
fn differentiate<S: Simd>(
    simd: S,
    scores: &mut [Stripe],
    intercepts: &[f32],
    [truths, weights]: [&Stripe; 2],
    sums: &mut [Sums],
) -> f32 {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let unlisted = S::f32s::splat(simd, if scores.len() == 1 { 0.0 } else { f32::MIN });
    let mut loss = zero;
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (truth, weight) = (truths.load(simd, row), weights.load(simd, row));
        let (mut largest, mut own) = (unlisted, zero);
        for (class, (scores, &intercept)) in scores.iter_mut().zip(intercepts).enumerate() {
            let score = (scores.load(simd, row) + intercept) * LOG2_E;
            scores.store::<S>(row, score);
            largest = largest.max(score);
            own += only_where::<S>(truth.simd_eq(class as f32), score);
        }
        // The bound keeps products of memberships out of the slow subnormal range.
        let mut total = exp2(simd, (unlisted - largest).max(-30.0));
        for scores in scores.iter_mut() {
            let strength = exp2(simd, (scores.load(simd, row) - largest).max(-30.0));
            scores.store::<S>(row, strength);
            total += strength;
        }
        loss = (log2(simd, total) + (largest - own)).mul_add(weight, loss);
        let per_strength = one / total;
        for (class, strengths) in scores.iter().enumerate() {
            let membership = strengths.load(simd, row) * per_strength;
            let is_own = only_where::<S>(truth.simd_eq(class as f32), one);
            sums[0].tile[class].store::<S>(row, weight * (membership - is_own));
            if let Some(second) = sums.get_mut(1) {
                let curvature = membership * (one - membership).max(1e-7);
                second.tile[class].store::<S>(row, weight * curvature);
            }
        }
    }
    LN_2 * loss.reduce_sum()
}

/// The same for amounts, with the sum of their squared errors. The link's bounds play no part, which
/// keeps the loss convex.
#[simd]
fn differentiate_amounts<S: Simd>(
    simd: S,
    (scores, intercept): (&Stripe, f32),
    link: Link,
    [truths, weights]: [&Stripe; 2],
    sums: &mut [Sums],
) -> [f32; 2] {
    let [mut loss, mut squares] = [S::f32s::splat(simd, 0.0); 2];
    for row in (0..TILE_ROWS).step_by(S::f32s::LEN) {
        let (truth, weight) = (truths.load(simd, row), weights.load(simd, row));
        let score = scores.load(simd, row) + intercept;
        let (error, deviance, curvature) = if link.multiplies {
            let score = score.max(Link::LEAST_LOGARITHM).min(20.0);
            let (amount, wanted) = (
                exp2(simd, score * LOG2_E),
                log2(simd, truth.max(1e-30)) * LN_2,
            );
            (
                amount - truth,
                truth.mul_add(wanted - score, amount - truth),
                weight * amount,
            )
        } else {
            (
                score - truth,
                (score - truth) * (score - truth) * 0.5,
                weight,
            )
        };
        loss = deviance.mul_add(weight, loss);
        squares = (error * error).mul_add(weight, squares);
        sums[0].tile[0].store::<S>(row, weight * error);
        if let Some(second) = sums.get_mut(1) {
            second.tile[0].store::<S>(row, curvature);
        }
    }
    [loss.reduce_sum(), squares.reduce_sum()]
}

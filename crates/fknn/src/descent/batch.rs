//! One tile of rows in one step: from their cells to their gradient.

use icc_kernels::{Points, Random, TILE_ROWS, random_stream, with_simd};
use rand::{RngExt, seq::SliceRandom};

use super::{
    Labelled, NOISE_POOL,
    loss::{Loss, Voters},
    prototypes::Prototypes,
};
use crate::{CellBlock, Embedding, LANES, SparsePoints, embedding::Placer, sparse};

const DRAWS_PER_SHUFFLE: usize = 8;

pub(super) struct Batch {
    /// The rows are in one of these two.
    pub cells: Points,
    pub sparse_cells: SparsePoints,
    pub classes: [u32; TILE_ROWS],
    pub placer: Placer,
    /// The prototypes that these rows see, in the order of the gradient of `loss`.
    pub visible: Vec<usize>,
    pub loss: Loss,
    /// Per curve, the gradient for its line.
    pub line_gradient: Points,
    places: Points,
    voters: Voters,
    /// Per class, its prototypes in a random order. A draw takes a run of them.
    shuffled: Vec<Vec<usize>>,
    draws: usize,
    random: Random,
}

impl Batch {
    pub fn new(embedding: &Embedding, prototypes: &Prototypes, random: &mut Random) -> Self {
        let (visible, dimensions) = (prototypes.visible(), embedding.dimensions());
        let dense_rows = embedding.sparse_lines().map_or(TILE_ROWS, |_| 0);
        Self {
            cells: Points::zeros(dense_rows, embedding.columns()),
            sparse_cells: SparsePoints::new(embedding.columns()),
            classes: [0; TILE_ROWS],
            placer: Placer::new(embedding),
            visible: Vec::new(),
            loss: Loss::new(visible, dimensions),
            line_gradient: Points::zeros(embedding.curves.len(), dimensions),
            places: Points::zeros(TILE_ROWS, dimensions),
            voters: Voters {
                points: Points::zeros(visible, dimensions),
                per_class: prototypes.members.iter().map(|it| it.1).collect(),
                log_weights: vec![0.0; visible],
                exponent: 1.0,
            },
            shuffled: prototypes.members.iter().map(|it| it.0.clone()).collect(),
            draws: 0,
            random: random_stream(random.random(), 0),
        }
    }

    pub fn fill(&mut self, data: Labelled<'_>, rows: [usize; TILE_ROWS]) {
        self.classes = rows.map(|row| data.classes[row]);
        match data.cells {
            CellBlock::Dense(cells) => {
                for (at, row) in rows.into_iter().enumerate() {
                    self.cells.row_mut(at).copy_from_slice(cells.row(row));
                }
            }
            CellBlock::Sparse(cells) => self.sparse_cells = cells.select(&rows),
        }
    }

    /// Sets every gradient. `noise` is a pool of draws to add to the numbers.
    pub fn compute(&mut self, embedding: &Embedding, prototypes: &Prototypes, noise: &[f32]) {
        self.draw_voters(prototypes);
        if let Some(lines) = embedding.sparse_lines() {
            self.places.values_mut().fill(0.0);
            sparse::add_places(lines, self.sparse_cells.block(), self.places.values_mut());
            return self.compute_loss(prototypes);
        }
        self.placer.locate(embedding, self.cells.block());
        with_simd!(_ => for (numbers, curve) in self.placer.numbers.iter_mut().zip(&embedding.curves) {
            if curve.knots().is_some() {
                let draws = &noise[self.random.random_range(..NOISE_POOL)..][..TILE_ROWS];
                (0..TILE_ROWS).for_each(|row| numbers[row] += draws[row]);
            }
        });
        self.placer.place(embedding, self.places.values_mut());
        self.compute_loss(prototypes);
        self.line_gradient.values_mut().fill(0.0);
        self.placer.numbers.add_weighted_rows(
            self.loss.place_gradient.block(),
            &self.loss.place_gradient_tile,
            self.line_gradient.values_mut(),
        );
    }

    fn compute_loss(&mut self, prototypes: &Prototypes) {
        let label_noise = (self.classes).map(|class| prototypes.label_noise[class as usize]);
        (self.loss).compute(&self.places, &self.classes, &label_noise, &self.voters);
    }

    /// All rows of the tile see the same prototypes, so those that are hidden cost no time. The
    /// visible ones of a class vote for the hidden ones too.
    fn draw_voters(&mut self, prototypes: &Prototypes) {
        self.visible.clear();
        self.voters.exponent = prototypes.log_exponent.exp();
        for (own, &(_, visible)) in self.shuffled.iter_mut().zip(&prototypes.members) {
            if self.draws.is_multiple_of(DRAWS_PER_SHUFFLE) {
                own.shuffle(&mut self.random);
            }
            let (before, after) = own.split_at(self.random.random_range(..=own.len()));
            let stands_for = (own.len() as f32 / visible as f32).ln();
            for &prototype in after.iter().chain(before).take(visible) {
                let log_weight = prototypes.log_weights[prototype] + stands_for;
                self.voters.log_weights[self.visible.len()] = log_weight;
                self.visible.push(prototype);
            }
        }
        self.draws += 1;
        let (width, points) = (
            prototypes.points.columns() / LANES,
            prototypes.points.values(),
        );
        let (from, to) = (
            points.as_chunks::<LANES>().0,
            self.voters.points.values_mut().as_chunks_mut().0,
        );
        with_simd!(_ => for part in 0..width {
            for (at, &prototype) in self.visible.iter().enumerate() {
                to[at * width + part] = from[prototype * width + part];
            }
        });
    }
}

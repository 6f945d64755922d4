//! One tile of rows in one step: from their cells to their gradient.

use icc_kernels::{Points, Random, SparsePoints, Stripe, TILE_ROWS, random_stream, with_simd};
use rand::{RngExt, seq::SliceRandom};

use super::{
    Labelled,
    loss::{AmountLoss, Loss, Voters},
    prototypes::Prototypes,
    settings::NOISE_POOL,
};
use crate::{Embedding, LANES, embedding::Placer, sparse};

const DRAWS_PER_SHUFFLE: usize = 8;

pub(super) struct Batch {
    /// The two parts of the rows. One that has no columns holds no rows.
    pub dense: Points,
    pub sparse: SparsePoints,
    /// Each row's class or amount.
    pub truths: Stripe,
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
    /// Without a loss for `amounts`, the rows are of classes.
    pub fn new(
        embedding: &Embedding,
        prototypes: &Prototypes,
        amounts: Option<AmountLoss>,
        random: &mut Random,
    ) -> Self {
        let (visible, dimensions) = (prototypes.visible(), embedding.dimensions());
        let columns = embedding.dense_columns();
        Self {
            dense: Points::zeros(if columns > 0 { TILE_ROWS } else { 0 }, columns.max(1)),
            sparse: SparsePoints::new(0),
            truths: Stripe::ZERO,
            placer: Placer::new(embedding),
            visible: Vec::new(),
            loss: Loss::new(visible, dimensions, prototypes.space, amounts),
            line_gradient: Points::zeros(embedding.curves.len(), dimensions),
            places: Points::zeros(TILE_ROWS, dimensions),
            voters: Voters {
                places: Points::zeros(visible, dimensions),
                points_scale: prototypes.points_scale,
                per_class: prototypes.members.iter().map(|it| it.1).collect(),
                log_weights: vec![0.0; visible],
                values: vec![0.0; visible],
                exponent: 1.0,
            },
            shuffled: prototypes.members.iter().map(|it| it.0.clone()).collect(),
            draws: 0,
            random: random_stream(random.random(), 0),
        }
    }

    pub fn fill(&mut self, data: Labelled<'_>, rows: [usize; TILE_ROWS]) {
        self.truths = Stripe(rows.map(|row| data.truth.number(row)));
        if let Some(cells) = data.cells.dense() {
            for (at, row) in rows.into_iter().enumerate() {
                self.dense.row_mut(at).copy_from_slice(cells.row(row));
            }
        }
        if let Some(cells) = data.cells.sparse() {
            self.sparse = cells.select(&rows);
        }
    }

    /// Sets every gradient. `noise` is a pool of draws to add to the numbers.
    pub fn compute(&mut self, embedding: &Embedding, prototypes: &Prototypes, noise: &[f32]) {
        self.draw_voters(prototypes);
        let has_curves = !embedding.curves.is_empty();
        match has_curves {
            true => self.place_along_curves(embedding, noise),
            false => self.places.values_mut().fill(0.0),
        }
        if self.sparse.block().rows() > 0 {
            let places = self.places.values_mut();
            sparse::add_places(&embedding.sparse_lines, self.sparse.block(), places);
        }
        (self.loss).compute(
            &mut self.places,
            &self.truths,
            &prototypes.label_noise,
            &self.voters,
        );
        if has_curves {
            self.line_gradient.values_mut().fill(0.0);
            self.placer.numbers.add_weighted_rows(
                self.loss.place_gradient.block(),
                &self.loss.place_gradient_tile,
                self.line_gradient.values_mut(),
            );
        }
    }

    fn place_along_curves(&mut self, embedding: &Embedding, noise: &[f32]) {
        self.placer.locate(embedding, self.dense.block());
        with_simd!(_ => for (numbers, curve) in self.placer.numbers.iter_mut().zip(&embedding.curves) {
            if curve.knots().is_some() {
                let draws = &noise[self.random.random_range(..NOISE_POOL)..][..TILE_ROWS];
                (0..TILE_ROWS).for_each(|row| numbers[row] += draws[row]);
            }
        });
        self.placer.place(embedding, self.places.values_mut());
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
        if !prototypes.values.is_empty() {
            let values = self.voters.values.iter_mut().zip(&self.visible);
            values.for_each(|(value, &prototype)| *value = prototypes.values[prototype]);
        }
        self.draws += 1;
        let (width, points) = (
            prototypes.places.columns() / LANES,
            prototypes.places.values(),
        );
        let (from, to) = (
            points.as_chunks::<LANES>().0,
            self.voters.places.values_mut().as_chunks_mut().0,
        );
        with_simd!(_ => for part in 0..width {
            for (at, &prototype) in self.visible.iter().enumerate() {
                to[at * width + part] = from[prototype * width + part];
            }
        });
    }
}

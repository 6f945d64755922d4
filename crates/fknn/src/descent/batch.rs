//! One tile of rows in one step: from their cells to their slopes.

use icc_kernels::{Points, Random, TILE_ROWS, random_stream, with_simd};
use rand::{RngExt, seq::SliceRandom};

use super::{
    Labelled, NOISE_POOL,
    loss::{Loss, Voters},
    prototypes::Prototypes,
};
use crate::{Embedding, embedding::Placer};

pub(super) struct Batch {
    pub cells: Points,
    pub classes: [u32; TILE_ROWS],
    pub placer: Placer,
    /// The prototypes that these rows see, in the order of the slopes of `loss`.
    pub visible: Vec<usize>,
    pub loss: Loss,
    /// Per curve, the slopes along its line.
    pub along_lines: Points,
    places: Points,
    voters: Voters,
    /// Per class, its prototypes in the order of the last draw.
    shuffled: Vec<Vec<usize>>,
    random: Random,
}

impl Batch {
    pub fn new(embedding: &Embedding, prototypes: &Prototypes, random: &mut Random) -> Self {
        let (visible, dimensions) = (prototypes.visible(), embedding.dimensions());
        Self {
            cells: Points::zeros(TILE_ROWS, embedding.columns()),
            classes: [0; TILE_ROWS],
            placer: Placer::new(embedding),
            visible: Vec::new(),
            loss: Loss::new(visible, dimensions),
            along_lines: Points::zeros(embedding.curves.len(), dimensions),
            places: Points::zeros(TILE_ROWS, dimensions),
            voters: Voters {
                points: Points::zeros(visible, dimensions),
                classes: vec![0; visible],
                log_weights: vec![0.0; visible],
                exponent: 1.0,
            },
            shuffled: prototypes.members.iter().map(|it| it.0.clone()).collect(),
            random: random_stream(random.random(), 0),
        }
    }

    pub fn fill(&mut self, data: Labelled<'_>, rows: [usize; TILE_ROWS]) {
        self.classes = rows.map(|row| data.classes[row]);
        for (at, row) in rows.into_iter().enumerate() {
            self.cells.row_mut(at).copy_from_slice(data.cells.row(row));
        }
    }

    /// Sets all slopes. `noise` is a pool of draws to add to the numbers.
    pub fn compute(&mut self, embedding: &Embedding, prototypes: &Prototypes, noise: &[f32]) {
        self.draw_voters(prototypes);
        self.placer.locate(embedding, self.cells.block());
        with_simd!(_ => for (numbers, curve) in self.placer.numbers.iter_mut().zip(&embedding.curves) {
            if curve.knots().is_some() {
                let draws = &noise[self.random.random_range(..NOISE_POOL)..][..TILE_ROWS];
                (0..TILE_ROWS).for_each(|row| numbers[row] += draws[row]);
            }
        });
        self.placer.place(embedding, self.places.values_mut());
        let label_noise = (self.classes).map(|class| prototypes.label_noise[class as usize]);
        (self.loss).compute(&self.places, &self.classes, &label_noise, &self.voters);
        self.along_lines.values_mut().fill(0.0);
        self.placer.numbers.add_weighted_rows(
            self.loss.along_places.block(),
            &self.loss.along_place_tile,
            self.along_lines.values_mut(),
        );
    }

    /// All rows of the tile see the same prototypes, so those that are hidden cost no time. The
    /// visible ones of a class vote for the hidden ones too.
    fn draw_voters(&mut self, prototypes: &Prototypes) {
        self.visible.clear();
        self.voters.exponent = prototypes.log_exponent.exp();
        for (own, &(_, visible)) in self.shuffled.iter_mut().zip(&prototypes.members) {
            let stands_for = (own.len() as f32 / visible as f32).ln();
            for &prototype in &*own.partial_shuffle(&mut self.random, visible).0 {
                let (at, voters) = (self.visible.len(), &mut self.voters);
                (voters.points.row_mut(at)).copy_from_slice(prototypes.points.row(prototype));
                voters.classes[at] = prototypes.classes[prototype];
                voters.log_weights[at] = prototypes.log_weights[prototype] + stands_for;
                self.visible.push(prototype);
            }
        }
    }
}

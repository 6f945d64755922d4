//! Perturbed copies of the training rows, which keep prototypes from memorising single rows.

use std::hint::black_box;

use icc_kernels::{Block, Points, Random, TILE_ROWS, squared_distance, standard_normal};
use rand::RngExt;
use rayon::prelude::*;

use super::{Refinement, pull::Batch};
use crate::{Classifier, by_class};

/// Normal draws are read from a pool this long, at a random offset for each row.
const NOISE_POOL: usize = 1 << 13;
/// The rows of a class that are copied at a time to find their homes.
const PIECE_ROWS: usize = 2048;
/// A table of more values is unlikely to be in cache, so its rows are touched before use.
const CACHED_VALUES: usize = 1 << 18;

pub(super) struct Jitter<'a> {
    settings: &'a Refinement,
    rows: Block<'a>,
    classes: &'a [u32],
    /// The rows of each class.
    members: Vec<Vec<usize>>,
    prototypes: &'a Points,
    /// For each row, the nearest starting prototype of its class.
    homes: Vec<u32>,
    noise: Vec<f32>,
}

/// What chance decided for one copy.
#[derive(Clone, Copy, Default)]
struct Draw {
    lender: usize,
    borrowed: f32,
    noise_offset: usize,
}

/// Standard normal draws for [`Jitter::new`].
pub(super) fn noise_pool(columns: usize, random: &mut Random) -> Vec<f64> {
    (0..NOISE_POOL + columns)
        .map(|_| standard_normal(random))
        .collect()
}

impl<'a> Jitter<'a> {
    pub fn new(
        settings: &'a Refinement,
        start: &'a Classifier,
        rows: Block<'a>,
        classes: &'a [u32],
        noise_pool: &[f64],
    ) -> Self {
        let members = by_class(classes, start.class_count());
        let (homes, squares) = homes(start, rows, &members);
        let deviation = f64::from(settings.noise) * (squares / rows.values().len() as f64).sqrt();
        Self {
            settings,
            rows,
            classes,
            members,
            prototypes: start.prototypes(),
            homes,
            noise: (noise_pool.iter())
                .map(|draw| (deviation * draw) as f32)
                .collect(),
        }
    }

    /// Fills `batch` with perturbed copies of the `drawn` rows.
    ///
    /// Each stage is a short loop of its own, so that its reads from all over memory overlap.
    pub fn fill(&self, drawn: &[usize; TILE_ROWS], batch: &mut Batch) {
        let (columns, random) = (self.rows.columns(), &mut batch.random);
        batch.classes = drawn.map(|row| self.classes[row]);
        let mut swaps = Vec::new();
        let mut draws = [Draw::default(); TILE_ROWS];
        for (place, draw) in draws.iter_mut().enumerate() {
            let classmates = &self.members[batch.classes[place] as usize];
            let [lender, donor] = [(); 2].map(|()| random.random_range(..classmates.len()));
            let noise_offset = random.random_range(..NOISE_POOL);
            let sign = if random.random() { 1.0 } else { -1.0 };
            for _ in 0..(self.settings.swapped * columns as f32 + random.random::<f32>()) as usize {
                swaps.push((place, classmates[donor], random.random_range(..columns)));
            }
            *draw = Draw {
                lender: classmates[lender],
                borrowed: sign * self.settings.borrowed,
                noise_offset,
            };
        }
        if self.rows.values().len() > CACHED_VALUES {
            for (&row, draw) in drawn.iter().zip(&draws) {
                for row in [row, draw.lender] {
                    let values = self.rows.row(row);
                    black_box((values[0], values[columns - 1], self.homes[row]));
                }
            }
        }
        // Giving up some of the row's own offset keeps the class about as spread out as it was.
        let given_up = 0.3 * self.settings.borrowed;
        let outs = batch.rows.values_mut().chunks_exact_mut(columns);
        for ((out, &row), draw) in outs.zip(drawn).zip(&draws) {
            let (own, lent) = (self.with_home(row), self.with_home(draw.lender));
            let noise = &self.noise[draw.noise_offset..];
            mix(out, own, lent, [given_up, draw.borrowed], noise);
        }
        for (place, donor, column) in swaps {
            batch.rows.row_mut(place)[column] =
                self.rows.row(donor)[column] + self.noise[draws[place].noise_offset + column];
        }
    }

    fn with_home(&self, row: usize) -> (&[f32], &[f32]) {
        (
            self.rows.row(row),
            self.prototypes.row(self.homes[row] as usize),
        )
    }
}

/// A function of its own, so that the compiler knows that `out` overlaps none of the rest.
#[inline(never)]
fn mix(
    out: &mut [f32],
    (own, home): (&[f32], &[f32]),
    (lent, lent_home): (&[f32], &[f32]),
    [given_up, borrowed]: [f32; 2],
    noise: &[f32],
) {
    let (own, lent) = (own.iter().zip(home), lent.iter().zip(lent_home));
    for ((out, noise), ((value, home), (lent, lent_home))) in
        out.iter_mut().zip(noise).zip(own.zip(lent))
    {
        *out = value - given_up * (value - home) + borrowed * (lent - lent_home) + noise;
    }
}

/// Each row's nearest prototype of its own class, and the sum of the squared distances to those.
/// A class without prototypes stays at the first one, and adds nothing.
fn homes(start: &Classifier, rows: Block<'_>, members: &[Vec<usize>]) -> (Vec<u32>, f64) {
    let of_class = |(own, members): (&Vec<usize>, &Vec<usize>)| {
        let prototypes = start.prototypes().select(own);
        let Ok(finder) = Classifier::new(prototypes, vec![0; own.len()], 1) else {
            return Vec::new();
        };
        let of_piece = |members: &[usize]| {
            let rows = rows.select(members);
            let (mut homes, mut squares) = (Vec::with_capacity(members.len()), 0.0);
            for (row, nearest) in rows.iter().zip(finder.nearest(rows.block(), 1)) {
                homes.push(own[nearest] as u32);
                squares += f64::from(squared_distance(row, finder.prototypes().row(nearest)));
            }
            (homes, squares)
        };
        members.par_chunks(PIECE_ROWS).map(of_piece).collect()
    };
    let owned = by_class(start.classes(), start.class_count());
    let found: Vec<Vec<(Vec<u32>, f64)>> = owned.par_iter().zip(members).map(of_class).collect();
    let mut homes = vec![0; rows.rows()];
    for (members, pieces) in members.iter().zip(&found) {
        for (&row, &home) in members.iter().zip(pieces.iter().flat_map(|piece| &piece.0)) {
            homes[row] = home;
        }
    }
    (homes, found.iter().flatten().map(|piece| piece.1).sum())
}

//! Perturbed copies of the training rows, which keep prototypes from memorising single rows.

use icc_kernels::{Block, Points, Random, squared_distance, standard_normal};
use rand::RngExt;
use rayon::prelude::*;

use super::Refinement;
use crate::Classifier;

/// Normal draws are read from a pool this long, at a random offset for each row.
const NOISE_POOL: usize = 1 << 13;

pub(super) struct Jitter<'a> {
    settings: &'a Refinement,
    rows: Block<'a>,
    classes: &'a [u32],
    /// The rows of each class.
    members: Vec<Vec<usize>>,
    /// Each row less the nearest starting prototype of its class.
    residuals: Points,
    noise: Vec<f32>,
}

impl<'a> Jitter<'a> {
    pub fn new(
        settings: &'a Refinement,
        start: &Classifier,
        rows: Block<'a>,
        classes: &'a [u32],
        random: &mut Random,
    ) -> Self {
        let members = by_class(classes, start.class_count());
        let homes: Vec<(Points, Vec<usize>)> = (by_class(start.classes(), start.class_count())
            .par_iter()
            .zip(&members))
        .map(|(own, members)| {
            let prototypes = start.prototypes().select(own);
            let finder = Classifier::new(prototypes.clone(), vec![0; own.len()], 1);
            (
                prototypes,
                finder.map_or(Vec::new(), |finder| {
                    finder.nearest(rows.select(members).block(), 1)
                }),
            )
        })
        .collect();
        let mut residuals = Points::zeros(rows.rows(), rows.columns());
        let mut squares = 0.0;
        for (members, (prototypes, nearest)) in members.iter().zip(&homes) {
            for (&row, &home) in members.iter().zip(nearest) {
                let pairs = rows.row(row).iter().zip(prototypes.row(home));
                residuals
                    .row_mut(row)
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(residual, (x, v))| *residual = x - v);
                squares += f64::from(squared_distance(rows.row(row), prototypes.row(home)));
            }
        }
        let deviation = f64::from(settings.noise) * (squares / rows.values().len() as f64).sqrt();
        let noise = (0..NOISE_POOL + rows.columns())
            .map(|_| (deviation * standard_normal(random)) as f32)
            .collect();
        Self {
            settings,
            rows,
            classes,
            members,
            residuals,
            noise,
        }
    }

    /// Writes a perturbed copy of `row` to `out`.
    pub fn copy(&self, row: usize, random: &mut Random, out: &mut [f32]) {
        let classmates = &self.members[self.classes[row] as usize];
        let mut classmate = || classmates[random.random_range(..classmates.len())];
        let (lender, donor) = (self.residuals.row(classmate()), self.rows.row(classmate()));
        let noise = &self.noise[random.random_range(..NOISE_POOL)..][..out.len()];
        let borrowed = if random.random() {
            self.settings.borrowed
        } else {
            -self.settings.borrowed
        };
        // Giving up some of the row's own residual keeps the class about as spread out as it was.
        let given_up = 0.3 * self.settings.borrowed;
        let own = self.rows.row(row).iter().zip(self.residuals.row(row));
        for ((out, (value, residual)), (lent, noise)) in
            out.iter_mut().zip(own).zip(lender.iter().zip(noise))
        {
            *out = value - given_up * residual + borrowed * lent + noise;
        }
        for _ in 0..(self.settings.swapped * out.len() as f32 + random.random::<f32>()) as usize {
            let column = random.random_range(..out.len());
            out[column] = donor[column] + noise[column];
        }
    }
}

/// The places at which each class stands in `classes`.
pub fn by_class(classes: &[u32], class_count: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); class_count];
    for (place, &class) in classes.iter().enumerate() {
        members[class as usize].push(place);
    }
    members
}

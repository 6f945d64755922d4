//! Completing rows for a fit: each blank takes the cell of the row that is nearest in the other
//! cells (nearest-neighbour hot deck).
//!
//! Completed rows are spread as complete ones would be, so every method and index can read them as
//! they are. A median or a mean would put rows between the clusters.

use std::ops::Range;

use icc_encoding::Encoding;
use icc_kernels::{Points, Source, random_stream, with_simd};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Result, selection::draw_sample};

/// The donors have about this many values,
const VALUES: usize = 1 << 17;
/// within these bounds on their number.
const DONORS: (usize, usize) = (256, 2048);
/// If so many of a row's nearest lack the cell too, no donor is like it, and it takes the median.
const NEIGHBOURS: usize = 32;
/// All blanks take the median in a column that has more than this share of them. Each of its few
/// cells would be copied to a whole patch of rows, which would then look like a cluster.
const MOST_BLANK: f32 = 0.6;
/// The donors' own blanks are filled this many times, each from better distances than the last.
const ROUNDS: usize = 2;
/// The squared distance that is added between rows of different given clusters.
const APART: f32 = 100.0;

/// A sample of the rows, whose cells fill the blanks of all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Donors {
    columns: Vec<Column>,
    /// Coordinates × donors, with no blanks.
    coordinates: Points,
    /// Each donor's given cluster, or nothing.
    clusters: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Column {
    range: Range<usize>,
    /// Infinity for each donor that lacks the cell, and zero for the others. Empty if none may give.
    barred: Vec<f32>,
    /// The coordinates of the median, or of the blend of all categories.
    middle: Vec<f32>,
}

impl Donors {
    /// Draws them from `rows`, in which NaN marks a blank. Rows with given `clusters` take from
    /// their own, and the list is otherwise empty.
    pub fn draw(rows: &dyn Source, encoding: &Encoding, clusters: &[u32]) -> Result<Self> {
        let sample = draw_sample(rows, (VALUES / rows.columns()).clamp(DONORS.0, DONORS.1), 0)?;
        let mut completed = sample.points.clone();
        let mut columns = Vec::new();
        for (code, range) in encoding.codes().iter().zip(encoding.ranges()) {
            let (mut barred, mut middle) = (vec![0.0; completed.rows()], vec![0.0; range.len()]);
            code.put_point(f32::NAN, &mut middle);
            for (donor, barred) in barred.iter_mut().enumerate() {
                if completed.row(donor)[range.start].is_nan() {
                    *barred = f32::INFINITY;
                    completed.row_mut(donor)[range.clone()].copy_from_slice(&middle);
                }
            }
            let blanks = barred.iter().filter(|bar| bar.is_infinite()).count();
            if blanks as f32 > MOST_BLANK * barred.len() as f32 {
                barred.clear();
            }
            columns.push(Column {
                range,
                barred,
                middle,
            });
        }
        let cluster = |&row: &usize| clusters.get(row).copied();
        let mut donors = Self {
            columns,
            coordinates: completed.transposed(),
            clusters: sample.rows.iter().filter_map(cluster).collect(),
        };
        for _ in 0..ROUNDS {
            completed.clone_from(&sample.points);
            donors.complete(0, &mut completed, &donors.clusters);
            donors.coordinates = completed.transposed();
        }
        Ok(donors)
    }

    /// Fills the blanks of `points`, whose `first` has this number among the given `clusters`.
    pub fn complete(&self, first: usize, points: &mut Points, clusters: &[u32]) {
        let rows = points.values_mut().par_chunks_mut(self.coordinates.rows());
        let incomplete = (rows.enumerate().with_min_len(16))
            .filter(|(_, point)| point.iter().any(|value| value.is_nan()));
        let scratch = || vec![0.0; self.coordinates.columns()];
        incomplete.for_each_init(scratch, |distances, (row, point)| {
            distances.fill(0.0);
            let own = clusters.get(first + row);
            for (distance, cluster) in distances.iter_mut().zip(&self.clusters) {
                *distance = APART * f32::from(own != Some(cluster));
            }
            with_simd!(_ => self.complete_row(first + row, point, distances));
        });
    }

    #[inline(always)]
    fn complete_row(&self, row: usize, point: &mut [f32], distances: &mut [f32]) {
        for (at, &value) in point.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
            self.add_squares(at, value, distances);
        }
        for column in &self.columns {
            if !point[column.range.start].is_nan() {
                continue;
            }
            let Some(donor) = column.nearest(distances, row) else {
                point[column.range.clone()].copy_from_slice(&column.middle);
                continue;
            };
            // The next blank's donor must suit this cell too.
            for at in column.range.clone() {
                point[at] = self.coordinates.row(at)[donor];
                self.add_squares(at, point[at], distances);
            }
        }
    }

    #[inline(always)]
    fn add_squares(&self, coordinate: usize, value: f32, distances: &mut [f32]) {
        for (distance, other) in distances.iter_mut().zip(self.coordinates.row(coordinate)) {
            *distance += (value - other) * (value - other);
        }
    }
}

impl Column {
    /// The nearest donor that has this cell. The number of the `row` seeds the draw among equals.
    #[inline(always)]
    fn nearest(&self, distances: &[f32], row: usize) -> Option<usize> {
        // The bits of distances sort as they do, and their minimum vectorises.
        let keys = || (distances.iter().zip(&self.barred)).map(|(it, bar)| (it + bar).to_bits());
        let least = keys().fold(u32::MAX, u32::min);
        let nearer = distances.iter().map(|it| u32::from(it.to_bits() < least));
        if least >= f32::INFINITY.to_bits() || nearer.sum::<u32>() as usize > NEIGHBOURS {
            return None;
        }
        let equals: u32 = keys().map(|key| u32::from(key == least)).sum();
        let drawn = random_stream(0, row as u64).random_range(0..equals);
        let mut nearest = keys().enumerate().filter(|&(_, key)| key == least);
        nearest.nth(drawn as usize).map(|(donor, _)| donor)
    }
}

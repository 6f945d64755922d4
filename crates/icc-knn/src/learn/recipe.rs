//! How many prototypes the default preset uses and how hard it regularises them, by how much
//! fine detail and how many rows the table has.

use fknn::{Classifier, Refinement, winner};
use icc_kernels::Random;
use rand::seq::index;

use super::{SMALL_TABLE, space::Rows};
use crate::Result;

/// Detail is measured by this many rows, among at most that many.
const PROBES: usize = 1000;
const REFERENCES: usize = 8000;
const SMOOTH_NEIGHBOURS: usize = 9;
/// A class has no more use for prototypes once it has this many rows.
const LARGEST_CLASS: usize = 10_000;
/// The most prototypes of a small table, which also has at most two for three rows. A larger one
/// has at most one for ten.
const SMALL_BUDGET: usize = 600;

pub(super) struct Recipe {
    /// Prototypes per root of the class size.
    density: f64,
    /// The most prototypes in all.
    pub budget: usize,
    pub refinement: Refinement,
}

impl Recipe {
    /// `rows` may be only part of the table's `table_rows`.
    pub fn for_rows(rows: &Rows, table_rows: usize, random: &mut Random) -> Result<Self> {
        let (detail, count) = (detail(rows, random)?, rows.labels.len() as f64);
        // Plenty of rows regularise by themselves, and bear larger steps.
        let plenty = blend(
            count.ln(),
            &[(f64::ln(1500.0), 0.0), (f64::ln(50_000.0), 1.0)],
        );
        let fading =
            |by: f64, knots: &[(f64, f64)]| blend(detail, knots) * (1.0 - by * plenty).max(0.0);
        let columns = rows.points.columns() as f64;
        // A table both long and wide goes on gaining from more steps.
        let steps = (11.0 * count.sqrt())
            .max(count * columns / 1000.0)
            .clamp(300.0, 8000.0);
        let budget = if table_rows > SMALL_TABLE {
            table_rows / 10
        } else {
            SMALL_BUDGET.min(table_rows * 2 / 3)
        };
        Ok(Self {
            density: fading(0.55, &[(-0.2, 1.35), (0.0, 2.5), (0.1, 4.0), (0.4, 7.0)]),
            budget: budget.max(3 * rows.class_count),
            refinement: Refinement {
                steps: steps as usize,
                tiles: 2,
                part: 0.0..1.0,
                pace: (1.0 + 0.4 * plenty) as f32,
                dropout: fading(0.75, &[(0.0, 0.6), (0.1, 0.4), (0.4, 0.2)]) as f32,
                noise: blend(columns, &[(16.0, 0.35), (64.0, 0.55)]) as f32,
                borrowed: fading(0.7, &[(0.0, 0.5), (0.4, 0.3)]) as f32,
                swapped: fading(1.5, &[(-0.2, 0.1), (0.0, 0.0)]) as f32,
            },
        })
    }

    /// For each class, the numbers of prototypes among which the index picks.
    pub fn counts(&self, sizes: &[usize]) -> Vec<Vec<usize>> {
        let of_class = |&size: &usize| {
            let middle = self.density * (size.min(LARGEST_CLASS) as f64).sqrt();
            let count = |factor: f64| ((factor * middle).round() as usize).min(size).max(1);
            let mut counts = [0.7, 1.0, 1.4].map(count).to_vec();
            counts.dedup();
            counts
        };
        sizes.iter().map(of_class).collect()
    }
}

/// The logarithm of the leave-one-out errors of a vote of nine rows over those of the single
/// nearest row. It is positive where single rows carry information, and negative where they
/// carry noise.
fn detail(rows: &Rows, random: &mut Random) -> Result<f64> {
    let count = rows.labels.len().min(REFERENCES);
    if count <= SMOOTH_NEIGHBOURS {
        return Ok(0.0);
    }
    let Rows {
        points,
        labels,
        class_count,
        ..
    } = rows.select(&index::sample(random, rows.labels.len(), count).into_vec());
    let references = Classifier::new(points, labels, class_count)?;
    let labels = references.classes();
    let probes = references.prototypes().block().slice(0..count.min(PROBES));
    // A few errors on each side keep a nearly perfect table from reading as extreme.
    let (mut sharp_errors, mut smooth_errors) = (5.0, 5.0);
    let mut votes = vec![0.0; class_count];
    for (row, nearest) in references
        .nearest(probes, SMOOTH_NEIGHBOURS + 1)
        .chunks(SMOOTH_NEIGHBOURS + 1)
        .enumerate()
    {
        let others = nearest
            .iter()
            .filter(|&&other| other != row)
            .take(SMOOTH_NEIGHBOURS);
        votes.fill(0.0);
        for (place, &other) in others.enumerate() {
            // Nearer rows count a hair more, which breaks ties.
            votes[labels[other] as usize] += 1.0 + 0.01 / (1 << place) as f32;
            sharp_errors += f64::from(place == 0 && labels[other] != labels[row]);
        }
        smooth_errors += f64::from(winner(&votes) != labels[row] as usize);
    }
    Ok(f64::ln(smooth_errors / sharp_errors))
}

/// Piecewise-linear interpolation, level beyond the ends.
fn blend(at: f64, knots: &[(f64, f64)]) -> f64 {
    let rise = |pair: &[(f64, f64)]| {
        let ((from, low), (to, high)) = (pair[0], pair[1]);
        (high - low) * ((at - from) / (to - from)).clamp(0.0, 1.0)
    };
    knots[0].1 + knots.windows(2).map(rise).sum::<f64>()
}

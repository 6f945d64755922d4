//! How many prototypes the default preset uses and how hard it regularises them, by how much
//! fine detail the table has.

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

pub(super) struct Recipe {
    /// Prototypes per root of the class size.
    density: f64,
    /// The most prototypes in all.
    pub budget: usize,
    detail: f64,
}

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

impl Recipe {
    pub fn for_rows(rows: &Rows, table_rows: usize, random: &mut Random) -> Result<Self> {
        let detail = detail(rows, random)?;
        let detail = knob("detail", detail + knob("dd", 0.0));
        Ok(Self {
            density: knob("pm", 0.9) * blend(detail, &[(-0.2, 1.5), (0.0, 2.5), (0.4, 5.0)]),
            budget: if table_rows > SMALL_TABLE {
                table_rows / 10
            } else {
                600
            }
            .max(3 * rows.class_count),
            detail,
        })
    }

    /// For each class, the numbers of prototypes among which the index picks.
    pub fn counts(&self, sizes: &[usize], _columns: usize) -> Vec<Vec<usize>> {
        let of_class = |&size: &usize| {
            let middle = self.density * (size.min(LARGEST_CLASS) as f64).sqrt();
            let count = |factor: f64| ((factor * middle).round() as usize).min(size).max(1);
            let mut counts = [0.7, 1.0, 1.4].map(count).to_vec();
            counts.dedup();
            counts
        };
        sizes.iter().map(of_class).collect()
    }

    pub fn refinement(&self, rows: usize) -> Refinement {
        let tiles = knob("tiles", 2.0) as usize;
        let blend = |knots: &[(f64, f64)]| blend(self.detail, knots) as f32;
        Refinement {
            steps: ((knob("sq", 11.0) * (rows as f64).sqrt()) as usize)
                .clamp(300, knob("smax", 6000.0) as usize),
            tiles,
            part: 0.0..1.0,
            dropout: knob("drop", 1.0) as f32 * blend(&[(0.05, 0.6), (0.4, 0.25)]),
            noise: knob("noise", 0.35) as f32,
            borrowed: knob("res", 1.0) as f32 * blend(&[(0.0, 0.5), (0.4, 0.3)]),
            swapped: knob("swap", 1.0) as f32 * blend(&[(-0.2, 0.1), (0.0, 0.0)]),
        }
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

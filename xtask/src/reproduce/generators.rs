//! The synthetic sets of the papers.

use std::{f64::consts::PI, ops::Range};

use fcm_core::Points;
use icc_kernels::{Random, random_stream, standard_normal};
use rand::RngExt;

use super::data::Labelled;

/// Rows in each blob or class of Franco, Vidal and Cruz.
const CLASS_ROWS: usize = 500;

pub const FOUR_CLASSES: [&str; 4] = ["upper arc", "upper ellipse", "lower ellipse", "lower arc"];

/// Round Gaussian clusters.
#[derive(Clone, Copy)]
pub struct Blobs {
    pub centres: &'static [[f64; 2]],
    pub deviation: f64,
    rows_each: usize,
}

impl Blobs {
    pub const THREE_APART: Self = Self::new(&[[1.0, 1.0], [6.0, 1.0], [3.5, 7.0]], 0.3);
    pub const THREE_OVERLAPPING: Self = Self::new(&[[1.5, 2.5], [4.5, 2.5], [3.5, 4.5]], 0.7);
    pub const FIVE_APART: Self = Self::new(
        &[[1.0, 2.0], [6.0, 2.0], [1.0, 6.0], [6.0, 6.0], [3.5, 9.0]],
        0.3,
    );
    /// Our substitute: the paper's caption repeats the parameters of the separate blobs.
    pub const FIVE_OVERLAPPING: Self = Self::new(
        &[[0.5, 1.0], [3.0, 1.0], [0.5, 3.0], [3.0, 3.0], [1.75, 4.5]],
        0.65,
    );
    /// Our substitute for the clusters of X500.
    pub const TWO_IN_NOISE: Self = Self {
        rows_each: 200,
        ..Self::new(&[[3.0, 2.0], [6.0, 2.0]], 0.5)
    };

    const fn new(centres: &'static [[f64; 2]], deviation: f64) -> Self {
        Self {
            centres,
            deviation,
            rows_each: CLASS_ROWS,
        }
    }

    pub fn sample(self, seed: u64) -> Labelled {
        generate(self.centres.len(), self.rows_each, seed, |class, _| {
            (self.centres[class], [self.deviation; 2])
        })
    }
}

/// Two arcs, each around an ellipse. The paper shows such a set but not how it was made.
pub fn four_classes(seed: u64) -> Labelled {
    generate(4, CLASS_ROWS, seed, |class, random| {
        let (sine, cosine) = random.random_range(0.0..PI).sin_cos();
        match class {
            0 => ([4.0 * cosine, 4.0 * sine], [0.45, 0.45]),
            1 => ([0.0, 1.2], [1.0, 0.45]),
            2 => ([4.0, -1.7], [1.0, 0.45]),
            _ => ([4.0 + 4.0 * cosine, -0.5 - 4.0 * sine], [0.45, 0.45]),
        }
    })
}

/// X12, after Pal, Pal, Keller and Bezdek (2005): two diamonds, a point between them and one far off.
pub fn twelve_points() -> Points {
    let diamond = |x: f32| {
        [
            [x / 2.0, 0.0],
            [x, 1.67],
            [x, 0.0],
            [x, -1.67],
            [5.0 * x.signum(), 0.0],
        ]
    };
    let points = [
        &diamond(-3.34)[..],
        &diamond(3.34),
        &[[0.0, 0.0], [0.0, 10.0]],
    ]
    .concat();
    Points::new(points.into_flattened(), 2)
}

/// `points`, and `count` more drawn uniformly from a box.
pub fn with_noise(points: &Points, bounds: &[Range<f32>], count: usize, seed: u64) -> Points {
    let mut random = random_stream(seed, 1);
    let noise = bounds.iter().cycle().take(count * bounds.len());
    let noise = noise.map(|range| random.random_range(range.clone()));
    Points::new(
        points.values().iter().copied().chain(noise).collect(),
        bounds.len(),
    )
}

/// Class after class, each row from a Gaussian whose mean and deviations `gaussian` gives.
fn generate(
    classes: usize,
    rows_each: usize,
    seed: u64,
    gaussian: impl Fn(usize, &mut Random) -> ([f64; 2], [f64; 2]),
) -> Labelled {
    let mut random = random_stream(seed, 0);
    let classes: Vec<u32> = (0..classes * rows_each)
        .map(|row| (row / rows_each) as u32)
        .collect();
    let values = classes.iter().flat_map(|&class| {
        let (mean, deviation) = gaussian(class as usize, &mut random);
        [0, 1].map(|axis| (mean[axis] + deviation[axis] * standard_normal(&mut random)) as f32)
    });
    Labelled {
        points: Points::new(values.collect(), 2),
        classes,
    }
}

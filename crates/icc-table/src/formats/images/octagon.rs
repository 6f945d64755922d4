//! 122 features of a thinned character: its depth behind each side of an octagon in 15 bands,
//! its proportions and its loose ends.

use std::f64::consts::FRAC_PI_4;

use super::{ink::Ink, thinning::Skeleton};

const SIDES: [&str; 8] = ["e", "ne", "n", "nw", "w", "sw", "s", "se"];
const BANDS: usize = 15;

pub(super) fn names() -> Vec<String> {
    let bands = |side| (1..=BANDS).map(move |band| format!("depth_{side}_{band}"));
    let shape = ["width_share", "endpoints"].map(str::to_owned);
    SIDES.into_iter().flat_map(bands).chain(shape).collect()
}

pub(super) fn features(ink: &Ink) -> Vec<f64> {
    let skeleton = Skeleton::of(ink);
    let (centre_x, width) = centre_and_size(skeleton.pixels().map(|(x, _)| x));
    let (centre_y, height) = centre_and_size(skeleton.pixels().map(|(_, y)| y));
    let radius = width.max(height) / 2.0;
    let mut features = vec![1.0f64; SIDES.len() * BANDS];
    for (side, depths) in features.chunks_mut(BANDS).enumerate() {
        let (sin, cos) = (side as f64 * FRAC_PI_4).sin_cos();
        for (column, row) in skeleton.pixels() {
            let (x, y) = (
                (column as f64 - centre_x) / radius,
                (centre_y - row as f64) / radius,
            );
            let (towards, across) = (x * cos + y * sin, y * cos - x * sin);
            // The nudge keeps pixels on a band's edge from falling either way by rounding.
            let band = ((across + 1.0) * BANDS as f64 / 2.0 + 1e-9) as usize;
            let depth = &mut depths[band.min(BANDS - 1)];
            *depth = depth.min(((1.0 - towards) / 2.0).max(0.0));
        }
    }
    features.push(width / (width + height));
    features.push((skeleton.endpoints() as f64 / 4.0).min(1.0));
    features
}

fn centre_and_size(positions: impl Iterator<Item = usize> + Clone) -> (f64, f64) {
    let first = positions.clone().min().unwrap_or(0) as f64;
    let last = positions.max().unwrap_or(0) as f64;
    ((first + last) / 2.0, last - first + 1.0)
}

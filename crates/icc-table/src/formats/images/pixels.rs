//! A character's ink on a small grid, freed of position, size, slant and stroke width.

use super::ink::Ink;

const GRID: usize = 12;
/// The grid reaches this many standard deviations from the centre of the ink.
const REACH: f64 = 2.0;
/// The standard deviation of the blur, in cells of the grid.
const BLUR: f64 = 0.6;
/// Amounts below this are the grain of the paper.
const GRAIN: f32 = 0.2;

pub(super) fn names() -> Vec<String> {
    let name = |cell| format!("pixel_{}_{}", cell / GRID + 1, cell % GRID + 1);
    (0..GRID * GRID).map(name).collect()
}

pub(super) fn features(ink: &Ink) -> Vec<f64> {
    let inked = ink.pixels().filter(|&(.., amount)| amount > GRAIN);
    let inked = inked.map(|(x, y, amount)| (x as f64, y as f64, f64::from(amount - GRAIN)));
    let total: f64 = inked.clone().map(|(.., mass)| mass).sum();
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        inked
            .clone()
            .map(|(x, y, mass)| mass * value(x, y))
            .sum::<f64>()
            / total
    };
    // A pixel is a square, whose own variance keeps a single line from having no width.
    let spread =
        |offset: &dyn Fn(f64, f64) -> f64| (mean(&|x, y| offset(x, y).powi(2)) + 1.0 / 12.0).sqrt();
    let (centre_x, centre_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let height = spread(&|_, y| y - centre_y);
    let slant = mean(&|x, y| (x - centre_x) * (y - centre_y)) / (height * height);
    let upright = |x: f64, y: f64| x - centre_x - slant.clamp(-1.0, 1.0) * (y - centre_y);
    let width = spread(&upright);
    // The narrow direction is stretched only half way, so that a 1 stays narrower than a 0.
    let longer = width.max(height);
    let (scale_x, scale_y) = ((width * longer).sqrt(), (height * longer).sqrt());

    let mut grid = vec![0.0; GRID * GRID];
    for (x, y, mass) in inked.clone() {
        let across = shares(upright(x, y), scale_x);
        for (row, down) in grid.chunks_mut(GRID).zip(shares(y - centre_y, scale_y)) {
            row.iter_mut()
                .zip(across)
                .for_each(|(cell, across)| *cell += mass * down * across);
        }
    }
    // Square roots of shares weigh faint and heavy strokes more evenly.
    let sum = grid.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    grid.iter()
        .map(|cell| ((cell / sum).sqrt() * 1e4).round() / 1e4)
        .collect()
}

/// How a pixel at `offset` from the centre spreads over the cells of one axis.
fn shares(offset: f64, scale: f64) -> [f64; GRID] {
    let cells_per_pixel = GRID as f64 / (2.0 * REACH * scale);
    let position = offset * cells_per_pixel + (GRID - 1) as f64 / 2.0;
    let variance = BLUR * BLUR + cells_per_pixel * cells_per_pixel / 12.0;
    std::array::from_fn(|cell| (-(cell as f64 - position).powi(2) / (2.0 * variance)).exp())
}

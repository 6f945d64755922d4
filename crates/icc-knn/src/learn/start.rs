//! The curves that a descent starts from.

use fknn::{Embedding, LANES};
use icc_kernels::{Cells, Points, Random, standard_normal};
use nalgebra::DMatrix;

use super::{
    columns::{Numbers, by_kind},
    recipe::DenseRecipe,
};
use crate::{Result, dataset::Examples, inputs::Inputs};

/// How common each category is comes from about this many rows.
const SAMPLE_ROWS: usize = 4096;
/// Each class takes a coordinate for its points, unless there are more classes than this.
const MOST_CLASSES_WITH_POINTS: usize = 16;
/// An amount takes one for its points, and leaves one free, so that its spread needs no further register.
pub(super) const AMOUNT_COORDINATES: usize = 2;
/// A category or blank with a smaller share of the rows starts nearer to zero.
const COMMON_SHARE: f32 = 1.0 / 32.0;

/// Lines that keep the distances between the rows' numbers, or as much of them as the dimensions
/// allow, and a random vector for each category and blank. Also gives the number of coordinates that are
/// not points.
pub(super) fn start(
    examples: &Examples<'_>,
    inputs: &Inputs,
    cells: &Cells,
    members: &[Vec<usize>],
    recipe: &DenseRecipe,
    random: &mut Random,
) -> Result<(Embedding, usize)> {
    let has_points = recipe.descent.points_scale > 0.0 && members.len() <= MOST_CLASSES_WITH_POINTS;
    let points = match examples.target.amounts {
        Some(_) => AMOUNT_COORDINATES,
        None => usize::from(has_points) * members.len(),
    };
    let all = (inputs.kinds.len().min(recipe.dimensions as usize))
        .max(2 * points)
        .next_multiple_of(LANES);
    let (mut curves, dimensions) = (inputs.zero_curves(all), all - points);

    // Adam moves each coordinate at its own pace, so a rotation spreads the lines over all of them.
    let mut lines = rotation(dimensions, random);
    let (numbers, _) = by_kind(&inputs.kinds);
    if numbers.len() > dimensions {
        let sample = Numbers::draw(examples, cells, &numbers, members, random);
        let axes = sample.axes(dimensions, random)?;
        let images = lines.select(&Vec::from_iter(0..axes.rows())).transposed();
        lines = axes.transposed().block().mapped(images.block());
    }
    for (&column, line) in numbers.iter().zip(lines.iter()) {
        curves[column].line_mut()[..dimensions].copy_from_slice(line);
    }

    let rows = examples.sample(members, SAMPLE_ROWS, random).rows;
    let mut draw = |vector: &mut [f32], count: usize| {
        let commonness = (count as f32 / rows.len() as f32 / COMMON_SHARE).min(1.0);
        let deviation = recipe.category_length * (commonness / dimensions as f32).sqrt();
        if count > 0 {
            vector[..dimensions].fill_with(|| deviation * standard_normal(random) as f32);
        }
    };
    let columns = cells
        .block()
        .dense()
        .map(|it| it.select(&rows).transposed());
    for (curve, cells) in curves.iter_mut().zip(columns.iter().flat_map(Points::iter)) {
        draw(
            curve.blank_mut(),
            cells.iter().filter(|it| it.is_nan()).count(),
        );
        if curve.knots().is_none() {
            let mut counts = vec![0; curve.values().len()];
            (cells.iter().filter(|it| it.is_finite())).for_each(|&it| counts[it as usize] += 1);
            (counts.into_iter().enumerate())
                .for_each(|(at, count)| draw(curve.value_mut(at), count));
        }
    }
    let words = Points::zeros(cells.block().sparse_columns(), all);
    Ok((
        Embedding::with_sparse(curves, inputs.kinds.len(), words)?,
        dimensions,
    ))
}

/// A random orthogonal matrix.
fn rotation(dimensions: usize, random: &mut Random) -> Points {
    let draws = DMatrix::from_fn(dimensions, dimensions, |_, _| standard_normal(random));
    let values = Vec::from_iter(draws.qr().q().iter().map(|&value| value as f32));
    Points::new(values, dimensions)
}

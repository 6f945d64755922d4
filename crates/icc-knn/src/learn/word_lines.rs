//! In a descent, the lines of words start at the points that they have alone, and decay at the rate that
//! amounts to the same prior.

use fknn::{Descent, Embedding, Regression, Truth};

use super::recipe::STEP_ROWS;
use crate::Result;

/// The most that one row can move its own score in a step, through its words.
const LONGEST_STRIDE: f32 = 0.5;
/// The most that the lines decay in a whole descent. A narrower prior gets a shorter stride instead.
const MOST_DECAY: f32 = 5.0;
/// The most that all rows of a step can move a score through one word. A common word would otherwise overshoot.
const COMMON_STRIDE: f32 = 0.4;

/// Sets the lines of the words of an `embedding`, whose points follow its `space`, and the `descent`'s
/// rate and decay for them. Also gives each word's factor on that rate.
pub(super) fn start_words(
    embedding: Embedding,
    space: usize,
    points: Option<&Regression>,
    descent: &mut Descent<'_>,
) -> Result<(Embedding, Vec<f32>)> {
    let (cells, rows) = (descent.data.cells, descent.data.rows);
    let variances = points.map_or(
        vec![0.0; cells.sparse_columns()],
        Regression::sparse_variances,
    );
    let widest = variances.iter().copied().fold(0.0, f32::max);
    let Some(points) = points.filter(|_| widest > 0.0) else {
        return Ok((embedding, variances));
    };
    // The log-loss has a curvature of at most a quarter, for which the strides are given.
    let (scale, softness) = match descent.data.truth {
        Truth::Classes(_) => (descent.hyperparameters.points_scale.max(1.0), 1.0),
        Truth::Amounts(it) => (
            descent.hyperparameters.points_scale.max(1e-3),
            it.dispersion / 4.0,
        ),
    };
    let classes = points.classes();
    let (columns, has_points) = (embedding.dense_columns(), embedding.dimensions() > space);
    let ((curves, mut lines), fitted) = (embedding.into_parts(), points.embedding()?);
    for (word, own) in fitted
        .sparse_lines()
        .iter()
        .enumerate()
        .filter(|_| has_points)
    {
        let line = &mut lines.row_mut(word)[space..];
        (line[classes.clone()].iter_mut().zip(own)).for_each(|(line, own)| *line = own / scale);
        if let Truth::Classes(_) = descent.data.truth {
            let mean = line.iter().sum::<f32>() / line.len() as f32;
            line.iter_mut().for_each(|it| *it -= mean);
        }
    }

    // The one score of two classes is the difference of two coordinates.
    let variance = widest / (1 + classes.start) as f32;
    let epochs = (descent.steps * STEP_ROWS) as f32 / rows.len() as f32;
    let stride = (softness * LONGEST_STRIDE).min(MOST_DECAY * variance / epochs);
    descent.hyperparameters.sparse_rate = stride * STEP_ROWS as f32 / (scale * scale);
    descent.hyperparameters.sparse_decay = stride * epochs / variance / descent.steps as f32;

    let mut squares = vec![0.0; variances.len()];
    for &(word, cell) in rows.iter().flat_map(|&row| cells.sparse_row(row)) {
        squares[word as usize] += cell * cell;
    }
    let most = softness * COMMON_STRIDE * rows.len() as f32 / (stride * STEP_ROWS as f32);
    let rates = variances
        .iter()
        .zip(squares)
        .map(|(own, squares)| (own / widest).min(most / squares));
    Ok((
        Embedding::with_sparse(curves, columns, lines)?,
        rates.collect(),
    ))
}

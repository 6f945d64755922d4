//! How the words of texts are learnt.
//!
//! Held-out rows choose a prior for the words of each column, in the fit of points alone. The marginal
//! likelihood would take words for independent, and so undervalue them. In a descent, their lines start
//! at those points, and decay at the rate that amounts to the same prior.

use fknn::{Descent, Embedding, Regression};
use icc_kernels::Monitor;

use super::{fit::Task, recipe::STEP_ROWS, trial::PointsTrial};
use crate::Result;

/// The prior variances of a column's points that may be tried, and the place of the first.
const VARIANCES: ([f32; 8], usize) = ([0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0], 3);
/// A wider prior must save this share of the loss.
const LEAST_GAIN: f64 = 0.001;
/// The most that one row can move its own score in a step, through its words.
const LONGEST_STRIDE: f32 = 0.5;
/// The most that the lines decay in a whole descent. A narrower prior gets a shorter stride instead.
const MOST_DECAY: f32 = 5.0;
/// The most that all rows of a step can move a score through one word. A common word would otherwise overshoot.
const COMMON_STRIDE: f32 = 0.4;

impl Task<'_> {
    /// Narrows each column's prior in turn while that does no harm, or else widens it while that pays.
    pub(super) fn try_points_with_words(&self, monitor: &Monitor) -> Result<PointsTrial> {
        let texts = self
            .encoding
            .codes()
            .iter()
            .filter(|it| it.word_cells() > 0)
            .count();
        let with = |fit: Regression, places: &[usize]| {
            fit.with_sparse_variances(&Vec::from_iter(places.iter().map(|&at| VARIANCES.0[at])))
        };
        let mut places = vec![VARIANCES.1; texts];
        let mut best =
            self.points_trial(|_, data| Ok(with(self.regression(), &places).fit(data, monitor)?))?;
        let mut least = self.loss_of(&[&best.evidence]);
        for text in 0..texts {
            let (narrower, wider) = (
                (0..places[text]).rev().collect(),
                (places[text] + 1..VARIANCES.0.len()).collect(),
            );
            let ways: [(Vec<usize>, f64); 2] =
                [(narrower, 1.0 + LEAST_GAIN), (wider, 1.0 - LEAST_GAIN)];
            for (way, allowance) in ways {
                for place in way {
                    let mut tried = places.clone();
                    tried[text] = place;
                    let trial = self.points_trial(|fold, data| {
                        Ok(with(best.fits[fold].clone(), &tried).refit(data, monitor)?)
                    })?;
                    let loss = self.loss_of(&[&trial.evidence]);
                    if loss > allowance * least {
                        break;
                    }
                    (best, least, places) = (trial, loss, tried);
                }
                if places[text] != VARIANCES.1 {
                    break;
                }
            }
        }
        Ok(best)
    }
}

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
    let (scale, classes) = (
        descent.hyperparameters.points_scale.max(1.0),
        points.classes(),
    );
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
        let mean = line.iter().sum::<f32>() / line.len() as f32;
        line.iter_mut().for_each(|it| *it -= mean);
    }

    // The one score of two classes is the difference of two coordinates.
    let variance = widest / (1 + classes.start) as f32;
    let epochs = (descent.steps * STEP_ROWS) as f32 / rows.len() as f32;
    let stride = LONGEST_STRIDE.min(MOST_DECAY * variance / epochs);
    descent.hyperparameters.sparse_rate = stride * STEP_ROWS as f32 / (scale * scale);
    descent.hyperparameters.sparse_decay = stride * epochs / variance / descent.steps as f32;

    let mut squares = vec![0.0; variances.len()];
    for &(word, cell) in rows.iter().flat_map(|&row| cells.sparse_row(row)) {
        squares[word as usize] += cell * cell;
    }
    let most = COMMON_STRIDE * rows.len() as f32 / (stride * STEP_ROWS as f32);
    let rates = variances
        .iter()
        .zip(squares)
        .map(|(own, squares)| (own / widest).min(most / squares));
    Ok((
        Embedding::with_sparse(curves, columns, lines)?,
        rates.collect(),
    ))
}

//! One fit to a table with sparse columns. All curves and lines start from zero.
//!
//! A vote does not change when its whole space is scaled. Prototypes that followed the rows, as
//! the centres of clusters do, would therefore undo any decay of the lines, and so many lines would
//! learn the rows by heart. Here they start on the unit sphere and move slowly.

use fknn::{Classifier, Descent, Embedding, LANES};
use icc_encoding::pca::mean;
use icc_kernels::{Monitor, Points, Random, SparseBlock, standard_normal};

use super::{
    IndexCurve,
    calibrate::valued,
    fit::{Fit, Task, with_priors},
    recipe::SparseRecipe,
    start::AMOUNT_COORDINATES,
};
use crate::Result;

/// The space has a dimension for each class, up to this many.
const MOST_DIMENSIONS: usize = 128;
/// Several prototypes lie about this far from their class's corner, before they are brought back to
/// the sphere. Nearer ones would never take different rows.
const SPREAD: f32 = 2.0;

impl Task<'_> {
    pub(super) fn fit_sparse(
        &self,
        recipe: &SparseRecipe,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let (examples, members) = (self.examples, &self.examples.members(rows));
        let inputs = self.columns.inputs(examples, members, true, None, random)?;
        let (cells, counts) = (
            inputs.of(&self.columns.cells)?,
            recipe.counts(members, self.settings),
        );
        let (dimensions, sparse) = (
            counts.len().min(MOST_DIMENSIONS).next_multiple_of(LANES),
            cells.block().sparse(),
        );
        let space = dimensions - self.scaled.map_or(0, |_| AMOUNT_COORDINATES);
        let mut prototypes =
            with_priors(on_the_sphere(&counts, space, random)?, examples, members)?
                .with_vote(1, SparseRecipe::M)?;
        if let Some(scaled) = self.scaled {
            prototypes = valued(
                prototypes,
                (&Points::zeros(rows.len(), dimensions), 0.0),
                (examples, rows),
                scaled,
            )?;
        }
        let lines = Points::zeros(cells.block().sparse_columns(), dimensions);
        let start =
            Embedding::with_sparse(inputs.zero_curves(dimensions), inputs.kinds.len(), lines)?;
        let descent = Descent {
            data: self.labelled(&cells, rows),
            hyperparameters: recipe.descent(rows.len(), inputs.kinds.len(), self.scaled),
            column_rates: &sparse.map_or(Vec::new(), |it| column_rates(it, recipe.idf_power)),
            directions: &self.columns.directions_of(&inputs),
            steps: SparseRecipe::steps(rows.len()),
            monitor,
        };
        let learnt = descent.run((start, &prototypes), 0.0..1.0, random)?;
        let unscored = |chosen: usize| IndexCurve {
            scores: Vec::new(),
            chosen,
        };
        Fit::new(
            inputs,
            (descent.hyperparameters, descent.column_rates),
            counts.into_iter().map(unscored).collect(),
            learnt,
        )
    }
}

/// So many prototypes for each class, in random directions around a corner of its own.
fn on_the_sphere(counts: &[usize], dimensions: usize, random: &mut Random) -> Result<Classifier> {
    let unit = |vector: Vec<f32>| {
        let length = vector.iter().map(|it| it * it).sum::<f32>().sqrt();
        Vec::from_iter(vector.iter().map(|it| it / length))
    };
    let mut direction = || {
        unit(
            (0..dimensions)
                .map(|_| standard_normal(random) as f32)
                .collect(),
        )
    };
    let (mut points, mut classes) = (Points::zeros(0, dimensions), Vec::new());
    for (class, &count) in counts.iter().enumerate() {
        let corner = match class < dimensions {
            true => Vec::from_iter((0..dimensions).map(|at| f32::from(at == class))),
            false => direction(),
        };
        let offsets = Points::new((0..count).flat_map(|_| direction()).collect(), dimensions);
        let centre = mean(offsets.block());
        for offset in offsets.iter() {
            let coordinate = |at: usize| corner[at] + SPREAD * (offset[at] - centre[at]);
            points.push(&unit((0..dimensions).map(coordinate).collect()));
            classes.push(class as u32);
        }
    }
    Ok(Classifier::new(points, classes, counts.len())?)
}

/// Rates under which lines learn as they would on cells that were multiplied by a `power` of their
/// column's inverse document frequency, in rows of a median length of one.
fn column_rates(cells: SparseBlock<'_>, power: f32) -> Vec<f32> {
    let mut counts = vec![1.0_f64; cells.columns()];
    (cells.iter().flatten()).for_each(|&(column, _)| counts[column as usize] += 1.0);
    let idf = |count: f64| 1.0 + ((1 + cells.rows()) as f64 / count).ln() as f32;
    let rates = Vec::from_iter(counts.into_iter().map(|it| idf(it).powf(2.0 * power)));
    // `max` turns the NaN of a blank into zero.
    let square = |&(column, cell): &(u32, f32)| (rates[column as usize] * cell * cell).max(0.0);
    let mut squares = Vec::from_iter(cells.iter().map(|row| row.iter().map(square).sum::<f32>()));
    squares.retain(|square| square.is_normal());
    squares.sort_unstable_by(f32::total_cmp);
    let median = squares.get(squares.len() / 2).unwrap_or(&1.0);
    rates.iter().map(|rate| rate / median).collect()
}

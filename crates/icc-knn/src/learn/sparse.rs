//! The default preset on sparse rows, such as counts of words: a line through zero for each column.
//!
//! A vote does not change when its whole space is scaled. Prototypes that followed the rows, as
//! the centres of clusters do, would therefore undo any decay of the lines, and so many lines would
//! learn the rows by heart. Here they start on the unit sphere and move slowly.

use fknn::{Classifier, Descent, Embedding, Hyperparameters, LANES, SparseBlock};
use icc_kernels::{Monitor, Points, Random, standard_normal};

use super::{
    IndexCurve, Settings,
    fit::{Fit, Task, with_priors},
    mean,
    recipe::Recipe,
};
use crate::Result;

/// The space has a dimension for each class, up to this many.
const MOST_DIMENSIONS: usize = 128;
/// The vote's exponent, `1 / (m − 1)`. Near the origin, a class's logit is twice this times the
/// place's coordinate towards its prototype.
const EXPONENT: f32 = 8.0;
/// The decay of the lines over a whole descent, which is enough to balance their growth.
const LINE_DECAY: f32 = 3.0;
/// A long table takes a step for each so many rows, which makes four passes.
const ROWS_PER_STEP: usize = 32;
/// The values of [`SparseRecipe::freedom`] that may be tried.
const FREEDOMS: [f32; 7] = [0.04, 0.13, 0.45, 1.5, 5.0, 16.0, 50.0];
/// The values of [`SparseRecipe::rarity`] that are tried after the usual one.
const OTHER_RARITIES: [f32; 2] = [0.0, 1.4];
/// A class gets so many prototypes if it gets several, unless all together would pass the second
/// number or it has fewer rows for each than the third.
const SEVERAL: usize = 8;
const MOST_PROTOTYPES: usize = 512;
const ROWS_PER_PROTOTYPE: usize = 20;
/// Several prototypes lie about this far from their class's corner, before they are brought back to
/// the sphere. Nearer ones would never take different rows,
const SPREAD: f32 = 2.0;
/// and nor would they with less freedom than this.
const FREEDOM_TO_PART: f32 = 4.0;

/// What held-out rows choose for sparse rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SparseRecipe {
    /// How freely the lines grow, like the C of logistic regression on rows of length one.
    freedom: f32,
    /// A column counts by this power of its inverse document frequency.
    rarity: f32,
    /// The prototypes of each class. One makes a linear rule, and several let columns act together.
    prototypes: usize,
}

impl SparseRecipe {
    /// The most recipes that a [search](Self::search) tries.
    pub const MOST_TRIED: usize = 9;
    const USUAL: Self = Self {
        freedom: FREEDOMS[3],
        rarity: 0.75,
        prototypes: 1,
    };

    /// Chooses one setting after another. `try_out` gives the held-out loss of some recipes.
    pub fn search(try_out: &mut dyn FnMut(&[Recipe]) -> Result<Vec<f64>>) -> Result<()> {
        let mut best = (f64::INFINITY, Self::USUAL);
        let mut best_after = |recipes: &[Self]| -> Result<Self> {
            let whole = |&sparse: &Self| Recipe {
                sparse: Some(sparse),
                ..Recipe::STRAIGHT
            };
            let losses = try_out(&Vec::from_iter(recipes.iter().map(whole)))?;
            for tried in losses.into_iter().zip(recipes.iter().copied()) {
                best = if tried.0 < best.0 { tried } else { best };
            }
            Ok(best.1)
        };
        let with_freedom = |freedom: f32| Self {
            freedom,
            ..Self::USUAL
        };
        let (lower, higher) = FREEDOMS.split_at(4);
        let mut found = best_after(&[lower[3], higher[0]].map(with_freedom))?;
        let further = match found.freedom == higher[0] {
            true => higher.to_vec(),
            false => lower.iter().copied().rev().collect(),
        };
        for pair in further.windows(2) {
            if found.freedom == pair[0] {
                found = best_after(&[with_freedom(pair[1])])?;
            }
        }
        found = best_after(&OTHER_RARITIES.map(|rarity| Self { rarity, ..found }))?;
        let freedoms = [found.freedom / 2.0, found.freedom.max(FREEDOM_TO_PART)];
        best_after(&freedoms.map(|freedom| Self {
            freedom,
            prototypes: SEVERAL,
            ..found
        }))?;
        Ok(())
    }

    /// The number of prototypes for each class.
    fn counts(&self, members: &[Vec<usize>], settings: &Settings) -> Vec<usize> {
        let most = settings.max_prototypes.unwrap_or(usize::MAX) / members.len();
        let count = |own: &Vec<usize>| match &settings.clusters {
            Some(asked) => (self.prototypes.clamp(*asked.start(), *asked.end())).min(own.len()),
            None => (self.prototypes.min(MOST_PROTOTYPES / members.len()))
                .min(own.len() / ROWS_PER_PROTOTYPE),
        };
        Vec::from_iter(members.iter().map(|own| count(own).min(most).max(1)))
    }

    fn hyperparameters(&self, rows: usize, steps: usize) -> Hyperparameters {
        let rows_per_step = rows as f32 / steps as f32;
        Hyperparameters {
            line_rate: LINE_DECAY * self.freedom * rows_per_step / (2.0 * EXPONENT).powi(2),
            line_decay: LINE_DECAY,
            prototype_rate: (3.0 / steps as f32).min(0.001),
            prototype_decay: 0.0,
            weight_rate: 0.02,
            dropout: 0.0,
            most_exponent: EXPONENT,
            label_noise: 0.003,
            ..Recipe::STRAIGHT.descent
        }
    }
}

impl Task<'_> {
    /// As [`fit`](Self::fit), where all examples have these `cells`.
    pub(super) fn fit_sparse(
        &self,
        (cells, recipe): (SparseBlock<'_>, &Recipe),
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let (examples, members) = (self.examples, &self.examples.members(rows));
        let sparse = recipe.sparse.unwrap_or(SparseRecipe::USUAL);
        let counts = sparse.counts(members, self.settings);
        let start = with_priors(on_the_sphere(&counts, random)?, examples, members)?
            .with_vote(1, 1.0 + f64::from(EXPONENT).recip())?;
        let lines = Points::zeros(cells.columns(), start.prototypes().columns());
        let steps = recipe.steps(rows.len(), 1).max(rows.len() / ROWS_PER_STEP);
        let descent = Descent {
            data: examples.labelled(self.cells.values.block(), rows),
            hyperparameters: sparse.hyperparameters(rows.len(), steps),
            column_rates: &column_rates(cells, sparse.rarity),
            steps,
            monitor,
        };
        let start = (Embedding::sparse(lines)?, &start);
        let (embedding, classifier) = descent.run(start, 0.0..1.0, random)?;
        let unscored = |chosen: usize| IndexCurve {
            scores: Vec::new(),
            chosen,
        };
        Ok(Fit {
            embedding,
            learnt_m: classifier.m(),
            classifier,
            curves: counts.into_iter().map(unscored).collect(),
            descent: None,
        })
    }
}

/// So many prototypes for each class, in random directions around a corner of its own.
fn on_the_sphere(counts: &[usize], random: &mut Random) -> Result<Classifier> {
    let dimensions = counts.len().min(MOST_DIMENSIONS).next_multiple_of(LANES);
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
    let rarity = |count: f64| 1.0 + ((1 + cells.rows()) as f64 / count).ln() as f32;
    let rates = Vec::from_iter(counts.into_iter().map(|it| rarity(it).powf(2.0 * power)));
    // `max` turns the NaN of a blank into zero.
    let square = |&(column, cell): &(u32, f32)| (rates[column as usize] * cell * cell).max(0.0);
    let mut squares = Vec::from_iter(cells.iter().map(|row| row.iter().map(square).sum::<f32>()));
    squares.retain(|square| square.is_normal());
    squares.sort_unstable_by(f32::total_cmp);
    let median = squares.get(squares.len() / 2).unwrap_or(&1.0);
    rates.iter().map(|rate| rate / median).collect()
}

//! One fit of the default preset: one recipe on one set of rows.

use fknn::{Classifier, Descent, Embedding, Hyperparameters, by_class};
use icc_kernels::{Monitor, Points, Random};

use super::{
    Examples, IndexCurve, Settings, Weighted,
    calibrate::{balanced, without_idle},
    copies::Copies,
    inputs::{Cells, Inputs},
    prototypes::{Effort, Search},
    recipe::Recipe,
    start::start,
};
use crate::{Result, folds::Splitter};

/// The share of the steps after which the prototypes are found afresh, in the space learnt so far.
const RECLUSTER_AT: f32 = 0.3;
/// The share after which idle prototypes are dropped, leaving the others time to take over.
const PRUNE_AT: f32 = 0.7;
/// The share from which a fit takes its steps again, once it may see the held-out rows.
const RESUME_AT: f32 = 0.5;
const STARTING_M: f64 = 4.0 / 3.0;
/// The vote is balanced and pruned on about this many rows.
const SAMPLE_ROWS: usize = 8192;

/// What all fits of one training run share.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub examples: &'a Examples<'a>,
    pub cells: &'a Cells,
    pub splitter: &'a Splitter<'a>,
    pub copies: &'a Copies,
    pub settings: &'a Settings,
}

/// Curves for the table's cells, and a vote among all prototypes whose m is still to be tuned.
#[derive(Clone)]
pub(super) struct Fit {
    pub embedding: Embedding,
    pub classifier: Classifier,
    /// The m that the descent ended with.
    pub learnt_m: f64,
    pub curves: Vec<IndexCurve>,
    /// What a descent on more rows goes on from: the inputs, their curves and the settings.
    pub descent: Option<(Inputs<'static>, Embedding, Hyperparameters)>,
}

impl Fit {
    /// The same after its last steps on these `inputs`.
    pub fn moved_to(
        &self,
        inputs: &Inputs<'_>,
        (embedding, classifier): (Embedding, Classifier),
    ) -> Result<Self> {
        Ok(Self {
            embedding: inputs.restate(embedding)?,
            learnt_m: classifier.m(),
            classifier,
            curves: self.curves.clone(),
            descent: None,
        })
    }
}

impl Task<'_> {
    /// Learns from the labels of `rows` alone.
    pub fn fit(
        &self,
        recipe: &Recipe,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        if let Some(cells) = self.cells.values.as_sparse() {
            return self.fit_sparse((cells, recipe), rows, random, monitor);
        }
        let (examples, members) = (self.examples, &self.examples.members(rows));
        let inputs = Inputs::choose(
            examples,
            self.cells,
            members,
            (recipe, self.settings),
            random,
        )?;
        let find = |embedding: &Embedding, with_choice: bool, random: &mut Random| {
            let search = Search {
                examples,
                places: &|rows| embedding.places(inputs.cells.select(rows).block()),
                effort: Effort::Rough,
                settings: self.settings,
                monitor: &monitor.muted(),
            };
            let (counts, budget) = recipe.counts(members, with_choice, self.settings);
            let (centres, curves) = search.run(members, counts, budget, random)?;
            Result::<_>::Ok((with_priors(centres, examples, members)?, curves))
        };

        let embedding = start(examples, &inputs, members, recipe, random)?;
        let first = find(&embedding, false, random)?
            .0
            .with_vote(1, STARTING_M)?;
        let sample = examples.sample(members, SAMPLE_ROWS / 8, random).rows;
        let spread = spread(&embedding, &first, &inputs.cells.select(&sample));
        let descent = Descent {
            data: examples.labelled(inputs.cells.block().into(), rows),
            hyperparameters: recipe.descent(rows.len(), inputs.kinds.len(), spread),
            column_rates: &[],
            steps: recipe.steps(rows.len(), inputs.kinds.len()),
            monitor,
        };
        let (embedding, first) = descent.run((embedding, &first), 0.0..RECLUSTER_AT, random)?;

        let (second, curves) = find(&embedding, true, random)?;
        let second = second.with_vote(1, first.m())?;
        let (embedding, mut classifier) =
            descent.run((embedding, &second), RECLUSTER_AT..PRUNE_AT, random)?;
        if self.settings.clusters.is_none() {
            let rows = examples.sample(members, SAMPLE_ROWS, random).rows;
            let places = embedding.places(inputs.cells.select(&rows).block());
            classifier = without_idle(&classifier, places.block(), &examples.labels_of(&rows));
        }
        let (embedding, classifier) =
            descent.run((embedding, &classifier), PRUNE_AT..1.0, random)?;
        let hyperparameters = descent.hyperparameters;
        Ok(Fit {
            embedding: inputs.restate(embedding.clone())?,
            descent: Some((inputs.without_rows(), embedding, hyperparameters)),
            learnt_m: classifier.m(),
            classifier,
            curves,
        })
    }

    /// Takes the last steps of a `fit` again, now on `rows`. Sparse rows start afresh.
    pub fn resume(
        &self,
        recipe: &Recipe,
        fit: &Fit,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let Some((inputs, embedding, hyperparameters)) = &fit.descent else {
            return self.fit(recipe, rows, random, monitor);
        };
        let cells = inputs.cells_of(self.cells.dense())?;
        let descent = Descent {
            data: self.examples.labelled(cells.block().into(), rows),
            hyperparameters: *hyperparameters,
            column_rates: &[],
            steps: recipe.steps(rows.len(), inputs.kinds.len()),
            monitor,
        };
        let start = (embedding.clone(), &fit.classifier);
        fit.moved_to(inputs, descent.run(start, RESUME_AT..1.0, random)?)
    }

    /// Gives a fit to `rows` its k and m, and balances its classes at those.
    pub fn finish(
        &self,
        fit: &mut Fit,
        (k, m): (usize, f64),
        rows: &[usize],
        random: &mut Random,
    ) -> Result<()> {
        let members = self.examples.members(rows);
        let Weighted { rows, weights } = self.examples.sample(&members, SAMPLE_ROWS, random);
        let places = fit
            .embedding
            .places(self.cells.values.select(&rows).block());
        let (places, classes) = (
            places.block().weighted(Some(&weights)),
            self.examples.labels_of(&rows),
        );
        let classifier = fit.classifier.clone().with_vote(k, m)?;
        fit.classifier = balanced(classifier, places, &classes)?;
        Ok(())
    }
}

/// Shares each class's weight out among its prototypes.
pub(super) fn with_priors(
    centres: Classifier,
    examples: &Examples<'_>,
    members: &[Vec<usize>],
) -> Result<Classifier> {
    let owned = by_class(centres.classes(), members.len());
    let of_class = |(own, rows): (&Vec<usize>, &Vec<usize>)| {
        let weight: f64 = rows
            .iter()
            .map(|&row| f64::from(examples.weight(row)))
            .sum();
        std::iter::repeat_n((weight / own.len() as f64).ln() as f32, own.len())
    };
    let log_weights = owned.iter().zip(members).flat_map(of_class).collect();
    Ok(centres.with_log_weights(log_weights)?)
}

/// The deviation, along one direction, of some rows from their nearest prototypes.
fn spread(embedding: &Embedding, prototypes: &Classifier, cells: &Points) -> f32 {
    let nearest = prototypes.least_distances(embedding.places(cells.block()).block());
    let mean = nearest.iter().sum::<f32>() / nearest.len() as f32;
    (mean / embedding.dimensions().min(embedding.columns()) as f32).sqrt()
}

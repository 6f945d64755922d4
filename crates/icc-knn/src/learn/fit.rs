//! One fit of the default preset: one recipe on one set of rows.

use fknn::{Classifier, Descent, Embedding, Hyperparameters, Labelled};
use icc_kernels::{Cells, Monitor, Random, by_class};

use super::{
    IndexCurve, Settings,
    calibrate::{balanced, without_idle},
    columns::Columns,
    copies::Copies,
    prototypes::{Effort, Search},
    recipe::{DenseRecipe, Recipe},
    start::start,
};
use crate::{
    Result,
    dataset::{Examples, Weighted},
    folds::Splitter,
    inputs::Inputs,
};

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
    pub columns: &'a Columns,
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
    /// What a descent on more rows goes on from: the inputs, their curves and the hyperparameters.
    pub inputs: Inputs,
    pub of_inputs: Embedding,
    pub hyperparameters: Hyperparameters,
}

impl Fit {
    /// `of_inputs` and `classifier` are what a descent ended with.
    pub fn new(
        inputs: Inputs,
        hyperparameters: Hyperparameters,
        curves: Vec<IndexCurve>,
        (of_inputs, classifier): (Embedding, Classifier),
    ) -> Result<Self> {
        Ok(Self {
            embedding: inputs.restate(of_inputs.clone())?,
            learnt_m: classifier.m(),
            classifier,
            curves,
            inputs,
            of_inputs,
            hyperparameters,
        })
    }

    /// The same after further steps.
    pub fn moved_to(&self, learnt: (Embedding, Classifier)) -> Result<Self> {
        Self::new(
            self.inputs.clone(),
            self.hyperparameters,
            self.curves.clone(),
            learnt,
        )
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
        match recipe {
            Recipe::Dense(recipe) => self.fit_dense(recipe, rows, random, monitor),
            Recipe::Sparse(recipe) => self.fit_sparse(recipe, rows, random, monitor),
        }
    }

    /// Some `rows` of the `cells` of all examples, as a descent takes them.
    pub fn labelled<'a>(&'a self, cells: &'a Cells, rows: &'a [usize]) -> Labelled<'a> {
        Labelled {
            cells: cells.block().weighted(self.examples.weights),
            classes: self.examples.target.labels,
            rows,
        }
    }

    fn fit_dense(
        &self,
        recipe: &DenseRecipe,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let (examples, members) = (self.examples, &self.examples.members(rows));
        let inputs = (self.columns).inputs(
            examples,
            members,
            recipe.has_curves,
            self.settings.pca,
            random,
        )?;
        let cells = &*inputs.of(&self.columns.cells)?;
        let find = |embedding: &Embedding, with_choice: bool, random: &mut Random| {
            let search = Search {
                examples,
                places: &|rows| embedding.places(cells.select(rows).block()),
                effort: Effort::Rough,
                settings: self.settings,
                monitor: &monitor.muted(),
            };
            let (counts, budget) = recipe.counts(members, with_choice, self.settings);
            let (centres, curves) = search.run(members, counts, budget, random)?;
            Result::<_>::Ok((with_priors(centres, examples, members)?, curves))
        };

        let embedding = start(examples, &inputs, cells, members, recipe, random)?;
        let first = find(&embedding, false, random)?
            .0
            .with_vote(1, STARTING_M)?;
        let sample = examples.sample(members, SAMPLE_ROWS / 8, random).rows;
        let spread = spread(&embedding, &first, &cells.select(&sample));
        let descent = Descent {
            data: self.labelled(cells, rows),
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
            let places = embedding.places(cells.select(&rows).block());
            classifier = without_idle(&classifier, places.block(), &examples.labels_of(&rows));
        }
        let learnt = descent.run((embedding, &classifier), PRUNE_AT..1.0, random)?;
        Fit::new(inputs, descent.hyperparameters, curves, learnt)
    }

    /// Takes the last steps of a `fit` again, now on `rows`. One with sparse columns starts afresh.
    pub fn resume(
        &self,
        recipe: &Recipe,
        fit: &Fit,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let Recipe::Dense(recipe) = recipe else {
            return self.fit(recipe, rows, random, monitor);
        };
        let cells = fit.inputs.of(&self.columns.cells)?;
        let descent = Descent {
            data: self.labelled(&cells, rows),
            hyperparameters: fit.hyperparameters,
            column_rates: &[],
            steps: recipe.steps(rows.len(), fit.inputs.kinds.len()),
            monitor,
        };
        let start = (fit.of_inputs.clone(), &fit.classifier);
        fit.moved_to(descent.run(start, RESUME_AT..1.0, random)?)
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
            .places(self.columns.cells.select(&rows).block());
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
fn spread(embedding: &Embedding, prototypes: &Classifier, cells: &Cells) -> f32 {
    let nearest = prototypes.least_distances(embedding.places(cells.block()).block());
    let mean = nearest.iter().sum::<f32>() / nearest.len() as f32;
    (mean / embedding.dimensions().min(embedding.columns()) as f32).sqrt()
}

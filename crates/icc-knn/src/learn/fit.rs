//! One fit of the default preset: one recipe on one set of rows.

use fknn::{
    Blend, Classifier, Descent, Embedding, Hyperparameters, Labelled, Monotone, Regression,
    Summand, Truth, WeightedVote, coordinates,
};
use icc_kernels::{Cells, Monitor, Points, Random, by_class};

use super::{
    Design, IndexCurve, Settings,
    calibrate::{balance, balance_amounts, valued, without_idle},
    columns::Columns,
    folds::Folds,
    prototypes::{Effort, Search},
    recipe::{DenseRecipe, Recipe},
    scaled::Scaled,
    start::start,
    word_lines::start_words,
};
use crate::{
    Result,
    dataset::{Examples, Weighted},
    encoding::Encoding,
    folds::Splitter,
    inputs::Inputs,
};

/// The share of the steps after which the prototypes are found afresh, in the space learnt so far.
const RECLUSTER_AT: f32 = 0.3;
/// The share after which idle prototypes are dropped, leaving the others time to take over.
const PRUNE_AT: f32 = 0.7;
/// The least membership of a class, which six decimals still show.
const FLOOR: f32 = 1e-6;
const STARTING_M: f64 = 4.0 / 3.0;
/// The vote is balanced and pruned on about this many rows.
const SAMPLE_ROWS: usize = 8192;

/// What all fits of one training run share.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub examples: &'a Examples<'a>,
    pub encoding: &'a Encoding,
    pub columns: &'a Columns,
    pub splitter: &'a Splitter<'a>,
    pub folds: &'a Folds,
    /// The examples whose amounts count for nothing.
    pub wild: &'a [usize],
    /// The amounts, once their link is chosen.
    pub scaled: Option<&'a Scaled>,
    /// The logarithm of each class's share of the weight, or the score of the mean amount.
    pub log_priors: &'a [f32],
    pub settings: &'a Settings,
    pub design: &'a Design,
}

/// Curves for the table's cells, and a vote among all prototypes whose m is still to be tuned.
#[derive(Clone)]
pub(super) struct Fit {
    pub embedding: Embedding,
    pub classifier: Classifier,
    pub curves: Vec<IndexCurve>,
    /// What a descent on more rows goes on from: the inputs, their curves and its settings.
    pub inputs: Inputs,
    pub of_inputs: Embedding,
    pub hyperparameters: Hyperparameters,
    pub column_rates: Vec<f32>,
}

impl Fit {
    /// `of_inputs` and `classifier` are what a descent ended with.
    pub fn new(
        inputs: Inputs,
        (hyperparameters, column_rates): (Hyperparameters, &[f32]),
        curves: Vec<IndexCurve>,
        (of_inputs, classifier): (Embedding, Classifier),
    ) -> Result<Self> {
        let (embedding, space) = (&of_inputs, classifier.prototypes().columns());
        let (points, factor) = (space..embedding.dimensions(), hyperparameters.points_scale);
        let embedding = Embedding::sum(&[
            Summand {
                embedding,
                from: 0..space,
                to: 0,
                factor: 1.0,
            },
            Summand {
                embedding,
                from: points,
                to: space,
                factor,
            },
        ])?;
        Ok(Self {
            embedding: inputs.restate(embedding)?,
            classifier,
            curves,
            inputs,
            of_inputs,
            hyperparameters,
            column_rates: column_rates.to_vec(),
        })
    }

    /// The same after further steps.
    pub fn moved_to(&self, learnt: (Embedding, Classifier)) -> Result<Self> {
        Self::new(
            self.inputs.clone(),
            (self.hyperparameters, &self.column_rates),
            self.curves.clone(),
            learnt,
        )
    }
}

impl Task<'_> {
    /// Learns from the labels of `rows` alone. Words need the `points` alone that those rows gave.
    pub fn fit(
        &self,
        recipe: &Recipe,
        rows: &[usize],
        points: Option<&Regression>,
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        match recipe {
            Recipe::Dense(recipe) => self.fit_dense(recipe, rows, points, random, monitor),
            Recipe::Sparse(recipe) => self.fit_sparse(recipe, rows, random, monitor),
        }
    }

    /// Some `rows` of the `cells` of all examples, as a descent takes them.
    pub fn labelled<'a>(&'a self, cells: &'a Cells, rows: &'a [usize]) -> Labelled<'a> {
        Labelled {
            cells: cells.block().weighted(self.examples.weights),
            truth: self.truth(),
            rows,
        }
    }

    /// Of all examples.
    pub fn truth(&self) -> Truth<'_> {
        self.scaled
            .map_or(Truth::Classes(self.examples.target.labels), |it| {
                it.truth(&it.values)
            })
    }

    /// Of the judged rows of all folds.
    pub fn judged(&self) -> Truth<'_> {
        self.scaled
            .map_or(Truth::Classes(&self.folds.labels), |it| {
                it.truth(&it.judged)
            })
    }

    /// Points alone, before they have learnt anything.
    pub fn regression(&self) -> Regression {
        self.columns.regression(self.encoding, self.log_priors)
    }

    fn fit_dense(
        &self,
        recipe: &DenseRecipe,
        rows: &[usize],
        points: Option<&Regression>,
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
        let deviation = self.scaled.map_or(1.0, |it| it.deviation);
        let (mut embedding, space) = start(examples, &inputs, cells, members, recipe, random)?;
        let directions = &self.columns.directions_of(&inputs);
        embedding.constrain(directions, 0..0, Monotone::project);
        let fitter = Fitter {
            task: self,
            recipe,
            cells,
            members,
            space,
            points_scale: recipe.descent.points_scale * deviation,
            monitor,
        };
        let first = fitter
            .find(&embedding, false, random)?
            .0
            .with_vote(1, STARTING_M)?;
        let sample = examples.sample(members, SAMPLE_ROWS / 8, random).rows;
        let nearest = first.least_distances(fitter.places(&embedding, &sample).block());
        let variance = nearest.iter().sum::<f32>() / nearest.len() as f32;
        let spread = (variance / space.min(embedding.columns()) as f32).sqrt();
        let mut descent = Descent {
            data: self.labelled(cells, rows),
            hyperparameters: recipe.descent(rows.len(), inputs.kinds.len(), spread, deviation),
            column_rates: &[],
            directions,
            steps: recipe.steps(rows.len(), inputs.kinds.len()),
            monitor,
        };
        let (embedding, rates) = start_words(embedding, space, points, &mut descent)?;
        descent.column_rates = &rates;
        let (embedding, first) = descent.run((embedding, &first), 0.0..RECLUSTER_AT, random)?;
        let (curves, learnt) = fitter.finish(&descent, embedding, first.m(), random)?;
        Fit::new(
            inputs.clone(),
            (descent.hyperparameters, descent.column_rates),
            curves,
            learnt,
        )
    }

    /// Goes on from the curves of a `fit`, with new prototypes for these `rows`. One with sparse columns starts afresh.
    pub fn resume(
        &self,
        recipe: &Recipe,
        fit: &Fit,
        rows: &[usize],
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let Recipe::Dense(recipe) = recipe else {
            return self.fit(recipe, rows, None, random, monitor);
        };
        let cells = &*fit.inputs.of(&self.columns.cells)?;
        let descent = Descent {
            data: self.labelled(cells, rows),
            hyperparameters: fit.hyperparameters,
            column_rates: &fit.column_rates,
            directions: &self.columns.directions_of(&fit.inputs),
            steps: recipe.steps(rows.len(), fit.inputs.kinds.len()),
            monitor,
        };
        let (members, space) = (
            &self.examples.members(rows),
            fit.classifier.prototypes().columns(),
        );
        let fitter = Fitter {
            task: self,
            recipe,
            cells,
            members,
            space,
            points_scale: fit.hyperparameters.points_scale,
            monitor,
        };
        let (curves, learnt) =
            fitter.finish(&descent, fit.of_inputs.clone(), fit.classifier.m(), random)?;
        Fit::new(
            fit.inputs.clone(),
            (descent.hyperparameters, descent.column_rates),
            curves,
            learnt,
        )
    }

    /// A fit to `rows` with its k and m, and with intercepts that balance its classes or its total at those.
    pub fn balanced(
        &self,
        fit: &Fit,
        (k, m): (usize, f64),
        rows: &[usize],
        random: &mut Random,
    ) -> Result<Blend> {
        let members = self.examples.members(rows);
        let Weighted { rows, weights } = self.examples.sample(&members, SAMPLE_ROWS, random);
        let sums = (fit.embedding).places(self.columns.cells.select(&rows).block());
        let floor = FLOOR.min(1e-4 / members.len() as f32);
        let classifier = fit.classifier.clone().with_vote(k, m)?.with_floor(floor)?;
        let has_points = sums.columns() > classifier.prototypes().columns();
        let votes = vec![WeightedVote {
            classifier,
            weight: 1.0,
        }];
        if let Some(scaled) = self.scaled {
            let scores = Blend::of_amount(votes.clone(), 0.0, scaled.link)?.evidence(sums.block());
            let shift = balance_amounts(scores.block().weighted(Some(&weights)), scaled, &rows);
            return Ok(Blend::of_amount(votes, shift, scaled.link)?);
        }
        let blend = |shifts: Vec<f32>| {
            let intercepts = shifts
                .iter()
                .zip(self.log_priors)
                .map(|(shift, prior)| shift - prior);
            Blend::new(
                votes.clone(),
                has_points,
                intercepts.collect(),
                self.log_priors.to_vec(),
            )
        };
        let answers = blend(vec![0.0; members.len()])?.memberships(sums.block());
        let answers = answers.block().weighted(Some(&weights));
        Ok(blend(balance(answers, &self.examples.labels_of(&rows)))?)
    }
}

/// The prototypes' side of one dense fit.
struct Fitter<'a> {
    task: &'a Task<'a>,
    recipe: &'a DenseRecipe,
    cells: &'a Cells,
    /// The rows of each stratum.
    members: &'a [Vec<usize>],
    /// The coordinates that are not points.
    space: usize,
    points_scale: f32,
    monitor: &'a Monitor,
}

impl Fitter<'_> {
    fn places(&self, embedding: &Embedding, rows: &[usize]) -> Points {
        coordinates(
            embedding.places(self.cells.select(rows).block()).block(),
            0..self.space,
        )
    }

    /// Clusters each class. With a choice, the index picks among several counts.
    fn find(
        &self,
        embedding: &Embedding,
        with_choice: bool,
        random: &mut Random,
    ) -> Result<(Classifier, Vec<IndexCurve>)> {
        let Task {
            examples, settings, ..
        } = *self.task;
        let search = Search {
            examples,
            places: &|rows| self.places(embedding, rows),
            effort: Effort::Rough,
            settings,
            monitor: &self.monitor.muted(),
        };
        let (counts, budget) = self.recipe.counts(self.members, with_choice, settings);
        let (centres, curves) = search.run(self.members, counts, budget, random)?;
        let mut prototypes = with_priors(centres, examples, self.members)?;
        if let Some(scaled) = self.task.scaled {
            let rows = examples.sample(self.members, SAMPLE_ROWS, random).rows;
            let sums = embedding.places(self.cells.select(&rows).block());
            prototypes = valued(
                prototypes,
                (&sums, self.points_scale),
                (examples, &rows),
                scaled,
            )?;
        }
        Ok((prototypes, curves))
    }

    /// Finds the prototypes afresh in the space learnt so far, and takes the remaining steps.
    fn finish(
        &self,
        descent: &Descent<'_>,
        embedding: Embedding,
        m: f64,
        random: &mut Random,
    ) -> Result<(Vec<IndexCurve>, (Embedding, Classifier))> {
        let (prototypes, curves) = self.find(&embedding, true, random)?;
        let start = (embedding, &prototypes.with_vote(1, m)?);
        let (embedding, mut classifier) = descent.run(start, RECLUSTER_AT..PRUNE_AT, random)?;
        if self.task.settings.clusters.is_none() {
            let rows = (self.task.examples.sample(self.members, SAMPLE_ROWS, random)).rows;
            let (places, labels) = (
                self.places(&embedding, &rows),
                self.task.examples.labels_of(&rows),
            );
            classifier = without_idle(&classifier, places.block(), &labels);
        }
        Ok((
            curves,
            descent.run((embedding, &classifier), PRUNE_AT..1.0, random)?,
        ))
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

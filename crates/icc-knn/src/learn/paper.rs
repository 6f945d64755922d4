//! The algorithm as Franco, Vidal and Cruz (2002) published it.

use std::{ops::RangeInclusive, sync::Arc};

use fknn::{Classifier, GridScore, Truth, padded};
use icc_kernels::{Monitor, Points, Random, Sample, random_stream};
use rayon::prelude::*;

use super::{
    HeldOut, IndexCurve, Learnt, Run, Settings,
    prototypes::{self, Effort},
};
use crate::{
    Result,
    dataset::Examples,
    encoding::{Encoding, pca::principal_axes},
    folds::Split,
    model::{FoldModel, Predictor, linear_embedding},
};

const COUNTS: RangeInclusive<usize> = 3..=7;
const KS: [usize; 5] = [3, 4, 5, 6, 7];
const MS: [f64; 4] = [1.1, 1.25, 1.5, 2.0];

struct Fit {
    predictor: Predictor,
    /// How each class's count was chosen.
    curves: Vec<IndexCurve>,
    grid: Vec<GridScore>,
}

/// Fits all rows, and beside that the folds that say how well the result should do.
pub(super) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    let (encoding, cells) = encoded(examples, settings)?;
    let fit = |rows: &[usize], task: usize, monitor: &Monitor| {
        let random = &mut random_stream(settings.seed, task as u64);
        let space = Space::new(examples, &encoding, &cells, rows, settings, random)?;
        published(&space, rows, settings, random, monitor)
    };
    let (_, splits) = settings.hold_out(examples, false);
    let trial = |(index, Split { train, test }): (usize, &Split)| {
        let predictor = fit(train, 1 + index, &run.monitor.muted())?.predictor;
        let memberships = predictor.votes(cells.select(test).block()).memberships;
        let test = test.clone();
        Ok(((test.clone(), memberships), FoldModel { predictor, test }))
    };
    let (fit, trials) = rayon::join(
        || fit(&examples.all_rows(), 0, run.monitor),
        || Vec::from_par_iter(splits.par_iter().enumerate().map(trial)),
    );
    let (fit, cells) = (fit?, Arc::new(cells.into()));
    let (answers, fold_models): (Vec<_>, Vec<_>) = trials.into_iter().collect::<Result<_>>()?;
    let truth = (Truth::Classes(examples.target.labels), examples.weights);
    Ok(Learnt {
        increases: run.loss_increases(&fold_models, &fit.predictor, &cells, truth),
        wild: Vec::new(),
        margins: Vec::new(),
        predictor: fit.predictor,
        decision: None,
        curves: fit.curves,
        grid: fit.grid,
        held_out: HeldOut::new(answers, splits.len()),
        all_rows: None,
        fold_models,
        cells,
    })
}

/// The published algorithm needs dense rows.
fn encoded(examples: &Examples<'_>, settings: &Settings) -> Result<(Encoding, Points)> {
    let encoding = examples.plain_encoding(settings.scaling())?;
    let cells = encoding.cells(examples.features)?.points;
    Ok((encoding, cells))
}

fn published(
    space: &Space<'_>,
    rows: &[usize],
    settings: &Settings,
    random: &mut Random,
    monitor: &Monitor,
) -> Result<Fit> {
    // 1. Run fuzzy c-means on each class, for each number of clusters.
    // 2. Keep the centres of the run with the best index.
    let members = space.examples.members(rows);
    let counts = Vec::from_iter(settings.clusters.clone().unwrap_or(COUNTS));
    let search = prototypes::Search {
        examples: space.examples,
        places: &|rows| space.points.select(rows),
        effort: Effort::Published,
        settings,
        monitor,
    };
    let counts = vec![counts; members.len()];
    let (prototypes, curves) = search.run(&members, counts, settings.max_prototypes, random)?;
    // 3. Keep the k and m that classify the most training rows correctly.
    space.tuned(prototypes, curves, rows, settings)
}

/// A baseline: the published algorithm, with no rows held out.
pub(crate) fn published_alone(
    examples: &Examples<'_>,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Predictor> {
    baseline(examples, settings, |space, all, random| {
        published(space, all, settings, random, monitor)
    })
}

/// A baseline: the published vote among so many training rows of each class, drawn at random.
pub(crate) fn with_random_prototypes(
    examples: &Examples<'_>,
    counts: &[usize],
    settings: &Settings,
) -> Result<Predictor> {
    baseline(examples, settings, |space, all, random| {
        let classes = examples.members(all).into_iter().zip(counts);
        let drawn =
            Vec::from_iter(classes.flat_map(|(own, &count)| Sample::choose(&own, count, random)));
        let (points, labels) = (space.points.select(&drawn), examples.labels_of(&drawn));
        let prototypes = Classifier::new(points, labels, examples.class_count())?;
        space.tuned(prototypes, Vec::new(), all, settings)
    })
}

fn baseline(
    examples: &Examples<'_>,
    settings: &Settings,
    fit: impl FnOnce(&Space<'_>, &[usize], &mut Random) -> Result<Fit>,
) -> Result<Predictor> {
    let ((encoding, cells), all) = (encoded(examples, settings)?, examples.all_rows());
    let random = &mut random_stream(settings.seed, 0);
    let space = Space::new(examples, &encoding, &cells, &all, settings, random)?;
    Ok(fit(&space, &all, random)?.predictor)
}

/// All examples as encoded points, perhaps on the principal axes of some of them.
struct Space<'a> {
    examples: &'a Examples<'a>,
    encoding: &'a Encoding,
    axes: Option<Points>,
    points: Points,
}

impl<'a> Space<'a> {
    fn new(
        examples: &'a Examples<'a>,
        encoding: &'a Encoding,
        cells: &Points,
        rows: &[usize],
        settings: &Settings,
        random: &mut Random,
    ) -> Result<Self> {
        let mut points = encoding.points_of_cells(cells.block());
        let mut axes = None;
        if let Some(size) = settings.pca {
            let (known, weights) = (points.select(rows), examples.weights_of(rows));
            let found = principal_axes(known.block().weighted(Some(&weights)), size, random)?;
            points = points.block().mapped(axes.insert(found).block());
        }
        Ok(Self {
            examples,
            encoding,
            axes,
            points,
        })
    }

    /// Takes the pair with most hits on `rows`, then the smallest k, then the smallest m.
    fn tuned(
        &self,
        prototypes: Classifier,
        mut curves: Vec<IndexCurve>,
        rows: &[usize],
        settings: &Settings,
    ) -> Result<Fit> {
        let (ks, ms) = settings.grid(&KS, &MS);
        let (points, weights) = (self.points.select(rows), self.examples.weights_of(rows));
        let points = points.block().weighted(Some(&weights));
        let grid = prototypes.grid(points, &self.examples.labels_of(rows), &ks, &ms)?;
        let better =
            |best: GridScore, next: GridScore| if next.hits > best.hits { next } else { best };
        let best = grid.iter().copied().fold(grid[0], better);

        let unit = (self.encoding.unit()).powi(settings.index.length_power(points.columns()));
        curves.iter_mut().for_each(|curve| curve.rescale(unit));
        let linear = |axes| linear_embedding(self.encoding, axes);
        let embedding = self.axes.as_ref().map(linear).transpose()?;
        let mut classifier = prototypes;
        if self.axes.is_some() {
            let places = padded(&classifier.prototypes().transposed()).transposed();
            classifier = Classifier::new(
                places,
                classifier.classes().to_vec(),
                classifier.class_count(),
            )?;
        }
        let predictor = Predictor {
            embedding,
            ..Predictor::plain(self.encoding.clone(), classifier.with_vote(best.k, best.m)?)
        };
        Ok(Fit {
            predictor,
            curves,
            grid,
        })
    }
}

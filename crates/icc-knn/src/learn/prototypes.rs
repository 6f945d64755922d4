//! Clusters each class, and lets a validity index pick how many centres to keep.

use std::sync::atomic::{AtomicU64, Ordering};

use fcm_core::{Method, distinct_points};
use fknn::Classifier;
use icc_cluster::Sweep;
use icc_kernels::{Block, Monitor, Points, Random, Sample, random_stream};
use rand::RngExt;
use rayon::prelude::*;

use super::Settings;
use crate::{Result, dataset::Examples, encoding::pca::mean};

const PUBLISHED_M: f64 = 1.25;
/// Centres stay apart at this m in any number of dimensions that the default preset uses, and its powers are
/// only squares.
const ROUGH_M: f64 = 1.125;
const ROUGH_ROWS_PER_CENTRE: usize = 12;
const ROUGH_ITERATIONS: usize = 3;
/// Pairwise indices judge a larger class on this many of its rows.
const PAIRWISE_ROWS: usize = 2000;

/// How a class's number of prototypes was chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexCurve {
    /// Each count that was tried, with the index's value where that is defined.
    pub scores: Vec<(usize, Option<f64>)>,
    /// The count that was kept.
    pub chosen: usize,
}

impl IndexCurve {
    pub(super) fn rescale(&mut self, factor: f64) {
        for (_, score) in &mut self.scores {
            *score = score.map(|it| it * factor).filter(|it| it.is_finite());
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// All rows, until the clusterer converges.
    Published,
    /// A few iterations on a sample, for centres that gradient descent will move anyway.
    Rough,
}

/// A search for the prototypes of every class.
pub(super) struct Search<'a> {
    pub examples: &'a Examples<'a>,
    /// Gives the places of some examples.
    pub places: &'a (dyn Fn(&[usize]) -> Points + Sync),
    pub effort: Effort,
    pub settings: &'a Settings,
    pub monitor: &'a Monitor,
}

impl Search<'_> {
    /// The pooled prototypes, in the order of their classes. Each class has its rows in `members`
    /// and the rising numbers to try in `counts`; `budget` bounds their total.
    pub fn run(
        &self,
        members: &[Vec<usize>],
        mut counts: Vec<Vec<usize>>,
        budget: Option<usize>,
        random: &mut Random,
    ) -> Result<(Classifier, Vec<IndexCurve>)> {
        if let Some(budget) = budget {
            let sizes: Vec<usize> = members.iter().map(Vec::len).collect();
            fit_to_budget(&mut counts, &sizes, budget);
        }
        let (seed, done) = (random.random(), AtomicU64::new(0));
        let of_class = |class: usize| {
            let random = &mut random_stream(seed, class as u64);
            let found = self.centres(&members[class], &counts[class], random)?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            (self.monitor).report("finding prototypes", done, members.len() as u64)?;
            Ok(found)
        };
        let found: Vec<Result<_>> = (0..members.len()).into_par_iter().map(of_class).collect();

        let (mut values, mut classes, mut curves) = (Vec::new(), Vec::new(), Vec::new());
        for (class, found) in (0..).zip(found) {
            let (centres, scores): (Points, _) = found?;
            let chosen = centres.rows();
            classes.resize(classes.len() + chosen, class);
            curves.push(IndexCurve { scores, chosen });
            values.extend(centres.into_values());
        }
        let dimensions = values.len() / classes.len();
        let prototypes = Points::new(values, dimensions);
        Ok((Classifier::new(prototypes, classes, members.len())?, curves))
    }

    /// How a class is clustered, apart from its start.
    pub fn clusterer(&self) -> fcm_core::Settings {
        let rough = self.effort == Effort::Rough;
        fcm_core::Settings::new(self.settings.method)
            .m(self.m())
            .max_iterations(rough.then_some(ROUGH_ITERATIONS))
            .monitor(self.monitor.muted())
    }

    fn m(&self) -> f64 {
        self.settings.cluster_m.unwrap_or(match self.effort {
            Effort::Published => PUBLISHED_M,
            Effort::Rough => ROUGH_M,
        })
    }

    /// The prototypes of the class whose rows are `members`, and the score of each count.
    fn centres(
        &self,
        members: &[usize],
        counts: &[usize],
        random: &mut Random,
    ) -> Result<(Points, Scores)> {
        let (most, rough) = (counts[counts.len() - 1], self.effort == Effort::Rough);
        let size = match rough {
            true => ROUGH_ROWS_PER_CENTRE.saturating_mul(most.max(32)),
            false => usize::MAX,
        };
        let sample = Sample::choose(members, size, random);
        let mut places = (self.places)(&sample);
        // Its divergence needs positive values, which a learnt space does not have.
        let shift = match rough && self.settings.method == Method::JwFcm {
            true => 1.0 - places.values().iter().copied().fold(0.0, f32::min),
            false => 0.0,
        };
        places.values_mut().iter_mut().for_each(|it| *it += shift);
        let weights = (self.examples.weights).map(|_| self.examples.weights_of(&sample));
        let rows = places.block().weighted(weights.as_deref());

        let distinct = distinct_points(&rows, most)?;
        let mut counts: Vec<usize> = counts.iter().map(|&count| count.min(distinct)).collect();
        counts.dedup();
        let (mut centres, scores) = match counts[..] {
            [1] => (Points::new(mean(rows), rows.columns()), Vec::new()),
            _ => self.best_of(rows, &counts, random)?,
        };
        centres.values_mut().iter_mut().for_each(|it| *it -= shift);
        Ok((centres, scores))
    }

    fn best_of(
        &self,
        rows: Block<'_>,
        counts: &[usize],
        random: &mut Random,
    ) -> Result<(Points, Scores)> {
        let (settings, one) = (self.settings, (self.effort == Effort::Rough).then_some(1));
        let clusterer = (self.clusterer().restarts(settings.restarts.or(one)))
            .seeding_candidates(one)
            .seed(random.random());
        if let ([only], Effort::Rough) = (counts, self.effort) {
            return Ok((clusterer.fit(&rows, *only)?.centres().clone(), Vec::new()));
        }
        let pairs = Sample::draw(&rows, PAIRWISE_ROWS, random)?;
        let sweep = Sweep::fit(&clusterer, &rows, counts, pairs, self.monitor)?;
        let scores = sweep.eligible(&sweep.scores(settings.index)?);
        let best = &sweep.fits[sweep.best(settings.index, &scores).unwrap_or(0)];
        Ok((
            best.centres().clone(),
            counts.iter().copied().zip(scores).collect(),
        ))
    }
}

type Scores = Vec<(usize, Option<f64>)>;

/// Shrinks the candidate counts in proportion until even the largest ones fit in `budget`.
fn fit_to_budget(candidates: &mut [Vec<usize>], sizes: &[usize], budget: usize) {
    let largest = |counts: &[usize], size: usize| counts[counts.len() - 1].min(size);
    let extra: usize = candidates
        .iter()
        .zip(sizes)
        .map(|(counts, &size)| largest(counts, size) - 1)
        .sum();
    let spare = budget.saturating_sub(sizes.len());
    if extra <= spare {
        return;
    }
    for (counts, &size) in candidates.iter_mut().zip(sizes) {
        let most = 1 + (largest(counts, size) - 1) * spare / extra;
        // The index keeps a choice, but not one that would waste much of a tight budget.
        let least = counts[0].min(most - most / 10);
        *counts = vec![least, (least + most).div_ceil(2), most];
        counts.dedup();
    }
}

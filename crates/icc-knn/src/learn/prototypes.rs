//! Phase 1: clusters each class, and lets a validity index pick how many centres to keep.

use fcm_core::{Clustering, Method, automatic_m, distinct_points};
use fknn::Classifier;
use icc::Partition;
use icc_kernels::{Block, Monitor, Points, Random, Sample, random_stream};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Preset, Settings, mean, recipe::Recipe, space::Rows};
use crate::Result;

const PUBLISHED_M: f64 = 1.25;
const PUBLISHED_COUNTS: std::ops::RangeInclusive<usize> = 3..=7;
/// Refinement moves the centres anyway, so the default preset finds them roughly.
const ROWS_PER_CENTRE: usize = 20;
const ROUGH_ITERATIONS: usize = 10;
const ROUGH_TOLERANCE: f64 = 1e-3;
/// Pairwise indices judge a larger class on this many of its rows.
const PAIRWISE_ROWS: usize = 2000;

/// How a class's number of prototypes was chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Each count that was tried, with the index's value where that is defined.
    pub scores: Vec<(usize, Option<f64>)>,
    /// The count that was kept.
    pub chosen: usize,
}

/// The pooled prototypes of all classes. `recipe` is the default preset's.
pub(super) fn find(
    rows: &Rows,
    settings: &Settings,
    recipe: Option<&Recipe>,
    random: &mut Random,
    monitor: &Monitor,
) -> Result<(Classifier, Vec<Curve>)> {
    let members = rows.members();
    let sizes: Vec<usize> = members.iter().map(Vec::len).collect();
    let mut candidates = match (&settings.clusters, recipe) {
        (None, Some(recipe)) => recipe.counts(&sizes),
        (counts, _) => {
            vec![Vec::from_iter(counts.clone().unwrap_or(PUBLISHED_COUNTS)); sizes.len()]
        }
    };
    let asked = settings.clusters.is_some();
    let budgets = [
        settings.max_prototypes,
        recipe.filter(|_| !asked).map(|recipe| recipe.budget),
    ];
    if let Some(budget) = budgets.into_iter().flatten().min() {
        fit_to_budget(&mut candidates, &sizes, budget);
    }

    let seed = random.random();
    let done = std::sync::atomic::AtomicU64::new(0);
    let of_class = |(class, (members, counts)): (usize, (&Vec<usize>, &Vec<usize>))| {
        let found = centres(
            rows,
            members,
            counts,
            settings,
            &mut random_stream(seed, class as u64),
            &monitor.muted(),
        )?;
        let done = done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
        monitor.report("finding prototypes", done, sizes.len() as u64)?;
        Ok(found)
    };
    let found: Vec<Result<_>> = members
        .par_iter()
        .zip(&candidates)
        .enumerate()
        .map(of_class)
        .collect();

    let (mut values, mut classes, mut curves) = (Vec::new(), Vec::new(), Vec::new());
    for (class, found) in (0..).zip(found) {
        let (centres, scores): (Points, _) = found?;
        classes.resize(classes.len() + centres.rows(), class);
        curves.push(Curve {
            scores,
            chosen: centres.rows(),
        });
        values.extend(centres.into_values());
    }
    let prototypes = Points::new(values, rows.points.columns());
    Ok((
        Classifier::new(prototypes, classes, rows.class_count)?,
        curves,
    ))
}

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

/// The m with which the `rows` of one class are clustered.
pub(super) fn fuzzifier(rows: Block<'_>, settings: &Settings) -> Result<f64> {
    Ok(match (settings.cluster_m, settings.preset) {
        (Some(m), _) => m,
        (None, Preset::Default) => automatic_m(&rows)?.min(PUBLISHED_M),
        (None, Preset::Paper) => PUBLISHED_M,
    })
}

/// How a class is clustered, apart from its start.
pub(super) fn clusterer(m: f64, settings: &Settings, monitor: &Monitor) -> fcm_core::Settings {
    let rough = settings.preset == Preset::Default;
    fcm_core::Settings::new(settings.method)
        .m(m)
        .max_iterations(rough.then_some(ROUGH_ITERATIONS))
        .tolerance(rough.then_some(ROUGH_TOLERANCE))
        .monitor(monitor.muted())
}

type Scores = Vec<(usize, Option<f64>)>;

/// The prototypes of the class whose rows are `members`.
fn centres(
    all: &Rows,
    members: &[usize],
    counts: &[usize],
    settings: &Settings,
    random: &mut Random,
    monitor: &Monitor,
) -> Result<(Points, Scores)> {
    let most = counts[counts.len() - 1];
    let rough = settings.preset == Preset::Default;
    let size = if rough {
        ROWS_PER_CENTRE.saturating_mul(most.max(10))
    } else {
        usize::MAX
    };
    let sample = all.select(&Sample::choose(members, size, random));
    let rows = sample.block();
    let distinct = distinct_points(&rows, most)?;
    let mut counts: Vec<usize> = counts.iter().map(|&count| count.min(distinct)).collect();
    counts.dedup();
    if counts == [1] && !settings.random_prototypes {
        let mean = mean(all.select(members).block());
        return Ok((Points::new(mean, rows.columns()), Vec::new()));
    }

    let m = fuzzifier(rows, settings)?;
    let clusterer = clusterer(m, settings, monitor)
        .restarts(settings.restarts.or(rough.then_some(1)))
        .seeding_candidates(rough.then_some(1))
        .seed(random.random());
    let fits = clusterer.fit_each(&rows, &counts)?;
    let pairs = Sample::draw(&rows, PAIRWISE_ROWS, random)?;
    let score = |fit: &Clustering| {
        let memberships = |block: Block<'_>| fit.memberships(block);
        let partition = match settings.method {
            Method::Fcm => Partition::around(&rows, fit.centres(), m),
            _ => Partition::computed(&rows, fit.clusters(), &memberships).fuzzifier(m),
        };
        let score = partition
            .pairs_within(&pairs)
            .monitor(monitor)
            .score(settings.index)?;
        Ok((fit.clusters(), score.filter(|_| !fit.collapsed())))
    };
    let scores: Scores = fits.par_iter().map(score).collect::<Result<_>>()?;
    let best = settings
        .index
        .direction()
        .best(scores.iter().map(|(_, score)| *score));
    let centres = fits[best.unwrap_or(0)].centres();
    if settings.random_prototypes {
        let chosen = Sample::choose(members, centres.rows(), random);
        return Ok((all.points.select(&chosen), scores));
    }
    Ok((centres.clone(), scores))
}

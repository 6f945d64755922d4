//! Restarts: seed and iterate on the sample, then finish the best on all rows.

use icc_kernels::{Points, Precision, Source, Sums, random_stream, squared_distance};
use rand::RngExt;
use rayon::prelude::*;

use crate::{
    Result,
    alternate::{Limits, Run, alternate, step},
    fit::Fit,
    problem::Problem,
    seeding::lowest,
};

/// A sample's optimum is only near the source's, so it need not be found as exactly.
const SAMPLE_LOOSENESS: f64 = 50.0;
/// Sampling error can misrank optima whose objectives are within this share of each other.
const FINALIST_MARGIN: f64 = 0.06;
const MOST_FINALISTS: usize = 8;
/// Without a given tolerance, a large fit ends once eight steps gain less than this share.
const STALL_GAIN: f64 = 5e-5;
/// Among hundreds of centres, a few are nearly always still on the move.
const COSTLY_STALL_GAIN: f64 = 2e-4;
/// Passes have reduced precision until the centres move less than this share of the rows' length.
const REDUCED_SHIFT: f64 = 5e-4;
/// A source of up to this many samples has noise enough of its own to rerank the finalists as they
/// settle, and is small enough to finish them all.
const FINISH_ALL_SAMPLES: usize = 8;
/// That holds up to this many values.
const FINISH_ALL_VALUES: usize = 1 << 23;
/// Two runs found the same optimum if their objectives are within this share of each other,
const SAME_OBJECTIVE: f64 = 1e-4;
/// and the squared distances between their centres within this share of σ².
const SAME_CENTRE: f64 = 1e-3;
/// Moving single centres goes on while it gains this share of the objective.
const RELOCATION_GAIN: f64 = 5e-4;
const RELOCATION_ROUNDS: usize = 3;
/// Few, so that the tries differ.
const RELOCATION_CANDIDATES: usize = 2;
const RELOCATION_PARENTS: usize = 3;

/// The outcome of `run` on the sample from each seeded start, in parallel.
fn restarts<T: Send>(
    problem: &Problem<'_>,
    clusters: usize,
    run: impl Fn(&dyn Source, Points) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let seeder = problem.seeder(problem.sample());
    let restart = |restart: usize| {
        let mut random = random_stream(problem.settings.seed, restart as u64);
        let none = Points::zeros(0, problem.source.columns());
        run(
            &problem.sample(),
            seeder.complete(none, clusters, problem.candidates(), &mut random)?,
        )
    };
    (0..problem.restarts(clusters))
        .into_par_iter()
        .map(restart)
        .collect()
}

/// The fit from the start with the lowest `score` on the sample, for methods that minimise nothing
/// step by step.
pub(crate) fn best_start(
    problem: &Problem<'_>,
    clusters: usize,
    fit: impl Fn(&dyn Source, Points) -> Result<Fit> + Sync,
    score: impl Fn(&Fit) -> Result<f64>,
) -> Result<Fit> {
    if let Some(start) = &problem.settings.start {
        return fit(problem.source, start.clone());
    }
    let mut fits = restarts(problem, clusters, &fit)?;
    let scores: Vec<f64> = fits.iter().map(score).collect::<Result<_>>()?;
    let best = fits.swap_remove(lowest(scores));
    if problem.is_sampled() {
        fit(problem.source, best.run.centres)
    } else {
        Ok(best)
    }
}

/// The lowest objective that `pass` leads to. Each plain step must lower it. A costly fit has
/// `found` its start by a search of its own.
pub(crate) fn minimise(
    problem: &Problem<'_>,
    clusters: usize,
    found: Option<Points>,
    pass: impl Fn(&dyn Source, &Points, Precision) -> Result<Sums> + Sync,
) -> Result<Run> {
    let run = |source: &dyn Source, start: Points, limits: Limits<'_>| {
        descend(problem, source, start, limits, &pass)
    };
    if let Some(start) = &problem.settings.start {
        return run(problem.source, start.clone(), problem.limits());
    }
    let is_large = problem.is_sampled() || found.is_some();
    let stall_gain = found.as_ref().map_or(STALL_GAIN, |_| COSTLY_STALL_GAIN);
    let limits = Limits {
        // Among few rows, a crisp objective has too many corners to leap over.
        accelerated: problem.settings.method.is_fuzzy() || is_large,
        // A flat valley is long, and where in it the centres rest is only sampling noise.
        least_gain: (is_large && problem.settings.tolerance.is_none()).then_some(stall_gain),
        ..problem.limits()
    };
    if !is_large {
        return restarts(problem, clusters, |sample, start| {
            run(sample, start, limits)
        })
        .map(best);
    }
    let start = if let Some(start) = found {
        start
    } else if limits.least_shift == 0.0 && problem.restarts(clusters) == 1 {
        restarts(problem, clusters, |_, start| Ok(start))?.swap_remove(0)
    } else {
        let loose = Limits {
            least_shift: limits.least_shift * SAMPLE_LOOSENESS,
            ..limits
        };
        let on_sample = |sample: &dyn Source, start| run(sample, start, loose);
        let mut runs = restarts(problem, clusters, on_sample)?;
        if clusters > 1 && problem.restarts(clusters) > 1 {
            relocate(problem, &mut runs, on_sample)?;
        }
        let finalists = finalists(problem, &runs);
        let most_rows = (FINISH_ALL_SAMPLES * problem.sample().rows())
            .min(FINISH_ALL_VALUES / problem.source.columns());
        if problem.source.rows() <= most_rows {
            let finish = |finalist: Run| run(problem.source, finalist.centres, limits);
            return Ok(best(
                finalists.into_iter().map(finish).collect::<Result<_>>()?,
            ));
        }
        best_on_all_rows(problem, finalists, &pass)?
    };
    run(problem.source, start, limits)
}

/// Iterates at reduced precision while its error is small beside the steps, and then at full.
fn descend(
    problem: &Problem<'_>,
    source: &dyn Source,
    start: Points,
    limits: Limits<'_>,
    pass: impl Fn(&dyn Source, &Points, Precision) -> Result<Sums>,
) -> Result<Run> {
    let offset: f64 = problem.spread.mean.iter().map(|mean| mean * mean).sum();
    let least = REDUCED_SHIFT.powi(2) * (problem.spread.variance() + offset) * start.rows() as f64;
    let (mut precision, mut last) = (Precision::Reduced, Vec::new());
    alternate(start, limits, |centres, _| {
        if precision == Precision::Reduced {
            if !last.is_empty() && f64::from(squared_distance(&last, centres.values())) < least {
                precision = Precision::Full;
            }
            centres.values().clone_into(&mut last);
        }
        pass(source, centres, precision)
    })
}

pub(crate) fn best(mut runs: Vec<Run>) -> Run {
    runs.swap_remove(lowest(runs.iter().map(|run| run.objective)))
}

/// Adds runs from the best few with a single centre moved elsewhere. Greedy starts resemble each
/// other, and this finds the optima next door to theirs.
fn relocate(
    problem: &Problem<'_>,
    runs: &mut Vec<Run>,
    run: impl Fn(&dyn Source, Points) -> Result<Run> + Sync,
) -> Result<()> {
    let seeder = problem.seeder(problem.sample());
    // If all starts did equally well, there is little to search for.
    let mut bar = runs.iter().map(|run| run.objective).fold(0.0, f64::max);
    for _ in 0..RELOCATION_ROUNDS {
        let mut parents = finalists(problem, runs);
        if parents[0].objective >= bar * (1.0 - RELOCATION_GAIN) {
            break;
        }
        bar = parents[0].objective;
        parents.truncate(RELOCATION_PARENTS);
        let attempt = |number: usize| {
            let mut random = random_stream(problem.settings.seed, (runs.len() + number) as u64);
            let centres = &parents[number % parents.len()].centres;
            // Of two centres, the one nearer to another is the less needed.
            let [moved, _] = {
                let mut pair = [(); 2].map(|()| random.random_range(0..centres.rows()));
                pair.sort_by_key(|&it| gap(centres.row(it), &without(centres, it)).to_bits());
                pair
            };
            let kept = without(centres, moved);
            let start =
                seeder.complete(kept, centres.rows(), RELOCATION_CANDIDATES, &mut random)?;
            run(&problem.sample(), start)
        };
        let attempts = (0..2 * problem.restarts(runs[0].centres.rows()))
            .into_par_iter()
            .map(attempt);
        let found: Vec<Run> = attempts.collect::<Result<_>>()?;
        runs.extend(found);
    }
    Ok(())
}

fn without(centres: &Points, removed: usize) -> Points {
    let kept: Vec<usize> = (0..centres.rows()).filter(|&it| it != removed).collect();
    centres.select(&kept)
}

/// The squared distance from `point` to the nearest of `centres`.
fn gap(point: &[f32], centres: &Points) -> f32 {
    centres
        .iter()
        .map(|centre| squared_distance(point, centre))
        .fold(f32::INFINITY, f32::min)
}

/// The best few runs that differ from each other.
fn finalists(problem: &Problem<'_>, runs: &[Run]) -> Vec<Run> {
    let mut runs = runs.to_vec();
    runs.sort_by(|a, b| a.objective.total_cmp(&b.objective));
    let bar = runs[0].objective * (1.0 + FINALIST_MARGIN);
    runs.truncate(runs.partition_point(|run| run.objective <= bar).max(1));
    let limit = (SAME_CENTRE * problem.spread.variance()) as f32;
    let covers = |a: &Run, b: &Run| {
        b.centres
            .iter()
            .all(|centre| gap(centre, &a.centres) <= limit)
    };
    let mut kept: Vec<Run> = Vec::new();
    for run in runs {
        let is_same = |it: &Run| {
            run.objective <= it.objective * (1.0 + SAME_OBJECTIVE)
                && covers(it, &run)
                && covers(&run, it)
        };
        if kept.len() < MOST_FINALISTS && !kept.iter().any(is_same) {
            kept.push(run);
        }
    }
    kept
}

/// Ranks the sample's best optima by one pass each over the source.
fn best_on_all_rows(
    problem: &Problem<'_>,
    mut runs: Vec<Run>,
    pass: impl Fn(&dyn Source, &Points, Precision) -> Result<Sums>,
) -> Result<Points> {
    if runs.len() == 1 {
        return Ok(runs.swap_remove(0).centres);
    }
    let mut objectives = Vec::new();
    for run in &mut runs {
        problem.settings.monitor.check()?;
        let sums = pass(problem.source, &run.centres, Precision::Full)?;
        let next = step(&run.centres, &sums).centres;
        // Moving a centre to its mean gains its mass times the squared distance moved.
        let moves = next.iter().zip(run.centres.iter());
        let moves = moves.map(|(to, from)| f64::from(squared_distance(to, from)));
        let gain: f64 = moves
            .zip(&sums.mass)
            .map(|(moved, mass)| moved * mass)
            .sum();
        objectives.push(sums.objective - gain);
        run.centres = next;
    }
    Ok(runs.swap_remove(lowest(objectives)).centres)
}

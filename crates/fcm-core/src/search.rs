//! Restarts: seed and iterate on the sample, then finish the best on all rows.

use icc_kernels::{Points, Source, Sums, random_stream};
use rayon::prelude::*;

use crate::{
    Result,
    alternate::{Limits, Run, alternate, step},
    methods::Fit,
    seeding::lowest,
    task::Task,
};

/// A sample's optimum is only near the source's, so it need not be found as exactly.
const SAMPLE_LOOSENESS: f64 = 10.0;
/// Sampling error can misrank optima whose objectives are within this share of each other.
const CONTENDER_MARGIN: f64 = 0.03;
/// Optima whose objectives are within this share of each other are as good as the same.
const SAME_OBJECTIVE: f64 = 5e-5;

/// The outcome of `run` on the sample from each seeded start, in parallel.
fn restarts<T: Send>(
    task: &Task<'_>,
    clusters: usize,
    run: impl Fn(&dyn Source, Points) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let seeder = task.seeder();
    let restart = |restart: usize| {
        let mut random = random_stream(task.settings.seed, restart as u64);
        run(&task.sample(), seeder.centres(clusters, &mut random)?)
    };
    (0..task.restarts()).into_par_iter().map(restart).collect()
}

/// The fit from the start with the lowest `score` on the sample, for methods that minimise nothing
/// step by step.
pub(crate) fn best_start(
    task: &Task<'_>,
    clusters: usize,
    fit: impl Fn(&dyn Source, Points) -> Result<Fit> + Sync,
    score: impl Fn(&Fit) -> Result<f64>,
) -> Result<Fit> {
    if let Some(start) = &task.settings.start {
        return fit(task.source, start.clone());
    }
    let mut fits = restarts(task, clusters, &fit)?;
    let scores: Vec<f64> = fits.iter().map(score).collect::<Result<_>>()?;
    let best = fits.swap_remove(lowest(scores));
    if task.is_sampled() {
        fit(task.source, best.run.centres)
    } else {
        Ok(best)
    }
}

/// The lowest objective that `pass` leads to. Each plain step must lower it.
pub(crate) fn minimise(
    task: &Task<'_>,
    clusters: usize,
    pass: impl Fn(&dyn Source, &Points) -> Result<Sums> + Sync,
) -> Result<Run> {
    let run = |source: &dyn Source, start: Points, limits: Limits<'_>| {
        alternate(start, limits, |centres, _| pass(source, centres))
    };
    if let Some(start) = &task.settings.start {
        return run(task.source, start.clone(), task.limits());
    }
    let limits = Limits {
        // Among few rows, a crisp objective has too many corners to leap over.
        accelerated: task.settings.method.is_fuzzy() || task.is_sampled(),
        ..task.limits()
    };
    if !task.is_sampled() {
        let mut runs = restarts(task, clusters, |sample, start| run(sample, start, limits))?;
        return Ok(runs.swap_remove(lowest(runs.iter().map(|run| run.objective))));
    }
    let start = if limits.least_shift == 0.0 && task.restarts() == 1 {
        restarts(task, clusters, |_, start| Ok(start))?.swap_remove(0)
    } else {
        let loose = Limits {
            least_shift: limits.least_shift * SAMPLE_LOOSENESS,
            ..limits
        };
        let runs = restarts(task, clusters, |sample, start| run(sample, start, loose))?;
        best_on_all_rows(task, runs, &pass)?
    };
    run(task.source, start, limits)
}

/// Ranks the sample's best optima by one pass each over the source.
fn best_on_all_rows(
    task: &Task<'_>,
    mut runs: Vec<Run>,
    pass: impl Fn(&dyn Source, &Points) -> Result<Sums>,
) -> Result<Points> {
    runs.sort_by(|a, b| a.objective.total_cmp(&b.objective));
    let bar = runs[0].objective * (1.0 + CONTENDER_MARGIN);
    runs.truncate(runs.partition_point(|run| run.objective <= bar).max(1));
    runs.dedup_by(|worse, better| worse.objective <= better.objective * (1.0 + SAME_OBJECTIVE));
    if runs.len() == 1 {
        return Ok(runs.swap_remove(0).centres);
    }
    let mut objectives = Vec::new();
    for run in &mut runs {
        task.settings.monitor.check()?;
        let sums = pass(task.source, &run.centres)?;
        let next = step(&run.centres, &sums).centres;
        // Moving a centre to its mean gains its mass times the squared distance moved.
        let moves = next.iter().zip(run.centres.iter());
        let moves = moves.map(|(to, from)| f64::from(icc_kernels::squared_distance(to, from)));
        let gain: f64 = moves
            .zip(&sums.mass)
            .map(|(moved, mass)| moved * mass)
            .sum();
        objectives.push(sums.objective - gain);
        run.centres = next;
    }
    Ok(runs.swap_remove(lowest(objectives)).centres)
}

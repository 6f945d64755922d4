//! The start of a costly fit: split every cluster, and merge the halves that cost least.
//!
//! Among many clusters, every seeded start makes about as many mistakes as any other, so restarts
//! gain little. Exchanging centres mends the mistakes of one start instead.

use icc_kernels::{Pass, Points, Precision, Rule, Weighting, random_stream};
use rand::RngExt;

use super::lloyd;
use crate::{
    Linkage, Method, Result, Settings,
    alternate::{Limits, Run, alternate},
    coreset::Coreset,
    problem::Problem,
    search::best,
};

/// Seeding takes a sweep for each centre, so it gets a sample that is likely to stay in cache.
const SEEDING_ROWS_PER_CLUSTER: usize = 16;
const LEAST_SEEDING_ROWS: usize = 2048;
/// The shares of the way to a far row at which new centres start: halfway finds a small group, and
/// a short step halves a large one. A centre on the row itself would stay alone, since in many
/// columns a row is farther from its neighbours than their mean is.
const SPLIT_STEPS: [f32; 2] = [0.5, 1.0 / 32.0];
const MOST_ROUNDS: usize = 4;
/// Rounds go on while they gain this share of the objective.
const LEAST_GAIN: f64 = 2e-3;
/// Iterations after seeding, splitting or merging.
const SETTLING_STEPS: usize = 6;

/// The centres to finish on all rows, if the fit is costly and no start is given.
pub(crate) fn best_start(problem: &Problem<'_>, clusters: usize) -> Result<Option<Points>> {
    if problem.settings.start.is_some() || !problem.is_costly(clusters) {
        return Ok(None);
    }
    let (search, restarts) = (Search { problem, clusters }, problem.restarts(clusters));
    if problem.limits().least_shift == 0.0 && restarts == 1 {
        return search.seed(0).map(Some);
    }
    let runs = (0..restarts).map(|restart| search.improve(search.seed(restart)?));
    Ok(Some(best(runs.collect::<Result<_>>()?).centres))
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    clusters: usize,
}

impl Search<'_> {
    fn seed(&self, restart: usize) -> Result<Points> {
        let problem = self.problem;
        let mut random = random_stream(problem.settings.seed, restart as u64);
        let size = LEAST_SEEDING_ROWS.max(SEEDING_ROWS_PER_CLUSTER * self.clusters);
        let sample = Coreset::sample(problem.source, &problem.spread, size, random.random())?;
        let none = Points::zeros(0, problem.source.columns());
        let seeder = problem.seeder(sample.block());
        seeder.complete(none, self.clusters, problem.candidates(), &mut random)
    }

    fn improve(&self, seeds: Points) -> Result<Run> {
        let mut best = self.settle(seeds)?;
        for _ in 0..MOST_ROUNDS {
            let before = best.objective;
            for step in SPLIT_STEPS {
                let halves = self.settle(self.split(&best.centres, step)?)?.centres;
                let next = self.settle(self.merge(&halves)?)?;
                if next.objective < best.objective {
                    best = next;
                }
            }
            if best.objective >= before * (1.0 - LEAST_GAIN) {
                break;
            }
        }
        Ok(best)
    }

    /// Adds a centre for each one, a `step` of the way to its farthest row.
    fn split(&self, centres: &Points, step: f32) -> Result<Points> {
        let (mut farthest, mut distances) = (centres.clone(), vec![0.0; centres.rows()]);
        lloyd::for_each_member(self.problem.source, centres, |row, _, owner, distance| {
            if distance > distances[owner] {
                distances[owner] = distance;
                farthest.row_mut(owner).copy_from_slice(row);
            }
        })?;
        let mut halves = centres.clone();
        for (centre, row) in centres
            .iter()
            .zip(farthest.iter())
            .filter(|(centre, row)| centre != row)
        {
            let beside = centre.iter().zip(row).map(|(v, x)| v + step * (x - v));
            halves.push(&Vec::from_iter(beside));
        }
        Ok(halves)
    }

    fn settle(&self, start: Points) -> Result<Run> {
        let limits = self.problem.limits();
        let limits = Limits {
            max_iterations: limits.max_iterations.min(SETTLING_STEPS),
            accelerated: true,
            ..limits
        };
        alternate(start, limits, |centres, _| {
            lloyd::sums(self.problem.source, centres, Precision::Full)
        })
    }

    /// Merges the clusters by Ward's criterion, which is the rise in the objective.
    fn merge(&self, centres: &Points) -> Result<Points> {
        let sums = Pass::new(centres, Rule::Crisp).run(self.problem.source, Weighting::Plain)?;
        let total: f64 = sums.mass.iter().sum();
        let shares: Vec<f32> = sums.mass.iter().map(|mass| (mass / total) as f32).collect();
        let ward = Settings::new(Method::Agglomerative(Linkage::Ward));
        let merged = ward.fit(&centres.block().weighted(Some(&shares)), self.clusters);
        // It fails only if too few of the centres have rows, or they are too close to tell apart.
        Ok(merged.map_or_else(
            |_| centres.select(&Vec::from_iter(0..self.clusters)),
            |merged| merged.0.centres,
        ))
    }
}

//! FCM by a weighted Jeffreys divergence (after Wu, Ma and Jiang 2021),
//! `d = Σ_l w_l · (x_l − v_l) · log2(x_l / v_l)`, alternated with a search for the weights.

mod weights;

use icc_kernels::{JeffreysColumn, Pass, Points, Rule, Source, Weighting, random_stream};

use super::{Fit, separately};
use crate::{
    Error, Result, WeightSearch,
    alternate::{Run, alternate},
    assigner::Assigner,
    attributes::Attributes,
    problem::Problem,
    search::best_start,
    validate::find,
};

const ROUNDS: usize = 10;
/// A shifted column starts this share of its range above zero.
const SHIFT_MARGIN: f32 = 0.01;
/// Keeps the genetic search's random numbers apart from those of the restarts.
const STREAM: u64 = u64::MAX - 1;

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    let columns = equal_columns(problem)?;
    separately(problem, counts, |clusters| {
        best_start(
            problem,
            clusters,
            |source, start| fit(problem, source, start, columns.clone()),
            |fit| Ok(fit.run.objective),
        )
    })
}

/// Equal weights for the columns that vary, and shifts for those that need one.
fn equal_columns(problem: &Problem<'_>) -> Result<Vec<JeffreysColumn>> {
    let mut ranges = vec![(f32::MAX, f32::MIN); problem.source.columns()];
    find(problem.source, |_, row, weight| {
        for ((low, high), &value) in ranges.iter_mut().zip(row).filter(|_| weight > 0.0) {
            (*low, *high) = (low.min(value), high.max(value));
        }
        None::<()>
    })?;
    let varying = ranges.iter().filter(|(low, high)| low < high).count();
    let prepare = |(column, (low, high)): (usize, (f32, f32))| {
        let (weight, shift) = match low {
            _ if low == high => (0.0, 0.0),
            _ if low > 0.0 => (1.0, 0.0),
            _ if problem.settings.shift_to_positive => (1.0, SHIFT_MARGIN * (high - low) - low),
            value => return Err(Error::NotPositive { column, value }),
        };
        let weight = weight / varying.max(1) as f32;
        Ok(JeffreysColumn { weight, shift })
    };
    ranges.into_iter().enumerate().map(prepare).collect()
}

fn fit(
    problem: &Problem<'_>,
    source: &dyn Source,
    start: Points,
    mut columns: Vec<JeffreysColumn>,
) -> Result<Fit> {
    let m = problem.m;
    let varying: Vec<usize> = (0..columns.len())
        .filter(|&at| columns[at].weight > 0.0)
        .collect();
    let converge = |start, columns: &[JeffreysColumn]| -> Result<(Run, Vec<f64>)> {
        let run = alternate(start, problem.limits(), |centres, _| {
            let pass = Pass::jeffreys(centres, columns, Rule::Fuzzy { m });
            Ok(pass.run(source, Weighting::Powered)?)
        })?;
        let parts = Pass::jeffreys(&run.centres, columns, Rule::Fuzzy { m }).distortions(source)?;
        let total = |&column: &usize| parts[column..].iter().step_by(columns.len()).sum();
        Ok((run, varying.iter().map(total).collect()))
    };
    let mut random = random_stream(problem.settings.seed, STREAM);
    let (mut run, mut distortions) = converge(start, &columns)?;
    for _ in (0..ROUNDS).filter(|_| !varying.is_empty()) {
        let found = match problem.settings.weight_search {
            WeightSearch::Exact => weights::exact(&distortions),
            WeightSearch::Genetic => weights::genetic(&distortions, &mut random),
        };
        for (&column, &weight) in varying.iter().zip(&found) {
            columns[column].weight = weight as f32;
        }
        (run, distortions) = converge(run.centres, &columns)?;
        run.objective = weights::cost(&found, &distortions);
    }
    Ok(Fit {
        run,
        assigner: Assigner::Jeffreys { m, columns },
        attributes: Attributes::None,
    })
}

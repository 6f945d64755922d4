//! Lloyd's k-means: each row to its nearest centre, each centre to the mean of its rows.

use icc_kernels::{Points, Rule, Source, Sums, squared_distance};

use super::{Algorithm, Fit, fcm, separately};
use crate::{Result, problem::Problem, search::minimise, seeding::lowest, validate::find};

pub(super) struct KMeans;

impl Algorithm for KMeans {
    fn fit_each(&self, problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        separately(problem, counts, fit)
    }
}

pub(super) fn fit(problem: &Problem<'_>, clusters: usize) -> Result<Fit> {
    Ok(Fit::euclidean(
        minimise(problem, clusters, sums)?,
        Rule::Crisp,
    ))
}

fn sums(source: &dyn Source, centres: &Points) -> Result<Sums> {
    let mut sums = fcm::sums(source, centres, &Rule::Crisp)?;
    let mut taken = Points::zeros(0, centres.columns());
    for cluster in 0..centres.rows() {
        if sums.mass[cluster] == 0.0 {
            refill(source, centres, cluster, &mut sums, &mut taken)?;
        }
    }
    Ok(sums)
}

/// Hands an `empty` cluster the row farthest from its own centre, of those that are not alone in
/// their cluster and not `taken` already.
fn refill(
    source: &dyn Source,
    centres: &Points,
    empty: usize,
    sums: &mut Sums,
    taken: &mut Points,
) -> Result<()> {
    let (mut farthest, mut longest) = (None, 0.0);
    find(source, |_, row, weight| {
        let distance = |centre| f64::from(squared_distance(row, centre));
        let (owner, weight) = (lowest(centres.iter().map(distance)), f64::from(weight));
        let has_company = sums.mass[owner] > weight * (1.0 + f64::from(f32::EPSILON));
        let length = distance(centres.row(owner));
        if weight > 0.0 && has_company && length > longest && taken.iter().all(|it| it != row) {
            (farthest, longest) = (Some((row.to_vec(), weight, owner)), length);
        }
        None::<()>
    })?;
    if let Some((row, weight, owner)) = farthest {
        for (cluster, weight) in [(owner, -weight), (empty, weight)] {
            sums.mass[cluster] += weight;
            let moments = &mut sums.moments[cluster * row.len()..];
            for (moment, &value) in moments.iter_mut().zip(&row) {
                *moment += weight * f64::from(value);
            }
        }
        taken.push(&row);
    }
    Ok(())
}

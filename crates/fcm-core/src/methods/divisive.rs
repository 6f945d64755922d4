//! Divisive clustering: split the cluster of largest squared error by 2-means, again and again.

use icc_kernels::{Pass, Points, Rule, Spread};

use super::{Fit, kmeans};
use crate::{
    Error, Method, Result, Settings,
    attributes::Attributes,
    coreset::Coreset,
    hierarchy::{self, Link},
    partition::Partitioned,
    problem::Problem,
    seeding::lowest,
};

/// A cluster that has not been split.
struct Leaf<'a> {
    rows: Coreset<'a>,
    /// Their numbers among all rows.
    members: Vec<usize>,
    spread: Spread,
}

impl<'a> Leaf<'a> {
    fn new(rows: Coreset<'a>, members: Vec<usize>) -> Result<Self> {
        let spread = Spread::of(&rows.block())?;
        Ok(Self {
            rows,
            members,
            spread,
        })
    }

    /// Its rows that are nearer to each of two `centres`.
    fn halves(&self, centres: &Points) -> Result<(Self, Self)> {
        let sides = Pass::new(centres, Rule::Crisp).memberships(self.rows.block());
        let half = |side: usize| {
            let own = |&place: &usize| sides.row(place)[side] > 0.0;
            let places: Vec<usize> = (0..self.members.len()).filter(own).collect();
            if places.is_empty() {
                return Err(Error::OutOfRange);
            }
            let members = places.iter().map(|&place| self.members[place]).collect();
            Self::new(Coreset::chosen(self.rows.block(), &places), members)
        };
        let (first, second) = rayon::join(|| half(0), || half(1));
        Ok((first?, second?))
    }
}

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    let partitioned = Partitioned::new(problem, u32::MAX as usize)?;
    let rows = partitioned.rows();
    let settings = Settings {
        method: Method::KMeans,
        ..problem.settings.clone()
    };
    let mut leaves = vec![Leaf::new(
        Coreset::Borrowed(rows),
        (0..rows.rows()).collect(),
    )?];
    let (mut splits, mut labels) = (Vec::new(), vec![0; rows.rows()]);
    let mut fits: Vec<Option<Fit>> = counts.iter().map(|_| None).collect();
    let (mut iterations, mut converged) = (0, true);
    loop {
        let (done, total) = (leaves.len() as u64, problem.most_clusters() as u64);
        settings.monitor.report("clustering", done, total)?;
        for (fit, _) in fits
            .iter_mut()
            .zip(counts)
            .filter(|(_, c)| **c == leaves.len())
        {
            let weights: Vec<f64> = leaves.iter().map(|leaf| leaf.spread.weight).collect();
            let attributes = Attributes::Hierarchy {
                merges: hierarchy::merges(splits.iter().rev().copied(), &weights),
                leaf_clusters: (0..done as u32).collect(),
            };
            let fit = fit.insert(partitioned.fit(&labels, leaves.len(), attributes));
            (fit.run.iterations, fit.run.converged) = (iterations, converged);
        }
        if done == total {
            return Ok(fits.into_iter().flatten().collect());
        }
        let widest = lowest(leaves.iter().map(|leaf| -leaf.spread.scatter));
        let run = kmeans::fit(
            &Problem::new(&settings, &leaves[widest].rows.block(), 2)?,
            2,
        )?
        .run;
        (iterations, converged) = (run.iterations, converged && run.converged);
        let (kept, moved) = leaves[widest].halves(&run.centres)?;
        moved
            .members
            .iter()
            .for_each(|&row| labels[row] = done as u32);
        splits.push(Link {
            leaves: [widest, leaves.len()],
            height: leaves[widest].spread.scatter.sqrt(),
        });
        leaves[widest] = kept;
        leaves.push(moved);
    }
}

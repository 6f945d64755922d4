//! Divisive clustering: split the cluster of largest squared error by 2-means, again and again.

use icc_kernels::{Block, Pass, Rule, Spread};

use super::{Clusterer, Fit, kmeans};
use crate::{
    Error, Method, Result, Settings,
    hierarchy::{Hierarchy, Link},
    partition::Partitioned,
    sample::Rows,
    seeding::lowest,
    task::Task,
};

pub(super) struct Divisive;

/// A cluster that has not been split.
struct Leaf {
    members: Vec<usize>,
    spread: Spread,
}

impl Leaf {
    fn new(rows: Block<'_>, members: Vec<usize>) -> Result<Self> {
        let spread = Spread::of(&Rows::chosen(rows, &members).block())?;
        Ok(Self { members, spread })
    }
}

impl Clusterer for Divisive {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        let partitioned = Partitioned::new(task, u32::MAX as usize)?;
        let rows = partitioned.rows();
        let settings = Settings {
            method: Method::KMeans,
            ..task.settings.clone()
        };
        let mut leaves = vec![Leaf::new(rows, (0..rows.rows()).collect())?];
        let (mut splits, mut labels) = (Vec::new(), vec![0; rows.rows()]);
        let mut fits: Vec<Option<Fit>> = counts.iter().map(|_| None).collect();
        let (mut iterations, mut converged) = (0, true);
        loop {
            let (done, total) = (leaves.len() as u64, task.most_clusters() as u64);
            settings.monitor.report("clustering", done, total)?;
            for (fit, _) in fits
                .iter_mut()
                .zip(counts)
                .filter(|(_, c)| **c == leaves.len())
            {
                let weights: Vec<f64> = leaves.iter().map(|leaf| leaf.spread.weight).collect();
                let hierarchy = Hierarchy::new(splits.iter().rev().copied(), &weights);
                let findings = hierarchy.findings((0..done as u32).collect());
                let fit = fit.insert(partitioned.fit(&labels, leaves.len(), findings));
                (fit.run.iterations, fit.run.converged) = (iterations, converged);
            }
            if done == total {
                return Ok(fits.into_iter().flatten().collect());
            }
            let widest = lowest(leaves.iter().map(|leaf| -leaf.spread.scatter));
            let members = Rows::chosen(rows, &leaves[widest].members);
            let run = kmeans::fit(&Task::new(&settings, &members.block(), 2)?, 2)?.run;
            (iterations, converged) = (run.iterations, converged && run.converged);
            let sides = Pass::new(&run.centres, Rule::Crisp).memberships(members.block());
            let mut sides = sides.iter();
            let (kept, moved): (Vec<usize>, Vec<usize>) = (leaves[widest].members.iter())
                .partition(|_| sides.next().is_some_and(|side| side[0] > 0.0));
            if kept.is_empty() || moved.is_empty() {
                return Err(Error::OutOfRange);
            }
            moved.iter().for_each(|&row| labels[row] = done as u32);
            splits.push(Link {
                leaves: [widest, leaves.len()],
                height: leaves[widest].spread.scatter.sqrt(),
            });
            leaves[widest] = Leaf::new(rows, kept)?;
            leaves.push(Leaf::new(rows, moved)?);
        }
    }
}
